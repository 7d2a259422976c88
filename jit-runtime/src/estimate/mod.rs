//! How long kernels would take on the real card: an analytic model, fed by a sample of each launch's blocks.
//!
//! The sampled blocks ([`plan`]) are interpreted in their usual turn, and the rest run at full speed. A [`sampler`] counts
//! their work, follows their warps' waits ([`timeline`]) and passes their accesses through [`caches`]. The [`model`] scales
//! that to the grid, with the [`card`]'s published figures.

mod caches;
mod card;
mod launch;
mod ledger;
mod model;
mod plan;
mod report;
mod sampler;
mod steps;
mod texture_cache;
mod timeline;
mod traffic;
mod work;

pub(crate) use launch::Survey;
pub(crate) use ledger::{Ledger, Transfer};
pub use report::{Bottleneck, KernelEstimate, PlaceEstimate, SizeEstimate};
pub(crate) use sampler::Sampler;
pub(crate) use steps::Steps;
