//! From an ELF cubin to a [`Module`].

use super::file::{File, Section, Symbol};
use super::link::{Layout, Linker};
use super::{ANY_WIDTH_SECTION, DEBUG_SECTION, SYMBOL_CUDA_OBJECT, SYMBOL_SURFACE, SYMBOL_TEXTURE, info, lines};
use crate::debug::DebugInfo;
use crate::error::malformed;
use crate::limits::{self, Budget};
use crate::module::{Parsed, TESLA_HEADER_BYTES};
use crate::{
    ConstantBank, Data, Descriptor, Error, Function, Kernel, Module, Param, Relocation, Slot, SourceLine, Storage,
    Variable,
};
use object::elf::{STT_FUNC, STT_OBJECT};
use std::collections::HashMap;

pub(crate) fn read(bytes: &[u8]) -> Result<Parsed, Error> {
    let file = File::parse(bytes)?;
    let variables = declared_variables(&file)?;
    let mut reader = Reader::new(&file, &variables)?;
    let width = (!reader.by_name.contains_key(ANY_WIDTH_SECTION)).then_some(file.header.width);
    let mut module = Module::new(file.header.arch, width);
    module.variables = reader.initialised(variables)?;
    module.banks = reader.banks("", &reader.linker.pool.clone())?;
    for index in reader.linker.kernel_sections() {
        module.kernels.push(reader.kernel(index)?);
    }
    for index in reader.linker.unplaced_sections() {
        module.unlinked.push(reader.kernel(index)?);
    }
    let named = |kind| file.symbols.iter().filter(move |symbol| symbol.kind == kind).map(|symbol| symbol.name.into());
    module.textures = named(SYMBOL_TEXTURE).collect();
    module.surfaces = named(SYMBOL_SURFACE).collect();
    module.validate()?;
    Ok(Parsed { module, unresolved: reader.linker.unresolved })
}

/// The bank and the kernel (empty for the whole module) that `.nv.constantN[.KERNEL]` names.
fn bank_of<'a>(section: &Section<'a>) -> Option<(u8, &'a str)> {
    let rest = section.name.strip_prefix(".nv.constant")?;
    let (number, kernel) = rest.split_once('.').unwrap_or((rest, ""));
    Some((number.parse().ok()?, kernel))
}

/// Each variable with its symbol's index, as yet without contents.
fn declared_variables(file: &File) -> Result<Vec<(usize, Variable)>, Error> {
    let mut variables = Vec::new();
    for (index, symbol) in file.symbols.iter().enumerate() {
        if !matches!(symbol.kind, STT_OBJECT | SYMBOL_CUDA_OBJECT) || symbol.name.starts_with("$ADDRESS$") {
            continue;
        }
        let section = &file.sections[symbol.section];
        let storage = match bank_of(section) {
            Some((bank, "")) => Storage::Constant { bank, offset: narrow(symbol.value, symbol.name)? },
            None if section.name.starts_with(".nv.global") => Storage::Global {
                align: section.align.clamp(1, 4096).next_power_of_two() as u32,
                init: Data::default(),
            },
            _ => continue,
        };
        variables.push((index, Variable { name: symbol.name.to_owned(), size: symbol.size, storage }));
    }
    Ok(variables)
}

fn narrow(value: u64, what: &str) -> Result<u32, Error> {
    u32::try_from(value).map_err(|_| malformed!("`{what}` has an impossible size or address: {value:#x}"))
}

struct Reader<'a> {
    file: &'a File<'a>,
    linker: Linker<'a>,
    by_name: HashMap<&'a str, &'a Section<'a>>,
    /// The number and the section of each bank, by its kernel's name.
    banks: HashMap<&'a str, Vec<(u8, usize)>>,
    /// The function symbols in each section, with their indices.
    functions: HashMap<usize, Vec<(usize, &'a Symbol<'a>)>>,
    /// The stack that each function needs, by its symbol's index.
    stacks: HashMap<usize, u32>,
    lines: HashMap<usize, Vec<SourceLine>>,
    budget: Budget,
}

