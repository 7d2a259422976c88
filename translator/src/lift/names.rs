//! What listings call the IR's registers and predicates.

use crate::ir::{Pred, Reg};
use warplift_decoder::Generation;

const FLAGS: [char; 4] = ['Z', 'S', 'C', 'O'];

/// `R5`, or one of Tesla's address registers, such as `A1`.
pub fn register_name(generation: Generation, Reg(number): Reg) -> String {
    match (generation, number.checked_sub(super::tesla::operands::GENERAL_REGISTERS)) {
        (Generation::Tesla, Some(address)) => format!("A{}", address + 1),
        _ => format!("R{number}"),
    }
}

/// `P0`, or a flag such as Fermi's `CC.Z` and Tesla's `C1.Z`. `None` is a predicate that only the lifter knows.
pub fn predicate_name(generation: Generation, Pred(number): Pred) -> Option<String> {
    let flag = FLAGS[usize::from(number % 4)];
    match (generation, number) {
        (Generation::Tesla, 0..16) => Some(format!("C{}.{flag}", number / 4)),
        (Generation::Fermi | Generation::Kepler, 0..=6) => Some(format!("P{number}")),
        (Generation::Fermi | Generation::Kepler, 8..12) => Some(format!("CC.{flag}")),
        _ => None,
    }
}
