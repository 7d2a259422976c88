//! Samplers.

use std::sync::Arc;

use warplift_toolchain::opencl;

use super::context::Context;
use super::object::{Identity, object};

constants! {
    /// What a coordinate outside an image reads.
    pub(crate) enum Addressing: "an addressing mode" { None = 0x1130, ClampToEdge, Clamp, Repeat, MirroredRepeat }
}

constants! {
    pub(crate) enum Filter: "a filter mode" { Nearest = 0x1140, Linear }
}

pub(crate) struct Sampler {
    pub identity: Identity,
    pub context: Arc<Context>,
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}
object!(Sampler, INVALID_SAMPLER, "sampler");

impl Sampler {
    /// What a kernel is given.
    pub fn bits(&self) -> u32 {
        let address = match self.addressing {
            Addressing::None => opencl::Addressing::None,
            Addressing::ClampToEdge => opencl::Addressing::ClampToEdge,
            Addressing::Clamp => opencl::Addressing::Clamp,
            Addressing::Repeat => opencl::Addressing::Repeat,
            Addressing::MirroredRepeat => opencl::Addressing::MirroredRepeat,
        };
        opencl::Sampler { normalized: self.normalized, address, linear: self.filter == Filter::Linear }.bits()
    }
}
