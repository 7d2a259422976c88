//! Tesla and Fermi instructions to and from bits and text, all driven by the rows of [`specs`].
//!
//! The text is that of NVIDIA's cuobjdump 4. It hides some bits, so [`Instruction::note`] gives those in braces,
//! and [`parse`] reads both back to the same word.

#![forbid(unsafe_code)]

mod instruction;
mod note;
mod number;
mod parse;
mod print;
mod spelling;
mod walk;

pub use instruction::{DecodeError, Decoded, Instruction, decode_all};
pub use parse::{ParseError, parse};
pub use specs::Generation;
pub use spelling::did_you_mean;
pub use warplift_isa_specs as specs;
