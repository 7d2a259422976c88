// image 0: ELF cubin
.arch sm_20
.pointers 64

.global _$_str, 18, 1
    .word 0x636f6c62, 0x6425206b, 0x79617320, 0x64252073
    .byte 0x0a, 0x00

.global total, 4, 4

.bank 2
    .constant scale, 0x0, 8
    .word 0x00000000, 0x00000000

.bank 14
    .relocate address64, total
    .word 0x00000000, 0x00000000
    .relocate address64, _$_str
    .word 0x00000000, 0x00000000

.kernel number
.params 16
.registers 6
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  S2R R0, SR_Tid_X;
/*0010*/  ISETP.GE.U32.AND P0, pt, R0, c [0x0] [0x20], pt;
/*0018*/  @P0 BRA.U L_0048;
/*0020*/  @!P0 MOV32I R5, 0x4;
/*0028*/  @!P0 IADD R2, R0, 0x1;
/*0030*/  @!P0 IMAD.U32.U32 R4.CC, R0, R5, c [0x0] [0x28];
/*0038*/  @!P0 IMAD.U32.U32.HI.X R5, R0, R5, c [0x0] [0x2c];
/*0040*/  @!P0 ST.E [R4], R2;
L_0048:
/*0048*/  EXIT;

.kernel follow
.params 8, 8
.registers 6
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  MOV R4, c [0x0] [0x20];
/*0010*/  MOV R5, c [0x0] [0x24];
/*0018*/  LD.E.64 R2, [R4];
/*0020*/  MOV R4, c [0x0] [0x28];
/*0028*/  MOV R5, c [0x0] [0x2c];
/*0030*/  LD.E R0, [R2];
/*0038*/  ST.E [R4], R0;
/*0040*/  EXIT;

.kernel count_down
.params 8
.registers 10
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  MOV R2, c [0x0] [0x20];
/*0010*/  MOV R3, c [0x0] [0x24];
/*0018*/  MOV R4, c [0x0] [0x20];
/*0020*/  MOV R5, c [0x0] [0x24];
/*0028*/  LD.E R2, [R2];
/*0030*/  MOV R8, c [0xe] [0x0];
/*0038*/  MOV R9, c [0xe] [0x4];
/*0040*/  MOV R6, c [0xe] [0x0];
/*0048*/  MOV R7, c [0xe] [0x4];
/*0050*/  IADD R3, R2, 0xfffff;
/*0058*/  ST.E [R4], R3;
/*0060*/  LD.E R0, [R8];
/*0068*/  IADD R0, R0, R2;
/*0070*/  ST.E [R6], R0;
/*0078*/  EXIT;

.kernel scaled
.params 8
.registers 6
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  S2R R2, SR_Tid_X;
/*0010*/  MOV32I R5, 0x4;
/*0018*/  IMAD.U32.U32 R4.CC, R2, R5, c [0x0] [0x20];
/*0020*/  IMAD.U32.U32.HI.X R5, R2, R5, c [0x0] [0x24];
/*0028*/  LOP.AND R2, R2, 0x1;
/*0030*/  LD.E R0, [R4];
/*0038*/  SHL.W R2, R2, 0x2;
/*0040*/  LDC R2, c [0x2] [R2];
/*0048*/  FMUL R0, R2, R0;
/*0050*/  ST.E [R4], R0;
/*0058*/  EXIT;

.kernel add
.params 8, 4
.registers 4
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  S2R R0, SR_CTAid_X;
/*0010*/  S2R R2, SR_Tid_X;
/*0018*/  MOV32I R3, 0x4;
/*0020*/  IMAD R0, R0, c [0x0] [0x8], R2;
/*0028*/  IMAD.U32.U32 R2.CC, R0, R3, c [0x0] [0x20];
/*0030*/  IMAD.U32.U32.HI.X R3, R0, R3, c [0x0] [0x24];
/*0038*/  LD.E R0, [R2];
/*0040*/  IADD R0, R0, c [0x0] [0x28];
/*0048*/  ST.E [R2], R0;
/*0050*/  EXIT;

.kernel greet
.params 4
.registers 8
.stack 8
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  IADD R1, R1, -0x8;
/*0010*/  MOV R3, c [0x0] [0x20];
/*0018*/  S2R R2, SR_CTAid_X;
/*0020*/  MOV R4, c [0xe] [0x8];
/*0028*/  MOV R5, c [0xe] [0xc];
/*0030*/  STL.64 [R1], R2;
/*0038*/  MOV R7, RZ;
/*0040*/  LOP.OR R6, R1, c [0x0] [0x4];
/*0048*/  JCAL vprintf;
/*0050*/  EXIT;

.kernel spin
.params 8
.registers 4
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  MOV R2, c [0x0] [0x20];
/*0010*/  MOV R3, c [0x0] [0x24];
L_0018:
/*0018*/  LD.E.CV R0, [R2];
/*0020*/  ISETP.EQ.AND P0, pt, R0, RZ, pt;
/*0028*/  @P0 BRA L_0018;
/*0030*/  EXIT;

.kernel nothing
.params
.registers 2
/*0000*/  MOV R1, c [0x1] [0x100];
/*0008*/  EXIT;
