//! The steps in which a region's vectors are worked out, and what each one reads.

use super::region::Lowering;
use crate::ir::Func;
use crate::jit::mir::{Access, Class, Guard, Id, Op, Region, Spot};
use smallvec::SmallVec;

/// What becomes of a value, besides being read by others.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sink {
    Row(usize),
    /// A boolean whose mask of lanes is wanted.
    Mask,
    Guard(Guard),
    Store(usize, usize),
}

pub(super) struct Step {
    pub value: Id,
    pub sinks: SmallVec<[Sink; 1]>,
    /// The vectors that it reads or makes, each after its operands.
    pub touched: SmallVec<[Id; 6]>,
    /// The uniform values that it spreads over vectors.
    pub splats: SmallVec<[Id; 2]>,
    /// A register's old value, which this step overwrites and a later one reads.
    pub rescued: SmallVec<[Id; 1]>,
}

pub(super) struct Schedule {
    pub steps: Vec<Step>,
    /// The vectors that steps read but don't work out: rows, loads and affine values.
    pub leaves: Vec<Id>,
    /// The scalars that vectors are made from.
    pub invariants: Vec<Id>,
    /// For each value, the steps that touch it or spread it, in order.
    uses: Vec<SmallVec<[usize; 4]>>,
}

/// An order in which to work values out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// NVIDIA's, which interleaves chains of arithmetic to hide their latency.
    Original,
    /// Each result's chain in turn, which keeps fewer values alive.
    DepthFirst,
}

impl Order {
    fn arrange(self, region: &Region, needed: &[bool], is_result: impl Fn(Id) -> bool) -> Vec<Id> {
        let all = region.ids().filter(|id| needed[id.index()]);
        if self == Order::Original {
            return all.collect();
        }
        let (mut order, mut placed, mut depth) = (Vec::new(), vec![false; needed.len()], vec![0; needed.len()]);
        for id in all.clone() {
            depth[id.index()] = vector_operands(region, id).iter().map(|it| depth[it.index()] + 1).max().unwrap_or(0);
        }
        for root in all.clone().filter(|&id| is_result(id)).chain(all) {
            let mut path = vec![root];
            while let Some(&id) = path.last().filter(|id| !placed[id.index()]) {
                let waiting = vector_operands(region, id).into_iter().filter(|operand| !placed[operand.index()]);
                match waiting.max_by_key(|operand| depth[operand.index()]) {
                    Some(deepest) => path.push(deepest),
                    None => {
                        placed[id.index()] = true;
                        order.extend(path.pop());
                    }
                }
            }
        }
        order
    }
}

/// What a vector negates. Most readers absorb the negation, so it is never kept.
pub(super) fn negated(region: &Region, id: Id) -> Option<Id> {
    let Op::Pure(Func::FNeg | Func::DNeg, [inner, ..]) = region[id].op else { return None };
    (region[id].class == Class::Vector).then_some(inner)
}

/// Whether a vector is made where it is first read, which keeps it out of a register until then.
pub(super) fn is_lazy(op: Op) -> bool {
    !matches!(op, Op::Pure(..) | Op::Canonical(_) | Op::Truncate(_) | Op::Shuffle(..))
        || matches!(op, Op::Pure(Func::FNeg | Func::DNeg, _))
}

pub(super) fn vector_operands(region: &Region, id: Id) -> SmallVec<[Id; 4]> {
    match region[id].op {
        _ if region[id].class != Class::Vector => SmallVec::new(),
        Op::Load(Access { spot: Spot::Fixed { .. }, .. }) => SmallVec::new(),
        Op::Load(Access { spot: Spot::Scattered { offsets, .. }, .. }) => [offsets].into_iter().collect(),
        op => op.operands(),
    }
}

impl Schedule {
    pub fn new(lowering: &Lowering, order: Order) -> Schedule {
        let (effects, region) = (lowering.effects, lowering.region);
        let mut sinks = vec![SmallVec::<[Sink; 1]>::new(); region.len()];
        let mut add = |id: Id, sink| sinks[id.index()].push(sink);
        effects.rows.iter().enumerate().for_each(|(index, row)| add(row.value, Sink::Row(index)));
        effects.masks.iter().filter(|&&id| region[id].class == Class::Vector).for_each(|&id| add(id, Sink::Mask));
        effects.vector_guards.iter().for_each(|&guard| add(guard.value, Sink::Guard(guard)));
        let mut needed = vec![false; region.len()];
        for (index, store) in effects.stores.iter().enumerate() {
            if lowering.is_scalar_store(store) {
                store.words().iter().for_each(|word| needed[word.index()] = true);
            } else {
                store.staged_values().enumerate().for_each(|(at, id)| add(id, Sink::Store(index, at)));
            }
        }
        let spread = effects.rows.iter().filter(|row| !row.in_use).filter_map(|row| row.old);
        spread.for_each(|old| needed[old.index()] = true);
        for id in region.ids().rev() {
            needed[id.index()] |= !sinks[id.index()].is_empty();
            if needed[id.index()] {
                vector_operands(region, id).into_iter().for_each(|operand| needed[operand.index()] = true);
            }
        }
        let uses = vec![SmallVec::new(); region.len()];
        let mut schedule = Schedule { steps: Vec::new(), leaves: Vec::new(), invariants: Vec::new(), uses };
        for id in order.arrange(region, &needed, |id| !sinks[id.index()].is_empty()) {
            let computed = region[id].class == Class::Vector && !is_lazy(region[id].op);
            match region[id].class {
                Class::Vector if !computed => schedule.leaves.push(id),
                Class::Vector => {}
                _ => schedule.invariants.push(id),
            }
            if computed || !sinks[id.index()].is_empty() {
                let (sinks, (touched, splats, rescued)) = (std::mem::take(&mut sinks[id.index()]), Default::default());
                schedule.steps.push(Step { value: id, sinks, touched, splats, rescued });
                schedule.touch(region, id);
            }
        }
        schedule.find_rescues(lowering);
        schedule
    }

    /// Records that the last step needs a value.
    fn touch(&mut self, region: &Region, id: Id) {
        if let Some(inner) = negated(region, id) {
            return self.touch(region, inner);
        }
        let now = self.steps.len() - 1;
        match self.uses[id.index()].last() {
            Some(&last) if last == now => return,
            Some(_) => {}
            None => vector_operands(region, id).into_iter().for_each(|operand| self.touch(region, operand)),
        }
        self.uses[id.index()].push(now);
        if region[id].class == Class::Uniform {
            self.steps[now].splats.push(id)
        } else {
            self.steps[now].touched.push(id)
        }
    }

    fn find_rescues(&mut self, lowering: &Lowering) {
        for (now, step) in self.steps.iter_mut().enumerate() {
            for sink in &step.sinks {
                let Sink::Row(index) = *sink else { continue };
                let row = Op::Row(lowering.effects.rows[index].home);
                let Some(&old) = self.leaves.iter().find(|&&id| lowering.region[id].op == row) else { continue };
                let uses = &mut self.uses[old.index()];
                let later = uses.partition_point(|&other| other <= now);
                if later < uses.len() {
                    step.rescued.push(old);
                    if !step.touched.contains(&old) {
                        step.touched.push(old);
                        uses.insert(later, now);
                    }
                }
            }
        }
    }

    pub fn uses(&self, id: Id) -> &[usize] {
        &self.uses[id.index()]
    }

    /// The first step, from this one on, that needs a value.
    pub fn next_use(&self, id: Id, step: usize) -> Option<usize> {
        let uses = self.uses(id);
        uses.get(uses.partition_point(|&other| other < step)).copied()
    }
}
