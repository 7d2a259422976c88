//! Leaves out the lanes of an atomic minimum or maximum that would change nothing, as most come to.
//!
//! Such a lane's atomic takes effect at the moment of a plain load, which is a vector's work and locks nothing.

use crate::ir::{Func, Relation};
use crate::jit::mir::{Access, Area, Atomic, Combine, Context, Op, Region, Store, rewrite};

/// The comparison of the operand with the word in memory that holds where an atomic changes the word.
fn changes_if(op: &Op) -> Option<Func> {
    let Op::Store(Store { access, atomic: Some(Atomic { combine, result: None }), .. }) = op else { return None };
    match combine {
        _ if access.spot.area() != Area::Global => None,
        Combine::With(Func::Min(sign)) => Some(Func::Compare(Relation::LT, *sign)),
        Combine::With(Func::Max(sign)) => Some(Func::Compare(Relation::GT, *sign)),
        _ => None,
    }
}

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    if !region.ops().any(|op| changes_if(op).is_some()) {
        return;
    }
    rewrite(region, cx, |b, op, _| {
        let (compare, Op::Store(store)) = (changes_if(&op)?, op) else { return None };
        let old = b.add(Op::Load(store.access));
        let changes = b.binary(compare, store.values[0], old);
        let lanes = b.binary(Func::BoolAnd, store.access.lanes, changes);
        Some(b.add(op.with_access(Access { lanes, ..store.access })))
    });
}
