//! Reads types from DWARF, as far as variables need them.

use super::dwarf::{DEPTH_LIMIT, Entry, Unit, number};
use super::{Member, Type, TypeId};
use gimli::{AttributeValue, UnitOffset};
use std::collections::HashMap;

/// PTX's number for shared memory, as an address class.
const SHARED: u64 = 8;

pub(super) struct Types<'r, 'a> {
    unit: &'r Unit<'a>,
    known: HashMap<Option<UnitOffset>, TypeId>,
    /// Types that have a number and are yet to be read. They may refer to each other in a circle.
    unread: Vec<(TypeId, Entry<'a>)>,
}

impl<'r, 'a> Types<'r, 'a> {
    pub fn new(unit: &'r Unit<'a>) -> Self {
        Types { unit, known: HashMap::new(), unread: Vec::new() }
    }

    /// Adds a type to `types`, with all that it refers to. No entry means `void`.
    pub fn add(&mut self, entry: Option<Entry<'a>>, types: &mut Vec<Type>) -> TypeId {
        let id = self.number(entry, types);
        while let Some((id, entry)) = self.unread.pop() {
            types[id as usize] = self.read(&entry, types).unwrap_or(Type::Opaque);
        }
        id
    }

    fn number(&mut self, mut entry: Option<Entry<'a>>, types: &mut Vec<Type>) -> TypeId {
        use gimli::{DW_TAG_const_type, DW_TAG_restrict_type, DW_TAG_typedef, DW_TAG_volatile_type};
        let renames = [DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type];
        for _ in 0..DEPTH_LIMIT {
            let Some(alias) = entry.as_ref().filter(|entry| renames.contains(&entry.tag())) else { break };
            entry = self.unit.target(alias, gimli::DW_AT_type);
        }
        *self.known.entry(entry.as_ref().map(Entry::offset)).or_insert_with(|| {
            let id = push(types, Type::Opaque);
            self.unread.extend(entry.map(|entry| (id, entry)));
            id
        })
    }

    fn inner(&mut self, entry: &Entry<'a>, types: &mut Vec<Type>) -> TypeId {
        self.number(self.unit.target(entry, gimli::DW_AT_type), types)
    }

    fn read(&mut self, entry: &Entry<'a>, types: &mut Vec<Type>) -> Option<Type> {
        let size = number(entry, gimli::DW_AT_byte_size);
        Some(match entry.tag() {
            gimli::DW_TAG_base_type => base(entry, size?.try_into().ok()?)?,
            gimli::DW_TAG_pointer_type if address_class(entry) == Some(SHARED) => {
                Type::SharedPointer(self.inner(entry, types))
            }
            gimli::DW_TAG_array_type if entry.attr_value(gimli::DW_AT_GNU_vector).is_some() => {
                self.vector(entry, types)?
            }
            gimli::DW_TAG_pointer_type => Type::Pointer(self.inner(entry, types)),
            gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type => {
                Type::Reference(self.inner(entry, types))
            }
            gimli::DW_TAG_array_type => {
                let lengths: Vec<_> = self.unit.children(entry).ok()?.iter().map(length).collect();
                let (outermost, inner) = lengths.split_first()?;
                let element = self.inner(entry, types);
                Type::Array(
                    inner.iter().rfold(element, |element, &it| push(types, Type::Array(element, it))),
                    *outermost,
                )
            }
            gimli::DW_TAG_enumeration_type => {
                let value = |it: &Entry<'a>| {
                    Some((self.unit.name(it)?, it.attr_value(gimli::DW_AT_const_value)?.sdata_value()?))
                };
                Type::Enumeration(
                    size?.try_into().ok()?,
                    self.unit.children(entry).ok()?.iter().filter_map(value).collect(),
                )
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => Type::Record(
                size?,
                self.unit.children(entry).ok()?.iter().filter_map(|it| self.member(it, types)).collect(),
            ),
            _ => return None,
        })
    }

    /// OpenCL's vectors have members, as CUDA's do.
    fn vector(&mut self, entry: &Entry<'a>, types: &mut Vec<Type>) -> Option<Type> {
        let count = length(self.unit.children(entry).ok()?.first()?).filter(|&count| count <= 16)?;
        let named = |it: &Entry<'a>| self.unit.target(it, gimli::DW_AT_type);
        let unaliased = std::iter::successors(named(entry), named);
        let bytes =
            unaliased.take(DEPTH_LIMIT).find_map(|it| number(&it, gimli::DW_AT_byte_size)).filter(|&it| it <= 8)?;
        let ty = self.inner(entry, types);
        let name =
            |index: u64| if count <= 4 { ["x", "y", "z", "w"][index as usize].into() } else { format!("s{index:x}") };
        let member = |index| Member { name: Some(name(index)), ty, offset: index * bytes, bits: None };
        Some(Type::Record(count.next_power_of_two() * bytes, (0..count).map(member).collect()))
    }

    fn member(&mut self, entry: &Entry<'a>, types: &mut Vec<Type>) -> Option<Member> {
        [gimli::DW_TAG_member, gimli::DW_TAG_inheritance].contains(&entry.tag()).then_some(())?;
        // A static member has no place here.
        let location = entry.attr_value(gimli::DW_AT_data_member_location)?;
        let offset = location.udata_value().or_else(|| Some(self.unit.expression(&location)?.1))?;
        let bits = || {
            // DWARF 2 counts from the top of the field's word.
            let [bytes, above, width] = [gimli::DW_AT_byte_size, gimli::DW_AT_bit_offset, gimli::DW_AT_bit_size]
                .map(|name| number(entry, name).and_then(|number| u8::try_from(number).ok()));
            let end = bytes?.checked_mul(8)?.checked_sub(above?)?;
            Some(end.checked_sub(width?)?..end)
        };
        Some(Member { name: self.unit.name(entry), ty: self.inner(entry, types), offset, bits: bits() })
    }
}

fn push(types: &mut Vec<Type>, ty: Type) -> TypeId {
    types.push(ty);
    types.len() as TypeId - 1
}

fn base(entry: &Entry, bytes: u8) -> Option<Type> {
    let AttributeValue::Encoding(encoding) = entry.attr_value(gimli::DW_AT_encoding)? else { return None };
    Some(match encoding {
        gimli::DW_ATE_boolean => Type::Bool,
        gimli::DW_ATE_float => Type::Float(bytes),
        _ => Type::Integer { bytes, is_signed: [gimli::DW_ATE_signed, gimli::DW_ATE_signed_char].contains(&encoding) },
    })
}

fn address_class(pointer: &Entry) -> Option<u64> {
    match pointer.attr_value(gimli::DW_AT_address_class)? {
        AttributeValue::AddressClass(class) => Some(class.0),
        value => value.udata_value(),
    }
}

fn length(subrange: &Entry) -> Option<u64> {
    number(subrange, gimli::DW_AT_count).or_else(|| number(subrange, gimli::DW_AT_upper_bound)?.checked_add(1))
}
