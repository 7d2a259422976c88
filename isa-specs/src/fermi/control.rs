//! Branches, the reconvergence stack and barriers.

use super::{Op, Op::*, field::*, opcode, operand::*, row};
use crate::Addressing::{Absolute, Relative};
use crate::Notation::{Hex, SignedHex};
use crate::Part::{self, *};
use crate::{Field, Pattern, Row, otherwise, when};

/// A row that ignores its predicate field.
const fn unguarded(mnemonic: &'static str, op: Op, pattern: Pattern, syntax: &'static [Part]) -> Row {
    const IGNORED: &[Part] = &[Hidden(GUARD_BITS, 0)];
    Row { prefix: IGNORED, ..row(mnemonic, op, pattern, syntax) }
}

/// A target that is given, or else read from a constant bank.
macro_rules! target {
    ($given:expr, $constant:expr) => {
        Switch(&[when(TARGET_IS_CONSTANT.is(0), $given), when(TARGET_IS_CONSTANT.is(1), &[$constant])])
    };
}

const TEST: Part = Group(&[Text("CC"), Names(CONDITION, CONDITIONS)]);
const ALWAYS: Pattern = CONDITION.is(15);
/// The test of an instruction with no operand.
const IF: Part = unless!(ALWAYS, Text(" "), TEST);
/// The test that comes before a target.
const IF_TO: Part = Group(&[Text(" "), unless!(ALWAYS, TEST, COMMA)]);
const SPACE: Part = Text(" ");

const STORED: Part = Group(&[Text("c ["), Number(LDC_BANK, Hex), Text("] ["), Number(LDC_OFFSET, Hex), Text("]")]);
const TABLE: Part =
    Group(&[Text("c ["), Number(LDC_BANK, Hex), Text("] ["), A, Text("+"), Number(LDC_OFFSET, SignedHex), Text("]")]);
const NEAR: Part = target!(&[Target(DISTANCE, Relative, 0)], STORED);
const FAR: Part = target!(&[Target(DESTINATION, Absolute, 0)], STORED);
const NEAR_INDEXED: Part = target!(&[A, SPACE, Number(DISTANCE, SignedHex)], TABLE);
const FAR_INDEXED: Part = target!(&[A, SPACE, Number(DESTINATION, Hex)], TABLE);

const U: Part = Flag(UNIFORM, ".U");
/// These two concern the card's limits on loops and on the depth of calls, which kernels run without.
const LMT: Part = Flag(Field::bit(16), ".LMT");
const NOINC: Part = Names(Field::bit(16), &[".NOINC", ""]);

const ID: Part = Switch(&[
    when(BARRIER_ID_IS_IMMEDIATE.is(0), &[A]),
    when(BARRIER_ID_IS_IMMEDIATE.is(1), &[Number(BARRIER_ID, Hex)]),
]);
const THREADS: Part = Switch(&[
    when(BARRIER_THREADS_IS_IMMEDIATE.is(0).and(SRC_B.is(RZ)), &[]),
    when(BARRIER_THREADS_IS_IMMEDIATE.is(0), &[COMMA, reg(SRC_B)]),
    when(BARRIER_THREADS_IS_IMMEDIATE.is(1), &[COMMA, Number(BARRIER_THREADS, Hex)]),
]);
const VOTE: Part = unless!(PC_BITS.is(PT), COMMA, PC);
const NO_PRED: Part = Hidden(BARRIER_PRED, PT);
const BARRIER: Part = Switch(&[
    when(BARRIER_MODE.is(0), &[Text(".RED.POPC"), operands![D, ID], THREADS, VOTE, NO_PRED]),
    when(BARRIER_MODE.is(1), &[Text(".RED.AND"), operands![D, pred(BARRIER_PRED), ID], THREADS, VOTE]),
    when(BARRIER_MODE.is(2), &[Text(".RED.OR"), operands![D, pred(BARRIER_PRED), ID], THREADS, VOTE]),
    when(BARRIER_MODE.is(4), &[Text(".ARV"), operands![ID], THREADS, VOTE, NO_PRED, Hidden(DST, RZ)]),
]);

/// `.TRIG` raises performance events. The unit that a NOP occupies is hidden.
const IDLE: Part = Group(&[
    Flag(Field::bit(50), ".TRIG"),
    operands![TEST],
    unless!(Field::bits(26..42).is(0), COMMA, Number(Field::bits(26..42), Hex)),
    Hidden(Field::bits(51..55), 0),
]);
pub(super) const STOPS: &[&str] = &[".DRAIN", ".CAL", ".PAUSE", ".TRAP"];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row(      "BRA",      Bra,      opcode(7, 0x40, 5), &[U, LMT, IF_TO, NEAR]),
    row(      "BRX",      Brx,      opcode(7, 0x48, 5), &[LMT, IF_TO, NEAR_INDEXED]),
    row(      "JMP",      Jmp,      opcode(7, 0x00, 5), &[U, LMT, IF_TO, FAR]),
    row(      "JMX",      Jmx,      opcode(7, 0x08, 5), &[LMT, IF_TO, FAR_INDEXED]),
    unguarded("CAL",      Cal,      opcode(7, 0x50, 5), &[NOINC, SPACE, NEAR]),
    unguarded("JCAL",     Jcal,     opcode(7, 0x10, 5), &[NOINC, SPACE, FAR]),
    unguarded("SSY",      Ssy,      opcode(7, 0x60, 5), &[SPACE, NEAR]),
    unguarded("PBK",      Pbk,      opcode(7, 0x68, 5), &[SPACE, NEAR]),
    unguarded("PCNT",     Pcnt,     opcode(7, 0x70, 5), &[SPACE, NEAR]),
    unguarded("PRET",     Pret,     opcode(7, 0x78, 5), &[NOINC, SPACE, NEAR]),
    unguarded("PLONGJMP", Plongjmp, opcode(7, 0x58, 5), &[SPACE, NEAR]),
    row(      "BRK",      Brk,      opcode(7, 0xa8, 5), &[IF]),
    row(      "CONT",     Cont,     opcode(7, 0xb0, 5), &[IF]),
    row(      "RET",      Ret,      opcode(7, 0x90, 5), &[IF]),
    row(      "LONGJMP",  Longjmp,  opcode(7, 0x88, 5), &[IF]),
    row(      "EXIT",     Exit,     opcode(7, 0x80, 5), &[IF]),
    unguarded("SAM",      Sam,      opcode(7, 0xc0, 5), &[]),
    unguarded("RAM",      Ram,      opcode(7, 0xc8, 5), &[]),
    unguarded("BPT",      Bpt,      opcode(7, 0xd0, 5), &[Names(BREAKPOINT, STOPS), SPACE, Number(IMMEDIATE, Hex)]),
    row(      "NOP",      Nop,      opcode(4, 0x40, 6), &[IDLE]),
    row(      "B2R",      B2r,      opcode(4, 0x38, 6), &[operands![D, Number(BARRIER_ID, Hex)]]),
];

pub(super) const FERMI_BARRIER: &[Row] = &[row("BAR", Bar, opcode(4, 0x50, 6), &[BARRIER])];

const SYNC: &[Part] = &[Text(".SYNC"), operands![ID], THREADS];
pub(super) const KEPLER_BARRIER: &[Row] =
    &[row("BAR", Bar, opcode(4, 0x50, 6), &[Switch(&[when(PLAIN_BARRIER, SYNC), otherwise(&[BARRIER])])])];
