//! Command queues, which decide what each command follows.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use warplift_driver::lock;

use super::context::Context;
use super::object::{Identity, object};
use super::progress::{COMPLETE, Command, Link, Progress, Work};

pub(crate) const OUT_OF_ORDER: u64 = 1;
pub(crate) const PROFILING: u64 = 2;

pub(crate) struct Queue {
    identity: Identity,
    pub context: Arc<Context>,
    pub properties: AtomicU64,
    order: Mutex<Order>,
}
object!(Queue, INVALID_COMMAND_QUEUE, "command queue");

#[derive(Default)]
struct Order {
    /// What every later command follows: the last barrier or, in order, the last command.
    gate: Option<Arc<Progress>>,
    /// Commands that may not have ended, less those that a later one of them follows.
    open: VecDeque<Arc<Progress>>,
}

/// How a command stands to the others of a queue that runs out of order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fence {
    pub follows_all: bool,
    pub precedes_all: bool,
}

impl Queue {
    pub fn new(context: Arc<Context>, properties: u64) -> Queue {
        Queue { identity: Identity::new(), context, properties: properties.into(), order: Mutex::default() }
    }

    pub fn has(&self, property: u64) -> bool {
        self.properties.load(Ordering::Relaxed) & property != 0
    }

    /// Adds a command, and runs it if nothing holds it back.
    pub fn add(&self, progress: &Arc<Progress>, waits: &[Arc<Progress>], fence: Fence, work: Work) {
        let fence = if self.has(OUT_OF_ORDER) { fence } else { Fence { follows_all: true, precedes_all: true } };
        let command = Command::new(self.context.clone(), progress.clone(), work);
        waits.iter().for_each(|earlier| command.follow(earlier, Link::WaitList));
        let mut order = lock(&self.order);
        order.gate.iter().for_each(|gate| command.follow(gate, Link::Order));
        if fence.follows_all {
            order.open.drain(..).for_each(|earlier| command.follow(&earlier, Link::Order));
        }
        while order.open.pop_front_if(|earlier| earlier.status() <= COMPLETE).is_some() {}
        order.open.push_back(progress.clone());
        if fence.precedes_all {
            order.gate = Some(progress.clone());
        }
        drop(order);
        command.start();
    }

    /// Waits for every command so far.
    pub fn finish(&self) {
        let open = lock(&self.order).open.clone();
        open.iter().for_each(|command| _ = command.wait());
    }
}
