//! How small a float can be without being zero, which says whether flushing could change it.

use crate::ir::Func;
use crate::jit::mir::{Id, Op};

pub(super) const NORMAL_EXPONENT: i32 = -126;
pub(super) const FRACTION_BITS: i32 = 23;

/// Both are exponents of two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Smallness {
    /// Its magnitude is at least this.
    pub floor: i32,
    /// It is a multiple of this, and so is any sum of such floats.
    pub grain: i32,
}

impl Smallness {
    const ANY: Smallness = Smallness { floor: -149, grain: -149 };

    pub fn at_least(floor: i32) -> Smallness {
        Smallness { floor, grain: floor - FRACTION_BITS }
    }

    fn either(self, other: Smallness) -> Smallness {
        Smallness { floor: self.floor.min(other.floor), grain: self.grain.min(other.grain) }
    }

    fn times(self, other: Smallness) -> Smallness {
        Smallness::at_least((self.floor + other.floor).clamp(-1000, 127))
    }

    fn plus(self, other: Smallness) -> Smallness {
        let grain = self.grain.min(other.grain);
        Smallness { floor: grain, grain }
    }

    /// That of an operation's result, given those of the values before it.
    pub fn of(op: Op, earlier: &[Smallness]) -> Smallness {
        let of = |id: Id| earlier[id.index()];
        match op {
            Op::Const(bits) if bits << 1 == 0 => Smallness::at_least(127),
            Op::Const(bits) if bits >> 23 & 0xff != 0 => Smallness::at_least((bits >> 23 & 0xff).min(254) as i32 - 127),
            Op::Canonical(a) | Op::Pure(Func::FNeg | Func::FAbs, [a, ..]) => of(a),
            Op::Pure(Func::Select, [_, a, b]) | Op::Pure(Func::FMin | Func::FMax, [a, b, _]) => of(a).either(of(b)),
            Op::Pure(Func::FSaturate, [a, ..]) => of(a).either(Smallness::at_least(0)),
            Op::Pure(Func::IntToFloat(..) | Func::FRound(_), _) => Smallness { floor: 0, grain: 0 },
            Op::Pure(Func::Sfu(function), _) if function.reads_float() => Smallness::at_least(NORMAL_EXPONENT),
            Op::Pure(Func::Flush, _) => Smallness::at_least(NORMAL_EXPONENT),
            Op::Pure(Func::FMul(_), [a, b, _]) => of(a).times(of(b)),
            Op::Pure(Func::FAdd(_), [a, b, _]) => of(a).plus(of(b)),
            Op::Pure(Func::FMadTruncated, [a, b, c]) => of(a).times(of(b)).plus(of(c)),
            _ => Smallness::ANY,
        }
    }
}
