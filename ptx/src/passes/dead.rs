//! Removes what nothing uses, down to the high words of sums and the components of texels.

use crate::ir::{Effect, Function, Inst, Op, Phi, Src, Value};
use warplift_decoder::specs::fermi::field::{ATOMIC_OP, COMPONENTS};

/// The atomic operations from here on have no form without a result.
const FIRST_EXCHANGE: u64 = 8;

#[derive(Clone, Copy)]
enum Origin<'f> {
    Phi(&'f Phi),
    Inst(&'f Inst),
}

pub fn remove(function: &mut Function) {
    let is_live = live_values(function);
    let is_used = |dst: &Value| is_live[dst.index()];
    for block in &mut function.blocks {
        block.phis.retain(|phi| is_used(&phi.dst));
        block.insts.retain(|inst| inst.effect() == Effect::Writes || inst.dsts.iter().any(is_used));
        block.insts.iter_mut().for_each(|inst| narrow(inst, is_used));
    }
}

fn live_values(function: &Function) -> Vec<bool> {
    let (mut origins, mut pending) = (vec![None; function.classes.len()], Vec::<Src>::new());
    for block in &function.blocks {
        block.phis.iter().for_each(|phi| origins[phi.dst.index()] = Some(Origin::Phi(phi)));
        for inst in &block.insts {
            if inst.effect() == Effect::Writes {
                pending.extend(&inst.srcs);
            } else {
                inst.dsts.iter().for_each(|dst| origins[dst.index()] = Some(Origin::Inst(inst)));
            }
        }
        pending.extend(block.end.condition());
    }
    let mut is_live = vec![false; origins.len()];
    while let Some(src) = pending.pop() {
        let Some(value) = src.value() else { continue };
        is_live[value.index()] = true;
        match origins[value.index()].take() {
            Some(Origin::Phi(phi)) => pending.extend(phi.args.iter().map(|(_, arg)| arg)),
            Some(Origin::Inst(sum)) if sum.op == Op::Add64 && sum.dsts[0] == value => {
                pending.extend([sum.srcs[0], sum.srcs[2]])
            }
            Some(Origin::Inst(inst)) => pending.extend(&inst.srcs),
            None => {}
        }
    }
    is_live
}

fn narrow(inst: &mut Inst, is_used: impl Fn(&Value) -> bool) {
    match inst.op {
        Op::Add64 if !is_used(&inst.dsts[1]) => {
            *inst = Inst::new(Op::Iadd, 0, &inst.dsts[..1], &[inst.srcs[0], inst.srcs[2]], inst.line);
        }
        Op::Atom if inst.get(ATOMIC_OP) < FIRST_EXCHANGE && !inst.dsts.iter().any(&is_used) => {
            inst.op = Op::Red;
            inst.dsts.clear();
        }
        op if op.fetches_texel() => {
            let components = (0..4).filter(|component| inst.get(COMPONENTS) >> component & 1 == 1);
            let wanted = components.zip(&inst.dsts).filter(|(_, dst)| is_used(dst));
            inst.set(COMPONENTS, wanted.map(|(component, _)| 1 << component).sum());
            inst.dsts.retain(|dst| is_used(dst));
        }
        _ => {}
    }
}
