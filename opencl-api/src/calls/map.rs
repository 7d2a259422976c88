//! Mapping buffers and images.

use std::sync::Arc;

use warplift_driver::{lock, process};

use super::enqueue::{Enqueue, Triple, triple};
use super::{call, create, image_copy};
use crate::abi::{Bool, Handle, In, Out};
use crate::error::{Result, Status};
use crate::model::event::CommandType;
use crate::model::memory::{Mapping, Memory};
use crate::model::transfer::{Direction, Place, Region, Transfer};

const READ: u64 = 1;
const WRITE: u64 = 2;
const INVALIDATE: u64 = 4;

/// Maps a checked box, and gives the pointer.
fn map(
    enqueue: Enqueue,
    memory: Arc<Memory>,
    flags: u64,
    device: Place,
    host: Place,
    region: Region,
) -> Result<Handle> {
    require!(flags <= INVALIDATE, INVALID_VALUE, "{flags:#x} are not flags for mapping");
    if flags & READ != 0 {
        memory.flags.allow(Direction::ToHost)?;
    }
    if flags & (WRITE | INVALIDATE) != 0 {
        memory.flags.allow(Direction::ToDevice)?;
    }
    let transfer = |direction| Transfer::with_host(direction, device, host, region);
    let download = (flags != INVALIDATE).then(|| transfer(Direction::ToHost));
    let write_back = (flags != READ).then(|| transfer(Direction::ToDevice));
    let command = if memory.image.is_some() { CommandType::MapImage } else { CommandType::MapBuffer };
    let held = memory.clone();
    enqueue.work(
        command,
        Box::new(move |gpu| {
            let _alive = &held;
            process::report_findings(gpu.device.take_findings());
            download.iter().try_for_each(|download| download.run(&mut gpu.device))?;
            if write_back.is_some() {
                // Mapping is a usual way to give memory its first contents, so what was never written is no finding.
                gpu.device.take_findings();
            }
            Ok(None)
        }),
    )?;
    lock(&memory.mappings).push(Mapping { pointer: host.start, write_back });
    Ok(Handle(host.start as usize))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueMapBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: Bool,
    flags: u64,
    offset: usize,
    size: usize,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
    status: Out<Status>,
) -> Handle {
    create("clEnqueueMapBuffer", status, || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        let (buffer, offset, region) = (enqueue.buffer(buffer)?, offset as u64, Region::row(size as u64));
        let device = buffer.locate_bytes(offset, region.bytes)?;
        let host = Place::packed(buffer.host_address()? + offset, region);
        map(enqueue, buffer, flags, device, host, region)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueMapImage(
    queue: Handle,
    image: Handle,
    blocking: Bool,
    flags: u64,
    origin: Triple,
    region: Triple,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
    status: Out<Status>,
) -> Handle {
    create("clEnqueueMapImage", status, || {
        let enqueue = Enqueue::new(queue, count, waits, event)?.blocking(blocking);
        let image = enqueue.memory(image)?;
        let (shape, pitches) = image.as_image().map(|it| (it.shape, it.pitches))?;
        let (device, bytes) = image_copy::locate(&image, origin, region)?;
        require!(!row_pitch.is_null(), INVALID_VALUE, "`image_row_pitch` is NULL");
        require!(!slice_pitch.is_null() || !shape.kind.has_slices(), INVALID_VALUE, "`image_slice_pitch` is NULL");
        row_pitch.set(pitches.row as usize);
        slice_pitch.set(if shape.kind.has_slices() { pitches.slice as usize } else { 0 });
        let steps = shape.locate(triple(origin, "origin")?, triple(region, "region")?)?;
        let host = shape.host_place(image.host_address()?, pitches).moved(steps);
        map(enqueue, image, flags, device, host, bytes)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueUnmapMemObject(
    queue: Handle,
    memory: Handle,
    pointer: In<u8>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueUnmapMemObject", || {
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let memory = enqueue.memory(memory)?;
        let mut mappings = lock(&memory.mappings);
        let index = mappings.iter().rposition(|mapping| mapping.pointer == pointer.address());
        let index = index.ok_or_else(|| error!(INVALID_VALUE, "the memory object is not mapped at that pointer"))?;
        let write_back = mappings.remove(index).write_back;
        drop(mappings);
        enqueue.transfer(CommandType::Unmap, write_back, vec![memory])
    })
}
