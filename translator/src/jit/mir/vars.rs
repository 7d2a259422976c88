//! Reads and writes variables where their shapes say that they are.

use super::{Affine, Builder, Class, Home, Id, Op, Output};
use crate::analyze::{Var, VarSet};
use crate::jit::shape::{AffineShape, MAX_GROUPS, Shape, Shapes};
use std::array::from_fn;

impl Builder<'_, '_> {
    /// A variable as it was when the region began.
    pub fn read(&mut self, var: Var, shape: Shape) -> Id {
        match (shape, var.pred()) {
            (Shape::Dead, None) => self.word(0),
            (Shape::Dead, Some(_)) => self.lanes(0),
            (Shape::Lanes(lanes), _) => self.lanes(lanes),
            (Shape::Affine(shape), _) => self.read_affine(shape, |group| Home::Base(var, group)),
            (Shape::Varying, None) => self.add(Op::Row(Home::Var(var))),
            (shape, _) => self.add(Op::Pred(Home::Var(var), shape == Shape::Agreed)),
        }
    }

    /// An affine value, given where each group's base is.
    pub fn read_affine(&mut self, shape: AffineShape, home: impl Fn(u8) -> Home) -> Id {
        let groups = if shape.grouped { self.cx.patterns.groups } else { 1 };
        let bases = from_fn(|group| self.scalar(home((group % groups) as u8), shape.bits));
        self.affine(Affine { bases, lanes: self.cx.patterns.get(shape.pattern) })
    }

    /// The most particular shape that can hold a value.
    pub fn shape_of(&self, id: Id) -> Shape {
        let value = self[id];
        match (value.op, value.class, value.boolean) {
            (Op::Lanes(lanes), ..) => Shape::Lanes(lanes),
            (_, Class::Uniform, true) => Shape::Agreed,
            (_, Class::Uniform, false) => Shape::uniform(value.bits),
            (Op::Affine(bases, pattern), ..) => {
                let (grouped, bits) = (bases != [bases[0]; MAX_GROUPS], self.region.common_bits(bases));
                Shape::Affine(AffineShape { pattern, grouped, bits })
            }
            _ => Shape::Varying,
        }
    }

    /// Moves each of some variables to where a more general shape has it, in every lane.
    pub fn convert(&mut self, vars: VarSet, before: &Shapes, after: impl Fn(Var) -> Shape) {
        for var in vars.iter() {
            let (from, to) = (before[var], after(var));
            let in_place = match (from, to) {
                (Shape::Affine(from), Shape::Affine(to)) => from.bits.unknown != 0 && from.grouped == to.grouped,
                _ => matches!(from, Shape::Dead | Shape::Agreed) || from == to,
            };
            if !in_place {
                let value = self.read(var, from);
                self.write(var, to, Output { home: Home::Var(var), value, old: None, in_use: false });
            }
        }
    }

    /// Leaves a value where a shape has it. `output.home` is where the interpreter keeps the variable.
    pub fn write(&mut self, var: Var, shape: Shape, output: Output) {
        match (shape, self.as_affine(output.value)) {
            (Shape::Dead | Shape::Lanes(_), _) => {}
            (Shape::Affine(shape), _) if shape.bits.unknown == 0 => {}
            (Shape::Affine(shape), Some(value)) => {
                let groups = if shape.grouped { self.cx.patterns.groups } else { 1 };
                for (value, group) in self.by_group(value).bases.into_iter().zip(0..groups as u8) {
                    self.add(Op::SetWord(Output { home: Home::Base(var, group), value, ..output }));
                }
            }
            _ if var.pred().is_some() => _ = self.add(Op::SetWord(output)),
            _ => _ = self.add(Op::SetRow(output)),
        }
    }
}
