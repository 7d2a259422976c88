//! Decides what is compiled and when, and keeps it for later launches.
//!
//! The compiler runs on a thread of its own, so that a launch can go on without it, or stop, at any time.

use super::executable::{Executable, Source};
use super::sample::Sample;
use crate::Engine;
use crate::state::{Clock, Context};
use crate::totals::{Reason, Reasons};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use warplift_translator::eval::SfuMode;
use warplift_translator::jit::{BankWord, CompileError, Constants, Request, Root};

/// Compiling costs about as much as interpreting this many warp instructions, plus `COST_EACH` for each of the kernel's.
const COST_FIRST: u64 = 150_000;
const COST_EACH: u64 = 5_000;

/// The most functions for one kernel and block size. What they don't reach is interpreted.
const FUNCTION_LIMIT: usize = 48;

/// The most block sizes for which one kernel keeps code.
const VARIANT_LIMIT: usize = 64;

const COMPILER_STACK: usize = 16 << 20;

/// A kernel's code for each block size that it has had.
#[derive(Default)]
pub(crate) struct Variants(Mutex<Vec<Arc<Variant>>>);

impl Variants {
    /// The code for a launch, unless the options call for the interpreter.
    pub fn get(&self, context: &Context) -> Option<Arc<Variant>> {
        let (prepared, options, block) = (context.prepared, context.options, context.shape.block);
        if options.engine == Engine::Interp || options.shuffle.is_some() {
            return None;
        }
        let (mut all, read) = (lock(&self.0), |word| context.view.bank_word(word));
        let constants = match all.iter().position(|variant| variant.request.block == block) {
            Some(at) if all[at].request.constants.hold(read) => return Some(all[at].clone()),
            // A word that has changed once is never compiled in again.
            Some(at) => all.remove(at).request.constants.unchanged(read),
            None => {
                let holds_literals = |bank| prepared.banks.iter().any(|(own, _)| *own == bank);
                Constants::new(BankWord::worth_knowing(&prepared.program, holds_literals), read)
            }
        };
        if all.len() == VARIANT_LIMIT {
            all.remove(0);
        }
        let (exact_sfu, (lessons, profile)) = (options.sfu == SfuMode::Exact, Default::default());
        let request = Request { block, constants, exact_sfu, root: None, lessons, profile };
        let source = Source::new(&prepared.name, &prepared.program, options);
        let (sample, gate, state, idle, version, heat) = Default::default();
        all.push(Arc::new(Variant { source, request, sample, gate, state, idle, version, heat }));
        all.last().cloned()
    }
}

/// A kernel's functions. The first starts at the kernel's start, and the rest where it doesn't reach.
#[derive(Default)]
pub(super) struct Functions {
    pub all: Vec<Arc<Executable>>,
    /// Where the interpreter should try to hand a warp over, or at least count it.
    pub stops: Vec<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    New,
    /// It isn't in the disk cache.
    Cold,
    /// Some function of it is being compiled.
    Compiling,
    /// It has been compiled, or can't be.
    Settled,
}

#[derive(Default)]
struct State {
    stage: Stage,
    functions: Arc<Functions>,
    /// Every root that has been tried.
    roots: Vec<Root>,
    /// Why the compiler last gave no code.
    refusal: Option<CompileError>,
    /// How much of the variant's heat has gone into reports.
    counted: u64,
    /// How long launches have waited for the compilation in hand.
    waited: Duration,
    report: Report,
}

/// What has happened to a variant since it was last asked.
#[derive(Default)]
pub(crate) struct Report {
    /// Time in the compiler for which no launch waited.
    pub background: Duration,
    /// What was interpreted for want of any code.
    pub reasons: Reasons,
}

/// A function to compile, and its place among the others.
struct Order {
    request: Request,
    attempt: u32,
    index: usize,
}

