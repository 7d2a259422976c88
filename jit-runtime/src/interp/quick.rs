//! Accesses whose lanes all fall in one region, checked for the whole warp at once. The rest go to [`by_lanes`].

use super::access::{Action, Transfer, TransferFn, by_lanes, update_lane, warp_index};
use crate::frame::Frame;
use crate::lanes::{blend, each_lane, lane_mask};
use crate::memory::Extent;
use crate::memory::atomic::{self, read_pair, read_word, write_pair, write_word};
use crate::state::{BlockState, Outcome};
use crate::view::{View, effective_address, interleaved};
use warplift_translator::eval::Host;
use warplift_translator::ir::{LANES, Sign, Space, Width};
use warplift_translator::state::Row;

/// Lanes that are tested together for being contiguous or uniform. Rows of narrow blocks still are, in such groups.
const GROUP: usize = 8;
const HALF: usize = LANES / 2;

/// No global or generic region is this close to a multiple of 4 GiB, so a smaller offset can't wrap a wide address into one.
const OFFSET_LIMIT: u32 = 1 << 23;

/// The widths, for use as a constant parameter.
const WIDTHS: [Width; 7] = [
    Width::Byte(Sign::Unsigned),
    Width::Byte(Sign::Signed),
    Width::Half(Sign::Unsigned),
    Width::Half(Sign::Signed),
    Width::Word,
    Width::Double,
    Width::Quad,
];

/// A quick way to run a transfer, if there is one.
pub(super) fn choose(transfer: &Transfer) -> Option<TransferFn> {
    macro_rules! versions {
        ($function:ident) => { versions!($function: 0 1 2 3 4 5 6) };
        ($function:ident: $($width:literal)*) => {{
            #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
            unsafe fn avx2<const W: usize>(it: &Transfer, state: &mut BlockState, frame: &Frame, lanes: u32) -> Outcome {
                // SAFETY: the same contract.
                unsafe { $function::<W>(it, state, frame, lanes) }
            }
            let avx2 = [$(avx2::<$width> as TransferFn),*];
            if Host::detect().has_avx2() { avx2 } else { [$($function::<$width> as TransferFn),*] }
        }};
    }
    let width = WIDTHS.iter().position(|&width| width == transfer.width)?;
    match (transfer.action, transfer.space) {
        _ if transfer.offset.unsigned_abs() >= OFFSET_LIMIT => None,
        (Action::Load, Space::Shared) if transfer.fixed.is_some() => Some(versions!(load_fixed)[width]),
        (Action::Load, _) => Some(versions!(load)[width]),
        (_, Space::Constant(_)) | (Action::LoadLock | Action::StoreUnlock, _) => None,
        (Action::Store, _) => Some(versions!(store)[width]),
        (Action::Atomic(_), _) => versions!(update: 4 5).get(width.checked_sub(4)?).copied(),
    }
}

/// Where every executing lane of an access is.
struct Located {
    host: *mut u8,
    space: Space,
    /// From `host`, each aligned and in bounds. Idle lanes repeat the first executing one.
    offsets: Row,
}

/// The mapped memory round an address, cut down to what the sums in [`locate`] are right for: it is aligned for every
/// width, and [`OFFSET_LIMIT`] from any multiple of 4 GiB.
#[inline(never)]
fn other_region(state: &BlockState, address: u64) -> Option<Extent> {
    let whole = state.context.memory.other_extents().find(|extent| extent.locate(address, 1).is_some())?;
    let (segment, margin) = (address >> 32 << 32, u64::from(OFFSET_LIMIT));
    let start = whole.start.next_multiple_of(16).max(segment + margin);
    let length = (whole.start + whole.length).min(segment + u64::from(u32::MAX) - margin).checked_sub(start)?;
    Some(Extent { start, length, host: whole.locate(start, length)? })
}

