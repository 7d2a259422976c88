//! Which accesses are ordered before which warps.
//!
//! Every access has a stamp, from a counter that a launch's blocks share. A warp's stamp moves on at each barrier, and
//! in a kernel that signals through memory at each access. Three things order an access before a warp:
//!
//! - a barrier of the whole block, which raises the block's `floor`;
//! - named barriers, which pass on vector clocks;
//! - a flag, ticket or lock that the warp has read, which raises its `horizon` to the stamp of that write. What was
//!   done before then is ordered before the warp, except that another block's write also needs a fence by then.
//!
//! A horizon is a Lamport clock, so it can only order too much. It costs nothing however long the chain of blocks.

use super::record::{Class, Record};
use crate::lanes::each_lane;
use crate::observe::Release;
use ahash::AHashMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

const WARPS: usize = 32;

/// For each warp, the newest of its stamps that is ordered before somebody.
type Knowledge = [u32; WARPS];

struct Fence {
    stamp: u32,
    warp: usize,
    /// It also covers the writes of its block's other warps, up to this stamp.
    inherited: u32,
}

/// A device's stamps, and what the running launch has done with them.
#[derive(Default)]
pub(super) struct Timeline {
    /// The last stamp that was given out, and the last that an earlier launch had.
    newest: u32,
    before_launch: u32,
    /// The first stamp of each run that went to one block, with that block's index.
    owners: Vec<(u32, [u32; 3])>,
    fences: AHashMap<[u32; 3], Vec<Fence>>,
}

impl Timeline {
    /// Says whether the stamps start again, so that all records must go.
    pub fn start_launch(&mut self) -> bool {
        let restarts = self.newest > Record::STAMPS / 8;
        self.newest = if restarts { 0 } else { self.newest };
        self.before_launch = self.newest;
        self.owners.clear();
        self.fences.clear();
        restarts
    }

    /// Once they have run out, it gives one that can't be recorded.
    fn take(&mut self, block: [u32; 3], count: u32) -> Range<u32> {
        let first = self.newest + 1;
        if first + count >= Record::STAMPS {
            return Record::STAMPS..Record::STAMPS + 1;
        }
        if self.owners.last().is_none_or(|&(_, owner)| owner != block) {
            self.owners.push((first, block));
        }
        self.newest += count;
        first..first + count
    }

    fn owner(&self, stamp: u32) -> [u32; 3] {
        self.owners[self.owners.partition_point(|&(first, _)| first <= stamp) - 1].1
    }

    fn is_fenced_by(&self, write: Record, time: u32) -> bool {
        let fences = self.fences.get(&self.owner(write.stamp())).map_or(&[][..], Vec::as_slice);
        let later = &fences[fences.partition_point(|fence| fence.stamp <= write.stamp())..];
        let mut in_time = later.iter().take_while(|fence| fence.stamp <= time);
        in_time.any(|fence| fence.warp == write.warp() || write.stamp() <= fence.inherited)
    }
}

/// How a kernel's threads signal to each other, apart from barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Signalling {
    None,
    /// It polls, or tests what atomics return. A multiprocessor keeps its own accesses in order, so that needs no fence.
    WithinBlocks,
    /// It has a fence. Its blocks must run on one host thread, so that stamps follow time.
    BetweenBlocks,
}

/// A quick test for most of the records that are ordered before a warp.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    below: Record,
    /// The block's latest run of stamps, and where in it the last barrier came.
    run: (Record, u64),
    floor: Record,
    warp: usize,
}

impl Settled {
    /// Whether it is ordered before every thread that could come to its cell.
    #[inline(always)]
    pub fn is_past(&self, record: Record) -> bool {
        record < self.below
    }

    #[inline(always)]
    pub fn holds(&self, record: Record) -> bool {
        let is_own = record.0.wrapping_sub(self.run.0.0) < self.run.1;
        record < self.below || is_own && (record < self.floor || record.warp() == self.warp)
    }
}

