//! The emulated device, and the calls that don't concern its memory.

mod compare;
mod heap;
mod launch;
mod memory;
mod module;
mod object;
mod texture;

pub use memory::Allocation;

use crate::check::{Findings, History};
use crate::estimate::Ledger;
use crate::memory::{Heap, Memory};
use crate::stats::Tallies;
use crate::texture::Objects;
use crate::trace::TraceFile;
use crate::{Error, Fault, KernelEstimate, KernelStatistics, Limit, Options, Profile, Result, Totals};
use launch::Reusable;
use module::ModuleState;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// One emulated GPU. Every call has finished when it returns; share a device between threads with a mutex.
pub struct Device {
    /// Tells this device's modules from another's.
    id: u64,
    profile: &'static Profile,
    options: Options,
    memory: Memory,
    /// The modules that are loaded, by number.
    modules: BTreeMap<u64, ModuleState>,
    /// How many have been.
    loads: u64,
    objects: Objects,
    stack_size: u32,
    heap_size: u64,
    /// Made when a kernel first needs it.
    heap: Option<Mutex<Heap>>,
    reusable: Reusable,
    totals: Totals,
    output: Vec<u8>,
    findings: Mutex<Findings>,
    races: History,
    tallies: Mutex<Tallies>,
    ledger: Option<Ledger>,
    trace: Option<TraceFile>,
}

impl Device {
    /// What [`Device::stack_size`] starts as.
    pub const DEFAULT_STACK_SIZE: u32 = 1024;
    /// What [`Device::heap_size`] starts as.
    pub const DEFAULT_HEAP_SIZE: u64 = 8 << 20;

    /// One GPU of a card. Its memory costs nothing until it is used.
    pub fn new(profile: &'static Profile, options: Options) -> Result<Device> {
        static CREATED: AtomicU64 = AtomicU64::new(0);
        Ok(Device {
            id: CREATED.fetch_add(1, Ordering::Relaxed),
            profile,
            memory: Memory::new(profile, options.addressing, options.checks)?,
            trace: options.trace.as_ref().map(TraceFile::open).transpose()?,
            ledger: options.estimate.then(|| Ledger::new(profile)),
            options,
            modules: BTreeMap::new(),
            loads: 0,
            objects: Objects::default(),
            stack_size: Device::DEFAULT_STACK_SIZE,
            heap_size: Device::DEFAULT_HEAP_SIZE,
            heap: None,
            reusable: Reusable::default(),
            totals: Totals::default(),
            output: Vec::new(),
            findings: Mutex::default(),
            races: History::default(),
            tallies: Mutex::default(),
        })
    }

    /// The card.
    pub fn profile(&self) -> &'static Profile {
        self.profile
    }

    /// Takes another card's code and limits, with the same memory. A module must run under the card that loaded it.
    #[doc(hidden)]
    pub fn act_as(&mut self, card: &'static Profile) {
        self.profile = card;
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Changes [`Options::timeout`] for later launches.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.options.timeout = timeout;
    }

    /// Launches and times so far.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// What kernels have printed since the last call, unless [`Options::print`] took it.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }

    /// What [`Options::checks`] and [`Options::compare_engines`] found since the last call, with repeats folded. A finding doesn't end its launch.
    /// A result that depends on an unwritten value is found when the host reads it.
    pub fn take_findings(&mut self) -> Vec<Fault> {
        self.findings_mut().take()
    }

    /// What [`crate::Options::statistics`] has counted since the last call, in the order of each kernel's first launch.
    pub fn take_statistics(&mut self) -> Vec<KernelStatistics> {
        self.tallies.get_mut().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// What [`Options::estimate`] says of the launches since the last call, in the order of each kernel's first.
    pub fn take_estimates(&mut self) -> Vec<KernelEstimate> {
        self.ledger.as_mut().map(|ledger| ledger.take(&self.options.sources)).unwrap_or_default()
    }

    fn findings_mut(&mut self) -> &mut Findings {
        self.findings.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Bytes of stack for each thread of a kernel that recurses. Other kernels get what they need.
    pub fn stack_size(&self) -> u32 {
        self.stack_size
    }

    /// Changes [`Device::stack_size`].
    pub fn set_stack_size(&mut self, bytes: u32) -> Result<()> {
        let card = self.profile;
        if bytes > card.local_memory {
            let (name, most) = (card.name, card.local_memory);
            let message = format!("a stack of {bytes} bytes is more than the {name}'s {most} bytes of local memory");
            return Err(Error::limit(Limit::LocalMemory, message, card.alternative(|it| bytes <= it.local_memory)));
        }
        self.stack_size = bytes.next_multiple_of(16);
        Ok(())
    }
}