/// # Safety
/// The frame must be for the transfer's code, and `lanes` must not be empty.
#[inline(always)]
unsafe fn locate(transfer: &Transfer, state: &BlockState, frame: &Frame, lanes: u32, bytes: u32) -> Option<Located> {
    // SAFETY: the slots are rows of the frame.
    let (low, high) = unsafe { (&*frame.row(transfer.low), transfer.high.map(|slot| &*frame.row(slot))) };
    let lane = lanes.trailing_zeros() as usize % LANES;
    let first = low.0[lane];
    let address = effective_address(first, high.map(|high| high.0[lane]), transfer.offset);
    let (space, mut region) = state.view.region(warp_index(frame), transfer.space, address);
    if space == Space::Global && address.wrapping_sub(region.start) >= region.length {
        region = other_region(state, address)?;
    }
    let (host, start, length) = (region.host, region.start, region.length as u32);
    let (bias, segment) = ((transfer.offset as u32).wrapping_sub(start as u32), (start >> 32) as u32);
    let mut offsets = if lanes == u32::MAX { *low } else { blend(&Row([first; LANES]), low, lanes) };
    let (last, mut wrong) = (length.checked_sub(bytes)?, if high.is_none() { segment } else { 0 });
    for offset in &mut offsets.0 {
        *offset = offset.wrapping_add(bias);
        wrong |= *offset & (bytes - 1) | (*offset).max(last) ^ last;
    }
    if let Some(high) = high {
        for lane in 0..LANES {
            wrong |= (high.0[lane] ^ segment) & lane_mask(lanes, lane);
        }
    }
    (wrong == 0).then_some(Located { host, space, offsets })
}

/// Whether offsets go up by `stride` from lane to lane.
#[inline(always)]
fn has_stride<const N: usize>(offsets: &[u32; N], stride: u32) -> bool {
    let mut wrong = 0;
    for lane in 0..N {
        wrong |= offsets[lane] ^ offsets[0].wrapping_add(lane as u32 * stride);
    }
    wrong == 0
}

/// Where each half of a whole warp's values is, if they are words in a row or all in one place: the commonest by far.
///
/// # Safety
/// The frame must be for the transfer's code.
#[inline(always)]
unsafe fn halves(transfer: &Transfer, view: &View, frame: &Frame, bytes: u32) -> Option<([*mut u32; 2], bool)> {
    // SAFETY: the slots are rows of the frame.
    let (low, high) = unsafe { (&(*frame.row(transfer.low)).0, transfer.high.map(|slot| &*frame.row(slot))) };
    let (space, Extent { start, length, host }) =
        view.region(warp_index(frame), transfer.space, low[0].wrapping_add_signed(transfer.offset).into());
    let (bias, segment) = ((transfer.offset as u32).wrapping_sub(start as u32), (start >> 32) as u32);
    let (firsts, in_a_row) = ([low[0], low[HALF]], bytes == 4 && low[0] != low[1]);
    let (step, mut wrong) = (if in_a_row { 4 } else { 0 }, if high.is_none() { segment } else { 0 });
    for (half, first) in low.as_chunks::<HALF>().0.iter().zip(firsts) {
        for (lane, address) in half.iter().enumerate() {
            wrong |= address ^ first.wrapping_add((lane as u32 * 4) & u32::from(in_a_row).wrapping_neg());
        }
    }
    if let Some(high) = high {
        for word in &high.0 {
            wrong |= word ^ segment;
        }
    }
    let (offsets, last) =
        (firsts.map(|first| first.wrapping_add(bias)), (length as u32).checked_sub(bytes + step * (HALF as u32 - 1))?);
    let fits = offsets[0].max(offsets[1]) <= last && (offsets[0] | offsets[1]) % bytes == 0;
    let places = offsets.map(|offset| host.wrapping_add(offset as usize).cast());
    (wrong == 0 && fits && space != Space::Local).then_some((places, in_a_row))
}

