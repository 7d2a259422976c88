//! Words for where a stray address lies.

use super::arena::Block;
use super::foreign::Origin;
use super::global::Memory;
use super::layout::BACKED;
use super::tag::{Purpose, Tag};
use crate::fault::Subject;

/// Past this distance, the nearest allocation is no clue.
const NEAR: u64 = 1 << 30;

impl Tag {
    /// What to call the allocation at `start`.
    pub fn describe(&self, start: u64) -> String {
        match (self.purpose, &self.name) {
            (Purpose::Buffer, Some(name)) => format!("buffer `{name}`"),
            (Purpose::Variable, Some(name)) => format!("variable `{name}`"),
            (Purpose::ConstantBank, Some(name)) => format!("constant bank {name}"),
            (Purpose::Heap, _) => "the heap".to_owned(),
            (Purpose::Host, _) => format!("the host memory mapped at {start:#x}"),
            (_, None) => format!("the buffer at {start:#x}"),
        }
    }
}

/// How `bytes` bytes at `offset` miss something of `size` bytes, or `None` if they don't.
pub(crate) fn relation(offset: i64, bytes: u32, size: u64, owner: &str) -> Option<String> {
    let count = |bytes: u64| if bytes == 1 { "1 byte".to_owned() } else { format!("{bytes} bytes") };
    let how = match u64::try_from(offset) {
        Err(_) => format!("{} before the start", count(offset.unsigned_abs())),
        Ok(offset) if offset >= size => format!("{} past the end", count(offset - size)),
        Ok(offset) => {
            let over = (offset + u64::from(bytes)).checked_sub(size).filter(|&over| over > 0)?;
            format!("which runs {} past the end", count(over))
        }
    };
    Some(format!("{how} of {owner} ({})", count(size)))
}

impl Memory {
    /// Words such as "byte 8 of buffer `x`".
    pub fn position(&self, address: u64) -> String {
        match self.arena.find(address).filter(|block| block.tag.purpose != Purpose::Heap) {
            Some(block) => format!("byte {} of {}", address - block.start, block.tag.describe(block.start)),
            None => format!("address {address:#x}"),
        }
    }

    /// The allocation that an address is in or was in, or else is nearest to.
    pub fn subject(&self, address: u64) -> Subject {
        let nearest = self.arena.nearest(address).filter(|block| block.start.abs_diff(address) < NEAR + block.size);
        let block = self.arena.find(address).or_else(|| self.arena.find_freed(address)).or(nearest);
        let subject =
            |it: &Block<Tag>| Subject { name: it.tag.name.as_deref().map(str::to_owned), buffer: Some(it.start) };
        block.filter(|block| block.tag.purpose != Purpose::Heap).map(subject).unwrap_or_default()
    }

    /// Says how an access misses every allocation.
    pub fn whereabouts(&self, address: u64, bytes: u32) -> String {
        if let Some(Block { start, size, tag, .. }) = self.arena.find_freed(address) {
            return format!("{} bytes into {} ({size} bytes), which was freed", address - start, tag.describe(*start));
        }
        if address < BACKED {
            return "through a null pointer, or a number that is no address".to_owned();
        }
        let own = self.arena.nearest(address).map(|block| (block.start, block.size, block.tag.describe(block.start)));
        let foreign = self.foreign.iter().map(|range| {
            let (start, size) = (range.extent.start, range.extent.length);
            match &range.origin {
                Origin::Pinned(tag) => (start, size, tag.describe(start)),
                Origin::Host { .. } => (start, size, format!("the host memory mapped at {start:#x}")),
            }
        });
        let distance =
            |&(start, size, _): &(u64, u64, String)| start.abs_diff(address).min(address.abs_diff(start + size));
        let nearest = own.into_iter().chain(foreign).min_by_key(distance).filter(|nearest| distance(nearest) < NEAR);
        nearest
            .and_then(|(start, size, owner)| relation(address.wrapping_sub(start) as i64, bytes, size, &owner))
            .unwrap_or_else(|| "far from any allocation".to_owned())
    }
}
