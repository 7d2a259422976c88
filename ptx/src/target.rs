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

/// A word in a constant bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BankWord {
    pub bank: u8,
    pub offset: u16,
}

impl BankWord {
    const fn driver(offset: u16) -> Self {
        Self { bank: 0, offset }
    }

    /// The word that is `words` further on.
    pub fn after(self, words: u16) -> Self {
        Self { offset: self.offset.wrapping_add(4 * words), ..self }
    }
}

/// Where the driver puts things, and how big the card is.
#[derive(Debug)]
pub struct Target {
    pub generation: Generation,
    /// The newest architecture whose PTX instructions it has.
    pub features: Arch,
    pub shared_window: BankWord,
    pub local_window: BankWord,
    pub block_size: BankWord,
    pub grid_size: BankWord,
    pub stack_top: BankWord,
    pub params: BankWord,
    /// The bank of `.const` variables.
    pub variable_bank: u8,
    /// The bank of the addresses of `.global` variables, and of the descriptors of textures.
    pub address_bank: u8,
    /// The bank of each kernel's literals.
    pub literal_bank: u8,
    pub registers_per_multiprocessor: u32,
    /// Enough for any coordinate of a block in its grid.
    pub block_index_bits: u32,
}

const FERMI: Target = Target {
    generation: Generation::Fermi,
    features: Arch(21),
    shared_window: BankWord::driver(0x0),
    local_window: BankWord::driver(0x4),
    block_size: BankWord::driver(0x8),
    grid_size: BankWord::driver(0x14),
    stack_top: BankWord { bank: 1, offset: 0x100 },
    params: BankWord::driver(0x20),
    variable_bank: 2,
    address_bank: 14,
    literal_bank: 16,
    registers_per_multiprocessor: 32 << 10,
    block_index_bits: 16,
};

impl Target {
    pub fn of(arch: Arch) -> Option<&'static Target> {
        matches!(arch.0, 20 | 21).then_some(&FERMI)
    }
}
