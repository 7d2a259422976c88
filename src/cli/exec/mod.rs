//! `warplift exec`.

mod child;
mod filter_library;
mod inspect;
mod libraries;
mod opencl;
mod processor;
mod source;
mod stand_in;
mod toolkit;

pub(super) use source::run_source;
pub(super) use toolkit::{NvccArgs, ToolkitArgs, nvcc, toolkit};

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::Command;

use warplift_driver::report;
use warplift_driver::session::{self, Capture, Counter, Counts, Session};
use warplift_driver::settings::Settings;
use warplift_loader::Arch;
use warplift_toolchain::Binary;
use warplift_toolchain::Scratch;

use super::options::RunOptions;
use super::outcome::{Failure, InFile, Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = "The exit status is the program's, except that 0 becomes 3 if a --check found something.")]
pub(super) struct Args {
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", trailing_var_arg = true, required_unless_present = "write_libraries")]
    command: Vec<OsString>,
    /// Run nothing, and write libcudart, libcuda, libOpenCL and an OpenCL .icd file to DIR
    #[arg(long, value_name = "DIR", exclusive = true)]
    write_libraries: Option<PathBuf>,
    /// The CUDA version that the program was built with, such as 4.0 [default: detected]
    #[arg(long, value_name = "VERSION", value_parser = cudart_version)]
    cudart: Option<u32>,
    /// Run FILE's kernels in place of the program's own of the same names. It may be given several times
    #[arg(long = "module", value_name = "FILE")]
    modules: Vec<PathBuf>,
    /// Run each launch under the debugger, which shares the program's standard input
    #[arg(long, conflicts_with = "capture")]
    debug: bool,
    #[command(flatten)]
    capture: CaptureOptions,
    #[command(flatten)]
    options: RunOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Capturing launches", about = None, long_about = None)]
struct CaptureOptions {
    /// Save each launch in DIR as a launch file, with its inputs and results. Kernels then run on one thread
    #[arg(long, value_name = "DIR")]
    capture: Option<PathBuf>,
    /// Save only this kernel's launches. It may be given several times
    #[arg(long, value_name = "NAME", requires = "capture")]
    capture_kernel: Vec<String>,
    /// Pass over the first N launches of each kernel
    #[arg(long, value_name = "N", requires = "capture")]
    capture_skip: Option<u64>,
    /// Save at most N launches of each kernel
    #[arg(long, value_name = "N", requires = "capture")]
    capture_count: Option<NonZeroU64>,
}

fn cudart_version(text: &str) -> Result<u32, &'static str> {
    let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
    match (major.parse::<u32>(), minor.parse::<u32>()) {
        (Ok(major @ 2..=7), Ok(minor @ 0..=5))
        | (Ok(major @ 8), Ok(minor @ 0))
        | (Ok(major @ 9..=10), Ok(minor @ 0..=2)) => Ok(major * 1000 + minor * 10),
        _ => Err("expected a version from 2.0 to 10.2"),
    }
}

pub(super) fn run(args: Args) -> Outcome {
    if let Some(folder) = &args.write_libraries {
        libraries::write(folder).in_file(folder)?;
        say!("wrote libcudart, libcuda, libOpenCL and warplift.icd to {}", folder.display());
        return Ok(Status::Success);
    }
    let program = Path::new(&args.command[0]);
    inspect::check(program).in_file(program)?;
    let mut command = Command::new(program);
    // With no cache to keep a toolkit in, a program that needs none still runs.
    toolkit::own().map(|toolkit| toolkit::provide(&toolkit, &mut command)).transpose()?;
    command.args(&args.command[1..]);
    supervise(program, command, &args.session()?, libraries::temporary_folder()?)
}

/// Runs a command on the emulated card. `folder` gets the libraries, and `program` is the name for messages.
fn supervise(program: &Path, mut command: Command, session: &Session, folder: Scratch) -> Outcome {
    session.write(folder.path()).in_file(folder.path())?;
    command.env(session::VARIABLE, folder.path());
    libraries::provide(folder.path(), &mut command).in_file(folder.path())?;
    let ended = child::run(command).in_file(program)?;
    let counts = Counts::read(folder.path()).in_file(folder.path())?;
    if counts.get(Counter::Processes) == 0 && !toolkit::has_built(folder.path()) {
        say!("warning: {} ended without making a CUDA or OpenCL call that reached Warplift", program.display());
    }
    drop(folder);
    conclude(session, &counts);
    Ok(match child::pass_on(ended) {
        0 if counts.get(Counter::Findings) > 0 => Status::Faulted,
        code => Status::Program(code),
    })
}

impl Args {
    fn session(&self) -> Result<Session, Failure> {
        let mut settings = self.options.settings()?;
        settings.debug = self.debug;
        let capture = self.capture.prepare()?;
        if capture.is_some() {
            // Results that depend on the order of atomics repeat only on one thread.
            settings.threads = Some(1);
        }
        let modules = self.modules.iter().map(|path| check_module(path, &settings)).collect::<Result<_, _>>()?;
        Ok(Session { settings, cudart: self.cudart, capture, modules })
    }
}

/// Loads a module once here, so that a mistake in it is reported before the program starts. Gives its absolute path.
fn check_module(path: &Path, settings: &Settings) -> Result<PathBuf, Failure> {
    let binary = Binary::open(path)?;
    let card = settings.card()?.map(|card| Arch(card.sm));
    binary.load(card.map_or_else(|| binary.preferred_arch(), Ok)?)?;
    Ok(std::path::absolute(path)?)
}

impl CaptureOptions {
    fn prepare(&self) -> Result<Option<Capture>, Failure> {
        let Some(folder) = &self.capture else { return Ok(None) };
        std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).in_file(folder)?;
        Ok(Some(Capture {
            folder: std::path::absolute(folder)?,
            kernels: self.capture_kernel.clone(),
            skip: self.capture_skip.unwrap_or(0),
            count: self.capture_count.map(u64::from),
        }))
    }
}

fn conclude(session: &Session, counts: &Counts) {
    if !session.modules.is_empty() {
        match (counts.get(Counter::Replaced), counts.get(Counter::Launches)) {
            (0, all) => say!("warning: none of the {all} launches was of a kernel that --module holds"),
            (replaced, all) => say!("{replaced} of {all} launches ran a kernel from --module"),
        }
    }
    if let Some(capture) = &session.capture {
        match (counts.get(Counter::Captured), counts.get(Counter::Chosen)) {
            (_, 0) => say!("warning: none of the {} launches was chosen for capture", counts.get(Counter::Launches)),
            (saved, chosen) => say!("captured {saved} of {chosen} launches in {}", capture.folder.display()),
        }
    }
    say_lines!(report::closing(&session.settings, counts.totals()));
}
