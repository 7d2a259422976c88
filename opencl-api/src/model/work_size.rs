//! The range of a launch: checking it, choosing a work-group size, and cutting it into grids that the card takes.

use warplift_jit_runtime::Profile;
use warplift_toolchain::opencl::Range;

use crate::error::Result;

/// The work-items in a group whose size the program leaves to us.
const USUAL_GROUP: u64 = 256;

/// As the program gives it, with 1 or 0 along the axes that it lacks.
pub(crate) struct WorkSize {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: Option<[u64; 3]>,
}

/// What a kernel's code allows.
pub(crate) struct GroupLimits {
    pub required: Option<[u32; 3]>,
    pub largest: u32,
}

/// Some of a range's groups.
pub(crate) struct Part {
    pub first: [u32; 3],
    pub grid: [u32; 3],
}

impl WorkSize {
    pub fn resolve(&self, card: &Profile, limits: &GroupLimits) -> Result<Range> {
        let WorkSize { dimensions, offset, global, .. } = *self;
        let shown = |sides: [u64; 3]| format!("{:?}", &sides[..dimensions as usize]);
        let most = u64::from(u32::MAX);
        let is_valid = global.iter().all(|side| (1..=most).contains(side));
        require!(is_valid, INVALID_GLOBAL_WORK_SIZE, "the sides of {} must be from 1 to {most}", shown(global));
        let fits = (0..3).all(|axis| offset[axis].saturating_add(global[axis]) <= most);
        require!(fits, INVALID_GLOBAL_OFFSET, "the offset {} takes global IDs past 32 bits", shown(offset));
        let local = match (self.local, limits.required.map(|sides| sides.map(u64::from))) {
            (given, Some(required)) if given != Some(required) => {
                return Err(error!(INVALID_WORK_GROUP_SIZE, "the kernel requires a local size of {required:?}"));
            }
            (Some(given), _) => given,
            (None, _) => choose(global, card.block, limits.largest),
        };
        check_group(local, card, limits.largest)?;
        let divides = (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
        require!(divides, INVALID_WORK_GROUP_SIZE, "the local size {} doesn't divide {}", shown(local), shown(global));
        let groups = std::array::from_fn(|axis| (global[axis] / local[axis]) as u32);
        Ok(Range { dimensions, offset: offset.map(|it| it as u32), local_size: local.map(|it| it as u32), groups })
    }
}

fn check_group(local: [u64; 3], card: &Profile, largest: u32) -> Result<()> {
    let (items, most, sides) = (local.into_iter().fold(1, u64::saturating_mul), card.threads_per_block, card.block);
    let is_allowed = (1..=most.into()).contains(&items);
    require!(is_allowed, INVALID_WORK_GROUP_SIZE, "a group has 1 to {most} work-items, not {items}");
    let fits = (0..3).all(|axis| local[axis] <= sides[axis].into());
    require!(fits, INVALID_WORK_ITEM_SIZE, "the local size {local:?} is past the limit of {sides:?}");
    let why = "the kernel's registers or attributes allow groups of";
    require!(items <= largest.into(), OUT_OF_RESOURCES, "{why} {largest} work-items, not {items}");
    Ok(())
}

/// Fills the axes in order, with whole warps where the global size allows. Failing that, more work-items are better.
fn choose(global: [u64; 3], sides: [u32; 3], largest: u32) -> [u64; 3] {
    let mut items = 1;
    std::array::from_fn(|axis| {
        let room = (USUAL_GROUP.min(largest.into()) / items).min(sides[axis].into());
        let divisors = (1..=room).filter(|&side| global[axis].is_multiple_of(side));
        let side = divisors.max_by_key(|side| ((side * items).is_multiple_of(32), *side)).unwrap_or(1);
        items *= side;
        side
    })
}

/// Grids of at most `most` groups a side, which together cover `groups`.
pub(crate) fn parts(groups: [u32; 3], most: [u32; 3]) -> impl Iterator<Item = Part> {
    let starts = move |axis: usize| (0..groups[axis]).step_by(most[axis] as usize);
    let firsts = starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
    firsts
        .map(move |first| Part { first, grid: std::array::from_fn(|axis| most[axis].min(groups[axis] - first[axis])) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chosen_groups_divide_the_range_and_prefer_whole_warps() {
        let choose = |global, largest| choose(global, [1024, 1024, 64], largest);
        assert_eq!(choose([1 << 20, 1, 1], 1024), [256, 1, 1]);
        assert_eq!(choose([4000, 1, 1], 1024), [160, 1, 1]);
        assert_eq!(choose([1009, 64, 1], 1024), [1, 64, 1]);
        assert_eq!(choose([1, 1, 512], 1024), [1, 1, 64]);
        assert_eq!(choose([8, 100, 3], 64), [8, 4, 1]);
    }
}
