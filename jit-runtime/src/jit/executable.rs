//! Generated code that is ready to call, and the record of its wrong guesses.

use super::disk::Stored;
use super::inspect;
use crate::Options;
use crate::platform::{DefaultFloatMode, executable_copy};
use memmap2::Mmap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};
use warplift_storage::{Cache, Key};
use warplift_translator::eval::{Host, LaneFn, SfuMode, lane_fn};
use warplift_translator::ir::{Flow, Pc, Program};
use warplift_translator::jit::{Backend, CompileError, Function, Guess, Request, Tables};
use warplift_translator::state::Row;

/// Wrong guesses are timed in batches of this many.
const BATCH: u32 = 64;
/// The most that one is taken to cost. A longer time is the host's doing, or the compiler's.
const SLOWEST: Duration = Duration::from_micros(200);
/// A batch counts against the code only if it took at least one part in this many of the time.
const TOLERANCE: u32 = 12;

/// After this many attempts, a wrong guess is dropped for its neighbours too; and after `STUBBORN`, everywhere.
const PATIENT: u32 = 2;
const STUBBORN: u32 = 6;

static BACKEND: LazyLock<Option<(Backend, String)>> = LazyLock::new(|| {
    let backend = Backend::new(Host::detect()).ok()?;
    let fingerprint = backend.fingerprint();
    Some((backend, fingerprint))
});

/// All that compiling a kernel needs, apart from the request. It can go to another thread.
pub(super) struct Source {
    pub name: String,
    pub program: Arc<Program>,
    pub sfu: SfuMode,
    cache: Option<Cache>,
    dump: Option<PathBuf>,
    perf_map: bool,
}

impl Source {
    pub fn new(name: &str, program: &Arc<Program>, options: &Options) -> Source {
        // A dump needs a real compilation, and perf looks up only anonymous memory in its map.
        let cache = options.cache.as_ref().filter(|_| options.dump.is_none() && !options.perf_map).map(Cache::new);
        let (dump, perf_map) = (options.dump.clone(), options.perf_map);
        Source { name: name.to_owned(), program: program.clone(), sfu: options.sfu, cache, dump, perf_map }
    }

    fn cache_entry(&self, request: &Request) -> Option<(&Cache, Key)> {
        Some((self.cache.as_ref()?, Key::of(&(&BACKEND.as_ref()?.1, &*self.program, request))))
    }

    pub fn cached(&self, request: &Request, attempt: u32) -> Option<Executable> {
        let (cache, key) = self.cache_entry(request)?;
        Some(Executable::new(self, request, attempt, Stored::load(cache, &key)?))
    }

