//! What a thread did wrong, and words for it.

use crate::FaultKind;
use crate::view::resolve_generic;
use warplift_translator::ir::{LANES, Space};

/// The result of running guest code.
pub(crate) type Outcome<T = ()> = Result<T, Box<Failure>>;

/// What a thread did wrong. Its warp's `pc` is the instruction.
#[derive(Debug)]
pub(crate) struct Failure {
    pub kind: FaultKind,
    pub warp: u32,
    pub lane: usize,
    pub message: String,
}

impl Failure {
    #[cold]
    pub fn new(kind: FaultKind, lane: usize, message: impl Into<String>) -> Box<Failure> {
        Box::new(Failure { kind, warp: 0, lane: lane % LANES, message: message.into() })
    }

    pub fn in_warp(mut self: Box<Self>, warp: u32) -> Box<Failure> {
        self.warp = warp;
        self
    }
}

/// Words such as "a 4-byte read at shared address 0x10".
pub(crate) fn describe_access(verb: &str, space: Space, address: u64, bytes: u32) -> String {
    let article = if bytes == 8 { "an" } else { "a" };
    format!("{article} {bytes}-byte {verb} at {}", describe_place(space, address))
}

pub(crate) fn describe_place(space: Space, address: u64) -> String {
    match resolve_generic(space, address) {
        (Space::Shared, address) => format!("shared address {address:#x}"),
        (Space::Local, address) => format!("local address {address:#x}"),
        (Space::Constant(bank), address) => format!("c[{bank:#x}][{address:#x}]"),
        (_, address) => format!("{address:#x}"),
    }
}
