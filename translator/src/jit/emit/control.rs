//! Nodes and the edges between them: which lanes run next, and moving values to the shapes expected there.

use super::Emitter;
use super::points::Origin;
use crate::jit::dag::{Class, Home};
use crate::jit::frame::{Frame, Outcome};
use crate::jit::graph::{End, NodeId};
use crate::jit::plan::{Ending, NodePlan, Part, Route, State};
use crate::jit::segment::{Draft, Segment};
use crate::jit::tables::Tables;
use crate::state::{FUEL_PER_TURN, Status, Warp};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use std::mem::offset_of;

/// In a kernel of more instructions than this, code outside loops is kept small.
const LARGE: usize = 2000;

/// The active lanes at the end of a node, by [`Part`].
type Parts = [Value; 3];

/// What can be told of a node's mask ahead of time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Full,
    /// No lanes wait elsewhere, so only those that have exited are missing.
    MostlyFull,
    Any,
}

impl Activity {
    fn of(state: &State) -> Activity {
        match state.waiting[..] {
            _ if state.is_full() => Activity::Full,
            [] => Activity::MostlyFull,
            _ => Activity::Any,
        }
    }
}

/// The end of a node.
#[derive(Clone, Copy)]
struct Junction<'a> {
    plans: &'a [Option<NodePlan>],
    id: NodeId,
    node: &'a NodePlan,
    /// Where the warp's turn most likely began.
    turn: Option<(u32, Block)>,
}

impl Emitter<'_, '_> {
    pub(super) fn nodes(&mut self) {
        let plans = std::mem::take(&mut self.plan.nodes);
        let reached = || plans.iter().enumerate().filter_map(|(id, node)| Some((id, node.as_ref()?)));
        self.starts = vec![None; plans.len()];
        for (id, node) in reached() {
            let (pc, block) = (self.plan.graph.nodes[id].body.start, self.b.create_block());
            let point = self.point(Origin { node: id, pc, shapes: &node.state.shapes, state: &node.state });
            self.starts[id] = Some((point, block));
            // A run's lanes have been parted by its guard, and the interpreter's haven't.
            if self.plan.graph.nodes[id].run.is_none()
                && !(node.pieces.is_empty() && matches!(node.ending, Ending::Leave(_)))
            {
                self.tables.entries.push((pc as u32, point));
                self.resumable.push((point, block));
            }
        }
        let root = plans[0].as_ref().filter(|_| self.plan.setting.request.root.is_none());
        let (start, barriers) = (root.map(|root| self.start(root)), self.plan.graph.last_barriers());
        let size: usize = reached().map(|(id, _)| self.plan.graph.nodes[id].body.len()).sum();
        let looping = self.plan.program.in_loops();
        for (id, node) in reached() {
            self.looping = looping[self.plan.graph.nodes[id].body.start];
            self.thorough = size <= LARGE || self.looping;
            self.activity = Activity::of(&node.state);
            self.b.switch_to_block(self.start_of(id).1);
            for piece in &node.pieces {
                self.piece(
                    Origin { node: id, pc: piece.insts.start, shapes: &piece.before, state: &node.state },
                    piece,
                );
            }
            let turn = barriers[id].map_or(start, |after| self.starts[after]);
            self.ending(Junction { plans: &plans, id, node, turn });
        }
    }

    pub(super) fn mask(&mut self) -> Value {
        if self.activity == Activity::Full { self.int(u32::MAX) } else { self.warp_word(offset_of!(Warp, mask)) }
    }

    /// Moves values to other shapes. Lanes that wait hold those values too, so no chunk may be skipped as idle.
    pub(super) fn conversion(&mut self, segment: &Segment) {
        let own = std::mem::replace(&mut self.activity, Activity::Full);
        self.segment(segment, None);
        self.activity = own;
    }

    fn start_of(&self, id: NodeId) -> (u32, Block) {
        self.starts[id].expect("an edge leads only to a node that the analysis reached")
    }

    fn start(&mut self, root: &NodePlan) -> (u32, Block) {
        let block = self.b.create_block();
        self.resumable.push((Tables::START, block));
        self.b.switch_to_block(block);
        let (warp, threads) = (self.warp(), self.warp_word(offset_of!(Warp, threads)));
        self.store_warp_word(offset_of!(Warp, mask), threads);
        self.set_warp_word(offset_of!(Warp, fuel), FUEL_PER_TURN);
        if self.counts {
            let zero = self.b.ins().iconst(I64, 0);
            self.store(zero, warp, offset_of!(Warp, executed));
        }
        (0..root.state.waiting.len()).for_each(|slot| self.set_warp_word(Home::scalar(slot), 0));
        let (zeros, live) = (self.plan.zeros(), self.plan.graph.nodes[0].live[0].vars);
        let segment = self.plan.start(&zeros).convert(live, |var| root.state.shapes[var]);
        self.conversion(&segment);
        let first = self.start_of(0).1;
        self.b.ins().jump(first, &[]);
        (Tables::START, block)
    }

