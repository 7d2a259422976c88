//! What differs between the architectures that share Fermi's encoding.

use warplift_decoder::Generation;
use warplift_loader::Arch;

/// The register that holds the stack pointer.
pub const STACK_POINTER: u32 = 1;
/// The first register of a call's arguments and results.
pub const FIRST_ARGUMENT: u32 = 4;
/// How many words of arguments or results go in registers. The rest go on the stack.
pub const ARGUMENT_REGISTERS: usize = 12;
/// The fewest registers that the calling convention works with.
pub const FEWEST_REGISTERS: u32 = 16;
/// The most registers that a thread can have.
pub const MOST_REGISTERS: u32 = 63;
/// The predicates that a thread can write.
pub const PREDICATES: u32 = 7;
/// The stack pointer is always a multiple of this.
pub const STACK_ALIGNMENT: u32 = 16;

/// The bank of the addresses of `.global` variables, and of the descriptors of textures.
pub const ADDRESS_BANK: u8 = 14;
/// The bank of each kernel's literals.
pub const LITERAL_BANK: u8 = 16;
pub const INSTRUCTION_BYTES: u32 = 8;

/// A word in a constant bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BankWord {
    pub bank: u8,
    pub offset: u16,
}

impl BankWord {
    pub const fn driver(offset: u32) -> Self {
        Self { bank: 0, offset: offset as u16 }
    }

    /// The word that is `words` further on.
    pub fn after(self, words: u16) -> Self {
        Self { offset: self.offset.wrapping_add(4 * words), ..self }
    }
}

/// Where the driver puts things, and how big the card is.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub generation: Generation,
    pub shared_window: BankWord,
    pub local_window: BankWord,
    pub block_size: BankWord,
    pub grid_size: BankWord,
    pub stack_top: BankWord,
    pub params: BankWord,
    /// The bank of `.const` variables.
    pub variable_bank: u8,
    /// Whether textures and surfaces are reached through handles, which the driver leaves after the parameters.
    pub is_bindless: bool,
    pub registers_per_multiprocessor: u32,
    /// Enough for any coordinate of a block in its grid.
    pub block_index_bits: u32,
    /// How many instructions follow each scheduling word, if there are any.
    pub scheduled_run: Option<usize>,
}

impl Target {
    pub fn of(arch: Arch) -> Option<Target> {
        let generation = arch.generation()?;
        let (abi, is_kepler) = (generation.abi(), generation == Generation::Kepler);
        let driver = abi.driver_bank?;
        Some(Target {
            generation,
            shared_window: BankWord::driver(driver.shared_window),
            local_window: BankWord::driver(driver.local_window),
            block_size: BankWord::driver(driver.block_size),
            grid_size: BankWord::driver(driver.grid_size),
            stack_top: driver.stack_top.map_or(BankWord { bank: 1, offset: 0x100 }, BankWord::driver),
            params: BankWord::driver(driver.params),
            variable_bank: abi.variable_bank,
            is_bindless: abi.bindless,
            registers_per_multiprocessor: if is_kepler { 64 << 10 } else { 32 << 10 },
            block_index_bits: if is_kepler { 31 } else { 16 },
            scheduled_run: is_kepler.then_some(7),
        })
    }

    pub fn is_kepler(&self) -> bool {
        self.generation == Generation::Kepler
    }

    /// The address of the instruction with an index, which doesn't count scheduling words.
    pub fn address_of(&self, index: usize) -> u32 {
        INSTRUCTION_BYTES * (index + self.scheduled_run.map_or(0, |run| index / run + 1)) as u32
    }
}