/// One block's part of the order.
pub(super) struct Order<'a> {
    timeline: &'a Mutex<Timeline>,
    pub signalling: Signalling,
    before_launch: u32,
    block: [u32; 3],
    /// The runs of stamps that the block has taken, and how many of them it has used.
    runs: Vec<Range<u32>>,
    used: u32,
    newest: u32,
    /// The block's stamps up to this are ordered before all of its warps.
    floor: u32,
    stamps: [u32; WARPS],
    known: Box<[Knowledge; WARPS]>,
    horizons: [u32; WARPS],
    /// What warps passed on at barriers that they didn't wait for, by barrier and warp.
    published: AHashMap<(u32, usize), (Knowledge, u32)>,
    /// The warps that know of global writes that no fence has followed, and those that have just fenced such writes.
    unfenced: u32,
    just_fenced: u32,
}

impl<'a> Order<'a> {
    pub fn new(timeline: &'a Mutex<Timeline>, signalling: Signalling) -> Order<'a> {
        Order {
            timeline,
            signalling,
            before_launch: lock(timeline).before_launch,
            block: [0; 3],
            runs: Vec::new(),
            used: 1,
            newest: 0,
            floor: 0,
            stamps: [0; WARPS],
            known: Box::new([[0; WARPS]; WARPS]),
            horizons: [0; WARPS],
            published: AHashMap::new(),
            unfenced: 0,
            just_fenced: 0,
        }
    }

    pub fn start_block(&mut self, block: [u32; 3]) {
        self.block = block;
        self.runs.clear();
        // The next block is likely to need as many stamps as the last.
        let first = self.fresh_stamp();
        (self.used, self.floor, self.stamps, self.horizons) = (1, first - 1, [first; WARPS], [0; WARPS]);
        (self.unfenced, self.just_fenced) = (0, 0);
    }

    pub fn has_started(&self) -> bool {
        !self.runs.is_empty()
    }

    fn fresh_stamp(&mut self) -> u32 {
        const LONGEST_RUN: u32 = 1 << 16;
        self.newest += 1;
        if self.runs.last().is_none_or(|run| self.newest >= run.end) {
            let count = if self.signalling == Signalling::BetweenBlocks { 1 } else { self.used.min(LONGEST_RUN) };
            let more = lock(self.timeline).take(self.block, count);
            self.newest = more.start;
            match self.runs.last_mut() {
                Some(run) if run.end >= more.start => run.end = more.end,
                _ => self.runs.push(more),
            }
        }
        self.used = self.used.saturating_add(1);
        self.newest
    }

    /// The stamp of a warp's next access.
    #[inline(always)]
    pub fn stamp_for(&mut self, warp: usize, is_recorded: bool) -> u32 {
        if self.signalling != Signalling::None && is_recorded {
            self.stamps[warp] = self.fresh_stamp();
        }
        self.stamps[warp]
    }

    /// `is_shared` says that other blocks' records are only left over from the last to use the same cells.
    #[inline(always)]
    pub fn settled(&self, warp: usize, is_shared: bool) -> Settled {
        let (floor, run) = (Record::first_with(self.floor + 1), &self.runs[self.runs.len() - 1]);
        let below = if is_shared { floor } else { Record::first_with(self.before_launch + 1) };
        Settled { below, run: (Record::first_with(run.start), Record::first_with(run.end - run.start).0), floor, warp }
    }

    #[inline(always)]
    pub fn is_own(&self, record: Record) -> bool {
        let stamp = record.stamp();
        stamp >= self.runs[0].start
            && self.runs.get(self.runs.partition_point(|run| run.end <= stamp)).is_some_and(|run| run.start <= stamp)
    }

    /// The block that made a record in this launch.
    pub fn block_of(&self, record: Record) -> [u32; 3] {
        lock(self.timeline).owner(record.stamp())
    }

    /// Whether nothing orders an access before a warp.
    #[inline(always)]
    pub fn is_concurrent(&self, record: Record, settled: &Settled) -> bool {
        let (stamp, warp) = (record.stamp(), settled.warp);
        if settled.holds(record) {
            false
        } else if self.is_own(record) {
            record.warp() != warp && stamp > self.floor.max(self.known[warp][record.warp()]).max(self.horizons[warp])
        } else {
            !self.was_signalled(record, warp) || self.lacks_a_fence(record, warp)
        }
    }

    /// Whether a warp has read a signal that was given after another block's access.
    #[inline(always)]
    pub fn was_signalled(&self, record: Record, warp: usize) -> bool {
        self.signalling == Signalling::BetweenBlocks && record.stamp() <= self.horizons[warp]
    }

    fn lacks_a_fence(&self, record: Record, warp: usize) -> bool {
        let is_data = matches!(record.class(), Class::Write | Class::Agreed | Class::Mark);
        is_data
            && record.stamp() != self.horizons[warp]
            && !lock(self.timeline).is_fenced_by(record, self.horizons[warp])
    }

    /// A warp has read a signal, which this write gave.
    pub fn acquire(&mut self, warp: usize, write: Record) {
        let is_own = self.is_own(write);
        let is_echo = is_own && write.warp() == warp && !write.class().is_atomic();
        if !is_echo && (is_own || self.signalling == Signalling::BetweenBlocks) {
            self.horizons[warp] = self.horizons[warp].max(write.stamp());
        }
    }

    pub fn fence(&mut self, warp: usize) {
        self.just_fenced |= self.unfenced & 1 << warp;
        self.unfenced &= !(1 << warp);
        let inherited = self.known[warp].into_iter().fold(self.floor.max(self.horizons[warp]), u32::max);
        let stamp = self.stamps[warp].max(inherited);
        let mut timeline = lock(self.timeline);
        let (now, fences) = (timeline.newest + 1, timeline.fences.entry(self.block).or_default());
        // A loop that waits may fence again and again, with nothing new to cover.
        if !fences.iter().rev().take(WARPS).any(|fence| fence.warp == warp && fence.stamp > stamp) {
            fences.push(Fence { stamp: now, warp, inherited });
        }
    }

    /// Notes a write to global memory, and says whether it is a signal: to one word, right after a fence.
    #[inline(always)]
    pub fn is_signal(&mut self, warp: usize, is_one_word: bool) -> bool {
        let is_signal = is_one_word && self.just_fenced >> warp & 1 == 1;
        self.just_fenced &= !(1 << warp);
        self.unfenced |= u32::from(!is_signal) << warp;
        is_signal
    }

    /// What a warp passes on at a barrier. Its later accesses are not part of that.
    fn publish(&mut self, warp: usize) -> (Knowledge, u32) {
        let mut knowledge = self.known[warp];
        knowledge[warp] = self.stamps[warp];
        self.stamps[warp] = self.fresh_stamp();
        (knowledge, self.horizons[warp])
    }

    /// A warp announces itself at a barrier, and goes on.
    pub fn arrive(&mut self, barrier: u32, warp: usize) {
        let published = self.publish(warp);
        self.published.insert((barrier, warp), published);
    }

    pub fn release(&mut self, release: Release) {
        for warps in [&mut self.unfenced, &mut self.just_fenced] {
            *warps |= if *warps & release.arrived == 0 { 0 } else { release.waiting };
        }
        if release.is_whole_block {
            self.floor = self.newest;
            self.stamps = [self.fresh_stamp(); WARPS];
            self.horizons = [self.horizons.into_iter().fold(0, u32::max); WARPS];
            return;
        }
        let (mut common, mut horizon) = ([0; WARPS], 0);
        for warp in each_lane(release.arrived) {
            let (knowledge, its_horizon) = match release.waiting >> warp & 1 {
                1 => self.publish(warp),
                _ => self.published.get(&(release.barrier, warp)).copied().unwrap_or_default(),
            };
            common.iter_mut().zip(knowledge).for_each(|(common, stamp)| *common = stamp.max(*common));
            horizon = horizon.max(its_horizon);
        }
        each_lane(release.waiting).for_each(|warp| (self.known[warp], self.horizons[warp]) = (common, horizon));
    }
}

fn lock(timeline: &Mutex<Timeline>) -> MutexGuard<'_, Timeline> {
    timeline.lock().unwrap_or_else(PoisonError::into_inner)
}
