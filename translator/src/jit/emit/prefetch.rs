//! Prefetching global memory for the warps to come.
//!
//! A warp's bookkeeping fills the host's window of instructions, so its loads overlap little with the next warp's.

use super::clif::{Clif, LAST_ADDRESSES};
use crate::ir::LANES;
use crate::jit::target::{Intrinsic, PREFETCH_MARK};
use cranelift_codegen::ir::types::{I32, I64};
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

/// How many rounds of a loop to run ahead.
const ROUNDS_AHEAD: u32 = 8;

fn is_stream(bytes: &Range<i64>) -> bool {
    (LINE / 2..=WIDEST).contains(&(bytes.end - bytes.start))
}

impl Clif<'_> {
    /// Asks for what will be read after these stretches of bytes past `host`.
    pub(super) fn prefetch_beyond(&mut self, host: Value, stretches: impl Iterator<Item = Range<i64>>) {
        let stretches: Vec<_> = stretches.filter(is_stream).collect();
        if stretches.is_empty() || !self.can_prefetch() {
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
        lines.into_iter().take(MOST_LINES).for_each(|line| self.prefetch(host, line * LINE));
    }

    /// Asks for what a loop will read a few rounds on, if `host` goes on moving as it just has. The host's own
    /// prefetching doesn't cross pages, as a loop that strides over the grid does in each round.
    pub(super) fn prefetch_along_stride(&mut self, host: Value, stretches: &[Range<i64>]) {
        let stretches: Vec<_> = stretches.iter().filter(|bytes| is_stream(bytes)).collect();
        if stretches.is_empty() || !self.can_prefetch() {
            return;
        }
        let slot = (LAST_ADDRESSES.start + 8 * (self.streams % (LAST_ADDRESSES.len() / 8))) as i32;
        self.streams += 1;
        let last = self.b.ins().stack_load(I64, I64, self.scratch, slot);
        let stride = self.b.ins().isub(host, last);
        self.b.ins().stack_store(I64, host, self.scratch, slot);
        let ahead = self.indexed(host, stride, ROUNDS_AHEAD.ilog2().into());
        for bytes in stretches {
            bytes.clone().step_by(LINE as usize).for_each(|offset| self.prefetch(ahead, offset));
        }
    }

    fn can_prefetch(&self) -> bool {
        self.target.wide || cfg!(target_arch = "x86_64")
    }

    fn prefetch(&mut self, base: Value, offset: i64) {
        let address = self.add(base, offset);
        if self.target.wide {
            self.effect(Intrinsic::Prefetch, &[address]);
        } else {
            self.b.ins().uload8(I32, MemFlagsData::new().with_trap_code(Some(PREFETCH_MARK)), address, 0);
        }
    }
}
