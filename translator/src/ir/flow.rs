//! Guards and control flow. [`crate::state::Warp`] has the rules of the reconvergence stack.

use super::{Pc, Pred, Value};

/// A truth table over four consecutive predicates. Bit `n` of `table` is the answer for a lane whose
/// predicates, with `first` lowest, spell `n`. Predicates that the answer doesn't depend on aren't read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    /// The lowest of the four predicates.
    pub first: Pred,
    /// The answers.
    pub table: u16,
}

impl Guard {
    /// Every active lane.
    pub const ALWAYS: Guard = Guard { first: Pred(0), table: u16::MAX };
    /// No lane.
    pub const NEVER: Guard = Guard { first: Pred(0), table: 0 };
    /// For each input, the rows of a table in which it is set.
    pub(crate) const COLUMNS: [u16; 4] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

    /// Lanes in which `pred` equals `value`.
    pub fn when(pred: Pred, value: bool) -> Guard {
        Guard { first: pred, table: if value { 0xaaaa } else { 0x5555 } }
    }

    /// Lanes in which a formula over `first` and the three predicates after it holds.
    pub fn formula(first: Pred, holds: impl Fn([bool; 4]) -> bool) -> Guard {
        let row = |n: u16| u16::from(holds([0, 1, 2, 3].map(|bit| n >> bit & 1 == 1))) << n;
        match (0..16).map(row).sum() {
            0 => Guard::NEVER,
            u16::MAX => Guard::ALWAYS,
            table => Guard { first, table },
        }
    }

    /// The other lanes.
    pub fn negated(self) -> Guard {
        Guard { table: !self.table, ..self }
    }

    /// The predicates that the answer depends on.
    pub fn inputs(self) -> impl Iterator<Item = Pred> {
        (0..4)
            .filter(move |&input| self.given(input, false) != self.given(input, true))
            .map(move |input| Pred(self.first.0 + input))
    }

    /// This guard with its `input`th predicate fixed.
    pub(crate) fn given(self, input: u8, value: bool) -> Guard {
        let (column, distance) = (Self::COLUMNS[usize::from(input)], 1 << input);
        let half = if value { (self.table & column) >> distance } else { self.table & !column };
        Guard { table: half | half << distance, ..self }
    }

    /// The lanes for which it holds, given each predicate as a mask of lanes.
    #[inline]
    pub fn lanes(self, preds: &[u32; Pred::COUNT]) -> u32 {
        match self.table {
            u16::MAX => u32::MAX,
            0xaaaa => preds[usize::from(self.first.0)],
            0x5555 => !preds[usize::from(self.first.0)],
            _ => self.lanes_by_cases(preds),
        }
    }

    fn lanes_by_cases(self, preds: &[u32; Pred::COUNT]) -> u32 {
        let Some(pred) = self.inputs().next() else { return if self.table == 0 { 0 } else { u32::MAX } };
        let (set, input) = (preds[usize::from(pred.0)], pred.0 - self.first.0);
        set & self.given(input, true).lanes(preds) | !set & self.given(input, false).lanes(preds)
    }
}

/// A kind of place where parked lanes meet again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Join {
    /// SSY and `.S`; Tesla's joinat and join.
    Sync,
    /// PBK and BRK; Tesla's breakaddr and break.
    Break,
    /// PCNT and CONT.
    Continue,
    /// CAL or PRET, and RET.
    Return,
    /// PLONGJMP and LONGJMP.
    LongJump,
}

/// What the executing lanes do after an instruction. The warp's other active lanes go on to the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// Go on.
    Next,
    /// Jump.
    Branch(Pc),
    /// Jump if every active lane executes this; otherwise go on.
    BranchIfAll(Pc),
    /// Jump to a byte address, which may differ from lane to lane.
    Indirect(Value),
    /// Open a join point at the target, and go on. The guard is [`Guard::ALWAYS`].
    Push(Join, Pc),
    /// Open a [`Join::Return`] point at the next instruction, and jump. The guard is [`Guard::ALWAYS`].
    Call(Pc),
    /// Wait at the innermost join point of this kind. A return with no call pending is an exit.
    Park(Join),
    /// Finish.
    Exit,
    /// The whole warp arrives, if any lane executes this.
    Barrier(Barrier),
    /// Each lane calls the host, with arguments and result in registers 4 and up.
    Host(HostCall),
    /// If true, makes all four lanes active in each quad that has an active one. If false, undoes that. The guard is
    /// [`Guard::ALWAYS`].
    Quads(bool),
    /// Fault, if any lane executes this.
    Trap(Trap),
}

impl Flow {
    /// What it takes from [`crate::state::Warp::fuel`], where it burns any. A call takes little, so that turns mostly
    /// end at a loop's back edge, where generated code can end them too.
    #[inline]
    pub const fn fuel(&self) -> u32 {
        if let Flow::Call(_) = self { 1 } else { 64 }
    }
}

/// An arrival at a barrier. Operands come from the lowest executing lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// Which of the block's 16 barriers.
    pub id: Value,
    /// How many threads it waits for, or 0 for all that have not exited.
    pub threads: Value,
    /// False if the warp only announces itself.
    pub waits: bool,
    /// A boolean to tally. A later step reads the tally with [`super::Op::BarrierTally`].
    pub vote: Option<Value>,
}

/// Which count of the last barrier that the warp waited at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BarrierReduction {
    /// Threads that voted true.
    True,
    /// Threads that voted false.
    False,
}

/// A function that the driver provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostCall {
    /// `vprintf(format, args)`.
    Printf,
    /// `malloc(size)`.
    Malloc,
    /// `free(pointer)`.
    Free,
    /// `__assertfail(message, file, line, function, char_size)`.
    AssertFail,
}

/// Why an instruction faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    /// The program asked for it.
    Requested,
    /// The instruction can't run; the text says why.
    Illegal(&'static str),
}
