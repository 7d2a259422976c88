//! Reading sources and writing results.

use super::Lowerer;
use super::scope::{Binding, Register};
use crate::error::{Position, Result};
use crate::ir::{Base, Object, Op, Src, VariableId, Words};
use crate::program::Item;
use crate::syntax::{Linkage, Name, Operand, Reference, Space, Term, Type};

const SELECTORS: [[&str; 4]; 2] = [["x", "y", "z", "w"], ["r", "g", "b", "a"]];

/// A word as a number of up to 64 bits.
pub fn narrow(word: Src) -> Words {
    [word, Src::ZERO]
}

pub fn constant(bits: u64) -> Words {
    [Src::imm(bits as u32), Src::imm((bits >> 32) as u32)]
}

/// The name of an operand that is nothing more than one.
pub fn name<'a>(operand: &Operand<'a>) -> Result<Name<'a>> {
    match operand.term {
        Term::Reference(Reference { name, selector: None, offset: 0, index: None, negated: false }) => {
            Ok(Name { text: name, at: operand.at })
        }
        _ => Err(operand.at.invalid("expected a name")),
    }
}

/// The lanes of a vector operand, which is a list in braces or a vector register.
pub fn lanes<'a>(operand: &Operand<'a>, count: u32) -> Result<Vec<Operand<'a>>> {
    match &operand.term {
        Term::Vector(lanes) if lanes.len() == count as usize => Ok(lanes.clone()),
        Term::Vector(_) => Err(operand.at.invalid(format!("expected a vector of {count}"))),
        _ if count == 1 => Ok(vec![operand.clone()]),
        &Term::Reference(whole @ Reference { selector: None, .. }) => {
            let lane = |&selector| Term::Reference(Reference { selector: Some(selector), ..whole });
            Ok(SELECTORS[0]
                .iter()
                .take(count as usize)
                .map(|name| Operand { term: lane(name), at: operand.at })
                .collect())
        }
        _ => Err(operand.at.invalid(format!("expected a vector of {count}"))),
    }
}

/// The scalar that an operand picks from a register, which must be able to hold a type.
fn scalar(register: Register, reference: &Reference, ty: Type, at: Position) -> Result<Register> {
    let lane = |selector| SELECTORS.iter().find_map(|names| names.iter().position(|name| *name == selector));
    let chosen = match reference.selector {
        None => Some(register).filter(|register| register.lanes == 1),
        Some(selector) => lane(selector).filter(|_| register.lanes > 1).and_then(|lane| register.lane(lane as u32)),
    };
    let (name, wants_predicate) = (reference.name, ty == Type::PRED);
    let message = match chosen.filter(|_| reference.index.is_none()) {
        None => format!("`{name}` has no such part"),
        Some(_) if wants_predicate && register.ty != Type::PRED => format!("`{name}` is not a predicate"),
        Some(_) if register.ty.bits < ty.bits => format!("`{name}` has fewer than the {} bits needed here", ty.bits),
        Some(chosen) => return Ok(chosen),
    };
    Err(at.invalid(message))
}

