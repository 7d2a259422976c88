//! The reciprocal, and its root, of a double's high word, from which division and roots of doubles start.
//!
//! The result has only 21 bits, so floats can find it, and the host divides those three times as fast. An estimate is
//! rounded to 21 bits, and lowered by one if its exact remainder shows it to be too large. A test tries every fraction.

use super::{Floats, PLAIN};
use crate::ir::{Func, Relation, Sfu, Sign};
use crate::jit::mir::Id;

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0x7ff0_0000;
/// One in the exponent.
const UNIT: u32 = 1 << 20;
const BIAS: u32 = 1023;
const FLOAT_BIAS: u32 = 127;
/// The bits that a float's fraction has beyond a high word's.
const SPARE_BITS: u32 = 3;
const SPARE: u32 = (1 << SPARE_BITS) - 1;

impl Floats<'_, '_, '_> {
    pub(super) fn of_high_word(&mut self, function: Sfu, high: Id) -> Id {
        match self.guess_moderate(function, high) {
            None => self.of_any_high_word(function, high),
            Some(()) if !self.b.cx.abilities.modern => self.raw(Func::Sfu(function), [high; 3]),
            Some(()) if function == Sfu::Reciprocal64High => self.reciprocal_by_floats(high),
            Some(()) => self.root_by_floats(high),
        }
    }

    /// Guesses that both a double and its reciprocal, or the root of that, are normal numbers.
    fn guess_moderate(&mut self, function: Sfu, high: Id) -> Option<()> {
        const BEYOND: u32 = EXPONENT - 2 * UNIT;
        let size = if function == Sfu::Reciprocal64High { self.b.with(Func::And, high, !SIGN) } else { high };
        let lowered = self.b.with(Func::Add, size, SIGN - UNIT);
        let outside = self.b.with(Func::Compare(Relation::GT, Sign::Signed), lowered, SIGN + (BEYOND - UNIT - 1));
        self.doubt(outside)
    }

    fn of_any_high_word(&mut self, function: Sfu, high: Id) -> Id {
        let flushed = self.flush_high_word(high);
        let result = self.raw(Func::Sfu(function), [flushed; 3]);
        let size = self.b.with(Func::And, result, !SIGN);
        let nan = self.b.with(Func::Compare(Relation::GT, Sign::Signed), size, EXPONENT);
        // No root is small enough to flush.
        let number = if function == Sfu::Reciprocal64High { self.flush_high_word(result) } else { result };
        let canonical = self.b.word(!SIGN);
        self.b.select(nan, canonical, number)
    }

    fn flush_high_word(&mut self, high: Id) -> Id {
        let (exponent, sign) = (self.b.with(Func::And, high, EXPONENT), self.b.with(Func::And, high, SIGN));
        let denormal = self.b.with(Func::Compare(Relation::EQ, Sign::Signed), exponent, 0);
        self.b.select(denormal, sign, high)
    }

    fn reciprocal_by_floats(&mut self, high: Id) -> Id {
        let x = self.as_float_from_one(high, UNIT - 1);
        let estimate = self.raw(Func::Sfu(Sfu::Reciprocal), [x; 3]);
        let candidate = self.b.with(Func::And, estimate, !SPARE);
        let one = self.b.word(1f32.to_bits());
        let remainder = self.less_product(one, x, candidate);
        let scale = self.b.with(Func::And, high, SIGN | EXPONENT);
        self.settled(candidate, remainder, 2 * BIAS, scale)
    }

    fn root_by_floats(&mut self, high: Id) -> Id {
        // This makes the bias even, so the exponent's lowest bit says whether the power of two is odd.
        let rebiased = self.b.with(Func::Add, high, UNIT);
        let x = self.as_float_from_one(rebiased, 2 * UNIT - 1);
        let estimate = self.raw(Func::Sfu(Sfu::ReciprocalRoot), [x; 3]);
        let rounded = self.b.with(Func::Add, estimate, SPARE.div_ceil(2));
        let candidate = self.b.with(Func::And, rounded, !SPARE);

        let (product, one) = (self.raw(Func::FMul(PLAIN), [x, candidate, x]), self.b.word(1f32.to_bits()));
        let minus_product = self.raw(Func::FNeg, [product; 3]);
        let lost = self.raw(Func::FFma(PLAIN), [x, candidate, minus_product]);
        let remainder = self.less_product(one, product, candidate);
        let remainder = self.less_product(remainder, lost, candidate);

        let halved = self.b.with(Func::Shr(Sign::Unsigned), rebiased, 1);
        let scale = self.b.with(Func::And, halved, EXPONENT);
        self.settled(candidate, remainder, BIAS + BIAS.div_ceil(2), scale)
    }

    /// Some low bits of a high word, as a float that is at least one.
    fn as_float_from_one(&mut self, high: Id, bits: u32) -> Id {
        let own = self.b.with(Func::And, high, bits);
        let moved = self.b.with(Func::Shl, own, SPARE_BITS);
        self.b.with(Func::Add, moved, 1f32.to_bits())
    }

    /// `from - a * b`, rounded once.
    fn less_product(&mut self, from: Id, a: Id, b: Id) -> Id {
        let minus_a = self.raw(Func::FNeg, [a; 3]);
        self.raw(Func::FFma(PLAIN), [minus_a, b, from])
    }

    /// The result's high word. Its exponent is the candidate's, plus `exponent`, less what `scale` has.
    fn settled(&mut self, candidate: Id, remainder: Id, exponent: u32, scale: Id) -> Id {
        let high = self.b.with(Func::Shr(Sign::Unsigned), candidate, SPARE_BITS);
        let correction = self.b.with(Func::Shr(Sign::Signed), remainder, 31);
        let corrected = self.b.binary(Func::Add, high, correction);
        let raised = self.b.with(Func::Add, corrected, (exponent - FLOAT_BIAS) * UNIT);
        self.b.binary(Func::Sub, raised, scale)
    }
}
