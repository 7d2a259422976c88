//! One instruction's ops, as operations of the middle IR.

use super::Source;
use crate::analyze::{Demand, Live, Var, VarSet};
use crate::ir::{self, Func, Guard, Inst, Special, Value};
use crate::jit::bits::Bits;
use crate::jit::mir::{Affine, Builder, Home, Id, Op, Refusal};
use crate::jit::request::Guess;
use crate::jit::shape::{MAX_GROUPS, Shape};
use smallvec::SmallVec;
use std::array::from_fn;

/// The variables that some lanes have written in the region so far.
#[derive(Clone)]
pub(super) struct Values(Box<[Option<Id>; Var::COUNT]>);

impl Default for Values {
    fn default() -> Values {
        Values(Box::new([None; Var::COUNT]))
    }
}

impl std::ops::Index<Var> for Values {
    type Output = Option<Id>;
    fn index(&self, var: Var) -> &Option<Id> {
        &self.0[var.index()]
    }
}

impl std::ops::IndexMut<Var> for Values {
    fn index_mut(&mut self, var: Var) -> &mut Option<Id> {
        &mut self.0[var.index()]
    }
}

pub(super) struct Translator<'s, 'b, 'a> {
    pub source: Source<'s>,
    pub b: Builder<'b, 'a>,
    pub stores: usize,
    /// Whether nothing more may join the region.
    pub is_closed: bool,
}

/// The instruction being translated.
pub(super) struct Step<'i> {
    pub inst: &'i Inst,
    pub demands: &'i [Demand],
    /// Where its guard holds.
    pub holds: Id,
    /// The lanes that execute it.
    pub lanes: Id,
    /// What the lanes that don't will read.
    kept: VarSet,
    /// The results of its ops so far.
    results: SmallVec<[Id; 32]>,
}

impl Step<'_> {
    pub fn get(&self, value: Value) -> Id {
        self.results[usize::from(value.0)]
    }

    /// The op that is being translated.
    pub fn current(&self) -> Value {
        Value(self.results.len() as u16)
    }
}

impl<'s, 'b, 'a> Translator<'s, 'b, 'a> {
    pub fn new(source: Source<'s>, b: Builder<'b, 'a>) -> Self {
        Translator { source, b, stores: 0, is_closed: false }
    }

    pub fn read(&mut self, var: Var, values: &Values) -> Id {
        values[var].unwrap_or_else(|| self.b.read(var, self.b.cx.boundary.shapes[var]))
    }

    /// Where a guard holds.
    pub fn formula(&mut self, guard: Guard, values: &Values) -> Id {
        let inputs: SmallVec<[_; 4]> = guard.inputs().map(|pred| (pred, self.read(pred.into(), values))).collect();
        self.b.formula(guard, &inputs)
    }

    /// Adds an instruction that some lanes come to, and after which `live` is.
    pub fn instruction(
        &mut self,
        inst: &Inst,
        guard: Guard,
        live: &Live,
        lanes: Id,
        values: &mut Values,
    ) -> Result<(), Refusal> {
        let demands = live.demands(inst);
        if demands.iter().all(|&demand| demand == Demand::Nothing) {
            return Ok(());
        }
        let holds = self.formula(guard, values);
        let kept = if inst.changes(guard) { live.vars } else { live.unless(guard) };
        let lanes = self.b.binary(Func::BoolAnd, lanes, holds);
        let mut step = Step { inst, demands: &demands, holds, lanes, kept, results: SmallVec::new() };
        for (op, &demand) in inst.ops.iter().zip(&demands) {
            let result = if demand == Demand::Nothing { holds } else { self.op(op, &step, values)? };
            step.results.push(result);
        }
        Ok(())
    }

    fn op(&mut self, op: &ir::Op, step: &Step, values: &mut Values) -> Result<Id, Refusal> {
        Ok(match *op {
            ir::Op::Const(bits) => self.b.word(bits),
            ir::Op::Bool(value) => self.b.lanes(u32::from(value).wrapping_neg()),
            ir::Op::Reg(reg) => {
                let value = self.read(reg.into(), values);
                self.b.given(value, step.holds)
            }
            ir::Op::Pred(pred) => self.read(pred.into(), values),
            ir::Op::Special(special) => self.special(special),
            ir::Op::BarrierTally(which) => self.b.scalar(Home::Tally(which as u8), Bits::UNKNOWN),
            ir::Op::Pack(low, high) => self.b.pack(step.get(low), step.get(high)),
            ir::Op::Word(value, index) => self.b.part(step.get(value), index),
            ir::Op::Pure(func, operands) => self.function(func, operands.map(|value| step.get(value)), step.lanes)?,
            ir::Op::Ballot(vote) => self.ballot(step.get(vote), step.lanes),
            ir::Op::Shuffle { value, lane } => self.shuffle(step.get(value), step.get(lane), step.lanes)?,
            ir::Op::Load(access) => self.load(access, step),
            ir::Op::Store(access, words) => self.store(access, words.map(|value| step.get(value)), None, step)?,
            ir::Op::Atomic(access, op, operand) => self.atomic(access, op, operand, step)?,
            // The atomic itself writes its register.
            ir::Op::SetReg(reg, _) if self.is_closed => {
                values[reg.into()] = None;
                step.holds
            }
            ir::Op::SetReg(reg, value) => self.write(reg.into(), step.get(value), step, values),
            ir::Op::SetPred(pred, value) => self.write(pred.into(), step.get(value), step, values),
            _ => return Err(Refusal::Interpret),
        })
    }

