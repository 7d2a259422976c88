//! `warplift debug`: stepping through a launch file.

use std::path::PathBuf;
use std::sync::Arc;

use warplift_harness::{Case, Hooks, debug, report};

use super::options::{CaseOptions, RunOptions};
use super::terminal::Terminal;
use super::{Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = "Commands come from the terminal, or from a script on standard input. `help` lists them.")]
pub(super) struct Args {
    /// A launch file
    case: PathBuf,
    #[command(flatten)]
    cases: CaseOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> Outcome {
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
        debug::Summary { faulted: true, .. } => Status::Faulted,
        _ => Status::Success,
    })
}
