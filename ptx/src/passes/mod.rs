//! The passes between lowering and encoding.

mod addresses;
mod algebra;
mod dead;
mod definitions;
mod expand;
mod fuse;
mod images;
mod inline;
mod legalize;
mod order;
mod predicate;
mod promote;
mod simplifier;
mod simplify;
mod ssa;
mod tidy;
mod widths;

pub use inline::{inlinable, inline};
pub use ssa::remove_phis;

use crate::ir::Function;
use crate::target::Target;

/// Takes a function as it was lowered, and leaves it in SSA form with nothing that is plainly needless.
pub fn optimize(function: &mut Function, target: &Target, promotes_locals: bool) {
    into_clean_ssa(function, target);
    if promotes_locals && promote::locals(function) {
        ssa::remove_phis(function);
        into_clean_ssa(function, target);
    }
}

fn into_clean_ssa(function: &mut Function, target: &Target) {
    tidy::blocks(function);
    ssa::construct(function);
    // The second round sees the phis and the high words that the first has removed.
    for _ in 0..2 {
        simplify::values(function, target);
        tidy::blocks(function);
        dead::remove(function);
    }
}

/// Leaves only instructions that the machine has, with operands that they can take.
pub fn select(function: &mut Function, target: &Target) {
    fuse::pairs(function);
    dead::remove(function);
    expand::macros(function);
    dead::remove(function);
    legalize::operands(function, target);
}

/// Shortens the flow of a function whose registers are allocated.
pub fn straighten(function: &mut Function, predicates_branches: bool) {
    tidy::blocks(function);
    predicate::short_branches(function, predicates_branches);
    tidy::blocks(function);
}
