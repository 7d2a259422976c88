//! Kepler's shuffles.

use super::Lifter;
use crate::ir::Func::*;
use crate::ir::{Op, Relation, Sign, Special};
use warplift_decoder::specs::fermi::field::*;

const LAST_LANE: u32 = 31;
const BY_INDEX: u32 = 0;
const UP: u32 = 1;
const DOWN: u32 = 2;

impl Lifter<'_> {
    /// The lane is chosen as the PTX manual says for `shfl`. One that is out of range gives the lane its own value.
    pub(super) fn shuffle(&mut self) {
        let operand = match self.has(SHUFFLE_LANE_IS_IMMEDIATE) {
            true => self.field_word(SHUFFLE_LANE),
            false => self.register(self.get(SRC_B)),
        };
        let control = match self.has(SHUFFLE_CONTROL_IS_IMMEDIATE) {
            true => self.field_word(SHUFFLE_CONTROL),
            false => self.register(self.get(SRC_C)),
        };
        let (own, operand) = (self.special(Special::Lane), self.with(And, operand, LAST_LANE));
        let segment = self.extract(control, 8, 5, Sign::Unsigned);
        let furthest = self.with(And, control, LAST_LANE);
        let bound = self.blend(segment, own, furthest);
        let (wanted, within) = match self.get(SHUFFLE_MODE) {
            BY_INDEX => (self.blend(segment, own, operand), Relation::LE),
            UP => (self.binary(Sub, own, operand), Relation::GE),
            DOWN => (self.binary(Add, own, operand), Relation::LE),
            _ => (self.binary(Xor, own, operand), Relation::LE),
        };
        let in_range = self.binary(Compare(within, Sign::Signed), wanted, bound);
        let (value, lane) = (self.a(), self.select(in_range, wanted, own));
        let result = self.push(Op::Shuffle { value, lane });
        self.write(result);
        self.write_predicate(SUCCESS_PRED, in_range);
    }
}
