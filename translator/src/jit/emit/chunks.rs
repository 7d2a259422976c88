//! Takes a warp through a region's vectors.
//!
//! A warp is up to eight chunks, each one vector, and a strip is the chunks that go through together. Strips are
//! written out if the region is short, else looped over. Under a partial mask the loop skips those that are idle.

use super::clif::{Activity, MEMORY};
use super::lanes::{Chunks, Hoisted};
use super::layout::Layout;
use super::region::Lowering;
use super::registers::Allocation;
use super::schedule::{Schedule, Sink, Step, is_lazy};
use super::stores::Staged;
use super::vector::{Vector, reads_floats};
use crate::ir::{Func, LANES};
use crate::jit::mir::{Class, Guard, Home, Id, Op, TINY_EXPONENT, Test};
use crate::jit::request::Guess;
use crate::jit::target::Intrinsic;
use crate::state::Row;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, InstructionData, Value};
use smallvec::SmallVec;

/// What a region gathers from chunk to chunk.
struct Totals {
    /// For each guess that is guarded on vectors, the lanes that show it to be wrong.
    doubts: Vec<(Guess, Value)>,
    /// The masks of booleans that are in vectors.
    masks: Vec<(Id, Value)>,
}

impl Totals {
    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        self.doubts.iter_mut().map(|(_, value)| value).chain(self.masks.iter_mut().map(|(_, value)| value))
    }
}

impl Lowering<'_, '_> {
    /// Works out the vectors and tests their guards. Gives each store's values.
    pub fn vectors(&mut self) -> Vec<Staged> {
        let (Layout { schedule, allocation, written_out }, effects, region) =
            (self.layout(), self.effects, self.region);
        self.prepare(&schedule);
        self.copy_shuffled_rows();
        let mask = (self.e.activity != Activity::Full).then(|| self.e.mask());
        let stage = |store| self.stage(store, written_out, mask.is_some() || !region.is_all(store.access.lanes));
        let mut staged: Vec<_> = effects.stores.iter().map(stage).collect();
        let doubts = self.guesses().into_iter().map(|guess| (guess, self.e.constant(0))).collect();
        let masks = effects.masks.iter().filter(|&&id| region[id].class == Class::Vector);
        let mut totals = Totals { doubts, masks: masks.map(|&id| (id, self.e.int(0))).collect() };

        let (hoisted, together) = (self.hoist(&schedule, &allocation, !written_out), allocation.together);
        self.fill_old_rows(&hoisted);
        let skipping = mask.filter(|_| self.skips_idle && !written_out);
        if written_out {
            for first in (0..self.e.chunks()).step_by(together) {
                let mut chunks = Chunks::fixed(&hoisted, first..first + together).masked(mask);
                self.steps(&schedule, &allocation, &mut chunks, &mut totals, &mut staged);
            }
        } else {
            let first: Vec<_> = totals.values().map(|value| *value).collect();
            self.for_each_strip(together, skipping, &first, |this, lane, values| {
                totals.values().zip(values).for_each(|(total, &value)| *total = value);
                let mut chunks = Chunks::moving(&hoisted, lane, together, mask);
                this.steps(&schedule, &allocation, &mut chunks, &mut totals, &mut staged);
                totals.values().map(|value| *value).collect()
            });
        }
        totals
            .doubts
            .into_iter()
            .for_each(|(guess, found)| self.test_vectors(guess, found, skipping.map(|_| together)));
        self.scalars.extend(totals.masks.into_iter().map(|(id, lanes)| ((id, 0), lanes)));
        staged
    }

    /// Inactive lanes keep a register's old value, so one that was in scalars must first be spread over its row.
    fn fill_old_rows(&mut self, hoisted: &Hoisted) {
        for row in &self.effects.rows {
            let Some(old) = row.old.filter(|_| !row.in_use) else { continue };
            let (mut chunks, (base, offset)) = (Chunks::fixed(hoisted, 0..self.e.chunks()), self.place_of(row.home));
            for chunk in 0..self.e.chunks() {
                let value = self.word(&mut chunks, old, chunk, self.e.ints());
                self.e.store(value, base, offset as usize + self.e.vector_bytes() * chunk);
            }
        }
    }

    /// An early strip may overwrite words that a later one shuffles.
    fn copy_shuffled_rows(&mut self) {
        for op in self.region.ops() {
            let &Op::Shuffle(home, _) = op else { continue };
            if !self.shuffled.contains_key(&home) {
                let ((base, row), copy) = (self.place_of(home), self.e.take_scratch(size_of::<Row>()));
                for offset in (0..size_of::<Row>()).step_by(self.e.vector_bytes()) {
                    let words = self.e.load(self.e.ints(), base, row as usize + offset);
                    self.e.store(words, self.stack, copy as usize + offset);
                }
                self.shuffled.insert(home, copy);
            }
        }
    }

