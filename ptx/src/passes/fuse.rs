//! Makes one instruction of two where the machine has one: multiply-adds, shift-adds and combined comparisons.

use super::definitions::Definitions;
use crate::ir::{Function, Inst, Op, Src, logic, relation};
use std::rc::Rc;
use warplift_decoder::specs::fermi::field::*;

struct Fuser {
    /// Those of the present block, so that no work moves into a loop.
    definitions: Definitions,
    uses: Vec<u32>,
}

pub fn pairs(function: &mut Function) {
    let mut fuser = Fuser { definitions: Definitions::default(), uses: function.use_counts() };
    for block in &mut function.blocks {
        for inst in &mut block.insts {
            if let Some(fused) = fuser.fuse(inst) {
                *inst = fused;
            }
            fuser.definitions.record(inst);
        }
        block.insts.iter().for_each(|inst| fuser.definitions.forget(inst));
    }
}

impl Fuser {
    /// What defines an operand, if nothing else uses it.
    fn private(&self, src: Src) -> Option<Rc<Inst>> {
        self.definitions.get(src).filter(|_| src.value().is_some_and(|value| self.uses[value.index()] == 1))
    }

    fn fuse(&self, inst: &Inst) -> Option<Inst> {
        let rule = match inst.op {
            Op::Iadd if inst.bits == 0 => Self::sum,
            Op::Lop if inst.get(LOGIC) == logic::OR => Self::funnel,
            Op::Fadd | Op::Dadd if inst.may_fuse => Self::real_sum,
            Op::Psetp => Self::comparison,
            _ => return None,
        };
        let (a, b) = inst.srcs.split_at(inst.srcs.len() / 2);
        let (op, bits, srcs) = rule(self, inst, a, b).or_else(|| rule(self, inst, b, a))?;
        Some(Inst::new(op, bits, &inst.dsts, &srcs, inst.line))
    }

    fn sum(&self, _: &Inst, term: &[Src], other: &[Src]) -> Option<Fused> {
        let signed = |src: Src| Src { neg: term[0].neg, ..src };
        if let Some((value, count)) = self.definitions.with_number(term[0], Op::Shl, 0) {
            return Some((Op::Iscadd, SCALE.place(count.into()), vec![signed(value), other[0]]));
        }
        let product = self.private(term[0]).filter(|product| product.op == Op::Imul)?;
        Some((Op::Imad, product.bits, vec![signed(product.srcs[0]), product.srcs[1], other[0]]))
    }

    /// The two halves of a rotation or a funnel shift have no bit in common, so they can be added.
    fn funnel(&self, _: &Inst, kept: &[Src], incoming: &[Src]) -> Option<Fused> {
        let (value, left) = self.definitions.with_number(kept[0], Op::Shl, 0)?;
        let (_, right) = self.definitions.with_number(incoming[0], Op::Shr, 0)?;
        let is_disjoint = left + right >= 32 && !kept[0].neg && !incoming[0].neg;
        is_disjoint.then(|| (Op::Iscadd, SCALE.place(left.into()), vec![value, incoming[0]]))
    }

    fn real_sum(&self, sum: &Inst, term: &[Src], other: &[Src]) -> Option<Fused> {
        let (top, is_double) = (term.len() - 1, sum.op == Op::Dadd);
        let product = self
            .private(term[0])
            .filter(|product| product.may_fuse && product.op == if is_double { Op::Dmul } else { Op::Fmul })?;
        let is_whole = product.dsts.iter().map(|&dst| Src::from(dst)).eq(term.iter().map(|word| word.plain()));
        let flush = MUL_FLUSH.place(sum.get(FLUSH));
        if !is_whole || product.bits != flush || term[top].abs || other[top].abs {
            return None;
        }
        let mut srcs = [&product.srcs[..], other].concat();
        srcs[top].neg ^= term[top].neg;
        Some((if is_double { Op::Dfma } else { Op::Ffma }, flush | SATURATE.place(sum.get(FADD_SATURATE)), srcs))
    }

    fn comparison(&self, both: &Inst, tested: &[Src], other: &[Src]) -> Option<Fused> {
        let test = self.private(tested[0]).filter(|test| test.srcs.last() == Some(&Src::TRUE) && !test.has(COMBINE))?;
        let outcomes = match test.op {
            Op::Isetp | Op::Isetp64 => relation::NE | relation::EQ,
            Op::Fsetp | Op::Dsetp => relation::NE | relation::EQ | relation::UNORDERED,
            _ => return None,
        };
        let bits = test.bits ^ if tested[0].neg { RELATION.place(outcomes) } else { 0 };
        Some((test.op, bits | COMBINE.place(both.get(PRED_LOGIC)), [&test.srcs[..test.srcs.len() - 1], other].concat()))
    }
}

/// An operation, its modifiers and its operands.
type Fused = (Op, u64, Vec<Src>);
