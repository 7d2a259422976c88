//! How long a block's warps would take if they only ever waited for results and for each other.

use super::steps::Step;
use super::work::Work;
use crate::lanes::each_lane;
use crate::observe::Release;
use warplift_translator::ir::{Pc, Pred, Reg};

/// When a register or a predicate can be read, and the step that writes it.
#[derive(Clone, Copy, Default)]
struct Promise {
    ready: u64,
    pc: Pc,
    /// If it comes from beyond the multiprocessor, the round that asked for it.
    round: Option<u32>,
}

#[derive(Clone)]
pub(super) struct WarpClock {
    now: u64,
    promises: [Promise; Reg::COUNT + Pred::COUNT],
    /// How many times it has had to wait for memory. Loads that are under way together make one round.
    pub round: u32,
}

impl Default for WarpClock {
    fn default() -> WarpClock {
        WarpClock { now: 0, promises: [Promise::default(); _], round: 0 }
    }
}

impl WarpClock {
    /// Waits for a step's operands, and blames the step that is slowest to give one.
    pub fn start(&mut self, step: &Step, work: &mut [Work]) {
        let promises = step.reads.iter().map(|&read| self.promises[usize::from(read)]);
        self.round += u32::from(promises.clone().any(|promise| promise.round == Some(self.round)));
        if let Some(last) = promises.max_by_key(|promise| promise.ready).filter(|last| last.ready > self.now) {
            work[last.pc as usize].waits += last.ready - self.now;
            self.now = last.ready;
        }
    }

    /// The warp can go on after `busy` clocks, and has the step's results after `latency`.
    pub fn finish(&mut self, step: &Step, pc: Pc, busy: u64, latency: u64, is_far: bool) {
        let promise = Promise { ready: self.now + latency, pc, round: is_far.then_some(self.round) };
        step.writes.iter().for_each(|&write| self.promises[usize::from(write)] = promise);
        self.now += busy;
    }
}

/// Has the warps that waited at a barrier go on together.
pub(super) fn release(clocks: &mut [WarpClock], release: Release) {
    let now = each_lane(release.arrived).map(|warp| clocks[warp].now).fold(0, u64::max);
    let round = each_lane(release.arrived).map(|warp| clocks[warp].round).fold(0, u32::max);
    each_lane(release.waiting).for_each(|warp| (clocks[warp].now, clocks[warp].round) = (now, round + 1));
}

pub(super) fn end(clocks: &[WarpClock]) -> u64 {
    clocks.iter().map(|clock| clock.now).fold(0, u64::max)
}
