//! GPU architectures and pointer widths.

use std::fmt;
use std::str::FromStr;
use warplift_decoder::Generation;

/// A compute capability, as NVIDIA numbers it: `Arch(13)` is `sm_13`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch(pub u32);

impl Arch {
    /// The 1 of `sm_13`.
    pub fn major(self) -> u32 {
        self.0 / 10
    }

    /// The 3 of `sm_13`.
    pub fn minor(self) -> u32 {
        self.0 % 10
    }

    /// `sm_10` to `sm_13`.
    pub fn is_tesla(self) -> bool {
        (10..=13).contains(&self.0)
    }

    /// `sm_20` and `sm_21`.
    pub fn is_fermi(self) -> bool {
        (20..=21).contains(&self.0)
    }

    /// Its instruction set, if Warplift has it.
    pub fn generation(self) -> Option<Generation> {
        Generation::from_sm(self.0)
    }

    /// Whether this is Tesla, Fermi or `sm_30`.
    pub fn is_supported(self) -> bool {
        self.generation().is_some()
    }

    /// Whether machine code for this architecture runs on `device`: the same major version, and no newer.
    pub fn runs_on(self, device: Arch) -> bool {
        self.major() == device.major() && self <= device
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("sm_{}", self.0))
    }
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.strip_prefix("sm_").or_else(|| text.strip_prefix("compute_"));
        number
            .and_then(|digits| digits.parse().ok())
            .map(Arch)
            .ok_or_else(|| format!("`{text}` is not an architecture; write one like sm_13 or sm_20"))
    }
}

/// The size of a device pointer, which is that of the host that the code was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointerWidth {
    /// Four bytes.
    Bits32,
    /// Eight bytes.
    Bits64,
}

impl PointerWidth {
    /// 32 or 64.
    pub fn bits(self) -> u32 {
        match self {
            Self::Bits32 => 32,
            Self::Bits64 => 64,
        }
    }

    /// 4 or 8.
    pub fn bytes(self) -> usize {
        self.bits() as usize / 8
    }

    /// The width of that many bits, if there is one.
    pub fn from_bits(bits: u32) -> Option<Self> {
        [Self::Bits32, Self::Bits64].into_iter().find(|width| width.bits() == bits)
    }

    pub(crate) fn of_class(is_64: bool) -> Self {
        if is_64 { Self::Bits64 } else { Self::Bits32 }
    }
}
