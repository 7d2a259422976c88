//! One block's share of Fermi's two caches, as queues of lines.
//!
//! Warps run one after another here, and side by side on a card. So accesses are first put in the card's order: by how
//! often their warp had waited for memory.

use super::card::{Card, L1_BYTES, LINE, PARTIAL_STORE_SECTORS, SECTOR};
use super::work::{Sample, Stream, Work};
use ahash::AHashMap;
use warplift_translator::ir::Pc;

/// Accesses are put in order this many at a time.
const BATCH: usize = 1 << 16;
/// How many lines of each stream are kept, to compare with the next block's.
const LINES_KEPT: usize = 256;
/// The mask of a line's four sectors.
pub(super) const WHOLE_LINE: u8 = 0xf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// Through both caches, by whole lines.
    CachedLoad,
    /// Past the first, by sectors.
    Load,
    Store,
    /// Into the first, which writes it back later.
    LocalStore,
}

/// A warp's access to one line.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub round: u32,
    pub warp: u32,
    pub pc: Pc,
    pub route: Route,
    pub stream: Stream,
    pub line: u64,
    pub sectors: u8,
}

/// A cache that drops its oldest line.
#[derive(Clone, Copy)]
struct Queue {
    lines: u64,
    /// Lines taken in so far, counted from `lines`, so that one taken in at 0 has left.
    taken: u64,
}

impl Queue {
    fn new(bytes: u64, sharers: u64) -> Queue {
        let lines = (bytes / LINE / sharers).max(1);
        Queue { lines, taken: lines }
    }

    /// Says whether the line that came in at this time is still there, and takes it in again if not.
    fn hits(&mut self, taken: &mut u64) -> bool {
        let hits = self.taken - *taken < self.lines;
        if !hits {
            self.taken += 1;
            *taken = self.taken;
        }
        hits
    }
}

#[derive(Clone, Copy, Default)]
struct Line {
    in_l1: u64,
    in_l2: u64,
    /// Masks of sectors: those in the second cache, and those ever moved; each for reading and for writing.
    present: [u8; 2],
    moved: [u8; 2],
}

pub(super) struct Caches {
    l1: Queue,
    l2: Queue,
    l2_width: u64,
    lines: AHashMap<u64, Line>,
    pending: Vec<Visit>,
}

impl Caches {
    /// For one of so many blocks on a multiprocessor, and on the card.
    pub fn new(card: &Card, neighbours: u64, resident: u64) -> Caches {
        let (l1, l2) = (Queue::new(L1_BYTES, neighbours), Queue::new(card.profile.l2_cache.into(), resident));
        Caches { l1, l2, l2_width: card.l2_width(), lines: AHashMap::new(), pending: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.lines.clear();
    }

    pub fn visit(&mut self, visit: Visit, work: &mut [Work], sample: &mut Sample) {
        self.pending.push(visit);
        if self.pending.len() == BATCH {
            self.flush(work, sample);
        }
    }

    pub fn flush(&mut self, work: &mut [Work], sample: &mut Sample) {
        self.pending.sort_by_key(|visit| (visit.round, visit.warp));
        for visit in &self.pending {
            let (line, work) = (self.lines.entry(visit.line).or_default(), &mut work[visit.pc as usize]);
            // Every block on a multiprocessor keeps a small table there for the others.
            let is_table = visit.stream != Stream::LOCAL && visit.stream.size <= L1_BYTES / 2;
            match visit.route {
                Route::CachedLoad if is_table => continue,
                Route::CachedLoad | Route::LocalStore if self.l1.hits(&mut line.in_l1) => continue,
                Route::Store => line.in_l1 = 0,
                _ => {}
            }
            let is_partial_store = visit.route == Route::Store && visit.sectors != WHOLE_LINE;
            let sectors = self.l2_width.max(visit.sectors.count_ones().into());
            work.sectors += if is_partial_store { PARTIAL_STORE_SECTORS } else { sectors };
            if !self.l2.hits(&mut line.in_l2) {
                line.present = [0; 2];
            }
            work.dram_bytes += line.serve(visit, sample);
        }
        self.pending.clear();
    }
}

impl Line {
    /// Gives the bytes that must move between the second cache and memory.
    fn serve(&mut self, visit: &Visit, sample: &mut Sample) -> u64 {
        let is_written = matches!(visit.route, Route::Store | Route::LocalStore);
        let way = usize::from(is_written);
        let missing = visit.sectors & !self.present[way];
        self.present[way] |= visit.sectors;
        self.present[0] |= visit.sectors;
        if missing == 0 {
            return 0;
        }
        let (bytes, moved) = (
            |sectors: u8| u64::from(sectors.count_ones()) * SECTOR,
            sample.streams.entry(Stream { is_written, ..visit.stream }).or_default(),
        );
        if self.moved[way] == 0 && moved.lines.len() < LINES_KEPT {
            moved.lines.push(visit.line);
        }
        moved.first += bytes(missing & !self.moved[way]);
        moved.again += bytes(missing & self.moved[way]);
        self.moved[way] |= missing;
        bytes(missing)
    }
}
