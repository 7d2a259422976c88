//! What an estimate says of a kernel.

use serde::Serialize;

/// What holds a kernel back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Bottleneck {
    /// The number of instructions.
    Issue,
    /// Roots, reciprocals, exponentials, logarithms and sines.
    SpecialFunctions,
    /// Double-precision arithmetic.
    Doubles,
    /// The bytes that move, and how scattered they are.
    Memory,
    /// Lanes that want different words of one bank of shared memory.
    BankConflicts,
    /// Updates of one address, which must follow one another.
    Atomics,
    /// The number of texture fetches.
    Textures,
    /// Waits for results, with too few warps on a multiprocessor to fill them.
    Latency,
    /// The grid leaves most of the card idle.
    TooFewBlocks,
    /// The kernel is shorter than what it costs to start one.
    Launching,
}

impl Bottleneck {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Issue => "issue",
            Self::SpecialFunctions => "special functions",
            Self::Doubles => "doubles",
            Self::Memory => "memory",
            Self::BankConflicts => "bank conflicts",
            Self::Atomics => "atomics",
            Self::Textures => "textures",
            Self::Latency => "latency",
            Self::TooFewBlocks => "too few blocks",
            Self::Launching => "launching",
        }
    }
}

/// How long one kernel would take on the card, over all of its launches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelEstimate {
    /// Its name, demangled.
    pub kernel: String,
    /// How often it was launched.
    pub launches: u64,
    /// The sum of their times.
    pub seconds: f64,
    /// What limits the launches that take most of that time.
    pub limited_by: Bottleneck,
    /// How long each part of the card would take by itself, the longest first.
    pub bounds: Vec<(Bottleneck, f64)>,
    /// The launches of each size, the costliest first.
    pub sizes: Vec<SizeEstimate>,
    /// The places that cost most, the costliest first.
    pub places: Vec<PlaceEstimate>,
}

/// The launches of a kernel that had one size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SizeEstimate {
    /// The grid's sides.
    pub grid: [u32; 3],
    /// A block's sides.
    pub block: [u32; 3],
    /// How many there were.
    pub launches: u64,
    /// The sum of their times.
    pub seconds: f64,
}

/// A source line or, where the module has none, an instruction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlaceEstimate {
    /// As `kernel.cu:12` or `/*0048*/`.
    pub place: String,
    /// The line's text if its file was found, or the instruction's.
    pub text: Option<String>,
    /// Its part in what limits the kernel, from 0 to 1.
    pub share: f64,
}
