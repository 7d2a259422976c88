//! Fetches any value for one chunk of lanes, whether the chunk is known now or is a loop's variable.

use super::clif::MEMORY;
use super::loads::Walk;
use super::region::Lowering;
use super::registers::{Allocation, Part, can_be_remade};
use super::schedule::Schedule;
use super::vector::Vector;
use super::width::PerLane;
use crate::ir::{Func, LANES};
use crate::jit::frame::Frame;
use crate::jit::mir::{Access, Class, Id, Op, Spot};
use crate::jit::shape::MAX_GROUPS;
use crate::jit::target::Intrinsic;
use crate::state::Row;
use ahash::AHashMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use smallvec::smallvec;
use std::mem::offset_of;
use std::ops::Range;

/// What is worked out before the chunks.
#[derive(Default)]
pub(super) struct Hoisted {
    splats: AHashMap<Id, Vector>,
    /// Splats that have no register, and can't simply be loaded from where their scalars are.
    parked: AHashMap<Id, Parked>,
    /// Where a loop finds each group's base of an affine value, in the host's stack.
    bases: AHashMap<[Id; MAX_GROUPS], i32>,
    pub walks: AHashMap<Spot, Walk>,
}

/// A vector in the host's stack.
#[derive(Clone, Copy)]
struct Parked {
    offset: i32,
    words: usize,
    doubles: bool,
}

/// The chunks being worked on together.
pub(super) struct Chunks<'h> {
    pub hoisted: &'h Hoisted,
    range: Range<usize>,
    /// In a loop, the lane from which `range` counts.
    pub lane: Option<Value>,
    /// The warp's mask, if it may be partial.
    pub mask: Option<Value>,
    values: AHashMap<Part, Vector>,
    /// Where the values that have left the registers are.
    homes: AHashMap<Part, Parked>,
    /// Where the values whose lanes are loaded one by one are.
    pub spelt_out: AHashMap<Part, i32>,
    /// Rows that no longer hold what they did.
    pub overwritten: Vec<Part>,
    /// Invariants that are fetched anew for each step, to spare registers.
    fleeting: AHashMap<Id, Vector>,
    /// Loads by address and size, which the groups of a warp often share.
    pub loaded: AHashMap<(Value, crate::ir::Width, PerLane<i32>), Vector>,
    /// What has been read from each table of groups.
    pub bases: AHashMap<i32, Value>,
    /// Addresses that depend on `lane`, by base and by bytes for each chunk.
    moved: AHashMap<(Value, i32), Value>,
    group: Option<Value>,
    /// Each chunk's active lanes.
    active: AHashMap<usize, Value>,
}

impl<'h> Chunks<'h> {
    pub fn fixed(hoisted: &'h Hoisted, range: Range<usize>) -> Chunks<'h> {
        let (values, homes, overwritten, fleeting, loaded, bases, moved) = Default::default();
        Chunks {
            hoisted,
            range,
            lane: None,
            mask: None,
            values,
            homes,
            overwritten,
            fleeting,
            loaded,
            bases,
            moved,
            spelt_out: AHashMap::new(),
            group: None,
            active: AHashMap::new(),
        }
    }

    pub fn masked(self, mask: Option<Value>) -> Chunks<'h> {
        Chunks { mask, ..self }
    }

