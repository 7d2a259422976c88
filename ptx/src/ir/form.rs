//! Each operation's mnemonic, and where its operands go in the instruction word.

use super::{Callee, Inst, Op, relation};
use crate::target::FIRST_ARGUMENT;
use smallvec::SmallVec;
use std::ops::Range;
use warplift_decoder::specs::Field;
use warplift_decoder::specs::fermi::field::*;

/// How an operand's bits are read, which decides what its immediates and modifiers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Integer,
    /// Its negation is an inversion.
    Bits,
    /// A float, or with two words a double.
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Consecutive registers, aligned to their count.
    Register(Field),
    Predicate(Field),
    /// The second source: registers, a constant or an immediate.
    Second,
    /// The third source: registers, or a constant if the second is registers.
    Third,
    /// A number that is added to an address, or that names a texture.
    Immediate(Field),
    /// A register, or else an immediate and the bit that says so.
    Either {
        register: Field,
        immediate: Field,
        flag: Field,
    },
    /// The registers from this one on, by the calling convention.
    Fixed(u32),
}

/// One operand of the machine's instruction, which is `words` of the IR's.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub place: Place,
    pub words: usize,
    pub number: Number,
    /// The bit that negation flips, or zero if there is none.
    pub neg: u64,
    pub abs: u64,
}

impl Slot {
    const fn new(place: Place) -> Slot {
        Slot { place, words: 1, number: Number::Integer, neg: 0, abs: 0 }
    }

    const fn words(self, words: usize) -> Slot {
        Slot { words, ..self }
    }

    const fn neg(self, field: Field) -> Slot {
        Slot { neg: field.mask(), ..self }
    }

    const fn abs(self, field: Field) -> Slot {
        Slot { abs: field.mask(), ..self }
    }

    const fn not(self, field: Field) -> Slot {
        Slot { number: Number::Bits, ..self.neg(field) }
    }

    const fn real(self, words: usize) -> Slot {
        Slot { number: Number::Real, words, ..self }
    }
}

const fn register(field: Field) -> Slot {
    Slot::new(Place::Register(field))
}

const fn predicate(field: Field) -> Slot {
    Slot::new(Place::Predicate(field))
}

const fn immediate(field: Field) -> Slot {
    Slot::new(Place::Immediate(field))
}

const fn either(register: Field, immediate: Field, flag: Field) -> Slot {
    Slot::new(Place::Either { register, immediate, flag })
}

const D: Slot = register(DST);
const A: Slot = register(SRC_A);
const B: Slot = Slot::new(Place::Second);
const C: Slot = Slot::new(Place::Third);
const SIGNED_FIRST: Slot = A.neg(NEGATE_A).abs(ABS_A);
const SIGNED_SECOND: Slot = B.neg(NEGATE_B).abs(ABS_B);
const PD: Slot = predicate(PRED_DST);
const PA: Slot = predicate(PRED_A).not(PRED_A_NOT);
const PC: Slot = predicate(PRED_C).not(PRED_C_NOT);
const WHICH_SURFACE: Slot = either(SRC_B, SURFACE, SURFACE_IS_IMMEDIATE);
const ARGUMENTS: Slot = Slot::new(Place::Fixed(FIRST_ARGUMENT));

/// Slots, each with the IR's operands that it takes.
pub type Slots = SmallVec<[(Slot, Range<usize>); 4]>;

fn spread(slots: &[Slot]) -> Slots {
    let mut end = 0;
    let take = |slot: &Slot| {
        end += slot.words;
        (*slot, end - slot.words..end)
    };
    slots.iter().filter(|slot| slot.words > 0).map(take).collect()
}

impl Op {
    #[rustfmt::skip]
    pub fn mnemonic(self) -> &'static str {
        use Op::*;
        match self {
            Mov => "MOV", Sel => "SEL", Prmt => "PRMT", S2r => "S2R", Psetp => "PSETP", Vote => "VOTE",
            Iadd => "IADD", Imul => "IMUL", Imad => "IMAD", Iscadd => "ISCADD", Isad => "ISAD", Imnmx => "IMNMX",
            Isetp => "ISETP", Lop => "LOP", Shl => "SHL", Shr => "SHR", Bfe => "BFE", Bfi => "BFI", Flo => "FLO",
            Popc => "POPC", Fadd => "FADD", Fmul => "FMUL", Ffma => "FFMA", Fmnmx => "FMNMX", Fsetp => "FSETP",
            Rro => "RRO", Mufu => "MUFU", Dadd => "DADD", Dmul => "DMUL", Dfma => "DFMA", Dmnmx => "DMNMX",
            Dsetp => "DSETP", F2f => "F2F", F2i => "F2I", I2f => "I2F", I2i => "I2I", Ld => "LD", Ldl => "LDL",
            Lds => "LDS", Ldc => "LDC", St => "ST", Stl => "STL", Sts => "STS", Ldslk => "LDSLK", Stsul => "STSUL",
            Atom => "ATOM", Red => "RED", Membar => "MEMBAR", Bar => "BAR", Tex => "TEX", Tld => "TLD", Tld4 => "TLD4",
            Txd => "TXD", Shfl => "SHFL", KeplerLdslk => "LDSLK", Stscul => "STSCUL", Texdepbar => "TEXDEPBAR",
            Suclamp => "SUCLAMP", Imadsp => "IMADSP", Subfm => "SUBFM", Sueau => "SUEAU", Suldga => "SULDGA",
            Sustga => "SUSTGA", Suld => "SULD", Sust => "SUST", Sured => "SURED", Video(mnemonic) => mnemonic,
            Call(Callee::Function(_)) => "CAL", Call(Callee::Host(_)) => "JCAL", Call(Callee::Pointer) => "BRX",
            Copy | Add64 | Isetp64 | AddCarry | Arguments | Results => unreachable!("{self:?} is no instruction"),
        }
    }
}

