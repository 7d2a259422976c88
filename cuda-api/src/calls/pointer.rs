//! Asking what a unified address is.

use std::sync::Arc;

use super::{Api, Driver, Runtime};
use crate::abi::{Handle, In, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::context::{self, Context};
use crate::model::{copy, managed, pinned};
use crate::version;

const HOST_MEMORY: u32 = 1;
const DEVICE_MEMORY: u32 = 2;
const MANAGED_MEMORY: u32 = 3;

/// All zeros for an address that CUDA doesn't know.
#[derive(Default)]
struct Description {
    context: u32,
    device: u32,
    memory_type: u32,
    device_pointer: u64,
    host_pointer: u64,
    is_managed: bool,
    start: u64,
    size: u64,
}

fn describe(current: &Arc<Context>, address: u64) -> Result<Description> {
    require(current.is_unified(), Error::InvalidValue)?;
    let (owner, host_pointer, (start, size)) = match pinned::find(address) {
        // A managed variable belongs to no one context.
        Some(range) => (context::find(range.owner).unwrap_or(current.clone()), address, (range.start, range.size)),
        None => {
            let (owner, mut extent) = (copy::owner(current, address).ok_or(Error::InvalidValue)?, None);
            owner.if_active(|state| extent = state.device.allocation_at(address).map(|it| (it.address, it.size)));
            (owner, 0, extent.unwrap_or_default())
        }
    };
    let (context, device, is_managed) = (owner.id, owner.ordinal, managed::holds(address));
    let memory_type = if host_pointer == 0 || is_managed { DEVICE_MEMORY } else { HOST_MEMORY };
    Ok(Description { context, device, memory_type, device_pointer: address, host_pointer, is_managed, start, size })
}

/// `cudaPointerAttributes`, which gained `isManaged` in CUDA 6.0 and `type` in 10.0.
pub(crate) extern "C" fn attributes(out: Pointer, address: u64) -> Status {
    Runtime::in_context(|context| {
        let (it, version) = (describe(context, address)?, version::runtime());
        let pointers = if version < 10000 {
            out.cast_out().set([it.memory_type, it.device])?;
            out.offset(8)
        } else {
            let kind = if it.is_managed { MANAGED_MEMORY } else { it.memory_type };
            out.cast_out().set([it.memory_type, kind, it.device])?;
            out.offset(16)
        };
        pointers.cast_out().set([it.device_pointer, it.host_pointer])?;
        if version < 6000 { Ok(()) } else { pointers.offset(16).cast_out().set(u32::from(it.is_managed)) }
    })
}

pub(crate) extern "C" fn one_attribute(out: Pointer, attribute: u32, address: u64) -> Status {
    Driver::in_context(|context| write(out, attribute, &describe(context, address)?))
}

/// Unlike the function for one attribute, this gives zeros for a pointer that it doesn't know.
pub(crate) extern "C" fn several_attributes(count: u32, wanted: In<u32>, outs: In<Pointer>, address: u64) -> Status {
    Driver::in_context(|context| {
        let found = describe(context, address).unwrap_or_default();
        (0..count as usize).try_for_each(|index| write(outs.at(index)?, wanted.at(index)?, &found))
    })
}

/// The numbers are `CUpointer_attribute`'s.
fn write(out: Pointer, attribute: u32, it: &Description) -> Result<()> {
    match attribute {
        1 => out.cast_out().set(Handle::new(it.context)),
        2 => out.cast_out().set(it.memory_type),
        3 => out.cast_out().set(it.device_pointer),
        4 => out.cast_out().set(it.host_pointer),
        8 => out.cast_out().set(u32::from(it.is_managed)),
        9 => out.cast_out().set(it.device),
        11 => out.cast_out().set(it.start),
        12 => out.cast_out().set(it.size),
        _ => Err(Error::InvalidValue),
    }
}
