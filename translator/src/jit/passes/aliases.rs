//! Makes it safe for all of a region's loads to come before all of its stores.
//!
//! A load that follows a store takes the stored value, or is shown or guessed to miss the store, or else starts a new
//! region. Equal loads become one, and a store that a later one repeats is dropped.

use crate::ir::{Func, LANES, Relation, Sign};
use crate::jit::mir::{Access, Affine, Area, Builder, Class, Context, Id, Op, Refusal, Region, Spot, Store, rewrite};
use crate::jit::request::Guess;
use crate::jit::shape::{MAX_GROUPS, Patterns};
use ahash::AHashMap;
use std::ops::Range;

/// A load whose lanes reach further than this is tested lane by lane, as its idle lanes may lie in the next array.
const SPARSE: i64 = 4096;

/// What each lane adds to a root.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Offsets {
    None,
    Constant([u32; LANES]),
    Varying(Id),
}

/// Some bytes, counted from a uniform root plus each lane's offset.
#[derive(Clone)]
struct Span {
    root: Id,
    offsets: Offsets,
    bytes: Range<i64>,
}

impl Span {
    /// With no offsets, if the access has constant distances.
    fn of(access: Access, patterns: &Patterns) -> Option<Span> {
        let size = i64::from(access.width.bytes());
        match access.spot {
            Spot::Fixed { roots, distances, .. } if roots == [roots[0]; MAX_GROUPS] => {
                let bytes = patterns.extremes(distances, 0..patterns.lanes);
                Some(Span { root: roots[0], offsets: Offsets::None, bytes: *bytes.start()..bytes.end() + size })
            }
            Spot::Scattered { root, offsets, add, .. } => {
                Some(Span { root, offsets: Offsets::Varying(offsets), bytes: add.into()..i64::from(add) + size })
            }
            _ => None,
        }
    }

    /// The span that a guard tests for a load.
    fn of_load(load: Access, patterns: &Patterns) -> Option<Span> {
        let whole = Span::of(load, patterns)?;
        let Spot::Fixed { distances, .. } = load.spot else { return Some(whole) };
        if whole.bytes.end - whole.bytes.start <= SPARSE {
            return Some(whole);
        }
        let distances = patterns.get(distances);
        let offsets = Offsets::Constant(distances.map(|distance| distance.wrapping_sub(distances[0])));
        let first = i64::from(distances[0] as i32);
        Some(Span { offsets, bytes: first..first + i64::from(load.width.bytes()), ..whole })
    }
}

/// A store that hasn't happened yet.
struct Pending {
    id: Id,
    store: Store,
    hull: Option<Range<i64>>,
}

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    if region.ops().filter_map(Op::access).filter(|access| !matches!(access.spot.area(), Area::Constant(_))).count() < 2
    {
        return;
    }
    let hulls = hulls(region, &cx.patterns);
    let (mut pending, mut loads) = (Vec::<Pending>::new(), AHashMap::new());
    rewrite(region, cx, |b, op, old| match op {
        Op::Store(store) => {
            let repeats = |earlier: &Pending| earlier.store.access == store.access && earlier.store.atomic.is_none();
            // An atomic reads what is stored before it.
            let since_atomic = pending.iter().rposition(|it| it.store.atomic.is_some()).map_or(0, |at| at + 1);
            if let Some(at) = pending[since_atomic..].iter().position(repeats).filter(|_| store.atomic.is_none()) {
                b.region.withdraw(pending.remove(since_atomic + at).id);
            }
            let id = b.add(op);
            pending.push(Pending { id, store, hull: hulls.get(&old).cloned() });
            Some(id)
        }
        Op::Load(access) => {
            for earlier in pending.iter().rev().filter(|it| it.store.access.spot.area() == access.spot.area()) {
                if is_read_back(b, &earlier.store, access) {
                    return Some(b.pack_all(earlier.store.words()));
                }
                if misses(b, earlier, access, hulls.get(&old)).is_none() {
                    b.refuse(Refusal::Cut);
                    pending.clear();
                    break;
                }
            }
            Some(*loads.entry(access).or_insert_with(|| b.add(op)))
        }
        _ => None,
    });
}

/// For each access, the bytes that all the loads, or all the stores, reach from its root. One guard then serves them all.
fn hulls(region: &Region, patterns: &Patterns) -> AHashMap<Id, Range<i64>> {
    let keyed = |id: Id| {
        let access = region[id].op.access().filter(|access| access.spot.area() == Area::Global)?;
        let is_store = region[id].op.is_effect();
        let span = if is_store { Span::of(access, patterns) } else { Span::of_load(access, patterns) }?;
        Some((id, (span.root, span.offsets, is_store), span.bytes))
    };
    let mut by_root = AHashMap::<_, Range<i64>>::new();
    for (_, key, bytes) in region.ids().filter_map(keyed) {
        let hull = by_root.entry(key).or_insert(bytes.clone());
        *hull = hull.start.min(bytes.start)..hull.end.max(bytes.end);
    }
    region.ids().filter_map(keyed).map(|(id, key, _)| (id, by_root[&key].clone())).collect()
}

/// Whether each lane of a load is sure to find what that lane stored.
fn is_read_back(b: &Builder, store: &Store, load: Access) -> bool {
    let Access { spot, width, lanes } = store.access;
    let own_places = match spot {
        _ if spot.area() == Area::Local => true,
        _ if b.region.is_uniform(spot, &b.cx.patterns) => store.words().iter().all(|&it| b[it].class == Class::Uniform),
        Spot::Fixed { roots, distances, .. } => {
            let distances = &b.cx.patterns.get(distances)[..b.cx.patterns.lanes];
            roots == [roots[0]; MAX_GROUPS] && (1..distances.len()).all(|at| !distances[..at].contains(&distances[at]))
        }
        _ => false,
    };
    let covers = lanes == load.lanes || b.region.is_all(lanes);
    store.atomic.is_none() && (spot, width) == (load.spot, load.width) && width.bytes() >= 4 && covers && own_places
}

/// Shows, or else guards, that a load touches none of a store's bytes.
fn misses(b: &mut Builder, earlier: &Pending, load: Access, hull: Option<&Range<i64>>) -> Option<()> {
    let (written, read) = (Span::of(earlier.store.access, &b.cx.patterns)?, Span::of(load, &b.cx.patterns)?);
    (written.offsets == Offsets::None).then_some(())?;
    if read.offsets == Offsets::None && read.root == written.root {
        return (read.bytes.end <= written.bytes.start || written.bytes.end <= read.bytes.start).then_some(());
    }
    let (read_bytes, written_bytes) = (hull?, earlier.hull.as_ref()?);
    // They overlap if the load's last byte is from 0 to this many bytes past the store's first.
    let furthest = (read_bytes.end - read_bytes.start + written_bytes.end - written_bytes.start - 2) as u32;
    let apart = b.binary(Func::Sub, read.root, written.root);
    let apart = b.with(Func::Add, apart, (read_bytes.end - 1 - written_bytes.start) as u32);
    let (apart, lanes) = match Span::of_load(load, &b.cx.patterns)?.offsets {
        Offsets::None => (apart, b.all()),
        Offsets::Constant(lanes) => (b.affine(Affine { bases: [apart; MAX_GROUPS], lanes }), load.lanes),
        Offsets::Varying(offsets) => (b.binary(Func::Add, offsets, apart), load.lanes),
    };
    let overlaps = b.with(Func::Compare(Relation::LE, Sign::Unsigned), apart, furthest);
    b.never(overlaps, lanes, Guess::Disjoint)
}
