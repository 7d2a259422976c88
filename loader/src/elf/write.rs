//! From a [`Module`] to an ELF cubin.

use super::emit::{Section, Symbol, Tables};
use super::{
    ANY_WIDTH_SECTION, DEBUG_SECTION, RELOCATIONS, SYMBOL_IS_ENTRY, SYMBOL_SURFACE, SYMBOL_TEXTURE, info, lines,
};
use crate::{ConstantBank, Data, Error, Kernel, Module, PointerWidth, RelocationKind, Storage, Target, limits};
use object::elf::{SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, SHT_LOPROC, SHT_NOBITS, SHT_PROGBITS, STT_FUNC, STT_OBJECT};
use std::collections::{HashMap, HashSet};

const READ_ONLY: u64 = SHF_ALLOC as u64;
const WRITABLE: u64 = (SHF_ALLOC | SHF_WRITE) as u64;
/// The bits that NVIDIA's assembler sets below a parameter's size.
const PARAM_FLAGS: u32 = 0x1f000;

pub(crate) fn write(module: &Module) -> Result<Vec<u8>, Error> {
    let width = module.pointer_width.unwrap_or(PointerWidth::Bits32);
    let mut writer = Writer {
        tables: Tables::default(),
        variables: Vec::new(),
        constants: HashSet::new(),
        undefined: HashMap::new(),
        module_info: Vec::new(),
        lines: Section { name: ".debug_line".into(), kind: SHT_PROGBITS, ..Section::default() },
        width,
    };
    writer.module_data(module)?;
    for kernel in &module.kernels {
        writer.kernel(kernel, SYMBOL_IS_ENTRY);
    }
    for function in &module.unlinked {
        writer.kernel(function, 0);
    }
    let Writer { mut tables, module_info, lines, .. } = writer;
    tables.add_section(Section { name: ".nv.info".into(), kind: SHT_LOPROC, bytes: module_info, ..Section::default() });
    if !lines.bytes.is_empty() {
        tables.add_section(lines);
    }
    if module.pointer_width.is_none() {
        tables.add_section(Section { name: ANY_WIDTH_SECTION.into(), kind: SHT_PROGBITS, ..Section::default() });
    }
    tables.emit(module.arch, width)
}

struct Writer<'a> {
    tables: Tables,
    /// The symbol of each of the module's variables.
    variables: Vec<u32>,
    /// Those of them that are in constant banks.
    constants: HashSet<u32>,
    /// The symbols of textures, surfaces and the driver's functions, by kind and name.
    undefined: HashMap<(u8, &'a str), u32>,
    module_info: Vec<u8>,
    lines: Section,
    width: PointerWidth,
}

impl<'a> Writer<'a> {
    fn section(&mut self, name: String, kind: u32, flags: u64, size: u64) -> u32 {
        self.tables.add_section(Section {
            name,
            kind,
            flags,
            size,
            align: if kind == SHT_PROGBITS && flags != WRITABLE { 4 } else { 1 },
            ..Section::default()
        })
    }

    fn undefined(&mut self, kind: u8, name: &'a str) -> u32 {
        let add = || self.tables.add_symbol(Symbol { name: name.into(), kind, ..Symbol::default() });
        *self.undefined.entry((kind, name)).or_insert_with(add)
    }

    /// Puts `data` at `start` in a section.
    fn fill(&mut self, section: u32, start: u64, data: &'a Data) {
        for relocation in &data.relocations {
            let symbol = match &relocation.target {
                Target::Variable(index) => self.variables[*index],
                Target::Function(name) => self.undefined(STT_FUNC, name),
            };
            let number = match relocation.kind {
                // The plain types would ask for a constant's address in its bank.
                RelocationKind::Address32 if self.constants.contains(&symbol) => 3,
                RelocationKind::Address64 if self.constants.contains(&symbol) => 4,
                kind => relocation_number(kind),
            };
            let entry = (start as u32 + relocation.offset, number, symbol);
            self.tables.section(section).relocations.push(entry);
        }
        let bytes = &mut self.tables.section(section).bytes;
        let end = start as usize + data.bytes.len();
        bytes.resize(bytes.len().max(end), 0);
        bytes[start as usize..end].copy_from_slice(&data.bytes);
    }

    fn bank_section(&mut self, bank: &ConstantBank, suffix: &str) -> u32 {
        self.section(format!(".nv.constant{}{suffix}", bank.number), SHT_PROGBITS, READ_ONLY, 0)
    }

