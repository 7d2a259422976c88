//! Events and profiling.

use std::sync::Arc;

use super::{call, create};
use crate::abi::{Handle, In, Out, UserData};
use crate::error::{Result, Status};
use crate::info::Info;
use crate::model::context::Context;
use crate::model::event::{CommandType, Event};
use crate::model::object::Object;
use crate::model::progress::{COMPLETE, SUBMITTED};

type Callback = extern "system" fn(Handle, Status, UserData);

constants! {
    enum Query: "an event query" { Queue = 0x11d0, CommandType, References, Status, Context }
}

constants! {
    enum Moment: "a profiling query" { Queued = 0x1280, Submitted, Started, Ended }
}

counted!(Event, clRetainEvent, clReleaseEvent);

/// A list of at least one event, all of one context.
pub(super) fn find_events(count: u32, list: In<Handle>) -> Result<Vec<Arc<Event>>> {
    let events = list.filled_list(count, "event_list")?.into_iter().map(Event::find).collect::<Result<Vec<_>>>()?;
    events.iter().try_for_each(|event| events[0].context.owns(&event.context, Event::NOUN))?;
    Ok(events)
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clWaitForEvents(count: u32, list: In<Handle>) -> Status {
    call("clWaitForEvents", || {
        let worst = find_events(count, list)?.iter().map(|event| event.progress.wait()).fold(COMPLETE, Status::min);
        require!(worst == COMPLETE, EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event ended with status {worst}");
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateUserEvent(context: Handle, status: Out<Status>) -> Handle {
    create("clCreateUserEvent", status, || Ok(Event::of_user(Context::find(context)?).publish()))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clSetUserEventStatus(event: Handle, status: Status) -> Status {
    call("clSetUserEventStatus", || {
        let event = Event::find(event)?;
        require!(event.command == CommandType::User, INVALID_EVENT, "the event is not a user event");
        require!(status <= COMPLETE, INVALID_VALUE, "the status must be CL_COMPLETE or negative, not {status}");
        require!(event.progress.end_by_user(status), INVALID_OPERATION, "the event's status has been set already");
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clSetEventCallback(
    event: Handle,
    due_at: Status,
    callback: Option<Callback>,
    data: UserData,
) -> Status {
    call("clSetEventCallback", || {
        let event = Event::find(event)?;
        let callback = callback.ok_or_else(|| error!(INVALID_VALUE, "the callback is NULL"))?;
        require!((COMPLETE..=SUBMITTED).contains(&due_at), INVALID_VALUE, "no callback is due at status {due_at}");
        event.progress.clone().call_at(due_at, move |status| callback(event.handle(), status, data));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetEventInfo(
    event: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetEventInfo", || {
        let event = Event::find(event)?;
        let info: Info = match Query::parse(query)? {
            Query::Queue => event.queue.as_ref().map_or(Handle::NULL, |queue| queue.handle()).into(),
            Query::CommandType => (event.command as u32).into(),
            Query::References => event.references().into(),
            Query::Status => event.progress.status().into(),
            Query::Context => event.context.handle().into(),
        };
        info.give(room, value, size)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetEventProfilingInfo(
    event: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetEventProfilingInfo", || {
        let (event, moment) = (Event::find(event)?, Moment::parse(query)?);
        let why = "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE";
        require!(event.is_profiled, PROFILING_INFO_NOT_AVAILABLE, "{why}");
        require!(event.progress.status() == COMPLETE, PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
        let times = event.progress.times();
        let time = match moment {
            Moment::Queued | Moment::Submitted => times.queued,
            Moment::Started => times.started,
            Moment::Ended => times.ended,
        };
        Info::from(time).give(room, value, size)
    })
}
