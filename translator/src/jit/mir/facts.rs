//! What follows about a value from its operands.

use super::{Access, Area, Class, Home, Id, Op, Region, Site, Spot, Value};
use crate::ir::{Func, Sign, Type, Width};
use crate::jit::bits::Bits;
use crate::jit::frame::BANK_BYTES;
use crate::jit::shape::{MAX_GROUPS, Patterns};

impl Region {
    pub(super) fn describe(&self, patterns: &Patterns, op: Op, site: Site) -> Value {
        let operands = op.operands();
        let widest = operands.iter().map(|&id| self[id].class).max().unwrap_or(Class::Uniform);
        let of_words = if widest == Class::Uniform { Class::Uniform } else { Class::Vector };
        let (class, boolean) = match op {
            Op::Lanes(0 | u32::MAX) | Op::Pred(_, true) => (Class::Uniform, true),
            Op::Lanes(_) | Op::Pred(..) | Op::Ramp(_) => (Class::Mask, true),
            Op::Ballot(_) => (Class::Uniform, false),
            Op::Row(_) | Op::Affine(..) | Op::Shuffle(..) => (Class::Vector, false),
            Op::Load(access) if self.is_uniform(access.spot, patterns) => (Class::Uniform, false),
            Op::Load(_) => (Class::Vector, false),
            Op::Pure(Func::BoolAnd | Func::BoolOr | Func::BoolXor | Func::BoolNot, _) => (widest, true),
            Op::Pure(func, _) => (of_words, func.result() == Type::Bool),
            Op::Float(func, operands, _) => {
                let uniform = operands.iter().all(|&id| self[id].class == Class::Uniform);
                (if uniform { Class::Uniform } else { Class::Vector }, func.result() == Type::Bool)
            }
            _ => (of_words, false),
        };
        let block_uniform = class == Class::Uniform
            && match op {
                Op::Scalar(home, _) => matches!(home, Home::Place(_) | Home::GlobalLow | Home::GlobalHigh),
                Op::Pred(..) => false,
                Op::Load(access) => self.is_parameter(access, patterns),
                _ => !op.is_effect() && operands.iter().all(|&id| self[id].block_uniform),
            };
        Value { op, site, class, boolean, words: self.words(op), block_uniform, bits: self.bits(op, patterns) }
    }

    /// Whether every lane is at the same host address.
    pub fn is_uniform(&self, spot: Spot, patterns: &Patterns) -> bool {
        match spot {
            _ if spot.area() == Area::Local => false,
            Spot::Guest { low, .. } => self[low].class == Class::Uniform,
            Spot::Fixed { roots, distances, .. } => {
                let distances = patterns.get(distances);
                roots == [roots[0]; MAX_GROUPS] && distances.iter().all(|&distance| distance == distances[0])
            }
            Spot::Scattered { .. } => false,
        }
    }

    /// Whether it reads a constant bank at a place that is known, and safe anywhere.
    fn is_parameter(&self, access: Access, patterns: &Patterns) -> bool {
        let address = match access.spot {
            Spot::Guest { area: Area::Constant(_), low, .. } => self.constant(low),
            Spot::Fixed { area: Area::Constant(_), roots, distances } if self.constant(roots[0]) == Some(0) => {
                Some(patterns.get(distances)[0])
            }
            _ => None,
        };
        address.is_some_and(|address| address <= BANK_BYTES - access.width.bytes())
    }

    fn words(&self, op: Op) -> u8 {
        match op {
            Op::Pack(low, _) => 2 * self[low].words,
            Op::Pure(func, _) | Op::Float(func, ..) if func.result() == Type::Words(2) => 2,
            Op::Load(access) => access.width.words(),
            _ => 1,
        }
    }

    fn bits(&self, op: Op, patterns: &Patterns) -> Bits {
        match op {
            Op::Const(value) => Bits::exactly(value),
            Op::Scalar(_, bits) => bits,
            Op::Pure(func, operands) => Bits::of(func, operands.map(|id| self[id].bits)),
            Op::Affine(bases, pattern) => {
                let base = self.common_bits(bases);
                let lanes = patterns.get(pattern).map(|add| base.plus(Bits::exactly(add)));
                lanes.into_iter().fold(lanes[0], Bits::either)
            }
            Op::Load(Access { width: Width::Byte(Sign::Unsigned), .. }) => Bits::at_most(0xff),
            Op::Load(Access { width: Width::Half(Sign::Unsigned), .. }) => Bits::at_most(0xffff),
            _ => Bits::UNKNOWN,
        }
    }

    /// What is known of all of an affine value's bases.
    pub fn common_bits(&self, bases: [Id; MAX_GROUPS]) -> Bits {
        bases.iter().map(|&base| self[base].bits).fold(self[bases[0]].bits, Bits::either)
    }
}
