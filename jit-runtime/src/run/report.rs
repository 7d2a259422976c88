//! Turns the reason that a launch stopped into a report.

use super::block::Block;
use crate::fault::Index;
use crate::state::{Context, Failure};
use crate::view::View;
use crate::{Error, Fault, FaultKind, Site, WarpGroup};
use warplift_translator::ir::{Flow, LANES, Pc};
use warplift_translator::state::{Status, Warp};

/// Why a launch is stopping early.
pub(super) enum Stop {
    /// In the block of this number.
    Failed(u64, Box<Failure>),
    Deadlock(u64),
    Cancelled(FaultKind),
    Host(Error),
}

impl Stop {
    /// The reason for a failure in the block of this number. No thread is to blame for a cancellation.
    pub fn of(block: u64, failure: Box<Failure>) -> Stop {
        match failure.kind {
            FaultKind::Timeout | FaultKind::Interrupted => Stop::Cancelled(failure.kind),
            _ => Stop::Failed(block, failure),
        }
    }

    /// Of several reasons, the lowest is reported, so that the report depends little on timing.
    pub fn rank(&self) -> u64 {
        match self {
            Stop::Failed(block, _) | Stop::Deadlock(block) => *block,
            Stop::Cancelled(_) | Stop::Host(_) => u64::MAX,
        }
    }
}

/// The error for a launch that stopped with these blocks unfinished, and `waiting` more not started.
pub(super) fn explain(context: &Context, stop: Stop, blocks: &[&Block], waiting: u64) -> Error {
    let new = |kind, message| Fault::new(kind, &context.prepared.name, message);
    let block =
        |number| blocks.iter().find(|it| it.state.view.block_number == number).expect("a stopped block is kept");
    Error::from(match stop {
        Stop::Host(error) => return error,
        Stop::Failed(number, failure) => {
            let block = block(number);
            let warp = &block.warps[failure.warp as usize];
            let site = thread_site(context, &block.state.view, warp, failure.lane, warp.pc);
            let (kind, message) = stack_overflow(context, warp, &failure).unwrap_or((failure.kind, failure.message));
            Fault { site: Some(site), warps: positions(block), ..new(kind, message) }
        }
        Stop::Deadlock(number) => {
            let index = Index(block(number).state.view.block_index);
            let message = format!("every live warp of block {index} waits at a barrier that can't open");
            Fault { warps: positions(block(number)), ..new(FaultKind::Deadlock, message) }
        }
        Stop::Cancelled(kind) => {
            let mut message = match context.options.timeout.filter(|_| kind == FaultKind::Timeout) {
                Some(limit) => format!("it ran for more than {} s", limit.as_secs_f64()),
                None => "it was stopped from outside".to_owned(),
            };
            if waiting > 0 && blocks.len() as u64 == context.shape.resident {
                let (card, most) = (context.profile.name, context.shape.resident);
                message += &format!("; the {card} holds only {most} of these blocks at once");
            }
            let warps = blocks.iter().flat_map(|block| positions(block)).collect();
            Fault { warps, blocks_waiting: waiting, ..new(kind, message) }
        }
    })
}

/// Code finds out that its stack is full by a stray access, or by a trap of its own.
fn stack_overflow(context: &Context, warp: &Warp, failure: &Failure) -> Option<(FaultKind, String)> {
    let (shape, pointer) = (context.shape, warp.regs[1].0[failure.lane] as i32);
    let recurses = context.profile.abi().has_stack && context.kernel.info().stack_bytes.is_none();
    let symptom = matches!(failure.kind, FaultKind::OutOfBounds | FaultKind::Trap);
    let message = format!("the thread's stack of {} bytes is full", shape.local_bytes - shape.stack_limit);
    (recurses && symptom && pointer < shape.stack_limit as i32).then_some((FaultKind::StackOverflow, message))
}

fn thread_site(context: &Context, view: &View, warp: &Warp, lane: usize, pc: Pc) -> Site {
    context.site(view.block_index, warp.index * LANES as u32 + lane as u32, pc)
}

/// A block's unfinished warps, with those at the same place together.
fn positions(block: &Block) -> Vec<WarpGroup> {
    let (state, mut groups) = (&block.state, Vec::<WarpGroup>::new());
    let insts = &state.context.prepared.program.insts;
    for warp in block.warps.iter().filter(|warp| warp.status != Status::Finished) {
        let barrier = state.barriers.awaited_by(warp);
        // A waiting warp is already past its barrier.
        let past = barrier.is_some() && warp.pc > 0 && matches!(insts[warp.pc as usize - 1].flow, Flow::Barrier(_));
        let pc = warp.pc - Pc::from(past);
        match groups.iter_mut().find(|it| it.site.address == insts[pc as usize].address && it.barrier == barrier) {
            Some(group) => group.warps.push(warp.index),
            None => {
                let site =
                    thread_site(state.context, &state.view, warp, warp.mask.trailing_zeros() as usize % LANES, pc);
                groups.push(WarpGroup { site, warps: vec![warp.index], barrier });
            }
        }
    }
    groups
}
