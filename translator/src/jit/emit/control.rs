//! The plan's blocks and the edges between them: which lanes run next, and what becomes of the others.

use super::clif::Activity;
use super::homes::scalar_offset;
use super::region::{self, Condition, Lowered};
use super::{Emitter, Entry};
use crate::jit::error::CompileError;
use crate::jit::frame::Frame;
use crate::jit::graph::NodeId;
use crate::jit::mir::Home;
use crate::jit::plan::{Action, Block, Body, Ending, Part, Route, State};
use crate::jit::request::Guess;
use crate::state::{FUEL_PER_TURN, Status, Warp};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};
use std::mem::offset_of;

/// In a kernel of more instructions than this, code outside loops is kept small.
const LARGE: usize = 2000;

/// A loop or a kernel of more instructions than this would overflow the host's cache of decoded instructions, if each
/// were written out for several chunks.
const CROWDED: usize = 800;

/// The block that is being emitted.
#[derive(Clone, Copy)]
struct Current<'a> {
    state: &'a State,
    block: &'a Block,
    /// Its own entry, unless it starts the kernel.
    point: u32,
    /// Where the warp's turn most likely began.
    turn: Option<Entry>,
    /// Where it goes to loop back to itself, past its preheader.
    again: Option<ir::Block>,
}

/// The active lanes at the end of a block, by [`Part`].
struct Parts {
    all: Value,
    exits: Vec<Value>,
    rest: Value,
    /// Those of `rest` that take the last branch, and the others.
    sides: [Value; 2],
}

impl Parts {
    fn get(&self, part: Part) -> Value {
        match part {
            Part::Exit(index) => self.exits[index],
            Part::Rest => self.rest,
            Part::Taken => self.sides[0],
            Part::Untaken => self.sides[1],
        }
    }
}

fn activity(state: &State) -> Activity {
    match state.waiting[..] {
        _ if state.is_full() => Activity::Full,
        _ if let Some(lanes) = state.active => Activity::Exactly(lanes),
        [] => Activity::MostlyFull,
        _ => Activity::Any,
    }
}

