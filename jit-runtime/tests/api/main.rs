//! The device's API, on kernels in assembly for both generations.

mod bounded;
mod checks;
mod engines;
mod estimates;
mod layers;
mod limits;
mod mapped;
mod memory;
mod progress;
mod statistics;
mod support;
mod textures;
