//! Keeps every access inside its area, and turns guest addresses into host offsets.
//!
//! All that is reached from one uniform root needs one guard for the warp. So does a table whose index is too narrow
//! to leave it. Any other offsets are clamped in every lane, and guarded to be unchanged in the lanes that count.

use crate::ir::{Func, LANES, Sign, Width};
use crate::jit::bits::Bits;
use crate::jit::frame::BANK_BYTES;
use crate::jit::mir::{Access, Affine, Area, Builder, Context, Guard, Home, Id, Op, Region, Spot, Test, rewrite};
use crate::jit::request::Guess;
use crate::jit::shape::{MAX_GROUPS, Patterns};
use ahash::AHashMap;
use std::array::from_fn;
use std::ops::Range;

/// Scattered accesses share a clamp if their constants agree from this bit up.
const NEARBY_BITS: u32 = 12;

/// The largest table that is guarded as a whole.
const TABLE_LIMIT: u32 = 1 << 16;

/// What the accesses that are checked together have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Window {
    Fixed { area: Area, root: Id },
    Scattered { area: Area, root: Id, offsets: Id, lanes: Id, neighbourhood: i32 },
}

/// The windows of an access, one for each group, with the guest bytes that it reaches in each.
fn windows(Access { spot, width, lanes }: Access, patterns: &Patterns) -> Vec<(Window, Range<i64>)> {
    let size = i64::from(width.bytes());
    match spot {
        Spot::Fixed { area, roots, distances } => {
            let window = |(root, lanes)| {
                let bytes = patterns.extremes(distances, lanes);
                (Window::Fixed { area, root }, *bytes.start()..bytes.end() + size)
            };
            roots.into_iter().zip(patterns.lanes_of_groups()).map(window).collect()
        }
        Spot::Scattered { area, root, offsets, add } => {
            let neighbourhood = (add + (1 << (NEARBY_BITS - 1))) >> NEARBY_BITS;
            vec![(Window::Scattered { area, root, offsets, lanes, neighbourhood }, add.into()..i64::from(add) + size)]
        }
        Spot::Guest { .. } => Vec::new(),
    }
}

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    let own: Vec<_> =
        region.ids().filter_map(|id| Some((id, windows(region[id].op.access()?, &cx.patterns)))).collect();
    let mut hulls = AHashMap::<Window, Range<i64>>::new();
    for (window, bytes) in own.iter().flat_map(|(_, windows)| windows) {
        let hull = hulls.entry(*window).or_insert(bytes.clone());
        *hull = hull.start.min(bytes.start)..hull.end.max(bytes.end);
    }
    let reaches: AHashMap<Id, Vec<Range<i64>>> = own
        .iter()
        .map(|(id, windows)| (*id, windows.iter().map(|(window, _)| hulls[window].clone()).collect()))
        .collect();
    if reaches.is_empty() {
        return;
    }
    let mut loads = AHashMap::new();
    rewrite(region, cx, |b, op, old| {
        let access = op.access()?;
        let spot = match access.spot {
            Spot::Scattered { .. } => scattered(b, access, reaches[&old][0].clone())?,
            _ => fixed(b, access, &reaches[&old])?,
        };
        if op.is_effect() {
            return Some(b.add(op.with_access(Access { spot, ..access })));
        }
        let load = Op::Load(Access { spot, lanes: b.all(), ..access });
        Some(*loads.entry(load).or_insert_with(|| b.add(load)))
    });
}

/// The offset into an area of the address `root + add`.
fn offset_of(b: &mut Builder, area: Area, root: Id, add: i64) -> Id {
    let start = if area == Area::Global { b.scalar(Home::GlobalLow, Bits::UNKNOWN) } else { b.word(0) };
    // A pointer and the area's start go together, as their difference can be hoisted.
    let offset = match b[root].op {
        Op::Pure(Func::Add, [pointer, index, _] | [index, pointer, _]) if b[pointer].block_uniform => {
            let pointer = b.binary(Func::Sub, pointer, start);
            b.binary(Func::Add, pointer, index)
        }
        _ => b.binary(Func::Sub, root, start),
    };
    b.with(Func::Add, offset, add as u32)
}

/// The `addresses` pass has seen that the guess may be made.
fn guard_within(b: &mut Builder, area: Area, offset: Id, bytes: i64, guess: Guess) {
    let known_to_fit = b.constant(offset).is_some_and(|offset| i64::from(offset) + bytes <= BANK_BYTES.into());
    if !(matches!(area, Area::Constant(_)) && known_to_fit) {
        let lanes = b.all();
        b.add(Op::Guard(Guard { value: offset, test: Test::Within(area, bytes as u32), lanes, guess }));
    }
}

