//! Tests of single instructions' meanings, of the compiler and the engines' agreement, of listings, and of the page of coverage.

mod cases;
mod compiler;
mod coverage;
mod kepler;
mod modules;
mod random;
mod sample;

use warplift::{Device, Engine, Kernel, Options, Profile};
use warplift_decoder::Generation;

/// The last SM version of a generation, which has all of its instructions.
fn newest(generation: Generation) -> u32 {
    match generation {
        Generation::Tesla => 13,
        Generation::Fermi => 21,
        Generation::Kepler => 30,
    }
}

/// A fresh device with one host thread, and the kernel `k` of some assembly on it.
fn load(generation: Generation, assembly: &str, engine: Engine) -> (Device, Kernel) {
    let mut options = Options::default();
    (options.engine, options.threads, options.cache) = (engine, 1, None);
    options.timeout = Some(std::time::Duration::from_secs(60));
    let mut device = Device::new(Profile::default_for(newest(generation)), options).unwrap();
    let module = warplift_loader::assemble(assembly).unwrap_or_else(|error| panic!("{error}\n{assembly}"));
    let kernel = device.load(module).unwrap().kernel("k").unwrap();
    (device, kernel)
}
