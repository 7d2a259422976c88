//! Checks that a region is well formed.

use super::{Access, Class, Id, Op, Region, Spot, Test};
use crate::ir::Func;

/// How much the passes so far have lowered. Each stage rules out what the one before it allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::jit) enum Stage {
    Translated,
    /// No [`Op::Float`].
    HostFloats,
    /// No [`Spot::Guest`].
    Placed,
    /// No load depends on its lanes for being in range.
    InRange,
    /// No [`Op::Set`].
    Finished,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, complaint: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(complaint) }
}

impl Region {
    pub fn verify(&self, stage: Stage) -> Result<(), String> {
        let needed = self.reachable_from(|id| self[id].op.is_effect());
        for id in self.ids().filter(|id| needed[id.index()]) {
            let verdict = self.verify_operands(id).and_then(|()| self.verify_op(self[id].op, stage));
            verdict.map_err(|complaint| format!("{id} = {:?}: {complaint}", self[id].op))?;
        }
        let branches = self.ops().filter(|op| matches!(op, Op::Branch(_))).count();
        Ok(require(branches <= 1, "a region ends with one branch at most")?)
    }

    fn verify_operands(&self, id: Id) -> Verdict {
        self[id].op.operands().iter().try_for_each(|&operand| {
            require(operand < id, "an operand comes after its reader")?;
            require(!self[operand].op.is_effect() && self[operand].op != Op::Nothing, "an operand has no value")
        })
    }

    fn booleans(&self, ids: &[Id]) -> Verdict {
        require(ids.iter().all(|&id| self[id].boolean), "an operand must be a boolean")
    }

    fn single_words(&self, ids: &[Id]) -> Verdict {
        require(ids.iter().all(|&id| !self[id].boolean && self[id].words == 1), "an operand must be one word")
    }

    fn uniform_words(&self, ids: &[Id]) -> Verdict {
        self.single_words(ids)?;
        require(ids.iter().all(|&id| self[id].class == Class::Uniform), "an operand must be uniform")
    }

    fn verify_op(&self, op: Op, stage: Stage) -> Verdict {
        match op {
            Op::Affine(..) | Op::Ramp(_) => self.uniform_words(&op.operands()),
            Op::Ballot(votes) => {
                self.booleans(&[votes])?;
                require(stage < Stage::Placed || self[votes].class != Class::Vector, "a ballot needs a scalar")
            }
            Op::Pure(func, operands) => self.verify_function(func, &operands[..func.arity()]),
            Op::Float(.., lanes) => {
                require(stage < Stage::HostFloats, "it wasn't lowered").and(self.booleans(&[lanes]))
            }
            Op::Canonical(id) | Op::Truncate(id) | Op::Shuffle(_, id) => self.single_words(&[id]),
            Op::Pack(low, high) => require(self[low].words == self[high].words, "the halves differ in width"),
            Op::Word(whole, index) => require(index < self[whole].words, "there is no such word"),
            Op::Load(access) => {
                require(stage < Stage::InRange || self.is_all(access.lanes), "the load is unchecked")?;
                self.verify_access(access, stage)
            }
            Op::Store(store) => self.verify_access(store.access, stage).and(self.single_words(store.words())),
            Op::Guard(guard) if stage >= Stage::InRange && !self.is_all(guard.lanes) => {
                Err("its lanes weren't folded in")
            }
            Op::Guard(guard) => self.booleans(&[guard.lanes]).and(match guard.test {
                Test::AtMost(_) if stage < Stage::InRange => self.single_words(&[guard.value]),
                Test::AtMost(_) | Test::Within(..) => self.uniform_words(&[guard.value]),
                Test::Number => require(self[guard.value].words == 2, "it needs a double"),
                Test::NotTiny | Test::Finite => self.single_words(&[guard.value]),
                Test::Zero => require(self.is_all(guard.lanes), "its lanes belong in its value"),
            }),
            Op::Set(var, value, _) => {
                require(stage < Stage::Finished, "it wasn't lowered")?;
                if var.pred().is_some() { self.booleans(&[value]) } else { self.single_words(&[value]) }
            }
            Op::SetRow(_) => self.single_words(&op.operands()),
            Op::SetWord(output) if self[output.value].boolean => self.booleans(&op.operands()),
            Op::SetWord(_) => self.uniform_words(&op.operands()),
            Op::Exit(lanes) | Op::Branch(lanes) | Op::Burn(lanes, _) => self.booleans(&[lanes]),
            _ => Ok(()),
        }
    }

    fn verify_function(&self, func: Func, operands: &[Id]) -> Verdict {
        match func {
            Func::BoolAnd | Func::BoolOr | Func::BoolXor | Func::BoolNot => self.booleans(operands),
            Func::Select => self.booleans(&operands[..1]).and(self.single_words(&operands[1..])),
            Func::Carry => self.single_words(&operands[..2]).and(self.booleans(&operands[2..])),
            _ if func.is_integer() => self.single_words(operands),
            _ => require(operands.iter().all(|&id| !self[id].boolean), "an operand must be a number"),
        }
    }

    fn verify_access(&self, access: Access, stage: Stage) -> Verdict {
        self.booleans(&[access.lanes])?;
        match access.spot {
            Spot::Guest { low, high, .. } => {
                require(stage < Stage::Placed, "it wasn't placed").and(self.single_words(&[low, high]))
            }
            Spot::Fixed { roots, .. } => self.uniform_words(&roots),
            Spot::Scattered { root, offsets, .. } => self.uniform_words(&[root]).and(self.single_words(&[offsets])),
        }
    }
}
