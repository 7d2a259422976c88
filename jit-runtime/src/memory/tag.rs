//! What is known about an allocation.

use std::sync::Arc;

/// What an allocation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Buffer,
    Variable,
    ConstantBank,
    Heap,
    /// The host's memory, placed here so that kernels reach it as fast.
    Host,
}

#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub purpose: Purpose,
    pub name: Option<Arc<str>>,
}

impl Tag {
    pub const BUFFER: Tag = Tag { purpose: Purpose::Buffer, name: None };
}
