//! Lays a function's blocks end to end, with the instructions of control flow and reconvergence.

use super::regions::Regions;
use crate::ir::{BlockId, Callee, End, Function, Inst, LineId, Op, Src};
use crate::target::Target;
use ahash::AHashMap;

/// An instruction of control flow. Its target is a `T`.
#[derive(Clone, Copy, Debug)]
pub enum Control<T> {
    Branch(T),
    /// Opens a join.
    Push(T),
    /// Opens the place that an indirect call returns to.
    PushReturn(T),
    /// Waits at the innermost join.
    Join,
    Return,
    Exit,
    Trap,
}

/// One instruction of the machine.
pub enum Step<T = usize> {
    Inst { inst: Inst, joins: bool },
    Control { control: Control<T>, guard: Src, line: Option<LineId> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Label {
    /// The way into a block for lanes that have this many joins open.
    Entry(BlockId, usize),
    /// Where the lanes that waited at a join go on.
    Landing(BlockId),
    Step(usize),
}

struct Sequencer<'f> {
    function: &'f Function,
    target: &'f Target,
    regions: Regions,
    /// For each block, the fewest and the most joins that are open on arriving.
    arrivals: Vec<[usize; 2]>,
    /// For each join, the last block that goes to it from its region.
    last_joiner: Vec<Option<BlockId>>,
    steps: Vec<Step<Label>>,
    labels: AHashMap<Label, usize>,
    line: Option<LineId>,
}

/// Each target is the index of a step.
pub fn sequence(function: &Function, target: &Target) -> Vec<Step> {
    let (regions, count) = (Regions::find(function), function.blocks.len());
    let (mut arrivals, mut last_joiner) = (vec![[usize::MAX, 0]; count], vec![None; count]);
    arrivals[0] = [0, 0];
    for (from, block) in function.blocks.iter().enumerate() {
        for &to in block.end.successors() {
            let depth = regions.depth_on_arrival(from, to);
            arrivals[to] = [arrivals[to][0].min(depth), arrivals[to][1].max(depth)];
            last_joiner[to] = (regions.of_block[from] == Some(to)).then_some(from).or(last_joiner[to]);
        }
    }
    let (steps, labels) = (Vec::new(), AHashMap::new());
    let mut sequencer = Sequencer { function, target, regions, arrivals, last_joiner, steps, labels, line: None };
    // A bare exit is copied to each place that goes to it.
    let blocks: Vec<BlockId> = (0..count).filter(|&id| id == 0 || !function.blocks[id].is_bare_exit()).collect();
    for (place, &id) in blocks.iter().enumerate() {
        sequencer.block(id, blocks.get(place + 1).copied());
    }
    let Sequencer { steps, labels, .. } = sequencer;
    let find = |label| if let Label::Step(index) = label { index } else { labels[&label] };
    let resolve = |step| match step {
        Step::Inst { inst, joins } => Step::Inst { inst, joins },
        Step::Control { control, guard, line } => Step::Control { control: Control::map(control, find), guard, line },
    };
    steps.into_iter().map(resolve).collect()
}

impl Sequencer<'_> {
    fn mark(&mut self, label: Label) {
        self.labels.insert(label, self.steps.len());
    }

    fn control(&mut self, control: Control<Label>, guard: Src) {
        self.steps.push(Step::Control { control, guard, line: self.line });
    }

