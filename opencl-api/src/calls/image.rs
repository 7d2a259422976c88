//! Creating images, and asking about them.

use std::sync::Arc;

use super::{call, create};
use crate::abi::{Handle, In, Out};
use crate::error::{Code, Result, Status};
use crate::info::Info;
use crate::model::context::Context;
use crate::model::format::{self, Format, RawFormat};
use crate::model::image::{ImageType, Pitches, Shape};
use crate::model::memory::{Flags, Memory};
use crate::model::object::Object;
use crate::model::platform::largest_allocation;

constants! {
    enum Query: "an image query" {
        Format = 0x1110, TexelSize, RowPitch, SlicePitch, Width, Height, Depth, Layers, Buffer, MipLevels, Samples,
    }
}

/// `cl_image_desc`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Description {
    kind: u32,
    width: usize,
    height: usize,
    depth: usize,
    layers: usize,
    row_pitch: usize,
    slice_pitch: usize,
    mip_levels: u32,
    samples: u32,
    buffer: Handle,
}

impl Description {
    fn shape(&self, format: Format) -> Result<Shape> {
        let kind = ImageType::parse(self.kind).map_err(|error| error.with_code(Code::INVALID_IMAGE_DESCRIPTOR))?;
        let is_plain = self.mip_levels == 0 && self.samples == 0;
        require!(is_plain, INVALID_IMAGE_DESCRIPTOR, "`num_mip_levels` and `num_samples` must be 0");
        let size = match kind {
            ImageType::Line | ImageType::LineBuffer => [self.width, 1, 1],
            ImageType::LineArray => [self.width, self.layers, 1],
            ImageType::Plane => [self.width, self.height, 1],
            ImageType::PlaneArray => [self.width, self.height, self.layers],
            ImageType::Volume => [self.width, self.height, self.depth],
        };
        let (size, most) = (size.map(|side| side as u64), kind.limits());
        let fits = (0..3).all(|axis| (1..=most[axis]).contains(&size[axis]));
        require!(fits, INVALID_IMAGE_SIZE, "the sides {size:?} must be from 1 to {most:?}");
        let shape = Shape { kind, format, size };
        let (bytes, most) = (shape.whole().volume(), largest_allocation());
        require!(bytes <= most, MEM_OBJECT_ALLOCATION_FAILURE, "an image has at most {most} bytes, not {bytes}");
        Ok(shape)
    }

    fn pitches(&self, shape: &Shape, has_host: bool) -> Result<Pitches> {
        let given = Pitches::new(self.row_pitch, if shape.kind.has_slices() { self.slice_pitch } else { 0 });
        require!(has_host || given.row | given.slice == 0, INVALID_IMAGE_DESCRIPTOR, "pitches need `host_ptr`");
        let pitches = shape.host_pitches(given, shape.whole());
        let pitches = pitches.map_err(|error| error.with_code(Code::INVALID_IMAGE_DESCRIPTOR))?;
        let are_whole =
            pitches.row.is_multiple_of(shape.format.texel_bytes()) && pitches.slice.is_multiple_of(pitches.row);
        require!(are_whole, INVALID_IMAGE_DESCRIPTOR, "a row pitch must be whole texels, and a slice pitch whole rows");
        Ok(pitches)
    }

    /// The buffer's view that holds an image's texels.
    fn view(&self, context: &Arc<Context>, flags: Flags, shape: &Shape) -> Result<Memory> {
        let buffer =
            Memory::find_buffer(self.buffer).map_err(|error| error.with_code(Code::INVALID_IMAGE_DESCRIPTOR))?;
        context.owns(&buffer.context, "buffer")?;
        let (flags, bytes) = (flags.within(buffer.flags)?, shape.whole().volume());
        require!(bytes <= buffer.size, INVALID_IMAGE_SIZE, "the image takes {bytes} bytes, more than its buffer has");
        Ok(Memory::view(buffer, flags, 0, bytes))
    }
}

