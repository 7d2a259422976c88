//! Spreads a launch over host threads.

use super::block::Storage;
use super::job::Job;
use super::scheduler::Scheduler;
use super::worker::Worker;
use crate::Result;
use crate::observe::Observers;
use crate::platform::{DefaultFloatMode, Processor};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

/// How long the launching thread works alone. Waking others costs about this much, so a shorter launch never does.
const SOLO: Duration = Duration::from_micros(60);
/// How long it then waits awake for the others' last blocks, since being woken would take longer than most do.
const VIGIL: Duration = Duration::from_micros(200);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// What a device keeps from launch to launch, so that a small one allocates next to nothing.
#[derive(Default)]
pub(crate) struct Pools {
    storage: Mutex<Vec<Storage>>,
    /// The threads that help the launching one, started when a launch first needs them.
    helpers: Option<rayon_core::ThreadPool>,
    /// Whether the last launch was long. The next is likely to be, and the helpers are likely to be still awake.
    eager: bool,
}

/// Runs every block of a launch. Gives its outcome, and how many instructions it interpreted.
pub(crate) fn run<'a>(
    job: &'a Job<'a>,
    observers: Option<&'a Observers<'a>>,
    pools: &'a mut Pools,
) -> (Result<()>, u64) {
    let scheduler = &Scheduler::new(job, observers, &pools.storage);
    let _mode = DefaultFloatMode::enter();
    let mut reported = Duration::ZERO;
    let mut progress = |elapsed: Duration| {
        if elapsed >= reported + PROGRESS_INTERVAL {
            reported = elapsed;
            scheduler.report_progress(elapsed, false);
        }
    };
    let mut worker = Worker::new(scheduler);
    let solo = if pools.eager { Duration::ZERO } else { SOLO };
    let unfinished = worker.work(&mut |elapsed| {
        progress(elapsed);
        // An estimate chooses its samples when the second block starts, and must choose alike every time.
        let is_choosing = job.context.options.estimate && scheduler.unclaimed() + 1 == job.context.shape.blocks();
        scheduler.threads == 1 || elapsed < solo || is_choosing || scheduler.unclaimed() == 0
    });
    if unfinished {
        run_with_helpers(scheduler, &mut worker, &mut pools.helpers, &mut progress);
    }
    pools.eager = unfinished && scheduler.context.clock.elapsed() > 2 * SOLO;
    drop(worker);
    if !reported.is_zero() {
        scheduler.report_progress(scheduler.context.clock.elapsed(), true);
    }
    (scheduler.conclude(), scheduler.interpreted())
}

fn run_with_helpers<'a>(
    scheduler: &Scheduler<'a>,
    worker: &mut Worker<'_, 'a>,
    helpers: &mut Option<rayon_core::ThreadPool>,
    progress: &mut dyn FnMut(Duration),
) {
    let mut work = |progress: &mut dyn FnMut(Duration)| {
        worker.work(&mut |elapsed| {
            progress(elapsed);
            true
        });
    };
    if helpers.is_none() {
        let builder = rayon_core::ThreadPoolBuilder::new().num_threads(scheduler.threads - 1);
        *helpers = builder.thread_name(|index| format!("warplift-{index}")).build().ok();
    }
    // If the host has no threads to give, one is enough.
    let Some(pool) = helpers else { return work(progress) };
    pool.in_place_scope(|scope| {
        let ((working, all_left), taken) = (mpsc::channel::<()>(), Processor::current());
        for working in std::iter::repeat_n(working, (scheduler.threads as u64 - 1).min(scheduler.unclaimed()) as usize)
        {
            scope.spawn(move |_| {
                let (_working, _mode) = (working, DefaultFloatMode::enter());
                taken.leave();
                Worker::new(scheduler).work(&mut |_| true);
            });
        }
        // A helper that was woken on this processor can leave it only once it runs.
        std::thread::yield_now();
        work(progress);
        let finished = Instant::now();
        while all_left.try_recv() == Err(TryRecvError::Empty) && finished.elapsed() < VIGIL {
            std::thread::yield_now();
        }
        while all_left.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            progress(scheduler.context.clock.elapsed());
        }
    });
}
