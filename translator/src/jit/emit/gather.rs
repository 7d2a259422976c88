//! Wide loads whose lanes aren't adjacent in memory.

use super::clif::{Clif, MEMORY};
use super::vector::Vector;
use super::width::PerLane;
use crate::ir::{Sign, Width};
use crate::jit::target::Intrinsic;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::SmallVec;

/// A load and a shuffle cost about as much as this many of a gather's lanes.
const LANES_PER_LOAD: usize = 2;

impl Clif<'_> {
    /// From constant distances past one base. Only quads may have a base for each lane.
    pub(super) fn load_apart(&mut self, lanes: &[(Value, i32)], width: Width) -> Vector {
        let (base, distances): (_, PerLane<i32>) = (lanes[0].0, lanes.iter().map(|&(_, distance)| distance).collect());
        let picked = match width {
            Width::Word => {
                self.pick_words(base, &distances).or_else(|| self.blend_words(base, &distances)).map(Vector::from)
            }
            Width::Double => {
                let in_order = (0..self.lanes).map(|place| distances[self.lane_of_double(place)]);
                let words: Vec<_> = in_order.flat_map(|distance| [distance, distance + 4]).collect();
                let [low, high] = [0, self.lanes].map(|first| self.pick_words(base, &words[first..][..self.lanes]));
                low.zip(high).map(|(low, high)| Vector::Doubles([low, high]))
            }
            Width::Quad => Some(self.load_quads(lanes)),
            Width::Byte(sign) | Width::Half(sign) => {
                self.pick_parts(base, &distances, 8 * width.bytes(), sign).map(Vector::from)
            }
        };
        picked.unwrap_or_else(|| {
            let offsets = self.constants(self.ints(), |lane| distances[lane] as u32);
            self.gather(base, offsets, width)
        })
    }

    fn load_quads(&mut self, lanes: &[(Value, i32)]) -> Vector {
        let rows = std::array::from_fn(|row| {
            let addresses: Vec<_> =
                lanes[row..].iter().step_by(4).map(|&(base, add)| self.add(base, add.into())).collect();
            self.intrinsic(Intrinsic::LoadQuads, &addresses)
        });
        Vector::Words(SmallVec::from_buf(self.transpose(rows)))
    }

    /// Shuffles words out of whole vectors, if few cover them. Those lie between the lanes' own words, so in range.
    fn pick_words(&mut self, base: Value, distances: &[i32]) -> Option<Value> {
        let (lanes, bytes, ints) = (self.lanes, self.vector_bytes() as i32, self.ints());
        let (low, end) = (*distances.iter().min()?, distances.iter().max()? + 4);
        if end - low < bytes {
            let address = self.add(base, low.into());
            let words = self.intrinsic(Intrinsic::LoadFirst(((end - low) / 4) as u8), &[address]);
            return Some(self.shuffle(words, words, |lane| (distances[lane] - low) as usize / 4));
        }
        let place =
            |start: i32, lane: usize| usize::try_from((distances[lane] - start) / 4).ok().filter(|&at| at < lanes);
        let starts = covering(distances, bytes);
        (starts.len() * LANES_PER_LOAD <= lanes).then_some(())?;
        let mut so_far = self.b.ins().load(ints, MEMORY, base, low);
        if starts.len() == 1 {
            return Some(self.shuffle(so_far, so_far, |lane| place(low, lane).unwrap_or(lane)));
        }
        for (index, &start) in starts.iter().enumerate().skip(1) {
            let next = self.b.ins().load(ints, MEMORY, base, start);
            let earlier = |lane| place(low, lane).filter(|_| index == 1).unwrap_or(lane);
            so_far = self.shuffle(so_far, next, |lane| place(start, lane).map_or(earlier(lane), |at| lanes + at));
        }
        Some(so_far)
    }

    /// Spreads each word and blends it in, which is quicker than AVX2's gather.
    fn blend_words(&mut self, base: Value, distances: &[i32]) -> Option<Value> {
        (!self.target.mask_registers).then_some(())?;
        let (lanes, ints, mut so_far) = (self.lanes, self.ints(), None);
        for (_, &distance) in distances.iter().enumerate().filter(|&(lane, it)| !distances[..lane].contains(it)) {
            let word = self.b.ins().load(I32, MEMORY, base, distance);
            let spread = self.b.ins().splat(ints, word);
            let source = |lane| if distances[lane] == distance { lanes + lane } else { lane };
            so_far = Some(so_far.map_or(spread, |so_far| self.shuffle(so_far, spread, source)));
        }
        so_far
    }

    /// Bytes or halves that are all at the same place in their words.
    fn pick_parts(&mut self, base: Value, distances: &[i32], bits: u32, sign: Sign) -> Option<Value> {
        let words: PerLane<i32> = distances.iter().map(|distance| distance - distances[0]).collect();
        words.iter().all(|distance| distance % 4 == 0).then_some(())?;
        let first = self.add(base, distances[0].into());
        let (base, skew) = self.aligned(first);
        let words = self.pick_words(base, &words)?;
        Some(self.parts(words, skew, bits, sign))
    }

    /// The address of the word around a byte, and the byte's place in it, in every lane.
    fn aligned(&mut self, address: Value) -> (Value, Value) {
        let (ints, skew) = (self.ints(), self.b.ins().band_imm_u(address, 3));
        let (word, skew) = (self.b.ins().isub(address, skew), self.b.ins().ireduce(I32, skew));
        (word, self.b.ins().splat(ints, skew))
    }

    /// From each lane's own signed offset.
    pub(super) fn gather(&mut self, base: Value, offsets: Value, width: Width) -> Vector {
        match width {
            Width::Byte(sign) | Width::Half(sign) => self.gather_parts(base, offsets, 8 * width.bytes(), sign).into(),
            Width::Double => {
                let offsets = self.in_order_of_doubles(offsets);
                Vector::Doubles(
                    [false, true].map(|upper| self.intrinsic(Intrinsic::GatherDoubles { upper }, &[base, offsets])),
                )
            }
            _ => self.intrinsic(Intrinsic::Gather, &[base, offsets]).into(),
        }
    }

    /// The host gathers only words. The aligned one around each lane's part is in the same page as that.
    fn gather_parts(&mut self, base: Value, offsets: Value, bits: u32, sign: Sign) -> Value {
        let (base, skew) = self.aligned(base);
        let offsets = self.b.ins().iadd(offsets, skew);
        let (bytes_in, aligned) = (self.and_with(offsets, 3), self.and_with(offsets, !3));
        let words = self.intrinsic(Intrinsic::Gather, &[base, aligned]);
        self.parts(words, bytes_in, bits, sign)
    }

    fn parts(&mut self, words: Value, bytes_in: Value, bits: u32, sign: Sign) -> Value {
        let bits_in = self.b.ins().ishl_imm_u(bytes_in, 3);
        let parts = self.intrinsic(Intrinsic::ShiftRight(Sign::Unsigned), &[words, bits_in]);
        if sign == Sign::Unsigned {
            return self.and_with(parts, (1 << bits) - 1);
        }
        let top = self.b.ins().ishl_imm_u(parts, i64::from(32 - bits));
        self.b.ins().sshr_imm_u(top, i64::from(32 - bits))
    }
}

/// The starts of the fewest vectors that hold words at these distances. None passes the last word, if they span one.
pub(super) fn covering(distances: &[i32], bytes: i32) -> Vec<i32> {
    let (mut starts, last) = (Vec::new(), distances.iter().max().map_or(0, |highest| highest + 4 - bytes));
    while let Some(&next) = distances.iter().filter(|&&it| starts.last().is_none_or(|start| it >= start + bytes)).min()
    {
        starts.push(if starts.is_empty() { next } else { last.min(next) });
    }
    starts
}
