//! The modules in a context: the runtime's fat binaries, loaded on first use, and the driver's.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use warplift_jit_runtime::{Kernel, LoadedModule, Symbol};
use warplift_loader::{self as loader, Arch};
use warplift_toolchain::Binary;

use super::context::State;
use super::managed;
use crate::abi::Handle;
use crate::error::{Error, Result};
use crate::registry::{self, Entry, Kind};
use crate::{process, version};

pub(crate) struct Module {
    pub binary: Arc<Binary>,
    /// One for each translation unit. Only a whole program or library, loaded as a module, has several.
    units: Vec<LoadedModule>,
    /// The target of the PTX that each was built from.
    ptx_targets: OnceCell<Vec<u32>>,
    kernels: HashMap<String, Kernel>,
    /// The key in [`State::references`] of each texture and surface, by its symbol.
    pub references: HashMap<String, u64>,
    /// The driver's handle for each kernel that has been asked for.
    pub functions: HashMap<String, Handle>,
}

impl Module {
    pub fn kernel(&self, symbol: &str) -> Option<&Kernel> {
        self.kernels.get(symbol)
    }

    pub fn ptx_target(&self, kernel: &Kernel) -> Option<u32> {
        let images = || self.binary.choose(Arch(process::card().sm)).into_iter().map(|it| &self.binary.images()[it]);
        let unit = self.units.iter().position(|unit| std::ptr::eq(unit.module(), kernel.module().module()))?;
        self.ptx_targets.get_or_init(|| images().map(ptx_target).collect()).get(unit).copied()
    }

    pub fn variable(&self, symbol: &str) -> Option<Symbol> {
        self.units.iter().flat_map(LoadedModule::symbols).find(|(name, _)| *name == symbol).map(|(_, found)| found)
    }

    pub fn has_texture(&self, symbol: &str) -> bool {
        self.units.iter().any(|unit| unit.module().textures.iter().any(|name| name == symbol))
    }

    pub fn has_surface(&self, symbol: &str) -> bool {
        self.units.iter().any(|unit| unit.module().surfaces.iter().any(|name| name == symbol))
    }
}

/// An ELF cubin has the target in the third byte of its header's flags. There was no `compute_21`.
fn ptx_target(image: &loader::Image) -> u32 {
    let header = image.contents().ok().filter(|bytes| bytes.starts_with(b"\x7fELF") && bytes.len() > 52);
    let stated = header.map(|header| u32::from(header[if header[4] == 1 { 38 } else { 50 }]));
    match stated.filter(|target| (10..=image.arch.0).contains(target)).unwrap_or(image.arch.0) {
        21 => 20,
        target => target,
    }
}

/// Says why code can't be loaded, which the error's code alone doesn't.
pub(crate) fn refuse(error: &loader::Error) -> Error {
    say_once!("can't load the program's GPU code on the {}: {error}", process::card().name);
    error.into()
}

/// The cubin that a unit came from. One that was compiled from PTX is written anew, and then needs no compiler.
pub(crate) fn cubin(binary: &Binary, unit: &loader::Module) -> std::result::Result<Vec<u8>, loader::Error> {
    match binary.choose(Arch(process::card().sm))[..] {
        [only] if binary.images()[only].kind.is_machine_code() => binary.images()[only].contents(),
        _ => unit.to_cubin(),
    }
}

impl State {
    pub fn load(&mut self, id: u32, binary: Arc<Binary>) -> Result<&mut Module> {
        let started = Instant::now();
        let chosen = binary.load(Arch(process::card().sm)).map_err(|error| refuse(&error))?;
        let units = chosen.into_iter().map(|unit| managed::load(&mut self.device, id, unit));
        let units = units.collect::<Result<Vec<_>>>()?;
        let kernels = units.iter().rev().flat_map(LoadedModule::kernels);
        let kernels = kernels.map(|kernel| (kernel.info().name.clone(), kernel)).collect();
        self.overhead += started.elapsed();
        let (ptx_targets, references, functions) = Default::default();
        let module = Module { binary, units, ptx_targets, kernels, references, functions };
        Ok(self.modules.entry(id).insert_entry(module).into_mut())
    }

    pub fn unload(&mut self, id: u32) {
        let Some(module) = self.modules.remove(&id) else { return };
        for key in module.references.values() {
            self.references.remove(key);
        }
        self.forget_stand_ins(id);
        for unit in &module.units {
            // It fails only for a module that this device doesn't hold.
            let _ = self.device.unload(unit);
        }
    }

    /// The module that holds something which the program registered.
    fn module_of(&mut self, entry: &Entry) -> Result<&Module> {
        let id = entry.fat_binary.id;
        if !self.modules.contains_key(&id) {
            let module = self.load(id, entry.fat_binary.binary().map_err(refuse)?.clone())?;
            let is_reference = |it: &Entry| it.fat_binary.id == id && matches!(it.kind, Kind::Texture | Kind::Surface);
            let references = registry::entries(is_reference).into_iter();
            module.references = references.map(|entry| (entry.symbol.clone(), entry.host.address())).collect();
        }
        Ok(&self.modules[&id])
    }

    pub fn registered_kernel(&mut self, entry: &Entry) -> Result<Kernel> {
        match self.module_of(entry) {
            Ok(module) => module.kernel(&entry.symbol).cloned().ok_or(Error::InvalidDeviceFunction),
            // Up to CUDA 8, this is how a launch says that the program wasn't built for the card.
            Err(Error::NoImageForDevice) if version::runtime() < 9000 => Err(Error::InvalidDeviceFunction),
            Err(error) => Err(error),
        }
    }

    pub fn registered_variable(&mut self, entry: &Entry) -> Result<Symbol> {
        let module = self.module_of(entry)?;
        module.variable(&entry.symbol).or_else(|| module.variable(&entry.name)).ok_or(Error::InvalidSymbol)
    }
}
