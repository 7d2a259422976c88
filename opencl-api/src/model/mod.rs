//! OpenCL's objects, and the work that commands do.
//!
//! There is no thread of our own. A command runs as soon as all that it waits for has ended, on the thread that brought
//! that about: usually the one that enqueues it. No lock is held while a program's callback runs.

pub(crate) mod context;
pub(crate) mod event;
pub(crate) mod format;
pub(crate) mod image;
pub(crate) mod kernel;
pub(crate) mod launch;
pub(crate) mod memory;
pub(crate) mod object;
pub(crate) mod platform;
pub(crate) mod program;
pub(crate) mod progress;
pub(crate) mod queue;
pub(crate) mod sampler;
pub(crate) mod transfer;
pub(crate) mod work_size;
