//! Making and describing arrays.

use super::memory::ExtentValue;
use super::{Api, Driver, Runtime};
use crate::abi::{Handle, In, Out, Word};
use crate::error::{Result, Status};
use crate::model::array::{self, ARRAYS, ChannelDesc, Format, Kind};
use crate::model::attribute;
use crate::model::copy::Extent;
use crate::version;

pub(crate) extern "C" fn channel_desc(x: i32, y: i32, z: i32, w: i32, kind: i32) -> ChannelDesc {
    ChannelDesc { bits: [x, y, z, w], kind }
}

fn create<A: Api>(out: &Out<Handle>, kind: Kind, describe: impl FnOnce() -> Result<(Format, Extent, u32)>) -> Status {
    A::in_context(|context| {
        let (format, extent, flags) = out.check().and_then(|()| describe())?;
        out.set(array::create(context, format, extent, flags, kind)?)
    })
}

/// Before CUDA 4.0 the argument may not exist, and is then whatever was in its register. Allowing surfaces is harmless.
fn flags_of_this_version(flags: u32) -> u32 {
    match version::runtime() {
        4000.. => flags,
        _ if attribute::has_surfaces() => array::SURFACE,
        _ => 0,
    }
}

pub(crate) extern "C" fn malloc(
    out: Out<Handle>,
    desc: In<ChannelDesc>,
    width: u64,
    height: u64,
    flags: u32,
) -> Status {
    malloc_3d(out, desc, ExtentValue([width, height, 0]), flags)
}

pub(crate) extern "C" fn malloc_3d(out: Out<Handle>, desc: In<ChannelDesc>, extent: ExtentValue, flags: u32) -> Status {
    create::<Runtime>(&out, Kind::Plain, || {
        Ok((Format::from_desc(desc.get()?)?, extent.0, flags_of_this_version(flags)))
    })
}

pub(crate) extern "C" fn malloc_mipmapped(
    out: Out<Handle>,
    desc: In<ChannelDesc>,
    extent: ExtentValue,
    levels: u32,
    flags: u32,
) -> Status {
    create::<Runtime>(&out, Kind::Mipmapped { levels }, || Ok((Format::from_desc(desc.get()?)?, extent.0, flags)))
}

pub(crate) extern "C" fn free(handle: Handle) -> Status {
    Runtime::in_context(|context| if handle.id() == 0 { context.synchronize() } else { array::destroy(handle) })
}

pub(crate) extern "C" fn destroy(handle: Handle) -> Status {
    Driver::call(|| array::destroy(handle))
}

pub(crate) extern "C" fn level<A: Api>(out: Out<Handle>, handle: Handle, level: u32) -> Status {
    A::call(|| out.check().and_then(|()| out.set(array::level(handle, level)?)))
}

pub(crate) extern "C" fn get_channel_desc(out: Out<ChannelDesc>, handle: Handle) -> Status {
    Runtime::call(|| out.set(ARRAYS.get(handle)?.format.desc()))
}

pub(crate) extern "C" fn get_info(
    desc: Out<ChannelDesc>,
    extent: Out<Extent>,
    flags: Out<u32>,
    handle: Handle,
) -> Status {
    Runtime::call(|| {
        let array = ARRAYS.get(handle)?;
        desc.set_if_wanted(array.format.desc());
        extent.set_if_wanted(array.extent);
        flags.set_if_wanted(array.flags);
        Ok(())
    })
}

/// `CUDA_ARRAY_DESCRIPTOR`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Descriptor<W> {
    size: [W; 2],
    format: u32,
    channels: u32,
}

impl<W: Word> Descriptor<W> {
    pub(super) fn parts(self) -> Result<(Format, [u64; 2])> {
        Ok((Format::from_driver(self.format, self.channels)?, self.size.map(W::into)))
    }
}

/// `CUDA_ARRAY3D_DESCRIPTOR`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Descriptor3d<W> {
    size: [W; 3],
    format: u32,
    channels: u32,
    flags: u32,
}

impl<W: Word> Descriptor3d<W> {
    fn parts(self) -> Result<(Format, Extent, u32)> {
        Ok((Format::from_driver(self.format, self.channels)?, self.size.map(W::into), self.flags))
    }
}

pub(crate) extern "C" fn driver_create<W: Word>(out: Out<Handle>, descriptor: In<Descriptor<W>>) -> Status {
    create::<Driver>(&out, Kind::Plain, || descriptor.get()?.parts().map(|(format, [w, h])| (format, [w, h, 0], 0)))
}

pub(crate) extern "C" fn driver_create_3d<W: Word>(out: Out<Handle>, descriptor: In<Descriptor3d<W>>) -> Status {
    create::<Driver>(&out, Kind::Plain, || descriptor.get()?.parts())
}

pub(crate) extern "C" fn driver_create_mipmapped(
    out: Out<Handle>,
    descriptor: In<Descriptor3d<u64>>,
    levels: u32,
) -> Status {
    create::<Driver>(&out, Kind::Mipmapped { levels }, || descriptor.get()?.parts())
}

pub(crate) extern "C" fn descriptor<W: Word>(out: Out<Descriptor<W>>, handle: Handle) -> Status {
    Driver::call(|| {
        let array::Array { format, extent: [width, height, _], .. } = ARRAYS.get(handle)?;
        let size = [width, height].map(W::from_u64);
        out.set(Descriptor { size, format: format.driver_code(), channels: format.channels })
    })
}

pub(crate) extern "C" fn descriptor_3d<W: Word>(out: Out<Descriptor3d<W>>, handle: Handle) -> Status {
    Driver::call(|| {
        let array::Array { format, extent, flags, .. } = ARRAYS.get(handle)?;
        let size = extent.map(W::from_u64);
        out.set(Descriptor3d { size, format: format.driver_code(), channels: format.channels, flags })
    })
}
