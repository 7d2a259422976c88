//! Builds the graph, by following the program under each stack of join points that it can have.

use super::{DEPTH_LIMIT, End, Fork, Graph, Joins, Node, NodeId, Run};
use crate::analyze::{self, ProgramLiveness, VarSet};
use crate::ir::{Flow, Guard, Inst, Join, Op, Pc, Program, Space};
use crate::jit::request::Root;
use ahash::AHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

/// Inlining stops once the graph holds this many times the program's instructions, plus `SPARE_INSTS`.
const GROWTH_LIMIT: usize = 3;
const SPARE_INSTS: usize = 2000;

/// The most instructions in a graph. Other functions cover the rest of a larger program, where it proves hot.
const MOST_INSTS: usize = 24_000;

/// This many instructions under one guard are worth a branch around them.
const RUN_WORTH_SKIPPING: usize = 6;

pub(super) fn walk(program: &Program, root: &Root) -> Graph {
    let mut walk = Walk {
        program,
        nested: root.nested,
        leaders: analyze::leaders(program),
        targeted: vec![false; program.insts.len() + 1],
        nodes: Vec::new(),
        numbers: AHashMap::new(),
        pending: BTreeSet::new(),
        budget: MOST_INSTS.min(program.insts.len() * GROWTH_LIMIT + SPARE_INSTS),
    };
    let waiting_at_root = walk.start(root);
    while let Some((_, id)) = walk.pending.pop_first() {
        walk.fill(id);
    }
    let leaves = root.nested || walk.nodes.iter().any(|node| node.end == End::Leave(None));
    let general = leaves.then(|| ProgramLiveness::new(program));
    add_liveness(program, &mut walk.nodes, general.as_ref());
    walk.find_what_skippers_need();
    let callers_need = general.filter(|_| root.nested).map_or_else(VarSet::default, |general| general.read);
    Graph { nodes: walk.nodes, waiting_at_root, callers_need }
}

fn add_liveness(program: &Program, nodes: &mut [Node], general: Option<&ProgramLiveness>) {
    let block = |node: &Node| {
        let mut block =
            analyze::Block { insts: node.body.start..node.body.end + usize::from(node.has_flow), ..Default::default() };
        match (node.end, general) {
            // Lanes that skip a run would do nothing in it, so to liveness they pass through it.
            (End::Fork(Fork { taken: Some(run), .. }), _) if nodes[run].run.is_some() => block.successors.push(run),
            (End::Fork(Fork { taken, rest, .. }), _) => block.successors.extend(taken.into_iter().chain(rest)),
            (End::Synchronize(next) | End::Leave(Some(next)), _) => block.successors.push(next),
            (End::Leave(None), Some(general)) => {
                block.insts = node.body.clone();
                block.outside = general.before(program, node.body.end);
            }
            (End::Leave(None), None) => unreachable!("leaving for good needs the program's liveness"),
        }
        block
    };
    let blocks: Vec<_> = nodes.iter().map(block).collect();
    for ((node, block), after) in nodes.iter_mut().zip(&blocks).zip(analyze::solve(&program.insts, &blocks)) {
        node.live = after.through(&program.insts[block.insts.clone()]);
        node.live.truncate(node.body.len() + 1);
    }
}

struct Walk<'a> {
    program: &'a Program,
    nested: bool,
    leaders: Vec<bool>,
    targeted: Vec<bool>,
    nodes: Vec<Node>,
    numbers: AHashMap<(Joins, usize), NodeId>,
    /// By depth of calls, so that callers are covered before the budget goes on callees.
    pending: BTreeSet<(usize, NodeId)>,
    budget: usize,
}

