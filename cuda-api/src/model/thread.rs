//! What CUDA keeps for each host thread.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::context::{self, Context, ContextId};
use super::launch::Request;
use crate::error::{Error, Result};
use crate::{lock, process, version};

pub(crate) struct Thread {
    /// The driver's stack of contexts. The runtime works in the top one too, which is how the two mix.
    pub contexts: Vec<ContextId>,
    /// The device whose context the runtime takes when there is none.
    pub device: u32,
    /// What `cudaSetDeviceFlags` asked for before there was one, for whichever device the thread goes on to use.
    pub flags: u32,
    pub last_error: Option<Error>,
    /// Launches that are being set up. They nest when an argument's expression launches a kernel.
    pub calls: Vec<Request>,
}

thread_local! {
    // Never dropped: static destructors still call CUDA after the main thread's variables have gone.
    static THREAD: ManuallyDrop<RefCell<Thread>> = const {
        let thread = Thread { contexts: Vec::new(), device: 0, flags: 0, last_error: None, calls: Vec::new() };
        ManuallyDrop::new(RefCell::new(thread))
    };
}

pub(crate) fn with<R>(use_it: impl FnOnce(&mut Thread) -> R) -> R {
    THREAD.with(|thread| use_it(&mut thread.borrow_mut()))
}

/// The thread's current context.
pub(crate) fn current() -> Result<Arc<Context>> {
    let id = with(|thread| thread.contexts.last().copied()).ok_or(Error::InvalidContext)?;
    context::find(id).map_err(|_| Error::ContextIsDestroyed)
}

/// Replaces the top of the stack, or pops it.
pub(crate) fn set_current(context: Option<ContextId>) {
    with(|thread| {
        thread.contexts.pop();
        thread.contexts.extend(context);
    });
}

/// Before CUDA 4.0 each thread had a context of its own, which `cudaThreadExit` ended without harm to the others.
pub(crate) fn has_private_contexts() -> bool {
    version::runtime() < 4000
}

/// The context that the runtime works in, which it makes current if need be.
pub(crate) fn runtime_context() -> Result<Arc<Context>> {
    current().or_else(|_| {
        process::require_devices()?;
        let (device, flags) = with(|thread| (thread.device, thread.flags));
        let context = if has_private_contexts() {
            context::create(device, flags, version::runtime())
        } else {
            primary_context(device)
        };
        set_current(Some(context.id));
        Ok(context)
    })
}

/// A device's primary context, which takes the thread's flags if it hasn't started.
pub(crate) fn primary_context(ordinal: u32) -> Arc<Context> {
    let (context, flags) = (context::primary(ordinal), with(|thread| thread.flags));
    if flags != 0 && current().is_err() && !context.is_active() {
        lock(&context.preferences).flags = flags;
    }
    context
}

/// The device that the runtime works on.
pub(crate) fn runtime_device() -> u32 {
    current().map_or_else(|_| with(|thread| thread.device), |context| context.ordinal)
}
