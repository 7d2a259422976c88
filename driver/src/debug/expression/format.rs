//! Values as text.

use warplift_jit_runtime::stepper::Space;
use warplift_loader::debug::Type;

use super::value::{DEPTH_LIMIT, Object, Reader, Ty, Value};
use crate::element::Number;

/// What is shown of an array whose length is unknown.
const UNKNOWN_LENGTH: u64 = 8;

#[derive(Clone, Copy)]
pub struct Style {
    pub is_hexadecimal: bool,
    /// The most numbers to show.
    pub limit: u64,
}

pub fn format(value: &Value, reader: Reader, style: Style) -> Result<String, String> {
    Formatter { reader, is_hexadecimal: style.is_hexadecimal, left: style.limit }.value(value, 0)
}

struct Formatter<'a> {
    reader: Reader<'a>,
    is_hexadecimal: bool,
    left: u64,
}

impl Formatter<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<String, String> {
        Ok(match *value {
            Value::Object(ref object) => return self.object(object, depth),
            Value::Number(element, number) => {
                let bits = match number {
                    Number::Integer(value) => value as u64 & u64::MAX >> (64 - 8 * element.size()),
                    Number::Float(value) => element.round(value),
                };
                if self.is_hexadecimal { format!("{bits:#x}") } else { element.show(bits) }
            }
            Value::Bool(holds) => holds.to_string(),
            Value::Pointer(Object { space: Space::Shared, address, .. }) => format!("shared {address:#x}"),
            Value::Pointer(Object { space: Space::Local, address, .. }) => format!("local {address:#x}"),
            Value::Pointer(Object { address, .. }) => format!("{address:#x}"),
            Value::Triple([x, y, z]) => format!("{{x = {x}, y = {y}, z = {z}}}"),
        })
    }

    fn object(&mut self, object: &Object, depth: usize) -> Result<String, String> {
        let reader = self.reader;
        match &object.ty {
            Ty::Array(element, length) if depth < DEPTH_LIMIT => {
                let size = reader.size_of(element);
                let part = |index: u64| (None, object.part((**element).clone(), index.wrapping_mul(size)));
                self.list((0..length.unwrap_or(UNKNOWN_LENGTH)).map(part), length.is_none(), depth)
            }
            Ty::Record(..) if depth < DEPTH_LIMIT => self.list(reader.members(object).into_iter(), false, depth),
            Ty::Reference(_) if depth < DEPTH_LIMIT => self.object(&reader.referent(object.clone())?, depth + 1),
            Ty::Array(..) | Ty::Record(..) | Ty::Reference(_) | Ty::Opaque => {
                self.left = self.left.saturating_sub(1);
                Ok("?".to_owned())
            }
            ty => {
                self.left = self.left.saturating_sub(1);
                let value = reader.load(Value::Object(object.clone()))?;
                enumerator(reader, ty, &value).map_or_else(|| self.value(&value, depth), Ok)
            }
        }
    }

    fn list<'n>(
        &mut self,
        mut parts: impl Iterator<Item = (Option<&'n str>, Object)>,
        goes_on: bool,
        depth: usize,
    ) -> Result<String, String> {
        let mut shown = Vec::new();
        while let Some((name, part)) = (self.left > 0).then(|| parts.next()).flatten() {
            let text = self.object(&part, depth + 1)?;
            shown.push(name.map_or_else(|| text.clone(), |name| format!("{name} = {text}")));
        }
        self.left = self.left.saturating_sub(shown.is_empty().into());
        shown.extend((goes_on || parts.next().is_some()).then(|| "...".to_owned()));
        Ok(format!("{{{}}}", shown.join(", ")))
    }
}

fn enumerator(reader: Reader, ty: &Ty, value: &Value) -> Option<String> {
    let (&Ty::Enumeration(_, id), &Value::Number(_, number)) = (ty, value) else { return None };
    let Type::Enumeration(_, values) = reader.symbols.types.get(id as usize)? else { return None };
    values.iter().find(|(_, value)| Number::Integer((*value).into()) == number).map(|(name, _)| name.clone())
}

/// The smallest part of an object that holds an address, and the way to it, such as `[3].x`.
pub fn part_at(object: &Object, address: u64, reader: Reader) -> (String, Object) {
    let (mut way, mut part) = (String::new(), object.clone());
    for _ in 0..DEPTH_LIMIT {
        let holds = |it: &Object| address.wrapping_sub(it.address) < reader.size_of(&it.ty);
        if let Ty::Array(element, _) = &part.ty {
            let size = reader.size_of(element).max(1);
            let index = address.wrapping_sub(part.address) / size;
            way += &format!("[{index}]");
            part = part.part((**element).clone(), index * size);
        } else if let Some((name, member)) = reader.named_members(&part).into_iter().find(|(_, it)| holds(it)) {
            way += &format!(".{name}");
            part = member;
        }
    }
    (way, part)
}
