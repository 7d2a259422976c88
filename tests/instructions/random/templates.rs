//! The fixed parts of random programs.
//!
//! | Blank | Becomes |
//! |---|---|
//! | `$r`, `$d`, `$q` | A data register; the first of two; the first of four |
//! | `$k`, `$n` | An awkward word; a count from 1 to 5 |
//! | `$i` | Code that puts an index below 512 in R24: uniform, affine in the lane, or scattered |
//! | `$p`, `$g` | A condition; one or none, as a guard |
//! | `$<a\|b>` | One of the choices |
//! | `$L`, `$c` | This statement's prefix for labels; its loop counter |
//! | `$u`, `$s` | Code that makes every data register uniform or affine; that makes each vary |
//! | `$t` | A loop's number of rounds |
//! | `$w`, `$o` | Each of some registers in turn; the offset of its word in the thread's results |
//! | `$body` | More statements |
//!
//! R0 to R15 are data. R16 is the thread's number in its block and R17 in the grid, R18 the address of its
//! results, and R20 to R22 `threadIdx.x`, `threadIdx.y` and `blockIdx.x`. R23 to R25 are scratch, R26 to R28 count
//! loops, and R29 to R31 walk through memory in them. Some programs have more data from R32 up.

use warplift_decoder::Generation;

pub struct Templates {
    /// The module, around `$body`. Its parameters are the results, the arena and a word.
    pub frame: &'static str,
    pub conditions: &'static [&'static str],
    pub guards: &'static [&'static str],
    pub indices: &'static [&'static str],
    /// Values that are uniform or affine, and the idioms that compilers build on them.
    pub shapes: &'static [&'static str],
    pub memory: &'static [&'static str],
    /// Accesses on both sides of where a space starts or ends.
    pub edges: &'static [&'static str],
    pub textures: &'static [&'static str],
    pub control: &'static [&'static str],
    /// The control flow that a private loop may hold.
    pub branches: &'static [&'static str],
    /// Loops that only load and compute, as the inner loops of applications do.
    pub private_loops: &'static [&'static str],
    /// One level of a deep nest. Thread `$lane` waits at its join.
    pub nest: &'static str,
    /// First values for the extra registers, of every shape.
    pub initial_values: &'static [&'static str],
    pub regular_values: &'static [&'static str],
    pub stirs: &'static [&'static str],
    pub save: &'static str,
    /// A store to one of the thread's own words, among those that no register uses.
    pub private_store: &'static str,
}

pub fn of(generation: Generation) -> &'static Templates {
    if generation == Generation::Tesla { &TESLA } else { &FERMI }
}

