//! Removes the values that no effect needs.

use crate::jit::mir::{Context, Op, Region};

pub(super) fn run(region: &mut Region, _: &mut Context) {
    region.retain(&region.reachable_from(|id| region[id].op.is_effect()));
}

/// Until a load has its guards it must stay, because it can fault.
pub(super) fn keeping_loads(region: &mut Region, _: &mut Context) {
    region.retain(&region.reachable_from(|id| region[id].op.is_effect() || matches!(region[id].op, Op::Load(_))));
}
