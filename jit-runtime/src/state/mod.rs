//! The state of a launch and of its blocks, which the engines, the observers and the scheduler all read.

mod bank;
mod barrier;
mod block;
mod clock;
mod context;
mod failure;
mod prepared;
mod printer;
mod ticker;

pub(crate) use bank::Bank;
pub(crate) use barrier::Arrival;
pub(crate) use block::{BlockState, reset_warp};
pub(crate) use clock::Clock;
pub(crate) use context::{Context, Setup, fill_driver_banks};
pub(crate) use failure::{Failure, Outcome, describe_access, describe_place};
pub(crate) use prepared::{CALL_ARGUMENTS, Prepared};
