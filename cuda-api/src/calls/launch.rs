//! The runtime's launches, and its questions about kernels.

use warplift_jit_runtime::Kernel;

use super::context::{check_bank_config, check_cache_config};
use super::{Api, Runtime, stream};
use crate::abi::{Dim3, Handle, In, Out, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::context::Context;
use crate::model::launch::{self, Request};
use crate::model::names;
use crate::model::thread;
use crate::registry::Kind;
use crate::{process, version};

pub(crate) extern "C" fn configure_call(grid: Dim3, block: Dim3, shared: u64, stream: Handle) -> Status {
    Runtime::call(|| {
        thread::with(|thread| thread.calls.push(Request::new(grid.0, block.0, shared, stream)));
        Ok(())
    })
}

/// From CUDA 9.2, `<<<…>>>` leaves its configuration here, and the kernel's stub takes it for `cudaLaunchKernel`.
pub(crate) extern "C" fn pop_configuration(
    grid: Out<[u32; 3]>,
    block: Out<[u32; 3]>,
    shared: Out<u64>,
    stream: Out<Handle>,
) -> Status {
    Runtime::call(|| {
        let request = thread::with(|thread| thread.calls.pop()).ok_or(Error::MissingConfiguration)?;
        grid.set(request.grid).and(block.set(request.block))?;
        shared.set(request.shared).and(stream.set(request.stream))
    })
}

pub(crate) extern "C" fn setup_argument(argument: Pointer, size: u64, offset: u64) -> Status {
    Runtime::call(|| {
        let bytes = argument.bytes(size)?;
        thread::with(|thread| thread.calls.last_mut().ok_or(Error::MissingConfiguration)?.set_param(offset, bytes))
    })
}

pub(crate) extern "C" fn launch(function: Pointer) -> Status {
    let request = thread::with(|thread| thread.calls.pop());
    Runtime::in_context(|context| run(context, function, request.ok_or(Error::MissingConfiguration)?, None))
}

pub(crate) extern "C" fn launch_kernel(
    function: Pointer,
    grid: Dim3,
    block: Dim3,
    args: In<Pointer>,
    shared: u64,
    stream: Handle,
) -> Status {
    Runtime::in_context(|context| run(context, function, Request::new(grid.0, block.0, shared, stream), Some(args)))
}

fn run(context: &Context, function: Pointer, mut request: Request, args: Option<In<Pointer>>) -> Result<()> {
    let entry = names::find(Kind::Kernel, function)?;
    require(stream::owner(context, request.stream)? == context.id, Error::InvalidHandle)?;
    context.launch(|state| {
        let kernel = state.registered_kernel(&entry)?;
        args.map_or(Ok(()), |args| request.gather_params(&kernel, args))?;
        state.launch(entry.fat_binary.id, &kernel, &request)
    })
}

fn with_kernel(function: Pointer, body: impl FnOnce(&Kernel) -> Result<()>) -> Status {
    Runtime::in_context(|context| {
        let entry = names::find(Kind::Kernel, function)?;
        body(&context.enter(|state| state.registered_kernel(&entry))?)
    })
}

/// `cudaFuncAttributes`: three sizes, then as many `int`s as the version has.
pub(crate) extern "C" fn attributes(out: Pointer, function: Pointer) -> Status {
    Runtime::in_context(|context| {
        let entry = names::find(Kind::Kernel, function)?;
        let values = context.enter(|state| {
            let kernel = state.registered_kernel(&entry)?;
            Ok(state.kernel_attributes(entry.fat_binary.id, &kernel))
        })?;
        out.cast_out().set([1, 2, 3].map(|index| u64::from(values[index])))?;
        let count = match version::runtime() {
            ..6000 => 4,
            6000..9000 => 5,
            9000.. => 7,
        };
        let mut ints = [0, 4, 5, 6, 7, 8, 9].into_iter().take(count).zip((24..).step_by(4));
        ints.try_for_each(|(index, offset)| out.offset(offset).cast_out().set(values[index]))
    })
}

pub(crate) extern "C" fn set_cache_config(function: Pointer, config: u32) -> Status {
    with_kernel(function, |_| check_cache_config(config))
}

pub(crate) extern "C" fn set_bank_config(function: Pointer, config: u32) -> Status {
    with_kernel(function, |_| check_bank_config(config))
}

pub(crate) extern "C" fn set_attribute(function: Pointer, attribute: u32, value: i32) -> Status {
    with_kernel(function, |kernel| check_attribute(kernel, attribute, value))
}

/// What can be set is the most dynamic shared memory, and a share of the cache. Neither changes these cards' limits.
pub(super) fn check_attribute(kernel: &Kernel, attribute: u32, value: i32) -> Result<()> {
    let allowed = match attribute {
        8 => 0..=launch::attributes(kernel).most_dynamic_shared as i32,
        9 => -1..=100,
        _ => return Err(Error::InvalidValue),
    };
    require(allowed.contains(&value), Error::InvalidValue)
}

/// Also `…WithFlags`, whose one flag concerns later cards.
pub(crate) extern "C" fn occupancy(out: Out<u32>, function: Pointer, threads: i32, shared: u64) -> Status {
    with_kernel(function, |kernel| occupancy_of(&out, kernel, threads, shared))
}

pub(super) fn occupancy_of(out: &Out<u32>, kernel: &Kernel, threads: i32, shared: u64) -> Result<()> {
    require(threads > 0, Error::InvalidValue)?;
    out.set(launch::resident_blocks(kernel, threads as u32, shared))
}

/// The largest block that keeps the most threads resident, and how many such blocks fill the card.
pub(super) fn best_block(kernel: &Kernel, limit: u32, shared_for: impl Fn(u32) -> u64) -> (u32, u32) {
    let most = launch::attributes(kernel).max_threads.min(if limit == 0 { u32::MAX } else { limit });
    let sizes = (1..=most.div_ceil(32)).map(|warps| (warps * 32).min(most));
    let choices = sizes.map(|threads| (threads, launch::resident_blocks(kernel, threads, shared_for(threads))));
    let (threads, blocks) =
        choices.filter(|it| it.1 > 0).max_by_key(|(threads, blocks)| threads * blocks).unwrap_or_default();
    (threads, blocks * process::card().multiprocessors)
}