fn fixed(b: &mut Builder, access: Access, hulls: &[Range<i64>]) -> Option<Spot> {
    let Spot::Fixed { area, roots, distances } = access.spot else { return None };
    let guess = if b.allows(Guess::WholeWarpInRange) { Guess::WholeWarpInRange } else { Guess::Ordinary };
    let mut groups = Vec::new();
    for (root, hull) in roots.into_iter().zip(hulls) {
        // Addresses that are constants stay displacements.
        let first = if b.constant(root) == Some(0) && area != Area::Global { hull.start.min(0) } else { hull.start };
        let offset = offset_of(b, area, root, first);
        if !groups.contains(&(offset, first)) {
            guard_within(b, area, offset, hull.end - first, guess);
        }
        groups.push((offset, first));
    }
    let (guest, size, present) = (b.cx.patterns.get(distances), b.cx.patterns.group_lanes(), b.cx.patterns.lanes);
    let host = from_fn(|lane| {
        let lane = lane % present;
        let distance = guest[lane].wrapping_sub(groups[lane / size].1 as u32);
        if area == Area::Local { distance.wrapping_mul(area.scale()).wrapping_add(4 * lane as u32) } else { distance }
    });
    let roots = from_fn(|group| groups[group % groups.len()].0);
    Some(Spot::Fixed { area, roots, distances: b.cx.patterns.intern(host) })
}

fn scattered(b: &mut Builder, access: Access, hull: Range<i64>) -> Option<Spot> {
    let Spot::Scattered { area, root, offsets, add } = access.spot else { return None };
    let (first, bytes) = (offset_of(b, area, root, hull.start), hull.end - hull.start);
    let (zero, add) = (b.word(0), add - hull.start as i32);
    let furthest = greatest(&b.region, offsets, 4).filter(|&most| most < TABLE_LIMIT);
    if let Some(furthest) = furthest.filter(|_| area != Area::Local && b.allows(Guess::WholeWarpInRange)) {
        guard_within(b, area, first, bytes + i64::from(furthest), Guess::WholeWarpInRange);
        return Some(Spot::Scattered { area, root: first, offsets, add });
    }
    guard_within(b, area, zero, bytes, Guess::Ordinary);
    let (wanted, last) = (b.binary(Func::Add, offsets, first), b.add(Op::Room(area, bytes as u32)));
    let safe = b.add(Op::Pure(Func::Min(Sign::Unsigned), [wanted, last, wanted]));
    let difference = b.binary(Func::Xor, safe, wanted);
    b.never(difference, access.lanes, Guess::Ordinary)
        .expect("`addresses` made this guess, and it isn't known to fail");
    let offsets = if area == Area::Local { interleaved(b, safe, access.width) } else { safe };
    Some(Spot::Scattered { area, root: zero, offsets, add })
}

/// Where each lane's byte of local memory is on the host.
fn interleaved(b: &mut Builder, offsets: Id, width: Width) -> Id {
    let zero = b.word(0);
    let lane = b.affine(Affine { bases: [zero; MAX_GROUPS], lanes: from_fn(|lane| 4 * lane as u32) });
    let (word, byte) = (b.with(Func::And, offsets, !3), b.with(Func::And, offsets, 4 - width.bytes()));
    let row = b.with(Func::Mul, word, LANES as u32);
    let place = b.binary(Func::Add, row, lane);
    b.binary(Func::Add, place, byte)
}

/// A limit on a word in every lane. Safety can't rest on known bits, which say nothing of inactive lanes.
fn greatest(region: &Region, id: Id, depth: u32) -> Option<u32> {
    let inner = |id| greatest(region, id, depth.checked_sub(1)?);
    match region[id].op {
        Op::Const(value) => Some(value),
        Op::Load(Access { width: Width::Byte(Sign::Unsigned), .. }) => Some(u8::MAX.into()),
        Op::Pure(func, [a, b, _]) => match (func, region.constant(b)) {
            (Func::And | Func::Min(Sign::Unsigned), Some(limit)) => Some(limit),
            (Func::Shr(Sign::Unsigned), Some(count)) => inner(a).unwrap_or(u32::MAX).checked_shr(count),
            (Func::Shl, Some(count)) => inner(a)?.checked_mul(1u32.checked_shl(count)?),
            (Func::Mul, Some(by)) => inner(a)?.checked_mul(by),
            (Func::Add, _) => inner(a)?.checked_add(inner(b)?),
            _ => None,
        },
        _ => None,
    }
}
