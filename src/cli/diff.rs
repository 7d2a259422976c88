//! `warplift diff`: two builds of a kernel, compared.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use warplift_harness::estimate::milliseconds;
use warplift_harness::{Build, Case, Diff, Hooks, KernelCounts, Settings, Stop, discover, report};

use super::options::{self, RunOptions, ToleranceOptions, folder};
use super::outcome::{Failure, InFile};
use super::output::table;
use super::terminal::Terminal;
use super::{Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The launch file to run with each build, or a folder of them
    case: PathBuf,
    /// One build: any file that holds GPU code, or FILE#N for one image of it
    a: PathBuf,
    /// The other build
    b: PathBuf,
    /// Ignore the tolerances under [expect], and compare every bit
    #[arg(long, conflicts_with_all = ["ulp", "abs", "rel"])]
    exact: bool,
    /// Let the launch file use files under DIR, as well as under its own folder and the working directory
    #[arg(long = "root", value_name = "DIR", value_parser = folder)]
    roots: Vec<PathBuf>,
    #[command(flatten)]
    tolerances: ToleranceOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    let settings = args.options.settings()?;
    if args.case.is_dir() {
        return compare_folder(&args, &settings);
    }
    compare(&args, &settings, &args.open(&args.case)?, [&options::build(&args.a), &options::build(&args.b)])
}

impl Args {
    fn open(&self, path: &Path) -> Result<Case, Failure> {
        Ok(Case::open(path, &self.roots)?.with_tolerances(self.tolerances.tolerances()))
    }
}

/// Compares each case that launches a kernel of either build. A bad one doesn't stop the rest.
fn compare_folder(args: &Args, settings: &Settings) -> Outcome {
    let (paths, mut statuses) = (discover(std::slice::from_ref(&args.case))?, Vec::new());
    for path in &paths {
        match compare_if_affected(args, settings, path).unwrap_or_else(|failure| Some(failure.report())) {
            Some(status @ (Status::Interrupted | Status::BrokenPipe)) => return Ok(status),
            status => statuses.extend(status),
        }
    }
    if statuses.is_empty() {
        return Err(Failure::new("found no case that launches a kernel of either build")).in_file(&args.case);
    }
    let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
    let others = [
        (count(Status::Faulted), "fault in both"),
        (count(Status::BadInput), "could not be run"),
        (paths.len() - statuses.len(), "launch no kernel of either build"),
    ];
    let others: String = others.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}")).collect();
    outln!("{} the same, {} different{others}", count(Status::Success), count(Status::Failed))?;
    Ok([Status::BadInput, Status::Failed, Status::Faulted]
        .into_iter()
        .find(|&it| count(it) > 0)
        .unwrap_or(Status::Success))
}

fn compare_if_affected(args: &Args, settings: &Settings, path: &Path) -> Result<Option<Status>, Failure> {
    let (case, [a, b]) = (args.open(path)?, [&args.a, &args.b].map(|path| options::build(path)));
    let rebuilt = |build: &Build| case.rebuilt(std::slice::from_ref(build), settings);
    let (first, second) = (rebuilt(&a)?, rebuilt(&b)?);
    if first.is_none() && second.is_none() {
        return Ok(None);
    }
    outln!("== {}", path.display())?;
    let status = compare(args, settings, &case, [&first, &second].map(|it| it.as_ref().unwrap_or(&case.builds()[0])))?;
    outln!()?;
    Ok(Some(status))
}

fn compare(args: &Args, settings: &Settings, case: &Case, builds: [&Build; 2]) -> Outcome {
    let (terminal, mut hooks) = (Terminal::new(), Hooks::default());
    terminal.watch(&mut hooks);
    let diff = warplift_harness::diff(case, builds, settings, &hooks, args.exact);
    terminal.clear();
    let diff = match diff {
        Err(stop @ Stop::Interrupted(_)) => {
            say!("{stop}");
            return Ok(Status::Interrupted);
        }
        diff => diff?,
    };
    print(&diff)?;
    say_lines!(diff.counts.concat());
    let [mut totals, other] = diff.totals;
    totals += other;
    say_lines!(report::closing(settings, totals));
    Ok(match (diff.differences.is_empty(), diff.shared_fault) {
        (false, _) => Status::Failed,
        (true, Some(_)) => Status::Faulted,
        (true, None) => Status::Success,
    })
}

fn print(diff: &Diff) -> io::Result<()> {
    match &diff.shared_fault {
        _ if !diff.differences.is_empty() => outln!("The results differ.")?,
        Some(fault) => outln!("Both builds fault in the same way.\n{fault}")?,
        None if diff.tolerated.is_empty() => outln!("The results are the same.")?,
        None => outln!("The results are the same, within the tolerances.")?,
    }
    diff.differences.iter().chain(&diff.origin).try_for_each(|line| outln!("{line}"))?;
    diff.tolerated.iter().try_for_each(|line| outln!("within tolerance: {line}"))?;
    if diff.kernels.is_empty() {
        return Ok(());
    }
    let row = |kernel: &KernelCounts| {
        let executed = kernel.executed.map_or_else(|| "needs --engine interp".to_owned(), change);
        let mut row = vec![kernel.name.clone(), executed, change(kernel.code_bytes), change(kernel.registers)];
        row.extend(kernel.estimated.map(time_change));
        row
    };
    let mut titles = vec!["kernel", "warp instructions executed", "bytes of code", "registers"];
    titles.extend(diff.kernels[0].estimated.map(|_| "estimated time"));
    out!("\n{}", table(&titles, 1, diff.kernels.iter().map(row)))
}

fn time_change(times: [Duration; 2]) -> String {
    let [a, b] = times.map(|time| time.as_secs_f64());
    format!("{} -> {} ({:+.1}%)", milliseconds(a), milliseconds(b), (b / a - 1.0) * 100.0)
}

fn change([a, b]: [u64; 2]) -> String {
    match a {
        _ if a == b => format!("{a} (same)"),
        0 => format!("{a} -> {b}"),
        _ => format!("{a} -> {b} ({:+.1}%)", (b as f64 / a as f64 - 1.0) * 100.0),
    }
}
