//! The init check's marks for the bytes that a block can reach, in every space.

use super::Group;
use crate::lanes::each_lane;
use crate::memory::shadow::{GlobalShadow, NEVER, WRITTEN};
use crate::state::Context;
use std::ops::Range;
use warplift_translator::ir::{LANES, Space};

/// Up to this many bytes, looking at every mark under an access is cheaper than going lane by lane.
const SCAN_LIMIT: usize = 256;

pub(super) struct Marks<'a> {
    context: &'a Context<'a>,
    global: &'a GlobalShadow,
    shared: Vec<u8>,
    /// In pieces of 16 bytes, by warp, then piece, then lane.
    local: Vec<u8>,
    /// Covers the pieces that any thread of the block has written.
    local_written: Range<usize>,
}

impl<'a> Marks<'a> {
    pub fn new(context: &'a Context<'a>, global: &'a GlobalShadow) -> Marks<'a> {
        let shared = vec![NEVER; context.view.shared_length as usize];
        Marks { context, global, shared, local: Vec::new(), local_written: 0..0 }
    }

    pub fn start_block(&mut self) {
        self.shared.fill(NEVER);
        self.shared[..self.context.shared_prefix.len()].fill(WRITTEN);
        let (written, piece) = (std::mem::take(&mut self.local_written), 16 * LANES);
        let per_warp = self.local_per_warp().max(1);
        for warp in self.local.chunks_mut(per_warp) {
            warp[written.start * piece..written.end * piece].fill(NEVER);
        }
    }

    fn local_per_warp(&self) -> usize {
        self.context.view.local_length as usize * LANES
    }

    /// Where a group's marks are counted from, or `None` for memory that has none, and is always proper.
    #[inline(always)]
    fn base(&mut self, warp: u32, group: &Group) -> Option<*mut u8> {
        match group.space {
            Space::Shared => Some(self.shared.as_mut_ptr()),
            Space::Local => {
                let per_warp = self.local_per_warp();
                if self.local.is_empty() {
                    self.local = vec![NEVER; per_warp * self.context.shape.threads().div_ceil(LANES as u32) as usize];
                }
                Some(self.local[warp as usize * per_warp..].as_mut_ptr())
            }
            Space::Global => {
                let span = group.span();
                self.context.view.global.locate(span.start, span.end - span.start).map(|_| self.global.start())
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn all_written(&mut self, warp: u32, group: &Group) -> bool {
        let Some(base) = self.base(warp, group) else { return true };
        let span = (group.highest - group.lowest + group.bytes) as usize;
        // SAFETY: the access didn't fault, and there is a mark for every byte that it could reach.
        unsafe {
            let written =
                |at: usize, bytes: usize| (0..bytes).fold(WRITTEN, |all, byte| all & *base.add(at + byte)) == WRITTEN;
            let word = |lane| base.add(offset(group, lane)).cast::<u32>().read_unaligned();
            match group.bytes {
                _ if group.space != Space::Local
                    && span <= SCAN_LIMIT
                    && covered(base.add(group.lowest as usize), span) =>
                {
                    true
                }
                4 => (0..LANES).fold(u32::MAX, |all, lane| all & word(lane)) == u32::MAX,
                bytes => each_lane(group.lanes).all(|lane| written(offset(group, lane), bytes as usize)),
            }
        }
    }

    /// The marks of one lane's access, with [`WRITTEN`] past its width.
    pub fn get(&mut self, warp: u32, group: &Group, lane: usize) -> [u8; 16] {
        let mut marks = [WRITTEN; 16];
        if let Some(base) = self.base(warp, group) {
            // SAFETY: as in `all_written`.
            unsafe { base.add(offset(group, lane)).copy_to(marks.as_mut_ptr(), group.bytes as usize) };
        }
        let unknown = group.space == Space::Global && self.global.is_shared();
        marks.map(|mark| if unknown && mark == NEVER { WRITTEN } else { mark })
    }

    #[inline(always)]
    pub fn mark_written(&mut self, warp: u32, group: &Group) {
        let Some(base) = self.base(warp, group) else { return };
        if group.space == Space::Local {
            let (pieces, old) = (group.lowest as usize / 16..group.highest as usize / 16 + 1, &self.local_written);
            self.local_written =
                if old.is_empty() { pieces } else { old.start.min(pieces.start)..old.end.max(pieces.end) };
        }
        for lane in each_lane(group.lanes) {
            // SAFETY: as in `all_written`.
            unsafe {
                match group.bytes {
                    4 => base.add(offset(group, lane)).write_bytes(WRITTEN, 4),
                    bytes => base.add(offset(group, lane)).write_bytes(WRITTEN, bytes as usize),
                }
            }
        }
    }

    /// Gives a mark to those bytes of one lane's access whose bits are set in `bytes`. Follows [`Marks::mark_written`].
    pub fn mark_bytes(&mut self, warp: u32, group: &Group, lane: usize, bytes: u32, mark: u8) {
        if let Some(base) = self.base(warp, group) {
            // SAFETY: as in `all_written`; the bytes are within the width.
            each_lane(bytes).for_each(|byte| unsafe { *base.add(offset(group, lane) + byte) = mark });
        }
    }
}

/// Where a lane's marks are, from the group's base. An idle lane gets those of another.
#[inline(always)]
fn offset(group: &Group, lane: usize) -> usize {
    let address = group.low.0[lane] as usize;
    if group.space != Space::Local {
        return address;
    }
    let lane = if group.lanes >> lane & 1 == 1 { lane } else { group.lanes.trailing_zeros() as usize };
    (address / 16 * LANES + lane) * 16 + address % 16
}

/// Whether every one of some marks is [`WRITTEN`].
///
/// # Safety
/// They must be readable.
#[inline(always)]
unsafe fn covered(marks: *const u8, count: usize) -> bool {
    // SAFETY: each piece is among the marks; the last may overlap the one before.
    unsafe {
        let piece = |at: usize| marks.add(at.min(count - 16)).cast::<u128>().read_unaligned();
        match count {
            ..16 => (0..count).all(|at| *marks.add(at) == WRITTEN),
            _ => (0..count).step_by(16).fold(u128::MAX, |all, at| all & piece(at)) == u128::MAX,
        }
    }
}
