//! Puts what blocks print in order of block.

use crate::PrintFn;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The most text held back for blocks whose turn hasn't come. Past it, order gives way so that memory stays bounded.
const HELD_LIMIT: usize = 128 << 20;

pub(crate) struct Printer(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    sink: Option<PrintFn>,
    /// The text whose turn has come, if there is no sink.
    kept: Vec<u8>,
    /// The lowest block that has not finished. Its text goes straight out.
    current: u64,
    finished: BTreeSet<u64>,
    held: BTreeMap<u64, Vec<u8>>,
    held_bytes: usize,
}

impl Printer {
    pub fn new(sink: Option<PrintFn>) -> Printer {
        Printer(Mutex::new(Queue { sink, ..Queue::default() }))
    }

    pub fn print(&self, block: u64, text: &[u8]) {
        let mut queue = self.queue();
        if block == queue.current {
            return queue.emit(text);
        }
        queue.held.entry(block).or_default().extend_from_slice(text);
        queue.held_bytes += text.len();
        if queue.held_bytes > HELD_LIMIT {
            queue.emit_up_to(u64::MAX);
        }
    }

    pub fn finish_block(&self, block: u64) {
        let queue = &mut *self.queue();
        queue.finished.insert(block);
        while queue.finished.remove(&queue.current) {
            queue.current += 1;
        }
        queue.emit_up_to(queue.current);
    }

    /// Lets out what unfinished blocks printed, and gives what no sink took.
    pub fn finish(&self) -> Vec<u8> {
        let mut queue = self.queue();
        queue.emit_up_to(u64::MAX);
        std::mem::take(&mut queue.kept)
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    fn emit(&mut self, text: &[u8]) {
        match &self.sink {
            Some(sink) => sink(text),
            None => self.kept.extend_from_slice(text),
        }
    }

    fn emit_up_to(&mut self, block: u64) {
        while let Some(text) = self.held.first_entry().filter(|entry| *entry.key() <= block).map(|it| it.remove()) {
            self.held_bytes -= text.len();
            self.emit(&text);
        }
    }
}
