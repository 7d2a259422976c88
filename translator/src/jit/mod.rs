//! Compiles a program to one host function, which runs a block's warps.
//!
//! 1. `graph` resolves the reconvergence stack, and marks what a profile shows to be cold.
//! 2. `plan` covers the graph with regions and finds each variable's shape between them. For each region,
//!    `translate` gives it in the middle IR (`mir`), and `passes` lowers that.
//! 3. `emit` writes the plan as Cranelift IR, at the host's vector width.
//! 4. A `target` makes machine code of that.
//!
//! `docs/design.md` has a glossary, and follows one kernel through all of these.

mod backend;
mod bits;
mod constants;
mod emit;
mod error;
mod frame;
mod graph;
mod mir;
mod passes;
mod plan;
mod profile;
mod request;
mod shape;
mod tables;
mod target;
mod translate;

pub use backend::{Backend, Compiled, Listing};
pub use constants::{BankWord, Constants};
pub use error::CompileError;
pub use frame::{Extent, Frame, Function, Interpret, Outcome, Place};
pub use profile::Profile;
pub use request::{Guess, Lessons, Request, Root};
pub use tables::{GuessSite, Tables};
