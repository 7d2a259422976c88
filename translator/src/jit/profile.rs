//! Which way a program's guarded instructions have gone in the interpreter.

use crate::ir::{Pc, Program};
use crate::state::Warp;
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};

/// How often warps came to an instruction; with some lane that executed it; and with some lane that didn't.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub visits: u16,
    pub executed: u16,
    pub skipped: u16,
}

/// Steers what is compiled. The default one has seen nothing, so every path is.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    counts: Vec<Counts>,
    /// Whether a warp was followed to its end, so that no later part of the kernel is merely yet to come.
    pub(super) complete: bool,
}

impl Profile {
    /// Marks the instructions at which the interpreter should stop for [`Profile::observe`].
    pub fn stops(program: &Program) -> Vec<bool> {
        program.insts.iter().map(|inst| inst.guard.inputs().next().is_some()).collect()
    }

    /// Notes what a warp is about to do.
    pub fn observe(&mut self, program: &Program, warp: &Warp) {
        self.counts.resize(program.insts.len(), Counts::default());
        let (counts, pc) = (&mut self.counts[warp.pc as usize], warp.pc as usize);
        let lanes = program.insts[pc].guard.lanes(&warp.preds);
        if counts.visits < u16::MAX {
            counts.visits += 1;
            counts.executed += u16::from(warp.mask & lanes != 0);
            counts.skipped += u16::from(warp.mask & !lanes != 0);
        }
    }

    /// Notes that a warp has finished.
    pub fn observe_finish(&mut self) {
        self.complete = true;
    }

    pub(super) fn at(&self, pc: Pc) -> Counts {
        self.counts.get(pc as usize).copied().unwrap_or_default()
    }
}

/// Code is right whatever its profile, so a cache may serve it for any.
impl Hash for Profile {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl std::fmt::Debug for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} instructions seen", self.counts.iter().filter(|counts| counts.visits > 0).count())
    }
}
