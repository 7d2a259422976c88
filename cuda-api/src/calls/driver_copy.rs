//! The driver's copies.

use std::sync::Arc;

use super::{Api, Driver, stream};
use crate::abi::{Handle, In, Pointer, Word};
use crate::error::{Error, Result, Status};
use crate::model::array;
use crate::model::context::{self, Context};
use crate::model::copy::{self, Extent, Place, Side};

/// One end of a linear copy.
enum End {
    Host(Pointer),
    Device(u64),
    Unified(Pointer),
    /// An array, and an offset in it.
    Array(Handle, u64),
}
use End::{Array, Device, Host, Unified};

impl End {
    fn place(self, context: &Arc<Context>, bytes: u64) -> Result<Place> {
        match self {
            Host(pointer) => Place::host(context, pointer),
            Device(address) => Ok(Place::device(context, address)),
            Unified(pointer) => Place::unified(context, pointer),
            Array(handle, offset) => array::run(handle, offset, 0, bytes),
        }
    }
}

fn linear(to: End, from: End, bytes: impl Word, stream: Handle) -> Status {
    Driver::in_context(|context| {
        context.synchronize().and(stream::check(stream))?;
        let bytes = bytes.into();
        copy::linear(&to.place(context, bytes)?, &from.place(context, bytes)?, bytes)
    })
}

with_blocking_form! { unified:
    fn unified_async(dst: Pointer, src: Pointer, bytes: u64; stream) {
        linear(Unified(dst), Unified(src), bytes, stream)
    }
}

with_blocking_form! { host_to_device:
    fn host_to_device_async<W>(dst: W, src: Pointer, bytes: W; stream) {
        linear(Device(dst.into()), Host(src), bytes, stream)
    }
}

with_blocking_form! { device_to_host:
    fn device_to_host_async<W>(dst: Pointer, src: W, bytes: W; stream) {
        linear(Host(dst), Device(src.into()), bytes, stream)
    }
}

with_blocking_form! { device_to_device:
    fn device_to_device_async<W>(dst: W, src: W, bytes: W; stream) {
        linear(Device(dst.into()), Device(src.into()), bytes, stream)
    }
}

with_blocking_form! { host_to_array:
    fn host_to_array_async<W>(dst: Handle, offset: W, src: Pointer, bytes: W; stream) {
        linear(Array(dst, offset.into()), Host(src), bytes, stream)
    }
}

with_blocking_form! { array_to_host:
    fn array_to_host_async<W>(dst: Pointer, src: Handle, offset: W, bytes: W; stream) {
        linear(Host(dst), Array(src, offset.into()), bytes, stream)
    }
}

pub(crate) extern "C" fn device_to_array<W: Word>(dst: Handle, offset: W, src: W, bytes: W) -> Status {
    linear(Array(dst, offset.into()), Device(src.into()), bytes, Handle::NULL)
}

pub(crate) extern "C" fn array_to_device<W: Word>(dst: W, src: Handle, offset: W, bytes: W) -> Status {
    linear(Device(dst.into()), Array(src, offset.into()), bytes, Handle::NULL)
}

pub(crate) extern "C" fn array_to_array<W: Word>(
    dst: Handle,
    dst_offset: W,
    src: Handle,
    src_offset: W,
    bytes: W,
) -> Status {
    linear(Array(dst, dst_offset.into()), Array(src, src_offset.into()), bytes, Handle::NULL)
}

with_blocking_form! { peer:
    fn peer_async(dst: u64, dst_context: Handle, src: u64, src_context: Handle, bytes: u64; stream) {
        let place = |owner: Handle, address| context::find(owner.id()).map(|owner| Place::Device(owner, address));
        Driver::call(|| {
            stream::check(stream)?;
            copy::linear(&place(dst_context, dst)?, &place(src_context, src)?, bytes)
        })
    }
}

/// The fields of a 2D or 3D copy that say where one end is. They follow its `CUmemorytype`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Location<W> {
    host: Pointer,
    device: W,
    array: Handle,
}

/// `CUDA_MEMCPY2D`. Its two ends aren't structures of their own, because the old form would then gain padding.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Copy2d<W> {
    src_position: [W; 2],
    src_type: u32,
    src: Location<W>,
    src_pitch: W,
    dst_position: [W; 2],
    dst_type: u32,
    dst: Location<W>,
    dst_pitch: W,
    extent: [W; 2],
}

/// One end of a `CUDA_MEMCPY3D` or a `CUDA_MEMCPY3D_PEER`.
#[derive(Clone, Copy)]
#[repr(C)]
struct End3d<W> {
    position: [W; 3],
    level: W,
    memory_type: u32,
    location: Location<W>,
    /// Null unless the copy is between peers.
    context: Handle,
    pitch: W,
    height: W,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Copy3d<W> {
    src: End3d<W>,
    dst: End3d<W>,
    extent: [W; 3],
}

const _: () = assert!(size_of::<Copy2d<u64>>() == 128 && size_of::<Copy3d<u64>>() == 200);

impl<W: Word> End3d<W> {
    fn flat([x, y]: [W; 2], memory_type: u32, location: Location<W>, pitch: W) -> Self {
        let zero = W::from_u64(0);
        End3d { position: [x, y, zero], level: zero, memory_type, location, context: Handle::NULL, pitch, height: zero }
    }

    fn side(&self, context: &Arc<Context>, extent: Extent) -> Result<Side> {
        let (Location { host, device, array }, position) = (self.location, self.position.map(W::into));
        let base = match self.memory_type {
            1 => Host(host),
            2 => Device(device.into()),
            3 => return array::side(array, position, extent),
            // SAFETY: with this memory type, the program says that it is a pointer.
            4 => Unified(unsafe { Pointer::unified(device.into()) }),
            _ => return Err(Error::InvalidValue),
        };
        // A pitch of zero stands for the width.
        let pitch = Some(self.pitch.into()).filter(|&pitch| pitch > 0).unwrap_or(extent[0]);
        Side::pitched(base.place(context, 0)?, pitch, self.height.into(), position, extent)
    }
}

impl<W: Word> Copy3d<W> {
    fn run(&self, to: &Arc<Context>, from: &Arc<Context>, stream: Handle) -> Result<()> {
        to.synchronize().and(stream::check(stream))?;
        let extent = self.extent.map(W::into);
        copy::boxed(&self.dst.side(to, extent)?, &self.src.side(from, extent)?, extent)
    }
}

with_blocking_form! { rows:
    fn rows_async<W>(request: In<Copy2d<W>>; stream) {
        Driver::in_context(|context| {
            let it = request.get()?;
            let src = End3d::flat(it.src_position, it.src_type, it.src, it.src_pitch);
            let dst = End3d::flat(it.dst_position, it.dst_type, it.dst, it.dst_pitch);
            Copy3d { src, dst, extent: [it.extent[0], it.extent[1], W::from_u64(1)] }.run(context, context, stream)
        })
    }
}

with_blocking_form! { volume:
    fn volume_async<W>(request: In<Copy3d<W>>; stream) {
        Driver::in_context(|context| request.get()?.run(context, context, stream))
    }
}

with_blocking_form! { peer_volume:
    fn peer_volume_async(request: In<Copy3d<u64>>; stream) {
        Driver::in_context(|current| {
            let it = request.get()?;
            let owner = |handle: Handle| if handle.id() == 0 { Ok(current.clone()) } else { context::find(handle.id()) };
            it.run(&owner(it.dst.context)?, &owner(it.src.context)?, stream)
        })
    }
}
