//! Source lines, and what else a unit has for debuggers.

use super::Program;
use crate::ir::LineId;
use crate::syntax::{self, Name};
use ahash::AHashMap;
use std::sync::Arc;

/// Where in a function's text an instruction is. DWARF gives each scope as two labels, and blocks may be moved, so
/// an instruction's line carries this along. In a unit with no DWARF it is always the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stretch {
    /// The place in the text of the last label before it.
    pub label: u32,
    /// Whether it comes after the code that stores the parameters.
    pub is_in_body: bool,
}

pub struct Line {
    pub file: Arc<str>,
    pub number: u32,
    pub stretch: Stretch,
}

/// A unit's description of its scopes and variables.
pub struct Dwarf<'a> {
    pub info: Vec<u8>,
    pub abbreviations: Vec<u8>,
    /// The labels and the variables that it refers to, by number.
    pub names: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Lines<'a> {
    all: Vec<Line>,
    ids: AHashMap<(u32, u64, u32, Stretch), LineId>,
    dwarf: AHashMap<u32, Dwarf<'a>>,
    /// The place in the text of each label of a unit with DWARF.
    labels: AHashMap<(u32, &'a str), u32>,
}

impl<'a> Program<'a> {
    /// Only unoptimised code keeps its variables where DWARF says. Damage only loses it, as the code runs without.
    pub(super) fn read_dwarf(&mut self, unit: usize) {
        let (mut names, text, sections) = (Vec::new(), self.sources[unit].text, &self.units[unit].sections);
        let mut read = |name| syntax::parse_section(text, *sections.get(name)?, &mut names).ok();
        let is_wanted = self.options.lines && !self.options.optimize;
        if let Some((info, abbreviations)) = is_wanted.then(|| read("debug_info").zip(read("debug_abbrev"))).flatten() {
            self.lines.dwarf.insert(unit as u32, Dwarf { info, abbreviations, names });
        }
    }

    pub fn dwarf(&self, unit: u32) -> Option<&Dwarf<'a>> {
        self.lines.dwarf.get(&unit)
    }

    pub fn note_label(&mut self, name: Name<'a>) {
        if self.dwarf(name.at.unit).is_some() {
            self.lines.labels.insert((name.at.unit, name.text), name.at.offset);
        }
    }

    /// A label's place in the text, if its function has been lowered.
    pub fn label(&self, unit: u32, name: &str) -> Option<u32> {
        self.lines.labels.get(&(unit, name)).copied()
    }

    pub fn file(&self, unit: u32, number: u64) -> Option<&str> {
        self.units[unit as usize].files.get(&number).map(String::as_str)
    }

    /// The number of a line that a `.loc` names, if its file is known and lines are wanted.
    pub fn line_id(&mut self, unit: u32, file: u64, number: u32, stretch: Stretch) -> Option<LineId> {
        let stretch = if self.dwarf(unit).is_some() { stretch } else { Stretch::default() };
        let name = self.units[unit as usize].files.get(&file).filter(|_| self.options.lines && number != 0)?;
        // `threadIdx.x` is a function in a header of clang's, which is no part of what the user wrote.
        (!name.ends_with("__clang_cuda_builtin_vars.h")).then_some(())?;
        Some(*self.lines.ids.entry((unit, file, number, stretch)).or_insert_with(|| {
            self.lines.all.push(Line { file: name.as_str().into(), number, stretch });
            LineId(self.lines.all.len() as u32 - 1)
        }))
    }

    pub fn line(&self, id: LineId) -> &Line {
        &self.lines.all[id.0 as usize]
    }
}
