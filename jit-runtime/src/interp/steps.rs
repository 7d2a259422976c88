//! Executes steps.

use super::code::{Step, Steps, TextureStep};
use crate::frame::{Base, Frame, Slot};
use crate::lanes::blend;
use crate::state::{BlockState, Failure, Outcome};
use std::hint::black_box;
use std::ops::Range;
use std::sync::atomic::{Ordering, fence};
use warplift_translator::ir::{LANES, Value};
use warplift_translator::state::{Row, Warp};

/// The places of a warp's values. The result is valid until the warp or the state is next used by reference.
#[inline(always)]
pub(super) fn frame(state: &mut BlockState, warp: &mut Warp) -> Frame {
    let uniforms = state.context.uniforms.as_ptr().cast_mut();
    Frame::new([
        (&raw mut *warp).cast(),
        state.scratch.as_mut_ptr().cast(),
        uniforms.cast(),
        (&raw mut state.view).cast(),
    ])
}

/// Runs some steps in `lanes`. On failure, sets `warp.pc` to the instruction that failed.
#[inline(always)]
pub(super) fn execute(state: &mut BlockState, warp: &mut Warp, all: &Steps, range: Range<u32>, lanes: u32) -> Outcome {
    let frame = frame(state, warp);
    for step in &all.steps[range.start as usize..range.end as usize] {
        // SAFETY: lowering gave each step slots inside the warp, the view, and the scratch and uniform rows, which were
        // sized from the same `Code`. Rows are aligned, and only the warp and scratch rows are written.
        let outcome = unsafe {
            // Most steps are of this kind, and a plain branch is cheaper than a jump table.
            if let Step::Pure { code, out, operands: [a, b, c] } = *step {
                code(frame.row(out), frame.row(a), frame.row(b), frame.row(c));
                continue;
            }
            other(step, state, &frame, lanes)
        };
        if outcome.is_err() {
            warp.pc = all.owners[all.steps.element_offset(step).unwrap_or(0)];
            return outcome;
        }
    }
    Ok(())
}

/// # Safety
/// `frame` must be for the code that `step` is from.
#[inline(always)]
unsafe fn other(step: &Step, state: &mut BlockState, frame: &Frame, lanes: u32) -> Outcome {
    // SAFETY: the step's slots are valid in the frame.
    unsafe {
        match *step {
            Step::Pure { .. } => unreachable!("the caller runs these"),
            Step::Copy { to, from } => *frame.row(to) = *frame.row(from),
            // Hiding these keeps LLVM from spreading the mask before every run, and from using a slow masked store.
            Step::Blend { to, from } => {
                *frame.row(to) = blend(&*black_box(frame.row(to)), &*frame.row(from), black_box(lanes))
            }
            Step::And { out, a, b } => *frame.word(out) = *frame.word(a) & *frame.word(b),
            Step::Or { out, a, b } => *frame.word(out) = *frame.word(a) | *frame.word(b),
            Step::Xor { out, a, b } => *frame.word(out) = *frame.word(a) ^ *frame.word(b),
            Step::BlendMask { to, from } => *frame.word(to) = *frame.word(to) & !lanes | *frame.word(from) & lanes,
            Step::Ballot { out, from } => *frame.row(out) = Row([*frame.word(from) & lanes; LANES]),
            Step::Shuffle { out, value, lane } => {
                *frame.row(out) = shuffle(&*frame.row(value), &*frame.row(lane), lanes)
            }
            Step::Splat { out, from } => *frame.row(out) = Row([*frame.word(from); LANES]),
            Step::Clock { out } => read_clock(frame, out),
            Step::Fence => fence(Ordering::SeqCst),
            Step::Transfer(ref transfer) => return (transfer.code)(transfer, state, frame, lanes),
            Step::Texture(ref step) => return texture(step, state, frame, lanes),
        }
    }
    Ok(())
}

/// # Safety
/// As for [`other`].
#[inline(never)]
unsafe fn read_clock(frame: &Frame, out: Slot) {
    // SAFETY: the frame's first base is the warp, and the step has two rows for its result.
    unsafe {
        let clock = (*frame.word(Slot::new(Base::Warp, 0)).cast::<Warp>()).clock();
        *frame.row(out) = Row([clock as u32; LANES]);
        *frame.row(out.after(1)) = Row([(clock >> 32) as u32; LANES]);
    }
}

#[inline(never)]
fn shuffle(values: &Row, sources: &Row, lanes: u32) -> Row {
    let offered = blend(&Row([0; LANES]), values, lanes);
    Row(sources.0.map(|source| offered.0[source as usize % LANES]))
}

/// # Safety
/// As for [`other`].
#[inline(never)]
unsafe fn texture(step: &TextureStep, state: &BlockState, frame: &Frame, lanes: u32) -> Outcome {
    // SAFETY: operands are rows of the frame, and the result has four scratch rows of its own.
    let (row, out) =
        unsafe { (|value: Value| &*frame.row(step.values[usize::from(value.0)][0]), &mut *frame.row(step.out).cast()) };
    let outcome = state.context.textures.execute(&step.op, lanes, row, out);
    outcome.map_err(|stray| Failure::new(stray.kind, stray.lane, stray.message))
}
