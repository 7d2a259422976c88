//! Fermi's compute encodings (sm_20 and sm_21), and the few that the first Kepler chips (sm_30) add or replace.
//!
//! The layouts are those that envytools documents, and the spellings those of NVIDIA's cuobjdump 4 where a listing
//! shows them, or else of asfermi and later cuobjdumps. Instructions that only shaders can use have no rows.

#[macro_use]
mod operand;

mod control;
mod convert;
mod data;
pub mod field;
mod float;
mod integer;
mod kepler;
mod memory;
mod short;
mod simd;
mod texture;
mod video;

use crate::{Field, Opcode, Part, Pattern, Row, Table};

/// What a row means. Each is named after its mnemonic; a `32I` form shares the meaning of the plain one, and `N`
/// stands for 2 and 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are NVIDIA's mnemonics")]
#[rustfmt::skip]
pub enum Op {
    Fadd, Fmul, Ffma, Fmnmx, Fset, Fsetp, Fcmp, Rro, Mufu, Fswz,
    Dadd, Dmul, Dfma, Dmnmx, Dset, Dsetp,
    Iadd, Imul, Imad, Iscadd, Isad, Imnmx, Iset, Isetp, Icmp, Lop, Shl, Shr, Bfe, Bfi, Flo, Popc,
    F2f, F2i, I2f, I2i,
    Mov, Sel, Prmt, S2r, P2r, R2p, Pset, Psetp, Cset, Csetp, Vote, Lepc,
    Vadd, Vmnmx, Vabsdiff, Vset, Vsetp, Vshl, Vshr, Vmad,
    VaddN, VmnmxN, VabsdiffN, VsetN, VshlN, VshrN, VselN,
    Ld, Ldu, Ldl, Lds, Ldc, LdLdu, LdsLdu, St, Stl, Sts, Ldlk, Ldslk, Stul, Stsul, Atom, Red, Cctl, Membar,
    Tex, Tld, Tld4, Txd, Txq, Suld, Sust, Sured, Sulea, Suq,
    Nop, Bar, B2r, Bra, Brx, Jmp, Jmx, Cal, Jcal, Ssy, Pbk, Pcnt, Pret, Plongjmp, Brk, Cont, Ret, Longjmp, Exit, Bpt,
    Sam, Ram,
    Sched, Shfl, Stscul, Texdepbar, Imadsp, Suclamp, Subfm, Sueau, Suldga, Sustga,
    /// A 32-bit form.
    Short,
}

pub(crate) static TABLE: Table = Table {
    families: &[
        ("Floating point", float::ROWS),
        ("Integers", integer::ROWS),
        ("Conversions", convert::ROWS),
        ("Moves and predicates", data::ROWS),
        ("Video", video::ROWS),
        ("Video, on halves and bytes", simd::ROWS),
        ("Memory", memory::ROWS),
        ("Uniform loads and locks", memory::FERMI_ROWS),
        ("Textures and surfaces", texture::ROWS),
        ("Control", control::ROWS),
        ("Barriers", control::FERMI_BARRIER),
        ("32-bit forms", short::ROWS),
    ],
    short: Field::bit(3).is(1),
    hidden_names: &[],
};

pub(crate) static KEPLER_TABLE: Table = Table {
    families: &[
        ("Floating point", float::ROWS),
        ("Integers", integer::ROWS),
        ("Conversions", convert::ROWS),
        ("Moves and predicates", data::ROWS),
        ("Video", video::ROWS),
        ("Video, on halves and bytes", simd::ROWS),
        ("Memory", memory::ROWS),
        ("Control", control::ROWS),
        ("Barriers that write nothing", control::KEPLER_BARRIER),
        ("Shuffles, locks and scheduling", kepler::ROWS),
        ("Textures by handle", texture::KEPLER_ROWS),
        ("Surfaces by descriptor", kepler::SURFACE_ROWS),
    ],
    short: Field::bit(3).is(1),
    hidden_names: &[],
};

/// A row that a predicate guards.
const fn row(mnemonic: &'static str, op: Op, pattern: Pattern, syntax: &'static [Part]) -> Row {
    Row { opcode: Opcode::Fermi(op), pattern, except: None, prefix: &[operand::GUARD], mnemonic, syntax }
}

/// The long instructions of a class whose top `length` bits are those of the byte `top`.
const fn opcode(class: u64, top: u64, length: u8) -> Pattern {
    field::CLASS.is(class).and(Field::bits(64 - length..64).is(top >> (8 - length)))
}
