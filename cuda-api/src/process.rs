//! What holds for the whole process: its card, and which of the card's GPUs it sees.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};

pub(crate) use warplift_driver::process::{compile_options, report_device, report_findings, session};
use warplift_jit_runtime::{Addressing, Device, Profile};
use warplift_loader::Arch;
use warplift_toolchain::Binary;

use crate::error::{Error, Result, require};
use crate::registry;

/// The first architecture with managed memory and texture objects.
pub(crate) const KEPLER: Arch = Arch(30);

static USES_KEPLER: AtomicBool = AtomicBool::new(false);

/// Notes that the program uses what older cards lack. That counts until the card has been chosen.
pub(crate) fn prefer_kepler() {
    USES_KEPLER.store(true, Ordering::Relaxed);
}

/// Fails, and says which card would do, unless this one has managed memory and texture objects.
pub(crate) fn require_kepler(feature: &str) -> Result<()> {
    let card = card();
    if card.sm < KEPLER.0 {
        say_once!("the {} has no {feature}; `--device {}` has", card.name, Profile::default_for(KEPLER.0).name);
    }
    require(card.sm >= KEPLER.0, Error::NotSupported)
}

/// The card that was asked for, or else the oldest that suits the program.
pub(crate) fn card() -> &'static Profile {
    static CARD: OnceLock<&Profile> = OnceLock::new();
    CARD.get_or_init(|| session().settings.card().ok().flatten().unwrap_or_else(|| Profile::default_for(suited().0)))
}

fn suited() -> Arch {
    let mut binaries = registry::binaries();
    if !binaries.iter().any(|binary| binary.preferred_arch().is_ok()) {
        // A program of the driver's registers nothing, but may carry its cubins.
        binaries = Binary::open("/proc/self/exe").into_iter().map(Into::into).collect();
    }
    binaries.retain(|binary| binary.preferred_arch().is_ok());
    let all_run_on = |arch| binaries.iter().all(|binary| !binary.choose(arch).is_empty());
    if USES_KEPLER.load(Ordering::Relaxed) && all_run_on(KEPLER) {
        return KEPLER;
    }
    let wanted = || binaries.iter().filter_map(|binary| binary.preferred_arch().ok());
    // One file that only Kepler can run mustn't take the card from others that it can't.
    wanted().filter(|&arch| arch < KEPLER || all_run_on(arch)).max().unwrap_or(Arch(20))
}

/// The card's GPUs that `CUDA_VISIBLE_DEVICES` leaves, in its order. As in CUDA, the list ends at its first bad entry.
fn visible() -> &'static [u32] {
    static VISIBLE: OnceLock<Vec<u32>> = OnceLock::new();
    VISIBLE.get_or_init(|| match std::env::var("CUDA_VISIBLE_DEVICES") {
        Ok(list) => list.split(',').map_while(|it| it.trim().parse().ok().filter(|&gpu| gpu < card().gpus)).collect(),
        Err(_) => (0..card().gpus).collect(),
    })
}

pub(crate) fn device_count() -> u32 {
    visible().len() as u32
}

/// This is where CUDA starts.
pub(crate) fn require_devices() -> Result<()> {
    watch_for_forks();
    if device_count() == 0 {
        say_once!("CUDA_VISIBLE_DEVICES leaves none of the {}'s GPUs", card().name);
    }
    require(device_count() > 0, Error::NoDevice)
}

pub(crate) fn physical_device(ordinal: u32) -> u32 {
    visible().get(ordinal as usize).copied().unwrap_or(0)
}

pub(crate) fn new_device(addressing: Addressing) -> Result<Device> {
    Ok(warplift_driver::process::new_device(card(), addressing)?)
}

pub(crate) fn launches_block() -> bool {
    static BLOCK: OnceLock<bool> = OnceLock::new();
    *BLOCK.get_or_init(|| std::env::var("CUDA_LAUNCH_BLOCKING").is_ok_and(|value| value.trim() == "1"))
}

static FORKED: AtomicBool = AtomicBool::new(false);

/// From now on a forked child can't use CUDA, as on a card. It would have our locks, and none of our threads.
fn watch_for_forks() {
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Relaxed);
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the handler only sets a flag.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

/// Whether this process was forked from one that had started CUDA.
pub(crate) fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}
