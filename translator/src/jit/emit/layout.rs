//! Chooses how a warp goes through a region's vectors: in what order, how many chunks to a strip, and whether the
//! strips are written out or looped over.

use super::clif::Activity;
use super::region::Lowering;
use super::registers::Allocation;
use super::schedule::{Order, Schedule};
use crate::jit::mir::Test;
use crate::jit::request::Guess;

/// Regions of up to this many steps are written out for every chunk; those that gain by it, up to `LIGHT`.
const SHORT: usize = 16;
const LIGHT: usize = 48;

/// Twice the code must save one part in this many of the time.
const WORTH_DOUBLING: u32 = 14;

/// The same where lanes have parted, as a wider strip is also less often idle.
const WORTH_DOUBLING_IF_PARTED: u32 = 5;

pub(super) struct Layout {
    pub schedule: Schedule,
    pub allocation: Allocation,
    pub written_out: bool,
}

impl Lowering<'_, '_> {
    pub fn layout(&self) -> Layout {
        let layout = self.layout_of(Schedule::new(self, Order::Original));
        let Allocation { ref evictions, together, time, .. } = layout.allocation;
        if !self.e.thorough
            || evictions.is_empty() && self.e.crowded
            || evictions.is_empty() && together >= self.e.chunks().min(4)
        {
            return layout;
        }
        let other = self.layout_of(Schedule::new(self, Order::DepthFirst));
        if other.allocation.time < time { other } else { layout }
    }

    /// The guesses that are guarded on vectors.
    pub fn guesses(&self) -> Vec<Guess> {
        let mut guesses: Vec<_> = self.effects.vector_guards.iter().map(|guard| guard.guess).collect();
        guesses.sort_unstable();
        guesses.dedup();
        guesses
    }

    fn allocate(&self, schedule: &Schedule, together: usize) -> Allocation {
        let (guards, rows) = (&self.effects.vector_guards, &self.effects.rows);
        let tiny = guards.iter().any(|guard| guard.test == Test::NotTiny);
        let heeds_mask =
            self.e.activity != Activity::Full && (!guards.is_empty() || rows.iter().any(|row| row.old.is_some()));
        let masks = if heeds_mask && !self.e.target.mask_registers { together } else { 0 };
        // One is kept for the copies that two-operand instructions need.
        let free = self.e.target.registers.saturating_sub(1 + self.guesses().len() + usize::from(tiny) + masks);
        Allocation::new(schedule, self.region, together, self.e.chunks(), free)
    }

    fn layout_of(&self, schedule: Schedule) -> Layout {
        let (steps, chunks, groups) = (schedule.steps.len(), self.e.chunks(), self.e.patterns.groups);
        let parted = matches!(self.e.activity, Activity::Exactly(_) | Activity::Any);
        let (written_out, choices): (_, &[usize]) = match (steps, chunks) {
            (_, 1) => (true, &[1]),
            _ if !self.e.thorough => (steps <= 1, &[1]),
            _ if self.e.crowded && steps > LIGHT => (false, &[1]),
            (..=LIGHT, 2) => (true, &[2, 1]),
            (..=SHORT, 4) => (true, &[4, 2]),
            _ if parted && steps > SHORT / 2 => (false, &[1, 2, 4]),
            (_, 2) => (true, &[2, 1]),
            (..=LIGHT, 4) => (true, &[4, 2]),
            (..=SHORT, _) => (true, &[8, 4]),
            // In a loop, a strip must be of one group, and can't share loads with another.
            (..=LIGHT, _) if groups > 1 => (true, &[8, 4, 2]),
            _ => (false, &[1, 2, 4]),
        };
        let worth = if parted { WORTH_DOUBLING_IF_PARTED } else { WORTH_DOUBLING };
        let handicap = |allocation: &Allocation| {
            let doublings = if written_out { 0 } else { allocation.together.ilog2() };
            allocation.time / worth * doublings + allocation.time
        };
        let choices = choices.iter().filter(|&&together| together * if written_out { 1 } else { groups } <= chunks);
        let allocation = choices.map(|&together| self.allocate(&schedule, together)).min_by_key(handicap);
        let allocation = allocation.expect("there is always a choice");
        Layout { written_out: written_out || allocation.together == chunks, allocation, schedule }
    }
}
