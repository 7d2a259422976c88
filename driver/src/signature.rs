//! What a kernel's C++ name says of its parameters.

use warplift_loader::{Kernel, names};

use crate::element::Element;

/// The type of a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// As C++ spells it.
    pub text: String,
    /// Whether it is a pointer, in which case `numbers` is what it points to.
    pub is_pointer: bool,
    /// `None` for a struct, an enumeration, a pointer or `void`.
    pub numbers: Option<Numbers>,
}

/// A number, or a vector of them such as `float4`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    /// The type of each.
    pub element: Element,
    /// How many.
    pub count: u32,
}

/// A kernel's parameters, unless it has a C name.
pub fn parameters(kernel: &Kernel, pointer_bytes: usize) -> Option<Vec<Parameter>> {
    let declaration = names::demangle(&kernel.name);
    let types = names::parameter_types(&declaration)?;
    let is_complete = kernel.params.as_ref().is_none_or(|params| params.len() == types.len());
    is_complete.then(|| types.iter().map(|text| Parameter::parse(text, pointer_bytes)).collect())
}

impl Parameter {
    fn parse(text: &str, pointer_bytes: usize) -> Parameter {
        let is_struct = text.ends_with('>');
        let stars = if is_struct { 0 } else { text.matches('*').count() };
        // A pointer to rows is spelt `float (*) [16]`.
        let pointee = text.split_once("(*) [").map_or(text, |(element, _)| element);
        let words = pointee.split([' ', '*']).filter(|word| !["", "const", "volatile", "restrict"].contains(word));
        let name = words.collect::<Vec<_>>().join(" ");
        let (name, count) = match name.strip_suffix(['1', '2', '3', '4']) {
            Some(scalar) => (scalar, name[scalar.len()..].parse().unwrap_or(1)),
            None => (&name[..], 1),
        };
        let numbers = builtin(name, pointer_bytes).filter(|_| stars <= 1).map(|element| Numbers { element, count });
        Parameter { text: text.to_owned(), is_pointer: stars > 0, numbers }
    }

    /// The type of the array that it points to.
    pub fn pointee(&self) -> Option<Element> {
        self.numbers.filter(|_| self.is_pointer).map(|numbers| numbers.element)
    }

    /// Its type, if it is one number.
    pub fn scalar(&self) -> Option<Element> {
        self.numbers.filter(|numbers| !self.is_pointer && numbers.count == 1).map(|numbers| numbers.element)
    }
}

/// The element that one of C's, CUDA's or OpenCL's own types means.
pub fn builtin(name: &str, pointer_bytes: usize) -> Option<Element> {
    Some(match name {
        "char" | "signed char" => Element::I8,
        "unsigned char" | "uchar" | "bool" => Element::U8,
        "short" => Element::I16,
        "unsigned short" | "ushort" => Element::U16,
        "int" => Element::I32,
        "unsigned int" | "uint" => Element::U32,
        "long" if pointer_bytes == 4 => Element::I32,
        "unsigned long" | "ulong" if pointer_bytes == 4 => Element::U32,
        "long" | "long long" | "longlong" => Element::I64,
        "unsigned long" | "ulong" | "unsigned long long" | "ulonglong" => Element::U64,
        "__half" | "half" => Element::F16,
        "float" => Element::F32,
        "double" => Element::F64,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_give_types() {
        for (text, pointee, scalar) in [
            ("float4 const*", Some(Element::F32), None),
            ("double (*) [16]", Some(Element::F64), None),
            ("unsigned long", None, Some(Element::U64)),
            ("float2", None, None),
            ("float**", None, None),
            ("Pair<int, char*>", None, None),
            ("void (*)(int, int)", None, None),
        ] {
            let parameter = Parameter::parse(text, 8);
            assert_eq!((parameter.pointee(), parameter.scalar()), (pointee, scalar), "{text}");
        }
    }
}
