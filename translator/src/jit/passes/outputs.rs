//! Gives each variable that the region changes a shape, and leaves its value where that shape has it.

use crate::analyze::Var;
use crate::jit::mir::{Atomic, Builder, Context, Home, Id, Op, Output, Region, Store, rewrite};
use crate::jit::shape::Shape;

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    rewrite(region, cx, |b, op, _| match op {
        Op::Set(var, value, _) => {
            set(b, var, value);
            Some(b.add(Op::Nothing))
        }
        Op::Store(Store { atomic: Some(Atomic { result: Some(var), .. }), .. }) => {
            make_room_for_lanes(b, var);
            None
        }
        _ => None,
    });
}

fn set(b: &mut Builder, var: Var, value: Id) {
    let before = b.cx.boundary.shapes[var];
    let original = (before != Shape::Dead).then(|| b.read(var, before));
    if original == Some(value) {
        return;
    }
    // A shape holds for waiting lanes too, and they keep the old value.
    let old = original.filter(|_| b.cx.boundary.protected.contains(var));
    let after = if old.is_some() { Shape::Varying } else { b.shape_of(value) };
    b.write(var, after, Output { home: Home::Var(var), value, old, in_use: before == Shape::Varying });
    change(b, var, after);
}

/// An atomic writes its results to a row lane by lane, so the row must hold what waiting lanes will read.
fn make_room_for_lanes(b: &mut Builder, var: Var) {
    let before = b.cx.boundary.shapes[var];
    if matches!(before, Shape::Affine(_)) && b.cx.boundary.protected.contains(var) {
        let value = b.read(var, before);
        b.write(var, Shape::Varying, Output { home: Home::Var(var), value, old: Some(value), in_use: false });
    }
    change(b, var, Shape::Varying);
}

fn change(b: &mut Builder, var: Var, shape: Shape) {
    b.cx.boundary.shapes[var] = shape;
    b.cx.boundary.changed.insert(var);
}
