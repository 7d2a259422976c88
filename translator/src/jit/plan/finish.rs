//! What must wait until every block is settled: the conversions on edges, and hoisting.

use super::{Action, Block, Plan, Planner, State};
use crate::ir::LANES;
use crate::jit::error::CompileError;
use crate::jit::mir::{Builder, Stage};
use crate::jit::passes::block_guards;
use crate::jit::passes::hoist::Hoisted;
use std::fmt::{self, Display, Formatter};

impl<'a> Planner<'a> {
    pub(super) fn finish(
        mut self,
        mut start: Option<(State, Block)>,
        mut blocks: Vec<Option<(State, Block)>>,
    ) -> Result<Plan<'a>, CompileError> {
        // A function that starts elsewhere is entered for one warp at a time.
        let is_shared = start.is_some() && self.request.block.iter().product::<u32>() > LANES as u32;
        let mut prologue = is_shared.then(Hoisted::for_block);
        for (state, block) in blocks.iter_mut().flatten().chain(&mut start) {
            self.finish_block(state, block, &mut prologue)?;
        }
        let prologue = prologue.map(|hoisted| hoisted.region).unwrap_or_default();
        let Planner { program, request, graph, cx, .. } = self;
        Ok(Plan { program, request, graph, patterns: cx.patterns, prologue, start, blocks })
    }

    fn finish_block(
        &mut self,
        state: &State,
        block: &mut Block,
        prologue: &mut Option<Hoisted>,
    ) -> Result<(), CompileError> {
        let head = block.nodes.first().copied();
        let mut loops = false;
        for route in block.ending.routes_mut() {
            for (edge, &to) in route.edges.iter_mut().zip(&route.queue) {
                let target = self.states[to].as_ref().expect("the planner has followed every edge");
                let mut b = Builder::new(&mut self.cx);
                b.convert(edge.carried, &block.after, |var| target.shapes[var]);
                edge.conversion = b.region;
                loops |= Some(to) == head && !state.waiting.contains(&to);
            }
        }
        if let Action::Run(body) = &mut block.action {
            if let Some(prologue) = prologue {
                block_guards::run(&mut body.region, &mut self.cx);
                self.inspect("block-guards", &body.region, Stage::Finished, &mut block.listing)?;
                prologue.take_block_uniform(&mut body.region, &mut self.cx);
                self.inspect("hoist-block", &body.region, Stage::Finished, &mut block.listing)?;
            }
            if loops {
                let preheader =
                    body.preheader.insert(Hoisted::out_of_loop(&mut body.region, &mut self.cx, body.changed));
                self.inspect("hoist-loop, before it", preheader, Stage::Finished, &mut block.listing)?;
                self.inspect("hoist-loop", &body.region, Stage::Finished, &mut block.listing)?;
            }
        }
        block.fallback.iter_mut().try_for_each(|fallback| self.finish_block(state, fallback, prologue))
    }
}

impl Display for Plan<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.prologue.has_effects() {
            write!(f, "once for the block:\n{}", self.prologue.display(&self.patterns))?;
        }
        for (state, block) in self.blocks.iter().flatten() {
            self.fmt_block(f, state, block)?;
            if let Some(fallback) = &block.fallback {
                f.write_str("at an edge, ")?;
                self.fmt_block(f, state, fallback)?;
            }
        }
        Ok(())
    }
}

impl Plan<'_> {
    /// Nodes are named by their first instructions.
    fn fmt_block(&self, f: &mut Formatter<'_>, state: &State, block: &Block) -> fmt::Result {
        let pc = |&id: &usize| self.graph.nodes[id].body.start;
        let kind = match block.action {
            Action::Leave => "leave",
            Action::Synchronize => "barrier",
            Action::Call(_) => "call",
            Action::Run(_) => "region",
        };
        write!(f, "{kind} {:?}", block.nodes.iter().map(pc).collect::<Vec<_>>())?;
        if !state.waiting.is_empty() {
            write!(f, ", while lanes wait at {:?}", state.waiting.iter().map(pc).collect::<Vec<_>>())?;
        }
        for route in block.ending.routes().iter().filter(|route| !route.sent.is_empty()) {
            write!(f, " -> {:?}", route.sent.iter().map(|(_, to)| pc(to)).collect::<Vec<_>>())?;
        }
        write!(f, "\n{}", block.listing)
    }
}
