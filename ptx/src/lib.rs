//! An assembler from PTX to Fermi machine code.
//!
//! `syntax` parses the units, and `program` links their names and places their data. Each function that a kernel
//! reaches is lowered to the instructions of `ir`, goes through `passes` and `allocate`, and is encoded by `emit`.
//!
//! ```
//! use warplift_ptx::{Options, Unit, assemble};
//!
//! let text = ".version 3.0 .target sm_20 .entry nothing { ret; }";
//! let module = assemble(&[Unit::new("nothing.ptx", text)], &Options::default())?;
//! assert_eq!(module.kernels[0].name, "nothing");
//! # Ok::<(), warplift_ptx::Error>(())
//! ```

#![forbid(unsafe_code)]

mod allocate;
mod compile;
mod emit;
mod error;
mod ir;
pub mod limits;
mod lower;
mod options;
mod passes;
mod program;
mod syntax;
mod target;
#[cfg(test)]
mod tests;

pub use error::{Error, ErrorKind};
pub use options::{Options, Unit};

use warplift_loader::Module;

/// Division and roots, which the card has no instructions for.
const ARITHMETIC: Unit = Unit::library("the assembler's arithmetic", include_str!("arithmetic.ptx"));

/// Links the units, and assembles every kernel of those that aren't libraries.
pub fn assemble(units: &[Unit], options: &Options) -> Result<Module, Error> {
    let units: Vec<Unit> = units.iter().copied().chain([ARITHMETIC]).collect();
    compile::module(&units, options).map_err(|problem| problem.locate(&units))
}
