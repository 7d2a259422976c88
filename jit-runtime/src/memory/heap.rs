//! The heap from which kernels `malloc`.

use super::arena::Arena;
use super::describe::relation;
use std::ops::Range;

const ALIGNMENT: u64 = 16;

#[derive(Clone)]
pub(crate) struct Heap {
    pub arena: Arena<()>,
    capacity: u64,
}

impl Heap {
    /// A heap that gives out at most `capacity` bytes of `range`. A `careful` one leaves gaps for the memory check.
    pub fn new(range: Range<u64>, capacity: u64, careful: bool) -> Heap {
        Heap { arena: Arena::new(range, ALIGNMENT, if careful { 4 * ALIGNMENT } else { 0 }), capacity }
    }

    /// The address of a new block, or null if the heap is full.
    pub fn allocate(&mut self, size: u64) -> u64 {
        if self.arena.used().saturating_add(self.arena.cost(size)) > self.capacity {
            return 0;
        }
        self.arena.allocate(size, ()).map_or(0, |block| block.start)
    }

    /// Says how an access inside the heap misses every block.
    pub fn whereabouts(&self, address: u64, bytes: u32) -> String {
        if let Some(block) = self.arena.find_freed(address) {
            return format!(
                "{} bytes into a block from malloc ({} bytes), which was freed",
                address - block.start,
                block.size
            );
        }
        let owner = "a block from malloc";
        let nearest = self.arena.nearest(address);
        let relation =
            nearest.and_then(|block| relation(address.wrapping_sub(block.start) as i64, bytes, block.size, owner));
        relation.unwrap_or_else(|| "in a part of the heap that malloc has not given out".to_owned())
    }
}
