//! Runs a warp an instruction at a time, and shows each one to the block's observers.

use super::code::Code;
use super::turn::{Turn, guarded, run_turn, take_fuel};
use super::{flow, steps};
use crate::observe::Executed;
use crate::state::{BlockState, Outcome};
use warplift_translator::state::{Status, Warp};

for_each_host! {
    /// Runs a ready warp until its turn ends or, if `once`, for one instruction of the IR.
    pub(crate) fn run_observed(state: &mut BlockState, code: &Code, warp: &mut Warp, once: bool) -> Outcome<Turn> {
        loop {
            state.poll()?;
            let notable = code.headers[warp.pc as usize].notable;
            let shown = once || notable || state.observers.iter().any(|observer| observer.sees_arithmetic(warp.index));
            let before = warp.executed;
            let turn = if shown { step(state, code, warp) } else { run_turn::<true>(state, code, warp, &[]) };
            state.interpreted += warp.executed - before;
            match turn? {
                Turn::Stopped if !once => {}
                turn => return Ok(turn),
            }
        }
    }
}

#[inline(always)]
fn step(state: &mut BlockState, code: &Code, warp: &mut Warp) -> Outcome<Turn> {
    let (prepared, pc) = (state.context.prepared, warp.pc);
    let header = &code.headers[pc as usize];
    if header.burns_fuel && !take_fuel(warp, &header.flow) {
        return Ok(Turn::OutOfFuel);
    }
    let lanes = warp.mask & guarded(header.guard, &warp.preds);
    warp.executed += u64::from(header.first);
    let (all, writes) = (code.own_steps(pc, 0), code.details[pc as usize].writes);
    if lanes != 0 {
        steps::execute(state, warp, code.masked(), all.start..writes, lanes)?;
    }
    let (frame, inst) = (steps::frame(state, warp), &prepared.program.insts[pc as usize]);
    let executed = Executed { pc, inst, warp, lanes, view: &state.view, frame, places: code.places(pc) };
    state.observers.iter_mut().for_each(|observer| observer.executed(&executed));
    if lanes != 0 {
        steps::execute(state, warp, code.masked(), writes..all.end, lanes)?;
    }
    flow::follow(state, code, warp, &header.flow, lanes)?;
    Ok(if warp.status == Status::Ready { Turn::Stopped } else { Turn::Ended })
}
