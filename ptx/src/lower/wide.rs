//! Integer arithmetic on two words. Where only the low word of a result is used, the rest is dropped later.

use super::Lowerer;
use super::operand::narrow;
use crate::ir::{Op, Src, Words, comparison, logic, relation};
use crate::syntax::Type;

impl Lowerer<'_, '_> {
    pub fn add_wide(&mut self, a: Words, b: Words) -> Words {
        self.pair(Op::Add64, 0, &[a[0], a[1], b[0], b[1]])
    }

    pub fn sub_wide(&mut self, a: Words, b: Words) -> Words {
        self.add_wide(a, b.map(Src::negated))
    }

    pub fn add_as(&mut self, ty: Type, a: Words, b: Words) -> Words {
        if ty.bits == 64 { self.add_wide(a, b) } else { narrow(self.add(a[0], b[0])) }
    }

    pub fn sub_as(&mut self, ty: Type, a: Words, b: Words) -> Words {
        self.add_as(ty, a, b.map(Src::negated))
    }

    /// The whole product of two words.
    pub fn widening_mul(&mut self, a: Src, b: Src, is_signed: bool) -> Words {
        [self.mul(a, b), self.mul_high(a, b, is_signed)]
    }

    pub fn mul_wide(&mut self, a: Words, b: Words) -> Words {
        let [low, mut high] = self.widening_mul(a[0], b[0], false);
        for (x, y) in [(a[0], b[1]), (a[1], b[0])] {
            let cross = self.mul(x, y);
            high = self.add(cross, high);
        }
        [low, high]
    }

    pub fn mul_high_wide(&mut self, a: Words, b: Words, is_signed: bool) -> Words {
        let lowest = self.mul_high(a[0], b[0], false);
        let first = self.product_plus(a[0], b[1], lowest);
        let second = self.product_plus(a[1], b[0], first[0]);
        let top = self.product_plus(a[1], b[1], first[1]);
        let mut high = self.add_wide(top, narrow(second[1]));
        if is_signed {
            for (x, y) in [(a, b), (b, a)] {
                let sign = self.sign(x[1]);
                let excess = self.logic_wide(logic::AND, y, [sign; 2]);
                high = self.sub_wide(high, excess);
            }
        }
        high
    }

    fn product_plus(&mut self, a: Src, b: Src, c: Src) -> Words {
        let product = self.widening_mul(a, b, false);
        self.add_wide(product, narrow(c))
    }

    pub fn logic_wide(&mut self, operation: u64, a: Words, b: Words) -> Words {
        [0, 1].map(|word| self.logic(operation, a[word], b[word]))
    }

    pub fn select_wide(&mut self, condition: Src, yes: Words, no: Words) -> Words {
        [0, 1].map(|word| self.select(condition, yes[word], no[word]))
    }

    /// A comparison of integers, of which narrow ones have been extended to a word.
    pub fn compare_as(&mut self, ty: Type, relation: u64, a: Words, b: Words) -> Src {
        if ty.bits < 64 {
            return self.compare(relation, a[0], b[0], ty.is_signed());
        }
        self.predicate(Op::Isetp64, comparison(relation, ty.is_signed()), &[a[0], a[1], b[0], b[1], Src::TRUE])
    }

    /// The high word of `value` shifted left by up to 32.
    pub fn funnel_left(&mut self, value: Words, count: Src) -> Src {
        let rest = self.sub(Src::imm(32), count);
        let (kept, incoming) = (self.shl(value[1], count), self.shr(value[0], rest, false));
        self.or(kept, incoming)
    }

    /// The low word of `value` shifted right by up to 32.
    pub fn funnel_right(&mut self, value: Words, count: Src) -> Src {
        let rest = self.sub(Src::imm(32), count);
        let (incoming, kept) = (self.shl(value[1], rest), self.shr(value[0], count, false));
        self.or(incoming, kept)
    }

    /// A count that has wrapped below zero is huge, so the terms that don't apply shift everything out.
    pub fn shl_wide(&mut self, value: Words, count: Src) -> Words {
        let (near, beyond) = (self.funnel_left(value, count), self.sub(count, Src::imm(32)));
        let far = self.shl(value[0], beyond);
        [self.shl(value[0], count), self.or(near, far)]
    }

    pub fn shr_wide(&mut self, value: Words, count: Src, is_signed: bool) -> Words {
        let (near, beyond) = (self.funnel_right(value, count), self.sub(count, Src::imm(32)));
        let far = self.shr(value[1], beyond, is_signed);
        let low = if is_signed {
            let is_near = self.compare(relation::LT, count, Src::imm(32), false);
            self.select(is_near, near, far)
        } else {
            self.or(near, far)
        };
        [low, self.shr(value[1], count, is_signed)]
    }
}
