//! x86 instructions whose registers are still to be chosen.

use super::Vectors;
use iced_x86::Code;
use regalloc2::{Block, PReg, RegClass, VReg};
use smallvec::SmallVec;

/// The allocator's spare class serves for AVX-512's mask registers.
pub(super) const MASKS: RegClass = RegClass::Float;

pub(super) const fn general(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

pub(super) const RAX: PReg = general(0);
pub(super) const STACK: PReg = general(4);
/// Holds the function's parameter throughout.
pub(super) const PARAMETER: PReg = general(14);
pub(super) const PINNED: PReg = general(15);
pub(super) const ARGUMENTS: [PReg; 4] = [general(7), general(6), general(2), general(1)];
pub(super) const CALLEE_SAVED: [PReg; 6] = [general(3), general(5), general(12), general(13), PARAMETER, PINNED];

/// The part of a register that an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Byte,
    Half,
    Word,
    Long,
    Xmm,
    Ymm,
    Zmm,
    Mask,
}

impl Size {
    pub fn class(self) -> RegClass {
        match self {
            Size::Xmm | Size::Ymm | Size::Zmm => RegClass::Vector,
            Size::Mask => MASKS,
            _ => RegClass::Int,
        }
    }

    /// One of two forms of a scalar instruction.
    pub fn pick(self, word: Code, long: Code) -> Code {
        if self == Size::Long { long } else { word }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    Virtual(VReg),
    Fixed(PReg),
    /// One of [`Machine::constants`].
    Constant(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub base: Base,
    /// A register, and the power of two that scales it.
    pub index: Option<(VReg, Size, u8)>,
    pub offset: i32,
}

/// An operand, in Intel's order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Arg {
    Read(VReg, Size),
    Write(VReg, Size),
    /// Written before the others have all been read.
    WriteEarly(VReg, Size),
    /// Read as the first, and overwritten as the second.
    Update(VReg, VReg, Size),
    /// A register that is never allocated.
    Fixed(PReg, Size),
    Memory(Address),
    /// One element in memory, for every lane.
    Broadcast(Address),
    /// A byte that isn't extended.
    Byte(u8),
    /// 32 bits, extended if the instruction is long.
    Immediate(i32, Size),
    Immediate64(i64),
    /// The lanes to write. With `zeroing` the rest become zero.
    Only {
        lanes: VReg,
        zeroing: bool,
    },
    /// Implicit operands.
    ReadIn(VReg, PReg),
    WriteIn(VReg, PReg),
    ScratchIn(VReg, PReg),
}

/// A test of the flags, by x86's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition(pub u8);

impl Condition {
    pub const NOT_BELOW: Condition = Condition(3);
    pub const NOT_ZERO: Condition = Condition(5);

    pub fn opposite(self) -> Condition {
        Condition(self.0 ^ 1)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Plain(Code),
    Locked(Code),
    /// A gather of every lane: the result, the address, and a register for the mask that it consumes.
    Gather(Code),
    /// An atomic minimum or maximum by this conditional move: the address, the value and two scratch registers.
    Extreme(Code),
    /// The address and the new value, then the expected and the found ones in `rax`.
    CompareExchange,
    Call,
    Return,
    Jump,
    /// To the block's first successor, or else its second.
    Branch(Condition),
    /// To these successors by an index, or past their end to the first: the index and two scratch registers.
    Table(Box<[u32]>),
}

#[derive(Clone, Debug)]
pub(super) struct Inst {
    pub kind: Kind,
    pub args: SmallVec<[Arg; 4]>,
}

#[derive(Default)]
pub(super) struct MachineBlock {
    pub insts: std::ops::Range<usize>,
    pub params: Vec<VReg>,
    /// What its jump passes on.
    pub arguments: Vec<VReg>,
    pub successors: SmallVec<[Block; 2]>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub cold: bool,
}

/// A function.
pub(super) struct Machine {
    pub vectors: Vectors,
    pub blocks: Vec<MachineBlock>,
    pub insts: Vec<Inst>,
    /// For each register, itself or another that holds its value.
    pub aliases: Vec<VReg>,
    /// Each is one vector.
    pub constants: Vec<[u8; 64]>,
    /// The size of the stack slot.
    pub scratch: u32,
}

impl Machine {
    pub fn resolve(&self, mut reg: VReg) -> VReg {
        while self.aliases[reg.vreg()] != reg {
            reg = self.aliases[reg.vreg()];
        }
        reg
    }
}
