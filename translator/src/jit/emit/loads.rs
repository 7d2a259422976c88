//! Loads for one chunk of lanes.

use super::clif::MEMORY;
use super::lanes::{Chunks, Hoisted};
use super::region::Lowering;
use super::vector::Vector;
use super::width::PerLane;
use crate::ir::{Func, LANES, Sign, Width};
use crate::jit::mir::{Area, Class, Id, Op, Spot};
use crate::jit::shape::MAX_GROUPS;
use crate::jit::target::Intrinsic;
use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I8X16, I32, I32X4, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use smallvec::SmallVec;
use std::array::from_fn;

/// How a loop over chunks finds a fixed spot.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Walk {
    /// Each group's window, and the distance to add to it.
    groups: [(Value, i32); MAX_GROUPS],
    /// Where those sums are in the host's stack, unless they are all alike.
    table: Option<i32>,
    /// Bytes from one chunk to the next, if every chunk is laid out alike.
    step: Option<i32>,
    /// Each lane's distance from its group's sum.
    distances: [i32; LANES],
}

/// The address of each of a chunk's lanes.
pub(super) type Addresses = PerLane<(Value, i32)>;

impl Lowering<'_, '_> {
    /// Each lane's window, and its distance from it.
    pub fn places(&mut self, area: Area, roots: [Id; MAX_GROUPS], distances: [u32; LANES]) -> [(Value, i32); LANES] {
        let size = LANES / self.e.patterns.groups;
        from_fn(|lane| (self.window(area, roots[lane / size]), distances[lane] as i32))
    }

    pub fn plan_walk(&mut self, hoisted: &mut Hoisted, spot: Spot) {
        let Spot::Fixed { area, roots, distances } = spot else { return };
        let places = self.places(area, roots, self.e.patterns.get(distances));
        let (count, size, width) = (self.e.patterns.groups, LANES / self.e.patterns.groups, self.e.lanes);
        let step = places[width].1 - places[0].1;
        let regular = (0..self.e.patterns.lanes).all(|lane| {
            places[lane].1 - places[lane / size * size].1
                == places[lane % width].1 - places[0].1 + (lane % size / width) as i32 * step
        });
        let start = |group: usize| {
            if regular { places[group * size].1 - places[0].1 - (group * size / width) as i32 * step } else { 0 }
        };
        let groups = from_fn(|group| (places[group % count * size].0, start(group % count)));
        let known = hoisted.walks.values().find(|walk| walk.groups == groups).map(|walk| walk.table);
        let table = known.unwrap_or_else(|| {
            let sums =
                (groups != [groups[0]; MAX_GROUPS]).then(|| groups.map(|(host, add)| self.e.add(host, add.into())))?;
            Some(self.group_table(&sums[..count]))
        });
        hoisted.walks.insert(
            spot,
            Walk { groups, table, step: regular.then_some(step), distances: places.map(|(_, distance)| distance) },
        );
    }

    pub fn addresses(&mut self, chunks: &mut Chunks, spot: Spot, chunk: usize) -> Addresses {
        match (spot, chunks.lane) {
            (Spot::Fixed { area, roots, distances }, None) => {
                let places = self.places(area, roots, self.e.patterns.get(distances));
                places[chunk * self.e.lanes..][..self.e.lanes].into()
            }
            (Spot::Fixed { .. }, Some(lane)) => self.walk(chunks, chunks.hoisted.walks[&spot], lane, chunk),
            (Spot::Scattered { area, root, offsets, add }, _) => {
                let (start, home) = (self.window(area, root), self.in_memory(chunks, offsets, chunk));
                (0..self.e.lanes)
                    .map(|lane| {
                        let offset = self.e.b.ins().stack_load(I64, I32, self.e.scratch, home + 4 * lane as i32);
                        (self.e.indexed(start, offset, 0), add)
                    })
                    .collect()
            }
            (Spot::Guest { .. }, _) => unreachable!("the passes have placed every access"),
        }
    }

    fn walk_base(&mut self, chunks: &mut Chunks, walk: &Walk, lane: Value) -> Value {
        let Some(table) = walk.table else { return walk.groups[0].0 };
        let entry = self.group_entry(chunks, lane);
        *chunks.bases.entry(table).or_insert_with(|| self.e.b.ins().load(I64, MEMORY, entry, table))
    }

