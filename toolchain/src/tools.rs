//! A list of what is installed.

use crate::{Assembler, find};
use std::path::PathBuf;
use warplift_loader::PointerWidth;

/// What is installed. Each error says how to get the thing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Toolchain {
    /// Ours, unless the user has chosen NVIDIA's.
    pub assembler: Result<Assembler, String>,
    /// Needed for CUDA and OpenCL source.
    pub clang: Result<PathBuf, String>,
    /// LLVM's maths functions for OpenCL source, if the user has chosen them over ours.
    pub libclc: Result<Option<PathBuf>, String>,
    /// NVIDIA's maths functions for CUDA source, if the user has chosen them over ours.
    pub libdevice: Result<Option<PathBuf>, String>,
}

impl Toolchain {
    /// Looks for each tool.
    pub fn find() -> Self {
        let clang = find::clang();
        let libclc = find::libclc(clang.as_deref().ok(), PointerWidth::Bits64);
        Self { assembler: Assembler::find(), clang, libclc, libdevice: find::libdevice() }
    }
}
