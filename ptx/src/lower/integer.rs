//! Integer arithmetic.

use super::operand::{constant, narrow};
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src, Words, logic, relation};
use crate::syntax::Type;
use warplift_decoder::specs::fermi::field::*;

/// Which part of a product is wanted.
const LOW: u64 = 0;
const WIDE: u64 = 2;

/// What an instruction does with the carry flag.
#[derive(Clone, Copy)]
struct Carry {
    reads: bool,
    writes: bool,
}

impl<'a> Lowerer<'a, '_> {
    pub fn sum(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b]) = (i.integer_type()?, i.operands()?);
        let (a, b) = (self.read(a, ty)?, self.read(b, ty)?);
        let b = if i.opcode().starts_with("sub") { b.map(Src::negated) } else { b };
        let sum = self.add_with_modifiers(i, ty, a, b);
        self.write(d, ty, sum)
    }

    fn add_with_modifiers(&mut self, i: &mut Parts, ty: Type, a: Words, b: Words) -> Words {
        let carry = Carry { reads: i.opcode().ends_with('c'), writes: i.flag("cc") };
        if carry.reads || carry.writes {
            self.add_with_carry(ty, a, b, carry)
        } else if ty == Type::S32 && i.flag("sat") {
            narrow(self.word(Op::Iadd, SATURATE.mask(), &[a[0], b[0]]))
        } else {
            self.add_as(ty, a, b)
        }
    }

    /// The flag is the card's own, so after a subtraction it is set if there was no borrow.
    fn add_with_carry(&mut self, ty: Type, a: Words, b: Words, carry: Carry) -> Words {
        let (mut sum, variable) = (narrow(Src::ZERO), self.carry);
        let mut flag = if carry.reads { variable.into() } else { Src::imm(b[0].neg.into()) };
        for word in 0..ty.words() {
            [sum[word], flag] = self.pair(Op::AddCarry, 0, &[a[word], b[word], flag]);
        }
        if carry.writes {
            self.assign(variable, flag);
        }
        sum
    }

    pub fn product(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (part, ty) = (i.required(&["lo", "hi", "wide"])?, i.integer_type()?);
        let (adds, is_24) = (i.opcode().starts_with("mad"), i.opcode().ends_with("24"));
        if part == WIDE && (ty.bits == 64 || is_24) || is_24 && ty.bits != 32 {
            return Err(i.unknown_form());
        }
        let operands = i.exactly(3 + usize::from(adds))?;
        let (a, b) = (self.read(&operands[1], ty)?, self.read(&operands[2], ty)?);
        let mut result = if is_24 { self.multiply_24(part, ty, a[0], b[0]) } else { self.multiply(part, ty, a, b) };
        let ty = if part == WIDE { ty.with_bits(2 * ty.bits) } else { ty };
        if adds {
            let c = self.read(&operands[3], ty)?;
            result = self.add_with_modifiers(i, ty, result, c);
        }
        self.write(&operands[0], ty, result)
    }

    fn multiply(&mut self, part: u64, ty: Type, a: Words, b: Words) -> Words {
        let is_signed = ty.is_signed();
        match (part, ty.bits) {
            (LOW, 64) => self.mul_wide(a, b),
            (LOW, _) => narrow(self.mul(a[0], b[0])),
            (WIDE, 32) => self.widening_mul(a[0], b[0], is_signed),
            (_, 32) => narrow(self.mul_high(a[0], b[0], is_signed)),
            (_, 64) => self.mul_high_wide(a, b, is_signed),
            _ => {
                let [a, b] = [a, b].map(|factor| self.extract(factor[0], 0, ty.bits, is_signed));
                let whole = self.mul(a, b);
                narrow(if part == WIDE { whole } else { self.shr(whole, Src::imm(ty.bits), is_signed) })
            }
        }
    }

    /// The high part is bits 16 to 47.
    fn multiply_24(&mut self, part: u64, ty: Type, a: Src, b: Src) -> Words {
        let [a, b] = [a, b].map(|factor| self.extract(factor, 0, 24, ty.is_signed()));
        let whole = self.widening_mul(a, b, ty.is_signed());
        narrow(if part == LOW { whole[0] } else { self.funnel_right(whole, Src::imm(16)) })
    }

    pub fn quotient(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b]) = (i.integer_type()?, i.operands()?);
        let divisor = self.read(b, ty)?[0].bits().filter(|&divisor| ty.bits == 32 && divisor as i32 > 1);
        let (a, b) = (self.read_exact(a, ty)?, self.read_exact(b, ty)?);
        let result = if let Some(divisor) = divisor {
            let quotient = self.divide_by_constant(a[0], divisor, ty.is_signed());
            let whole = self.mul(quotient, b[0]);
            narrow(if i.opcode() == "div" { quotient } else { self.sub(a[0], whole) })
        } else {
            let name = format!("{}_{}{}", i.opcode(), if ty.is_signed() { 's' } else { 'u' }, 32 * ty.words());
            self.call_built_in(&name, ty, &[&a[..ty.words()], &b[..ty.words()]].concat())
        };
        self.write(d, ty, result)
    }

    /// Granlund and Montgomery's multiplication by a rounded-up reciprocal, for a divisor from 2 to 2^31 - 1.
    fn divide_by_constant(&mut self, dividend: Src, divisor: u32, is_signed: bool) -> Src {
        let bits = divisor.next_power_of_two().ilog2();
        let reciprocal = |shift: u32| Src::imm(((1_u64 << shift) / u64::from(divisor) + 1) as u32);
        if is_signed {
            let high = self.mul_high(dividend, reciprocal(31 + bits), true);
            let sum = self.add(high, dividend);
            let (floor, sign) = (self.shr(sum, Src::imm(bits - 1), true), self.sign(dividend));
            return self.sub(floor, sign);
        }
        if divisor.is_power_of_two() {
            return self.shr(dividend, Src::imm(bits), false);
        }
        let high = self.mul_high(dividend, reciprocal(32 + bits), false);
        let rest = self.sub(dividend, high);
        let half = self.shr(rest, Src::imm(1), false);
        let mean = self.add(high, half);
        self.shr(mean, Src::imm(bits - 1), false)
    }

    pub fn extreme(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b]) = (i.integer_type()?, i.operands()?);
        let (a, b) = (self.read_exact(a, ty)?, self.read_exact(b, ty)?);
        let result = self.min_or_max(ty, a, b, i.opcode() == "min");
        self.write(d, ty, result)
    }

    pub fn min_or_max(&mut self, ty: Type, a: Words, b: Words, is_min: bool) -> Words {
        if ty.bits < 64 {
            return narrow(self.word(
                Op::Imnmx,
                SIGNED.place(ty.is_signed().into()),
                &[a[0], b[0], Src::imm(is_min.into())],
            ));
        }
        let is_first = self.compare_as(ty, if is_min { relation::LT } else { relation::GT }, a, b);
        self.select_wide(is_first, a, b)
    }

    pub fn change_sign(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a]) = (i.integer_type()?, i.operands()?);
        let a = self.read(a, ty)?;
        let result = if i.opcode() == "neg" {
            self.sub_as(ty, constant(0), a)
        } else if ty.bits == 64 {
            let sign = self.sign(a[1]);
            let flipped = self.logic_wide(logic::XOR, a, [sign; 2]);
            self.sub_wide(flipped, [sign; 2])
        } else {
            let types =
                DST_SIZE.place(2) | DST_SIGNED.mask() | SRC_SIZE.place(ty.bytes().ilog2().into()) | SRC_SIGNED.mask();
            narrow(self.word(Op::I2i, types, &[a[0].magnitude()]))
        };
        self.write(d, ty, result)
    }

    pub fn sad(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b, c]) = (i.integer_type()?, i.operands()?);
        let (a, b, c) = (self.read_exact(a, ty)?, self.read_exact(b, ty)?, self.read(c, ty)?);
        let result = if ty.bits == 64 {
            let (larger, smaller) = (self.min_or_max(ty, a, b, false), self.min_or_max(ty, a, b, true));
            let distance = self.sub_wide(larger, smaller);
            self.add_wide(distance, c)
        } else {
            narrow(self.word(Op::Isad, SIGNED.place(ty.is_signed().into()), &[a[0], b[0], c[0]]))
        };
        self.write(d, ty, result)
    }
}