impl<'a> Reader<'a> {
    fn new(file: &'a File<'a>, variables: &[(usize, Variable)]) -> Result<Self, Error> {
        let mut reader = Self {
            file,
            linker: Linker::new(file, variables)?,
            by_name: file.sections.iter().map(|section| (section.name, section)).collect(),
            banks: HashMap::new(),
            functions: HashMap::new(),
            stacks: HashMap::new(),
            lines: lines::read(file),
            budget: Budget::new("the loaded module", limits::IMAGE_BYTES),
        };
        for (index, section) in file.sections.iter().enumerate() {
            if let Some((number, kernel)) = bank_of(section) {
                reader.banks.entry(kernel).or_default().push((number, index));
            }
        }
        for (index, symbol) in file.symbols.iter().enumerate().filter(|(_, symbol)| symbol.kind == STT_FUNC) {
            reader.functions.entry(symbol.section).or_default().push((index, symbol));
        }
        for record in reader.records(".nv.info")? {
            if let (info::FRAME_SIZE | info::STACK_SIZE, &[symbol, bytes]) = (record.attribute, &record.words[..]) {
                let stack = reader.stacks.entry(symbol as usize).or_default();
                *stack = bytes.max(*stack);
            }
        }
        Ok(reader)
    }

    fn records(&self, name: &str) -> Result<Vec<info::Record>, Error> {
        self.by_name.get(name).map_or(Ok(Vec::new()), |section| info::records(section))
    }

    fn size_of(&self, name: &str) -> Result<u32, Error> {
        self.by_name.get(name).map_or(Ok(0), |section| narrow(section.size, name))
    }

    /// Cuts each global variable's first contents out of its section.
    fn initialised(&mut self, variables: Vec<(usize, Variable)>) -> Result<Vec<Variable>, Error> {
        let mut sections: HashMap<usize, Data> = HashMap::new();
        let pool = self.linker.pool.clone();
        let mut done = Vec::new();
        for (index, mut variable) in variables {
            let symbol = &self.file.symbols[index];
            if let Storage::Global { init, .. } = &mut variable.storage
                && !self.file.sections[symbol.section].bytes.is_empty()
            {
                let whole = match sections.entry(symbol.section) {
                    std::collections::hash_map::Entry::Occupied(entry) => entry.into_mut(),
                    vacant => vacant.or_insert(self.linker.section(symbol.section, &pool)?),
                };
                *init = cut(whole, symbol).ok_or_else(|| malformed!("`{}` lies outside its section", symbol.name))?;
                self.budget.spend(init.footprint())?;
            }
            done.push(variable);
        }
        Ok(done)
    }

    fn banks(&mut self, kernel: &str, layout: &Layout) -> Result<Vec<ConstantBank>, Error> {
        let mut banks = Vec::new();
        for &(number, index) in self.banks.get(kernel).into_iter().flatten() {
            let section = &self.file.sections[index];
            limits::check(section.name, section.size, limits::BANK_BYTES)?;
            let mut data = self.linker.section(index, layout)?;
            data.bytes.resize(section.size as usize, 0);
            self.budget.spend(data.footprint())?;
            // A kernel's bank 0 only reserves room for what each launch supplies.
            let blank = data.relocations.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
            if !(number == 0 && !kernel.is_empty() && blank) {
                banks.push(ConstantBank { number, data });
            }
        }
        banks.sort_by_key(|bank| bank.number);
        Ok(banks)
    }

    fn kernel(&mut self, index: usize) -> Result<Kernel, Error> {
        let section = &self.file.sections[index];
        let name = &section.name[".text.".len()..];
        let (code, layout) = self.linker.kernel(index)?;
        self.budget.spend(code.footprint())?;
        let parts = || layout.keys().map(|&part| &self.file.sections[part]);
        let own_symbols = self.functions.get(&index).into_iter().flatten().filter(|(_, symbol)| symbol.value == 0);
        let stack = own_symbols.filter_map(|(symbol, _)| self.stacks.get(symbol).copied()).max().unwrap_or(0);
        let mut kernel = Kernel {
            name: name.to_owned(),
            code,
            registers: parts().map(|part| part.info >> 24).max().unwrap_or(0),
            barriers: parts().map(|part| (part.flags >> 20 & 0x7f) as u32).max().unwrap_or(0),
            shared_bytes: self.size_of(&format!(".nv.shared.{name}"))?,
            local_bytes: self.size_of(&format!(".nv.local.{name}"))?,
            stack_bytes: (stack != u32::MAX).then_some(stack),
            banks: self.banks(name, &layout)?,
            ..Kernel::default()
        };
        self.describe(&mut kernel)?;
        self.add_debug_info(&mut kernel, &layout)?;
        if self.file.header.arch.is_tesla() {
            let least = TESLA_HEADER_BYTES.saturating_add(kernel.param_bytes().unwrap_or(0));
            kernel.shared_bytes = kernel.shared_bytes.max(least);
        }
        Ok(kernel)
    }

    fn image_symbol(&mut self, index: u32, kernel: &Kernel) -> Result<&'a Symbol<'a>, Error> {
        let symbol = self.file.symbols.get(index as usize);
        let symbol = symbol.ok_or_else(|| malformed!("a texture of `{}` has no symbol", kernel.name))?;
        self.budget.spend(symbol.name.len())?;
        Ok(symbol)
    }