impl Emitter<'_> {
    pub(super) fn blocks(&mut self, go_on: &dyn Fn() -> bool) -> Result<(), CompileError> {
        let plan = self.plan;
        self.make_entries();
        if let Some(((state, block), entry)) = plan.start.as_ref().zip(self.start) {
            self.e.b.switch_to_block(entry.code);
            self.start_warp();
            self.block(Current { state, block, point: entry.point, turn: None, again: None });
        }
        let (barriers, loop_lengths) = (plan.graph.last_barriers(), plan.program.loop_lengths());
        let size: usize = plan.blocks.iter().flatten().map(|(_, block)| block.instructions).sum();
        for (state, block) in plan.blocks.iter().flatten() {
            go_on().then_some(()).ok_or(CompileError::Cancelled)?;
            let (head, entry) = (block.nodes[0], self.entry(block.nodes[0]));
            let loop_length = loop_lengths[plan.graph.nodes[head].body.start];
            self.e.looping = loop_length.is_some();
            self.e.crowded = loop_length.map_or(size, |length| length.min(size)) > CROWDED;
            self.e.thorough = size <= LARGE || self.e.looping;
            self.e.b.switch_to_block(entry.code);
            let turn = barriers[head].map_or(self.start, |after| self.entries.get(after).copied().flatten());
            self.block(Current { state, block, point: entry.point, turn, again: None });
        }
        Ok(())
    }

    fn entry(&self, head: NodeId) -> Entry {
        self.entries[head].expect("an edge leads only to a node that has been planned")
    }

    fn start_warp(&mut self) {
        let e = &mut self.e;
        let (warp, threads) = (e.warp(), e.warp_word(offset_of!(Warp, threads)));
        e.store_warp_word(offset_of!(Warp, mask), threads);
        e.set_warp_word(offset_of!(Warp, fuel), FUEL_PER_TURN);
        if self.counts {
            let zero = e.b.ins().iconst(I64, 0);
            e.store(zero, warp, offset_of!(Warp, executed));
        }
    }

    /// Advances the clock past some instructions.
    fn count(&mut self, instructions: usize) {
        if self.counts && instructions > 0 {
            let warp = self.e.warp();
            let executed = self.e.load(I64, warp, offset_of!(Warp, executed));
            let executed = self.e.add(executed, instructions as i64);
            self.e.store(executed, warp, offset_of!(Warp, executed));
        }
    }

    fn block(&mut self, at: Current) {
        self.e.activity = activity(at.state);
        match &at.block.action {
            Action::Leave => self.leave(at.point),
            Action::Run(body) => self.run(at, body),
            action => {
                self.count(at.block.instructions);
                if let Action::Call(call) = action {
                    self.call(call);
                }
                self.ending(at, Vec::new(), None);
            }
        }
    }

    fn run(&mut self, mut at: Current, body: &Body) {
        let mut deopts = Vec::new();
        if let Some(preheader) = body.preheader.as_ref().filter(|preheader| preheader.has_effects()) {
            // The loop may work on strips that are idle now, so it needs safe values in those too.
            deopts = region::lower(&mut self.e, preheader, false).deopts;
            let again = *at.again.insert(self.e.b.create_block());
            self.e.b.ins().jump(again, &[]);
            self.e.b.switch_to_block(again);
        }
        let lowered = match at.block.nodes[..] {
            [] => region::lower_for_every_lane(&mut self.e, &body.region),
            _ => region::lower(&mut self.e, &body.region, true),
        };
        let Lowered { exits, condition, deopts: own } = lowered;
        self.count(at.block.instructions);
        self.ending(at, exits, condition);

        let fallback = at.block.fallback.as_deref().map(|block| (block, self.e.b.create_block()));
        for deopt in deopts.into_iter().chain(own) {
            match fallback.filter(|_| deopt.guess == Guess::Interior) {
                Some((_, code)) => {
                    self.rewind(deopt.block, deopt.undo);
                    self.e.b.ins().jump(code, &[]);
                }
                None => self.deoptimise(deopt, at.point),
            }
        }
        if let Some((block, code)) = fallback {
            self.e.b.switch_to_block(code);
            self.block(Current { block, again: None, ..at });
        }
    }

    fn ending(&mut self, at: Current, exits: Vec<Value>, condition: Option<Condition>) {
        let e = &mut self.e;
        let all = e.mask();
        let rest = exits.iter().fold(all, |rest, &exit| e.b.ins().bxor(rest, exit));
        let taken = match condition {
            Some(condition) if exits.is_empty() => e.active_of(condition.lanes),
            Some(condition) => e.b.ins().band(rest, condition.lanes),
            None => rest,
        };
        let parts = Parts { all, exits, rest, sides: [taken, e.b.ins().bxor(rest, taken)] };
        match &at.block.ending {
            Ending::One(route) => self.route(at, route, &parts),
            Ending::Either([taken, untaken]) => {
                let (otherwise, known) = (e.b.create_block(), e.known().clone());
                match condition.and_then(|condition| condition.truth) {
                    Some(truth) => e.branch_unless(truth, otherwise),
                    None => e.branch_if(parts.sides[1], otherwise),
                }
                self.route(at, taken, &parts);
                self.e.continue_in(otherwise, known);
                self.route(at, untaken, &parts);
            }
        }
    }

    /// Runs the first node in the queue that has lanes.
    fn route(&mut self, at: Current, route: &Route, parts: &Parts) {
        for edge in 0..route.edges.len() {
            let lanes = self.lanes_for(at, route, route.queue[edge], parts);
            if edge + 1 == route.edges.len() && !route.lanes_finish {
                return self.edge(at, route, edge, lanes, parts);
            }
            let (empty, known) = (self.e.b.create_block(), self.e.known().clone());
            self.e.branch_unless(lanes, empty);
            self.edge(at, route, edge, lanes, parts);
            self.e.continue_in(empty, known);
        }
        self.e.set_warp_word(offset_of!(Warp, status), Status::Finished as u32);
        self.end_turn(at.turn);
    }

    /// The lanes that were waiting at a node, with those now sent there.
    fn lanes_for(&mut self, at: Current, route: &Route, to: NodeId, parts: &Parts) -> Value {
        let e = &mut self.e;
        let waiting = at.state.waiting.iter().position(|&id| id == to).map(|slot| e.warp_word(scalar_offset(slot)));
        let sent = route.sent.iter().filter(|(_, id)| *id == to).map(|&(part, _)| parts.get(part));
        sent.chain(waiting).reduce(|a, b| e.b.ins().bor(a, b)).unwrap_or_else(|| e.int(0))
    }

    /// Records where the lanes wait that don't take an edge, as its target expects.
    fn park_others(&mut self, at: Current, route: &Route, edge: usize, parts: &Parts) {
        let (target, _) = self.plan.blocks[route.queue[edge]].as_ref().expect("its target has been planned");
        let mut moves = Vec::new();
        for (slot, &id) in target.waiting.iter().enumerate() {
            if !route.queue[edge + 1..].contains(&id) {
                moves.push((slot, self.e.int(0)));
            } else if at.state.waiting.get(slot) != Some(&id) || route.sent.iter().any(|(_, sent)| *sent == id) {
                moves.push((slot, self.lanes_for(at, route, id, parts)));
            }
        }
        moves.into_iter().for_each(|(slot, lanes)| self.e.store_warp_word(scalar_offset(slot), lanes));
    }

    fn edge(&mut self, at: Current, route: &Route, edge: usize, lanes: Value, parts: &Parts) {
        self.park_others(at, route, edge, parts);
        if lanes != parts.all {
            self.e.set_home_word(Home::Mask, lanes);
        }
        region::lower_for_every_lane(&mut self.e, &route.edges[edge].conversion);
        let (to, nodes) = (route.queue[edge], &self.plan.graph.nodes);
        let skipped = at.block.run.filter(|&run| run != to).and_then(|run| nodes[run].run);
        self.count(skipped.map_or(0, |run| run.instructions));

        let entry = self.entry(to);
        let next = at.again.filter(|_| at.block.nodes[0] == to).unwrap_or(entry.code);
        match at.block.action {
            Action::Synchronize => {
                self.e.set_warp_word(offset_of!(Warp, resume), entry.point);
                self.e.set_warp_word(offset_of!(Warp, status), Status::Synchronizing as u32);
                self.end_turn(at.turn);
            }
            Action::Run(Body { last_fuel: burnt @ 1.., .. }) => self.jump_or_yield(next, entry, burnt),
            _ => _ = self.e.b.ins().jump(next, &[]),
        }
    }

    /// The interpreter ends a turn before the instruction that finds no fuel, and this code just after it. No other
    /// warp can tell, since such an instruction only moves the warp on.
    fn jump_or_yield(&mut self, next: ir::Block, entry: Entry, burnt: u32) {
        let e = &mut self.e;
        let (fuel, empty) = (e.home_word(Home::Fuel), e.cold_block());
        let overdrawn = e.b.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        e.b.ins().brif(overdrawn, empty, &[], next, &[]);
        e.b.switch_to_block(empty);
        e.set_warp_word(offset_of!(Warp, resume), entry.point);
        e.set_warp_word(offset_of!(Warp, fuel), FUEL_PER_TURN - burnt);
        let (frame, one) = (e.frame(), e.int(1));
        e.store(one, frame, offset_of!(Frame, last_pass));
        e.b.ins().jump(self.next_warp, &[]);
    }
}