    fn module_data(&mut self, module: &'a Module) -> Result<(), Error> {
        let banks: HashMap<u8, u32> =
            module.banks.iter().map(|bank| (bank.number, self.bank_section(bank, ""))).collect();
        let blank = self.section(".nv.global".into(), SHT_NOBITS, WRITABLE, 0);
        let filled = self.section(".nv.global.init".into(), SHT_PROGBITS, WRITABLE, 0);
        let mut contents: Vec<_> = module.banks.iter().map(|bank| (banks[&bank.number], 0, &bank.data)).collect();
        for variable in &module.variables {
            let (section, value) = match &variable.storage {
                Storage::Constant { bank, offset } => (banks[bank], u64::from(*offset)),
                Storage::Global { align, init } if init.bytes.is_empty() => {
                    (blank, self.allot(blank, *align, variable.size))
                }
                Storage::Global { align, init } => {
                    let start = self.allot(filled, *align, variable.size);
                    contents.push((filled, start, init));
                    (filled, start)
                }
            };
            let (name, size) = (variable.name.clone(), variable.size);
            self.variables.push(self.tables.add_symbol(Symbol {
                name,
                kind: STT_OBJECT,
                other: 0,
                section,
                value,
                size,
            }));
        }
        let symbols = module.variables.iter().zip(&self.variables);
        let constants = symbols.filter(|(variable, _)| matches!(variable.storage, Storage::Constant { .. }));
        self.constants = constants.map(|(_, &symbol)| symbol).collect();
        limits::check("the total of the variables", self.tables.section(blank).size, u32::MAX.into())?;
        let filled = self.tables.section(filled);
        limits::check("the total of the initialised variables", filled.size, limits::IMAGE_BYTES)?;
        filled.bytes.resize(filled.size as usize, 0);
        for (section, start, data) in contents {
            self.fill(section, start, data);
        }
        for (kind, names) in [(SYMBOL_TEXTURE, &module.textures), (SYMBOL_SURFACE, &module.surfaces)] {
            for name in names {
                self.undefined(kind, name);
            }
        }
        Ok(())
    }

    /// Makes room for a variable at the end of a section.
    fn allot(&mut self, section: u32, align: u32, size: u64) -> u64 {
        let section = self.tables.section(section);
        let start = section.size.next_multiple_of(align.into());
        section.align = section.align.max(align.into());
        section.size = start + size;
        start
    }

    fn kernel(&mut self, kernel: &'a Kernel, other: u8) {
        let name = &kernel.name;
        let flags = READ_ONLY | u64::from(SHF_EXECINSTR) | u64::from(kernel.barriers) << 20;
        let section = self.section(format!(".text.{name}"), SHT_PROGBITS, flags, 0);
        let size = kernel.code.bytes.len() as u64;
        let symbol =
            self.tables.add_symbol(Symbol { name: name.clone(), kind: STT_FUNC, other, section, value: 0, size });
        self.tables.section(section).info = kernel.registers << 24 | symbol;
        self.fill(section, 0, &kernel.code);
        for function in &kernel.functions {
            let (name, value) = (format!("${name}${}", function.name), function.address.into());
            self.tables.add_symbol(Symbol { name, kind: STT_FUNC, section, value, ..Symbol::default() });
        }
        for bank in &kernel.banks {
            let section = self.bank_section(bank, &format!(".{name}"));
            self.fill(section, 0, &bank.data);
        }
        for (space, size) in [("shared", kernel.shared_bytes), ("local", kernel.local_bytes)] {
            if size != 0 {
                self.section(format!(".nv.{space}.{name}"), SHT_NOBITS, WRITABLE, size.into());
            }
        }
        let (name, bytes) = (format!(".nv.info.{name}"), self.records(kernel));
        self.tables.add_section(Section { name, kind: SHT_LOPROC, info: section, bytes, ..Section::default() });
        info::append(&mut self.module_info, info::STACK_SIZE, &[symbol, kernel.stack_bytes.unwrap_or(u32::MAX)]);
        if let Some(bytes) = kernel.debug.to_bytes() {
            let name = format!("{DEBUG_SECTION}{}", kernel.name);
            self.tables.add_section(Section { name, kind: SHT_PROGBITS, bytes, ..Section::default() });
        }
        if !kernel.lines.is_empty() {
            let start = lines::append(&mut self.lines.bytes, kernel, self.width);
            let kind =
                if self.width == PointerWidth::Bits64 { RelocationKind::Address64 } else { RelocationKind::Address32 };
            self.lines.relocations.push((start, relocation_number(kind), symbol));
        }
    }

    fn records(&mut self, kernel: &'a Kernel) -> Vec<u8> {
        let mut bytes = Vec::new();
        if kernel.params.is_none() {
            // Offsets without sizes are how a cubin leaves its parameters undescribed.
            info::append(&mut bytes, info::CONSTANT_PARAM_OFFSETS, &[]);
        }
        for (param, ordinal) in kernel.params.iter().flatten().zip(0..) {
            info::append(&mut bytes, info::PARAM, &[0, param.offset << 16 | ordinal, param.size << 18 | PARAM_FLAGS]);
        }
        if let Some(threads) = kernel.max_threads {
            info::append(&mut bytes, info::MAX_THREADS, &[threads, 1, 1]);
        }
        if let Some(block) = kernel.required_block {
            info::append(&mut bytes, info::REQUIRED_BLOCK, &block);
        }
        for (kind, slots) in [(SYMBOL_TEXTURE, &kernel.textures), (SYMBOL_SURFACE, &kernel.surfaces)] {
            for slot in slots {
                info::append(&mut bytes, info::IMAGE_SLOT, &[self.undefined(kind, &slot.name), slot.slot]);
            }
        }
        for descriptor in &kernel.descriptors {
            let is_surface = self.undefined.contains_key(&(SYMBOL_SURFACE, descriptor.name.as_str()));
            let symbol = self.undefined(if is_surface { SYMBOL_SURFACE } else { SYMBOL_TEXTURE }, &descriptor.name);
            let place = 0xffff << 16 | u32::from(descriptor.offset);
            info::append(&mut bytes, info::IMAGE_DESCRIPTOR, &[symbol, place, descriptor.words]);
        }
        bytes
    }
}

fn relocation_number(kind: RelocationKind) -> u32 {
    RELOCATIONS.iter().find(|&&(_, found)| found == kind).map_or(0, |&(number, _)| number)
}
