//! Loading and unloading modules.

use super::Device;
use crate::memory::{Purpose, Tag};
use crate::module::{BANK_BYTES, Placed};
use crate::run::Runnable;
use crate::texture::Bindings;
use crate::{Addressing, Error, LoadedModule, Result};
use std::sync::Arc;
use warplift_loader::{Module, PointerWidth, Storage, names};

/// What the device keeps for a module while it is loaded.
pub(super) struct ModuleState {
    /// For each kernel that has been launched.
    pub kernels: Vec<Option<Arc<Runnable>>>,
    pub bindings: Bindings,
}

/// The address at which a symbol is wanted, if any.
type Pins<'a> = dyn Fn(&str) -> Option<u64> + 'a;

impl Device {
    /// Places a module's variables and constants in device memory. Its kernels are decoded when first launched.
    pub fn load(&mut self, module: impl Into<Arc<Module>>) -> Result<LoadedModule> {
        self.load_pinned(module, &|_| None)
    }

    /// As [`Device::load`], with each variable at the address that `pin` gives for its symbol, if it gives one.
    pub fn load_pinned(&mut self, module: impl Into<Arc<Module>>, pin: &Pins) -> Result<LoadedModule> {
        let module = module.into();
        self.admit(&module)?;
        let state = ModuleState { kernels: vec![None; module.kernels.len()], bindings: Bindings::default() };
        self.loads += 1;
        let mut placed =
            Placed { device: self.id, number: self.loads, module, variables: Vec::new(), banks: Vec::new() };
        match self.place(&mut placed, pin).and_then(|()| self.initialize(&placed)) {
            Ok(()) => {
                self.modules.insert(placed.number, state);
                Ok(LoadedModule(Arc::new(placed)))
            }
            Err(error) => {
                self.release(&placed)?;
                Err(error)
            }
        }
    }

    /// Frees a module's variables. Its kernels can no longer be launched.
    pub fn unload(&mut self, module: &LoadedModule) -> Result<()> {
        self.state_of(module)?;
        self.modules.remove(&module.0.number);
        self.release(&module.0)
    }

    pub(super) fn state_of(&mut self, module: &LoadedModule) -> Result<&mut ModuleState> {
        if module.0.device != self.id {
            return Err(Error::Module("the module was loaded on another device".into()));
        }
        self.modules.get_mut(&module.0.number).ok_or_else(|| Error::Module("the module has been unloaded".into()))
    }

    fn admit(&self, module: &Module) -> Result<()> {
        let (card, arch) = (self.profile, module.arch);
        // Code for a later card of the same generation loads, and faults at an instruction that this card lacks.
        if arch.generation() != Some(card.generation()) {
            let advice = card.alternative(|other| other.runs(arch.0)).map_or("no card of Warplift's", |it| it.name);
            let (name, sm) = (card.name, card.sm);
            return Err(Error::Module(format!("the {name} (sm_{sm}) can't run code for {arch}; {advice} would do")));
        }
        let high = self.options.addressing == Addressing::Unified || self.memory.extent().start >> 32 != 0;
        if high && !(card.abi().generic_addresses && module.pointer_width == Some(PointerWidth::Bits64)) {
            return Err(Error::Module(
                "only 64-bit Fermi or Kepler code can reach device addresses above 4 GiB".into(),
            ));
        }
        Ok(())
    }

    fn place(&mut self, placed: &mut Placed, pin: &Pins) -> Result<()> {
        let module = &placed.module;
        let banks = module.banks.iter().map(|bank| {
            let pinned = module.variables.iter().find_map(|variable| match variable.storage {
                Storage::Constant { bank: number, offset } if number == bank.number => {
                    Some(pin(&variable.name)?.wrapping_sub(offset.into()))
                }
                _ => None,
            });
            let tag = Tag { purpose: Purpose::ConstantBank, name: Some(format!("c[{:#x}]", bank.number).into()) };
            (pinned, BANK_BYTES as u64, tag)
        });
        let globals =
            module.variables.iter().filter(|it| matches!(it.storage, Storage::Global { .. })).map(|variable| {
                let tag = Tag { purpose: Purpose::Variable, name: Some(names::short_name(&variable.name).into()) };
                (pin(&variable.name), variable.size, tag)
            });
        let mut addresses = self.memory.allocate_all(banks.chain(globals).collect())?.into_iter();
        placed.banks = module.banks.iter().map(|bank| bank.number).zip(&mut addresses).collect();
        for variable in &module.variables {
            let name = &variable.name;
            placed.variables.push(match variable.storage {
                Storage::Global { .. } => addresses.next().expect("each was allocated"),
                Storage::Constant { bank, offset } => {
                    let found = placed.banks.iter().find(|(number, _)| *number == bank);
                    let missing = || Error::Module(format!("`{name}` is in constant bank {bank}, which is missing"));
                    found.ok_or_else(missing)?.1 + u64::from(offset)
                }
            });
        }
        Ok(())
    }

    fn initialize(&mut self, placed: &Placed) -> Result<()> {
        for (bank, &(_, address)) in placed.module.banks.iter().zip(&placed.banks) {
            self.memory.mark_written(address, BANK_BYTES as u64);
            self.write(address, &placed.link(&bank.data))?;
        }
        for (variable, &address) in placed.module.variables.iter().zip(&placed.variables) {
            if let Storage::Global { init, .. } = &variable.storage {
                self.fill(address, &[0], variable.size)?;
                self.write(address, &placed.link(init))?;
            }
        }
        Ok(())
    }

    fn release(&mut self, placed: &Placed) -> Result<()> {
        let own: Vec<_> = placed.allocations().filter(|&address| !self.memory.is_hosts(address, 1)).collect();
        own.into_iter().try_for_each(|address| self.memory.free(address).map(drop))
    }
}
