//! A device's global memory: one reservation, and the other ranges that a program has handed over.

mod arena;
pub(crate) mod atomic;
mod describe;
mod heap;
pub(crate) mod shadow;

pub(crate) use arena::{Arena, Block};
pub(crate) use describe::relation;
pub(crate) use heap::Heap;

use crate::platform::Reservation;
use crate::{Addressing, Checks, Error, Limit, Profile, Result};
use shadow::GlobalShadow;
use std::sync::Arc;

/// The reservation is one aligned segment of addresses, so pointers into it share their high word.
const SEGMENT: u64 = 1 << 32;
/// Where allocations start in the segment. Null pointers and small integers fault.
const FIRST: u64 = 0x0100_0000;
/// Where they end. Fermi's windows lie above.
const LAST: u64 = SHARED_WINDOW as u64 - 2 * SLACK;
/// How far past either end of the allocations an access is forgiven, as it is within a card's pages.
const SLACK: u64 = 1 << 20;
/// The least room that the memory check leaves after an allocation.
const CAREFUL_GAP: u64 = 64 << 10;
const HOST_PAGE: u64 = 4096;

/// The generic address of shared memory.
pub(crate) const SHARED_WINDOW: u32 = 0xfe00_0000;
/// The generic address of local memory.
pub(crate) const LOCAL_WINDOW: u32 = 0xff00_0000;
/// The size of either window.
pub(crate) const WINDOW: u32 = 1 << 24;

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

    fn overlaps(&self, start: u64, length: u64) -> bool {
        start < self.start + self.length && self.start < start.saturating_add(length)
    }
}

/// What an allocation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Buffer,
    Variable,
    ConstantBank,
    Heap,
}

#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub purpose: Purpose,
    pub name: Option<Arc<str>>,
}

impl Tag {
    pub const BUFFER: Tag = Tag { purpose: Purpose::Buffer, name: None };
}

/// Memory outside the device's own segment.
#[derive(Debug)]
pub(crate) struct Foreign {
    pub extent: Extent,
    pub origin: Origin,
    /// Keeps the memory alive, unless the program owns it.
    _owner: Option<Arc<Reservation>>,
}

#[derive(Debug)]
pub(crate) enum Origin {
    /// The program's own memory. In low addressing, `slot` is the start of the addresses set aside for it.
    Host {
        slot: Option<u64>,
    },
    Peer,
    /// A buffer pinned at an address that the segment doesn't hold.
    Pinned(Tag),
}

/// Another device's memory, from [`crate::Device::share`].
#[derive(Clone, Debug)]
pub struct Peer {
    extent: Extent,
    owner: Arc<Reservation>,
}

#[derive(Debug)]
pub(crate) struct Memory {
    profile: &'static Profile,
    addressing: Addressing,
    careful: bool,
    reservation: Arc<Reservation>,
    /// Where the segment starts in the reservation.
    skip: u64,
    /// The segment's first address.
    base: u64,
    /// The end of the highest allocation so far, from `base`, or 0.
    high_water: u64,
    pub arena: Arena<Tag>,
    pub foreign: Vec<Foreign>,
    /// For the init check. It covers only the segment.
    pub shadow: Option<GlobalShadow>,
}

impl Memory {
    pub fn new(profile: &'static Profile, addressing: Addressing, checks: Checks) -> Result<Memory> {
        let (careful, shadow) = (checks.memory, checks.init.then(GlobalShadow::new).transpose()?);
        let unified = addressing == Addressing::Unified;
        let reservation = reserve(if unified { 2 * SEGMENT } else { SEGMENT })?;
        let host = reservation.start() as u64;
        let (base, skip) =
            if unified { (host.next_multiple_of(SEGMENT), host.wrapping_neg() % SEGMENT) } else { (0, 0) };
        let arena = segment_arena(profile, base, careful);
        Ok(Memory {
            profile,
            addressing,
            careful,
            reservation,
            skip,
            base,
            high_water: 0,
            arena,
            foreign: Vec::new(),
            shadow,
        })
    }

    /// What kernels may touch of the segment.
    pub fn extent(&self) -> Extent {
        self.extent_to(self.high_water.max(FIRST).next_multiple_of(SLACK) + SLACK)
    }

    /// The whole segment, allocated or not.
    pub fn segment(&self) -> Extent {
        self.extent_to(LAST + 2 * SLACK)
    }

    fn extent_to(&self, end: u64) -> Extent {
        let start = FIRST - SLACK;
        let host = self.reservation.start().wrapping_add((self.skip + start) as usize);
        Extent { start: self.base + start, length: end - start, host }
    }

    /// Where bytes that kernels may touch are on the host.
    pub fn locate(&self, address: u64, bytes: u64) -> Option<*mut u8> {
        let foreign = || self.foreign.iter().find_map(|range| range.extent.locate(address, bytes));
        self.extent().locate(address, bytes).or_else(foreign)
    }

