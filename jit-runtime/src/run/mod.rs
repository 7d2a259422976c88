//! The scheduler: runs a launch's blocks on host threads, or an instruction at a time.

mod block;
mod job;
mod pass;
mod report;
mod scheduler;
mod shuffle;
pub mod stepper;
mod stores;
mod threads;
mod worker;

pub(crate) use job::{Job, Runnable};
pub(crate) use scheduler::lock;
pub(crate) use threads::{Pools, run};
