//! A launch's time: how long it has run and waited, and whether it must stop.

use super::ticker::{self, Listener};
use crate::{FaultKind, Options};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// This much waiting for the compiler doesn't count toward the time limit.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) struct Clock<'a> {
    options: &'a Options,
    started: Instant,
    /// Nanoseconds for which the launch has waited for the compiler.
    blocked: AtomicU64,
    /// How long it may wait in all, unless the engine is `jit`.
    patience: Duration,
    _listener: Option<Listener>,
}

impl<'a> Clock<'a> {
    /// How long a thread may wait before it asks [`Clock::cancelled`] again.
    pub const NAP: Duration = ticker::INTERVAL;

    pub fn start(options: &'a Options, patience: Duration) -> Clock<'a> {
        let can_be_cancelled = options.timeout.is_some() || options.interrupt.is_some();
        let _listener = can_be_cancelled.then(Listener::new);
        Clock { options, started: Instant::now(), blocked: 0.into(), patience, _listener }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn blocked(&self) -> Duration {
        Duration::from_nanos(self.blocked.load(Relaxed))
    }

    /// Does something that counts as waiting for the compiler.
    pub fn block<T>(&self, wait: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = wait();
        self.blocked.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    pub fn patience_left(&self) -> Duration {
        self.patience.saturating_sub(self.blocked())
    }

    /// Why a launch of this age must stop, if it must.
    pub fn cancelled(&self, elapsed: Duration) -> Option<FaultKind> {
        if self.options.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            return Some(FaultKind::Interrupted);
        }
        let counted = elapsed.saturating_sub(self.blocked().min(GRACE));
        self.options.timeout.is_some_and(|limit| counted > limit).then_some(FaultKind::Timeout)
    }
}
