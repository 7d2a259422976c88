//! Stores, which wait until every lane has done the region's loads, and then go lowest lane first.

use super::clif::MEMORY;
use super::lanes::{Chunks, Hoisted};
use super::loads::{Addresses, is_contiguous};
use super::region::Lowering;
use super::vector::Vector;
use crate::ir::{LANES, Width};
use crate::jit::mir::{Area, Class, Id, Op, Spot, Store};
use crate::jit::target::Intrinsic;
use crate::state::Row;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::SmallVec;
use std::array::from_fn;

/// Where a store's values wait: its words, then its offsets if it has any.
pub(super) enum Staged {
    /// They are scalars, and so is its address.
    Scalar(Vec<Value>),
    /// In the host's registers, for each chunk.
    Registers(Vec<SmallVec<[Value; 4]>>),
    /// In consecutive rows of the host's stack.
    Scratch(i32),
    /// The same, for an atomic, whose lanes go one by one.
    Words(i32),
}

impl Store {
    pub(super) fn staged_values(&self) -> impl Iterator<Item = Id> {
        let offsets = if let Spot::Scattered { offsets, .. } = self.access.spot { Some(offsets) } else { None };
        self.words().iter().copied().chain(offsets)
    }
}

impl Lowering<'_, '_> {
    pub fn is_scalar_store(&self, store: &Store) -> bool {
        store.atomic.is_none()
            && self.region.is_uniform(store.access.spot, self.e.patterns)
            && store.words().iter().all(|&word| self.region[word].class == Class::Uniform)
    }

    /// Each lane's address, if every chunk is one stretch of memory.
    fn stretches(&mut self, store: &Store) -> Option<[(Value, i32); LANES]> {
        let (Spot::Fixed { area, roots, distances }, None) = (store.access.spot, store.atomic) else { return None };
        (store.access.width.bytes() >= 4 || self.e.target.modern).then_some(())?;
        let places = self.places(area, roots, self.e.patterns.get(distances));
        places
            .chunks(self.e.lanes)
            .take(self.e.chunks())
            .all(|chunk| is_contiguous(chunk, store.access.width))
            .then_some(places)
    }

    /// Whether the host can store a stretch of this width for only some lanes.
    pub fn can_mask(&self, width: Width) -> bool {
        match width {
            Width::Word | Width::Double => self.e.target.wide,
            Width::Byte(_) | Width::Half(_) => self.e.target.mask_registers,
            Width::Quad => false,
        }
    }

    pub fn stage(&mut self, store: &Store, written_out: bool, masked: bool) -> Staged {
        if self.is_scalar_store(store) {
            Staged::Scalar(store.words().iter().map(|&word| self.fetch_scalar(word)).collect())
        } else if written_out && (!masked || self.can_mask(store.access.width)) && self.stretches(store).is_some() {
            Staged::Registers(vec![store.words().iter().map(|_| self.warp).collect(); self.e.chunks()])
        } else {
            let rows = self.e.take_scratch(store.staged_values().count() * size_of::<Row>());
            if store.atomic.is_some() { Staged::Words(rows) } else { Staged::Scratch(rows) }
        }
    }

    /// Keeps one chunk of a store's value for later.
    pub fn hold(&mut self, chunks: &mut Chunks, id: Id, chunk: usize, staged: &mut Staged, at: usize) {
        let value = self.word(chunks, id, chunk, self.e.ints());
        match staged {
            Staged::Scalar(_) => {}
            Staged::Registers(values) => values[chunk][at] = value,
            Staged::Scratch(rows) => self.store_scratch(chunks, value, *rows + (at * size_of::<Row>()) as i32, chunk),
            Staged::Words(rows) => {
                let (base, offset) = self.in_row(chunks, self.stack, chunk);
                self.e.store_for_words(value, base, *rows as usize + at * size_of::<Row>() + offset);
            }
        }
    }

    /// Makes a store for the lanes in `mask`, of which there may be none, or else for every lane.
    pub fn commit(&mut self, store: &Store, staged: Staged, mask: Option<Value>) {
        let (Some(mask), is_stretch) = (mask, self.stretches(store).is_some()) else {
            return self.commit_lanes(store, &staged, None);
        };
        let blends = is_stretch && store.access.width == Width::Word && store.access.spot.area() != Area::Global;
        let done = self.e.b.create_block();
        if is_stretch && !blends {
            let some = self.e.b.create_block();
            let partial = self.e.b.ins().icmp_imm_u(IntCC::NotEqual, mask, i64::from(self.e.patterns.present()));
            self.e.branch_if(partial, some);
            self.commit_lanes(store, &staged, None);
            self.e.b.ins().jump(done, &[]);
            self.e.b.switch_to_block(some);
        }
        if !(self.region.is_all(store.access.lanes) || blends && self.e.target.wide) {
            self.e.branch_unless(mask, done);
        }
        self.commit_lanes(store, &staged, Some(mask));
        self.e.b.ins().jump(done, &[]);
        self.e.b.switch_to_block(done);
    }

