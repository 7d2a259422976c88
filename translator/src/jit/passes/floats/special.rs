//! The fast special functions as plain arithmetic, giving the same bits as [`crate::eval`].
//!
//! The card reduces an operand to fixed point in one instruction, and works on that in another. The second is inline
//! only when the first is in the same region.

use super::{Floats, PLAIN};
use crate::eval::{EXP2, LOG2, SINE};
use crate::ir::{Func, Relation, Rounding, Sfu, Sign};
use crate::jit::mir::{Id, Op};

const SIGN: u32 = 1 << 31;
const FRACTION_BITS: u32 = 23;
const ONE: u32 = 1 << FRACTION_BITS;
const FULL_TURN: u32 = 4 * ONE;
const INFINITY: u32 = f32::INFINITY.to_bits();
const FIXED_NAN: u32 = 0x4000_0000;

/// The size from which an exponent is taken to be infinite.
const HUGE_EXPONENT: f32 = 128.0;
/// The size up to which an angle in fixed point fits a word.
const LARGE_ANGLE: f32 = 256.0;
/// 2/π, cut to 24 bits, in fixed point.
const TWO_OVER_PI: f32 = 0x00a2_f983 as f32 / 2.0;

impl Floats<'_, '_, '_> {
    pub(super) fn special(&mut self, function: Sfu, a: Id) -> Option<Id> {
        let reduced =
            |by: Sfu| self.known.reduced.iter().find(|(id, how, _)| (*id, *how) == (a, by)).map(|entry| entry.2);
        let result = match function {
            Sfu::Reciprocal64High | Sfu::ReciprocalRoot64High => return Some(self.of_high_word(function, a)),
            _ if self.b.cx.abilities.exact_sfu => return None,
            Sfu::Reciprocal | Sfu::ReciprocalRoot => {
                let number = self.numeric(a);
                let flushed = self.on_bits(Func::Flush, number);
                let result = self.raw(Func::Sfu(function), [flushed; 3]);
                return Some(self.b.add(Op::Canonical(result)));
            }
            _ if !self.b.cx.abilities.modern => return None,
            Sfu::Log2 => return self.log2(a),
            Sfu::Exp2 => return reduced(Sfu::PreExp2).map(|exponent| self.exp2(exponent)),
            Sfu::Sin | Sfu::Cos => return reduced(Sfu::PreSin).map(|_| self.sine(function, a)),
            Sfu::PreExp2 => self.reduce_exponent(a),
            Sfu::PreSin => self.reduce_angle(a)?,
        };
        self.known.reduced.push((result, function, a));
        Some(result)
    }

    fn whole_as_float(&mut self, a: Id) -> Id {
        self.raw(Func::IntToFloat(Sign::Signed, Rounding::Nearest), [a; 3])
    }

    fn fixed_as_float(&mut self, a: Id) -> Id {
        let whole = self.whole_as_float(a);
        self.raw_with(Func::FMul(PLAIN), whole, 1.0 / ONE as f32)
    }

    fn float_as_fixed(&mut self, a: Id) -> Id {
        let scaled = self.raw_with(Func::FMul(PLAIN), a, ONE as f32);
        self.b.add(Op::Truncate(scaled))
    }

    fn polynomial(&mut self, coefficients: &[f32], t: Id) -> Id {
        let terms: Vec<_> = coefficients.iter().rev().map(|coefficient| self.b.word(coefficient.to_bits())).collect();
        terms[1..].iter().fold(terms[0], |sum, &term| self.raw(Func::FFma(PLAIN), [sum, t, term]))
    }

    fn reduce_exponent(&mut self, a: Id) -> Id {
        let (sign, size) = (self.b.with(Func::And, a, SIGN), self.b.with(Func::And, a, !SIGN));
        let [huge, nan] = [HUGE_EXPONENT.to_bits() - 1, INFINITY]
            .map(|limit| self.b.with(Func::Compare(Relation::GT, Sign::Signed), size, limit));
        let [of_nan, of_infinity] = [FIXED_NAN, FIXED_NAN | ONE].map(|bits| self.b.word(bits));
        let (special, fixed) = (self.b.select(nan, of_nan, of_infinity), self.float_as_fixed(size));
        let fixed = self.b.select(huge, special, fixed);
        self.b.binary(Func::Or, sign, fixed)
    }

    /// Clamping the exponent gives zero and infinity by the same arithmetic as all between.
    fn exp2(&mut self, exponent: Id) -> Id {
        let exponent = self.numeric(exponent);
        let clamped = self.raw_with(Func::FMax, exponent, 1.0 - HUGE_EXPONENT);
        let clamped = self.raw_with(Func::FMin, clamped, HUGE_EXPONENT);
        let power = self.float_as_fixed(clamped);
        let fraction = self.b.with(Func::And, power, ONE - 1);
        let fraction = self.fixed_as_float(fraction);
        let (mantissa, whole) = (self.polynomial(&EXP2, fraction), self.b.with(Func::And, power, !(ONE - 1)));
        let bits = self.b.binary(Func::Add, mantissa, whole);
        let (normal, zero) = (self.b.with(Func::Compare(Relation::GT, Sign::Signed), bits, ONE - 1), self.b.word(0));
        let bits = self.b.select(normal, bits, zero);
        let (nan, canonical) = (self.raw(Func::FCompare(Relation::UNORDERED), [exponent; 3]), self.b.word(!SIGN));
        let result = self.b.select(nan, canonical, bits);
        self.mark_normal(result);
        result
    }

    fn log2(&mut self, a: Id) -> Option<Id> {
        let a = self.numeric(a);
        let biased = self.b.with(Func::Add, a, ONE);
        let abnormal = self.b.with(Func::Compare(Relation::LT, Sign::Signed), biased, 2 * ONE);
        self.doubt(abnormal)?;
        let shifted = self.b.with(Func::Sub, a, std::f32::consts::FRAC_1_SQRT_2.to_bits());
        let (exponent, scale) =
            (self.b.with(Func::Shr(Sign::Signed), shifted, FRACTION_BITS), self.b.with(Func::And, shifted, !(ONE - 1)));
        let near_one = self.b.binary(Func::Sub, a, scale);
        let t = self.raw_with(Func::FAdd(PLAIN), near_one, -1.0);
        let (ratio, whole) = (self.polynomial(&LOG2, t), self.whole_as_float(exponent));
        let result = self.raw(Func::FFma(PLAIN), [ratio, t, whole]);
        self.mark_normal(result);
        Some(result)
    }

    /// The whole part of the exact product is that of the rounded one, plus that of what is left over.
    fn reduce_angle(&mut self, a: Id) -> Option<Id> {
        let (sign, size) = (self.b.with(Func::And, a, SIGN), self.b.with(Func::And, a, !SIGN));
        let large = self.b.with(Func::Compare(Relation::GT, Sign::Signed), size, LARGE_ANGLE.to_bits() - 1);
        self.doubt(large)?;
        let (product, factor) =
            (self.raw_with(Func::FMul(PLAIN), size, -TWO_OVER_PI), self.b.word(TWO_OVER_PI.to_bits()));
        let minus_most = self.b.add(Op::Truncate(product));
        let taken = self.whole_as_float(minus_most);
        let rest = self.raw(Func::FFma(PLAIN), [size, factor, taken]);
        let rest = self.raw(Func::FRound(Rounding::Down), [rest; 3]);
        let rest = self.b.add(Op::Truncate(rest));
        let turns = self.b.binary(Func::Sub, rest, minus_most);
        let turns = self.b.with(Func::And, turns, FULL_TURN - 1);
        Some(self.b.binary(Func::Or, sign, turns))
    }

    fn sine(&mut self, function: Sfu, mut fixed: Id) -> Id {
        if function == Sfu::Cos {
            fixed = self.b.with(Func::And, fixed, FULL_TURN - 1);
            fixed = self.b.with(Func::Add, fixed, ONE);
        }
        let top = self.b.with(Func::Shl, fixed, 8);
        let distance = self.b.with(Func::Shr(Sign::Signed), top, 8);
        let t = self.fixed_as_float(distance);
        let (t, square) = (self.raw(Func::FAbs, [t; 3]), self.raw(Func::FMul(PLAIN), [t; 3]));
        let ratio = self.polynomial(&SINE, square);
        let size = self.raw(Func::FMul(PLAIN), [ratio, t, ratio]);
        let size = self.raw_with(Func::FMin, size, 1.0);
        let half_turns = self.b.with(Func::Shl, fixed, 7);
        let sign = self.b.binary(Func::Xor, fixed, half_turns);
        let sign = self.b.with(Func::And, sign, SIGN);
        let result = self.b.binary(Func::Or, size, sign);
        self.mark_normal(result);
        result
    }
}