/// Asks for what later warps are likely to read.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch_beyond(places: [*mut u32; 2]) {
    #[cfg(target_arch = "x86_64")]
    for place in places {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(place.wrapping_add(2 * LANES).cast()) };
    }
}

#[inline(always)]
unsafe fn load<const W: usize>(transfer: &Transfer, state: &mut BlockState, frame: &Frame, lanes: u32) -> Outcome {
    let (width, bytes) = (WIDTHS[W], WIDTHS[W].bytes() as usize);
    // SAFETY: the frame is for this transfer, and `locate` checked every offset for the width. Idle lanes get a copy
    // of an executing lane's address, and their results are never looked at.
    unsafe {
        if bytes >= 4
            && lanes == u32::MAX
            && let Some((places, in_a_row)) = halves(transfer, &state.view, frame, bytes as u32)
        {
            for (half, place) in places.into_iter().enumerate() {
                let out = |word| frame.row(transfer.out.after(word)).cast::<[u32; HALF]>().add(half);
                if in_a_row {
                    *out(0) = place.cast::<[u32; HALF]>().read_unaligned();
                } else {
                    let words = (0..width.words().into()).zip(atomic::read(place.cast(), width));
                    words.for_each(|(word, value)| *out(word) = [value; HALF]);
                }
            }
            prefetch_beyond(places);
            return Ok(());
        }
        let Some(Located { host, space, offsets }) = locate(transfer, state, frame, lanes, bytes as u32) else {
            return by_lanes(transfer, state, frame, lanes);
        };
        if bytes >= 8 && space == Space::Global {
            for word in (0..usize::from(width.words())).step_by(2) {
                let mut pairs = [[0; 2]; LANES];
                for (pair, offset) in pairs.iter_mut().zip(offsets.0) {
                    *pair = read_pair(host.add(offset as usize + word * 4));
                }
                *frame.row(transfer.out.after(word)) = Row(std::array::from_fn(|lane| pairs[lane][0]));
                *frame.row(transfer.out.after(word + 1)) = Row(std::array::from_fn(|lane| pairs[lane][1]));
            }
            return Ok(());
        }
        for word in 0..usize::from(width.words()) {
            let out = &mut (*frame.row(transfer.out.after(word))).0;
            let read = |offset: usize| read_word(host.add(offset), width);
            if space == Space::Local {
                let row = word * size_of::<Row>();
                *out = match has_stride(&offsets.0, 0) {
                    true => std::array::from_fn(|lane| read(interleaved(offsets.0[0], 0) + row + lane * 4)),
                    false => std::array::from_fn(|lane| read(interleaved(offsets.0[lane], lane) + row)),
                };
                continue;
            }
            for (out, offsets) in out.as_chunks_mut::<GROUP>().0.iter_mut().zip(offsets.0.as_chunks::<GROUP>().0) {
                let first = offsets[0] as usize + word * 4;
                if has_stride(offsets, bytes as u32) {
                    *out = std::array::from_fn(|lane| read(first + lane * bytes));
                } else if has_stride(offsets, 0) {
                    *out = [read(first); GROUP];
                } else {
                    *out = std::array::from_fn(|lane| read(offsets[lane] as usize + word * 4));
                }
            }
        }
    }
    Ok(())
}

/// A load from one place in shared memory, which is where Tesla keeps parameters.
#[inline(always)]
unsafe fn load_fixed<const W: usize>(
    transfer: &Transfer,
    state: &mut BlockState,
    frame: &Frame,
    lanes: u32,
) -> Outcome {
    let (width, view) = (WIDTHS[W], &state.view);
    let fits = |address: &u32| address.is_multiple_of(width.bytes()) && *address < view.shared_length;
    // SAFETY: the frame is for this transfer. Shared memory's length is a multiple of every width.
    unsafe {
        let Some(address) = transfer.fixed.filter(fits) else { return by_lanes(transfer, state, frame, lanes) };
        for word in 0..usize::from(width.words()) {
            let value = read_word(view.shared.add(address as usize + word * 4), width);
            *frame.row(transfer.out.after(word)) = Row([value; LANES]);
        }
    }
    Ok(())
}

