//! Allocating device memory, filling it, and asking about pointers.

use std::sync::Arc;

use warplift_jit_runtime::Device;

use super::copy::PitchedPtr;
use super::{Api, Driver, Runtime, stream};
use crate::abi::{Handle, In, Out, Pointer, Word};
use crate::error::{Error, Result, Status, require};
use crate::model::context::{self, Context};
use crate::model::copy::{self, Extent, Place, Side};
use crate::model::pinned;
use crate::process;

/// The runtime gives a null pointer for no bytes.
fn allocate(context: &Context, bytes: u64) -> Result<u64> {
    context.enter(|state| Ok(if bytes == 0 { 0 } else { state.device.allocate(bytes)? }))
}

/// The address and the pitch.
fn allocate_rows(context: &Context, width: u64, rows: u64) -> Result<(u64, u64)> {
    let pitch = width.checked_next_multiple_of(process::card().texture_alignment.into()).ok_or(Error::OutOfMemory)?;
    Ok((allocate(context, pitch.saturating_mul(rows))?, pitch))
}

pub(crate) extern "C" fn malloc(out: Out<u64>, bytes: u64) -> Status {
    Runtime::in_context(|context| out.set(0).and_then(|()| out.set(allocate(context, bytes)?)))
}

pub(crate) extern "C" fn malloc_pitch(out: Out<u64>, pitch: Out<u64>, width: u64, height: u64) -> Status {
    Runtime::in_context(|context| {
        let made = out.check().and(pitch.check()).and_then(|()| allocate_rows(context, width, height))?;
        out.set(made.0).and(pitch.set(made.1))
    })
}

/// `cudaExtent`, when it is passed by value.
#[repr(C)]
pub(crate) struct ExtentValue(pub Extent);

pub(crate) extern "C" fn malloc_3d(out: Out<[u64; 4]>, ExtentValue([width, height, depth]): ExtentValue) -> Status {
    Runtime::in_context(|context| {
        let (address, pitch) =
            out.check().and_then(|()| allocate_rows(context, width, height.saturating_mul(depth)))?;
        out.set([address, pitch, width, height])
    })
}

pub(crate) extern "C" fn driver_alloc<W: Word>(out: Out<W>, bytes: W) -> Status {
    Driver::in_context(|context| {
        out.check().and(require(bytes.into() > 0, Error::InvalidValue))?;
        out.set(W::from_u64(allocate(context, bytes.into())?))
    })
}

pub(crate) extern "C" fn driver_alloc_pitch<W: Word>(
    out: Out<W>,
    pitch: Out<W>,
    width: W,
    height: W,
    element: u32,
) -> Status {
    Driver::in_context(|context| {
        let valid = width.into() > 0 && height.into() > 0 && matches!(element, 4 | 8 | 16);
        out.check().and(pitch.check()).and(require(valid, Error::InvalidValue))?;
        let made = allocate_rows(context, width.into(), height.into())?;
        out.set(W::from_u64(made.0)).and(pitch.set(W::from_u64(made.1)))
    })
}

/// Freeing null is how programs make the runtime start.
pub(crate) extern "C" fn free<A: Api, W: Word>(address: W) -> Status {
    A::in_context(|current| match address.into() {
        0 => current.synchronize(),
        address => copy::owner(current, address)
            .as_ref()
            .unwrap_or(current)
            .enter(|state| state.device.free(address).map_err(|_| Error::InvalidDevicePointer)),
    })
}

pub(crate) extern "C" fn get_info<A: Api, W: Word>(free: Out<W>, total: Out<W>) -> Status {
    A::in_context(|current| {
        current.synchronize()?;
        let (mut used, memory) = (0, process::card().memory);
        for context in context::all().iter().filter(|context| context.ordinal == current.ordinal) {
            context.if_active(|state| used += state.device.memory_used());
        }
        free.set_if_wanted(W::from_u64(Device::memory_capacity(process::card()).saturating_sub(used)));
        total.set_if_wanted(W::from_u64(memory));
        Ok(())
    })
}

pub(crate) extern "C" fn address_range<W: Word>(base: Out<W>, size: Out<W>, address: W) -> Status {
    Driver::in_context(|context| {
        let found = context.enter(|state| state.device.allocation_at(address.into()).ok_or(Error::InvalidSymbol))?;
        base.set_if_wanted(W::from_u64(found.address));
        size.set_if_wanted(W::from_u64(found.size));
        Ok(())
    })
}

fn fill<A: Api>(address: u64, pitch: u64, rows: u64, element: &[u8], extent: Extent, stream: Handle) -> Status {
    A::in_context(|context| {
        stream::check(stream)?;
        let extent = [extent[0].saturating_mul(element.len() as u64), extent[1], extent[2]];
        let side = Side::pitched(Place::device(context, address), pitch, rows, [0; 3], extent);
        copy::fill(&side.map_err(|_| Error::InvalidValue)?, element, extent)
    })
}

