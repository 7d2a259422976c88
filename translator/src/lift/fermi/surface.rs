//! Kepler's surface instructions: four that work out an address from a descriptor, and the load and the store.
//!
//! The arithmetic is that which Mesa's NAK compiler documents, and checks on cards.

use super::Lifter;
use crate::ir::Func::*;
use crate::ir::Sign::{self, Signed, Unsigned};
use crate::ir::surface::{HANDLE_BITS, LINEAR_BIT, LOG_BITS, ORIGIN, TILE_HEIGHT, TILE_POSITION, TILE_WIDTH};
use crate::ir::{Bounds, Op, Relation, TextureKind, TextureOp, Value};
use crate::lift::Lifted;
use warplift_decoder::specs::fermi::field::*;

/// In SUCLAMP's result: the coordinate isn't tiled.
const CLAMPED_LINEAR: u32 = 30;
/// In SUCLAMP's result: the coordinate was outside.
const CLAMPED_OUTSIDE: u32 = 31;
/// In SUBFM's result: the surface isn't tiled.
const MERGED_LINEAR: u32 = 11;

/// Some bits of a word.
#[derive(Clone, Copy)]
struct Bits {
    position: u32,
    length: u32,
}

const fn bits(position: u32, length: u32) -> Bits {
    Bits { position, length }
}

const WHOLE: Bits = bits(0, 32);
const LOW_24: Bits = bits(0, 24);
const LOW_HALF: Bits = bits(0, 16);
const HIGH_HALF: Bits = bits(16, 16);
/// In SUCLAMP's result: log2 of the tiles in a block, or of an element's bytes if there are no tiles.
const CLAMPED_SCALE: Bits = bits(27, 3);

