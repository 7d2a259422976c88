//! Uniform values and masks, in the host's general registers.

use super::clif::{Activity, MEMORY};
use super::region::Lowering;
use super::vector::Vector;
use crate::ir::{Func, LANES, Relation, Sign, Width};
use crate::jit::mir::{Access, Id, Op, Ramp, Spot};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::SmallVec;

/// The host's condition for a relation that is neither always nor never true.
pub(super) fn condition(relation: Relation, sign: Sign) -> IntCC {
    let signed = match Relation(relation.0 & 7) {
        Relation::LT => IntCC::SignedLessThan,
        Relation::EQ => IntCC::Equal,
        Relation::LE => IntCC::SignedLessThanOrEqual,
        Relation::GT => IntCC::SignedGreaterThan,
        Relation::NE => IntCC::NotEqual,
        _ => IntCC::SignedGreaterThanOrEqual,
    };
    if sign == Sign::Signed { signed } else { signed.unsigned() }
}

impl Lowering<'_, '_> {
    pub fn scalar(&mut self, id: Id) -> Value {
        self.scalar_word(id, 0)
    }

    pub fn scalar_word(&mut self, id: Id, word: u8) -> Value {
        if let Some(&value) = self.scalars.get(&(id, word)) {
            return value;
        }
        let value = match self.region[id].op {
            Op::Const(bits) | Op::Lanes(bits) => return self.e.int(bits),
            Op::Word(whole, index) => return self.scalar_word(whole, index),
            Op::Pack(low, high) => return self.scalar(if word == 0 { low } else { high }),
            Op::Ballot(votes) => return self.scalar(votes),
            Op::Scalar(home, _) | Op::Pred(home, _) => self.e.home_word(home),
            Op::Room(area, bytes) => {
                let length = self.e.area_length(area);
                self.e.b.ins().iadd_imm_s(length, -i64::from(bytes))
            }
            Op::Ramp(ramp) => self.ramp(ramp, false),
            Op::Pure(Func::BoolNot, [inner, ..])
                if let Op::Ramp(ramp @ Ramp { lanes: 32, .. }) = self.region[inner].op =>
            {
                self.ramp(ramp, true)
            }
            // Another host thread must never be seen to write half of a 64-bit word.
            Op::Load(Access { spot, width: Width::Double | Width::Quad, .. }) => {
                let ((base, offset), first) = (self.uniform_address(spot), word & !1);
                let both = self.e.b.ins().load(I64, MEMORY, base, offset + 4 * i32::from(first));
                let halves = [self.e.b.ins().ireduce(I32, both), self.high_word(both)];
                self.scalars.extend([((id, first), halves[0]), ((id, first + 1), halves[1])]);
                halves[usize::from(word & 1)]
            }
            Op::Load(Access { spot, width, .. }) => {
                let (base, offset) = self.uniform_address(spot);
                self.load_word(width, base, offset + 4 * i32::from(word))
            }
            Op::Pure(func, operands) if func.is_integer() => self.integer(func, operands),
            _ => return self.through_vectors(id, word),
        };
        self.scalars.insert((id, word), value);
        value
    }

    pub fn uniform_address(&mut self, spot: Spot) -> (Value, i32) {
        let Spot::Fixed { area, roots, distances } = spot else { unreachable!("a scattered load isn't uniform") };
        (self.window(area, roots[0]), self.e.patterns.get(distances)[0] as i32)
    }

    /// Loads up to a word, extended.
    pub fn load_word(&mut self, width: Width, base: Value, offset: i32) -> Value {
        let ins = self.e.b.ins();
        match width {
            Width::Byte(Sign::Unsigned) => ins.uload8(I32, MEMORY, base, offset),
            Width::Byte(Sign::Signed) => ins.sload8(I32, MEMORY, base, offset),
            Width::Half(Sign::Unsigned) => ins.uload16(I32, MEMORY, base, offset),
            Width::Half(Sign::Signed) => ins.sload16(I32, MEMORY, base, offset),
            _ => ins.load(I32, MEMORY, base, offset),
        }
    }

