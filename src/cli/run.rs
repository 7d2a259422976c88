//! `warplift run`: one launch file, a whole program, or one kernel with no launch file.

use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use warplift_driver::error::List;
use warplift_harness::{Build, Case, Hooks, Quick, Run, Settings, Stop, is_toml, report};

use super::options::{self, CaseOptions, RunOptions};
use super::outcome::{Failure, InFile};
use super::program::{ProgramOptions, is_cuda_source};
use super::terminal::Terminal;
use super::{Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = Quick::FORMS)]
pub(super) struct Args {
    /// A launch file, a whole CUDA program (.cu), or with --grid and --block a cubin or any other file that holds GPU code
    file: PathBuf,
    /// Write every buffer, and every symbol under [expect], to a NumPy archive
    #[arg(long, value_name = "OUT.npz")]
    save: Option<PathBuf>,
    /// Print every element of a buffer or a symbol, one a line
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    cases: CaseOptions,
    #[command(flatten)]
    options: RunOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With no launch file")]
struct LaunchArgs {
    /// The kernel to launch [default: the only one]
    #[arg(long, value_name = "NAME", requires = "grid")]
    kernel: Option<String>,
    /// Blocks in the grid, as X or X,Y or X,Y,Z
    #[arg(long, value_name = "SIDES", conflicts_with = "module", requires = "block", value_parser = sides)]
    grid: Option<Sides>,
    /// Threads in a block, as X or X,Y or X,Y,Z
    #[arg(long, value_name = "SIDES", requires = "grid", value_parser = sides)]
    block: Option<Sides>,
    /// Bytes of dynamic shared memory
    #[arg(long, value_name = "BYTES", requires = "grid")]
    shared: Option<u32>,
    /// The kernel's arguments, or after `--` the program's
    #[arg(value_name = "ARG")]
    args: Vec<OsString>,
}

#[derive(Clone)]
struct Sides(Vec<u32>);

fn sides(text: &str) -> Result<Sides, &'static str> {
    let sides = text.split([',', 'x']).map(|side| side.trim().parse().ok().filter(|&side| side > 0));
    let sides = sides.collect::<Option<Vec<u32>>>().filter(|sides| sides.len() <= 3);
    sides.map(Sides).ok_or("expected 1 to 3 positive numbers, such as 256 or 16,16")
}

pub(super) fn run(args: Args) -> Outcome {
    if args.launch.grid.is_none() && is_cuda_source(&args.file) {
        if args.save.is_some() || !args.print.is_empty() {
            return Err(Failure::new("--save and --print go with a launch file or --grid, not with a whole program"));
        }
        return args.program.run(&args.file, &args.launch.args, args.options.settings()?);
    }
    args.program.check_unused(if args.launch.grid.is_some() { &[] } else { &args.launch.args })?;
    let (settings, terminal, printed) = (args.options.settings()?, Terminal::new(), Arc::<AtomicBool>::default());
    let (case, build) = open(&args, &settings)?;
    let mut hooks = Hooks::default();
    terminal.watch(&mut hooks);
    terminal.relay(&mut hooks, Arc::clone(&printed));
    let mut run = Run::new(&case, &build, &settings, &hooks)?;
    run.warnings().iter().for_each(|warning| say!("warning: {warning}"));
    args.print.iter().try_for_each(|name| run.layout(name).map(drop))?;
    args.save.as_deref().map(super::outcome::check_writable).transpose()?;
    let ending = run.finish();
    terminal.clear();
    terminal.relayed()?;
    let status = explain(&run, ending)?;
    if status != Status::Interrupted {
        args.save.as_deref().map(|path| run.save(path)).transpose()?;
        let mut stdout = BufWriter::new(std::io::stdout().lock());
        args.print.iter().try_for_each(|name| run.print(name, &mut stdout))?;
        // A run that would otherwise show nothing shows its buffers.
        if status == Status::Success && args.save.is_none() && args.print.is_empty() && !printed.load(Ordering::Relaxed)
        {
            stdout.write_all(run.preview()?.as_bytes())?;
        }
        stdout.flush()?;
    }
    say_lines!(run.counts());
    say_lines!(report::closing(&settings, run.totals()));
    Ok(status)
}

fn open(args: &Args, settings: &Settings) -> Result<(Case, Build), Failure> {
    if let LaunchArgs { kernel, grid: Some(grid), block: Some(block), shared, args: words } = &args.launch {
        if is_toml(&args.file) {
            return Err(Failure::new(
                "--kernel, --grid and --block go with a module; a launch file names its own kernels",
            ));
        }
        let kernel = &kernel.clone().map_or_else(|| only_kernel(args, settings), Ok)?;
        let words = &words.iter().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let quick = Quick { kernel, grid: &grid.0, block: &block.0, shared: shared.unwrap_or(0), args: words };
        return Ok((quick.case(&args.file)?, options::build(&args.file)));
    }
    let case = Case::open(&args.file, &args.cases.roots).map_err(|error| {
        match args.file.is_file() && !is_toml(&args.file) {
            true => Failure::new(format!(
                "{error}\nTo run a module, give --grid and --block, or let `warplift init` write a launch file."
            )),
            false => error.into(),
        }
    })?;
    let build = args.cases.build(&case, settings)?;
    Ok((case, build))
}

fn only_kernel(args: &Args, settings: &Settings) -> Result<String, Failure> {
    let placeholder = Quick { kernel: "", grid: &[1], block: &[1], shared: 0, args: &[] }.case(&args.file)?;
    match &placeholder.kernels_of(&options::build(&args.file), settings)?[..] {
        [only] => Ok(only.clone()),
        [] => Err(Failure::new("it has no kernels")).in_file(&args.file),
        several => {
            let names: Vec<_> = several.iter().map(|symbol| warplift_loader::names::short_name(symbol)).collect();
            Err(Failure::new(format!("choose one of its kernels with --kernel: {}", List(&names)))).in_file(&args.file)
        }
    }
}

/// Reports what the checks found, and what ended the run.
fn explain(run: &Run<'_>, ending: Result<(), Stop>) -> Outcome {
    let findings = if ending.is_ok() { run.findings()? } else { run.device().take_findings() };
    findings.iter().for_each(|finding| say!("{finding}"));
    run.save_faults(&findings)?;
    if let Err(Stop::Fault(fault)) = &ending {
        run.save_faults(std::slice::from_ref(fault))?;
    }
    match ending {
        Ok(()) if findings.is_empty() => Ok(Status::Success),
        Ok(()) => Ok(Status::Faulted),
        Err(Stop::Error(error)) => Err(error.into()),
        Err(stop) => {
            say!("{stop}");
            Ok(if matches!(stop, Stop::Interrupted(_)) { Status::Interrupted } else { Status::Faulted })
        }
    }
}
