//! The tables that go with generated code, and the moves between its form of a warp and the interpreter's.

use super::profile::Profile;
use super::request::Guess;
use super::shape::{AffineShape, MAX_GROUPS, Shape, base_word};
use crate::analyze::{Var, VarSet};
use crate::ir::{Func, Join, LANES, Op, Pc, Program};
use crate::state::{Entry, Row, Warp};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Lanes that may be waiting, at a point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Waiter {
    /// How many of the point's join points are open for them.
    pub depth: usize,
    pub pc: Pc,
    pub needs: VarSet,
}

/// A place where a warp can change hands. Its number is what [`Warp::resume`] holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Point {
    pub pc: Pc,
    pub joins: Vec<(Join, Pc)>,
    pub waiters: Vec<Waiter>,
    /// Whether the code takes every thread to be active or waiting.
    pub complete: bool,
    /// The active lanes, if the code takes them to be known.
    pub active: Option<u32>,
    /// What the active lanes will read.
    pub needs: VarSet,
    /// The variables that aren't simply where the interpreter keeps them. Patterns count in the tables' own list.
    pub shapes: Vec<(Var, Shape)>,
}

/// A guard in generated code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GuessSite {
    /// The value for [`Warp::resume`] when it fails.
    pub resume: u32,
    /// What was guessed.
    pub guess: Guess,
    /// Of which instructions.
    pub insts: Vec<Pc>,
    /// The code around them.
    pub neighbours: Range<Pc>,
}

/// What the runtime needs to know about one function of generated code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    pub(super) groups: usize,
    pub(super) nested: bool,
    pub(super) points: Vec<Point>,
    /// The points where a warp can enter, in order of address.
    pub(super) entries: Vec<(Pc, u32)>,
    /// The [`place`]s, in order, that the code passes through or has guessed to be cold.
    pub(super) covered: Vec<u64>,
    pub(super) profile: Profile,
    pub(super) guesses: Vec<GuessSite>,
    pub(super) patterns: Vec<[u32; LANES]>,
    /// Each as an instruction and one of its ops.
    pub(super) calls: Vec<(Pc, usize)>,
}

/// A number for an instruction under some join points. It only steers what is compiled, so two may collide.
pub(super) fn place(pc: Pc, joins: impl Iterator<Item = Pc>) -> u64 {
    joins.fold(pc.into(), |number: u64, target| number.wrapping_mul(0x1_0000_01b3) ^ u64::from(target))
}

impl Tables {
    /// The value for [`Warp::resume`] that starts the kernel. The code sets up all else but [`Warp::status`].
    pub const START: u32 = 1;

    /// The guards that the code makes.
    pub fn guesses(&self) -> &[GuessSite] {
        &self.guesses
    }

    /// Constants that the code reads.
    pub fn patterns(&self) -> Vec<Row> {
        self.patterns.iter().copied().map(Row).collect()
    }

    /// The functions that the code calls.
    pub fn calls(&self, program: &Program) -> Vec<Func> {
        let func = |&(pc, op): &(Pc, usize)| match program.insts.get(pc as usize)?.ops.get(op)? {
            Op::Pure(func, _) => Some(*func),
            _ => None,
        };
        self.calls.iter().filter_map(func).collect()
    }

    /// The instructions at which [`Tables::enter`] may succeed.
    pub fn entries(&self) -> impl Iterator<Item = Pc> {
        self.entries.iter().map(|&(pc, _)| pc)
    }

    /// Whether a warp is inside one of the code's regions, or on a cold path, so that it will soon reach an entry.
    pub fn covers(&self, warp: &Warp) -> bool {
        let joins = warp.stack.iter().filter(|entry| entry.join.is_some()).map(|entry| entry.target);
        self.covered.binary_search(&place(warp.pc, joins)).is_ok()
    }

    /// The profile that the code was compiled with.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The instruction at which a warp is suspended.
    pub fn pc(&self, resume: u32) -> Pc {
        self.points[resume as usize].pc
    }

    /// Puts a warp that is suspended past the start into the interpreter's form.
    pub fn recover(&self, warp: &mut Warp) {
        let point = &self.points[std::mem::take(&mut warp.resume) as usize];
        warp.pc = point.pc;
        for depth in 0..=point.joins.len() {
            let waiters =
                point.waiters.iter().zip(&warp.scalars).filter(|(waiter, lanes)| waiter.depth == depth && **lanes != 0);
            warp.stack.extend(waiters.map(|(waiter, &lanes)| Entry { join: None, target: waiter.pc, lanes }));
            warp.stack.extend(point.joins.get(depth).map(|&(join, target)| Entry {
                join: Some(join),
                target,
                lanes: 0,
            }));
        }
        for &(var, shape) in &point.shapes {
            match (shape, var.pred()) {
                (Shape::Lanes(lanes), Some(pred)) => warp.preds[pred] = lanes,
                (Shape::Affine(shape), None) => {
                    let stored =
                        |group| warp.scalars[base_word(var, if shape.grouped { group % self.groups } else { 0 })];
                    let bases = std::array::from_fn(|group| shape.bits.constant().unwrap_or_else(|| stored(group)));
                    warp.regs[var.index()] = self.row(shape, bases);
                }
                _ => {}
            }
        }
    }

