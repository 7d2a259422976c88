//! What to assemble, and how.

use warplift_loader::{Arch, PointerWidth};

/// One file of PTX.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    pub(crate) is_library: bool,
}

impl<'a> Unit<'a> {
    /// A unit whose kernels and variables all go into the module. Errors call it `name`.
    pub const fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, is_library: false }
    }

    /// A unit that supplies only what others use and don't define. Its small functions are inlined.
    pub const fn library(name: &'a str, text: &'a str) -> Self {
        Self { name, text, is_library: true }
    }
}

/// How to assemble.
#[derive(Clone, Debug)]
pub struct Options {
    /// The architecture of the machine code.
    pub arch: Arch,
    /// The width of pointers in PTX that has no `.address_size`. Without either, it is 32 bits.
    pub pointer_width: Option<PointerWidth>,
    /// The most registers for each thread; the rest spill to local memory. Below 16 counts as 16.
    pub max_registers: Option<u32>,
    /// Whether to keep the source lines that `.loc` gives.
    pub lines: bool,
    /// Whether to inline library functions, keep local variables in registers and predicate short branches.
    pub optimize: bool,
    /// Whether a `mul` and an `add` that name no rounding mode may become one instruction.
    pub fuse_multiply_add: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arch: Arch(20),
            pointer_width: None,
            max_registers: None,
            lines: true,
            optimize: true,
            fuse_multiply_add: true,
        }
    }
}