    /// Uniform floats are rare, so they borrow the vector code.
    fn through_vectors(&mut self, id: Id, word: u8) -> Value {
        let op = self.region[id].op;
        let operands: SmallVec<[Vector; 3]> = op.operands().into_iter().map(|operand| self.spread(operand)).collect();
        let result = self.e.apply(self.region, op, &operands);
        self.spread.insert(id, result.clone());
        for (index, vector) in self.e.words_of(result).into_iter().enumerate() {
            let vector = self.e.as_ints(vector);
            self.scalars.insert((id, index as u8), self.e.b.ins().extractlane(vector, 0));
        }
        self.scalars[&(id, word)]
    }

    fn spread(&mut self, id: Id) -> Vector {
        let from_scalars = self.splat_scalar(id);
        self.spread.entry(id).or_insert(from_scalars).clone()
    }

    /// A uniform value in every lane, from its scalars.
    pub fn splat_scalar(&mut self, id: Id) -> Vector {
        let words = (0..self.region[id].words).map(|word| match self.region[id].op {
            Op::Const(bits) | Op::Lanes(bits) => self.e.constant(bits),
            _ => {
                let (scalar, ints) = (self.scalar_word(id, word), self.e.ints());
                self.e.b.ins().splat(ints, scalar)
            }
        });
        Vector::Words(words.collect())
    }

    fn widen(&mut self, value: Value, sign: Sign) -> Value {
        if sign == Sign::Signed { self.e.b.ins().sextend(I64, value) } else { self.e.b.ins().uextend(I64, value) }
    }

    fn widened(&mut self, id: Id, sign: Sign) -> Value {
        match (self.region[id].op, sign) {
            (Op::Const(bits), Sign::Signed) => self.e.b.ins().iconst(I64, i64::from(bits as i32)),
            (Op::Const(bits), Sign::Unsigned) => self.e.b.ins().iconst(I64, i64::from(bits)),
            _ => {
                let value = self.scalar(id);
                self.widen(value, sign)
            }
        }
    }

    /// Whether a whole warp's ramp, or its opposite, holds in any lane. One of its two ends tells.
    pub fn ramp_holds_anywhere(&mut self, id: Id) -> Option<Value> {
        let (op, negated) = match self.region[id].op {
            Op::Pure(Func::BoolNot, [inner, ..]) => (self.region[inner].op, true),
            op => (op, false),
        };
        let Op::Ramp(ramp @ Ramp { lanes: 32, .. }) = op else { return None };
        (self.e.activity == Activity::Full && self.e.patterns.lanes == LANES).then_some(())?;
        let [start, limit] = [ramp.start, ramp.limit].map(|id| self.widened(id, ramp.sign));
        let below = if ramp.or_equal { IntCC::SignedLessThanOrEqual } else { IntCC::SignedLessThan };
        if !negated {
            return Some(self.e.b.ins().icmp(below, start, limit));
        }
        let last = self.e.add(start, (LANES as i64 - 1) << ramp.step_log);
        Some(self.e.b.ins().icmp(below.complement(), last, limit))
    }

    fn ramp(&mut self, ramp: Ramp, negated: bool) -> Value {
        let [start, limit] = [ramp.start, ramp.limit].map(|id| self.widened(id, ramp.sign));
        let distance = self.e.b.ins().isub(limit, start);
        let mut count = self.e.add(distance, i64::from(ramp.or_equal) + (1 << ramp.step_log) - 1);
        let b = &mut self.e.b;
        if ramp.step_log != 0 {
            count = b.ins().sshr_imm_u(count, i64::from(ramp.step_log));
        }
        let [all, ones] = [ramp.lanes.into(), -1].map(|value: i64| b.ins().iconst(I64, value));
        let (negative, count) = (b.ins().sshr_imm_u(count, 63), b.ins().umin(count, all));
        let above = b.ins().ishl(ones, count);
        let above = b.ins().bor(above, negative);
        let above = b.ins().ireduce(I32, above);
        let lanes = if negated { above } else { b.ins().bnot(above) };
        if ramp.position == 0 { lanes } else { b.ins().ishl_imm_u(lanes, i64::from(ramp.position)) }
    }

