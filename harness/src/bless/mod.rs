//! `test --bless`: recording results as the expected values.
//!
//! The first build gives the values, and the others must agree with it. Only then is anything written, and only what
//! no longer passes is touched.

mod edit;
mod users;
mod write;

use std::sync::Mutex;

pub(crate) use users::Users;

use crate::array::Chunks;
use crate::array::compare::Tolerance;
use crate::case::contents::Origin;
use crate::case::{Build, Case, Expect};
use crate::error::{At, Error, List};
use crate::run::Hooks;
use crate::run::expect::difference;
use crate::run::memory::View;
use crate::settings::Settings;
use crate::verdict::{Status, Trial, Verdict, text_difference};

/// A buffer or a symbol whose expected value is to be recorded.
struct Record<'a> {
    name: &'a At<String>,
    /// Its entry under `[expect]`, if it has one yet.
    entry: Option<&'a Expect>,
    /// Whether a digest will do, as for an input that the kernels left alone.
    digest: bool,
}

impl Record<'_> {
    fn view<'t>(&self, trial: &'t Trial<'_>) -> Result<View<'t>, Error> {
        let run = &trial.run;
        Ok(run.view(self.entry.map_or_else(|| run.region(self.name), |entry| run.expected_region(entry))?))
    }
}

/// What differs from the launch file as it stands.
#[derive(Default)]
struct Blessing<'a> {
    records: Vec<Record<'a>>,
    /// The entries that pass already.
    kept: Vec<&'a Expect>,
    printed: Option<String>,
}

/// Cases may share an archive, so each holds `users` while it writes.
pub(crate) fn bless(
    case: &Case,
    builds: &[Build],
    settings: &Settings,
    hooks: &Hooks,
    users: &Mutex<Users>,
) -> Vec<Verdict> {
    let run = |build, slot: &mut Option<_>| {
        let trial: &mut Trial<'_> = slot.insert(Trial::new(case, build, settings, hooks)?);
        trial.finish()?;
        Ok(trial.complaints(None))
    };
    let (mut verdict, first) = Verdict::of(case, &builds[0], |slot| run(&builds[0], slot));
    let planned =
        first.filter(|_| verdict.status == Status::Pass).map(|first| Ok((Blessing::new(case, &first)?, first)));
    // With nothing to compare them with, the other builds still get a verdict on whether they run.
    let give_up = |verdict| {
        let others = builds[1..].iter().map(|build| Verdict::of(case, build, |slot| run(build, slot)).0);
        std::iter::once(verdict).chain(others).collect()
    };
    let (blessing, first) = match planned {
        Some(Ok(planned)) => planned,
        Some(Err(error)) => return give_up(failed(verdict, &error)),
        None => {
            verdict.message += "\nnothing was blessed";
            return give_up(verdict);
        }
    };
    let mut verdicts = vec![verdict];
    for build in &builds[1..] {
        let judge = |slot: &mut Option<_>| match (run(build, slot)?, &*slot) {
            (complaints, Some(other)) if complaints.is_empty() => blessing.disagreements(case, &first, other),
            (complaints, _) => Ok(complaints),
        };
        let mut verdict = Verdict::of(case, build, judge).0;
        if verdict.status == Status::Fail {
            verdict.message +=
                &format!("\nnothing was blessed, since every build must pass with the results of {}", builds[0]);
        }
        verdicts.push(verdict);
    }
    if verdicts.iter().all(|verdict| verdict.status == Status::Pass) {
        match write::write(case, &first, &blessing, &mut warplift_driver::lock(users)) {
            Ok(()) => verdicts[0].message = blessing.summary(),
            Err(error) => verdicts[0] = failed(verdicts[0].clone(), &error),
        }
    }
    verdicts
}

fn failed(verdict: Verdict, error: &Error) -> Verdict {
    Verdict { status: Status::Error, message: error.to_string(), ..verdict }
}

impl<'a> Blessing<'a> {
    fn new(case: &'a Case, trial: &Trial<'a>) -> Result<Self, Error> {
        let (plan, run, printed) = (&case.plan, &trial.run, trial.printed());
        let mut blessing = Self::default();
        for entry in run.expected() {
            run.expected_region(entry)?;
            // An expected file that is missing or damaged is recorded afresh, like a wrong one.
            match run.expectation(entry).and_then(|expectation| run.shortfall(&expectation)) {
                Ok(None) => blessing.kept.push(entry),
                _ => blessing.records.push(Record {
                    name: &entry.contents.name,
                    entry: Some(entry),
                    digest: entry.sha256.is_some(),
                }),
            }
        }
        if !plan.expects_something() {
            for contents in plan.buffers.iter().map(|buffer| &buffer.contents) {
                let first = contents.resolve(&case.files, None, None).map_err(|problem| case.locate(problem))?;
                let change = difference(&first, &run.view(run.region(&contents.name)?), Tolerance::default());
                let is_input = change.map_err(Error::new)?.is_none() && !matches!(contents.origin, Origin::Unsaid);
                blessing.records.push(Record { name: &contents.name, entry: None, digest: is_input });
            }
        }
        let stale = match &plan.expect_stdout {
            Some(expected) => *expected != printed,
            None => !plan.expects_something() && (!printed.is_empty() || plan.buffers.is_empty()),
        };
        blessing.printed = stale.then_some(printed);
        Ok(blessing)
    }

    /// How another build would fail once the first one's results were recorded.
    fn disagreements(&self, case: &'a Case, first: &Trial<'a>, other: &Trial<'a>) -> Result<Vec<String>, Error> {
        let mut complaints = Vec::new();
        for entry in &self.kept {
            complaints.extend(other.run.shortfall(&other.run.expectation(entry)?)?);
        }
        for record in &self.records {
            let (expected, actual) = (record.view(first)?, record.view(other)?);
            let tolerance = case.tolerance(&record.name.value);
            let mut found = difference(&expected, &actual, tolerance).map_err(Error::new)?;
            if found.is_none()
                && record.digest
                && expected.sha256().map_err(Error::new)? != actual.sha256().map_err(Error::new)?
            {
                found = Some("the bits of a NaN differ, and so does the sha256".to_owned());
            }
            complaints.extend(found.map(|found| format!("`{}`: {found}", record.name.value)));
        }
        let printed = self.printed.as_ref().or(case.plan.expect_stdout.as_ref());
        complaints.extend(printed.and_then(|printed| text_difference(printed, &other.printed())));
        Ok(complaints)
    }

    fn summary(&self) -> String {
        let names = self.records.iter().map(|record| record.name.value.as_str());
        let names: Vec<_> = names.chain(self.printed.as_ref().map(|_| "expect_stdout")).collect();
        if names.is_empty() { String::new() } else { format!("blessed {}", List(&names)) }
    }
}
