//! Command queues, markers and barriers.

use std::sync::atomic::Ordering;

use super::enqueue::Enqueue;
use super::event::find_events;
use super::{call, create};
use crate::abi::{Bool, Handle, In, Out};
use crate::error::{Result, Status};
use crate::info::Info;
use crate::model::context::Context;
use crate::model::event::CommandType;
use crate::model::object::Object;
use crate::model::platform::{check_device, device};
use crate::model::queue::{OUT_OF_ORDER, PROFILING, Queue};

constants! {
    enum Query: "a command queue query" { Context = 0x1090, Device, References, Properties }
}

counted!(Queue, clRetainCommandQueue, clReleaseCommandQueue);

fn check_properties(properties: u64) -> Result<()> {
    let are_known = properties & !(OUT_OF_ORDER | PROFILING) == 0;
    require!(are_known, INVALID_VALUE, "{properties:#x} has queue properties that OpenCL 1.2 lacks");
    Ok(())
}

fn new_queue(context: Handle, device: Handle, properties: u64) -> Result<Handle> {
    let context = Context::find(context)?;
    check_device(device)?;
    check_properties(properties)?;
    Ok(Queue::new(context, properties).publish())
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateCommandQueue(
    context: Handle,
    device: Handle,
    properties: u64,
    status: Out<Status>,
) -> Handle {
    create("clCreateCommandQueue", status, || new_queue(context, device, properties))
}

/// This is from OpenCL 2.0, but many programs call it without asking for the version.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateCommandQueueWithProperties(
    context: Handle,
    device: Handle,
    list: In<u64>,
    status: Out<Status>,
) -> Handle {
    create("clCreateCommandQueueWithProperties", status, || {
        let properties = match list.at(0) {
            None | Some(0) => 0,
            Some(name) if name == Query::Properties as u64 && list.at(2) == Some(0) => list.at(1).unwrap_or(0),
            Some(_) => return Err(error!(INVALID_VALUE, "the only property of a queue is CL_QUEUE_PROPERTIES")),
        };
        new_queue(context, device, properties)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clSetCommandQueueProperty(
    queue: Handle,
    properties: u64,
    enable: Bool,
    old: Out<u64>,
) -> Status {
    call("clSetCommandQueueProperty", || {
        let own = &Queue::find(queue)?.properties;
        check_properties(properties)?;
        old.set(match enable {
            0 => own.fetch_and(!properties, Ordering::Relaxed),
            _ => own.fetch_or(properties, Ordering::Relaxed),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetCommandQueueInfo(
    queue: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetCommandQueueInfo", || {
        let queue = Queue::find(queue)?;
        let info: Info = match Query::parse(query)? {
            Query::Context => queue.context.handle().into(),
            Query::Device => device().into(),
            Query::References => queue.references().into(),
            Query::Properties => queue.properties.load(Ordering::Relaxed).into(),
        };
        info.give(room, value, size)
    })
}

/// Commands never wait to be flushed.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clFlush(queue: Handle) -> Status {
    call("clFlush", || Queue::find(queue).map(drop))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clFinish(queue: Handle) -> Status {
    call("clFinish", || {
        let queue = Queue::find(queue)?;
        queue.finish();
        queue.context.check()
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueMarkerWithWaitList(
    queue: Handle,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueMarkerWithWaitList", || Enqueue::new(queue, count, waits, event)?.fence(CommandType::Marker))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueBarrierWithWaitList(
    queue: Handle,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueBarrierWithWaitList", || Enqueue::new(queue, count, waits, event)?.fence(CommandType::Barrier))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueMarker(queue: Handle, event: Out<Handle>) -> Status {
    call("clEnqueueMarker", || {
        let enqueue = Enqueue::new(queue, 0, In::NULL, event)?;
        require!(!event.is_null(), INVALID_VALUE, "`event` is NULL");
        enqueue.fence(CommandType::Marker)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueBarrier(queue: Handle) -> Status {
    call("clEnqueueBarrier", || Enqueue::new(queue, 0, In::NULL, Out::NULL)?.fence(CommandType::Barrier))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueWaitForEvents(queue: Handle, count: u32, events: In<Handle>) -> Status {
    call("clEnqueueWaitForEvents", || {
        // A bad list has other codes here than in a wait list.
        Queue::find(queue).and_then(|_| find_events(count, events))?;
        Enqueue::new(queue, count, events, Out::NULL)?.fence(CommandType::Barrier)
    })
}
