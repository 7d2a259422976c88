//! Reads scopes and variables from the DWARF that a compiler puts in PTX.

use super::types::Types;
use super::{Place, Scope, Symbols, Variable};
use gimli::{AttributeValue, DwAt, EndianSlice, EntriesTreeNode, LittleEndian, Operation, Reader as _, UnitHeader};
use std::ops::Range;

pub(super) type Bytes<'a> = EndianSlice<'a, LittleEndian>;
pub(super) type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// Entries that lie or refer deeper than this are left out.
pub(super) const DEPTH_LIMIT: usize = 64;

/// One unit's debugging sections. Where PTX has a label or a variable, they have a number of the caller's choosing.
pub struct Sections<'a> {
    /// `.debug_info`.
    pub info: &'a [u8],
    /// `.debug_abbrev`.
    pub abbreviations: &'a [u8],
}

/// What became of those labels and variables in one kernel.
pub trait Placement {
    /// The code that was made of what lies between two labels.
    fn code(&self, from: u64, to: u64) -> Vec<Range<u32>>;
    /// Where a variable is, if the kernel has it.
    fn place(&self, symbol: u64) -> Option<Place>;
    /// The name of a numbered file.
    fn file(&self, number: u64) -> Option<String>;
}

/// A compilation unit, whose entries refer to each other.
pub(super) struct Unit<'a> {
    header: UnitHeader<Bytes<'a>>,
    abbreviations: gimli::Abbreviations,
}

