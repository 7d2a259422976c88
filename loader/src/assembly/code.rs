//! One kernel's instructions and labels.

use super::DRIVER_FUNCTIONS;
use super::operands::{Result, mistake};
use crate::module::TESLA_HEADER_BYTES;
use crate::{Kernel, Relocation, RelocationKind, Target};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use warplift_decoder::{Generation, Instruction, parse};

/// An instruction may reach this many registers from the one that it names.
const WIDEST_OPERAND: u32 = 4;

/// A kernel that is being assembled.
pub(super) struct Draft<'a> {
    pub kernel: Kernel,
    /// Its `.kernel` line.
    pub place: &'a str,
    pub is_entry: bool,
    pub stated_registers: Option<u32>,
    pub labels: HashMap<String, u32>,
    generation: Generation,
    /// Instructions that name a label, to be assembled again once all labels are known.
    jumps: Vec<(u32, &'a str)>,
    highest_register: u32,
}

impl<'a> Draft<'a> {
    pub fn new(name: String, place: &'a str, is_entry: bool, generation: Generation) -> Self {
        Self {
            kernel: Kernel { name, stack_bytes: Some(0), ..Kernel::default() },
            place,
            is_entry,
            stated_registers: None,
            labels: HashMap::new(),
            generation,
            jumps: Vec::new(),
            highest_register: 0,
        }
    }

    pub fn address(&self) -> u32 {
        self.kernel.code.bytes.len() as u32
    }

    pub fn label(&mut self, name: &'a str) -> Result<'a, ()> {
        match self.labels.insert(name.to_owned(), self.address()) {
            Some(earlier) if earlier != self.address() => mistake(name, format!("`{name}` is defined twice")),
            _ => Ok(()),
        }
    }

    pub fn instruction(&mut self, line: &'a str) -> Result<'a, ()> {
        let address = self.address();
        let names_label = Cell::new(false);
        let instruction = self.parse(line, address, &|_| {
            names_label.set(true);
            Some(address)
        })?;
        let alignment = if self.generation == Generation::Tesla { instruction.size() } else { 8 };
        if instruction.size() == alignment && !address.is_multiple_of(alignment) {
            let message = format!("this {alignment}-byte instruction would start at {address:#x}, which is misaligned");
            return mistake(line, message + ": 4-byte instructions come in pairs");
        }
        if names_label.get() {
            self.jumps.push((address, line));
        }
        self.highest_register = self.registers_in(line).fold(self.highest_register, u32::max);
        instruction.encode(&mut self.kernel.code.bytes);
        Ok(())
    }

    fn parse(&self, line: &'a str, address: u32, labels: &dyn Fn(&str) -> Option<u32>) -> Result<'a, Instruction> {
        parse(self.generation, line, address, labels).or_else(|error| {
            let offset = line.char_indices().nth(error.column - 1).map_or(line.len(), |(offset, _)| offset);
            mistake(&line[offset..], error.message)
        })
    }

    /// The first number that is no ordinary register: Fermi's `RZ`, or the one that Tesla's code reads as zero.
    fn register_limit(&self) -> u32 {
        self.generation.abi().registers
    }

    fn registers_in(&self, line: &str) -> impl Iterator<Item = u32> {
        let limit = self.register_limit();
        let number = |word: &str| word.strip_prefix(['R', 'r'])?.trim_end_matches(char::is_alphabetic).parse().ok();
        line.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(number).filter(move |&number| number < limit)
    }

    pub fn finish(mut self) -> Result<'a, Kernel> {
        if self.kernel.code.bytes.is_empty() {
            return mistake(self.place, "this kernel has no instructions");
        }
        for (address, line) in std::mem::take(&mut self.jumps) {
            self.resolve(address, line)?;
        }
        let inferred = (self.highest_register + WIDEST_OPERAND).min(self.register_limit());
        self.kernel.registers = self.stated_registers.unwrap_or(inferred);
        if self.generation == Generation::Tesla {
            let least = TESLA_HEADER_BYTES + self.kernel.param_bytes().unwrap_or(0);
            self.kernel.shared_bytes = self.kernel.shared_bytes.max(least);
        }
        Ok(self.kernel)
    }

    fn resolve(&mut self, address: u32, line: &'a str) -> Result<'a, ()> {
        let external = RefCell::new(None);
        let instruction = self.parse(line, address, &|name| {
            self.labels.get(name).copied().or_else(|| {
                *external.borrow_mut() = Some(*DRIVER_FUNCTIONS.iter().find(|&&known| known == name)?);
                Some(0)
            })
        })?;
        if let Some(name) = external.into_inner() {
            if instruction.row().mnemonic != "JCAL" {
                return mistake(line, format!("only JCAL can reach `{name}`"));
            }
            let (kind, target) = (RelocationKind::ImmediateLow, Target::Function(name.to_owned()));
            self.kernel.code.relocations.push(Relocation { offset: address, kind, target });
        }
        let size = instruction.size() as usize;
        self.kernel.code.bytes[address as usize..][..size].copy_from_slice(&instruction.word().to_le_bytes()[..size]);
        Ok(())
    }
}
