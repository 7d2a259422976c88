//! Reading a build's code, and choosing the card for it.

use std::collections::BTreeSet;
use std::path::Path;

use warplift_jit_runtime::Profile;
use warplift_loader::{self as loader, Arch, Module, names};
use warplift_toolchain::{Binary, CompileOptions};

use crate::case::{Build, BuildOrigin, Case};
use crate::error::{Blame, Error, Problem};
use crate::settings::Settings;

/// A build's translation units, and the card that will run them.
type Code = (&'static Profile, Vec<Module>);

pub(super) fn read(case: &Case, build: &Build, settings: &Settings) -> Result<Code, Error> {
    let card = settings.card()?;
    let options = compile_options(case, build, settings).map_err(|problem| case.locate(problem))?;
    match &build.origin {
        BuildOrigin::User(path) => read_file(case, path, build.image, card, options).map_err(Error::new),
        BuildOrigin::LaunchFile(name) => {
            let read = |path: std::path::PathBuf| read_file(case, &path, build.image, card, options).at(name.place);
            case.files.readable(&name.value).at(name.place).and_then(read).map_err(|problem| case.locate(problem))
        }
        BuildOrigin::Mixed(builds) => read_mixed(case, builds, settings),
    }
}

/// How a build is compiled, if it is source.
fn compile_options(case: &Case, build: &Build, settings: &Settings) -> Result<CompileOptions, Problem> {
    let mut options = settings.compile_options();
    case.plan.pointer_width.inspect(|&width| options.state_pointer_width(width));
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

fn read_file(
    case: &Case,
    path: &Path,
    image: Option<usize>,
    card: Option<&'static Profile>,
    options: CompileOptions,
) -> Result<Code, loader::Error> {
    let binary = Binary::open(path)?.with_options(options);
    let load = |card: &'static Profile| {
        let mut modules = match image {
            Some(index) => vec![binary.load_image(index, Arch(card.sm))?],
            None => binary.load(Arch(card.sm))?,
        };
        for module in &mut modules {
            module.pointer_width = module.pointer_width.or(case.plan.pointer_width);
        }
        Ok((card, modules))
    };
    let usual = match (card, image.and_then(|index| binary.images().get(index))) {
        (Some(card), _) => return load(card),
        (None, Some(image)) => Profile::default_for(image.arch.0),
        (None, None) => Profile::default_for(binary.preferred_arch()?.0),
    };
    // The oldest card that can run it all. If none can, the usual one says why.
    let fits = |card: &&Profile| case.plan.launches().iter().all(|it| card.admits(it.grid.value, it.block.value));
    let mut refusal = None;
    for card in usual.and_later().filter(fits).filter(|card| !binary.choose(Arch(card.sm)).is_empty()) {
        match load(card) {
            Err(error) if image.is_none() || refusal.is_none() => refusal = Some(error),
            Err(_) => {}
            loaded => return loaded,
        }
    }
    refusal.filter(|_| fits(&usual)).map_or_else(|| load(usual), Err)
}

/// Takes each kernel that the case launches from the first build that holds it.
fn read_mixed(case: &Case, builds: &[Build], settings: &Settings) -> Result<Code, Error> {
    let (card, _) = read(case, &builds[0], settings)?;
    let mut settings = settings.clone();
    settings.device = Some(card.name.to_owned());
    let (mut wanted, mut units) = (kernel_names(case), Vec::new());
    for build in builds {
        let mut modules = read(case, build, &settings)?.1;
        for module in &mut modules {
            module.kernels.retain(|kernel| wanted.iter().any(|name| names::fits(name, &kernel.name)));
        }
        wanted.retain(|name| !holds(&modules, name));
        units.extend(modules.into_iter().filter(|module| !module.kernels.is_empty()));
    }
    Ok((card, units))
}

fn kernel_names(case: &Case) -> Vec<&str> {
    case.plan.launches().iter().map(|launch| launch.kernel.value.as_str()).collect()
}

fn holds(modules: &[Module], name: &str) -> bool {
    modules.iter().flat_map(|module| &module.kernels).any(|kernel| names::fits(name, &kernel.name))
}

impl Case {
    /// The symbols of a build's kernels, each once.
    #[doc(hidden)]
    pub fn kernels_of(&self, build: &Build, settings: &Settings) -> Result<Vec<String>, Error> {
        let kernels = read(self, build, settings)?.1.into_iter().flat_map(|module| module.kernels);
        Ok(kernels.map(|kernel| kernel.name).collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// The build in which each of `replacements` stands in for the kernels that it holds, the last first. It is `None`
    /// if they hold none that the case launches.
    #[doc(hidden)]
    pub fn rebuilt(&self, replacements: &[Build], settings: &Settings) -> Result<Option<Build>, Error> {
        let (settings, mut wanted, mut used) = (settings.over(&self.plan.settings), kernel_names(self), Vec::new());
        for build in replacements.iter().rev() {
            let (modules, before) = (read(self, build, &settings)?.1, wanted.len());
            wanted.retain(|name| !holds(&modules, name));
            used.extend((wanted.len() < before).then(|| build.clone()));
            if wanted.is_empty() {
                break;
            }
        }
        if !wanted.is_empty() && !used.is_empty() {
            used.push(self.builds()[0].clone());
        }
        Ok(if used.len() > 1 { Some(Build { origin: BuildOrigin::Mixed(used), image: None }) } else { used.pop() })
    }
}

/// Where reports look for a build's source: beside it, and wherever the launch file may read.
pub(super) fn source_folders(case: &Case, build: &Build) -> Vec<std::path::PathBuf> {
    let file = match &build.origin {
        BuildOrigin::User(path) => Some(path.clone()),
        BuildOrigin::LaunchFile(name) => case.files.readable(&name.value).ok(),
        BuildOrigin::Mixed(builds) => return builds.iter().flat_map(|build| source_folders(case, build)).collect(),
    };
    let beside = file.map(|file| warplift_driver::folder_of(&file).to_owned());
    beside.into_iter().chain(case.files.folders().iter().cloned()).collect()
}
