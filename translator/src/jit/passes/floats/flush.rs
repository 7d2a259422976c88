//! Flushing arithmetic in full, for instructions whose operands have turned out to be tiny.

use super::{Floats, PLAIN};
use crate::ir::{Func, Relation};
use crate::jit::mir::{Id, Op, Test};
use crate::jit::request::Guess;

const SIGN: u32 = 1 << 31;

fn power(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

impl Floats<'_, '_, '_> {
    /// `func` is the host's own sum, product or multiply-add.
    pub(super) fn flushing(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        let operands = operands.map(|id| self.on_bits(Func::Flush, id));
        let result = self.raw(func, operands);
        if func != Func::FAdd(PLAIN) {
            // The host rounds more coarsely just below the smallest normal, so it may have rounded up to that.
            let size = self.on_bits(Func::FAbs, result);
            let borderline = self.raw_with(Func::FCompare(Relation::EQ), size, f32::MIN_POSITIVE);
            self.doubt(borderline)?;
        }
        Some(self.on_bits(Func::Flush, result))
    }

    /// Tesla's multiply-add. Lanes in which both terms are small are scaled up for it, and their results down again.
    pub(super) fn rescaled_multiply_add(&mut self, operands: [Id; 3]) -> Option<Id> {
        const SCALE: i32 = 64;
        let [a, b, c] = operands.map(|id| self.on_bits(Func::Flush, id));
        let product = self.raw(Func::FMul(PLAIN), [a, b, a]);
        let (little, adds_little) = (self.is_below(product, -100), self.is_below(c, -40));
        let small = self.b.binary(Func::BoolAnd, little, adds_little);
        let [up, down] = [SCALE, -SCALE].map(|exponent| self.either(small, power(exponent), 1.0));
        let [scaled_a, scaled_c] = [a, c].map(|id| self.raw(Func::FMul(PLAIN), [id, up, id]));
        let sum = self.raw(Func::FMadTruncated, [scaled_a, b, scaled_c]);
        self.suspect(sum, Test::Finite, Guess::Moderate)?;
        let denormal = self.is_below(sum, SCALE - 126);
        let (flushes, zero) = (self.b.binary(Func::BoolAnd, small, denormal), self.b.with(Func::And, sum, SIGN));
        let sum = self.b.select(flushes, zero, sum);
        let result = self.raw(Func::FMul(PLAIN), [sum, down, sum]);
        // A product that is flushed is still added to an addend of zero, which settles its sign.
        let (adds_nothing, neutral) = (self.raw_with(Func::FCompare(Relation::EQ), c, 0.0), self.b.word(SIGN));
        let addend = self.b.select(adds_nothing, c, neutral);
        let result = self.b.add(Op::Pure(Func::FAdd(PLAIN), [result, addend, result]));
        self.mark_normal(result);
        Some(result)
    }

    fn is_below(&mut self, a: Id, exponent: i32) -> Id {
        let size = self.on_bits(Func::FAbs, a);
        self.raw_with(Func::FCompare(Relation::LT), size, power(exponent))
    }

    fn either(&mut self, condition: Id, yes: f32, no: f32) -> Id {
        let [yes, no] = [yes, no].map(|value| self.b.word(value.to_bits()));
        self.b.select(condition, yes, no)
    }
}
