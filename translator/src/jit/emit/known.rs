//! Values that are in the host's registers already, so that straight-line code doesn't load them again.

use super::clif::{Clif, MEMORY};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};

/// A spread mask is used again for this many instructions. Past that, its register is worth more.
const SPREAD_LIFE: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Warp,
    Frame,
    InFrame(usize, Type),
    InWarp(usize),
    Sum(Value, Value),
    Spread(Value),
}

/// What is known in one block. Going to any other forgets it, unless by [`Clif::continue_in`].
#[derive(Clone, Default)]
pub(super) struct Known {
    block: Option<Block>,
    values: Vec<(Key, Value)>,
}

impl Clif<'_> {
    /// What is known here.
    pub(super) fn known(&mut self) -> &mut Known {
        if self.known.block != self.b.current_block() {
            self.known = Known { block: self.b.current_block(), values: Vec::new() };
        }
        &mut self.known
    }

    /// Goes on in a block whose only way in is from where `known` was taken.
    pub(super) fn continue_in(&mut self, block: Block, known: Known) {
        self.b.switch_to_block(block);
        self.known = Known { block: Some(block), ..known };
    }

    fn recall(&mut self, key: Key, fetch: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&(_, value)) = self.known().values.iter().rfind(|known| known.0 == key) {
            return value;
        }
        let value = fetch(self);
        self.known.values.push((key, value));
        value
    }

    /// A mask in every lane, from which each chunk picks its own bits.
    pub(super) fn spread_mask(&mut self, mask: Value) -> Value {
        let (dfg, ints) = (&self.b.func.dfg, self.ints());
        let age = |spread| dfg.num_insts() - dfg.value_def(spread).unwrap_inst().index();
        self.known.values.retain(|&(key, value)| !matches!(key, Key::Spread(_)) || age(value) <= SPREAD_LIFE);
        self.recall(Key::Spread(mask), |this| this.b.ins().splat(ints, mask))
    }

    pub(super) fn warp(&mut self) -> Value {
        self.recall(Key::Warp, |this| this.b.ins().get_pinned_reg(I64))
    }

    /// Nothing that was made from the old warp may be used afterwards.
    pub(super) fn set_warp(&mut self, warp: Value) {
        self.b.ins().set_pinned_reg(warp);
        self.known().values.retain(|(key, _)| matches!(key, Key::Frame | Key::InFrame(..)));
        if !self.target.wide {
            self.known.values.push((Key::Warp, warp));
        }
    }

    pub(super) fn frame(&mut self) -> Value {
        // Our own code generator keeps the parameter in a register.
        if let Some(entry) = self.b.func.layout.entry_block().filter(|_| self.target.wide) {
            return self.b.block_params(entry)[0];
        }
        self.recall(Key::Frame, |this| this.b.ins().stack_load(I64, I64, this.scratch, 0))
    }

    /// A field that doesn't change while the code runs.
    pub(super) fn frame_field(&mut self, kind: Type, offset: usize) -> Value {
        self.recall(Key::InFrame(offset, kind), |this| {
            let frame = this.frame();
            this.b.ins().load(kind, MEMORY.with_readonly(), frame, offset as i32)
        })
    }

    pub(super) fn warp_word(&mut self, offset: usize) -> Value {
        self.recall(Key::InWarp(offset), |this| {
            let warp = this.warp();
            this.load(I32, warp, offset)
        })
    }

    /// An address's low word and its carry come from the same sum.
    pub(super) fn scalar_sum(&mut self, a: Value, b: Value) -> Value {
        self.recall(Key::Sum(a.min(b), a.max(b)), |this| this.b.ins().iadd(a, b))
    }

    /// Every store to a word that [`Clif::warp_word`] reads goes through here.
    pub(super) fn store_warp_word(&mut self, offset: usize, value: Value) {
        let warp = self.warp();
        self.store(value, warp, offset);
        self.known.values.push((Key::InWarp(offset), value));
    }

    pub(super) fn set_warp_word(&mut self, offset: usize, value: u32) {
        let value = self.int(value);
        self.store_warp_word(offset, value);
    }
}
