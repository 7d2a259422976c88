//! Contexts. Each is an address space on one GPU, and so has an emulated device to itself.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use warplift_jit_runtime::{Addressing, Device};

use super::module::Module;
use super::stand_in::StandIns;
use super::texture::Reference;
use super::{array, object, pinned};
use crate::error::{Error, Result};
use crate::{abi, lock, message, process, version};

pub(crate) type ContextId = u32;

/// `cudaDeviceMapHost`.
pub(crate) const MAP_HOST: u32 = 0x08;
/// Every flag that a context can have.
pub(crate) const FLAGS: u32 = 0x1f;

pub(crate) struct Context {
    pub id: ContextId,
    pub ordinal: u32,
    /// Whether the runtime's threads share it. Such a context outlives a reset, and keeps its handle.
    pub is_primary: bool,
    /// The version of the interface that made it.
    pub api_version: u32,
    pub preferences: Mutex<Preferences>,
    /// Whether the runtime works in it, and so holds it whatever the driver's count says.
    pub serves_runtime: AtomicBool,
    /// `None` until it is first needed, and again after a reset.
    state: Mutex<Option<State>>,
    /// A kernel's fault, once a call has returned it. It stands apart so that asking doesn't wait for a launch.
    sticky: Mutex<Option<Error>>,
}

/// What a program can set and read back. None of it changes what a kernel does.
#[derive(Clone, Copy)]
pub(crate) struct Preferences {
    pub flags: u32,
    pub cache: u32,
    pub printf_bytes: u64,
    /// Holders by the driver's count.
    pub users: u32,
}

/// Everything that a reset destroys.
pub(crate) struct State {
    pub device: Device,
    /// By the number of a fat binary or the handle of a driver's module.
    pub modules: HashMap<u32, Module>,
    pub stand_ins: StandIns,
    /// Texture and surface references, by host address or handle.
    pub references: HashMap<u64, Reference>,
    /// What each texture or surface object was made from.
    pub objects: HashMap<(object::Kind, u64), object::Origin>,
    /// The device address of each range of host memory that is mapped, by its host address.
    pub mapped: BTreeMap<u64, u64>,
    /// A kernel's fault. As on a card, the launch succeeded and every later call fails.
    pub fault: Option<Error>,
    /// Time that a card wouldn't have spent: loading and compiling. Events leave it out.
    pub overhead: Duration,
    /// What has been added to the session's counters.
    pub counted: warplift_jit_runtime::Totals,
}

static CONTEXTS: Mutex<BTreeMap<ContextId, Arc<Context>>> = Mutex::new(BTreeMap::new());

pub(crate) fn find(id: ContextId) -> Result<Arc<Context>> {
    lock(&CONTEXTS).get(&id).cloned().ok_or(Error::InvalidContext)
}

pub(crate) fn all() -> Vec<Arc<Context>> {
    lock(&CONTEXTS).values().cloned().collect()
}

pub(crate) fn create(ordinal: u32, flags: u32, api_version: u32) -> Arc<Context> {
    register(ordinal, false, api_version, Preferences { flags, users: 1, ..Preferences::DEFAULT })
}

/// The primary context of a device that exists.
pub(crate) fn primary(ordinal: u32) -> Arc<Context> {
    static PRIMARIES: OnceLock<Vec<Arc<Context>>> = OnceLock::new();
    let make = |ordinal| register(ordinal, true, version::DEFAULT, Preferences::DEFAULT);
    PRIMARIES.get_or_init(|| (0..process::device_count()).map(make).collect())[ordinal as usize].clone()
}

fn register(ordinal: u32, is_primary: bool, api_version: u32, preferences: Preferences) -> Arc<Context> {
    let (id, preferences) = (abi::fresh_id(), Mutex::new(preferences));
    let (serves_runtime, state, sticky) = Default::default();
    let context =
        Arc::new(Context { id, ordinal, is_primary, api_version, preferences, serves_runtime, state, sticky });
    lock(&CONTEXTS).insert(id, context.clone());
    context
}