    fn add_slot(&mut self, kernel: &mut Kernel, symbol: u32, slot: u32) -> Result<(), Error> {
        let symbol = self.image_symbol(symbol, kernel)?;
        let slot = Slot { slot, name: symbol.name.to_owned() };
        match symbol.kind {
            SYMBOL_TEXTURE => kernel.textures.push(slot),
            SYMBOL_SURFACE => kernel.surfaces.push(slot),
            _ => {}
        }
        Ok(())
    }

    /// Fills in what the kernel's `.nv.info` section says.
    fn describe(&mut self, kernel: &mut Kernel) -> Result<(), Error> {
        let mut params = Vec::new();
        let mut has_offsets = false;
        for record in self.records(&format!(".nv.info.{}", kernel.name))? {
            match (record.attribute, &record.words[..]) {
                (info::PARAM, &[_, place, size]) => {
                    params.push((place & 0xffff, Param { offset: place >> 16, size: size >> 18 }));
                }
                (info::SHARED_PARAM_OFFSETS | info::CONSTANT_PARAM_OFFSETS, _) => has_offsets = true,
                (info::MAX_THREADS, &[x, y, z]) => kernel.max_threads = Some(x.saturating_mul(y).saturating_mul(z)),
                (info::REQUIRED_BLOCK, &[x, y, z]) => kernel.required_block = Some([x, y, z]),
                (info::IMAGE_DESCRIPTOR, &[symbol, place, words]) => {
                    let name = self.image_symbol(symbol, kernel)?.name.to_owned();
                    kernel.descriptors.push(Descriptor { name, offset: place as u16, words });
                }
                (info::IMAGE_SLOT, &[symbol, slot]) => self.add_slot(kernel, symbol, slot)?,
                _ => {}
            }
        }
        let driver_bank = self.by_name.get(format!(".nv.constant0.{}", kernel.name).as_str()).copied();
        for request in driver_bank.iter().flat_map(|bank| &bank.relocations).filter(|raw| raw.is_slot()) {
            self.add_slot(kernel, request.symbol as u32, narrow(request.offset / 4, "a texture's handle")?)?;
        }
        kernel.textures.sort_by_key(|texture| texture.slot);
        kernel.surfaces.sort_by_key(|surface| surface.slot);
        params.sort_by_key(|&(ordinal, _)| ordinal);
        // Offsets alone can't tell a parameter's size from the padding after it.
        let described = !params.is_empty() || !has_offsets;
        kernel.params = described.then(|| params.into_iter().map(|(_, param)| param).collect());
        Ok(())
    }

    fn add_debug_info(&mut self, kernel: &mut Kernel, layout: &Layout) -> Result<(), Error> {
        if let Some(section) = self.by_name.get(format!("{DEBUG_SECTION}{}", kernel.name).as_str()) {
            self.budget.spend(section.bytes.len())?;
            kernel.debug = DebugInfo::from_bytes(section.bytes);
        }
        let private_prefix = format!("${}$", kernel.name);
        for (part, &start) in layout {
            let length = self.file.sections[*part].bytes.len() as u64;
            for (_, symbol) in self.functions.get(part).into_iter().flatten() {
                if symbol.name != kernel.name && symbol.value < length {
                    self.budget.spend(size_of::<Function>() + symbol.name.len())?;
                    let name = symbol.name.strip_prefix(&private_prefix).unwrap_or(symbol.name).to_owned();
                    kernel.functions.push(Function { name, address: start + symbol.value as u32 });
                }
            }
            let lines = self.lines.get(part).map_or(&[][..], Vec::as_slice);
            self.budget.spend(size_of_val(lines))?;
            kernel.lines.extend(lines.iter().map(|line| SourceLine { address: start + line.address, ..line.clone() }));
        }
        kernel.functions.sort_by_key(|function| function.address);
        kernel.lines.sort_by_key(|line| line.address);
        Ok(())
    }
}

fn cut(whole: &Data, symbol: &Symbol) -> Option<Data> {
    let start = u32::try_from(symbol.value).ok()?;
    let end = start.checked_add(symbol.size.try_into().ok()?)?;
    let bytes = whole.bytes.get(start as usize..end as usize)?.to_vec();
    let from = &whole.relocations[whole.relocations.partition_point(|relocation| relocation.offset < start)..];
    let inside = from.iter().take_while(|relocation| relocation.offset < end);
    let relocations = inside.map(|relocation| Relocation { offset: relocation.offset - start, ..relocation.clone() });
    Some(Data { bytes, relocations: relocations.collect() })
}
