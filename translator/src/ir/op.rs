//! The operations inside one instruction.

use super::{BarrierReduction, Func, Pred, Reg, Sign, TextureOp};
use smallvec::SmallVec;

/// The result of the op at this index in the same instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub u16);

/// What a value holds in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The op has only an effect.
    Nothing,
    /// One bit.
    Bool,
    /// One, two or four 32-bit words, lowest first. Doubles and 64-bit addresses are two.
    Words(u8),
}

/// A number that tells a thread where it is. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The lane's number in its warp.
    Lane,
    /// The warp's number in its block.
    Warp,
    /// `threadIdx`.
    ThreadIndex(u8),
    /// `blockIdx`.
    BlockIndex(u8),
    /// `blockDim`.
    BlockSize(u8),
    /// `gridDim`.
    GridSize(u8),
    /// The multiprocessor that the block is taken to run on.
    Multiprocessor,
    /// How many multiprocessors the card has.
    Multiprocessors,
    /// The number of the launch.
    Grid,
    /// Bytes of shared memory in the block.
    SharedSize,
    /// The lowest address in local memory that the stack may use.
    StackLimit,
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Device memory, with no windows.
    Global,
    /// Device memory, with windows onto shared and local memory.
    Generic,
    /// The block's.
    Shared,
    /// The thread's.
    Local,
    /// A constant bank, below 32.
    Constant(u8),
}

/// How much each lane moves. The address must be a multiple of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// A byte; a load extends it.
    Byte(Sign),
    /// Two bytes; a load extends them.
    Half(Sign),
    /// One word.
    Word,
    /// Two words.
    Double,
    /// Four words.
    Quad,
}

impl Width {
    /// Its size in memory.
    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Width::Byte(_) => 1,
            Width::Half(_) => 2,
            Width::Word => 4,
            Width::Double => 8,
            Width::Quad => 16,
        }
    }

    /// Its size in registers.
    #[inline]
    pub fn words(self) -> u8 {
        self.bytes().div_ceil(4) as u8
    }
}

/// A place in memory for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Where.
    pub space: Space,
    /// One word or, in global and generic memory, two.
    pub base: Value,
    /// Added to `base`, wrapping at its width.
    pub offset: i32,
    /// How much.
    pub width: Width,
}

/// How an atomic combines the old value with its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// Wrapping sum.
    Add,
    /// Single-precision sum, to nearest.
    FloatAdd {
        /// Whether denormals become zero.
        flush: bool,
    },
    /// The smaller.
    Min(Sign),
    /// The larger.
    Max(Sign),
    /// 0 if old >= operand, else old + 1.
    Increment,
    /// The operand if old is 0 or above it, else old - 1.
    Decrement,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// The operand.
    Exchange,
    /// This value if old equals the operand, else old.
    CompareExchange(Value),
}

/// One operation, across the executing lanes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A word.
    Const(u32),
    /// A boolean.
    Bool(bool),
    /// A register, as it was before this instruction.
    Reg(Reg),
    /// A predicate, as it was before this instruction.
    Pred(Pred),
    /// Where the thread is.
    Special(Special),
    /// The warp's cycle counter, as two words.
    Clock,
    /// A count from the last barrier that the warp waited at.
    BarrierTally(BarrierReduction),
    /// Two words as one value, low then high.
    Pack(Value, Value),
    /// One word of a wider value.
    Word(Value, u8),
    /// A function of each lane's operands. Those past [`Func::arity`] repeat the first.
    Pure(Func, [Value; 3]),
    /// A word with a bit for each executing lane in which the boolean holds.
    Ballot(Value),
    /// A word as another lane has it, or zero if that lane isn't executing.
    Shuffle {
        /// What each lane offers.
        value: Value,
        /// The lane that each reads, below 32.
        lane: Value,
    },
    /// Reads memory.
    Load(Access),
    /// Writes memory, a word from each value, lowest lane first. Values past the width repeat the first.
    Store(Access, [Value; 4]),
    /// Updates one or two words atomically, lowest lane first, and gives the old value.
    Atomic(Access, AtomicOp, Value),
    /// Reads memory, and tries to take its lock, which the lowest lane that asks wins. Gives the words of a
    /// load, then a word that is 1 in the winners; [`Type::Words`] is 2 or 4, whichever holds them.
    LoadLock(Access),
    /// Writes memory as [`Op::Store`] does, and frees its lock.
    StoreUnlock(Access, [Value; 4]),
    /// Orders this thread's memory accesses for other blocks.
    Fence,
    /// A texture or surface access, which gives four words.
    Texture(Box<TextureOp>),
    /// Writes a register in the executing lanes.
    SetReg(Reg, Value),
    /// Writes a predicate in the executing lanes.
    SetPred(Pred, Value),
}

