//! Drops the guards that others make needless, and leaves the rest applying to every active lane.

use crate::ir::{Func, Relation};
use crate::jit::frame::EXTENT_MARGIN;
use crate::jit::mir::{Access, Area, Builder, Context, Guard, Id, Op, Region, Spot, Test, rewrite};
use ahash::{AHashMap, AHashSet};

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    let mut facts = Facts::default();
    for op in region.ops() {
        match (*op, op.access()) {
            (Op::Guard(guard), _) => facts.learn(region, guard),
            (_, Some(Access { spot: Spot::Fixed { area: Area::Global, roots, distances }, .. })) => {
                let (size, distances) = (cx.patterns.group_lanes(), cx.patterns.get(distances));
                let groups = roots.into_iter().zip(distances.into_iter().step_by(size));
                facts.in_global_memory.extend(groups.map(|(root, distance)| (root, (distance as i32).into())));
            }
            _ => {}
        }
    }
    for id in region.ids() {
        if matches!(region[id].op, Op::Guard(guard) if facts.imply(region, guard)) {
            region.withdraw(id);
        }
    }
    if region.ops().any(|op| matches!(op, Op::Guard(guard) if !is_plain(region, guard))) {
        rewrite(region, cx, |b, op, _| if let Op::Guard(guard) = op { for_all_lanes(b, guard) } else { None });
    }
}

/// Whether a guard applies to every active lane, and needs no arithmetic that its value doesn't show.
fn is_plain(region: &Region, guard: &Guard) -> bool {
    region.is_all(guard.lanes) && (region.is_scalar(guard) || !matches!(guard.test, Test::AtMost(_)))
}

/// Drops the guard that a word is zero in some lanes, where another has it zero in more.
pub(super) fn drop_masked_repeats(region: &mut Region, _: &mut Context) {
    let guarded = |id: Id| match region[id].op {
        Op::Guard(Guard { value, test: Test::Zero, .. }) => Some(match region[value].op {
            Op::Pure(Func::Select, [lanes, word, zero]) if region.constant(zero) == Some(0) => (word, Some(lanes)),
            _ => (value, None),
        }),
        _ => None,
    };
    let all: AHashSet<_> = region.ids().filter_map(guarded).collect();
    let is_repeat = |&id: &Id| {
        let Some((word, Some(lanes))) = guarded(id) else { return false };
        let wider =
            if let Op::Pure(Func::BoolAnd, [a, b, _]) = region[lanes].op { [Some(a), Some(b)] } else { [None; 2] };
        wider.into_iter().chain([None]).any(|lanes| all.contains(&(word, lanes)))
    };
    region.ids().filter(is_repeat).collect::<Vec<_>>().into_iter().for_each(|id| region.withdraw(id));
}

/// The same guard, on something that must be zero in every active lane.
fn for_all_lanes(b: &mut Builder, guard @ Guard { value, test, lanes, guess }: Guard) -> Option<Id> {
    let infinite_or_nan = Relation(Relation::EQ.0 | Relation::UNORDERED.0);
    let wrong = match test {
        _ if is_plain(&b.region, &guard) => return None,
        // A power of two is cheaper to test, and a lower limit is only a bolder guess.
        Test::AtMost(limit) => b.with(Func::And, value, u32::MAX << (u64::from(limit) + 1).ilog2().min(31)),
        Test::Number => b.add(Op::Pure(Func::DCompare(Relation::UNORDERED), [value; 3])),
        _ => {
            let (size, infinity) = (b.add(Op::Pure(Func::FAbs, [value; 3])), b.word(f32::INFINITY.to_bits()));
            b.add(Op::Pure(Func::FCompare(infinite_or_nan), [size, infinity, size]))
        }
    };
    let (nothing, all) = (if b[wrong].boolean { b.lanes(0) } else { b.word(0) }, b.all());
    let value = b.select(lanes, wrong, nothing);
    b.folded(Op::Guard(Guard { value, test: Test::Zero, lanes: all, guess }));
    Some(b.add(Op::Nothing))
}

#[derive(Default)]
struct Facts {
    /// The lowest limit on each value in some lanes.
    limits: AHashMap<(Id, Id), u32>,
    /// Tests that can't fail without one of a later result failing too, each with its value and lanes.
    carried: AHashSet<(Id, Test, Id)>,
    /// For each root, a distance from it that the `bounds` pass will guard.
    in_global_memory: AHashMap<Id, i64>,
}

impl Facts {
    fn learn(&mut self, region: &Region, guard: Guard) {
        use Func::*;
        match (guard.test, region[guard.value].op) {
            (Test::AtMost(limit), _) => {
                let lowest = self.limits.entry((guard.value, guard.lanes)).or_insert(limit);
                *lowest = limit.min(*lowest);
            }
            (Test::Number, op @ Op::Pure(DNeg | DAbs | DAdd(_) | DMul(_) | DFma(_) | DRound(_), _))
            | (Test::Finite, op @ Op::Pure(FMadTruncated, _)) => {
                self.carried.extend(op.operands().into_iter().map(|operand| (operand, guard.test, guard.lanes)));
            }
            _ => {}
        }
    }

    fn imply(&self, region: &Region, guard: Guard) -> bool {
        let Test::AtMost(limit) = guard.test else {
            return self.carried.contains(&(guard.value, guard.test, guard.lanes));
        };
        let (root, add) = match region[guard.value].op {
            Op::Pure(func, [inner, by, _]) if let Some(by) = region.constant(by) => {
                let factor = if func == Func::Shl { 1u64 << by.min(32) } else { by.into() };
                let is_multiple = matches!(func, Func::Shl | Func::Mul);
                if is_multiple
                    && self
                        .limits
                        .get(&(inner, guard.lanes))
                        .is_some_and(|&most| u64::from(most) * factor <= limit.into())
                {
                    return true;
                }
                if func == Func::Add { (inner, i64::from(by as i32)) } else { (guard.value, 0) }
            }
            _ => (guard.value, 0),
        };
        // Global memory is far from where a low word wraps, and so is all that is near it.
        let near = i64::from(EXTENT_MARGIN / 2);
        let is_address = self.in_global_memory.get(&root).is_some_and(|distance| (distance - add).abs() < near);
        self.limits[&(guard.value, guard.lanes)] < limit || is_address && i64::from(u32::MAX - limit) < near
    }
}
