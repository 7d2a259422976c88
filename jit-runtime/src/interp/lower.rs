//! From warp IR to the interpreter's steps.

use super::access::{Action, Transfer};
use super::code::{Code, Details, Header, Step, Steps, TextureStep, Uniform};
use super::fuse::{Fate, fates};
use super::quick;
use crate::frame::{Base, Place, Slot};
use crate::view::View;
use ahash::AHashMap;
use std::mem::offset_of;
use warplift_translator::eval::{Host, SfuMode, fused_fn, lane_fn};
use warplift_translator::ir::{
    Access, AtomicOp, BarrierReduction, Flow, Func, Guard, Inst, Op, Pc, Pred, Program, Reg, Space, Special, Type,
    Value,
};
use warplift_translator::state::Warp;

/// Lowers every instruction, once for any mask and once for a full one.
pub(crate) fn lower(program: &Program, sfu: SfuMode, observed: bool) -> Code {
    let (mut code, mut pool) = (Code::default(), Pool::default());
    for (pc, inst) in program.insts.iter().enumerate() {
        let start = code.versions.each_ref().map(|version| version.steps.len() as u32);
        // Observers, and flows that have operands, look for each op's value.
        let fates =
            if observed || inst.flow != Flow::Next { vec![Fate::Alone; inst.ops.len()] } else { fates(&inst.ops) };
        for (version, steps) in code.versions.iter_mut().enumerate() {
            let (ops, full, places) = (&inst.ops[..], version == 1, Vec::with_capacity(inst.ops.len()));
            let mut lowering =
                Lowering { ops, fates: &fates, pc: pc as Pc, full, sfu, pool: &mut pool, steps, places, rows: 0 };
            let writes = lowering.instruction();
            code.scratch_rows = code.scratch_rows.max(lowering.rows);
            if !full {
                code.details.push(Details { values: code.places.len()..code.places.len() + ops.len(), writes });
                code.places.append(&mut lowering.places);
            }
        }
        let transfers =
            code.masked().steps[start[0] as usize..].iter().any(|step| matches!(step, Step::Transfer(_) | Step::Fence));
        code.headers.push(Header {
            notable: observed && (transfers || matches!(inst.flow, Flow::Barrier(_) | Flow::Host(_))),
            guard: inst.guard,
            flow: inst.flow,
            synchronizes: inst.synchronizes(),
            first: inst.first,
            burns_fuel: program.burns_fuel(pc as Pc),
            start,
            run_stop: code.versions.each_ref().map(|version| version.steps.len() as u32),
            run_end: pc as Pc + 1,
            run_count: inst.first.into(),
        });
    }
    join_runs(program, &mut code.headers);
    Code { uniforms: pool.rows, ..code }
}

/// Extends each instruction's run over the next one's, where the same lanes execute both.
fn join_runs(program: &Program, headers: &mut [Header]) {
    // The clock reads the count of instructions, which a run adds all at once.
    let plain = |inst: &Inst| inst.flow == Flow::Next && !inst.ops.contains(&Op::Clock);
    for (pc, pair) in program.insts.windows(2).enumerate().rev() {
        let (inst, next) = (&pair[0], &pair[1]);
        let keeps_guard = inst.guard == Guard::ALWAYS || !inst.ops.iter().any(|op| matches!(op, Op::SetPred(..)));
        let quiet = !headers[pc].notable && !headers[pc + 1].notable;
        if quiet && plain(inst) && plain(next) && inst.guard == next.guard && keeps_guard {
            let Header { run_stop, run_end, run_count, .. } = headers[pc + 1];
            let header = &mut headers[pc];
            (header.run_stop, header.run_end, header.run_count) = (run_stop, run_end, header.run_count + run_count);
        }
    }
}

/// The launch's rows.
#[derive(Default)]
struct Pool {
    rows: Vec<Uniform>,
    known: AHashMap<Vec<Uniform>, usize>,
}

impl Pool {
    /// Consecutive rows that hold these.
    fn intern(&mut self, rows: &[Uniform]) -> Slot {
        let index = self.known.get(rows).copied().unwrap_or_else(|| {
            self.known.insert(rows.to_vec(), self.rows.len());
            self.rows.extend(rows);
            self.rows.len() - rows.len()
        });
        Slot::row(Base::Uniforms, index)
    }
}

