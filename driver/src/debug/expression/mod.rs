//! C expressions, worked out in one thread of a paused kernel.

mod evaluate;
mod format;
mod parse;
mod value;

pub(super) use evaluate::{Environment, evaluate};
pub(super) use format::{Style, format, part_at};
pub(super) use parse::{Expression, parse, scalar_named};
pub(super) use value::{Object, Reader, Ty, Value};
