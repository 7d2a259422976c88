//! Each inline function on one chunk of lanes. A boolean is all ones or all zeros in each.

use super::clif::Clif;
use super::scalar::condition;
use crate::ir::{Func, Relation, Rounding, Sfu, Sign};
use crate::jit::mir::{Class, Id, Op, Region};
use crate::jit::target::Intrinsic;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};
use smallvec::{SmallVec, smallvec};

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0x7f80_0000;

/// One chunk of a value.
#[derive(Clone, Debug)]
pub(super) enum Vector {
    /// A host vector for each word of the value.
    Words(SmallVec<[Value; 4]>),
    /// A two-word value as the host likes doubles: see [`super::doubles`].
    Doubles([Value; 2]),
}

impl From<Value> for Vector {
    fn from(value: Value) -> Vector {
        Vector::Words(smallvec![value])
    }
}

impl Vector {
    /// The only word.
    pub fn word(&self) -> Value {
        match self {
            Vector::Words(words) => words[0],
            Vector::Doubles(_) => unreachable!("a double isn't one word"),
        }
    }
}

/// Whether a op wants its operands as floats. Loading them as such lets the host fold the load.
pub(super) fn reads_floats(op: Op) -> bool {
    use Func::*;
    matches!(
        op,
        Op::Pure(FNeg | FAbs | FAdd(_) | FMul(_) | FFma(_) | FMadTruncated | FMin | FMax | FCompare(_) | FSaturate, _)
    )
}

