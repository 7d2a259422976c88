//! A block's sixteen barriers, which open only between passes.

use crate::observe::{Observer, Release};
use std::collections::VecDeque;
use warplift_translator::state::{Status, Warp};

/// More arrivals than this at one barrier, by warps that don't wait, can only be a runaway loop, and are dropped.
const QUEUE_LIMIT: usize = 1 << 16;

/// A warp at a barrier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub warp: u32,
    /// How many warps the barrier is for, or 0 for all that have not finished.
    pub warps: u32,
    pub waits: bool,
    /// Its threads that voted true, and false.
    pub tally: Option<[u32; 2]>,
}

/// The arrivals that no barrier has opened for yet. A [`Status::Synchronizing`] warp joins them only if there are others.
#[derive(Debug, Default)]
pub(crate) struct Barriers {
    queues: [VecDeque<Arrival>; 16],
    queued: usize,
}

impl Barriers {
    #[inline]
    pub fn clear(&mut self) {
        if self.queued != 0 {
            self.queues.iter_mut().for_each(VecDeque::clear);
            self.queued = 0;
        }
    }

    /// Whether no barrier is in use but the one for [`Status::Synchronizing`] warps.
    #[inline]
    pub fn are_plain(&self) -> bool {
        self.queued == 0
    }

    pub fn arrive(&mut self, barrier: u32, arrival: Arrival) {
        let queue = &mut self.queues[barrier as usize];
        if arrival.waits || queue.len() < QUEUE_LIMIT {
            queue.push_back(arrival);
            self.queued += 1;
        }
    }

    /// The barrier that a warp waits at.
    pub fn awaited_by(&self, warp: &Warp) -> Option<u32> {
        let holds = |queue: &VecDeque<Arrival>| queue.iter().any(|it| it.waits && it.warp == warp.index);
        let queued = self.queues.iter().position(holds).map(|barrier| barrier as u32);
        queued.or((warp.status == Status::Synchronizing).then_some(0))
    }

    /// Opens every barrier that has all of its warps. Gives masks of the warps that are then ready, and unfinished.
    #[inline]
    pub fn release(&mut self, warps: &mut [Warp], observers: &mut [Box<dyn Observer + '_>]) -> (u32, u32) {
        if self.queued == 0 && warps.iter().all(|warp| warp.status == Status::Finished) {
            return (0, 0);
        }
        let (mut ready, mut live) = (0, 0);
        for (index, warp) in warps.iter().enumerate() {
            ready |= u32::from(warp.status == Status::Ready) << index;
            live |= u32::from(warp.status != Status::Finished) << index;
        }
        if self.queued != 0 {
            return (ready | self.release_queued(warps, live, observers), live);
        }
        if ready == 0 && live != 0 {
            for warp in warps.iter_mut().filter(|warp| warp.status == Status::Synchronizing) {
                warp.status = Status::Ready;
            }
            let release = Release { barrier: 0, arrived: live, waiting: live, is_whole_block: true };
            observers.iter_mut().for_each(|observer| observer.released(release));
            return (live, live);
        }
        (ready, live)
    }

    fn release_queued(&mut self, warps: &mut [Warp], live: u32, observers: &mut [Box<dyn Observer + '_>]) -> u32 {
        for warp in warps.iter().filter(|warp| warp.status == Status::Synchronizing) {
            if !self.queues[0].iter().any(|it| it.waits && it.warp == warp.index) {
                self.arrive(0, Arrival { warp: warp.index, warps: 0, waits: true, tally: None });
            }
        }
        let mut released = 0;
        for (barrier, queue) in self.queues.iter_mut().enumerate() {
            while let Some(needed) =
                queue.front().map(|first| if first.warps == 0 { live.count_ones() } else { first.warps })
            {
                let needed = needed.max(1) as usize;
                if queue.len() < needed {
                    break;
                }
                let (arrived, waiting) = open(queue, needed, warps);
                let release = Release { barrier: barrier as u32, arrived, waiting, is_whole_block: waiting == live };
                observers.iter_mut().for_each(|observer| observer.released(release));
                self.queued -= needed;
                released |= waiting;
            }
        }
        released
    }
}

/// Lets the first `count` arrivals go, and gives masks of their warps and of those that waited.
fn open(queue: &mut VecDeque<Arrival>, count: usize, warps: &mut [Warp]) -> (u32, u32) {
    let tallies = queue.range(..count).filter_map(|arrival| arrival.tally);
    let total = tallies.fold([0, 0], |[yes, no], [more_yes, more_no]| [yes + more_yes, no + more_no]);
    let (mut arrived, mut waiting) = (0, 0);
    for arrival in queue.drain(..count) {
        arrived |= 1 << arrival.warp;
        if arrival.waits {
            waiting |= 1 << arrival.warp;
            let warp = &mut warps[arrival.warp as usize];
            warp.status = Status::Ready;
            warp.tally = if arrival.tally.is_some() { total } else { warp.tally };
        }
    }
    (arrived, waiting)
}
