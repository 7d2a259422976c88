//! Runs a launch file under the debugger.

use warplift_driver::debug::Debugger;
pub use warplift_driver::debug::Summary;

use crate::case::{Build, Case};
use crate::error::Error;
use crate::run::{Hooks, Run, Stop};
use crate::settings::Settings;

/// Runs a launch file under the debugger, until the user quits or the script ends.
pub fn debug(case: &Case, build: &Build, settings: &Settings, hooks: &Hooks) -> Result<Summary, Error> {
    let mut settings = settings.clone();
    settings.debug = true;
    let mut debugger = Debugger::restartable(hooks.interrupt.clone());
    loop {
        let mut run = Run::new(case, build, &settings, hooks)?;
        let types = run.results()?.into_iter().map(|(name, view)| (name.to_owned(), view.layout.element));
        debugger.set_types(types.collect());
        if let Err(Stop::Error(error)) = run.debug(&mut debugger) {
            return Err(error);
        }
        if !debugger.is_leaving() {
            let findings = run.findings()?;
            debugger.end_run(&mut run.device(), &findings);
        }
        if let Some(summary) = debugger.conclude() {
            run.save_faults(&summary.faults)?;
            return Ok(Summary { counts: run.counts(), totals: run.totals(), ..summary });
        }
    }
}
