//! Collects what the checks find, and folds all that comes of one mistake into one report.

use crate::fault::Subject;
use crate::state::{Context, describe_place};
use crate::{CallSite, Fault, FaultKind, Site};
use ahash::AHashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use warplift_loader::names;
use warplift_translator::ir::{LANES, Pc, Space};

/// Something that two findings of one kind, in one kernel, have in common if they are the same mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Clue {
    /// A source line or, with none, an instruction, and the space that it touches.
    Line(String, Space),
    /// What was read at this line decided whether it happened, or where. So it follows from a race there.
    Steered(String),
    /// One more barrier, after the given one and somewhere between two instructions, would have ordered them.
    Gap { space: Space, barrier: Pc, between: Range<Pc> },
    /// A warp was divided at a barrier, and would have come together again at this instruction.
    Join(Pc),
    /// The same end of a variable or a buffer was overrun.
    End { subject: Subject, is_far: bool },
    /// The same thread was the first to overrun something, as when it lacks a test of its index.
    Stray { block: [u32; 3], thread: u32, space: Space, is_far: bool },
    /// The same variable or buffer was never written.
    Unwritten(Subject),
    /// There can be only one of its kind in a kernel.
    Kernel,
}

impl Clue {
    pub fn line(site: &Site, space: Space) -> Clue {
        Clue::Line(site.place(), space)
    }

    fn fits(&self, other: &Clue) -> bool {
        match (self, other) {
            (
                Clue::Gap { space, barrier, between },
                Clue::Gap { space: its_space, barrier: its_barrier, between: its },
            ) => (space, barrier) == (its_space, its_barrier) && between.start < its.end && its.start < between.end,
            (Clue::Steered(read), clue) | (clue, Clue::Steered(read)) => {
                matches!(clue, Clue::Line(line, _) if line == read)
            }
            _ => self == other,
        }
    }
}

#[derive(Debug)]
struct Finding {
    fault: Fault,
    clues: Vec<Clue>,
}

impl Finding {
    fn is_same_mistake(&self, other: &Finding) -> bool {
        (self.fault.kind, &self.fault.kernel) == (other.fault.kind, &other.fault.kernel)
            && self.clues.iter().any(|clue| other.clues.iter().any(|its| clue.fits(its)))
    }

    fn follows_from(&self, other: &Finding) -> bool {
        let mut steered = self.clues.iter().filter(|clue| matches!(clue, Clue::Steered(_)));
        steered.any(|clue| other.clues.iter().any(|its| clue.fits(its)))
    }

    /// The cause speaks for both, or else the one from the lowest block, so that the report depends little on timing.
    fn folded_with(self, newer: Finding) -> Finding {
        let order = |it: &Finding, other: &Finding| {
            (it.follows_from(other), it.fault.site.as_ref().map(|site| [2, 1, 0].map(|axis| site.block[axis])))
        };
        let (mut first, second) =
            if order(&self, &newer) <= order(&newer, &self) { (self, newer) } else { (newer, self) };
        first.fault.count += second.fault.count;
        for site in second.fault.sites() {
            if first.fault.sites().all(|known| known.place() != site.place()) {
                first.fault.also.push(site.clone());
            }
        }
        first.fault.also.sort_by_key(|site| site.address);
        for clue in second.clues {
            if !first.clues.contains(&clue) {
                first.clues.push(clue);
            }
        }
        first
    }
}

/// Something that lets a read come before the write that it was meant to follow.
#[derive(Debug, PartialEq, Eq)]
enum Disorder {
    Race { kernel: String, place: String },
    Barrier { kernel: String },
}

impl Disorder {
    fn of(fault: &Fault) -> Vec<Disorder> {
        let kernel = || fault.kernel.clone();
        match fault.kind {
            FaultKind::Race => {
                fault.sites().map(|site| Disorder::Race { kernel: kernel(), place: site.place() }).collect()
            }
            FaultKind::DivergentBarrier => vec![Disorder::Barrier { kernel: kernel() }],
            _ => Vec::new(),
        }
    }

    /// Whether a value that was never written comes of this. A later kernel may be the one that stored it.
    fn explains(&self, fault: &Fault) -> bool {
        let Some((_, read)) = fault.related.as_ref().filter(|_| fault.kind == FaultKind::Uninitialized) else {
            return false;
        };
        match self {
            Disorder::Race { kernel, place } => {
                *place == read.place() && (read.source.is_some() || *kernel == fault.kernel)
            }
            Disorder::Barrier { kernel } => *kernel == fault.kernel,
        }
    }
}

/// A device's findings.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    found: Vec<Finding>,
    /// The places of the races so far, and the kernels whose barriers went wrong. They outlast [`Findings::take`].
    disorder: Vec<Disorder>,
    /// The host call that made each buffer, by its address. It outlasts the buffer, for a use after free.
    pub makers: AHashMap<u64, CallSite>,
}

