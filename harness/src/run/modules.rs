//! Loading a build, and finding names among its translation units.

use warplift_jit_runtime::{Device, Kernel, LoadedModule, Profile, Symbol};
use warplift_loader::{Arch, Module, Storage, Variable, names};
use warplift_toolchain::{Binary, CompileOptions};

use crate::case::{Build, BuildOrigin, Case};
use crate::error::{At, Blame, Error, Problem};
use crate::settings::Settings;

/// How a build is compiled, if it is source.
fn compile_options(case: &Case, build: &Build, settings: &Settings) -> Result<CompileOptions, Problem> {
    let mut options = settings.compile_options();
    options.pointer_width = case.plan.pointer_width.unwrap_or(options.pointer_width);
    // A stranger's source could otherwise include any file, and have the compiler's errors quote it.
    if let BuildOrigin::LaunchFile(_) = build.origin {
        options.roots = [case.files.folders(), &settings.include_dirs].concat();
    }
    // The command line wins: the last definition counts, and the first folder.
    options.defines.splice(..0, case.plan.defines.iter().cloned());
    for name in &case.plan.include_dirs {
        options.include_dirs.push(case.files.folder(&name.value).at(name.place)?);
    }
    Ok(options)
}

/// A build's code, and the card that will run it.
pub(super) fn read(case: &Case, build: &Build, settings: &Settings) -> Result<(&'static Profile, Vec<Module>), Error> {
    let card = settings.card()?;
    let options = compile_options(case, build, settings).map_err(|problem| case.locate(problem))?;
    let load = |path: &std::path::Path| -> Result<_, warplift_loader::Error> {
        let binary = Binary::open(path)?.with_options(options.clone());
        let card = match (card, build.image.and_then(|index| binary.images().get(index))) {
            (Some(card), _) => card,
            (None, Some(image)) => Profile::default_for(image.arch.0),
            (None, None) => Profile::default_for(binary.preferred_arch()?.0),
        };
        let mut modules = match build.image {
            Some(index) => vec![binary.load_image(index, Arch(card.sm))?],
            None => binary.load(Arch(card.sm))?,
        };
        for module in &mut modules {
            module.pointer_width = module.pointer_width.or(case.plan.pointer_width);
        }
        Ok((card, modules))
    };
    match &build.origin {
        BuildOrigin::User(path) => load(path).map_err(Error::new),
        BuildOrigin::LaunchFile(name) => {
            let loaded = case.files.readable(&name.value).at(name.place).and_then(|path| load(&path).at(name.place));
            loaded.map_err(|problem| case.locate(problem))
        }
    }
}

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
                && !variable.name.contains(['$', '.'])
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
        "several of the file's images have a {what} `{symbol}`; choose one of those that `warplift info` lists, \
         with module = {{ file = \"…\", image = N }}"
    ))
}
