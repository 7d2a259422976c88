//! Seeded instances of the tables' rows, with awkward values.

use warplift_decoder::specs::{Field, Notation, Part, RESERVED, Row};
use warplift_decoder::{Generation, Instruction};
use warplift_translator::ir::{Flow, Inst, Trap};
use warplift_translator::lift::{Source, lift};

/// Sampled instructions name registers below this, or else the one that reads as zero.
pub const DATA_REGISTERS: u64 = 12;

/// Limits of integers, shift counts, bit fields, halves, floats and the high words of doubles.
#[rustfmt::skip]
const EDGES: &[u32] = &[
    0, 0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 0x7f, 0x80, 0xff, 0x100, 0x810, 0x201f, 0x7fff, 0x8000, 0xffff, 0x1_0000,
    0x3c00, 0x7c00, 0x7f_ffff, 0x80_0000, 0xff_ffff, 0x100_0001, 0x7fff_ffff, 0x8000_0000, 0x8000_0001, 0xffff_ffff,
    0xffff_fffe, 0xffff_ffe0, 0xffff_8000, 0x807f_ffff, 0x8080_0000, 0x3f00_0000, 0x3f7f_ffff, 0x3f80_0000, 0x3f80_0001,
    0xbf80_0000, 0x3fc0_0000, 0x4020_0000, 0x4b00_0000, 0x4f00_0000, 0xcf00_0000, 0x4f80_0000, 0x5f00_0000, 0x1f80_0000,
    0x7f7f_ffff, 0x7f80_0000, 0xff80_0000, 0x7f80_0001, 0x7fc0_0000, 0xffc0_1234, 0x10_0000, 0x3ff0_0000, 0x41e0_0000,
    0x43e0_0000, 0x7fef_ffff, 0x7ff0_0000, 0xfff0_0000, 0x7ff8_0000,
];

/// SplitMix64.
pub struct Rng(pub u64);

impl Rng {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.next() % bound
    }

    pub fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len() as u64) as usize]
    }

    /// An edge value, a small integer, a moderate float, or any bits.
    pub fn word(&mut self) -> u32 {
        match self.below(8) {
            0..3 => *self.pick(EDGES),
            3 => (self.below(64) as u32).wrapping_sub(16),
            4..6 => (self.next() as u32 & 0x83ff_ffff) + 0x3e00_0000,
            _ => self.next() as u32,
        }
    }
}

/// An instance of a row, or `None` if the choices made for it clash.
pub fn instance(generation: Generation, row: &Row, rng: &mut Rng) -> Option<Instruction> {
    let mut word = 0;
    fill(row.prefix, rng, &mut word);
    fill(row.syntax, rng, &mut word);
    Instruction::instance(generation, row, word, 0).filter(|instruction| instruction.row().pattern == row.pattern)
}

fn fill(parts: &[Part], rng: &mut Rng, word: &mut u64) {
    for part in parts {
        let (field, value) = match *part {
            Part::Text(_) => continue,
            Part::Group(parts) => {
                fill(parts, rng, word);
                continue;
            }
            Part::Switch(cases) => {
                let case = rng.pick(cases);
                fill(case.parts, rng, word);
                *word = case.pattern.force(*word);
                continue;
            }
            Part::Flag(field, _) => (field, rng.one_in(4).into()),
            Part::Names(field, names) => (field, named_value(names, rng)),
            Part::Register("R", field, "RZ") if rng.one_in(12) => (field, field.max()),
            Part::Register("R", field, _) => (field, rng.below(DATA_REGISTERS)),
            Part::Register(_, field, _) => (field, rng.next()),
            Part::Number(field, notation) => (field, number(field, notation, rng)),
            Part::Scaled(field, ..) => (field, rng.below(16)),
            Part::Target(field, ..) => (field, 0),
            Part::Hidden(field, usual) => (field, usual),
        };
        *word = field.is(value).force(*word);
    }
}

/// The value that prints as nothing is the one that real code uses most.
fn named_value(names: &[&str], rng: &mut Rng) -> u64 {
    let plain = rng.one_in(2) && names.contains(&"");
    let values = (0..).zip(names).filter(|(_, name)| if plain { name.is_empty() } else { **name != RESERVED });
    *rng.pick(&values.map(|(value, _)| value).collect::<Vec<_>>())
}

fn number(field: Field, notation: Notation, rng: &mut Rng) -> u64 {
    match notation {
        Notation::Float | Notation::Double => (rng.word() >> (32 - field.width())).into(),
        // Most narrow numbers are constant banks or the slots of textures.
        _ if field.width() <= 5 && !rng.one_in(3) => rng.below(3),
        _ => rng.word().into(),
    }
}

/// The steps of one instruction, or why it can't run.
pub fn steps(instruction: &Instruction) -> Result<Vec<Inst>, &'static str> {
    let (generation, mut code) = (instruction.generation(), Vec::new());
    instruction.encode(&mut code);
    let mut program =
        lift(&Source { generation, code: &code, card_sm: crate::newest(generation), registers: 63, calls: &[] });
    program.insts.pop();
    match program.insts.first().map(|inst| inst.flow) {
        Some(Flow::Trap(Trap::Illegal(why))) => Err(why),
        _ => Ok(program.insts),
    }
}
