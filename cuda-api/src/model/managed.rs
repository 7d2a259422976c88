//! Managed memory and `__managed__` variables. Both are host memory that kernels reach at the same address.

use warplift_jit_runtime::{Device, LoadedModule};
use warplift_loader::{self as loader, Storage};

use super::context::Context;
use super::pinned::{self, MAPPED};
use crate::abi::{self, Pointer};
use crate::error::{Error, Result, require};
use crate::process;
use crate::registry::{self, Entry, Kind};

/// Among a range's flags, above all of CUDA's.
const MANAGED: u32 = 1 << 16;

pub(crate) fn holds(address: u64) -> bool {
    pinned::find(address).is_some_and(|range| range.flags & MANAGED != 0)
}

pub(crate) fn require_card() -> Result<()> {
    process::require_kepler("managed memory")
}

pub(crate) fn allocate(context: &Context, bytes: u64) -> Result<u64> {
    require_card().and(require(context.is_unified(), Error::NotSupported))?;
    require(bytes <= process::card().memory, Error::OutOfMemory)?;
    pinned::allocate(context, bytes, MAPPED, "cudaMallocManaged").inspect(|&start| pinned::mark(start, MANAGED))
}

/// Makes a range in which variables live managed, for good and in every context.
pub(crate) fn adopt(start: u64, size: u64) {
    process::prefer_kepler();
    // Each file of a program announces the same range.
    let _ = pinned::keep(start, size, MAPPED | MANAGED);
}

fn variable<'a>(unit: &'a loader::Module, entry: &Entry) -> Option<&'a loader::Variable> {
    unit.variables.iter().find(|it| it.name == entry.symbol || it.name == entry.name)
}

/// Gives a variable its first value, which the program may read before it calls anything.
pub(crate) fn initialize(entry: &Entry) -> Option<()> {
    let binary = entry.fat_binary.binary().ok()?;
    let units = binary.load(binary.preferred_arch().ok()?).ok()?;
    let Storage::Global { init, .. } = &units.iter().find_map(|unit| variable(unit, entry))?.storage else {
        return None;
    };
    write(entry.host, &init.bytes)
}

fn write(mut host: Pointer, bytes: &[u8]) -> Option<()> {
    let range = pinned::find(host.address())?;
    let fits = bytes.len() as u64 <= range.start + range.size - host.address();
    host.bytes_mut(bytes.len() as u64).ok().filter(|_| fits).map(|target| target.copy_from_slice(bytes))
}

/// Loads a unit of a fat binary. Its managed variables stay where the host has them, and keep their values.
pub(super) fn load(device: &mut Device, fat_binary: u32, unit: loader::Module) -> Result<LoadedModule> {
    let entries = registry::entries(|entry| entry.fat_binary.id == fat_binary && entry.kind == Kind::Variable);
    let homes: Vec<_> = (entries.iter().filter(|entry| holds(entry.host.address())))
        .filter_map(|entry| {
            let variable = variable(&unit, entry)?;
            Some((variable.name.clone(), entry.host, abi::peek(entry.host.address(), variable.size as usize)?))
        })
        .collect();
    if !homes.is_empty() {
        require_card()?;
    }
    let loaded = device.load_pinned(unit, &|name| homes.iter().find(|it| it.0 == name).map(|it| it.1.address()));
    for (_, host, value) in &homes {
        write(*host, value);
    }
    Ok(loaded.inspect_err(|error| say_once!("can't load the program's GPU code: {error}"))?)
}
