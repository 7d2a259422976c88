//! Hands out ranges of addresses, for device memory and for the heap inside it.

use std::collections::BTreeMap;
use std::ops::Range;

/// How many freed blocks a careful arena remembers.
const FREED_LIMIT: usize = 1 << 16;

/// A careful arena leaves as much room after a block as the block takes, up to this.
const GAP_LIMIT: u64 = 16 << 20;

/// Intel's processors take a load to depend on any recent store that is a multiple of this away, in a huge page.
const ALIASING_DISTANCE: u64 = 1 << 20;

/// One allocation.
#[derive(Clone, Debug)]
pub(crate) struct Block<T> {
    pub start: u64,
    pub size: u64,
    /// The size with its padding.
    pub span: u64,
    pub tag: T,
}

impl<T> Block<T> {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.size
    }

    /// How far `address` is from the block's bytes.
    fn distance(&self, address: u64) -> u64 {
        self.start.saturating_sub(address).max((address + 1).saturating_sub(self.start + self.size))
    }
}

/// A first-fit allocator. A careful one leaves gaps and puts off reuse, so that stray accesses hit nothing.
#[derive(Clone, Debug)]
pub(crate) struct Arena<T> {
    /// Start to end, never adjacent.
    holes: BTreeMap<u64, u64>,
    live: BTreeMap<u64, Block<T>>,
    freed: BTreeMap<u64, Block<T>>,
    alignment: u64,
    /// The least room to leave after a block, or 0 if the arena isn't careful.
    gap: u64,
    /// The room to leave after a block that would put the next at an aliasing distance.
    stagger: u64,
    /// The end of the last allocation.
    cursor: u64,
    used: u64,
}

impl<T: Clone> Arena<T> {
    pub fn new(range: Range<u64>, alignment: u64, gap: u64) -> Arena<T> {
        let holes = BTreeMap::from([(range.start, range.end)]);
        Arena { holes, live: BTreeMap::new(), freed: BTreeMap::new(), alignment, gap, stagger: 0, cursor: 0, used: 0 }
    }

    /// Keeps the same elements of large arrays out of step in the host's caches. In step, a stencil takes twice as long.
    pub fn staggered(self) -> Arena<T> {
        Arena { stagger: self.alignment, ..self }
    }

