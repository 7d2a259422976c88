//! Turns short branches into predicated instructions, once registers are allocated.

use crate::ir::{Block, BlockId, End, Function, Inst, Op, Src};

/// The most instructions on both sides of a branch together.
const LONGEST: usize = 7;

/// The side that unlocks a shared word is always predicated, since the engines know that shape of loop.
pub fn short_branches(function: &mut Function, is_wanted: bool) {
    let mut arrivals: Vec<usize> = function.predecessors().iter().map(Vec::len).collect();
    for id in (0..function.blocks.len()).rev() {
        let End::Branch { condition, targets, .. } = function.blocks[id].end else { continue };
        let onward = targets.map(|side| after_side(&function.blocks[side], condition).filter(|_| arrivals[side] == 1));
        let (is_side, join) = match onward {
            [Some(join), _] if join == targets[1] => ([true, false], join),
            [_, Some(join)] if join == targets[0] => ([false, true], join),
            [Some(join), Some(other)] if join == other => ([true, true], join),
            _ => continue,
        };
        let sides = [(targets[0], condition), (targets[1], condition.negated())];
        let sides: Vec<(BlockId, Src)> =
            sides.into_iter().zip(is_side).filter_map(|(side, is)| is.then_some(side)).collect();
        let insts = || sides.iter().flat_map(|&(side, _)| &function.blocks[side].insts);
        if !(is_wanted && insts().count() <= LONGEST || insts().any(|inst| matches!(inst.op, Op::Stsul | Op::Stscul))) {
            continue;
        }
        for (side, guard) in sides {
            let insts = std::mem::take(&mut function.blocks[side].insts);
            function.blocks[id].insts.extend(insts.into_iter().map(|inst| Inst { guard, ..inst }));
        }
        function.blocks[id].end = End::Jump(join);
        arrivals[join] -= 1;
    }
}

/// Where a block goes, if all of it can run under a condition.
fn after_side(block: &Block, condition: Src) -> Option<BlockId> {
    let End::Jump(next) = block.end else { return None };
    let can_be_guarded = |inst: &Inst| {
        let keeps_condition = inst.dsts.iter().all(|&dst| Some(dst) != condition.value());
        inst.guard == Src::TRUE && keeps_condition && !matches!(inst.op, Op::Call(_) | Op::Bar)
    };
    block.insts.iter().all(can_be_guarded).then_some(next)
}
