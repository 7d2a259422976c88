//! Resolves a cubin's relocations, and gives each kernel a copy of the functions that it calls.
//!
//! Whole-program code has those copies already. Separately compiled code keeps each function in a section of its own.

use super::file::{File, RawRelocation, Symbol};
use super::{RELOCATIONS, SYMBOL_IS_ENTRY};
use crate::error::malformed;
use crate::{Data, Error, Relocation, Storage, Target, Variable, limits};
use object::elf::{STT_FUNC, STT_SECTION};
use std::collections::{BTreeMap, BTreeSet, HashMap};

const FERMI_NOP: u64 = 0x4000_0000_0000_1de4;

/// Where each code section lies in one kernel, by the section's index.
pub(super) type Layout = BTreeMap<usize, u32>;

impl RawRelocation {
    /// Whether it asks the driver for a texture's handle or a surface's descriptor, as Kepler's code does in bank 0.
    pub(super) fn is_slot(&self) -> bool {
        matches!(self.kind, 6 | 8 | 9)
    }
}

pub(super) struct Linker<'a> {
    file: &'a File<'a>,
    /// The index in the module of each symbol that is a variable.
    variables: HashMap<usize, usize>,
    /// The constant variables' offsets, by their index in the module.
    constant_offsets: HashMap<usize, u32>,
    /// Global variables by section and start, for relocations that name only a section.
    by_place: BTreeMap<(usize, u64), usize>,
    kernel_sections: BTreeSet<usize>,
    placed: BTreeSet<usize>,
    /// Functions that pointers may reach. A pointer means the same in every kernel, so they lie past the longest.
    pub pool: Layout,
    /// The first thing that only NVIDIA's linker could resolve.
    pub unresolved: Option<String>,
}

impl<'a> Linker<'a> {
    /// `variables` are the module's, each with its symbol's index.
    pub fn new(file: &'a File<'a>, variables: &[(usize, Variable)]) -> Result<Self, Error> {
        let entries = file.symbols.iter().filter(|symbol| symbol.other & SYMBOL_IS_ENTRY != 0);
        let mut linker = Self {
            file,
            variables: HashMap::new(),
            constant_offsets: HashMap::new(),
            by_place: BTreeMap::new(),
            kernel_sections: entries.map(|symbol| symbol.section).filter(|&index| is_code(file, index)).collect(),
            placed: BTreeSet::new(),
            pool: Layout::new(),
            unresolved: None,
        };
        for (index, (symbol, variable)) in variables.iter().enumerate() {
            linker.variables.insert(*symbol, index);
            if let Storage::Constant { offset, .. } = variable.storage {
                linker.constant_offsets.insert(index, offset);
            }
            linker.by_place.insert((file.symbols[*symbol].section, file.symbols[*symbol].value), index);
        }
        let longest = linker.kernel_sections.iter().map(|&index| file.sections[index].size).max().unwrap_or(0);
        linker.pool = linker.extend(Layout::new(), longest, linker.pointed_to())?;
        Ok(linker)
    }

    /// The code sections of the kernels.
    pub fn kernel_sections(&self) -> Vec<usize> {
        self.kernel_sections.iter().copied().collect()
    }

    /// The code sections that no kernel has had a copy of so far.
    pub fn unplaced_sections(&self) -> Vec<usize> {
        (0..self.file.sections.len())
            .filter(|index| is_code(self.file, *index) && !self.placed.contains(index))
            .collect()
    }

    fn function_section(&self, relocation: &RawRelocation) -> Option<usize> {
        let index = self.file.symbols[relocation.symbol].section;
        (is_code(self.file, index) && !self.kernel_sections.contains(&index)).then_some(index)
    }

    /// The sections of functions that something other than a call refers to.
    fn pointed_to(&self) -> Vec<usize> {
        let is_call = |bytes: &[u8], relocation: &RawRelocation| {
            // JCAL, by its opcode's two ends.
            let word = bytes.get(relocation.offset as usize..).and_then(|rest| rest.first_chunk::<8>());
            word.is_some_and(|word| word[0] & 0xf == 7 && word[7] >> 3 == 2)
        };
        let mut found = Vec::new();
        for section in &self.file.sections {
            let is_data = section.name.starts_with(".nv.constant") || section.name.starts_with(".nv.global");
            let pointers = section.relocations.iter().filter(|relocation| {
                is_data || (section.name.starts_with(".text") && !is_call(section.bytes, relocation))
            });
            found.extend(pointers.filter_map(|relocation| self.function_section(relocation)));
        }
        found
    }

