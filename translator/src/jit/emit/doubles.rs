//! Doubles, of which a chunk takes two vectors.
//!
//! Of every four lanes, the first vector has the first two and the second the others. So moving between words and
//! doubles stays within 16 bytes, which every host does cheaply.

use super::clif::Clif;
use super::vector::Vector;
use crate::ir::Func;
use crate::jit::target::Intrinsic;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::{SmallVec, smallvec};

impl Clif<'_> {
    pub(super) fn words_of(&mut self, vector: Vector) -> SmallVec<[Value; 4]> {
        match vector {
            Vector::Words(words) => words,
            Vector::Doubles([a, b]) => smallvec![self.low_words(a, b), self.words_at(a, b, 1)],
        }
    }

    pub(super) fn low_words(&mut self, a: Value, b: Value) -> Value {
        self.words_at(a, b, 0)
    }

    fn words_at(&mut self, a: Value, b: Value, word: usize) -> Value {
        let lanes = self.lanes;
        self.shuffle(a, b, |lane| lane % 4 / 2 * lanes + lane / 4 * 4 + lane % 2 * 2 + word)
    }

    /// The lane whose double is at a place in the two vectors, counted through the first and then the second.
    pub(super) fn lane_of_double(&self, place: usize) -> usize {
        let (vector, within) = (place / (self.lanes / 2), place % (self.lanes / 2));
        within / 2 * 4 + 2 * vector + within % 2
    }

    /// A word for each lane, moved to the place of that lane's double.
    pub(super) fn in_order_of_doubles(&mut self, words: Value) -> Value {
        let order: Vec<_> = (0..self.lanes).map(|place| self.lane_of_double(place)).collect();
        if order.is_sorted() { words } else { self.shuffle(words, words, |place| order[place]) }
    }

    pub(super) fn doubles_of(&mut self, vector: &Vector) -> [Value; 2] {
        let lanes = self.lanes;
        let pair = match vector {
            Vector::Words(words) => [0, 2]
                .map(|first| self.shuffle(words[0], words[1], |at| at / 4 * 4 + first + at % 4 / 2 + at % 2 * lanes)),
            Vector::Doubles(pair) => *pair,
        };
        pair.map(|half| self.cast(half, self.doubles()))
    }

    /// The high word of the reciprocal, or of its root, of the double that has a high word.
    pub(super) fn reciprocal_of_high_word(&mut self, high: Value, root: bool) -> Value {
        let (zero, one) =
            (self.constant(0), self.constants(self.doubles(), |word| (1f64.to_bits() >> (word % 2 * 32)) as u32));
        let [a, b] = self.doubles_of(&Vector::Words(smallvec![zero, high])).map(|doubles| {
            let divisor = if root { self.b.ins().sqrt(doubles) } else { doubles };
            self.b.ins().fdiv(one, divisor)
        });
        self.words_at(a, b, 1)
    }

    pub(super) fn double(&mut self, func: Func, operands: &[Vector]) -> Vector {
        let pairs: SmallVec<[[Value; 2]; 3]> = operands.iter().map(|operand| self.doubles_of(operand)).collect();
        if matches!(func, Func::DoubleToFloat(_)) && self.target.wide {
            let (floats, lanes) = (self.intrinsic(Intrinsic::Demote, &pairs[0]), self.lanes);
            return self.shuffle(floats, floats, |lane| lane % 4 / 2 * lanes / 2 + lane / 4 * 2 + lane % 2).into();
        }
        let [low, high] = [0, 1].map(|half| {
            let [a, b, c] = std::array::from_fn(|at| pairs[at % pairs.len()][half]);
            match func {
                Func::DNeg => self.b.ins().fneg(a),
                Func::DAbs => self.b.ins().fabs(a),
                Func::DAdd(_) => self.sum(a, b),
                Func::DMul(_) => self.b.ins().fmul(a, b),
                Func::DFma(_) => self.b.ins().fma(a, b, c),
                Func::DRound(rounding) => self.round(rounding, a),
                Func::DCompare(relation) => self.compare(relation, a, b),
                _ => self.b.ins().fvdemote(a),
            }
        });
        match func {
            Func::DCompare(_) => self.low_words(low, high).into(),
            Func::DoubleToFloat(_) => self.shuffle(low, high, |lane| [0, 1, 4, 5][lane]).into(),
            _ => Vector::Doubles([low, high]),
        }
    }

    pub(super) fn widen_to_double(&mut self, func: Func, value: Value) -> Vector {
        let (floats, doubles) = (func == Func::FloatToDouble, self.doubles());
        let value = self.in_order_of_doubles(value);
        Vector::Doubles([false, true].map(|upper| {
            if self.target.wide {
                let convert =
                    if floats { Intrinsic::Promote { upper } } else { Intrinsic::IntegersToDoubles { upper } };
                let half = self.intrinsic(convert, &[value]);
                return self.cast(half, doubles);
            }
            let half = if upper { self.shuffle(value, value, |lane| 2 + lane % 2) } else { value };
            if floats {
                let half = self.as_floats(half);
                return self.b.ins().fvpromote_low(half);
            }
            let half = self.as_ints(half);
            let long = self.b.ins().swiden_low(half);
            self.b.ins().fcvt_from_sint(doubles, long)
        }))
    }
}
