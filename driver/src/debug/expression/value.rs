//! Values and their types.

use std::ops::Range;

use warplift_jit_runtime::stepper::Space;
use warplift_loader::debug::{Member, Symbols, Type, TypeId};

use crate::element::{Element, Number};

/// Types are followed no deeper than this: those of a damaged module may go round in a circle.
pub(super) const DEPTH_LIMIT: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Opaque,
    Bool,
    Scalar(Element),
    /// Some bits of an integer.
    Field(Element, Range<u8>),
    Enumeration(Element, TypeId),
    Pointer(Box<Ty>),
    SharedPointer(Box<Ty>),
    Reference(Box<Ty>),
    Array(Box<Ty>, Option<u64>),
    /// Of so many bytes.
    Record(u64, TypeId),
}

/// Something in memory.
#[derive(Clone, Debug)]
pub struct Object {
    pub ty: Ty,
    pub space: Space,
    pub address: u64,
}

#[derive(Clone, Debug)]
pub enum Value {
    Number(Element, Number),
    Bool(bool),
    Object(Object),
    Pointer(Object),
    /// `threadIdx` and its like.
    Triple([u32; 3]),
}

fn integer(bytes: u8, is_signed: bool) -> Option<Element> {
    let fits = |it: &Element| !it.is_float() && it.size() == usize::from(bytes) && it.is_signed() == is_signed;
    Element::NAMES.into_iter().map(|(_, element)| element).find(fits)
}

impl Ty {
    pub fn of(symbols: &Symbols, id: TypeId) -> Ty {
        Ty::within(symbols, id, DEPTH_LIMIT).unwrap_or(Ty::Opaque)
    }

    fn within(symbols: &Symbols, id: TypeId, depth: usize) -> Option<Ty> {
        let inner = |id| Some(Box::new(Ty::within(symbols, id, depth.checked_sub(1)?)?));
        Some(match *symbols.types.get(id as usize)? {
            Type::Opaque => Ty::Opaque,
            Type::Bool => Ty::Bool,
            Type::Integer { bytes, is_signed } => Ty::Scalar(integer(bytes, is_signed)?),
            Type::Float(bytes) => Ty::Scalar(Element::from_name(&format!("f{}", 8 * u32::from(bytes)))?),
            Type::Enumeration(bytes, _) => Ty::Enumeration(integer(bytes, bytes >= 4)?, id),
            Type::Pointer(to) => Ty::Pointer(inner(to)?),
            Type::SharedPointer(to) => Ty::SharedPointer(inner(to)?),
            Type::Reference(to) => Ty::Reference(inner(to)?),
            Type::Array(element, length) => Ty::Array(inner(element)?, length),
            Type::Record(bytes, _) => Ty::Record(bytes, id),
        })
    }
}

impl Object {
    /// Something of another type, so many bytes on.
    pub fn part(&self, ty: Ty, offset: u64) -> Object {
        Object { ty, space: self.space, address: self.address.wrapping_add(offset) }
    }
}

/// A thread's memory, and the types of what is in it.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub symbols: &'a Symbols,
    pub pointer_bytes: u64,
    pub byte: &'a dyn Fn(Space, u64) -> Option<u8>,
}