/// One instruction being lowered.
struct Lowering<'a> {
    ops: &'a [Op],
    fates: &'a [Fate],
    pc: Pc,
    /// Whether every thread executes it, so that results may go straight to their registers.
    full: bool,
    sfu: SfuMode,
    pool: &'a mut Pool,
    steps: &'a mut Steps,
    places: Vec<Place>,
    /// Scratch rows used so far.
    rows: usize,
}

fn consecutive(first: Slot) -> Place {
    [0, 1, 2, 3].map(|rows| first.after(rows))
}

fn words(op: &Op) -> usize {
    if let Type::Words(count) = op.result() { count.into() } else { 1 }
}

impl Lowering<'_> {
    /// Emits the steps, and gives the index of the first that writes the warp's state.
    fn instruction(&mut self) -> u32 {
        for index in 0..self.ops.len() {
            let place = self.op(index);
            self.places.push(place);
        }
        let mut writes: Vec<(&Op, Slot, Slot)> = Vec::new();
        for op in self.ops {
            let (to, mut from) = match *op {
                Op::SetReg(reg, value) => (Slot::reg(reg), self.slot(value)),
                Op::SetPred(pred, value) => (Slot::pred(pred), self.slot(value)),
                _ => continue,
            };
            if writes.iter().any(|&(_, earlier, _)| earlier == from) {
                from = if matches!(op, Op::SetReg(..)) { self.copy(&[from]) } else { self.copy_mask(from) };
            }
            writes.push((op, to, from));
        }
        let first_write = self.steps.steps.len() as u32;
        for (op, to, from) in writes.into_iter().filter(|(_, to, from)| to != from) {
            self.emit(match op {
                Op::SetPred(..) => Step::BlendMask { to, from },
                _ if self.full => Step::Copy { to, from },
                _ => Step::Blend { to, from },
            });
        }
        first_write
    }

    fn op(&mut self, index: usize) -> Place {
        let ops = self.ops;
        consecutive(match &ops[index] {
            Op::Pack(low, high) => return [self.slot(*low), self.slot(*high), Slot::default(), Slot::default()],
            Op::Word(value, word) => self.places[usize::from(value.0)][usize::from(*word)],
            Op::Const(bits) => self.word(*bits),
            Op::Bool(value) => self.word(u32::from(*value).wrapping_neg()),
            Op::Reg(reg) => Slot::reg(*reg),
            Op::Pred(pred) => Slot::pred(*pred),
            Op::Special(special) => self.special(index, *special),
            Op::BarrierTally(which) => {
                let offset = offset_of!(Warp, tally) + 4 * usize::from(*which == BarrierReduction::False);
                self.produce(index, |out| Step::Splat { out, from: Slot::new(Base::Warp, offset) })
            }
            Op::Clock => self.produce(index, |out| Step::Clock { out }),
            Op::Pure(func, operands) => self.pure(index, *func, *operands),
            Op::Ballot(value) => {
                let from = self.slot(*value);
                self.produce(index, |out| Step::Ballot { out, from })
            }
            Op::Shuffle { value, lane } => {
                let (value, lane) = (self.slot(*value), self.slot(*lane));
                self.produce(index, |out| Step::Shuffle { out, value, lane })
            }
            Op::Load(access) => self.fixed_constant(access).unwrap_or_else(|| self.transfer(index, Action::Load, &[])),
            Op::Store(_, values) => self.transfer(index, Action::Store, values),
            Op::LoadLock(_) => self.transfer(index, Action::LoadLock, &[]),
            Op::StoreUnlock(_, values) => self.transfer(index, Action::StoreUnlock, values),
            Op::Atomic(_, op, operand) => {
                let new = if let AtomicOp::CompareExchange(new) = op { new } else { operand };
                self.transfer(index, Action::Atomic(*op), &[*operand, *new])
            }
            Op::Fence => self.produce(index, |_| Step::Fence),
            Op::Texture(op) => {
                let (op, values, out) = ((**op).clone(), self.places.clone(), self.scratch(4));
                self.emit(Step::Texture(Box::new(TextureStep { op, values, out })));
                out
            }
            Op::SetReg(..) | Op::SetPred(..) => Slot::default(),
        })
    }

    fn special(&mut self, index: usize, special: Special) -> Slot {
        let from = match special {
            Special::Lane => return self.pool.intern(&[Uniform::Lane]),
            Special::ThreadIndex(axis) => {
                return Slot::new(Base::Warp, offset_of!(Warp, thread_index)).after(axis.min(2).into());
            }
            Special::Warp => Slot::new(Base::Warp, offset_of!(Warp, index)),
            Special::BlockIndex(axis) => {
                Slot::new(Base::View, offset_of!(View, block_index) + 4 * usize::from(axis.min(2)))
            }
            Special::Multiprocessor => Slot::new(Base::View, offset_of!(View, multiprocessor)),
            _ => return self.pool.intern(&[Uniform::Special(special)]),
        };
        self.produce(index, |out| Step::Splat { out, from })
    }

    fn pure(&mut self, index: usize, func: Func, operands: [Value; 3]) -> Slot {
        let (a, b) = (self.slot(operands[0]), self.slot(operands[1]));
        match func {
            _ if self.fates[index] == Fate::Absorbed => Slot::default(),
            _ if let Fate::Fused(fused, operands) = self.fates[index] => {
                let (code, operands) = (fused_fn(fused, Host::detect()), operands.map(|value| self.slot(value)));
                self.produce(index, |out| Step::Pure { code, out, operands })
            }
            Func::BoolAnd => self.produce(index, |out| Step::And { out, a, b }),
            Func::BoolOr => self.produce(index, |out| Step::Or { out, a, b }),
            Func::BoolXor => self.produce(index, |out| Step::Xor { out, a, b }),
            Func::BoolNot => {
                let b = self.word(u32::MAX);
                self.produce(index, |out| Step::Xor { out, a, b })
            }
            _ => {
                let operands = [0, 1, 2].map(|nth| if nth < func.arity() { self.rows_of(operands[nth]) } else { a });
                let code = lane_fn(func, Host::detect(), self.sfu);
                self.produce(index, |out| Step::Pure { code, out, operands })
            }
        }
    }

    /// A value with its words in consecutive rows, which is how lane functions take it.
    fn rows_of(&mut self, value: Value) -> Slot {
        let [low, high, ..] = self.places[usize::from(value.0)];
        match self.ops[usize::from(value.0)] {
            Op::Pack(..) if high != low.after(1) => self.copy(&[low, high]),
            _ => low,
        }
    }

    /// The launch's rows for a load from a known place in a constant bank.
    fn fixed_constant(&mut self, access: &Access) -> Option<Slot> {
        let (Space::Constant(bank), Some(address)) = (access.space, self.fixed_address(access)) else { return None };
        let width = access.width;
        let rows: Vec<_> = (0..width.words()).map(|word| Uniform::Constant { bank, address, width, word }).collect();
        (address < 1 << 16 && address.is_multiple_of(width.bytes())).then(|| self.pool.intern(&rows))
    }

    fn fixed_address(&self, access: &Access) -> Option<u32> {
        let Op::Const(base) = self.ops[usize::from(access.base.0)] else { return None };
        Some(base.wrapping_add_signed(access.offset))
    }

    fn transfer(&mut self, index: usize, action: Action, values: &[Value]) -> Slot {
        let access = *self.ops[index].access().expect("the op is an access");
        let [low, high, ..] = self.places[usize::from(access.base.0)];
        let high = (words(&self.ops[usize::from(access.base.0)]) == 2).then_some(high);
        let data = match (action, values) {
            (Action::Atomic(_), [operand, new]) => {
                let [operand, new] = [operand, new].map(|value| self.places[usize::from(value.0)]);
                [operand[0], operand[1], new[0], new[1]]
            }
            (_, &[a, b, c, d]) => [a, b, c, d].map(|value| self.slot(value)),
            _ => Place::default(),
        };
        // Only a plain load reads all of its addresses before it writes.
        let out = if action == Action::Load { self.destination(index) } else { self.scratch(4) };
        let fixed = self.fixed_address(&access);
        let mut transfer = Transfer::new(action, &access, (low, high), fixed, data, out);
        transfer.code = quick::choose(&transfer).unwrap_or(transfer.code);
        self.emit(Step::Transfer(Box::new(transfer)));
        out
    }

    fn produce(&mut self, index: usize, step: impl FnOnce(Slot) -> Step) -> Slot {
        let out = self.destination(index);
        self.emit(step(out));
        out
    }

    fn destination(&mut self, index: usize) -> Slot {
        if let Some(pred) = self.predicate_for(index).filter(|_| self.full) {
            return Slot::pred(pred);
        }
        let register = if self.full { self.register_for(index) } else { None };
        register.map_or_else(|| self.scratch(words(&self.ops[index])), Slot::reg)
    }

    /// The predicate that a function's result ends up in, if nothing else in the instruction touches it.
    fn predicate_for(&self, index: usize) -> Option<Pred> {
        let pred = self.ops.iter().find_map(|op| match *op {
            Op::SetPred(pred, value) if usize::from(value.0) == index => Some(pred),
            _ => None,
        })?;
        let touches =
            self.ops.iter().filter(|op| matches!(op, Op::Pred(other) | Op::SetPred(other, _) if *other == pred));
        (matches!(self.ops[index], Op::Pure(..)) && touches.count() == 1).then_some(pred)
    }

    /// The first of the registers that a value ends up in, if it can be written there as soon as it is computed.
    fn register_for(&self, index: usize) -> Option<Reg> {
        let written = |word: usize| {
            self.ops.iter().find_map(|op| match *op {
                Op::SetReg(reg, value) if self.origin(value) == (index, word) => Some(usize::from(reg.0)),
                _ => None,
            })
        };
        let first = written(0)?;
        let registers = first..first + words(&self.ops[index]);
        let is_ours = |reg: Reg| registers.contains(&reg.0.into());
        let in_order = registers.clone().enumerate().all(|(word, reg)| written(word) == Some(reg));
        let writes = self.ops.iter().filter(|op| matches!(op, Op::SetReg(reg, _) if is_ours(*reg))).count();
        let reads = |later: usize| match self.fates[later] {
            Fate::Fused(_, operands) => operands.into_iter().any(|value| self.aliases(value, &is_ours)),
            _ => self.ops[later].operands().into_iter().any(|value| self.aliases(value, &is_ours)),
        };
        let read_later = (index + 1..self.ops.len()).any(reads);
        (in_order && writes == registers.len() && !read_later).then_some(Reg(first as u8))
    }

    /// The op and the word of it that a one-word value is.
    fn origin(&self, value: Value) -> (usize, usize) {
        match self.ops[usize::from(value.0)] {
            Op::Word(whole, word) => (whole.0.into(), word.into()),
            _ => (value.0.into(), 0),
        }
    }

    /// Whether a value's place is, in part, one of some registers.
    fn aliases(&self, value: Value, registers: &dyn Fn(Reg) -> bool) -> bool {
        match self.ops[usize::from(value.0)] {
            Op::Reg(reg) => registers(reg),
            Op::Pack(low, high) => self.aliases(low, registers) || self.aliases(high, registers),
            Op::Word(whole, _) => self.aliases(whole, registers),
            _ => false,
        }
    }

    fn copy(&mut self, rows: &[Slot]) -> Slot {
        let first = self.scratch(rows.len());
        for (index, &from) in rows.iter().enumerate() {
            self.emit(Step::Copy { to: first.after(index), from });
        }
        first
    }

    fn copy_mask(&mut self, from: Slot) -> Slot {
        let out = self.scratch(1);
        self.emit(Step::Or { out, a: from, b: from });
        out
    }

    fn word(&mut self, bits: u32) -> Slot {
        self.pool.intern(&[Uniform::Word(bits)])
    }

    fn slot(&self, value: Value) -> Slot {
        self.places[usize::from(value.0)][0]
    }

    fn scratch(&mut self, rows: usize) -> Slot {
        self.rows += rows;
        Slot::row(Base::Scratch, self.rows - rows)
    }

    fn emit(&mut self, step: Step) {
        self.steps.steps.push(step);
        self.steps.owners.push(self.pc);
    }
}
