//! Runs a warp's turn.

use super::code::{Code, Header};
use super::{flow, steps};
use crate::lanes::lane_mask;
use crate::state::{BlockState, Outcome};
use warplift_translator::ir::{Flow, Guard, Pc, Pred};
use warplift_translator::state::{FUEL_PER_TURN, Status, Warp};

/// Why a warp stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    /// It waits at a barrier, or has finished.
    Ended,
    /// Its fuel ran out, and has been refilled.
    OutOfFuel,
    /// It is at one of the instructions that it was asked to stop at, and its turn goes on.
    Stopped,
}

for_each_host! {
    /// Runs a ready warp until its turn ends or, after at least one instruction, it reaches one that `stops` flags.
    /// `stops` may be empty. After a failure, `warp.pc` is the instruction that failed.
    pub(crate) fn run(state: &mut BlockState, code: &Code, warp: &mut Warp, stops: &[bool]) -> Outcome<Turn> {
        state.poll()?;
        let before = warp.executed;
        let turn = run_turn::<false>(state, code, warp, stops);
        state.interpreted += warp.executed - before;
        turn
    }
}

for_each_host! {
    /// Runs the ops of the instruction at `pc` in `lanes`, of which there is at least one, with no flow or counting.
    pub(crate) fn run_ops(state: &mut BlockState, code: &Code, warp: &mut Warp, pc: Pc, lanes: u32) -> Outcome<()> {
        state.poll().inspect_err(|_| warp.pc = pc)?;
        let version = usize::from(lanes == warp.threads);
        steps::execute(state, warp, &code.versions[version], code.own_steps(pc, version), lanes)
    }
}

/// With `QUIET`, it also stops at an instruction that every observer is shown.
#[inline(always)]
pub(super) fn run_turn<const QUIET: bool>(
    state: &mut BlockState,
    code: &Code,
    warp: &mut Warp,
    stops: &[bool],
) -> Outcome<Turn> {
    loop {
        let (pc, header) = (warp.pc, &code.headers[warp.pc as usize]);
        if header.burns_fuel {
            state.poll()?;
            if !take_fuel(warp, &header.flow) {
                return Ok(Turn::OutOfFuel);
            }
        }
        let lanes = warp.mask & guarded(header.guard, &warp.preds);
        let version = usize::from(lanes == warp.threads);
        let (range, count, end) = if runs_whole(header, warp, stops) {
            (header.start[version]..header.run_stop[version], header.run_count, header.run_end)
        } else {
            (code.own_steps(pc, version), header.first.into(), pc + 1)
        };
        warp.executed += u64::from(count);
        if lanes != 0 && !range.is_empty() {
            steps::execute(state, warp, &code.versions[version], range, lanes)?;
        }
        match header.flow {
            Flow::Next => warp.go_to(end),
            _ if header.synchronizes && lanes != 0 => {
                warp.status = Status::Synchronizing;
                warp.go_to(pc + 1);
            }
            _ => flow::follow(state, code, warp, &header.flow, lanes)?,
        }
        if warp.status != Status::Ready {
            return Ok(Turn::Ended);
        }
        if stops.get(warp.pc as usize) == Some(&true) || QUIET && code.headers[warp.pc as usize].notable {
            return Ok(Turn::Stopped);
        }
    }
}

/// Whether nothing interrupts the run that starts at the warp's instruction.
#[inline(always)]
fn runs_whole(header: &Header, warp: &Warp, stops: &[bool]) -> bool {
    let inside = stops.get(warp.pc as usize + 1..header.run_end as usize);
    header.run_end <= warp.next_side() && !inside.is_some_and(|inside| inside.contains(&true))
}

/// Takes an instruction's fuel, or refills the warp and says that there was too little.
#[inline(always)]
pub(super) fn take_fuel(warp: &mut Warp, flow: &Flow) -> bool {
    let left = warp.fuel.checked_sub(flow.fuel());
    warp.fuel = left.unwrap_or(FUEL_PER_TURN);
    left.is_some()
}

/// [`Guard::lanes`], with Tesla's formulas summed over their rows, which vectorises.
#[inline(always)]
pub(super) fn guarded(guard: Guard, preds: &[u32; Pred::COUNT]) -> u32 {
    if guard.table == u16::MAX {
        return u32::MAX;
    }
    match preds.get(usize::from(guard.first.0)..).and_then(<[u32]>::first_chunk::<4>) {
        Some(inputs) if !matches!(guard.table, 0xaaaa | 0x5555) => (0..16).fold(0, |lanes, row: u32| {
            let matching = |bit: usize| inputs[bit] ^ (row >> bit & 1).wrapping_sub(1);
            lanes | lane_mask(guard.table.into(), row as usize) & matching(0) & matching(1) & matching(2) & matching(3)
        }),
        _ => guard.lanes(preds),
    }
}