    /// Each lane's word from the lane of a row that it names.
    fn shuffle_row(&mut self, home: Home, sources: Value) -> Value {
        let (copy, bytes, ints) = (self.shuffled[&home] as usize, self.e.vector_bytes(), self.e.ints());
        let pick = |first: usize| {
            let [low, high] = [first, first + 1].map(|chunk| self.e.load(ints, self.stack, copy + chunk * bytes));
            self.e.intrinsic(Intrinsic::Lookup, &[sources, low, high])
        };
        let halves: Vec<_> = (0..LANES * 4 / bytes).step_by(2).map(pick).collect();
        let &[low, high] = &halves[..] else { return halves[0] };
        let last_of_low = self.e.constant(LANES as u32 / 2 - 1);
        let in_high = self.e.b.ins().icmp(IntCC::SignedGreaterThan, sources, last_of_low);
        self.e.choose(in_high, high, low)
    }

    fn steps(
        &mut self,
        schedule: &Schedule,
        allocation: &Allocation,
        chunks: &mut Chunks,
        totals: &mut Totals,
        staged: &mut [Staged],
    ) {
        let (range, mut evictions) = (chunks.range(), allocation.evictions.iter().peekable());
        let mut smallest = vec![None; range.len()];
        for (now, step) in schedule.steps.iter().enumerate() {
            let id = step.value;
            chunks.forget_fleeting();
            self.e.shared_constants = Some(Vec::new());
            for chunk in range.clone() {
                while let Some((_, (victim, other))) = evictions.next_if(|(at, _)| *at == (now, chunk - range.start)) {
                    self.evict(chunks, *victim, range.start + other);
                }
                if self.region[id].class == Class::Vector && !is_lazy(self.region[id].op) {
                    let result = self.work_out(chunks, self.oriented(schedule, now), chunk);
                    chunks.remember(id, chunk, result);
                }
                for &sink in &step.sinks {
                    match sink {
                        Sink::Row(index) => self.write_row(step, chunks, index, chunk),
                        Sink::Guard(Guard { test: Test::NotTiny, .. }) => {
                            let so_far = &mut smallest[if chunks.mask.is_some() { chunk - range.start } else { 0 }];
                            *so_far = Some(self.smallest(chunks, id, chunk, *so_far));
                        }
                        Sink::Guard(guard) => self.examine(chunks, chunk, guard, totals),
                        Sink::Store(index, at) => self.hold(chunks, id, chunk, &mut staged[index], at),
                        Sink::Mask => self.collect_lanes(chunks, id, chunk, totals),
                    }
                }
            }
        }
        self.e.shared_constants = None;
        for (chunk, smallest) in range.zip(smallest).filter_map(|(chunk, smallest)| Some((chunk, smallest?))) {
            let limit = self.e.constant(((TINY_EXPONENT + 127) as u32) << 24 ^ 1 << 31);
            let tiny = self.e.b.ins().icmp(IntCC::SignedLessThan, smallest, limit);
            self.accumulate(chunks, chunk, totals, Guess::Tame, tiny);
        }
    }

    /// A step's op. The host's multiply-add overwrites its first operand, which is best one that isn't read again.
    fn oriented(&self, schedule: &Schedule, now: usize) -> Op {
        let lasts = |id: Id| self.region[id].class == Class::Uniform || schedule.next_use(id, now + 1).is_some();
        match self.region[schedule.steps[now].value].op {
            Op::Pure(func @ (Func::FFma(_) | Func::DFma(_)), [a, b, c]) if lasts(a) => Op::Pure(func, [b, a, c]),
            op => op,
        }
    }

    pub fn work_out(&mut self, chunks: &mut Chunks, op: Op, chunk: usize) -> Vector {
        let kind = if reads_floats(op) { self.e.floats() } else { self.e.ints() };
        let operands: SmallVec<[Vector; 3]> =
            op.operands().into_iter().map(|id| self.vector(chunks, id, chunk, kind)).collect();
        if let Op::Shuffle(home, _) = op {
            let sources = self.e.as_ints(operands[0].word());
            return self.shuffle_row(home, sources).into();
        }
        self.e.apply(self.region, op, &operands)
    }

