//! OpenCL C 1.2: building programs, and how their kernels take arguments.
//!
//! A kernel has one parameter for each argument. `__global` and `__constant` pointers are addresses in global memory,
//! and a `__local` one is an offset in shared memory. An image is the address of an [`ImageDescriptor`], and a sampler
//! is [`Sampler::bits`], as wide as a pointer. Offsets come from the variable [`LAUNCH_SYMBOL`].

mod builtins;
mod compiler;
mod image;
mod options;
mod program;
mod range;
mod signature;

pub use compiler::{EXTENSIONS, Source};
pub use image::{Addressing, ImageDescriptor, Sampler};
pub use program::{BuildError, Program, ProgramKind, build, compile, link};
pub use range::{LAUNCH_SYMBOL, Range};
pub use signature::{Access, Argument, ArgumentKind, Signature};

pub(crate) use program::build_file;
