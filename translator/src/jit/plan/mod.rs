//! Covers the graph with regions, and finds the shapes at the head of each.
//!
//! The analysis is optimistic: it starts from the root's shapes, and makes those of a head more general only when
//! an edge that a warp can really take requires it. A region is built again whenever its shapes change.

mod blocks;
mod finish;
mod routes;

pub(super) use routes::{Ending, Part, Route};

use super::error::CompileError;
use super::graph::{Graph, NodeId};
use super::mir::{Abilities, Context, Region};
use super::request::Request;
use super::shape::{Patterns, Shape, Shapes, WAITING_WORDS};
use crate::analyze::VarSet;
use crate::ir::{Join, LANES, Pc, Program};
use crate::state::thread_indices;
use std::collections::BTreeSet;

/// How many operations and edges may be built for one function, counting those built again. This bounds the time and
/// the memory that compiling takes. What is still unplanned then is left to the interpreter, or to other functions.
const WORK_LIMIT: usize = 120_000;

/// What is known on entry to a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct State {
    pub shapes: Shapes,
    /// The nodes where lanes may be waiting, the last to run first. The mask for each is at that index in the
    /// warp's scalars.
    pub waiting: Vec<NodeId>,
    /// Whether each lane is sure to be active or among those.
    pub complete: bool,
    /// The active lanes, if a branch on the lane's number has settled them.
    pub active: Option<u32>,
}

impl State {
    /// Whether every lane is sure to be active.
    pub fn is_full(&self) -> bool {
        self.complete && self.waiting.is_empty()
    }
}

/// An instruction that isn't inline.
pub(super) struct Call {
    pub pc: Pc,
    /// Puts its operands where the interpreter keeps them, and branches on its guard.
    pub before: Region,
    /// Whether lanes that don't execute it will read what it overwrites.
    pub spares_lanes: bool,
    /// Results that every lane agrees on, to be fetched from their rows.
    pub uniform: VarSet,
}

pub(super) struct Body {
    /// If the region loops back to itself, what is done only on the way in.
    pub preheader: Option<Region>,
    pub region: Region,
    /// The variables that it changes.
    pub changed: VarSet,
    /// The fuel that its last instruction burns, after which the warp's turn may end.
    pub last_fuel: u32,
}

pub(super) enum Action {
    /// The interpreter takes over, and may come back along the route.
    Leave,
    Synchronize,
    Call(Call),
    Run(Body),
}

/// What happens from one head to the next.
pub(super) struct Block {
    /// The first is the head.
    pub nodes: Vec<NodeId>,
    pub action: Action,
    pub after: Shapes,
    pub ending: Ending,
    /// How many machine instructions it has.
    pub instructions: usize,
    /// A run that it ends by forking into. The interpreter steps through that even if no lane executes it.
    pub run: Option<NodeId>,
    /// What runs in its place when the warp proves not to be in the interior.
    pub fallback: Option<Box<Block>>,
    /// The region after each pass, if a listing is wanted.
    pub listing: String,
}

pub(super) struct Plan<'a> {
    pub program: &'a Program,
    pub request: &'a Request,
    pub graph: Graph,
    pub patterns: Patterns,
    /// Runs once on each entry to the function, and fills the temporaries that hold block-uniform values.
    pub prologue: Region,
    /// What happens to zeroed registers before the first instruction, unless the function starts elsewhere.
    pub start: Option<(State, Block)>,
    /// For each node that heads a block.
    pub blocks: Vec<Option<(State, Block)>>,
}

/// What the planner needs to know of the host and of its caller.
pub(super) struct Conditions<'a> {
    pub abilities: Abilities,
    pub vector_lanes: usize,
    /// Whether to verify each pass's work, and whether to list it.
    pub verifies: bool,
    pub lists: bool,
    pub go_on: &'a dyn Fn() -> bool,
}

struct Planner<'a> {
    program: &'a Program,
    request: &'a Request,
    conditions: &'a Conditions<'a>,
    graph: Graph,
    cx: Context<'a>,
    thread_index: [Shape; 3],
    counts: bool,
    work: usize,
    states: Vec<Option<State>>,
    /// The heads whose blocks must be built, in the order to build them.
    pending: BTreeSet<(Vec<Pc>, NodeId)>,
}

