//! `warplift diff`: two builds of a kernel, compared.

use std::io;
use std::path::PathBuf;

use warplift_harness::{Case, Diff, Hooks, KernelCounts, Stop, report};

use super::options::{self, RunOptions, folder};
use super::output::table;
use super::terminal::Terminal;
use super::{Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The launch file to run with each build
    case: PathBuf,
    /// One build: any file that holds GPU code, or FILE#N for one image of it
    a: PathBuf,
    /// The other build
    b: PathBuf,
    /// Ignore the tolerances under [expect], and compare every bit
    #[arg(long)]
    exact: bool,
    /// Let the launch file use files under DIR, as well as under its own folder and the working directory
    #[arg(long = "root", value_name = "DIR", value_parser = folder)]
    roots: Vec<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    let (case, settings) = (Case::open(&args.case, &args.roots)?, args.options.settings()?);
    let (terminal, mut hooks) = (Terminal::new(), Hooks::default());
    terminal.watch(&mut hooks);
    let diff = warplift_harness::diff(
        &case,
        [&options::build(&args.a), &options::build(&args.b)],
        &settings,
        &hooks,
        args.exact,
    );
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
    say_lines!(report::closing(&settings, totals));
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
        None => outln!("The results are the same, within the tolerances under [expect].")?,
    }
    diff.differences.iter().chain(&diff.origin).try_for_each(|line| outln!("{line}"))?;
    diff.tolerated.iter().try_for_each(|line| outln!("within tolerance: {line}"))?;
    if diff.kernels.is_empty() {
        return Ok(());
    }
    let row = |kernel: &KernelCounts| {
        let executed = kernel.executed.map_or_else(|| "needs --engine interp".to_owned(), change);
        vec![kernel.name.clone(), executed, change(kernel.code_bytes), change(kernel.registers)]
    };
    out!(
        "\n{}",
        table(&["kernel", "warp instructions executed", "bytes of code", "registers"], 1, diff.kernels.iter().map(row))
    )
}

fn change([a, b]: [u64; 2]) -> String {
    match a {
        _ if a == b => format!("{a} (same)"),
        0 => format!("{a} -> {b}"),
        _ => format!("{a} -> {b} ({:+.1}%)", (b as f64 / a as f64 - 1.0) * 100.0),
    }
}