impl Walk<'_> {
    fn start(&mut self, root: &Root) -> Vec<NodeId> {
        for inst in &self.program.insts {
            if let Flow::Branch(target) | Flow::Push(_, target) = inst.flow {
                self.targeted[target as usize] = true;
            }
        }
        for pc in root.stack.iter().map(|&(_, target)| target).chain([root.pc]) {
            self.leaders[pc as usize] = true;
            self.targeted[pc as usize] = true;
        }
        let joins = |entries: &[(Option<Join>, Pc)]| -> Joins {
            entries.iter().filter_map(|&(join, target)| Some((join?, target))).collect()
        };
        self.node(&joins(&root.stack), root.pc as usize);
        let entries = root.stack.iter().enumerate();
        entries.map(|(at, &(_, target))| self.node(&joins(&root.stack[..at]), target as usize)).collect()
    }

    fn node(&mut self, joins: &[(Join, Pc)], pc: usize) -> NodeId {
        let pc = pc.min(self.program.insts.len() - 1);
        if let Some(&id) = self.numbers.get(&(joins.to_vec(), pc)) {
            return id;
        }
        let id = self.add(joins, pc..pc);
        self.numbers.insert((joins.to_vec(), pc), id);
        self.pending.insert((joins.iter().filter(|(join, _)| *join == Join::Return).count(), id));
        id
    }

    fn add(&mut self, joins: &[(Join, Pc)], body: Range<usize>) -> NodeId {
        self.nodes.push(Node { joins: joins.to_vec(), body, ..Node::default() });
        self.nodes.len() - 1
    }

    /// If no others wait with the lanes that skip a run, their guard is known to fail.
    fn find_what_skippers_need(&mut self) {
        for id in 0..self.nodes.len() {
            let Node { run: Some(run), ref body, has_flow, .. } = self.nodes[id] else { continue };
            let changed = self.program.insts[body.clone()].iter().any(|inst| inst.changes(run.guard));
            let live = &self.nodes[run.past].live[0];
            let skippers_need =
                if has_flow || changed || self.targeted[body.end] { live.vars } else { live.unless(run.guard) };
            self.nodes[id].run = Some(Run { skippers_need, ..run });
        }
    }

    fn fill(&mut self, id: NodeId) {
        if self.budget == 0 {
            return;
        }
        let (joins, start) = (self.nodes[id].joins.clone(), self.nodes[id].body.start);
        let mut pc = start;
        let (end, has_flow) = loop {
            if pc > start && self.leaders[pc] {
                break (End::jump(self.node(&joins, pc)), false);
            }
            if let Some(end) = self.run_from(pc) {
                break (self.fork_into_run(&joins, pc..end), false);
            }
            if self.program.insts[pc].flow != Flow::Next {
                break (self.end_for(&joins, pc, self.program.insts[pc].guard), true);
            }
            pc += 1;
        };
        self.budget = self.budget.saturating_sub(pc + 1 - start);
        let node = &mut self.nodes[id];
        (node.body.end, node.end, node.has_flow) = (pc, end, has_flow);
    }

    /// The end of the run of instructions under one guard that starts here, if it should have a node of its own.
    fn run_from(&self, start: usize) -> Option<usize> {
        let insts = &self.program.insts;
        let guard = insts[start].guard;
        guard.inputs().next()?;
        if matches!(insts[start].flow, Flow::Trap(_) | Flow::Host(_) | Flow::Barrier(_)) {
            return Some(start + 1);
        }
        let mut end = start;
        while insts[end].flow == Flow::Next && insts[end].guard == guard && (end == start || !self.leaders[end]) {
            end += 1;
            if insts[end - 1].changes(guard) {
                break;
            }
        }
        (end - start >= RUN_WORTH_SKIPPING || insts[start..end].iter().any(Inst::needs_its_lanes)).then_some(end)
    }

    fn fork_into_run(&mut self, joins: &[(Join, Pc)], insts: Range<usize>) -> End {
        let guard = self.program.insts[insts.start].guard;
        let has_flow = self.program.insts[insts.start].flow != Flow::Next;
        let run = self.add(joins, insts.start..insts.end - usize::from(has_flow));
        let after = self.node(joins, insts.end);
        self.budget = self.budget.saturating_sub(insts.len());
        let instructions = self.program.machine_instructions(insts);
        self.nodes[run].run = Some(Run { guard, past: after, instructions, skippers_need: VarSet::default() });
        self.nodes[run].has_flow = has_flow;
        self.nodes[run].end = if has_flow { End::Leave(Some(after)) } else { End::jump(after) };
        End::Fork(Fork::new(guard, Some(run), Some(after)))
    }

    fn end_for(&mut self, joins: &[(Join, Pc)], pc: usize, guard: Guard) -> End {
        let inst = &self.program.insts[pc];
        let opened = |join, target: usize| [joins, &[(join, target as Pc)]].concat();
        let taken = match inst.flow {
            _ if guard.table == 0 => None,
            Flow::Push(..) | Flow::Call(_) if joins.len() >= DEPTH_LIMIT => return End::Leave(None),
            Flow::Call(_) if joins.contains(&(Join::Return, pc as Pc + 1)) => return End::Leave(None),
            Flow::Branch(target) | Flow::BranchIfAll(target) => Some(self.node(joins, target as usize)),
            Flow::Push(join, target) => Some(self.node(&opened(join, target as usize), pc + 1)),
            Flow::Call(target) => Some(self.node(&opened(Join::Return, pc + 1), target as usize)),
            Flow::Park(join) => match joins.iter().rposition(|(open, _)| *open == join) {
                Some(at) => Some(self.node(&joins[..at], joins[at].1 as usize)),
                None if join == Join::Return && !self.nested => None,
                None => return End::Leave(None),
            },
            Flow::Exit => None,
            Flow::Barrier(_) if inst.synchronizes() => return End::Synchronize(self.node(joins, pc + 1)),
            Flow::Barrier(_) | Flow::Host(_) => return End::Leave(Some(self.node(joins, pc + 1))),
            Flow::Indirect(_) | Flow::Trap(_) | Flow::Quads(_) | Flow::Next => return End::Leave(None),
        };
        let rest = (guard.table != u16::MAX).then(|| self.node(joins, pc + 1));
        End::Fork(Fork { together: matches!(inst.flow, Flow::BranchIfAll(_)), ..Fork::new(guard, taken, rest) })
    }
}

