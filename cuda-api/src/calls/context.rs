//! Choosing the device or the context that a thread works in, and its settings.

use std::sync::atomic::Ordering;

use super::device::ordinal;
use super::{Api, Driver, Runtime, compile, event, module, stream};
use crate::abi::{Handle, In, Out};
use crate::error::{Error, Result, Status, require};
use crate::model::context::{self, Context, FLAGS};
use crate::model::thread;
use crate::{lock, process};

pub(crate) extern "C" fn set_device(device: i32) -> Status {
    Runtime::call(|| {
        let ordinal = ordinal(device)?;
        if !thread::has_private_contexts() {
            thread::set_current(Some(thread::primary_context(ordinal).id));
        } else if let Ok(current) = thread::current() {
            require(current.ordinal == ordinal, Error::SetOnActiveProcess)?;
        }
        thread::with(|thread| thread.device = ordinal);
        Ok(())
    })
}

pub(crate) extern "C" fn get_device(out: Out<u32>) -> Status {
    Runtime::call(|| process::require_devices().and_then(|()| out.set(thread::runtime_device())))
}

/// Every device can be used, so the first of the list is the one that the thread gets.
pub(crate) extern "C" fn set_valid_devices(list: In<i32>, length: i32) -> Status {
    Runtime::call(|| {
        let length = usize::try_from(length).map_err(|_| Error::InvalidValue)?;
        let devices = (0..length).map(|index| ordinal(list.at(index)?)).collect::<Result<Vec<_>>>()?;
        thread::with(|thread| thread.device = devices.first().copied().unwrap_or(0));
        Ok(())
    })
}

pub(crate) extern "C" fn set_device_flags(flags: u32) -> Status {
    Runtime::call(|| {
        if let Ok(context) = thread::current() {
            return set_flags(&context, flags);
        }
        check_flags(flags).and_then(|()| process::require_devices())?;
        thread::with(|thread| thread.flags = flags);
        if !thread::has_private_contexts() {
            // Another thread may be the first to use the device.
            lock(&context::primary(thread::runtime_device()).preferences).flags |= flags & context::MAP_HOST;
        }
        Ok(())
    })
}

fn check_flags(flags: u32) -> Result<()> {
    require(flags & !FLAGS == 0 && (flags & 0x07).count_ones() <= 1, Error::InvalidValue)
}

fn set_flags(context: &Context, flags: u32) -> Result<()> {
    check_flags(flags)?;
    let active = context.is_active();
    let mut preferences = lock(&context.preferences);
    require(!active || preferences.flags == flags, Error::SetOnActiveProcess).map(|()| preferences.flags = flags)
}

pub(crate) extern "C" fn get_flags<A: Api>(out: Out<u32>) -> Status {
    A::in_context(|context| out.set(lock(&context.preferences).flags))
}

/// Destroys all that a context holds, and makes the handles of its objects invalid.
fn wipe(context: &Context) {
    context.reset();
    stream::STREAMS.remove_all_of(context.id);
    event::EVENTS.remove_all_of(context.id);
    compile::LINKS.remove_all_of(context.id);
    module::MODULES.remove_all_of(context.id);
    module::FUNCTIONS.remove_all_of(context.id);
    module::REFERENCES.remove_all_of(context.id);
}

pub(crate) extern "C" fn reset() -> Status {
    Runtime::in_context(|context| {
        // A context that the program made with the driver is the program's to destroy.
        if thread::has_private_contexts() {
            wipe(context);
            thread::set_current(None);
        } else {
            wipe(&context::primary(context.ordinal));
            thread::with(|thread| thread.flags = 0);
        }
        thread::with(|thread| thread.last_error = None);
        Ok(())
    })
}

pub(crate) extern "C" fn synchronize<A: Api>() -> Status {
    A::in_context(|context| context.synchronize())
}

const STACK: u32 = 0;
const PRINTF_FIFO: u32 = 1;
const HEAP: u32 = 2;

