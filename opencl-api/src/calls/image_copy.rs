//! Reading, writing, copying and filling images.

use super::buffer_copy::{copy, fill};
use super::call;
use super::enqueue::{Enqueue, Triple, host_address, triple};
use crate::abi::{Bool, Handle, In, Out};
use crate::error::{Result, Status};
use crate::model::event::CommandType;
use crate::model::image::Pitches;
use crate::model::memory::Memory;
use crate::model::transfer::{Direction, Place, Region, Transfer};

/// Where a box of texels is on the device, and its size in bytes.
pub(super) fn locate(image: &Memory, origin: Triple, region: Triple) -> Result<(Place, Region)> {
    image.locate_texels(triple(origin, "origin")?, triple(region, "region")?)
}

fn with_host(
    enqueue: Enqueue,
    direction: Direction,
    image: Handle,
    origin: Triple,
    region: Triple,
    pitches: Pitches,
    host: In<u8>,
) -> Result<()> {
    let image = enqueue.memory(image)?;
    let (shape, (device, region)) = (image.as_image()?.shape, locate(&image, origin, region)?);
    let host = shape.host_place(host_address(host)?, shape.host_pitches(pitches, region)?);
    image.flags.allow(direction)?;
    let command = if direction == Direction::ToHost { CommandType::ReadImage } else { CommandType::WriteImage };
    enqueue.transfer(command, Some(Transfer::with_host(direction, device, host, region)), vec![image])
}

/// Copies between an image and a buffer, in which the texels have no gaps.
fn with_buffer(
    enqueue: Enqueue,
    command: CommandType,
    image: Handle,
    origin: Triple,
    region: Triple,
    buffer: Handle,
    offset: usize,
) -> Result<()> {
    let (image, buffer) = (enqueue.memory(image)?, enqueue.buffer(buffer)?);
    let is_apart = image.parent().is_none_or(|parent| !std::ptr::eq(parent, &*buffer));
    require!(is_apart, INVALID_MEM_OBJECT, "the image is made from that same buffer");
    let (texels, region) = locate(&image, origin, region)?;
    let bytes = buffer.locate(Place::packed(offset as u64, region), region)?;
    let places = if command == CommandType::CopyImageToBuffer { [texels, bytes] } else { [bytes, texels] };
    copy(enqueue, command, [image, buffer], places, region)
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueReadImage(
    queue: Handle,
    image: Handle,
    blocking: Bool,
    origin: Triple,
    region: Triple,
    row: usize,
    slice: usize,
    host: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueReadImage", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        with_host(enqueue, Direction::ToHost, image, origin, region, Pitches::new(row, slice), host)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueWriteImage(
    queue: Handle,
    image: Handle,
    blocking: Bool,
    origin: Triple,
    region: Triple,
    row: usize,
    slice: usize,
    host: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueWriteImage", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        with_host(enqueue, Direction::ToDevice, image, origin, region, Pitches::new(row, slice), host)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueCopyImage(
    queue: Handle,
    source: Handle,
    target: Handle,
    from: Triple,
    to: Triple,
    region: Triple,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueCopyImage", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let (source, target) = (enqueue.memory(source)?, enqueue.memory(target)?);
        let formats_match = source.as_image()?.shape.format == target.as_image()?.shape.format;
        require!(formats_match, IMAGE_FORMAT_MISMATCH, "the images have different formats");
        let ((from, _), (to, region)) = (locate(&source, from, region)?, locate(&target, to, region)?);
        copy(enqueue, CommandType::CopyImage, [source, target], [from, to], region)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueCopyImageToBuffer(
    queue: Handle,
    image: Handle,
    buffer: Handle,
    origin: Triple,
    region: Triple,
    offset: usize,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueCopyImageToBuffer", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        with_buffer(enqueue, CommandType::CopyImageToBuffer, image, origin, region, buffer, offset)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueCopyBufferToImage(
    queue: Handle,
    buffer: Handle,
    image: Handle,
    offset: usize,
    origin: Triple,
    region: Triple,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueCopyBufferToImage", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        with_buffer(enqueue, CommandType::CopyBufferToImage, image, origin, region, buffer, offset)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueFillImage(
    queue: Handle,
    image: Handle,
    colour: In<[u32; 4]>,
    origin: Triple,
    region: Triple,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueFillImage", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let image = enqueue.memory(image)?;
        let texel = image.as_image()?.shape.format.encode(colour.get("fill_color")?);
        let (place, region) = locate(&image, origin, region)?;
        fill(enqueue, CommandType::FillImage, image, place, region, texel)
    })
}
