//! Places variables in the module as they are first used, and fills in their initialisers.

use super::{Item, Program, undefined};
use crate::error::{Position, Result};
use crate::ir::{FunctionId, VariableId};
use crate::syntax::{Declaration, Linkage, Pointer, Space};
use crate::target::{ADDRESS_BANK, BankWord};
use ahash::{AHashMap, AHashSet};
use std::collections::BTreeMap;
use warplift_loader::limits::BANK_BYTES;
use warplift_loader::{ConstantBank, Data, PointerWidth, Relocation, RelocationKind, Storage, Target, Variable};

/// The words that describe a texture or a surface, of which the first three are its size.
pub const DESCRIPTOR_WORDS: u32 = 12;

#[derive(Default)]
pub(super) struct Layout {
    /// Each placed variable's index in the module's.
    indices: AHashMap<VariableId, usize>,
    symbols: AHashSet<String>,
    /// The word in the bank of addresses that each variable has.
    entries: AHashMap<VariableId, BankWord>,
    descriptors: BTreeMap<VariableId, BankWord>,
    /// The first variable in the bank of constants.
    first_constant: Option<VariableId>,
    /// Variables whose initialisers are still to be filled in.
    pending: Vec<VariableId>,
    /// The functions whose addresses are taken, in the order of the jump table.
    pointed_to: Vec<FunctionId>,
    pointers: AHashMap<FunctionId, u32>,
}