impl Program {
    /// How many machine instructions begin among some steps.
    pub(in crate::jit) fn machine_instructions(&self, steps: Range<usize>) -> usize {
        self.insts[steps].iter().filter(|inst| inst.first).count()
    }

    /// For each instruction, how many the innermost loop around it has.
    pub(in crate::jit) fn loop_lengths(&self) -> Vec<Option<usize>> {
        let (mut lengths, mut open) = (vec![None; self.insts.len()], Vec::<Range<usize>>::new());
        for (pc, inst) in self.insts.iter().enumerate().rev() {
            if let Flow::Branch(target) | Flow::BranchIfAll(target) = inst.flow {
                open.push(target as usize..pc + 1);
            }
            while open.pop_if(|around| around.start > pc).is_some() {}
            lengths[pc] = open.last().map(Range::len);
        }
        lengths
    }

    /// Whether code that started at an instruction could get past it without the interpreter.
    pub fn is_worth_starting_at(&self, pc: Pc) -> bool {
        let inst = &self.insts[pc as usize];
        match inst.flow {
            Flow::Barrier(_) => inst.synchronizes(),
            flow => !matches!(
                flow,
                Flow::Indirect(_) | Flow::Host(_) | Flow::Trap(_) | Flow::Park(Join::Return) | Flow::Exit
            ),
        }
    }
}

impl Inst {
    /// Whether it writes a predicate that `guard` reads.
    pub(in crate::jit) fn changes(&self, guard: Guard) -> bool {
        self.ops.iter().any(|op| matches!(op, Op::SetPred(pred, _) if guard.inputs().any(|input| input == *pred)))
    }

    /// Whether running it in lanes whose guard fails could do harm, even with the results thrown away.
    fn needs_its_lanes(&self) -> bool {
        self.ops.iter().any(|op| match op {
            Op::Load(access) if matches!(access.space, Space::Constant(_) | Space::Shared) => {
                !matches!(self.ops[usize::from(access.base.0)], Op::Const(_))
            }
            _ => op.access().is_some() || matches!(op, Op::Texture(_)),
        })
    }

    /// Whether it is a plain `__syncthreads()`.
    pub fn synchronizes(&self) -> bool {
        let Flow::Barrier(barrier) = self.flow else { return false };
        let zero = |value: crate::ir::Value| self.ops[usize::from(value.0)] == Op::Const(0);
        barrier.waits && barrier.vote.is_none() && zero(barrier.id) && zero(barrier.threads)
    }
}
