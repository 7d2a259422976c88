//! Memory accesses a lane at a time, which serves every case and is what reports faults.

use crate::FaultKind;
use crate::frame::{Base, Frame, Place, Slot};
use crate::lanes::each_lane;
use crate::memory::atomic::{self, read_word, write_word};
use crate::state::{BlockState, Failure, Outcome, describe_access};
use crate::view::{Spot, Thread, effective_address};
use std::mem::offset_of;
use warplift_translator::ir::{Access, AtomicOp, LANES, Space, Width};
use warplift_translator::state::Warp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Load,
    Store,
    Atomic(AtomicOp),
    LoadLock,
    StoreUnlock,
}

impl Action {
    fn verb(self) -> &'static str {
        match self {
            Action::Load | Action::LoadLock => "read",
            Action::Store | Action::StoreUnlock => "write",
            Action::Atomic(_) => "atomic update",
        }
    }
}

/// Runs a transfer in some lanes, of which there is at least one. The frame must be for the transfer's code.
pub(super) type TransferFn = unsafe fn(&Transfer, &mut BlockState, &Frame, u32) -> Outcome;

/// An access, lowered.
pub(super) struct Transfer {
    pub code: TransferFn,
    pub action: Action,
    pub space: Space,
    pub width: Width,
    pub low: Slot,
    pub high: Option<Slot>,
    pub offset: i32,
    /// The address, if it is the same every time.
    pub fixed: Option<u32>,
    /// The words to store or, for an atomic, its operand and then its new value, two words each.
    pub data: Place,
    pub out: Slot,
}

impl Transfer {
    pub fn new(
        action: Action,
        access: &Access,
        (low, high): (Slot, Option<Slot>),
        fixed: Option<u32>,
        data: Place,
        out: Slot,
    ) -> Transfer {
        let Access { space, width, offset, .. } = *access;
        Transfer { code: by_lanes, action, space, width, low, high, offset, fixed, data, out }
    }

    /// # Safety
    /// The frame must be for this transfer's code.
    unsafe fn address(&self, frame: &Frame, lane: usize) -> u64 {
        // SAFETY: the slots are rows of the frame.
        let word = |slot| unsafe { (*frame.row(slot)).0[lane] };
        effective_address(word(self.low), self.high.map(word), self.offset)
    }
}

/// The number of the frame's warp.
#[inline(always)]
pub(super) fn warp_index(frame: &Frame) -> u32 {
    // SAFETY: a frame always holds a warp.
    unsafe { *frame.word(Slot::new(Base::Warp, offset_of!(Warp, index))) }
}

/// A [`TransferFn`] for any transfer. No lane moves anything unless all of them can.
#[inline(never)]
pub(super) unsafe fn by_lanes(transfer: &Transfer, state: &mut BlockState, frame: &Frame, lanes: u32) -> Outcome {
    let Transfer { action, space, width, .. } = *transfer;
    let mut spots = [None; LANES];
    for lane in each_lane(lanes) {
        // SAFETY: the frame is for this transfer.
        let address = unsafe { transfer.address(frame, lane) } & state.view.address_mask(width);
        let spot = state.locate(Thread { warp: warp_index(frame), lane }, space, address, width.bytes());
        let allowed = spot.filter(|spot| match spot.space {
            Space::Constant(_) => action == Action::Load,
            Space::Local => matches!(action, Action::Load | Action::Store),
            _ => true,
        });
        spots[lane] =
            Some(allowed.ok_or_else(|| state.context.stray(lane, action.verb(), space, address, width.bytes()))?);
        if !address.is_multiple_of(width.bytes().into()) {
            let access = describe_access(action.verb(), space, address, width.bytes());
            let message = format!("{access}, which is not a multiple of its size");
            return Err(Failure::new(FaultKind::Misaligned, lane, message));
        }
    }
    for (lane, spot) in spots.into_iter().enumerate().filter_map(|(lane, spot)| Some((lane, spot?))) {
        // SAFETY: the spot was checked for this width, and the frame is for this transfer.
        unsafe { move_lane(transfer, state, frame, lane, spot) };
    }
    Ok(())
}

/// # Safety
/// `spot` must be valid and aligned for the transfer's width, and the frame must be for its code.
unsafe fn move_lane(transfer: &Transfer, state: &mut BlockState, frame: &Frame, lane: usize, spot: Spot) {
    let (width, words) = (transfer.width, usize::from(transfer.width.words()));
    // SAFETY: the caller's promise. A lock's result has four rows.
    unsafe {
        let out = |word: usize| frame.word(transfer.out.after(word)).add(lane);
        // A thread's local words aren't side by side, and no other thread sees them.
        let is_local = spot.space == Space::Local;
        let load = || match is_local {
            true => (0..words).for_each(|word| *out(word) = read_word(spot.word(word), width)),
            false => (0..words).zip(atomic::read(spot.host, width)).for_each(|(word, value)| *out(word) = value),
        };
        let data = |word: usize| *frame.word(transfer.data[word]).add(lane);
        let store = || match is_local {
            true => (0..words).for_each(|word| write_word(spot.word(word), width, data(word))),
            false => atomic::write(spot.host, width, std::array::from_fn(|word| data(word.min(words - 1)))),
        };
        match transfer.action {
            Action::Load => load(),
            Action::Store => store(),
            Action::Atomic(op) => update_lane(transfer, op, frame, lane, spot.host, spot.space),
            Action::LoadLock => {
                let won = state.lock(spot.space, spot.address);
                load();
                *out(words.min(3)) = won.into();
            }
            Action::StoreUnlock => {
                store();
                state.unlock(spot.space, spot.address);
            }
        }
    }
}

/// Does one lane's update, and writes the old value to the transfer's result.
///
/// # Safety
/// `host` must be valid and aligned for the transfer's width, and the frame must be for its code.
#[inline(always)]
pub(super) unsafe fn update_lane(
    transfer: &Transfer,
    op: AtomicOp,
    frame: &Frame,
    lane: usize,
    host: *mut u8,
    space: Space,
) {
    // SAFETY: the caller's promise. Only a double's operands have second words.
    unsafe {
        let data = |word: usize| *frame.word(transfer.data[word]).add(lane);
        let out = |word: usize| frame.word(transfer.out.after(word)).add(lane);
        match transfer.width {
            Width::Double => {
                let pair = |word| u64::from(data(word + 1)) << 32 | u64::from(data(word));
                let old = atomic::update_pair(host.cast(), op, pair(0), pair(2));
                (*out(0), *out(1)) = (old as u32, (old >> 32) as u32);
            }
            Width::Word if space == Space::Shared => {
                // A block is only ever on one host thread.
                let old = host.cast::<u32>().read();
                host.cast::<u32>().write(atomic::combine(op, old.into(), data(0).into(), data(2).into(), 32) as u32);
                *out(0) = old;
            }
            Width::Word => *out(0) = atomic::update_word(host.cast(), op, data(0), data(2)),
            width => unreachable!("no atomic has the width {width:?}"),
        }
    }
}
