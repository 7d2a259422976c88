//! A range of device addresses, and where it is on the host.

/// Device addresses that are contiguous in host memory, all readable and writable.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Extent {
    pub start: u64,
    pub length: u64,
    pub host: *mut u8,
}

// SAFETY: an extent is only a description. Guests race on the memory behind it, so it is reached through raw pointers.
unsafe impl Send for Extent {}
// SAFETY: as above.
unsafe impl Sync for Extent {}

impl Extent {
    /// Where `bytes` bytes at `address` are on the host, if they are all inside.
    #[inline]
    pub fn locate(&self, address: u64, bytes: u64) -> Option<*mut u8> {
        let offset = address.wrapping_sub(self.start);
        (offset <= self.length && bytes <= self.length - offset).then(|| self.host.wrapping_add(offset as usize))
    }

    pub(super) fn overlaps(&self, start: u64, length: u64) -> bool {
        start < self.start + self.length && self.start < start.saturating_add(length)
    }
}
