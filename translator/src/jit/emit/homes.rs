//! Where homes and areas are on the host.

use super::clif::{Clif, MEMORY, TEMPORARIES};
use crate::ir::Special;
use crate::jit::frame::{BANK_BYTES, Extent, Frame, Place};
use crate::jit::mir::{Area, Home};
use crate::jit::shape::base_word;
use crate::state::{Row, Warp};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::mem::offset_of;

const WORD: usize = size_of::<u32>();

/// An offset into one of the three things that generated code can always reach.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Warp(usize),
    Frame(usize),
    Stack(usize),
}

/// Where one of the warp's scalars is in it.
pub(super) fn scalar_offset(word: usize) -> usize {
    offset_of!(Warp, scalars) + word * WORD
}

impl Location {
    pub fn of(home: Home) -> Location {
        match home {
            Home::Var(var) => Location::Warp(match var.pred() {
                Some(pred) => offset_of!(Warp, preds) + pred * WORD,
                None => offset_of!(Warp, regs) + var.index() * size_of::<Row>(),
            }),
            Home::Base(var, group) => Location::Warp(scalar_offset(base_word(var, group.into()))),
            Home::ThreadIndex { axis, lane } => Location::Warp(
                offset_of!(Warp, thread_index) + usize::from(axis) * size_of::<Row>() + usize::from(lane) * WORD,
            ),
            Home::Mask => Location::Warp(offset_of!(Warp, mask)),
            Home::Fuel => Location::Warp(offset_of!(Warp, fuel)),
            Home::WarpIndex => Location::Warp(offset_of!(Warp, index)),
            Home::Tally(which) => Location::Warp(offset_of!(Warp, tally) + usize::from(which) * WORD),
            Home::Place(special) => Location::Frame(offset_of!(Frame, place) + place_field(special)),
            Home::GlobalLow => Location::Frame(offset_of!(Frame, global) + offset_of!(Extent, low)),
            Home::GlobalHigh => Location::Frame(offset_of!(Frame, global) + offset_of!(Extent, high)),
            Home::Temporary(offset) => Location::Stack(TEMPORARIES + offset as usize),
        }
    }

    pub fn offset(self) -> usize {
        let (Location::Warp(offset) | Location::Frame(offset) | Location::Stack(offset)) = self;
        offset
    }
}

fn place_field(special: Special) -> usize {
    match special {
        Special::BlockIndex(axis) => offset_of!(Place, block_index) + WORD * usize::from(axis),
        Special::GridSize(axis) => offset_of!(Place, grid_size) + WORD * usize::from(axis),
        Special::Multiprocessor => offset_of!(Place, multiprocessor),
        Special::Multiprocessors => offset_of!(Place, multiprocessors),
        Special::Grid => offset_of!(Place, grid),
        Special::SharedSize => offset_of!(Place, shared_size),
        Special::StackLimit => offset_of!(Place, stack_limit),
        Special::Lane | Special::Warp | Special::ThreadIndex(_) | Special::BlockSize(_) => {
            unreachable!("it is the warp's own")
        }
    }
}

/// Where an area's [`Extent`] is in the frame.
fn extent(area: Area) -> Option<usize> {
    match area {
        Area::Global => Some(offset_of!(Frame, global)),
        Area::Shared => Some(offset_of!(Frame, shared)),
        Area::Local => Some(offset_of!(Frame, local)),
        Area::Constant(_) => None,
    }
}

impl Clif<'_> {
    pub fn home_word(&mut self, home: Home) -> Value {
        match Location::of(home) {
            Location::Warp(offset) => self.warp_word(offset),
            Location::Frame(offset) => self.frame_field(I32, offset),
            Location::Stack(offset) => self.b.ins().stack_load(I64, I32, self.scratch, offset as i32),
        }
    }

    pub fn set_home_word(&mut self, home: Home, value: Value) {
        match Location::of(home) {
            Location::Warp(offset) => self.store_warp_word(offset, value),
            Location::Frame(_) => unreachable!("nothing in the frame is an output"),
            Location::Stack(offset) => _ = self.b.ins().stack_store(I64, value, self.scratch, offset as i32),
        }
    }

    /// The host address of an area's first byte.
    pub fn area_start(&mut self, area: Area) -> Value {
        let offset = match (area, extent(area)) {
            (Area::Constant(bank), _) => offset_of!(Frame, banks) + usize::from(bank % 32) * size_of::<usize>(),
            (_, extent) => extent.unwrap_or(0) + offset_of!(Extent, host),
        };
        let start = self.frame_field(I64, offset);
        if area != Area::Local {
            return start;
        }
        let warp = self.warp();
        let index = self.b.ins().uload32(MEMORY, warp, offset_of!(Warp, index) as i32);
        let stride = self.frame_field(I64, offset_of!(Frame, local_stride));
        let skipped = self.b.ins().imul(index, stride);
        self.b.ins().iadd(start, skipped)
    }

    /// An area's size in bytes.
    pub fn area_length(&mut self, area: Area) -> Value {
        match extent(area) {
            Some(extent) => self.frame_field(I32, extent + offset_of!(Extent, len)),
            None => self.int(BANK_BYTES),
        }
    }
}
