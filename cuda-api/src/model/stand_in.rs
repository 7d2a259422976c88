//! Kernels that run in place of a program's own: those of `--module`, and its own as a later card would run them when
//! the card that we chose is too small for a launch.
//!
//! A stand-in has variables of its own, which are given the program's values for each launch.

use std::collections::HashMap;
use std::time::Instant;

use warplift_driver::process::count;
use warplift_driver::session::Counter;
use warplift_jit_runtime::{Kernel, LoadedModule, Profile};
use warplift_loader::{Arch, names};
use warplift_toolchain::Binary;

use super::context::State;
use super::launch::Request;
use super::module::refuse;
use crate::error::{Error, Result, require};
use crate::process;

#[derive(Clone)]
pub(crate) struct StandIn {
    pub card: &'static Profile,
    pub kernel: Kernel,
}

#[derive(Default)]
pub(crate) struct StandIns {
    /// The kernels of `--module`, once they have been loaded.
    rebuilt: Option<Vec<StandIn>>,
    /// Which of those replaces each of the program's kernels.
    matches: HashMap<String, Option<StandIn>>,
    /// The program's modules as later cards load them.
    later: HashMap<(u32, Arch), Vec<LoadedModule>>,
}

/// A variable's addresses in the program's module and in the stand-in's, and the value that it was given.
pub(super) struct Lent(u64, u64, Vec<u8>);

impl State {
    pub(super) fn stand_in(&mut self, module: u32, kernel: &Kernel, request: &Request) -> Result<Option<StandIn>> {
        if let Some(rebuilt) = self.rebuilt(kernel)? {
            count(Counter::Replaced, 1);
            return Ok(Some(rebuilt));
        }
        let fits = |card: &&Profile| card.admits(request.grid, request.block);
        let (chosen, name) = (process::card(), &kernel.info().name);
        if fits(&chosen) || is_card_named() {
            return Ok(None);
        }
        let Some(card) = chosen.and_later().find(fits) else { return Ok(None) };
        let Some(kernel) = self.on_later_card(module, name, card) else { return Ok(None) };
        let (name, small, large) = (kernel.info().display_name(), chosen.name, card.name);
        say_once!("a launch of `{name}` is too large for the {small}, so it runs as on a {large}");
        Ok(Some(StandIn { card, kernel }))
    }

    fn on_later_card(&mut self, module: u32, name: &str, card: &'static Profile) -> Option<Kernel> {
        let key = (module, Arch(card.sm));
        if !self.stand_ins.later.contains_key(&key) {
            let binary = self.modules.get(&module)?.binary.clone();
            let units = if binary.choose(key.1).is_empty() { None } else { self.load_as(card, &binary).ok() };
            self.stand_ins.later.insert(key, units.unwrap_or_default());
        }
        self.stand_ins.later[&key].iter().flat_map(LoadedModule::kernels).find(|kernel| kernel.info().name == name)
    }

    fn load_as(&mut self, card: &'static Profile, binary: &Binary) -> Result<Vec<LoadedModule>> {
        let started = Instant::now();
        let units = binary.load(Arch(card.sm)).map_err(|error| refuse(&error))?;
        self.device.act_as(card);
        let loaded: std::result::Result<_, _> = units.into_iter().map(|unit| self.device.load(unit)).collect();
        self.device.act_as(process::card());
        self.overhead += started.elapsed();
        Ok(loaded.inspect_err(|error| say_once!("can't load GPU code for the {}: {error}", card.name))?)
    }

    fn rebuilt(&mut self, kernel: &Kernel) -> Result<Option<StandIn>> {
        let name = &kernel.info().name;
        if process::session().modules.is_empty() {
            return Ok(None);
        }
        if self.stand_ins.rebuilt.is_none() {
            self.stand_ins.rebuilt = Some(self.load_rebuilt()?);
        }
        let StandIns { rebuilt, matches, .. } = &mut self.stand_ins;
        let found = matches.entry(name.clone()).or_insert_with(|| counterpart(rebuilt.as_deref()?, name));
        found.iter().try_for_each(|other| check_parameters(kernel, &other.kernel)).map(|()| found.clone())
    }

    fn load_rebuilt(&mut self) -> Result<Vec<StandIn>> {
        let mut all = Vec::new();
        for path in &process::session().modules {
            let binary = Binary::open(path).map_err(|error| refuse(&error))?.with_options(process::compile_options());
            let wanted = Profile::default_for(binary.preferred_arch().map_err(|error| refuse(&error))?.0);
            let is_later = wanted.generation() > process::card().generation() && !is_card_named();
            let card = if is_later { wanted } else { process::card() };
            let units = self.load_as(card, &binary)?;
            all.extend(units.iter().flat_map(LoadedModule::kernels).map(|kernel| StandIn { card, kernel }));
        }
        Ok(all)
    }

    pub(super) fn forget_stand_ins(&mut self, module: u32) {
        for (_, units) in self.stand_ins.later.extract_if(|key, _| key.0 == module) {
            units.iter().for_each(|unit| _ = self.device.unload(unit));
        }
    }

    pub(super) fn lend_variables(&mut self, own: &Kernel, other: &Kernel) -> Result<Vec<Lent>> {
        let mut lent = Vec::new();
        for (name, theirs) in other.module().symbols() {
            let Some((_, ours)) = own.module().symbols().find(|it| it.0 == name) else { continue };
            let value = self.device.download(ours.address, ours.size.min(theirs.size) as usize)?;
            self.device.write(theirs.address, &value)?;
            lent.push(Lent(ours.address, theirs.address, value));
        }
        Ok(lent)
    }

    /// Copies back only what changed, because the kernel may also have written the program's own through a pointer.
    pub(super) fn take_back(&mut self, lent: Vec<Lent>) -> Result<()> {
        for Lent(ours, theirs, given) in lent {
            let value: Vec<u8> = self.device.download(theirs, given.len())?;
            if value != given {
                self.device.write(ours, &value)?;
            }
        }
        Ok(())
    }
}

fn is_card_named() -> bool {
    matches!(process::session().settings.card(), Ok(Some(_)))
}

/// The first kernel with this symbol, or else the only one whose name is the same without its parameters.
fn counterpart(kernels: &[StandIn], symbol: &str) -> Option<StandIn> {
    let exact = kernels.iter().find(|it| it.kernel.info().name == symbol);
    let name = names::short_name(symbol);
    let alike: Vec<_> = kernels.iter().filter(|it| names::short_name(&it.kernel.info().name) == name).collect();
    // Two mangled symbols with different parameters are overloads.
    let overloads = |it: &StandIn| {
        let types = |symbol| names::parameter_types(&names::demangle(symbol)).map(|types| types.join(","));
        types(symbol).zip(types(&it.kernel.info().name)).is_some_and(|(ours, theirs)| ours != theirs)
    };
    exact.or(alike.first().copied().filter(|it| alike.len() == 1 && !overloads(it))).cloned()
}

fn check_parameters(own: &Kernel, other: &Kernel) -> Result<()> {
    let sizes = |kernel: &Kernel| Some(kernel.info().params.as_ref()?.iter().map(|it| it.size).collect::<Vec<_>>());
    let Some((ours, theirs)) = sizes(own).zip(sizes(other)) else { return Ok(()) };
    if ours != theirs {
        let name = own.info().display_name();
        say_once!("the program's `{name}` takes parameters of {ours:?} bytes, and --module's takes {theirs:?}");
    }
    require(ours == theirs, Error::InvalidDeviceFunction)
}