impl Lifter<'_> {
    fn take(&mut self, value: Value, part: Bits) -> Value {
        self.extract(value, part.position, part.length, Unsigned)
    }

    fn flag(&mut self, value: Value, position: u32) -> Value {
        let bit = self.with(And, value, 1 << position);
        self.with(Compare(Relation::NE, Unsigned), bit, 0)
    }

    /// One word from parts of others, each moved to a position.
    fn assemble(&mut self, parts: &[(Value, Bits, u32)]) -> Value {
        let zero = self.word(0);
        parts.iter().fold(zero, |word, &(value, part, position)| {
            let part = self.take(value, part);
            let placed = self.with(Shl, part, position);
            self.binary(Or, word, placed)
        })
    }

    fn lowest(&mut self, value: Value, count: Value) -> Value {
        let all = self.word(u32::MAX);
        let high = self.binary(Shl, all, count);
        let low = self.not(high);
        self.binary(And, value, low)
    }

    /// Clamps a coordinate, and splits it into a tile's number and a place in the tile.
    pub(super) fn suclamp(&mut self) {
        let (limit, mode) = (self.b(), self.get(SUCLAMP_MODE));
        let linear = match mode / 5 {
            0 => self.flag(limit, LINEAR_BIT),
            layout => self.bool(layout == 1),
        };
        let is_image = self.has(SURFACE_MORE_AXES);
        let narrow = self.take(limit, bits(0, 20));
        let bound = if is_image { narrow } else { self.select(linear, limit, narrow) };
        let bound = self.with(And, bound, u32::MAX << (mode % 5));
        let (clamped, outside) = self.clamp_coordinate(bound);
        let (tile_side, element) = (self.take(limit, bits(TILE_POSITION, 4)), self.take(limit, bits(26, 3)));
        let (tile, byte) = (self.binary(Shr(Unsigned), clamped, tile_side), self.binary(Shl, clamped, element));
        let (was_outside, one) = (self.bits_if(outside, 1), self.word(1));
        let outside_bit = (was_outside, WHOLE, CLAMPED_OUTSIDE);
        let tiled =
            self.assemble(&[(tile, LOW_HALF, 0), (byte, bits(0, 8), 16), (limit, bits(29, 3), 27), outside_bit]);
        let untiled = match is_image {
            true => {
                self.assemble(&[(clamped, WHOLE, 0), (element, WHOLE, 27), (one, WHOLE, CLAMPED_LINEAR), outside_bit])
            }
            false => clamped,
        };
        let result = self.select(linear, untiled, tiled);
        self.write(result);
        self.write_predicate(OUTSIDE_PRED, outside);
    }

    /// The first source plus the offset, from 0 to `bound`, and whether it was outside. The sum doesn't wrap.
    fn clamp_coordinate(&mut self, bound: Value) -> (Value, Value) {
        let (coordinate, offset) = (self.a(), self.instruction.get_signed(SUCLAMP_OFFSET));
        let sum = self.with(Add, coordinate, offset as u32);
        let negative = match self.sign(SUCLAMP_SIGNED) {
            Signed => self.with(Compare(Relation::LT, Signed), coordinate, -offset as u32),
            Unsigned => self.with(Compare(Relation::LT, Unsigned), coordinate, (-offset).max(0) as u32),
        };
        let mut above = self.binary(Compare(Relation::GT, Unsigned), sum, bound);
        if offset > 0 && !self.has(SUCLAMP_SIGNED) {
            let carried = self.binary(Compare(Relation::LT, Unsigned), sum, coordinate);
            above = self.binary(BoolOr, above, carried);
        }
        let (zero, capped) = (self.word(0), self.select(above, bound, sum));
        (self.select(negative, zero, capped), self.binary(BoolOr, negative, above))
    }

    /// Merges three clamped coordinates into a place within a block.
    pub(super) fn subfm(&mut self) {
        let (x, y, third) = (self.a(), self.b(), self.c());
        let z = if self.has(SURFACE_MORE_AXES) { third } else { self.word(0) };
        let tiled = self.place_in_block([x, y, z]);
        let (element, one) = (self.take(x, CLAMPED_SCALE), self.word(1));
        let byte = self.binary(Shl, third, element);
        let untiled = self.assemble(&[(byte, bits(0, 8), 0), (one, WHOLE, MERGED_LINEAR), (element, WHOLE, 12)]);
        let across = self.binary(Or, x, y);
        let all = self.binary(Or, across, z);
        let (linear, outside) = (self.flag(across, CLAMPED_LINEAR), self.flag(all, CLAMPED_OUTSIDE));
        let result = self.select(linear, untiled, tiled);
        self.write(result);
        self.write_predicate(OUTSIDE_PRED, outside);
    }

    /// Nine bits for the byte in its tile, log2 of the tiles in a block at bit 12, and the tile's number at bit 16.
    fn place_in_block(&mut self, [x, y, z]: [Value; 3]) -> Value {
        let logs = [self.take(x, bits(27, 1)), self.take(y, CLAMPED_SCALE), self.take(z, CLAMPED_SCALE)];
        let places = [self.take(x, bits(22, 2)), self.take(y, bits(19, 5)), self.take(z, bits(16, 5))];
        let (mut tile, mut total) = (self.word(0), self.word(0));
        for (place, log) in places.into_iter().zip(logs) {
            let place = self.lowest(place, log);
            let placed = self.binary(Shl, place, total);
            (tile, total) = (self.binary(Or, tile, placed), self.binary(Add, total, log));
        }
        let room = self.with(Add, logs[0], 10);
        let tile = self.lowest(tile, room);
        let of_x = [(x, bits(16, 4), 0), (x, bits(20, 1), 6), (x, bits(21, 1), 8)];
        let of_y = [(y, bits(16, 2), 4), (y, bits(18, 1), 7)];
        self.assemble(&[&of_x[..], &of_y, &[(total, WHOLE, 12), (tile, WHOLE, 16)]].concat())
    }

    /// Adds a block's number and the place within it to an address, in units of 256 bytes.
    pub(super) fn sueau(&mut self) {
        let (block, merged, address) = (self.a(), self.b(), self.c());
        let scale = self.take(merged, bits(12, 4));
        let (shift, within) =
            (self.with(Add, scale, 1), self.assemble(&[(merged, bits(8, 1), 0), (merged, bits(16, 11), 1)]));
        let start = self.binary(Shl, block, shift);
        let tiled = self.binary(Or, start, within);
        let tiled = self.take(tiled, bits(0, 27));
        // Whichever count is negative shifts everything out.
        let (left, right) = (self.with(Sub, scale, 8), self.subtract_from(8, scale));
        let (up, down) = (self.binary(Shl, block, left), self.binary(Shr(Unsigned), block, right));
        let untiled = self.binary(Or, up, down);
        let (untiled, linear) = (self.take(untiled, LOW_24), self.flag(merged, MERGED_LINEAR));
        let offset = self.select(linear, untiled, tiled);
        let result = self.binary(Add, address, offset);
        self.write(result);
    }

    /// A multiply-add of parts of its sources.
    pub(super) fn imadsp(&mut self) {
        const FROM_DESCRIPTOR: u32 = 3;
        const PARTS_A: [Bits; 4] = [WHOLE, LOW_24, LOW_HALF, HIGH_HALF];
        const PARTS_C: [Bits; 4] = [WHOLE, LOW_24, LOW_HALF, WHOLE];
        let (a, b, c) = (self.a(), self.b(), self.c());
        let [a, b, c] = if self.get(IMADSP_PART_C) == FROM_DESCRIPTOR {
            let parts_b = [LOW_HALF, LOW_24, LOW_HALF, LOW_24];
            [(a, PARTS_A, 30), (b, parts_b, 28), (c, PARTS_C, 26)]
                .map(|(of, parts, at)| self.chosen_part(of, parts, b, at))
        } else {
            let sum_sign = if self.has(SIGNED_A) || self.has(SIGNED) { Signed } else { Unsigned };
            let parts: [(Value, Bits, Sign); 3] = [
                (a, PARTS_A[self.get(IMADSP_PART_A) as usize], self.sign(SIGNED_A)),
                (b, if self.has(IMADSP_PART_B) { LOW_HALF } else { LOW_24 }, self.sign(SIGNED)),
                (c, PARTS_C[self.get(IMADSP_PART_C) as usize], sum_sign),
            ];
            parts.map(|(value, part, sign)| self.extract(value, part.position, part.length, sign))
        };
        let product = self.binary(Mul, a, b);
        let result = self.binary(Add, product, c);
        self.write(result);
    }

    /// The part of a value that two bits of `chooser` number.
    fn chosen_part(&mut self, value: Value, parts: [Bits; 4], chooser: Value, position: u32) -> Value {
        let [first, second, third, fourth] = parts.map(|part| self.take(value, part));
        let (odd, late) = (self.flag(chooser, position), self.flag(chooser, position + 1));
        let (early_pair, late_pair) = (self.select(odd, second, first), self.select(odd, fourth, third));
        self.select(late, late_pair, early_pair)
    }

    pub(super) fn suldga(&mut self) -> Lifted {
        let loaded = self.described_access(TextureKind::SurfaceLoad(self.width(), self.outside_rule()))?;
        self.write_words(self.get(DST), loaded, self.width().words());
        Ok(())
    }

    pub(super) fn sustga(&mut self) -> Lifted {
        if self.has(SUSTGA_COMPONENTS) {
            return Err("formatted stores to a surface aren't supported on Kepler");
        }
        let kind = TextureKind::SurfaceStore(self.width(), self.outside_rule(), self.store_data());
        self.described_access(kind).map(drop)
    }

    fn outside_rule(&self) -> Bounds {
        if self.get(SURFACE_OUTSIDE) == 1 { Bounds::Trap } else { Bounds::Zero }
    }

    /// Undoes the layout of [`crate::ir::SurfaceLayout`].
    fn described_access(&mut self, kind: TextureKind) -> Lifted<Value> {
        const UNSIGNED_BYTE: u32 = 2;
        if self.get(SURFACE_OFFSET_TYPE) != UNSIGNED_BYTE {
            return Err("a surface's address must come from SUBFM and SUEAU");
        }
        let format = match self.has(FORMAT_IS_CONSTANT) {
            true => self.constant_word(self.get(FORMAT_BANK) as u8, 4 * self.get(FORMAT_WORD)),
            false => self.register(self.get(SRC_B)),
        };
        let [low, high] = self.registers(self.get(SRC_A));
        let high = self.with(Sub, high, ORIGIN);
        let [across, down] = [0, LOG_BITS].map(|position| self.take(format, bits(HANDLE_BITS + position, LOG_BITS)));
        let tile = self.with(Shr(Unsigned), high, 1);
        let band = self.binary(Shr(Unsigned), tile, across);
        let (column, row) = (self.lowest(tile, across), self.lowest(band, down));
        let x = [(low, bits(0, 4), 0), (low, bits(6, 1), 4), (high, bits(0, 1), 5), (column, WHOLE, TILE_WIDTH)];
        let y = [(low, bits(4, 2), 0), (low, bits(7, 1), 2), (row, WHOLE, TILE_HEIGHT)];
        let (x, y, z) = (self.assemble(&x), self.assemble(&y), self.binary(Shr(Unsigned), band, down));
        // The coordinates have been clamped by now, so only the predicate knows that they were outside.
        let (outside, nowhere) = (self.predicate_c(), self.word(u32::MAX));
        let x = self.select(outside, nowhere, x);
        let slot_offset = Some(self.take(format, bits(0, HANDLE_BITS)));
        Ok(self.push(Op::Texture(Box::new(TextureOp { slot_offset, ..TextureOp::new(0, kind, &[x, y, z]) }))))
    }
}