#[inline(always)]
unsafe fn store<const W: usize>(transfer: &Transfer, state: &mut BlockState, frame: &Frame, lanes: u32) -> Outcome {
    let (width, bytes) = (WIDTHS[W], WIDTHS[W].bytes() as usize);
    // SAFETY: the frame is for this transfer, and `halves` or `locate` checked every offset for the width.
    unsafe {
        if width == Width::Word
            && lanes == u32::MAX
            && let Some((places, true)) = halves(transfer, &state.view, frame, 4)
        {
            let data = (*frame.row(transfer.data[0])).0.as_chunks::<HALF>().0;
            places.iter().zip(data).for_each(|(place, &words)| place.cast::<[u32; HALF]>().write_unaligned(words));
            prefetch_beyond(places);
            return Ok(());
        }
        let Some(Located { host, space, offsets }) = locate(transfer, state, frame, lanes, bytes as u32) else {
            return by_lanes(transfer, state, frame, lanes);
        };
        if bytes >= 8 && space == Space::Global {
            for word in (0..usize::from(width.words())).step_by(2) {
                let (low, high) = (&*frame.row(transfer.data[word]), &*frame.row(transfer.data[word + 1]));
                for lane in each_lane(lanes) {
                    write_pair(host.add(offsets.0[lane] as usize + word * 4), [low.0[lane], high.0[lane]]);
                }
            }
            return Ok(());
        }
        for word in 0..usize::from(width.words()) {
            let data = &*frame.row(transfer.data[word]);
            let write = |offset: usize, value: u32| write_word(host.add(offset), width, value);
            if space == Space::Local {
                let at = |lane: usize| interleaved(offsets.0[lane], lane) + word * size_of::<Row>();
                if bytes >= 4 && has_stride(&offsets.0, 0) {
                    // No other warp has this row, so rewriting the idle lanes loses nothing.
                    let row = host.add(at(0)).cast::<Row>();
                    *row = blend(&*row, data, lanes);
                } else {
                    each_lane(lanes).for_each(|lane| write(at(lane), data.0[lane]));
                }
                continue;
            }
            for (group, offsets) in offsets.0.as_chunks::<GROUP>().0.iter().enumerate() {
                let (data, executing) = (data.0.as_chunks::<GROUP>().0[group], (lanes >> (group * GROUP)) as u8);
                if executing != u8::MAX {
                    let lanes = each_lane(executing.into()).map(|lane| lane % GROUP);
                    lanes.for_each(|lane| write(offsets[lane] as usize + word * 4, data[lane]));
                } else if has_stride(offsets, bytes as u32) {
                    (0..GROUP).for_each(|lane| write(offsets[0] as usize + word * 4 + lane * bytes, data[lane]));
                } else {
                    (0..GROUP).for_each(|lane| write(offsets[lane] as usize + word * 4, data[lane]));
                }
            }
        }
    }
    Ok(())
}

#[inline(always)]
unsafe fn update<const W: usize>(transfer: &Transfer, state: &mut BlockState, frame: &Frame, lanes: u32) -> Outcome {
    // SAFETY: the frame is for this transfer, and `locate` checked every offset for the width.
    unsafe {
        match (locate(transfer, state, frame, lanes, WIDTHS[W].bytes()), transfer.action) {
            (Some(Located { host, space, offsets }), Action::Atomic(op)) if space != Space::Local => {
                for lane in each_lane(lanes) {
                    update_lane(transfer, op, frame, lane, host.add(offsets.0[lane] as usize), space);
                }
                Ok(())
            }
            _ => by_lanes(transfer, state, frame, lanes),
        }
    }
}
