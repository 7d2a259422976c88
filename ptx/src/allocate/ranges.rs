//! Where each value is live.
//!
//! Each instruction has three points in turn: it reads its operands, a call clobbers registers, and it writes.

use super::RegisterSet;
use super::constraints::Constraints;
use crate::ir::{Blocks, Callee, Class, Function, Inst, Op, Value};
use std::collections::BTreeMap;

pub type Point = u32;

const POINTS: Point = 3;
/// How much more a use counts for each loop that it is in.
const LOOP_WEIGHT: f32 = 8.0;

/// The stretches of code in which a register is taken: by each one's start, its end and what the register holds. Two
/// values can share a register where they hold the same thing.
#[derive(Clone, Default)]
pub struct Ranges(BTreeMap<Point, (Point, Option<Value>)>);

impl Ranges {
    fn iter(&self) -> impl Iterator<Item = (Point, Point, Option<Value>)> {
        self.0.iter().map(|(&start, &(end, contents))| (start, end, contents))
    }

    pub fn start(&self) -> Option<Point> {
        self.0.keys().next().copied()
    }

    pub fn length(&self) -> u32 {
        self.iter().map(|(start, end, _)| end - start).sum()
    }

    pub fn conflicts(&self, other: &Ranges) -> bool {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.iter().any(|(start, end, contents)| {
            let mut overlapping = many.0.range(..end).rev().take_while(|(_, (other_end, _))| *other_end > start);
            overlapping.any(|(_, (_, other))| *other != contents)
        })
    }

    /// Adds a stretch, which takes in those with the same contents that it touches.
    pub fn insert(&mut self, mut start: Point, mut end: Point, contents: Option<Value>) {
        let mut before = end + 1;
        while let Some((&other_start, &(other_end, other))) = self.0.range(..before).next_back()
            && other_end >= start
        {
            before = other_start;
            if other == contents {
                self.0.remove(&other_start);
                (start, end) = (start.min(other_start), end.max(other_end));
            }
        }
        self.0.insert(start, (end, contents));
    }

    pub fn merge(&mut self, mut other: Ranges) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        self.add(&other);
    }

    pub fn add(&mut self, other: &Ranges) {
        other.iter().for_each(|(start, end, contents)| self.insert(start, end, contents));
    }
}

#[derive(Clone, Default)]
pub struct Life {
    pub ranges: Ranges,
    /// Roughly how often it is read and written.
    pub weight: f32,
}

pub struct Liveness {
    /// Empty for the values of the other class.
    pub values: Vec<Life>,
    pub calls: Vec<(Point, RegisterSet)>,
}

impl Liveness {
    pub fn new(
        function: &Function,
        class: Class,
        constraints: &Constraints,
        clobbers: impl Fn(Callee) -> RegisterSet,
    ) -> Self {
        let (writers, readers) = function.writers_and_readers();
        let mut walk = Walk {
            liveness: Liveness { values: vec![Life::default(); writers.len()], calls: Vec::new() },
            contents: Contents::new(function),
            ends: vec![None; writers.len()],
            open: Vec::new(),
        };
        let is_wanted = |value: &Value| function.class(*value) == class;
        let mut start = 0;
        for (block, live_out) in function.blocks.iter().zip(live_out(function, class, &writers, &readers)) {
            let weight = LOOP_WEIGHT.powi(block.depth.min(8) as i32);
            let last = start + POINTS * block.insts.len() as Point;
            live_out.into_iter().for_each(|value| walk.read(value, last + POINTS, 0.0));
            block
                .end
                .condition()
                .and_then(|src| src.value())
                .filter(is_wanted)
                .inspect(|&value| walk.read(value, last + 1, weight));
            for (index, inst) in block.insts.iter().enumerate().rev() {
                let point = start + POINTS * index as Point;
                for &dst in inst.dsts.iter().filter(|dst| is_wanted(dst) && !constraints.discarded.contains(dst)) {
                    walk.write(dst, inst, point + 2, weight);
                }
                if let Op::Call(callee) = inst.op {
                    walk.liveness.calls.push((point + 1, clobbers(callee)));
                }
                inst.srcs
                    .iter()
                    .filter_map(|src| src.value())
                    .filter(is_wanted)
                    .for_each(|value| walk.read(value, point + 1, weight));
            }
            walk.reach_start(start);
            start = last + POINTS;
        }
        walk.liveness
    }
}

/// Follows each value back from where it is read to where it is written.
fn live_out(function: &Function, class: Class, writers: &[Blocks], readers: &[Blocks]) -> Vec<Vec<Value>> {
    let predecessors = function.predecessors();
    let mut live_out = vec![Vec::new(); predecessors.len()];
    for value in (0..readers.len() as u32).map(Value).filter(|&value| function.class(value) == class) {
        let mut pending = readers[value.index()].clone();
        while let Some(block) = pending.pop() {
            for &from in &predecessors[block] {
                if live_out[from].last() != Some(&value) {
                    live_out[from].push(value);
                    pending.extend(writers[value.index()].binary_search(&from).is_err().then_some(from));
                }
            }
        }
    }
    live_out
}

/// For each value that is written only once, the first value of the chain of copies that it comes from.
struct Contents(Vec<Option<Value>>);

impl Contents {
    fn new(function: &Function) -> Self {
        let mut writes = vec![0_u32; function.classes.len()];
        function.insts().flat_map(|inst| &inst.dsts).for_each(|dst| writes[dst.index()] += 1);
        let mut contents = Contents(vec![None; writes.len()]);
        for inst in function.insts() {
            for &dst in inst.dsts.iter().filter(|dst| writes[dst.index()] == 1) {
                contents.0[dst.index()] = Some(contents.written_by(inst, dst));
            }
        }
        contents
    }

    fn written_by(&self, inst: &Inst, dst: Value) -> Value {
        inst.copied().and_then(|src| self.0[src.index()]).unwrap_or(dst)
    }
}

/// Goes backwards through a block.
struct Walk {
    liveness: Liveness,
    contents: Contents,
    /// Where the stretch ends that each live value is in.
    ends: Vec<Option<Point>>,
    open: Vec<Value>,
}

impl Walk {
    fn read(&mut self, value: Value, end: Point, weight: f32) {
        self.liveness.values[value.index()].weight += weight;
        if self.ends[value.index()].is_none() {
            self.ends[value.index()] = Some(end);
            self.open.push(value);
        }
    }

    fn write(&mut self, value: Value, inst: &Inst, start: Point, weight: f32) {
        let (end, life) =
            (self.ends[value.index()].take().unwrap_or(start + 1), &mut self.liveness.values[value.index()]);
        life.ranges.insert(start, end, Some(self.contents.written_by(inst, value)));
        life.weight += weight;
    }

    fn reach_start(&mut self, start: Point) {
        for value in self.open.drain(..) {
            if let Some(end) = self.ends[value.index()].take() {
                let contents = self.contents.0[value.index()].unwrap_or(value);
                self.liveness.values[value.index()].ranges.insert(start, end, Some(contents));
            }
        }
    }
}