fn check_limit(limit: u32) -> Result<()> {
    require(limit <= 4, Error::InvalidValue)?;
    require(limit <= HEAP && process::card().abi().has_stack, Error::UnsupportedLimit)
}

pub(crate) extern "C" fn set_limit<A: Api>(limit: u32, value: u64) -> Status {
    A::in_context(|context| {
        check_limit(limit)?;
        context.enter(|state| match limit {
            STACK => Ok(state.device.set_stack_size(value.try_into().map_err(|_| Error::InvalidValue)?)?),
            HEAP => Ok(state.device.set_heap_size(value)?),
            _ => {
                lock(&context.preferences).printf_bytes = value;
                Ok(())
            }
        })
    })
}

pub(crate) extern "C" fn get_limit<A: Api>(out: Out<u64>, limit: u32) -> Status {
    A::in_context(|context| {
        check_limit(limit)?;
        context.enter(|state| match limit {
            STACK => out.set(state.device.stack_size().into()),
            PRINTF_FIFO => out.set(lock(&context.preferences).printf_bytes),
            _ => out.set(state.device.heap_size()),
        })
    })
}

pub(super) fn check_cache_config(config: u32) -> Result<()> {
    require(config <= 3, Error::InvalidValue)
}

pub(super) fn check_bank_config(config: u32) -> Result<()> {
    require(config <= 2, Error::InvalidValue)
}

/// Tesla has no cache to configure, and reports no preference.
pub(crate) extern "C" fn set_cache_config<A: Api>(config: u32) -> Status {
    A::in_context(|context| {
        check_cache_config(config)?;
        lock(&context.preferences).cache = if process::card().l2_cache > 0 { config } else { 0 };
        Ok(())
    })
}

pub(crate) extern "C" fn get_cache_config<A: Api>(out: Out<u32>) -> Status {
    A::in_context(|context| out.set(lock(&context.preferences).cache))
}

/// Banks are four bytes wide, and a request for others is ignored.
pub(crate) extern "C" fn set_bank_config<A: Api>(config: u32) -> Status {
    A::in_context(|_| check_bank_config(config))
}

pub(crate) extern "C" fn get_bank_config<A: Api>(out: Out<u32>) -> Status {
    A::in_context(|_| out.set(1))
}

pub(crate) extern "C" fn enable_peer_device(peer: i32) -> Status {
    Runtime::in_context(|context| refuse_peer(context, ordinal(peer)?, Error::PeerAccessUnsupported))
}

pub(crate) extern "C" fn disable_peer_device(peer: i32) -> Status {
    Runtime::in_context(|context| refuse_peer(context, ordinal(peer)?, Error::PeerAccessNotEnabled))
}

pub(crate) extern "C" fn enable_peer(peer: Handle) -> Status {
    Driver::in_context(|context| refuse_peer(context, context::find(peer.id())?.ordinal, Error::PeerAccessUnsupported))
}

pub(crate) extern "C" fn disable_peer(peer: Handle) -> Status {
    Driver::in_context(|context| refuse_peer(context, context::find(peer.id())?.ordinal, Error::PeerAccessNotEnabled))
}

/// See [`super::device::can_access_peer`].
fn refuse_peer(context: &Context, peer: u32, error: Error) -> Result<()> {
    Err(if peer == context.ordinal { Error::InvalidDevice } else { error })
}

pub(crate) extern "C" fn create<const API_VERSION: u32>(out: Out<Handle>, flags: u32, device: i32) -> Status {
    Driver::call(|| {
        let ordinal = out.check().and(check_flags(flags)).and(ordinal(device))?;
        let context = context::create(ordinal, flags, API_VERSION);
        thread::with(|thread| thread.contexts.push(context.id));
        out.set(Handle::new(context.id))
    })
}

/// `cuCtxCreate_v3`, whose limits on multiprocessors no card here has.
pub(crate) extern "C" fn create_v3(out: Out<Handle>, _limits: u64, _count: i32, flags: u32, device: i32) -> Status {
    create::<3020>(out, flags, device)
}

