//! Modules on a device: their variables, constant banks and kernels.

use crate::{Error, Result};
use std::fmt;
use std::sync::Arc;
use warplift_loader::{self as loader, Module, PointerWidth, Storage, Target};

/// Every constant bank has this many readable bytes, so that no aligned access within 64 KiB needs a check.
pub(crate) const BANK_BYTES: usize = (64 << 10) + 16;

/// A module that [`crate::Device::load`] has placed on a device. Clones refer to the same one.
#[derive(Clone)]
pub struct LoadedModule(pub(crate) Arc<Placed>);

pub(crate) struct Placed {
    pub device: u64,
    /// Tells it from the device's other modules.
    pub number: u64,
    pub module: Arc<Module>,
    /// The device address of each of the module's variables.
    pub variables: Vec<u64>,
    /// The number and device address of each shared constant bank. Programs copy to `__constant__` variables by address.
    pub banks: Vec<(u8, u64)>,
}

/// A kernel of a loaded module, ready for [`crate::Device::launch`].
#[derive(Clone)]
pub struct Kernel {
    pub(crate) module: LoadedModule,
    pub(crate) index: usize,
}

/// Where a `__device__` or `__constant__` variable is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Its device address, which serves for copies whichever kind it is.
    pub address: u64,
    /// Its size in bytes.
    pub size: u64,
}

impl LoadedModule {
    /// What was loaded.
    pub fn module(&self) -> &Arc<Module> {
        &self.0.module
    }

    /// The kernel with this symbol or demangled name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let index = self.module().find_kernel(name).map_err(|error| Error::Name(error.to_string()))?;
        Ok(Kernel { module: self.clone(), index })
    }

    /// Every kernel, in the module's order.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        (0..self.module().kernels.len()).map(|index| Kernel { module: self.clone(), index })
    }

    /// The variable with this symbol or demangled name.
    pub fn symbol(&self, name: &str) -> Result<Symbol> {
        let index = self.module().find_variable(name).map_err(|error| Error::Name(error.to_string()))?;
        Ok(Symbol { address: self.0.variables[index], size: self.module().variables[index].size })
    }

    /// Every variable with its symbol, in the module's order.
    pub fn symbols(&self) -> impl Iterator<Item = (&str, Symbol)> {
        let variables = self.module().variables.iter().zip(&self.0.variables);
        variables.map(|(variable, &address)| (variable.name.as_str(), Symbol { address, size: variable.size }))
    }

    /// The size of a pointer among a kernel's parameters.
    pub fn pointer_bytes(&self) -> usize {
        self.module().pointer_width.map_or(4, PointerWidth::bytes)
    }
}

impl Kernel {
    /// Its name, parameters and resources.
    pub fn info(&self) -> &loader::Kernel {
        &self.module.module().kernels[self.index]
    }

    /// The module that it belongs to.
    pub fn module(&self) -> &LoadedModule {
        &self.module
    }
}

impl fmt::Debug for LoadedModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedModule").field(&self.kernels().collect::<Vec<_>>()).finish()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.info().name).finish()
    }
}

impl Placed {
    /// The contents of `data`, with this module's addresses in them.
    pub fn link(&self, data: &loader::Data) -> Vec<u8> {
        data.linked(|target| match target {
            Target::Variable(index) => self.variables.get(*index).copied().unwrap_or(0),
            Target::Function(_) => 0,
        })
    }

    /// Every address that the module allocated.
    pub fn allocations(&self) -> impl Iterator<Item = u64> {
        let variables = self.module.variables.iter().zip(&self.variables);
        let globals = variables.filter(|(variable, _)| matches!(variable.storage, Storage::Global { .. }));
        globals.map(|(_, &address)| address).chain(self.banks.iter().map(|&(_, address)| address))
    }
}