impl<'a> Unit<'a> {
    /// Where an attribute of an entry refers to.
    pub fn target(&self, entry: &Entry<'a>, name: DwAt) -> Option<Entry<'a>> {
        let offset = match entry.attr_value(name)? {
            AttributeValue::UnitRef(offset) => offset,
            AttributeValue::DebugInfoRef(offset) => offset.to_unit_offset(&self.header)?,
            _ => return None,
        };
        self.header.entry(&self.abbreviations, offset).ok()
    }

    pub fn children(&self, entry: &Entry<'a>) -> gimli::Result<Vec<Entry<'a>>> {
        let mut tree = self.header.entries_tree(&self.abbreviations, Some(entry.offset()))?;
        let (mut children, mut found) = (tree.root()?.children(), Vec::new());
        while let Some(child) = children.next()? {
            found.push(child.entry().clone());
        }
        Ok(found)
    }

    /// The entry that has an attribute: this one, or the declaration that it completes.
    fn declaring(&self, entry: &Entry<'a>, name: DwAt) -> Option<Entry<'a>> {
        let origin = |entry: &Entry<'a>| {
            self.target(entry, gimli::DW_AT_abstract_origin).or_else(|| self.target(entry, gimli::DW_AT_specification))
        };
        std::iter::successors(Some(entry.clone()), origin).take(DEPTH_LIMIT).find(|it| it.attr_value(name).is_some())
    }

    pub fn name(&self, entry: &Entry<'a>) -> Option<String> {
        match self.declaring(entry, gimli::DW_AT_name)?.attr_value(gimli::DW_AT_name)? {
            AttributeValue::String(name) => Some(name.to_string_lossy().into_owned()),
            _ => None,
        }
    }

    /// The address that an expression starts from, if it has one, and the offset that it adds.
    pub fn expression(&self, value: &AttributeValue<Bytes<'a>>) -> Option<(Option<u64>, u64)> {
        let (mut bytes, mut address, mut offset) = (value.exprloc_value()?.0, None, 0u64);
        while !bytes.is_empty() {
            match Operation::parse(&mut bytes, self.header.encoding()).ok()? {
                Operation::Address { address: start } => address = Some(start),
                Operation::PlusConstant { value } => offset = offset.checked_add(value)?,
                _ => return None,
            }
        }
        Some((address, offset))
    }
}

pub(super) fn number(entry: &Entry, name: DwAt) -> Option<u64> {
    match entry.attr_value(name)? {
        AttributeValue::Addr(number) | AttributeValue::FileIndex(number) => Some(number),
        value => value.udata_value(),
    }
}

impl Symbols {
    /// Adds what one unit of PTX says of a kernel. Damage only loses what follows it, as the code runs without any.
    pub fn add_dwarf(&mut self, sections: &Sections, placement: &dyn Placement) {
        let abbreviations = gimli::DebugAbbrev::new(sections.abbreviations, LittleEndian);
        let mut headers = gimli::DebugInfo::new(sections.info, LittleEndian).units();
        while let Ok(Some(header)) = headers.next() {
            let Ok(abbreviations) = header.abbreviations(&abbreviations) else { return };
            let unit = Unit { header, abbreviations };
            let mut reader = Reader { unit: &unit, placement, types: Types::new(&unit), symbols: self };
            let tree = unit.header.entries_tree(&unit.abbreviations, None);
            if tree.and_then(|mut tree| reader.children(tree.root()?, None, 0)).is_err() {
                return;
            }
        }
    }
}

struct Reader<'r, 'a> {
    unit: &'r Unit<'a>,
    placement: &'r dyn Placement,
    types: Types<'r, 'a>,
    symbols: &'r mut Symbols,
}

impl<'a> Reader<'_, 'a> {
    /// `scope` is the index of the scope that they are in.
    fn children(&mut self, node: EntriesTreeNode<Bytes<'a>>, scope: Option<usize>, depth: usize) -> gimli::Result<()> {
        let mut children = node.children();
        while let Some(child) = children.next()?.filter(|_| depth < DEPTH_LIMIT) {
            match child.entry().tag() {
                gimli::DW_TAG_namespace => self.children(child, scope, depth + 1)?,
                gimli::DW_TAG_subprogram | gimli::DW_TAG_inlined_subroutine | gimli::DW_TAG_lexical_block => {
                    if let Some(inner) = self.scope(child.entry()) {
                        self.symbols.scopes.push(inner);
                        self.children(child, Some(self.symbols.scopes.len() - 1), depth + 1)?;
                    }
                }
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    match (self.variable(child.entry()), scope) {
                        (Some(variable), Some(scope)) => self.symbols.scopes[scope].variables.push(variable),
                        (Some(variable), None) if variable.place.is_some() => self.symbols.globals.push(variable),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `None` if the kernel has none of its code.
    fn scope(&self, entry: &Entry<'a>) -> Option<Scope> {
        let code = self.placement.code(number(entry, gimli::DW_AT_low_pc)?, number(entry, gimli::DW_AT_high_pc)?);
        let file = number(entry, gimli::DW_AT_call_file).and_then(|file| self.placement.file(file));
        let inlined_at = file.zip(number(entry, gimli::DW_AT_call_line).map(|line| line as u32));
        let function = (entry.tag() != gimli::DW_TAG_lexical_block).then(|| self.unit.name(entry).unwrap_or_default());
        // Such names are the implementation's, as are the functions behind `threadIdx`.
        let is_built_in = inlined_at.is_some() && function.as_ref().is_some_and(|name| name.starts_with("__"));
        (!code.is_empty() && !is_built_in).then_some(Scope { code, function, inlined_at, variables: Vec::new() })
    }

    fn variable(&mut self, entry: &Entry<'a>) -> Option<Variable> {
        let (name, typed) = (self.unit.name(entry)?, self.unit.declaring(entry, gimli::DW_AT_type)?);
        let ty = self.types.add(self.unit.target(&typed, gimli::DW_AT_type), &mut self.symbols.types);
        let location = entry.attr_value(gimli::DW_AT_location).and_then(|value| self.unit.expression(&value));
        let place = location.and_then(|(symbol, offset)| match self.placement.place(symbol?)? {
            Place::Stack(start) => Some(Place::Stack(start.checked_add(offset.try_into().ok()?)?)),
            place => Some(place).filter(|_| offset == 0),
        });
        Some(Variable { name, ty, place, is_parameter: entry.tag() == gimli::DW_TAG_formal_parameter })
    }
}
