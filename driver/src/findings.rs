//! Faults and the checks' findings, as JSON and over a whole run.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};

use serde_json::{Value, json};
use warplift_jit_runtime::{Fault, FaultKind, Site};

use crate::settings::Settings;

/// The findings that the user has been told of, so that a later launch doesn't repeat them.
#[derive(Default)]
pub(crate) struct Told(BTreeSet<(FaultKind, String, String)>);

impl Told {
    pub(crate) const fn new() -> Self {
        Self(BTreeSet::new())
    }

    /// Whether it is at none of the places of an earlier one of its kind. Either way, it counts as told.
    pub(crate) fn is_news(&mut self, finding: &Fault) -> bool {
        let places: Vec<String> = match (finding.kind, &finding.related) {
            // All that follows from one bad read is one mistake.
            (FaultKind::Uninitialized, Some((_, read))) => vec![read.place()],
            (FaultKind::EnginesDiffer, _) => vec![String::new()],
            _ => finding.sites().map(Site::place).collect(),
        };
        let keys: Vec<_> = places.into_iter().map(|place| (finding.kind, finding.kernel.clone(), place)).collect();
        let is_news = !keys.iter().any(|key| self.0.contains(key));
        self.0.extend(keys);
        is_news
    }
}

/// A fault as an object of JSON.
pub fn json(fault: &Fault) -> Value {
    json!({
        "kind": fault.kind.name(),
        "kernel": fault.kernel,
        "message": fault.message,
        "count": fault.count,
        "site": fault.site,
        "related": fault.related.as_ref().map(|(_, site)| site),
        "also": fault.also,
        "variable": fault.variable,
        "allocated_by": fault.allocated_by,
    })
}

/// Adds a line for each to the file that `--findings` names, if it names one.
pub fn save<'a>(settings: &Settings, faults: impl IntoIterator<Item = &'a Fault>) -> io::Result<()> {
    let Some(path) = &settings.findings else { return Ok(()) };
    // One write, so that lines from several processes don't mix.
    let lines: String = faults.into_iter().map(|fault| format!("{}\n", json(fault))).collect();
    let written = match path.to_str() {
        Some("-") => io::stdout().write_all(lines.as_bytes()),
        _ => File::options().create(true).append(true).open(path).and_then(|mut it| it.write_all(lines.as_bytes())),
    };
    written.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}