pub(crate) struct Variant {
    source: Source,
    request: Request,
    pub(super) sample: Sample,
    /// Held while a launch waits for the compiler, so that its other threads wait too, and the time is counted once.
    gate: Mutex<()>,
    state: Mutex<State>,
    /// Signalled when the stage stops being [`Stage::Compiling`].
    idle: Condvar,
    /// Changes whenever the functions are about to.
    version: AtomicU32,
    /// Warp instructions interpreted for want of code.
    heat: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    /// Puts the heat so far down to the present stage.
    fn account(&mut self, heat: u64) {
        let reason = match self.stage {
            Stage::New | Stage::Cold => Reason::Cold,
            _ => self.refusal_reason().unwrap_or(Reason::Compiling),
        };
        self.report.reasons[reason as usize] += heat - std::mem::replace(&mut self.counted, heat);
    }

    fn refusal_reason(&self) -> Option<Reason> {
        Some(if let CompileError::Internal(_) = self.refusal.as_ref()? { Reason::Failure } else { Reason::Limit })
    }
}

impl Variant {
    #[inline]
    pub(super) fn version(&self) -> u32 {
        self.version.load(Relaxed)
    }

    /// The report on a launch that has just interpreted so many warp instructions.
    pub fn take_report(&self, interpreted: u64) -> Report {
        let mut state = lock(&self.state);
        // A compiler's bug mustn't hide behind the interpreter in tests.
        debug_assert!(state.refusal_reason() != Some(Reason::Failure), "{}: {:?}", self.source.name, state.refusal);
        state.account(self.heat.load(Relaxed));
        let mut report = std::mem::take(&mut state.report);
        let usual = if state.functions.all.is_empty() { Reason::Cold } else { Reason::Exit };
        let rest = interpreted.saturating_sub(report.reasons.iter().sum());
        report.reasons[state.refusal_reason().unwrap_or(usual) as usize] += rest;
        report
    }

    /// The functions and their version. The first call looks in the disk cache.
    pub(super) fn functions(self: &Arc<Self>, context: &Context) -> (Arc<Functions>, u32) {
        let (_gate, mut state) = (lock(&self.gate), lock(&self.state));
        if state.stage == Stage::New {
            state.stage = Stage::Cold;
            self.look_up(context, &mut state, &Order { request: self.request.clone(), attempt: 0, index: 0 });
        }
        if context.options.engine == Engine::Jit {
            if state.stage == Stage::Cold && !self.sample.is_worth_waiting_for(context) {
                self.start(&mut state, self.first_order());
            }
            state = self.wait(context, state);
        }
        (state.functions.clone(), self.version())
    }

    fn first_order(&self) -> Order {
        Order { request: Request { profile: self.sample.finish(), ..self.request.clone() }, attempt: 0, index: 0 }
    }

    /// What compiling costs, in interpreted warp instructions.
    fn cost(&self) -> u64 {
        COST_FIRST + COST_EACH * self.source.program.insts.len() as u64
    }

    /// Counts some interpreting, of which the launch looks set to do `ahead` more.
    ///
    /// If that alone repays compiling, the launch waits a little for it. If it is the past that suggests so, as with
    /// many small launches, they go on meanwhile.
    pub(super) fn warm(self: &Arc<Self>, context: &Context, done: u64, ahead: u64) {
        let heat = self.heat.fetch_add(done, Relaxed) + done;
        let urgent = ahead > self.cost() || context.options.engine == Engine::Jit;
        if !self.sample.is_over() || !urgent && heat < self.cost() / 2 {
            return;
        }
        let (_gate, mut state) = (lock(&self.gate), lock(&self.state));
        if state.stage == Stage::Cold {
            self.start(&mut state, self.first_order());
        }
        if urgent {
            drop(self.wait(context, state));
        }
    }

    /// Compiles a function that starts in the middle of the kernel.
    pub(super) fn extend(self: &Arc<Self>, context: &Context, root: Root) {
        self.revise(context, |state| {
            (state.roots.len() < FUNCTION_LIMIT && !state.roots.contains(&root)).then(|| {
                state.roots.push(root.clone());
                let request = Request { root: Some(root), ..state.functions.all[0].request.clone() };
                Order { request, attempt: 0, index: state.functions.all.len() }
            })
        });
    }

