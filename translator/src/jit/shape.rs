//! How a value varies across a warp's lanes, and where generated code therefore keeps it.

use super::bits::Bits;
use crate::analyze::{Var, VarSet};
use crate::ir::{LANES, Reg};
use crate::state::SCALAR_WORDS;
use ahash::AHashMap;
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};

/// The most groups into which a warp is cut.
pub(super) const MAX_GROUPS: usize = 4;

/// Where the masks of waiting lanes start in [`crate::state::Warp::scalars`]; the registers' bases follow.
pub(super) const WAITING_WORDS: usize = SCALAR_WORDS - Reg::COUNT * MAX_GROUPS;

/// A constant for each lane, by its number in [`Patterns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Pattern(pub u32);

impl Pattern {
    pub const ZERO: Pattern = Pattern(0);
}

/// The patterns of one compilation.
#[derive(Debug)]
pub(super) struct Patterns {
    /// How many groups of lanes have a base of their own: the rows of a narrow block.
    pub groups: usize,
    /// How many lanes the code works on. A small block leaves out the rest of its only warp.
    pub lanes: usize,
    all: Vec<[u32; LANES]>,
    numbers: AHashMap<[u32; LANES], Pattern>,
}

impl Patterns {
    /// How many groups the rows of a block make in each warp.
    pub fn groups_of(block: [u32; 3]) -> usize {
        match block[0].trailing_zeros() {
            _ if block[1] * block[2] == 1 => 1,
            4 => 2,
            3 => 4,
            _ => 1,
        }
    }

    /// For a host whose vectors have `vector_lanes`.
    pub fn new(block: [u32; 3], vector_lanes: usize) -> Patterns {
        let (groups, threads) = (Patterns::groups_of(block), block.iter().product::<u32>() as usize);
        let lanes = if groups == 1 { threads.next_power_of_two().clamp(vector_lanes, LANES) } else { LANES };
        Patterns { groups, lanes, all: vec![[0; LANES]], numbers: [([0; LANES], Pattern::ZERO)].into_iter().collect() }
    }

    /// The mask of [`Patterns::lanes`].
    pub fn present(&self) -> u32 {
        u32::MAX >> (LANES - self.lanes)
    }

    pub fn lanes_of_groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let size = self.group_lanes().min(self.lanes);
        (0..self.groups).map(move |group| group * size..(group + 1) * size)
    }

    /// The least and the greatest of some lanes' constants, read as signed.
    pub fn extremes(&self, pattern: Pattern, lanes: Range<usize>) -> RangeInclusive<i64> {
        let signed = self.all[pattern.0 as usize][lanes].iter().map(|&add| i64::from(add as i32));
        signed.clone().min().unwrap_or(0)..=signed.max().unwrap_or(0)
    }

    pub fn group_lanes(&self) -> usize {
        LANES / self.groups
    }

    pub fn intern(&mut self, lanes: [u32; LANES]) -> Pattern {
        *self.numbers.entry(lanes).or_insert_with(|| {
            self.all.push(lanes);
            Pattern(self.all.len() as u32 - 1)
        })
    }

    pub fn get(&self, pattern: Pattern) -> [u32; LANES] {
        self.all[pattern.0 as usize]
    }

    /// A pattern as each group's first value, and each lane's distance from that.
    pub fn by_group(&self, lanes: &[u32; LANES]) -> ([u32; MAX_GROUPS], [u32; LANES]) {
        let size = self.group_lanes();
        let firsts = std::array::from_fn(|group| lanes[group % self.groups * size]);
        (firsts, std::array::from_fn(|lane| lanes[lane].wrapping_sub(firsts[lane / size])))
    }
}

/// Each lane holds a base plus its constant in a pattern. The base is the value of the first lane it serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct AffineShape {
    pub pattern: Pattern,
    /// Whether each group has a base of its own.
    pub grouped: bool,
    /// What is known of the bases. One that is wholly known isn't stored.
    pub bits: Bits,
}

/// A shape speaks only of the lanes that will read the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Shape {
    /// Nobody will.
    Dead,
    /// A register whose bases are in the warp's scalars.
    Affine(AffineShape),
    /// A predicate that holds in just these lanes, and isn't stored.
    Lanes(u32),
    /// A predicate stored as all lanes or none.
    Agreed,
    /// Anything, stored where the interpreter keeps it.
    Varying,
}

