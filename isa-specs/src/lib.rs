//! Tesla, Fermi and Kepler instruction encodings as declarative tables.
//!
//! A [`Row`] is one encoding: the bits that identify it, and its syntax as a list of [`Part`]s that tie text to
//! [`Field`]s. The decoder, printer, assembler, test generator and coverage page all read that one row, and the
//! lifter reads the same fields by name. A bit that is set, and that neither the row's pattern nor its syntax
//! accounts for, makes a word undecodable.

#![forbid(unsafe_code)]

pub mod fermi;
mod field;
mod generation;
mod syntax;
mod table;
pub mod tesla;

pub use field::{Field, Pattern};
pub use generation::{Abi, DriverBank, Generation};
pub use syntax::{Addressing, Case, Notation, Part, RESERVED, otherwise, when};
pub use table::{Opcode, Row, Table};
