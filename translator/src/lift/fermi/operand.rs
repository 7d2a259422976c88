//! Reading sources and writing results.

use super::Lifter;
use crate::ir::{Access, Func, Guard, Op, Pred, Reg, Relation, Rounding, Sign, Space, Special, Value, Width};
use warplift_decoder::Instruction;
use warplift_decoder::specs::Field;
use warplift_decoder::specs::fermi::field::*;

/// The register that reads as zero and ignores writes.
pub(super) const RZ: u32 = 63;
/// The predicate that reads as true and ignores writes.
pub(super) const PT: u32 = 7;

/// Where a second or third source comes from.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(u32),
    Constant {
        bank: u8,
        address: u32,
    },
    /// The 20-bit immediate, sign-extended.
    Immediate(u32),
    /// The immediate of a `32I` form.
    Long(u32),
}

pub(super) fn guard(instruction: &Instruction) -> Guard {
    match (instruction.get(GUARD), instruction.has(GUARD_NOT)) {
        (PT, false) => Guard::ALWAYS,
        (PT, true) => Guard::NEVER,
        (pred, inverted) => Guard::when(Pred(pred as u8), !inverted),
    }
}

impl Lifter<'_> {
    /// Whether this is a `32I` form, in which the immediate displaces the fields from bit 26 up.
    pub(super) fn is_long(&self) -> bool {
        self.get(CLASS) == LONG_IMMEDIATE_CLASS
    }

    /// A field that `32I` forms lack, and in which it counts as zero.
    pub(super) fn unless_long(&self, field: Field) -> u32 {
        if self.is_long() { 0 } else { self.get(field) }
    }

    pub(super) fn sign(&self, field: Field) -> Sign {
        if self.has(field) { Sign::Signed } else { Sign::Unsigned }
    }

    pub(super) fn rounding(&self, field: Field) -> Rounding {
        [Rounding::Nearest, Rounding::Down, Rounding::Up, Rounding::Zero][self.unless_long(field) as usize]
    }

    pub(super) fn place_b(&self) -> Place {
        match u64::from(self.get(SOURCE_KINDS)) {
            _ if self.is_long() => Place::Long(self.get(LONG_IMMEDIATE)),
            kinds::REGISTERS => Place::Register(self.get(SRC_B)),
            kinds::CONSTANT_B => self.constant_place(),
            kinds::CONSTANT_C => Place::Register(self.get(SRC_C)),
            _ => Place::Immediate(self.instruction.get_signed(IMMEDIATE) as u32),
        }
    }

    pub(super) fn place_c(&self) -> Place {
        match u64::from(self.get(SOURCE_KINDS)) {
            _ if self.is_long() => Place::Register(self.get(DST)),
            kinds::CONSTANT_C => self.constant_place(),
            _ => Place::Register(self.get(SRC_C)),
        }
    }

    fn constant_place(&self) -> Place {
        Place::Constant { bank: self.get(BANK) as u8, address: self.get(BANK_WORD) * 4 }
    }

    /// The first source, as a word.
    pub(super) fn a(&mut self) -> Value {
        self.register(self.get(SRC_A))
    }

    /// The second source, as an integer.
    pub(super) fn b(&mut self) -> Value {
        self.integer(self.place_b())
    }

    /// The third source, as a word.
    pub(super) fn c(&mut self) -> Value {
        self.integer(self.place_c())
    }

    pub(super) fn integer(&mut self, place: Place) -> Value {
        match place {
            Place::Register(number) => self.register(number),
            Place::Constant { bank, address } => self.constant_word(bank, address),
            Place::Immediate(bits) | Place::Long(bits) => self.word(bits),
        }
    }

    pub(super) fn float(&mut self, place: Place) -> Value {
        match place {
            Place::Immediate(top) => self.word(top << 12),
            _ => self.integer(place),
        }
    }

    /// A double. An immediate, or a constant that is not 8-byte aligned, is the high word alone.
    pub(super) fn double(&mut self, place: Place) -> Value {
        let [low, high] = match place {
            Place::Register(number) => self.registers(number),
            Place::Constant { bank, address } if address % 8 == 0 => {
                [address, address + 4].map(|address| self.constant_word(bank, address))
            }
            _ => [self.word(0), self.float(place)],
        };
        self.pack(low, high)
    }

    pub(super) fn register(&mut self, number: u32) -> Value {
        if number >= RZ { self.word(0) } else { self.reg(Reg(number as u8)) }
    }

    /// Consecutive registers.
    pub(super) fn registers<const N: usize>(&mut self, first: u32) -> [Value; N] {
        std::array::from_fn(|index| self.register(first + index as u32))
    }

    pub(super) fn register_pair(&mut self, first: u32) -> Value {
        self.double(Place::Register(first))
    }

    /// The driver keeps the launch's shape in bank 0. Naming it lets the compiler specialise on it.
    pub(super) fn constant_word(&mut self, bank: u8, address: u32) -> Value {
        let axis_from = |start: u32| [0, 1, 2].into_iter().find(|&axis| address == start + 4 * u32::from(axis));
        let size = self.abi().driver_bank.filter(|_| bank == 0).and_then(|layout| {
            let block = axis_from(layout.block_size).map(Special::BlockSize);
            block.or_else(|| axis_from(layout.grid_size).map(Special::GridSize))
        });
        if let Some(size) = size {
            return self.special(size);
        }
        let base = self.word(0);
        self.push(Op::Load(Access { space: Space::Constant(bank), base, offset: address as i32, width: Width::Word }))
    }

    /// A field's value, as a constant.
    pub(super) fn field_word(&mut self, field: Field) -> Value {
        let bits = self.get(field);
        self.word(bits)
    }

    pub(super) fn special(&mut self, special: Special) -> Value {
        self.push(Op::Special(special))
    }

    /// A source predicate, with the bit that inverts it.
    pub(super) fn predicate(&mut self, field: Field, invert: Field) -> Value {
        let value = match self.get(field) {
            PT => self.bool(true),
            number => self.pred(Pred(number as u8)),
        };
        self.apply_if(invert, Func::BoolNot, value)
    }

    pub(super) fn predicate_c(&mut self) -> Value {
        self.predicate(PRED_C, PRED_C_NOT)
    }

    /// A function of a value if the instruction has a bit set, or else the value.
    pub(super) fn apply_if(&mut self, bit: Field, func: Func, value: Value) -> Value {
        if self.has(bit) { self.unary(func, value) } else { value }
    }

    pub(super) fn write_register(&mut self, number: u32, value: Value) {
        if number < RZ {
            self.set_reg(Reg(number as u8), value);
        }
    }

    /// Writes the first words of a value to consecutive registers.
    pub(super) fn write_words(&mut self, first: u32, value: Value, words: u8) {
        for index in 0..words {
            let word = self.part(value, index);
            self.write_register(first + u32::from(index), word);
        }
    }

    /// Writes the destination, in an instruction that has no `.CC`.
    pub(super) fn write(&mut self, value: Value) {
        self.write_register(self.get(DST), value);
    }

    pub(super) fn write_predicate(&mut self, field: Field, value: Value) {
        match self.get(field) {
            PT => {}
            number => self.set_pred(Pred(number as u8), value),
        }
    }

    pub(super) fn is_zero(&mut self, value: Value) -> Value {
        self.with(Func::Compare(Relation::EQ, Sign::Unsigned), value, 0)
    }

    pub(super) fn is_negative(&mut self, value: Value) -> Value {
        self.with(Func::Compare(Relation::LT, Sign::Signed), value, 0)
    }

    /// `bits` where a boolean holds, and zero elsewhere.
    pub(super) fn bits_if(&mut self, condition: Value, bits: u32) -> Value {
        let (yes, no) = (self.word(bits), self.word(0));
        self.select(condition, yes, no)
    }

    /// A constant less a value.
    pub(super) fn subtract_from(&mut self, constant: u32, value: Value) -> Value {
        let constant = self.word(constant);
        self.binary(Func::Sub, constant, value)
    }

    /// The bits of `inside` where `mask` is set, and of `outside` elsewhere.
    pub(super) fn blend(&mut self, mask: Value, inside: Value, outside: Value) -> Value {
        let hole = self.not(mask);
        let (inside, outside) = (self.binary(Func::And, inside, mask), self.binary(Func::And, outside, hole));
        self.binary(Func::Or, inside, outside)
    }
}
