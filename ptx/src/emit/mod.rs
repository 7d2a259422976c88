//! From functions with their registers allocated to a kernel's machine code.

mod debug;
mod encode;
mod kernel;
mod regions;
mod resources;
mod sequence;

pub use encode::Opcodes;
pub use kernel::{Routine, link};
pub use regions::close_endless_loops;
pub use sequence::sequence;
