//! Loads, stores, atomics and caches.

use super::{Op::*, field::*, opcode, operand::*, row};
use crate::Notation::{Hex, SignedHex};
use crate::Part::{self, *};
use crate::{Case, Field, RESERVED, Row, otherwise, when};

const GENERIC: Part = address!(OFFSET);
pub(super) const WINDOW: Part = address!(WINDOW_OFFSET);
const INDEXED_CONSTANT: Part = Group(&[Text("c ["), Number(LDC_BANK, Hex), Text("] "), address!(LDC_OFFSET)]);
const E: Part = Flag(WIDE_ADDRESS, ".E");
pub(super) const LOAD_HINT: Part = Names(CACHE, &["", ".CG", ".CS", ".CV"]);
/// The last is in sm_30 code, and says that the lanes are likely to share an address.
const LOADED_SIZE: Part = Names(WIDTH, &[".U8", ".S8", ".U16", ".S16", "", ".64", ".128", ".U.128"]);
const LOCAL_HINT: Part = Names(CACHE, &["", ".CG", ".LU", ".CV"]);
pub(super) const STORE_HINT: Part = Names(CACHE, &["", ".CG", ".CS", ".WT"]);
const MAINTAIN: Part = Names(CACHE_OP, &[".QRY1", ".PF1", ".PF1_5", ".PF2", ".WB", ".IV", ".IVALL", ".RS"]);
const WHICH_CACHE: Part = Names(Field::bits(26..28), &["", ".U", ".C", ".I"]);

pub(super) const REDUCTIONS: &[&str] = &[".ADD", ".MIN", ".MAX", ".INC", ".DEC", ".AND", ".OR", ".XOR"];
const EXCHANGE: u64 = 8;
const COMPARE_AND_SWAP: u64 = 9;
const REDUCTION: Part = Switch(&[
    when(ATOMIC_TYPE.is(atomic_type::U32), &[Names(ATOMIC_OP, REDUCTIONS)]),
    when(ATOMIC_TYPE.is(atomic_type::S32), &[Names(ATOMIC_OP, &[".ADD", ".MIN", ".MAX"]), Text(".S32")]),
    when(ATOMIC_TYPE.is(atomic_type::U64).and(ATOMIC_OP.is(0)), &[Text(".ADD.U64")]),
    when(ATOMIC_TYPE.is(atomic_type::F32).and(ATOMIC_OP.is(0)), &[Text(".ADD.F32.FTZ.RN")]),
]);
const WORDS: Part = Names(ATOMIC_TYPE, &[RESERVED, RESERVED, RESERVED, RESERVED, "", ".U64"]);
const UPDATE: Part = operands![reg(ATOM_DST), address!(ATOM_OFFSET), D];
const ATOMIC: Part = Switch(&[
    when(ATOMIC_OP.is(COMPARE_AND_SWAP), &[Text(".CAS"), WORDS, UPDATE, COMMA, reg(SRC_C)]),
    when(ATOMIC_OP.is(EXCHANGE), &[Text(".EXCH"), WORDS, UPDATE, Hidden(SRC_C, RZ)]),
    otherwise(&[REDUCTION, UPDATE, Hidden(SRC_C, RZ)]),
]);

/// For each value of [`PAIR_WIDTHS`], the parts that go with the width of one of the two loads.
const fn by_width(load: usize, parts: &'static [[Part; 1]; 7]) -> [Case; 32] {
    let (mut cases, mut value) = ([otherwise(&[]); 32], 0);
    while value < cases.len() {
        cases[value] = when(PAIR_WIDTHS.is(value as u64), &parts[PAIRED_WIDTHS[value][load] as usize]);
        value += 1;
    }
    cases
}

/// An offset that counts in units of each width.
const fn offsets(field: Field) -> [[Part; 1]; 7] {
    let (mut parts, mut width) = ([[Text("")]; 7], 0);
    while width < parts.len() {
        parts[width] = [Scaled(field, SignedHex, [0, 0, 1, 1, 2, 3, 4][width])];
        width += 1;
    }
    parts
}

