//! Removes needless blocks and branches, and leaves the rest in order.

use super::order;
use crate::ir::{BlockId, End, Function, Inst};

pub fn blocks(function: &mut Function) {
    bypass_empty(function);
    for block in &mut function.blocks {
        if let End::Branch { condition, targets, .. } = block.end
            && let Some(holds) = condition.truth().or((targets[0] == targets[1]).then_some(true))
        {
            block.end = End::Jump(targets[usize::from(!holds)]);
        }
    }
    order::blocks(function);
    if merge_chains(function) {
        order::blocks(function);
    }
}

fn bypass_empty(function: &mut Function) {
    let mut onward: Vec<BlockId> = (0..function.blocks.len()).collect();
    for (id, block) in function.blocks.iter().enumerate().rev() {
        if let End::Jump(next) = block.end
            && block.insts.is_empty()
            && block.phis.is_empty()
            && function.blocks[next].phis.is_empty()
        {
            onward[id] = onward[next];
        }
    }
    for block in &mut function.blocks {
        block.end.successors_mut().iter_mut().for_each(|next| *next = onward[*next]);
    }
}

/// Joins each block to the one before it, if that is the only way from one to the other. Says whether any was.
fn merge_chains(function: &mut Function) -> bool {
    let predecessors = function.predecessors();
    let mut merged_into: Vec<BlockId> = (0..function.blocks.len()).collect();
    for id in 0..function.blocks.len() {
        while let End::Jump(next) = function.blocks[id].end
            && predecessors[next].len() == 1
        {
            let tail = std::mem::take(&mut function.blocks[next]);
            let block = &mut function.blocks[id];
            block.insts.extend(tail.phis.iter().map(|phi| Inst::copy(phi.dst, phi.args[0].1, block.end_line)));
            block.insts.extend(tail.insts);
            (block.end, block.end_line) = (tail.end, tail.end_line);
            merged_into[next] = id;
        }
    }
    for phi in function.blocks.iter_mut().flat_map(|block| &mut block.phis) {
        phi.args.iter_mut().for_each(|(from, _)| *from = merged_into[*from]);
    }
    merged_into.iter().enumerate().any(|(id, &into)| id != into)
}
