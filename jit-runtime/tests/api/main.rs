//! The device's API, on kernels in assembly for both generations.

mod checks;
mod layers;
mod limits;
mod memory;
mod progress;
mod statistics;
mod support;