    /// What an allocation adds to [`Arena::used`].
    pub fn cost(&self, size: u64) -> u64 {
        size.max(1).checked_next_multiple_of(self.alignment).unwrap_or(u64::MAX)
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    pub fn live(&self) -> impl Iterator<Item = &Block<T>> {
        self.live.values()
    }

    pub fn allocate(&mut self, size: u64, tag: T) -> Option<&Block<T>> {
        self.allocate_aligned(size, 1, tag)
    }

    /// As [`Arena::allocate`], at a multiple of a power of two.
    pub fn allocate_aligned(&mut self, size: u64, alignment: u64, tag: T) -> Option<&Block<T>> {
        let fit = |from, span| self.fit(from, span, alignment.max(self.alignment));
        let cost = self.cost(size);
        let roomy = cost.saturating_add(cost.clamp(self.gap, GAP_LIMIT));
        let careful_fit = || fit(self.cursor, roomy).or_else(|| fit(0, roomy)).map(|start| (start, roomy));
        let lowest_fit = |span| Some((fit(0, span)?, span));
        let stagger = if cost.is_multiple_of(ALIASING_DISTANCE) { self.stagger } else { 0 };
        let careful = (self.gap > 0).then(careful_fit).flatten();
        let (start, span) = careful.or_else(|| lowest_fit(cost + stagger)).or_else(|| lowest_fit(cost))?;
        self.cursor = start + span;
        Some(self.take(Block { start, size, span, tag }))
    }

    pub fn allocate_at(&mut self, start: u64, size: u64, tag: T) -> Option<&Block<T>> {
        let (_, &end) = self.holes.range(..=start).next_back()?;
        let span = size.max(1);
        (start.checked_add(span)? <= end).then(|| self.take(Block { start, size, span, tag }))
    }

    pub fn free(&mut self, start: u64) -> Option<Block<T>> {
        let block = self.live.remove(&start)?;
        self.used -= self.cost(block.size);
        let end = self.holes.remove(&(start + block.span)).unwrap_or(start + block.span);
        let before = self.holes.range(..start).next_back().filter(|(_, hole_end)| **hole_end == start);
        self.holes.insert(before.map_or(start, |(hole, _)| *hole), end);
        if self.gap > 0 {
            if self.freed.len() >= FREED_LIMIT {
                self.freed.pop_first();
            }
            self.freed.insert(start, block.clone());
        }
        Some(block)
    }

    /// Frees a block that nobody was told of.
    pub fn cancel(&mut self, start: u64) {
        self.free(start);
        self.freed.remove(&start);
    }

    /// Lets a careful arena reuse its lowest addresses next.
    pub fn rewind(&mut self) {
        self.cursor = 0;
    }

    /// The live block that holds `address`.
    pub fn find(&self, address: u64) -> Option<&Block<T>> {
        holding(&self.live, address)
    }

    pub fn get_mut(&mut self, start: u64) -> Option<&mut Block<T>> {
        self.live.get_mut(&start)
    }

    /// The freed block that held `address`, if the arena remembers it.
    pub fn find_freed(&self, address: u64) -> Option<&Block<T>> {
        holding(&self.freed, address)
    }

    /// The live block that an access to `address` most likely strayed from.
    pub fn nearest(&self, address: u64) -> Option<&Block<T>> {
        let below = self.live.range(..=address).next_back().map(|(_, block)| block);
        let above = self.live.range(address..).next().map(|(_, block)| block);
        // Overruns are commoner, and go further, than underruns.
        match (below, above) {
            (Some(below), Some(above)) if above.distance(address) < below.distance(address) / 4 => Some(above),
            _ => below.or(above),
        }
    }

    fn fit(&self, from: u64, span: u64, alignment: u64) -> Option<u64> {
        let first = self.holes.range(..=from).next_back().map_or(from, |(start, _)| *start);
        self.holes.range(first..).find_map(|(&start, &end)| {
            let start = start.max(from).next_multiple_of(alignment);
            (start.checked_add(span)? <= end).then_some(start)
        })
    }

    /// Cuts `block` from the hole that holds it.
    fn take(&mut self, block: Block<T>) -> &Block<T> {
        let (start, end) = (block.start, block.start + block.span);
        if let Some((&hole_start, &hole_end)) = self.holes.range(..=start).next_back() {
            self.holes.remove(&hole_start);
            self.holes.extend([(hole_start, start), (end, hole_end)].into_iter().filter(|(from, to)| from < to));
        }
        while let Some((&old, _)) = self.freed.range(..end).next_back().filter(|(_, old)| old.range().end > start) {
            self.freed.remove(&old);
        }
        self.used += self.cost(block.size);
        self.live.entry(start).or_insert(block)
    }
}

fn holding<T>(blocks: &BTreeMap<u64, Block<T>>, address: u64) -> Option<&Block<T>> {
    let (_, block) = blocks.range(..=address).next_back()?;
    (address - block.start < block.size.max(1)).then_some(block)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(arena: &mut Arena<()>, size: u64) -> Option<u64> {
        arena.allocate(size, ()).map(|block| block.start)
    }

    #[test]
    fn freed_neighbours_merge() {
        let mut arena = Arena::new(0..64, 16, 0);
        let starts = [1, 16, 17].map(|size| start(&mut arena, size).unwrap());
        assert_eq!((starts, start(&mut arena, 1)), ([0, 16, 32], None));
        for index in [0, 2, 1] {
            arena.free(starts[index]).unwrap();
        }
        assert_eq!((arena.used(), start(&mut arena, 64)), (0, Some(0)));
    }

    #[test]
    fn a_careful_arena_remembers_what_was_freed_and_still_fills_up() {
        let mut arena = Arena::new(0..1024, 16, 64);
        let first = start(&mut arena, 16).unwrap();
        arena.free(first).unwrap();
        let second = start(&mut arena, 16).unwrap();
        assert!(second > first + 16 && arena.find_freed(first + 15).is_some());
        arena.free(second).unwrap();
        assert_eq!(start(&mut arena, 1024), Some(0));
        assert!(arena.find_freed(first).is_none());
    }
}
