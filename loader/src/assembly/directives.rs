//! The assembler's directives.

use super::RELOCATION_NAMES;
use super::code::Draft;
use super::operands::{Operands, Result, integer, mistake};
use super::read::{Assembler, Destination};
use crate::{Data, Descriptor, Function, Param, PointerWidth, Slot, SourceLine, Storage, Target, Variable, limits};

/// The most that a cubin can say of each.
const MAX_PARAM_SIZE: u64 = (1 << 14) - 1;
const MAX_PARAM_OFFSET: u64 = (1 << 16) - 1;
const MAX_REGISTERS: u64 = 255;
const MAX_BARRIERS: u64 = 127;
const MAX_BANK: u64 = 31;
const MAX_ALIGN: u64 = 4096;
const DEFAULT_ALIGN: u64 = 16;

const DIRECTIVES: [&str; 27] = [
    ".pointers",
    ".global",
    ".bank",
    ".constant",
    ".texture",
    ".surface",
    ".descriptor",
    ".kernel",
    ".unlinked",
    ".params",
    ".registers",
    ".barriers",
    ".shared",
    ".local",
    ".stack",
    ".max_threads",
    ".required_block",
    ".function",
    ".line",
    ".relocate",
    ".byte",
    ".word",
    ".quad",
    ".float",
    ".double",
    ".string",
    ".zero",
];

impl<'a> Assembler<'a> {
    pub(super) fn directive(&mut self, name: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        match name {
            ".arch" => {
                return mistake(name, "a second image starts here; `warplift disasm --image N` prints only one");
            }
            ".pointers" => self.pointers(operands)?,
            ".global" => self.global(operands)?,
            ".bank" => {
                self.destination = Destination::Bank(operands.number(MAX_BANK)? as u8);
                self.data(name)?;
            }
            ".constant" => self.constant(name, operands)?,
            ".texture" | ".surface" => self.reference(name, operands)?,
            ".descriptor" => self.descriptor(name, operands)?,
            ".kernel" | ".unlinked" => self.kernel(name, operands)?,
            ".params" => self.draft(name)?.kernel.params = Some(params(operands)?),
            ".registers" => self.draft(name)?.stated_registers = Some(operands.number(MAX_REGISTERS)? as u32),
            ".barriers" => self.draft(name)?.kernel.barriers = operands.number(MAX_BARRIERS)? as u32,
            ".shared" => self.draft(name)?.kernel.shared_bytes = operands.u32()?,
            ".local" => self.draft(name)?.kernel.local_bytes = operands.u32()?,
            ".stack" if operands.take("recursive") => self.draft(name)?.kernel.stack_bytes = None,
            ".stack" => self.draft(name)?.kernel.stack_bytes = Some(operands.number(u64::from(u32::MAX - 1))? as u32),
            ".max_threads" => self.draft(name)?.kernel.max_threads = Some(operands.u32()?),
            ".required_block" => {
                self.draft(name)?.kernel.required_block = Some([operands.u32()?, operands.u32()?, operands.u32()?]);
            }
            ".function" => self.function(name, operands)?,
            ".line" => self.source_line(name, operands)?,
            ".relocate" => self.relocate(name, operands)?,
            ".byte" | ".word" | ".quad" | ".float" | ".double" | ".string" | ".zero" => self.values(name, operands)?,
            _ => return mistake(name, unknown_directive(name)),
        }
        Ok(())
    }

    fn pointers(&mut self, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let word = operands.word();
        self.module.pointer_width = word.parse().ok().and_then(PointerWidth::from_bits);
        self.module.pointer_width.map_or_else(|| mistake(word, "expected 32 or 64"), |_| Ok(()))
    }

