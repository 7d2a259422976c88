//! Where warps pass between generated code and the interpreter, and the tables that describe those places.

use super::region::{Deopt, Undo};
use super::{Emitter, Entry};
use crate::ir::{LANES, Pc};
use crate::jit::frame::Outcome;
use crate::jit::graph::NodeId;
use crate::jit::plan::{Action, Plan, State};
use crate::jit::request::Guess;
use crate::jit::shape::{AffineShape, Pattern, Shape};
use crate::jit::tables::{self, GuessSite, Point, Tables, Waiter};
use crate::state::Warp;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};
use std::mem::offset_of;

/// How far on each side of a wrong guess its [`GuessSite::neighbours`] reach.
const NEIGHBOURHOOD: Pc = 64;

impl Tables {
    /// Those of a plan, before any code is written for it.
    pub(super) fn for_plan(plan: &Plan) -> Tables {
        let nodes = &plan.graph.nodes;
        let inner = plan.blocks.iter().flatten().flat_map(|(_, block)| &block.nodes[1..]).map(|&id| &nodes[id]);
        let covered = inner.chain(nodes.iter().filter(|node| node.predecessors == 0));
        let mut covered: Vec<_> = covered
            .map(|node| tables::place(node.body.start as Pc, node.joins.iter().map(|&(_, target)| target)))
            .collect();
        covered.sort_unstable();
        Tables {
            groups: plan.patterns.groups,
            nested: plan.request.root.as_ref().is_some_and(|root| root.nested),
            points: vec![Point::default(); Tables::START as usize + 1],
            covered,
            profile: plan.request.profile.clone(),
            ..Tables::default()
        }
    }
}

impl Emitter<'_> {
    /// Gives each block a point and a place for its code.
    pub(super) fn make_entries(&mut self) {
        for (head, planned) in self.plan.blocks.iter().enumerate() {
            let entry = planned.as_ref().map(|(state, block)| {
                let (node, point) = (&self.plan.graph.nodes[head], self.point(head, state));
                // A run's lanes have been parted by its guard, and the interpreter's haven't.
                if node.run.is_none() && !matches!(block.action, Action::Leave) {
                    self.tables.entries.push((node.body.start as Pc, point));
                }
                Entry { point, code: self.e.b.create_block() }
            });
            self.entries.push(entry);
        }
        self.tables.entries.sort_unstable();
        self.start = self.plan.start.as_ref().map(|_| Entry { point: Tables::START, code: self.e.b.create_block() });
    }

    fn point(&mut self, head: NodeId, state: &State) -> u32 {
        let (graph, e) = (&self.plan.graph, &mut self.e);
        let elsewhere = |(var, shape)| match shape {
            Shape::Dead | Shape::Varying => None,
            Shape::Affine(shape) => {
                let pattern = Pattern(e.pattern(e.patterns.get(shape.pattern)));
                Some((var, Shape::Affine(AffineShape { pattern, ..shape })))
            }
            _ => Some((var, shape)),
        };
        let waiter = |&id: &NodeId| Waiter {
            depth: graph.nodes[id].joins.len(),
            pc: graph.nodes[id].body.start as Pc,
            needs: graph.needed_at(id, head),
        };
        let node = &graph.nodes[head];
        self.tables.points.push(Point {
            pc: node.body.start as Pc,
            joins: node.joins.clone(),
            waiters: state.waiting.iter().map(waiter).collect(),
            complete: state.complete,
            active: state.active,
            needs: node.live[0].vars,
            shapes: state.shapes.iter().filter_map(elsewhere).collect(),
        });
        self.tables.points.len() as u32 - 1
    }

    /// Ends the current block by handing the warp to the interpreter at a point.
    pub(super) fn leave(&mut self, point: u32) {
        self.e.set_warp_word(offset_of!(Warp, resume), point);
        self.return_with(Outcome::Left);
    }

    /// Fills the block that a guard jumps to when it fails, in the region that starts at a point.
    pub(super) fn deoptimise(&mut self, Deopt { block, guess, insts, undo }: Deopt, resume: u32) {
        self.rewind(block, undo);
        if guess == Guess::Fuel {
            return self.leave(resume);
        }
        let (first, last) = (insts.first().copied().unwrap_or(0), insts.last().copied().unwrap_or(0));
        let neighbours = first.saturating_sub(NEIGHBOURHOOD)..last + NEIGHBOURHOOD;
        self.tables.guesses.push(GuessSite { resume, guess, insts, neighbours });
        self.return_with(Outcome::WrongGuess(self.tables.guesses.len() - 1));
    }

    /// Starts the block that a failing guard jumps to, with the warp as it was at its region's start.
    pub(super) fn rewind(&mut self, block: Block, undo: Option<Undo>) {
        self.e.b.switch_to_block(block);
        undo.into_iter().for_each(|undo| self.restore_rows(undo));
    }

    fn restore_rows(&mut self, Undo { rows, strip }: Undo) {
        let e = &mut self.e;
        let chunks = match strip {
            Some(chunks) => {
                let mask = e.mask();
                let (strips, own) = (e.active_strips(mask, chunks), u32::MAX >> (LANES - chunks * e.lanes));
                let within = i64::from(e.first_lanes() & own);
                e.b.ins().imul_imm_u(strips, within)
            }
            None => e.int(e.first_lanes()),
        };
        let (looped, lane) = e.open_bits(chunks, &[], true);
        let [from, to] = [e.b.ins().stack_addr(I64, e.scratch, 0), e.warp()].map(|base| e.indexed(base, lane, 2));
        for (row, saved) in rows {
            let old = e.load(e.ints(), from, saved as usize);
            e.store(old, to, row);
        }
        e.close_bits(looped, &[]);
    }
}
