//! Kernels and their arguments.

use std::sync::{Arc, Mutex, Weak};

use warplift_driver::lock;
use warplift_jit_runtime::{self as runtime, LoadedModule};
use warplift_loader::Param;
use warplift_toolchain::opencl::{Access, Argument, ArgumentKind, Signature};

use super::memory::{Flags, Memory};
use super::object::{Identity, Object, object};
use super::platform::card;
use super::program::{Executable, Program};
use super::sampler::Sampler;
use crate::abi::{Handle, In};
use crate::error::{Error, Result};

pub(crate) struct Kernel {
    identity: Identity,
    pub program: Arc<Program>,
    pub executable: Arc<Executable>,
    /// Its place among the executable's signatures.
    index: usize,
    pub code: runtime::Kernel,
    /// Whether the code is from `--module`.
    pub is_replaced: bool,
    values: Mutex<Vec<Option<Value>>>,
}
object!(Kernel, INVALID_KERNEL, "kernel");

enum Value {
    Bytes(Vec<u8>),
    /// Setting an argument doesn't retain it.
    Memory(Weak<Memory>),
    Local(u64),
}

/// A kernel's arguments as they were when it was enqueued.
#[derive(Default)]
pub(crate) struct Arguments {
    pub params: Vec<u8>,
    /// What local arguments add to the kernel's own shared memory.
    pub shared: u32,
    /// Each with the name of its parameter.
    pub objects: Vec<(String, Arc<Memory>)>,
}

impl Kernel {
    pub fn new(program: Arc<Program>, executable: Arc<Executable>, index: usize) -> Result<Kernel> {
        let signature = &executable.code.kernels()[index];
        let name = &signature.name;
        let all = executable.modules.iter().flat_map(LoadedModule::kernels);
        let versions: Vec<_> = all.filter(|kernel| kernel.info().name == *name).collect();
        let own = versions.last().filter(|own| params(own).len() == signature.arguments.len());
        let own = own.ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "the code of `{name}` isn't as declared"))?;
        let (code, is_replaced) = (versions[0].clone(), versions.len() > 1);
        let [ours, theirs] = [own, &code].map(|it| Vec::from_iter(params(it).iter().map(|param| param.size)));
        let why = "takes parameters of";
        require!(
            ours == theirs,
            INVALID_PROGRAM_EXECUTABLE,
            "`{name}` {why} {ours:?} bytes, and --module's {theirs:?}"
        );
        let values = Mutex::new(signature.arguments.iter().map(|_| None).collect());
        Ok(Kernel { identity: Identity::new(), program, executable, index, code, is_replaced, values })
    }

    pub fn signature(&self) -> &Signature {
        &self.executable.code.kernels()[self.index]
    }

    pub fn argument(&self, index: u32) -> Result<&Argument> {
        let Signature { name, arguments, .. } = self.signature();
        let missing =
            || error!(INVALID_ARG_INDEX, "`{name}` has {} arguments, so none is number {index}", arguments.len());
        arguments.get(index as usize).ok_or_else(missing)
    }

    /// The most work-items in a group, which its registers may make fewer than the card allows.
    pub fn largest_group(&self) -> u32 {
        let (card, info) = (card(), self.code.info());
        let fits = |threads: &u32| card.block_registers(*threads, info.registers) <= card.registers.into();
        let by_registers = (0..=card.threads_per_block).rev().step_by(32).find(fits).unwrap_or(0);
        by_registers.min(info.max_threads.unwrap_or(u32::MAX))
    }

    pub fn set(&self, index: u32, size: usize, value: In<u8>) -> Result<()> {
        let argument = self.argument(index)?;
        let value = read_value(argument, params(&self.code)[index as usize], size, value);
        lock(&self.values)[index as usize] = Some(value.map_err(|error| self.blame(index as usize, error))?);
        Ok(())
    }

    /// Says which argument an error is about.
    fn blame(&self, index: usize, error: Error) -> Error {
        let Signature { name, arguments, .. } = self.signature();
        let Argument { type_name, name: own_name, .. } = &arguments[index];
        let declared = if own_name.is_empty() { String::new() } else { format!(" (`{type_name} {own_name}`)") };
        Error { why: format!("argument {index}{declared} of `{name}`: {}", error.why), ..error }
    }

    /// The bytes of local memory that a group takes, with the local arguments that have been set.
    pub fn local_bytes(&self) -> u64 {
        let values = lock(&self.values);
        let sizes =
            values.iter().filter_map(|value| if let Some(Value::Local(size)) = value { Some(*size) } else { None });
        sizes.fold(self.code.info().shared_bytes.into(), |end, size| local_offset(end, size).saturating_add(size))
    }

    /// Lays out the arguments for a launch.
    pub fn arguments(&self) -> Result<Arguments> {
        let (needed, most, name) = (self.local_bytes(), card().shared_memory, &self.signature().name);
        require!(needed <= most.into(), OUT_OF_RESOURCES, "`{name}` needs {needed} bytes of local memory, of {most}");
        let mut arguments = Arguments::default();
        for (index, value) in lock(&self.values).iter().enumerate() {
            let value = value.as_ref().ok_or_else(|| error!(INVALID_KERNEL_ARGS, "it has not been set"));
            value
                .and_then(|value| self.pack(index, value, &mut arguments))
                .map_err(|error| self.blame(index, error))?;
        }
        Ok(arguments)
    }

    fn pack(&self, index: usize, value: &Value, arguments: &mut Arguments) -> Result<()> {
        let bytes = match value {
            Value::Bytes(bytes) => &bytes[..],
            Value::Memory(memory) => {
                let memory = memory.upgrade().ok_or_else(|| error!(INVALID_KERNEL_ARGS, "it has been released"))?;
                self.program.context.owns(&memory.context, Memory::NOUN)?;
                let address = memory.image.as_ref().map_or(memory.address, |image| image.descriptor);
                arguments.objects.push((self.signature().arguments[index].name.clone(), memory));
                &address.to_le_bytes()
            }
            Value::Local(size) => {
                let own = u64::from(self.code.info().shared_bytes);
                let offset = local_offset(own + u64::from(arguments.shared), *size);
                arguments.shared = (offset + size - own) as u32;
                &offset.to_le_bytes()
            }
        };
        let Param { offset, size } = params(&self.code)[index];
        arguments.params.resize(arguments.params.len().max((offset + size) as usize), 0);
        // Addresses and samplers are as wide as their parameters.
        let length = bytes.len().min(size as usize);
        arguments.params[offset as usize..][..length].copy_from_slice(&bytes[..length]);
        Ok(())
    }
}

