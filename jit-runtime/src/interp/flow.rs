//! Moves a warp on after an instruction's ops.

use super::code::Code;
use super::steps;
use crate::lanes::each_lane;
use crate::state::{Arrival, BlockState, Failure, Outcome};
use crate::{FaultKind, host};
use warplift_translator::ir::{Barrier, Flow, Join, Trap, Value};
use warplift_translator::state::{STACK_LIMIT, StackError, Status, Warp};

/// Follows the flow of the instruction at `warp.pc`, which `lanes` executed.
#[inline(always)]
pub(super) fn follow(state: &mut BlockState, code: &Code, warp: &mut Warp, flow: &Flow, lanes: u32) -> Outcome {
    let mut next = warp.pc + 1;
    match *flow {
        Flow::Push(join, target) => warp.push(join, target).map_err(|error| stack_failure(error, lanes))?,
        Flow::Call(target) => {
            warp.push(Join::Return, next).map_err(|error| stack_failure(error, lanes))?;
            next = target;
        }
        _ if lanes == 0 => {}
        Flow::Branch(target) | Flow::BranchIfAll(target) if lanes == warp.mask => next = target,
        Flow::Branch(target) => warp.defer(lanes, target),
        Flow::Next | Flow::BranchIfAll(_) => {}
        Flow::Park(join) => warp.park(lanes, join).map_err(|error| stack_failure(error, lanes))?,
        Flow::Exit => warp.mask &= !lanes,
        Flow::Barrier(ref barrier) => arrive(state, code, warp, barrier, lanes),
        Flow::Indirect(address) => jump(state, code, warp, address, lanes)?,
        Flow::Host(call) => host::call(state, warp, call, lanes)?,
        Flow::Quads(whole) => switch_quads(warp, whole)?,
        Flow::Trap(trap) => return Err(trap_failure(trap, lanes)),
    }
    warp.go_to(next);
    Ok(())
}

/// The first word of a value that the current instruction has just computed: a mask, if it is a boolean.
#[inline(always)]
fn operand(state: &mut BlockState, code: &Code, warp: &mut Warp, value: Value, lane: usize) -> u32 {
    // An instruction with a flow writes no register, so both versions of its steps leave values in the same places.
    let slot = code.places(warp.pc)[usize::from(value.0)][0];
    // SAFETY: the slot is from the frame's code, and holds a row unless `lane` is 0.
    unsafe { *steps::frame(state, warp).word(slot).add(lane) }
}

#[inline(never)]
fn arrive(state: &mut BlockState, code: &Code, warp: &mut Warp, barrier: &Barrier, lanes: u32) {
    let lane = lanes.trailing_zeros() as usize;
    let (id, threads) =
        (operand(state, code, warp, barrier.id, lane) % 16, operand(state, code, warp, barrier.threads, lane));
    if id == 0 && threads == 0 && barrier.waits && barrier.vote.is_none() {
        warp.status = Status::Synchronizing;
        return;
    }
    let votes = barrier.vote.map(|vote| operand(state, code, warp, vote, 0));
    let tally = votes.map(|votes| [(votes & lanes).count_ones(), (!votes & lanes).count_ones()]);
    state.barriers.arrive(id, Arrival { warp: warp.index, warps: threads.div_ceil(32), waits: barrier.waits, tally });
    if barrier.waits {
        warp.status = Status::Waiting;
    }
}

#[inline(never)]
fn jump(state: &mut BlockState, code: &Code, warp: &mut Warp, address: Value, lanes: u32) -> Outcome {
    for lane in each_lane(lanes) {
        let address = operand(state, code, warp, address, lane);
        let Some(target) = state.context.prepared.program.pc_at(address) else {
            let message = format!("a jump to {address:#x}, where there is no instruction");
            return Err(Failure::new(FaultKind::IllegalInstruction, lane, message));
        };
        warp.defer(1 << lane, target);
    }
    Ok(())
}

#[cold]
fn switch_quads(warp: &mut Warp, whole: bool) -> Outcome {
    if whole != (warp.before_quads == 0) {
        let message = if whole { "whole quads are already active" } else { "whole quads are not active" };
        return Err(Failure::new(FaultKind::IllegalInstruction, warp.mask.trailing_zeros() as usize, message));
    }
    let pairs = warp.mask | warp.mask >> 1;
    let quads = ((pairs | pairs >> 2) & 0x1111_1111) * 0xf;
    (warp.mask, warp.before_quads) = if whole { (quads, warp.mask) } else { (warp.before_quads, 0) };
    Ok(())
}

#[cold]
fn stack_failure(error: StackError, lanes: u32) -> Box<Failure> {
    let lane = lanes.trailing_zeros() as usize;
    match error {
        StackError::Overflow => {
            let message = format!("the warp's reconvergence stack is full, at {STACK_LIMIT} entries");
            Failure::new(FaultKind::StackOverflow, lane, message)
        }
        StackError::NoJoin(join) => {
            let message = format!("no {} point is open on the reconvergence stack", format!("{join:?}").to_lowercase());
            Failure::new(FaultKind::IllegalInstruction, lane, message)
        }
    }
}

#[cold]
fn trap_failure(trap: Trap, lanes: u32) -> Box<Failure> {
    let lane = lanes.trailing_zeros() as usize;
    match trap {
        Trap::Requested => Failure::new(FaultKind::Trap, lane, "the kernel executed a trap"),
        Trap::Illegal(why) => Failure::new(FaultKind::IllegalInstruction, lane, why),
    }
}
