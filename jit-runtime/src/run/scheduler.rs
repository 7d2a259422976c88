//! Hands out a launch's blocks, and decides when it is over.

use super::block::{Block, Storage};
use super::job::Job;
use super::pass;
use super::report::{self, Stop};
use crate::observe::Observers;
use crate::state::Context;
use crate::{Progress, Result};
use std::collections::VecDeque;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// More threads than this would only wait for room on the card.
const MOST_THREADS: usize = 256;

/// What the threads of a launch share.
pub(super) struct Scheduler<'a> {
    job: &'a Job<'a>,
    pub context: &'a Context<'a>,
    observers: Option<&'a Observers<'a>>,
    storage: &'a Mutex<Vec<Storage>>,
    pub threads: usize,
    /// Places in the order of blocks that have been handed out.
    claimed: AtomicU64,
    /// How many more blocks the card has room for.
    room: AtomicU64,
    pub done: AtomicU64,
    interpreted: AtomicU64,
    /// Unfinished blocks that no thread is running.
    suspended: Mutex<VecDeque<Box<Block<'a>>>>,
    /// Whether there may be any such, to save taking the lock.
    any_suspended: AtomicBool,
    stopping: AtomicBool,
    stop: Mutex<Option<Stop>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Scheduler<'a> {
    pub fn new(
        job: &'a Job<'a>,
        observers: Option<&'a Observers<'a>>,
        storage: &'a Mutex<Vec<Storage>>,
    ) -> Scheduler<'a> {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        let context = &job.context;
        let threads = match context.options.threads {
            _ if job.is_serial => 1,
            0 => *CORES,
            threads => threads,
        };
        Scheduler {
            job,
            context,
            observers,
            storage,
            threads: threads.min(MOST_THREADS),
            claimed: 0.into(),
            room: context.shape.resident.into(),
            done: 0.into(),
            interpreted: 0.into(),
            suspended: Mutex::default(),
            any_suspended: false.into(),
            stopping: false.into(),
            stop: Mutex::default(),
        }
    }

    pub fn report_progress(&self, elapsed: Duration, finished: bool) {
        if let Some(progress) = &self.context.options.progress {
            let (kernel, blocks) = (self.context.prepared.name.as_str(), self.context.shape.blocks());
            progress(Progress { kernel, blocks_done: self.done.load(Relaxed), blocks, elapsed, finished });
        }
    }

    pub fn conclude(&self) -> Result<()> {
        let Some(stop) = lock(&self.stop).take() else { return Ok(()) };
        let mut blocks: Vec<_> = lock(&self.suspended).drain(..).collect();
        blocks.sort_by_key(|block| block.state.view.block_number);
        blocks.iter_mut().for_each(|block| pass::settle(block));
        let waiting = self.context.shape.blocks() - self.done.load(Relaxed) - blocks.len() as u64;
        let error = report::explain(self.context, stop, &blocks.iter().map(Box::as_ref).collect::<Vec<_>>(), waiting);
        blocks.into_iter().for_each(|block| self.retire(*block));
        Err(error)
    }

    pub fn interpreted(&self) -> u64 {
        self.interpreted.load(Relaxed)
    }

    pub fn unclaimed(&self) -> u64 {
        self.context.shape.blocks().saturating_sub(self.claimed.load(Relaxed))
    }

    /// Up to `wanted` places in the order of blocks; fewer toward the end, so that the threads finish together.
    pub fn claim(&self, wanted: u64) -> Range<u64> {
        let (blocks, fair) = (self.context.shape.blocks(), self.unclaimed() / (4 * self.threads as u64));
        let count = wanted.min(fair).max(1);
        let start = self.claimed.fetch_add(count, Relaxed).min(blocks);
        start..(start + count).min(blocks)
    }

    /// A place for one more block on the card, if it has room.
    pub fn admit(&self) -> Option<Box<Block<'a>>> {
        self.room.try_update(Relaxed, Relaxed, |room| room.checked_sub(1)).ok()?;
        let storage = lock(self.storage).pop().unwrap_or_default();
        let block = Block::new(self.job, storage, self.observers.map(|make| make()).unwrap_or_default());
        block.map(Box::new).map_err(|error| self.halt(Stop::Host(error))).ok()
    }

    /// Gives up a block's place on the card.
    pub fn retire(&self, block: Block<'a>) {
        self.interpreted.fetch_add(block.state.interpreted, Relaxed);
        lock(self.storage).push(block.into_storage());
        self.room.fetch_add(1, Relaxed);
    }

    pub fn suspend(&self, block: Box<Block<'a>>) {
        let mut suspended = lock(&self.suspended);
        suspended.push_back(block);
        self.any_suspended.store(true, Relaxed);
    }

    /// The block that has been suspended longest.
    #[inline]
    pub fn resume(&self) -> Option<Box<Block<'a>>> {
        if !self.any_suspended.load(Relaxed) {
            return None;
        }
        let mut suspended = lock(&self.suspended);
        self.any_suspended.store(suspended.len() > 1, Relaxed);
        suspended.pop_front()
    }

    pub fn halt(&self, stop: Stop) {
        let mut first = lock(&self.stop);
        if first.as_ref().is_none_or(|first| stop.rank() < first.rank()) {
            *first = Some(stop);
        }
        self.stopping.store(true, Relaxed);
    }

    #[inline]
    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Stops the launch if it is interrupted or out of time, and gives its age.
    pub fn check_clock(&self) -> Duration {
        let elapsed = self.context.clock.elapsed();
        if let Some(kind) = self.context.clock.cancelled(elapsed) {
            self.halt(Stop::Cancelled(kind));
        }
        elapsed
    }
}
