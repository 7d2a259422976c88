//! Generated code that is ready to call, and the record of its wrong guesses.

use super::disk::{CodeCache, Key, Stored};
use super::inspect;
use crate::Options;
use memmap2::{Mmap, MmapMut};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};
use warplift_translator::eval::{Host, LaneFn, SfuMode, lane_fn};
use warplift_translator::ir::{Pc, Program};
use warplift_translator::jit::{Backend, CompileError, Function, Guess, Request, Tables};
use warplift_translator::state::Row;

/// Wrong guesses are timed in batches of this many.
const BATCH: u32 = 64;
/// About what one costs, with the interpreting that follows it.
const WRONG_GUESS: Duration = Duration::from_nanos(1500);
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
    cache: Option<CodeCache>,
    dump: Option<PathBuf>,
    perf_map: bool,
}

impl Source {
    pub fn new(name: &str, program: &Arc<Program>, options: &Options) -> Source {
        // A dump needs a real compilation, and perf looks up only anonymous memory in its map.
        let cache = options.cache.as_ref().filter(|_| options.dump.is_none() && !options.perf_map).map(CodeCache::new);
        let (dump, perf_map) = (options.dump.clone(), options.perf_map);
        Source { name: name.to_owned(), program: program.clone(), sfu: options.sfu, cache, dump, perf_map }
    }

    fn cache_entry(&self, request: &Request) -> Option<(&CodeCache, Key)> {
        Some((self.cache.as_ref()?, Key::of(&(&BACKEND.as_ref()?.1, &*self.program, request))))
    }

    pub fn cached(&self, request: &Request, attempt: u32) -> Option<Executable> {
        let (cache, key) = self.cache_entry(request)?;
        Some(Executable::new(self, request, attempt, cache.load(&key)?))
    }

    /// Gives `None` if this host or this kernel can't have generated code, which leaves it to the interpreter.
    pub fn compile(&self, request: &Request, attempt: u32) -> Option<Executable> {
        let started = Instant::now();
        let compiled = BACKEND.as_ref()?.0.compile(&self.program, request, self.dump.is_some(), &|| true);
        if let Some(folder) = &self.dump {
            inspect::dump(folder, self, request, &compiled);
        }
        // A compiler's bug mustn't hide behind the interpreter in tests.
        debug_assert!(
            !matches!(compiled, Err(CompileError::Internal(_))),
            "{}: {:?}",
            self.name,
            compiled.as_ref().err()
        );
        let compiled = compiled.ok()?;
        let stored =
            Stored { code: executable_copy(&compiled.code)?, tables: compiled.tables, cost: started.elapsed() };
        if let Some((cache, key)) = self.cache_entry(request) {
            cache.store(&key, &compiled.code, &stored);
        }
        if self.perf_map {
            inspect::tell_perf(&self.name, &stored.code[..compiled.code.len()]);
        }
        Some(Executable::new(self, request, attempt, stored))
    }
}

pub(super) fn executable_copy(code: &[u8]) -> Option<Mmap> {
    let mut copy = MmapMut::map_anon(code.len()).ok()?;
    copy.copy_from_slice(code);
    crate::platform::make_executable(copy).ok()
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
    /// When the last batch ended, and the time lost in batches that counted.
    lost: Mutex<(Instant, Duration)>,
}

impl Executable {
    fn new(source: &Source, request: &Request, attempt: u32, Stored { code, tables, cost }: Stored) -> Executable {
        let calls =
            tables.calls(&source.program).into_iter().map(|func| lane_fn(func, Host::detect(), source.sfu)).collect();
        let wrong = (0..=tables.guesses().len()).map(|_| AtomicU32::new(0)).collect();
        let lost = Mutex::new((Instant::now(), Duration::ZERO));
        Executable {
            code,
            patterns: tables.patterns(),
            tables,
            calls,
            request: request.clone(),
            attempt,
            cost,
            wrong,
            lost,
        }
    }

    #[inline]
    pub fn function(&self) -> Function {
        // SAFETY: the mapping is executable, and starts with what the back end made for this signature.
        unsafe { std::mem::transmute::<*const u8, Function>(self.code.as_ptr()) }
    }

    /// Counts a wrong guess, and says whether they have now cost enough to compile again without them.
    pub fn count_wrong(&self, site: usize) -> bool {
        self.wrong[site].fetch_add(1, Relaxed);
        if self.wrong[self.wrong.len() - 1].fetch_add(1, Relaxed) % BATCH != BATCH - 1 {
            return false;
        }
        let (since, lost) = &mut *self.lost.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(since, Instant::now()).elapsed() < WRONG_GUESS * BATCH * TOLERANCE {
            *lost += WRONG_GUESS * BATCH;
        }
        *lost > self.cost / 8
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