fn new_image(
    context: Handle,
    flags: Flags,
    format: In<RawFormat>,
    description: Option<Description>,
    host: In<u8>,
) -> Result<Handle> {
    let context = Context::find(context)?;
    flags.check()?;
    let format = format.get("image_format").map_err(|error| error.with_code(Code::INVALID_IMAGE_FORMAT_DESCRIPTOR))?;
    let description = description.ok_or_else(|| error!(INVALID_IMAGE_DESCRIPTOR, "`image_desc` is NULL"))?;
    let shape = description.shape(Format::new(format)?)?;
    flags.check_host_pointer(host.address())?;
    let pitches = description.pitches(&shape, !host.is_null())?;
    let memory = if shape.kind == ImageType::LineBuffer {
        description.view(&context, flags, &shape)?
    } else {
        let why = "only an image of type CL_MEM_OBJECT_IMAGE1D_BUFFER has a buffer";
        require!(description.buffer == Handle::NULL, INVALID_IMAGE_DESCRIPTOR, "{why}");
        Memory::allocate("clCreateImage", context, flags, shape.whole(), shape.host_place(host.address(), pitches))?
    };
    Ok(memory.into_image(shape, pitches)?.publish())
}

/// OpenCL 1.1's functions have no descriptor to blame.
fn new_old_image(
    context: Handle,
    flags: Flags,
    format: In<RawFormat>,
    description: Description,
    host: In<u8>,
) -> Result<Handle> {
    new_image(context, flags, format, Some(description), host).map_err(|error| match error.code {
        Code::INVALID_IMAGE_DESCRIPTOR => error.with_code(Code::INVALID_IMAGE_SIZE),
        _ => error,
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateImage(
    context: Handle,
    flags: Flags,
    format: In<RawFormat>,
    description: In<Description>,
    host: In<u8>,
    status: Out<Status>,
) -> Handle {
    create("clCreateImage", status, || new_image(context, flags, format, description.at(0), host))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateImage2D(
    context: Handle,
    flags: Flags,
    format: In<RawFormat>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: In<u8>,
    status: Out<Status>,
) -> Handle {
    let description = Description { kind: ImageType::Plane as u32, width, height, row_pitch, ..Description::default() };
    create("clCreateImage2D", status, || new_old_image(context, flags, format, description, host))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateImage3D(
    context: Handle,
    flags: Flags,
    format: In<RawFormat>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: In<u8>,
    status: Out<Status>,
) -> Handle {
    let kind = ImageType::Volume as u32;
    let description = Description { kind, width, height, depth, row_pitch, slice_pitch, ..Description::default() };
    create("clCreateImage3D", status, || new_old_image(context, flags, format, description, host))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetSupportedImageFormats(
    context: Handle,
    flags: Flags,
    kind: u32,
    room: u32,
    formats: Out<RawFormat>,
    count: Out<u32>,
) -> Status {
    call("clGetSupportedImageFormats", || {
        Context::find(context)?;
        flags.check()?;
        ImageType::parse(kind)?;
        require!(room > 0 || formats.is_null(), INVALID_VALUE, "`num_entries` is 0");
        formats.set_all(&format::supported().take(room as usize).collect::<Vec<_>>());
        count.set(format::supported().count() as u32);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetImageInfo(
    image: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetImageInfo", || {
        use ImageType::*;
        let memory = Memory::find(image)?;
        let (shape, pitches) = memory.as_image().map(|it| (it.shape, it.pitches))?;
        let ([width, rows, slices], format) = (shape.size, shape.format.raw());
        let info = match (Query::parse(query)?, shape.kind) {
            (Query::Format, _) => Info::list([format.order, format.data_type]),
            (Query::TexelSize, _) => Info::size(shape.format.texel_bytes()),
            (Query::RowPitch, _) => Info::size(pitches.row),
            (Query::SlicePitch, kind) if kind.has_slices() => Info::size(pitches.slice),
            (Query::Width, _) => Info::size(width),
            (Query::Height, Plane | PlaneArray | Volume) | (Query::Layers, LineArray) => Info::size(rows),
            (Query::Depth, Volume) | (Query::Layers, PlaneArray) => Info::size(slices),
            (Query::SlicePitch | Query::Height | Query::Depth | Query::Layers, _) => 0usize.into(),
            (Query::Buffer, _) => memory.parent().map_or(Handle::NULL, Memory::handle).into(),
            (Query::MipLevels | Query::Samples, _) => 0u32.into(),
        };
        info.give(room, value, size)
    })
}
