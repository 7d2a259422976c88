//! Page-locked host memory, allocated or registered, and its mapping into devices.

use std::collections::BTreeMap;
use std::sync::Mutex;

use memmap2::MmapMut;
use warplift_jit_runtime::HostBuffer;

use super::context::{self, Context, ContextId, State};
use crate::abi;
use crate::error::{Error, Result, require};
use crate::{lock, process};

/// `cudaHostAllocMapped` and `cudaHostRegisterMapped`.
pub(super) const MAPPED: u32 = 0x02;

#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub start: u64,
    pub size: u64,
    pub flags: u32,
    pub owner: ContextId,
}

/// Page-locked memory that we allocated, which is kept only to be dropped.
enum Memory {
    Plain {
        _pages: MmapMut,
    },
    /// Kernels are going to use it, so it is among its owner's device addresses, where they are fastest.
    Mapped {
        _buffer: HostBuffer,
    },
}

/// Each range by its start, with its memory if we allocated it.
static RANGES: Mutex<BTreeMap<u64, (Range, Option<Memory>)>> = Mutex::new(BTreeMap::new());

/// The range that holds a host address.
pub(crate) fn find(address: u64) -> Option<Range> {
    let range = lock(&RANGES).range(..=address).next_back().map(|(_, (range, _))| *range)?;
    (address - range.start < range.size).then_some(range)
}

pub(crate) fn allocate(context: &Context, size: u64, flags: u32, call: &str) -> Result<u64> {
    require(flags < 0x08, Error::InvalidValue)?;
    context.synchronize()?;
    if size == 0 {
        return Ok(0);
    }
    let (start, memory) = if flags & MAPPED != 0 && can_map() {
        context.enter(|state| {
            let buffer = state.device.allocate_host(size)?;
            warplift_driver::caller::note_maker(&mut state.device, buffer.address(), call);
            state.mapped.insert(buffer.host() as u64, buffer.address());
            Ok((buffer.host() as u64, Memory::Mapped { _buffer: buffer }))
        })?
    } else {
        let mut pages = MmapMut::map_anon(size as usize).map_err(|_| Error::OutOfMemory)?;
        (pages.as_mut_ptr() as u64, Memory::Plain { _pages: pages })
    };
    add(Range { start, size, flags, owner: context.id }, Some(memory)).map(|()| start)
}

pub(crate) fn register(context: &Context, start: u64, size: u64, flags: u32) -> Result<()> {
    require(flags < 0x08 && size > 0 && abi::is_mapped(start, size), Error::InvalidValue)?;
    context.synchronize()?;
    add(Range { start, size, flags, owner: context.id }, None)
}

fn add(range: Range, memory: Option<Memory>) -> Result<()> {
    let mut ranges = lock(&RANGES);
    let last = ranges.range(..range.start + range.size).next_back();
    require(last.is_none_or(|(_, (last, _))| last.start + last.size <= range.start), Error::AlreadyRegistered)?;
    ranges.insert(range.start, (range, memory));
    drop(ranges);
    // With unified addressing, kernels may use any page-locked pointer as it is.
    for context in context::all().iter().filter(|context| context.is_unified()) {
        context.if_active(|state| _ = state.map(range));
    }
    Ok(())
}

pub(crate) fn free(start: u64) -> Result<()> {
    remove(start, |memory| memory.is_some()).ok_or(Error::InvalidValue)
}

pub(crate) fn unregister(start: u64) -> Result<()> {
    remove(start, |memory| memory.is_none()).ok_or(Error::NotRegistered)
}

pub(crate) fn release_all_of(owner: ContextId) {
    let all: Vec<Range> = lock(&RANGES).values().map(|(range, _)| *range).collect();
    for range in all.iter().filter(|range| range.owner == owner) {
        remove(range.start, |_| true);
    }
}

fn remove(start: u64, is_right_kind: impl Fn(&Option<Memory>) -> bool) -> Option<()> {
    let mut ranges = lock(&RANGES);
    ranges.get(&start).filter(|(_, memory)| is_right_kind(memory))?;
    let kept_until_unmapped = ranges.remove(&start);
    drop(ranges);
    for context in context::all() {
        context.if_active(|state| _ = state.mapped.remove(&start).map(|address| state.device.unmap_host(address)));
    }
    kept_until_unmapped.map(drop)
}

pub(super) fn map_all(state: &mut State) {
    for (range, _) in lock(&RANGES).values() {
        let _ = state.map(*range);
    }
}

/// The address by which a context's kernels reach page-locked memory.
pub(crate) fn device_address(context: &Context, host: u64) -> Result<u64> {
    let asked_for =
        |range: Range| range.flags & MAPPED != 0 && lock(&context.preferences).flags & context::MAP_HOST != 0;
    context.enter(|state| {
        let range = find(host).ok_or(Error::InvalidValue)?;
        require(context.is_unified() || (can_map() && asked_for(range)), Error::InvalidValue)?;
        Ok(state.map(range)? + (host - range.start))
    })
}

/// Only the G80 can't.
pub(crate) fn can_map() -> bool {
    process::card().sm >= 11
}

/// Takes in a range of the program's that belongs to no context, and so stays for good.
pub(super) fn keep(start: u64, size: u64, flags: u32) -> Result<()> {
    add(Range { start, size, flags, owner: 0 }, None)
}

/// Adds flags of our own to the range that starts here.
pub(super) fn mark(start: u64, flags: u32) {
    lock(&RANGES).entry(start).and_modify(|(range, _)| range.flags |= flags);
}

impl State {
    fn map(&mut self, range: Range) -> Result<u64> {
        if let Some(&address) = self.mapped.get(&range.start) {
            return Ok(address);
        }
        // SAFETY: the memory is ours or the program has promised it, and `remove` unmaps it before either ends.
        let address = unsafe { self.device.map_host(range.start as *mut u8, range.size as usize) }?;
        self.mapped.insert(range.start, address);
        Ok(address)
    }

    /// The device address and size of each range that kernels can reach.
    pub fn mapped_ranges(&self) -> impl Iterator<Item = (u64, u64)> {
        self.mapped.iter().filter_map(|(&host, &address)| Some((address, find(host)?.size)))
    }
}
