//! Coalescing and bank conflicts, by the rules in the CUDA C Programming Guide's "Compute Capabilities".

use super::{MemoryAccess, Traffic};
use warplift_translator::ir::LANES;

const HALF_WARP: usize = LANES / 2;
const LINE: u64 = 128;
const SECTOR: u64 = 32;

/// What some lanes of a warp ask of one space.
pub(crate) struct Request {
    pub access: MemoryAccess,
    pub lanes: u32,
    pub addresses: [u64; LANES],
    /// For each lane.
    pub bytes: u64,
}

/// The lanes that the card serves together: their places in the group, and their addresses.
type Group = [(u64, u64)];

impl Request {
    /// What it costs on a card of this compute capability.
    pub fn cost(&self, sm: u32) -> Traffic {
        use MemoryAccess::*;
        let bytes_requested = u64::from(self.lanes.count_ones()) * self.bytes;
        let mut cost = Traffic { requests: 1, bytes_requested, ..Traffic::default() };
        match self.access {
            GlobalLoad | GlobalStore | GlobalAtomic => self.coalesce(sm, &mut cost),
            LocalLoad | LocalStore => {
                (0..self.bytes.div_ceil(4)).for_each(|word| self.interleaved(word).coalesce(sm, &mut cost));
            }
            SharedLoad | SharedStore | SharedAtomic => self.each_group(self.group_size(sm), |group| {
                cost.add_passes(match sm {
                    20.. => fermi_passes(group, self.bytes),
                    _ if self.access == SharedLoad => broadcast_passes(group),
                    _ => busiest_bank(distinct(group, |address| address), |address| address / 4 % 16),
                });
            }),
            ConstantLoad => self.each_group(if sm >= 20 { LANES } else { HALF_WARP }, |group| {
                cost.add_passes(distinct(group, |address| address).count() as u32);
            }),
        }
        cost
    }

    /// What a load costs that passes the first cache by: the second serves it in sectors.
    pub fn uncached_cost(&self, sm: u32) -> Traffic {
        let mut cost = self.cost(sm);
        if self.access == MemoryAccess::GlobalLoad {
            let mut sectors = 0;
            self.each_group(self.group_size(sm), |group| {
                sectors += distinct(group, |address| address / SECTOR).count()
            });
            (cost.transactions, cost.bytes_moved) = (sectors as u64, sectors as u64 * SECTOR);
        }
        cost
    }

    fn group_size(&self, sm: u32) -> usize {
        if sm >= 20 { LANES.min((LINE / self.bytes) as usize) } else { HALF_WARP }
    }

    fn each_group(&self, size: usize, mut visit: impl FnMut(&mut Group)) {
        for first in (0..LANES).step_by(size) {
            let (mut group, mut count) = ([(0, 0); LANES], 0);
            for lane in (first..first + size).filter(|lane| self.lanes >> lane & 1 != 0) {
                group[count] = ((lane - first) as u64, self.addresses[lane]);
                count += 1;
            }
            if count != 0 {
                visit(&mut group[..count]);
            }
        }
    }

    /// One word of a local access. Local memory keeps each word of a warp's lanes side by side.
    fn interleaved(&self, word: u64) -> Request {
        let place = |lane: usize| (self.addresses[lane] / 4 + word) * LINE + lane as u64 * 4;
        Request { addresses: std::array::from_fn(place), bytes: 4, ..*self }
    }

    fn coalesce(&self, sm: u32, cost: &mut Traffic) {
        let is_load = matches!(self.access, MemoryAccess::GlobalLoad | MemoryAccess::LocalLoad);
        self.each_group(self.group_size(sm), |group| {
            let (transactions, bytes) = match sm {
                ..12 => in_sequence(group, self.bytes),
                12..20 => by_segment(group, self.bytes),
                20.. => by_line(group, is_load),
            };
            cost.transactions += transactions;
            cost.bytes_moved += bytes;
        });
    }
}

impl Traffic {
    fn add_passes(&mut self, passes: u32) {
        self.conflicts += u64::from(passes - 1);
        self.ways = self.ways.max(passes);
    }
}

/// The different values of a key, which must not fall as addresses rise.
fn distinct(group: &mut Group, key: impl Fn(u64) -> u64 + Copy) -> impl Iterator<Item = u64> {
    runs(group, key).map(move |run| key(run[0].1))
}

fn runs(group: &mut Group, key: impl Fn(u64) -> u64) -> impl Iterator<Item = &Group> {
    group.sort_unstable_by_key(|&(_, address)| address);
    group.chunk_by(move |a, b| key(a.1) == key(b.1))
}

/// 1.0 and 1.1: the kth lane must take the kth word of an aligned segment, or of two in a row for 16-byte words.
/// Otherwise each lane goes alone.
fn in_sequence(group: &Group, bytes: u64) -> (u64, u64) {
    let (segment, lanes) = (HALF_WARP as u64 * bytes, group.len() as u64);
    let start = group[0].1.wrapping_sub(group[0].0 * bytes);
    let in_order = group.iter().all(|&(place, address)| address == start.wrapping_add(place * bytes));
    let coalesces = bytes >= 4 && in_order && start.is_multiple_of(segment.min(LINE));
    if coalesces { (segment.div_ceil(LINE), segment) } else { (lanes, lanes * SECTOR) }
}

/// 1.2 and 1.3: a transaction for each segment, halved while only one half of it is used.
fn by_segment(group: &mut Group, bytes: u64) -> (u64, u64) {
    let segment = (SECTOR * bytes).min(LINE);
    runs(group, |address| address / segment).fold((0, 0), |(transactions, moved), run| {
        let differing = run[0].1 ^ run[run.len() - 1].1;
        (transactions + 1, moved + (differing + 1).next_power_of_two().max(SECTOR))
    })
}

/// 2.x: a transaction for each cache line. Loads fill the line; stores pass the first cache by, in sectors.
fn by_line(group: &mut Group, is_load: bool) -> (u64, u64) {
    let lines = distinct(group, |address| address / LINE).count() as u64;
    (lines, if is_load { lines * LINE } else { distinct(group, |address| address / SECTOR).count() as u64 * SECTOR })
}

fn busiest_bank(places: impl Iterator<Item = u64>, bank: impl Fn(u64) -> u64) -> u32 {
    let mut counts = [0; LANES];
    places.for_each(|place| counts[bank(place) as usize] += 1);
    counts.into_iter().fold(0, u32::max)
}

/// 2.x: lanes that want the same word share it. The guide adds a pass for 128-bit accesses.
fn fermi_passes(group: &mut Group, bytes: u64) -> u32 {
    busiest_bank(distinct(group, |address| address / 4), |word| word % 32) + u32::from(bytes == 16)
}

/// 1.x: each pass broadcasts one word, and serves one lane in every other bank. The card leaves the choice of each
/// unspecified, and here the lowest lane is served first.
fn broadcast_passes(group: &Group) -> u32 {
    let (mut waiting, mut passes) = ((1u32 << group.len()) - 1, 0);
    while waiting != 0 {
        let broadcast = group[waiting.trailing_zeros() as usize].1 / 4;
        let mut busy = 0;
        for (index, word) in group.iter().map(|&(_, address)| address / 4).enumerate() {
            if waiting >> index & 1 != 0 && (word == broadcast || busy >> (word % 16) & 1 == 0) {
                busy |= 1 << (word % 16);
                waiting &= !(1 << index);
            }
        }
        passes += 1;
    }
    passes
}
