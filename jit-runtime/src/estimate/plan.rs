//! Which blocks of a launch are watched. The first is a pilot, whose length says how many more can be afforded.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Stretches of neighbouring blocks, spread over the grid.
#[derive(Clone, Copy, Debug)]
struct Stretches {
    length: u64,
    /// One stretch lies in each this many blocks.
    spacing: u64,
}

pub(super) struct Plan {
    blocks: u64,
    /// The warp instructions that may be watched.
    budget: u64,
    /// The length of stretch that the model would like.
    neighbours: u64,
    has_pilot: AtomicBool,
    spent: AtomicU64,
    stretches: OnceLock<Stretches>,
}

impl Plan {
    pub fn new(blocks: u64, budget: u64, neighbours: u64) -> Plan {
        Plan { blocks, budget, neighbours, has_pilot: false.into(), spent: 0.into(), stretches: OnceLock::new() }
    }

    pub fn spend(&self, instructions: u64) {
        self.spent.fetch_add(instructions, Relaxed);
    }

    /// Whether a block that is starting is to be watched. The second to start settles the plan.
    pub fn watches(&self, block: u64) -> bool {
        /// Later blocks may be far longer than the pilot.
        const OVERRUN: u64 = 16;
        if !self.has_pilot.load(Relaxed) {
            self.has_pilot.store(true, Relaxed);
            return true;
        }
        let Stretches { length, spacing } = *self.stretches.get_or_init(|| self.settle());
        // Each starts somewhere else in its part of the grid, so as not to fall in step with the grid's rows.
        let (part, room) = (block / spacing, spacing.saturating_sub(length) + 1);
        let start = (part.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % room / length * length;
        (block % spacing).wrapping_sub(start) < length && self.spent.load(Relaxed) <= OVERRUN * self.budget
    }

    fn settle(&self) -> Stretches {
        /// Fewer stretches than this say too little of the grid as a whole.
        const SPREAD: u64 = 2;
        let affordable = (self.budget / self.spent.load(Relaxed).max(1)).clamp(1, self.blocks);
        let length = self.neighbours.min(affordable.div_ceil(SPREAD));
        match affordable == self.blocks {
            true => Stretches { length: self.blocks, spacing: self.blocks },
            false => Stretches { length, spacing: self.blocks.div_ceil(affordable / length) },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watched(blocks: u64, each: u64) -> Vec<u64> {
        let plan = Plan::new(blocks, 1000, 2);
        (0..blocks).filter(|&block| plan.watches(block)).inspect(|_| plan.spend(each)).collect()
    }

    #[test]
    fn as_many_blocks_are_watched_as_the_budget_allows_from_all_over_the_grid() {
        assert_eq!(watched(100, 10).len(), 100);
        assert_eq!(watched(100, 5000), [0]);
        let sample = watched(100_000, 10);
        assert_eq!(sample.len(), 100);
        assert!(sample.chunks(2).zip(0..).all(|(pair, part)| pair[0] / 2000 == part && pair[1] == pair[0] + 1));
    }
}
