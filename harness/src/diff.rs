//! Whether two builds of a kernel give the same results.

use std::collections::HashMap;
use std::time::Duration;

use warplift_jit_runtime::{Engine, Totals};
use warplift_loader::names;

use crate::array::compare::{Mismatch, Tolerance, compare};
use crate::case::{Build, Case};
use crate::error::Error;
use crate::run::memory::View;
use crate::run::{Hooks, Stop};
use crate::settings::Settings;
use crate::verdict::{Trial, first_different_line};

/// How two builds compare on one case.
#[derive(Debug)]
#[non_exhaustive]
pub struct Diff {
    /// Each way in which the results differ. With none, the builds agree.
    pub differences: Vec<String>,
    /// The first launch after which the results differ, and how.
    pub origin: Option<String>,
    /// Each buffer that differs by no more than its tolerance under `[expect]`.
    pub tolerated: Vec<String>,
    /// The fault that both builds end in, if they do.
    pub shared_fault: Option<String>,
    /// Each kernel's instruction counts, in the order of first launch.
    pub kernels: Vec<KernelCounts>,
    /// What `--stats` and `--profile` print for each build.
    pub counts: [String; 2],
    /// Each build's launches and times.
    pub totals: [warplift_jit_runtime::Totals; 2],
}

/// One kernel in both builds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KernelCounts {
    /// Its name.
    pub name: String,
    /// Bytes of machine code.
    pub code_bytes: [u64; 2],
    /// Registers for each thread.
    pub registers: [u64; 2],
    /// Instructions executed by warps, over all its launches. Only the interpreter counts them.
    pub executed: Option<[u64; 2]>,
    /// The time that the card would take for all its launches, if that is estimated.
    pub estimated: Option<[Duration; 2]>,
}

/// Runs a case with two builds. With `exact`, the tolerances under `[expect]` don't apply.
pub fn diff(case: &Case, builds: [&Build; 2], settings: &Settings, hooks: &Hooks, exact: bool) -> Result<Diff, Stop> {
    let mut settings = settings.clone();
    settings.engine.get_or_insert(Engine::Interp);
    let start = |side: usize| Trial::new(case, builds[side], &settings, hooks).map_err(Stop::Error);
    let comparer = Comparer { case, builds, exact };
    let mut trials = [start(0)?, start(1)?];
    trials[0]
        .run
        .expected()
        .try_for_each(|entry| trials[0].run.expected_region(entry).map(drop))
        .map_err(Stop::Error)?;
    let kernels = run_counting(&mut trials, settings.engine == Some(Engine::Interp))?;
    let mut diff = Diff {
        differences: Vec::new(),
        origin: None,
        tolerated: Vec::new(),
        shared_fault: None,
        kernels,
        counts: trials.each_ref().map(|trial| trial.run.counts()),
        totals: trials.each_ref().map(|trial| trial.run.totals()),
    };
    comparer.endings(&trials, &mut diff);
    // What a launch leaves behind when it faults depends on the order in which blocks ran.
    if trials.iter().all(|trial| !trial.stopped) {
        let arrays = comparer.arrays(&trials, Some(&mut diff.tolerated)).map_err(Stop::Error)?;
        drop(trials);
        if !arrays.is_empty() && diff.totals.iter().any(|totals| totals.launches > 1) {
            diff.origin = comparer.origin([start(0)?, start(1)?])?;
        }
        diff.differences.extend(arrays);
    }
    Ok(diff)
}

