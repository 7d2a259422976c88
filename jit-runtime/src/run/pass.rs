//! One pass over a block's warps: the place where the schedule meets the engines.

use super::block::Block;
use super::shuffle;
use crate::interp::{self, Turn};
use crate::jit::Runner;
use crate::state::{Outcome, reset_warp};
use warplift_translator::state::Status;

/// Puts every warp at the kernel's start, for a block that has just been positioned.
#[inline]
pub(super) fn start(block: &mut Block) {
    match block.runner {
        Some(_) if !block.is_watched => Runner::start(&mut block.warps),
        _ => block.warps.iter_mut().for_each(|warp| reset_warp(warp, block.state.context.prepared)),
    }
}

/// Gives each ready warp a turn, and says whether any ran out of fuel.
#[inline]
pub(super) fn run(block: &mut Block) -> Outcome<bool> {
    let Block { warps, state, code, runner, is_watched, .. } = block;
    if let Some(runner) = runner.as_mut().filter(|_| !*is_watched) {
        return runner.pass(state, warps);
    }
    if *is_watched || state.context.options.shuffle.is_some() {
        return run_watched(block);
    }
    let mut out_of_fuel = false;
    for warp in warps.iter_mut().filter(|warp| warp.status == Status::Ready) {
        let turn = interp::run(state, code, warp, &[]).map_err(|failure| failure.in_warp(warp.index))?;
        out_of_fuel |= turn == Turn::OutOfFuel;
    }
    Ok(out_of_fuel)
}

/// Makes every warp's `pc`, stack and registers true, for a report on a launch that has stopped.
pub(super) fn settle(block: &mut Block) {
    if let Some(runner) = block.runner.as_ref().filter(|_| !block.is_watched) {
        runner.settle(&block.state, &mut block.warps);
    }
}

/// A pass for a launch that is observed or shuffled, and so is only ever interpreted.
fn run_watched(block: &mut Block) -> Outcome<bool> {
    let Block { warps, state, code, passes, is_watched, .. } = block;
    let seed = state.context.options.shuffle.map(|seed| shuffle::mix(seed, state.view.block_number, *passes));
    let mut out_of_fuel = false;
    for place in 0..warps.len() as u64 {
        let index = seed.map_or(place, |seed| shuffle::permute(place, warps.len() as u64, seed));
        let warp = &mut warps[index as usize];
        if warp.status == Status::Ready {
            let plain = !*is_watched;
            let turn = if plain {
                interp::run(state, code, warp, &[])
            } else {
                interp::run_observed(state, code, warp, false)
            };
            out_of_fuel |= turn.map_err(|failure| failure.in_warp(warp.index))? == Turn::OutOfFuel;
        }
    }
    Ok(out_of_fuel)
}
