//! One host thread's part in a launch.

use super::block::Block;
use super::report::Stop;
use super::scheduler::Scheduler;
use super::{pass, shuffle};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A chunk of blocks grows until it takes this long, which hides the cost of claiming it.
const CHUNK_TIME: Duration = Duration::from_micros(100);
/// The most blocks between looks at the clock, in case later blocks take far longer than earlier ones.
const CHUNK_LIMIT: u64 = 1024;
/// Passes that may run out of fuel before a new block is taken to be spinning, and gives way.
const FIRST_PATIENCE: u32 = 64;
/// The same, for each later turn. Both are counts, not times, so that one thread always gives the same schedule.
const LATER_PATIENCE: u32 = 4;

pub(super) struct Worker<'s, 'a> {
    scheduler: &'s Scheduler<'a>,
    /// The unfinished block in hand.
    current: Option<Box<Block<'a>>>,
    /// Places in the order of blocks that this thread has yet to start.
    chunk: Range<u64>,
    chunk_size: u64,
    /// The launch's age when the chunk was claimed.
    chunk_claimed: Duration,
    /// Finished blocks that the scheduler hasn't been told of.
    done: u64,
}

impl<'s, 'a> Worker<'s, 'a> {
    pub fn new(scheduler: &'s Scheduler<'a>) -> Self {
        Worker { scheduler, current: None, chunk: 0..0, chunk_size: 1, chunk_claimed: Duration::ZERO, done: 0 }
    }

    /// Runs blocks until none is left, or until `go_on`, which is given the launch's age now and then, says no.
    /// Says whether it was the latter.
    pub fn work(&mut self, go_on: &mut dyn FnMut(Duration) -> bool) -> bool {
        let mut next = self.current.take().or_else(|| self.start_another()).or_else(|| self.scheduler.resume());
        while let Some(mut block) = next {
            let (mut age, was_last) = (None, self.chunk.is_empty());
            next = if self.scheduler.is_stopping() {
                self.current = Some(block);
                None
            } else if self.advance(&mut block) {
                age = was_last.then(|| self.finish_chunk());
                self.replace(block)
            } else {
                age = Some(self.scheduler.check_clock());
                Some(self.rotate(block))
            };
            if next.is_some() && age.is_some_and(|age| !go_on(age)) {
                self.current = next;
                return true;
            }
        }
        false
    }

    /// Runs passes until the block finishes, which gives true, or runs out of fuel, or stops the launch.
    #[inline]
    fn advance(&mut self, block: &mut Block) -> bool {
        let number = block.state.view.block_number;
        loop {
            let out_of_fuel = match block.state.poll().and_then(|()| pass::run(block)) {
                Ok(out_of_fuel) => out_of_fuel,
                Err(failure) => break self.scheduler.halt(Stop::of(number, failure)),
            };
            block.passes += 1;
            let state = &mut block.state;
            match state.barriers.release(&mut block.warps, &mut state.observers) {
                (_, 0) => {
                    if state.context.prepared.prints {
                        state.context.printer.finish_block(number);
                    }
                    self.done += 1;
                    return true;
                }
                (0, _) => break self.scheduler.halt(Stop::Deadlock(number)),
                _ if out_of_fuel => break,
                _ => {}
            }
        }
        false
    }

    /// What to run after a block that has finished.
    #[inline]
    fn replace(&mut self, mut finished: Box<Block<'a>>) -> Option<Box<Block<'a>>> {
        let suspended = self.scheduler.resume();
        if suspended.is_none() && self.has_more() {
            self.start(&mut finished);
            return Some(finished);
        }
        self.scheduler.retire(*finished);
        suspended
    }

    /// What to run after a block that has run out of fuel: itself, unless it has done so too often.
    fn rotate(&mut self, mut block: Box<Block<'a>>) -> Box<Block<'a>> {
        block.patience = block.patience.saturating_sub(1);
        if block.patience > 0 || self.scheduler.is_stopping() {
            return block;
        }
        block.patience = LATER_PATIENCE;
        let Some(other) = self.start_another().or_else(|| self.scheduler.resume()) else { return block };
        self.scheduler.suspend(block);
        other
    }

    /// Starts one more resident block, if the card has room and any block is waiting.
    fn start_another(&mut self) -> Option<Box<Block<'a>>> {
        if self.chunk.is_empty() && self.scheduler.unclaimed() == 0 {
            return None;
        }
        // Room comes first: a thread that claimed blocks with no room for them could leave them stranded.
        let mut block = self.scheduler.admit()?;
        if !self.has_more() {
            self.scheduler.retire(*block);
            return None;
        }
        self.start(&mut block);
        Some(block)
    }

    #[inline]
    fn has_more(&mut self) -> bool {
        if self.chunk.is_empty() {
            self.chunk = self.scheduler.claim(self.chunk_size);
        }
        !self.chunk.is_empty()
    }

    /// Starts the chunk's next block.
    #[inline]
    fn start(&mut self, block: &mut Block) {
        let (context, place) = (self.scheduler.context, self.chunk.start);
        self.chunk.start += 1;
        let shuffled = context.options.shuffle.map(|seed| shuffle::permute(place, context.shape.blocks(), seed));
        block.position(shuffled.unwrap_or(place));
        block.patience = FIRST_PATIENCE;
        pass::start(block);
    }

    /// Sizes the next chunk by the last one's time, and gives the launch's age.
    fn finish_chunk(&mut self) -> Duration {
        self.scheduler.done.fetch_add(std::mem::take(&mut self.done), Relaxed);
        let age = self.scheduler.check_clock();
        let took = age - std::mem::replace(&mut self.chunk_claimed, age);
        if took < CHUNK_TIME {
            self.chunk_size = (self.chunk_size * 2).min(CHUNK_LIMIT);
        } else if took > 4 * CHUNK_TIME {
            self.chunk_size = self.chunk_size.div_ceil(4);
        }
        age
    }
}

impl Drop for Worker<'_, '_> {
    fn drop(&mut self) {
        self.scheduler.done.fetch_add(self.done, Relaxed);
        if let Some(block) = self.current.take() {
            self.scheduler.suspend(block);
        }
    }
}