impl<'a> Lowerer<'a, '_> {
    pub fn read(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Words> {
        let at = operand.at;
        match &operand.term {
            Term::Literal(literal) => {
                let bits =
                    literal.bits_as(ty).ok_or_else(|| at.invalid("this number doesn't fit the instruction's type"))?;
                Ok(constant(if ty.bits < 64 { bits & u64::from(u32::MAX) } else { bits }))
            }
            Term::Reference(reference) if reference.negated && ty != Type::PRED => {
                Err(at.invalid("this operand can't be negated"))
            }
            Term::Reference(reference) => self.read_reference(reference, ty, at),
            Term::Vector(lanes) if lanes.len() == 1 => self.read(&lanes[0], ty),
            _ => Err(at.invalid("expected a register or a number")),
        }
    }

    pub fn read_word(&mut self, operand: &Operand<'a>) -> Result<Src> {
        Ok(self.read(operand, Type::U32)?[0])
    }

    pub fn read_predicate(&mut self, operand: &Operand<'a>) -> Result<Src> {
        Ok(self.read(operand, Type::PRED)?[0])
    }

    /// An integer, with an 8- or 16-bit one extended to a word.
    pub fn read_exact(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Words> {
        let [low, high] = self.read(operand, ty)?;
        Ok([self.extract(low, 0, ty.bits, ty.is_signed()), high])
    }

    /// An integer of any type, as one of 64 bits.
    pub fn extend(&mut self, value: Words, ty: Type) -> Words {
        let low = self.extract(value[0], 0, ty.bits, ty.is_signed());
        match ty.bits {
            64 => value,
            _ if ty.is_signed() => [low, self.sign(low)],
            _ => narrow(low),
        }
    }

    fn read_reference(&mut self, reference: &Reference<'a>, ty: Type, at: Position) -> Result<Words> {
        let value = match self.find(Name { text: reference.name, at }) {
            Some(Binding::Register(register)) => self.snapshot(scalar(register, reference, ty, at)?, ty),
            _ if ty == Type::PRED => return Err(at.invalid(format!("`{}` is not a predicate", reference.name))),
            Some(binding) => return self.address_of(&binding, reference, at),
            None => self.special(reference, at)?,
        };
        Ok(match reference.offset {
            0 if reference.negated => narrow(value[0].negated()),
            0 => value,
            _ if ty == Type::PRED => return Err(at.invalid("nothing can be added to a predicate")),
            offset => self.add_wide(value, constant(offset as u64)),
        })
    }

    /// A copy of a register, which an instruction's own results can't overwrite.
    pub fn snapshot(&mut self, register: Register, ty: Type) -> Words {
        let mut words = narrow(Src::ZERO);
        for (word, value) in words.iter_mut().zip(register.values()).take(ty.words()) {
            let class = self.function.class(value);
            *word = self.emit(Op::Copy, 0, &[class], &[value.into()])[0];
        }
        words
    }

    /// The address of something that has a name, within its own space.
    pub fn address_of(&mut self, binding: &Binding, reference: &Reference, at: Position) -> Result<Words> {
        let (start, element) = match *binding {
            Binding::Memory(_, address) => (narrow(address), None),
            Binding::Param(words) => (narrow(self.copy_to_stack(words)), None),
            Binding::Item(Item::Function(id)) => (narrow(Src::imm(self.program.function_pointer(id))), None),
            Binding::Item(Item::Variable(id)) => {
                let variable = self.program.variable(id);
                let element = variable.ty.bytes() * variable.lanes;
                (self.variable_address(id, at)?, Some(element))
            }
            _ => return Err(at.invalid(format!("`{}` has no address", reference.name))),
        };
        let offset = match (reference.index, element, reference.selector) {
            (None, _, None) => reference.offset,
            (Some(index), Some(element), None) => index.wrapping_mul(element.into()).wrapping_add(reference.offset),
            _ => return Err(at.invalid(format!("write `{}` plus an offset in bytes", reference.name))),
        };
        Ok(match start[0].offset_by(offset as i32) {
            Some(low) => narrow(low),
            None => self.add_wide(start, constant(offset as u64)),
        })
    }

    fn variable_address(&mut self, id: VariableId, at: Position) -> Result<Words> {
        let variable = self.program.variable(id);
        Ok(match variable.space {
            Space::Constant if !self.program.constants_are_global(at) => {
                narrow(Src::imm(self.program.constant_offset(id)?))
            }
            Space::Constant | Space::Global => {
                let entry = self.program.generic_address(id)?;
                [entry.into(), if self.has_wide_pointers() { entry.after(1).into() } else { Src::ZERO }]
            }
            Space::Local if variable.linkage == Linkage::Extern => {
                return Err(crate::program::undefined("variable", variable.name));
            }
            space => {
                if matches!(space, Space::Texture | Space::Surface) {
                    self.program.name_image(id);
                }
                narrow(Src::of(Base::Variable(id, 0)))
            }
        })
    }

    /// Taking the address of a function's parameter puts it in local memory.
    fn copy_to_stack(&mut self, words: Register) -> Src {
        let area = self.function.new_object(Object { size: 4 * words.lanes, align: 16 });
        for (value, offset) in words.values().zip((0..).step_by(4)) {
            self.store_local(Src::of(Base::Frame(area, offset)), value.into());
        }
        Src::of(Base::Frame(area, 0))
    }

    fn destination(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Option<Register>> {
        let at = operand.at;
        match &operand.term {
            Term::Sink => Ok(None),
            Term::Vector(lanes) if lanes.len() == 1 => self.destination(&lanes[0], ty),
            Term::Reference(reference @ Reference { name, offset: 0, negated: false, .. }) => {
                match self.find(Name { text: name, at }) {
                    Some(Binding::Register(register)) => scalar(register, reference, ty, at).map(Some),
                    _ => Err(at.invalid(format!("`{name}` is not a declared register"))),
                }
            }
            _ => Err(at.invalid("expected a register")),
        }
    }

    /// A register that is wider than the type gets the value extended.
    pub fn write(&mut self, operand: &Operand<'a>, ty: Type, value: Words) -> Result {
        let Some(register) = self.destination(operand, ty)? else { return Ok(()) };
        let value = if register.ty.bits > ty.bits { self.extend(value, ty) } else { value };
        register.values().zip(value).for_each(|(dst, src)| self.assign(dst, src));
        Ok(())
    }

    pub fn write_word(&mut self, operand: &Operand<'a>, word: Src) -> Result {
        self.write(operand, Type::U32, narrow(word))
    }

    pub fn write_predicate(&mut self, operand: &Operand<'a>, predicate: Src) -> Result {
        self.write(operand, Type::PRED, narrow(predicate))
    }
}
