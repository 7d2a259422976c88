//! The runtime's copies. Each `…Async` form checks its stream, and the other is that with the default stream.

use std::sync::Arc;

use warplift_jit_runtime::Symbol;

use super::device::ordinal;
use super::{Api, Runtime, stream};
use crate::abi::{Handle, In, Out, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::array::{self, ARRAYS};
use crate::model::context::{self, Context};
use crate::model::copy::{self, Extent, Place, Side};
use crate::model::names;
use crate::registry::Kind;

/// Where a `cudaMemcpyKind` says that one end of a copy is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Space {
    Host,
    Device,
    Unified,
}

/// One end of a copy.
struct End<'a> {
    context: &'a Arc<Context>,
    space: Space,
}

impl End<'_> {
    fn pointer(&self, pointer: Pointer) -> Result<Place> {
        match self.space {
            Space::Host => Place::host(self.context, pointer),
            Space::Device => Ok(Place::device(self.context, pointer.address())),
            Space::Unified => Place::unified(self.context, pointer),
        }
    }

    fn rows(&self, pointer: Pointer, pitch: u64, extent: Extent) -> Result<Side> {
        require(pitch >= extent[0] || extent[1] == 0, Error::InvalidPitch)?;
        Side::pitched(self.pointer(pointer)?, pitch, extent[1], [0; 3], extent)
    }

    /// Passes on an array or a symbol, if the direction allows one here.
    fn on_device<T>(&self, found: Result<T>) -> Result<T> {
        require(self.space != Space::Host, Error::InvalidDirection).and(found)
    }

    fn symbol(&self, symbol: Pointer, offset: u64, bytes: u64) -> Result<Place> {
        let found = self.on_device(find_symbol(self.context, symbol))?;
        require(offset.saturating_add(bytes) <= found.size, Error::InvalidValue)?;
        Ok(Place::Device(self.context.clone(), found.address + offset))
    }
}

/// Runs a copy, given its destination and its source.
fn copying(kind: u32, stream: Handle, body: impl FnOnce(End, End) -> Result<()>) -> Status {
    use Space::{Device, Host, Unified};
    const TO_AND_FROM: [(Space, Space); 5] =
        [(Host, Host), (Device, Host), (Host, Device), (Device, Device), (Unified, Unified)];
    Runtime::in_context(|context| {
        context.synchronize().and(stream::check(stream))?;
        let &(to, from) = TO_AND_FROM.get(kind as usize).ok_or(Error::InvalidDirection)?;
        body(End { context, space: to }, End { context, space: from })
    })
}

fn find_symbol(context: &Context, symbol: Pointer) -> Result<Symbol> {
    let entry = names::find(Kind::Variable, symbol)?;
    context.enter(|state| state.registered_variable(&entry))
}

pub(crate) extern "C" fn symbol_address(out: Out<u64>, symbol: Pointer) -> Status {
    Runtime::in_context(|context| out.set(find_symbol(context, symbol)?.address))
}

pub(crate) extern "C" fn symbol_size(out: Out<u64>, symbol: Pointer) -> Status {
    Runtime::in_context(|context| out.set(find_symbol(context, symbol)?.size))
}

with_blocking_form! { linear:
    fn linear_async(dst: Pointer, src: Pointer, bytes: u64, kind: u32; stream) {
        copying(kind, stream, |to, from| copy::linear(&to.pointer(dst)?, &from.pointer(src)?, bytes))
    }
}

with_blocking_form! { to_symbol:
    fn to_symbol_async(symbol: Pointer, src: Pointer, bytes: u64, offset: u64, kind: u32; stream) {
        copying(kind, stream, |to, from| copy::linear(&to.symbol(symbol, offset, bytes)?, &from.pointer(src)?, bytes))
    }
}

with_blocking_form! { from_symbol:
    fn from_symbol_async(dst: Pointer, symbol: Pointer, bytes: u64, offset: u64, kind: u32; stream) {
        copying(kind, stream, |to, from| copy::linear(&to.pointer(dst)?, &from.symbol(symbol, offset, bytes)?, bytes))
    }
}

with_blocking_form! { to_array:
    fn to_array_async(dst: Handle, x: u64, y: u64, src: Pointer, bytes: u64, kind: u32; stream) {
        copying(kind, stream, |to, from| {
            copy::linear(&to.on_device(array::run(dst, x, y, bytes))?, &from.pointer(src)?, bytes)
        })
    }
}

with_blocking_form! { from_array:
    fn from_array_async(dst: Pointer, src: Handle, x: u64, y: u64, bytes: u64, kind: u32; stream) {
        copying(kind, stream, |to, from| {
            copy::linear(&to.pointer(dst)?, &from.on_device(array::run(src, x, y, bytes))?, bytes)
        })
    }
}

pub(crate) extern "C" fn between_arrays(
    dst: Handle,
    dst_x: u64,
    dst_y: u64,
    src: Handle,
    src_x: u64,
    src_y: u64,
    bytes: u64,
    kind: u32,
) -> Status {
    copying(kind, Handle::NULL, |to, from| {
        let to = to.on_device(array::run(dst, dst_x, dst_y, bytes))?;
        copy::linear(&to, &from.on_device(array::run(src, src_x, src_y, bytes))?, bytes)
    })
}