    fn function(&mut self, func: Func, mut operands: [Id; 3], lanes: Id) -> Result<Id, Refusal> {
        (func.arity()..3).for_each(|unused| operands[unused] = operands[0]);
        if func == Func::Permute {
            let plain = self.b.constant(operands[2]).is_some_and(|selector| selector & 0x8888 == 0);
            let inline = plain && self.b.cx.abilities.modern;
            return if inline { Ok(self.b.add(Op::Pure(func, operands))) } else { Err(Refusal::Interpret) };
        }
        Ok(if func.is_integer() {
            self.b.integer(func, operands)
        } else {
            self.b.add(Op::Float(func, operands, lanes))
        })
    }

    fn write(&mut self, var: Var, mut value: Id, step: &Step, values: &mut Values) -> Id {
        if step.kept.contains(var) && !self.b.region.is_all(step.holds) {
            let old = self.read(var, values);
            value = self.b.select(step.holds, value, old);
        }
        values[var] = Some(value);
        value
    }

    fn ballot(&mut self, vote: Id, lanes: Id) -> Id {
        let active = self.b.add(Op::Pred(Home::Mask, false));
        let voters = self.b.binary(Func::BoolAnd, active, lanes);
        let votes = self.b.binary(Func::BoolAnd, vote, voters);
        self.b.add(Op::Ballot(votes))
    }

    /// Other lanes' words can be seen only as they were when the region began.
    fn shuffle(&mut self, value: Id, source: Id, lanes: Id) -> Result<Id, Refusal> {
        let (Op::Row(home), true) = (self.b[value].op, self.b.region.is_all(lanes)) else { return Err(Refusal::Cut) };
        self.b.cx.abilities.wide.then_some(()).ok_or(Refusal::Interpret)?;
        let active = self.ballot(lanes, lanes);
        let b = &mut self.b;
        let from_source = b.binary(Func::Shr(ir::Sign::Unsigned), active, source);
        let (is_active, picked) = (b.with(Func::And, from_source, 1), b.add(Op::Shuffle(home, source)));
        let absent = b.with(Func::Add, is_active, u32::MAX);
        let present = b.with(Func::Xor, absent, u32::MAX);
        Ok(b.binary(Func::And, picked, present))
    }

    fn special(&mut self, special: Special) -> Id {
        match special {
            Special::Lane => {
                let bases = [self.b.word(0); MAX_GROUPS];
                self.b.affine(Affine { bases, lanes: from_fn(|lane| lane as u32) })
            }
            Special::Warp => self.b.scalar(Home::WarpIndex, Bits::at_most(63)),
            Special::ThreadIndex(axis) => thread_index(&mut self.b, axis, self.source.thread_index[usize::from(axis)]),
            Special::BlockSize(axis) => self.b.word(self.source.block[usize::from(axis)]),
            // Only Kepler has a grid side above 65,535, and only along x.
            Special::BlockIndex(0) | Special::GridSize(0) => {
                let place = self.b.scalar(Home::Place(special), Bits::UNKNOWN);
                match self.b.at_most(place, 0xffff, Guess::Index) {
                    Some(()) => self.b.with(Func::And, place, 0xffff),
                    None => place,
                }
            }
            Special::BlockIndex(_) | Special::GridSize(_) => self.b.scalar(Home::Place(special), Bits::at_most(0xffff)),
            _ => self.b.scalar(Home::Place(special), Bits::UNKNOWN),
        }
    }
}

/// `threadIdx` along an axis, which has this shape.
pub(in crate::jit) fn thread_index(b: &mut Builder, axis: u8, shape: Shape) -> Id {
    let size = b.cx.patterns.group_lanes() as u8;
    match shape {
        Shape::Affine(shape) => b.read_affine(shape, |group| Home::ThreadIndex { axis, lane: group * size }),
        _ => b.add(Op::Row(Home::ThreadIndex { axis, lane: 0 })),
    }
}
