//! Allocating device memory and filling it.

use std::sync::Arc;

use warplift_jit_runtime::Device;

use super::copy::PitchedPtr;
use super::{Api, Driver, Runtime, stream};
use crate::abi::{Handle, Out, Word};
use crate::error::{Error, Result, Status, require};
use crate::model::context::{self, Context};
use crate::model::copy::{self, Extent, Place, Side};
use crate::model::{managed, pinned};
use crate::{crash, process};

/// The runtime gives a null pointer for no bytes. `call` is for reports.
fn allocate(context: &Context, bytes: u64, call: &str) -> Result<u64> {
    context.enter(|state| {
        if bytes == 0 {
            return Ok(0);
        }
        let address = state.device.allocate(bytes)?;
        crash::watch(address, bytes);
        warplift_driver::caller::note_maker(&mut state.device, address, call);
        Ok(address)
    })
}

/// The address and the pitch.
fn allocate_rows(context: &Context, width: u64, rows: u64, call: &str) -> Result<(u64, u64)> {
    let pitch = width.checked_next_multiple_of(process::card().texture_alignment.into()).ok_or(Error::OutOfMemory)?;
    Ok((allocate(context, pitch.saturating_mul(rows), call)?, pitch))
}

pub(crate) extern "C" fn malloc(out: Out<u64>, bytes: u64) -> Status {
    Runtime::in_context(|context| out.set(0).and_then(|()| out.set(allocate(context, bytes, "cudaMalloc")?)))
}

pub(crate) extern "C" fn malloc_pitch(out: Out<u64>, pitch: Out<u64>, width: u64, height: u64) -> Status {
    Runtime::in_context(|context| {
        let made =
            out.check().and(pitch.check()).and_then(|()| allocate_rows(context, width, height, "cudaMallocPitch"))?;
        out.set(made.0).and(pitch.set(made.1))
    })
}

/// `cudaExtent`, when it is passed by value.
#[repr(C)]
pub(crate) struct ExtentValue(pub Extent);

pub(crate) extern "C" fn malloc_3d(out: Out<[u64; 4]>, ExtentValue([width, height, depth]): ExtentValue) -> Status {
    Runtime::in_context(|context| {
        let (address, pitch) =
            out.check().and_then(|()| allocate_rows(context, width, height.saturating_mul(depth), "cudaMalloc3D"))?;
        out.set([address, pitch, width, height])
    })
}

pub(crate) extern "C" fn driver_alloc<W: Word>(out: Out<W>, bytes: W) -> Status {
    Driver::in_context(|context| {
        out.check().and(require(bytes.into() > 0, Error::InvalidValue))?;
        out.set(W::from_u64(allocate(context, bytes.into(), "cuMemAlloc")?))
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
        let made = allocate_rows(context, width.into(), height.into(), "cuMemAllocPitch")?;
        out.set(W::from_u64(made.0)).and(pitch.set(W::from_u64(made.1)))
    })
}

/// Freeing null is how programs make the runtime start.
pub(crate) extern "C" fn free<A: Api, W: Word>(address: W) -> Status {
    // A unified address names its context, so none need be current.
    let context = || A::context().or_else(|error| holder(address.into()).ok_or(error));
    A::call(|| match (&context()?, address.into()) {
        (current, 0) => current.synchronize(),
        (current, address) if managed::holds(address) => current.synchronize().and_then(|()| pinned::free(address)),
        (current, address) => copy::owner(current, address)
            .as_ref()
            .unwrap_or(current)
            .enter(|state| state.device.free(address).map_err(|_| Error::InvalidDevicePointer)),
    })
}

fn holder(address: u64) -> Option<Arc<Context>> {
    let pinned = pinned::find(address).and_then(|range| context::find(range.owner).ok());
    pinned.or_else(|| context::all().iter().find_map(|context| copy::owner(context, address)))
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