    /// Marks the ways into a block, with the pushes between them. Gives the joins that can wait for the block's end.
    fn enter(&mut self, id: BlockId) -> Vec<BlockId> {
        let [fewest, most] = self.arrivals[id];
        let mut joins: Vec<BlockId> = self.regions.around(id).take(self.regions.depth(id) - fewest).collect();
        self.mark(Label::Entry(id, fewest));
        for depth in fewest + 1..=most {
            joins.pop().into_iter().for_each(|join| self.control(Control::Push(Label::Landing(join)), Src::TRUE));
            self.mark(Label::Entry(id, depth));
        }
        if let Some(from) = self.last_joiner[id].filter(|&from| from < id) {
            let entry = self.labels[&Label::Entry(id, self.regions.depth_on_arrival(from, id))];
            self.labels.insert(Label::Landing(id), entry);
        }
        joins
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.function.blocks[id];
        self.line = block.insts.first().map_or(block.end_line, |first| first.line);
        let joins = self.enter(id);
        for inst in &block.insts {
            self.line = inst.line;
            if inst.op == Op::Call(Callee::Pointer) {
                self.control(Control::PushReturn(Label::Step(self.steps.len() + 2)), Src::TRUE);
            }
            self.steps.push(Step::Inst { inst: inst.clone(), joins: false });
            // Kepler doesn't wait for a texel by itself.
            if inst.op.fetches_texel() && self.target.is_kepler() {
                self.steps.push(Step::Inst { inst: Inst::new(Op::Texdepbar, 0, &[], &[], inst.line), joins: false });
            }
        }
        self.line = block.end_line;
        joins.into_iter().rev().for_each(|join| self.control(Control::Push(Label::Landing(join)), Src::TRUE));
        // Lanes that meet at the top of a loop get there by a branch, so that the loop has one that goes backwards.
        let lands_here = self.regions.of_block[id].filter(|&join| join <= id && self.last_joiner[join] == Some(id));
        self.end(id, next.filter(|_| lands_here.is_none()));
        if let Some(join) = lands_here {
            self.mark(Label::Landing(join));
            self.control(Control::Branch(Label::Entry(join, self.regions.depth_on_arrival(id, join))), Src::TRUE);
        }
    }

    /// What takes lanes along an edge, unless they can fall into the next block.
    fn edge(&self, from: BlockId, to: BlockId, next: Option<BlockId>) -> Option<Control<Label>> {
        let (target, depth) = (&self.function.blocks[to], self.regions.depth_on_arrival(from, to));
        match target.end {
            End::Return if target.is_bare_exit() => Some(Control::Return),
            _ if target.is_bare_exit() => Some(Control::Exit),
            _ if self.regions.of_block[from] == Some(to) => Some(Control::Join),
            _ if next == Some(to) && depth == self.arrivals[to][0] => None,
            _ => Some(Control::Branch(Label::Entry(to, depth))),
        }
    }

    fn end(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.function.blocks[id];
        let last = match block.end {
            End::Jump(to) => self.edge(id, to, next),
            End::Branch { condition, targets, .. } => {
                let mut sides = [(condition, targets[0]), (condition.negated(), targets[1])];
                // A loop's branch back is the conditional one, and a side that falls through is last.
                sides.sort_by_key(|&(_, to)| (self.edge(id, to, next).is_none(), to > id));
                self.edge(id, sides[0].1, None).into_iter().for_each(|taken| self.control(taken, sides[0].0));
                self.edge(id, sides[1].1, next)
            }
            End::Return => Some(Control::Return),
            End::Exit => Some(Control::Exit),
            End::Trap => {
                self.control(Control::Trap, Src::TRUE);
                Some(Control::Exit)
            }
        };
        match (last, self.steps.last_mut()) {
            (Some(Control::Join), Some(Step::Inst { inst, joins }))
                if !block.insts.is_empty() && inst.guard == Src::TRUE && !matches!(inst.op, Op::Call(_) | Op::Bar) =>
            {
                *joins = true;
            }
            (Some(control), _) => self.control(control, Src::TRUE),
            (None, _) => {}
        }
    }
}

impl<T> Control<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Control<U> {
        match self {
            Control::Branch(target) => Control::Branch(convert(target)),
            Control::Push(target) => Control::Push(convert(target)),
            Control::PushReturn(target) => Control::PushReturn(convert(target)),
            Control::Join => Control::Join,
            Control::Return => Control::Return,
            Control::Exit => Control::Exit,
            Control::Trap => Control::Trap,
        }
    }
}

impl Step {
    pub fn inst(&self) -> Option<&Inst> {
        if let Step::Inst { inst, .. } = self { Some(inst) } else { None }
    }

    pub fn line(&self) -> Option<LineId> {
        match self {
            Step::Inst { inst, .. } => inst.line,
            Step::Control { line, .. } => *line,
        }
    }
}
