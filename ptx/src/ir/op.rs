//! The operations.

use super::{FunctionId, Inst};
use warplift_decoder::specs::fermi::field::{SPECIAL, WRITES_CC};

/// A function that the driver supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HostFunction(pub &'static str);

impl HostFunction {
    pub fn named(name: &str) -> Option<Self> {
        ["vprintf", "malloc", "free", "__assertfail"].into_iter().find(|known| *known == name).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    Host(HostFunction),
    /// The last operand points to it.
    Pointer,
}

/// Most are named after the instruction that they are, and `form` lists their operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Op {
    Mov, Sel, Prmt, S2r, Psetp, Vote,
    Iadd, Imul, Imad, Iscadd, Isad, Imnmx, Isetp, Lop, Shl, Shr, Bfe, Bfi, Flo, Popc,
    Fadd, Fmul, Ffma, Fmnmx, Fsetp, Rro, Mufu, Dadd, Dmul, Dfma, Dmnmx, Dsetp,
    F2f, F2i, I2f, I2i,
    Ld, Ldl, Lds, Ldc, St, Stl, Sts, Ldslk, Stsul, Atom, Red, Membar, Bar,
    Tex, Tld, Tld4, Txd, Suld, Sust, Sured,
    Shfl, KeplerLdslk, Stscul, Texdepbar, Suclamp, Imadsp, Subfm, Sueau, Suldga, Sustga,
    /// A video instruction with this mnemonic, and three registers as its sources.
    Video(&'static &'static str),
    /// A word or a predicate, from any source.
    Copy,
    /// Two words from `[a low, a high, b low, b high]`. Both words of `b` are negated in a difference.
    Add64,
    /// Like `Isetp`, on `[a low, a high, b low, b high, predicate]`.
    Isetp64,
    /// A sum and its carry, from two words and a carry. Carries are 0 or 1, and a negated word is inverted.
    AddCarry,
    /// Defines the function's arguments.
    Arguments,
    /// Uses the function's results.
    Results,
    Call(Callee),
}

impl Op {
    pub fn fetches_texel(self) -> bool {
        matches!(self, Op::Tex | Op::Tld | Op::Tld4 | Op::Txd)
    }

    /// Whether it reaches shared or local memory by an address within that space.
    pub fn has_window_address(self) -> bool {
        matches!(self, Op::Ldl | Op::Stl | Op::Lds | Op::Sts | Op::Ldslk | Op::Stsul | Op::KeplerLdslk | Op::Stscul)
    }
}

/// What may be done with an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its results depend on its operands alone.
    Pure,
    /// It can be dropped if its results aren't used.
    Reads,
    Writes,
}

impl Inst {
    pub fn effect(&self) -> Effect {
        const CLOCK: u64 = 0x50;
        match self.op {
            _ if self.is_volatile => Effect::Writes,
            Op::Iadd | Op::Imad | Op::Iscadd if self.has(WRITES_CC) => Effect::Writes,
            Op::S2r if self.get(SPECIAL) >= CLOCK => Effect::Reads,
            op if op.fetches_texel() => Effect::Reads,
            Op::Vote | Op::Shfl | Op::Ld | Op::Ldl | Op::Lds => Effect::Reads,
            op if op.has_window_address() => Effect::Writes,
            Op::St | Op::Atom | Op::Red | Op::Membar | Op::Bar => Effect::Writes,
            Op::Suld | Op::Sust | Op::Sured | Op::Arguments | Op::Results | Op::Call(_) => Effect::Writes,
            _ => Effect::Pure,
        }
    }
}

/// The values of the fields that choose a logical operation.
pub mod logic {
    pub const AND: u64 = 0;
    pub const OR: u64 = 1;
    pub const XOR: u64 = 2;
}

/// The outcomes that make a comparison true.
pub mod relation {
    pub const LT: u64 = 1;
    pub const EQ: u64 = 2;
    pub const GT: u64 = 4;
    pub const UNORDERED: u64 = 8;
    pub const NE: u64 = LT | GT;
    pub const GE: u64 = GT | EQ;

    /// The relation that holds with the operands the other way round.
    pub fn mirrored(relation: u64) -> u64 {
        relation & (EQ | UNORDERED) | (relation & LT) << 2 | (relation & GT) >> 2
    }
}
