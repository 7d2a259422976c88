//! Integer arithmetic, logic and bit fields.

use super::{Op::*, field::*, opcode, operand::*, row};
use crate::Notation::{Hex, SignedHex};
use crate::Part::{self, *};
use crate::{Row, otherwise, when};

const B: Part = INTEGER_B;
const MIDDLE: Part = middle!(INTEGER_B);
const LONG: Part = Number(LONG_IMMEDIATE, SignedHex);
/// A minus sign belongs to the immediate, unless that has one of its own.
const LONG_TERM: Part =
    Group(&[Switch(&[when(NEGATE_B.is(0), &[]), when(NEGATIONS.is(1), &[Text("-")]), otherwise(&[])]), LONG]);
const TERM_A: Part = term!(NEGATIONS, 2, A);
const NOT_A: Part = Group(&[Flag(NEGATE_A, "~"), A]);
const NOT_B: Part = Group(&[Flag(NEGATE_B, "~"), B]);

const PO: Part = plus_one!(NEGATIONS);
const X: Part = Flag(EXTENDED, ".X");
const U32: Part = Names(SIGNED, &[".U32", ""]);
const PRODUCT: Part = Group(&[Names(SIGNED.then(7..8), &[".U32.U32", ".U32.S32", ".S32.U32", ""]), Flag(HIGH, ".HI")]);
const COMPARE: Part = Group(&[Names(INTEGER_RELATION, INTEGER_RELATIONS), Hidden(crate::Field::bit(58), 0), U32]);
const LOGICAL: Part = Group(&[Names(LOGIC, &[".AND", ".OR", ".XOR", ".PASS_B"]), Flag(LOP_EXTENDED, ".X")]);
/// A left shift has no use for a sign, but asfermi sets the bit unless it is told `.U32`.
const EITHER_SIGN: Part = Group(&[Hidden(SIGNED, 0), Switch(&[otherwise(&[]), otherwise(&[Text(".U32")])])]);
const W: Part = Flag(WRAP, ".W");
const BREV: Part = Flag(REVERSE, ".BREV");

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("IADD",      Iadd,   opcode(3, 0x48, 5), &[PO, SAT, X, operands![D_CC, TERM_A, term!(NEGATIONS, 1, B)]]),
    row("IADD32I",   Iadd,   opcode(2, 0x08, 5), &[PO, SAT, X, operands![LONG_D_CC, TERM_A, LONG_TERM]]),
    row("IMUL",      Imul,   opcode(3, 0x50, 5), &[PRODUCT, operands![D_CC, A, B]]),
    row("IMUL32I",   Imul,   opcode(2, 0x10, 5), &[PRODUCT, operands![LONG_D_CC, A, LONG]]),
    row("IMAD",      Imad,   opcode(3, 0x20, 5), &[PRODUCT, PO, Flag(IMAD_SATURATE, ".SAT"), Flag(IMAD_EXTENDED, ".X"), operands![D_CC, TERM_A, MIDDLE, term!(NEGATIONS, 1, C)]]),
    row("IMAD32I",   Imad,   opcode(2, 0x00, 5), &[PRODUCT, PO, operands![LONG_D_CC, TERM_A, LONG, term!(NEGATIONS, 1, D)]]),
    row("ISCADD",    Iscadd, opcode(3, 0x40, 5), &[plus_one!(ISCADD_NEGATIONS), operands![D_CC, term!(ISCADD_NEGATIONS, 2, A), term!(ISCADD_NEGATIONS, 1, B), Number(SCALE, Hex)]]),
    row("ISCADD32I", Iscadd, opcode(2, 0x40, 5), &[operands![LONG_D_CC, A, LONG, Number(SCALE, Hex)]]),
    row("ISAD",      Isad,   opcode(3, 0x38, 5), &[U32, operands![D_CC, A, MIDDLE, C]]),
    row("IMNMX",     Imnmx,  opcode(3, 0x08, 5), &[U32, Names(IMNMX_PART, &["", ".XLO", ".XMED", ".XHI"]), operands![D_CC, A, B, PC]]),
    row("ISET",      Iset,   opcode(3, 0x10, 5), &[Flag(ISET_FLOAT, ".BF"), COMPARE, X, COMBINED, operands![D_CC, A, B], AND_PC]),
    row("ISETP",     Isetp,  opcode(3, 0x18, 5), &[COMPARE, X, COMBINED, operands![PD, A, B], AND_PC]),
    row("ICMP",      Icmp,   opcode(3, 0x30, 5), &[COMPARE, operands![D, A, MIDDLE, C]]),
    row("LOP",       Lop,    opcode(3, 0x68, 5), &[LOGICAL, operands![D_CC, NOT_A, NOT_B]]),
    row("LOP32I",    Lop,    opcode(2, 0x38, 5), &[LOGICAL, operands![LONG_D_CC, NOT_A, Group(&[Flag(NEGATE_B, "~"), LONG])]]),
    row("SHL",       Shl,    opcode(3, 0x60, 5), &[EITHER_SIGN, W, X, operands![D_CC, A, B]]),
    row("SHR",       Shr,    opcode(3, 0x58, 5), &[U32, W, Flag(SHR_EXTENDED, ".X"), BREV, operands![D_CC, A, B]]),
    row("BFE",       Bfe,    opcode(3, 0x70, 5), &[U32, BREV, operands![D_CC, A, B]]),
    row("BFI",       Bfi,    opcode(3, 0x28, 5), &[operands![D_CC, A, MIDDLE, C]]),
    row("FLO",       Flo,    opcode(3, 0x78, 5), &[U32, Flag(FLO_SHIFT, ".SH"), operands![D_CC, NOT_B]]),
    row("POPC",      Popc,   opcode(4, 0x54, 6), &[operands![D, NOT_A, NOT_B]]),
];
