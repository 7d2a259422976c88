//! Sorting instructions into kinds.

use serde::Serialize;

/// What an instruction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InstructionKind {
    /// Integer arithmetic, logic and comparison.
    Integer,
    /// Single precision.
    Float,
    /// Double precision.
    Double,
    /// The special-function unit, and its range reduction.
    Special,
    /// Between types.
    Conversion,
    /// Between registers, predicates and flags, and votes and shuffles.
    Move,
    /// From any space.
    Load,
    /// To any space.
    Store,
    /// Atomics, and the accesses that take and free locks.
    Atomic,
    /// Textures and surfaces.
    Texture,
    /// Barriers and fences.
    Barrier,
    /// Branches, calls, the reconvergence stack, and no-ops.
    Control,
}

use InstructionKind::*;

/// The starts of every generation's mnemonics. The first that fits counts, and the rest are integer instructions.
#[rustfmt::skip]
const PREFIXES: &[(InstructionKind, &[&str])] = &[
    (Conversion, &["F2F", "F2I", "I2F", "I2I"]),
    (Integer, &["FLO"]),
    (Float, &["F"]),
    (Double, &["D"]),
    (Special, &["MUFU", "RRO", "RCP", "RSQ", "LG2", "EX2", "SIN", "COS"]),
    (Atomic, &["ATOM", "RED", "GATOM", "GRED", "LDLK", "LDSLK", "STUL", "STSUL", "STSCUL"]),
    (Load, &["LD", "GLD", "LLD", "G2R", "MVC"]),
    (Store, &["ST", "GST", "LST", "R2G"]),
    (Texture, &["TEX", "TLD", "TX", "SU"]),
    (Barrier, &["BAR", "MEMBAR", "CCTL"]),
    (Move, &["MOV", "MVI", "SEL", "S2R", "A2R", "B2R", "C2R", "P2R", "R2", "VOTE", "SHFL", "LEPC"]),
    (Control, &["BR", "BPT", "JM", "CAL", "JCAL", "RET", "SSY", "PBK", "PCNT", "PRET", "PLONGJMP", "LONGJMP", "CONT", "EXIT", "TRAP", "NOP", "SCHED"]),
];

impl InstructionKind {
    pub(crate) fn of(mnemonic: &str) -> InstructionKind {
        let fits = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        PREFIXES.iter().find(|(_, prefixes)| fits(prefixes)).map_or(Integer, |&(kind, _)| kind)
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Integer => "integer",
            Float => "float",
            Double => "double",
            Special => "special",
            Conversion => "conversion",
            Move => "move",
            Load => "load",
            Store => "store",
            Atomic => "atomic",
            Texture => "texture",
            Barrier => "barrier",
            Control => "control",
        }
    }
}
