//! A region's effects, sorted by the phase in which each happens.

use crate::ir::{Func, Pc};
use crate::jit::mir::{Class, Guard, Id, Op, Output, Region, Store};
use ahash::AHashMap;

#[derive(Default)]
pub(super) struct Effects {
    /// In order, each with the instructions that rely on it.
    pub scalar_guards: Vec<(Guard, Vec<Pc>)>,
    pub vector_guards: Vec<Guard>,
    pub stores: Vec<Store>,
    pub rows: Vec<Output>,
    pub words: Vec<Output>,
    pub exits: Vec<Id>,
    pub branch: Option<Id>,
    /// Each with how much fuel.
    pub burns: Vec<(Id, u32)>,
    /// The booleans from which the masks of lanes that these need are made.
    pub masks: Vec<Id>,
}

impl Effects {
    pub fn of(region: &Region) -> Effects {
        let (mut effects, mut places) = (Effects::default(), AHashMap::new());
        for value in region.ids().map(|id| region[id]) {
            match value.op {
                Op::Guard(guard) if region.is_scalar(&guard) => {
                    let place = *places.entry(guard).or_insert_with(|| {
                        effects.scalar_guards.push((guard, Vec::new()));
                        effects.scalar_guards.len() - 1
                    });
                    effects.scalar_guards[place].1.push(value.site.pc);
                }
                Op::Guard(guard) if !effects.vector_guards.contains(&guard) => effects.vector_guards.push(guard),
                Op::Store(store) => effects.stores.push(store),
                Op::SetRow(output) => effects.rows.push(output),
                Op::SetWord(output) => effects.words.push(output),
                Op::Exit(lanes) => effects.exits.push(lanes),
                Op::Branch(condition) => effects.branch = Some(condition),
                Op::Burn(lanes, fuel) => effects.burns.push((lanes, fuel)),
                _ => {}
            }
        }
        let outputs = effects.words.iter().map(|output| output.value).filter(|&id| region[id].boolean);
        let others =
            effects.exits.iter().chain(&effects.branch).chain(effects.burns.iter().map(|(lanes, _)| lanes)).copied();
        let wanted = outputs.chain(effects.stores.iter().map(|store| store.access.lanes)).chain(others);
        effects.masks = parts_of_masks(region, wanted.collect());
        effects.masks.sort_unstable();
        effects.masks.dedup();
        effects
    }
}

/// Logic on a single vector is left to be done on its mask, which takes one instruction for the whole warp.
fn parts_of_masks(region: &Region, mut wanted: Vec<Id>) -> Vec<Id> {
    let (is_vector, mut parts) = (|id: Id| region[id].class == Class::Vector, Vec::new());
    while let Some(id) = wanted.pop() {
        match region[id].op {
            Op::Pure(Func::BoolNot, [inner, ..]) if is_vector(inner) => wanted.push(inner),
            Op::Pure(Func::BoolAnd | Func::BoolOr | Func::BoolXor, [a, b, _]) if is_vector(a) != is_vector(b) => {
                wanted.extend([a, b]);
            }
            _ => parts.push(id),
        }
    }
    parts
}
