//! Collects what the checks find, folding repeats.

use crate::state::Context;
use crate::{Fault, FaultKind, Site};
use ahash::AHashMap;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use warplift_translator::ir::{LANES, Pc};

/// A device's findings, by kernel, kind and the addresses of their instructions.
#[derive(Debug, Default)]
pub(crate) struct Findings(BTreeMap<(String, FaultKind, [Option<u32>; 2]), Fault>);

impl Findings {
    pub fn add(&mut self, fault: Fault) {
        let (here, there) = (fault.site.as_ref(), fault.related.as_ref().map(|(_, site)| site));
        let [here, there] = [here, there].map(|site| site.map(|site| site.address));
        let places = match fault.kind {
            // All that follows from one bad read is one bug, and so is a race whichever side goes first.
            FaultKind::Uninitialized => [there, None],
            _ => [here.max(there), here.min(there)],
        };
        let key = (fault.kernel.clone(), fault.kind, places);
        let order = |fault: &Fault| fault.site.as_ref().map(|site| [2, 1, 0].map(|axis| site.block[axis]));
        let folded = match self.0.remove(&key) {
            Some(old) if order(&old) <= order(&fault) => Fault { count: old.count + fault.count, ..old },
            Some(old) => Fault { count: old.count + fault.count, ..fault },
            None => fault,
        };
        self.0.insert(key, folded);
    }

    pub fn take(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.0).into_values().collect()
    }
}

/// One thread at an instruction, in the block at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Who {
    pub pc: Pc,
    pub thread: u32,
}

impl Who {
    /// The lowest of some lanes.
    pub fn first(pc: Pc, warp: u32, lanes: u32) -> Who {
        Who { pc, thread: warp * LANES as u32 + lanes.trailing_zeros() % LANES as u32 }
    }
}

/// A finding's words, and the other place that has to do with it.
pub(super) type Details = (String, Option<(String, Site)>);

/// One observer's findings, which join the device's when it is dropped.
pub(super) struct Reporter<'a> {
    context: &'a Context<'a>,
    shared: &'a Mutex<Findings>,
    pub block: [u32; 3],
    /// Where each finding is in `found`.
    known: AHashMap<(FaultKind, Pc, u32), usize>,
    found: Vec<Fault>,
    /// How many of those [`Reporter::news`] has given.
    told: usize,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a Context<'a>, shared: &'a Mutex<Findings>) -> Reporter<'a> {
        Reporter { context, shared, block: [0; 3], known: AHashMap::new(), found: Vec::new(), told: 0 }
    }

    pub fn news(&mut self) -> &[Fault] {
        &self.found[std::mem::replace(&mut self.told, self.found.len())..]
    }

    pub fn site(&self, who: Who) -> Site {
        self.context.site(self.block, who.thread, who.pc)
    }

    /// Counts something that `count` threads did. `variant` tells apart findings at one instruction, and
    /// `details` is called only for the first of each.
    #[cold]
    pub fn report(
        &mut self,
        kind: FaultKind,
        who: Who,
        variant: u32,
        count: u32,
        details: impl FnOnce(&Self) -> Details,
    ) {
        if let Some(&index) = self.known.get(&(kind, who.pc, variant)) {
            self.found[index].count += u64::from(count);
            return;
        }
        let (message, related) = details(self);
        let fault = Fault::new(kind, &self.context.prepared.name, message);
        self.known.insert((kind, who.pc, variant), self.found.len());
        self.found.push(Fault { site: Some(self.site(who)), related, count: count.into(), ..fault });
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        for fault in self.found.drain(..) {
            self.shared.lock().unwrap_or_else(PoisonError::into_inner).add(fault);
        }
    }
}