impl Findings {
    fn add(&mut self, mut fault: Fault, subject: Subject, clues: Vec<Clue>) {
        fault.allocated_by = subject.buffer.and_then(|address| self.makers.get(&address).cloned());
        fault.variable = subject.name;
        for disorder in Disorder::of(&fault) {
            if !self.disorder.contains(&disorder) {
                self.disorder.push(disorder);
            }
        }
        let mut finding = Finding { fault, clues };
        while let Some(index) = self.found.iter().position(|old| old.is_same_mistake(&finding)) {
            finding = self.found.remove(index).folded_with(finding);
        }
        self.found.push(finding);
    }

    /// Adds what is wrong with a result. If that is a value that was never written, it was read from `subject`.
    pub fn add_result(&mut self, fault: Fault, subject: Subject) {
        let clues =
            fault.related.as_ref().map_or_else(|| vec![Clue::Kernel], |(_, read)| unwritten_clues(read, &subject));
        self.add(fault, subject, clues);
    }

    pub fn take(&mut self) -> Vec<Fault> {
        let mut faults: Vec<Fault> = self.found.drain(..).map(|finding| finding.fault).collect();
        faults.retain(|fault| !self.disorder.iter().any(|disorder| disorder.explains(fault)));
        faults.sort_by_cached_key(|it| (it.kernel.clone(), it.kind, it.sites().map(|site| site.address).max()));
        faults
    }
}

/// All that follows from one bad read is one mistake, and so are all the bad reads of one variable.
pub(super) fn unwritten_clues(read: &Site, subject: &Subject) -> Vec<Clue> {
    let variable = (*subject != Subject::default()).then(|| Clue::Unwritten(subject.clone()));
    variable.into_iter().chain([Clue::line(read, Space::Generic)]).collect()
}

/// One thread at an instruction.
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

/// What there is to say of a finding.
#[derive(Default)]
pub(super) struct Details {
    pub message: String,
    /// The other place that has to do with it.
    pub related: Option<(String, Site)>,
    pub subject: Subject,
    pub clues: Vec<Clue>,
    /// The block that did it, if that may not be the one at hand.
    pub block: Option<[u32; 3]>,
}

/// One observer's findings, which join the device's when it is dropped.
pub(super) struct Reporter<'a> {
    context: &'a Context<'a>,
    shared: &'a Mutex<Findings>,
    pub block: [u32; 3],
    /// Whether the block's barriers have gone wrong. Any race from then on comes of that.
    pub is_out_of_step: bool,
    /// Where each finding is in `found`.
    known: AHashMap<(FaultKind, Pc, u32), usize>,
    found: Vec<Fault>,
    evidence: Vec<(Subject, Vec<Clue>)>,
    /// How many of those [`Reporter::news`] has given.
    told: usize,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a Context<'a>, shared: &'a Mutex<Findings>) -> Reporter<'a> {
        let (known, found, evidence) = Default::default();
        Reporter { context, shared, block: [0; 3], is_out_of_step: false, known, found, evidence, told: 0 }
    }

    pub fn news(&mut self) -> &[Fault] {
        &self.found[std::mem::replace(&mut self.told, self.found.len())..]
    }

    pub fn site(&self, who: Who) -> Site {
        self.site_in(self.block, who)
    }

    pub fn site_in(&self, block: [u32; 3], who: Who) -> Site {
        self.context.site(block, who.thread, who.pc)
    }

    pub fn line(&self, pc: Pc, space: Space) -> Clue {
        Clue::line(&self.site(Who { pc, thread: 0 }), space)
    }

    pub fn subject(&self, space: Space, address: u64) -> Subject {
        subject(self.context, space, address)
    }

    pub fn describe(&self, space: Space, address: u64) -> String {
        describe(self.context, space, address)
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
        if kind == FaultKind::Race && self.is_out_of_step {
            return;
        }
        let Details { message, related, subject, clues, block } = details(self);
        let (site, variable) = (Some(self.site_in(block.unwrap_or(self.block), who)), subject.name.clone());
        let fault = Fault::new(kind, &self.context.prepared.name, message);
        self.known.insert((kind, who.pc, variant), self.found.len());
        self.found.push(Fault { site, related, variable, count: count.into(), ..fault });
        self.evidence.push((subject, clues));
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        for (fault, (subject, clues)) in self.found.drain(..).zip(self.evidence.drain(..)) {
            self.shared.lock().unwrap_or_else(PoisonError::into_inner).add(fault, subject, clues);
        }
    }
}

/// The variable or the buffer that an address is in, or that a stray one is nearest to.
pub(super) fn subject(context: &Context, space: Space, address: u64) -> Subject {
    match space {
        Space::Global => context.memory.subject(address),
        Space::Shared => {
            let variable = context.kernel.info().debug.shared_at(address);
            Subject { name: variable.map(|it| names::source_name(&it.name)), buffer: None }
        }
        _ => Subject::default(),
    }
}

/// Words such as "byte 8 of buffer `x`".
pub(super) fn describe(context: &Context, space: Space, address: u64) -> String {
    match (space, context.kernel.info().debug.shared_at(address)) {
        (Space::Global, _) => context.memory.position(address),
        (Space::Shared, Some(variable)) => {
            let (byte, name) = (address - u64::from(variable.offset), names::source_name(&variable.name));
            format!("byte {byte} of shared variable `{name}`")
        }
        _ => describe_place(space, address),
    }
}
