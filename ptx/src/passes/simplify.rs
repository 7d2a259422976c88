//! One walk over a function in SSA form that folds constants, applies identities and shares equal values.

use super::simplifier::Simplifier;
use crate::ir::{Builder, Function, Phi, Src, Value};
use crate::target::Target;

/// What each value that is gone turned out to be.
struct Replacements(Vec<Option<Src>>);

impl Replacements {
    fn resolve(&self, src: &mut Src) {
        while let Some(&Some(known)) = src.value().and_then(|value| self.0.get(value.index())) {
            *src = src.replaced(known);
        }
    }

    fn set(&mut self, value: Value, known: Src) {
        self.0[value.index()] = Some(known);
    }

    /// Says whether a phi is still needed: it isn't if all its arguments but itself are the same.
    fn keeps(&mut self, phi: &mut Phi) -> bool {
        phi.args.iter_mut().for_each(|(_, arg)| self.resolve(arg));
        let mut others = phi.args.iter().map(|&(_, arg)| arg).filter(|&arg| arg != phi.dst.into());
        let only = others.next().filter(|&first| first.value() != Some(phi.dst) && others.all(|arg| arg == first));
        only.inspect(|&only| self.set(phi.dst, only)).is_none()
    }
}

pub fn values(function: &mut Function, target: &Target) {
    let mut replacements = Replacements(vec![None; function.classes.len()]);
    let mut simplifier = Simplifier::new(Builder::new(std::mem::take(function)), target);
    for id in 0..simplifier.builder.function.blocks.len() {
        simplifier.builder.block = id;
        let block = &mut simplifier.builder.function.blocks[id];
        block.phis.retain_mut(|phi| replacements.keeps(phi));
        for mut inst in std::mem::take(&mut block.insts) {
            inst.srcs.iter_mut().for_each(|src| replacements.resolve(src));
            simplifier.builder.line = inst.line;
            for (dst, known) in inst.dsts.clone().into_iter().zip(simplifier.append(inst).unwrap_or_default()) {
                replacements.set(dst, known);
            }
        }
    }
    *function = simplifier.builder.function;
    function.blocks.iter_mut().flat_map(|block| block.srcs_mut()).for_each(|src| replacements.resolve(src));
}
