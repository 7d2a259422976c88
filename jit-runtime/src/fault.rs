//! Reports of what a kernel did wrong, and where.

use serde::Serialize;
use std::fmt;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access outside memory or, when checked, outside a live allocation.
    OutOfBounds,
    /// An address that isn't a multiple of the access's size.
    Misaligned,
    /// The kernel trapped.
    Trap,
    /// A device assertion failed.
    Assert,
    /// An instruction that is unknown, or that the card lacks.
    IllegalInstruction,
    /// A thread's stack or a warp's reconvergence stack is full.
    StackOverflow,
    /// The launch ran past its time limit.
    Timeout,
    /// Every live warp of a block waits at a barrier.
    Deadlock,
    /// Two threads touch the same memory, one of them to change it, and nothing orders them.
    Race,
    /// A value that was never written decides something.
    Uninitialized,
    /// Only part of a warp reached a barrier, or warps met at different ones.
    DivergentBarrier,
    /// An allocation was never freed.
    Leak,
    /// [`crate::Options::interrupt`] was set.
    Interrupted,
    /// Under [`crate::Options::compare_engines`], generated code and the interpreter disagree.
    EnginesDiffer,
}

impl FaultKind {
    /// Every kind.
    pub const ALL: &[FaultKind] = {
        use FaultKind::*;
        &[
            OutOfBounds,
            Misaligned,
            Trap,
            Assert,
            IllegalInstruction,
            StackOverflow,
            Timeout,
            Deadlock,
            Race,
            Uninitialized,
            DivergentBarrier,
            Leak,
            Interrupted,
            EnginesDiffer,
        ]
    };

    /// Its spelling in reports and launch files.
    pub fn name(self) -> &'static str {
        match self {
            FaultKind::OutOfBounds => "out-of-bounds",
            FaultKind::Misaligned => "misaligned",
            FaultKind::Trap => "trap",
            FaultKind::Assert => "assert",
            FaultKind::IllegalInstruction => "illegal-instruction",
            FaultKind::StackOverflow => "stack-overflow",
            FaultKind::Timeout => "timeout",
            FaultKind::Deadlock => "deadlock",
            FaultKind::Race => "race",
            FaultKind::Uninitialized => "uninitialized",
            FaultKind::DivergentBarrier => "divergent-barrier",
            FaultKind::Leak => "leak",
            FaultKind::Interrupted => "interrupted",
            FaultKind::EnginesDiffer => "engines-differ",
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A thread at an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// `blockIdx`.
    pub block: [u32; 3],
    /// `threadIdx`.
    pub thread: [u32; 3],
    /// The instruction's byte address in its kernel.
    pub address: u32,
    /// The instruction's text.
    pub instruction: String,
    /// Its file and line, as `kernel.cu:12`, if the module has them.
    pub source: Option<String>,
    /// That line's text, if [`crate::Options::sources`] leads to its file.
    pub text: Option<String>,
}

/// A call in the host's program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CallSite {
    /// What it called, such as `cudaMalloc`.
    pub call: String,
    /// Its file and line or, where the program has none, its function or its address.
    pub source: String,
    /// That line's text.
    pub text: Option<String>,
}

impl CallSite {
    /// See its fields.
    pub fn new(call: String, source: String, text: Option<String>) -> CallSite {
        CallSite { call, source, text }
    }
}

/// The variable or the buffer that a finding is about, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Subject {
    pub name: Option<String>,
    /// Where it starts, if it is in global memory.
    pub buffer: Option<u64>,
}

/// Where some warps of a block were when a launch stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WarpGroup {
    /// The first of their threads, at the instruction that they all run next or wait at.
    pub site: Site,
    /// Their numbers in the block.
    pub warps: Vec<u32>,
    /// The barrier that they wait at.
    pub barrier: Option<u32>,
}

