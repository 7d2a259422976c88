//! A warp's state and its reconvergence stack, which both engines share.

use crate::ir::{Flow, Join, LANES, Pc, Pred, Reg};

/// One word for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Row(pub [u32; LANES]);

/// The fuel that a warp burns before the others get a turn: enough for 256 backward branches.
pub const FUEL_PER_TURN: u32 = 256 * Flow::Branch(0).fuel();

/// What each instruction adds to `%clock`: about a dependent instruction's latency on a busy card, and enough that a
/// kernel which waits for the clock ends quickly.
pub const CYCLES_PER_INSTRUCTION: u64 = 64;

/// The most entries on a reconvergence stack.
pub const STACK_LIMIT: usize = 16_384;

/// Words in which generated code keeps a warp's scalars.
pub const SCALAR_WORDS: usize = 608;

/// Whether a warp can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    /// It can.
    Ready,
    /// It is past a barrier 0 that waits for all warps and tallies nothing, and waits for the release.
    Synchronizing,
    /// It is past any other barrier, and waits for the release.
    Waiting,
    /// All of its lanes have exited.
    Finished,
}

/// Lanes that will run from `target` when this entry is popped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The kind of join point, or `None` for the side of a branch that waits its turn.
    pub join: Option<Join>,
    /// Where they resume.
    pub target: Pc,
    /// The lanes that wait here so far.
    pub lanes: u32,
}

/// The reconvergence stack can't do what an instruction asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackError {
    /// It holds [`STACK_LIMIT`] entries.
    Overflow,
    /// No join point of this kind is open.
    NoJoin(Join),
}

/// Everything about one warp but its local memory.
///
/// The sides of a branch wait above the innermost join point, ordered so that the lowest address runs first,
/// and sides that reach the same instruction go on together. The card leaves the order unspecified, and this
/// one lets the compiler resolve the stack ahead of time.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Warp {
    /// The next instruction.
    pub pc: Pc,
    /// The active lanes.
    pub mask: u32,
    /// Whether it can run.
    pub status: Status,
    /// Nonzero while the warp is suspended in generated code, whose tables then say how to recover `pc`,
    /// `stack` and the registers.
    pub resume: u32,
    /// An instruction that burns fuel takes [`Flow::fuel`] first, whatever its guard. With too little the warp's turn
    /// ends before that instruction, and it gets [`FUEL_PER_TURN`] more. Nothing else refills it, apart from the
    /// start of its block.
    pub fuel: u32,
    /// The warp's number in its block.
    pub index: u32,
    /// Machine instructions begun. Generated code counts only in programs that read the clock.
    pub executed: u64,
    /// The lanes that hold threads.
    pub threads: u32,
    /// The counts for [`crate::ir::BarrierReduction`].
    pub tally: [u32; 2],
    /// Each predicate as a mask of lanes.
    pub preds: [u32; Pred::COUNT],
    /// While whole quads are active, the lanes that were before. Otherwise 0.
    pub before_quads: u32,
    /// Innermost last.
    pub stack: Vec<Entry>,
    /// Generated code's own.
    pub scalars: [u32; SCALAR_WORDS],
    /// `threadIdx`. Lanes without a thread continue the count along the block's last axis that is longer than 1.
    pub thread_index: [Row; 3],
    /// The registers.
    pub regs: [Row; Reg::COUNT],
}

impl Warp {
    /// Warp `index` of a block of this size, with every register zero.
    pub fn new(index: u32, block: [u32; 3]) -> Warp {
        let first = index * LANES as u32;
        let count = block.iter().product::<u32>().saturating_sub(first).min(LANES as u32);
        let threads = u32::MAX.checked_shr(LANES as u32 - count).unwrap_or(0);
        Warp {
            pc: 0,
            mask: threads,
            status: Status::Ready,
            resume: 0,
            fuel: FUEL_PER_TURN,
            index,
            executed: 0,
            threads,
            tally: [0; 2],
            preds: [0; Pred::COUNT],
            before_quads: 0,
            stack: Vec::new(),
            scalars: [0; SCALAR_WORDS],
            thread_index: thread_indices(index, block),
            regs: [Row::default(); Reg::COUNT],
        }
    }

    /// The value of [`crate::ir::Op::Clock`]. `executed` already counts the instruction that reads it.
    #[inline]
    pub fn clock(&self) -> u64 {
        self.executed.wrapping_mul(CYCLES_PER_INSTRUCTION)
    }

    /// The address at which a waiting side of a branch takes over or merges. Going on to a lower one needs no
    /// call to [`Warp::go_to`].
    #[inline]
    pub fn next_side(&self) -> Pc {
        match self.stack.last() {
            Some(Entry { join: None, target, .. }) => *target,
            _ => Pc::MAX,
        }
    }

    /// Sends the active lanes to `target`, then runs whichever side has the lowest address.
    #[inline]
    pub fn go_to(&mut self, target: Pc) {
        if self.mask != 0 && target < self.next_side() {
            self.pc = target;
        } else {
            self.defer(self.mask, target);
            self.pop();
        }
    }

    /// Takes `lanes` from the active ones, to run from `target` later. Follow it with [`Warp::go_to`].
    pub fn defer(&mut self, lanes: u32, target: Pc) {
        if lanes == 0 {
            return;
        }
        self.mask &= !lanes;
        let at = self.stack.iter().rposition(|entry| entry.join.is_some() || entry.target >= target);
        match at.map(|at| &mut self.stack[at]) {
            Some(entry) if entry.join.is_none() && entry.target == target => entry.lanes |= lanes,
            _ => self.stack.insert(at.map_or(0, |at| at + 1), Entry { join: None, target, lanes }),
        }
    }

    /// Opens a join point.
    pub fn push(&mut self, join: Join, target: Pc) -> Result<(), StackError> {
        if self.stack.len() >= STACK_LIMIT {
            return Err(StackError::Overflow);
        }
        self.stack.push(Entry { join: Some(join), target, lanes: 0 });
        Ok(())
    }

    /// Takes `lanes` from the active ones, to wait at the innermost join point of a kind. Follow it with
    /// [`Warp::go_to`].
    pub fn park(&mut self, lanes: u32, join: Join) -> Result<(), StackError> {
        match self.stack.iter_mut().rfind(|entry| entry.join == Some(join)) {
            Some(entry) => entry.lanes |= lanes,
            None if join == Join::Return || lanes == 0 => {}
            None => return Err(StackError::NoJoin(join)),
        }
        self.mask &= !lanes;
        Ok(())
    }

    /// With no lane active, resumes the innermost entry that has any, or finishes the warp.
    pub fn pop(&mut self) {
        while let Some(entry) = self.stack.pop() {
            if entry.lanes == 0 {
                continue;
            }
            if entry.join.is_some() && entry.target >= self.next_side() {
                self.defer(entry.lanes, entry.target);
                continue;
            }
            (self.mask, self.pc) = (entry.lanes, entry.target);
            return;
        }
        self.status = Status::Finished;
    }
}

/// `threadIdx` for each lane of warp `index`.
pub fn thread_indices(index: u32, block: [u32; 3]) -> [Row; 3] {
    let last = block.iter().rposition(|&side| side > 1).unwrap_or(0);
    let mut rows = [Row::default(); 3];
    for lane in 0..LANES {
        let mut rest = index * LANES as u32 + lane as u32;
        for axis in 0..=last {
            rows[axis].0[lane] = if axis == last { rest } else { rest % block[axis] };
            rest /= block[axis];
        }
    }
    rows
}
