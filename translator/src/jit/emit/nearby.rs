//! Short paths for addresses that follow no known pattern, but turn out to be close together.
//!
//! An index that has been clamped, wrapped or divided mostly still is, and a gather costs twenty loads.

use super::clif::{Clif, MEMORY};
use super::lanes::Chunks;
use super::region::Lowering;
use super::vector::Vector;
use crate::ir::Width;
use crate::jit::mir::{Spot, Store};
use crate::jit::target::Intrinsic;
use crate::state::Row;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};

/// The vectors start at a multiple of this, so lanes a little below the first are in them too.
const WINDOW_ALIGNMENT: u32 = 16;

impl Clif<'_> {
    /// Of a chunk's lanes, the first that is active, or else the last.
    fn first_active(&mut self, mask: Value, lane: Option<Value>, chunk: usize) -> Value {
        let lanes = lane.map_or(mask, |lane| self.b.ins().ushr(mask, lane));
        let (skipped, last) = (chunk * self.lanes, 1 << (self.lanes - 1));
        let lanes = self.b.ins().ushr_imm_u(lanes, skipped as i64);
        let lanes = self.b.ins().bor_imm_u(lanes, last);
        self.b.ins().ctz(lanes)
    }

    /// The word at a lane's place in the host's stack.
    fn word_in_scratch(&mut self, vector: i32, lane: Option<Value>) -> Value {
        let scratch = self.b.ins().stack_addr(I64, self.scratch, vector);
        let place = lane.map_or(scratch, |lane| self.indexed(scratch, lane, 2));
        self.load(I32, place, 0)
    }
}

impl Lowering<'_, '_> {
    /// Words or quads at scattered offsets. If two vectors hold them all, it picks from those.
    pub fn load_nearby(&mut self, chunks: &mut Chunks, spot: Spot, width: Width, chunk: usize) -> Vector {
        let Spot::Scattered { area, offsets, add, .. } = spot else { unreachable!("a fixed spot needs no test") };
        let (ints, bytes) = (self.e.ints(), self.e.vector_bytes() as i64);
        let own = self.word(chunks, offsets, chunk, ints);
        let first = match chunks.mask {
            Some(mask) => {
                let (home, lane) =
                    (self.in_memory(chunks, offsets, chunk), self.e.first_active(mask, chunks.lane, chunk));
                self.e.word_in_scratch(home, Some(lane))
            }
            None => self.e.b.ins().extractlane(own, 0),
        };
        let start = self.e.b.ins().band_imm_u(first, i64::from(WINDOW_ALIGNMENT.wrapping_neg()));
        let spread = self.e.b.ins().splat(ints, start);
        let distances = self.e.b.ins().isub(own, spread);
        let mut reached = distances;
        if width == Width::Quad {
            let to_last_word = self.e.constant(width.bytes() - 4);
            let last_words = self.e.b.ins().iadd(distances, to_last_word);
            reached = self.e.b.ins().bor(distances, last_words);
        }
        let mut outside = self.e.and_with(reached, (-2 * bytes) as u32);
        if chunks.mask.is_some() {
            let active = self.active(chunks, chunk);
            outside = self.e.b.ins().band(outside, active);
        }
        let (length, area_start) = (self.e.area_length(area), self.e.area_start(area));
        let ([far, done], e) = ([(); 2].map(|()| self.e.b.create_block()), &mut *self.e);
        // What is made on one side can't serve later steps.
        let shared_constants = e.shared_constants.take();
        let any_outside = e.b.ins().vany_true(outside);
        e.branch_if(any_outside, far);
        let [start, length] = [start, length].map(|word| e.b.ins().uextend(I64, word));
        let end = e.add(start, i64::from(add) + 2 * bytes);
        let overruns = e.b.ins().icmp(IntCC::UnsignedGreaterThan, end, length);
        e.branch_if(overruns, far);
        let (window, indices) = (e.b.ins().iadd(area_start, start), e.b.ins().ushr_imm_u(distances, 2));
        let [low, high] = [add, add + bytes as i32].map(|offset| e.b.ins().load(ints, MEMORY, window, offset));
        let pick = |word: u8| {
            let skipped = e.constant(word.into());
            let indices = if word == 0 { indices } else { e.b.ins().iadd(indices, skipped) };
            e.intrinsic(Intrinsic::Lookup, &[indices, low, high]).into()
        };
        let picked: Vec<BlockArg> = (0..width.words()).map(pick).collect();
        e.b.ins().jump(done, &picked);

        e.b.switch_to_block(far);
        let was_spelt_out = chunks.spelt_out.contains_key(&(offsets, chunk));
        let gathered = self.load_anywhere(chunks, spot, width, chunk, ints);
        let words = self.e.words_of(gathered);
        let words: Vec<BlockArg> = words.into_iter().map(|word| self.e.as_ints(word).into()).collect();
        self.e.b.ins().jump(done, &words);

        self.e.shared_constants = shared_constants;
        if !was_spelt_out {
            chunks.spelt_out.remove(&(offsets, chunk));
        }
        let results = words.iter().map(|_| self.e.b.append_block_param(done, ints)).collect();
        self.e.b.switch_to_block(done);
        Vector::Words(results)
    }

