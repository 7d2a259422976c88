//! Marks the sides of branches that a profile shows to be cold. What only they lead to isn't compiled.

use super::{ALWAYS, End, Fork, Graph, NodeId};
use crate::ir::Pc;
use crate::jit::profile::Profile;
use crate::jit::request::{Guess, Lessons};

/// A branch must have been seen this often for its unused side to count as cold.
const ENOUGH_VISITS: u16 = 4;

/// And that side must have this many instructions of its own.
const COLD_LENGTH: usize = 8;

/// Marks what can be reached from some nodes.
fn flood<I: Iterator<Item = NodeId>>(count: usize, mut pending: Vec<NodeId>, next: impl Fn(NodeId) -> I) -> Vec<bool> {
    let mut reached = vec![false; count];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(next(id));
        }
    }
    reached
}

impl Graph {
    fn roots(&self) -> Vec<NodeId> {
        [0].into_iter().chain(self.waiting_at_root.iter().copied()).collect()
    }

    pub(super) fn apply_profile(&mut self, profile: &Profile, lessons: &Lessons) {
        let rejoins = self.leading_to_seen_code(profile);
        for node in &mut self.nodes {
            let (pc, End::Fork(fork)) = (node.body.end as Pc, &mut node.end) else { continue };
            let counts = profile.at(pc);
            if fork.guard.inputs().next().is_none() || counts.visits < ENOUGH_VISITS {
                continue;
            }
            for (side, (to, count)) in
                [(fork.taken, counts.executed), (fork.rest, counts.skipped)].into_iter().enumerate()
            {
                // A side that leads only to code not yet seen may be the way out of a long loop.
                let may_be_cold =
                    (profile.complete || to.is_none_or(|to| rejoins[to])) && !lessons.forbids(pc, Guess::Cold);
                if count > 0 || may_be_cold {
                    fork.shares[side] = (ALWAYS * u32::from(count)).div_ceil(counts.visits.into());
                }
            }
            fork.unseen = fork.shares.iter().position(|&share| share == 0);
        }
        let hot = flood(self.nodes.len(), self.roots(), |id| self.nodes[id].end.targets(true));
        for id in 0..self.nodes.len() {
            if let End::Fork(mut fork @ Fork { unseen: Some(side), .. }) = self.nodes[id].end
                && [fork.taken, fork.rest][side].is_none_or(|to| self.is_short(to, &hot))
            {
                fork.shares[side] = 1;
                self.nodes[id].end = End::Fork(fork);
            }
        }
    }

    /// Whether only a few plain instructions lie between a node and the hot code.
    fn is_short(&self, first: NodeId, hot: &[bool]) -> bool {
        let (mut pending, mut length) = (vec![first], 0);
        while let Some(id) = pending.pop() {
            let node = &self.nodes[id];
            if !hot[id] {
                length += if let End::Fork(_) = node.end { node.body.len() + 1 } else { COLD_LENGTH };
                if length >= COLD_LENGTH {
                    return false;
                }
                pending.extend(node.end.targets(false));
            }
        }
        true
    }

    /// The nodes from which some path leads to one that the profile has been through.
    fn leading_to_seen_code(&self, profile: &Profile) -> Vec<bool> {
        let seen = flood(self.nodes.len(), self.roots(), |id| match self.nodes[id].end {
            End::Fork(mut fork) if fork.guard.inputs().next().is_some() => {
                let counts = profile.at(self.nodes[id].body.end as Pc);
                fork.shares = [counts.executed.into(), counts.skipped.into()];
                End::Fork(fork).targets(true)
            }
            end => end.targets(false),
        });
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            node.end.targets(false).for_each(|to| predecessors[to].push(id));
        }
        flood(self.nodes.len(), (0..seen.len()).filter(|&id| seen[id]).collect(), |id| predecessors[id].iter().copied())
    }

    pub(super) fn count_predecessors(&mut self) {
        let hot = flood(self.nodes.len(), self.roots(), |id| self.nodes[id].end.targets(true));
        self.nodes.iter_mut().for_each(|node| node.predecessors = 0);
        let edges = (0..hot.len()).filter(|&id| hot[id]).flat_map(|id| self.nodes[id].end.targets(true));
        let targets: Vec<NodeId> = edges.chain(self.roots()).collect();
        targets.into_iter().for_each(|to| self.nodes[to].predecessors += 1);
    }
}