impl Program<'_> {
    /// The host can name the user's variables, so they are there whether or not a kernel uses them.
    pub(super) fn place_named_variables(&mut self) -> Result {
        for id in (0..self.variables.len() as u32).map(VariableId) {
            if !self.belongs_in_module(Item::Variable(id)) {
                continue;
            }
            match self.variable(id).space {
                Space::Global | Space::Constant => drop(self.place(id)?),
                Space::Texture | Space::Surface => self.name_image(id),
                _ => {}
            }
        }
        self.fill_initialisers()
    }

    /// Lists a texture or a surface in the module.
    pub fn name_image(&mut self, id: VariableId) {
        let Declaration { name, space, .. } = *self.variable(id);
        let names = if space == Space::Texture { &mut self.module.textures } else { &mut self.module.surfaces };
        if self.layout.symbols.insert(name.text.to_owned()) {
            names.push(name.text.to_owned());
        }
    }

    /// The index in the module of a global or constant variable.
    fn place(&mut self, id: VariableId) -> Result<usize> {
        if let Some(&index) = self.layout.indices.get(&id) {
            return Ok(index);
        }
        let Declaration { name, space, size, align, linkage, .. } = *self.variable(id);
        if linkage == Linkage::Extern {
            return Err(undefined("variable", name));
        }
        let storage = if space == Space::Constant {
            let bank = self.target.variable_bank;
            self.layout.first_constant.get_or_insert(id);
            Storage::Constant { bank, offset: self.allot(bank, size.max(1), align, name.at)?.into() }
        } else {
            Storage::Global { align, init: Data::default() }
        };
        let index = self.module.variables.len();
        // Two units may each have a private variable of one name.
        let is_first = self.layout.symbols.insert(name.text.to_owned());
        let name = if is_first { name.text.to_owned() } else { format!("{}${index}", name.text) };
        self.module.variables.push(Variable { name, size, storage });
        self.layout.indices.insert(id, index);
        self.layout.pending.push(id);
        Ok(index)
    }

    fn bank(&mut self, number: u8) -> &mut Data {
        let banks = &mut self.module.banks;
        let index = banks.binary_search_by_key(&number, |bank| bank.number).unwrap_or_else(|index| {
            banks.insert(index, ConstantBank { number, data: Data::default() });
            index
        });
        &mut banks[index].data
    }

    fn allot(&mut self, bank: u8, size: u64, align: u32, at: Position) -> Result<u16> {
        let bytes = &mut self.bank(bank).bytes;
        let start = bytes.len().next_multiple_of(align as usize);
        at.limit("bytes of constant memory", start as u64 + size, BANK_BYTES)?;
        bytes.resize(start + size as usize, 0);
        Ok(start as u16)
    }

    /// A constant variable's address in its bank.
    pub fn constant_offset(&mut self, id: VariableId) -> Result<u32> {
        let index = self.place(id)?;
        match self.module.variables[index].storage {
            Storage::Constant { offset, .. } => Ok(offset),
            Storage::Global { .. } => unreachable!("the variable is a constant"),
        }
    }

    /// Where the generic address of a global or constant variable can be read.
    pub fn generic_address(&mut self, id: VariableId) -> Result<BankWord> {
        if let Some(&entry) = self.layout.entries.get(&id) {
            return Ok(entry);
        }
        let (target, bank) = (Target::Variable(self.place(id)?), ADDRESS_BANK);
        let offset = self.allot(bank, 8, 8, self.variable(id).name.at)?;
        let kind = address_kind(self.pointer_width);
        self.bank(bank).relocations.push(Relocation { offset: offset.into(), kind, target });
        self.layout.entries.insert(id, BankWord { bank, offset });
        Ok(BankWord { bank, offset })
    }

    /// Where the generic address of the bank of constants can be read, if there is anything in it.
    pub fn constant_window(&mut self) -> Result<Option<BankWord>> {
        self.layout.first_constant.map(|id| self.generic_address(id)).transpose()
    }

    /// The size of the constant variables so far, which has all that are declared outside functions.
    pub fn constant_bytes(&self) -> u32 {
        let bank = self.module.banks.iter().find(|bank| bank.number == self.target.variable_bank);
        bank.map_or(0, |bank| bank.data.bytes.len() as u32)
    }

    /// Where the driver is to describe what is bound to a texture or a surface.
    pub fn descriptor(&mut self, id: VariableId) -> Result<BankWord> {
        if let Some(&entry) = self.layout.descriptors.get(&id) {
            return Ok(entry);
        }
        let bank = ADDRESS_BANK;
        let offset = self.allot(bank, (4 * DESCRIPTOR_WORDS).into(), 4, self.variable(id).name.at)?;
        self.layout.descriptors.insert(id, BankWord { bank, offset });
        Ok(BankWord { bank, offset })
    }

    pub fn descriptors(&self) -> impl Iterator<Item = (VariableId, BankWord)> {
        self.layout.descriptors.iter().map(|(&id, &word)| (id, word))
    }

    /// A pointer to a function means the same in every kernel: it is an entry of the jump table that follows the
    /// kernel's first instruction.
    pub fn function_pointer(&mut self, id: FunctionId) -> u32 {
        *self.layout.pointers.entry(id).or_insert_with(|| {
            self.layout.pointed_to.push(id);
            self.target.address_of(self.layout.pointed_to.len())
        })
    }

    pub fn pointed_to(&self) -> &[FunctionId] {
        &self.layout.pointed_to
    }

    pub fn fill_initialisers(&mut self) -> Result {
        while let Some(id) = self.layout.pending.pop() {
            let contents = std::mem::take(&mut self.variables[id.0 as usize].contents);
            let mut data = Data::from(contents.bytes);
            for pointer in &contents.pointers {
                self.fill_pointer(pointer, &mut data)?;
            }
            match &mut self.module.variables[self.layout.indices[&id]].storage {
                Storage::Global { init, .. } => *init = data,
                &mut Storage::Constant { bank, offset } => {
                    let bank = self.bank(bank);
                    bank.bytes[offset as usize..][..data.bytes.len()].copy_from_slice(&data.bytes);
                    let moved =
                        |relocation: Relocation| Relocation { offset: relocation.offset + offset, ..relocation };
                    bank.relocations.extend(data.relocations.into_iter().map(moved));
                }
            }
        }
        Ok(())
    }

    fn fill_pointer(&mut self, pointer: &Pointer, data: &mut Data) -> Result {
        let Pointer { place, bytes, name, addend, is_generic } = *pointer;
        let width =
            PointerWidth::from_bits(8 * bytes).ok_or_else(|| name.at.invalid("an address takes 4 or 8 bytes"))?;
        let known = match self.find(name).ok_or_else(|| undefined("name", name))? {
            Item::Function(id) => self.function_pointer(id),
            Item::Variable(id) => match self.variable(id).space {
                Space::Constant if !is_generic && !self.constants_are_global(name.at) => self.constant_offset(id)?,
                Space::Constant | Space::Global => {
                    let target = Target::Variable(self.place(id)?);
                    data.relocations.push(Relocation { offset: place as u32, kind: address_kind(width), target });
                    0
                }
                _ => return Err(name.at.invalid("an initialiser can only point to `.global` and `.const` variables")),
            },
        };
        let value = addend.wrapping_add(known.into()).to_le_bytes();
        data.bytes[place as usize..][..width.bytes()].copy_from_slice(&value[..width.bytes()]);
        Ok(())
    }
}

fn address_kind(width: PointerWidth) -> RelocationKind {
    if width == PointerWidth::Bits64 { RelocationKind::Address64 } else { RelocationKind::Address32 }
}
