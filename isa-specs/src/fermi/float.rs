//! Single and double precision.

use super::{Op::*, field::*, opcode, operand::*, row};
use crate::Part::{self, *};
use crate::{Field, Notation::Float, Row, otherwise, when};

const FA: Part = signed!(NEGATE_A, ABS_A, A);
const FB: Part = signed!(NEGATE_B, ABS_B, FLOAT_B);
const DB: Part = signed!(NEGATE_B, ABS_B, DOUBLE_B);
const LONG: Part = Number(LONG_IMMEDIATE, Float);
/// NVIDIA shows the sign of a product on its second factor.
const MINUS_PRODUCT: Part = Flag(NEGATE_A, "-");
const ADDEND: Part = Group(&[Flag(NEGATE_B, "-"), C]);

const ROUND: Part = Names(ROUNDING, ROUNDING_NAMES);
const FTZ: Part = Flag(FLUSH, ".FTZ");
const MUL_FTZ: Part = Group(&[Flag(MUL_FLUSH, ".FTZ"), Flag(MUL_ZERO_WINS, ".FMZ")]);
const SET_FTZ: Part = Flag(SET_FLUSH, ".FTZ");
const BF: Part = Flag(SET_FLOAT, ".BF");
const COMPARE: Part = Names(RELATION, CONDITIONS);
/// cuobjdump 4 prints nothing for FCMP's `.GT`.
const FCMP_COMPARE: Part = unless!(RELATION.is(4), COMPARE);
const SCALED: Part = Names(FMUL_SCALE, &["", ".D2", ".D4", ".D8", ".M8", ".M4", ".M2"]);
pub(super) const FUNCTIONS: &[&str] = &[".COS", ".SIN", ".EX2", ".LG2", ".RCP", ".RSQ", ".RCP64H", ".RSQ64H"];
const SET_BY_ASFERMI: Part = Hidden(Field::bit(58), 0);
/// For each lane of a quad, the lane whose first source it takes.
const SWIZZLE: Part = Names(QUAD_SOURCE, &[".0000", ".1111", ".2222", ".3333", ".1032", ".2301"]);
/// For each lane, whether each source is positive, negative or zero in the sum.
const QUAD_SIGNS: Part = Group(&[signs(0), signs(1), signs(2), signs(3)]);

const fn signs(lane: usize) -> Part {
    Names(QUAD_OPERATIONS[lane], &["PP", "NP", "PN", "ZP"])
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("FADD",    Fadd,  opcode(0, 0x50, 5), &[FTZ, ROUND, Flag(FADD_SATURATE, ".SAT"), operands![D_CC, FA, FB]]),
    row("FADD32I", Fadd,  opcode(2, 0x28, 5), &[FTZ, operands![LONG_D_CC, FA, LONG]]),
    row("FMUL",    Fmul,  opcode(0, 0x58, 5), &[MUL_FTZ, SCALED, ROUND, SAT, operands![D_CC, A, Group(&[Flag(FMUL_NEGATE, "-"), FLOAT_B])]]),
    row("FMUL32I", Fmul,  opcode(2, 0x30, 5), &[MUL_FTZ, SAT, operands![LONG_D_CC, A, LONG]]),
    row("FFMA",    Ffma,  opcode(0, 0x30, 5), &[MUL_FTZ, ROUND, SAT, operands![D_CC, A, Group(&[MINUS_PRODUCT, middle!(FLOAT_B)]), ADDEND]]),
    row("FFMA32I", Ffma,  opcode(2, 0x20, 5), &[MUL_FTZ, SAT, operands![LONG_D_CC, Group(&[MINUS_PRODUCT, A]), LONG, Group(&[Flag(NEGATE_B, "-"), D])]]),
    row("FMNMX",   Fmnmx, opcode(0, 0x08, 5), &[FTZ, operands![D_CC, FA, FB, PC]]),
    row("FSET",    Fset,  opcode(0, 0x10, 4), &[BF, COMPARE, SET_FTZ, COMBINED, operands![D_CC, FA, FB], AND_PC]),
    row("FSETP",   Fsetp, opcode(0, 0x20, 4), &[COMPARE, SET_FTZ, COMBINED, operands![PD, FA, FB], AND_PC]),
    row("FCMP",    Fcmp,  opcode(0, 0x38, 5), &[FCMP_COMPARE, FTZ, operands![D, A, middle!(FLOAT_B), C]]),
    row("RRO",     Rro,   opcode(0, 0x60, 5), &[Names(RRO_EXP2, &[".SINCOS", ".EX2"]), operands![D, FB]]),
    row("MUFU",    Mufu,  opcode(0, 0xc8, 5), &[Names(MUFU_FUNCTION, FUNCTIONS), SAT, operands![D, FA]]),
    row("FSWZ",    Fswz,  opcode(0, 0x48, 5), &[SWIZZLE, FTZ, ROUND, Flag(Field::bit(9), ".NDV"), operands![D_CC, A, reg(SRC_B), QUAD_SIGNS]]),
    row("DADD",    Dadd,  opcode(1, 0x48, 5), &[ROUND, SET_BY_ASFERMI, operands![D_CC, FA, DB]]),
    row("DMUL",    Dmul,  opcode(1, 0x50, 5), &[ROUND, operands![D_CC, A, Group(&[MINUS_PRODUCT, DOUBLE_B])]]),
    row("DFMA",    Dfma,  opcode(1, 0x20, 5), &[ROUND, operands![D_CC, A, Group(&[MINUS_PRODUCT, middle!(DOUBLE_B)]), ADDEND]]),
    row("DMNMX",   Dmnmx, opcode(1, 0x08, 5), &[operands![D_CC, FA, DB, PC]]),
    row("DSET",    Dset,  opcode(1, 0x10, 5), &[BF, COMPARE, COMBINED, operands![D_CC, FA, DB], AND_PC]),
    row("DSETP",   Dsetp, opcode(1, 0x18, 5), &[COMPARE, COMBINED, operands![PD, FA, DB], AND_PC]),
];
