//! One launch's survey: its plan, and what its samplers bring back.

use super::card::Card;
use super::plan::Plan;
use super::steps::Steps;
use super::work::{Sample, Work};
use crate::launch::Shape;
use std::sync::{Mutex, PoisonError};

/// How a launch's blocks fill the card.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub blocks: u64,
    pub multiprocessors: u64,
    /// How many blocks a multiprocessor could hold.
    pub room: u64,
}

impl Grid {
    /// The blocks that the busiest multiprocessor runs in all.
    pub fn busiest(&self) -> u64 {
        self.blocks.div_ceil(self.multiprocessors)
    }

    /// Those that it holds at once.
    pub fn neighbours(&self) -> u64 {
        self.busiest().min(self.room)
    }

    /// The blocks that the card holds at once.
    pub fn resident(&self) -> u64 {
        self.blocks.min(self.room * self.multiprocessors)
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub samples: Vec<Sample>,
    pub work: Vec<Work>,
}

pub(crate) struct Survey<'a> {
    pub(super) card: Card,
    pub(super) steps: &'a Steps,
    pub(super) grid: Grid,
    pub(super) plan: Plan,
    found: Mutex<Findings>,
}

impl<'a> Survey<'a> {
    /// `budget` is in warp instructions.
    pub(super) fn new(card: Card, steps: &'a Steps, shape: &Shape, budget: u64) -> Survey<'a> {
        let multiprocessors = card.profile.multiprocessors.into();
        let grid = Grid { blocks: shape.blocks(), multiprocessors, room: (shape.resident / multiprocessors).max(1) };
        // Caches are judged by what two neighbours share, and partitions by all the blocks that run together.
        let plan = Plan::new(grid.blocks, budget, if card.has_caches() { 2 } else { grid.resident() });
        let found = Mutex::new(Findings { samples: Vec::new(), work: vec![Work::default(); steps.0.len()] });
        Survey { card, steps, grid, plan, found }
    }

    pub(super) fn add_sample(&self, sample: Sample) {
        self.found.lock().unwrap_or_else(PoisonError::into_inner).samples.push(sample);
    }

    pub(super) fn add_work(&self, work: &[Work]) {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.work.iter_mut().zip(work).for_each(|(sum, work)| *sum += *work);
    }

    /// What was found, with the samples in the order of their blocks.
    pub(super) fn take(&self) -> Findings {
        let mut found = std::mem::take(&mut *self.found.lock().unwrap_or_else(PoisonError::into_inner));
        found.samples.sort_by_key(|sample| sample.number);
        found
    }
}