/// A fault that ended a launch, or something that a check found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What kind of thing went wrong.
    pub kind: FaultKind,
    /// The kernel's name, demangled. It is empty where no kernel is to blame, as for a leak.
    pub kernel: String,
    /// What happened.
    pub message: String,
    /// The thread that did it.
    pub site: Option<Site>,
    /// A second place that has to do with it, after a few words on how.
    pub related: Option<(String, Site)>,
    /// Other places at which the same mistake showed.
    pub also: Vec<Site>,
    /// The name of the variable or the buffer, if it has one.
    pub variable: Option<String>,
    /// The call that made the buffer, if [`crate::Device::set_maker`] was told.
    pub allocated_by: Option<CallSite>,
    /// Where the unfinished warps were.
    pub warps: Vec<WarpGroup>,
    /// Blocks that had not started.
    pub blocks_waiting: u64,
    /// How many times it happened.
    pub count: u64,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, kernel: &str, message: String) -> Fault {
        let (kernel, (site, related, also, variable, allocated_by, warps)) = (kernel.to_owned(), Default::default());
        Fault { kind, kernel, message, site, related, also, variable, allocated_by, warps, blocks_waiting: 0, count: 1 }
    }

    /// Every place that it names.
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.site.iter().chain(self.related.iter().map(|(_, site)| site)).chain(&self.also)
    }

    fn write_places(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Further places past this many are only counted.
        const SHOWN: usize = 6;
        if let Some(site) = &self.site {
            write!(f, "\n  by {site}{}", Quoted(&site.text))?;
        }
        if let Some((how, site)) = &self.related {
            let is_repeat = self.site.as_ref().is_some_and(|first| first.source == site.source);
            write!(f, "\n  {how} by {site}{}", Quoted(if is_repeat { &None } else { &site.text }))?;
        }
        for site in self.also.iter().take(SHOWN) {
            match &site.source {
                Some(source) => write!(f, "\n  the same mistake shows at {source}{}", Quoted(&site.text))?,
                None => write!(f, "\n  the same mistake shows at {} {}", site.place(), site.instruction)?,
            }
        }
        if self.also.len() > SHOWN {
            write!(f, "\n  and at {} more places", self.also.len() - SHOWN)?;
        }
        let made = |CallSite { call, source, text }: &CallSite| {
            write!(f, "\n  the buffer is from {call} at {source}{}", Quoted(text))
        };
        self.allocated_by.iter().try_for_each(made)
    }
}

/// A line of source, under the line of a report that names it.
struct Quoted<'a>(&'a Option<String>);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|text| write!(f, "\n    | {text}"))
    }
}

/// Groups of warps past this many are only counted.
const GROUPS_SHOWN: usize = 12;

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fault: {}", self.kind)?;
        if !self.kernel.is_empty() {
            write!(f, " in kernel {}", self.kernel)?;
        }
        write!(f, ": {}", self.message)?;
        self.write_places(f)?;
        if self.count > 1 {
            write!(f, "\n  {} times in all", self.count)?;
        }
        if !self.warps.is_empty() {
            write!(f, "\n  the warps were here:")?;
        }
        self.warps.iter().take(GROUPS_SHOWN).try_for_each(|group| write!(f, "\n    {group}"))?;
        match self.warps.iter().skip(GROUPS_SHOWN).map(|group| group.warps.len()).sum::<usize>() {
            0 => {}
            more => write!(f, "\n    and {more} more")?,
        }
        match self.blocks_waiting {
            0 => Ok(()),
            1 => write!(f, "\n  1 block was still waiting to start"),
            blocks => write!(f, "\n  {blocks} blocks were still waiting to start"),
        }
    }
}

impl std::error::Error for Fault {}

impl Site {
    /// Its file and line or, with none, its instruction's address.
    pub fn place(&self) -> String {
        self.source.clone().unwrap_or_else(|| format!("/*{:04x}*/", self.address))
    }

    fn write_instruction(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/*{:04x}*/ {}", self.address, self.instruction)?;
        self.source.iter().try_for_each(|source| write!(f, "  ({source})"))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "block {}, thread {} at ", Index(self.block), Index(self.thread))?;
        self.write_instruction(f)
    }
}

impl fmt::Display for WarpGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.warps.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let noun = if self.warps.len() == 1 { "warp" } else { "warps" };
        write!(f, "block {}, {noun} {}", Index(self.site.block), runs.collect::<Vec<_>>().join(","))?;
        match self.barrier {
            Some(barrier) => write!(f, " waiting for barrier {barrier} at ")?,
            None => write!(f, " at ")?,
        }
        self.site.write_instruction(f)
    }
}

/// A block's or a thread's index, for printing.
pub(crate) struct Index(pub [u32; 3]);

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "({x},{y},{z})")
    }
}
