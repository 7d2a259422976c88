//! How a device runs kernels.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
pub use warplift_translator::eval::SfuMode;

/// What executes a kernel. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Interprets cold code and compiles hot code.
    #[default]
    Auto,
    /// Compiles everything before it runs.
    Jit,
    /// Only interprets.
    Interp,
}

/// Which bugs to look for. Any check makes the device interpret. See [`crate::Device::take_findings`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// Exact bounds in every space, and use after free.
    pub memory: bool,
    /// Shared-memory hazards between warps.
    pub race: bool,
    /// A value that was never written decides a branch, an address or a result.
    pub init: bool,
    /// A barrier that only part of a warp reaches.
    pub sync: bool,
}

impl Checks {
    /// No check.
    pub const NONE: Checks = Checks { memory: false, race: false, init: false, sync: false };
    /// Every check.
    pub const ALL: Checks = Checks { memory: true, race: true, init: true, sync: true };

    /// Whether any is on.
    pub fn any(self) -> bool {
        self != Checks::NONE
    }
}

/// Where device addresses lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Addressing {
    /// Below 4 GiB, which suits every module, and is the same from run to run.
    #[default]
    Low,
    /// In a range that no host pointer and no other device shares. Only 64-bit Fermi modules reach it.
    Unified,
}

/// Where to write a trace, and of what. A device that traces interprets, on one thread.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trace {
    /// Lines are added to the end of this file. `-` is standard output.
    pub path: PathBuf,
    /// Only kernels with this symbol or demangled name.
    pub kernel: Option<String>,
    /// Only the block with this index.
    pub block: Option<[u32; 3]>,
    /// Only the warp with this number in each block.
    pub warp: Option<u32>,
}

impl Trace {
    /// A trace of everything.
    pub fn new(path: impl Into<PathBuf>) -> Trace {
        Trace { path: path.into(), kernel: None, block: None, warp: None }
    }

    /// Whether its path is `-`.
    pub fn is_to_standard_output(&self) -> bool {
        self.path.as_os_str() == "-"
    }
}

/// How far a launch has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The kernel's name, demangled.
    pub kernel: &'a str,
    /// Blocks that have finished.
    pub blocks_done: u64,
    /// Blocks in the grid.
    pub blocks: u64,
    /// The time since the launch began.
    pub elapsed: Duration,
    /// Whether this is the launch's last report. A launch too short for any other has none.
    pub finished: bool,
}

/// Told about ten times a second how a long launch is doing, on the thread that launched it.
pub type ProgressFn = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

/// Given what kernels print, in order of block.
pub type PrintFn = Arc<dyn Fn(&[u8]) + Send + Sync>;

/// How a device runs kernels. Start from [`Options::default`].
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// What executes kernels.
    pub engine: Engine,
    /// Whether each launch runs on both engines from the same state, on one thread, whatever `engine` says.
    /// The interpreter's results are kept, and any difference goes to [`crate::Device::take_findings`].
    pub compare_engines: bool,
    /// Host threads, or 0 for one on every core.
    pub threads: usize,
    /// Which bugs to look for.
    pub checks: Checks,
    /// How special functions are computed.
    pub sfu: SfuMode,
    /// The longest that a launch may run, less up to half a second of waiting for the compiler.
    pub timeout: Option<Duration>,
    /// The folder of the disk cache for compiled code, or `None` for no such cache.
    pub cache: Option<PathBuf>,
    /// A folder in which to write the warp IR and the generated code of whatever is compiled.
    pub dump: Option<PathBuf>,
    /// Whether to name generated code for Linux's `perf`, in `/tmp/perf-PID.map`.
    pub perf_map: bool,
    /// Reorders blocks and warps, in the same way for the same seed. It makes the device interpret, on one thread.
    pub shuffle: Option<u64>,
    /// Whether to count what kernels do, for [`crate::Device::take_statistics`]. It makes the device interpret.
    pub statistics: bool,
    /// Whether to estimate how long the card would take, for [`crate::Device::take_estimates`] and
    /// [`crate::Totals::estimated_kernel_time`]. A few blocks of each launch are then interpreted.
    pub estimate: bool,
    /// The folders in which reports look for source files. No file outside them is read.
    pub sources: Vec<PathBuf>,
    /// Where to write each executed instruction.
    pub trace: Option<Trace>,
    /// Whether a debugger may step through launches. It makes the device interpret.
    #[doc(hidden)]
    pub stepping: bool,
    /// Where device addresses lie.
    pub addressing: Addressing,
    /// While this is set, launches stop with [`crate::FaultKind::Interrupted`].
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Told how long launches are doing.
    pub progress: Option<ProgressFn>,
    /// Given what kernels print. Without it, that is kept for [`crate::Device::take_output`].
    pub print: Option<PrintFn>,
}

impl Options {
    /// Whether launches have observers, which need the program as it was lifted.
    pub(crate) fn observes(&self) -> bool {
        self.checks.any() || self.shows_instructions()
    }

    /// Whether the user can see each instruction that runs.
    pub(crate) fn shows_instructions(&self) -> bool {
        self.statistics || self.trace.is_some() || self.stepping
    }

    /// Whether launches keep to one thread, so that their order of events repeats.
    pub(crate) fn is_serial(&self) -> bool {
        self.shuffle.is_some() || self.trace.is_some()
    }
}
