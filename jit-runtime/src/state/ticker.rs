//! A count that goes up every so often while launches run, and is far cheaper to look at than the time.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::thread;
use std::time::Duration;

pub(super) const INTERVAL: Duration = Duration::from_millis(50);

static TICKS: AtomicU32 = AtomicU32::new(0);
static LISTENERS: AtomicUsize = AtomicUsize::new(0);
/// Whether the thread that ticks exists. It ends when nothing listens.
static RUNNING: AtomicBool = AtomicBool::new(false);

#[inline(always)]
pub(super) fn ticks() -> u32 {
    TICKS.load(Relaxed)
}

/// Keeps [`ticks`] going until it is dropped.
pub(super) struct Listener(());

impl Listener {
    pub fn new() -> Listener {
        LISTENERS.fetch_add(1, SeqCst);
        if !RUNNING.load(SeqCst) && !RUNNING.swap(true, SeqCst) {
            let started = thread::Builder::new().name("warplift-clock".into()).spawn(tick);
            // With no thread to be had, the scheduler still looks at the time between passes.
            if started.is_err() {
                RUNNING.store(false, SeqCst);
            }
        }
        Listener(())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        LISTENERS.fetch_sub(1, SeqCst);
    }
}

fn tick() {
    loop {
        thread::sleep(INTERVAL);
        TICKS.fetch_add(1, Relaxed);
        if LISTENERS.load(SeqCst) == 0 {
            RUNNING.store(false, SeqCst);
            // A listener that has only just come may be counting on this thread.
            if LISTENERS.load(SeqCst) == 0 || RUNNING.swap(true, SeqCst) {
                return;
            }
        }
    }
}