const FERMI: Templates = Templates {
    frame: ".arch sm_21\n.bank 2\n.word $constants\n.texture line\n.texture image\n.kernel k\n.texture line, 0\n.texture image, 1\n\
        .params 8, 8, 4\n.shared 0x2100\n.local 0x100\n.barriers 2\n\
        S2R R20, SR_Tid_X; S2R R21, SR_Tid_Y; S2R R23, SR_Tid_Z; S2R R22, SR_CTAid_X; \
        IMAD R16, R23, c [0] [0xc], R21; IMAD R16, R16, c [0] [0x8], R20; S2R R23, SR_NTid; IMAD R17, R22, R23, R16; \
        ISCADD R18.CC, R17, c [0] [0x20], 8; IADD.X R19, RZ, c [0] [0x24]; \
        LD.E.128 R0, [R18]; LD.E.128 R4, [R18+16]; LD.E.128 R8, [R18+32]; LD.E.128 R12, [R18+48]; \
        R2P PR, R15, 0xf07f; \n$body\nP2R R15, PR, R15, 0xf07f; \
        ST.E.128 [R18], R0; ST.E.128 [R18+16], R4; ST.E.128 [R18+32], R8; ST.E.128 [R18+48], R12; EXIT\n",
    conditions: &["@P0", "@!P0", "@P1", "@!P1", "@P2", "@!P3"],
    guards: &["", "", "$p"],
    indices: &[
        "MOV R24, R16",
        "MOV R24, R17",
        "IADD R24, R16, $n",
        "IMAD R24, R16, $<2|3>, R22",
        "ISCADD R24, R21, R20, $<3|4|5>",
        "IADD R24, -R16, 200",
        "MOV R24, $<R21|R22|R20|$n>",
        "LOP.AND R24, $<$r|R26>, $<3|0x1f|0x1ff>",
        "IADD R24, R16, $<$r|R26>; LOP.AND R24, R24, 0x1ff",
        "IADD R24, R16, -$n; IMNMX R24, R24, RZ, !pt",
        "IMNMX R24, R17, $<40|400>, pt",
        "LOP.AND R24, R16, $<1|3|7|15>; ISCADD R24, R16, -R24, 1",
        "S2R R24, SR_LaneId; IMUL R24, R24, $<4|5|15>",
        "SHR R24, R16, $<1|2|4>",
    ],
    shapes: &[
        "$g MOV32I $r, $k",
        "$g MOV $r, $<R16|R17|R20|R21|R22|R26|R27|c [0] [0x30]>",
        "$g S2R $r, $<SR_LaneId|SR_Tid_X|SR_Tid_Y|SR_Tid_Z|SR_LtMask|SR_ClockLo>",
        "$g IADD32I $r$<|.CC>, $<R16|R20|$r>, $k",
        "$g IMUL32I$<|.U32.U32.HI|.HI> $r, $<R16|R20|$r>, $k",
        "$g IMAD $r, $<R16|R21|$r>, $<$n|-3|c [0] [0x30]|$r>, $r",
        "$g $<IADD|IMUL|LOP.AND|LOP.OR|LOP.XOR|SHL|SHR|SHR.U32> $r, $r, $<$r|$n|R16|R22>",
        "$g $<FADD|FMUL|FADD.FTZ|FMUL.RZ> $r, $r, $r",
        "$g FFMA$<||.FTZ|.RM> $r, $r, $r, $r",
        "IADD R23.CC, $r, $<-|>$r; IADD.X $r, $r, $<RZ|$r>; MOV $r, R23",
        "MOV R23, $r; MOV32I R25, 12; IMAD R4.CC, R23, R25, c [0] [0x30]; IMAD$<.U32.U32|>.HI.X R5, R23, R25, $r",
        "RRO.EX2 R23, $<$r|-$r>; $g MUFU.EX2 $r, R23",
        "$<|I2F.F32.S32 R23, R16; FMUL32I R23, R23, 0x40490000;> RRO.SINCOS R23, $<R23|$r>; $g MUFU.$<SIN|COS> $r, R23",
        "LOP32I.AND R23, $r, $<0x7fffffff|0x3fffffff|0xffffffff>; $g MUFU.$<LG2|RCP|RSQ> $r, R23",
        "MOV R23, $r; FSETP.$<LT|GEU|LE>.AND P1, pt, |R23|, 0x800, pt; @P1 FMUL R23, R23, 0x4b800; MUFU.RSQ $r, R23",
        "MOV R23, $r; $<SHL R25, R23, 8; SHR.U32 R23, R23, 24|SHL R25, R23, 16; SHR.U32 R23, R23, 16>; $<IADD|LOP.OR> $r, R25, R23",
        "IADD RZ.CC, $r, -$r; ISETP.$<LT|EQ|GE|NE>$<.U32|>.X.AND P$<0|1>, pt, $r, $r, pt",
        "ISETP.$<LT|EQ|GE|NE|GT>$<.U32|>.AND P$<0|1|2|3>, pt, $<R16|R17|R20|R21|R22|R26|$r>, $<0|1|$n|16|32|40|$r>, pt",
        "ISCADD R23, $<R16|R20>, $<RZ|-64|0x80000>, $<0|0|2>; \
         ISETP.$<LT|LE|EQ|GE|NE|GT>$<.U32|>.AND P$<0|1|2|3>, pt, R23, $<-33|-1|0|6|31|32|63|128>, pt",
        "MOV R23, $<0|16|33|c [0] [0x30]>; ISETP.$<LT|LE|EQ|GT>$<.U32|>.AND P$<0|1>, pt, R23, $<R16|R20>, pt",
        "MOV R23, c [2] [$<0|4|8>]; $<POPC $r, R23, R23|BFE.U32.BREV $r, R23, 0x2000>",
        "I2F.F64.S32 R24, $<R16|$r>; LDC.64 R2, c [2] [$<0|8|16>]; $<DMUL $d, R24, R2|DFMA $d, R24, -R2, R24|DFMA $d, R2, R24, -R24>",
        "$g $<DADD $d, $d|DMUL $d, $d|DFMA $d, $d, $d|DFMA.RZ $d, $d, $d|DADD.RM $d, $d>, $d",
        "$g $<F2F.F64.F32 $d, $r|F2F.F32.F64 $r, $d|F2I.S32.F64.TRUNC $r, $d|MUFU.RCP64H $r, $r|MUFU.RSQ64H $r, $r>",
        "IADD R23, $<R16|R20|R21|R22>, $<-2|1|$r>; IMNMX R23, R23, RZ, !pt; IMNMX $r, R23, $<15|100|c [0] [0x30]>, pt",
        "MOV R23, c [0] [0x30]; LOP.AND R23, R23, $<1|7|0x1f>; ISETP.EQ.AND P$<0|1|2|3>, pt, R23, 1, pt",
        "LOP.$<AND|OR|XOR> R23, $<|~>$r, $<|~>$r; LOP.$<AND|OR|XOR> R25, $<|~>$r, $<$r|R23|$n>; $g LOP.$<AND|OR|XOR> $r, R23, $<|~>R25",
        "LOP32I.AND R23, $r, 0x3fffffff; LOP32I.OR R23, R23, 0x10000000; $g MUFU.$<RCP64H|RSQ64H> $r, R23",
        "MOV R23, $r; SHR.U32 R25, R23, 25; ISCADD $r, R23, R25, $<7|8>",
        "MOV32I R25, $<0|1|0x7ffffffe|0x7fffffff|0x80000000|0x80000001|0xffffffff|$k>; IADD R23, $r, $<RZ|1|-1>; \
         ISETP.$<LT|LE|GE|GT>$<.U32|>.AND P1, pt, R23, R25, pt; SEL $r, $r, $r, $<|!>P1; \
         PSETP.AND.AND P$<0|2>, pt, !P1, $<pt|P3>, pt",
        "FSETP.$<LT|LE|EQ|NE|GTU|NEU|NAN>.AND P1, pt, $r, $r, pt; PSETP.OR.AND P$<0|2>, pt, !P1, $<!pt|P3>, pt",
    ],
    memory: &[
        "$i; ISCADD R24.CC, R24, c [0] [0x28], 2; IADD.X R25, RZ, c [0] [0x2c]; \
         $g $<LD.E $r, [R24]|LD.E $r, [R24+8]|ST.E [R24], $r|ST.E [R24+4], $r|LDU.E $r, [R24]>; $g LD.E $r, [R24+4]",
        "$i; MOV R23, R24; MOV32I R25, 16; IMAD R24.CC, R23, R25, c [0] [0x28]; IMAD.HI.X R25, R23, R25, c [0] [0x2c]; \
         $g $<LD.E.64 $d, [R24+8]|LD.E.128 $q, [R24]|LD.E.U.128 $q, [R24]|ST.E.64 [R24], $d|ST.E.128 [R24+16], $q|ATOM.E.ADD.U64 $d, [R24], $d>",
        "$i; $<|IADD R24, R24, -3;> SHR R23, R24, $<30|31>; ISCADD R24.CC, R24, c [0] [0x28], 2; IADD.X R25, R23, c [0] [0x2c]; \
         $g $<LD.E $r, [R24+12]|ST.E [R24+12], $r>",
        "$i; ISCADD R24, R24, c [0] [0x28], 2; $g ST [R24], $r; S2R R24, SR_LaneId; IMUL R24, R24, $<30|40|127>; \
         ISCADD R24, R24, c [0] [0x28], 2; $g LD $r, [R24+$<0|4|12>]; $g LD $r, [R24+8]",
        "$i; IADD R24, R24, c [0] [0x28]; $g $<LD.U8 $r, [R24]|LD.S8 $r, [R24+1]|ST.U8 [R24], $r>",
        "$i; ISCADD R24, R24, c [0] [0x28], 1; $g $<LD.U16 $r, [R24]|LD.S16 $r, [R24+2]|ST.U16 [R24], $r>",
        "$i; ISCADD R24, R24, c [0] [0x28], 2; $g $<ATOM.INC $r,|ATOM.EXCH $r,|ATOM.ADD $r,|RED.ADD|RED.MIN.S32|RED.XOR> [R24], $r",
        "$i; ISCADD R24, R24, c [0] [0x28], 2; $g RED.$<AND|OR|MIN|MAX|MAX.S32> [R24], $r",
        "$i; MOV R23, R24; MOV32I R25, 4; IMAD R24.CC, R23, R25, c [0] [0x28]; IMAD.HI.X R25, R23, R25, c [0] [0x2c]; \
         $g $<LD.E $r, [R24]|ST.E [R24], $r>",
        "$i; ISCADD R24, R24, c [0] [0x28], 2; $g $<ATOM.CAS $r, [R24], $r,|RED.ADD.F32.FTZ.RN [R24],> $r",
        "$i; SHL R24, R24, 2; $g STS$<||.U8|.U16> [R24], $r; $g LDS$<||.S8|.U16> $r, [R24+$<0|4|64>]",
        "$i; SHL R24, R24, 2; $g $<STS [R24], $r|LDS $r, [R24]>",
        "$i; SHL R24, R24, $<3|4>; $g $<STS.64 [R24], $d|LDS.64 $d, [R24+8]>",
        "$i; SHL R24, R24, 2; IADD R24, -R24, 0x20fc; $g $<STS [R24], $r|LDS $r, [R24]|LDS.U8 $r, [R24+3]|LDS.S16 $r, [R24+2]>",
        "$i; SHL R24, R24, 4; $g $<STS.128 [R24], $q|LDS.128 $q, [R24]>",
        "$g STL$<||.U8|.U16> [$<0|4|8>], $r; $g LDL$<||.S8|.S16> $r, [$<0|4|8>]",
        "$i; LOP.AND R24, R24, 0x30; $g $<STL [R24+4], $r|STL.64 [R24], $d|STL.128 [R24], $q>; LDL$<|.64|.128> $q, [R24]",
        "$i; LOP.AND R24, R24, 0xf0; $g LDC$<|.U8|.S16|.64|.128> $q, c [2] [R24+$<0|16>]",
        "$i; LOP.AND R24, R24, 0xfc; MOV R23, c [0] [$<0|4>]; $<|$p> MOV R23, c [0] [$<0|4|0x28>]; IADD R24, R24, R23; \
         $g $<LD $r, [R24]|ST [R24], $r>",
        "$i; SHL R24, R24, 2; SSY $Ldone; $Lretry: LDSLK P6, R23, [R24]; @P6 $<IADD|LOP.XOR|FADD> R25, R23, $r; \
         @P6 STSUL [R24], R25; @!P6 BRA $Lretry; NOP.S CC.T; $Ldone: $<MOV $r, R23|NOP CC.T>",
        "$i; ISCADD R24, R24, c [0] [0x28], $<2|2|3|4>; LD.$<U8|S8> R23, [R24+$<1|2|3|7>]; LD$<||.U16> R25, [R24+$<4|8>]; \
         $g IADD $r, R23, R25",
        "$i; SHL R24, R24, $<2|3>; LDS.$<U8|S16> R23, [R24+2]; LDS R25, [R24+$<4|8>]; $g IADD $r, R23, R25",
        "$i; ISCADD R24, R24, c [0] [0x28], 2; LD $r, [R24]; LD $r, [R24+4]; LD $r, [R24+$<8|12>]; $g LD $r, [R24+$<12|16>]",
        "BAR.RED.POPC RZ, RZ",
        "$<BAR.RED.POPC $r, 0, P0|BAR.RED.OR RZ, P1, 0, P2|MEMBAR.GL|VOTE.ANY $r, P2, P0>",
    ],
    control: &[
        "SSY $Lend; $p BRA $Lelse; $body NOP.S CC.T; $Lelse: $body IADD.S $r, $r, 1; $Lend:",
        "SSY $Lend; $p NOP.S CC.T; $body NOP.S CC.T; $Lend:",
        "$p BRA$<|.U> $Lend; $body $Lend:",
        "BRA CC.$<LT|EQ|HS|GTU>, $Lelse; $body BRA $Lend; $Lelse: $body $Lend:",
        "MOV $c, RZ; $Ltop: $body IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $n, pt; @P6 BRA $Ltop",
        "MOV $c, RZ; $Ltop: $body BAR.RED.POPC RZ, RZ; $body IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $n, pt; @P6 BRA $Ltop",
        "MOV $c, R16; SSY $Lend; $Ltop: $body IADD $c, $c, $<32|48>; ISETP.LT.AND P6, pt, $c, 100, pt; @P6 BRA $Ltop; \
         NOP.S CC.T; $Lend:",
        "LOP.AND $c, $r, 3; PBK $Lend; $Ltop: $body ISETP.EQ.AND P6, pt, $c, RZ, pt; @P6 BRK; IADD $c, $c, -1; \
         SSY $Ljoin; $p NOP.S CC.T; $body $p BRK; NOP.S CC.T; $Ljoin: BRA $Ltop; $Lend:",
        "MOV32I $c, $n; PBK $Lend; $Ltop: PCNT $Ltop; IADD $c.CC, $c, -1; BRK CC.LT; $body $p CONT; $body CONT; $Lend:",
        "MOV32I $c, 300; $Ltop: $<IADD|FADD|IMUL> $r, $r, $r; IADD $c.CC, $c, -1; BRA CC.GT, $Ltop",
        "CAL $Lfunction; $<NOP CC.T|CAL $Lfunction>; BRA $Lend; $Lfunction: $body $p RET; $body RET; $Lend:",
        "LOP.AND R24, $<$r|R22|R16>, 1; SHL R24, R24, 3; SSY $Lend; BRX R24 0; BRA $Lother; $body NOP.S CC.T; \
         $Lother: $body NOP.S CC.T; $Lend:",
        "$u ISETP.$<LT|GE>.AND P6, pt, $<R16|R20>, $<3|8|16|20|40>, pt; SSY $Lend; @!P6 NOP.S CC.T; $<|$s> $body NOP.S CC.T; $Lend:",
        "$u ISETP.$<LT|GE>.AND P6, pt, $<R16|R20>, $<3|8|16|20|40>, pt; SSY $Lend; @!P6 NOP.S CC.T; MOV $c, RZ; \
         $Ltop: $s $body IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $n, pt; @P6 BRA $Ltop; NOP.S CC.T; $Lend:",
        "ISETP.GT.AND P6, pt, R16, $<20|31|50>, P0; @P6 ST.E [R18], $r; @P6 EXIT",
    ],
    edges: &[
        "$i; SHL R24, R24, 2; IADD R24, R24, $<0x1f00|0x2080|0x2100|0x2180|0x2200|-4>; $g $<STS [R24], $r|LDS $r, [R24]>",
        "$i; LOP.AND R24, R24, 0x1c; IADD R24, R24, $<0xe0|0xf0|0x4e0|0x4f0|0x5f0|-4>; $g $<STL [R24], $r|LDL $r, [R24]>",
        "$i; LOP.AND R24, R24, 0x7c; IADD R24, R24, $<0x1c0|0xff80|0xffc0|-4>; $g LDC$<|.U8> $r, c [2] [R24+$<0|4>]",
        "$i; IADD R24, R24, $<0xf00|0xfe0|0x1000|0x2000|0x40000|-32>; SHR R23, R24, 30; ISCADD R24.CC, R24, c [0] [0x28], 2; \
         IADD.X R25, R23, c [0] [0x2c]; $g LD.E $r, [R24+$<0|-4>]",
        "$i; LOP.AND R24, R24, 0x3f; IADD R24, R24, 0xfc0; ISCADD R24, R24, c [0] [0x28], 2; $g $<ST|RED.ADD> [R24], $r",
        "$i; SHL R24, R24, 2; IADD32I R24, R24, $<0xfffff800|0xffffffc0|0x7fffffc0>; MOV32I R23, $<0x800|0x40>; \
         IADD R23, R23, c [0] [0x28]; IADD R24.CC, R24, R23; IADD.X R25, RZ, $<-1|-1|0>; $g LD.E $r, [R24]",
        "$i; SHL R24, R24, 2; IADD32I R24, R24, $<0xffffc0|0xffffffc0|0xf0>; IADD R24, R24, c [0] [$<0|4>]; $g LD $r, [R24]",
        "$i; ISCADD R24, R24, c [0] [0x28], $<1|2|3>; $g $<LD $r, [R24]|LD.64 $d, [R24]|ST.64 [R24], $d>",
    ],
    textures: &[
        "$i; $<|IADD R24, R24, -20;|MOV R24, $r;> $g TLD.LZ.T $q, R24, 0x0, 1D, $<0x1|0x3|0xa|0xf>",
        "I2F.F32.S32 R24, $<R16|R20>; I2F.F32.S32 R25, $<R21|R22>; FMUL32I R24, R24, $<0x3f800000|0x3e99999a|0xbd000000>; \
         $g TEX.T $q, R24, 0x1, 0x1, RECT, $<0x1|0x3|0xf>",
        "$g TEX.T $q, $d, 0x1, 0x1, RECT, $<0x1|0x5|0xf>",
    ],
    branches: &[
        "SSY $Lend; $p BRA $Lelse; $body NOP.S CC.T; $Lelse: $body NOP.S CC.T; $Lend:",
        "SSY $Lend; $p NOP.S CC.T; $body NOP.S CC.T; $Lend:",
        "CAL $Lfunction; BRA $Lend; $Lfunction: $body $p RET; $body RET; $Lend:",
        "ISETP.NE.AND P6, pt, R26, $<1|8|100>, pt; @P6 BRA $Lend; $body $Lend:",
    ],
    private_loops: &[
        "MOV $c, RZ; $Ltop: $body IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $t, pt; @P6 BRA $Ltop",
        "$i; ISCADD R30.CC, R24, c [0] [0x28], 2; IADD.X R31, RZ, c [0] [0x2c]; MOV $c, RZ; $Ltop: $g LD.E R29, [R30]; \
         IADD R30.CC, R30, $<4|8|32>; IADD.X R31, R31, RZ; $<FFMA|IMAD> $r, R29, $r, $r; $body \
         IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $t, pt; @P6 BRA $Ltop",
        "MOV $c, RZ; $Ltop: IMAD R24, R16, $<1|4|9>, $c; MOV32I R25, 4; IMAD R30.CC, R24, R25, c [0] [0x28]; \
         IMAD.HI.X R31, R24, R25, c [0] [0x2c]; LD.E R29, [R30]; $<FADD|IADD> $r, $r, R29; $body \
         IADD $c, $c, 1; ISETP.NE.AND P6, pt, $c, $t, pt; @P6 BRA $Ltop",
        "MOV $c, RZ; $Ltop: IADD R24, $c, $<RZ|R20|R21>; SHL R24, R24, 2; LDS R29, [R24]; $<FFMA|IMAD> $r, R29, $r, $r; \
         $body IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $t, pt; @P6 BRA $Ltop",
        "LOP.AND $c, $<$r|R16|R22>, $<3|7>; SSY $Lend; $Ltop: $body IADD $c, $c, -1; ISETP.GT.AND P6, pt, $c, RZ, pt; \
         @P6 BRA $Ltop; NOP.S CC.T; $Lend:",
        "MOV $c, RZ; PBK $Lend; $Ltop: $body $p BRK; $body IADD $c, $c, 1; ISETP.LT.AND P6, pt, $c, $t, pt; \
         @P6 BRA $Ltop; BRK; $Lend:",
    ],
    nest: "SSY $Lend; ISETP.EQ.AND P6, pt, R16, $lane, pt; @P6 NOP.S CC.T; $body NOP.S CC.T; $Lend:",
    initial_values: &["MOV32I $w, $k", "IADD $w, $<R22|R22|R16|R21>, $n", "LD.E $w, [R18+$o]"],
    regular_values: &["MOV32I $w, $k", "IADD32I $w, R22, $k", "IADD32I $w, $<R16|R22>, $k"],
    stirs: &["IADD $w, $w, $<R16|R20|R22>", "IMAD $w, $w, $r, R20", "LOP.XOR $w, $w, R16", "FFMA $w, $w, $r, $r"],
    save: "ST.E [R18+$o], $w",
    private_store: "$g ST.E [R18+$<64|68|72|80|96|100|124>], $r",
};

