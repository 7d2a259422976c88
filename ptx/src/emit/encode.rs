//! Instructions to bits, through the rows and fields of the encoding tables.

use super::sequence::Control;
use crate::ir::{Base, Callee, Inst, Number, Op, Place, Slot, Src, Value, VariableId};
use crate::target::{BankWord, LITERAL_BANK};
use ahash::AHashMap;
use warplift_decoder::Generation;
use warplift_decoder::specs::Field;
use warplift_decoder::specs::fermi::field::*;

/// The test of the condition code that always passes.
const ALWAYS: u64 = CONDITION.place(15);
/// A call counts towards the card's limit on their depth.
const COUNTS_DEPTH: u64 = 1 << 16;
const TRAP: u64 = BREAKPOINT.place(3);

/// The bits that identify each mnemonic.
pub struct Opcodes(AHashMap<&'static str, u64>);

impl Opcodes {
    pub fn new(generation: Generation) -> Self {
        Self(generation.table().rows().map(|row| (row.mnemonic, row.pattern.bits)).collect())
    }
}

/// It gathers the kernel's literals as it goes.
pub struct Encoder<'e> {
    opcodes: &'e Opcodes,
    variables: AHashMap<VariableId, Base>,
    pub literals: Vec<u8>,
    literal_offsets: AHashMap<(u64, usize), usize>,
}

fn predicate(src: Src, field: Field, not: u64) -> u64 {
    match src.value() {
        Some(value) => field.place((value.0 - Value::FIRST_PREDICATE).into()) | if src.neg { not } else { 0 },
        None => field.mask() | if src.truth() == Some(false) { not } else { 0 },
    }
}

fn guard(src: Src) -> u64 {
    predicate(src, GUARD, GUARD_NOT.mask())
}

/// The field of an immediate that fits in one, which is the low bits of an integer and the high bits of a real.
fn short_immediate(slot: Slot, bits: u64) -> Option<u64> {
    let spare = 32 * slot.words as u32 - IMMEDIATE.width();
    match slot.number {
        Number::Real => (bits.trailing_zeros() >= spare).then_some(bits >> spare),
        _ => ((bits as i32) << spare >> spare == bits as i32).then_some(bits),
    }
}

impl<'e> Encoder<'e> {
    pub fn new(opcodes: &'e Opcodes, variables: AHashMap<VariableId, Base>) -> Self {
        Self { opcodes, variables, literals: Vec::new(), literal_offsets: AHashMap::new() }
    }

    /// Its target is the distance in bytes from the next instruction.
    pub fn control(&self, control: Control<i64>, condition: Src) -> u64 {
        let tested = ALWAYS | guard(condition);
        let (mnemonic, bits) = match control {
            Control::Branch(distance) => ("BRA", tested | DISTANCE.place(distance as u64)),
            Control::Push(distance) => ("SSY", DISTANCE.place(distance as u64)),
            Control::PushReturn(distance) => ("PRET", COUNTS_DEPTH | DISTANCE.place(distance as u64)),
            Control::Join => ("NOP", tested | JOIN.mask()),
            Control::Return => ("RET", tested),
            Control::Exit => ("EXIT", tested),
            Control::Trap => ("BPT", TRAP | IMMEDIATE.place(1)),
        };
        self.opcodes.0[mnemonic] | bits
    }

    /// Says to wait as long as it can after each of the next instructions, which is always safe.
    pub fn schedule(&self) -> u64 {
        self.opcodes.0["SCHED"] | 0x2f_2f2f_2f2f_2f2f << 4
    }

    /// A call through a pointer is given the distance to address 0, which the pointer is added to.
    pub fn call(&self, call: &Inst, distance: i64) -> u64 {
        let (opcode, distance) = (self.opcodes.0[call.op.mnemonic()], DISTANCE.place(distance as u64));
        match (call.op, call.srcs.last().and_then(|pointer| pointer.register())) {
            (Op::Call(Callee::Pointer), Some(pointer)) => {
                opcode | ALWAYS | guard(Src::TRUE) | SRC_A.place(pointer.into()) | distance
            }
            _ => opcode | COUNTS_DEPTH | distance,
        }
    }

