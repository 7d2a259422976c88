//! The shared library through which programs reach Warplift. It has no Rust API.
//!
//! It exports the C functions of the crates below. They share one file so that `warplift`, which carries it, holds the
//! device and its compiler only once more.

extern crate warplift_cuda_api;
extern crate warplift_opencl_api;
