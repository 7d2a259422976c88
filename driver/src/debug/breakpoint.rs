//! Breakpoints and watchpoints, and the addresses that they come to in each kernel.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use warplift_jit_runtime::stepper::Stepper;
use warplift_loader::debug::Symbols;
use warplift_loader::{self as loader, names};

use super::expression::Expression;
use super::show::{Buffer, Shown};
use super::source::triple;
use super::thread::Thread;
use super::watchpoint::Watchpoint;

pub(super) enum Target {
    Address(u32),
    Line(Option<String>, u32),
    /// A kernel, or a function that it calls.
    Function(String),
    Memory(Box<Watchpoint>),
}

pub(super) struct Condition {
    pub(super) text: String,
    pub(super) expression: Expression,
}

/// Which threads stop.
pub(super) struct Filter {
    pub(super) block: Option<[u32; 3]>,
    pub(super) warp: Option<u32>,
    pub(super) condition: Option<Condition>,
}

struct Breakpoint {
    target: Target,
    /// The symbol of the kernel that an address is in.
    kernel: Option<String>,
    filter: Filter,
}

/// Why a thread stops.
pub(super) struct Hit {
    pub(super) lane: usize,
    pub(super) message: String,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    all: BTreeMap<u64, Breakpoint>,
    made: u64,
    /// In the running kernel: addresses, with their breakpoints' numbers.
    armed: Vec<(u32, u64)>,
}

impl Filter {
    /// The first of some lanes of the current warp that passes. A condition that can't be worked out lets its lane
    /// pass, with the reason.
    fn first(
        &self,
        stepper: &Stepper,
        buffers: &[Buffer],
        mut lanes: impl Iterator<Item = usize>,
    ) -> Option<(usize, String)> {
        let (block, warp, _) = stepper.place();
        (self.block.is_none_or(|it| it == block) && self.warp.is_none_or(|it| it == warp)).then_some(())?;
        let Some(condition) = &self.condition else { return Some((lanes.next()?, String::new())) };
        lanes.find_map(|lane| match Thread::new(stepper, buffers, lane, 0).holds(&condition.expression) {
            Ok(holds) => holds.then(|| (lane, String::new())),
            Err(why) => Some((lane, format!(", whose condition can't be worked out: {why}"))),
        })
    }
}

impl Breakpoint {
    fn is_on(&self, line: &loader::SourceLine) -> bool {
        let Target::Line(file, number) = &self.target else { return false };
        line.line == *number && file.as_ref().is_none_or(|file| Path::new(&*line.file).ends_with(file))
    }

    fn could_be_in(&self, kernel: &loader::Kernel) -> bool {
        match &self.target {
            Target::Address(_) => self.kernel.as_ref().is_none_or(|name| *name == kernel.name),
            Target::Line(..) => kernel.lines.iter().any(|line| self.is_on(line)),
            Target::Function(name) => !starts_of(kernel, name).is_empty(),
            Target::Memory(_) => true,
        }
    }

    fn addresses(&self, stepper: &Stepper) -> Vec<u32> {
        let (kernel, all) = (stepper.kernel().info(), stepper.addresses());
        let is_on = |address| kernel.line_at(address).is_some_and(|line| self.is_on(line));
        let addresses: Vec<u32> = match (&self.target, &kernel.debug.symbols) {
            _ if !self.could_be_in(kernel) => Vec::new(),
            (Target::Address(wanted), _) => return all.iter().map(|it| it.0).filter(|it| it == wanted).collect(),
            (Target::Function(name), _) => starts_of(kernel, name),
            (Target::Line(..), Some(symbols)) => {
                let mut functions = BTreeSet::new();
                all.iter()
                    .map(|it| it.0)
                    .filter(|&it| is_on(it) && functions.insert(function_of(symbols, it)))
                    .collect()
            }
            // An optimiser interleaves lines, so only a line's first instruction after each label counts.
            (Target::Line(..), None) => {
                let mut seen = false;
                let is_first = |&&(address, is_label): &&(u32, bool)| {
                    seen &= !is_label;
                    is_on(address) && !std::mem::replace(&mut seen, true)
                };
                all.iter().filter(is_first).map(|it| it.0).collect()
            }
            (Target::Memory(_), _) => Vec::new(),
        };
        // Parameters can be seen only once they have been stored.
        let frame = |address| kernel.debug.symbols.as_ref().and_then(|symbols| symbols.frame_at(address));
        addresses.into_iter().map(|address| frame(address).map_or(address, |frame| address.max(frame.body))).collect()
    }
}

/// Tells apart the functions of a kernel, and the inlined copies of each.
fn function_of(symbols: &Symbols, address: u32) -> Option<u32> {
    Some(symbols.scopes_at(address).find(|scope| scope.function.is_some())?.code.first()?.start)
}

/// Where each function of a name starts in a kernel's code.
fn starts_of(kernel: &loader::Kernel, name: &str) -> Vec<u32> {
    let functions = kernel.functions.iter().map(|function| (&function.name, function.address));
    let called = functions.chain([(&kernel.name, 0)]).filter(|(symbol, _)| names::fits(name, symbol));
    let scopes = kernel.debug.symbols.iter().flat_map(|symbols| &symbols.scopes);
    let described =
        scopes.filter(|scope| scope.function.as_deref().is_some_and(|it| it.split('<').next() == Some(name)));
    called.map(|(_, address)| address).chain(described.filter_map(|scope| Some(scope.code.first()?.start))).collect()
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Address(address) => write!(f, "at {address:#x}")?,
            Target::Line(Some(file), line) => write!(f, "at {file}:{line}")?,
            Target::Line(None, line) => write!(f, "at line {line}")?,
            Target::Function(name) => write!(f, "at the start of {name}")?,
            Target::Memory(watchpoint) => write!(f, "on {watchpoint}")?,
        }
        self.filter.block.iter().try_for_each(|&block| write!(f, ", block {}", triple(block)))?;
        self.filter.warp.iter().try_for_each(|warp| write!(f, ", warp {warp}"))?;
        self.filter.condition.iter().try_for_each(|condition| write!(f, ", if {}", condition.text))
    }
}

