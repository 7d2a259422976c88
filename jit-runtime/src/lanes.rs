//! Masks of lanes.

use warplift_translator::ir::LANES;
use warplift_translator::state::Row;

/// All ones if `lane` is among `lanes`, else zero.
#[inline(always)]
pub(crate) fn lane_mask(lanes: u32, lane: usize) -> u32 {
    if lanes & 1 << lane != 0 { u32::MAX } else { 0 }
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub(crate) fn each_lane(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % LANES)?;
        lanes &= lanes - 1;
        Some(lane)
    })
}

/// `new` in `lanes`, and `old` elsewhere.
#[inline(always)]
pub(crate) fn blend(old: &Row, new: &Row, lanes: u32) -> Row {
    let mut row = *old;
    for (lane, word) in row.0.iter_mut().enumerate() {
        *word ^= (*word ^ new.0[lane]) & lane_mask(lanes, lane);
    }
    row
}
