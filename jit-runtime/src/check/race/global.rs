//! Finds the cells of global memory. An allocation gets them when a launch first writes it.
//!
//! Most reads are of buffers that the launch never writes, so those cost next to nothing. A block's first reads of
//! such a buffer are put off, and judged if it is written after all.

use super::judge::Touch;
use super::order::Timeline;
use super::record::Region;
use crate::memory::Memory;
use crate::{Error, Result};
use ahash::AHashMap;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use warplift_translator::ir::Pc;

/// An allocation up to this size can afford a cell for each byte.
const SMALL: u64 = 256 << 10;
/// How many reads are put off in all, and how many more for each instruction.
const DEFERRED_READS: usize = 4096;
const DEFERRED_READS_OF_EACH: u32 = 32;

/// What the race check keeps in a device.
#[derive(Default)]
pub(crate) struct History {
    pub(super) timeline: Mutex<Timeline>,
    regions: Mutex<Regions>,
    /// Goes up whenever the launch writes one more allocation.
    version: AtomicU64,
}

#[derive(Default)]
struct Regions {
    /// By address, with the last launch that wrote each. They outlast launches, since fresh pages are slow.
    all: AHashMap<u64, (Arc<Region>, u64)>,
    launch: u64,
    failure: Option<io::Error>,
}

impl History {
    pub fn start_launch(&self) {
        let mut regions = self.regions();
        regions.launch += 1;
        if self.timeline.lock().unwrap_or_else(PoisonError::into_inner).start_launch() {
            regions.all.clear();
        }
    }

    /// Fails if some memory went unchecked.
    pub fn finish_launch(&self) -> Result<()> {
        self.regions().failure.take().map_or(Ok(()), |error| Err(Error::Host("memory for the race check", error)))
    }

    /// Gives back the cells of a freed allocation.
    pub fn forget(&self, address: u64) {
        self.regions().all.remove(&address);
    }

    pub(super) fn new_region(&self, range: Range<u64>, shift: u32) -> Option<Region> {
        Region::new(range, shift).map_err(|error| self.regions().failure = Some(error)).ok()
    }

    fn regions(&self) -> MutexGuard<'_, Regions> {
        self.regions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The cells of an allocation, if this launch has written it.
    pub(super) fn written(&self, start: u64) -> Option<Arc<Region>> {
        let regions = self.regions();
        regions.all.get(&start).filter(|(_, launch)| *launch == regions.launch).map(|(region, _)| region.clone())
    }

    fn write(&self, range: Range<u64>, shift: u32) {
        let mut regions = self.regions();
        let (launch, shift) = (regions.launch, if range.end - range.start <= SMALL { shift } else { 2 });
        match regions.all.get_mut(&range.start) {
            Some((_, last)) if *last == launch => return,
            Some((region, last)) if region.range == range && region.shift == shift => *last = launch,
            _ => match Region::new(range.clone(), shift) {
                Ok(region) => drop(regions.all.insert(range.start, (Arc::new(region), launch))),
                Err(error) => regions.failure = Some(error),
            },
        }
        self.version.fetch_add(1, Relaxed);
    }
}

/// The allocation that an instruction last touched.
#[derive(Clone, Default)]
pub(super) struct Target {
    pub range: Range<u64>,
    pub region: Option<Arc<Region>>,
    deferred: u32,
}

/// One resident block's way to the cells.
pub(super) struct Global<'a> {
    pub history: &'a History,
    memory: &'a Memory,
    /// The size of a cell that the kernel's stores call for, as a power of two.
    shift: u32,
    version: u64,
    pub targets: Vec<Target>,
    /// Reads that were put off, with the start of the allocation of each.
    deferred: Vec<(u64, Touch)>,
}

impl<'a> Global<'a> {
    pub fn new(history: &'a History, memory: &'a Memory, shift: u32, instructions: usize) -> Global<'a> {
        let (version, targets) = (history.version.load(Relaxed), vec![Target::default(); instructions]);
        Global { history, memory, shift, version, targets, deferred: Vec::new() }
    }

    /// Makes the allocation that holds an address an instruction's target. `tracks` gives it cells if it has none.
    #[inline(always)]
    pub fn aim(&mut self, pc: Pc, address: u64, tracks: bool) {
        let target = &self.targets[pc as usize];
        if !target.range.contains(&address) || tracks && target.region.is_none() {
            self.aim_afresh(pc, address, tracks);
        }
    }

    #[inline(never)]
    fn aim_afresh(&mut self, pc: Pc, address: u64, tracks: bool) {
        let mut mapped = self.memory.foreign.iter().map(|it| it.extent.start..it.extent.start + it.extent.length);
        let range = self.memory.arena.find(address).map(|block| block.range());
        let range = range.or_else(|| mapped.find(|range| range.contains(&address))).unwrap_or_default();
        if tracks && !range.is_empty() {
            self.history.write(range.clone(), self.shift);
        }
        let target = &mut self.targets[pc as usize];
        (target.region, target.range) = (self.history.written(range.start), range);
    }

    /// Whether the launch has written another allocation since [`Global::catch_up`].
    #[inline(always)]
    pub fn is_behind(&self) -> bool {
        self.version != self.history.version.load(Relaxed)
    }

    /// The reads that were put off and now matter, with their cells.
    #[inline(never)]
    pub fn catch_up(&mut self) -> Vec<(Arc<Region>, Touch)> {
        self.version = self.history.version.load(Relaxed);
        for target in self.targets.iter_mut().filter(|target| target.region.is_none() && !target.range.is_empty()) {
            target.region = self.history.written(target.range.start);
        }
        let (mut due, mut regions) = (Vec::new(), AHashMap::new());
        self.deferred.retain(|(start, touch)| {
            let region = regions.entry(*start).or_insert_with(|| self.history.written(*start));
            region.as_ref().map(|region| due.push((region.clone(), *touch))).is_none()
        });
        due
    }

    /// Puts off a read of an instruction's target, if there is room.
    #[inline(always)]
    pub fn defer(&mut self, pc: Pc, touch: impl FnOnce() -> Touch) {
        let target = &mut self.targets[pc as usize];
        if self.deferred.len() < DEFERRED_READS || target.deferred < DEFERRED_READS_OF_EACH {
            target.deferred += 1;
            self.deferred.push((target.range.start, touch()));
        }
    }
}
