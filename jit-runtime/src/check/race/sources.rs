//! Where an access's address and value come from. The code is read once in order, as if it had no branches.

use super::dataflow::{Facts, Trace};
use warplift_translator::ir::{Flow, Func, Inst, Op, Pc, Space, Special};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sources {
    /// The latest load that its address depends on.
    pub steered_by: Option<Pc>,
    /// The latest load that decides whether it happens.
    pub guarded_by: Option<Pc>,
    /// It stores something made from the thread's own index, so another thread would store something else.
    pub is_personal: bool,
    /// It stores one more, or one less, than this load gave.
    pub counts_from: Option<Pc>,
    /// It is such a load.
    pub is_counted: bool,
}

/// Code that a branch skips, or an exit forgoes, because of what a load gave.
struct Guarded {
    load: Pc,
    end: usize,
}

const PERSONAL: Facts = 1;
const ONE: Facts = 2;
/// Just as a load gave it.
const LOADED: Facts = 4;
const COUNTED: Facts = 8;

pub(super) fn find(insts: &[Inst]) -> Vec<Sources> {
    let mut all = vec![Sources::default(); insts.len()];
    let mut kinds = Trace::default();
    // Here a value's facts are the place of its latest load, counted from 1.
    let mut loads = Trace::default();
    let mut open: Vec<Guarded> = Vec::new();
    for (pc, inst) in insts.iter().enumerate() {
        while open.pop_if(|code| code.end <= pc).is_some() {}
        let decider = loads.each_guard(inst).max().and_then(|place| place.checked_sub(1));
        all[pc].guarded_by = decider.or(open.last().map(|code| code.load));
        open.extend(decider.zip(skips_to(inst)).map(|(load, end)| Guarded { load, end }));
        let mut stored = 0;
        kinds.step(inst, |_, op, operands| {
            stored = if matches!(op, Op::Store(..)) { operands[1] } else { stored };
            kind_of(op, operands)
        });
        all[pc].is_personal = stored & PERSONAL != 0;
        loads.step(inst, |_, op, operands| {
            let Some(access) = op.access() else { return operands.iter().copied().max().unwrap_or(0) };
            if access.space == Space::Local {
                return operands.get(1).copied().unwrap_or(0);
            }
            all[pc].steered_by = operands[0].checked_sub(1);
            if stored & COUNTED != 0 {
                all[pc].counts_from = operands.get(1).and_then(|value| value.checked_sub(1));
            }
            if matches!(access.space, Space::Constant(_)) { 0 } else { pc as Facts + 1 }
        });
        all[pc].counts_from.into_iter().for_each(|load| all[load as usize].is_counted = true);
    }
    all
}

fn skips_to(inst: &Inst) -> Option<usize> {
    match inst.flow {
        Flow::Branch(target) | Flow::BranchIfAll(target) => Some(target as usize),
        Flow::Exit => Some(usize::MAX),
        _ => None,
    }
}

fn kind_of(op: &Op, operands: &[Facts]) -> Facts {
    match op {
        Op::Special(Special::Lane | Special::Warp | Special::ThreadIndex(_) | Special::BlockIndex(_)) => PERSONAL,
        &Op::Const(bits) if (bits as i32).unsigned_abs() == 1 || f32::from_bits(bits).abs() == 1.0 => ONE,
        Op::Store(..) => operands[1],
        Op::Load(access) if matches!(access.space, Space::Global | Space::Generic | Space::Shared) => LOADED,
        Op::SetReg(..) | Op::Word(_, 0) => operands[0],
        Op::Pure(Func::Add | Func::Sub | Func::FAdd(_), _)
            if matches!(operands, [LOADED, ONE, _] | [ONE, LOADED, _]) =>
        {
            COUNTED
        }
        // A choice between two values is no more personal than they are.
        Op::Pure(Func::Compare(..) | Func::FCompare(_) | Func::DCompare(_), _) => 0,
        Op::Pure(..) | Op::Pack(..) | Op::Word(..) => operands.iter().fold(0, |all, facts| all | facts) & PERSONAL,
        _ => 0,
    }
}