impl Preferences {
    const DEFAULT: Preferences = Preferences { flags: 0, cache: 0, printf_bytes: 1 << 20, users: 0 };
}

impl Context {
    /// Whether device and host addresses share one space, so that a pointer alone says where it points.
    pub fn is_unified(&self) -> bool {
        process::card().abi().generic_addresses && self.api_version >= 3020
    }

    pub fn is_active(&self) -> bool {
        lock(&self.state).is_some()
    }

    pub fn sticky_error(&self) -> Option<Error> {
        *lock(&self.sticky)
    }

    /// Does a call's work on the device. It is also where the last launch is seen to have ended.
    pub fn enter<R>(&self, work: impl FnOnce(&mut State) -> Result<R>) -> Result<R> {
        let mut slot = lock(&self.state);
        let state = match &mut *slot {
            Some(state) => state,
            empty => empty.insert(self.activate()?),
        };
        message::print(&state.device.take_output());
        if let Some(fault) = state.fault {
            *lock(&self.sticky) = Some(fault);
            return Err(fault);
        }
        let result = work(state);
        process::report_findings(state.device.take_findings());
        result
    }

    pub fn synchronize(&self) -> Result<()> {
        self.enter(|_| Ok(()))
    }

    /// Launches a kernel. With `CUDA_LAUNCH_BLOCKING`, it is the launch that prints its output and returns its fault.
    pub fn launch(&self, launch: impl FnOnce(&mut State) -> Result<()>) -> Result<()> {
        self.enter(launch)?;
        if process::launches_block() { self.synchronize() } else { Ok(()) }
    }

    /// Tidies up in a context, whether or not it has faulted, without making it active.
    pub fn if_active(&self, work: impl FnOnce(&mut State)) {
        lock(&self.state).as_mut().map(work);
    }

    /// As [`Context::if_active`], for when the process may be ending while another thread's kernel still runs.
    pub fn if_idle(&self, work: impl FnOnce(&mut State)) {
        if let Ok(mut state) = self.state.try_lock() {
            state.as_mut().map(work);
        }
    }

    fn activate(&self) -> Result<State> {
        let addressing = if self.is_unified() { Addressing::Unified } else { Addressing::Low };
        let (modules, stand_ins, references, objects, mapped, fault, overhead, counted) = Default::default();
        let device = process::new_device(addressing)?;
        let mut state = State { device, modules, stand_ins, references, objects, mapped, fault, overhead, counted };
        if self.is_unified() {
            pinned::map_all(&mut state);
        }
        Ok(state)
    }

    /// Destroys all that the context holds, and the context too unless it is a primary one.
    pub fn reset(&self) {
        if !self.is_primary {
            lock(&CONTEXTS).remove(&self.id);
        }
        let state = lock(&self.state).take();
        state.into_iter().for_each(|mut state| state.finish());
        *lock(&self.sticky) = None;
        let mut preferences = lock(&self.preferences);
        *preferences = Preferences { users: preferences.users, ..Preferences::DEFAULT };
        drop(preferences);
        array::ARRAYS.remove_all_of(self.id);
        pinned::release_all_of(self.id);
    }
}

impl State {
    /// Makes the last reports, when the context or the process ends.
    pub fn finish(&mut self) {
        message::print(&self.device.take_output());
        // After a fault nothing could be freed, so what is left is no leak.
        let leaks_count = self.device.options().checks.memory && self.fault.is_none();
        process::report_findings(leaks_count.then(|| self.device.leaks()).flatten());
        process::report_device(&mut self.device);
    }
}

/// This runs after the program's own destructors, which may still free memory.
#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = at_exit;

extern "C" fn at_exit() {
    if warplift_driver::process::is_member() {
        all().iter().for_each(|context| context.if_idle(State::finish));
    }
}
