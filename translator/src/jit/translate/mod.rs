//! Forms a region from some of the graph's nodes, and translates their warp IR to the middle IR.
//!
//! Nodes join a region in the order that the warp would run them. Where lanes part on their data, both sides are
//! worked out under masks and joined by selects, which is if-conversion. A side that is cold becomes a guard. The
//! region ends at a loop's back edge, at a barrier, and at a branch that scalars can decide.

mod instruction;
mod memory;

pub(super) use instruction::thread_index;

use super::graph::{ALWAYS, End, Fork, Graph, NodeId};
use super::mir::{Builder, Class, Context, Home, Id, Op, Refusal, Region, Site};
use super::request::Guess;
use super::shape::Shape;
use crate::analyze::{Demand, Var, VarSet};
use crate::ir::{self, Func, Guard, Inst, Pc, Program, Relation, Sign};
use crate::jit::bits::Bits;
use instruction::{Translator, Values};

/// The most instructions in a region, which bounds the work of the passes and of the register allocator.
const LENGTH_LIMIT: usize = 320;

/// The most side exits.
pub(super) const EXIT_LIMIT: usize = 8;

/// Ending a region and starting another costs about as much as this many instructions done for no lane.
const WASTE_LIMIT: u32 = 20;

/// A side that always has some lane still has idle vectors, which a region of its own would skip.
const BUSIEST_SIDE: u32 = ALWAYS * 3 / 4;

/// What a region is translated from.
#[derive(Clone, Copy)]
pub(super) struct Source<'s> {
    pub program: &'s Program,
    pub graph: &'s Graph,
    pub block: [u32; 3],
    pub thread_index: [Shape; 3],
    /// Whether the program reads the clock, so that it matters which instructions the warp runs.
    pub counts: bool,
}

/// Where some lanes go from a region, if they don't finish, and what they will read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub to: Option<NodeId>,
    pub needs: VarSet,
}

pub(super) struct Translation {
    pub region: Region,
    /// In order, from the head.
    pub nodes: Vec<NodeId>,
    /// One for each [`Op::Exit`].
    pub exits: Vec<Way>,
    /// Where [`Op::Branch`] sends the lanes in which it holds, and the others.
    pub sides: [Way; 2],
    /// Whether lanes take the first side only if all do.
    pub together: bool,
    /// The fuel that its last instruction burns. If that is any, the warp's turn may end after it.
    pub last_fuel: u32,
}

/// Some of the region's lanes, with their variables.
#[derive(Clone)]
struct Path {
    lanes: Id,
    values: Values,
    /// How often it has some lane, out of [`ALWAYS`].
    share: u32,
}

struct Former<'s, 'b, 'a> {
    t: Translator<'s, 'b, 'a>,
    /// Where lanes outside the region may be waiting.
    waiting: &'s [NodeId],
    nodes: Vec<NodeId>,
    /// The lanes that have been sent on, and haven't run yet.
    pending: Vec<(Way, Path)>,
    /// The targets of the edges that have been passed.
    arrivals: Vec<NodeId>,
    length: usize,
    /// About how many instructions have been done for no lane, since all were last together.
    waste: u32,
    burns: u32,
    /// For each value so far, whether it depends on lanes' own data.
    from_data: Vec<bool>,
}

/// The region that starts at a node, unless it adds a refusal to the context.
pub(super) fn translate(source: Source, cx: &mut Context, head: NodeId, waiting: &[NodeId]) -> Option<Translation> {
    let (nodes, pending, arrivals, from_data) = Default::default();
    let t = Translator::new(source, Builder::new(cx));
    let mut former = Former { t, waiting, nodes, pending, arrivals, length: 0, waste: 0, burns: 0, from_data };
    let (mut id, mut path) = (head, Path { lanes: former.t.b.all(), values: Values::default(), share: ALWAYS });
    loop {
        former.body(id, &mut path)?;
        let End::Fork(fork) = source.graph.nodes[id].end else { unreachable!("only nodes that fork are in regions") };
        let (burns, condition) = (former.burn(id, &path), former.condition(fork, &path));
        let sides = former.sides(fork, condition, &path);
        former.arrivals.extend(fork.hot_targets());
        let Some(next) = former.next(fork, condition, &sides) else {
            return Some(former.finish(fork, condition, path, burns));
        };
        sides.into_iter().for_each(|(way, path)| former.send(way, path));
        former.burns += burns;
        (id, path) = (next, former.take(next));
    }
}