#[rustfmt::skip]
const WIDTH_NAMES: &[[Part; 1]; 7] =
    &[[Text(".U8")], [Text(".S8")], [Text(".U16")], [Text(".S16")], [Text(".32")], [Text(".64")], [Text(".128")]];
const FIRST_OFFSET: Part = unless!(PAIR_OFFSET_A.is(0), Text("+"), Switch(&by_width(0, &offsets(PAIR_OFFSET_A))));
const SECOND_OFFSET: Part = Switch(&by_width(1, &offsets(PAIR_OFFSET_B)));
const TWO_LOADS: Part = Group(&[
    Switch(&by_width(0, WIDTH_NAMES)),
    Switch(&by_width(1, WIDTH_NAMES)),
    operands![
        reg(PAIR_DST),
        D,
        Group(&[Text("["), A, FIRST_OFFSET, Text("]")]),
        Group(&[Text("["), reg(SRC_B), Text("+"), SECOND_OFFSET, Text("]")])
    ],
]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("LD",      Ld,     opcode(5, 0x80, 5), &[E, LOAD_HINT, LOADED_SIZE, operands![D, GENERIC]]),
    row("LDL",     Ldl,    opcode(5, 0xc0, 8), &[LOCAL_HINT, SIZE, operands![D, WINDOW]]),
    row("LDS",     Lds,    opcode(5, 0xc1, 8), &[SIZE, operands![D, WINDOW]]),
    row("LDC",     Ldc,    opcode(6, 0x14, 6), &[SIZE, Names(LDC_MODE, &["", ".IL", ".IS", ".ISL"]), operands![D, INDEXED_CONSTANT]]),
    row("ST",      St,     opcode(5, 0x90, 5), &[E, STORE_HINT, SIZE, operands![GENERIC, D]]),
    row("STL",     Stl,    opcode(5, 0xc8, 8), &[STORE_HINT, SIZE, operands![WINDOW, D]]),
    row("STS",     Sts,    opcode(5, 0xc9, 8), &[SIZE, operands![WINDOW, D]]),
    row("ATOM",    Atom,   opcode(5, 0x40, 2), &[E, ATOMIC]),
    row("RED",     Red,    opcode(5, 0x00, 2), &[E, REDUCTION, operands![GENERIC, D]]),
    row("CCTL",    Cctl,   opcode(5, 0x98, 5), &[E, WHICH_CACHE, MAINTAIN, operands![D, address!(Field::bits(28..58), 2)]]),
    row("CCTLL",   Cctl,   opcode(5, 0xd0, 6), &[MAINTAIN, operands![D, WINDOW]]),
    row("MEMBAR",  Membar, opcode(5, 0xe0, 6), &[Names(MEMBAR_SCOPE, &[".CTA", ".GL", ".SYS"]), Flag(JOIN, ".S")]),
];

/// The rows that Kepler drops or encodes anew.
#[rustfmt::skip]
pub(super) const FERMI_ROWS: &[Row] = &[
    row("LDU",     Ldu,    opcode(5, 0x88, 5), &[E, SIZE, operands![D, GENERIC]]),
    row("LD_LDU",  LdLdu,  opcode(5, 0xb0, 4), &[Flag(PAIR_WIDE_ADDRESS, ".E"), E, TWO_LOADS]),
    row("LDS_LDU", LdsLdu, opcode(5, 0xa8, 5), &[E, TWO_LOADS]),
    row("LDLK",    Ldlk,   opcode(5, 0xa0, 5), &[SIZE, operands![pred(LDLK_PRED), D, GENERIC]]),
    row("LDSLK",   Ldslk,  opcode(5, 0xc4, 6), &[SIZE, operands![pred(LDSLK_PRED), D, WINDOW]]),
    row("STUL",    Stul,   opcode(5, 0xe8, 6), &[SIZE, operands![GENERIC, D]]),
    row("STSUL",   Stsul,  opcode(5, 0xcc, 6), &[SIZE, operands![WINDOW, D]]),
];
