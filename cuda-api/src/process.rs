//! What holds for the whole process: its card, and which of the card's GPUs it sees.

use std::sync::OnceLock;

pub(crate) use warplift_driver::process::{compile_options, report_device, report_findings, session};
use warplift_jit_runtime::{Addressing, Device, Profile};
use warplift_toolchain::Binary;

use crate::error::{Error, Result, require};
use crate::model::context::{self, State};
use crate::model::registry;

/// The card that was asked for, or else the one that suits the program's code.
pub(crate) fn card() -> &'static Profile {
    static CARD: OnceLock<&Profile> = OnceLock::new();
    CARD.get_or_init(|| {
        let registered = || registry::binaries().iter().filter_map(|binary| binary.preferred_arch().ok()).max();
        // A program of the driver's registers nothing, but may carry its cubins.
        let carried = || Binary::open("/proc/self/exe").ok()?.preferred_arch().ok();
        let suited = || Profile::default_for(registered().or_else(carried).map_or(20, |arch| arch.0));
        session().settings.card().ok().flatten().unwrap_or_else(suited)
    })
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

pub(crate) fn require_devices() -> Result<()> {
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

/// This runs after the program's own destructors, which may still free memory.
#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = at_exit;

extern "C" fn at_exit() {
    if warplift_driver::process::is_member() {
        context::all().iter().for_each(|context| context.if_idle(State::finish));
    }
}
