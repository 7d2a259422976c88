//! `mov`, and packing narrow values into words.

use super::operand::{lanes, narrow};
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Src, Words};
use crate::syntax::{Operand, Term, Type};

/// The type of each part, if the operand is a list that makes up one value of a type.
fn part_type(operand: &Operand, whole: Type) -> Result<Option<Type>> {
    match &operand.term {
        Term::Vector(parts) if matches!(parts.len(), 2 | 4) && whole.bytes() as usize >= parts.len() => {
            Ok(Some(Type::U32.with_bits(whole.bits / parts.len() as u32)))
        }
        Term::Vector(parts) if parts.len() != 1 => Err(operand.at.invalid("these parts don't make up the type")),
        _ => Ok(None),
    }
}

impl<'a> Lowerer<'a, '_> {
    pub fn mov(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (count, ty, [d, a]) = (i.lanes(), i.ty()?, i.operands()?);
        if count > 1 {
            let values = lanes(a, count)?.iter().map(|lane| self.read(lane, ty)).collect::<Result<Vec<_>>>()?;
            return lanes(d, count)?.iter().zip(values).try_for_each(|(lane, value)| self.write(lane, ty, value));
        }
        let value = match part_type(a, ty)? {
            Some(part) => {
                let words = self.pack(a, part, ty.bits / part.bits)?;
                [words[0], words.get(1).copied().unwrap_or(Src::ZERO)]
            }
            None => self.read(a, ty)?,
        };
        match part_type(d, ty)? {
            Some(part) => self.unpack(d, part, ty.bits / part.bits, &value, 0),
            None => self.write(d, ty, value),
        }
    }

    /// The words that the lanes of an operand fill, in memory's order.
    pub fn pack(&mut self, operand: &Operand<'a>, ty: Type, count: u32) -> Result<Vec<Src>> {
        let mut words: Vec<Src> = Vec::new();
        for (lane, index) in lanes(operand, count)?.iter().zip(0..) {
            let value = self.read(lane, ty)?;
            match (index * ty.bits % 32, words.last_mut()) {
                (position @ 1.., Some(word)) => *word = self.insert(value[0], position, ty.bits, *word),
                _ => words.extend(&value[..ty.words()]),
            }
        }
        Ok(words)
    }

    /// Writes the lanes of an operand from the bytes of some words, from byte `start` on.
    pub fn unpack(&mut self, operand: &Operand<'a>, ty: Type, count: u32, words: &[Src], start: u32) -> Result {
        for (lane, index) in lanes(operand, count)?.iter().zip(0..) {
            let value = self.bytes_at(words, start + index * ty.bytes(), ty);
            self.write(lane, ty, value)?;
        }
        Ok(())
    }

    fn bytes_at(&mut self, words: &[Src], start: u32, ty: Type) -> Words {
        let (words, position) = (&words[start as usize / 4..], start % 4 * 8);
        match ty.bits {
            64 => [0, 4].map(|offset| self.bytes_at(words, start % 4 + offset, Type::U32)[0]),
            _ if position == 0 => narrow(words[0]),
            bits if position + bits <= 32 => narrow(self.extract(words[0], position, bits, ty.is_signed())),
            _ => narrow(self.funnel_right([words[0], words[1]], Src::imm(position))),
        }
    }
}