    /// As [`Memory::locate`], for bytes that must lie within one allocation.
    pub fn locate_exactly(&self, address: u64, bytes: u64) -> Result<*mut u8> {
        let found = match self.arena.find(address) {
            Some(block) if bytes > block.range().end - address => {
                let (size, start) = (block.size, block.start);
                return Err(Error::Address(format!(
                    "{bytes} bytes at {address:#x} run past the end of the allocation of {size} bytes at {start:#x}"
                )));
            }
            Some(_) => self.extent().locate(address, bytes),
            None if bytes == 0 => Some(self.extent().host),
            None => self.foreign.iter().find_map(|range| range.extent.locate(address, bytes)),
        };
        found.ok_or_else(|| Error::Address(format!("{bytes} bytes at {address:#x} are not in any live allocation")))
    }

    /// The init check's marks, if it is on and they cover `address`.
    pub fn shadow_at(&self, address: u64) -> Option<&GlobalShadow> {
        self.shadow.as_ref().filter(|_| self.segment().locate(address, 1).is_some())
    }

    /// Tells the init check that bytes hold proper values.
    pub fn mark_written(&self, address: u64, bytes: u64) {
        self.shadow_at(address).inspect(|shadow| shadow.mark_written(address, bytes));
    }

    pub fn used(&self) -> u64 {
        let pinned = self.foreign.iter().filter(|range| matches!(range.origin, Origin::Pinned(_)));
        self.arena.used() + pinned.map(|range| range.extent.length).sum::<u64>()
    }

    pub fn allocate(&mut self, size: u64, tag: Tag) -> Result<u64> {
        self.admit(size)?;
        let start = self.arena.allocate(size, tag).map(|block| block.start);
        let mapped_floor = self.foreign.iter().filter_map(Foreign::slot).min().unwrap_or(u64::MAX);
        match start {
            Some(start) if start + size + 2 * SLACK <= mapped_floor => Ok(self.extend(start, size)),
            _ => {
                start.and_then(|start| self.arena.free(start));
                let message = format!("no free range of device memory holds {size} bytes");
                Err(Error::limit(Limit::Memory, message, None))
            }
        }
    }

    pub fn allocate_at(&mut self, address: u64, size: u64, tag: Tag) -> Result<()> {
        self.admit(size)?;
        let refuse = |why| Error::Address(format!("{size} bytes can't be placed at {address:#x}: {why}"));
        let end = address.checked_add(size.max(1)).ok_or_else(|| refuse("they pass the last address"))?;
        if address < HOST_PAGE || (address < SEGMENT && end > u64::from(SHARED_WINDOW)) {
            return Err(refuse("those addresses are reserved"));
        }
        if self.foreign.iter().any(|range| range.extent.overlaps(address, size.max(1))) {
            return Err(refuse("another buffer is there"));
        }
        let fits_a_segment = address % SEGMENT >= FIRST && address % SEGMENT + size.max(1) <= LAST;
        if fits_a_segment && self.high_water == 0 && self.addressing == Addressing::Low && self.foreign.is_empty() {
            // Nothing has an address yet, so the segment moves to where this buffer is, and stays fast.
            self.base = address - address % SEGMENT;
            self.arena = segment_arena(self.profile, self.base, self.careful);
        }
        if self.segment().overlaps(address, size.max(1)) {
            self.arena.allocate_at(address, size, tag).ok_or_else(|| refuse("those addresses are in use"))?;
            self.extend(address, size);
        } else {
            // The host address keeps the device address's alignment, which atomics need.
            let owner = reserve(size + HOST_PAGE)?;
            let host = owner.start().wrapping_add((address % HOST_PAGE) as usize);
            let extent = Extent { start: address, length: size, host };
            self.foreign.push(Foreign { extent, origin: Origin::Pinned(tag), _owner: Some(owner) });
        }
        Ok(())
    }

    /// Makes every allocation or none. Those with an address go first, so that no other takes their place.
    pub fn allocate_all(&mut self, wanted: Vec<(Option<u64>, u64, Tag)>) -> Result<Vec<u64>> {
        let mut addresses = vec![None; wanted.len()];
        let mut wanted: Vec<_> = wanted.into_iter().enumerate().collect();
        wanted.sort_by_key(|(_, (address, ..))| address.is_none());
        let outcome: Result<()> = wanted.into_iter().try_for_each(|(index, (address, size, tag))| {
            addresses[index] = Some(match address {
                Some(address) => self.allocate_at(address, size, tag).map(|()| address)?,
                None => self.allocate(size, tag)?,
            });
            Ok(())
        });
        outcome.inspect_err(|_| addresses.iter().flatten().for_each(|&address| drop(self.free(address))))?;
        Ok(addresses.into_iter().flatten().collect())
    }

