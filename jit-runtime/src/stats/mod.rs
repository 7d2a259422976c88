//! Counts of what kernels do, by the rules of the emulated card.

mod counter;
mod kind;
mod memory;

pub(crate) use counter::{Counter, Tallies, each_request};
pub use kind::InstructionKind;
pub(crate) use memory::Request;

use crate::Profile;
use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// What one kernel did, over all of its launches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelStatistics {
    /// Its name, demangled.
    pub kernel: String,
    /// How often it was launched.
    pub launches: u64,
    /// One for each size of block and of shared memory that it was launched with.
    pub occupancy: Vec<Occupancy>,
    /// The sum over its instructions.
    pub total: Counts,
    /// Warp instructions of each kind that ran.
    pub kinds: BTreeMap<InstructionKind, u64>,
    /// Its whole listing.
    pub instructions: Vec<InstructionStatistics>,
}

/// One line of a kernel's listing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InstructionStatistics {
    /// Its byte address.
    pub address: u32,
    /// The instruction, as `disasm` prints it.
    pub text: String,
    /// Its file and line, if the module says.
    pub source: Option<String>,
    /// What it did.
    pub counts: Counts,
}

/// What one instruction did, or many.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Times that a warp ran it.
    pub warps: u64,
    /// The lanes that were active then.
    pub threads: u64,
    /// Those of `threads` whose predicate was false.
    pub predicated_off: u64,
    /// Times that a warp came to a conditional or indirect jump, break, return or exit.
    pub branches: u64,
    /// Those of `branches` at which its lanes parted.
    pub divergent_branches: u64,
    /// Each kind of access that was made.
    pub memory: BTreeMap<MemoryAccess, Traffic>,
}

/// What an access does, and where. Atomics count a load and a store that take and free a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum MemoryAccess {
    GlobalLoad,
    GlobalStore,
    GlobalAtomic,
    LocalLoad,
    LocalStore,
    SharedLoad,
    SharedStore,
    SharedAtomic,
    ConstantLoad,
}

impl MemoryAccess {
    /// Words such as "global loads".
    pub fn name(self) -> &'static str {
        match self {
            Self::GlobalLoad => "global loads",
            Self::GlobalStore => "global stores",
            Self::GlobalAtomic => "global atomics",
            Self::LocalLoad => "local loads",
            Self::LocalStore => "local stores",
            Self::SharedLoad => "shared loads",
            Self::SharedStore => "shared stores",
            Self::SharedAtomic => "shared atomics",
            Self::ConstantLoad => "constant loads",
        }
    }
}

/// What accesses of one kind cost. Global and local memory have transactions; shared and constant have conflicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Traffic {
    /// Times that a warp made one.
    pub requests: u64,
    /// Bytes that its lanes asked for.
    pub bytes_requested: u64,
    /// Transactions with memory, after coalescing.
    pub transactions: u64,
    /// Bytes in those transactions.
    pub bytes_moved: u64,
    /// Passes beyond those of a request with no conflict.
    pub conflicts: u64,
    /// The most passes for lanes that could have shared one: the n of an n-way conflict.
    pub ways: u32,
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Traffic) {
        self.requests += other.requests;
        self.bytes_requested += other.bytes_requested;
        self.transactions += other.transactions;
        self.bytes_moved += other.bytes_moved;
        self.conflicts += other.conflicts;
        self.ways = self.ways.max(other.ways);
    }
}

impl AddAssign<&Counts> for Counts {
    fn add_assign(&mut self, other: &Counts) {
        self.warps += other.warps;
        self.threads += other.threads;
        self.predicated_off += other.predicated_off;
        self.branches += other.branches;
        self.divergent_branches += other.divergent_branches;
        for (&access, &traffic) in &other.memory {
            *self.memory.entry(access).or_default() += traffic;
        }
    }
}

/// How much of a multiprocessor a kernel's blocks can fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Occupancy {
    /// Threads in a block.
    pub threads: u32,
    /// Registers for each thread.
    pub registers: u32,
    /// Bytes of shared memory for each block.
    pub shared_bytes: u32,
    /// Blocks that a multiprocessor holds at once.
    pub blocks: u32,
    /// Warps in those blocks.
    pub warps: u32,
    /// The most warps that a multiprocessor can hold.
    pub most_warps: u32,
    /// What leaves no room for another block: `warps`, `blocks`, `registers` or `shared memory`.
    pub limited_by: &'static str,
}

impl Occupancy {
    fn new(card: &Profile, threads: u32, registers: u32, shared_bytes: u32) -> Occupancy {
        let blocks = card.resident_blocks(threads, registers, shared_bytes).max(1);
        let (each, most_warps) = (threads.div_ceil(32), card.threads_per_multiprocessor / 32);
        let limited_by = if (blocks + 1) * each > most_warps {
            "warps"
        } else if blocks == card.blocks_per_multiprocessor {
            "blocks"
        } else if card.resident_blocks(threads, registers, 0) <= blocks {
            "registers"
        } else {
            "shared memory"
        };
        Occupancy { threads, registers, shared_bytes, blocks, warps: blocks * each, most_warps, limited_by }
    }
}