impl Inst {
    /// Whether its first two operands can change places. A comparison or a selection must then be turned round.
    pub fn commutes(&self) -> bool {
        use Op::*;
        match self.op {
            // The borrow that it goes on from has the operands in this order.
            Isetp => !self.has(EXTENDED),
            Iadd | Imul | Imad | Isad | Imnmx | Lop | Sel => true,
            Fadd | Fmul | Ffma | Fmnmx | Fsetp | Dadd | Dmul | Dfma | Dmnmx | Dsetp => true,
            _ => false,
        }
    }

    /// Exchanges the first two operands of an instruction that [commutes](Inst::commutes).
    pub fn commute(&mut self) {
        let words = self.src_slots()[0].0.words;
        self.srcs[..2 * words].rotate_left(words);
        match self.op {
            Op::Sel => self.srcs[2] = self.srcs[2].negated(),
            Op::Isetp | Op::Fsetp | Op::Dsetp => self.set(RELATION, relation::mirrored(self.get(RELATION))),
            _ => {}
        }
    }

    /// The mnemonic of its form with a 32-bit immediate, if it has one that can hold its modifiers.
    pub fn long_mnemonic(&self) -> Option<&'static str> {
        let mnemonic = match self.op {
            Op::Mov => "MOV32I",
            Op::Iadd => "IADD32I",
            Op::Imul => "IMUL32I",
            Op::Lop => "LOP32I",
            Op::Fadd if self.srcs[1] == self.srcs[1].plain() => "FADD32I",
            Op::Fmul if !self.srcs[0].neg && !self.srcs[1].neg => "FMUL32I",
            _ => return None,
        };
        (!self.has(LONG_IMMEDIATE)).then_some(mnemonic)
    }

    /// How many words an operand has whose size a conversion's field gives.
    fn sized(&self, field: Field) -> usize {
        if self.get(field) == 3 { 2 } else { 1 }
    }

    /// How many registers hold a generic address.
    pub fn address_words(&self) -> usize {
        1 + usize::from(self.has(WIDE_ADDRESS))
    }

    pub fn dst_slots(&self) -> Slots {
        let count = self.dsts.len();
        match self.op {
            Op::Psetp | Op::Isetp | Op::Fsetp | Op::Dsetp => spread(&[PD]),
            Op::Vote => spread(&[D, predicate(VOTE_PRED)]),
            Op::Bar => spread(&[D, predicate(BARRIER_PRED)]),
            Op::Ldslk => spread(&[predicate(LDSLK_PRED), D.words(count - 1)]),
            Op::KeplerLdslk | Op::Shfl => spread(&[predicate(SUCCESS_PRED), D.words(count - 1)]),
            Op::Suclamp | Op::Subfm => spread(&[predicate(OUTSIDE_PRED), D]),
            Op::Atom => spread(&[register(ATOM_DST).words(count)]),
            Op::Arguments | Op::Call(_) => spread(&[ARGUMENTS.words(count)]),
            _ => spread(&[D.words(count)]),
        }
    }

    /// A memory access has its offset, then its address, then its data.
    pub fn src_slots(&self) -> Slots {
        use Op::*;
        let (count, address) = (self.srcs.len(), self.address_words());
        let real = if matches!(self.op, Dadd | Dmul | Dfma | Dmnmx | Dsetp) { 2 } else { 1 };
        let (first, second) = (SIGNED_FIRST.real(real), SIGNED_SECOND.real(real));
        let (factor, other_factor) = (A.real(real).neg(NEGATE_A), B.real(real).neg(NEGATE_A));
        match self.op {
            Mov => spread(&[B]),
            Sel | Imnmx | Isetp => spread(&[A, B, PC]),
            Prmt | Isad | Bfi | Imadsp | Subfm | Sueau => spread(&[A, B, C]),
            Psetp => spread(&[PA, predicate(PRED_B).not(PRED_B_NOT)]),
            Vote => spread(&[PA]),
            Iadd => spread(&[A.neg(NEGATE_A), B.neg(NEGATE_B)]),
            Imad => spread(&[A.neg(NEGATE_A), B.neg(NEGATE_A), C.neg(NEGATE_B)]),
            Iscadd => spread(&[A.neg(Field::bit(56)), B.neg(Field::bit(55))]),
            Imul | Shl | Shr | Bfe | Suclamp => spread(&[A, B]),
            Lop | Popc => spread(&[A.not(NEGATE_A), B.not(NEGATE_B)]),
            Flo => spread(&[B.not(NEGATE_B)]),
            Fadd | Dadd => spread(&[first, second]),
            Fmul => spread(&[factor.neg(FMUL_NEGATE), other_factor.neg(FMUL_NEGATE)]),
            Dmul => spread(&[factor, other_factor]),
            Ffma | Dfma => spread(&[factor, other_factor, C.real(real).neg(NEGATE_B)]),
            Fmnmx | Fsetp | Dmnmx | Dsetp => spread(&[first, second, PC]),
            Rro => spread(&[second]),
            Mufu => spread(&[first]),
            // A half is in the low bits of its word, so the word's sign is not its own.
            F2f | F2i if self.get(SRC_SIZE) == 1 => spread(&[register(SRC_B)]),
            F2f | F2i => spread(&[second.words(self.sized(SRC_SIZE))]),
            I2f if count == 2 => spread(&[register(SRC_B).words(2)]),
            I2f | I2i => spread(&[B.abs(ABS_B)]),
            Ld | St | Red => spread(&[immediate(OFFSET), A.words(address), D.words(count - 1 - address)]),
            Ldl | Lds | Ldslk | KeplerLdslk | Stl | Sts | Stsul | Stscul => {
                spread(&[immediate(WINDOW_OFFSET), A, D.words(count - 2)])
            }
            Ldc => spread(&[immediate(LDC_OFFSET), A]),
            Atom => {
                let (data, swapped) = (self.dsts.len(), count - 1 - address - self.dsts.len());
                spread(&[immediate(ATOM_OFFSET), A.words(address), D.words(data), register(SRC_C).words(swapped)])
            }
            Bar => {
                let threads = either(SRC_B, BARRIER_THREADS, BARRIER_THREADS_IS_IMMEDIATE);
                spread(&[either(SRC_A, BARRIER_ID, BARRIER_ID_IS_IMMEDIATE), threads, PC])
            }
            Shfl => {
                let control = either(SRC_C, SHUFFLE_CONTROL, SHUFFLE_CONTROL_IS_IMMEDIATE);
                spread(&[A, either(SRC_B, SHUFFLE_LANE, SHUFFLE_LANE_IS_IMMEDIATE), control])
            }
            Tex | Tld | Tld4 | Txd => {
                let first = usize::from(self.first_run);
                spread(&[immediate(HANDLE_WORD), A.words(first), register(SRC_B).words(count - 1 - first)])
            }
            Suldga | Sustga => spread(&[A.words(2), register(SRC_B), PC, D.words(count - 4)]),
            Suld | Sust | Sured => {
                let axes = self.axes(SURFACE_GEOMETRY);
                spread(&[WHICH_SURFACE, A.words(axes), D.words(count - 1 - axes)])
            }
            Video(_) => spread(&[A, register(SRC_B), register(SRC_C)]),
            Call(Callee::Pointer) => spread(&[ARGUMENTS.words(count - 1), A]),
            Call(_) | Results => spread(&[ARGUMENTS.words(count)]),
            S2r | Membar | Texdepbar | Copy | Add64 | Isetp64 | AddCarry | Arguments => Slots::new(),
        }
    }

    /// How many coordinates go with the geometry in a field.
    pub fn axes(&self, geometry: Field) -> usize {
        (self.get(geometry) as usize + 1).min(3)
    }

    /// The fields that it has no operand for, set to the register or the predicate that is no operand.
    pub fn unused_fields(&self) -> u64 {
        match self.op {
            Op::Mov => QUAD_LANES.mask(),
            Op::Isetp | Op::Fsetp | Op::Dsetp => PRED_DST_INVERSE.mask(),
            Op::Psetp => PRED_DST_INVERSE.mask() | PRED_C.mask(),
            Op::Iadd if self.dsts.is_empty() => DST.mask(),
            Op::Atom if self.src_slots().len() == 3 => SRC_C.mask(),
            Op::Stscul => SUCCESS_PRED.mask(),
            Op::Texdepbar => CONDITION.place(15),
            op if op.fetches_texel() && self.src_slots().len() == 2 => SRC_B.mask(),
            _ => 0,
        }
    }
}
