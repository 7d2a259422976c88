//! Reading, writing, copying and filling buffers.

use std::sync::Arc;

use super::call;
use super::enqueue::{Enqueue, Triple, host_address, triple};
use crate::abi::{Bool, Handle, In, Out};
use crate::error::{Result, Status};
use crate::model::event::CommandType;
use crate::model::memory::Memory;
use crate::model::transfer::{Direction, Place, Region, Transfer};

/// Where a box lies in a buffer or in the host's memory, as a program says it. A pitch of 0 means no gaps.
#[derive(Clone, Copy)]
struct Rectangle {
    origin: [u64; 3],
    row_pitch: u64,
    slice_pitch: u64,
}

impl Rectangle {
    fn new(origin: Triple, row_pitch: usize, slice_pitch: usize) -> Result<Rectangle> {
        Ok(Rectangle {
            origin: triple(origin, "origin")?,
            row_pitch: row_pitch as u64,
            slice_pitch: slice_pitch as u64,
        })
    }

    fn at(offset: usize) -> Rectangle {
        Rectangle { origin: [offset as u64, 0, 0], row_pitch: 0, slice_pitch: 0 }
    }

    fn place(self, start: u64, region: Region) -> Result<Place> {
        let row_pitch = if self.row_pitch == 0 { region.bytes } else { self.row_pitch };
        require!(
            row_pitch >= region.bytes,
            INVALID_VALUE,
            "a row pitch of {row_pitch} is less than the region's width"
        );
        let least = row_pitch.saturating_mul(region.rows);
        let slice_pitch = if self.slice_pitch == 0 { least } else { self.slice_pitch };
        let fits = slice_pitch >= least && slice_pitch.is_multiple_of(row_pitch);
        require!(fits, INVALID_VALUE, "a slice pitch of {slice_pitch} is not {} or more whole rows", region.rows);
        Ok(Place { start, row_pitch, slice_pitch }.moved(self.origin))
    }

    fn within(self, buffer: &Memory, region: Region) -> Result<Place> {
        buffer.locate(self.place(0, region)?, region)
    }
}

fn read_region(region: Triple) -> Result<Region> {
    let sides @ [bytes, rows, slices] = triple(region, "region")?;
    require!(!sides.contains(&0), INVALID_VALUE, "the region {sides:?} is empty");
    Ok(Region { bytes, rows, slices })
}

/// Reads or writes. The rectangles are the buffer's and the host's.
fn with_host(
    enqueue: Enqueue,
    command: CommandType,
    buffer: Handle,
    host: In<u8>,
    rectangles: [Rectangle; 2],
    region: Region,
) -> Result<()> {
    let reads = matches!(command, CommandType::ReadBuffer | CommandType::ReadBufferRect);
    let direction = if reads { Direction::ToHost } else { Direction::ToDevice };
    let buffer = enqueue.buffer(buffer)?;
    let (device, host) = (rectangles[0].within(&buffer, region)?, rectangles[1].place(host_address(host)?, region)?);
    buffer.flags.allow(direction)?;
    enqueue.transfer(command, Some(Transfer::with_host(direction, device, host, region)), vec![buffer])
}

/// Copies between checked places in two objects.
pub(super) fn copy(
    enqueue: Enqueue,
    command: CommandType,
    objects: [Arc<Memory>; 2],
    [from, to]: [Place; 2],
    region: Region,
) -> Result<()> {
    let transfer = Transfer { direction: Direction::WithinDevice, from, to, region };
    require!(!transfer.overlaps(), MEM_COPY_OVERLAP, "the source and the destination overlap");
    enqueue.transfer(command, Some(transfer), objects.into())
}

/// The pairs are the source and the destination.
fn between_buffers(
    enqueue: Enqueue,
    command: CommandType,
    buffers: [Handle; 2],
    rectangles: [Rectangle; 2],
    region: Region,
) -> Result<()> {
    let objects = [enqueue.buffer(buffers[0])?, enqueue.buffer(buffers[1])?];
    let [from, to] = [rectangles[0].within(&objects[0], region)?, rectangles[1].within(&objects[1], region)?];
    let agree = buffers[0] != buffers[1] || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch;
    require!(agree, INVALID_VALUE, "a copy within one buffer needs the same pitches on both sides");
    copy(enqueue, command, objects, [from, to], region)
}

