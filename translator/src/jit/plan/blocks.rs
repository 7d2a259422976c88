//! Builds the block at one head: translates its region and runs the passes, or else arranges a call.

use super::{Action, Block, Body, Call, Ending, Planner, Route, State, WORK_LIMIT};
use crate::analyze::{Demand, Var, VarSet};
use crate::ir::{self, Flow, Func, Guard, Pc, Reg, Space, Start};
use crate::jit::bits::Bits;
use crate::jit::error::CompileError;
use crate::jit::graph::{End, NodeId};
use crate::jit::mir::{Boundary, Builder, Op, Refusal, Region, Stage};
use crate::jit::passes::PASSES;
use crate::jit::request::Guess;
use crate::jit::shape::{Shape, Shapes, WAITING_WORDS};
use crate::jit::translate::{self, EXIT_LIMIT, Source, Translation};
use std::fmt::Write;

/// The registers in which a host call leaves its result.
const HOST_RESULT: [Reg; 2] = [Reg(4), Reg(5)];

/// Past this many places where lanes wait, the interpreter takes over. The mask for each needs a word.
const WAITING_LIMIT: usize = WAITING_WORDS / 2 - EXIT_LIMIT;

impl Block {
    fn new(nodes: Vec<NodeId>, action: Action, after: Shapes, ending: Ending) -> Block {
        Block { nodes, action, after, ending, instructions: 0, run: None, fallback: None, listing: String::new() }
    }

    fn guesses(&self, guess: Guess) -> bool {
        let Action::Run(body) = &self.action else { return false };
        body.region.ops().any(|op| matches!(op, Op::Guard(guard) if guard.guess == guess))
    }
}

