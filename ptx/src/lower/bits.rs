//! Logic, shifts and bit fields.

use super::operand::{constant, narrow};
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src, Words, logic, relation};
use crate::syntax::Type;
use warplift_decoder::specs::fermi::field::*;

const ONES: Src = Src::imm(u32::MAX);

fn is_long(ty: Type) -> bool {
    ty.bits >= 32 && !ty.is_float()
}

impl<'a> Lowerer<'a, '_> {
    pub fn bitwise(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b]) = (i.ty_where(|ty| !ty.is_float())?, i.operands()?);
        let (a, b) = (self.read(a, ty)?, self.read(b, ty)?);
        let operation = match i.opcode() {
            "and" => logic::AND,
            "or" => logic::OR,
            _ => logic::XOR,
        };
        let result = match ty {
            Type::PRED => narrow(self.combine(operation, a[0], b[0])),
            Type { bits: 64, .. } => self.logic_wide(operation, a, b),
            _ => narrow(self.logic(operation, a[0], b[0])),
        };
        self.write(d, ty, result)
    }

    pub fn not(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a]) = (i.ty_where(|ty| !ty.is_float())?, i.operands()?);
        let result = if ty == Type::PRED {
            narrow(self.read_predicate(a)?.negated())
        } else if i.opcode() == "not" {
            let a = self.read(a, ty)?;
            self.logic_wide(logic::XOR, a, [ONES; 2])
        } else {
            let a = self.read_exact(a, ty)?;
            let is_zero = self.compare_as(ty, relation::EQ, a, constant(0));
            narrow(self.select(is_zero, Src::imm(1), Src::ZERO))
        };
        self.write(d, ty, result)
    }

    pub fn lop3(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (_, [d, a, b, c, table]) = (i.ty_where(|ty| ty.bits == 32)?, i.operands()?);
        let sources = [self.read_word(a)?, self.read_word(b)?, self.read_word(c)?];
        let table = self.read_word(table)?.bits().ok_or_else(|| table.at.invalid("expected a number"))?;
        let result = self.look_up(table, &sources);
        self.write_word(d, result)
    }

    /// The function of some words that has a truth table, in which the first word is the most significant.
    fn look_up(&mut self, table: u32, sources: &[Src]) -> Src {
        let Some((&first, rest)) = sources.split_first() else { return Src::imm((table & 1).wrapping_neg()) };
        let upper = table >> (1 << rest.len());
        let (clear, change) = (self.look_up(table, rest), self.look_up(table ^ upper, rest));
        let flips = self.logic(logic::AND, first, change);
        self.xor(clear, flips)
    }

    pub fn shift(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, count]) = (i.integer_type()?, i.operands()?);
        let is_left = i.opcode() == "shl";
        let a = if is_left { self.read(a, ty)? } else { self.read_exact(a, ty)? };
        let count = self.read_word(count)?;
        let result = match (is_left, ty.bits) {
            (true, 64) => self.shl_wide(a, count),
            (true, _) => narrow(self.shl(a[0], count)),
            (false, 64) => self.shr_wide(a, count, ty.is_signed()),
            (false, _) => narrow(self.shr(a[0], count, ty.is_signed())),
        };
        self.write(d, ty, result)
    }

    pub fn funnel_shift(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (is_left, wraps) = (i.required(&["r", "l"])? == 1, i.required(&["clamp", "wrap"])? == 1);
        let (_, [d, low, high, count]) = (i.ty_where(|ty| ty.bits == 32)?, i.operands()?);
        let (value, count) = ([self.read_word(low)?, self.read_word(high)?], self.read_word(count)?);
        let count = if wraps { self.and(count, 31) } else { self.min(count, Src::imm(32), false) };
        let result = if is_left { self.funnel_left(value, count) } else { self.funnel_right(value, count) };
        self.write_word(d, result)
    }

    pub fn count(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a]) = (i.ty_where(is_long)?, i.operands()?);
        let a = self.read(a, ty)?;
        let result = if i.opcode() == "popc" {
            let [low, high] = a.map(|word| self.word(Op::Popc, 0, &[word, word]));
            if ty.bits == 64 { self.add(low, high) } else { low }
        } else if i.opcode() == "clz" {
            let top = self.top_bit(a, Type::U32.with_bits(ty.bits));
            self.sub(Src::imm(ty.bits - 1), top)
        } else if i.flag("shiftamt") {
            let top = self.top_bit(a, ty);
            // Where there is no such bit, every bit of `top` is set.
            let (distance, none) = (self.sub(Src::imm(ty.bits - 1), top), self.sign(top));
            self.or(distance, none)
        } else {
            self.top_bit(a, ty)
        };
        self.write_word(d, result)
    }

    /// The position of the highest bit that isn't a sign bit, or -1.
    fn top_bit(&mut self, value: Words, ty: Type) -> Src {
        if ty.bits == 32 {
            return self.word(Op::Flo, SIGNED.place(ty.is_signed().into()), &[value[0]]);
        }
        let sign = if ty.is_signed() { self.sign(value[1]) } else { Src::ZERO };
        let [low, high] = self.logic_wide(logic::XOR, value, [sign; 2]).map(|word| self.word(Op::Flo, 0, &[word]));
        let high = self.or(high, Src::imm(32));
        self.min_or_max(Type::S32, narrow(low), narrow(high), false)[0]
    }

    pub fn brev(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a]) = (i.ty_where(is_long)?, i.operands()?);
        let [low, high] = self.read(a, ty)?.map(|word| self.word(Op::Bfe, REVERSE.mask(), &[word, Src::imm(32 << 8)]));
        self.write(d, ty, if ty.bits == 64 { [high, low] } else { narrow(low) })
    }

    /// The operand that gives the machine a field's position and length.
    fn field(&mut self, position: Src, length: Src) -> Src {
        self.insert(length, 8, 8, position)
    }

    pub fn bfe(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, position, length]) = (i.ty_where(is_long)?, i.operands()?);
        let (a, position, length) = (self.read(a, ty)?, self.read_word(position)?, self.read_word(length)?);
        if ty.bits == 32 {
            let field = self.field(position, length);
            let result = self.word(Op::Bfe, SIGNED.place(ty.is_signed().into()), &[a[0], field]);
            return self.write(d, ty, narrow(result));
        }
        let (position, length) = (self.and(position, 0xff), self.and(length, 0xff));
        let (lowered, length) = (self.shr_wide(a, position, ty.is_signed()), self.min(length, Src::imm(64), false));
        let above = self.sub(Src::imm(64), length);
        let raised = self.shl_wide(lowered, above);
        let result = self.shr_wide(raised, above, ty.is_signed());
        self.write(d, ty, result)
    }

    pub fn bfi(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b, position, length]) = (i.ty_where(is_long)?, i.operands()?);
        let (a, b) = (self.read(a, ty)?, self.read(b, ty)?);
        let (position, length) = (self.read_word(position)?, self.read_word(length)?);
        if ty.bits == 32 {
            let field = self.field(position, length);
            let result = self.word(Op::Bfi, 0, &[a[0], field, b[0]]);
            return self.write_word(d, result);
        }
        let (position, length) = (self.and(position, 0xff), self.and(length, 0xff));
        let above = self.shl_wide([ONES; 2], length);
        let ones = self.logic_wide(logic::XOR, above, [ONES; 2]);
        let (mask, placed) = (self.shl_wide(ones, position), self.shl_wide(a, position));
        let differences = self.logic_wide(logic::XOR, placed, b);
        let flips = self.logic_wide(logic::AND, differences, mask);
        let result = self.logic_wide(logic::XOR, b, flips);
        self.write(d, ty, result)
    }

    pub fn prmt(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let mode = i.choice(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]).map_or(0, |mode| mode + 1);
        let (_, [d, a, b, selector]) = (i.ty_where(|ty| ty.bits == 32)?, i.operands()?);
        let sources = [self.read_word(a)?, self.read_word(selector)?, self.read_word(b)?];
        let result = self.word(Op::Prmt, PERMUTE_MODE.place(mode), &sources);
        self.write_word(d, result)
    }
}
