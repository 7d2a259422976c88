//! Contexts. Each is an address space, and so has an emulated device to itself.

use std::ffi::{CString, c_char};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use warplift_driver::{lock, process};
use warplift_jit_runtime::{Addressing, Device, Totals};

use super::object::{Identity, object};
use super::platform::card;
use crate::abi::UserData;
use crate::error::{Error, Result};

/// A program's function for errors that no call returns.
pub(crate) type Notify = extern "system" fn(*const c_char, *const u8, usize, UserData);

pub(crate) struct Context {
    identity: Identity,
    /// As the program gave them.
    pub properties: Vec<usize>,
    notify: Option<(Notify, UserData)>,
    /// `None` until it is first needed.
    gpu: Arc<Mutex<Option<Gpu>>>,
    /// As on a card, nothing runs in a context after a command has failed on the device.
    lost: AtomicBool,
}
object!(Context, INVALID_CONTEXT, "context");

/// What one command at a time works on. No object may be dropped while it is locked, since objects free its memory.
pub(crate) struct Gpu {
    pub device: Device,
    /// What has been added to the session's counters.
    pub counted: Totals,
    /// When its last command ended, for profiling.
    pub clock: u64,
    pub faulted: bool,
}

/// Those of every context, for the reports that are due when a program ends without releasing them.
static GPUS: Mutex<Vec<Weak<Mutex<Option<Gpu>>>>> = Mutex::new(Vec::new());
static ANY_CREATED: AtomicBool = AtomicBool::new(false);

impl Context {
    pub fn new(properties: Vec<usize>, notify: Option<(Notify, UserData)>) -> Context {
        let gpu = Arc::default();
        let mut all = lock(&GPUS);
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&gpu));
        ANY_CREATED.store(true, Ordering::Relaxed);
        Context { identity: Identity::new(), properties, notify, gpu, lost: false.into() }
    }

    pub fn with_gpu<T>(&self, work: impl FnOnce(&mut Gpu) -> Result<T>) -> Result<T> {
        let mut slot = lock(&self.gpu);
        let gpu = match &mut *slot {
            Some(gpu) => gpu,
            empty => {
                let device = process::new_device(card(), Addressing::Low)?;
                empty.insert(Gpu { device, counted: Totals::default(), clock: 0, faulted: false })
            }
        };
        let result = work(gpu);
        process::report_findings(gpu.device.take_findings());
        result
    }

    /// Fails if the context has been lost.
    pub fn check(&self) -> Result<()> {
        let lost = self.lost.load(Ordering::Relaxed);
        require!(!lost, OUT_OF_RESOURCES, "an earlier command failed on the device, and the context can run no more");
        Ok(())
    }

    /// Ends the context's use, and tells the user and the program why.
    pub fn lose(&self, error: &Error) {
        self.lost.store(true, Ordering::Relaxed);
        say_once!("{error}");
        if let (Some((notify, data)), Ok(text)) = (self.notify, CString::new(error.to_string())) {
            notify(text.as_ptr(), std::ptr::null(), 0, data);
        }
    }

    /// Fails unless an object's context is this one.
    pub fn owns(&self, owner: &Context, noun: &str) -> Result<()> {
        require!(std::ptr::eq(self, owner), INVALID_CONTEXT, "the {noun} belongs to another context");
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        lock(&self.gpu).iter_mut().for_each(Gpu::finish);
    }
}

impl Gpu {
    /// Makes the last reports.
    fn finish(&mut self) {
        // A forked child has copies of its parent's contexts, which are the parent's to report.
        if process::is_member() {
            let leaks_count = self.device.options().checks.memory && !self.faulted;
            process::report_findings(leaks_count.then(|| self.device.leaks()).flatten());
            process::report_device(&mut self.device);
        }
    }
}

/// Whether the program has ever had a context.
pub(crate) fn any_created() -> bool {
    ANY_CREATED.load(Ordering::Relaxed)
}

/// Makes the last reports of each context that is left, unless another thread's kernel still runs in it.
pub(crate) fn finish_all() {
    for gpu in lock(&GPUS).iter().filter_map(Weak::upgrade) {
        if let Ok(mut gpu) = gpu.try_lock() {
            gpu.iter_mut().for_each(Gpu::finish);
        }
    }
}
