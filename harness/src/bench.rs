//! Timing a case.

use warplift_jit_runtime::{Checks, Engine};

use crate::case::{Build, Case};
use crate::run::Hooks;
use crate::settings::Settings;
use crate::verdict::{Status, Verdict, judge};

/// Runs a case `runs` times on one engine, and gives the run that spent least time in kernels, or one that failed.
///
/// Each run compiles afresh, and has its results compared if the case expects any. A launch file's checks would keep
/// the JIT from running, so they are left out.
pub fn bench(case: &Case, build: &Build, settings: &Settings, hooks: &Hooks, engine: Engine, runs: usize) -> Verdict {
    let checks = Some(settings.checks.unwrap_or(Checks::NONE));
    let mut settings = settings.clone();
    (settings.engine, settings.checks, settings.no_cache) = (Some(engine), checks, true);
    settings.compare_engines = false;
    let mut best = judge(case, build, &settings, hooks);
    for _ in 1..runs {
        if best.status != Status::Pass {
            break;
        }
        let next = judge(case, build, &settings, hooks);
        if next.status != Status::Pass || next.totals.kernel_time < best.totals.kernel_time {
            best = next;
        }
    }
    best
}
