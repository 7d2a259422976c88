//! Gives each group the lowest registers that are free wherever it is live.

use super::groups::Group;
use super::ranges::{Point, Ranges};
use super::{RegisterSet, TooFewRegisters};
use std::cmp::Reverse;

/// After this many rounds of spilling, each further one keeps another register for the values that can't spill.
const PATIENT_ROUNDS: u32 = 4;

/// Fills in the register of each value, or else gives the groups to spill.
pub fn groups<'g>(
    groups: &'g [Group],
    available: RegisterSet,
    calls: &[(Point, RegisterSet)],
    round: u32,
    registers: &mut [Option<u32>],
) -> Result<Vec<&'g Group>, TooFewRegisters> {
    // Taking them in the order of the code packs them best, once those with fewer places to go have theirs.
    let mut order: Vec<&Group> = groups.iter().collect();
    order.sort_by_cached_key(|group| (group.fixed.is_none(), Reverse(group.alignment()), group.start()));
    let mut file = File::new(groups, calls, registers);
    if order.iter().all(|group| file.place(group, available)) {
        return Ok(Vec::new());
    }
    // The bits of floats that aren't negative are in the same order as the floats.
    order.sort_by_cached_key(|group| group.can_spill().then(|| Reverse(group.density().to_bits())));
    let reserved = round.saturating_sub(PATIENT_ROUNDS);
    let shared = (0..reserved).fold(available, |set, _| set & set.wrapping_sub(1));
    let mut file = File::new(groups, calls, registers);
    order.retain(|group| !file.place(group, if group.can_spill() { shared } else { available }));
    if order.iter().all(|group| group.can_spill()) { Ok(order) } else { Err(TooFewRegisters) }
}

struct File<'r> {
    taken: Vec<Ranges>,
    registers: &'r mut [Option<u32>],
}

impl<'r> File<'r> {
    fn new(groups: &[Group], calls: &[(Point, RegisterSet)], registers: &'r mut [Option<u32>]) -> Self {
        groups.iter().flat_map(|group| &group.members).for_each(|member| registers[member.value.index()] = None);
        let mut taken = vec![Ranges::default(); RegisterSet::BITS as usize];
        for &(point, clobbered) in calls {
            members(clobbered).for_each(|register| taken[register].insert(point, point + 1, None));
        }
        Self { taken, registers }
    }

    fn place(&mut self, group: &Group, available: RegisterSet) -> bool {
        let is_free = |&first: &usize| {
            let is_open = |(ranges, register): (&Ranges, usize)| {
                available >> register & 1 == 1 && !self.taken[register].conflicts(ranges)
            };
            first % group.alignment() == 0 && group.lanes.iter().zip(first..).all(is_open)
        };
        let wished = group
            .wishes
            .iter()
            .filter_map(|&(lane, other)| (self.registers[other.index()]? as usize).checked_sub(lane));
        let found = group.fixed.map(|fixed| fixed as usize).or_else(|| wished.chain(members(available)).find(is_free));
        let Some(first) = found else { return false };
        group.lanes.iter().zip(first..).for_each(|(ranges, register)| self.taken[register].add(ranges));
        group
            .members
            .iter()
            .for_each(|member| self.registers[member.value.index()] = Some((first + member.lane) as u32));
        true
    }
}

fn members(mut set: RegisterSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