    fn row(&self, shape: AffineShape, bases: [u32; MAX_GROUPS]) -> Row {
        let mut row = Row(self.patterns[shape.pattern.0 as usize]);
        for (lanes, base) in row.0.chunks_exact_mut(LANES / self.groups).zip(bases) {
            lanes.iter_mut().for_each(|lane| *lane = lane.wrapping_add(base));
        }
        row
    }

    /// Suspends a warp in the code's form, if the code has an entry where it is and assumes nothing false there.
    pub fn enter(&self, warp: &mut Warp) -> bool {
        let (pc, first) = (warp.pc, self.entries.partition_point(|&(pc, _)| pc < warp.pc));
        self.entries[first..].iter().take_while(|entry| entry.0 == pc).any(|&(_, resume)| {
            let point = &self.points[resume as usize];
            let Some(beneath) = self.take_stack(point, warp) else { return false };
            let present = warp.scalars[..point.waiters.len()].iter().fold(warp.mask, |present, lanes| present | lanes);
            let fits = (present == warp.threads || !point.complete)
                && point.active.is_none_or(|lanes| lanes == warp.mask)
                && point.shapes.iter().all(|&(var, shape)| self.take_value(point, warp, var, shape));
            if fits {
                warp.stack.truncate(beneath);
                warp.resume = resume;
            }
            fits
        })
    }

    /// Copies the waiting lanes to the warp's scalars, and says how much of the stack is beneath the code's part.
    fn take_stack(&self, point: &Point, warp: &mut Warp) -> Option<usize> {
        warp.scalars[..point.waiters.len()].fill(0);
        let mut depth = point.joins.len();
        for (at, entry) in warp.stack.iter().enumerate().rev() {
            if let Some(join) = entry.join {
                if depth == 0 {
                    return (self.nested && join == Join::Return).then_some(at + 1);
                }
                depth -= 1;
                (point.joins[depth] == (join, entry.target)).then_some(())?;
            }
            if entry.lanes != 0 {
                warp.scalars
                    [point.waiters.iter().position(|waiter| (waiter.depth, waiter.pc) == (depth, entry.target))?] |=
                    entry.lanes;
            }
        }
        (depth == 0).then_some(0)
    }

    /// Stores a variable as its shape says, if the lanes that will read it have that shape. Those lanes' view of it
    /// is left alone either way.
    fn take_value(&self, point: &Point, warp: &mut Warp, var: Var, shape: Shape) -> bool {
        let waiting = point.waiters.iter().zip(&warp.scalars).filter(|(waiter, _)| waiter.needs.contains(var));
        let readers =
            waiting.fold(if point.needs.contains(var) { warp.mask } else { 0 }, |readers, (_, lanes)| readers | lanes);
        match (shape, var.pred()) {
            (Shape::Lanes(lanes), Some(pred)) => (warp.preds[pred] ^ lanes) & readers == 0,
            (Shape::Agreed, Some(pred)) => {
                let agreed = if warp.preds[pred] & readers == 0 { 0 } else { u32::MAX };
                let fits = (warp.preds[pred] ^ agreed) & readers == 0;
                warp.preds[pred] = if fits { agreed } else { warp.preds[pred] };
                fits
            }
            (Shape::Affine(shape), None) => self.take_bases(warp, var, shape, readers),
            _ => true,
        }
    }

    fn take_bases(&self, warp: &mut Warp, var: Var, shape: AffineShape, readers: u32) -> bool {
        let (row, pattern, size) =
            (&warp.regs[var.index()].0, &self.patterns[shape.pattern.0 as usize], LANES / self.groups);
        let base_of = |lanes: u32| {
            row.get(lanes.trailing_zeros() as usize)
                .map(|value| value.wrapping_sub(pattern[lanes.trailing_zeros() as usize]))
        };
        let any = base_of(readers).unwrap_or(shape.bits.ones);
        let of_group = |group: usize| base_of(readers & u32::MAX >> (LANES - size) << (group % self.groups * size));
        let bases = std::array::from_fn(|group| of_group(group).filter(|_| shape.grouped).unwrap_or(any));
        let expected = self.row(shape, bases);
        let wrong = (0..LANES).fold(0, |wrong, lane| wrong | u32::from(expected.0[lane] != row[lane]) << lane);
        (0..self.groups).for_each(|group| warp.scalars[base_word(var, group)] = bases[group]);
        wrong & readers == 0 && bases.iter().all(|&base| shape.bits.admits(base))
    }
}
