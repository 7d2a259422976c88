//! Textures and surfaces.

use super::memory::{LOAD_HINT, REDUCTIONS};
use super::{Op::*, field::*, opcode, operand::*, row};
use crate::Part::{self, *};
use crate::{Field, Notation::Hex, RESERVED, Row, otherwise, when};

/// Hints for the texture unit's scheduling.
const PHASE: Part = Group(&[Flag(Field::bit(9), ".NODEP"), Names(Field::bits(7..9), &["", ".T", ".P"])]);
const NDV: Part = Flag(WHOLE_QUADS, ".NDV");
const INDIRECT: Part = Flag(TEXTURE_INDIRECT, ".I");
const AOFFI: Part = Flag(TEXEL_OFFSETS, ".AOFFI");
const DC: Part = Flag(DEPTH_COMPARE, ".DC");
const LEVEL: Part = Names(LEVEL_MODE, &["", ".LZ", ".LB", ".LL", RESERVED, RESERVED, ".LBA", ".LLA"]);

const SOURCES: Part = Group(&[A, unless!(SRC_B.is(RZ), COMMA, reg(SRC_B))]);
const SLOT: Part = Number(TEXTURE, Hex);
const SHAPE: Part =
    Names(LAYERED.then(52..54), &["1D", "ARRAY_1D", "RECT", "ARRAY_2D", "3D", RESERVED, "CUBE", "ARRAY_CUBE"]);
const MASK: Part = Number(COMPONENTS, Hex);
const SAMPLED: Part = operands![D, SOURCES, SLOT, Number(SAMPLER, Hex), SHAPE, MASK];
const NO_SAMPLER: Part = Hidden(SAMPLER, 0);
#[rustfmt::skip]
const QUERY: Part = Names(TEXTURE_QUERY, &[
    "TEX_HEADER_DIMENSION", "TEX_HEADER_TEXTURE_TYPE", "TEX_HEADER_SAMPLER_POS", RESERVED, RESERVED, RESERVED, RESERVED,
    RESERVED, "TEX_SAMPLER_FILTER", "TEX_SAMPLER_LOD", "TEX_SAMPLER_WRAP", "TEX_SAMPLER_BORDER_COLOR",
]);

const AXES: Part = Names(SURFACE_GEOMETRY, &[".1D", ".2D", ".3D", ".E2D"]);
const BOUNDS: Part = Names(SURFACE_BOUNDS, &[".IGN", ".NEAR", ".TRAP"]);
const FORMAT: Part = Switch(&[
    when(SURFACE_COMPONENTS.is(0), &[Text(".B"), SIZE]),
    otherwise(&[Text(".P"), Names(SURFACE_COMPONENTS, COLOURS), Hidden(WIDTH, 0)]),
]);
#[rustfmt::skip]
pub(super) const COLOURS: &[&str] =
    &[RESERVED, ".R", ".G", ".RG", ".B", ".RB", ".GB", ".RGB", ".A", ".RA", ".GA", ".RGA", ".BA", ".RBA", ".GBA", ""];
const WHICH: Part = Switch(&[
    when(SURFACE_IS_IMMEDIATE.is(1), &[Number(SURFACE, Hex)]),
    when(SURFACE_IS_IMMEDIATE.is(0), &[reg(SRC_B)]),
]);
const SURFACE_FACT: Part = Names(SURFACE_QUERY, &[".RANK", ".PIXFMT", ".SMPLSZ", ".DIM", ".RGBA", ".BLKSZ"]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("TEX",   Tex,   opcode(6, 0x80, 4), &[INDIRECT, LEVEL, AOFFI, DC, NDV, PHASE, SAMPLED]),
    row("TLD",   Tld,   opcode(6, 0x90, 4), &[INDIRECT, Names(TLD_LEVEL, &[".LZ", ".LL"]), AOFFI, Flag(TLD_MULTISAMPLE, ".MS"), Flag(Field::bit(56), ".CL"), PHASE, NO_SAMPLER, operands![D, SOURCES, SLOT, SHAPE, MASK]]),
    row("TLD4",  Tld4,  opcode(6, 0xa0, 4), &[Names(GATHER_COMPONENT, &[".R", ".G", ".B", ".A"]), INDIRECT, AOFFI, DC, NDV, PHASE, SAMPLED]),
    row("TXD",   Txd,   opcode(6, 0xe0, 4), &[INDIRECT, AOFFI, PHASE, SAMPLED]),
    row("TXQ",   Txq,   opcode(6, 0xc0, 4), &[INDIRECT, PHASE, NO_SAMPLER, operands![D, SOURCES, QUERY, SLOT, MASK]]),
    row("SULD",  Suld,  opcode(5, 0xd4, 6), &[AXES, Text(".B"), SIZE, BOUNDS, LOAD_HINT, operands![D, A, WHICH]]),
    row("SUST",  Sust,  opcode(5, 0xdc, 6), &[AXES, FORMAT, BOUNDS, Names(CACHE, &[".WB", ".CG", ".CS", ".WT"]), operands![D, A, WHICH]]),
    row("SURED", Sured, opcode(5, 0xd8, 6).and(Field::bit(32).is(1)), &[AXES, Text(".P"), Names(ATOMIC_OP, REDUCTIONS), BOUNDS, operands![D, A, WHICH]]),
    row("SULEA", Sulea, opcode(5, 0xf0, 6), &[AXES, Text(".B"), SIZE, BOUNDS, operands![pred(SULEA_PRED), D, A, WHICH]]),
    row("SUQ",   Suq,   opcode(5, 0xe4, 6), &[SURFACE_FACT, operands![D, WHICH]]),
];

const BINDLESS: Part = Flag(TEXTURE_INDIRECT, ".B");
const HANDLE: Part = Number(HANDLE_WORD, Hex);
const BY_HANDLE: Part = operands![D, SOURCES, HANDLE, SHAPE, MASK];

/// On Kepler, one handle stands for both the texture and its sampler.
#[rustfmt::skip]
pub(super) const KEPLER_ROWS: &[Row] = &[
    row("TEX",       Tex,       opcode(6, 0x80, 4), &[BINDLESS, LEVEL, AOFFI, DC, NDV, PHASE, BY_HANDLE]),
    row("TLD",       Tld,       opcode(6, 0x90, 4), &[BINDLESS, Names(TLD_LEVEL, &[".LZ", ".LL"]), AOFFI, Flag(TLD_MULTISAMPLE, ".MS"), Flag(Field::bit(56), ".CL"), PHASE, BY_HANDLE]),
    row("TLD4",      Tld4,      opcode(6, 0xa0, 4), &[Names(GATHER_COMPONENT, &[".R", ".G", ".B", ".A"]), BINDLESS, AOFFI, DC, NDV, PHASE, BY_HANDLE]),
    row("TXD",       Txd,       opcode(6, 0xe0, 4), &[BINDLESS, AOFFI, PHASE, BY_HANDLE]),
    row("TXQ",       Txq,       opcode(6, 0xc0, 4), &[BINDLESS, PHASE, operands![D, SOURCES, QUERY, HANDLE, MASK]]),
    row("TEXDEPBAR", Texdepbar, opcode(6, 0xf0, 4), &[Hidden(CONDITION, 15), operands![Number(Field::bits(26..32), Hex)]]),
];
