//! A program lowered for the interpreter: steps over rows, with every operand's place already worked out.

use super::access::Transfer;
use crate::frame::{Place, Slot};
use crate::memory::atomic::read_word;
use crate::view::View;
use std::ops::Range;
use warplift_translator::eval::LaneFn;
use warplift_translator::ir::{Flow, Guard, LANES, Pc, Special, TextureOp, Width};
use warplift_translator::state::Row;

/// A row that stays the same for a whole launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Uniform {
    Word(u32),
    /// One word of a load from a constant bank. The load is aligned and inside the bank.
    Constant {
        bank: u8,
        address: u32,
        width: Width,
        word: u8,
    },
    /// Each lane's number.
    Lane,
    Special(Special),
}

/// One piece of work across the warp.
pub(super) enum Step {
    Pure {
        code: LaneFn,
        out: Slot,
        operands: [Slot; 3],
    },
    /// Overwrites every lane.
    Copy {
        to: Slot,
        from: Slot,
    },
    /// Overwrites the executing lanes.
    Blend {
        to: Slot,
        from: Slot,
    },
    And {
        out: Slot,
        a: Slot,
        b: Slot,
    },
    Or {
        out: Slot,
        a: Slot,
        b: Slot,
    },
    Xor {
        out: Slot,
        a: Slot,
        b: Slot,
    },
    /// Overwrites the executing lanes of a mask.
    BlendMask {
        to: Slot,
        from: Slot,
    },
    Ballot {
        out: Slot,
        from: Slot,
    },
    /// Gives each lane the value of another, or zero if that one isn't executing.
    Shuffle {
        out: Slot,
        value: Slot,
        lane: Slot,
    },
    /// Spreads one word over a row.
    Splat {
        out: Slot,
        from: Slot,
    },
    Clock {
        out: Slot,
    },
    Fence,
    Transfer(Box<Transfer>),
    Texture(Box<TextureStep>),
}

pub(super) struct TextureStep {
    pub op: TextureOp,
    /// The place of each earlier value of the instruction.
    pub values: Vec<Place>,
    pub out: Slot,
}

/// The steps of every instruction, in order.
#[derive(Default)]
pub(super) struct Steps {
    pub steps: Vec<Step>,
    /// The instruction that each step belongs to.
    pub owners: Vec<Pc>,
}

/// An index into the steps for some lanes, and into those for all.
pub(super) type Both = [u32; 2];

/// One instruction, and the run of instructions from it that can go by with no look at guards or flow.
#[derive(Clone)]
pub(super) struct Header {
    pub guard: Guard,
    pub flow: Flow,
    pub first: bool,
    pub burns_fuel: bool,
    /// Whether it is a plain `__syncthreads()`.
    pub synchronizes: bool,
    /// Whether the launch is observed, and this touches memory, a fence, a barrier or a host function.
    pub notable: bool,
    /// Where its steps start. They end where the next instruction's start.
    pub start: Both,
    /// Where the steps of its run end.
    pub run_stop: Both,
    /// The instruction after its run.
    pub run_end: Pc,
    /// The machine instructions in its run.
    pub run_count: u32,
}

/// What only observers and unusual flows need of an instruction.
pub(super) struct Details {
    /// The place of each op's value under [`Code::masked`], until the writes begin.
    pub values: Range<usize>,
    /// The first of those steps that writes a register or a predicate.
    pub writes: u32,
}

/// A lowered program.
#[derive(Default)]
pub(crate) struct Code {
    pub(super) headers: Vec<Header>,
    pub(super) details: Vec<Details>,
    pub(super) places: Vec<Place>,
    /// Steps that serve any mask, then steps that write straight to registers and so need every thread to execute.
    pub(super) versions: [Steps; 2],
    pub(super) uniforms: Vec<Uniform>,
    pub scratch_rows: usize,
}

impl Code {
    /// The rows that stay the same throughout a launch.
    pub fn uniform_rows(&self, view: &View) -> Vec<Row> {
        self.uniforms.iter().map(|uniform| uniform_row(*uniform, view)).collect()
    }

    pub(super) fn masked(&self) -> &Steps {
        &self.versions[0]
    }

    /// The steps of the instruction at `pc` alone, in one of the two versions.
    #[inline(always)]
    pub(super) fn own_steps(&self, pc: Pc, version: usize) -> Range<u32> {
        let end = self.headers.get(pc as usize + 1).map(|next| next.start[version]);
        self.headers[pc as usize].start[version]..end.unwrap_or(self.versions[version].steps.len() as u32)
    }

    pub(super) fn places(&self, pc: Pc) -> &[Place] {
        &self.places[self.details[pc as usize].values.clone()]
    }
}

fn uniform_row(uniform: Uniform, view: &View) -> Row {
    Row([match uniform {
        Uniform::Lane => return Row(std::array::from_fn(|lane| lane as u32)),
        Uniform::Word(bits) => bits,
        Uniform::Special(special) => view.special(special).unwrap_or(0),
        // SAFETY: lowering checked that the load is inside a bank.
        Uniform::Constant { bank, address, width, word } => unsafe {
            read_word(view.banks[usize::from(bank) % 32].add(address as usize + 4 * usize::from(word)), width)
        },
    }; LANES])
}
