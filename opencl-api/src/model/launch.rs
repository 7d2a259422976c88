//! Running a kernel over a range.

use std::sync::Arc;
use std::time::Duration;

use warplift_driver::session::Counter;
use warplift_driver::{Request, launch, message, process};
use warplift_jit_runtime::{self as runtime, Device};
use warplift_toolchain::opencl::{LAUNCH_SYMBOL, Range};

use super::context::Gpu;
use super::kernel::{Arguments, Kernel};
use super::platform::card;
use super::program::Executable;
use super::work_size::{self, GroupLimits, Part, WorkSize};
use crate::error::{Error, Result};

/// A launch that has been checked, with all that it needs kept alive.
pub(crate) struct Launch {
    _executable: Arc<Executable>,
    code: runtime::Kernel,
    is_replaced: bool,
    arguments: Arguments,
    range: Range,
}

impl Launch {
    pub fn new(kernel: &Kernel, size: &WorkSize) -> Result<Launch> {
        let (arguments, signature) = (kernel.arguments()?, kernel.signature());
        let limits = GroupLimits { required: signature.required_size, largest: kernel.largest_group() };
        let range = size.resolve(card(), &limits);
        let range = range.map_err(|error| Error { why: format!("`{}`: {}", signature.name, error.why), ..error })?;
        Ok(Launch {
            _executable: kernel.executable.clone(),
            code: kernel.code.clone(),
            is_replaced: kernel.is_replaced,
            arguments,
            range,
        })
    }

    /// Gives the time that it took, less what a card wouldn't have spent, such as compiling.
    pub fn run(&self, gpu: &mut Gpu) -> Result<Duration> {
        self.name_objects(&mut gpu.device);
        let before = gpu.counted.kernel_time;
        for part in work_size::parts(self.range.groups, card().grid) {
            let outcome = self.run_part(gpu, &part);
            message::print(&gpu.device.take_output());
            let name = &self.code.info().name;
            match outcome {
                Err(runtime::Error::Fault(fault)) => {
                    message::report(&fault.to_string());
                    gpu.faulted = true;
                    return Err(error!(OUT_OF_RESOURCES, "`{name}` faulted"));
                }
                Err(refusal) => return Err(error!(OUT_OF_RESOURCES, "`{name}` was not launched: {refusal}")),
                Ok(()) => {}
            }
        }
        Ok(gpu.counted.kernel_time - before)
    }

    fn run_part(&self, gpu: &mut Gpu, part: &Part) -> runtime::Result<()> {
        process::count(Counter::Replaced, self.is_replaced.into());
        let module = self.code.module();
        if let Some((_, symbol)) = module.symbols().find(|(name, _)| *name == LAUNCH_SYMBOL) {
            gpu.device.write(symbol.address, &self.range.part(part.first, part.grid))?;
        }
        let request = Request {
            kernel: &self.code,
            grid: part.grid,
            block: self.range.local_size,
            shared: self.arguments.shared,
            params: &self.arguments.params,
            bindings: &[],
            mapped: &[],
            cubin: &|| module.module().to_cubin(),
        };
        launch::run(&mut gpu.device, &request, &mut gpu.counted)
    }

    /// Reports and the debugger call a buffer by the parameter that it was last given to.
    fn name_objects(&self, device: &mut Device) {
        let named = || self.arguments.objects.iter().filter(|(name, _)| !name.is_empty());
        if device.options().stepping {
            // The debugger finds buffers by name, so those of earlier launches must give theirs up.
            let is_wanted = |it: &runtime::Allocation| named().any(|(name, _)| it.name.as_ref() == Some(name));
            for earlier in device.allocations().filter(|it| it.is_buffer).filter(is_wanted).collect::<Vec<_>>() {
                device.set_name(earlier.address, &format!("earlier-{}", earlier.name.unwrap_or_default()));
            }
        }
        named().for_each(|(name, memory)| device.set_name(memory.address, name));
    }
}