pub(crate) extern "C" fn create_v4(out: Out<Handle>, _limits: u64, flags: u32, device: i32) -> Status {
    create::<3020>(out, flags, device)
}

pub(crate) extern "C" fn destroy(handle: Handle) -> Status {
    Driver::call(|| {
        require(handle.id() != 0, Error::InvalidValue)?;
        context::find(handle.id()).map(|context| end(&context))
    })
}

fn end(context: &Context) {
    wipe(context);
    thread::with(|thread| thread.contexts.pop_if(|top| *top == context.id));
}

pub(crate) extern "C" fn attach(out: Out<Handle>, flags: u32) -> Status {
    Driver::in_context(|context| {
        require(flags == 0, Error::InvalidValue)?;
        out.set(Handle::new(context.id)).map(|()| lock(&context.preferences).users += 1)
    })
}

pub(crate) extern "C" fn detach(handle: Handle) -> Status {
    Driver::call(|| {
        let context = context::find(handle.id())?;
        if release(&context)? == 0 && !context.is_primary {
            end(&context);
        }
        Ok(())
    })
}

/// Takes away one user, and says how many are left.
fn release(context: &Context) -> Result<u32> {
    let users = &mut lock(&context.preferences).users;
    *users = users.checked_sub(1).ok_or(Error::InvalidContext)?;
    Ok(*users)
}

pub(crate) extern "C" fn push(handle: Handle) -> Status {
    Driver::call(|| context::find(handle.id()).map(|context| thread::with(|thread| thread.contexts.push(context.id))))
}

pub(crate) extern "C" fn pop(out: Out<Handle>) -> Status {
    Driver::call(|| {
        let popped = thread::with(|thread| thread.contexts.pop()).ok_or(Error::InvalidContext)?;
        out.set_if_wanted(Handle::new(popped));
        Ok(())
    })
}

pub(crate) extern "C" fn set_current(handle: Handle) -> Status {
    Driver::call(|| {
        let context = (handle.id() != 0).then(|| context::find(handle.id())).transpose()?;
        thread::set_current(context.map(|context| context.id));
        Ok(())
    })
}

pub(crate) extern "C" fn get_current(out: Out<Handle>) -> Status {
    Driver::call(|| out.set(thread::with(|thread| thread.contexts.last().copied()).map_or(Handle::NULL, Handle::new)))
}

pub(crate) extern "C" fn current_device(out: Out<u32>) -> Status {
    Driver::in_context(|context| out.set(context.ordinal))
}

pub(crate) extern "C" fn api_version(handle: Handle, out: Out<u32>) -> Status {
    Driver::call(|| {
        let context = if handle.id() == 0 { Driver::context() } else { context::find(handle.id()) };
        // The interface's structures last changed in 3.2.
        out.set(context?.api_version.min(3020))
    })
}

pub(crate) extern "C" fn retain_primary(out: Out<Handle>, device: i32) -> Status {
    Driver::call(|| {
        let context = context::primary(out.check().and(ordinal(device))?);
        context.synchronize()?;
        lock(&context.preferences).users += 1;
        out.set(Handle::new(context.id))
    })
}

pub(crate) extern "C" fn release_primary(device: i32) -> Status {
    Driver::call(|| {
        let context = context::primary(ordinal(device)?);
        if release(&context)? == 0 && !context.serves_runtime.load(Ordering::Relaxed) {
            wipe(&context);
        }
        Ok(())
    })
}

pub(crate) extern "C" fn reset_primary(device: i32) -> Status {
    Driver::call(|| ordinal(device).map(|ordinal| wipe(&context::primary(ordinal))))
}

pub(crate) extern "C" fn set_primary_flags(device: i32, flags: u32) -> Status {
    Driver::call(|| set_flags(&context::primary(ordinal(device)?), flags))
}

pub(crate) extern "C" fn primary_state(device: i32, flags: Out<u32>, active: Out<u32>) -> Status {
    Driver::call(|| {
        let context = context::primary(ordinal(device)?);
        active.set(context.is_active().into())?;
        flags.set(lock(&context.preferences).flags)
    })
}
