//! What the sampled blocks of a launch did.

use ahash::AHashMap;
use std::ops::AddAssign;

/// What one step did, summed over the sampled blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub warps: u64,
    /// Passes through the load and store unit that an access can't do without.
    pub passes: u64,
    /// More passes: for bank conflicts, for further lines of a cache, and for lanes that wait their turn at a lock.
    pub conflicts: u64,
    pub scattered: u64,
    pub retries: u64,
    /// Passes through the texture unit, one for each word of a texel.
    pub textures: u64,
    /// Bytes that missed the texture cache.
    pub fetched_bytes: u64,
    /// Time at the second-level cache, in sectors.
    pub sectors: u64,
    pub dram_bytes: u64,
    /// Global atomic updates that had to follow one another.
    pub contended: u64,
    /// Clocks that a warp waited for its result.
    pub waits: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        self.warps += other.warps;
        self.passes += other.passes;
        self.conflicts += other.conflicts;
        self.scattered += other.scattered;
        self.retries += other.retries;
        self.textures += other.textures;
        self.fetched_bytes += other.fetched_bytes;
        self.sectors += other.sectors;
        self.dram_bytes += other.dram_bytes;
        self.contended += other.contended;
        self.waits += other.waits;
    }
}

/// One allocation's bytes, on their way from memory or to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Stream {
    pub address: u64,
    pub size: u64,
    pub is_written: bool,
}

impl Stream {
    /// Stands for local memory, whose size depends on how many blocks are resident.
    pub const LOCAL: Stream = Stream { address: 0, size: 0, is_written: false };
}

/// What a block would move of a stream if no other block shared the caches with it.
#[derive(Clone, Debug, Default)]
pub(super) struct Moved {
    /// Bytes that it moved for the first time, and again after they had left the cache.
    pub first: u64,
    pub again: u64,
    /// The first few of its lines, in order.
    pub lines: Vec<u64>,
}

/// The bytes of an image that missed a block's texture cache.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fetched {
    pub all: u64,
    pub scattered: u64,
}

/// One sampled block.
#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    pub number: u64,
    pub instructions: u64,
    /// Shader clocks that it would take with a multiprocessor's units always free.
    pub latency: u64,
    pub streams: AHashMap<Stream, Moved>,
    pub images: AHashMap<Stream, Fetched>,
    /// On Tesla, what each memory partition moved, in 32nds of a byte.
    pub partitions: [u64; 8],
    /// Atomic updates that had to follow one another, for each line.
    pub contended: AHashMap<u64, u64>,
}
