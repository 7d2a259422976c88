//! The CUDA runtime and driver interfaces, in C's ABI.
//!
//! This is one shared library that serves as every `libcudart` from 2.0 to 10.2 and as `libcuda`. It has no Rust API.
//!
//! - `exports` lists every C symbol, and is the source of the documented table.
//! - `calls` translates each function's arguments, and `model` does the work, once for both interfaces.
//! - `registry`, `process` and `version` hold what is true of the whole program.
//! - `intercept` redirects a runtime that was linked statically.
#![cfg(target_os = "linux")]

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("`exec` is for x86-64 and aarch64; on another processor, build with --no-default-features");

#[macro_use]
extern crate warplift_driver;

mod abi;
mod calls;
mod crash;
mod error;
mod error_text;
mod exports;
mod intercept;
mod model;
mod process;
mod registry;
mod version;

use warplift_driver::{lock, message};
