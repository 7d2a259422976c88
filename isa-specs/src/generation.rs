//! The generations, and what their code expects of the driver.

use crate::{Table, fermi, tesla};
use std::fmt;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// sm_10 to sm_13.
    Tesla,
    /// sm_20 and sm_21.
    Fermi,
    /// sm_30, the GK104. Later Kepler chips have another encoding.
    Kepler,
}

/// What a generation's code takes for granted.
#[derive(Debug)]
#[non_exhaustive]
pub struct Abi {
    /// How many ordinary registers a thread can name.
    pub registers: u32,
    /// Where a launch is described in constant bank 0. Without that, it is at the start of shared memory.
    pub driver_bank: Option<DriverBank>,
    /// The bank of `__constant__` variables.
    pub variable_bank: u8,
    /// Whether functions keep a stack in local memory.
    pub has_stack: bool,
    /// Whether one address of up to 64 bits reaches global, shared and local memory.
    pub generic_addresses: bool,
    /// Whether textures and surfaces are reached through handles. A slot then numbers the word of bank 0 where the
    /// driver leaves a texture's handle or a surface's descriptor.
    pub bindless: bool,
}

/// Byte addresses in constant bank 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DriverBank {
    /// The generic address of shared memory.
    pub shared_window: u32,
    /// The generic address of local memory.
    pub local_window: u32,
    /// `blockDim`, in three words.
    pub block_size: u32,
    /// `gridDim`, in three words.
    pub grid_size: u32,
    /// The first stack pointer, unless that is only in bank 1.
    pub stack_top: Option<u32>,
    /// The first parameter.
    pub params: u32,
}

const TESLA: Abi = Abi {
    registers: 124,
    driver_bank: None,
    variable_bank: 0,
    has_stack: false,
    generic_addresses: false,
    bindless: false,
};

const FERMI: Abi = Abi {
    registers: 63,
    driver_bank: Some(DriverBank {
        shared_window: 0,
        local_window: 0x4,
        block_size: 0x8,
        grid_size: 0x14,
        stack_top: None,
        params: 0x20,
    }),
    variable_bank: 2,
    has_stack: true,
    generic_addresses: true,
    bindless: false,
};

const KEPLER: Abi = Abi {
    driver_bank: Some(DriverBank {
        shared_window: 0x20,
        local_window: 0x24,
        block_size: 0x28,
        grid_size: 0x34,
        stack_top: Some(0x44),
        params: 0x140,
    }),
    variable_bank: 3,
    bindless: true,
    ..FERMI
};

impl Generation {
    /// All of them, oldest first.
    pub const ALL: [Generation; 3] = [Generation::Tesla, Generation::Fermi, Generation::Kepler];

    /// The generation of an SM version such as 13.
    pub fn from_sm(sm: u32) -> Option<Generation> {
        match sm {
            10..=13 => Some(Generation::Tesla),
            20 | 21 => Some(Generation::Fermi),
            30 => Some(Generation::Kepler),
            _ => None,
        }
    }

    /// Its encodings.
    pub fn table(self) -> &'static Table {
        match self {
            Generation::Tesla => &tesla::TABLE,
            Generation::Fermi => &fermi::TABLE,
            Generation::Kepler => &fermi::KEPLER_TABLE,
        }
    }

    /// What its code takes for granted.
    pub fn abi(self) -> &'static Abi {
        match self {
            Generation::Tesla => &TESLA,
            Generation::Fermi => &FERMI,
            Generation::Kepler => &KEPLER,
        }
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
