//! Breakpoints, and the addresses that they come to in each kernel.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use warplift_jit_runtime::stepper::Stepper;
use warplift_loader::{self as loader, names};

use super::show::Shown;

pub(super) enum Target {
    Address(u32),
    Line(Option<String>, u32),
    Kernel(String),
}

pub(super) struct Breakpoint {
    pub(super) target: Target,
    /// The symbol of the kernel that an address is in.
    pub(super) kernel: Option<String>,
    pub(super) block: Option<[u32; 3]>,
    pub(super) warp: Option<u32>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    all: BTreeMap<u64, Breakpoint>,
    made: u64,
    /// In the running kernel: addresses, with their breakpoints' numbers.
    armed: Vec<(u32, u64)>,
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
            Target::Kernel(name) => names::find_all("kernel", name, [kernel.name.as_str()]).is_ok(),
        }
    }

    fn addresses(&self, stepper: &Stepper) -> Vec<u32> {
        let kernel = stepper.kernel().info();
        // The compiler interleaves lines, so only a line's first instruction after each label counts.
        let mut seen = false;
        let chosen = stepper.addresses().into_iter().filter(|&(address, is_label)| match self.target {
            Target::Address(wanted) => address == wanted,
            Target::Kernel(_) => address == 0,
            Target::Line(..) => {
                seen &= !is_label;
                kernel.line_at(address).is_some_and(|line| self.is_on(line)) && !std::mem::replace(&mut seen, true)
            }
        });
        if self.could_be_in(kernel) { chosen.map(|(address, _)| address).collect() } else { Vec::new() }
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Address(address) => write!(f, "{address:#x}")?,
            Target::Line(Some(file), line) => write!(f, "{file}:{line}")?,
            Target::Line(None, line) => write!(f, "line {line}")?,
            Target::Kernel(name) => write!(f, "the start of {name}")?,
        }
        self.block.iter().try_for_each(|[x, y, z]| write!(f, ", block ({x},{y},{z})"))?;
        self.warp.iter().try_for_each(|warp| write!(f, ", warp {warp}"))
    }
}

impl Breakpoints {
    pub(super) fn resolve(&mut self, stepper: &Stepper) {
        let places = self.all.iter().map(|(&number, it)| it.addresses(stepper).into_iter().map(move |at| (at, number)));
        self.armed = places.flatten().collect();
    }

    /// The number of a breakpoint that the current warp is at.
    pub(super) fn hit(&self, stepper: &Stepper) -> Option<u64> {
        let (block, warp, address) = stepper.place();
        let applies = |it: &Breakpoint| it.block.is_none_or(|it| it == block) && it.warp.is_none_or(|it| it == warp);
        let found = self.armed.iter().find(|(at, number)| *at == address && applies(&self.all[number]))?;
        (stepper.is_ready(warp) == Some(true)).then_some(found.1)
    }

    pub(super) fn add(&mut self, mut breakpoint: Breakpoint, stepper: Option<&Stepper>) -> Shown {
        let mut note = "";
        if let Some(stepper) = stepper.filter(|stepper| breakpoint.addresses(stepper).is_empty()) {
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
        breakpoint.kernel = stepper.map(|stepper| stepper.kernel().info().name.clone());
        self.made += 1;
        let answer = format!("breakpoint {} at {breakpoint}{note}", self.made);
        self.all.insert(self.made, breakpoint);
        stepper.iter().for_each(|stepper| self.resolve(stepper));
        Ok(answer)
    }

    pub(super) fn delete(&mut self, number: Option<u64>, stepper: Option<&Stepper>) -> Result<(), String> {
        match number {
            Some(number) => drop(self.all.remove(&number).ok_or_else(|| format!("there is no breakpoint {number}"))?),
            None => self.all.clear(),
        }
        stepper.iter().for_each(|stepper| self.resolve(stepper));
        Ok(())
    }

    pub(super) fn list(&self) -> String {
        let lines: String = self.all.iter().map(|(number, it)| format!("breakpoint {number} at {it}\n")).collect();
        if lines.is_empty() { "there are no breakpoints".to_owned() } else { lines }
    }
}
