//! Loads neighbouring words together, where each lane's are far from the next lane's: the fields of a structure, or
//! the elements of a row. Sixteen bytes for each lane and a transposition cost less than gathering two words.

use crate::ir::Width;
use crate::jit::mir::{Access, Area, Context, Id, Op, Region, Spot, rewrite};
use crate::jit::shape::Patterns;
use ahash::AHashMap;

const QUAD: i32 = 16;

/// Words that are closer than this are cheaply picked out of whole vectors.
const SPARSE_STRIDE: u32 = 12;

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    let mut families = AHashMap::<Access, Vec<(i32, Id)>>::new();
    for id in region.ids() {
        if let Some((family, place)) = family_of(region[id].op, &mut cx.patterns) {
            families.entry(family).or_default().push((place, id));
        }
    }
    let starts: AHashMap<Id, i32> =
        families.iter_mut().flat_map(|(family, loads)| quads(family.spot.area(), loads)).collect();
    if starts.is_empty() {
        return;
    }
    let mut loaded = AHashMap::new();
    rewrite(region, cx, |b, op, old| {
        let (&start, (family, place)) = (starts.get(&old)?, family_of(op, &mut b.cx.patterns)?);
        let access = Access { spot: moved(family.spot, start, &mut b.cx.patterns), width: Width::Quad, ..family };
        let quad = *loaded.entry(access).or_insert_with(|| b.add(Op::Load(access)));
        Some(b.part(quad, ((place - start) / 4) as u8))
    });
}

/// A load of a word as what it has in common with its neighbours, and its place among them.
fn family_of(op: Op, patterns: &mut Patterns) -> Option<(Access, i32)> {
    let Op::Load(access @ Access { spot, width: Width::Word, .. }) = op else { return None };
    let place = match spot {
        _ if spot.area() == Area::Local => return None,
        Spot::Fixed { distances, .. } => {
            let lanes = patterns.get(distances).map(|distance| distance as i32);
            lanes[..4].windows(2).all(|pair| pair[0].abs_diff(pair[1]) >= SPARSE_STRIDE).then_some(lanes[0])?
        }
        Spot::Scattered { add, .. } => add,
        Spot::Guest { .. } => return None,
    };
    Some((Access { spot: moved(spot, -place, patterns), ..access }, place))
}

fn moved(spot: Spot, bytes: i32, patterns: &mut Patterns) -> Spot {
    match spot {
        Spot::Fixed { area, roots, distances } => {
            let distances =
                patterns.intern(patterns.get(distances).map(|distance| distance.wrapping_add_signed(bytes)));
            Spot::Fixed { area, roots, distances }
        }
        Spot::Scattered { area, root, offsets, add } => Spot::Scattered { area, root, offsets, add: add + bytes },
        Spot::Guest { .. } => spot,
    }
}

/// Where the quad starts, for each load that shares one.
fn quads(area: Area, loads: &mut [(i32, Id)]) -> Vec<(Id, i32)> {
    loads.sort_unstable();
    let (lowest, end) = (loads[0].0, loads[loads.len() - 1].0 + 4);
    // A quad stays among the words that are read, unless the area is sure to go on.
    if end - lowest < QUAD && area != Area::Global {
        return Vec::new();
    }
    let (mut starts, mut rest) = (Vec::new(), &loads[..]);
    while let [(first, _), ..] = *rest {
        let (near, far) = rest.split_at(rest.partition_point(|&(place, _)| place + 4 <= first + QUAD));
        let start = first.min(end - QUAD).max(lowest);
        if near.len() > 1 && near.iter().all(|(place, _)| (place - start) % 4 == 0) {
            starts.extend(near.iter().map(|&(_, id)| (id, start)));
        }
        rest = far;
    }
    starts
}
