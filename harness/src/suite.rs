//! Testing many launch files at once, within a budget of cores and of memory.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::time::Duration;

use warplift_driver::lock;

use crate::array::compare::Tolerances;
use crate::bless::{Users, bless};
use crate::case::{Build, Case};
use crate::error::Error;
use crate::run::Hooks;
use crate::settings::Settings;
use crate::verdict::{Verdict, test};

/// A launch can keep one core busy for every so many of its threads.
const GPU_THREADS_A_CORE: u64 = 2048;
/// What a case takes beside its buffers.
const OVERHEAD_BYTES: u64 = 16 << 20;
/// As much as a main thread has, since the first host thread of each launch is the worker itself.
const STACK_BYTES: usize = 8 << 20;

/// How to test a list of launch files.
#[derive(Clone)]
#[non_exhaustive]
pub struct Suite {
    /// What wins over each launch file's settings.
    pub settings: Settings,
    /// Given to each run. Its time limit starts at ten minutes.
    pub hooks: Hooks,
    /// More folders that launch files may use.
    pub roots: Vec<PathBuf>,
    /// A build to use in place of those that the launch files name.
    pub build: Option<Build>,
    /// Builds that each stand in for the kernels that they hold. A case that launches none of those gets `build`, or
    /// keeps its own.
    #[doc(hidden)]
    pub replacements: Vec<Build>,
    /// What wins over each launch file's tolerances.
    #[doc(hidden)]
    pub tolerances: Tolerances,
    /// How many cases run at once. Without it, small cases share the host threads and a large one has them all.
    pub jobs: Option<usize>,
    /// The most bytes that the cases running at once may take. A larger case runs alone.
    pub memory: u64,
    /// Whether to record results as the expected values.
    pub bless: bool,
}

impl Default for Suite {
    fn default() -> Self {
        let hooks = Hooks { time_limit: Some(Duration::from_secs(600)), ..Hooks::default() };
        let (settings, roots, replacements, tolerances) = Default::default();
        Self {
            settings,
            hooks,
            roots,
            build: None,
            replacements,
            tolerances,
            jobs: None,
            memory: 1 << 30,
            bless: false,
        }
    }
}

impl Suite {
    /// Tests every file, and gives `report` each one's verdicts in the order of `paths`.
    /// No more cases start once `report` breaks, or the interrupt is set.
    pub fn run(&self, paths: &[PathBuf], mut report: impl FnMut(Vec<Verdict>) -> ControlFlow<()>) {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let cores = self.jobs.or(self.settings.threads).unwrap_or_else(cores).max(1);
        let budget = Budget::new(Share { cores: cores as u64, bytes: self.memory });
        let (queue, (sender, receiver)) = (Mutex::new(paths.iter().enumerate()), mpsc::channel());
        let users = &Mutex::new(Users::new(paths));
        std::thread::scope(|scope| {
            let mut workers = 0;
            for _ in 0..cores.min(paths.len()) {
                let (sender, queue, budget) = (sender.clone(), &queue, &budget);
                let work =
                    move || while self.next(queue, budget, users).is_some_and(|done| sender.send(done).is_ok()) {};
                workers +=
                    u32::from(std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_ok());
            }
            // A host that has no threads to spare still gets its results.
            while let Some(done) = (workers == 0).then(|| self.next(&queue, &budget, users)).flatten() {
                let _ = sender.send(done);
            }
            drop(sender);
            let (mut early, mut due) = (BTreeMap::new(), 0);
            for (index, verdicts) in receiver {
                early.insert(index, verdicts);
                while let Some(verdicts) = early.remove(&due) {
                    due += 1;
                    if report(verdicts).is_break() {
                        return;
                    }
                }
            }
        });
    }

    /// Tests the next file. The queue stays locked until the case has its share, so that small ones can't starve it.
    fn next<'a>(
        &self,
        queue: &Mutex<impl Iterator<Item = (usize, &'a PathBuf)>>,
        budget: &Budget,
        users: &Mutex<Users>,
    ) -> Option<(usize, Vec<Verdict>)> {
        let mut queue = lock(queue);
        let (index, path) = queue.next()?;
        let case = match Case::open(path, &self.roots) {
            Ok(case) => case.with_tolerances(self.tolerances),
            Err(error) => return (!self.hooks.interrupted()).then(|| (index, vec![Verdict::broken(path, &error)])),
        };
        let share = budget.take(self.share(&case));
        drop(queue);
        let verdicts = (!self.hooks.interrupted()).then(|| catch_unwind(AssertUnwindSafe(|| self.test(&case, users))));
        budget.give_back(share);
        let crashed =
            |_| vec![Verdict::broken(path, &Error::new("Warplift crashed on this case, which is a bug of ours"))];
        Some((index, verdicts?.unwrap_or_else(crashed)))
    }

    fn test(&self, case: &Case, users: &Mutex<Users>) -> Vec<Verdict> {
        let rebuilt = match case.rebuilt(&self.replacements, &self.settings) {
            Ok(rebuilt) => rebuilt,
            Err(error) => return vec![Verdict::broken(case.path(), &error)],
        };
        let builds = rebuilt.as_ref().or(self.build.as_ref()).map_or(case.builds(), std::slice::from_ref);
        // A fault is never blessed, so a case that expects one is only tested.
        if self.bless && case.plan.expect_fault.is_none() {
            return bless(case, builds, &self.settings, &self.hooks, users);
        }
        let builds = builds.iter().take_while(|_| !self.hooks.interrupted());
        builds.map(|build| test(case, build, &self.settings, &self.hooks)).collect()
    }

    fn share(&self, case: &Case) -> Share {
        let product = |sides: [u32; 3]| sides.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let cores = case.plan.launches().into_iter().map(|launch| {
            let blocks = product(launch.grid.value);
            blocks.min(blocks.saturating_mul(product(launch.block.value)).div_ceil(GPU_THREADS_A_CORE))
        });
        let arrays =
            case.plan.buffers.iter().filter_map(|buffer| buffer.contents.resolve(&case.files, None, None).ok());
        let bytes = arrays.map(|array| array.layout.bytes()).fold(OVERHEAD_BYTES, u64::saturating_add);
        // Blessing keeps the first build's results while the others run.
        let copies = if self.bless && case.builds().len() > 1 { 2 } else { 1 };
        Share { cores: cores.max().filter(|_| self.jobs.is_none()).unwrap_or(1), bytes: bytes.saturating_mul(copies) }
    }
}

#[derive(Clone, Copy)]
struct Share {
    cores: u64,
    bytes: u64,
}

struct Budget {
    whole: Share,
    free: Mutex<Share>,
    returned: Condvar,
}

impl Budget {
    fn new(whole: Share) -> Self {
        Self { whole, free: Mutex::new(whole), returned: Condvar::new() }
    }

    /// Waits for a share, cut down to the whole.
    fn take(&self, wanted: Share) -> Share {
        let share = Share { cores: wanted.cores.min(self.whole.cores), bytes: wanted.bytes.min(self.whole.bytes) };
        let short = |free: &mut Share| free.cores < share.cores || free.bytes < share.bytes;
        let mut free = self.returned.wait_while(lock(&self.free), short).unwrap_or_else(PoisonError::into_inner);
        *free = Share { cores: free.cores - share.cores, bytes: free.bytes - share.bytes };
        share
    }

    fn give_back(&self, share: Share) {
        let mut free = lock(&self.free);
        *free = Share { cores: free.cores + share.cores, bytes: free.bytes + share.bytes };
        self.returned.notify_one();
    }
}
