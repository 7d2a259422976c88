//! Takes every function that a kernel reaches through the passes, callees first.

use crate::allocate::{self, Frame, RegisterSet};
use crate::emit::{self, Opcodes, Routine};
use crate::error::{ErrorKind, Result};
use crate::ir::{Callee, Function, FunctionId, postorder};
use crate::lower::{Lowered, lower};
use crate::program::Program;
use crate::syntax::Bounds;
use crate::target::{FEWEST_REGISTERS, MOST_REGISTERS, STACK_POINTER};
use crate::{Options, Unit, limits, passes};
use ahash::AHashMap;
use warplift_loader::{Kernel, Module};

/// Callers keep values across a call to the driver only in R1, R2 and from R16 up.
const HOST_CLOBBERS: RegisterSet = 0xfff9 | RegisterSet::MAX << 64;

struct Compiler<'a> {
    program: Program<'a>,
    functions: AHashMap<FunctionId, Lowered>,
    /// By function and limit of registers.
    routines: AHashMap<(FunctionId, u32), Routine>,
}

pub fn module(units: &[Unit], options: &Options) -> Result<Module> {
    let program = Program::link(units, options)?;
    let mut compiler = Compiler { program, functions: AHashMap::new(), routines: AHashMap::new() };
    let kernels = compiler.program.kernels();
    compiler.lower_all(&kernels)?;
    compiler.check_unused()?;
    compiler.optimize_all(&kernels);
    let opcodes = Opcodes::new(compiler.program.target.generation);
    let kernels = kernels.iter().map(|&id| compiler.kernel(id, &opcodes)).collect::<Result<_>>()?;
    Ok(Module { kernels, ..compiler.program.module })
}

