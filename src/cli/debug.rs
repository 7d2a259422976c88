//! `warplift debug`: stepping through a launch file or a whole program.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use warplift_harness::{Case, Hooks, debug, report};

use super::options::{CaseOptions, RunOptions};
use super::program::{ProgramOptions, is_cuda_source};
use super::terminal::Terminal;
use super::{Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = "Commands come from the terminal, or from a script on standard input. `help` lists them.")]
pub(super) struct Args {
    /// A launch file, or a whole CUDA program (.cu)
    case: PathBuf,
    /// The program's arguments, after `--`
    #[arg(value_name = "ARG")]
    args: Vec<OsString>,
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    cases: CaseOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    if is_cuda_source(&args.case) {
        let mut settings = args.options.settings()?;
        settings.debug = true;
        return args.program.run(&args.case, &args.args, settings);
    }
    args.program.check_unused(&args.args)?;
    let (case, settings) = (Case::open(&args.case, &args.cases.roots)?, args.options.settings()?);
    let build = args.cases.build(&case, &settings)?;
    let (terminal, mut hooks) = (Terminal::new(), Hooks::default());
    terminal.clear();
    terminal.watch(&mut hooks);
    terminal.relay(&mut hooks, Arc::default());
    let summary = debug::debug(&case, &build, &settings, &hooks)?;
    terminal.relayed()?;
    say_lines!(summary.counts);
    say_lines!(report::closing(&settings, summary.totals));
    Ok(match summary {
        debug::Summary { refused: true, .. } => Status::BadInput,
        debug::Summary { faults, .. } if !faults.is_empty() => Status::Faulted,
        _ => Status::Success,
    })
}
