//! Kepler's programs are Fermi's, with the driver's constants elsewhere and with instructions of their own.

/// In order, because some of the later results are earlier patterns.
const CHANGES: &[(&str, &str)] = &[
    (".arch sm_21", ".arch sm_30\n.surface surface"),
    (".texture line, 0\n.texture image, 1", ".texture line, 0x58\n.texture image, 0x59\n.surface surface, 0x60"),
    ("0x0, 1D", "0x58, 1D"),
    ("0x1, 0x1, RECT", "0x59, RECT"),
    ("c [0] [0x20]", "c [0] [0x140]"),
    ("c [0] [0x24]", "c [0] [0x144]"),
    ("c [0] [0x28]", "c [0] [0x148]"),
    ("c [0] [0x2c]", "c [0] [0x14c]"),
    ("c [0] [0x30]", "c [0] [0x150]"),
    ("c [0] [0]", "c [0] [0x20]"),
    ("c [0] [4]", "c [0] [0x24]"),
    ("c [0] [0x8]", "c [0] [0x28]"),
    ("c [0] [0xc]", "c [0] [0x2c]"),
    ("LDU.E", "LD.E"),
    ("STSUL [", "STSCUL P5, ["),
];

pub fn from_fermi(listing: String) -> String {
    CHANGES.iter().fold(listing, |listing, (old, new)| listing.replace(old, new))
}

/// Templates in which lanes see each other.
pub const TEMPLATES: &[&str] = &[
    "$g SHFL.$<IDX|DOWN|BFLY> $<pt|P0|P1>, $r, $<$r|R16|R22>, $<0|1|$n|16|31>, $<0x1f|0x101f|0x181f|0x1e1f|7>",
    "$g SHFL.UP $<pt|P0|P1>, $r, $<$r|R16|R22>, $<1|$n|16>, $<0|0x1000|0x1800|3>",
    "$i; $g SHFL.$<IDX|UP|DOWN|BFLY> $<pt|P2>, $r, $r, $<R24|$r|R22>, $<0x1f|0|$r>",
    "SHFL.DOWN pt, R23, R3, 16, 0x1f; $<IADD|FADD> R3, R3, R23; SHFL.DOWN pt, R23, R3, 8, 0x1f; IADD R3, R3, R23",
    "SHFL.UP P6, R23, R5, $<1|2|4>, 0; @P6 IADD R5, R5, R23; SHFL.IDX pt, $r, R5, 31, 0x1f",
    "$i; MOV R25, R24; MOV R24, c [0] [0x160]; $g TLD.B.LZ $q, R24, 0x1fff, 1D, $<0x1|0xf>; TEXDEPBAR 0",
    "$i; SHL R23, R24, 2; SUCLAMP.SD.R4 pt, R23, R23, c [0] [0x188], 0; \
     SUCLAMP.SD.R1 pt, R25, $<R21|R22|$r>, c [0] [0x190], 0; IMADSP.SD R29, R25, c [0] [0x18c], R23; \
     SUBFM P6, R24, R23, R25, R29; SUEAU R25, R29, R24, c [0] [0x180]; \
     $g $<SULDGA.B.Z.U8 $r, [R24], c [0] [0x184]|SUSTGA.B.IGN.U8 [R24], c [0] [0x184], $r>, P6",
];
