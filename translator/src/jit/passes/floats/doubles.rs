//! Doubles and 64-bit integers. The host's double arithmetic is the card's until a NaN turns up, which a guard catches.

use super::Floats;
use super::directed::Error;
use crate::ir::{Func, Relation, Rounding, Sign, Type};
use crate::jit::mir::{Id, Test};
use crate::jit::request::Guess;

const SIGN: u32 = 1 << 31;
/// What one in a high word is worth.
const WORD: f64 = (1u64 << 32) as f64;
/// Adding this to a whole number of under 51 bits leaves its integer in the low word.
const UNITS: f64 = (3u64 << 51) as f64;

pub(super) fn involves_doubles(func: Func) -> bool {
    use Func::*;
    func.result() == Type::Words(2)
        || matches!(func, DCompare(_) | DoubleToFloat(_) | DoubleToInt(..) | LongToFloat(..))
}

impl Floats<'_, '_, '_> {
    pub(super) fn double(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        use {Func::*, Rounding::*};
        let ([a, b, _], modern) = (operands, self.b.cx.abilities.modern);
        match func {
            DCompare(_) => Some(self.raw(func, operands)),
            DNeg | DAbs | DAdd(Nearest) | DMul(Nearest) | FloatToDouble => self.number(func, operands),
            DFma(Nearest) | DRound(_) if modern => self.number(func, operands),
            DAdd(rounding) => self.directed_double_sum(a, b, rounding),
            DMul(rounding) if modern => self.directed_double_product(a, b, rounding),
            DMin | DMax => self.extreme(func, a, b),
            DoubleToFloat(rounding) => {
                self.suspect(a, Test::Number, Guess::Tame)?;
                Some(self.narrow(a, rounding))
            }
            IntToDouble(sign) => Some(self.int_to_double(a, sign)),
            DoubleToInt(sign, rounding) if modern => Some(self.double_to_int(a, sign, rounding)),
            LongToDouble(sign, rounding) => {
                let (high, low) = self.halves_as_doubles(a, sign);
                self.double(DAdd(rounding), [high, low, high])
            }
            LongToFloat(sign, rounding) => {
                let (high, low) = self.halves_as_doubles(a, sign);
                let exact = self.raw(DAdd(Nearest), [high, low, high]);
                self.guess_between(exact, -UNITS, UNITS)?;
                Some(self.narrow(exact, rounding))
            }
            DoubleToLong(sign, rounding) if modern => self.double_to_long(a, sign, rounding),
            FloatToLong(sign, rounding) if modern => {
                let exact = self.raw(FloatToDouble, operands);
                self.double_to_long(exact, sign, rounding)
            }
            _ => None,
        }
    }

    /// A result that is guessed not to be NaN.
    fn number(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        let result = self.raw(func, operands);
        self.suspect(result, Test::Number, Guess::Tame)?;
        Some(result)
    }

    fn double_constant(&mut self, value: f64) -> Id {
        let [low, high] = [0, 32].map(|shift| self.b.word((value.to_bits() >> shift) as u32));
        self.b.pack(low, high)
    }

    fn double_with(&mut self, func: Func, a: Id, constant: f64) -> Id {
        let b = self.double_constant(constant);
        self.raw(func, [a, b, a])
    }

    /// Guesses that a double is a number above `low` and below `high`.
    fn guess_between(&mut self, a: Id, low: f64, high: f64) -> Option<()> {
        let under = self.double_with(Func::DCompare(Relation(Relation::LE.0 | Relation::UNORDERED.0)), a, low);
        let over = self.double_with(Func::DCompare(Relation::GE), a, high);
        let outside = self.b.binary(Func::BoolOr, under, over);
        self.doubt(outside)
    }

    fn select_double(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        let [low, high] = [0, 1].map(|word| {
            let (yes, no) = (self.b.part(yes, word), self.b.part(no, word));
            self.b.select(condition, yes, no)
        });
        self.b.pack(low, high)
    }

    /// Equal numbers differ at most in the sign of a zero.
    fn extreme(&mut self, func: Func, a: Id, b: Id) -> Option<Id> {
        let (wins, on_signs) = if func == Func::DMin { (Relation::LT, Func::Or) } else { (Relation::GT, Func::And) };
        let [wins, ties, nan] =
            [wins, Relation::EQ, Relation::UNORDERED].map(|it| self.raw(Func::DCompare(it), [a, b, a]));
        self.doubt(nan)?;
        let picked = self.select_double(wins, a, b);
        let [low, high, high_a] = [(picked, 0), (picked, 1), (a, 1)].map(|(whole, word)| self.b.part(whole, word));
        let tied = self.b.binary(on_signs, high, high_a);
        let high = self.b.select(ties, tied, high);
        Some(self.b.pack(low, high))
    }

    pub(super) fn int_to_double(&mut self, a: Id, sign: Sign) -> Id {
        if sign == Sign::Signed || self.b[a].bits.max() < SIGN {
            return self.raw(Func::IntToDouble(Sign::Signed), [a; 3]);
        }
        let lowered = self.b.with(Func::Xor, a, SIGN);
        let lowered = self.int_to_double(lowered, Sign::Signed);
        self.double_with(Func::DAdd(Rounding::Nearest), lowered, SIGN.into())
    }

    fn low_word_of_whole(&mut self, whole: Id) -> Id {
        let shifted = self.double_with(Func::DAdd(Rounding::Nearest), whole, UNITS);
        self.b.part(shifted, 0)
    }

    fn double_to_int(&mut self, a: Id, sign: Sign, rounding: Rounding) -> Id {
        let whole = self.raw(Func::DRound(rounding), [a; 3]);
        let (least, most) =
            if sign == Sign::Signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
        let limits: [(Relation, i64); 3] =
            [(Relation::LT, least), (Relation::GT, most), (Relation::UNORDERED, SIGN.into())];
        let unclamped = self.low_word_of_whole(whole);
        limits.into_iter().fold(unclamped, |so_far, (beyond, limit)| {
            let (outside, limit) =
                (self.double_with(Func::DCompare(beyond), whole, limit as f64), self.b.word(limit as u32));
            self.b.select(outside, limit, so_far)
        })
    }

    /// Two doubles whose exact sum is a 64-bit integer.
    fn halves_as_doubles(&mut self, long: Id, sign: Sign) -> (Id, Id) {
        let (low, high) = (self.b.part(long, 0), self.b.part(long, 1));
        let high = self.int_to_double(high, sign);
        (self.double_with(Func::DMul(Rounding::Nearest), high, WORD), self.int_to_double(low, Sign::Unsigned))
    }

    fn double_to_long(&mut self, a: Id, sign: Sign, rounding: Rounding) -> Option<Id> {
        let (whole, top) = (self.raw(Func::DRound(rounding), [a; 3]), WORD * WORD);
        if sign == Sign::Signed {
            self.guess_between(whole, -top / 2.0, top / 2.0)
        } else {
            self.guess_between(whole, -1.0, top)
        }?;
        let high = self.double_with(Func::DMul(Rounding::Nearest), whole, 1.0 / WORD);
        let (high, minus_word) = (self.raw(Func::DRound(Rounding::Down), [high; 3]), self.double_constant(-WORD));
        let low = self.raw(Func::DFma(Rounding::Nearest), [high, minus_word, whole]);
        let (low, high) = (self.low_word_of_whole(low), self.low_word_of_whole(high));
        Some(self.b.pack(low, high))
    }

    fn corrected_double(&mut self, nearest: Id, error: Id, rounding: Rounding) -> Id {
        let [above, below] =
            [Relation::GT, Relation::LT].map(|side| self.double_with(Func::DCompare(side), error, 0.0));
        let (low, high) = (self.b.part(nearest, 0), self.b.part(nearest, 1));
        let negative = self.is_negative(high);
        let step = self.correction(negative, Error { above, below }, rounding);
        let ([zero, one], none) = ([0, 1].map(|bits| self.b.word(bits)), self.b.lanes(0));
        let carries = self.b.integer(Func::Carry, [low, step, none]);
        let (carry, extension) = (self.b.select(carries, one, zero), self.b.with(Func::Shr(Sign::Signed), step, 31));
        let (low, high) = (self.b.binary(Func::Add, low, step), self.b.binary(Func::Add, high, extension));
        let high = self.b.binary(Func::Add, high, carry);
        self.b.pack(low, high)
    }

    fn double_difference(&mut self, a: Id, b: Id) -> Id {
        let minus_b = self.raw(Func::DNeg, [b; 3]);
        self.raw(Func::DAdd(Rounding::Nearest), [a, minus_b, a])
    }

    /// The error is Knuth's two-sum, which is NaN if anything overflows.
    fn directed_double_sum(&mut self, a: Id, b: Id, rounding: Rounding) -> Option<Id> {
        // Rounding down, x - x is -0; negating twice gives that.
        let sum = if rounding == Rounding::Down {
            let minus_a = self.raw(Func::DNeg, [a; 3]);
            let negated = self.double_difference(minus_a, b);
            self.raw(Func::DNeg, [negated; 3])
        } else {
            self.raw(Func::DAdd(Rounding::Nearest), [a, b, a])
        };
        let from_b = self.double_difference(sum, a);
        let from_a = self.double_difference(sum, from_b);
        let (lost_a, lost_b) = (self.double_difference(a, from_a), self.double_difference(b, from_b));
        let error = self.number(Func::DAdd(Rounding::Nearest), [lost_a, lost_b, lost_a])?;
        Some(self.corrected_double(sum, error, rounding))
    }

    /// Between these sizes, a product's rounding error is itself a double.
    fn directed_double_product(&mut self, a: Id, b: Id, rounding: Rounding) -> Option<Id> {
        const SMALLEST: f64 = f64::from_bits((1023 - 900) << 52);
        let product = self.raw(Func::DMul(Rounding::Nearest), [a, b, a]);
        let (size, minus_product) = (self.raw(Func::DAbs, [product; 3]), self.raw(Func::DNeg, [product; 3]));
        self.guess_between(size, SMALLEST, f64::MAX)?;
        let error = self.raw(Func::DFma(Rounding::Nearest), [a, b, minus_product]);
        Some(self.corrected_double(product, error, rounding))
    }
}
