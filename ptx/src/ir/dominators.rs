//! Dominator trees, by Cooper, Harvey and Kennedy's iteration.

use super::{BlockId, Blocks, postorder};
use std::ops::Range;

pub struct Dominators {
    /// The immediate dominator of each node. The root is its own.
    pub parents: Vec<BlockId>,
    /// The places of each node's subtree in a preorder of the tree.
    spans: Vec<Range<usize>>,
}

impl Dominators {
    /// The nodes are numbered in reverse postorder, and all can be reached from node 0.
    pub fn new(predecessors: &[Vec<BlockId>]) -> Self {
        const UNKNOWN: BlockId = BlockId::MAX;
        let mut parents = vec![UNKNOWN; predecessors.len()];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in 1..predecessors.len() {
                // The latest first, so that a long chain of them is climbed only once.
                let known = predecessors[node].iter().rev().copied().filter(|&from| parents[from] != UNKNOWN);
                let parent = known.reduce(|a, b| common_ancestor(&parents, a, b)).unwrap_or(0);
                changed |= std::mem::replace(&mut parents[node], parent) != parent;
            }
        }
        Self { spans: spans(&parents), parents }
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.spans[above].contains(&self.spans[below].start)
    }

    /// The nodes, each followed by all that it dominates.
    pub fn preorder(&self) -> Vec<BlockId> {
        let mut order = vec![0; self.spans.len()];
        self.spans.iter().enumerate().for_each(|(node, span)| order[span.start] = node);
        order
    }
}

/// Each block's immediate post-dominator, with the blocks in an order that has each before its own.
pub fn post_dominators(successors: &[Blocks]) -> Vec<(BlockId, Option<BlockId>)> {
    let count = successors.len();
    let mut predecessors = vec![Vec::new(); count];
    for (from, successors) in successors.iter().enumerate() {
        successors.iter().for_each(|&to| predecessors[to].push(from));
    }
    // A loop with no way on counts as ending at its last block, which is then a root of the search.
    let (mut is_reached, mut is_end) = (vec![false; count], vec![false; count]);
    let ends = (0..count).filter(|&block| successors[block].is_empty()).chain((0..count).rev());
    let order = postorder(ends, count, |block| {
        is_end[block] = !successors[block].iter().any(|&next| is_reached[next]);
        is_reached[block] = true;
        predecessors[block].clone()
    });
    // Node 0 stands for leaving the function.
    let mut nodes = vec![0; count];
    order.iter().enumerate().for_each(|(place, &block)| nodes[block] = count - place);
    let mut later = vec![Vec::new(); count + 1];
    for block in 0..count {
        later[nodes[block]]
            .extend(is_end[block].then_some(0).into_iter().chain(successors[block].iter().map(|&next| nodes[next])));
    }
    let parents = Dominators::new(&later).parents;
    order.iter().map(|&block| (block, order.get(count - parents[nodes[block]]).copied())).collect()
}

fn common_ancestor(parents: &[BlockId], mut a: BlockId, mut b: BlockId) -> BlockId {
    while a != b {
        if a > b { a = parents[a] } else { b = parents[b] }
    }
    a
}

fn spans(parents: &[BlockId]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    for node in (1..parents.len()).rev() {
        sizes[parents[node]] += sizes[node];
    }
    let (mut spans, mut free) = (vec![0..sizes[0]; parents.len()], vec![1; parents.len()]);
    for node in 1..parents.len() {
        let start = free[parents[node]];
        free[parents[node]] += sizes[node];
        (spans[node], free[node]) = (start..start + sizes[node], start + 1);
    }
    spans
}
