//! Rounding in other directions. The nearest result moves by a unit if the sign of its error says so, as in
//! [`crate::eval`].

use super::smallness::{FRACTION_BITS, NORMAL_EXPONENT};
use super::{Floats, PLAIN};
use crate::ir::{FloatMode, Func, Relation, Rounding};
use crate::jit::mir::Id;

/// On which side of a result the true one lies. Neither holds if the result is NaN.
pub(super) struct Error {
    pub above: Id,
    pub below: Id,
}

impl Floats<'_, '_, '_> {
    /// What to add to a result's bits: 1, 0 or -1.
    pub(super) fn correction(&mut self, negative: Id, error: Error, rounding: Rounding) -> Id {
        let [zero, one, minus_one] = [0, 1, u32::MAX].map(|bits| self.b.word(bits));
        let (moves, step) = match rounding {
            Rounding::Nearest => return zero,
            Rounding::Up => (error.above, self.b.select(negative, minus_one, one)),
            Rounding::Down => (error.below, self.b.select(negative, one, minus_one)),
            Rounding::Zero => (self.b.select(negative, error.above, error.below), minus_one),
        };
        self.b.select(moves, step, zero)
    }

    fn corrected(&mut self, nearest: Id, error: Error, rounding: Rounding) -> Id {
        let negative = self.is_negative(nearest);
        let step = self.correction(negative, error, rounding);
        self.b.binary(Func::Add, nearest, step)
    }

    /// A double as a float, with no flushing.
    pub(super) fn narrow(&mut self, exact: Id, rounding: Rounding) -> Id {
        let nearest = self.raw(Func::DoubleToFloat(Rounding::Nearest), [exact; 3]);
        let back = self.raw(Func::FloatToDouble, [nearest; 3]);
        let [above, below] =
            [Relation::GT, Relation::LT].map(|side| self.raw(Func::DCompare(side), [exact, back, exact]));
        self.corrected(nearest, Error { above, below }, rounding)
    }

    pub(super) fn directed_sum(&mut self, a: Id, b: Id, mode: FloatMode) -> Id {
        let flush = |this: &mut Self, id| if mode.flush { this.on_bits(Func::Flush, id) } else { id };
        let (x, y) = (flush(self, a), flush(self, b));
        // Rounding down, x - x is -0; negating twice gives that.
        let sum = if mode.rounding == Rounding::Down {
            let minus_x = self.on_bits(Func::FNeg, x);
            let negated = self.difference(minus_x, y);
            self.on_bits(Func::FNeg, negated)
        } else {
            self.raw(Func::FAdd(PLAIN), [x, y, x])
        };
        let [size_x, size_y] = [x, y].map(|id| self.on_bits(Func::FAbs, id));
        let swapped = self.raw(Func::FCompare(Relation::LT), [size_x, size_y, size_x]);
        let (large, small) = (self.b.select(swapped, y, x), self.b.select(swapped, x, y));
        let taken = self.difference(sum, large);
        let [above, below] =
            [Relation::GT, Relation::LT].map(|side| self.raw(Func::FCompare(side), [small, taken, small]));
        let result = self.corrected(sum, Error { above, below }, mode.rounding);
        flush(self, result)
    }

    fn difference(&mut self, a: Id, b: Id) -> Id {
        let minus_b = self.on_bits(Func::FNeg, b);
        self.raw(Func::FAdd(PLAIN), [a, minus_b, a])
    }

    /// The product of two floats is exact as a double.
    pub(super) fn directed_product(&mut self, a: Id, b: Id, mode: FloatMode) -> Option<Id> {
        let (a, b) = if mode.flush { self.factors(a, b, NORMAL_EXPONENT + FRACTION_BITS)? } else { (a, b) };
        let [x, y] = [a, b].map(|id| self.raw(Func::FloatToDouble, [id; 3]));
        let exact = self.raw(Func::DMul(Rounding::Nearest), [x, y, x]);
        Some(self.narrow(exact, mode.rounding))
    }
}