impl<'a> Plan<'a> {
    pub fn new(
        program: &'a Program,
        request: &'a Request,
        conditions: &'a Conditions,
    ) -> Result<Plan<'a>, CompileError> {
        let mut planner = Planner::new(program, request, conditions);
        let start = planner.start()?;
        let mut blocks = Vec::new();
        while let Some((_, head)) = planner.pending.pop_first() {
            (conditions.go_on)().then_some(()).ok_or(CompileError::Cancelled)?;
            let state = planner.states[head].clone().expect("a head is pending only once it has a state");
            if state.waiting.len() > WAITING_WORDS {
                return Err(CompileError::Limit("too many sides of branches can be waiting at once"));
            }
            let block = planner.block(head, &state)?;
            planner.follow(&state, &block);
            blocks.resize_with(planner.graph.nodes.len(), || None);
            blocks[head] = Some((state, block));
        }
        planner.finish(start, blocks)
    }
}

impl<'a> Planner<'a> {
    fn new(program: &'a Program, request: &'a Request, conditions: &'a Conditions) -> Planner<'a> {
        let mut patterns = Patterns::new(request.block, conditions.vector_lanes);
        let warps = request.block.iter().product::<u32>().div_ceil(LANES as u32);
        let indices: Vec<_> = (0..warps).map(|warp| thread_indices(warp, request.block)).collect();
        let along = |axis: usize| indices.iter().map(|rows| rows[axis].0).collect::<Vec<_>>();
        let thread_index = std::array::from_fn(|axis| Shape::of_rows(&along(axis), &mut patterns));
        let (abilities, lessons, (refusals, boundary)) = (conditions.abilities, &request.lessons, Default::default());
        let cx = Context { patterns, abilities, lessons, avoided: None, refusals, boundary };
        let (graph, counts, (states, pending)) =
            (Graph::new(program, request), program.reads_clock(), Default::default());
        Planner { program, request, conditions, graph, cx, thread_index, counts, work: 0, states, pending }
    }

    /// Gives the root its state.
    fn start(&mut self) -> Result<Option<(State, Block)>, CompileError> {
        if self.request.root.is_some() {
            let waiting = self.in_waiting_order(self.graph.waiting_at_root.iter().copied());
            let vars = self.graph.nodes[0].live[0].vars | self.protected(0, &waiting);
            self.reach(
                0,
                State { shapes: Shapes::new(vars, |_| Shape::Varying), waiting, complete: false, active: None },
            );
            return Ok(None);
        }
        let (state, block) = self.start_block()?;
        self.follow(&state, &block);
        Ok(Some((state, block)))
    }

    fn in_waiting_order(&self, nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
        let mut nodes: Vec<_> = nodes.collect();
        nodes.sort_by_key(|&id| std::cmp::Reverse(self.graph.priority(id)));
        nodes.dedup();
        nodes
    }

    /// What must keep its value in inactive lanes.
    fn protected(&self, running: NodeId, waiting: &[NodeId]) -> VarSet {
        waiting.iter().fold(self.graph.callers_need, |vars, &id| vars | self.graph.needed_at(id, running))
    }

    /// Takes a block's shapes along each of its edges.
    fn follow(&mut self, state: &State, block: &Block) {
        for route in block.ending.routes() {
            for (at, edge) in route.edges.iter().enumerate() {
                let waiting = route.queue[at + 1..].iter().rev().copied().collect();
                let shapes = Shapes::new(edge.carried, |var| block.after[var]);
                self.work += 2 * route.queue.len() + edge.carried.iter().count() / 2;
                let (complete, active) = (state.complete && !route.lanes_finish, edge.active);
                self.reach(route.queue[at], State { shapes, waiting, complete, active });
            }
        }
        block.fallback.iter().for_each(|fallback| self.follow(state, fallback));
    }

    fn reach(&mut self, head: NodeId, mut state: State) {
        self.states.resize(self.graph.nodes.len(), None);
        if let Some(old) = &self.states[head] {
            state.waiting = self.in_waiting_order(old.waiting.iter().chain(&state.waiting).copied());
            state.shapes = old.shapes.either(&state.shapes, &mut self.cx.patterns);
            state.complete &= old.complete;
            state.active = state.active.filter(|_| state.active == old.active);
            if state == *old {
                return;
            }
        }
        state.waiting.iter().chain([&head]).for_each(|&id| self.graph.nodes[id].is_head = true);
        self.states[head] = Some(state);
        // In order of address, with callees at their call sites, most nodes come after those that lead to them.
        let node = &self.graph.nodes[head];
        let calls = node.joins.iter().filter(|(join, _)| *join == Join::Return).map(|&(_, pc)| pc.saturating_sub(1));
        self.pending.insert((calls.chain([node.body.start as Pc]).collect(), head));
    }
}
