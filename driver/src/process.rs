//! What holds for a whole process under `warplift exec`: its options, its counters and its reports.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use memmap2::MmapRaw;
use warplift_jit_runtime::{self as runtime, Addressing, Device, Fault, Profile};
use warplift_toolchain::CompileOptions;

use crate::findings::{self, Told};
use crate::session::{self, Counter, Session};
use crate::{lock, message, report, say_once};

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
        let counter = unsafe { AtomicU64::from_ptr(map.as_mut_ptr().cast::<u64>().add(counter.index())) };
        counter.fetch_add(amount, Ordering::Relaxed)
    }
}

/// The options, which are the defaults outside `exec`. The first call also tells `exec` that the program reached us.
pub fn session() -> &'static Session {
    &process().session
}

/// Adds to a counter, and gives what it was before.
pub fn count(counter: Counter, amount: u64) -> u64 {
    process().add(counter, amount)
}

/// Whether this process joined the session itself. A forked child only has copies of what is its parent's to report.
pub fn is_member() -> bool {
    PROCESS.get().is_some_and(|process| process.id == std::process::id())
}

/// How PTX is compiled, unless the program says otherwise.
pub fn compile_options() -> CompileOptions {
    session().settings.compile_options()
}

/// A device with the session's options.
pub fn new_device(card: &'static Profile, addressing: Addressing) -> runtime::Result<Device> {
    let mut options = session().settings.options();
    (options.addressing, options.sources) = (addressing, source_folders());
    Device::new(card, options).inspect_err(|error| say_once!("{error}"))
}

/// Prints what checks found, unless an earlier launch found the same at the same place.
pub fn report_findings(findings: impl IntoIterator<Item = Fault>) {
    static TOLD: Mutex<Told> = Mutex::new(Told::new());
    for finding in findings {
        count(Counter::Findings, 1);
        if lock(&TOLD).is_news(&finding) {
            message::report(&finding.to_string());
            save_fault(&finding);
        }
    }
}

/// Adds to the file of `--findings`.
pub(crate) fn save_fault(fault: &Fault) {
    findings::save(&session().settings, [fault]).unwrap_or_else(|error| say_once!("{error}"));
}

/// Where a program's source may be. It runs with the user's rights, so any file that it names may be read.
pub(crate) fn source_folders() -> Vec<PathBuf> {
    let program = std::env::current_exe().unwrap_or_default();
    let (own, root) = (program.parent(), program.ancestors().last());
    let others = [own, root].into_iter().flatten().map(Path::to_owned).chain(session_folder());
    std::env::current_dir().into_iter().chain(others).collect()
}

fn session_folder() -> Option<PathBuf> {
    std::env::var_os(session::VARIABLE).map(PathBuf::from)
}

/// Keeps source that has no file until `exec` ends, so that reports and the debugger can quote it.
pub fn keep_source(name: &str, text: &[u8]) {
    if let Some(folder) = session_folder() {
        // Without it, reports still give the line's number.
        let _ = crate::write_atomic(&folder.join(name), |file| file.write_all(text));
    }
}

/// Prints what `--stats` and `--profile` ask for.
pub fn report_device(device: &mut Device) {
    let counts = report::counts(device, &session().settings);
    if !counts.is_empty() {
        message::report(&counts);
    }
}