impl Shape {
    /// The shape that fits every one of some rows.
    pub fn of_rows(rows: &[[u32; LANES]], patterns: &mut Patterns) -> Shape {
        let whole = |row: &[u32; LANES]| ([row[0]; MAX_GROUPS], row.map(|value| value.wrapping_sub(row[0])));
        for grouped in [false, true] {
            let split: Vec<_> =
                rows.iter().map(|row| if grouped { patterns.by_group(row) } else { whole(row) }).collect();
            if let Some((_, lanes)) = split.first().filter(|first| split.iter().all(|(_, lanes)| *lanes == first.1)) {
                let bits = Bits::common(split.iter().flat_map(|(bases, _)| *bases));
                return Shape::Affine(AffineShape { pattern: patterns.intern(*lanes), grouped, bits });
            }
        }
        Shape::Varying
    }

    pub fn uniform(bits: Bits) -> Shape {
        Shape::Affine(AffineShape { pattern: Pattern::ZERO, grouped: false, bits })
    }

    /// Whether every lane holds the same.
    pub fn is_uniform(self) -> bool {
        match self {
            Shape::Affine(shape) => shape.pattern == Pattern::ZERO && !shape.grouped,
            Shape::Lanes(lanes) => lanes == 0 || lanes == u32::MAX,
            Shape::Agreed | Shape::Dead => true,
            Shape::Varying => false,
        }
    }

    /// A shape that can hold values of both.
    pub fn either(self, other: Shape, patterns: &mut Patterns) -> Shape {
        match (self, other) {
            _ if self == other => self,
            (Shape::Dead, shape) | (shape, Shape::Dead) => shape,
            (Shape::Affine(a), Shape::Affine(b)) => a.either(b, patterns).map_or(Shape::Varying, Shape::Affine),
            _ if self.is_uniform() && other.is_uniform() => Shape::Agreed,
            _ => Shape::Varying,
        }
    }
}

impl AffineShape {
    fn either(self, other: AffineShape, patterns: &mut Patterns) -> Option<AffineShape> {
        let alike = self.pattern == other.pattern && self.grouped == other.grouped;
        let (a, b) = if alike { (self, other) } else { (self.regrouped(patterns)?, other.regrouped(patterns)?) };
        let bits = a.bits.either(b.bits);
        (a.pattern == b.pattern)
            .then_some(AffineShape { bits: if bits == a.bits { bits } else { bits.widened() }, ..a })
    }

    fn regrouped(self, patterns: &mut Patterns) -> Option<AffineShape> {
        let (firsts, rest) = patterns.by_group(&patterns.get(self.pattern));
        let bits = self.bits.plus(Bits::common(firsts));
        (patterns.groups > 1).then(|| AffineShape { pattern: patterns.intern(rest), grouped: true, bits })
    }
}

/// The shape of every variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shapes(Box<[Shape; Var::COUNT]>);

impl Default for Shapes {
    fn default() -> Shapes {
        Shapes(Box::new([Shape::Dead; Var::COUNT]))
    }
}

impl Shapes {
    /// Gives `vars` their shapes, and leaves the rest dead.
    pub fn new(vars: VarSet, mut shape: impl FnMut(Var) -> Shape) -> Shapes {
        let mut shapes = Shapes::default();
        vars.iter().for_each(|var| shapes[var] = shape(var));
        shapes
    }

    pub fn either(&self, other: &Shapes, patterns: &mut Patterns) -> Shapes {
        Shapes(Box::new(std::array::from_fn(|var| self.0[var].either(other.0[var], patterns))))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Var, Shape)> {
        Var::all().zip(self.0.iter().copied())
    }
}

impl std::ops::Index<Var> for Shapes {
    type Output = Shape;
    fn index(&self, var: Var) -> &Shape {
        &self.0[var.index()]
    }
}

impl std::ops::IndexMut<Var> for Shapes {
    fn index_mut(&mut self, var: Var) -> &mut Shape {
        &mut self.0[var.index()]
    }
}

/// The word of [`crate::state::Warp::scalars`] that holds one of a register's bases.
pub(super) fn base_word(var: Var, group: usize) -> usize {
    WAITING_WORDS + group * Reg::COUNT + var.index()
}
