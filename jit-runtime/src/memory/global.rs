//! Allocating global memory, and finding where an address is on the host.

use super::arena::Arena;
use super::extent::Extent;
use super::foreign::{Foreign, Origin, Peer};
use super::layout::{FIRST, HOST_PAGE, LAST, SEGMENT, SHARED_WINDOW, SLACK};
use super::segment::{Segment, refused};
use super::shadow::GlobalShadow;
use super::tag::{Purpose, Tag};
use crate::platform::Reservation;
use crate::{Addressing, Checks, Error, Limit, Profile, Result};
use std::sync::Arc;

/// The least room that the memory check leaves after an allocation.
const CAREFUL_GAP: u64 = 64 << 10;

#[derive(Debug)]
pub(crate) struct Memory {
    profile: &'static Profile,
    pub(super) addressing: Addressing,
    pub(super) careful: bool,
    pub(super) segment: Segment,
    /// Whether anything has had an address in the segment.
    settled: bool,
    /// How much of the arena's use is the host's memory.
    pub(super) hosted: u64,
    pub arena: Arena<Tag>,
    pub foreign: Vec<Foreign>,
    pub(super) peers: Vec<Peer>,
    /// For the init check. It covers only the segment.
    pub shadow: Option<GlobalShadow>,
}

impl Memory {
    pub fn new(profile: &'static Profile, addressing: Addressing, checks: Checks) -> Result<Memory> {
        let (careful, shadow) = (checks.memory, checks.init.then(GlobalShadow::new).transpose()?);
        let segment = Segment::new(addressing)?;
        let arena = segment_arena(profile, segment.base, careful);
        let (settled, hosted, foreign, peers) = Default::default();
        let memory = Memory { profile, addressing, careful, segment, settled, hosted, arena, foreign, peers, shadow };
        memory.grow(0).map(|()| memory)
    }

    /// The most that can be allocated on a card: its memory, less any that there are no addresses for.
    pub fn capacity(profile: &Profile) -> u64 {
        profile.memory.min(LAST - FIRST)
    }

    /// How many of the segment's addresses the card's memory can never need.
    pub(super) fn spare_addresses(&self) -> u64 {
        LAST - FIRST - Memory::capacity(self.profile)
    }

