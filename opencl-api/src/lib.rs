//! OpenCL 1.2, in C's ABI. The same functions serve as an installable client driver and as `libOpenCL` itself.
//!
//! This crate has no Rust API. `calls` checks each function's arguments, `model` holds the objects and does the work,
//! and `dispatch` is the table by which a loader finds the functions.

#[macro_use]
extern crate warplift_driver;

#[macro_use]
mod error;
#[macro_use]
mod info;

mod abi;
mod calls;
mod dispatch;
mod model;
