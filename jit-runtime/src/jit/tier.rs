//! Decides what is compiled and when, and keeps it for later launches.

use super::executable::{Executable, Source};
use crate::state::{Context, Prepared};
use crate::{Engine, Options};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use warplift_translator::eval::SfuMode;
use warplift_translator::jit::{Request, Root};

/// Compiling costs about as much as interpreting this many warp instructions, plus `COST_EACH` for each of the kernel's.
const COST_FIRST: u64 = 150_000;
const COST_EACH: u64 = 5_000;

/// The most functions for one kernel and block size. What they don't reach is interpreted.
const FUNCTION_LIMIT: usize = 48;

/// The most block sizes for which one kernel keeps code.
const VARIANT_LIMIT: usize = 64;

/// A kernel's code for each block size that it has had.
#[derive(Default)]
pub(crate) struct Variants(Mutex<Vec<Arc<Variant>>>);

impl Variants {
    /// The code for a launch, unless the options call for the interpreter.
    pub fn get(&self, prepared: &Prepared, options: &Options, block: [u32; 3]) -> Option<Arc<Variant>> {
        if options.engine == Engine::Interp || options.shuffle.is_some() {
            return None;
        }
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.iter().find(|variant| variant.request.block == block) {
            return Some(known.clone());
        }
        if all.len() == VARIANT_LIMIT {
            all.remove(0);
        }
        let request =
            Request { block, exact_sfu: options.sfu == SfuMode::Exact, root: None, lessons: Default::default() };
        let source = Source::new(&prepared.name, &prepared.program, options);
        let (state, version, heat, background) = Default::default();
        all.push(Arc::new(Variant { source, request, state, version, heat, background }));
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
    InBackground,
    /// It has been compiled, or can't be.
    Settled,
}

#[derive(Default)]
struct State {
    stage: Stage,
    functions: Arc<Functions>,
    /// Every root that has been tried.
    roots: Vec<Root>,
}

pub(crate) struct Variant {
    source: Source,
    request: Request,
    /// Held while a launch compiles, so that its other threads wait too, and the time is counted once.
    state: Mutex<State>,
    /// Changes whenever the functions are about to.
    version: AtomicU32,
    /// Warp instructions interpreted for want of code.
    heat: AtomicU64,
    /// Nanoseconds of compiling that no launch waited for, and that haven't been reported.
    background: AtomicU64,
}

impl Variant {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn version(&self) -> u32 {
        self.version.load(Relaxed)
    }

    pub fn take_background_time(&self) -> Duration {
        Duration::from_nanos(self.background.swap(0, Relaxed))
    }

    /// The functions and their version. The first call looks in the disk cache.
    pub(super) fn functions(&self, context: &Context) -> (Arc<Functions>, u32) {
        let mut state = self.lock();
        if state.stage == Stage::New {
            let eager = context.options.engine == Engine::Jit;
            let found = self.blocking(context, || {
                if eager { self.obtain(&self.request, 0) } else { self.source.cached(&self.request, 0) }
            });
            state.stage = if eager || found.is_some() { Stage::Settled } else { Stage::Cold };
            self.install(&mut state, 0, found);
        }
        (state.functions.clone(), self.version())
    }

    fn blocking<T>(&self, context: &Context, work: impl FnOnce() -> T) -> T {
        self.version.fetch_add(1, Relaxed);
        let started = Instant::now();
        let result = work();
        context.compiling.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    fn obtain(&self, request: &Request, attempt: u32) -> Option<Executable> {
        self.source.cached(request, attempt).or_else(|| self.source.compile(request, attempt))
    }

    fn install(&self, state: &mut State, index: usize, code: Option<Executable>) {
        let Some(code) = code else { return };
        let mut all = state.functions.all.clone();
        all.splice(index..all.len().min(index + 1), [Arc::new(code)]);
        let mut stops = self.source.program.block_starts();
        all.iter().flat_map(|code| code.tables.entries()).for_each(|pc| stops[pc as usize] = true);
        state.functions = Arc::new(Functions { all, stops });
        self.version.fetch_add(1, Relaxed);
    }

    /// What compiling costs, in interpreted warp instructions.
    pub(super) fn cost(&self) -> u64 {
        COST_FIRST + COST_EACH * self.source.program.insts.len() as u64
    }

    /// Counts some interpreting, of which the launch looks set to do `ahead` more.
    ///
    /// If that alone repays compiling, the launch waits for it. If it is the past that suggests so, as with many
    /// small launches, they go on meanwhile.
    pub(super) fn warm(self: &Arc<Self>, context: &Context, done: u64, ahead: u64) {
        let heat = self.heat.fetch_add(done, Relaxed) + done;
        let urgent = ahead > self.cost();
        if !urgent && heat < self.cost() / 2 {
            return;
        }
        let mut state = self.lock();
        if state.stage != Stage::Cold {
            return;
        }
        let variant = self.clone();
        let compile = move || {
            let started = Instant::now();
            let code = variant.source.compile(&variant.request, 0);
            variant.background.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            let mut state = variant.lock();
            state.stage = Stage::Settled;
            variant.install(&mut state, 0, code);
        };
        if !urgent && std::thread::Builder::new().name("warplift-compile".into()).spawn(compile).is_ok() {
            state.stage = Stage::InBackground;
        } else {
            state.stage = Stage::Settled;
            let code = self.blocking(context, || self.source.compile(&self.request, 0));
            self.install(&mut state, 0, code);
        }
    }

    /// Compiles a function that starts in the middle of the kernel.
    pub(super) fn extend(&self, context: &Context, root: Root) {
        let mut state = self.lock();
        if state.roots.len() < FUNCTION_LIMIT && !state.roots.contains(&root) {
            state.roots.push(root.clone());
            let request = Request { root: Some(root), ..state.functions.all[0].request.clone() };
            let (code, index) = (self.blocking(context, || self.obtain(&request, 0)), state.functions.all.len());
            self.install(&mut state, index, code);
        }
    }

    /// Replaces a function that guesses wrongly too often.
    pub(super) fn relearn(&self, context: &Context, old: &Executable) {
        let mut state = self.lock();
        let index = state.functions.all.iter().position(|code| std::ptr::eq(&**code, old));
        if let Some((index, request)) = index.zip(old.wiser_request(&self.source.program)) {
            let code = self.blocking(context, || self.obtain(&request, old.attempt + 1));
            self.install(&mut state, index, code);
        }
    }
}
