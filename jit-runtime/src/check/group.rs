//! The lanes of an access that went to the same space.

use crate::lanes::{blend, each_lane};
use crate::observe::{Executed, HostRead};
use crate::view::resolve_generic;
use warplift_translator::ir::{Access, LANES, Space, Type};
use warplift_translator::state::Row;

/// Lanes whose addresses are in one space, and share their high word.
pub(super) struct Group {
    /// Never [`Space::Generic`].
    pub space: Space,
    pub lanes: u32,
    pub bytes: u32,
    /// The part of every address above its low word.
    pub high: u64,
    /// The low words. Other lanes repeat one of them.
    pub low: Row,
    pub lowest: u32,
    pub highest: u32,
}

impl Group {
    /// The group of the lowest of `lanes`, which is nearly always all of them.
    #[inline(always)]
    pub fn first_of(executed: &Executed, access: &Access, lanes: u32) -> Group {
        let first = lanes.trailing_zeros() as usize % LANES;
        let (space, address) = executed.address(access, first);
        let base = executed.word(access.base, 0);
        let mut low = if lanes == u32::MAX { *base } else { blend(&Row([base.0[first]; LANES]), base, lanes) };
        let mask = executed.view.address_mask(access.width) as u32;
        let dropped = executed.asked_address(access, first) as u32 & !mask;
        let bias = (address as u32 | dropped).wrapping_sub(base.0[first]);
        low.0.iter_mut().for_each(|word| *word = word.wrapping_add(bias) & mask);
        let group = Group::new(space, lanes, access.width.bytes(), address, low);
        // The access didn't fault, so addresses that are close together are in one space.
        let wide = executed.inst.ops[usize::from(access.base.0)].result() == Type::Words(2);
        let same_high = !wide || {
            let high = executed.word(access.base, 1);
            blend(&Row([high.0[first]; LANES]), high, lanes) == Row([high.0[first]; LANES])
        };
        if same_high && group.highest - group.lowest < 1 << 20 { group } else { group.narrowed(executed, access) }
    }

    pub fn of_host(read: &HostRead) -> Group {
        let (space, address) = resolve_generic(Space::Generic, read.address);
        Group::new(space, 1 << read.lane, 1, address, Row([address as u32; LANES]))
    }

    #[inline(always)]
    fn new(space: Space, lanes: u32, bytes: u32, address: u64, low: Row) -> Group {
        let lowest = low.0.iter().fold(u32::MAX, |lowest, &word| lowest.min(word));
        let highest = low.0.iter().fold(0, |highest, &word| highest.max(word));
        Group { space, lanes, bytes, high: address >> 32 << 32, low, lowest, highest }
    }

    /// Without the lanes that went elsewhere than the first.
    #[inline(never)]
    fn narrowed(&self, executed: &Executed, access: &Access) -> Group {
        let belongs = |&lane: &usize| executed.address(access, lane) == (self.space, self.address(lane));
        let lanes: u32 = each_lane(self.lanes).filter(belongs).fold(0, |lanes, lane| lanes | 1 << lane);
        let first = self.low.0[lanes.trailing_zeros() as usize % LANES];
        Group::new(self.space, lanes, self.bytes, self.high, blend(&Row([first; LANES]), &self.low, lanes))
    }

    #[inline(always)]
    pub fn address(&self, lane: usize) -> u64 {
        self.high | u64::from(self.low.0[lane])
    }

    /// From the lowest byte that is touched to past the highest.
    #[inline(always)]
    pub fn span(&self) -> std::ops::Range<u64> {
        self.high + u64::from(self.lowest)..self.high + u64::from(self.highest) + u64::from(self.bytes)
    }
}
