//! The options of every command that runs kernels.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use warplift_harness::settings::{self, CHECKS, SFU_MODES};
use warplift_harness::{Build, Case, Settings, Tolerances};
use warplift_jit_runtime::{Checks, Profile, SfuMode, Trace};

use super::outcome::{Failure, InFile};

/// Flatten this into a command's arguments. An option that is given wins over the launch file.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Running kernels", about = None, long_about = None)]
pub(super) struct RunOptions {
    /// `auto` interprets cold code and compiles hot code; `jit` compiles everything before it runs; `both` runs each
    /// launch on both engines, and reports the first difference [default: auto]
    #[arg(long, value_parser = PossibleValuesParser::new(settings::engine_names()))]
    engine: Option<String>,
    /// Host threads [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The card to emulate [default: the oldest of gtx280, gtx480 and gtx680 that suits the code]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = device_names())]
    device: Option<String>,
    /// Bugs to look for, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = named(CHECKS))]
    check: Vec<Checks>,
    /// Special functions within the card's documented error, or bit for bit [default: fast]
    #[arg(long, value_parser = named(SFU_MODES))]
    sfu: Option<SfuMode>,
    /// Print the number of launches, the time spent running and compiling, and how much was interpreted and why
    #[arg(long)]
    summary: bool,
    /// Count instructions, divergence, coalescing and bank conflicts (slower)
    #[arg(long)]
    stats: bool,
    /// Print the listing with those counts beside each instruction
    #[arg(long)]
    profile: bool,
    /// Estimate each kernel's time on the card, and say what limits it
    #[arg(long)]
    estimate: bool,
    /// Also write faults and the checks' findings to FILE, as JSON Lines; `-` is standard output
    #[arg(long, value_name = "FILE")]
    findings: Option<PathBuf>,
    /// A time limit for each launch
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Reorder blocks and warps repeatably, to expose code that depends on their order
    #[arg(long, value_name = "SEED")]
    shuffle: Option<u64>,
    /// Neither read nor write the disk cache of compiled code
    #[arg(long)]
    no_cache: bool,
    /// Write the warp IR and the generated code of each compiled kernel into DIR
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Name generated code for Linux's perf, in /tmp/perf-PID.map
    #[arg(long)]
    perf_map: bool,
    /// Write each executed instruction to FILE, as JSON Lines; `-` is standard output
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace only this kernel
    #[arg(long, value_name = "NAME", requires = "trace")]
    trace_kernel: Option<String>,
    /// Trace only this block, given as X or X,Y or X,Y,Z
    #[arg(long, value_name = "INDEX", requires = "trace", value_parser = settings::block_index)]
    trace_block: Option<[u32; 3]>,
    /// Trace only this warp of each block
    #[arg(long, value_name = "N", requires = "trace", value_parser = clap::value_parser!(u32).range(..32))]
    trace_warp: Option<u32>,
    #[command(flatten)]
    source: super::source::SourceOptions,
}

impl RunOptions {
    /// Call this once: it starts the trace and the findings afresh, which each device then adds to.
    pub(super) fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = Settings::default();
        if let Some(name) = &self.engine {
            settings.choose_engine(name)?;
        }
        settings.threads = self.threads.map(usize::from);
        settings.device = self.device.clone();
        settings.checks = (!self.check.is_empty()).then(|| settings::all_of(self.check.iter().copied()));
        settings.sfu = self.sfu;
        settings.summary = self.summary;
        settings.stats = self.stats;
        settings.profile = self.profile;
        settings.estimate = self.estimate;
        settings.findings = self.findings.as_deref().map(start_afresh).transpose()?;
        settings.timeout = self.timeout;
        settings.shuffle = self.shuffle;
        settings.no_cache = self.no_cache;
        settings.device_debug = self.source.device_debug;
        settings.defines = self.source.defines.clone();
        // A program under `exec` may change directory.
        settings.include_dirs = self.source.include_dirs.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        settings.dump = self.dump.clone();
        settings.perf_map = self.perf_map;
        if let Some(path) = &self.trace {
            let mut trace = Trace::new(start_afresh(path)?);
            (trace.kernel, trace.block, trace.warp) = (self.trace_kernel.clone(), self.trace_block, self.trace_warp);
            settings.trace = Some(trace);
        }
        Ok(settings)
    }
}

/// Empties a file that devices will add to, unless it is `-`. The path is made absolute, as a program may change directory.
fn start_afresh(path: &std::path::Path) -> Result<PathBuf, Failure> {
    if path.as_os_str() == "-" {
        return Ok(path.to_owned());
    }
    std::fs::File::create(path).in_file(path)?;
    Ok(std::path::absolute(path)?)
}

/// The options of every command that reads launch files.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Launch files", about = None, long_about = None)]
pub(super) struct CaseOptions {
    /// Take the kernels that this file holds from it, and not from the launch file's module. It may be repeated
    #[arg(long, value_name = "FILE")]
    module: Vec<PathBuf>,
    /// Let launch files use files under DIR, as well as under their own folder and the working directory
    #[arg(long = "root", value_name = "DIR", value_parser = folder)]
    pub(super) roots: Vec<PathBuf>,
}

impl CaseOptions {
    pub(super) fn replacements(&self) -> Vec<Build> {
        self.module.iter().map(|path| build(path)).collect()
    }

    /// The build to run one case with. If no `--module` holds its kernels, the last one is given, to say what it lacks.
    pub(super) fn build(&self, case: &Case, settings: &Settings) -> Result<Build, warplift_harness::Error> {
        let mut replacements = self.replacements();
        let rebuilt = case.rebuilt(&replacements, settings)?;
        Ok(rebuilt.or_else(|| replacements.pop()).unwrap_or_else(|| case.builds()[0].clone()))
    }
}

/// The options of every command that compares results.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Comparing floats", about = None, long_about = None)]
pub(super) struct ToleranceOptions {
    /// Allow this error, in units in the last place
    #[arg(long, value_name = "N", value_parser = allowance)]
    ulp: Option<f64>,
    /// Allow this absolute error
    #[arg(long, value_name = "ERROR", value_parser = allowance)]
    abs: Option<f64>,
    /// Allow this relative error
    #[arg(long, value_name = "ERROR", value_parser = allowance)]
    rel: Option<f64>,
}

impl ToleranceOptions {
    pub(super) fn tolerances(&self) -> Tolerances {
        Tolerances { ulp: self.ulp, abs: self.abs, rel: self.rel }
    }
}

fn allowance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|error: &f64| error.is_finite() && *error >= 0.0).ok_or("expected a number from 0 up")
}

/// A file, or with `#N` after it one of its images.
pub(super) fn build(path: &std::path::Path) -> Build {
    let numbered = path.to_str().and_then(|text| text.rsplit_once('#')).filter(|_| !path.exists());
    match numbered.and_then(|(file, image)| Some((file, image.parse().ok()?))) {
        Some((file, image)) => Build::at(file, Some(image)),
        None => Build::at(path, None),
    }
}

fn named<T: Copy + Send + Sync + 'static>(table: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let find =
        move |name: String| table.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or("unknown name");
    PossibleValuesParser::new(table.iter().map(|entry| entry.0)).try_map(find)
}

fn device_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Profile::all().iter().map(|card| card.name))
}

pub(super) fn seconds(text: &str) -> Result<Duration, warplift_harness::Error> {
    settings::duration(text.parse().unwrap_or(f64::NAN))
}

pub(super) fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}
