//! How source is compiled.

use std::path::PathBuf;
use warplift_loader::PointerWidth;

/// How to compile source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The width of pointers in CUDA and OpenCL source. PTX states its own.
    pub pointer_width: PointerWidth,
    /// Whether the user said so, which wins over a guess at PTX that has no `.address_size`.
    pub(crate) pointer_width_is_stated: bool,
    /// The assembler's level of optimisation, from 0 to 3.
    pub opt_level: u8,
    /// Whether to keep source lines, for reports.
    pub lines: bool,
    /// Whether source is left unoptimised, with its variables described for the debugger.
    pub debug: bool,
    /// Whether to flush single-precision denormals.
    pub flush_denormals: bool,
    /// The most registers for each thread; the rest spill to local memory.
    pub max_registers: Option<u32>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders to search for `#include`.
    pub include_dirs: Vec<PathBuf>,
    /// If there are any, source may include only files under these folders and the system's headers.
    pub roots: Vec<PathBuf>,
    /// Whether to reuse and keep results under [`cache_dir`](crate::cache_dir).
    pub cache: bool,
}

impl CompileOptions {
    /// Sets the width of pointers for all source that doesn't state its own.
    pub fn state_pointer_width(&mut self, width: PointerWidth) {
        (self.pointer_width, self.pointer_width_is_stated) = (width, true);
    }
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            pointer_width: PointerWidth::Bits64,
            pointer_width_is_stated: false,
            opt_level: 3,
            lines: true,
            debug: false,
            flush_denormals: false,
            max_registers: None,
            defines: Vec::new(),
            include_dirs: Vec::new(),
            roots: Vec::new(),
            cache: true,
        }
    }
}