    /// Replaces a function that guesses wrongly too often.
    pub(super) fn relearn(self: &Arc<Self>, context: &Context, old: &Executable) {
        self.revise(context, |state| {
            let index = state.functions.all.iter().position(|code| std::ptr::eq(&**code, old))?;
            let request = old.wiser_request(&self.source.program)?;
            Some(Order { request, attempt: old.attempt + 1, index })
        });
    }

    /// Adds or replaces a function, unless the compiler is busy with another. The need will then come up again.
    fn revise(self: &Arc<Self>, context: &Context, order: impl FnOnce(&mut State) -> Option<Order>) {
        let (_gate, mut state) = (lock(&self.gate), lock(&self.state));
        if state.stage == Stage::Settled
            && let Some(order) = order(&mut state)
            && !self.look_up(context, &mut state, &order)
        {
            self.start(&mut state, order);
            drop(self.wait(context, state));
        }
    }

    /// Fills an order from the disk cache, and says whether it could.
    fn look_up(&self, context: &Context, state: &mut State, order: &Order) -> bool {
        let found = context.clock.block(|| self.source.cached(&order.request, order.attempt));
        found.map(|code| self.install(state, order.index, code)).is_some()
    }

    /// Sets the compiler to work on an order.
    fn start(self: &Arc<Self>, state: &mut State, order: Order) {
        state.account(self.heat.load(Relaxed));
        state.stage = Stage::Compiling;
        let (variant, thread) = (self.clone(), std::thread::Builder::new().name("warplift-compile".into()));
        if thread.stack_size(COMPILER_STACK).spawn(move || variant.fill(&order)).is_err() {
            (state.stage, state.refusal) =
                (Stage::Settled, Some(CompileError::Limit("the host has no thread to spare")));
        }
    }

    /// The compiler's thread.
    fn fill(self: Arc<Self>, order: &Order) {
        let (started, is_wanted) = (Instant::now(), || Arc::strong_count(&self) > 1);
        let compiled = self.source.compile(&order.request, order.attempt, &is_wanted);
        let mut state = lock(&self.state);
        state.account(self.heat.load(Relaxed));
        let waited = std::mem::take(&mut state.waited);
        state.report.background += started.elapsed().saturating_sub(waited);
        match compiled {
            Ok(code) => self.install(&mut state, order.index, code),
            Err(error) => {
                state.functions.all.get(order.index).inspect(|old| old.keep());
                (state.stage, state.refusal) = (Stage::Settled, Some(error));
            }
        }
        self.idle.notify_all();
    }

    /// Waits for the compiler, while the launch has patience and needn't stop. The caller holds the gate.
    fn wait<'s>(&self, context: &Context, mut state: MutexGuard<'s, State>) -> MutexGuard<'s, State> {
        let (clock, is_patient) = (&context.clock, context.options.engine == Engine::Jit);
        while state.stage == Stage::Compiling {
            let nap = if is_patient { Clock::NAP } else { clock.patience_left() };
            if nap.is_zero() || clock.cancelled(clock.elapsed()).is_some() {
                break;
            }
            // This brings the launch's other threads to the gate.
            self.version.fetch_add(1, Relaxed);
            let started = Instant::now();
            state = clock.block(|| self.idle.wait_timeout(state, nap)).unwrap_or_else(PoisonError::into_inner).0;
            match state.stage {
                Stage::Compiling => state.waited += started.elapsed(),
                _ => state.report.background = state.report.background.saturating_sub(started.elapsed()),
            }
        }
        state
    }

    fn install(&self, state: &mut State, index: usize, code: Executable) {
        let mut all = state.functions.all.clone();
        all.splice(index..all.len().min(index + 1), [Arc::new(code)]);
        let mut stops = self.source.program.block_starts();
        all.iter().flat_map(|code| code.tables.entries()).for_each(|pc| stops[pc as usize] = true);
        (state.stage, state.functions) = (Stage::Settled, Arc::new(Functions { all, stops }));
        self.version.fetch_add(1, Relaxed);
    }
}
