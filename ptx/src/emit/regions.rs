//! Finds where the lanes that a branch parts meet again: at its immediate post-dominator.
//!
//! The blocks from the branches that share a join up to that join are a region, which runs with the join on the
//! reconvergence stack. A region takes in the whole of any other that it reaches into, so regions nest even where the
//! flow is irreducible. An edge may enter several at once, and leaves only the innermost, at its join.

use crate::ir::{Block, BlockId, Blocks, End, Forest, Function, post_dominators, postorder};

/// Each region is named by its join.
pub struct Regions {
    /// The innermost region around each block.
    pub of_block: Vec<Option<BlockId>>,
    /// The region around each region.
    parents: Vec<Option<BlockId>>,
    /// For each region, how many are open within it, itself included.
    depths: Vec<usize>,
}

/// Lanes that go here are done with the function, so none need wait for them.
fn is_way_out(block: &Block) -> bool {
    block.end == End::Trap || block.is_bare_exit()
}

fn onward(function: &Function, block: &Block) -> Blocks {
    let successors = block.end.successors();
    let staying: Blocks = successors.iter().copied().filter(|&next| !is_way_out(&function.blocks[next])).collect();
    if staying.is_empty() { Blocks::from_slice(successors) } else { staying }
}

/// A loop that is left only by ways out has no post-dominator. This gives it one last block, in which its lanes meet
/// before each turn.
pub fn close_endless_loops(function: &mut Function) {
    let successors: Vec<Blocks> = function.blocks.iter().map(|block| onward(function, block)).collect();
    for (last, join) in post_dominators(&successors) {
        if join.is_some() || successors[last].iter().max().is_none_or(|&next| next > last) {
            continue;
        }
        let mut body = postorder([last], successors.len(), |id| successors[id].to_vec());
        let header = body.iter().copied().fold(last, BlockId::min);
        body.retain(|&id| successors[id].contains(&header));
        if body != [last] {
            let latch = function.new_block();
            function.blocks[latch] =
                Block { end: End::Jump(header), end_line: function.blocks[last].end_line, ..Block::default() };
            for id in body {
                let edges = function.blocks[id].end.successors_mut().iter_mut();
                edges.filter(|next| **next == header).for_each(|next| *next = latch);
            }
        }
    }
}

impl Regions {
    pub fn find(function: &Function) -> Regions {
        let successors: Vec<Blocks> = function.blocks.iter().map(|block| onward(function, block)).collect();
        let (count, joins) = (successors.len(), post_dominators(&successors));
        let mut branches = vec![Vec::new(); count];
        for &(block, join) in &joins {
            let diverges = successors[block].len() == 2
                && matches!(function.blocks[block].end, End::Branch { is_uniform: false, .. });
            if let Some(join) = join.filter(|&join| diverges && !is_way_out(&function.blocks[join])) {
                branches[join].push(block);
            }
        }
        let mut regions = Regions { of_block: vec![None; count], parents: vec![None; count], depths: vec![0; count] };
        let mut outermost = Forest::new(count);
        for &(join, _) in &joins {
            let mut pending = std::mem::take(&mut branches[join]);
            while let Some(block) = pending.pop() {
                match regions.of_block[block].map(|inner| outermost.root(inner)) {
                    _ if block == join => {}
                    None => {
                        regions.of_block[block] = Some(join);
                        pending.extend(&successors[block]);
                    }
                    Some(inner) if inner != join => {
                        regions.parents[inner] = Some(join);
                        outermost.link(inner, join);
                        pending.push(inner);
                    }
                    Some(_) => {}
                }
            }
        }
        for &(join, _) in joins.iter().rev() {
            regions.depths[join] = regions.parents[join].map_or(0, |parent| regions.depths[parent]) + 1;
        }
        regions
    }

    /// How many joins are open in a block.
    pub fn depth(&self, block: BlockId) -> usize {
        self.of_block[block].map_or(0, |join| self.depths[join])
    }

    /// How many joins are open on arriving by an edge, before any more are pushed.
    pub fn depth_on_arrival(&self, from: BlockId, to: BlockId) -> usize {
        (self.depth(from) - usize::from(self.of_block[from] == Some(to))).min(self.depth(to))
    }

    /// The joins that are open in a block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.of_block[block], |&join| self.parents[join])
    }
}
