//! Letting kernels reach the host's memory, and other devices'.

use super::extent::Extent;
use super::foreign::{Foreign, Origin, Peer};
use super::global::Memory;
use super::layout::{HOST_PAGE, LAST};
use super::segment::Segment;
use super::shadow::GlobalShadow;
use super::tag::{Purpose, Tag};
use crate::platform::{Alias, Reservation, page_size};
use crate::{Addressing, Error, Limit, Result};
use std::sync::Arc;

/// Zeroed memory that both the host and kernels reach, from [`crate::Device::allocate_host`].
#[derive(Debug)]
pub struct HostBuffer {
    host: usize,
    address: u64,
    _owner: Owner,
}

/// What keeps a [`HostBuffer`]'s host addresses valid.
#[derive(Debug)]
enum Owner {
    /// It is inside a device's segment, which is where generated code is fast.
    Segment {
        _segment: Segment,
        _alias: Option<Alias>,
    },
    Apart {
        _pages: Arc<Reservation>,
    },
}

impl HostBuffer {
    /// Where the host finds it, for as long as this lives.
    pub fn host(&self) -> *mut u8 {
        self.host as *mut u8
    }

    /// Where kernels find it, until [`crate::Device::unmap_host`]. With unified addressing, it is the host's address.
    pub fn address(&self) -> u64 {
        self.address
    }
}

impl Memory {
    pub fn allocate_host(&mut self, bytes: u64) -> Result<HostBuffer> {
        let refused = |error| Error::Host("memory for itself and the device", error);
        if bytes > 1 << 46 {
            return Err(refused(std::io::ErrorKind::OutOfMemory.into()));
        }
        // The checks want exact bounds and can't see what the host writes, so they get a range apart.
        let is_checked = self.careful || self.shadow.is_some();
        if let Some(buffer) = (!is_checked).then(|| self.place_host(bytes)).flatten() {
            return Ok(buffer);
        }
        let pages = Arc::new(Reservation::new(bytes as usize).map_err(refused)?);
        let address = self.map_host(pages.start(), bytes, Some(pages.clone()))?;
        Ok(HostBuffer { host: pages.start() as usize, address, _owner: Owner::Apart { _pages: pages } })
    }

    /// Puts the host's memory in the segment, if that leaves addresses for all of the card's own.
    fn place_host(&mut self, bytes: u64) -> Option<HostBuffer> {
        let length = bytes.max(1).next_multiple_of(page_size() as u64);
        if self.hosted + length > self.spare_addresses() {
            return None;
        }
        let address = self.place(length, page_size() as u64, Tag { purpose: Purpose::Host, name: None }).ok()?;
        let (segment, pages) = (self.segment.clone(), self.segment.offsets(address, length));
        let (host, alias) = match self.addressing {
            Addressing::Low => (segment.pages.start() as usize + pages.start, None),
            Addressing::Unified => {
                // SAFETY: device memory is reached only through raw pointers.
                let alias = unsafe { segment.pages.alias(pages, address as usize) };
                (address as usize, Some(alias.inspect_err(|_| self.arena.cancel(address)).ok()?))
            }
        };
        self.hosted += length;
        Some(HostBuffer { host, address, _owner: Owner::Segment { _segment: segment, _alias: alias } })
    }

    pub fn map_host(&mut self, host: *mut u8, length: u64, owner: Option<Arc<Reservation>>) -> Result<u64> {
        let (start, slot) = match self.addressing {
            Addressing::Unified => (host as u64, None),
            Addressing::Low => {
                let within_page = host as u64 % HOST_PAGE;
                let slot = self.free_slot(length.saturating_add(within_page)).ok_or_else(|| {
                    Error::limit(Limit::Memory, format!("no device addresses are left to map {length} bytes"), None)
                })?;
                (slot + within_page, Some(slot))
            }
        };
        if self.segment.overlaps(start, length) && slot.is_none()
            || self.foreign.iter().any(|range| range.extent.overlaps(start, length))
        {
            return Err(Error::Address(format!("the host memory at {host:?} is already mapped")));
        }
        let extent = Extent { start, length, host };
        self.foreign.push(Foreign { extent, origin: Origin::Host { slot }, _owner: owner });
        Ok(start)
    }

    /// Undoes [`Memory::allocate_host`] or [`Memory::map_host`], and says whether there was anything to undo.
    pub fn unmap_host(&mut self, address: u64) -> bool {
        let placed = self.arena.find(address).filter(|it| it.start == address && it.tag.purpose == Purpose::Host);
        let Some(length) = placed.map(|block| block.size) else {
            return self.remove_foreign(address, |origin| matches!(origin, Origin::Host { .. })).is_some();
        };
        // SAFETY: device memory is reached only through raw pointers.
        unsafe { self.segment.pages.unalias(self.segment.offsets(address, length)) };
        self.arena.free(address);
        self.hosted -= length;
        true
    }

    pub fn share(&self) -> Peer {
        self.shadow.iter().for_each(GlobalShadow::share);
        Peer(self.segment.clone())
    }

    pub fn map_peer(&mut self, peer: &Peer) -> Result<()> {
        if peer.0.base == self.segment.base {
            return Err(Error::Address("only another device with unified addresses can be a peer".into()));
        }
        if self.peers.iter().any(|known| known.0.base == peer.0.base) {
            return Err(Error::Address("that peer is already mapped".into()));
        }
        self.peers.push(peer.clone());
        Ok(())
    }

    /// Undoes [`Memory::map_peer`], and says whether there was anything to undo.
    pub fn unmap_peer(&mut self, peer: &Peer) -> bool {
        self.peers.extract_if(.., |known| known.0.base == peer.0.base).count() > 0
    }

    /// The highest free addresses of the segment that hold `length` bytes and a spare page.
    fn free_slot(&self, length: u64) -> Option<u64> {
        let span = length.checked_next_multiple_of(HOST_PAGE)?.checked_add(HOST_PAGE)?;
        let ceilings = self.foreign.iter().filter_map(Foreign::slot).chain([self.segment.base + LAST]);
        let clear = |slot: &u64| !self.foreign.iter().any(|range| range.extent.overlaps(*slot, span));
        let slot = ceilings.filter_map(|ceiling| ceiling.checked_sub(span)).filter(clear).max()?;
        (slot >= self.extent().start + self.extent().length).then_some(slot)
    }
}