    /// Where a loop finds its chunk's distances, for a walk that has no step.
    fn walk_distances(&mut self, chunks: &mut Chunks, walk: &Walk, chunk: usize) -> (Value, usize) {
        let (patterns, row) = self.pattern_address(walk.distances.map(|distance| distance as u32));
        let (entries, offset) = self.in_row(chunks, patterns, chunk);
        (entries, row + offset)
    }

    fn walk(&mut self, chunks: &mut Chunks, walk: Walk, lane: Value, chunk: usize) -> Addresses {
        let (base, lanes) = (self.walk_base(chunks, &walk, lane), 0..self.e.lanes);
        if let Some(step) = walk.step {
            let base = self.moved(chunks, base, step);
            return lanes.map(|lane| (base, walk.distances[lane] + chunk as i32 * step)).collect();
        }
        let (entries, offset) = self.walk_distances(chunks, &walk, chunk);
        let place = |lane: usize| {
            let distance = self.e.b.ins().sload32(MEMORY, entries, (offset + 4 * lane) as i32);
            (self.e.b.ins().iadd(base, distance), 0)
        };
        lanes.map(place).collect()
    }

    /// An address and each lane's signed offset from it, if those aren't known until the code runs.
    fn offsets(&mut self, chunks: &mut Chunks, spot: Spot, chunk: usize) -> Option<(Value, Value)> {
        let ints = self.e.ints();
        if let Spot::Scattered { area, root, offsets, add } = spot {
            let (start, offsets) = (self.window(area, root), self.word(chunks, offsets, chunk, ints));
            if area != Area::Global || self.region.constant(root).is_none() {
                return Some((self.e.add(start, add.into()), offsets));
            }
            let (middle, half) = (self.e.add(start, 1 << 31), self.e.constant(1 << 31));
            return Some((self.e.add(middle, add.into()), self.e.b.ins().bxor(offsets, half)));
        }
        let (lane, walk) = chunks.lane.zip(chunks.hoisted.walks.get(&spot).filter(|walk| walk.step.is_none()))?;
        let (entries, offset) = self.walk_distances(chunks, walk, chunk);
        Some((self.walk_base(chunks, walk, lane), self.e.load(ints, entries, offset)))
    }

    pub fn load(&mut self, chunks: &mut Chunks, spot: Spot, width: Width, chunk: usize, kind: Type) -> Vector {
        // Where a byte shares a word's offsets, those may fall between words.
        if let Spot::Scattered { root, offsets, add, .. } = spot
            && add % 4 == 0
            && self.e.target.wide
            && matches!(width, Width::Word | Width::Quad)
            && self.may_be_nearby(root, offsets)
        {
            return self.load_nearby(chunks, spot, width, chunk);
        }
        self.load_anywhere(chunks, spot, width, chunk, kind)
    }

    pub fn load_anywhere(&mut self, chunks: &mut Chunks, spot: Spot, width: Width, chunk: usize, kind: Type) -> Vector {
        if self.e.target.wide
            && width != Width::Quad
            && let Some((base, offsets)) = self.offsets(chunks, spot, chunk)
        {
            return self.e.gather(base, offsets, width);
        }
        let lanes = self.addresses(chunks, spot, chunk);
        if lanes.iter().any(|(base, _)| *base != lanes[0].0) {
            return self.load_each(&lanes, width);
        }
        let key = (lanes[0].0, width, lanes.iter().map(|&(_, offset)| offset).collect());
        if let Some(known) = chunks.loaded.get(&key).filter(|_| chunks.range().len() == self.e.chunks()) {
            return known.clone();
        }
        let value = if is_contiguous(&lanes, width) {
            self.load_together(&lanes, width, kind)
        } else {
            self.load_each(&lanes, width)
        };
        chunks.loaded.insert(key, value.clone());
        value
    }

    /// Whether offsets are likely to turn out close together. Those of a table, or that were just loaded, aren't.
    fn may_be_nearby(&self, root: Id, offsets: Id) -> bool {
        let mut layer = vec![offsets];
        for _ in 0..4 {
            layer = layer.iter().flat_map(|&id| self.region[id].op.operands()).collect();
            if layer
                .iter()
                .any(|&id| matches!(self.region[id].op, Op::Load(_)) && self.region[id].class == Class::Vector)
            {
                return false;
            }
        }
        let is_clamped = matches!(self.region[offsets].op, Op::Pure(Func::Min(_), [_, last, _]) if self.region.constant(last).is_none());
        self.e.thorough && is_clamped && self.region.constant(root) == Some(0)
    }

