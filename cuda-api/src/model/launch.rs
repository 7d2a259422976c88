//! Launching a kernel, and what can be asked about one.

use std::time::Instant;

use warplift_jit_runtime::{self as device, Kernel};
use warplift_loader::Storage;

use super::context::State;
use super::module::cubin;
use super::stand_in::StandIn;
use crate::abi::{Handle, In, Pointer};
use crate::error::{Error, Result, require};
use crate::{message, process};

/// A launch as a program describes it.
#[derive(Clone)]
pub(crate) struct Request {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u64,
    pub stream: Handle,
    pub params: Vec<u8>,
}

impl Request {
    /// Past every card's limit, so that the launch is what reports the limit.
    pub const MOST_PARAM_BYTES: u64 = 1 << 16;

    pub fn new(grid: [u32; 3], block: [u32; 3], shared: u64, stream: Handle) -> Request {
        Request { grid, block, shared, stream, params: Vec::new() }
    }

    pub fn set_param(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        require(offset.saturating_add(bytes.len() as u64) <= Self::MOST_PARAM_BYTES, Error::InvalidValue)?;
        let range = offset as usize..offset as usize + bytes.len();
        self.params.resize(self.params.len().max(range.end), 0);
        self.params[range].copy_from_slice(bytes);
        Ok(())
    }

    /// Takes the arguments from an array of pointers to them, which needs the cubin's list of parameters.
    pub fn gather_params(&mut self, kernel: &Kernel, args: In<Pointer>) -> Result<()> {
        let Some(params) = &kernel.info().params else {
            if !args.is_null() {
                let name = kernel.info().display_name();
                say_once!(
                    "the cubin doesn't describe the parameters of `{name}`, so they must be passed in one buffer"
                );
            }
            return require(args.is_null(), Error::InvalidImage);
        };
        (params.iter().enumerate()).try_for_each(|(index, param)| {
            self.set_param(param.offset.into(), args.at(index)?.bytes(param.size.into())?)
        })
    }
}

type Cubin<'a> = dyn Fn() -> std::result::Result<Vec<u8>, warplift_loader::Error> + 'a;

impl State {
    /// A kernel's attributes, in the order of `CUfunction_attribute`.
    pub fn kernel_attributes(&self, module: u32, kernel: &Kernel) -> [u32; 10] {
        let Attributes { shared_bytes, constant_bytes, local_bytes, max_threads, most_dynamic_shared } =
            attributes(kernel);
        let (registers, arch) = (kernel.info().registers, kernel.module().module().arch.0);
        let ptx = self.modules.get(&module).and_then(|module| module.ptx_target(kernel)).unwrap_or(arch);
        let (cache_mode, carveout) = (0, u32::MAX);
        [
            max_threads,
            shared_bytes,
            constant_bytes,
            local_bytes,
            registers,
            ptx,
            arch,
            cache_mode,
            most_dynamic_shared,
            carveout,
        ]
    }

    /// Runs a kernel of the given module. A fault is explained now, and returned by the next call.
    pub fn launch(&mut self, module: u32, kernel: &Kernel, request: &Request) -> Result<()> {
        let Some(StandIn { card, kernel: other }) = self.stand_in(module, kernel, request)? else {
            let binary = self.modules.get(&module).ok_or(Error::InvalidHandle)?.binary.clone();
            return self.run(module, kernel, request, &|| cubin(&binary, kernel.module().module()));
        };
        let lent = self.lend_variables(kernel, &other)?;
        self.device.act_as(card);
        let outcome = self.run(module, &other, request, &|| other.module().module().to_cubin());
        self.device.act_as(process::card());
        self.take_back(lent).and(outcome)
    }

    fn run(&mut self, module: u32, kernel: &Kernel, request: &Request, cubin: &Cubin) -> Result<()> {
        let bindings = self.bind_references(module, kernel)?;
        let shared = request.shared.try_into().unwrap_or(u32::MAX);
        let (started, before) = (Instant::now(), self.device.totals());
        let mapped: Vec<_> = self.mapped_ranges().map(|(start, size)| start..start + size).collect();
        let request = warplift_driver::Request {
            kernel,
            grid: request.grid,
            block: request.block,
            shared,
            params: &request.params,
            bindings: &bindings,
            mapped: &mapped,
            cubin,
        };
        let outcome = warplift_driver::launch::run(&mut self.device, &request, &mut self.counted);
        self.overhead += started.elapsed().saturating_sub(self.counted.kernel_time - before.kernel_time);
        match outcome {
            Err(fault @ device::Error::Fault(_)) => {
                message::print(&self.device.take_output());
                message::report(&fault.to_string());
                self.fault = Some(fault.into());
                Ok(())
            }
            Err(refusal) => {
                say_once!("`{}` was not launched: {refusal}", kernel.info().display_name());
                Err(refusal.into())
            }
            Ok(()) => Ok(()),
        }
    }
}

/// What a kernel takes of the card, and what that leaves.
pub(crate) struct Attributes {
    pub shared_bytes: u32,
    pub constant_bytes: u32,
    pub local_bytes: u32,
    pub max_threads: u32,
    pub most_dynamic_shared: u32,
}

pub(crate) fn attributes(kernel: &Kernel) -> Attributes {
    let (card, info, module) = (process::card(), kernel.info(), kernel.module().module());
    let fits = |threads: &u32| card.block_registers(*threads, info.registers) <= card.registers.into();
    let by_registers = (0..=card.threads_per_block).rev().step_by(32).find(fits).unwrap_or(0);
    let constant_ends = module.variables.iter().filter_map(|variable| match variable.storage {
        Storage::Constant { offset, .. } => Some(offset + variable.size as u32),
        Storage::Global { .. } => None,
    });
    Attributes {
        shared_bytes: info.shared_bytes,
        constant_bytes: constant_ends.max().unwrap_or(0),
        local_bytes: info.local_bytes.saturating_add(info.stack_bytes.unwrap_or(0)),
        max_threads: by_registers.min(info.max_threads.unwrap_or(u32::MAX)),
        most_dynamic_shared: card.shared_memory.saturating_sub(info.shared_bytes),
    }
}

/// How many blocks of a kernel one multiprocessor holds at once.
pub(crate) fn resident_blocks(kernel: &Kernel, threads: u32, dynamic_shared: u64) -> u32 {
    let (card, info) = (process::card(), kernel.info());
    let shared = dynamic_shared.saturating_add(info.shared_bytes.into());
    if threads > card.threads_per_block || shared > card.shared_memory.into() {
        return 0;
    }
    card.resident_blocks(threads, info.registers, shared as u32)
}
