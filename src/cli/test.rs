//! `warplift test`: launch files against their expected values.

use std::io;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use warplift_harness::{self as harness, Suite, Verdict, report};
use warplift_jit_runtime::Totals;

use super::options::{CaseOptions, RunOptions, ToleranceOptions, seconds};
use super::outcome::{Failure, check_writable};
use super::selection::Selection;
use super::terminal::{self, Terminal};
use super::{Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Print one JSON object a line, for each case and module
    #[arg(long)]
    json: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Record the results as the expected values. A fault is never recorded
    #[arg(long)]
    bless: bool,
    /// Cases to run at once [default: small ones share the host threads, and a large one has them all]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The most memory for the cases that run at once. A larger case runs alone
    #[arg(long, value_name = "MiB", default_value = "1024")]
    memory: u64,
    /// The time limit for a whole case. Passing it is always a failure
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    case_timeout: Duration,
    #[command(flatten)]
    tolerances: ToleranceOptions,
    #[command(flatten)]
    cases: CaseOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    let (paths, terminal) = (args.selection.cases()?, Terminal::new());
    args.junit.as_deref().map(check_writable).transpose()?;
    let suite = suite(&args, args.options.settings()?, &terminal);
    let (mut verdicts, mut done, mut written) = (Vec::new(), 0, Ok(()));
    terminal.count(done, paths.len());
    suite.run(&paths, |new| {
        done += 1;
        terminal.count(done, paths.len());
        terminal
            .aside(|| new.iter().take(1).flat_map(|it| &it.warnings).for_each(|warning| say!("warning: {warning}")));
        written = terminal.aside(|| new.iter().try_for_each(|it| if args.json { print_json(it) } else { print(it) }));
        verdicts.extend(new);
        if written.is_ok() {
            return ControlFlow::Continue(());
        }
        terminal::stop();
        ControlFlow::Break(())
    });
    terminal.clear();
    let written = written.and_then(|()| conclude(&args, &suite.settings, &verdicts, paths.len() - done));
    args.junit.as_deref().map(|path| harness::write_junit(path, &verdicts)).transpose()?;
    written?;
    if !terminal::interrupted() && !args.selection.is_single() {
        refuse_idle_modules(&args, &suite, &verdicts)?;
    }
    Ok(status(verdicts.iter().map(|verdict| verdict.status).max()))
}

/// A `--module` that replaced nothing has not been tested, though every case may have passed.
fn refuse_idle_modules(args: &Args, suite: &Suite, verdicts: &[Verdict]) -> Result<(), Failure> {
    let is_used = |name: &String| verdicts.iter().any(|verdict| verdict.module.split(" + ").any(|used| used == name));
    let idle: Vec<_> = suite.replacements.iter().map(ToString::to_string).filter(|name| !is_used(name)).collect();
    let message = format!("no case ran a kernel of {}", idle.join(", "));
    if idle.len() == suite.replacements.len() && !idle.is_empty() && !args.selection.is_partial() {
        return Err(Failure::new(message));
    }
    if !idle.is_empty() {
        say!("warning: {message}");
    }
    Ok(())
}

/// The exit status, given the worst verdict.
pub(super) fn status(worst: Option<harness::Status>) -> Status {
    match worst {
        _ if terminal::interrupted() => Status::Interrupted,
        Some(harness::Status::Error) => Status::BadInput,
        Some(harness::Status::Fail) => Status::Failed,
        Some(harness::Status::Pass) | None => Status::Success,
    }
}

fn suite(args: &Args, settings: harness::Settings, terminal: &Terminal) -> Suite {
    let mut suite = Suite::default();
    suite.settings = settings;
    suite.hooks.time_limit = Some(args.case_timeout);
    terminal.watch(&mut suite.hooks);
    suite.roots = args.cases.roots.clone();
    suite.replacements = args.cases.replacements();
    // For one case, a module that holds none of its kernels is that case's error.
    suite.build = suite.replacements.last().filter(|_| args.selection.is_single()).cloned();
    suite.tolerances = args.tolerances.tolerances();
    // One trace can't be shared by cases that run at once.
    suite.jobs = if suite.settings.trace.is_some() { Some(1) } else { args.jobs.map(usize::from) };
    suite.memory = args.memory.saturating_mul(1 << 20);
    suite.bless = args.bless;
    suite
}

fn print(verdict: &Verdict) -> io::Result<()> {
    let status = match verdict.status {
        harness::Status::Pass => "pass".to_owned(),
        other => other.name().to_uppercase(),
    };
    outln!("{status:5} {}", verdict.title())?;
    // Scripts look for `fault:` at the start of a line.
    verdict
        .message
        .lines()
        .try_for_each(|line| outln!("{}{line}", if line.starts_with("fault: ") { "" } else { "  " }))?;
    say_lines!(verdict.counts);
    Ok(())
}

fn print_json(verdict: &Verdict) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Line<'a> {
        case: &'a str,
        module: &'a str,
        status: &'a str,
        message: &'a str,
        kernel_seconds: f64,
        compile_seconds: f64,
        findings: Vec<serde_json::Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        estimated_seconds: Option<f64>,
    }
    let line = Line {
        case: &verdict.case.to_string_lossy(),
        module: &verdict.module,
        status: verdict.status.name(),
        message: &verdict.message,
        kernel_seconds: verdict.totals.kernel_time.as_secs_f64(),
        compile_seconds: verdict.totals.compile_time.as_secs_f64(),
        findings: verdict.faults.iter().map(harness::findings::json).collect(),
        estimated_seconds: Some(verdict.totals.estimated_kernel_time.as_secs_f64()).filter(|&seconds| seconds > 0.0),
    };
    say_lines!(verdict.counts);
    outln!("{}", serde_json::to_string(&line)?)
}

fn conclude(args: &Args, settings: &harness::Settings, verdicts: &[Verdict], not_run: usize) -> io::Result<()> {
    let count = |status| verdicts.iter().filter(|verdict| verdict.status == status).count();
    let mut totals = Totals::default();
    verdicts.iter().for_each(|verdict| totals += verdict.totals);
    let mut line = format!("{} passed, {} failed", count(harness::Status::Pass), count(harness::Status::Fail));
    for (count, what) in [(count(harness::Status::Error), "could not be run"), (not_run, "not started")] {
        if count > 0 {
            line += &format!(", {count} {what}");
        }
    }
    let (kernel, compile) = (totals.kernel_time.as_secs_f64(), totals.compile_time.as_secs_f64());
    line += &format!(" ({kernel:.3} s in kernels, {compile:.3} s compiling)");
    if args.json {
        say!("{line}");
    } else {
        outln!("{line}")?;
    }
    say_lines!(report::closing(settings, totals));
    Ok(())
}