/// Fills a checked box with copies of a pattern.
pub(super) fn fill(
    enqueue: Enqueue,
    command: CommandType,
    memory: Arc<Memory>,
    place: Place,
    region: Region,
    pattern: Vec<u8>,
) -> Result<()> {
    let copies = region.bytes / pattern.len() as u64;
    enqueue.work(
        command,
        Box::new(move |gpu| {
            let _alive = &memory;
            place.rows(region).try_for_each(|row| gpu.device.fill(row, &pattern, copies))?;
            Ok(None)
        }),
    )
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueReadBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: Bool,
    offset: usize,
    size: usize,
    host: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueReadBuffer", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        with_host(
            enqueue,
            CommandType::ReadBuffer,
            buffer,
            host,
            [offset, 0].map(Rectangle::at),
            Region::row(size as u64),
        )
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueWriteBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: Bool,
    offset: usize,
    size: usize,
    host: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueWriteBuffer", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        with_host(
            enqueue,
            CommandType::WriteBuffer,
            buffer,
            host,
            [offset, 0].map(Rectangle::at),
            Region::row(size as u64),
        )
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueReadBufferRect(
    queue: Handle,
    buffer: Handle,
    blocking: Bool,
    origin: Triple,
    host_origin: Triple,
    region: Triple,
    row: usize,
    slice: usize,
    host_row: usize,
    host_slice: usize,
    host: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueReadBufferRect", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        let rectangles = [Rectangle::new(origin, row, slice)?, Rectangle::new(host_origin, host_row, host_slice)?];
        with_host(enqueue, CommandType::ReadBufferRect, buffer, host, rectangles, read_region(region)?)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueWriteBufferRect(
    queue: Handle,
    buffer: Handle,
    blocking: Bool,
    origin: Triple,
    host_origin: Triple,
    region: Triple,
    row: usize,
    slice: usize,
    host_row: usize,
    host_slice: usize,
    host: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueWriteBufferRect", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        let rectangles = [Rectangle::new(origin, row, slice)?, Rectangle::new(host_origin, host_row, host_slice)?];
        with_host(enqueue, CommandType::WriteBufferRect, buffer, host, rectangles, read_region(region)?)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueCopyBuffer(
    queue: Handle,
    source: Handle,
    target: Handle,
    from: usize,
    to: usize,
    size: usize,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueCopyBuffer", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let rectangles = [from, to].map(Rectangle::at);
        between_buffers(enqueue, CommandType::CopyBuffer, [source, target], rectangles, Region::row(size as u64))
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueCopyBufferRect(
    queue: Handle,
    source: Handle,
    target: Handle,
    from: Triple,
    to: Triple,
    region: Triple,
    from_row: usize,
    from_slice: usize,
    to_row: usize,
    to_slice: usize,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueCopyBufferRect", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let rectangles = [Rectangle::new(from, from_row, from_slice)?, Rectangle::new(to, to_row, to_slice)?];
        between_buffers(enqueue, CommandType::CopyBufferRect, [source, target], rectangles, read_region(region)?)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueFillBuffer(
    queue: Handle,
    buffer: Handle,
    pattern: In<u8>,
    length: usize,
    offset: usize,
    size: usize,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueFillBuffer", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let buffer = enqueue.buffer(buffer)?;
        require!(length.is_power_of_two() && length <= 128, INVALID_VALUE, "no type has a size of {length} bytes");
        let is_whole = (offset | size).is_multiple_of(length);
        require!(is_whole, INVALID_VALUE, "the offset and the size must be multiples of the pattern's {length} bytes");
        let (place, region) = (buffer.locate_bytes(offset as u64, size as u64)?, Region::row(size as u64));
        fill(enqueue, CommandType::FillBuffer, buffer, place, region, pattern.bytes(length, "pattern")?)
    })
}
