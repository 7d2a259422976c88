//! What holds for the whole process: the options that `warplift exec` gave it, its card, and its reports.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};

use memmap2::MmapRaw;
use warplift_harness::debug::Debugger;
use warplift_harness::report;
use warplift_harness::session::{self, Counter, Session};
use warplift_jit_runtime::{Addressing, Device, Fault, FaultKind, Kernel, Launch, Profile, Totals};
use warplift_toolchain::{Binary, CompileOptions};

use crate::error::{Error, Result, require};
use crate::model::context::{self, State};
use crate::model::registry;
use crate::{lock, message};

struct Process {
    session: Session,
    /// Shared with `warplift exec` and every other process under it, so the counts survive a crash.
    counters: Option<MmapRaw>,
    id: u32,
}

static PROCESS: OnceLock<Process> = OnceLock::new();

fn process() -> &'static Process {
    PROCESS.get_or_init(|| {
        let folder = std::env::var_os(session::VARIABLE);
        let joined = folder.and_then(|folder| {
            join(folder.as_ref()).inspect_err(|error| say_once!("can't read the options of `exec`: {error}")).ok()
        });
        let (session, counters) = joined.unzip();
        let process = Process { session: session.unwrap_or_default(), counters, id: std::process::id() };
        process.add(Counter::Processes, 1);
        process
    })
}

fn join(folder: &Path) -> std::io::Result<(Session, MmapRaw)> {
    let counters = File::options().read(true).write(true).open(session::counters_file(folder))?;
    Ok((Session::read(folder)?, MmapRaw::map_raw(&counters)?))
}

impl Process {
    fn add(&self, counter: Counter, amount: u64) -> u64 {
        let Some(map) = self.counters.as_ref().filter(|map| map.len() >= Counter::BYTES) else { return 0 };
        // SAFETY: the mapping is aligned, holds every counter, is never unmapped, and is only used atomically.
        let counter = unsafe { AtomicU64::from_ptr(map.as_mut_ptr().cast::<u64>().add(counter as usize)) };
        counter.fetch_add(amount, Ordering::Relaxed)
    }
}

/// The options, which are the defaults outside `exec`. The first call also tells `exec` that the program reached us.
pub(crate) fn session() -> &'static Session {
    &process().session
}

/// Adds to a counter, and gives what it was before.
pub(crate) fn count(counter: Counter, amount: u64) -> u64 {
    process().add(counter, amount)
}

pub(crate) fn count_launches(before: Totals, now: Totals) {
    count(Counter::Launches, now.launches - before.launches);
    count(Counter::KernelNanoseconds, (now.kernel_time - before.kernel_time).as_nanos() as u64);
    count(Counter::CompileNanoseconds, (now.compile_time - before.compile_time).as_nanos() as u64);
}

/// The card that was asked for, or else the one that suits the program's code.
pub(crate) fn card() -> &'static Profile {
    static CARD: OnceLock<&Profile> = OnceLock::new();
    CARD.get_or_init(|| {
        let registered = || registry::binaries().iter().filter_map(|binary| binary.preferred_arch().ok()).max();
        // A program of the driver's registers nothing, but may carry its cubins.
        let carried = || Binary::open("/proc/self/exe").ok()?.preferred_arch().ok();
        let suited = || Profile::default_for(registered().or_else(carried).map_or(20, |arch| arch.0));
        session().settings.card().ok().flatten().unwrap_or_else(suited)
    })
}

/// The card's GPUs that `CUDA_VISIBLE_DEVICES` leaves, in its order. As in CUDA, the list ends at its first bad entry.
fn visible() -> &'static [u32] {
    static VISIBLE: OnceLock<Vec<u32>> = OnceLock::new();
    VISIBLE.get_or_init(|| match std::env::var("CUDA_VISIBLE_DEVICES") {
        Ok(list) => list.split(',').map_while(|it| it.trim().parse().ok().filter(|&gpu| gpu < card().gpus)).collect(),
        Err(_) => (0..card().gpus).collect(),
    })
}

pub(crate) fn device_count() -> u32 {
    visible().len() as u32
}

pub(crate) fn require_devices() -> Result<()> {
    if device_count() == 0 {
        say_once!("CUDA_VISIBLE_DEVICES leaves none of the {}'s GPUs", card().name);
    }
    require(device_count() > 0, Error::NoDevice)
}

pub(crate) fn physical_device(ordinal: u32) -> u32 {
    visible().get(ordinal as usize).copied().unwrap_or(0)
}

/// How PTX is compiled, unless the program says otherwise.
pub(crate) fn compile_options() -> CompileOptions {
    let mut options = CompileOptions::default();
    options.cache = !session().settings.no_cache;
    options
}

pub(crate) fn new_device(addressing: Addressing) -> Result<Device> {
    let mut options = session().settings.options();
    options.addressing = addressing;
    Ok(Device::new(card(), options).inspect_err(|error| say_once!("{error}"))?)
}

/// Runs a launch, under the debugger if `exec` asked for that.
pub(crate) fn launch(device: &mut Device, kernel: &Kernel, launch: &Launch) -> warplift_jit_runtime::Result<()> {
    static DEBUGGER: LazyLock<Mutex<Debugger>> = LazyLock::new(Mutex::default);
    if !session().settings.debug {
        return device.launch(kernel, launch);
    }
    let mut debugger = lock(&DEBUGGER);
    let outcome = debugger.launch(device, kernel, launch);
    if debugger.is_leaving() {
        // SAFETY: it has no requirements. The program's destructors would call us, and wait for our locks.
        unsafe { libc::_exit(if outcome.is_ok() { 0 } else { 3 }) };
    }
    outcome
}

/// Prints what checks found, unless an earlier launch found the same at the same instruction.
pub(crate) fn report_findings(findings: impl IntoIterator<Item = Fault>) {
    static SEEN: Mutex<BTreeSet<(FaultKind, String, Option<u32>)>> = Mutex::new(BTreeSet::new());
    for finding in findings {
        count(Counter::Findings, 1);
        let key = (finding.kind, finding.kernel.clone(), finding.site.as_ref().map(|site| site.address));
        if finding.kind == FaultKind::Leak || lock(&SEEN).insert(key) {
            message::report(&finding.to_string());
        }
    }
}

/// Prints what `--stats` and `--profile` ask for.
pub(crate) fn report_device(device: &mut Device) {
    let counts = report::counts(device, &session().settings);
    if !counts.is_empty() {
        message::report(&counts);
    }
}

/// This runs after the program's own destructors, which may still free memory.
#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = at_exit;

extern "C" fn at_exit() {
    // A forked child has copies of its parent's contexts, which are the parent's to report.
    if PROCESS.get().is_some_and(|process| process.id == std::process::id()) {
        context::all().iter().for_each(|context| context.if_idle(State::finish));
    }
}