impl Breakpoint {
    fn watchpoint(&mut self) -> Option<&mut Watchpoint> {
        if let Target::Memory(watchpoint) = &mut self.target { Some(watchpoint) } else { None }
    }

    fn describe(&self, number: u64) -> String {
        format!(
            "{} {number} {self}",
            if matches!(self.target, Target::Memory(_)) { "watchpoint" } else { "breakpoint" }
        )
    }
}

impl Breakpoints {
    /// Drops the watchpoints whose memory has gone, and finds the breakpoints' addresses.
    pub(super) fn start_launch(&mut self, stepper: &mut Stepper) {
        self.all.retain(|_, it| it.watchpoint().is_none_or(|it| it.is_global() && it.refresh(stepper).is_some()));
        self.resolve(stepper);
    }

    fn resolve(&mut self, stepper: &mut Stepper) {
        let places = self.all.iter().map(|(&number, it)| it.addresses(stepper).into_iter().map(move |at| (at, number)));
        self.armed = places.flatten().collect();
        stepper.watch_stores(self.all.values_mut().any(|it| it.watchpoint().is_some()));
    }

    /// A breakpoint that the current warp is at. The lane in hand is tried first.
    pub(super) fn hit(&self, stepper: &Stepper, buffers: &[Buffer], lane: usize) -> Option<Hit> {
        let (_, warp, address) = stepper.place();
        let here = self.armed.iter().filter(|(at, _)| *at == address && stepper.is_ready(warp) == Some(true));
        here.into_iter().find_map(|(_, number)| {
            let lanes = [lane].into_iter().chain(0..32).filter(|lane| stepper.active_lanes() >> lane & 1 == 1);
            let (lane, remark) = self.all[number].filter.first(stepper, buffers, lanes)?;
            Some(Hit {
                lane,
                message: format!("breakpoint {number} in {}{remark}", stepper.kernel().info().display_name()),
            })
        })
    }

    /// A watchpoint whose memory the last instruction changed.
    pub(super) fn watched_change(&mut self, stepper: &Stepper, buffers: &[Buffer]) -> Option<Hit> {
        let (stores, mut hit) = (stepper.stores(), None);
        if stores.is_empty() {
            return None;
        }
        self.all.retain(|_, it| it.watchpoint().is_none_or(|it| !it.has_lapsed(stepper)));
        for (number, Breakpoint { target, filter, .. }) in &mut self.all {
            let Target::Memory(watchpoint) = target else { continue };
            // Of lanes that write one word, the last is the one whose value stays.
            let changes: BTreeMap<usize, String> = stores
                .iter()
                .rev()
                .filter_map(|store| Some((store.lane, watchpoint.change(stepper, store)?)))
                .collect();
            if let Some((lane, remark)) = filter.first(stepper, buffers, changes.keys().copied()) {
                hit.get_or_insert(Hit { lane, message: format!("watchpoint {number}{remark}: {}", changes[&lane]) });
            }
        }
        hit
    }

    pub(super) fn add(&mut self, target: Target, filter: Filter, stepper: Option<&mut Stepper>) -> Shown {
        let kernel = stepper.as_ref().map(|stepper| stepper.kernel().info().name.clone());
        let (breakpoint, mut note) = (Breakpoint { target, kernel, filter }, "");
        if let Some(stepper) = stepper.as_ref().filter(|stepper| breakpoint.addresses(stepper).is_empty()) {
            let kernels = &stepper.kernel().module().module().kernels;
            note = match breakpoint.target {
                Target::Address(address) => {
                    return Err(format!("no instruction of this kernel starts at {address:#x}"));
                }
                _ if kernels.iter().any(|kernel| breakpoint.could_be_in(kernel)) => "",
                Target::Line(..) if kernels.iter().all(|kernel| kernel.lines.is_empty()) => {
                    return Err("the module has no source lines; break at an address that `list` shows".to_owned());
                }
                _ => "; this module has no code there, so it waits for another",
            };
        }
        self.made += 1;
        let answer = breakpoint.describe(self.made) + note;
        self.all.insert(self.made, breakpoint);
        stepper.into_iter().for_each(|stepper| self.resolve(stepper));
        Ok(answer)
    }

    pub(super) fn delete(&mut self, number: Option<u64>, stepper: Option<&mut Stepper>) -> Result<(), String> {
        match number {
            Some(number) => drop(self.all.remove(&number).ok_or_else(|| format!("there is no breakpoint {number}"))?),
            None => self.all.clear(),
        }
        stepper.into_iter().for_each(|stepper| self.resolve(stepper));
        Ok(())
    }

    pub(super) fn list(&self) -> String {
        let lines: String = self.all.iter().map(|(&number, it)| it.describe(number) + "\n").collect();
        if lines.is_empty() { "there are no breakpoints".to_owned() } else { lines }
    }
}
