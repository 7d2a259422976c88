//! A launch file as a flat list of operations, with every name resolved before anything runs.

use std::collections::HashMap;

use warplift_jit_runtime::{Arg, Device, Kernel, Launch};

use super::memory::{Region, Store};
use super::opencl;
use super::scope::Scope;
use super::texture::Bind;
use super::types;
use crate::case::contents::Origin;
use crate::case::step::{self, Action, Argument, Changes, Step};
use crate::error::{At, Place, Problem};

pub(super) enum Op {
    Store(Store),
    Bind(Bind),
    Launch(Call),
    /// Ends a repetition, and goes back to `start` if another is due.
    Again {
        start: usize,
        done: u64,
        repeat: u64,
        flag: Option<(Place, Region)>,
    },
}

#[derive(Clone)]
pub(super) struct Call {
    pub(super) kernel: Kernel,
    pub(super) name: At<String>,
    pub(super) launch: Launch,
    pub(super) places: Places,
}

/// What to blame when the device refuses a launch.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub(super) grid: Place,
    pub(super) block: Place,
    pub(super) args: Place,
}

/// The operations, and warnings of what is odd but can run.
pub(super) fn compile(scope: &mut Scope<'_>, device: &mut Device) -> Result<(Vec<Op>, Vec<String>), Problem> {
    let plan = &scope.case.plan;
    // Kernels come first, since they settle which translation unit's symbols are meant.
    let mut kernels = HashMap::new();
    for launch in plan.launches() {
        if !kernels.contains_key(launch.kernel.value.as_str()) {
            kernels.insert(launch.kernel.value.as_str(), scope.modules.kernel(&launch.kernel)?);
        }
    }
    let warn = |launch: &step::Launch| types::contradictions(scope, launch, &kernels[launch.kernel.value.as_str()]);
    let warnings = plan.launches().into_iter().flat_map(warn).collect();
    let has_offsets = plan.launches().iter().any(|launch| launch.global_offset.is_some());
    let mut script = Script { scope, device, kernels, has_offsets, ops: Vec::new() };
    for buffer in &plan.buffers {
        if buffer.uninitialized && !matches!(buffer.contents.origin, Origin::Unsaid) {
            return Err(buffer.contents.place().problem("an `uninitialized` buffer takes only a `type` and a `count`"));
        }
        let region = scope.region(&buffer.contents.name)?;
        script.ops.push(Op::Store(scope.store(&buffer.contents, region, buffer.uninitialized)?));
    }
    for symbol in plan.setup.contents.iter().filter(|symbol| !scope.is_another_compilers(&symbol.name.value)) {
        script.ops.push(Op::Store(scope.store(symbol, scope.symbol(&symbol.name)?, !symbol.pointers.is_empty())?));
    }
    script.bindings(&plan.setup)?;
    plan.steps.iter().try_for_each(|step| script.step(step))?;
    Ok((script.ops, warnings))
}

struct Script<'a> {
    scope: &'a Scope<'a>,
    device: &'a mut Device,
    kernels: HashMap<&'a str, Kernel>,
    has_offsets: bool,
    ops: Vec<Op>,
}

impl Script<'_> {
    fn step(&mut self, step: &Step) -> Result<(), Problem> {
        let start = self.ops.len();
        for contents in &step.changes.contents {
            let region = self.scope.region(&contents.name)?;
            self.ops.push(Op::Store(self.scope.store(contents, region, !contents.pointers.is_empty())?));
        }
        self.bindings(&step.changes)?;
        match &step.action {
            Action::Launch(launch) => {
                let call = self.call(launch)?;
                if self.has_offsets {
                    self.ops.extend(opencl::store_range(&call.kernel, launch)?.map(Op::Store));
                }
                self.ops.push(Op::Launch(call));
            }
            Action::Group(steps) => steps.iter().try_for_each(|step| self.step(step))?,
        }
        let flag = step.flag.as_ref().map(|name| match self.scope.region(name)? {
            Region { bytes: 0, .. } => Err(name.place.problem(format!("`{}` has no first element", name.value))),
            region => Ok((name.place, region)),
        });
        self.ops.push(Op::Again { start, done: 0, repeat: step.repeat, flag: flag.transpose()? });
        Ok(())
    }

    fn bindings(&mut self, changes: &Changes) -> Result<(), Problem> {
        for binding in &changes.bindings {
            self.ops.push(Op::Bind(Bind::new(self.scope, binding)?));
        }
        Ok(())
    }

    fn call(&mut self, said: &step::Launch) -> Result<Call, Problem> {
        let mut launch = Launch::new(said.grid.value, said.block.value).shared(said.shared);
        for argument in &said.args.value {
            launch = launch.arg(self.argument(argument)?);
        }
        let places = Places { grid: said.grid.place, block: said.block.place, args: said.args.place };
        Ok(Call { kernel: self.kernels[said.kernel.value.as_str()].clone(), name: said.kernel.clone(), launch, places })
    }

    fn argument(&mut self, argument: &Argument) -> Result<Arg, Problem> {
        Ok(match argument {
            Argument::Pointer(pointer) => Arg::Pointer(self.scope.address(pointer)?),
            Argument::Local(bytes) => Arg::Local(*bytes),
            Argument::Image(image) => Arg::Pointer(opencl::place_image(self.scope, self.device, image)?),
            // It is as wide as a pointer.
            Argument::Sampler(sampler) => Arg::Pointer(sampler.bits().into()),
            Argument::Scalar(element, bits) => {
                Arg::Bytes { bytes: bits.to_le_bytes()[..element.size()].to_vec(), align: element.size() as u32 }
            }
            Argument::Bytes { bytes, pointers, align } => {
                let mut bytes = bytes.clone();
                // Its members are unknown. Words are the commonest, unless it is known to hold a pointer.
                let widest = if pointers.is_empty() { 4 } else { self.scope.modules.pointer_bytes() };
                let natural = 1 << (bytes.len() | widest).trailing_zeros();
                for (at, pointer) in self.scope.pointers(pointers, bytes.len() as u64)? {
                    bytes[at as usize..][..pointer.len()].copy_from_slice(&pointer);
                }
                Arg::Bytes { bytes, align: align.unwrap_or(natural) }
            }
        })
    }
}