    fn write_row(&mut self, step: &Step, chunks: &mut Chunks, index: usize, chunk: usize) {
        let row = self.effects.rows[index];
        let mut value = self.word(chunks, row.value, chunk, self.e.ints());
        let blends = row.old.is_some() && chunks.mask.is_some();
        let (base, start) = self.place_of(row.home);
        let (base, offset) = self.in_row(chunks, base, chunk);
        let offset = offset + start as usize;
        let rescued = step.rescued.iter().copied().find(|&id| self.region[id].op == Op::Row(row.home));
        if let Some(id) = rescued {
            self.vector(chunks, id, chunk, self.e.ints());
            chunks.overwritten.push((id, chunk));
        }
        if blends || self.saved_rows[index].is_some() {
            let old = self.e.load(self.e.ints(), base, offset);
            if let Some(saved) = self.saved_rows[index] {
                self.store_scratch(chunks, old, saved, chunk);
            }
            if blends {
                let active = self.active(chunks, chunk);
                value = self.e.choose(active, value, old);
            }
        }
        self.e.b.ins().store(MEMORY, value, base, offset as i32);
    }

    /// Doubling a float's bits drops its sign, and the bias sends zero to the top of the signed order.
    fn smallest(&mut self, chunks: &mut Chunks, id: Id, chunk: usize, so_far: Option<Value>) -> Value {
        let (bits, bias) = (self.word(chunks, id, chunk, self.e.ints()), self.e.constant(i32::MAX as u32));
        let doubled = self.e.b.ins().iadd(bits, bits);
        let key = self.e.b.ins().iadd(doubled, bias);
        so_far.map_or(key, |so_far| self.e.b.ins().smin(so_far, key))
    }

    fn examine(&mut self, chunks: &mut Chunks, chunk: usize, guard: Guard, totals: &mut Totals) {
        let found = match guard.test {
            Test::Number => {
                let value = self.vector(chunks, guard.value, chunk, self.e.ints());
                let [low, high] = self.e.doubles_of(&value);
                if chunks.mask.is_none() {
                    self.e.b.ins().fcmp(FloatCC::Unordered, low, high)
                } else {
                    let [low, high] = [low, high].map(|half| self.e.is_nan(half));
                    self.e.low_words(low, high)
                }
            }
            Test::Finite => {
                let value = self.word(chunks, guard.value, chunk, self.e.floats());
                let difference = self.e.b.ins().fsub(value, value);
                self.e.is_nan(difference)
            }
            _ => self.word(chunks, guard.value, chunk, self.e.ints()),
        };
        self.accumulate(chunks, chunk, totals, guard.guess, found);
    }

    fn accumulate(&mut self, chunks: &mut Chunks, chunk: usize, totals: &mut Totals, guess: Guess, found: Value) {
        let mut found = self.e.as_ints(found);
        if chunks.mask.is_some() {
            let active = self.active(chunks, chunk);
            found = self.e.b.ins().band(found, active);
        }
        for (_, total) in totals.doubts.iter_mut().filter(|(other, _)| *other == guess) {
            *total = self.joined(*total, found);
        }
    }

    /// A total with more bits. It may be still the zero that it started as.
    fn joined(&mut self, total: Value, more: Value) -> Value {
        let dfg = &self.e.b.func.dfg;
        let is_zero = dfg.value_def(total).inst().is_some_and(|inst| match dfg.insts[inst] {
            InstructionData::UnaryImm { imm, .. } => imm.bits() == 0,
            InstructionData::UnaryConst { constant_handle, .. } => {
                dfg.constants.get(constant_handle).iter().all(|&byte| byte == 0)
            }
            _ => false,
        });
        if is_zero { more } else { self.e.b.ins().bor(total, more) }
    }

    /// Adds a boolean's latest chunks to its mask, four narrow ones at a time if there are so many.
    fn collect_lanes(&mut self, chunks: &mut Chunks, id: Id, chunk: usize, totals: &mut Totals) {
        let size = if !self.e.target.wide && chunks.range().len() >= 4 { 4 } else { 1 };
        if !(chunk + 1).is_multiple_of(size) {
            return;
        }
        let first = chunk + 1 - size;
        let mut parts: Vec<_> = (first..=chunk).map(|chunk| self.word(chunks, id, chunk, self.e.ints())).collect();
        while parts.len() > 1 {
            parts = parts.chunks(2).map(|pair| self.e.b.ins().snarrow(pair[0], pair[1])).collect();
        }
        let mut lanes = self.e.b.ins().vhigh_bits(I32, parts[0]);
        if first != 0 {
            let skipped = first * self.e.lanes;
            lanes = self.e.b.ins().ishl_imm_u(lanes, skipped as i64);
        }
        if let Some(lane) = chunks.lane {
            lanes = self.e.b.ins().ishl(lanes, lane);
        }
        for (_, total) in totals.masks.iter_mut().filter(|(other, _)| *other == id) {
            *total = self.joined(*total, lanes);
        }
    }
}
