//! The driver's launches: `cuLaunchKernel`, and the older calls that set up a function piece by piece.

use super::context::{check_bank_config, check_cache_config};
use super::launch::{best_block, check_attribute, occupancy_of};
use super::module::{FUNCTIONS, Function, REFERENCES};
use super::{Api, Driver, stream};
use crate::abi::{Handle, In, Out, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::context;
use crate::model::launch::Request;
use crate::process;

/// Launches a function, after `adjust` has completed the request.
fn run(handle: Handle, adjust: impl FnOnce(&mut Function) -> Result<()>) -> Status {
    Driver::in_context(|context| {
        let mut function = FUNCTIONS.get_in(context.id, handle)?;
        adjust(&mut function)?;
        require(stream::owner(context, function.request.stream)? == context.id, Error::InvalidHandle)?;
        context.launch(|state| state.launch(function.module, &function.kernel, &function.request))
    })
}

pub(crate) extern "C" fn launch_kernel(
    handle: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared: u32,
    stream: Handle,
    args: In<Pointer>,
    extra: In<Pointer>,
) -> Status {
    run(handle, |Function { kernel, request, .. }| {
        *request = Request::new([grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared.into(), stream);
        match packed_params(extra)? {
            Some(_) if !args.is_null() => Err(Error::InvalidValue),
            Some((buffer, size)) => request.set_param(0, buffer.bytes(size)?),
            None => request.gather_params(kernel, args),
        }
    })
}

/// The buffer and its size, from a list of keys and values that ends in a null key.
fn packed_params(extra: In<Pointer>) -> Result<Option<(Pointer, u64)>> {
    let (mut buffer, mut size) = (None, None);
    for index in (0..).step_by(2).take_while(|_| !extra.is_null()) {
        match extra.at(index)?.address() {
            0 => break,
            1 => buffer = Some(extra.at(index + 1)?),
            // It is a `size_t`, but NVIDIA's own samples pass an `int`.
            2 => size = Some(extra.at(index + 1)?.cast_in::<u32>().get()?.into()),
            _ => return Err(Error::InvalidValue),
        }
    }
    require(buffer.is_some() == size.is_some(), Error::InvalidValue).map(|()| buffer.zip(size))
}

pub(crate) extern "C" fn launch(handle: Handle) -> Status {
    launch_grid(handle, 1, 1)
}

with_blocking_form! { launch_grid:
    fn launch_grid_async(handle: Handle, width: u32, height: u32; stream) {
        run(handle, |function| {
            (function.request.grid, function.request.stream) = ([width, height, 1], stream);
            Ok(())
        })
    }
}

fn prepare(handle: Handle, change: impl FnOnce(&mut Request) -> Result<()>) -> Status {
    Driver::call(|| FUNCTIONS.update(handle, |function| change(&mut function.request)))
}

pub(crate) extern "C" fn set_block_shape(handle: Handle, x: u32, y: u32, z: u32) -> Status {
    let card = process::card;
    prepare(handle, |request| {
        let sides_fit = [x, y, z].into_iter().zip(card().block).all(|(side, most)| (1..=most).contains(&side));
        require(sides_fit && x * y * z <= card().threads_per_block, Error::InvalidValue)?;
        request.block = [x, y, z];
        Ok(())
    })
}

pub(crate) extern "C" fn set_shared_size(handle: Handle, bytes: u32) -> Status {
    prepare(handle, |request| {
        require(bytes <= process::card().shared_memory, Error::InvalidValue).map(|()| request.shared = bytes.into())
    })
}

pub(crate) extern "C" fn set_param_size(handle: Handle, bytes: u32) -> Status {
    prepare(handle, |request| {
        require(bytes <= process::card().parameter_bytes, Error::InvalidValue)?;
        request.params.resize(bytes as usize, 0);
        Ok(())
    })
}

pub(crate) extern "C" fn set_int(handle: Handle, offset: u32, value: u32) -> Status {
    prepare(handle, |request| request.set_param(offset.into(), &value.to_le_bytes()))
}

pub(crate) extern "C" fn set_float(handle: Handle, offset: u32, value: f32) -> Status {
    set_int(handle, offset, value.to_bits())
}

pub(crate) extern "C" fn set_bytes(handle: Handle, offset: u32, value: Pointer, size: u32) -> Status {
    prepare(handle, |request| request.set_param(offset.into(), value.bytes(size.into())?))
}

/// The cubin already says which references a kernel uses.
pub(crate) extern "C" fn set_texture(handle: Handle, _unit: i32, reference: Handle) -> Status {
    prepare(handle, |_| REFERENCES.get(reference).map(drop))
}

pub(crate) extern "C" fn set_cache_config(handle: Handle, config: u32) -> Status {
    prepare(handle, |_| check_cache_config(config))
}

pub(crate) extern "C" fn set_bank_config(handle: Handle, config: u32) -> Status {
    prepare(handle, |_| check_bank_config(config))
}

pub(crate) extern "C" fn set_attribute(handle: Handle, attribute: u32, value: i32) -> Status {
    Driver::call(|| check_attribute(&FUNCTIONS.get(handle)?.kernel, attribute, value))
}

pub(crate) extern "C" fn attribute(out: Out<u32>, attribute: u32, handle: Handle) -> Status {
    Driver::call(|| {
        let (owner, Function { module, kernel, .. }) = FUNCTIONS.entry(handle)?;
        let all = context::find(owner)?.enter(|state| Ok(state.kernel_attributes(module, &kernel)))?;
        out.set(*all.get(attribute as usize).ok_or(Error::InvalidValue)?)
    })
}

pub(crate) extern "C" fn occupancy(out: Out<u32>, handle: Handle, threads: i32, shared: u64) -> Status {
    Driver::call(|| occupancy_of(&out, &FUNCTIONS.get(handle)?.kernel, threads, shared))
}

pub(crate) extern "C" fn potential_block_size(
    grid: Out<u32>,
    block: Out<u32>,
    handle: Handle,
    shared_for: Option<extern "C" fn(u32) -> u64>,
    shared: u64,
    limit: i32,
) -> Status {
    Driver::call(|| {
        let limit = limit.try_into().map_err(|_| Error::InvalidValue)?;
        let shared_for = |threads| shared_for.map_or(shared, |callback| callback(threads));
        let (threads, blocks) = best_block(&FUNCTIONS.get(handle)?.kernel, limit, shared_for);
        grid.set(blocks).and(block.set(threads))
    })
}
