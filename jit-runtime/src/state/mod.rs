//! The state of a launch and of its blocks, which the engines, the observers and the scheduler all read.

mod barrier;
mod block;
mod context;
mod failure;
mod prepared;
mod printer;

pub(crate) use barrier::Arrival;
pub(crate) use block::{BlockState, reset_warp};
pub(crate) use context::{Context, Setup, fill_driver_banks};
pub(crate) use failure::{Failure, Outcome, describe_access, describe_place};
pub(crate) use prepared::{Bank, CALL_ARGUMENTS, Prepared};
