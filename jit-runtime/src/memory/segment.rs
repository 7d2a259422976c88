//! The host memory behind a device's own addresses.

use super::extent::Extent;
use super::layout::{BACKED, FIRST, LAST, SEGMENT, SLACK, UNIFIED};
use crate::platform::{Claim, Reservation};
use crate::{Addressing, Error, Result};
use std::ops::Range;
use std::sync::Arc;

/// Clones refer to the same memory, and keep it alive.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    /// Its first address.
    pub base: u64,
    pub pages: Arc<Reservation>,
    /// With unified addressing, a host page at `base`, which keeps other devices from taking the same segment.
    _claim: Option<Arc<Claim>>,
}

impl Segment {
    pub fn new(addressing: Addressing) -> Result<Segment> {
        let bases = UNIFIED.step_by(SEGMENT as usize).map(|base| base as usize);
        let claim = (addressing == Addressing::Unified).then(|| Claim::first_of(bases)).transpose().map_err(refused)?;
        let pages = Reservation::growable((LAST + 2 * SLACK - BACKED) as usize).map_err(refused)?;
        let base = claim.as_ref().map_or(0, |claim| claim.start() as u64);
        Ok(Segment { base, pages: Arc::new(pages), _claim: claim.map(Arc::new) })
    }

    /// What kernels may touch: from a little before the first allocation to a little past the highest so far.
    #[inline]
    pub fn extent(&self) -> Extent {
        Extent { start: self.base + BACKED, length: self.pages.length() as u64, host: self.pages.start() }
    }

    /// Whether a range has any address that the segment holds, or may come to.
    pub fn overlaps(&self, start: u64, length: u64) -> bool {
        Extent { length: LAST + 2 * SLACK - BACKED, ..self.extent() }.overlaps(start, length)
    }

    /// The offset at which the extent must end, to hold allocations that end at the address `end`.
    pub fn end_for(&self, end: u64) -> u64 {
        end.saturating_sub(self.base).max(FIRST).next_multiple_of(SLACK) + SLACK
    }

    /// Makes the extent reach an offset.
    pub fn grow(&self, end: u64) -> Result<()> {
        self.pages.grow((end - BACKED) as usize).map_err(refused)
    }

    /// Where some addresses are in [`Segment::pages`].
    pub fn offsets(&self, address: u64, bytes: u64) -> Range<usize> {
        let start = (address - self.base - BACKED) as usize;
        start..start + bytes as usize
    }
}

pub(super) fn refused(error: std::io::Error) -> Error {
    Error::Host("device memory", error)
}