    fn load_together(&mut self, lanes: &[(Value, i32)], width: Width, kind: Type) -> Vector {
        let (doubles, bytes) = (self.e.doubles(), self.e.vector_bytes() as i32);
        let ((base, offset), b) = (lanes[0], &mut self.e.b);
        match width {
            Width::Byte(sign) | Width::Half(sign) if self.e.target.wide => {
                let address = self.e.add(base, offset.into());
                self.e.intrinsic(Intrinsic::LoadExtended { bytes: width.bytes() as u8, sign }, &[address]).into()
            }
            Width::Word => b.ins().load(kind, MEMORY, base, offset).into(),
            Width::Half(Sign::Signed) => b.ins().sload16x4(MEMORY, base, offset).into(),
            Width::Half(Sign::Unsigned) => b.ins().uload16x4(MEMORY, base, offset).into(),
            Width::Byte(sign) => {
                let word = b.ins().load(I32, MEMORY, base, offset);
                let word = b.ins().scalar_to_vector(I32X4, word);
                let bytes = self.e.cast(word, I8X16);
                let widen = |bytes, _| {
                    if sign == Sign::Signed {
                        self.e.b.ins().swiden_low(bytes)
                    } else {
                        self.e.b.ins().uwiden_low(bytes)
                    }
                };
                (0..2).fold(bytes, widen).into()
            }
            Width::Double if self.e.target.wide => Vector::Doubles([0, 16].map(|half| {
                let quads = (0..bytes / 16).map(|quad| self.e.add(base, (offset + half + 32 * quad).into()));
                let addresses: Vec<_> = quads.collect();
                self.e.intrinsic(Intrinsic::LoadQuads, &addresses)
            })),
            Width::Double => Vector::Doubles([0, bytes].map(|half| b.ins().load(doubles, MEMORY, base, offset + half))),
            Width::Quad => self.load_each(lanes, width),
        }
    }

    fn load_each(&mut self, lanes: &[(Value, i32)], width: Width) -> Vector {
        match width {
            Width::Word if lanes.iter().all(|&lane| lane == lanes[0]) => self.splat_from(lanes[0].0, lanes[0].1).into(),
            _ if self.e.target.wide => self.e.load_apart(lanes, width),
            Width::Word => {
                self.fill(F32X4, lanes, |this, (base, offset)| this.e.b.ins().load(F32, MEMORY, base, offset)).into()
            }
            Width::Byte(_) | Width::Half(_) => {
                self.fill(I32X4, lanes, |this, (base, offset)| this.load_word(width, base, offset)).into()
            }
            Width::Double => Vector::Doubles([&lanes[..2], &lanes[2..]].map(|pair| {
                self.fill(F64X2, pair, |this, (base, offset)| this.e.b.ins().load(F64, MEMORY, base, offset))
            })),
            Width::Quad => {
                let rows = from_fn(|row| self.e.b.ins().load(I32X4, MEMORY, lanes[row].0, lanes[row].1));
                Vector::Words(SmallVec::from_buf(self.e.transpose(rows)))
            }
        }
    }

    /// A vector from one load for each lane.
    fn fill(
        &mut self,
        kind: Type,
        lanes: &[(Value, i32)],
        mut load: impl FnMut(&mut Self, (Value, i32)) -> Value,
    ) -> Value {
        let first = load(self, lanes[0]);
        let mut vector = if kind == I32X4 {
            self.e.b.ins().scalar_to_vector(kind, first)
        } else {
            self.e.b.ins().splat(kind, first)
        };
        for (lane, &place) in lanes.iter().enumerate().skip(1) {
            let value = load(self, place);
            vector = self.e.b.ins().insertlane(vector, value, lane as u8);
        }
        vector
    }
}

/// Whether each lane's data comes straight after the last one's.
pub(super) fn is_contiguous(lanes: &[(Value, i32)], width: Width) -> bool {
    lanes.windows(2).all(|pair| pair[0].0 == pair[1].0 && pair[1].1 - pair[0].1 == width.bytes() as i32)
}