    fn add_variable(&mut self, place: &'a str, variable: Variable) -> Result<'a, usize> {
        let index = self.module.variables.len();
        if self.variables.insert(variable.name.clone(), index).is_some() {
            return mistake(place, format!("`{}` is defined twice", variable.name));
        }
        self.module.variables.push(variable);
        Ok(index)
    }

    /// `.global NAME, SIZE[, ALIGN]`
    fn global(&mut self, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let place = operands.place();
        let (name, size) = (operands.name()?, operands.number(limits::VARIABLE_BYTES)?);
        let align_place = operands.place();
        let align = if operands.is_empty() { DEFAULT_ALIGN } else { operands.number(MAX_ALIGN)? };
        if !align.is_power_of_two() {
            return mistake(align_place, "an alignment is a power of two");
        }
        let storage = Storage::Global { align: align as u32, init: Data::default() };
        self.destination = Destination::Global(self.add_variable(place, Variable { name, size, storage })?);
        Ok(())
    }

    /// `.constant NAME, OFFSET, SIZE`
    fn constant(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let (Destination::Bank(bank), None) = (self.destination, &self.draft) else {
            return mistake(directive, "`.constant` belongs in a `.bank` before the first kernel");
        };
        let place = operands.place();
        let (name, offset) = (operands.name()?, operands.number(limits::BANK_BYTES)?);
        let size = operands.number(limits::BANK_BYTES - offset)?;
        let storage = Storage::Constant { bank, offset: offset as u32 };
        self.add_variable(place, Variable { name, size, storage }).map(drop)
    }

    /// `.texture NAME` in the module, and `.texture NAME, SLOT` in a kernel; likewise `.surface`.
    fn reference(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let name = operands.name()?;
        let is_texture = directive == ".texture";
        if self.declared.insert((if is_texture { "texture" } else { "surface" }, name.clone())) {
            if is_texture { &mut self.module.textures } else { &mut self.module.surfaces }.push(name.clone());
        }
        if let Some(Draft { kernel, .. }) = &mut self.draft {
            let slots = if is_texture { &mut kernel.textures } else { &mut kernel.surfaces };
            slots.push(Slot { slot: operands.u32()?, name });
        }
        Ok(())
    }

    /// `.descriptor NAME, OFFSET, WORDS`
    fn descriptor(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let (place, name) = (operands.place(), operands.name()?);
        if !["texture", "surface"].into_iter().any(|kind| self.declared.contains(&(kind, name.clone()))) {
            return mistake(place, format!("no texture or surface is called `{name}`"));
        }
        let (offset, words) = (operands.number(u16::MAX.into())? as u16, operands.u32()?);
        self.draft(directive)?.kernel.descriptors.push(Descriptor { name, offset, words });
        Ok(())
    }

    fn kernel(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        self.finish_kernel()?;
        let place = operands.place();
        let name = operands.name()?;
        if !self.declared.insert(("kernel", name.clone())) {
            return mistake(place, format!("`{name}` is defined twice"));
        }
        self.draft = Some(Draft::new(name, directive, directive == ".kernel", self.generation));
        self.destination = Destination::Code;
        Ok(())
    }

    /// `.function NAME`, which is also a label unless one has that name.
    fn function(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let draft = self.code(directive)?;
        let function = Function { name: operands.name()?, address: draft.address() };
        draft.labels.entry(function.name.clone()).or_insert(function.address);
        draft.kernel.functions.push(function);
        Ok(())
    }

    /// `.line FILE, NUMBER`
    fn source_line(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let draft = self.code(directive)?;
        let line = SourceLine { address: draft.address(), file: operands.name()?.into(), line: operands.u32()? };
        draft.kernel.lines.push(line);
        Ok(())
    }

    /// `.relocate KIND, [extern] NAME`
    fn relocate(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let word = operands.word();
        let Some(&(_, kind)) = RELOCATION_NAMES.iter().find(|(name, _)| *name == word) else {
            return mistake(word, "expected `address32`, `address64`, `low` or `high`");
        };
        let target = if operands.take("extern") {
            Target::Function(operands.name()?)
        } else {
            let place = operands.place();
            self.references.push((operands.name()?, place));
            Target::Variable(self.references.len() - 1)
        };
        match self.pending.replace((kind, target, directive)) {
            Some((_, _, place)) => mistake(place, "no instruction or data follows this `.relocate`"),
            None => Ok(()),
        }
    }

    fn values(&mut self, directive: &'a str, operands: &mut Operands<'a>) -> Result<'a, ()> {
        let start = self.data(directive)?.0.bytes.len();
        loop {
            let place = operands.place();
            match directive {
                ".zero" => self.append(&[], operands.number(limits::IMAGE_BYTES)? as usize, place)?,
                ".string" => self.append(operands.string()?.as_bytes(), 1, place)?,
                _ => self.append(&self.value(directive, operands.word())?, 0, place)?,
            }
            if operands.is_empty() {
                return self.attach_pending(start, directive);
            }
        }
    }

    fn value(&self, directive: &str, word: &'a str) -> Result<'a, Vec<u8>> {
        let real = |bytes: Option<Vec<u8>>| bytes.map_or_else(|| mistake(word, "expected a number"), Ok);
        match (directive, self.draft.as_ref().and_then(|draft| draft.labels.get(word))) {
            (".word", Some(address)) => Ok(address.to_le_bytes().to_vec()),
            (".word", None) => integer(word, 4),
            (".quad", _) => integer(word, 8),
            (".float", _) => real(word.parse().ok().map(|value: f32| value.to_le_bytes().to_vec())),
            (".double", _) => real(word.parse().ok().map(|value: f64| value.to_le_bytes().to_vec())),
            _ => integer(word, 1),
        }
    }
}

/// Where a parameter of `size` bytes goes after one that ends at `end`, unless it says.
pub(super) fn natural_offset(end: u32, size: u32) -> u32 {
    end.next_multiple_of(1 << size.trailing_zeros().min(4))
}

/// `SIZE[@OFFSET], …`
fn params<'a>(operands: &mut Operands<'a>) -> Result<'a, Vec<Param>> {
    let mut params = Vec::new();
    let mut end = 0;
    while !operands.is_empty() {
        let place = operands.place();
        let size = operands.number(MAX_PARAM_SIZE)? as u32;
        let offset = if operands.take("@") { operands.u32()? } else { natural_offset(end, size) };
        if u64::from(offset).max(params.len() as u64) > MAX_PARAM_OFFSET {
            return mistake(place, "the parameters are too large");
        }
        params.push(Param { offset, size });
        end = offset + size;
    }
    Ok(params)
}

fn unknown_directive(name: &str) -> String {
    let start: String = name.chars().take(32).collect();
    format!("there is no directive `{start}`{}", warplift_decoder::did_you_mean(name, DIRECTIVES.iter().copied(), 3))
}