impl Compiler<'_> {
    /// The functions that a call may reach.
    fn targets(&self, callee: Callee) -> Vec<FunctionId> {
        let is_callable =
            |id: &FunctionId| self.program.function(*id).body.is_some() && !self.program.function(*id).is_kernel;
        match callee {
            Callee::Function(id) => vec![id],
            Callee::Host(_) => Vec::new(),
            Callee::Pointer => self.program.pointed_to().iter().copied().filter(is_callable).collect(),
        }
    }

    fn lower_all(&mut self, kernels: &[FunctionId]) -> Result {
        let (mut pending, mut calls_pointers) = (kernels.iter().rev().copied().collect::<Vec<_>>(), false);
        while !pending.is_empty() {
            while let Some(id) = pending.pop() {
                if self.functions.contains_key(&id) {
                    continue;
                }
                let lowered = lower(&mut self.program, id)?;
                calls_pointers |= lowered.function.callees().any(|callee| callee == Callee::Pointer);
                let direct = lowered.function.callees().filter(|&callee| callee != Callee::Pointer);
                pending.extend(direct.flat_map(|callee| self.targets(callee)));
                self.functions.insert(id, lowered);
            }
            self.program.fill_initialisers()?;
            pending = if calls_pointers { self.targets(Callee::Pointer) } else { Vec::new() };
            pending.retain(|id| !self.functions.contains_key(id));
        }
        Ok(())
    }

    /// A mistake in the syntax of the user's own function counts even if no kernel calls it.
    fn check_unused(&self) -> Result {
        let is_unread = |id: &FunctionId| {
            let body = self.program.function(*id).body;
            body.is_some_and(|at| !self.program.is_library(at)) && !self.functions.contains_key(id)
        };
        self.program.function_ids().filter(is_unread).try_for_each(|id| self.program.body(id).map(drop))
    }

    /// The functions that some reach, each after those that it calls, but for recursion.
    fn callees_first(&self, roots: &[FunctionId]) -> Vec<FunctionId> {
        let callees = |index: usize| {
            let callees = self.functions[&FunctionId(index as u32)].function.callees();
            callees.flat_map(|callee| self.targets(callee)).map(|id| id.0 as usize).collect()
        };
        let order = postorder(roots.iter().map(|id| id.0 as usize), self.program.function_ids().len(), callees);
        order.into_iter().map(|index| FunctionId(index as u32)).collect()
    }

    fn optimize_all(&mut self, kernels: &[FunctionId]) {
        let (mut inlinable, optimizes) = (AHashMap::new(), self.program.options.optimize);
        for id in self.callees_first(kernels) {
            let is_library = self.program.is_library(self.program.function(id).name.at);
            let Some(Lowered { function, may_inline, .. }) = self.functions.get_mut(&id) else { continue };
            passes::inline(function, |callee| inlinable.get(&callee));
            passes::optimize(function, &self.program.target, optimizes);
            if optimizes && is_library && *may_inline {
                inlinable.extend(passes::inlinable(function).map(|body| (id, body)));
            }
            passes::select(function, &self.program.target);
        }
    }

    /// The most registers with which the blocks that a kernel's bounds ask for fit on a multiprocessor.
    fn register_limit(&self, bounds: Bounds) -> u32 {
        let required = bounds.required_block.and_then(|block| block.into_iter().reduce(u32::saturating_mul));
        let fitting = required.or(bounds.max_threads).map(|threads| {
            // Registers are given out two at a time, to two warps at a time.
            let threads = u64::from(threads).next_multiple_of(64) * u64::from(bounds.min_blocks.unwrap_or(1));
            (u64::from(self.program.target.registers_per_multiprocessor) / threads) as u32 & !1
        });
        let limits = [fitting, bounds.max_registers.or(self.program.options.max_registers)];
        limits.into_iter().flatten().fold(MOST_REGISTERS, u32::min).max(FEWEST_REGISTERS)
    }

    fn kernel(&mut self, id: FunctionId, opcodes: &Opcodes) -> Result<Kernel> {
        let bounds = self.program.function(id).bounds;
        let (order, limit) = (self.callees_first(&[id]), self.register_limit(bounds));
        for &id in &order {
            if !self.routines.contains_key(&(id, limit)) {
                let routine = self.routine(id, limit)?;
                self.routines.insert((id, limit), routine);
            }
        }
        let routines: Vec<&Routine> = order.iter().rev().map(|&id| &self.routines[&(id, limit)]).collect();
        let mut kernel = emit::link(&routines, self.functions[&id].params.clone(), &self.program, opcodes)?;
        // Under recursion the stack has the device's size, so the kernel's own frame is added to its local memory.
        if kernel.stack_bytes.is_none() {
            kernel.local_bytes += routines[0].frame_bytes;
        }
        Ok(Kernel { max_threads: bounds.max_threads, required_block: bounds.required_block, ..kernel })
    }

    /// A callee saves nothing: its caller keeps values in the registers that it leaves alone. One that isn't done yet
    /// is part of a recursion, and may write any.
    fn clobbers(&self, callee: Callee, limit: u32) -> RegisterSet {
        let of = |id| self.routines.get(&(id, limit)).map_or(RegisterSet::MAX, |routine| routine.clobbers);
        let own = if let Callee::Host(_) = callee { HOST_CLOBBERS } else { 0 };
        self.targets(callee).into_iter().map(of).fold(own, |all, more| all | more) & !(1 << STACK_POINTER)
    }

    fn routine(&self, id: FunctionId, limit: u32) -> Result<Routine> {
        let (declared, mut function) = (self.program.function(id), self.functions[&id].function.clone());
        let registers =
            allocate::allocate(&mut function, limit, |callee| self.clobbers(callee, limit)).map_err(|_| {
                declared.name.at.problem(ErrorKind::Limit, format!("this function needs more than {limit} registers"))
            })?;
        let frame = Frame::lay_out(&function);
        declared.name.at.limit("bytes of local memory", frame.bytes.into(), limits::FRAME_BYTES)?;
        frame.apply(&mut function, &self.program.target, declared.is_kernel);
        passes::straighten(&mut function, self.program.options.optimize);
        emit::close_endless_loops(&mut function);
        let clobbers = function.callees().fold(registers, |all, callee| all | self.clobbers(callee, limit));
        let stack_bytes = self.deepest_call(&function, limit).map(|deepest| deepest.saturating_add(frame.bytes));
        let placed = |(name, object): &(String, usize)| Some((name.clone(), (*frame.offsets.get(*object)?)?));
        let (locals, frame_bytes) = (self.functions[&id].locals.iter().filter_map(placed).collect(), frame.bytes);
        let steps = emit::sequence(&function, &self.program.target);
        Ok(Routine { id, steps, clobbers, registers, stack_bytes, frame_bytes, locals })
    }

    /// The most stack that one of a function's calls needs, unless that has no bound.
    fn deepest_call(&self, function: &Function, limit: u32) -> Option<u32> {
        let mut callees = function.callees().flat_map(|callee| self.targets(callee));
        callees.try_fold(0, |deepest, id| Some(self.routines.get(&(id, limit))?.stack_bytes?.max(deepest)))
    }
}
