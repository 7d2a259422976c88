//! Finding names among a build's translation units.

use warplift_jit_runtime::{Device, Kernel, LoadedModule, Symbol};
use warplift_loader::{Module, Storage, Variable, names};

use crate::error::{At, Blame, Problem};

/// A build on a device. An executable has a module for each of its `.cu` files.
pub(super) struct Modules {
    all: Vec<LoadedModule>,
    /// Whether the case launches a kernel of each.
    launched: Vec<bool>,
}

impl Modules {
    pub(super) fn load(
        device: &mut Device,
        modules: Vec<Module>,
        pins: &[(String, u64)],
    ) -> warplift_jit_runtime::Result<Self> {
        let launched = vec![false; modules.len()];
        let pin = |symbol: &str| pins.iter().find(|(name, _)| names::fits(name, symbol)).map(|&(_, address)| address);
        let all = modules.into_iter().map(|module| device.load_pinned(module, &pin)).collect::<Result<_, _>>()?;
        Ok(Self { all, launched })
    }

    pub(super) fn pointer_bytes(&self) -> usize {
        self.all.first().map_or(4, LoadedModule::pointer_bytes)
    }

    /// Finds a kernel that the case launches.
    pub(super) fn kernel(&mut self, name: &At<String>) -> Result<Kernel, Problem> {
        let (symbol, units) = self.find("kernel", name, |module| module.kernels.iter().map(|it| &it.name).collect())?;
        let kernels: Result<Vec<_>, _> = units.iter().map(|&unit| self.all[unit].kernel(&symbol)).collect();
        let mut kernels = kernels.at(name.place)?;
        // Each file that uses a template has its own copy, and any of them will do.
        if kernels.iter().any(|kernel| kernel.info().code != kernels[0].info().code) {
            return Err(in_several("kernel", name, &symbol));
        }
        self.launched[units[0]] = true;
        Ok(kernels.swap_remove(0))
    }

    pub(super) fn symbol(&self, name: &At<String>) -> Result<Symbol, Problem> {
        let (module, symbol) =
            self.owner("symbol", name, |module| module.variables.iter().map(|it| &it.name).collect())?;
        module.symbol(&symbol).at(name.place)
    }

    pub(super) fn has_symbol(&self, name: &str) -> bool {
        self.symbol_names().any(|symbol| names::fits(name, symbol))
    }

    pub(super) fn symbol_names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().flat_map(LoadedModule::symbols).map(|(name, _)| name)
    }

    /// The `__device__` variables that the source names, apart from those that start out holding addresses.
    pub(super) fn globals(&self) -> impl Iterator<Item = (&str, Symbol)> {
        let variables = self.all.iter().flat_map(|module| module.symbols().zip(&module.module().variables));
        let is_plain = |variable: &Variable| {
            matches!(&variable.storage, Storage::Global { init, .. } if init.relocations.is_empty())
                && !names::is_compilers(&variable.name)
        };
        variables.filter(move |(_, variable)| is_plain(variable)).map(|(symbol, _)| symbol)
    }

    /// The module that has `name`, and its exact spelling. Modules whose kernels are launched come first.
    pub(super) fn owner(
        &self,
        what: &str,
        name: &At<String>,
        names_in: fn(&Module) -> Vec<&String>,
    ) -> Result<(&LoadedModule, String), Problem> {
        let (symbol, mut units) = self.find(what, name, names_in)?;
        if units.iter().any(|&unit| self.launched[unit]) {
            units.retain(|&unit| self.launched[unit]);
        }
        match units[..] {
            [unit] => Ok((&self.all[unit], symbol)),
            _ => Err(in_several(what, name, &symbol)),
        }
    }

    /// The one symbol that `name` fits, and the modules that have it.
    fn find(
        &self,
        what: &str,
        name: &At<String>,
        names_in: fn(&Module) -> Vec<&String>,
    ) -> Result<(String, Vec<usize>), Problem> {
        let units: Vec<_> = self.all.iter().map(|module| names_in(module.module())).collect();
        let mut symbols = units.concat();
        symbols.sort();
        symbols.dedup();
        let symbol = symbols[names::find(what, &name.value, symbols.iter().map(|it| it.as_str())).at(name.place)?];
        Ok((symbol.clone(), (0..units.len()).filter(|&unit| units[unit].contains(&symbol)).collect()))
    }
}

fn in_several(what: &str, name: &At<String>, symbol: &str) -> Problem {
    name.place.problem(format!(
        "several images have a {what} `{symbol}`; choose one of those that `warplift info` lists, \
         with module = {{ file = \"…\", image = N }}"
    ))
}