/// Roughly what an instruction costs, in simple ones.
fn weight(inst: &Inst) -> u32 {
    let is_heavy = |op: &ir::Op| match op {
        ir::Op::Pure(func, _) => matches!(func, Func::Sfu(_)),
        op => op.access().is_some_and(|access| !matches!(access.space, ir::Space::Constant(_))),
    };
    if inst.ops.iter().any(is_heavy) { 4 } else { u32::from(!inst.ops.is_empty()) }
}

impl Former<'_, '_, '_> {
    fn body(&mut self, id: NodeId, path: &mut Path) -> Option<()> {
        let Source { program, graph, .. } = self.t.source;
        let node = &graph.nodes[id];
        self.nodes.push(id);
        for (pc, live) in node.body.clone().zip(&node.live[1..]) {
            let inst = &program.insts[pc];
            self.t.b.site = Site { node: id as u32, pc: pc as Pc };
            self.length += 1;
            let guard = if node.run.is_some() { Guard::ALWAYS } else { inst.guard };
            let added = match self.length > LENGTH_LIMIT || self.t.is_closed {
                true => Err(Refusal::Cut),
                false => self.t.instruction(inst, guard, live, path.lanes, &mut path.values),
            };
            added.map_err(|refusal| self.t.b.refuse(refusal)).ok()?;
        }
        self.t.b.site = Site { node: id as u32, pc: node.body.end as Pc };
        Some(())
    }

    /// Takes fuel for a node's last instruction, and says how much.
    fn burn(&mut self, id: NodeId, path: &Path) -> u32 {
        let (program, node) = (self.t.source.program, &self.t.source.graph.nodes[id]);
        if !node.has_flow || !program.burns_fuel(node.body.end as Pc) {
            return 0;
        }
        let fuel = program.insts[node.body.end].flow.fuel();
        self.t.b.add(Op::Burn(path.lanes, fuel));
        fuel
    }

    /// Where a fork's guard holds. If a side is guessed to get no lane, that is a constant.
    fn condition(&mut self, fork: Fork, path: &Path) -> Id {
        let holds = self.t.formula(fork.guard, &path.values);
        let Some(side) = fork.unseen else { return holds };
        let (is_from_data, is_tiled) = (self.is_from_data(holds), self.t.source.block[1] > 1);
        let guess = match self.t.b[holds].class {
            _ if fork.shares[side] == 0 => Guess::Cold,
            // A short side costs less to keep than to be wrong about, and data is the likeliest to change.
            _ if is_from_data => return holds,
            // A grid of tiles has edges all along, where a row of blocks has only its ends.
            Class::Mask | Class::Vector if is_tiled => Guess::Interior,
            _ => Guess::Cold,
        };
        let b = &mut self.t.b;
        let (takes_side, certain) = if side == 0 { (holds, 0) } else { (b.not(holds), u32::MAX) };
        b.never(takes_side, path.lanes, guess).map_or(holds, |()| b.lanes(certain))
    }

    fn ways(&self, fork: Fork) -> [Way; 2] {
        let graph = self.t.source.graph;
        let needs = |to: NodeId| match fork.taken {
            Some(run) if fork.rest == Some(to) => graph.needed_at(to, run),
            _ => graph.nodes[to].live[0].vars,
        };
        [fork.taken, fork.rest].map(|to| Way { to, needs: to.map(needs).unwrap_or_default() })
    }

    /// The sides of a fork that can have lanes.
    fn sides(&mut self, fork: Fork, condition: Id, path: &Path) -> Vec<(Way, Path)> {
        let (ways, b) = (self.ways(fork), &mut self.t.b);
        let conditions = [condition, b.not(condition)];
        let side = |side: usize| {
            let lanes = b.binary(Func::BoolAnd, path.lanes, conditions[side]);
            let share =
                if lanes == path.lanes { path.share } else { (path.share * fork.shares[side]).div_ceil(ALWAYS) };
            (b.constant(lanes) != Some(0)).then(|| (ways[side], Path { lanes, share, values: path.values.clone() }))
        };
        (0..2).filter_map(side).collect()
    }

    fn is_from_data(&mut self, id: Id) -> bool {
        let (region, known) = (&self.t.b.region, &mut self.from_data);
        for value in region.ids().skip(known.len()).map(|id| region[id]) {
            let own = matches!(value.op, Op::Row(_) | Op::Load(_) | Op::Float(..)) && value.class == Class::Vector;
            known.push(own || value.op.operands().iter().any(|operand| known[operand.index()]));
        }
        known[id.index()]
    }

    /// The node that the warp would run after a fork, if it should join the region.
    fn next(&mut self, fork: Fork, condition: Id, sides: &[(Way, Path)]) -> Option<NodeId> {
        let Source { program, graph, counts, .. } = self.t.source;
        let is_settled = matches!(self.t.b.constant(condition), Some(0 | u32::MAX));
        let converts =
            if counts { fork.rest.is_none() } else { is_settled || !fork.together && self.is_from_data(condition) };
        let sent = || self.pending.iter().chain(sides);
        let next = sent().filter_map(|(way, _)| way.to).min_by_key(|&id| graph.priority(id))?;
        let node = &graph.nodes[next];
        let runs_next = self.waiting.iter().all(|&other| graph.priority(next) < graph.priority(other));
        let all_arrived = self.arrivals.iter().filter(|&&id| id == next).count() == node.predecessors;
        let fits = self.length + node.body.len().min(LENGTH_LIMIT / 2) <= LENGTH_LIMIT && sent().count() <= EXIT_LIMIT;

        let share: u32 = sent().filter(|(way, _)| way.to == Some(next)).map(|(_, path)| path.share).sum();
        let cost: u32 = program.insts[node.body.clone()].iter().map(weight).sum();
        let together = sent().all(|(way, _)| way.to == Some(next));
        self.waste = if together { 0 } else { self.waste + cost * (ALWAYS - share.min(BUSIEST_SIDE)) / ALWAYS };
        let is_worthwhile = converts && fits && self.waste <= WASTE_LIMIT && !self.t.is_closed;
        (is_worthwhile && runs_next && all_arrived && !node.is_head).then_some(next)
    }

    fn send(&mut self, way: Way, path: Path) {
        match self.pending.iter().position(|(other, _)| other.to == way.to) {
            Some(at) => {
                let earlier = self.pending.remove(at);
                let joined = self.join(earlier, (way, path));
                self.pending.push(joined);
            }
            None => self.pending.push((way, path)),
        }
    }

    /// Two paths as one, whose lanes each keep the values that they will read.
    fn join(&mut self, (first_way, first): (Way, Path), (way, mut path): (Way, Path)) -> (Way, Path) {
        for var in Var::all() {
            path.values[var] = match (first_way.needs.contains(var), way.needs.contains(var)) {
                (false, false) => None,
                (true, true) if first.values[var] != path.values[var] => {
                    let (yes, no) = (self.t.read(var, &first.values), self.t.read(var, &path.values));
                    Some(self.t.b.select(first.lanes, yes, no))
                }
                (true, _) => first.values[var],
                (false, true) => path.values[var],
            };
        }
        path.lanes = self.t.b.binary(Func::BoolOr, first.lanes, path.lanes);
        path.share = (first.share + path.share).min(ALWAYS);
        (Way { needs: first_way.needs | way.needs, ..way }, path)
    }

    fn take(&mut self, id: NodeId) -> Path {
        let at = self.pending.iter().position(|(way, _)| way.to == Some(id)).expect("lanes were just sent there");
        let (_, path) = self.pending.remove(at);
        if self.pending.is_empty() { Path { lanes: self.t.b.all(), share: ALWAYS, ..path } } else { path }
    }

    fn finish(mut self, fork: Fork, condition: Id, path: Path, last_fuel: u32) -> Translation {
        let (sides, graph) = (self.ways(fork), self.t.source.graph);
        let open = [0, u32::MAX].map(|closed_by| self.t.b.constant(condition) != Some(closed_by));
        let mut ways: Vec<Way> = (0..2).filter(|&side| open[side]).map(|side| sides[side]).collect();
        let mut all = (Way { to: None, needs: ways.iter().fold(VarSet::default(), |all, way| all | way.needs) }, path);
        let mut exits = Vec::new();
        for (way, path) in std::mem::take(&mut self.pending) {
            self.t.b.add(Op::Exit(path.lanes));
            exits.push(way);
            all = self.join((way, path), all);
        }
        ways.extend(&exits);
        for (var, value) in all.0.needs.iter().filter_map(|var| Some((var, all.1.values[var]?))) {
            let demands = ways.iter().filter_map(|way| Some(graph.nodes[way.to?].live[0].demand(var)));
            self.t.b.add(Op::Set(var, value, demands.max().unwrap_or(Demand::Bits)));
        }
        self.t.b.add(Op::Branch(condition));
        self.guard_fuel();
        Translation { region: self.t.b.region, nodes: self.nodes, exits, sides, together: fork.together, last_fuel }
    }

    /// A turn can't end inside a region, so one that might is left to the interpreter.
    fn guard_fuel(&mut self) {
        let b = &mut self.t.b;
        let (fuel, all) = (b.scalar(Home::Fuel, Bits::UNKNOWN), b.all());
        let runs_out = b.with(Func::Compare(Relation::LT, Sign::Unsigned), fuel, self.burns);
        b.never(runs_out, all, Guess::Fuel).expect("this guess is never dropped");
    }
}
