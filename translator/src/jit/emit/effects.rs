//! A region's effects, sorted by the phase in which each happens.

use crate::ir::Pc;
use crate::jit::mir::{Guard, Id, Op, Output, Region, Store};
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
    /// The booleans that any of these need as masks of lanes.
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
        effects.masks = outputs.chain(effects.stores.iter().map(|store| store.access.lanes)).chain(others).collect();
        effects.masks.sort_unstable();
        effects.masks.dedup();
        effects
    }
}
