//! What `warplift exec` shares with the library inside a program: a folder with the options and some counters.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warplift_jit_runtime::{Reason, Totals};

use crate::settings::Settings;

/// The environment variable that names the folder.
pub const VARIABLE: &str = "WARPLIFT_SESSION";

const OPTIONS_FILE: &str = "options.json";

/// The options of one `warplift exec`. Its paths are absolute, because programs change directory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    /// How kernels are run.
    pub settings: Settings,
    /// The runtime's version as `CUDART_VERSION` gives it, if it isn't to be detected.
    pub cudart: Option<u32>,
    /// Which launches to save.
    pub capture: Option<Capture>,
    /// Files whose kernels run in place of the program's own.
    pub modules: Vec<PathBuf>,
}

/// Which launches to save as launch files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capture {
    /// Where they go.
    pub folder: PathBuf,
    /// The kernels' names, or none for every kernel.
    pub kernels: Vec<String>,
    /// How many launches of each kernel to pass over first.
    pub skip: u64,
    /// How many of each to save after those.
    pub count: Option<u64>,
}

/// A count over every process of the session.
#[derive(Clone, Copy, Debug)]
pub enum Counter {
    /// Processes that called the library.
    Processes,
    /// Kernel launches.
    Launches,
    /// Time inside them.
    KernelNanoseconds,
    /// Time spent compiling.
    CompileNanoseconds,
    /// Lines of the trace.
    Traced,
    /// Bugs that checks found.
    Findings,
    /// Launches of a kernel from [`Session::modules`].
    Replaced,
    /// Launches that were chosen for capture.
    Chosen,
    /// Those of them that were saved.
    Captured,
    /// Warp instructions that were interpreted for this reason.
    Interpreted(Reason),
}

impl Counter {
    /// The size of the file of counters, which holds a native `u64` for each.
    pub const BYTES: usize = (Counter::PLAIN + Reason::ALL.len()) * size_of::<u64>();
    const PLAIN: usize = 9;

    /// Its place in that file.
    pub fn index(self) -> usize {
        match self {
            Counter::Processes => 0,
            Counter::Launches => 1,
            Counter::KernelNanoseconds => 2,
            Counter::CompileNanoseconds => 3,
            Counter::Traced => 4,
            Counter::Findings => 5,
            Counter::Chosen => 6,
            Counter::Captured => 7,
            Counter::Replaced => 8,
            Counter::Interpreted(reason) => Counter::PLAIN + reason as usize,
        }
    }
}

/// The file of counters, which each process maps and adds to.
pub fn counters_file(folder: &Path) -> PathBuf {
    folder.join("counters")
}

impl Session {
    /// Starts a session in an empty folder.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(OPTIONS_FILE), serde_json::to_vec(self)?)?;
        fs::write(counters_file(folder), [0; Counter::BYTES])
    }

    /// Reads what [`Session::write`] wrote.
    pub fn read(folder: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(folder.join(OPTIONS_FILE))?)?)
    }
}

/// The counters as they stand.
#[derive(Clone, Debug)]
pub struct Counts(Vec<u8>);

impl Counts {
    /// Reads a session's counters.
    pub fn read(folder: &Path) -> io::Result<Self> {
        fs::read(counters_file(folder)).map(Self)
    }

    /// One of them.
    pub fn get(&self, counter: Counter) -> u64 {
        self.0.as_chunks().0.get(counter.index()).copied().map_or(0, u64::from_ne_bytes)
    }

    /// The launches and their times.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        totals.launches = self.get(Counter::Launches);
        totals.kernel_time = Duration::from_nanos(self.get(Counter::KernelNanoseconds));
        totals.compile_time = Duration::from_nanos(self.get(Counter::CompileNanoseconds));
        totals.traced = self.get(Counter::Traced);
        totals.reasons = Reason::ALL.map(|reason| self.get(Counter::Interpreted(reason)));
        totals.interpreted = totals.reasons.iter().sum();
        totals
    }
}