impl Op {
    /// The type of its result.
    #[inline]
    pub fn result(&self) -> Type {
        match self {
            Op::Const(_) | Op::Reg(_) | Op::Special(_) | Op::BarrierTally(_) | Op::Word(..) | Op::Ballot(_) => {
                Type::Words(1)
            }
            Op::Shuffle { .. } => Type::Words(1),
            Op::Bool(_) | Op::Pred(_) => Type::Bool,
            Op::Clock | Op::Pack(..) => Type::Words(2),
            Op::Pure(func, _) => func.result(),
            Op::Load(access) | Op::Atomic(access, ..) => Type::Words(access.width.words()),
            Op::LoadLock(access) => Type::Words(if access.width.words() == 1 { 2 } else { 4 }),
            Op::Texture(_) => Type::Words(4),
            Op::Store(..) | Op::StoreUnlock(..) | Op::Fence | Op::SetReg(..) | Op::SetPred(..) => Type::Nothing,
        }
    }

    /// The memory that it touches.
    #[inline]
    pub fn access(&self) -> Option<&Access> {
        match self {
            Op::Load(access)
            | Op::Store(access, _)
            | Op::Atomic(access, ..)
            | Op::LoadLock(access)
            | Op::StoreUnlock(access, _) => Some(access),
            _ => None,
        }
    }

    /// The values that it reads.
    #[inline]
    pub fn operands(&self) -> SmallVec<[Value; 5]> {
        // Analyses ask this of every op many times, and nearly all are of these kinds.
        match *self {
            Op::Const(_) | Op::Bool(_) | Op::Reg(_) | Op::Pred(_) => SmallVec::new(),
            Op::SetReg(_, value) | Op::SetPred(_, value) => SmallVec::from_buf_and_len([value; 5], 1),
            Op::Pure(_, [a, b, c]) => SmallVec::from_buf_and_len([a, b, c, a, a], 3),
            _ => self.any_operands(),
        }
    }

    fn any_operands(&self) -> SmallVec<[Value; 5]> {
        let mut found = SmallVec::new();
        self.clone().map_operands(|value| {
            found.push(value);
            value
        });
        found
    }

    /// Replaces each value that it reads.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |value: &mut Value| *value = map(*value);
        match self {
            Op::Const(_) | Op::Bool(_) | Op::Reg(_) | Op::Pred(_) | Op::Special(_) => {}
            Op::Clock | Op::BarrierTally(_) | Op::Fence => {}
            Op::Pack(low, high) => [low, high].into_iter().for_each(visit),
            Op::Word(value, _) | Op::Ballot(value) | Op::SetReg(_, value) | Op::SetPred(_, value) => visit(value),
            Op::Shuffle { value, lane } => [value, lane].into_iter().for_each(visit),
            Op::Pure(_, values) => values.iter_mut().for_each(visit),
            Op::Load(access) | Op::LoadLock(access) => visit(&mut access.base),
            Op::Store(access, values) | Op::StoreUnlock(access, values) => {
                [&mut access.base].into_iter().chain(values).for_each(visit)
            }
            Op::Atomic(access, AtomicOp::CompareExchange(new), operand) => {
                [&mut access.base, operand, new].into_iter().for_each(visit)
            }
            Op::Atomic(access, _, operand) => [&mut access.base, operand].into_iter().for_each(visit),
            Op::Texture(texture) => texture.visit_operands(visit),
        }
    }
}