    /// A uniform boolean as something to branch or select on.
    pub fn truth(&mut self, id: Id) -> Value {
        match self.region[id].op {
            Op::Pure(Func::Compare(relation, sign), [a, b, _]) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.e.b.ins().icmp(condition(relation, sign), a, b)
            }
            Op::Pure(Func::BoolNot, [inner, ..])
                if let Op::Pure(Func::Compare(relation, sign), [a, b, _]) = self.region[inner].op =>
            {
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.e.b.ins().icmp(condition(Relation(!relation.0), sign), a, b)
            }
            Op::Pure(Func::Carry, [a, b, c]) if self.region[c].op == Op::Lanes(0) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                let sum = self.e.scalar_sum(a, b);
                self.e.b.ins().icmp(IntCC::UnsignedLessThan, sum, b)
            }
            _ => self.scalar(id),
        }
    }

    /// Something to branch on if a uniform value is above a limit.
    pub fn exceeds(&mut self, id: Id, limit: u32) -> Value {
        match (self.region[id].op, limit) {
            (Op::Pure(Func::Xor, [a, b, _]), 0) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.e.b.ins().icmp(IntCC::NotEqual, a, b)
            }
            (_, 0) => self.scalar(id),
            _ => {
                let value = self.scalar(id);
                self.e.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, value, i64::from(limit))
            }
        }
    }

    fn integer(&mut self, func: Func, operands: [Id; 3]) -> Value {
        use {Func::*, Sign::*};
        let first = if func == Select { self.truth(operands[0]) } else { self.scalar(operands[0]) };
        let counts = [1, 2].map(|at| self.region[operands[at]].op) == [Op::Const(1), Op::Const(0)];
        if func == Select && counts && self.e.b.func.dfg.value_type(first) == I8 {
            return self.e.b.ins().uextend(I32, first);
        }
        let [a, b, c] =
            [0, 1, 2].map(|at| if at == 0 || at >= func.arity() { first } else { self.scalar(operands[at]) });
        if func == Add {
            return self.e.scalar_sum(a, b);
        }
        if let Some(result) = self.e.plain(func, a, b) {
            return result;
        }
        let ins = self.e.b.ins();
        match func {
            Select => ins.select(a, b, c),
            PopCount => ins.popcnt(a),
            LeadingZeros => ins.clz(a),
            Reverse => ins.bitrev(a),
            Compare(relation, sign) => {
                // x86 turns an unsigned "less" into a mask in one instruction.
                let small = (self.region[operands[0]].bits.max() | self.region[operands[1]].bits.max()) < 1 << 31;
                let sign = if small { Unsigned } else { sign };
                let holds = ins.icmp(condition(relation, sign), a, b);
                let holds = self.e.b.ins().uextend(I32, holds);
                self.e.b.ins().ineg(holds)
            }
            Shl | Shr(_) => self.shift(func, a, b, self.region[operands[1]].bits.max() < 32),
            MulHigh(sign) => {
                let (a, b) = (self.widen(a, sign), self.widen(b, sign));
                let product = self.e.b.ins().imul(a, b);
                self.high_word(product)
            }
            Carry => {
                let (a, b) = (self.widen(a, Unsigned), self.widen(b, Unsigned));
                let mut sum = self.e.b.ins().iadd(a, b);
                if self.region[operands[2]].op != Op::Lanes(0) {
                    let minus_carry = self.widen(c, Signed);
                    sum = self.e.b.ins().isub(sum, minus_carry);
                }
                let carry = self.high_word(sum);
                self.e.b.ins().ineg(carry)
            }
            _ => unreachable!("{func:?} isn't an integer function"),
        }
    }

    fn high_word(&mut self, value: Value) -> Value {
        let high = self.e.b.ins().ushr_imm_u(value, 32);
        self.e.b.ins().ireduce(I32, high)
    }

    /// The host wraps a count that the card clamps, so one that may be large shifts a wider word.
    fn shift(&mut self, func: Func, mut value: Value, mut count: Value, small: bool) -> Value {
        if !small {
            let most = self.e.int(32);
            count = self.e.b.ins().umin(count, most);
            value = self.widen(value, if let Func::Shr(sign) = func { sign } else { Sign::Unsigned });
        }
        let shifted = self.e.shift_by(func, value, count);
        if small { shifted } else { self.e.b.ins().ireduce(I32, shifted) }
    }
}
