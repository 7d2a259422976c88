//! What the GK104 adds to Fermi's encodings, but for textures.

use super::memory::{LOAD_HINT, STORE_HINT, WINDOW};
use super::texture::COLOURS;
use super::{Op::*, field::*, opcode, operand::*, row};
use crate::Notation::{Hex, SignedHex};
use crate::Part::{self, *};
use crate::{Field, RESERVED, Row, otherwise, when};

/// A source that is an immediate if a bit says so, and otherwise a register.
macro_rules! register_or_immediate {
    ($is_immediate:expr, $register:expr, $immediate:expr) => {
        Switch(&[when($is_immediate.is(0), &[reg($register)]), when($is_immediate.is(1), &[Number($immediate, Hex)])])
    };
}

const LANE: Part = register_or_immediate!(SHUFFLE_LANE_IS_IMMEDIATE, SRC_B, SHUFFLE_LANE);
const CONTROL: Part = register_or_immediate!(SHUFFLE_CONTROL_IS_IMMEDIATE, SRC_C, SHUFFLE_CONTROL);
const DIRECTION: Part = Names(SHUFFLE_MODE, &[".IDX", ".UP", ".DOWN", ".BFLY"]);

/// How the `nth` of the following seven instructions is issued.
const fn issue(nth: u8) -> Part {
    Number(Field::bits(4 + 8 * nth..12 + 8 * nth), Hex)
}

#[rustfmt::skip]
const ISSUES: &[Part] = &[
    Text(" "), issue(0), COMMA, issue(1), COMMA, issue(2), COMMA, issue(3), COMMA, issue(4), COMMA, issue(5), COMMA, issue(6),
];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("SHFL",   Shfl,   opcode(5, 0x88, 5), &[DIRECTION, operands![pred(SUCCESS_PRED), D, A, LANE, CONTROL]]),
    row("LDSLK",  Ldslk,  opcode(5, 0xa8, 5), &[SIZE, operands![pred(SUCCESS_PRED), D, WINDOW]]),
    row("STSCUL", Stscul, opcode(5, 0xb8, 5), &[SIZE, operands![pred(SUCCESS_PRED), WINDOW, D]]),
    // NVIDIA's listings leave this word out, and so have no name for it.
    Row { prefix: &[], ..row("SCHED", Sched, opcode(7, 0x20, 4), ISSUES) },
];

const PARTS: Part = Switch(&[
    when(IMADSP_PART_C.is(3), &[Text(".SD")]),
    otherwise(&[
        Names(SIGNED_A.join(IMADSP_PART_A), &[".U32", ".S32", ".U24", ".S24", ".U16H0", ".S16H0", ".U16H1", ".S16H1"]),
        Names(SIGNED.join(IMADSP_PART_B), &[".U24", ".S24", ".U16H0", ".S16H0"]),
        Names(IMADSP_PART_C, &[".U32", ".U24", ".U16H0"]),
    ]),
]);

#[rustfmt::skip]
const LAYOUTS: &[&str] = &[
    ".SD.R1", ".SD.R2", ".SD.R4", ".SD.R8", ".SD.R16",
    ".PL.R1", ".PL.R2", ".PL.R4", ".PL.R8", ".PL.R16",
    ".BL.R1", ".BL.R2", ".BL.R4", ".BL.R8", ".BL.R16",
];
const CLAMPING: Part = Group(&[
    Names(SURFACE_MORE_AXES, &[".1D", ""]),
    Names(SUCLAMP_SIGNED, &[".U32", ""]),
    Names(SUCLAMP_MODE, LAYOUTS),
]);

const OFFSET_TYPE: Part = Names(SURFACE_OFFSET_TYPE, &[".U32", ".S32", ".U8", ".S8"]);
const ZERO_OR_TRAP: Part = Names(SURFACE_OUTSIDE, &[".Z", ".TRAP", RESERVED, ".SDCL"]);
const IGNORE_OR_TRAP: Part = Names(SURFACE_OUTSIDE, &[".IGN", ".TRAP", RESERVED, ".SDCL"]);
const PLACE: Part = Group(&[Text("["), A, Text("]")]);
const FORMAT: Part = Switch(&[
    when(FORMAT_IS_CONSTANT.is(0), &[reg(SRC_B)]),
    when(
        FORMAT_IS_CONSTANT.is(1),
        &[Text("c ["), Number(FORMAT_BANK, Hex), Text("] ["), Scaled(FORMAT_WORD, Hex, 2), Text("]")],
    ),
]);
const STORED: Part = Switch(&[
    when(SUSTGA_COMPONENTS.is(0), &[Text(".B"), SIZE]),
    otherwise(&[Text(".P"), Names(SUSTGA_COMPONENTS, COLOURS), Hidden(WIDTH, 0)]),
]);

#[rustfmt::skip]
pub(super) const SURFACE_ROWS: &[Row] = &[
    row("SUCLAMP", Suclamp, opcode(4, 0x58, 6), &[CLAMPING, operands![pred(OUTSIDE_PRED), D, A, INTEGER_B, Number(SUCLAMP_OFFSET, SignedHex)]]),
    row("IMADSP",  Imadsp,  opcode(3, 0x00, 5), &[PARTS, operands![D, A, middle!(INTEGER_B), C]]),
    row("SUBFM",   Subfm,   opcode(4, 0x5c, 6), &[Flag(SURFACE_MORE_AXES, ".3D"), operands![pred(OUTSIDE_PRED), D, A, middle!(INTEGER_B), C]]),
    row("SUEAU",   Sueau,   opcode(4, 0x60, 6), &[operands![D, A, middle!(INTEGER_B), C]]),
    row("SULDGA",  Suldga,  opcode(5, 0xd4, 6), &[Text(".B"), SIZE, LOAD_HINT, ZERO_OR_TRAP, OFFSET_TYPE, operands![D, PLACE, FORMAT, PC]]),
    row("SUSTGA",  Sustga,  opcode(5, 0xdc, 6), &[STORED, STORE_HINT, IGNORE_OR_TRAP, OFFSET_TYPE, operands![PLACE, FORMAT, D, PC]]),
];