    /// What kernels may touch of the segment.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.segment.extent()
    }

    /// What they may touch outside it.
    pub fn other_extents(&self) -> impl Iterator<Item = Extent> {
        self.foreign.iter().map(|range| range.extent).chain(self.peers.iter().map(|peer| peer.0.extent()))
    }

    /// Where bytes that kernels may touch are on the host.
    pub fn locate(&self, address: u64, bytes: u64) -> Option<*mut u8> {
        self.extent().locate(address, bytes).or_else(|| self.locate_outside(address, bytes))
    }

    /// As [`Memory::locate`], for bytes that aren't in the segment.
    pub fn locate_outside(&self, address: u64, bytes: u64) -> Option<*mut u8> {
        self.other_extents().find_map(|extent| extent.locate(address, bytes))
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
            None => self.locate_outside(address, bytes),
        };
        found.ok_or_else(|| Error::Address(format!("{bytes} bytes at {address:#x} are not in any live allocation")))
    }

    /// The init check's marks, if it is on and they cover `address`.
    pub fn shadow_at(&self, address: u64) -> Option<&GlobalShadow> {
        self.shadow.as_ref().filter(|_| self.extent().locate(address, 1).is_some())
    }

    /// Tells the init check that bytes hold proper values.
    pub fn mark_written(&self, address: u64, bytes: u64) {
        self.shadow_at(address).inspect(|shadow| shadow.mark_written(address, bytes));
    }

    pub fn used(&self) -> u64 {
        let pinned = self.foreign.iter().filter(|range| matches!(range.origin, Origin::Pinned(_)));
        self.arena.used() - self.hosted + pinned.map(|range| range.extent.length).sum::<u64>()
    }

    pub fn allocate(&mut self, size: u64, tag: Tag) -> Result<u64> {
        self.admit(size)?;
        match self.place(size, 1, tag.clone()) {
            // Putting off reuse takes address space, which may be short.
            Err(Error::Host(..)) if self.careful => {
                self.arena.rewind();
                self.place(size, 1, tag)
            }
            placed => placed,
        }
    }

    /// Finds addresses in the segment, whether or not the card has room.
    pub(super) fn place(&mut self, size: u64, alignment: u64, tag: Tag) -> Result<u64> {
        let start = self.arena.allocate_aligned(size, alignment, tag).map(|block| block.start);
        let mapped_floor = self.foreign.iter().filter_map(Foreign::slot).min().unwrap_or(u64::MAX);
        match start {
            Some(start) if start + size + 2 * SLACK <= mapped_floor => self.back(start, size),
            _ => {
                start.inspect(|&start| self.arena.cancel(start));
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
        if fits_a_segment && !self.settled && self.addressing == Addressing::Low && self.foreign.is_empty() {
            // Nothing has an address yet, so the segment moves to where this buffer is, and stays fast.
            self.segment.base = address - address % SEGMENT;
            self.arena = segment_arena(self.profile, self.segment.base, self.careful);
        }
        if self.segment.overlaps(address, size.max(1)) {
            self.arena.allocate_at(address, size, tag).ok_or_else(|| refuse("those addresses are in use"))?;
            self.back(address, size)?;
        } else {
            // The host address keeps the device address's alignment, which atomics need.
            let owner = Arc::new(Reservation::new((size + HOST_PAGE) as usize).map_err(refused)?);
            let host = owner.start().wrapping_add((address % HOST_PAGE) as usize);
            let extent = Extent { start: address, length: size, host };
            self.foreign.push(Foreign { extent, origin: Origin::Pinned(tag), _owner: Some(owner) });
        }
        Ok(())
    }

    /// Makes every allocation or none. Those with an address go first, so that no other takes their place.
    /// One whose address is in the host's memory needs no allocation, and lives there.
    pub fn allocate_all(&mut self, wanted: Vec<(Option<u64>, u64, Tag)>) -> Result<Vec<u64>> {
        let mut addresses = vec![None; wanted.len()];
        let mut wanted: Vec<_> = wanted.into_iter().enumerate().collect();
        wanted.sort_by_key(|(_, (address, ..))| address.is_none());
        let outcome: Result<()> = wanted.into_iter().try_for_each(|(index, (address, size, tag))| {
            addresses[index] = Some(match address {
                Some(address) if self.is_hosts(address, size) => address,
                Some(address) => self.allocate_at(address, size, tag).map(|()| address)?,
                None => self.allocate(size, tag)?,
            });
            Ok(())
        });
        outcome.inspect_err(|_| addresses.iter().flatten().for_each(|&address| drop(self.free(address))))?;
        Ok(addresses.into_iter().flatten().collect())
    }

    /// Whether a range is within the host's memory that kernels can reach.
    pub fn is_hosts(&self, address: u64, bytes: u64) -> bool {
        let mut mapped = self.foreign.iter().filter(|range| matches!(range.origin, Origin::Host { .. }));
        let placed = self.arena.find(address).filter(|block| block.tag.purpose == Purpose::Host);
        placed.is_some_and(|block| bytes <= block.range().end - address)
            || mapped.any(|range| range.extent.locate(address, bytes.max(1)).is_some())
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

    /// Zeroes a range if it is the device's own memory, and says whether it was.
    pub fn zero(&mut self, address: u64, bytes: u64) -> bool {
        let inside = self.extent().locate(address, bytes).is_some() && !self.is_hosts(address, bytes);
        if inside {
            // SAFETY: device memory is reached only through raw pointers.
            unsafe { self.segment.pages.zero(self.segment.offsets(address, bytes)) };
        }
        inside
    }

    /// Forgets the foreign range that starts at `address`, and gives its length.
    pub fn remove_foreign(&mut self, address: u64, wanted: impl Fn(&Origin) -> bool) -> Option<u64> {
        let index = self.foreign.iter().position(|range| range.extent.start == address && wanted(&range.origin))?;
        Some(self.foreign.swap_remove(index).extent.length)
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

    /// Puts memory behind the segment's addresses as far as `end`.
    fn grow(&self, end: u64) -> Result<()> {
        let end = self.segment.end_for(end);
        // The marks come first, since every byte of the extent must have one.
        self.shadow.iter().try_for_each(|shadow| shadow.grow(end))?;
        self.segment.grow(end)
    }

    /// Puts memory behind a block that the arena has just given, or else gives it back.
    fn back(&mut self, start: u64, size: u64) -> Result<u64> {
        self.grow(start + size).inspect_err(|_| self.arena.cancel(start))?;
        self.settled = true;
        self.segment.pages.prefer_large_pages(self.segment.offsets(start, size));
        Ok(start)
    }
}

fn segment_arena(profile: &Profile, base: u64, careful: bool) -> Arena<Tag> {
    Arena::new(base + FIRST..base + LAST, profile.texture_alignment.into(), if careful { CAREFUL_GAP } else { 0 })
        .staggered()
}
