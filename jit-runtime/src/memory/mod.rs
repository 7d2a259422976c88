//! A device's global memory: its own segment, and the other ranges that a program has handed over.

mod arena;
pub(crate) mod atomic;
mod describe;
mod extent;
mod foreign;
mod global;
mod heap;
mod layout;
mod mapping;
mod segment;
pub(crate) mod shadow;
mod snapshot;
mod tag;

pub(crate) use describe::relation;
pub(crate) use extent::Extent;
pub(crate) use foreign::Origin;
pub use foreign::Peer;
pub(crate) use global::Memory;
pub(crate) use heap::Heap;
pub use layout::is_device_address;
pub(crate) use layout::{LOCAL_WINDOW, SHARED_WINDOW, WINDOW};
pub use mapping::HostBuffer;
pub(crate) use snapshot::{Difference, Snapshot};
pub(crate) use tag::{Purpose, Tag};
