//! Arithmetic across quads: four lanes that stand for a square of pixels, in reading order.
//!
//! TXD has no room for three gradients. So NVIDIA's code takes each lane in turn, spreads its coordinates and
//! gradients over its quad, and has the texture unit find them again as differences.

use super::Lifter;
use super::float::Precision;
use crate::ir::{Detail, FloatMode, Func, Op, Rounding, Special, Value};
use warplift_decoder::specs::fermi::field::*;

impl Lifter<'_> {
    /// Adds another lane's first source to this one's second, with signs that differ from lane to lane.
    pub(super) fn fswz(&mut self) {
        let (own, b, lane) = (self.a(), self.register(self.get(SRC_B)), self.special(Special::Lane));
        let source = match self.get(QUAD_SOURCE) {
            fixed @ ..4 => self.quad_lane(fixed),
            across => self.with(Func::Xor, lane, across - 3),
        };
        let a = self.push(Op::Shuffle { value: own, lane: source });
        let add = Func::FAdd(FloatMode { rounding: self.rounding(ROUNDING), flush: self.has(FLUSH) });
        let [minus_a, minus_b] = [a, b].map(|value| self.unary(Func::FNeg, value));
        let sums = [[a, b], [minus_a, b], [a, minus_b]].map(|[a, b]| self.binary(add, a, b));
        let place = self.with(Func::And, lane, 3);
        let mut result = b;
        for (position, operation) in (0..).zip(QUAD_OPERATIONS) {
            if let Some(&sum) = sums.get(self.get(operation) as usize) {
                let distance = self.with(Func::Xor, place, position);
                let is_here = self.is_zero(distance);
                result = self.select(is_here, sum, result);
            }
        }
        self.write_real(Precision::Single, result);
    }

    /// How coordinates change across each quad, and down it.
    pub(super) fn quad_gradients(&mut self, coordinates: [Option<Value>; 3]) -> Detail {
        let [first, across, down] = [0, 1, 2].map(|position| self.quad_lane(position));
        let add = Func::FAdd(FloatMode { rounding: Rounding::Nearest, flush: true });
        Detail::Gradients([across, down].map(|second| {
            coordinates.map(|coordinate| {
                let Some(value) = coordinate else { return self.word(0) };
                let [from, to] = [first, second].map(|lane| self.push(Op::Shuffle { value, lane }));
                let from = self.unary(Func::FNeg, from);
                self.binary(add, to, from)
            })
        }))
    }

    /// The lane at a position in this lane's quad.
    fn quad_lane(&mut self, position: u32) -> Value {
        let lane = self.special(Special::Lane);
        let first = self.with(Func::And, lane, !3);
        self.with(Func::Or, first, position)
    }
}