impl Planner<'_> {
    pub(super) fn block(&mut self, head: NodeId, state: &State) -> Result<Block, CompileError> {
        let mut block = self.block_alone(head, state)?;
        if block.guesses(Guess::Interior) {
            self.cx.avoided = Some(Guess::Interior);
            block.fallback = Some(Box::new(self.block_alone(head, state)?));
            self.cx.avoided = None;
        }
        Ok(block)
    }

    fn block_alone(&mut self, head: NodeId, state: &State) -> Result<Block, CompileError> {
        let simple = |action, ending| Block::new(vec![head], action, state.shapes.clone(), ending);
        loop {
            let node = &self.graph.nodes[head];
            let gives_up = self.work > WORK_LIMIT || state.waiting.len() > WAITING_LIMIT;
            let mut block = match node.end {
                End::Leave(Some(next)) if !gives_up => {
                    let mut block = simple(Action::Leave, self.jump(head, state, next));
                    if let Flow::Host(_) = self.program.insts[node.body.end].flow {
                        HOST_RESULT.into_iter().for_each(|reg| block.after[reg.into()] = Shape::Varying);
                    }
                    return Ok(block);
                }
                End::Synchronize(next) if !gives_up => simple(Action::Synchronize, self.jump(head, state, next)),
                End::Fork(fork) if !gives_up && node.is_interpreted => {
                    self.call(head, state, fork.taken.expect("an interpreted node only jumps"))
                }
                End::Fork(_) if !gives_up => match self.region(head, state)? {
                    Some(block) => block,
                    None => continue,
                },
                _ => return Ok(simple(Action::Leave, Ending::One(Route::default()))),
            };
            let steps = |&id: &NodeId| {
                let node = &self.graph.nodes[id];
                self.program.machine_instructions(node.body.start..node.body.end + usize::from(node.has_flow))
            };
            block.instructions = block.nodes.iter().map(steps).sum();
            return Ok(block);
        }
    }

    /// Gives `None` if an instruction was refused, after changing the graph so that it won't be again.
    fn region(&mut self, head: NodeId, state: &State) -> Result<Option<Block>, CompileError> {
        let protected = self.protected(head, &state.waiting);
        self.cx.boundary =
            Boundary { shapes: state.shapes.clone(), protected, active: state.active, changed: VarSet::default() };
        let (program, graph, block) = (self.program, &self.graph, self.request.block);
        let source = Source { program, graph, block, thread_index: self.thread_index, counts: self.counts };
        let mut listing = String::new();
        let mut translation = translate::translate(source, &mut self.cx, head, &state.waiting);
        if let Some(Translation { region, .. }) = &mut translation {
            self.run_passes(region, &mut listing)?;
        }
        let Some(translation) = translation.filter(|_| self.cx.refusals.is_empty()) else {
            self.heed_refusals(head);
            return Ok(None);
        };
        let ending = self.ending(state, &translation);
        let Translation { region, nodes, sides: [taken, untaken], last_fuel, .. } = translation;
        let Boundary { shapes, changed, .. } = std::mem::take(&mut self.cx.boundary);
        let run = taken.to.filter(|&to| untaken.to.is_some() && self.graph.nodes[to].run.is_some());
        let action = Action::Run(Body { preheader: None, region, changed, last_fuel });
        Ok(Some(Block { run, listing, ..Block::new(nodes, action, shapes, ending) }))
    }

    fn run_passes(&mut self, region: &mut Region, listing: &mut String) -> Result<(), CompileError> {
        self.work += region.len();
        self.inspect("translate", region, Stage::Translated, listing)?;
        for pass in PASSES {
            // The early passes still run after a refusal, so that one attempt finds most of them.
            if pass.stage >= Stage::InRange && !self.cx.refusals.is_empty() {
                break;
            }
            (pass.run)(region, &mut self.cx);
            self.inspect(pass.name, region, pass.stage, listing)?;
        }
        Ok(())
    }

    /// Verifies and lists a pass's work, as far as that is wanted.
    pub(super) fn inspect(
        &self,
        pass: &str,
        region: &Region,
        stage: Stage,
        listing: &mut String,
    ) -> Result<(), CompileError> {
        if self.conditions.verifies && self.cx.refusals.is_empty() {
            region.verify(stage).map_err(|complaint| CompileError::Internal(format!("after {pass}: {complaint}")))?;
        }
        if self.conditions.lists {
            let text = region.display(&self.cx.patterns).to_string();
            if !listing.ends_with(&format!(":\n{text}")) {
                let _ = write!(listing, "  after {pass}:\n{text}");
            }
        }
        Ok(())
    }

    fn heed_refusals(&mut self, head: NodeId) {
        let mut refusals = std::mem::take(&mut self.cx.refusals);
        // Cutting a node leaves its earlier instructions where they were, so the last go first.
        refusals.sort_unstable_by(|a, b| b.cmp(a));
        refusals.dedup_by_key(|(site, _)| *site);
        for (site, refusal) in refusals {
            let (id, pc) = (site.node as NodeId, site.pc as usize);
            if refusal == Refusal::Interpret || (id, pc) == (head, self.graph.nodes[head].body.start) {
                self.graph.isolate(id, pc);
            } else {
                self.graph.cut(id, pc);
            }
        }
    }

    fn call(&mut self, head: NodeId, state: &State, next: NodeId) -> Block {
        let (node, protected) = (&self.graph.nodes[head], self.protected(head, &state.waiting));
        let (inst, live, before) = (&self.program.insts[node.body.start], node.live[1].vars, &state.shapes);
        let guard = if node.run.is_some() { Guard::ALWAYS } else { inst.guard };
        let read: VarSet = inst.ops.iter().filter_map(Var::read_by).collect();
        let written: VarSet = inst.ops.iter().filter_map(Var::written_by).collect();
        let kept = written & if guard == Guard::ALWAYS { protected } else { protected | live };
        let agreed = inst.ops.iter().all(is_same_for_all_lanes) && read.iter().all(|var| before[var].is_uniform());
        let uniform: VarSet =
            (written & live).iter().filter(|&var| agreed && var.pred().is_none() && !kept.contains(var)).collect();
        let after = Shapes::new(live | protected, |var| match written.contains(var) {
            true if uniform.contains(var) => Shape::uniform(Bits::UNKNOWN),
            true => Shape::Varying,
            false => before[var],
        });

        let mut b = Builder::new(&mut self.cx);
        b.convert(read | kept, before, |_| Shape::Varying);
        let inputs: Vec<_> = guard.inputs().map(|pred| (pred, b.read(pred.into(), before[pred.into()]))).collect();
        let holds = b.formula(guard, &inputs);
        b.add(Op::Branch(holds));
        let call =
            Call { pc: node.body.start as Pc, before: b.region, spares_lanes: kept != VarSet::default(), uniform };
        Block::new(vec![head], Action::Call(call), after, self.jump(head, state, next))
    }

    /// The state in which a kernel starts, and the block that leads from there to its first instruction.
    pub(super) fn start_block(&mut self) -> Result<(State, Block), CompileError> {
        let live = self.graph.nodes[0].live[0].vars;
        let zero = |var: Var| if var.pred().is_some() { Shape::Lanes(0) } else { Shape::uniform(Bits::exactly(0)) };
        let complete = (self.request.block.iter().product::<u32>() as usize).is_multiple_of(self.cx.patterns.lanes);
        let state = State { shapes: Shapes::new(live, zero), waiting: Vec::new(), complete, active: None };
        self.cx.boundary = Boundary { shapes: state.shapes.clone(), ..Boundary::default() };

        let mut b = Builder::new(&mut self.cx);
        if self.program.start == Start::PackedIndex && live.contains(Reg(0).into()) {
            let packed = [0, 16, 26].into_iter().zip(0..).fold(b.word(0), |packed, (position, axis)| {
                let index = translate::thread_index(&mut b, axis, self.thread_index[usize::from(axis)]);
                let field = b.with(Func::Shl, index, position);
                b.binary(Func::Or, packed, field)
            });
            b.add(Op::Set(Reg(0).into(), packed, Demand::Bits));
        }
        let mut region = b.region;
        self.run_passes(&mut region, &mut String::new())?;
        let Boundary { shapes, changed, .. } = std::mem::take(&mut self.cx.boundary);
        let action = Action::Run(Body { preheader: None, region, changed, last_fuel: 0 });
        let block = Block::new(Vec::new(), action, shapes, self.jump(0, &state, 0));
        Ok((state, block))
    }
}

fn is_same_for_all_lanes(op: &ir::Op) -> bool {
    use ir::Op::*;
    match op {
        Load(access) => matches!(access.space, Space::Constant(_)),
        _ => matches!(
            op,
            Const(_) | Bool(_) | Reg(_) | Pred(_) | Clock | Pack(..) | Word(..) | Pure(..) | SetReg(..) | SetPred(..)
        ),
    }
}
