//! The control-flow graph, with the reconvergence stack resolved.
//!
//! A node is a run of instructions under one known stack of join points, so calls are inlined, and parking at a
//! join point is a plain edge to a node further out.

mod heat;
mod walk;

use super::request::Request;
use crate::analyze::{Live, VarSet};
use crate::ir::{Guard, Join, Pc, Program};
use std::cmp::Reverse;
use std::ops::Range;

/// The most join points that may be open in compiled code.
pub(super) const DEPTH_LIMIT: usize = 32;

/// The unit of [`Fork::shares`].
pub(super) const ALWAYS: u32 = 16;

pub(super) type NodeId = usize;

/// Open join points, innermost last.
pub(super) type Joins = Vec<(Join, Pc)>;

/// Lanes where `guard` holds go to `taken`, or exit; the others go to `rest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fork {
    pub guard: Guard,
    pub taken: Option<NodeId>,
    pub rest: Option<NodeId>,
    /// Whether lanes go to `taken` only if all do.
    pub together: bool,
    /// How often each side gets some lane, out of [`ALWAYS`]. Zero marks a cold side, which is guessed to get none.
    pub shares: [u32; 2],
    /// A side that the profile never saw taken, whether or not it is long enough to be cold.
    pub unseen: Option<usize>,
}

impl Fork {
    fn new(guard: Guard, taken: Option<NodeId>, rest: Option<NodeId>) -> Fork {
        let share = if guard.inputs().next().is_some() { ALWAYS / 2 } else { ALWAYS };
        Fork { guard, taken, rest, together: false, shares: [share; 2], unseen: None }
    }

    /// The nodes on its sides that aren't cold.
    pub fn hot_targets(&self) -> impl Iterator<Item = NodeId> + use<> {
        [self.taken, self.rest].into_iter().zip(self.shares).filter_map(|(to, share)| to.filter(|_| share > 0))
    }
}

/// How a node ends. Only one that forks has a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Fork(Fork),
    /// The warp waits for the whole block, then goes on.
    Synchronize(NodeId),
    /// The interpreter takes over, and may be back at a known node after one instruction.
    Leave(Option<NodeId>),
}

impl Default for End {
    fn default() -> End {
        End::Leave(None)
    }
}

impl End {
    fn jump(to: NodeId) -> End {
        End::Fork(Fork::new(Guard::ALWAYS, Some(to), None))
    }

    /// Where it leads, and where it leads if it isn't cold.
    fn targets(self, hot_only: bool) -> impl Iterator<Item = NodeId> {
        let fork = match self {
            End::Fork(fork) => fork,
            End::Synchronize(next) => Fork::new(Guard::ALWAYS, Some(next), None),
            End::Leave(next) => Fork::new(Guard::ALWAYS, next, None),
        };
        if hot_only { fork } else { Fork { shares: [ALWAYS; 2], ..fork } }.hot_targets()
    }
}

/// Instructions under one guard, by which an earlier node has parted the lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub guard: Guard,
    /// Where the lanes that skip it wait, and what they will read.
    pub past: NodeId,
    pub skippers_need: VarSet,
    /// How many machine instructions it has.
    pub instructions: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub joins: Joins,
    /// Its instructions that only have ops.
    pub body: Range<usize>,
    /// Whether `end` stands for the instruction after the body.
    pub has_flow: bool,
    pub end: End,
    /// The run that it is part of.
    pub run: Option<Run>,
    /// What is live before each instruction of the body, and last after the body.
    pub live: Vec<Live>,
    /// How many edges that aren't cold lead here.
    pub predecessors: usize,
    /// Whether it must start a region.
    pub is_head: bool,
    /// Whether its one instruction has no inline code.
    pub is_interpreted: bool,
}

pub(super) struct Graph {
    /// The root is first.
    pub nodes: Vec<Node>,
    /// Where lanes may be waiting at the root.
    pub waiting_at_root: Vec<NodeId>,
    /// What lanes that wait in unknown callers may need.
    pub callers_need: VarSet,
}

impl Graph {
    pub fn new(program: &Program, request: &Request) -> Graph {
        let mut graph = walk::walk(program, &request.root.clone().unwrap_or_default());
        for id in 0..graph.nodes.len() {
            if !matches!(graph.nodes[id].end, End::Fork(_)) {
                graph.cut(id, graph.nodes[id].body.end);
            }
        }
        // A skipped run still counts its instructions.
        if !program.reads_clock() {
            graph.apply_profile(&request.profile, &request.lessons);
        }
        graph.count_predecessors();
        graph
    }

    /// Of the nodes with lanes waiting, the one that is least by this runs first.
    pub fn priority(&self, id: NodeId) -> impl Ord + use<> {
        (Reverse(self.nodes[id].joins.len()), self.nodes[id].body.start, id)
    }

    /// What the lanes that wait at a node will read, while `running` runs.
    pub fn needed_at(&self, waiting: NodeId, running: NodeId) -> VarSet {
        match self.nodes[running].run {
            Some(run) if run.past == waiting => run.skippers_need,
            _ => self.nodes[waiting].live[0].vars,
        }
    }

    /// Makes a region start at one of a node's instructions, and gives the node that then starts there.
    pub fn cut(&mut self, id: NodeId, pc: usize) -> NodeId {
        let (tail_id, node) = (self.nodes.len(), &mut self.nodes[id]);
        if pc == node.body.start {
            node.is_head = true;
            return id;
        }
        let live = node.live.split_off(pc - node.body.start);
        node.live.push(live[0].clone());
        let (joins, body) = (node.joins.clone(), pc..node.body.end);
        let tail = Node { joins, body, live, predecessors: 1, is_head: true, ..*node };
        (node.body.end, node.has_flow, node.end) = (pc, false, End::jump(tail_id));
        self.nodes.push(tail);
        tail_id
    }

    /// Gives one of a node's instructions a node of its own, which calls the interpreter.
    pub fn isolate(&mut self, id: NodeId, pc: usize) {
        let id = self.cut(id, pc);
        let node = &self.nodes[id];
        let only_jumps = !node.has_flow && matches!(node.end, End::Fork(fork) if fork.guard == Guard::ALWAYS);
        if pc + 1 < node.body.end || !only_jumps {
            self.cut(id, pc + 1);
        }
        self.nodes[id].is_interpreted = true;
    }

    /// For each node, the one after the last barrier that leads to it. Of several, a loop's is the latest in the code.
    pub fn last_barriers(&self) -> Vec<Option<NodeId>> {
        let after = |node: &Node| if let End::Synchronize(next) = node.end { Some(next) } else { None };
        let mut starts: Vec<NodeId> =
            self.nodes.iter().filter(|node| node.predecessors > 0).filter_map(after).collect();
        starts.sort_by_key(|&id| Reverse(self.nodes[id].body.start));
        let mut last = vec![None; self.nodes.len()];
        for start in starts {
            let mut pending = vec![start];
            while let Some(id) = pending.pop() {
                if let (None, End::Fork(fork)) = (last[id], self.nodes[id].end) {
                    pending.extend(fork.hot_targets());
                }
                last[id].get_or_insert(start);
            }
        }
        last
    }
}
