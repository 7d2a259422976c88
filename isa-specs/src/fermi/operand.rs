//! The syntax that several families share.

use super::field::{self, kinds::*, *};
use crate::Notation::{Double, Float, Hex};
use crate::Part::{self, *};
use crate::{Field, otherwise, when};

/// The end of the modifiers, then operands with commas between them.
macro_rules! operands {
    ($first:expr $(, $rest:expr)*) => {
        Group(&[Flag(JOIN, ".S"), Text(" "), $first $(, COMMA, $rest)*])
    };
}

/// An operand with a bit that negates it and one that takes its magnitude.
macro_rules! signed {
    ($negate:expr, $abs:expr, $operand:expr) => {
        Group(&[Flag($negate, "-"), Flag($abs, "|"), $operand, Flag($abs, "|")])
    };
}

/// An operand of a sum, negated if a field of negations has this value.
macro_rules! term {
    ($negations:expr, $value:expr, $operand:expr) => {
        Group(&[Switch(&[when($negations.is($value), &[Text("-")]), otherwise(&[Hidden($negations, 0)])]), $operand])
    };
}

/// `.PO` (plus one), which is what both negations of a sum together mean.
macro_rules! plus_one {
    ($negations:expr) => {
        Switch(&[when($negations.is(3), &[Text(".PO")]), otherwise(&[])])
    };
}

/// Parts that are left out when a pattern matches.
macro_rules! unless {
    ($pattern:expr $(, $part:expr)+) => {
        Switch(&[when($pattern, &[]), otherwise(&[$($part),+])])
    };
}

/// The second source: a register, a constant or an immediate.
macro_rules! source_b {
    ($notation:expr) => {
        Switch(&[
            when(SOURCE_KINDS.is(REGISTERS), &[reg(SRC_B)]),
            when(SOURCE_KINDS.is(CONSTANT_B), &[CONSTANT]),
            when(SOURCE_KINDS.is(IMMEDIATE_B), &[Number(IMMEDIATE, $notation)]),
        ])
    };
}

/// The second of three sources, which moves to the third's field to make room for a constant.
macro_rules! middle {
    ($b:expr) => {
        Switch(&[when(SOURCE_KINDS.is(kinds::CONSTANT_C), &[reg(SRC_C)]), otherwise(&[$b])])
    };
}

/// `[R1+0x4]`, with a zero offset or register left out.
macro_rules! address {
    ($offset:expr) => {
        address!($offset, 0)
    };
    ($offset:expr, $shift:expr) => {
        Group(&[
            Text("["),
            Switch(&[
                when(SRC_A.is(RZ), &[Scaled($offset, crate::Notation::Hex, $shift)]),
                when($offset.is(0), &[A]),
                otherwise(&[A, Text("+"), Scaled($offset, crate::Notation::SignedHex, $shift)]),
                // Never printed: it lets a person write `[R1-4]`.
                otherwise(&[A, Scaled($offset, crate::Notation::SignedHex, $shift)]),
            ]),
            Text("]"),
        ])
    };
}

/// The register that reads as zero.
pub(super) const RZ: u64 = 63;
/// The predicate that reads as true.
pub(super) const PT: u64 = 7;

pub(super) const fn reg(field: Field) -> Part {
    Register("R", field, "RZ")
}

pub(super) const fn pred(field: Field) -> Part {
    Register("P", field, "pt")
}

pub(super) const COMMA: Part = Text(", ");
pub(super) const GUARD_BITS: Field = field::GUARD.then(13..14);
pub(super) const GUARD: Part =
    unless!(GUARD_BITS.is(PT), Text("@"), Flag(GUARD_NOT, "!"), pred(field::GUARD), Text(" "));

pub(super) const D: Part = reg(DST);
pub(super) const D_CC: Part = Group(&[D, Flag(WRITES_CC, ".CC")]);
pub(super) const LONG_D_CC: Part = Group(&[D, Flag(LONG_WRITES_CC, ".CC")]);
pub(super) const A: Part = reg(SRC_A);
pub(super) const INTEGER_B: Part = source_b!(Hex);
pub(super) const FLOAT_B: Part = source_b!(Float);
pub(super) const DOUBLE_B: Part = source_b!(Double);
pub(super) const C: Part = Switch(&[
    when(SOURCE_KINDS.is(REGISTERS), &[reg(SRC_C)]),
    when(SOURCE_KINDS.is(CONSTANT_B), &[reg(SRC_C)]),
    when(SOURCE_KINDS.is(CONSTANT_C), &[CONSTANT]),
    when(SOURCE_KINDS.is(IMMEDIATE_B), &[reg(SRC_C)]),
]);
const CONSTANT: Part = Group(&[Text("c ["), Number(BANK, Hex), Text("] ["), Scaled(BANK_WORD, Hex, 2), Text("]")]);

/// The two results of a `SETP`.
pub(super) const PD: Part = Group(&[pred(PRED_DST), COMMA, pred(PRED_DST_INVERSE)]);
pub(super) const PC: Part = Group(&[Flag(PRED_C_NOT, "!"), pred(PRED_C)]);
pub(super) const PC_BITS: Field = PRED_C.then(52..53);

pub(super) const LOGIC_NAMES: &[&str] = &[".AND", ".OR", ".XOR"];
/// The second cases of these two are never printed. They let a person leave out `.AND` and `pt`, as asfermi does.
pub(super) const COMBINED: Part = Switch(&[otherwise(&[Names(COMBINE, LOGIC_NAMES)]), when(COMBINE.is(0), &[])]);
pub(super) const AND_PC: Part = Switch(&[otherwise(&[COMMA, PC]), when(PC_BITS.is(PT), &[])]);
pub(super) const SAT: Part = Flag(SATURATE, ".SAT");
pub(super) const ROUNDING_NAMES: &[&str] = &["", ".RM", ".RP", ".RZ"];
pub(super) const INTEGER_RELATIONS: &[&str] = &[".F", ".LT", ".EQ", ".LE", ".GT", ".NE", ".GE", ".T"];
pub(super) const SIZE: Part = Names(WIDTH, &[".U8", ".S8", ".U16", ".S16", "", ".64", ".128"]);

/// The tests of the condition code. Floating-point comparisons use the first 16 names.
#[rustfmt::skip]
pub(super) const CONDITIONS: &[&str] = &[
    ".F", ".LT", ".EQ", ".LE", ".GT", ".NE", ".GE", ".NUM", ".NAN", ".LTU", ".EQU", ".LEU", ".GTU", ".NEU", ".GEU", ".T",
    ".OFF", ".LO", ".SFF", ".LS", ".HI", ".SFT", ".HS", ".OFT",
];
