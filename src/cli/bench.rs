//! `warplift bench`: the engines, timed side by side.

use std::num::NonZeroUsize;

use serde_json::{Value, json};
use warplift_harness::settings::ENGINES;
use warplift_harness::{self as harness, Build, Case, Hooks, Verdict, report};
use warplift_jit_runtime::{Engine, Totals};

use super::Outcome;
use super::options::{CaseOptions, RunOptions};
use super::output::table;
use super::selection::Selection;
use super::terminal::{self, Terminal};

#[derive(clap::Args)]
#[command(
    after_help = "The interpreter is timed beside the JIT, or beside the engine that --engine names. Each time is \
                        the least of its runs, and leaves out compiling. Instructions are those that warps execute."
)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Print one JSON object a line, for each case and module
    #[arg(long)]
    json: bool,
    /// Runs of each case on each engine
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    #[command(flatten)]
    cases: CaseOptions,
    #[command(flatten)]
    options: RunOptions,
}

/// One case and build on both engines.
struct Timing {
    title: String,
    interp: Totals,
    other: Totals,
}

impl Timing {
    fn rate(&self, totals: Totals) -> f64 {
        self.interp.interpreted as f64 / totals.kernel_time.as_secs_f64()
    }

    fn speedup(&self) -> f64 {
        self.interp.kernel_time.div_duration_f64(self.other.kernel_time)
    }
}

struct Bench<'a> {
    args: &'a Args,
    settings: harness::Settings,
    engine: (&'static str, Engine),
    terminal: Terminal,
    hooks: Hooks,
    timings: Vec<Timing>,
    status: harness::Status,
}

pub(super) fn run(args: Args) -> Outcome {
    let paths = args.selection.cases()?;
    let settings = args.options.settings()?;
    let wanted = settings.engine.filter(|&engine| engine != Engine::Interp).unwrap_or(Engine::Jit);
    let engine = ENGINES.iter().copied().find(|known| known.1 == wanted).unwrap_or(("jit", Engine::Jit));
    let (terminal, mut hooks) = (Terminal::new(), Hooks::default());
    terminal.watch(&mut hooks);
    let mut bench =
        Bench { args: &args, settings, engine, terminal, hooks, timings: Vec::new(), status: harness::Status::Pass };
    for (done, path) in paths.iter().enumerate().take_while(|_| !terminal::interrupted()) {
        bench.terminal.count(done, paths.len());
        match Case::open(path, &args.cases.roots) {
            Ok(case) => bench.case(&case)?,
            Err(error) => bench.failed(&Verdict::broken(path, &error))?,
        }
    }
    bench.terminal.clear();
    bench.conclude()?;
    Ok(super::test::status(Some(bench.status)))
}

impl Bench<'_> {
    fn case(&mut self, case: &Case) -> std::io::Result<()> {
        if case.expected_fault().is_some() {
            self.terminal.aside(|| say!("{} expects a fault, and is not timed", case.path().display()));
            return Ok(());
        }
        let builds = match case.rebuilt(&self.args.cases.replacements(), &self.settings) {
            Ok(rebuilt) => rebuilt.map_or_else(|| case.builds().to_vec(), |build| vec![build]),
            Err(error) => return self.failed(&Verdict::broken(case.path(), &error)),
        };
        builds.iter().take_while(|_| !terminal::interrupted()).try_for_each(|build| self.build(case, build))
    }

    fn build(&mut self, case: &Case, build: &Build) -> std::io::Result<()> {
        let (settings, runs) = (self.settings.clone(), self.args.runs.get());
        let time = |engine| match harness::bench(case, build, &settings, &self.hooks, engine, runs) {
            verdict if verdict.status == harness::Status::Pass => Ok(verdict),
            verdict => Err(Box::new(verdict)),
        };
        let (interp, other) = match time(Engine::Interp).and_then(|interp| Ok((interp, time(self.engine.1)?))) {
            Ok(verdicts) => verdicts,
            Err(verdict) => return self.failed(&verdict),
        };
        self.terminal.aside(|| say_lines!(interp.counts));
        let timing = Timing { title: interp.title(), interp: interp.totals, other: other.totals };
        if self.args.json {
            let mut line = describe(&interp);
            line["warp_instructions"] = json!(timing.interp.interpreted);
            for (name, totals) in [("interp", timing.interp), (self.engine.0, timing.other)] {
                line[name] = json!({
                    "kernel_seconds": totals.kernel_time.as_secs_f64(),
                    "compile_seconds": totals.compile_time.as_secs_f64(),
                    "warp_instructions_per_second": timing.rate(totals),
                });
            }
            line["speedup"] = json!(timing.speedup());
            self.terminal.aside(|| outln!("{line}"))?;
        }
        self.timings.push(timing);
        Ok(())
    }

    fn failed(&mut self, verdict: &Verdict) -> std::io::Result<()> {
        self.status = self.status.max(verdict.status);
        self.terminal.aside(|| {
            say!("{} was not timed:\n{}", verdict.title(), verdict.message);
            if self.args.json { outln!("{}", describe(verdict)) } else { Ok(()) }
        })
    }

    fn conclude(&self) -> std::io::Result<()> {
        if !self.args.json && !self.timings.is_empty() {
            let name = self.engine.0;
            let (time, rate) = (format!("{name} ms"), format!("{name} M instr/s"));
            let titles =
                ["case", "warp instructions", "interp ms", "interp M instr/s", &time, &rate, "compile ms", "speed-up"];
            out!("{}", table(&titles, 1, self.timings.iter().map(row)))?;
            let mean = self.timings.iter().map(|timing| timing.speedup().ln()).sum::<f64>() / self.timings.len() as f64;
            outln!("geometric mean of the speed-ups: {:.2}x", mean.exp())?;
        }
        let mut totals = Totals::default();
        self.timings.iter().flat_map(|timing| [timing.interp, timing.other]).for_each(|each| totals += each);
        say_lines!(report::closing(&self.settings, totals));
        Ok(())
    }
}

fn describe(verdict: &Verdict) -> Value {
    let case = verdict.case.to_string_lossy();
    json!({ "case": case, "module": verdict.module, "status": verdict.status.name(), "message": verdict.message })
}

fn row(timing: &Timing) -> Vec<String> {
    let milliseconds = |time: std::time::Duration| format!("{:.2}", time.as_secs_f64() * 1e3);
    let mut row = vec![timing.title.clone(), timing.interp.interpreted.to_string()];
    for totals in [timing.interp, timing.other] {
        row.extend([milliseconds(totals.kernel_time), format!("{:.1}", timing.rate(totals) / 1e6)]);
    }
    row.extend([milliseconds(timing.other.compile_time), format!("{:.2}x", timing.speedup())]);
    row
}
