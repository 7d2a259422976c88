//! The middle IR. A region is straight-line SSA for a whole warp, in which branches have become masks and selects.
//!
//! A region is a transaction. It reads the warp's state and memory, tests its guards, and only then writes. No lane
//! sees another's work inside it, so it can be run a few lanes at a time.

mod affine;
mod builder;
mod facts;
mod fold;
mod op;
mod print;
mod vars;
mod verify;

pub(super) use affine::Affine;
pub(super) use builder::{Abilities, Boundary, Builder, Context, Refusal, rewrite};
pub(super) use op::{
    Access, Area, Atomic, Combine, Guard, Home, Id, Op, Output, Ramp, Spot, Store, TINY_EXPONENT, Test,
};
pub(super) use verify::Stage;

use super::bits::Bits;
use super::request::Guess;
use crate::ir::Pc;

/// How the host holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    /// The same in every lane. A boolean is a mask of all lanes or none.
    Uniform,
    /// A boolean held as a mask in a scalar.
    Mask,
    Vector,
}

/// The instruction that an operation stands for. Inlining can put one in many of the graph's nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub node: u32,
    pub pc: Pc,
}

/// An operation, with what is known of its result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub op: Op,
    pub site: Site,
    pub class: Class,
    pub boolean: bool,
    /// How wide it is.
    pub words: u8,
    /// Whether it is the same for every warp of the block, from start to end.
    pub block_uniform: bool,
    pub bits: Bits,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    values: Vec<Value>,
    /// The instructions that rely on guards of vectors. Those are tested together, so a failure blames them all.
    pub blame: Vec<(Pc, Guess)>,
}

impl Region {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + ExactSizeIterator + Clone + use<> {
        (0..self.values.len() as u32).map(Id)
    }

    pub fn ops(&self) -> impl DoubleEndedIterator<Item = &Op> {
        self.values.iter().map(|value| &value.op)
    }

    pub fn has_effects(&self) -> bool {
        self.ops().any(Op::is_effect)
    }

    pub fn constant(&self, id: Id) -> Option<u32> {
        match self[id].op {
            Op::Const(value) | Op::Lanes(value) => Some(value),
            _ => None,
        }
    }

    /// Whether a boolean is known to hold in every active lane.
    pub fn is_all(&self, id: Id) -> bool {
        self[id].op == Op::Lanes(u32::MAX)
    }

    /// Whether a guard needs no vectors, and so is tested before they are worked out.
    pub fn is_scalar(&self, guard: &Guard) -> bool {
        matches!(guard.test, Test::AtMost(_) | Test::Within(..) | Test::Zero)
            && self[guard.value].class != Class::Vector
    }

    /// Marks what some operations are made from, and those themselves.
    pub fn reachable_from(&self, is_root: impl Fn(Id) -> bool) -> Vec<bool> {
        let mut marked = vec![false; self.len()];
        for id in self.ids().rev() {
            if marked[id.index()] || is_root(id) {
                marked[id.index()] = true;
                self[id].op.operands().iter().for_each(|operand| marked[operand.index()] = true);
            }
        }
        marked
    }

    /// Only the marked operations, which must include all their operands.
    pub fn retain(&mut self, marked: &[bool]) {
        let (mut renumbered, mut kept) = (Vec::with_capacity(self.len()), 0);
        self.values.retain_mut(|value| {
            let keeps = marked[renumbered.len()];
            renumbered.push(Id(kept));
            if keeps {
                value.op.visit_operands(|id| *id = renumbered[id.index()]);
                kept += 1;
            }
            keeps
        });
    }

    /// Withdraws an effect.
    pub fn withdraw(&mut self, id: Id) {
        self.values[id.index()].op = Op::Nothing;
    }
}

impl std::ops::Index<Id> for Region {
    type Output = Value;
    fn index(&self, id: Id) -> &Value {
        &self.values[id.index()]
    }
}
