//! What the warps of one block share.

use super::barrier::Barriers;
use super::context::Context;
use super::failure::{Failure, Outcome};
use super::prepared::Prepared;
use super::ticker::ticks;
use crate::observe::Observer;
use crate::view::{Spot, Thread, View};
use std::sync::PoisonError;
use warplift_translator::ir::{Space, Start};
use warplift_translator::state::{FUEL_PER_TURN, Row, Status, Warp};

/// Everything that a block's warps share.
pub(crate) struct BlockState<'a> {
    pub view: View,
    pub context: &'a Context<'a>,
    /// The interpreter's intermediate values.
    pub scratch: Vec<Row>,
    pub barriers: Barriers,
    /// The words of shared memory whose locks are held, of which there are seldom more than a warp's worth.
    locks: Vec<u32>,
    pub observers: Vec<Box<dyn Observer + 'a>>,
    /// Warp instructions that the interpreter has run here, over all of the launch's blocks.
    pub interpreted: u64,
    /// The tick at which the block last looked at the clock.
    tick: u32,
}

impl<'a> BlockState<'a> {
    pub fn new(
        context: &'a Context<'a>,
        view: View,
        scratch: Vec<Row>,
        observers: Vec<Box<dyn Observer + 'a>>,
    ) -> Self {
        let (barriers, locks) = Default::default();
        BlockState { view, context, scratch, barriers, locks, observers, interpreted: 0, tick: ticks() }
    }

    /// Fails if the launch has been interrupted or is out of time. It is cheap enough for every loop.
    #[inline(always)]
    pub fn poll(&mut self) -> Outcome {
        if self.tick == ticks() { Ok(()) } else { self.look_at_clock() }
    }

    #[cold]
    fn look_at_clock(&mut self) -> Outcome {
        self.tick = ticks();
        let Context { clock, options, .. } = self.context;
        // A debugger's launch waits for a person, and the debugger deals with Ctrl-C.
        let cancelled = clock.cancelled(clock.elapsed()).filter(|_| !options.stepping);
        cancelled.map_or(Ok(()), |kind| Err(Failure::new(kind, 0, "")))
    }

    /// Forgets the last block's barriers and locks, and tells observers of the one that the view now shows.
    #[inline]
    pub fn restart(&mut self) {
        self.barriers.clear();
        self.locks.clear();
        self.observers.iter_mut().for_each(|observer| observer.start_block(&self.view));
    }

    /// Where a thread's access is on the host, if it is inside memory.
    #[inline]
    pub fn locate(&self, thread: Thread, space: Space, address: u64, bytes: u32) -> Option<Spot> {
        self.view.locate(self.context.memory, thread, space, address, bytes)
    }

    /// A byte as a thread would read it, unseen by any check.
    pub fn peek(&self, thread: Thread, space: Space, address: u64) -> Option<u8> {
        // SAFETY: a located byte is readable.
        self.locate(thread, space, address, 1).map(|spot| unsafe { spot.host.read() })
    }

    /// Takes the lock of the word at a shared or global address, and says whether it was free.
    pub fn lock(&mut self, space: Space, address: u64) -> bool {
        if space != Space::Shared {
            return self.context.locks.lock().unwrap_or_else(PoisonError::into_inner).insert(address / 4);
        }
        let free = !self.locks.contains(&(address as u32 / 4));
        self.locks.extend(free.then_some(address as u32 / 4));
        free
    }

    pub fn unlock(&mut self, space: Space, address: u64) {
        if space != Space::Shared {
            self.context.locks.lock().unwrap_or_else(PoisonError::into_inner).remove(&(address / 4));
        } else if let Some(index) = self.locks.iter().position(|&word| word == address as u32 / 4) {
            self.locks.swap_remove(index);
        }
    }
}

/// Puts a warp at the kernel's start, in the interpreter's form.
#[inline]
pub(crate) fn reset_warp(warp: &mut Warp, prepared: &Prepared) {
    (warp.pc, warp.mask, warp.status, warp.resume) = (0, warp.threads, Status::Ready, 0);
    (warp.fuel, warp.executed, warp.tally) = (FUEL_PER_TURN, 0, [0; 2]);
    warp.before_quads = 0;
    warp.stack.clear();
    warp.preds.fill(0);
    for reg in &prepared.registers {
        warp.regs[usize::from(reg.0)] = Row::default();
    }
    if prepared.program.start == Start::PackedIndex {
        let [x, y, z] = &warp.thread_index;
        warp.regs[0] = Row(std::array::from_fn(|lane| x.0[lane] | y.0[lane] << 16 | z.0[lane] << 26));
    }
}
