//! Profiles the first of a kernel's interpreting, so that only its hot paths are compiled.

use crate::interp::{self, Code, Turn};
use crate::state::{BlockState, Context, Outcome};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, TryLockError};
use warplift_translator::ir::LANES;
use warplift_translator::jit::Profile;
use warplift_translator::state::{Status, Warp};

/// A sample ends after this many warp instructions, or after one part in `SHARE` of a launch's warps.
const LENGTH: u64 = 12_000;
const SHARE: u64 = 16;

/// A launch of fewer warps than this is too small to spare any for a sample.
const FEWEST_WARPS: u64 = 32;

#[derive(Default)]
pub(super) struct Sample {
    taken: Mutex<Taken>,
    is_over: AtomicBool,
}

#[derive(Default)]
struct Taken {
    profile: Profile,
    stops: Vec<bool>,
    instructions: u64,
    finished_warps: u64,
}

fn warps_in(context: &Context) -> u64 {
    context.shape.blocks().saturating_mul(context.shape.threads().div_ceil(LANES as u32).into())
}

impl Sample {
    /// Whether a launch that wants code at once should still give some of its warps first.
    pub fn is_worth_waiting_for(&self, context: &Context) -> bool {
        !self.is_over() && warps_in(context) >= FEWEST_WARPS
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    /// Ends the sample, and gives what it saw.
    pub fn finish(&self) -> Profile {
        self.is_over.store(true, Relaxed);
        self.taken.lock().unwrap_or_else(PoisonError::into_inner).profile.clone()
    }

    /// Interprets a warp's turn, and profiles it unless another thread is doing that.
    pub fn run(&self, state: &mut BlockState, steps: &Code, warp: &mut Warp) -> Outcome<Turn> {
        let mut taken = match (!self.is_over()).then(|| self.taken.try_lock()) {
            Some(Ok(taken)) => taken,
            Some(Err(TryLockError::Poisoned(poisoned))) => poisoned.into_inner(),
            _ => return interp::run(state, steps, warp, &[]),
        };
        let (context, before) = (state.context, state.interpreted);
        let Taken { profile, stops, instructions, finished_warps } = &mut *taken;
        if stops.is_empty() {
            *stops = Profile::stops(&context.prepared.program);
        }
        let turn = loop {
            if stops[warp.pc as usize] {
                profile.observe(&context.prepared.program, warp);
            }
            match interp::run(state, steps, warp, stops)? {
                Turn::Stopped => {}
                turn => break turn,
            }
        };
        if warp.status == Status::Finished {
            profile.observe_finish();
            *finished_warps += 1;
        }
        *instructions += state.interpreted - before;
        // A block's warps often differ, so the count stops only at a whole block.
        let warps = u64::from(context.shape.threads().div_ceil(LANES as u32));
        let has_share = warps_in(context) >= FEWEST_WARPS && *finished_warps >= (warps_in(context) / SHARE).max(warps);
        if *instructions >= LENGTH || has_share {
            self.is_over.store(true, Relaxed);
        }
        Ok(turn)
    }
}