with_blocking_form! { rows:
    fn rows_async(dst: Pointer, dst_pitch: u64, src: Pointer, src_pitch: u64, width: u64, height: u64, kind: u32; stream) {
        let extent = [width, height, 1];
        copying(kind, stream, |to, from| {
            copy::boxed(&to.rows(dst, dst_pitch, extent)?, &from.rows(src, src_pitch, extent)?, extent)
        })
    }
}

with_blocking_form! { rows_to_array:
    fn rows_to_array_async(dst: Handle, x: u64, y: u64, src: Pointer, pitch: u64, width: u64, height: u64, kind: u32; stream) {
        let extent = [width, height, 1];
        copying(kind, stream, |to, from| {
            copy::boxed(&to.on_device(array::side(dst, [x, y, 0], extent))?, &from.rows(src, pitch, extent)?, extent)
        })
    }
}

with_blocking_form! { rows_from_array:
    fn rows_from_array_async(dst: Pointer, pitch: u64, src: Handle, x: u64, y: u64, width: u64, height: u64, kind: u32; stream) {
        let extent = [width, height, 1];
        copying(kind, stream, |to, from| {
            copy::boxed(&to.rows(dst, pitch, extent)?, &from.on_device(array::side(src, [x, y, 0], extent))?, extent)
        })
    }
}

pub(crate) extern "C" fn rows_between_arrays(
    dst: Handle,
    dst_x: u64,
    dst_y: u64,
    src: Handle,
    src_x: u64,
    src_y: u64,
    width: u64,
    height: u64,
    kind: u32,
) -> Status {
    let extent = [width, height, 1];
    copying(kind, Handle::NULL, |to, from| {
        let to = to.on_device(array::side(dst, [dst_x, dst_y, 0], extent))?;
        copy::boxed(&to, &from.on_device(array::side(src, [src_x, src_y, 0], extent))?, extent)
    })
}

/// `cudaPitchedPtr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct PitchedPtr {
    pub pointer: Pointer,
    pub pitch: u64,
    width: u64,
    pub height: u64,
}

/// One end of a 3D copy: an array or pitched memory.
#[derive(Clone, Copy)]
#[repr(C)]
struct End3d {
    array: Handle,
    position: Extent,
    memory: PitchedPtr,
}

/// `cudaMemcpy3DParms`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Parms3d {
    src: End3d,
    dst: End3d,
    extent: Extent,
    kind: u32,
}

/// `cudaMemcpy3DPeerParms`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct PeerParms3d {
    src: End3d,
    src_device: i32,
    dst: End3d,
    dst_device: i32,
    extent: Extent,
}

impl End3d {
    /// The size of an element, if this is an array.
    fn element(&self) -> Result<Option<u64>> {
        require((self.array.id() == 0) != self.memory.pointer.is_null(), Error::InvalidValue)?;
        (self.array.id() != 0).then(|| Ok(ARRAYS.get(self.array)?.format.bytes())).transpose()
    }

    fn side(&self, end: &End, extent: Extent) -> Result<Side> {
        let ([x, y, z], PitchedPtr { pointer, pitch, height, .. }) = (self.position, self.memory);
        match self.element()? {
            Some(element) => end.on_device(array::side(self.array, [x.saturating_mul(element), y, z], extent)),
            None => Side::pitched(end.pointer(pointer)?, pitch, height, self.position, extent),
        }
    }
}

/// The width counts an array's elements if either end is one, and otherwise bytes.
fn copy_3d(to: (&End, End3d), from: (&End, End3d), [width, height, depth]: Extent) -> Result<()> {
    let element = match (to.1.element()?, from.1.element()?) {
        (Some(one), Some(other)) if one != other => return Err(Error::InvalidValue),
        (one, other) => one.or(other).unwrap_or(1),
    };
    let extent = [width.saturating_mul(element), height, depth];
    copy::boxed(&to.1.side(to.0, extent)?, &from.1.side(from.0, extent)?, extent)
}

with_blocking_form! { volume:
    fn volume_async(parms: In<Parms3d>; stream) {
        match parms.get() {
            Ok(it) => copying(it.kind, stream, |to, from| copy_3d((&to, it.dst), (&from, it.src), it.extent)),
            Err(error) => Runtime::call(|| Err(error)),
        }
    }
}

with_blocking_form! { peer_volume:
    fn peer_volume_async(parms: In<PeerParms3d>; stream) {
        Runtime::call(|| {
            let it = stream::check(stream).and(parms.get())?;
            let contexts = [context::primary(ordinal(it.dst_device)?), context::primary(ordinal(it.src_device)?)];
            let [to, from] = contexts.each_ref().map(|context| End { context, space: Space::Device });
            copy_3d((&to, it.dst), (&from, it.src), it.extent)
        })
    }
}

with_blocking_form! { peer:
    fn peer_async(dst: u64, dst_device: i32, src: u64, src_device: i32, bytes: u64; stream) {
        let place = |device, address| Ok::<_, Error>(Place::Device(context::primary(ordinal(device)?), address));
        Runtime::call(|| {
            stream::check(stream)?;
            copy::linear(&place(dst_device, dst)?, &place(src_device, src)?, bytes)
        })
    }
}