    fn ending(&mut self, at: Junction) {
        let (pc, has_flow) = (self.plan.graph.nodes[at.id].body.end, self.plan.graph.nodes[at.id].has_flow);
        let origin = Origin { node: at.id, pc, shapes: &at.node.after, state: &at.node.state };
        if has_flow && !matches!(at.node.ending, Ending::Leave(_)) {
            if self.plan.program.burns_fuel(pc as u32) {
                self.burn_fuel(origin);
            }
            self.count(pc..pc + 1);
        }
        let mask = self.mask();
        match &at.node.ending {
            Ending::Leave(_) => {
                let point = self.point(origin);
                self.set_warp_word(offset_of!(Warp, resume), point);
                self.return_with(Outcome::Left);
            }
            Ending::One(route) => self.route(at, route, [mask; 3]),
            Ending::Either(test, [taken, rest]) => {
                let (holds, otherwise) = (self.test(test), self.b.create_block());
                let known = self.known().clone();
                if test.segment.dag[test.lanes].class == Class::Uniform {
                    self.branch_unless(holds, otherwise);
                } else {
                    let failing = self.b.ins().band_not(mask, holds);
                    self.branch_if(failing, otherwise);
                }
                self.route(at, taken, [mask; 3]);
                self.continue_in(otherwise, known);
                self.route(at, rest, [mask; 3]);
            }
            Ending::Split(test, route) => {
                let holds = self.test(test);
                let taken = if self.activity == Activity::Full { holds } else { self.b.ins().band(mask, holds) };
                let rest = self.b.ins().bxor(mask, taken);
                self.route(at, route, [mask, taken, rest]);
            }
        }
    }

    fn burn_fuel(&mut self, origin: Origin) {
        let (point, block, empty) = (self.point(origin), self.b.create_block(), self.cold_block());
        self.resumable.push((point, block));
        self.b.ins().jump(block, &[]);

        self.b.switch_to_block(empty);
        self.set_warp_word(offset_of!(Warp, resume), point);
        self.set_warp_word(offset_of!(Warp, fuel), FUEL_PER_TURN);
        let (frame, one) = (self.frame(), self.int(1));
        self.store(one, frame, offset_of!(Frame, last_pass));
        self.b.ins().jump(self.next_warp, &[]);

        self.b.switch_to_block(block);
        let fuel = self.warp_word(offset_of!(Warp, fuel));
        self.branch_unless(fuel, empty);
        let fuel = self.b.ins().iadd_imm_s(fuel, -1);
        self.store_warp_word(offset_of!(Warp, fuel), fuel);
    }

    /// Runs the first node in the queue that has lanes.
    fn route(&mut self, at: Junction, route: &Route, parts: Parts) {
        for edge in route.edges() {
            let lanes = self.lanes_for(at, route, route.queue[edge], parts);
            if route.certain == Some(edge) {
                return self.edge(at, route, edge, lanes, parts);
            }
            let (empty, known) = (self.b.create_block(), self.known().clone());
            self.branch_unless(lanes, empty);
            self.edge(at, route, edge, lanes, parts);
            self.continue_in(empty, known);
        }
        self.set_warp_word(offset_of!(Warp, status), Status::Finished as u32);
        self.end_turn(at.turn);
    }

    /// The lanes that were waiting at a node, with those now sent there.
    fn lanes_for(&mut self, at: Junction, route: &Route, to: NodeId, parts: Parts) -> Value {
        let waiting =
            at.node.state.waiting.iter().position(|&id| id == to).map(|slot| self.warp_word(Home::scalar(slot)));
        let sent = route.sent.iter().filter(|(_, id)| *id == to).map(|&(part, _)| parts[part as usize]);
        sent.chain(waiting).reduce(|a, b| self.b.ins().bor(a, b)).unwrap_or_else(|| self.int(0))
    }

    fn edge(&mut self, at: Junction, route: &Route, edge: usize, lanes: Value, parts: Parts) {
        let to = route.queue[edge];
        let state = &at.plans[to].as_ref().expect("an edge leads only to a node that the analysis reached").state;
        let mut moves = Vec::new();
        for (slot, &id) in state.waiting.iter().enumerate() {
            if !route.queue[edge + 1..].contains(&id) {
                moves.push((Home::scalar(slot), self.int(0)));
            } else if at.node.state.waiting.get(slot) != Some(&id) || route.sent.iter().any(|(_, sent)| *sent == id) {
                moves.push((Home::scalar(slot), self.lanes_for(at, route, id, parts)));
            }
        }
        if lanes != parts[Part::All as usize] {
            moves.push((offset_of!(Warp, mask), lanes));
        }
        moves.into_iter().for_each(|(offset, value)| self.store_warp_word(offset, value));

        let carried = self.plan.carried(at.id, route, edge);
        let segment = Draft::new(&mut self.plan.setting, &at.node.after).convert(carried, |var| state.shapes[var]);
        self.conversion(&segment);

        let (point, block) = self.start_of(to);
        match self.plan.graph.nodes[at.id].end {
            End::Synchronize(_) => {
                self.set_warp_word(offset_of!(Warp, resume), point);
                self.set_warp_word(offset_of!(Warp, status), Status::Synchronizing as u32);
                return self.end_turn(at.turn);
            }
            // The interpreter steps through a run that no lane executes.
            End::Fork { taken: Some(run), .. } if run != to && self.plan.graph.nodes[run].run.is_some() => {
                let run = &self.plan.graph.nodes[run];
                self.count(run.body.start..run.body.end + usize::from(run.has_flow));
            }
            _ => {}
        }
        self.b.ins().jump(block, &[]);
    }
}
