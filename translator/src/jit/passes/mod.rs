//! The passes that take a region from what its instructions mean to what the host will do.

mod addresses;
mod affine;
mod aliases;
mod atomics;
pub(super) mod block_guards;
mod bounds;
mod coalesce;
mod dead_code;
mod floats;
mod guards;
pub(super) mod hoist;
mod idioms;
mod outputs;
mod pointers;

use super::mir::{Context, Region, Stage};

pub(super) struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Region, &mut Context),
    /// What holds afterwards.
    pub stage: Stage,
}

const fn pass(name: &'static str, run: fn(&mut Region, &mut Context), stage: Stage) -> Pass {
    Pass { name, run, stage }
}

/// In order. [`block_guards`] and [`hoist`] follow them, once every region of the function is settled.
pub(super) const PASSES: &[Pass] = &[
    pass("atomics", atomics::run, Stage::Translated),
    pass("pointers", pointers::run, Stage::Translated),
    pass("dead-arithmetic", dead_code::keeping_loads, Stage::Translated),
    pass("affine", affine::run, Stage::Translated),
    pass("floats", floats::run, Stage::HostFloats),
    pass("idioms", idioms::run, Stage::HostFloats),
    pass("addresses", addresses::run, Stage::Placed),
    pass("aliases", aliases::run, Stage::Placed),
    pass("coalesce", coalesce::run, Stage::Placed),
    pass("guards", guards::run, Stage::Placed),
    pass("bounds", bounds::run, Stage::InRange),
    pass("masked-guards", guards::drop_masked_repeats, Stage::InRange),
    pass("outputs", outputs::run, Stage::Finished),
    pass("dead-code", dead_code::run, Stage::Finished),
];
