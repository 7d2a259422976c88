//! Warp IR: what an instruction means, with no trace of its encoding or generation.
//!
//! A [`Program`] is a list of [`Inst`]s. Each has a [`Guard`], a short list of [`Op`]s in SSA form, and a
//! [`Flow`]. The lanes that *execute* an instruction are the warp's active lanes for which its guard holds.
//! Each op finishes for all of those lanes before the next begins.

mod builder;
mod display;
mod flow;
mod func;
mod op;
pub(crate) mod surface;
mod texture;

pub use builder::Builder;
pub use flow::{Barrier, BarrierReduction, Flow, Guard, HostCall, Join, Trap};
pub use func::{FloatMode, Func, Relation, Rounding, Sfu, Sign};
pub use op::{Access, AtomicOp, Op, Space, Special, Type, Value, Width};
pub use surface::SurfaceLayout;
pub use texture::{Bounds, Detail, TextureKind, TextureOp};

/// Lanes in a warp.
pub const LANES: usize = 32;

/// An index into [`Program::insts`].
pub type Pc = u32;

/// A 32-bit register of each lane. Lifters map every kind of register onto these, and fold zero registers away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u8);

impl Reg {
    /// Tesla's 128 general registers, then its address registers.
    pub const COUNT: usize = 136;
}

/// A one-bit register of each lane: a predicate, or one flag of a condition code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pred(pub u8);

impl Pred {
    /// Tesla's four condition codes of four flags, and spares for the lifters.
    pub const COUNT: usize = 20;
}

/// One step of a warp. A machine instruction lifts to one or more, as when it also carries a join or an exit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    /// The byte address of the machine instruction.
    pub address: u32,
    /// Whether this is the first step of its machine instruction: the one that is counted, and jumped to.
    pub first: bool,
    /// Which of the active lanes execute it.
    pub guard: Guard,
    /// Reads of registers come before all writes. Unless `flow` is [`Flow::Next`], these only compute its operands.
    pub ops: Vec<Op>,
    /// Where the warp goes next.
    pub flow: Flow,
}

/// Where a thread finds its index when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Every register is zero; the index is read with [`Special::ThreadIndex`].
    Zeroed,
    /// As `Zeroed`, but register 0 holds `x | y << 16 | z << 26`.
    PackedIndex,
}

/// A kernel with all that it calls. It starts at instruction 0, and its last instruction never falls through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// In order of address.
    pub insts: Vec<Inst>,
    /// The registers' first values.
    pub start: Start,
}

impl Program {
    /// The first step of the machine instruction at a byte address.
    pub fn pc_at(&self, address: u32) -> Option<Pc> {
        let pc = self.insts.partition_point(|inst| inst.address < address);
        // A scheduling word has no step, and a jump to it reaches what follows.
        let is_there = |inst: &&Inst| inst.address == address || address.is_multiple_of(8);
        self.insts.get(pc).filter(is_there).map(|_| pc as Pc)
    }

    /// Whether the instruction at `pc` burns fuel (see [`crate::state::Warp::fuel`]). Every cycle holds one that does.
    pub fn burns_fuel(&self, pc: Pc) -> bool {
        match self.insts[pc as usize].flow {
            Flow::Branch(target) | Flow::BranchIfAll(target) | Flow::Push(_, target) => target <= pc,
            Flow::Call(_) | Flow::Indirect(_) => true,
            _ => false,
        }
    }

    /// Whether any instruction reads the clock.
    pub fn reads_clock(&self) -> bool {
        self.insts.iter().any(|inst| inst.ops.contains(&Op::Clock))
    }
}