const TESLA: Templates = Templates {
    frame: ".arch sm_13\n.bank 0\n.word $constants\n.texture line\n.texture image\n.kernel k\n.texture line, 0\n.texture image, 1\n\
        .params 4, 4, 4\n.registers 64\n.shared 0x1100\n.local 0x100\n\
        .barriers 1\nI2I.U32.U16 R20, R0L; I2I.U32.U16 R21, R0H; SHR R23, R21, 10; LOP32I.AND R21, R21, 0x3ff; \
        I2I.U32.U16 R22, g [0x6].U16; IMAD.U16 R16, g [0x2].U16, R23L, R21; IMAD.U16 R16, g [0x1].U16, R16L, R20; \
        IMUL.U16.U16 R23, g [0x1].U16, R22L; IMUL.U16.U16 R23, g [0x2].U16, R23L; IMAD.U16 R17, g [0x3].U16, R23L, R16; \
        SHL R18, R17, 8; IADD R18, g [0x4], R18; GLD.S128 R0, global14 [R18]; IADD32I R23, R18, 16; \
        GLD.S128 R4, global14 [R23]; IADD32I R23, R18, 32; GLD.S128 R8, global14 [R23]; \
        R2C C0, R0; R2C C1, R1; R2C C2, R2; R2C C3, R3; \n$body\nC2R R12, C0; C2R R13, C1; C2R R14, C2; C2R R15, C3; \
        GST.S128 global14 [R18], R0; IADD32I R23, R18, 16; GST.S128 global14 [R23], R4; IADD32I R23, R18, 32; \
        GST.S128 global14 [R23], R8; IADD32I R23, R18, 48; GST.S128 global14 [R23], R12 {exit}\n\
        .bank 1\n.word $constants\n.bank 2\n.word $constants\n",
    conditions: &["C0.NE", "C0.EQ", "C1.NE", "C1.EQU", "C2.LT", "C2.CARRY"],
    guards: &["", "", "($p)"],
    indices: &[
        "MOV R24, R16",
        "MOV R24, R17",
        "IADD32I R24, R16, $n",
        "IMUL32I.U16.U16 R24, R16L, $<2|3>",
        "MVI R23, $<8|16|32>; IMAD.U16 R24, R21L, R23L, R20",
        "IADD32I R24, -R16, 200",
        "MOV R24, $<R21|R22|R20>",
        "LOP32I.AND R24, $<$r|R26>, $<3|0x1f|0x1ff>",
        "IADD R24, R16, $<$r|R26>; LOP32I.AND R24, R24, 0x1ff",
        "MVI R23, $<40|400>; IMIN.S32 R24, R17, R23",
        "SHR R24, R16, $<1|2|4>",
    ],
    shapes: &[
        "MVI $r, $k",
        "MOV $r $g, $<R16|R17|R20|R21|R22|R26|R27|g [0x6]>",
        "S2R $r, SR1",
        "IADD32I $r, $<R16|R20|$r>, $k",
        "IMUL32I.$<U24.U24|S24.S24> $r, $<R16|R20|$r>, $k",
        "IMAD.$<U16|S16> $r $g, $<R16L|R21L|$rL|$rH>, $<R22L|$rL|$rH>, $r",
        "$<IADD|IADD.C0|LOP.AND|LOP.OR|LOP.XOR|SHL|SHR|SHR.S32> $r $g, $r, $<$r|R16|R22>",
        "$<FADD|FMUL|FMUL.TRUNC> $r $g, $r, $r",
        "FMAD $r $g, $r, $r, $r",
        "IADD.C1 R23, $r, $<-|>$r; IADD.CARRY1 $r, $r, $r; MOV $r, R23",
        "MOV R24, $<R16|R22|$r>; MOV R25, $<g [0x6]|$r>; IMUL.U16.U16 R23, R24L, R25H; IMAD.U16 R23, R24H, R25L, R23; \
         SHL R23, R23, 16; IMAD.U16 $r, R24L, R25L, R23",
        "MVI R23, $<0|1|$n|16|32|40>; ISET$<|.S32>.C$<0|1|2> o [0x7f], $<R16|R17|R20|R21|R22|R26|$r>, R23, $<LT|EQ|GE|NE|GT>",
    ],
    memory: &[
        "$i; SHL R24, R24, 2; IADD R24, g [0x5], R24; $<GLD.U32 $r $g, global14 [R24]|GST.U32 global14 [R24] $g, $r>",
        "$i; SHL R24, R24, 4; IADD R24, g [0x5], R24; \
         $<GLD.S64 $q $g, global14 [R24]|GLD.S128 $q $g, global14 [R24]|GST.S64 global14 [R24] $g, $d|GST.S128 global14 [R24] $g, $q>",
        "$i; IADD R24, g [0x5], R24; $<GLD.U8 $r $g, global14 [R24]|GLD.S8 $r, global14 [R24]|GST.U8 global14 [R24] $g, $r>",
        "$i; SHL R24, R24, 1; IADD R24, g [0x5], R24; $<GLD.S16 $r $g, global14 [R24]|GST.U16 global14 [R24] $g, $r>",
        "$i; SHL R24, R24, 2; IADD R24, g [0x5], R24; \
         $<GATOM.INC.U32 $r $g, global14 [R24]|GATOM.EXCH.U32 $r, global14 [R24]|GRED.IADD.U32 global14 [R24] $g>, $r",
        "$i; R2A A1, R24, 2; R2G.U32.U32 g [A1+0x8] $g, $r; $<MOV $r $g, g [A1+0x9]|IADD $r, g [A1+0x8], $r>",
        "$i; R2A A2, R24, $<2|3>; $<R2G.U32.U32 g [A2+0x10] $g, $r|G2R.U32 $r $g, g [A2+0x20].U32|FMAD $r, g [A2+0x8], $r, $r>",
        "$i; R2A A1, R24; ADA A3, A1, 0x40; $<R2G.U32.U8 g [A3+0x0] $g, $r|G2R.U16 $rL $g, g [A3+0x1].U8>",
        "$i; R2A A4, R24, 2; MOV $r, g [A4+++0x2]; MOV $r $g, g [A4+++0x1]; A2R $r, A4",
        "LST.$<U32|U8|U16> local [$<0|4|8>] $g, $r; LLD.$<U32|S8|S16> $r $g, local [$<0|4|8>]",
        "$i; LOP32I.AND R24, R24, 0x30; R2A A1, R24; LST.$<U32|S64|S128> local [A1+0x0] $g, $q; LLD.$<U32|S64> $d, local [A1+0x0]",
        "$i; LOP32I.AND R24, R24, 0x3f; R2A A1, R24, 2; $<MVC $r $g, c [0] [A1+0x1]|FMUL $r, $r, c [1] [A1+0x2]>",
        "$i; R2A A1, R24, 2; SSY $Ldone; $Lretry: G2R.U32.LCK.C3 R23, g [A1+0x8].U32; BRA C3.LT, $Llocked; BRA $Lretry; \
         $Llocked: IADD R23, R23, $r; R2G.U32.U32.UNL g [A1+0x8], R23; $Ldone: NOP.S",
        "BAR.ARV.WAIT b0, 0xfff",
        "VOTE.$<ANY|ALL> C$<0|1>, $p",
    ],
    control: &[
        "SSY $Lend; BRA $p, $Lelse; $body BRA $Lend; $Lelse: $body $Lend: IADD.S $r, $r, R16",
        "SSY $Lend; BRA $p, $Lend; $body $Lend: NOP.S",
        "BRA $p, $Lend; $body $Lend:",
        "MVI $c, 0; $Ltop: $body IADD32I $c, $c, 1; MVI R23, $n; ISET.C3 o [0x7f], $c, R23, LT; BRA C3.NE, $Ltop",
        "MVI $c, 0; $Ltop: $body BAR.ARV.WAIT b0, 0xfff; $body IADD32I $c, $c, 1; MVI R23, $n; \
         ISET.C3 o [0x7f], $c, R23, LT; BRA C3.NE, $Ltop",
        "MOV $c, R16; SSY $Lend; $Ltop: $body IADD32I $c, $c, $<32|48>; MVI R23, 100; ISET.C3 o [0x7f], $c, R23, LT; \
         BRA C3.NE, $Ltop; $Lend: NOP.S",
        "LOP32I.AND $c, $r, 3; PBK $Lend; $Ltop: $body ISET.C3 o [0x7f], $c, R124, EQ; BRK C3.NE; IADD32I $c, $c, -1; \
         SSY $Ljoin; BRA $p, $Ljoin; $body BRK $p; $Ljoin: NOP.S; BRA $Ltop; $Lend:",
        "MVI $c, 300; $Ltop: $<IADD|FADD> $r, $r, $r; MVI R23, 1; IADD.C3 $c, $c, -R23; BRA C3.GT, $Ltop",
        "CAL $Lfunction; $<NOP|CAL $Lfunction>; BRA $Lend; $Lfunction: $body RET $p; $body RET; $Lend:",
        "$u MVI R23, $<3|8|16|20|40>; ISET.C3 o [0x7f], $<R16|R20>, R23, $<LT|GE>; SSY $Lend; BRA C3.EQ, $Lend; \
         $<|$s> $body $Lend: NOP.S",
        "$u MVI R23, $<3|8|16|20|40>; ISET.C3 o [0x7f], $<R16|R20>, R23, $<LT|GE>; SSY $Lend; BRA C3.EQ, $Lend; MVI $c, 0; \
         $Ltop: $s $body IADD32I $c, $c, 1; MVI R23, $n; ISET.C3 o [0x7f], $c, R23, LT; BRA C3.NE, $Ltop; $Lend: NOP.S",
        "MVI R23, $<20|31|50>; ISET.C3 o [0x7f], R16, R23, LT; BRA C3.NE, $Lend; GST.U32 global14 [R18], $r {exit}\n$Lend:",
    ],
    edges: &[
        "$i; IADD32I R24, R24, $<0x400|0x430|0x440|0x470|0xff0|-16>; R2A A1, R24, 2; \
         $<R2G.U32.U32 g [A1+0x0] $g, $r|MOV $r $g, g [A1+0x0]>",
        "$i; LOP32I.AND R24, R24, 0x1c; IADD32I R24, R24, $<0xe0|0xf0|0x1f0|-4>; R2A A1, R24; \
         $<LST.U32 local [A1+0x0] $g, $r|LLD.U32 $r $g, local [A1+0x0]>",
        "$i; IADD32I R24, R24, $<0x70|0x3fe0|-4>; R2A A1, R24, 2; MVC $r $g, c [0] [A1+0x1]",
        "$i; IADD32I R24, R24, $<0xf00|0xfe0|0x1000|0x2000|0x40000|-32>; SHL R24, R24, 2; IADD R24, g [0x5], R24; \
         GLD.U32 $r $g, global14 [R24]",
        "$i; SHL R24, R24, $<0|1|2>; IADD R24, g [0x5], R24; \
         $<GLD.U32 $r $g, global14 [R24]|GLD.S64 $d, global14 [R24]|GST.S64 global14 [R24] $g, $d|GST.U16 global14 [R24], $r>",
    ],
    textures: &[
        "$i; IADD32I R0, R24, $<0|-20>; TEX.UN R0 $g, 0x0, 0x0, 0x0, $<RXXX|RGXX|RGBA>, 0x0",
        "I2F.F32.S32 R4, $<R16|R20>; I2F.F32.S32 R5, $<R21|R22>; TEX R4 $g, 0x1, 0x1, 0x1, $<RXXX|RGBA>, 0x0",
        "TEX $q $g, 0x1, 0x1, 0x1, $<RXXX|XGBX|RGBA>, 0x0",
    ],
    branches: &[
        "SSY $Lend; BRA $p, $Lelse; $body BRA $Lend; $Lelse: $body $Lend: NOP.S",
        "SSY $Lend; BRA $p, $Lend; $body $Lend: NOP.S",
        "CAL $Lfunction; BRA $Lend; $Lfunction: $body RET $p; $body RET; $Lend:",
    ],
    private_loops: &[
        "MVI $c, 0; $Ltop: $body IADD32I $c, $c, 1; MVI R23, $t; ISET.C3 o [0x7f], $c, R23, LT; BRA C3.NE, $Ltop",
        "$i; SHL R24, R24, 2; IADD R30, g [0x5], R24; MVI $c, 0; $Ltop: GLD.U32 R29 $g, global14 [R30]; \
         IADD32I R30, R30, $<4|8|32>; FMAD $r, R29, $r, $r; $body \
         IADD32I $c, $c, 1; MVI R23, $t; ISET.C3 o [0x7f], $c, R23, LT; BRA C3.NE, $Ltop",
        "MVI $c, 0; $Ltop: IADD R24, $c, $<R124|R20|R21>; R2A A1, R24, 2; FMAD $r, g [A1+0x8], $r, $r; $body \
         IADD32I $c, $c, 1; MVI R23, $t; ISET.C3 o [0x7f], $c, R23, LT; BRA C3.NE, $Ltop",
        "LOP32I.AND $c, $<$r|R16|R22>, $<3|7>; SSY $Lend; $Ltop: $body IADD32I $c, $c, -1; \
         ISET.S32.C3 o [0x7f], $c, R124, GT; BRA C3.NE, $Ltop; $Lend: NOP.S",
    ],
    nest: "SSY $Lend; MVI R23, $lane; ISET.C3 o [0x7f], R16, R23, EQ; BRA C3.NE, $Lend; $body $Lend: NOP.S",
    initial_values: &[
        "MVI $w, $k",
        "IADD32I $w, $<R22|R22|R16|R21>, $n",
        "IADD32I R23, R18, $o; GLD.U32 $w, global14 [R23]",
    ],
    regular_values: &["MVI $w, $k", "IADD32I $w, R22, $k", "IADD32I $w, $<R16|R22>, $k"],
    stirs: &["IADD $w, $w, $<R16|R20|R22>", "IMAD.U24 $w, $w, $r, R20", "LOP.XOR $w, $w, R16", "FMAD $w, $w, $r, $r"],
    save: "IADD32I R23, R18, $o; GST.U32 global14 [R23], $w",
    private_store: "IADD32I R23, R18, $<64|68|72|80|96|100|124>; GST.U32 global14 [R23] $g, $r",
};
