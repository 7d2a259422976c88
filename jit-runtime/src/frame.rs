//! Where the interpreter keeps an instruction's values, which observers read too.

use std::mem::offset_of;
use warplift_translator::ir::{Pred, Reg};
use warplift_translator::state::{Row, Warp};

/// What a [`Slot`] counts from.
#[derive(Clone, Copy)]
pub(crate) enum Base {
    Warp,
    /// The block's rows for intermediate values.
    Scratch,
    /// The launch's rows, which hold what is the same throughout it.
    Uniforms,
    /// The block's [`crate::view::View`].
    View,
}

/// Where a row is, or a word that holds a mask of lanes or a scalar: a byte offset, with a [`Base`] in its low bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(u32);

impl Slot {
    pub fn new(base: Base, offset: usize) -> Slot {
        Slot(offset as u32 | base as u32)
    }

    pub fn row(base: Base, index: usize) -> Slot {
        Slot::new(base, index * size_of::<Row>())
    }

    pub fn reg(reg: Reg) -> Slot {
        assert!(usize::from(reg.0) < Reg::COUNT);
        Slot::new(Base::Warp, offset_of!(Warp, regs)).after(reg.0.into())
    }

    pub fn pred(pred: Pred) -> Slot {
        assert!(usize::from(pred.0) < Pred::COUNT);
        Slot::new(Base::Warp, offset_of!(Warp, preds) + usize::from(pred.0) * 4)
    }

    /// The slot so many rows on.
    pub fn after(self, rows: usize) -> Slot {
        Slot(self.0 + (rows * size_of::<Row>()) as u32)
    }

    pub fn is_in(self, base: Base) -> bool {
        self.0 & 3 == base as u32
    }
}

/// Where each word of a value is. A boolean has only the first.
pub(crate) type Place = [Slot; 4];

/// Turns slots into pointers, for one warp.
#[derive(Clone, Copy)]
pub(crate) struct Frame([*mut u8; 4]);

impl Frame {
    /// `bases` are in the order of [`Base`].
    #[inline(always)]
    pub fn new(bases: [*mut u8; 4]) -> Frame {
        // Each is moved back by the tag that its slots carry, which saves masking that off.
        Frame(std::array::from_fn(|base| bases[base].wrapping_sub(base)))
    }

    #[inline(always)]
    pub fn row(&self, slot: Slot) -> *mut Row {
        self.0[slot.0 as usize & 3].wrapping_add(slot.0 as usize).cast()
    }

    #[inline(always)]
    pub fn word(&self, slot: Slot) -> *mut u32 {
        self.row(slot).cast()
    }
}