    /// Compiles for as long as `is_wanted` says so. Any error leaves the code to the interpreter.
    pub fn compile(
        &self,
        request: &Request,
        attempt: u32,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Executable, CompileError> {
        let (started, _mode) = (Instant::now(), DefaultFloatMode::enter());
        let (backend, _) = BACKEND.as_ref().ok_or(CompileError::Limit("this host has no code generator"))?;
        if self.program.insts.iter().any(|inst| matches!(inst.flow, Flow::Quads(_))) {
            return Err(CompileError::Limit(
                "generated code assumes that waiting lanes are left alone, and quads aren't",
            ));
        }
        let compile = AssertUnwindSafe(|| backend.compile(&self.program, request, self.dump.is_some(), is_wanted));
        let compiled = catch_unwind(compile).unwrap_or_else(|_| Err(CompileError::Internal("it panicked".into())));
        if let Some(folder) = &self.dump {
            inspect::dump(folder, &self.name, &self.program, request, &compiled);
        }
        let compiled = compiled?;
        let code = executable_copy(&compiled.code).ok_or(CompileError::Limit("the host refused executable memory"))?;
        let stored = Stored { code, tables: compiled.tables, cost: started.elapsed() };
        if let Some((cache, key)) = self.cache_entry(request) {
            stored.store(cache, &key);
        }
        if self.perf_map {
            inspect::tell_perf(&self.name, &stored.code[..compiled.code.len()]);
        }
        Ok(Executable::new(self, request, attempt, stored))
    }
}

pub(super) struct Executable {
    code: Mmap,
    pub tables: Tables,
    pub patterns: Vec<Row>,
    pub calls: Vec<LaneFn>,
    pub request: Request,
    /// How many versions of this code came before.
    pub attempt: u32,
    /// What compiling it cost.
    cost: Duration,
    /// For each of the tables' guesses, and last in all.
    wrong: Vec<AtomicU32>,
    /// What the wrong guesses of the batch in hand have cost.
    batch_nanos: AtomicU32,
    /// When the last batch ended, and the time lost in batches that counted.
    lost: Mutex<(Instant, Duration)>,
    /// Whether the compiler has failed to make anything better.
    is_final: AtomicBool,
}

impl Executable {
    fn new(source: &Source, request: &Request, attempt: u32, Stored { code, tables, cost }: Stored) -> Executable {
        let calls =
            tables.calls(&source.program).into_iter().map(|func| lane_fn(func, Host::detect(), source.sfu)).collect();
        let wrong = (0..=tables.guesses().len()).map(|_| AtomicU32::new(0)).collect();
        let lost = Mutex::new((Instant::now(), Duration::ZERO));
        // Code from the cache brings the profile that it was compiled with.
        let request = Request { profile: tables.profile().clone(), ..request.clone() };
        Executable {
            code,
            patterns: tables.patterns(),
            tables,
            calls,
            request,
            attempt,
            cost,
            wrong,
            batch_nanos: 0.into(),
            lost,
            is_final: false.into(),
        }
    }

    #[inline]
    pub fn function(&self) -> Function {
        // SAFETY: the mapping is executable, and starts with what the back end made for this signature.
        unsafe { std::mem::transmute::<*const u8, Function>(self.code.as_ptr()) }
    }

    /// Counts a wrong guess and the interpreting that followed, and says whether they have now cost enough to compile
    /// again without them.
    pub fn count_wrong(&self, site: usize, took: Duration) -> bool {
        self.wrong[site].fetch_add(1, Relaxed);
        self.batch_nanos.fetch_add(took.min(SLOWEST).as_nanos() as u32, Relaxed);
        if self.wrong[self.wrong.len() - 1].fetch_add(1, Relaxed) % BATCH != BATCH - 1 {
            return false;
        }
        let batch = Duration::from_nanos(self.batch_nanos.swap(0, Relaxed).into());
        let (since, lost) = &mut *self.lost.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(since, Instant::now()).elapsed() < batch * TOLERANCE {
            *lost += batch;
        }
        *lost > self.cost / 8 && !self.is_final.load(Relaxed)
    }

    /// Gives up on replacing it.
    pub fn keep(&self) {
        self.is_final.store(true, Relaxed);
    }

    /// The request for code without the guesses that were most often wrong, if there is any such code.
    pub fn wiser_request(&self, program: &Program) -> Option<Request> {
        let counts: Vec<u32> = self.wrong.iter().map(|count| count.load(Relaxed)).take(self.wrong.len() - 1).collect();
        let often = counts.iter().max()?.div_ceil(16);
        let learn = |guess: &dyn Fn(Guess) -> Guess| {
            let mut request = self.request.clone();
            for (site, _) in self.tables.guesses().iter().zip(&counts).filter(|(_, count)| **count >= often) {
                let others = match self.attempt {
                    ..PATIENT => 0..0,
                    PATIENT..STUBBORN => site.neighbours.clone(),
                    _ => 0..program.insts.len() as Pc,
                };
                request.lessons.learn(guess(site.guess), site.insts.iter().copied().chain(others));
            }
            (request != self.request).then_some(request)
        };
        learn(&|guess| guess).or_else(|| learn(&|_| Guess::Ordinary))
    }
}