    /// Stores each chunk's staged words at once if its active lanes are adjacent, or else goes to `otherwise`.
    pub fn store_if_adjacent(
        &mut self,
        store: &Store,
        (start, add): (Value, i32),
        rows: i32,
        mask: Option<Value>,
        otherwise: Block,
    ) {
        let (ints, bytes, size) = (self.e.ints(), self.e.vector_bytes() as i32, store.access.width.bytes());
        let (mut strays, mut firsts) = (Vec::new(), Vec::new());
        for chunk in 0..self.e.chunks() {
            let (home, e) =
                (rows + (store.words().len() * size_of::<Row>()) as i32 + chunk as i32 * bytes, &mut *self.e);
            let lane = mask.map(|mask| e.first_active(mask, None, chunk));
            let (offset, offsets) = (e.word_in_scratch(home, lane), e.b.ins().stack_load(I64, ints, e.scratch, home));
            // In 64 bits, as the chunk may start before the area, with lanes that are inactive.
            let mut first = e.b.ins().uextend(I64, offset);
            if let Some((lane, mask)) = lane.zip(mask) {
                let skipped = e.b.ins().uextend(I64, lane);
                let skipped = e.b.ins().ishl_imm_u(skipped, i64::from(size.ilog2()));
                first = e.b.ins().isub(first, skipped);
                // An idle chunk's offsets were never staged. Storing nothing is slow at a wild address.
                let own = ((1 << e.lanes) - 1) << (chunk * e.lanes);
                let (any, zero) = (e.b.ins().band_imm_u(mask, own), e.b.ins().iconst(I64, 0));
                first = e.b.ins().select(any, first, zero);
            }
            let (low, steps) = (e.b.ins().ireduce(I32, first), e.constants(ints, |lane| lane as u32 * size));
            let (low, starts) = (e.b.ins().splat(ints, low), e.b.ins().isub(offsets, steps));
            let mut stray = e.b.ins().icmp(IntCC::NotEqual, low, starts);
            if let Some(mask) = mask {
                let active = self.expand(None, mask, chunk);
                stray = self.e.b.ins().band(stray, active);
            }
            strays.push(stray);
            firsts.push(first);
        }
        let stray = strays[1..].iter().fold(strays[0], |any, &more| self.e.b.ins().bor(any, more));
        let any_stray = self.e.b.ins().vany_true(stray);
        self.e.branch_if(any_stray, otherwise);
        for (chunk, first) in firsts.into_iter().enumerate() {
            let (scratch, place) =
                (self.e.b.ins().stack_addr(I64, self.e.scratch, 0), self.e.b.ins().iadd(start, first));
            let words = self.staged_words(store, ints, scratch, rows + chunk as i32 * bytes);
            let active = mask.map(|mask| self.expand(None, mask, chunk));
            self.store_adjacent(store.access.width, &words, (place, add), active);
        }
    }
}
