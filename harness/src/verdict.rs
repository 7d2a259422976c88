//! Testing one case with one build.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use warplift_jit_runtime::{Fault, FaultKind, Totals};

use crate::case::{Build, Case};
use crate::error::Error;
use crate::run::{Hooks, Run, Stop};
use crate::settings::Settings;

/// More than a launch file can expect. Printing past this is dropped, so that an endless loop can't fill the memory.
const MAX_PRINTED_BYTES: usize = crate::case::MAX_BYTES as usize + 1;

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// All was as expected.
    Pass,
    /// A result was wrong, or a fault was unexpected or missing.
    Fail,
    /// The case couldn't be run.
    Error,
}

impl Status {
    /// `pass`, `fail` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
        }
    }
}

/// The result of one case with one build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The launch file.
    pub case: PathBuf,
    /// The build, as the launch file names it. It is empty if the launch file couldn't be read.
    pub module: String,
    /// How it ended.
    pub status: Status,
    /// What went wrong, or what was blessed.
    pub message: String,
    /// Launches and times.
    pub totals: Totals,
    /// The time that it took in all.
    pub elapsed: Duration,
    /// What `--stats` and `--profile` print.
    pub counts: String,
    /// What is odd in the launch file, though it can run.
    pub warnings: Vec<String>,
    /// What the checks found, and then the fault that ended the run, expected or not.
    pub faults: Vec<Fault>,
}

impl Verdict {
    /// The verdict on a launch file that can't be read.
    pub fn broken(case: impl Into<PathBuf>, error: &Error) -> Self {
        Self::new(case, String::new(), Status::Error, error.to_string())
    }

    fn new(case: impl Into<PathBuf>, module: String, status: Status, message: String) -> Self {
        let (totals, elapsed, counts, warnings, faults) = Default::default();
        Self { case: case.into(), module, status, message, totals, elapsed, counts, warnings, faults }
    }

    /// The case and its build, in words.
    pub fn title(&self) -> String {
        match self.module.as_str() {
            "" => self.case.display().to_string(),
            module => format!("{} [{module}]", self.case.display()),
        }
    }

    /// A verdict on what `judge` says is wrong. It leaves the run in its argument, to be measured.
    pub(crate) fn of<'a>(
        case: &Case,
        build: &Build,
        judge: impl FnOnce(&mut Option<Trial<'a>>) -> Result<Vec<String>, Error>,
    ) -> (Self, Option<Trial<'a>>) {
        let (started, mut trial) = (Instant::now(), None);
        let (status, message) = match judge(&mut trial) {
            Ok(complaints) if complaints.is_empty() => (Status::Pass, String::new()),
            Ok(complaints) => (Status::Fail, complaints.join("\n")),
            Err(error) => (Status::Error, error.to_string()),
        };
        let mut verdict = Self::new(case.path(), build.to_string(), status, message);
        verdict.elapsed = started.elapsed();
        if let Some(Trial { run, faults, .. }) = &trial {
            (verdict.totals, verdict.counts, verdict.faults) = (run.totals(), run.counts(), faults.clone());
            verdict.warnings = run.warnings().to_vec();
        }
        (verdict, trial)
    }
}