    pub fn inst(&mut self, inst: &Inst) -> u64 {
        let (mut word, mut mnemonic) = (inst.bits | inst.unused_fields() | guard(inst.guard), inst.op.mnemonic());
        for (slot, range) in inst.dst_slots() {
            word |= self.operand(slot, inst.dsts[range.start].into());
        }
        let slots = inst.src_slots();
        let third_is_constant =
            slots.iter().any(|(slot, range)| slot.place == Place::Third && !is_register(&inst.srcs[range.clone()]));
        for (slot, range) in slots {
            let words = &inst.srcs[range];
            word ^= modifiers(slot, words[words.len() - 1]);
            word |= match slot.place {
                Place::Second if third_is_constant => self.operand(Slot { place: Place::Third, ..slot }, words[0]),
                Place::Second | Place::Third if !is_register(words) => self.constant(inst, slot, words, &mut mnemonic),
                _ => self.operand(slot, words[0]),
            };
        }
        self.opcodes.0[mnemonic] | word
    }

    /// An operand with what the kernel decided for its variable.
    fn resolve(&self, src: Src) -> Base {
        let Base::Variable(id, offset) = src.base else { return src.base };
        match self.variables.get(&id) {
            Some(&Base::Constant(word)) => Base::Constant(word.after((offset / 4) as u16)),
            Some(&Base::Immediate(start)) => Base::Immediate(start.wrapping_add_signed(offset)),
            _ => Base::Immediate(0),
        }
    }

    /// An immediate, or the number of the word that holds a texture's handle.
    fn number(&self, src: Src) -> u32 {
        match self.resolve(src) {
            Base::Immediate(bits) => bits,
            Base::Constant(handle) => u32::from(handle.offset / 4),
            _ => unreachable!("{src:?} was put in a register"),
        }
    }

    fn operand(&self, slot: Slot, src: Src) -> u64 {
        let register = |field: Field| field.place(src.register().expect("it was put in a register").into());
        match slot.place {
            Place::Register(field) => register(field),
            Place::Second => register(SRC_B),
            Place::Third => register(SRC_C),
            Place::Predicate(field) => predicate(src, field, slot.neg),
            Place::Either { register: field, .. } if src.register().is_some() => register(field),
            Place::Either { immediate, flag, .. } => immediate.place(self.number(src).into()) | flag.mask(),
            Place::Immediate(field) => field.place(self.number(src).into()),
            Place::Fixed(_) => 0,
        }
    }

    /// A second or third source that is no register. It may choose the instruction's form with a long immediate.
    fn constant(&mut self, inst: &Inst, slot: Slot, words: &[Src], mnemonic: &mut &'static str) -> u64 {
        let BankWord { bank, offset } = match self.resolve(words[0]) {
            Base::Constant(word) => word,
            _ => {
                let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(self.number(word)));
                match (slot.place, short_immediate(slot, bits), inst.long_mnemonic()) {
                    (Place::Second, Some(short), _) if inst.op != Op::Mov => {
                        return SOURCE_KINDS.place(kinds::IMMEDIATE_B) | IMMEDIATE.place(short);
                    }
                    (Place::Second, _, Some(long)) => {
                        *mnemonic = long;
                        return LONG_IMMEDIATE.place(bits);
                    }
                    _ => self.literal(bits, words.len()),
                }
            }
        };
        let kind = if slot.place == Place::Second { kinds::CONSTANT_B } else { kinds::CONSTANT_C };
        SOURCE_KINDS.place(kind) | BANK.place(bank.into()) | BANK_WORD.place((offset / 4).into())
    }

    fn literal(&mut self, bits: u64, words: usize) -> BankWord {
        let offset = *self.literal_offsets.entry((bits, words)).or_insert_with(|| {
            let start = self.literals.len().next_multiple_of(4 * words);
            self.literals.resize(start, 0);
            self.literals.extend(&bits.to_le_bytes()[..4 * words]);
            start
        });
        BankWord { bank: LITERAL_BANK, offset: offset as u16 }
    }
}

fn is_register(words: &[Src]) -> bool {
    if words.len() == 1 { words[0].register().is_some() } else { words[0].value().is_some() }
}

fn modifiers(slot: Slot, src: Src) -> u64 {
    if let Place::Predicate(_) = slot.place {
        return 0;
    }
    debug_assert!((slot.neg != 0 || !src.neg) && (slot.abs != 0 || !src.abs), "{slot:?} can't take {src:?}");
    (if src.neg { slot.neg } else { 0 }) | if src.abs { slot.abs } else { 0 }
}