    /// Places `pending` and all that they call from `end` on, unless `layout` has them.
    fn extend(&self, mut layout: Layout, mut end: u64, mut pending: Vec<usize>) -> Result<Layout, Error> {
        while let Some(index) = pending.pop() {
            if layout.contains_key(&index) {
                continue;
            }
            let section = &self.file.sections[index];
            limits::check("a kernel's code", end, limits::CODE_BYTES)?;
            let start = end.next_multiple_of(8);
            end = start + section.bytes.len() as u64;
            layout.insert(index, start as u32);
            pending.extend(section.relocations.iter().filter_map(|relocation| self.function_section(relocation)));
        }
        Ok(layout)
    }

    /// The code of the kernel or function in section `index`, and where its parts lie.
    pub fn kernel(&mut self, index: usize) -> Result<(Data, Layout), Error> {
        let sections = &self.file.sections;
        let mut layout = if self.kernel_sections.contains(&index) { self.pool.clone() } else { Layout::new() };
        layout.insert(index, 0);
        let end = |layout: &Layout| {
            layout.iter().map(|(&index, &start)| start as usize + sections[index].bytes.len()).max().unwrap_or(0)
        };
        let callees = sections[index].relocations.iter().filter_map(|relocation| self.function_section(relocation));
        let own_end = end(&layout) as u64;
        let layout = self.extend(layout, own_end, callees.collect())?;
        limits::check("a kernel's code", end(&layout) as u64, limits::CODE_BYTES)?;
        let mut code = Data::from(FERMI_NOP.to_le_bytes().into_iter().cycle().take(end(&layout)).collect::<Vec<_>>());
        for (&part, &start) in &layout {
            self.placed.insert(part);
            let data = self.section(part, &layout)?;
            code.bytes[start as usize..][..data.bytes.len()].copy_from_slice(&data.bytes);
            let moved = |relocation: Relocation| Relocation { offset: relocation.offset + start, ..relocation };
            code.relocations.extend(data.relocations.into_iter().map(moved));
        }
        code.relocations.sort_by_key(|relocation| relocation.offset);
        Ok((code, layout))
    }

    /// A section's bytes, with the addresses of functions and constants filled in.
    pub fn section(&mut self, index: usize, layout: &Layout) -> Result<Data, Error> {
        let section = &self.file.sections[index];
        let mut data = Data::from(section.bytes.to_vec());
        for raw in section.relocations.iter().filter(|raw| !raw.is_slot()) {
            let symbol = &self.file.symbols[raw.symbol];
            let Some(&(_, kind)) = RELOCATIONS.iter().find(|(number, _)| *number == raw.kind) else {
                self.unresolved
                    .get_or_insert_with(|| format!("a relocation of type {} to `{}`", raw.kind, symbol.name));
                continue;
            };
            if raw.offset.saturating_add(kind.span() as u64) > data.bytes.len() as u64 {
                return Err(malformed!("a relocation at {:#x} lies outside {}", raw.offset, section.name));
            }
            let offset = raw.offset as u32;
            let (target, addend) = self.resolve(raw, symbol, layout);
            kind.apply(&mut data.bytes, offset, addend);
            data.relocations.extend(target.map(|target| Relocation { offset, kind, target }));
        }
        data.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(data)
    }

    /// What is left for the device to supply, and the part that is known now.
    fn resolve(&mut self, raw: &RawRelocation, symbol: &Symbol, layout: &Layout) -> (Option<Target>, u64) {
        let address = symbol.value.wrapping_add(raw.addend);
        let variable = self.variables.get(&raw.symbol).map(|&index| (index, raw.addend)).or_else(|| {
            let mut before = self.by_place.range((symbol.section, 0)..=(symbol.section, address));
            let (&(_, start), &index) = before.next_back().filter(|_| symbol.kind == STT_SECTION)?;
            Some((index, address - start))
        });
        if let Some((index, addend)) = variable {
            // Types 3 and 4 ask for a generic address, and the others for a constant's address in its bank.
            return match self.constant_offsets.get(&index) {
                Some(&offset) if !matches!(raw.kind, 3 | 4) => (None, addend.wrapping_add(offset.into())),
                _ => (Some(Target::Variable(index)), addend),
            };
        }
        if is_code(self.file, symbol.section) {
            return (None, address.wrapping_add(layout.get(&symbol.section).copied().unwrap_or(0).into()));
        }
        if symbol.section == 0 && symbol.kind == STT_FUNC {
            return (Some(Target::Function(symbol.name.to_owned())), raw.addend);
        }
        self.unresolved.get_or_insert_with(|| format!("a reference to `{}`, which it doesn't define", symbol.name));
        (None, 0)
    }
}

fn is_code(file: &File, index: usize) -> bool {
    file.sections[index].name.starts_with(".text.")
}
