//! Running a launch on both engines, and reporting the first difference.

use super::Device;
use crate::memory::{Difference, Snapshot};
use crate::run::lock;
use crate::{Engine, Error, Fault, FaultKind, Kernel, Launch, Options, Result};
use std::sync::Mutex;

/// How a launch went on one engine, apart from what it left in memory.
struct Trial {
    outcome: Result<()>,
    printed: Vec<u8>,
}

impl Trial {
    /// Whether it came to an end of its own, which the other engine should come to as well.
    fn is_conclusive(&self) -> bool {
        match &self.outcome {
            Err(Error::Fault(fault)) => !matches!(fault.kind, FaultKind::Timeout | FaultKind::Interrupted),
            outcome => outcome.is_ok(),
        }
    }

    fn ending(&self) -> String {
        match &self.outcome {
            Err(Error::Fault(fault)) => match &fault.site {
                Some(site) => format!("stops with `{}` in {site}", fault.kind),
                None => format!("stops with `{}`", fault.kind),
            },
            _ => "finishes".to_owned(),
        }
    }
}

impl Device {
    /// Runs generated code, then the interpreter from the same state. What stays is the interpreter's work.
    pub(super) fn launch_on_both(&mut self, kernel: &Kernel, launch: &Launch) -> Result<()> {
        // It may make the heap, which must be in the snapshot.
        self.prepare(kernel)?;
        let mut snapshot = Snapshot::of(&self.memory);
        let heap = self.heap.as_ref().map(|heap| lock(heap).clone());
        let mut kept = self.trial(Engine::Jit, kernel, launch);
        if kept.is_conclusive() {
            snapshot.exchange(&mut self.memory);
            self.heap = heap.map(Mutex::new);
            // A kernel can read the number of its launch.
            self.totals.launches -= 1;
            let compiled = std::mem::replace(&mut kept, self.trial(Engine::Interp, kernel, launch));
            if let Some(how) = kept.is_conclusive().then(|| self.difference(&kept, &compiled, &snapshot)).flatten() {
                let message = format!("in launch {}, {how}; this is a bug in Warplift", self.totals.launches);
                let fault = Fault::new(FaultKind::EnginesDiffer, &kernel.info().display_name(), message);
                self.findings_mut().add_result(fault, Default::default());
            }
        }
        match &self.options.print {
            Some(print) if !kept.printed.is_empty() => print(&kept.printed),
            _ => self.output.extend(kept.printed),
        }
        kept.outcome
    }

    /// One thread, with shared and local memory fresh, makes even a racy kernel repeat.
    fn trial(&mut self, engine: Engine, kernel: &Kernel, launch: &Launch) -> Trial {
        let options = Options { engine, threads: 1, print: None, ..self.options.clone() };
        let (options, output) = (std::mem::replace(&mut self.options, options), std::mem::take(&mut self.output));
        self.reusable = Default::default();
        let outcome = self.launch_once(kernel, launch);
        self.options = options;
        Trial { outcome, printed: std::mem::replace(&mut self.output, output) }
    }

    /// `snapshot` holds what generated code left in memory.
    fn difference(&self, interpreted: &Trial, compiled: &Trial, snapshot: &Snapshot) -> Option<String> {
        let (ours, theirs) = (interpreted.ending(), compiled.ending());
        if ours != theirs {
            return Some(format!("the interpreter {ours}, but generated code {theirs}"));
        }
        // After a fault, the engines may have got different distances with the instructions before it.
        if let Some(difference) = interpreted.outcome.is_ok().then(|| snapshot.difference(&self.memory)).flatten() {
            let Difference { address, then, now, words } = difference;
            let place = self.memory.position(address);
            return Some(format!(
                "the interpreter leaves {now:#010x} at {place}, but generated code leaves {then:#010x} (words that differ: {words})"
            ));
        }
        let [ours, theirs] = [interpreted, compiled].map(|trial| String::from_utf8_lossy(&trial.printed));
        let [ours_lines, theirs_lines] = [&ours, &theirs].map(|text| text.split_inclusive('\n').chain([""]));
        let (ours, theirs) = ours_lines.zip(theirs_lines).find(|(ours, theirs)| ours != theirs)?;
        Some(format!("the interpreter prints {ours:?}, but generated code prints {theirs:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Profile;

    #[test]
    fn a_difference_in_memory_in_printing_or_in_the_ending_is_described() {
        let mut device = Device::new(Profile::default_for(20), Options::default()).unwrap();
        let buffer = device.upload(&[5u32; 40_000]).unwrap();
        device.set_name(buffer, "x");
        let printing = |text: &str| Trial { outcome: Ok(()), printed: text.into() };

        let mut snapshot = Snapshot::of(&device.memory);
        device.write(buffer + 80_000, &[9, 0, 0, 0, 8]).unwrap();
        snapshot.exchange(&mut device.memory);
        assert_eq!(device.download::<u32>(buffer + 80_000, 2).unwrap(), [5, 5]);
        assert_eq!(
            device.difference(&printing(""), &printing(""), &snapshot).unwrap(),
            "the interpreter leaves 0x00000005 at byte 80000 of buffer `x`, but generated code leaves 0x00000009 \
             (words that differ: 2)"
        );

        let snapshot = Snapshot::of(&device.memory);
        assert_eq!(device.difference(&printing("a\n"), &printing("a\n"), &snapshot), None);
        assert_eq!(
            device.difference(&printing("a\nb\n"), &printing("a\n"), &snapshot).unwrap(),
            r#"the interpreter prints "b\n", but generated code prints """#
        );
        let trapped =
            Trial { outcome: Err(Fault::new(FaultKind::Trap, "k", String::new()).into()), printed: Vec::new() };
        assert_eq!(
            device.difference(&printing(""), &trapped, &snapshot).unwrap(),
            "the interpreter finishes, but generated code stops with `trap`"
        );
    }
}
