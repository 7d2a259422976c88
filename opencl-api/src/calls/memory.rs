//! Creating buffers, and what all memory objects share.

use warplift_driver::lock;

use super::enqueue::Enqueue;
use super::{call, create};
use crate::abi::{Handle, In, Out, UserData};
use crate::error::Status;
use crate::info::Info;
use crate::model::context::Context;
use crate::model::event::CommandType;
use crate::model::memory::{Destructor, Flags, Memory};
use crate::model::object::Object;
use crate::model::platform::{card, largest_allocation};
use crate::model::transfer::{Place, Region};

/// `CL_MEM_OBJECT_BUFFER`.
const BUFFER: u32 = 0x10f0;
/// `CL_BUFFER_CREATE_TYPE_REGION`.
const REGION: u32 = 0x1220;

constants! {
    enum Query: "a memory object query" {
        Type = 0x1100, Flags, Size, HostPointer, Mappings, References, Context, Parent, Offset,
    }
}

counted!(Memory, clRetainMemObject, clReleaseMemObject);

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateBuffer(
    context: Handle,
    flags: Flags,
    size: usize,
    host: In<u8>,
    status: Out<Status>,
) -> Handle {
    create("clCreateBuffer", status, || {
        let (context, size, most) = (Context::find(context)?, size as u64, largest_allocation());
        flags.check()?;
        require!((1..=most).contains(&size), INVALID_BUFFER_SIZE, "a buffer has 1 to {most} bytes, not {size}");
        flags.check_host_pointer(host.address())?;
        let region = Region::row(size);
        Ok(Memory::allocate("clCreateBuffer", context, flags, region, Place::packed(host.address(), region))?.publish())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateSubBuffer(
    buffer: Handle,
    flags: Flags,
    kind: u32,
    region: In<[usize; 2]>,
    status: Out<Status>,
) -> Handle {
    create("clCreateSubBuffer", status, || {
        let buffer = Memory::find_buffer(buffer)?;
        require!(buffer.parent().is_none(), INVALID_MEM_OBJECT, "a sub-buffer can't have sub-buffers");
        let flags = flags.within(buffer.flags)?;
        require!(kind == REGION, INVALID_VALUE, "{kind:#x} is not CL_BUFFER_CREATE_TYPE_REGION");
        let [offset, size] = region.get("buffer_create_info")?.map(|number| number as u64);
        require!(size > 0, INVALID_BUFFER_SIZE, "a sub-buffer can't be empty");
        buffer.locate_bytes(offset, size)?;
        let alignment = card().texture_alignment;
        let is_aligned = offset.is_multiple_of(alignment.into());
        require!(
            is_aligned,
            MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {offset} is not a multiple of {alignment} bytes"
        );
        Ok(Memory::view(buffer, flags, offset, size).publish())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetMemObjectInfo(
    memory: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetMemObjectInfo", || {
        let memory = Memory::find(memory)?;
        let info = match Query::parse(query)? {
            Query::Type => memory.image.as_ref().map_or(BUFFER, |image| image.shape.kind as u32).into(),
            Query::Flags => memory.flags.0.into(),
            Query::Size => Info::size(memory.size),
            Query::HostPointer if memory.flags.has(Flags::USE_HOST_PTR) => Info::size(memory.host_address()?),
            Query::HostPointer => Handle::NULL.into(),
            Query::Mappings => (lock(&memory.mappings).len() as u32).into(),
            Query::References => memory.references().into(),
            Query::Context => memory.context.handle().into(),
            Query::Parent => memory.parent().map_or(Handle::NULL, Memory::handle).into(),
            Query::Offset => Info::size(memory.parent().map_or(0, |parent| memory.address - parent.address)),
        };
        info.give(room, value, size)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clSetMemObjectDestructorCallback(
    memory: Handle,
    callback: Option<Destructor>,
    data: UserData,
) -> Status {
    call("clSetMemObjectDestructorCallback", || {
        let memory = Memory::find(memory)?;
        let callback = callback.ok_or_else(|| error!(INVALID_VALUE, "the callback is NULL"))?;
        lock(&memory.destructors).push((callback, data));
        Ok(())
    })
}

/// With one device, there is nowhere else for memory to be.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueMigrateMemObjects(
    queue: Handle,
    object_count: u32,
    objects: In<Handle>,
    flags: u64,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueMigrateMemObjects", || {
        const TO_HOST_OR_UNDEFINED: u64 = 3;
        let enqueue = Enqueue::new(queue, count, waits, event)?;
        let objects = objects.filled_list(object_count, "mem_objects")?.into_iter().map(|it| enqueue.memory(it));
        let objects = objects.collect::<Result<_, _>>()?;
        require!(flags & !TO_HOST_OR_UNDEFINED == 0, INVALID_VALUE, "{flags:#x} are not flags for migration");
        enqueue.transfer(CommandType::Migrate, None, objects)
    })
}