    fn commit_lanes(&mut self, store: &Store, staged: &Staged, mask: Option<Value>) {
        match (staged, self.stretches(store), mask) {
            (Staged::Scalar(words), ..) => {
                let place = self.uniform_address(store.access.spot);
                self.store_lane(store, words, place);
            }
            (Staged::Registers(values), places, _) => {
                let places = places.expect("only stretches wait in registers");
                values
                    .iter()
                    .enumerate()
                    .for_each(|(chunk, words)| self.store_stretch(store, words, &places, chunk, mask));
            }
            (&Staged::Scratch(rows), Some(places), _) if mask.is_none() || self.can_mask(store.access.width) => {
                for chunk in 0..self.e.chunks() {
                    let row = rows + (self.e.vector_bytes() * chunk) as i32;
                    let words = self.staged_words(store, self.e.ints(), self.stack, row);
                    self.store_stretch(store, &words, &places, chunk, mask);
                }
            }
            (&Staged::Scratch(rows), Some(_), Some(mask)) => self.commit_stretches(store, rows, mask),
            (&Staged::Scratch(rows) | &Staged::Words(rows), ..) => self.scatter(store, rows, mask),
        }
    }

    pub fn staged_words(
        &mut self,
        store: &Store,
        kind: cranelift_codegen::ir::Type,
        base: Value,
        rows: i32,
    ) -> Vec<Value> {
        let word = |(at, &id): (usize, &Id)| match self.region[id].op {
            Op::Const(bits) if kind == I32 => self.e.int(bits),
            _ => self.e.b.ins().load(kind, MEMORY, base, rows + (at * size_of::<Row>()) as i32),
        };
        store.words().iter().enumerate().map(word).collect()
    }

    fn store_stretch(
        &mut self,
        store: &Store,
        words: &[Value],
        places: &[(Value, i32)],
        chunk: usize,
        mask: Option<Value>,
    ) {
        let (place, active) = (places[chunk * self.e.lanes], mask.map(|mask| self.expand(None, mask, chunk)));
        match active {
            // Later loads can take their data straight from a whole store, and must wait for a masked one.
            Some(active) if store.access.width == Width::Word && store.access.spot.area() != Area::Global => {
                self.blend_into(place, words[0], active)
            }
            _ => self.store_adjacent(store.access.width, words, place, active),
        }
    }

    /// A chunk's values side by side. It touches only the places of the `active` lanes.
    pub fn store_adjacent(&mut self, width: Width, words: &[Value], place: (Value, i32), active: Option<Value>) {
        let Some(active) = active else { return self.store_chunk(width, words, place) };
        let (address, lanes) = (self.e.add(place.0, place.1.into()), self.e.lanes);
        let masked = |bytes| Intrinsic::Store { bytes, masked: true };
        match width {
            Width::Double => {
                for half in 0..2 {
                    let doubles = self.e.shuffle(words[0], words[1], |at| (half * lanes + at) / 2 + at % 2 * lanes);
                    let active = self.e.shuffle(active, active, |word| (half * lanes + word) / 2);
                    let address = self.e.add(address, (half * self.e.vector_bytes()) as i64);
                    self.e.effect(masked(4), &[address, doubles, active]);
                }
            }
            width => _ = self.e.effect(masked(width.bytes() as u8), &[address, words[0], active]),
        }
    }

    /// Only for memory that no other host thread can reach.
    pub fn blend_into(&mut self, (base, offset): (Value, i32), new: Value, active: Value) {
        let ints = self.e.ints();
        let old = self.e.b.ins().load(ints, MEMORY, base, offset);
        let merged = self.e.choose(active, new, old);
        self.e.b.ins().store(MEMORY, merged, base, offset);
    }

