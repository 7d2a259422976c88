//! The compiling engine: when to compile, where code is kept, and how warps pass between it and the interpreter.

mod disk;
mod executable;
mod inspect;
mod runner;
mod sample;
mod tier;

pub(crate) use runner::Runner;
pub(crate) use tier::{Variant, Variants};
