//! What the simplifying rules know of the instructions so far.

use super::definitions::Definitions;
use super::widths::Widths;
use crate::ir::{Builder, Dominators, Effect, Inst, Op, Src, Value};
use crate::target::Target;
use ahash::AHashMap;
use smallvec::SmallVec;

/// What an instruction's results turn out to be.
pub type Known = SmallVec<[Src; 4]>;

/// All that makes two pure instructions the same.
#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    bits: u64,
    may_fuse: bool,
    srcs: SmallVec<[Src; 4]>,
}

pub struct Simplifier<'t> {
    pub builder: Builder,
    pub target: &'t Target,
    pub definitions: Definitions,
    pub widths: Widths<'t>,
    dominators: Dominators,
    /// Where each expression was last worked out, and its results.
    available: AHashMap<Expression, (usize, SmallVec<[Value; 4]>)>,
}

impl<'t> Simplifier<'t> {
    pub fn new(builder: Builder, target: &'t Target) -> Self {
        let dominators = Dominators::new(&builder.function.predecessors());
        let (definitions, widths) = (Definitions::default(), Widths::new(target));
        Self { builder, target, definitions, widths, dominators, available: AHashMap::new() }
    }

    /// Appends an instruction, unless its results are known already.
    pub fn append(&mut self, mut inst: Inst) -> Option<Known> {
        if let Some(known) = self.apply_algebra(&mut inst).or_else(|| self.fold_address(&mut inst)) {
            return Some(known);
        }
        if inst.effect() == Effect::Pure {
            let expression =
                Expression { op: inst.op, bits: inst.bits, may_fuse: inst.may_fuse, srcs: inst.srcs.clone() };
            if let Some((block, results)) = self.available.get(&expression)
                && self.dominators.dominates(*block, self.builder.block)
            {
                return Some(results.iter().copied().map(Src::from).collect());
            }
            self.available.insert(expression, (self.builder.block, inst.dsts.clone()));
        }
        self.definitions.record(&inst);
        self.widths.record(&inst);
        self.builder.push(inst);
        None
    }

    /// The word that an operation gives, simplified in its turn.
    pub fn make(&mut self, op: Op, bits: u64, srcs: &[Src]) -> Src {
        let dst = self.builder.function.new_value(crate::ir::Class::Word);
        self.append(Inst::new(op, bits, &[dst], srcs, self.builder.line)).map_or(dst.into(), |known| known[0])
    }
}
