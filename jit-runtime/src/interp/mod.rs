//! The warp-at-a-time interpreter.

mod access;
mod code;
mod flow;
mod fuse;
mod lower;
mod observed;
mod quick;
mod steps;
mod turn;

pub(crate) use code::Code;
pub(crate) use lower::lower;
pub(crate) use observed::run_observed;
pub(crate) use turn::{Turn, run, run_ops};
