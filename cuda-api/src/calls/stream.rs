//! Streams. Work is done as it is issued, so a stream is always empty and only its handle needs keeping.

use super::event::EVENTS;
use super::{Api, Driver, Runtime};
use crate::abi::{Handle, Out, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::context::{self, Context, ContextId};
use crate::model::table::Table;
use crate::version;

/// Each stream's flags.
pub(super) static STREAMS: Table<u32> = Table::new();

/// The default stream, and the handles that name its legacy and per-thread forms.
fn is_default(stream: Handle) -> bool {
    stream.id() <= 2
}

/// The flags of a stream of any context.
pub(super) fn check(stream: Handle) -> Result<u32> {
    if is_default(stream) { Ok(0) } else { STREAMS.get(stream) }
}

/// The context that a stream belongs to. Its kernels and events must belong to the same.
pub(super) fn owner(current: &Context, stream: Handle) -> Result<ContextId> {
    if is_default(stream) { Ok(current.id) } else { Ok(STREAMS.entry(stream)?.0) }
}

/// Hands over a stream or an event. `libcudart.so.3` may mean 3.0, where they are `int`s, so it gets only four bytes.
pub(super) fn give_handle(out: &Out<Handle>, handle: Handle) -> Result<()> {
    if version::runtime() < 4000 { out.cast().set(handle.id()) } else { out.set(handle) }
}

pub(crate) extern "C" fn create(out: Out<Handle>) -> Status {
    create_with_flags::<Runtime>(out, 0)
}

/// Priorities, which these cards lack, are ignored, so this is also `…CreateWithPriority`.
pub(crate) extern "C" fn create_with_flags<A: Api>(out: Out<Handle>, flags: u32) -> Status {
    A::in_context(|context| {
        out.check().and(require(flags <= 1, Error::InvalidValue)).and_then(|()| context.synchronize())?;
        give_handle(&out, STREAMS.insert(context.id, flags))
    })
}

pub(crate) extern "C" fn destroy<A: Api>(stream: Handle) -> Status {
    A::call(|| STREAMS.remove(stream).map(drop))
}

/// Also `…Query`, which never finds work pending.
pub(crate) extern "C" fn synchronize<A: Api>(stream: Handle) -> Status {
    A::in_context(|current| context::find(owner(current, stream)?)?.synchronize())
}

pub(crate) extern "C" fn get_flags<A: Api>(stream: Handle, out: Out<u32>) -> Status {
    A::call(|| out.set(check(stream)?))
}

pub(crate) extern "C" fn get_priority<A: Api>(stream: Handle, out: Out<i32>) -> Status {
    A::call(|| check(stream).and_then(|_| out.set(0)))
}

pub(crate) extern "C" fn priority_range<A: Api>(least: Out<i32>, greatest: Out<i32>) -> Status {
    A::in_context(|_| {
        least.set_if_wanted(0);
        greatest.set_if_wanted(0);
        Ok(())
    })
}

pub(crate) extern "C" fn wait_event<A: Api>(stream: Handle, event: Handle, flags: u32) -> Status {
    A::in_context(|_| check(stream).and(EVENTS.get(event)).and(require(flags == 0, Error::InvalidValue)))
}

pub(crate) extern "C" fn get_context(stream: Handle, out: Out<Handle>) -> Status {
    Driver::in_context(|current| out.set(Handle::new(owner(current, stream)?)))
}

/// No stream is ever captured into a graph.
pub(crate) extern "C" fn is_capturing<A: Api>(stream: Handle, out: Out<u32>) -> Status {
    A::call(|| check(stream).and_then(|_| out.set(0)))
}

pub(crate) extern "C" fn launch_host_function<A: Api>(
    stream: Handle,
    function: Option<extern "C" fn(Pointer)>,
    data: Pointer,
) -> Status {
    A::in_context(|context| {
        let function = check(stream).and(function.ok_or(Error::InvalidValue))?;
        context.synchronize().map(|()| function(data))
    })
}

type Callback = extern "C" fn(Handle, Status, Pointer);

pub(crate) extern "C" fn add_callback<A: Api>(
    stream: Handle,
    callback: Option<Callback>,
    data: Pointer,
    flags: u32,
) -> Status {
    A::in_context(|context| {
        check(stream)?;
        let callback = callback.filter(|_| flags == 0).ok_or(Error::InvalidValue)?;
        callback(stream, context.synchronize().map_or_else(A::code, |()| 0), data);
        Ok(())
    })
}
