//! How a kernel learns what a grid can't tell it.

/// A `__constant__` variable of each module that asks for a work-item's place. While it is zero, a launch is a whole
/// range with no offset.
pub const LAUNCH_SYMBOL: &str = "__warplift_launch";

/// An NDRange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// What `get_work_dim` gives.
    pub dimensions: u32,
    /// The first global ID.
    pub offset: [u32; 3],
    /// The size of a work-group.
    pub local_size: [u32; 3],
    /// The number of work-groups.
    pub groups: [u32; 3],
}

impl Range {
    /// The contents of [`LAUNCH_SYMBOL`] for a launch of `grid` work-groups from `first_group`. A range that is larger
    /// than the card's grids takes several launches. `work_items.h` reads these words.
    pub fn part(&self, first_group: [u32; 3], grid: [u32; 3]) -> [u8; 64] {
        let axes = [0, 1, 2];
        let first_id =
            axes.map(|axis| first_group[axis].wrapping_mul(self.local_size[axis]).wrapping_add(self.offset[axis]));
        let other_groups = axes.map(|axis| self.groups[axis].wrapping_sub(grid[axis]));
        to_bytes(&[&[self.dimensions][..], &first_id, &self.offset, &first_group, &other_groups].concat())
    }
}

/// Up to sixteen words, and then zeros.
pub(super) fn to_bytes(words: &[u32]) -> [u8; 64] {
    std::array::from_fn(|index| words.get(index / 4).map_or(0, |word| word.to_le_bytes()[index % 4]))
}
