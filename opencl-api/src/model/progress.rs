//! Commands: what each waits for, when it runs, and who is told.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use warplift_driver::estimate::card_clock;
use warplift_driver::lock;

use super::context::{Context, Gpu};
use crate::error::{self, Code, Result, Status};

/// A command's status counts down to this, and a negative one is an error.
pub(crate) const COMPLETE: Status = 0;
pub(crate) const RUNNING: Status = 1;
pub(crate) const SUBMITTED: Status = 2;

/// What a command does. It gives the time that profiling should show, if that isn't simply how long it took.
pub(crate) type Work = Box<dyn FnMut(&mut Gpu) -> Result<Option<Duration>> + Send>;

/// How far a command or a user event has come.
pub(crate) struct Progress {
    state: Mutex<State>,
    ended: Condvar,
}

struct State {
    status: Status,
    times: Times,
    /// Whether a user has claimed the right to end it.
    claimed: bool,
    callbacks: Vec<Callback>,
    followers: Vec<Follower>,
}

/// In nanoseconds.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub queued: u64,
    pub started: u64,
    pub ended: u64,
}

struct Callback {
    due_at: Status,
    call: Box<dyn FnOnce(Status) + Send>,
}

/// Why one command waits for another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// It comes later in the queue.
    Order,
    /// The other is in its wait list, so it shares the other's failure.
    WaitList,
}

struct Follower {
    command: Arc<Command>,
    link: Link,
}

pub(crate) struct Command {
    context: Arc<Context>,
    progress: Arc<Progress>,
    work: Mutex<Option<Work>>,
    /// How many things it still waits for. [`Command::start`] is one of them.
    awaited: AtomicUsize,
    cancelled: AtomicBool,
}

fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // Programs take a time of 0 for a missing one.
    START.elapsed().as_nanos() as u64 + 1000
}

impl Progress {
    /// Queues are always flushed, so a command starts as submitted.
    pub fn new() -> Arc<Progress> {
        let queued = now();
        let times = Times { queued, started: queued, ended: queued };
        let state = State { status: SUBMITTED, times, claimed: false, callbacks: Vec::new(), followers: Vec::new() };
        Arc::new(Progress { state: Mutex::new(state), ended: Condvar::new() })
    }

    pub fn status(&self) -> Status {
        lock(&self.state).status
    }

    pub fn times(&self) -> Times {
        lock(&self.state).times
    }

    /// Waits for the end, and gives the last status.
    pub fn wait(&self) -> Status {
        let ended = self.ended.wait_while(lock(&self.state), |state| state.status > COMPLETE);
        ended.unwrap_or_else(PoisonError::into_inner).status
    }

    /// Calls a function with `due_at` once that status is reached, or with the error if the command fails.
    pub fn call_at(&self, due_at: Status, call: impl FnOnce(Status) + Send + 'static) {
        let callback = Callback { due_at, call: Box::new(call) };
        let mut state = lock(&self.state);
        let status = state.status;
        if status > due_at {
            return state.callbacks.push(callback);
        }
        drop(state);
        callback.run(status);
    }

    /// Ends a user event, and runs what was waiting for it. Says whether it had yet to be ended.
    pub fn end_by_user(&self, status: Status) -> bool {
        let is_first = !std::mem::replace(&mut lock(&self.state).claimed, true);
        if is_first {
            run_all(self.advance(status).into());
        }
        is_first
    }

    /// Changes the status, and gives the commands that can now run.
    fn advance(&self, status: Status) -> Vec<Arc<Command>> {
        let mut state = lock(&self.state);
        state.status = status;
        let due: Vec<_> = state.callbacks.extract_if(.., |callback| status <= callback.due_at).collect();
        let followers = if status <= COMPLETE { std::mem::take(&mut state.followers) } else { Vec::new() };
        drop(state);
        if status <= COMPLETE {
            self.ended.notify_all();
        }
        due.into_iter().for_each(|callback| callback.run(status));
        followers.into_iter().filter_map(|follower| follower.release(status)).collect()
    }
}

impl Callback {
    fn run(self, status: Status) {
        (self.call)(if status < COMPLETE { status } else { self.due_at });
    }
}

impl Follower {
    /// Tells the command how one thing that it waited for has ended, and gives it if that was the last.
    fn release(self, status: Status) -> Option<Arc<Command>> {
        self.command.cancelled.fetch_or(status < COMPLETE && self.link == Link::WaitList, Ordering::Relaxed);
        (self.command.awaited.fetch_sub(1, Ordering::AcqRel) == 1).then_some(self.command)
    }
}

impl Command {
    pub fn new(context: Arc<Context>, progress: Arc<Progress>, work: Work) -> Arc<Command> {
        Arc::new(Command {
            context,
            progress,
            work: Mutex::new(Some(work)),
            awaited: 1.into(),
            cancelled: false.into(),
        })
    }

    pub fn follow(self: &Arc<Self>, earlier: &Progress, link: Link) {
        self.awaited.fetch_add(1, Ordering::Relaxed);
        let (follower, mut state) = (Follower { command: self.clone(), link }, lock(&earlier.state));
        if state.status > COMPLETE {
            state.followers.push(follower);
        } else {
            follower.release(state.status);
        }
    }

    /// Runs the command now, or else leaves it for whoever ends the last thing that it follows.
    pub fn start(self: Arc<Self>) {
        run_all(Follower { command: self, link: Link::Order }.release(COMPLETE).into_iter().collect());
    }

    fn run(&self) -> Status {
        // It is dropped on return, so the objects that it holds are let go before the command is seen to end.
        let mut work = lock(&self.work).take().expect("a command runs once");
        if self.cancelled.load(Ordering::Relaxed) {
            return Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST as Status;
        }
        if let Err(error) = self.context.check() {
            return error.code as Status;
        }
        self.progress.advance(RUNNING);
        let outcome = error::contain(|| self.context.with_gpu(|gpu| self.time(gpu, &mut work)));
        outcome.inspect_err(|error| self.context.lose(error)).map_or_else(|error| error.code as Status, |()| COMPLETE)
    }

    fn time(&self, gpu: &mut Gpu, work: &mut Work) -> Result<()> {
        let (before, on_card) = (now(), card_clock(&gpu.device));
        let measured = work(gpu)?;
        let shown = card_clock(&gpu.device).zip(on_card).map(|(after, before)| after - before).or(measured);
        let taken = shown.map_or_else(|| now() - before, |time| time.as_nanos() as u64);
        // An estimate may be longer than the real time, and the next command can't start before it ends.
        let started = before.max(gpu.clock);
        gpu.clock = started + taken.max(1);
        let times = &mut lock(&self.progress.state).times;
        (times.started, times.ended) = (started, gpu.clock);
        Ok(())
    }
}

/// A list and not recursion, since thousands of commands may wait behind one user event.
fn run_all(mut ready: VecDeque<Arc<Command>>) {
    while let Some(command) = ready.pop_front() {
        let status = command.run();
        ready.extend(command.progress.advance(status));
    }
}
