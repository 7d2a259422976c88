//! Comparisons and selections.

use super::float::{SIGN, single};
use super::operand::{constant, narrow};
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src, Words, logic, relation};
use crate::syntax::{Kind, Operand, Term, Type};
use warplift_decoder::specs::fermi::field::*;

/// By their values in the machine's field, in which 0 is "never".
#[rustfmt::skip]
pub const RELATIONS: [&str; 15] =
    ["", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"];
const UNSIGNED_RELATIONS: [&str; 7] = ["", "lo", "", "ls", "hi", "", "hs"];

impl<'a> Lowerer<'a, '_> {
    pub fn compare_real(&mut self, ty: Type, relation: u64, a: Words, b: Words, flush: bool) -> Src {
        let bits = RELATION.place(relation);
        if ty == Type::F64 {
            return self.predicate(Op::Dsetp, bits, &[a[0], a[1], b[0], b[1], Src::TRUE]);
        }
        self.predicate(Op::Fsetp, bits | SET_FLUSH.place(flush.into()), &[a[0], b[0], Src::TRUE])
    }

    fn test(&mut self, i: &mut Parts, a: &Operand<'a>, b: &Operand<'a>) -> Result<Src> {
        let ty = i.data_type()?;
        if ty == Type::F16 {
            return Err(i.needs(warplift_loader::Arch(53)));
        }
        if ty.is_float() {
            let relation = i.choice(&RELATIONS).ok_or_else(|| i.lacks("a comparison, such as .lt"))?;
            let (a, b) = (self.read(a, ty)?, self.read(b, ty)?);
            let flush = i.flag("ftz") || self.is_tesla();
            return Ok(self.compare_real(ty, relation, a, b, flush));
        }
        let (relation, ty) = match i.choice(&UNSIGNED_RELATIONS) {
            Some(relation) => (relation, Type { kind: Kind::Unsigned, ..ty }),
            None => (i.choice(&RELATIONS[..7]).ok_or_else(|| i.lacks("a comparison, such as .lt"))?, ty),
        };
        // Equality is the same either way, and a zero extension is more often there already.
        let ty = if matches!(relation, relation::EQ | relation::NE) { Type { kind: Kind::Unsigned, ..ty } } else { ty };
        let (a, b) = (self.read_exact(a, ty)?, self.read_exact(b, ty)?);
        Ok(self.compare_as(ty, relation, a, b))
    }

    /// `set` and `setp`.
    pub fn set(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let result_type = if i.opcode() == "set" { i.ty_where(|ty| ty.bits == 32)? } else { Type::PRED };
        let operation = i.choice(&["and", "or", "xor"]);
        let operands = i.exactly(3 + usize::from(operation.is_some()))?;
        let holds = self.test(i, &operands[1], &operands[2])?;
        let other = operands.get(3).map_or(Ok(Src::TRUE), |other| self.read_predicate(other))?;
        let [holds, fails] = [holds, holds.negated()].map(|it| operation.map_or(it, |op| self.combine(op, it, other)));
        match &operands[0].term {
            _ if result_type != Type::PRED => {
                let truth = if result_type.is_float() { single(1.0) } else { Src::imm(u32::MAX) };
                let result = self.select(holds, truth, Src::ZERO);
                self.write_word(&operands[0], result)
            }
            Term::Both(both) => {
                self.write_predicate(&both[0], holds).and_then(|()| self.write_predicate(&both[1], fails))
            }
            _ => self.write_predicate(&operands[0], holds),
        }
    }

    pub fn selp(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, [d, a, b, c]) = (i.data_type()?, i.operands()?);
        let (a, b, condition) = (self.read(a, ty)?, self.read(b, ty)?, self.read_predicate(c)?);
        let result = self.select_wide(condition, a, b);
        self.write(d, ty, result)
    }

    pub fn slct(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ty, tested, [d, a, b, c]) = (i.data_type()?, i.ty_where(|ty| ty.bits == 32)?, i.operands()?);
        let (a, b, c) = (self.read(a, ty)?, self.read(b, ty)?, self.read(c, tested)?);
        let condition = if tested.is_float() {
            let flush = i.flag("ftz") || self.is_tesla();
            self.compare_real(tested, relation::GE, c, constant(0), flush)
        } else {
            self.compare(relation::GE, c[0], Src::ZERO, true)
        };
        let result = self.select_wide(condition, a, b);
        self.write(d, ty, result)
    }

    /// Magnitudes are in the same order as their bits.
    pub fn testp(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let property = i.required(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
        let (ty, [d, a]) = (i.float_type()?, i.operands()?);
        let (mut bits, top, unsigned) = (self.read(a, ty)?, ty.words() - 1, Type::U32.with_bits(ty.bits));
        bits[top] = self.and(bits[top], !SIGN);
        let [infinity, smallest] = match ty {
            Type::F64 => [f64::INFINITY, f64::MIN_POSITIVE].map(|limit| constant(limit.to_bits())),
            _ => [f32::INFINITY, f32::MIN_POSITIVE].map(|limit| narrow(single(limit))),
        };
        let mut is = |relation, limit| self.compare_as(unsigned, relation, bits, limit);
        let (is_finite, is_small, is_nonzero) =
            (is(relation::LT, infinity), is(relation::LT, smallest), is(relation::NE, constant(0)));
        let (is_infinite, is_nan) = (is(relation::EQ, infinity), is(relation::GT, infinity));
        let is_subnormal = self.combine(logic::AND, is_small, is_nonzero);
        // PTX counts zero as normal.
        let is_normal = self.combine(logic::AND, is_finite, is_subnormal.negated());
        let answers = [is_finite, is_infinite, is_nan.negated(), is_nan, is_normal, is_subnormal];
        self.write_predicate(d, answers[property as usize])
    }
}
