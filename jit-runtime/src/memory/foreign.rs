//! Memory outside a device's own segment: the host's, a peer's, and buffers pinned far away.

use super::extent::Extent;
use super::segment::Segment;
use super::tag::Tag;
use crate::platform::Reservation;

/// Another device's memory, from [`crate::Device::share`].
#[derive(Clone, Debug)]
pub struct Peer(pub(super) Segment);

#[derive(Debug)]
pub(crate) struct Foreign {
    pub extent: Extent,
    pub origin: Origin,
    /// Keeps the memory alive, unless the program owns it.
    pub(super) _owner: Option<std::sync::Arc<Reservation>>,
}

#[derive(Debug)]
pub(crate) enum Origin {
    /// The program's own memory. In low addressing, `slot` is the start of the addresses set aside for it.
    Host { slot: Option<u64> },
    /// A buffer pinned at an address that the segment doesn't hold.
    Pinned(Tag),
}

impl Foreign {
    pub(super) fn slot(&self) -> Option<u64> {
        if let Origin::Host { slot } = self.origin { slot } else { None }
    }
}
