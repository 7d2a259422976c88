//! Stores and atomics whose lanes aren't known to be adjacent in memory.

use super::clif::{Activity, MEMORY};
use super::gather::covering;
use super::lanes::{Chunks, Hoisted};
use super::region::Lowering;
use crate::ir::{LANES, Width};
use crate::jit::mir::{Area, Home, Spot, Store};
use crate::state::Row;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

/// The lanes of a scattered store that go in each round of its loop.
const SCATTERED_TOGETHER: usize = 8;

/// A shuffle and a masked store cost about as much as storing this many lanes one by one.
const LANES_PER_STORE: usize = 3;

impl Lowering<'_, '_> {
    pub fn scatter(&mut self, store: &Store, rows: i32, mask: Option<Value>) {
        let shortcuts = self.e.thorough && store.atomic.is_none() && self.can_mask(store.access.width);
        let known = match self.e.activity {
            Activity::Full => Some(self.e.patterns.present()),
            Activity::Exactly(lanes) => Some(lanes),
            _ => None,
        };
        let is_plain = self.e.thorough && store.atomic.is_none() && self.region.is_all(store.access.lanes);
        let is_short = store.atomic.is_none_or(|atomic| atomic.is_one_instruction());
        let is_often_whole = self.e.thorough && self.region.is_all(store.access.lanes) && known.is_none();
        let one_by_one = |this: &mut Self| match mask {
            _ if let (Spot::Fixed { area, roots, distances }, Some(lanes), true) =
                (store.access.spot, known, is_plain) =>
            {
                let places = this.places(area, roots, this.e.patterns.get(distances));
                for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
                    let words = this.staged_words(store, I32, this.stack, rows + 4 * lane as i32);
                    this.store_lane(store, &words, places[lane]);
                }
            }
            None if is_short => this.every_lane(store, rows),
            Some(mask) if is_short && is_often_whole => this.every_lane_or_each(store, rows, mask),
            _ => {
                let lanes = mask.unwrap_or_else(|| this.e.int(this.e.patterns.present()));
                this.each_lane(store, rows, lanes)
            }
        };
        match store.access.spot {
            Spot::Scattered { area, root, add, .. } if shortcuts => {
                let ([apart, done], start) = ([(); 2].map(|()| self.e.b.create_block()), self.window(area, root));
                self.store_if_adjacent(store, (start, add), rows, mask, apart);
                self.e.b.ins().jump(done, &[]);
                self.e.b.switch_to_block(apart);
                one_by_one(self);
                self.e.b.ins().jump(done, &[]);
                self.e.b.switch_to_block(done);
            }
            _ if shortcuts && self.store_shuffled(store, rows, mask).is_some() => {}
            _ => one_by_one(self),
        }
    }

    /// Shuffles words to their places in a few vectors, if no two lanes of a chunk share a place.
    fn store_shuffled(&mut self, store: &Store, rows: i32, mask: Option<Value>) -> Option<()> {
        let (Spot::Fixed { area, roots, distances }, Width::Word) = (store.access.spot, store.access.width) else {
            return None;
        };
        let places = self.places(area, roots, self.e.patterns.get(distances));
        let (lanes, bytes, ints) = (self.e.lanes, self.e.vector_bytes() as i32, self.e.ints());
        let distances = &places.map(|(_, distance)| distance)[..self.e.patterns.lanes];
        // AVX2's masked store is slow on AMD's processors. Blending needs memory that no other thread reaches, and
        // stays in range because distinct words span at least a vector.
        let blends = !self.e.target.mask_registers;
        let suits = |own: &[i32]| {
            let (starts, distinct) = (covering(own, bytes), (1..lanes).all(|lane| !own[..lane].contains(&own[lane])));
            distinct && starts.len() * LANES_PER_STORE <= lanes && !(blends && area == Area::Global)
        };
        distances.chunks(lanes).all(suits).then_some(())?;
        for (chunk, own) in distances.chunks(lanes).enumerate() {
            let words = self.e.b.ins().stack_load(I64, ints, self.e.scratch, rows + chunk as i32 * bytes);
            let active = mask.map(|mask| self.expand(None, mask, chunk));
            let mut stored = i32::MIN;
            for start in covering(own, bytes) {
                let left = std::mem::replace(&mut stored, start + bytes)..;
                let source =
                    |word: usize| own.iter().position(|at| *at == start + 4 * word as i32 && left.contains(at));
                let mut arrange = |vector| self.e.shuffle(vector, vector, |word| source(word).unwrap_or(word));
                let (arranged, active) = (arrange(words), active.map(arrange));
                let used = self.e.constants(ints, |word| if source(word).is_some() { u32::MAX } else { 0 });
                let used = active.map_or(used, |active| self.e.b.ins().band(active, used));
                let place = (places[chunk * lanes].0, start);
                if blends {
                    self.blend_into(place, arranged, used);
                } else {
                    self.store_adjacent(Width::Word, &[arranged], place, Some(used));
                }
            }
        }
        Some(())
    }

    /// Finding each lane in a mask costs more than its store, so a whole warp goes without.
    fn every_lane_or_each(&mut self, store: &Store, rows: i32, mask: Value) {
        let [some, done] = [(); 2].map(|()| self.e.b.create_block());
        let partial = self.e.b.ins().icmp_imm_u(IntCC::NotEqual, mask, i64::from(self.e.patterns.present()));
        self.e.branch_if(partial, some);
        self.every_lane(store, rows);
        self.e.b.ins().jump(done, &[]);
        self.e.b.switch_to_block(some);
        self.each_lane(store, rows, mask);
        self.e.b.ins().jump(done, &[]);
        self.e.b.switch_to_block(done);
    }

    fn every_lane(&mut self, store: &Store, rows: i32) {
        let Spot::Scattered { area, root, .. } = store.access.spot else {
            let every_chunk = self.e.int(self.e.first_lanes());
            return self.each_chunk(store, rows, every_chunk, |this, (from, rows), places, _| {
                for (lane, place) in places.into_iter().enumerate() {
                    let words = this.staged_words(store, I32, from, rows + 4 * lane as i32);
                    this.store_lane(store, &words, place);
                }
            });
        };
        let (start, together) = (self.window(area, root), SCATTERED_TOGETHER.min(self.e.patterns.lanes));
        self.for_each_lane(together, &[], |this, first, _| {
            let scratch = this.e.b.ins().stack_addr(I64, this.e.scratch, 0);
            let from = this.e.indexed(scratch, first, 2);
            for rows in (rows..).step_by(4).take(together) {
                let (place, words) =
                    (this.staged_address(store, start, from, rows), this.staged_words(store, I32, from, rows));
                this.store_lane(store, &words, place);
            }
            Vec::new()
        });
    }

    pub fn each_lane(&mut self, store: &Store, rows: i32, lanes: Value) {
        let (start, distances, table) = match store.access.spot {
            Spot::Guest { .. } => unreachable!("the passes have placed every access"),
            Spot::Scattered { area, root, .. } => (self.window(area, root), None, None),
            Spot::Fixed { area, roots, distances } => {
                let places = self.places(area, roots, self.e.patterns.get(distances));
                let hosts: Vec<_> =
                    places.iter().step_by(LANES / self.e.patterns.groups).map(|(host, _)| *host).collect();
                let table = hosts.iter().any(|&host| host != hosts[0]).then(|| self.group_table(&hosts));
                (hosts[0], Some(self.pattern_address(places.map(|(_, distance)| distance as u32))), table)
            }
        };
        self.for_each_bit(lanes, &[], |this, lane, _| {
            let scratch = this.e.b.ins().stack_addr(I64, this.e.scratch, 0);
            let from = this.e.indexed(scratch, lane, 2);
            let start = table.map_or(start, |table| {
                let entry = this.group_entry(&mut Chunks::moving(&Hoisted::default(), lane, 1, None), lane);
                this.e.b.ins().load(I64, MEMORY, entry, table)
            });
            let place = match distances {
                Some((patterns, row)) => {
                    let entry = this.e.indexed(patterns, lane, 2);
                    let distance = this.e.b.ins().sload32(MEMORY, entry, row as i32);
                    (this.e.b.ins().iadd(start, distance), 0)
                }
                None => this.staged_address(store, start, from, rows),
            };
            let words = this.staged_words(store, I32, from, rows);
            let old = this.store_lane(store, &words, place);
            if let Some((var, old)) = store.atomic.and_then(|atomic| atomic.result).zip(old) {
                let (warp, row) = this.place_of(Home::Var(var));
                let own = this.e.indexed(warp, lane, 2);
                this.e.store(old, own, row as usize);
            }
            Vec::new()
        });
    }

    /// Gives the word that an atomic found, if that is wanted.
    pub fn store_lane(&mut self, store: &Store, words: &[Value], (base, offset): (Value, i32)) -> Option<Value> {
        if let Some(atomic) = store.atomic {
            return self.e.atomic(atomic, store.access.spot.area(), words, (base, offset));
        }
        let b = &mut self.e.b;
        match store.access.width {
            Width::Byte(_) => _ = b.ins().istore8(MEMORY, words[0], base, offset),
            Width::Half(_) => _ = b.ins().istore16(MEMORY, words[0], base, offset),
            Width::Word => _ = b.ins().store(MEMORY, words[0], base, offset),
            // Another host thread must never see half of a 64-bit word.
            Width::Double | Width::Quad => {
                for (pair, at) in words.chunks(2).zip([offset, offset + 8]) {
                    let [low, high] = [pair[0], pair[1]].map(|word| b.ins().uextend(I64, word));
                    let high = b.ins().ishl_imm_u(high, 32);
                    let both = b.ins().bor(low, high);
                    b.ins().store(MEMORY, both, base, at);
                }
            }
        }
        None
    }

    fn staged_address(&mut self, store: &Store, start: Value, from: Value, rows: i32) -> (Value, i32) {
        let offset = self.e.b.ins().uload32(MEMORY, from, rows + (store.words().len() * size_of::<Row>()) as i32);
        (self.e.b.ins().iadd(start, offset), if let Spot::Scattered { add, .. } = store.access.spot { add } else { 0 })
    }
}