    pub fn moving(hoisted: &'h Hoisted, lane: Value, count: usize, mask: Option<Value>) -> Chunks<'h> {
        Chunks { lane: Some(lane), mask, ..Chunks::fixed(hoisted, 0..count) }
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub fn remember(&mut self, id: Id, chunk: usize, value: Vector) {
        self.values.insert((id, chunk), value);
    }

    pub fn forget_fleeting(&mut self) {
        self.fleeting.clear();
    }
}

impl Lowering<'_, '_> {
    pub fn hoist(&mut self, schedule: &Schedule, allocation: &Allocation, looping: bool) -> Hoisted {
        let mut hoisted = Hoisted::default();
        let (rounds, ints) = (self.e.chunks() / allocation.together, self.e.ints());
        let reads = |id: Id| schedule.uses(id).len() * rounds;
        let mut shared = schedule.invariants.clone();
        shared.retain(|&id| self.region[id].class == Class::Uniform && reads(id) > 1);
        shared.sort_by_key(|&id| (std::cmp::Reverse(reads(id)), self.is_reloadable(id)));
        for (rank, id) in shared.into_iter().enumerate() {
            if rank < allocation.spare {
                hoisted.splats.insert(id, self.splat(id, ints));
            } else if !self.is_reloadable(id) {
                let value = self.splat(id, ints);
                hoisted.parked.insert(id, self.park(value));
            }
        }
        for &id in &schedule.leaves {
            match self.region[id].op {
                Op::Affine(bases, _) if looping && bases != [bases[0]; MAX_GROUPS] => {
                    let values: Vec<_> =
                        bases[..self.e.patterns.groups].iter().map(|&base| self.fetch_scalar(base)).collect();
                    hoisted.bases.insert(bases, self.group_table(&values));
                }
                Op::Load(Access { spot, .. }) if looping => self.plan_walk(&mut hoisted, spot),
                _ => {}
            }
        }
        hoisted
    }

    fn park(&mut self, value: Vector) -> Parked {
        let (words, doubles) = match &value {
            Vector::Words(words) => (&words[..], false),
            Vector::Doubles([low, high]) if low == high => (std::slice::from_ref(low), true),
            Vector::Doubles(halves) => (&halves[..], true),
        };
        let bytes = self.e.vector_bytes();
        let offset = self.e.take_scratch(bytes * words.len());
        for (at, &word) in (offset..).step_by(bytes).zip(words) {
            self.e.b.ins().stack_store(I64, word, self.e.scratch, at);
        }
        Parked { offset, words: words.len(), doubles }
    }

    fn unpark(&mut self, home: Parked, kind: Type) -> Vector {
        let (bytes, doubles) = (self.e.vector_bytes(), self.e.doubles());
        let mut load = |kind, word: usize| {
            self.e.b.ins().stack_load(I64, kind, self.e.scratch, home.offset + (bytes * word) as i32)
        };
        match home {
            // Both halves of a uniform double are the same vector.
            Parked { doubles: true, words: 1, .. } => Vector::Doubles([load(doubles, 0); 2]),
            Parked { doubles: true, .. } => Vector::Doubles([0, 1].map(|half| load(doubles, half))),
            _ => Vector::Words((0..home.words).map(|word| load(kind, word)).collect()),
        }
    }

    /// Where a word is in the host's stack. Loading its lanes from there is cheaper than taking a vector apart.
    pub fn in_memory(&mut self, chunks: &mut Chunks, id: Id, chunk: usize) -> i32 {
        if let Some(&offset) = chunks.spelt_out.get(&(id, chunk)) {
            return offset;
        }
        let (value, offset) = (self.word(chunks, id, chunk, self.e.ints()), self.e.take_scratch(self.e.vector_bytes()));
        self.e.store_for_words(value, self.stack, offset as usize);
        *chunks.spelt_out.entry((id, chunk)).or_insert(offset)
    }

    /// Frees a value's register until it is next read.
    pub fn evict(&mut self, chunks: &mut Chunks, id: Id, chunk: usize) {
        let part = (id, chunk);
        let kept =
            chunks.homes.contains_key(&part) || can_be_remade(self.region, id) && !chunks.overwritten.contains(&part);
        if let Some(value) = chunks.values.remove(&part).filter(|_| !kept) {
            chunks.homes.insert(part, self.park(value));
        }
    }

    /// A uniform word, without adding to the scalars that both versions share.
    pub fn fetch_scalar(&mut self, id: Id) -> Value {
        match self.reloadable_address(id) {
            Some((base, offset)) if !self.scalars.contains_key(&(id, 0)) => {
                self.e.b.ins().load(I32, MEMORY, base, offset)
            }
            _ => self.scalar(id),
        }
    }

    fn reloadable_address(&mut self, id: Id) -> Option<(Value, i32)> {
        match self.region[id].op {
            _ if !self.is_reloadable(id) => None,
            Op::Scalar(home, _) => Some(self.place_of(home)),
            Op::Load(Access { spot, .. }) => Some(self.uniform_address(spot)),
            Op::Word(whole, index) => {
                self.reloadable_address(whole).map(|(base, offset)| (base, offset + 4 * i32::from(index)))
            }
            _ => None,
        }
    }

    /// Puts a value for each group where a loop can index it.
    pub fn group_table(&mut self, values: &[Value]) -> i32 {
        let table = self.e.take_scratch(8 * values.len());
        for (group, &value) in values.iter().enumerate() {
            self.e.b.ins().stack_store(I64, value, self.e.scratch, table + 8 * group as i32);
        }
        table
    }

    /// The address from which group tables have the entry for a loop's chunks.
    pub fn group_entry(&mut self, chunks: &mut Chunks, lane: Value) -> Value {
        *chunks.group.get_or_insert_with(|| {
            let group = self.e.b.ins().ushr_imm_u(lane, i64::from((LANES / self.e.patterns.groups).ilog2()));
            let scratch = self.e.b.ins().stack_addr(I64, self.e.scratch, 0);
            self.e.indexed(scratch, group, 3)
        })
    }

    fn splat(&mut self, id: Id, kind: Type) -> Vector {
        match (self.region[id].op, self.reloadable_address(id), self.region[id].words) {
            (Op::Const(bits), ..) => self.e.constants(kind, |_| bits).into(),
            (_, Some((base, offset)), 1) => self.splat_from(base, offset).into(),
            (_, Some((base, offset)), _) => {
                let (double, doubles) = (self.e.b.ins().load(F64, MEMORY, base, offset), self.e.doubles());
                Vector::Doubles([self.e.b.ins().splat(doubles, double); 2])
            }
            (Op::Pack(low, high), ..)
                if let [Some(low), Some(high)] = [low, high].map(|id| self.region.constant(id)) =>
            {
                Vector::Doubles([self.e.constants(self.e.doubles(), |word| [low, high][word % 2]); 2])
            }
            (Op::Pure(Func::DNeg, [inner, ..]), ..) => {
                let inner = self.splat(inner, kind);
                let [double, _] = self.e.doubles_of(&inner);
                Vector::Doubles([self.e.b.ins().fneg(double); 2])
            }
            (.., 2) => {
                let words = self.splat_scalar(id);
                Vector::Doubles([self.e.doubles_of(&words)[0]; 2])
            }
            _ => self.splat_scalar(id),
        }
    }

    pub fn splat_from(&mut self, base: Value, offset: i32) -> Value {
        let (word, floats) = (self.e.b.ins().load(F32, MEMORY, base, offset), self.e.floats());
        self.e.b.ins().splat(floats, word)
    }

    /// An address that moves by `step` bytes for each chunk that a loop has passed.
    pub fn moved(&mut self, chunks: &mut Chunks, base: Value, step: i32) -> Value {
        let Some(lane) = chunks.lane.filter(|_| step != 0) else { return base };
        *chunks.moved.entry((base, step)).or_insert_with(|| {
            let lanes_log = i64::from(self.e.lanes.ilog2());
            if step >= 1 << lanes_log && step.count_ones() == 1 {
                return self.e.indexed(base, lane, i64::from(step.ilog2()) - lanes_log);
            }
            let chunk = self.e.b.ins().ushr_imm_u(lane, lanes_log);
            let bytes = self.e.b.ins().imul_imm_s(chunk, i64::from(step));
            self.e.b.ins().iadd(base, bytes)
        })
    }

    /// A chunk's place in rows that are at offsets from `base`.
    pub fn in_row(&mut self, chunks: &mut Chunks, base: Value, chunk: usize) -> (Value, usize) {
        let bytes = self.e.vector_bytes();
        (self.moved(chunks, base, bytes as i32), bytes * chunk)
    }

    pub fn store_scratch(&mut self, chunks: &mut Chunks, value: Value, row: i32, chunk: usize) {
        let (base, offset) = self.in_row(chunks, self.stack, chunk);
        self.e.store(value, base, row as usize + offset);
    }

    /// The address of a constant row.
    pub fn pattern_address(&mut self, lanes: [u32; LANES]) -> (Value, usize) {
        let number = self.e.pattern(lanes);
        (self.e.frame_field(I64, offset_of!(Frame, patterns)), number as usize * size_of::<Row>())
    }

    /// The chunk's active lanes.
    pub fn active(&mut self, chunks: &mut Chunks, chunk: usize) -> Value {
        let mask = chunks.mask.expect("only the masked version asks");
        *chunks.active.entry(chunk).or_insert_with(|| self.expand(chunks.lane, mask, chunk))
    }

    /// One chunk of a mask, as a boolean vector.
    pub fn expand(&mut self, lane: Option<Value>, mut lanes: Value, chunk: usize) -> Value {
        if let Some(lane) = lane {
            lanes = self.e.b.ins().ushr(lanes, lane);
        }
        let first = chunk * self.e.lanes;
        if self.e.target.mask_registers {
            return self.e.intrinsic(Intrinsic::Expand(first as u8), &[lanes]);
        }
        if self.e.target.wide {
            let (spread, bits) =
                (self.e.spread_mask(lanes), self.e.constants(self.e.ints(), |lane| 1 << (first + lane)));
            let own = self.e.b.ins().band(spread, bits);
            return self.e.b.ins().icmp(IntCC::Equal, own, bits);
        }
        let moved = if chunk == 0 {
            self.e.b.ins().ishl_imm_u(lanes, 4)
        } else {
            self.e.b.ins().ushr_imm_u(lanes, 4 * chunk as i64 - 4)
        };
        let (offset, frame) = (self.e.b.ins().band_imm_u(moved, 0xf0), self.e.frame());
        let entry = self.e.indexed(frame, offset, 0);
        self.e.load(self.e.ints(), entry, offset_of!(Frame, lane_masks))
    }

    /// One chunk of a one-word value, as this type.
    pub fn word(&mut self, chunks: &mut Chunks, id: Id, chunk: usize, kind: Type) -> Value {
        let value = self.vector(chunks, id, chunk, kind).word();
        self.e.cast(value, kind)
    }

    /// One chunk of a value. If it has to be loaded, it is loaded as `kind`.
    pub fn vector(&mut self, chunks: &mut Chunks, id: Id, chunk: usize, kind: Type) -> Vector {
        let known = chunks
            .hoisted
            .splats
            .get(&id)
            .or_else(|| chunks.fleeting.get(&id))
            .or_else(|| chunks.values.get(&(id, chunk)));
        if let Some(value) = known {
            return value.clone();
        }
        let value = match self.region[id].op {
            _ if self.region[id].class == Class::Uniform => {
                let value = match chunks.hoisted.parked.get(&id) {
                    Some(&home) => self.unpark(home, kind),
                    None => self.splat(id, kind),
                };
                return chunks.fleeting.entry(id).or_insert(value).clone();
            }
            _ if chunks.homes.contains_key(&(id, chunk)) => self.unpark(chunks.homes[&(id, chunk)], kind),
            Op::Lanes(lanes) if chunks.lane.is_none() && !self.e.target.mask_registers => {
                let first = chunk * self.e.lanes;
                self.e.constants(self.e.ints(), |lane| (lanes >> (first + lane) & 1).wrapping_neg()).into()
            }
            _ if self.region[id].class == Class::Mask => {
                let lanes = self.scalar(id);
                self.expand(chunks.lane, lanes, chunk).into()
            }
            Op::Row(home) => {
                let (base, row) = self.place_of(home);
                let (base, offset) = self.in_row(chunks, base, chunk);
                self.e.load(kind, base, row as usize + offset).into()
            }
            Op::Affine(bases, pattern) => self.affine(chunks, bases, self.e.patterns.get(pattern), chunk).into(),
            Op::Load(Access { spot, width, .. }) => self.load(chunks, spot, width, chunk, kind),
            Op::Pack(low, high) => {
                let words = Vector::Words(smallvec![
                    self.word(chunks, low, chunk, self.e.ints()),
                    self.word(chunks, high, chunk, self.e.ints())
                ]);
                Vector::Doubles(self.e.doubles_of(&words))
            }
            Op::Word(whole, index) => {
                let whole = self.vector(chunks, whole, chunk, kind);
                self.e.words_of(whole)[usize::from(index)].into()
            }
            // Only a negation is left to be made here, and it isn't kept.
            op => return self.work_out(chunks, op, chunk),
        };
        chunks.remember(id, chunk, value.clone());
        value
    }

    fn affine(&mut self, chunks: &mut Chunks, bases: [Id; MAX_GROUPS], lanes: [u32; LANES], chunk: usize) -> Value {
        let (first, ints) = (chunk * self.e.lanes, self.e.ints());
        let own = &lanes[first..first + self.e.lanes];
        let settled = chunks.lane.is_none() || lanes.chunks(own.len()).all(|other| other == own);
        let base = match chunks.lane.zip(chunks.hoisted.bases.get(&bases)) {
            Some((lane, &table)) => {
                let entry = self.group_entry(chunks, lane);
                self.splat_from(entry, table)
            }
            None => {
                let base = bases[first * self.e.patterns.groups / LANES];
                if let (Op::Const(bits), true) = (self.region[base].op, settled) {
                    return self.e.constants(ints, |lane| own[lane].wrapping_add(bits));
                }
                self.vector(chunks, base, chunk, ints).word()
            }
        };
        let add = match settled {
            true if own.iter().all(|&add| add == 0) => return base,
            true => self.e.constants(ints, |lane| own[lane]),
            false => {
                let (patterns, row) = self.pattern_address(lanes);
                let (base, offset) = self.in_row(chunks, patterns, chunk);
                self.e.load(ints, base, row + offset)
            }
        };
        let base = self.e.as_ints(base);
        self.e.b.ins().iadd(base, add)
    }
}
