//! Affine values: a uniform base for each group of lanes, plus a constant for each lane.

use super::{Builder, Class, Id, Op, Value};
use crate::ir::{Func, LANES};
use crate::jit::shape::{MAX_GROUPS, Pattern};
use std::array::from_fn;

#[derive(Clone, Copy, Debug)]
pub(in crate::jit) struct Affine {
    /// Those past the number of groups repeat the others.
    pub bases: [Id; MAX_GROUPS],
    pub lanes: [u32; LANES],
}

impl Affine {
    pub fn map_lanes(self, map: impl Fn(u32) -> u32) -> Affine {
        Affine { lanes: self.lanes.map(map), ..self }
    }

    pub fn span(&self) -> u32 {
        self.lanes.into_iter().max().unwrap_or(0)
    }
}

impl Builder<'_, '_> {
    pub fn as_affine(&self, id: Id) -> Option<Affine> {
        match self[id] {
            Value { op: Op::Affine(bases, pattern), .. } => {
                Some(Affine { bases, lanes: self.cx.patterns.get(pattern) })
            }
            Value { class: Class::Uniform, boolean: false, .. } => {
                Some(Affine { bases: [id; MAX_GROUPS], lanes: [0; LANES] })
            }
            _ => None,
        }
    }

    /// Adds an affine value in its normal form: one base if that will do, and each base the value of its first lane.
    pub fn affine(&mut self, value: Affine) -> Id {
        let split = value.bases.map(|base| self.split_constant(base));
        if split.iter().any(|(root, _)| *root != split[0].0) {
            let Affine { bases, lanes } = self.by_group(value);
            let pattern = self.cx.patterns.intern(lanes);
            return self.add(Op::Affine(bases, pattern));
        }
        let size = self.cx.patterns.group_lanes();
        let lanes: [u32; LANES] = from_fn(|lane| value.lanes[lane].wrapping_add(split[lane / size].1));
        let base = self.with(Func::Add, split[0].0, lanes[0]);
        match self.cx.patterns.intern(lanes.map(|add| add.wrapping_sub(lanes[0]))) {
            Pattern::ZERO => base,
            pattern => self.add(Op::Affine([base; MAX_GROUPS], pattern)),
        }
    }

    /// The same value, with each group's first lane as its base.
    pub fn by_group(&mut self, value: Affine) -> Affine {
        let (firsts, lanes) = self.cx.patterns.by_group(&value.lanes);
        Affine { bases: from_fn(|group| self.with(Func::Add, value.bases[group], firsts[group])), lanes }
    }

    /// The same value, with the lowest lane as the base.
    pub fn lowest_first(&mut self, value: Affine) -> Affine {
        let lowest = value.lanes.into_iter().min_by_key(|&add| add as i32).unwrap_or(0);
        self.on_bases(Func::Add, value, lowest).map_lanes(|add| add.wrapping_sub(lowest))
    }

    pub fn on_bases(&mut self, func: Func, value: Affine, constant: u32) -> Affine {
        Affine { bases: value.bases.map(|base| self.with(func, base, constant)), ..value }
    }
}