/// A run whose printing and faults are kept for judging.
pub(crate) struct Trial<'a> {
    pub(crate) run: Run<'a>,
    printed: Arc<Mutex<Vec<u8>>>,
    /// What the checks found, and then what ended the run.
    pub(crate) faults: Vec<Fault>,
    /// Whether the run ended before its last launch did.
    pub(crate) stopped: bool,
    /// Why the run was cut short by no fault of a kernel's.
    pub(crate) cut_short: Option<Stop>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(case: &'a Case, build: &Build, settings: &Settings, hooks: &Hooks) -> Result<Self, Error> {
        let printed = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&printed);
        let keep = move |text: &[u8]| {
            if let Ok(mut kept) = kept.lock() {
                let room = MAX_PRINTED_BYTES - kept.len();
                kept.extend_from_slice(&text[..text.len().min(room)]);
            }
        };
        let run = Run::new(case, build, settings, &Hooks { print: Some(Arc::new(keep)), ..hooks.clone() })?;
        Ok(Self { run, printed, faults: Vec::new(), stopped: false, cut_short: None })
    }

    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let ending = self.run.finish();
        self.conclude(ending)
    }

    /// Notes how the run ended, and what the checks found.
    pub(crate) fn conclude(&mut self, ending: Result<(), Stop>) -> Result<(), Error> {
        self.stopped = ending.is_err();
        match ending {
            Ok(()) => self.faults = self.run.findings()?,
            Err(Stop::Error(error)) => return Err(error),
            Err(stop) => {
                self.faults = self.run.device().take_findings();
                match stop {
                    Stop::Fault(fault) => self.faults.push(*fault),
                    stop => self.cut_short = Some(stop),
                }
            }
        }
        self.run.save_faults(&self.faults)
    }

    pub(crate) fn printed(&self) -> String {
        self.printed.lock().map(|printed| String::from_utf8_lossy(&printed).into_owned()).unwrap_or_default()
    }

    /// What is wrong with the way that the run ended.
    pub(crate) fn complaints(&self, expected: Option<FaultKind>) -> Vec<String> {
        let reports = self.faults.iter().map(Fault::to_string);
        match expected {
            _ if self.cut_short.is_some() => reports.chain(self.cut_short.iter().map(Stop::to_string)).collect(),
            None => reports.collect(),
            Some(kind) if self.faults.iter().any(|fault| fault.kind == kind) => Vec::new(),
            Some(kind) if self.faults.is_empty() => vec![format!("expected the fault `{kind}`, but there was none")],
            Some(kind) => {
                [format!("expected the fault `{kind}`, but got another")].into_iter().chain(reports).collect()
            }
        }
    }
}

/// Runs a case with one build, and compares.
pub fn test(case: &Case, build: &Build, settings: &Settings, hooks: &Hooks) -> Verdict {
    if !case.plan.expects_something() {
        let advice = "add [expect], `expect_stdout` or `expect_fault`, or record its results with `test --bless`";
        let error = Error::in_file(case.path(), format!("the case expects nothing; {advice}"));
        return Verdict { module: build.to_string(), ..Verdict::broken(case.path(), &error) };
    }
    judge(case, build, settings, hooks)
}

/// As [`test`], but a case that expects nothing passes if it runs.
pub(crate) fn judge(case: &Case, build: &Build, settings: &Settings, hooks: &Hooks) -> Verdict {
    let plan = &case.plan;
    let judge = |slot: &mut Option<_>| {
        let trial = slot.insert(Trial::new(case, build, settings, hooks)?);
        let expectations: Vec<_> =
            trial.run.expected().map(|it| trial.run.expectation(it)).collect::<Result<_, _>>()?;
        trial.finish()?;
        let mut complaints = trial.complaints(plan.expect_fault);
        if complaints.is_empty() {
            for expectation in &expectations {
                complaints.extend(trial.run.shortfall(expectation)?);
            }
            complaints.extend(plan.expect_stdout.as_ref().and_then(|text| text_difference(text, &trial.printed())));
        }
        if !complaints.is_empty() && plan.expect_stdout.is_none() {
            complaints.extend(last_lines(&trial.printed()));
        }
        Ok(complaints)
    };
    Verdict::of(case, build, judge).0
}

/// The most of a printed line that a report quotes, in characters.
const QUOTED: usize = 200;

/// How what the kernels printed differs from what was expected, if it does.
pub(crate) fn text_difference(expected: &str, actual: &str) -> Option<String> {
    let (number, expected, actual) = first_different_line(expected, actual)?;
    Some(format!("the printed text differs at line {number}: expected {expected}, got {actual}"))
}

/// The number of the first line that differs, and that line of each text in quotes.
pub(crate) fn first_different_line(expected: &str, actual: &str) -> Option<(u64, String, String)> {
    let (mut wanted, mut found) = (expected.split_inclusive('\n'), actual.split_inclusive('\n'));
    let pairs = std::iter::from_fn(|| Some((wanted.next(), found.next())).filter(|pair| *pair != (None, None)));
    let (number, (wanted, found)) = (1u64..).zip(pairs).find(|(_, (wanted, found))| wanted != found)?;
    let quote = |line: Option<&str>| match line {
        Some(line) => format!("{:?}", &line[..line.floor_char_boundary(QUOTED)]),
        None => "no more".to_owned(),
    };
    Some((number, quote(wanted), quote(found)))
}

fn last_lines(printed: &str) -> Option<String> {
    const LINES: usize = 20;
    let lines =
        printed.lines().rev().take(LINES).map(|line| format!("\n  {}", &line[..line.floor_char_boundary(QUOTED)]));
    let text = lines.reduce(|later, earlier| earlier + &later)?;
    Some(format!("the last that the kernels printed:{text}"))
}