    /// Other host threads may own the bytes of inactive lanes in global memory, so only whole chunks go as vectors.
    fn commit_stretches(&mut self, store: &Store, rows: i32, mask: Value) {
        if store.access.spot.area() != Area::Global && store.access.width == Width::Word {
            let chunks = self.e.active_strips(mask, 1);
            return self.each_chunk(store, rows, chunks, |this, (from, rows), places, lane| {
                let (new, active) = (this.e.load(this.e.ints(), from, rows as usize), this.expand(Some(lane), mask, 0));
                this.blend_into(places[0], new, active);
            });
        }
        let Spot::Fixed { roots, distances, .. } = store.access.spot else { return };
        let distances = self.e.patterns.get(distances).map(|distance| distance as i32);
        if roots != [roots[0]; 4] || !distances[..self.e.patterns.lanes].is_sorted_by(|a, b| a < b) {
            // Chunks may overlap, and then the order matters.
            return self.each_lane(store, rows, mask);
        }
        let idle = self.e.b.ins().bnot(mask);
        let broken = self.e.active_strips(idle, 1);
        let (firsts, width) = (self.e.first_lanes(), self.e.lanes);
        let whole = self.e.b.ins().bxor_imm_u(broken, i64::from(firsts));
        self.unless_zero(whole, |this| {
            this.each_chunk(store, rows, whole, |this, (from, rows), places, _| {
                let words = this.staged_words(store, this.e.ints(), from, rows);
                this.store_chunk(store.access.width, &words, places[0]);
            });
        });
        let in_broken = self.e.b.ins().imul_imm_u(broken, (1 << width) - 1);
        let rest = self.e.b.ins().band(mask, in_broken);
        self.unless_zero(rest, |this| this.each_lane(store, rows, rest));
    }

    fn unless_zero(&mut self, value: Value, body: impl FnOnce(&mut Self)) {
        let after = self.e.b.create_block();
        self.e.branch_unless(value, after);
        body(self);
        self.e.b.ins().jump(after, &[]);
        self.e.b.switch_to_block(after);
    }

    /// Loops over the chunks of a fixed spot, giving each one's staged words, its lanes' addresses and its first lane.
    pub fn each_chunk(
        &mut self,
        store: &Store,
        rows: i32,
        firsts: Value,
        body: impl FnOnce(&mut Self, (Value, i32), Addresses, Value),
    ) {
        let mut hoisted = Hoisted::default();
        self.plan_walk(&mut hoisted, store.access.spot);
        self.for_each_bit(firsts, &[], |this, lane, _| {
            let scratch = this.e.b.ins().stack_addr(I64, this.e.scratch, 0);
            let from = this.e.indexed(scratch, lane, 2);
            let places = this.addresses(&mut Chunks::moving(&hoisted, lane, 1, None), store.access.spot, 0);
            body(this, (from, rows), places, lane);
            Vec::new()
        });
    }

    fn store_chunk(&mut self, width: Width, words: &[Value], (base, offset): (Value, i32)) {
        let parts: SmallVec<[Value; 4]> = match width {
            Width::Word => words.into(),
            Width::Double if self.e.target.wide => {
                let halves = self.e.doubles_of(&Vector::Words(words.into()));
                for pair in 0..self.e.lanes / 2 {
                    let address = self.e.add(base, i64::from(offset) + 16 * pair as i64);
                    self.e.effect(Intrinsic::StoreQuad(pair as u8 / 2), &[address, halves[pair % 2]]);
                }
                return;
            }
            Width::Double => self.e.doubles_of(&Vector::Words(words.into())).into_iter().collect(),
            Width::Quad if self.e.target.wide => {
                let rows = self.e.transpose(from_fn(|word| words[word]));
                for lane in 0..self.e.lanes {
                    let address = self.e.add(base, i64::from(offset) + 16 * lane as i64);
                    self.e.effect(Intrinsic::StoreQuad(lane as u8 / 4), &[address, rows[lane % 4]]);
                }
                return;
            }
            Width::Quad => self.e.transpose(from_fn(|word| words[word])).into(),
            Width::Byte(_) | Width::Half(_) if self.e.target.wide => {
                let address = self.e.add(base, offset.into());
                self.e.effect(Intrinsic::Store { bytes: width.bytes() as u8, masked: false }, &[address, words[0]]);
                return;
            }
            Width::Byte(_) | Width::Half(_) => {
                let size = width.bytes() as usize;
                let packed =
                    self.e.shuffle_bytes(words[0], words[0], from_fn(|byte| (byte / size % 4 * 4 + byte % size) as u8));
                let packed = self.e.cast(packed, if size == 1 { I32X4 } else { I64X2 });
                [self.e.b.ins().extractlane(packed, 0)].into_iter().collect()
            }
        };
        for (index, part) in parts.into_iter().enumerate() {
            let offset = offset + (self.e.vector_bytes() * index) as i32;
            self.e.b.ins().store(MEMORY, part, base, offset);
        }
    }
}
