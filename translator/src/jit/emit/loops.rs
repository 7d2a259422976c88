//! Loops within a region, over lanes or chunks of them.

use super::clif::Clif;
use super::region::Lowering;
use crate::ir::LANES;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};

/// A loop that has been entered. It carries a counter round, and some other values.
pub(super) struct Loop {
    top: Block,
    done: Block,
    /// The counter, then the others.
    pub values: Vec<Value>,
}

fn arguments(counter: Value, rest: &[Value]) -> Vec<BlockArg> {
    [counter].iter().chain(rest).map(|&value| value.into()).collect()
}

impl Clif<'_> {
    pub(super) fn open_loop(&mut self, counter: Value, first: &[Value], cold: bool) -> Loop {
        let [top, done] = [(); 2].map(|()| if cold { self.cold_block() } else { self.b.create_block() });
        for &value in [counter].iter().chain(first) {
            self.b.append_block_param(top, self.b.func.dfg.value_type(value));
        }
        self.b.ins().jump(top, &arguments(counter, first));
        self.b.switch_to_block(top);
        Loop { top, done, values: self.b.block_params(top).to_vec() }
    }

    pub(super) fn close_loop(&mut self, looped: Loop, again: Value, counter: Value, carried: &[Value]) {
        self.b.ins().brif(again, looped.top, &arguments(counter, carried), looped.done, &[]);
        self.b.switch_to_block(looped.done);
    }

    /// The first lane of each strip, of so many chunks, that has any of some lanes.
    pub(super) fn active_strips(&mut self, lanes: Value, chunks: usize) -> Value {
        let size = self.lanes * chunks;
        let firsts = self.patterns.present() / (u32::MAX >> (LANES - size));
        // Adding all ones to a strip's lower lanes carries into its last if it has any.
        let lower = i64::from(self.patterns.present() & !(firsts << (size - 1)));
        let own = self.b.ins().band_imm_u(lanes, lower);
        let carried = self.b.ins().iadd_imm_s(own, lower);
        let any = self.b.ins().bor(carried, lanes);
        let any = self.b.ins().ushr_imm_u(any, size as i64 - 1);
        self.b.ins().band_imm_u(any, i64::from(firsts))
    }

    /// Starts a loop over the positions of the bits of a word that isn't zero.
    pub(super) fn open_bits(&mut self, bits: Value, first: &[Value], cold: bool) -> (Loop, Value) {
        let bits = self.b.ins().uextend(I64, bits);
        let looped = self.open_loop(bits, first, cold);
        let position = self.b.ins().ctz(looped.values[0]);
        (looped, position)
    }

    pub(super) fn close_bits(&mut self, looped: Loop, carried: &[Value]) {
        let one = self.b.ins().iconst(I64, 1);
        let below = self.b.ins().isub(looped.values[0], one);
        let left = self.b.ins().band(below, looped.values[0]);
        // Given a test for zero, Cranelift would work `left` out twice.
        let again = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, left, 0);
        self.close_loop(looped, again, left, carried);
    }
}

impl Lowering<'_, '_> {
    /// Loops over the first lanes of the strips that have any of `active`, or else of all.
    pub fn for_each_strip(
        &mut self,
        chunks: usize,
        active: Option<Value>,
        first: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) {
        match active.map(|lanes| self.e.active_strips(lanes, chunks)) {
            Some(firsts) => self.for_each_bit(firsts, first, body),
            None => self.for_each_lane(self.e.lanes * chunks, first, body),
        }
    }

    /// Loops over every `stride`th lane, carrying some values round.
    pub fn for_each_lane(
        &mut self,
        stride: usize,
        first: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) {
        let start = self.e.b.ins().iconst(I64, 0);
        let looped = self.e.open_loop(start, first, false);
        let carried = body(self, looped.values[0], &looped.values[1..]);
        let next = self.e.add(looped.values[0], stride as i64);
        let again = self.e.b.ins().icmp_imm_u(IntCC::NotEqual, next, self.e.patterns.lanes as i64);
        self.e.close_loop(looped, again, next, &carried);
    }

    /// Loops over the positions of the bits of a word that isn't zero, carrying some values round.
    pub fn for_each_bit(
        &mut self,
        bits: Value,
        first: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) {
        let (looped, position) = self.e.open_bits(bits, first, false);
        let carried = body(self, position, &looped.values[1..]);
        self.e.close_bits(looped, &carried);
    }
}
