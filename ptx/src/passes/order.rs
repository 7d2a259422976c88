//! Puts blocks in reverse postorder with each loop in one piece, and drops those that can't be reached.

use crate::ir::{BlockId, Dominators, Forest, Function, postorder};

pub fn blocks(function: &mut Function) {
    let no_exits = vec![Vec::new(); function.blocks.len()];
    sort(function, &no_exits);
    let loops = Loops::find(function);
    for (id, block) in function.blocks.iter_mut().enumerate() {
        block.depth = loops.depth[id];
    }
    let exits = loops.exits(function);
    if exits.iter().any(|exits| !exits.is_empty()) {
        sort(function, &exits);
    }
}

/// What the search reaches first comes last, so it goes to a loop's exits as soon as it reaches the header.
fn sort(function: &mut Function, exits: &[Vec<BlockId>]) {
    let next = |id: BlockId| {
        let mut next = function.blocks[id].end.successors().to_vec();
        next.sort_unstable_by(|a, b| b.cmp(a));
        [&exits[id][..], &next].concat()
    };
    let mut order = postorder([0], function.blocks.len(), next);
    order.reverse();
    let mut numbers = vec![None; function.blocks.len()];
    order.iter().enumerate().for_each(|(new, &old)| numbers[old] = Some(new));
    let ends: Vec<_> = function.blocks.iter().map(|block| block.end).collect();
    let renumbered = order.iter().map(|&old| {
        let mut block = std::mem::take(&mut function.blocks[old]);
        block.end.successors_mut().iter_mut().for_each(|next| *next = numbers[*next].unwrap_or_default());
        for phi in &mut block.phis {
            let kept = phi.args.iter().filter(|(from, _)| ends[*from].successors().contains(&old));
            phi.args = kept.filter_map(|&(from, arg)| Some((numbers[from]?, arg))).collect();
        }
        block
    });
    function.blocks = renumbered.collect();
}

/// The natural loops. A cycle with several entries is none.
struct Loops {
    /// The header of the innermost loop around each block. For a header, that is the next loop out.
    parent: Vec<Option<BlockId>>,
    is_header: Vec<bool>,
    depth: Vec<u32>,
}

impl Loops {
    fn find(function: &Function) -> Loops {
        let (predecessors, count) = (function.predecessors(), function.blocks.len());
        let dominators = Dominators::new(&predecessors);
        let mut loops = Loops { parent: vec![None; count], is_header: vec![false; count], depth: vec![0; count] };
        let mut outermost = Forest::new(count);
        for header in (0..count).rev() {
            let mut pending: Vec<BlockId> =
                predecessors[header].iter().copied().filter(|&from| dominators.dominates(header, from)).collect();
            loops.is_header[header] = !pending.is_empty();
            while let Some(block) = pending.pop().map(|block| outermost.root(block)) {
                if block != header {
                    loops.parent[block] = Some(header);
                    outermost.link(block, header);
                    pending.extend(&predecessors[block]);
                }
            }
        }
        for block in 0..count {
            let outer = loops.parent[block].map_or(0, |header| loops.depth[header]);
            loops.depth[block] = outer + u32::from(loops.is_header[block]);
        }
        loops
    }

    /// For each header, the targets of the edges that leave its loop and none further out, the latest first.
    fn exits(&self, function: &Function) -> Vec<Vec<BlockId>> {
        let mut exits = vec![Vec::new(); function.blocks.len()];
        for (from, block) in function.blocks.iter().enumerate() {
            for &to in block.end.successors().iter().filter(|&&to| to > from) {
                let (mut inner, mut left) = (if self.is_header[from] { Some(from) } else { self.parent[from] }, None);
                while let Some(header) = inner.filter(|_| inner != self.parent[to]) {
                    (left, inner) = (Some(header), self.parent[header]);
                }
                left.into_iter().for_each(|header| exits[header].push(to));
            }
        }
        exits.iter_mut().for_each(|exits| exits.sort_unstable_by(|a, b| b.cmp(a)));
        exits
    }
}
