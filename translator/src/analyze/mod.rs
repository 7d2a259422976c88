//! What can be known about a program before it runs, and the rewrites that both engines share.

mod liveness;
mod locks;
mod prune;
mod vars;

pub(crate) use liveness::{Block, Demand, Live, ProgramLiveness, leaders, solve};
pub(crate) use vars::{Var, VarSet};

use crate::ir::{Program, Reg, Start};

impl Program {
    /// The same program without the work that nobody can see, and with lock loops as atomics. Instructions keep their places.
    ///
    /// Registers that are never read again hold anything, so debuggers and traces want the original.
    pub fn optimized(mut self) -> Program {
        locks::fuse_lock_loops(&mut self);
        prune::remove_dead_ops(&mut self);
        self
    }

    /// Marks the instructions that start straight-line code.
    pub fn block_starts(&self) -> Vec<bool> {
        leaders(self)
    }

    /// The same program with lock loops as atomics, and all else as it was.
    pub fn with_atomics(mut self) -> Program {
        locks::fuse_lock_loops(&mut self);
        self
    }

    /// The registers that some path reads before anything has given them a value.
    pub fn unset_registers(&self) -> Vec<Reg> {
        let (live, first) =
            (ProgramLiveness::new(self).before(self, 0).vars, u8::from(self.start == Start::PackedIndex));
        (first..Reg::COUNT as u8).map(Reg).filter(|&reg| live.contains(reg.into())).collect()
    }
}