fn params(code: &runtime::Kernel) -> &[Param] {
    code.info().params.as_deref().unwrap_or_default()
}

/// Where a local argument starts. Its size is a multiple of its type's alignment, and `long16` has the largest.
fn local_offset(end: u64, size: u64) -> u64 {
    end.checked_next_multiple_of(1 << size.trailing_zeros().clamp(4, 7)).unwrap_or(u64::MAX)
}

fn read_value(argument: &Argument, param: Param, size: usize, value: In<u8>) -> Result<Value> {
    if matches!(argument.kind, ArgumentKind::Local) {
        require!(value.is_null(), INVALID_ARG_VALUE, "a local argument takes a size and NULL");
        require!(size > 0, INVALID_ARG_SIZE, "a local argument can't be empty");
        return Ok(Value::Local(size as u64));
    }
    let is_buffer = matches!(argument.kind, ArgumentKind::Global | ArgumentKind::Constant);
    require!(is_buffer || !value.is_null(), INVALID_ARG_VALUE, "its value is NULL");
    let wanted = if matches!(argument.kind, ArgumentKind::Value) { param.size as usize } else { size_of::<Handle>() };
    require!(size == wanted, INVALID_ARG_SIZE, "it takes {wanted} bytes, and was given {size}");
    let handle = || value.cast().at(0).unwrap_or(Handle::NULL);
    Ok(match argument.kind {
        ArgumentKind::Sampler => Value::Bytes(Sampler::find(handle())?.bits().to_le_bytes().into()),
        ArgumentKind::Image => Value::Memory(Arc::downgrade(&image_for(argument, handle())?)),
        _ if is_buffer && handle() == Handle::NULL => Value::Bytes(Vec::new()),
        _ if is_buffer => Value::Memory(Arc::downgrade(&Memory::find_buffer(handle())?)),
        _ => Value::Bytes(value.bytes(size, "arg_value")?),
    })
}

fn image_for(argument: &Argument, handle: Handle) -> Result<Arc<Memory>> {
    let memory = Memory::find(handle)?;
    memory.as_image()?;
    let (forbidden, verb) = match argument.access {
        Access::ReadOnly => (Flags::WRITE_ONLY, "read"),
        Access::WriteOnly => (Flags::READ_ONLY, "write"),
        _ => return Ok(memory),
    };
    require!(!memory.flags.has(forbidden), INVALID_ARG_VALUE, "the image's flags forbid kernels to {verb} it");
    Ok(memory)
}
