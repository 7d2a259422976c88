//! The functions and source lines of a program for the host, by address.

use crate::names;
use gimli::{EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind};
use std::ops::Range;

/// An executable or a shared library.
pub struct HostFile<'a> {
    /// The address that it was linked to start at.
    start: u64,
    functions: Vec<(Range<u64>, &'a str)>,
    lines: Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>,
}

/// A function that was running, inlined or not.
pub struct HostCall {
    /// Its name, without parameters.
    pub function: String,
    /// The file and the line that it was at.
    pub line: Option<(String, u32)>,
}

impl<'a> HostFile<'a> {
    /// `None` if it can't be read.
    pub fn parse(bytes: &'a [u8]) -> Option<HostFile<'a>> {
        let file = object::File::parse(bytes).ok()?;
        let section = |id: gimli::SectionId| {
            let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, gimli::Error>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
        };
        let functions = file.symbols().chain(file.dynamic_symbols()).filter(|it| it.kind() == SymbolKind::Text);
        let functions =
            functions.filter_map(|it| Some((it.address()..it.address().checked_add(it.size())?, it.name().ok()?)));
        Some(HostFile {
            start: file.segments().map(|segment| segment.address()).min()?,
            functions: functions.collect(),
            lines: gimli::Dwarf::load(section).and_then(addr2line::Context::from_dwarf).ok(),
        })
    }

    /// The calls at so many bytes from where the file was loaded, innermost first. There are none if it has no symbols.
    pub fn calls_at(&self, offset: u64) -> Vec<HostCall> {
        let address = self.start.wrapping_add(offset);
        let symbol =
            self.functions.iter().find(|(code, _)| code.contains(&address)).map(|(_, name)| names::short_name(name));
        let mut calls = Vec::new();
        let mut frames = self.lines.as_ref().and_then(|lines| lines.find_frames(address).skip_all_loads().ok());
        while let Some(frame) = frames.as_mut().and_then(|frames| frames.next().ok()?) {
            let function = frame.function.and_then(|it| Some(names::short_name(&it.raw_name().ok()?)));
            let line = frame.location.and_then(|it| Some((it.file?.to_owned(), it.line?)));
            calls.push(HostCall { function: function.or_else(|| symbol.clone()).unwrap_or_default(), line });
        }
        calls.extend(symbol.filter(|_| calls.is_empty()).map(|function| HostCall { function, line: None }));
        calls
    }
}
