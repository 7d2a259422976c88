//! Takes addresses apart. An affine one becomes a root and constant distances; any other, a root and each lane's offset.
//!
//! It also guards their alignment, and that their high words are global memory's.

use crate::ir::{Func, LANES, Width};
use crate::jit::bits::Bits;
use crate::jit::mir::{Access, Affine, Area, Builder, Class, Context, Home, Id, Op, Refusal, Region, Spot, rewrite};
use crate::jit::request::Guess;
use std::array::from_fn;

/// Constant parts of an address up to this size become displacements.
const DISPLACEMENT_LIMIT: u32 = 1 << 23;

/// How deep into an address to look for its uniform part.
const DEPTH: u32 = 6;

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    if region.ops().all(|op| op.access().is_none()) {
        return;
    }
    rewrite(region, cx, |b, op, _| {
        let access = op.access()?;
        match place(b, access) {
            Ok(spot) => Some(b.add(op.with_access(Access { spot, ..access }))),
            Err(refusal) => {
                b.refuse(refusal);
                None
            }
        }
    });
}

fn place(b: &mut Builder, Access { spot, width, lanes }: Access) -> Result<Spot, Refusal> {
    let Spot::Guest { area, low, high, alignment } = spot else { return Ok(spot) };
    let alignment = u32::from(alignment);
    let uniform = b.region.is_uniform(spot, &b.cx.patterns);
    // At a region's start some lane is sure to make the access, so one address for all is that lane's. So is each
    // address, if the active lanes are known.
    let certain = (uniform || b.cx.boundary.active.is_some()) && b.region.is_all(lanes);
    if !b.allows(Guess::Ordinary) {
        return Err(Refusal::Interpret);
    }
    if certain || b.allows(Guess::WholeWarpInRange) {
        let guess = if certain { Guess::Ordinary } else { Guess::WholeWarpInRange };
        let placed = b.attempt(|b| {
            let address = b.as_affine(low).filter(|_| area != Area::Local || width == Width::Word)?;
            let address = without_idle_lanes(b, address, width);
            let spot = fixed(b, area, address, alignment, guess)?;
            guard_high_word(b, area, high, lanes)?;
            Some(spot)
        });
        if let Some(spot) = placed {
            return Ok(spot);
        }
    }
    if uniform {
        return Err(Refusal::Cut);
    }
    let misalignment = b.with(Func::And, low, alignment - 1);
    b.never(misalignment, lanes, Guess::Ordinary)
        .and(guard_high_word(b, area, high, lanes))
        .ok_or(Refusal::Interpret)?;
    let (offsets, shared) = split_uniform(b, low, DEPTH);
    let (root, add) = if area == Area::Local { (shared, 0) } else { split_displacement(b, shared) };
    Ok(Spot::Scattered { area, root, offsets, add: add as i32 })
}

/// An address whose lanes that are known to be idle repeat an active one's, so that they can't be out of range.
fn without_idle_lanes(b: &mut Builder, address: Affine, width: Width) -> Affine {
    let is_contiguous = address.lanes.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == width.bytes());
    let Some(active) = b.cx.boundary.active.filter(|_| !is_contiguous || !b.allows(Guess::WholeWarpInRange)) else {
        return address;
    };
    let nearest =
        |lane: usize| (0..LANES).filter(|other| active >> other & 1 == 1).min_by_key(|other| other.abs_diff(lane));
    Affine { lanes: from_fn(|lane| address.lanes[nearest(lane).unwrap_or(lane)]), ..address }
}

fn guard_high_word(b: &mut Builder, area: Area, high: Id, lanes: Id) -> Option<()> {
    if area != Area::Global {
        return Some(());
    }
    let expected = b.scalar(Home::GlobalHigh, Bits::UNKNOWN);
    let difference = b.binary(Func::Xor, high, expected);
    // A pointer that no lane follows is mostly a good one too.
    let unconditional = b[high].class == Class::Uniform && !b.region.is_all(lanes);
    let guarded = if unconditional { b.at_most(difference, 0, Guess::WholeWarpInRange) } else { None };
    guarded.or_else(|| b.never(difference, lanes, Guess::Ordinary))
}

fn is_near(distance: u32) -> bool {
    (distance as i32).unsigned_abs() < DISPLACEMENT_LIMIT
}

fn split_displacement(b: &mut Builder, address: Id) -> (Id, u32) {
    Some(b.split_constant(address)).filter(|&(_, add)| is_near(add)).unwrap_or((address, 0))
}

fn fixed(b: &mut Builder, area: Area, address: Affine, alignment: u32, guess: Guess) -> Option<Spot> {
    address.lanes.iter().all(|&add| is_near(add) && add.is_multiple_of(alignment)).then_some(())?;
    let split = address.bases.map(|base| split_displacement(b, base));
    for &(root, add) in &split[..b.cx.patterns.groups] {
        let aligned = b.with(Func::Add, root, add % alignment);
        let misalignment = b.with(Func::And, aligned, alignment - 1);
        b.at_most(misalignment, 0, guess)?;
    }
    let size = b.cx.patterns.group_lanes();
    let distances: [u32; LANES] = from_fn(|lane| address.lanes[lane].wrapping_add(split[lane / size].1));
    Some(Spot::Fixed { area, roots: split.map(|(root, _)| root), distances: b.cx.patterns.intern(distances) })
}

/// A value as the sum of one that varies and one that is uniform. Neighbouring elements then share the first.
fn split_uniform(b: &mut Builder, id: Id, depth: u32) -> (Id, Id) {
    let zero = b.word(0);
    match b[id].op {
        _ if b[id].class == Class::Uniform => (zero, id),
        Op::Pure(Func::Add, [x, y, _]) if depth > 0 => {
            let [(own_x, shared_x), (own_y, shared_y)] = [x, y].map(|term| split_uniform(b, term, depth - 1));
            // Adding two vectors afresh would cost as much as it saves, unless a constant comes out.
            let is_sum_of_vectors = own_x != zero && own_y != zero;
            if is_sum_of_vectors && [shared_x, shared_y].iter().all(|&shared| b.constant(shared).unwrap_or(0) == 0) {
                return (id, zero);
            }
            (b.binary(Func::Add, own_x, own_y), b.binary(Func::Add, shared_x, shared_y))
        }
        Op::Pure(func @ (Func::Shl | Func::Mul), [x, by, _]) if depth > 0 && b.constant(by).is_some() => {
            let (own, shared) = split_uniform(b, x, depth - 1);
            (b.binary(func, own, by), b.binary(func, shared, by))
        }
        _ => (id, zero),
    }
}