impl Clif<'_> {
    pub(super) fn choose(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let [condition, yes, no] = [condition, yes, no].map(|value| self.as_ints(value));
        if self.target.blends {
            self.b.ins().blendv(condition, yes, no)
        } else {
            self.b.ins().bitselect(condition, yes, no)
        }
    }

    pub(super) fn and_with(&mut self, value: Value, bits: u32) -> Value {
        let (value, bits) = (self.as_ints(value), self.constant(bits));
        self.b.ins().band(value, bits)
    }

    pub(super) fn is_nan(&mut self, value: Value) -> Value {
        self.b.ins().fcmp(FloatCC::Unordered, value, value)
    }

    pub(super) fn shift_by(&mut self, func: Func, value: Value, count: Value) -> Value {
        match func {
            Func::Shr(Sign::Signed) => self.b.ins().sshr(value, count),
            Func::Shr(Sign::Unsigned) => self.b.ins().ushr(value, count),
            _ => self.b.ins().ishl(value, count),
        }
    }

    /// Works out a op from its operands.
    pub(super) fn apply(&mut self, region: &Region, op: Op, operands: &[Vector]) -> Vector {
        use Func::*;
        match op {
            Op::Pure(
                func @ (DNeg | DAbs | DAdd(_) | DMul(_) | DFma(_) | DRound(_) | DCompare(_) | DoubleToFloat(_)),
                _,
            ) => self.double(func, operands),
            Op::Pure(Sfu(function @ (self::Sfu::Reciprocal64High | self::Sfu::ReciprocalRoot64High)), _) => {
                self.reciprocal_of_high_word(operands[0].word(), function == self::Sfu::ReciprocalRoot64High).into()
            }
            Op::Pure(func @ (FloatToDouble | IntToDouble(_)), _) => self.widen_to_double(func, operands[0].word()),
            Op::Pure(func, ids) if func.is_integer() || matches!(func, Permute | IntToFloat(..) | Flush) => {
                let values: SmallVec<[Value; 3]> =
                    operands.iter().map(|operand| self.as_ints(operand.word())).collect();
                self.integer(region, func, ids, std::array::from_fn(|at| values[at % values.len()])).into()
            }
            Op::Pure(func, ids) => {
                let values: SmallVec<[Value; 3]> =
                    operands.iter().map(|operand| self.as_floats(operand.word())).collect();
                self.single(region, func, ids, std::array::from_fn(|at| values[at % values.len()])).into()
            }
            Op::Canonical(_) => self.canonical(operands[0].word()).into(),
            Op::Truncate(_) => {
                let value = self.as_floats(operands[0].word());
                self.truncate(value).into()
            }
            _ => unreachable!("{op:?} isn't a function"),
        }
    }

    /// Floats, with any NaN made the card's.
    pub(super) fn canonical(&mut self, value: Value) -> Value {
        let value = self.as_floats(value);
        let (nan, canonical) = (self.is_nan(value), self.constant(!SIGN));
        self.choose(nan, canonical, value)
    }

    /// Floats that fit, as integers.
    fn truncate(&mut self, value: Value) -> Value {
        let (ints, ins) = (self.ints(), self.b.ins());
        if self.target.blends { ins.x86_cvtt2dq(ints, value) } else { ins.fcvt_to_sint_sat(ints, value) }
    }

    /// Floats as the nearest integers that fit, toward zero. NaN gives zero.
    fn saturate(&mut self, sign: Sign, value: Value) -> Value {
        let ints = self.ints();
        match (self.target.wide, sign) {
            (false, Sign::Signed) => return self.b.ins().fcvt_to_sint_sat(ints, value),
            (false, Sign::Unsigned) => return self.b.ins().fcvt_to_uint_sat(ints, value),
            _ => {}
        }
        // x86 gives just the sign bit for all that doesn't fit.
        let [zero, half, full] = [0.0, SIGN as f32, 2.0 * SIGN as f32].map(|limit| self.float(limit));
        let value = if sign == Sign::Signed { value } else { self.greater_or_second(value, zero) };
        let (low, large) = (self.truncate(value), self.b.ins().fcmp(FloatCC::GreaterThanOrEqual, value, half));
        if sign == Sign::Signed {
            let (most, number) = (self.constant(!SIGN), self.b.ins().fcmp(FloatCC::Ordered, value, value));
            let clamped = self.choose(large, most, low);
            return self.b.ins().band(number, clamped);
        }
        let excess = self.b.ins().fsub(value, half);
        let (excess, huge) = (self.truncate(excess), self.b.ins().fcmp(FloatCC::GreaterThanOrEqual, value, full));
        let excess = self.b.ins().band(large, excess);
        let whole = self.b.ins().bor(low, excess);
        self.b.ins().bor(whole, huge)
    }

    /// Both halves convert exactly, so only their sum is rounded.
    fn unsigned_to_float(&mut self, value: Value) -> Value {
        let floats = self.floats();
        if !self.target.wide {
            return self.b.ins().fcvt_from_uint(floats, value);
        }
        let halves = [self.and_with(value, 0xffff), self.b.ins().ushr_imm_u(value, 16)];
        let ([low, high], scale) = (halves.map(|half| self.b.ins().fcvt_from_sint(floats, half)), self.float(65536.0));
        self.b.ins().fma(high, scale, low)
    }

    /// An integer function that is one instruction, on scalars and vectors alike.
    pub(super) fn plain(&mut self, func: Func, a: Value, b: Value) -> Option<Value> {
        use {Func::*, Sign::*};
        let ins = self.b.ins();
        Some(match func {
            Add => ins.iadd(a, b),
            Sub => ins.isub(a, b),
            Mul => ins.imul(a, b),
            And | BoolAnd => ins.band(a, b),
            Or | BoolOr => ins.bor(a, b),
            Xor | BoolXor => ins.bxor(a, b),
            BoolNot => ins.bnot(a),
            Min(Signed) => ins.smin(a, b),
            Min(Unsigned) => ins.umin(a, b),
            Max(Signed) => ins.smax(a, b),
            Max(Unsigned) => ins.umax(a, b),
            _ => return None,
        })
    }

    fn integer(&mut self, region: &Region, func: Func, ids: [Id; 3], [a, b, c]: [Value; 3]) -> Value {
        use {Func::*, Sign::*};
        let known = ids.map(|id| if let Op::Const(bits) | Op::Lanes(bits) = region[id].op { Some(bits) } else { None });
        if func == Xor && known[1] == Some(u32::MAX) {
            return self.b.ins().bnot(a);
        }
        if let Some(result) = self.plain(func, a, b) {
            return result;
        }
        let (floats, ins) = (self.floats(), self.b.ins());
        match func {
            Compare(relation, _) if (region[ids[0]].bits.max() | region[ids[1]].bits.max()) < SIGN => {
                ins.icmp(condition(relation, Signed), a, b)
            }
            Compare(relation, sign) => ins.icmp(condition(relation, sign), a, b),
            IntToFloat(Unsigned, _) if region[ids[0]].bits.max() >= SIGN => self.unsigned_to_float(a),
            IntToFloat(..) => ins.fcvt_from_sint(floats, a),
            Select => match (known[1], known[2]) {
                (Some(u32::MAX), Some(0)) => a,
                (_, Some(0)) => ins.band(a, b),
                (Some(0), _) => ins.band_not(c, a),
                _ => self.choose(a, b, c),
            },
            Flush => self.flush(a),
            Shl | Shr(_) => self.shift(func, a, b, region[ids[1]].class, known[1]),
            MulHigh(sign) => self.multiply_high(sign, a, b),
            Carry => self.carry(a, b, Some(c).filter(|_| known[2] != Some(0))),
            Permute => {
                let (b, sources) = if ids[0] == ids[1] { (a, 3) } else { (b, 7) };
                let chosen = |byte: usize| known[2].unwrap_or(0) as usize >> (byte % 4 * 4) & sources;
                self.shuffle_bytes(
                    a,
                    b,
                    std::array::from_fn(|byte| (chosen(byte) / 4 * 16 + byte / 4 * 4 + chosen(byte) % 4) as u8),
                )
            }
            _ => unreachable!("{func:?} isn't inline on vectors"),
        }
    }

    fn shift(&mut self, func: Func, value: Value, count: Value, class: Class, known: Option<u32>) -> Value {
        if let Some(count @ 0..32) = known {
            let count = self.int(count);
            return self.shift_by(func, value, count);
        }
        if self.target.wide {
            let shift = if let Func::Shr(sign) = func { Intrinsic::ShiftRight(sign) } else { Intrinsic::ShiftLeft };
            return self.intrinsic(shift, &[value, count]);
        }
        let most = self.constant(31);
        let clamped = self.b.ins().umin(count, most);
        let shifted = if class == Class::Uniform {
            let count = self.b.ins().extractlane(clamped, 0);
            self.shift_by(func, value, count)
        } else {
            // There is no shift by each lane's own count, so make 2^count as a float. Its negative always fits.
            let (exponent, minus_one) = (self.b.ins().ishl_imm_u(clamped, 23), self.constant((-1f32).to_bits()));
            let power = self.b.ins().iadd(exponent, minus_one);
            let power = self.as_floats(power);
            let power = self.truncate(power);
            let product = self.b.ins().imul(value, power);
            self.b.ins().ineg(product)
        };
        if func == Func::Shr(Sign::Signed) {
            return shifted;
        }
        let in_range = self.b.ins().icmp(IntCC::Equal, clamped, count);
        self.b.ins().band(shifted, in_range)
    }

    fn multiply_high(&mut self, sign: Sign, a: Value, b: Value) -> Value {
        if self.target.wide {
            return if sign == Sign::Signed { self.b.ins().smulhi(a, b) } else { self.b.ins().umulhi(a, b) };
        }
        let [low, high] = [false, true].map(|upper| {
            let [a, b] = [a, b].map(|value| match (sign, upper) {
                (Sign::Signed, false) => self.b.ins().swiden_low(value),
                (Sign::Signed, true) => self.b.ins().swiden_high(value),
                (Sign::Unsigned, false) => self.b.ins().uwiden_low(value),
                (Sign::Unsigned, true) => self.b.ins().uwiden_high(value),
            });
            self.b.ins().imul(a, b)
        });
        self.shuffle(low, high, |lane| 2 * lane + 1)
    }

    /// The carry out is the top bit of `(a & b) | ((a | b) & !sum)`.
    fn carry(&mut self, a: Value, b: Value, carry_in: Option<Value>) -> Value {
        let sum = self.b.ins().iadd(a, b);
        let Some(carry_in) = carry_in else { return self.b.ins().icmp(IntCC::UnsignedLessThan, sum, a) };
        let sum = self.b.ins().isub(sum, carry_in);
        let (both, either) = (self.b.ins().band(a, b), self.b.ins().bor(a, b));
        let passed = self.b.ins().band_not(either, sum);
        let carries = self.b.ins().bor(both, passed);
        self.b.ins().sshr_imm_u(carries, 31)
    }

    pub(super) fn flush(&mut self, value: Value) -> Value {
        let (value, exponent, zero) = (self.as_ints(value), self.and_with(value, EXPONENT), self.constant(0));
        let denormal = self.b.ins().icmp(IntCC::Equal, exponent, zero);
        if self.target.mask_registers {
            let sign = self.and_with(value, SIGN);
            return self.choose(denormal, sign, value);
        }
        let magnitude = self.b.ins().ushr_imm_u(denormal, 1);
        self.b.ins().band_not(value, magnitude)
    }

    /// `a` if it is less than `b`, else `b`: one instruction on x86.
    fn less_or_second(&mut self, a: Value, b: Value) -> Value {
        if self.target.wide {
            let picked = self.intrinsic(Intrinsic::LessOrSecond, &[a, b]);
            return self.as_floats(picked);
        }
        let less = self.b.ins().fcmp(FloatCC::LessThan, a, b);
        let less = self.as_floats(less);
        self.b.ins().bitselect(less, a, b)
    }

    /// `a` if it is greater than `b`, else `b`: one instruction on x86.
    fn greater_or_second(&mut self, a: Value, b: Value) -> Value {
        if self.target.wide {
            let picked = self.intrinsic(Intrinsic::GreaterOrSecond, &[a, b]);
            return self.as_floats(picked);
        }
        let greater = self.b.ins().fcmp(FloatCC::LessThan, b, a);
        let greater = self.as_floats(greater);
        self.b.ins().bitselect(greater, a, b)
    }

    fn single(&mut self, region: &Region, func: Func, ids: [Id; 3], [a, b, c]: [Value; 3]) -> Value {
        use Func::*;
        let ins = self.b.ins();
        match func {
            FNeg => ins.fneg(a),
            FAbs => self.and_with(a, !SIGN),
            FAdd(_) => self.sum(a, b),
            FMul(_) => ins.fmul(a, b),
            FFma(_) => ins.fma(a, b, c),
            FMadTruncated => self.truncating_multiply_add(a, b, c, region[ids[2]].bits.constant()),
            FCompare(relation) => self.compare(relation, a, b),
            FMin | FMax => self.min_or_max(func, a, b, region[ids[1]].bits.constant()),
            FRound(rounding) => self.round(rounding, a),
            FSaturate => {
                let (zero, one) = (self.float(0.0), self.float(1.0));
                let positive = self.greater_or_second(a, zero);
                self.less_or_second(positive, one)
            }
            FloatToInt(sign, rounding) => {
                let whole = if rounding == Rounding::Zero { a } else { self.round(rounding, a) };
                self.saturate(sign, whole)
            }
            Sfu(self::Sfu::Reciprocal) => {
                let one = self.float(1.0);
                let reciprocal = self.b.ins().fdiv(one, a);
                self.flush(reciprocal)
            }
            Sfu(self::Sfu::ReciprocalRoot) => {
                let (root, one) = (ins.sqrt(a), self.float(1.0));
                self.b.ins().fdiv(one, root)
            }
            _ => unreachable!("{func:?} isn't inline"),
        }
    }

    /// Subtracts an operand that has just been negated.
    pub(super) fn sum(&mut self, a: Value, b: Value) -> Value {
        let dfg = &self.b.func.dfg;
        let negated = |value| match dfg.value_def(value).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Unary { opcode: Opcode::Fneg, arg }) => Some(arg),
            _ => None,
        };
        match (negated(a), negated(b)) {
            (_, Some(b)) => self.b.ins().fsub(a, b),
            (Some(a), _) => self.b.ins().fsub(b, a),
            _ => self.b.ins().fadd(a, b),
        }
    }

    pub(super) fn round(&mut self, rounding: Rounding, value: Value) -> Value {
        match rounding {
            Rounding::Nearest => self.b.ins().nearest(value),
            Rounding::Down => self.b.ins().floor(value),
            Rounding::Up => self.b.ins().ceil(value),
            Rounding::Zero => self.b.ins().trunc(value),
        }
    }

    fn min_or_max(&mut self, func: Func, a: Value, b: Value, known: Option<u32>) -> Value {
        let pick = if func == Func::FMin { Self::less_or_second } else { Self::greater_or_second };
        let second_on_ties = pick(self, a, b);
        if known.is_some_and(|bits| (1..=EXPONENT).contains(&(bits & !SIGN)) || bits == 0 && func == Func::FMax) {
            return second_on_ties;
        }
        // The two orders differ only in the sign of a zero, or when an operand is NaN.
        let first_on_ties = pick(self, b, a);
        let picked = if func == Func::FMin {
            self.b.ins().bor(second_on_ties, first_on_ties)
        } else {
            self.b.ins().band(second_on_ties, first_on_ties)
        };
        [(a, b), (b, a)].into_iter().fold(picked, |picked, (suspect, other)| {
            let nan = self.is_nan(suspect);
            self.choose(nan, other, picked)
        })
    }

    /// Taking just under half an ulp from the exact product makes rounding to nearest cut it toward zero. The ulp is
    /// that of the float below the rounded product, which is smaller at a power of two.
    fn truncating_multiply_add(&mut self, a: Value, b: Value, c: Value, known_addend: Option<u32>) -> Value {
        let under_one = 1.0 - f32::EPSILON / 2.0;
        let (product, shrink) = (self.b.ins().fmul(a, b), self.float(under_one));
        let below = self.b.ins().fmul(product, shrink);
        let power = self.and_with(below, SIGN | EXPONENT);
        let (power, half_ulp) = (self.as_floats(power), self.float(-under_one * f32::EPSILON / 2.0));
        let bias = self.b.ins().fmul(power, half_ulp);
        let mut cut = self.b.ins().fma(a, b, bias);
        if known_addend.is_none_or(|bits| bits << 1 == 0) {
            let zero = self.float(0.0);
            let adds_nothing = self.b.ins().fcmp(FloatCC::Equal, c, zero);
            let chosen = self.choose(adds_nothing, product, cut);
            cut = self.as_floats(chosen);
        }
        self.b.ins().fadd(cut, c)
    }

    pub(super) fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        use FloatCC::*;
        let unordered = match relation.0 {
            8 => Some(Unordered),
            9 => Some(UnorderedOrLessThan),
            11 => Some(UnorderedOrLessThanOrEqual),
            12 => Some(UnorderedOrGreaterThan),
            13 => Some(NotEqual),
            14 => Some(UnorderedOrGreaterThanOrEqual),
            _ => None,
        };
        // Only x86 has these.
        if let Some(condition) = unordered.filter(|_| self.target.blends) {
            return self.b.ins().fcmp(condition, a, b);
        }
        let ordered = match Relation(relation.0 & 7) {
            Relation(0) => None,
            Relation::LT => Some(LessThan),
            Relation::EQ => Some(Equal),
            Relation::LE => Some(LessThanOrEqual),
            Relation::GT => Some(GreaterThan),
            Relation::GE => Some(GreaterThanOrEqual),
            Relation::NE => None,
            _ => Some(Ordered),
        };
        match (ordered, relation.0) {
            (_, 8..) => {
                let opposite = self.compare(Relation(!relation.0 & 7), a, b);
                self.b.ins().bnot(opposite)
            }
            (Some(condition), _) => self.b.ins().fcmp(condition, a, b),
            (None, 0) => self.b.ins().fcmp(LessThan, a, a),
            (None, _) => {
                let (less, greater) = (self.b.ins().fcmp(LessThan, a, b), self.b.ins().fcmp(GreaterThan, a, b));
                self.b.ins().bor(less, greater)
            }
        }
    }
}