fn run_counting(trials: &mut [Trial<'_>; 2], counted: bool) -> Result<Vec<KernelCounts>, Stop> {
    let (mut kernels, mut positions) = (Vec::new(), HashMap::new());
    for (side, trial) in trials.iter_mut().enumerate() {
        let mut before = Totals::default();
        let ending = loop {
            let (kernel, name) = match trial.run.step() {
                Ok(Some(launched)) => launched,
                ending => break ending.map(drop),
            };
            let position = *positions.entry(name.value.clone()).or_insert_with(|| {
                kernels.push(KernelCounts {
                    name: name.value,
                    executed: counted.then_some([0; 2]),
                    ..Default::default()
                });
                kernels.len() - 1
            });
            let (counts, after) = (&mut kernels[position], trial.run.totals());
            counts.code_bytes[side] = kernel.info().code.bytes.len() as u64;
            counts.registers[side] = kernel.info().registers.into();
            counts.executed.iter_mut().for_each(|executed| executed[side] += after.interpreted - before.interpreted);
            if after.estimated_kernel_time > before.estimated_kernel_time {
                counts.estimated.get_or_insert_default()[side] +=
                    after.estimated_kernel_time - before.estimated_kernel_time;
            }
            before = after;
        };
        trial.conclude(ending).map_err(Stop::Error)?;
        trial.cut_short.take().map_or(Ok(()), Err)?;
    }
    Ok(kernels)
}

struct Comparer<'a> {
    case: &'a Case,
    builds: [&'a Build; 2],
    exact: bool,
}

impl Comparer<'_> {
    /// Compares faults and printed text.
    fn endings(&self, trials: &[Trial<'_>; 2], diff: &mut Diff) {
        let kinds = trials
            .each_ref()
            .map(|trial| trial.faults.iter().map(|it| it.kind).collect::<std::collections::BTreeSet<_>>());
        if kinds[0] == kinds[1] {
            diff.shared_fault = trials[0].faults.last().map(ToString::to_string);
        } else {
            diff.differences.extend(trials.iter().zip(self.builds).map(|(trial, build)| match &trial.faults[..] {
                [] => format!("{build} runs with no fault"),
                faults => faults.iter().fold(format!("{build} faults:"), |text, fault| format!("{text}\n{fault}")),
            }));
        }
        if let Some((line, a, b)) = first_different_line(&trials[0].printed(), &trials[1].printed()) {
            diff.differences.push(format!("the printed text differs at line {line}: {}", self.both(&a, &b)));
        }
    }

    fn both(&self, a: &str, b: &str) -> String {
        format!("{a} from {}, {b} from {}", self.builds[0], self.builds[1])
    }

    /// How each buffer and symbol differs.
    fn arrays(&self, trials: &[Trial<'_>; 2], mut tolerated: Option<&mut Vec<String>>) -> Result<Vec<String>, Error> {
        let (mut differences, theirs) = (Vec::new(), trials[1].run.state()?);
        for (name, a) in trials[0].run.state()? {
            let Some((_, b)) = theirs
                .iter()
                .find(|other| other.0 == name)
                .or_else(|| theirs.iter().find(|other| names::fits(name, other.0)))
            else {
                continue;
            };
            if a.layout != b.layout {
                differences.push(format!("`{name}`: {}", self.both(&a.layout.to_string(), &b.layout.to_string())));
                continue;
            }
            let Some(strict) = mismatch(&a, b, Tolerance::default())? else { continue };
            let tolerance = if self.exact { Tolerance::default() } else { self.case.tolerance(name) };
            match if tolerance.is_exact() { Ok(Some(strict)) } else { mismatch(&a, b, tolerance) }? {
                Some(found) => differences.push(self.describe(name, &found)),
                None => tolerated.iter_mut().for_each(|list| list.push(self.describe(name, &strict))),
            }
        }
        Ok(differences)
    }

    fn describe(&self, name: &str, found: &Mismatch) -> String {
        let values = self.both(&found.show(found.first.expected), &found.show(found.first.actual));
        format!("`{name}`: {}", found.describe(&values))
    }

    /// Runs both builds a launch at a time, until their results part.
    fn origin(&self, mut trials: [Trial<'_>; 2]) -> Result<Option<String>, Stop> {
        for number in 1u64.. {
            let (Some((_, name)), Some(_)) = (trials[0].run.step()?, trials[1].run.step()?) else { break };
            if let Some(first) = self.arrays(&trials, None).map_err(Stop::Error)?.first() {
                let (kernel, line) = (name.value, name.place.line(&self.case.text));
                return Ok(Some(format!(
                    "they first differ after launch {number} (`{kernel}`, line {line}), in {first}"
                )));
            }
        }
        Ok(None)
    }
}

fn mismatch(a: &View<'_>, b: &View<'_>, tolerance: Tolerance) -> Result<Option<Mismatch>, Error> {
    compare(a.layout.element, a, &|offset, bytes| b.read(offset, bytes), tolerance).map_err(Error::new)
}