with_blocking_form! { memset:
    fn memset_async(address: u64, value: i32, bytes: u64; stream) {
        memset_2d_async(address, bytes, value, bytes, 1, stream)
    }
}

with_blocking_form! { memset_2d:
    fn memset_2d_async(address: u64, pitch: u64, value: i32, width: u64, height: u64; stream) {
        fill::<Runtime>(address, pitch, height, &[value as u8], [width, height, 1], stream)
    }
}

with_blocking_form! { memset_3d:
    fn memset_3d_async(memory: PitchedPtr, value: i32, extent: ExtentValue; stream) {
        fill::<Runtime>(memory.pointer.address(), memory.pitch, memory.height, &[value as u8], extent.0, stream)
    }
}

/// `cuMemsetD8`, `D16` and `D32`, for elements of `SIZE` bytes.
pub(crate) extern "C" fn set<W: Word, const SIZE: usize>(address: W, value: u32, count: W) -> Status {
    set_async::<W, SIZE>(address, value, count, Handle::NULL)
}

pub(crate) extern "C" fn set_async<W: Word, const SIZE: usize>(
    address: W,
    value: u32,
    count: W,
    stream: Handle,
) -> Status {
    set_2d_async::<W, SIZE>(address, count, value, count, W::from_u64(1), stream)
}

pub(crate) extern "C" fn set_2d<W: Word, const SIZE: usize>(
    address: W,
    pitch: W,
    value: u32,
    width: W,
    height: W,
) -> Status {
    set_2d_async::<W, SIZE>(address, pitch, value, width, height, Handle::NULL)
}

pub(crate) extern "C" fn set_2d_async<W: Word, const SIZE: usize>(
    address: W,
    pitch: W,
    value: u32,
    width: W,
    height: W,
    stream: Handle,
) -> Status {
    let extent = [width.into(), height.into(), 1];
    fill::<Driver>(address.into(), pitch.into(), height.into(), &value.to_le_bytes()[..SIZE], extent, stream)
}

/// `cudaPointerAttributes`.
#[repr(C)]
pub(crate) struct PointerAttributes {
    memory_type: u32,
    device: u32,
    device_pointer: u64,
    host_pointer: u64,
}

const HOST_MEMORY: u32 = 1;
const DEVICE_MEMORY: u32 = 2;

/// What a unified address is, and whose.
fn describe(current: &Arc<Context>, address: u64) -> Result<(Arc<Context>, PointerAttributes)> {
    require(current.is_unified(), Error::InvalidValue)?;
    let (owner, memory_type, host_pointer) = match pinned::find(address) {
        Some(range) => (context::find(range.owner)?, HOST_MEMORY, address),
        None => (copy::owner(current, address).ok_or(Error::InvalidValue)?, DEVICE_MEMORY, 0),
    };
    let attributes = PointerAttributes { memory_type, device: owner.ordinal, device_pointer: address, host_pointer };
    Ok((owner, attributes))
}

pub(crate) extern "C" fn pointer_attributes(out: Out<PointerAttributes>, address: u64) -> Status {
    Runtime::in_context(|context| out.set(describe(context, address)?.1))
}

pub(crate) extern "C" fn pointer_attribute(out: Pointer, attribute: u32, address: u64) -> Status {
    Driver::in_context(|context| write_attribute(out, attribute, Some(&describe(context, address)?)))
}

/// Unlike the function for one attribute, this gives zeros for a pointer that it doesn't know.
pub(crate) extern "C" fn several_pointer_attributes(
    count: u32,
    attributes: In<u32>,
    outs: In<Pointer>,
    address: u64,
) -> Status {
    Driver::in_context(|context| {
        let found = describe(context, address).ok();
        (0..count as usize)
            .try_for_each(|index| write_attribute(outs.at(index)?, attributes.at(index)?, found.as_ref()))
    })
}

fn write_attribute(out: Pointer, attribute: u32, found: Option<&(Arc<Context>, PointerAttributes)>) -> Result<()> {
    const IS_MANAGED: u32 = 8;
    match attribute {
        1 => out.cast_out().set(found.map_or(Handle::NULL, |(owner, _)| Handle::new(owner.id))),
        2 => out.cast_out().set(found.map_or(0, |(_, it)| it.memory_type)),
        3 => out.cast_out().set(found.map_or(0, |(_, it)| it.device_pointer)),
        4 => out.cast_out().set(found.map_or(0, |(_, it)| it.host_pointer)),
        IS_MANAGED => out.cast_out().set(0u32),
        _ => Err(Error::InvalidValue),
    }
}
