//! Prefetching global memory for the warps to come.
//!
//! A warp's bookkeeping fills the host's window of instructions, so its loads overlap little with the next warp's.

use super::clif::Clif;
use crate::ir::LANES;
use crate::jit::target::{Intrinsic, PREFETCH_MARK};
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

const LINE: i64 = 64;
/// Warps whose lanes span more than this don't read in a stream.
const WIDEST: i64 = 8 * LINE;
/// How many such spans to run ahead.
const AHEAD: i64 = 2;
/// The same, where blocks cover memory in order.
const FAR_AHEAD: RangeInclusive<i64> = 16..=64;
/// The most lines to ask for from one address.
const MOST_LINES: usize = 16;

impl Clif<'_> {
    /// Asks for what will be read after these stretches of bytes past `host`.
    pub(super) fn prefetch_beyond(&mut self, host: Value, stretches: impl Iterator<Item = Range<i64>>) {
        let stretches: Vec<_> =
            stretches.filter(|bytes| (LINE / 2..=WIDEST).contains(&(bytes.end - bytes.start))).collect();
        if stretches.is_empty() || !(self.target.wide || cfg!(target_arch = "x86_64")) {
            return;
        }
        // Later warps mostly read what follows. Blocks of one row cover memory in order, so they can look further,
        // unless a loop would push the lines out of the cache before then.
        let spans = match self.block {
            [threads, 1, 1] if !self.looping => (i64::from(threads) / LANES as i64 * stretches.len() as i64 * 2)
                .clamp(*FAR_AHEAD.start(), *FAR_AHEAD.end()),
            _ => AHEAD,
        };
        let mut lines = BTreeSet::new();
        for bytes in stretches {
            let count = ((bytes.end - bytes.start) / LINE).max(1);
            lines.extend((0..count).map(|line| (bytes.start + LINE / 2) / LINE + spans * count + line));
        }
        for line in lines.into_iter().take(MOST_LINES) {
            let address = self.add(host, line * LINE);
            if self.target.wide {
                self.effect(Intrinsic::Prefetch, &[address]);
            } else {
                self.b.ins().uload8(I32, MemFlagsData::new().with_trap_code(Some(PREFETCH_MARK)), address, 0);
            }
        }
    }
}