impl Reader<'_> {
    /// An array of unknown length counts as empty.
    pub fn size_of(&self, ty: &Ty) -> u64 {
        match ty {
            Ty::Opaque | Ty::Bool => 1,
            Ty::Scalar(element) | Ty::Field(element, _) | Ty::Enumeration(element, _) => element.size() as u64,
            Ty::Pointer(_) | Ty::SharedPointer(_) | Ty::Reference(_) => self.pointer_bytes,
            Ty::Array(element, length) => self.size_of(element).saturating_mul(length.unwrap_or(0)),
            Ty::Record(bytes, _) => *bytes,
        }
    }

    /// A record's members, by name. A base class and an anonymous union have none.
    pub fn members(&self, record: &Object) -> Vec<(Option<&str>, Object)> {
        let Ty::Record(_, id) = record.ty else { return Vec::new() };
        let Some(Type::Record(_, members)) = self.symbols.types.get(id as usize) else { return Vec::new() };
        let part = |member: &Member| match (Ty::of(self.symbols, member.ty), &member.bits) {
            (Ty::Scalar(element) | Ty::Enumeration(element, _), Some(bits)) => Ty::Field(element, bits.clone()),
            (Ty::Bool, Some(bits)) => Ty::Field(Element::U8, bits.clone()),
            (ty, _) => ty,
        };
        members.iter().map(|member| (member.name.as_deref(), record.part(part(member), member.offset))).collect()
    }

    /// Those of a record and of its nameless members.
    pub fn named_members(&self, record: &Object) -> Vec<(&str, Object)> {
        /// A damaged module's record may hold itself.
        const MOST: usize = 1 << 12;
        let (mut named, mut unread) = (Vec::new(), vec![record.clone()]);
        for _ in 0..MOST {
            let Some(record) = unread.pop() else { break };
            for (name, member) in self.members(&record) {
                match name {
                    Some(name) => named.push((name, member)),
                    None => unread.push(member),
                }
            }
        }
        named
    }

    fn bits(&self, object: &Object, bytes: u64) -> Result<u64, String> {
        (0..bytes).rev().try_fold(0, |bits, index| {
            let byte = (self.byte)(object.space, object.address.wrapping_add(index));
            Ok(bits << 8 | u64::from(byte.ok_or_else(|| format!("there is no memory at {:#x}", object.address))?))
        })
    }

    /// What a reference refers to, or anything else as it is.
    pub fn referent(&self, object: Object) -> Result<Object, String> {
        match &object.ty {
            Ty::Reference(to) => self.pointee(&object, to),
            _ => Ok(object),
        }
    }

    fn pointee(&self, pointer: &Object, to: &Ty) -> Result<Object, String> {
        Ok(Object { ty: to.clone(), space: Space::Generic, address: self.bits(pointer, self.pointer_bytes)? })
    }

    /// The value in an object, as C would use it: an array stands for a pointer. A record stays as it is.
    pub fn load(&self, value: Value) -> Result<Value, String> {
        let Value::Object(object) = value else { return Ok(value) };
        let object = self.referent(object)?;
        Ok(match &object.ty {
            Ty::Bool => Value::Bool(self.bits(&object, 1)? != 0),
            &Ty::Scalar(element) | &Ty::Enumeration(element, _) => {
                Value::of_bits(element, self.bits(&object, element.size() as u64)?)
            }
            Ty::Field(element, bits) => {
                let (end, width) = (u32::from(bits.end.min(64)), bits.len().clamp(1, 64) as u32);
                let top = self.bits(&object, element.size() as u64)?.unbounded_shl(64 - end);
                let field = if element.is_signed() { (top as i64 >> (64 - width)) as u64 } else { top >> (64 - width) };
                Value::of_bits(*element, field)
            }
            Ty::Pointer(to) => Value::Pointer(self.pointee(&object, to)?),
            Ty::SharedPointer(to) => Value::Pointer(Object { space: Space::Shared, ..self.pointee(&object, to)? }),
            Ty::Array(element, _) => Value::Pointer(object.part((**element).clone(), 0)),
            Ty::Opaque | Ty::Reference(_) | Ty::Record(..) => Value::Object(object),
        })
    }
}

impl Value {
    /// The number of a type that has these low bits.
    pub fn of_bits(element: Element, bits: u64) -> Value {
        let unused = 64 - 8 * element.size();
        let number = match element {
            _ if element.is_float() => Number::Float(element.float(bits)),
            _ if element.is_signed() => Number::Integer(((bits << unused) as i64 >> unused).into()),
            _ => Number::Integer((bits << unused >> unused).into()),
        };
        Value::Number(element, number)
    }

    /// A number converted to a type, as C does it.
    pub fn converted(element: Element, number: Number) -> Value {
        let bits = match number {
            _ if element.is_float() => element.round(number.float()),
            Number::Integer(value) => value as u64,
            Number::Float(value) => value as i128 as u64,
        };
        Value::of_bits(element, bits)
    }
}
