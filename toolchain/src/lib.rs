//! Kernels from source: clang makes PTX, and an assembler makes machine code of that.
//!
//! This crate's [`Binary`] is the loader's, but it also loads source.

mod assembler;
mod binary;
mod cache;
mod clang;
mod find;
mod headers;
mod job;
#[cfg(unix)]
pub mod nvcc;
pub mod opencl;
mod options;
mod process;
mod rotations;
mod tools;

pub use assembler::Assembler;
pub use binary::Binary;
pub use options::CompileOptions;
pub use tools::Toolchain;
pub use warplift_storage::{Cache, Scratch, cache_dir};