    /// Frees the allocation that starts at `address`, and gives its size.
    pub fn free(&mut self, address: u64) -> Result<u64> {
        if let Some(block) = self.arena.free(address) {
            self.zero(address, block.size);
            self.shadow.iter_mut().for_each(|shadow| shadow.release(address, block.size));
            return Ok(block.size);
        }
        let again = if self.arena.find_freed(address).is_some() { "; it was freed before" } else { "" };
        self.remove_foreign(address, |origin| matches!(origin, Origin::Pinned(_)))
            .ok_or_else(|| Error::Address(format!("{address:#x} is not the start of a live allocation{again}")))
    }

    /// Zeroes a range if it is in the extent, and says whether it was.
    pub fn zero(&mut self, address: u64, bytes: u64) -> bool {
        let inside = self.extent().locate(address, bytes).is_some();
        if inside {
            // SAFETY: the extent lies inside the reservation, which is reached only through raw pointers.
            unsafe { self.reservation.zero((self.skip + address - self.base) as usize, bytes as usize) };
        }
        inside
    }

    pub fn map_host(&mut self, host: *mut u8, length: u64) -> Result<u64> {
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
        if self.segment().overlaps(start, length) && slot.is_none()
            || self.foreign.iter().any(|range| range.extent.overlaps(start, length))
        {
            return Err(Error::Address(format!("the host memory at {host:?} is already mapped")));
        }
        let extent = Extent { start, length, host };
        self.foreign.push(Foreign { extent, origin: Origin::Host { slot }, _owner: None });
        Ok(start)
    }

    pub fn share(&self) -> Peer {
        self.shadow.iter().for_each(GlobalShadow::share);
        Peer { extent: self.segment(), owner: self.reservation.clone() }
    }

    pub fn map_peer(&mut self, peer: &Peer) -> Result<()> {
        let Extent { start, length, .. } = peer.extent;
        if self.segment().overlaps(start, length) {
            return Err(Error::Address("only another device with unified addresses can be a peer".into()));
        }
        if self.foreign.iter().any(|range| range.extent.overlaps(start, length)) {
            return Err(Error::Address("that peer is already mapped".into()));
        }
        self.foreign.push(Foreign { extent: peer.extent, origin: Origin::Peer, _owner: Some(peer.owner.clone()) });
        Ok(())
    }

    pub fn unmap_peer(&mut self, peer: &Peer) -> Option<u64> {
        self.remove_foreign(peer.extent.start, |origin| matches!(origin, Origin::Peer))
    }

    /// Forgets the foreign range that starts at `address`, and gives its length.
    pub fn remove_foreign(&mut self, address: u64, wanted: impl Fn(&Origin) -> bool) -> Option<u64> {
        let index = self.foreign.iter().position(|range| range.extent.start == address && wanted(&range.origin))?;
        Some(self.foreign.swap_remove(index).extent.length)
    }

    /// The highest free addresses of the segment that hold `length` bytes and a spare page.
    fn free_slot(&self, length: u64) -> Option<u64> {
        let span = length.checked_next_multiple_of(HOST_PAGE)?.checked_add(HOST_PAGE)?;
        let ceilings = self.foreign.iter().filter_map(Foreign::slot).chain([self.base + LAST]);
        let clear = |slot: &u64| !self.foreign.iter().any(|range| range.extent.overlaps(*slot, span));
        let slot = ceilings.filter_map(|ceiling| ceiling.checked_sub(span)).filter(clear).max()?;
        (slot >= self.extent().start + self.extent().length).then_some(slot)
    }

    fn admit(&self, size: u64) -> Result<()> {
        let (card, used) = (self.profile, self.used());
        let total = used.saturating_add(self.arena.cost(size));
        if total <= card.memory {
            return Ok(());
        }
        let (name, memory) = (card.name, card.memory);
        let message = format!("{size} bytes don't fit in the {name}'s memory of {memory} bytes, with {used} in use");
        Err(Error::limit(Limit::Memory, message, card.alternative(|other| total <= other.memory)))
    }

    fn extend(&mut self, start: u64, size: u64) -> u64 {
        self.high_water = self.high_water.max(start - self.base + size);
        self.reservation.prefer_large_pages((self.skip + start - self.base) as usize, size as usize);
        start
    }
}

impl Foreign {
    fn slot(&self) -> Option<u64> {
        if let Origin::Host { slot } = self.origin { slot } else { None }
    }
}

fn reserve(bytes: u64) -> Result<Arc<Reservation>> {
    Reservation::new(bytes).map(Arc::new).map_err(|error| Error::Host("address space for device memory", error))
}

fn segment_arena(profile: &Profile, base: u64, careful: bool) -> Arena<Tag> {
    Arena::new(base + FIRST..base + LAST, profile.texture_alignment.into(), if careful { CAREFUL_GAP } else { 0 })
}
