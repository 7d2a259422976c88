//! The bits of a word that are known ahead of time.

use crate::ir::{Func, Sign};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::jit) struct Bits {
    /// Those known to be set.
    pub ones: u32,
    pub unknown: u32,
}

impl Bits {
    pub const UNKNOWN: Bits = Bits { ones: 0, unknown: u32::MAX };

    pub fn exactly(value: u32) -> Bits {
        Bits { ones: value, unknown: 0 }
    }

    pub fn at_most(max: u32) -> Bits {
        Bits { ones: 0, unknown: u32::MAX.checked_shr(max.leading_zeros()).unwrap_or(0) }
    }

    /// What some values have in common.
    pub fn common(values: impl IntoIterator<Item = u32>) -> Bits {
        values.into_iter().map(Bits::exactly).reduce(Bits::either).unwrap_or(Bits::exactly(0))
    }

    pub fn constant(self) -> Option<u32> {
        (self.unknown == 0).then_some(self.ones)
    }

    /// The largest value, which is also every bit that may be set.
    pub fn max(self) -> u32 {
        self.ones | self.unknown
    }

    pub fn admits(self, value: u32) -> bool {
        value & !self.unknown == self.ones
    }

    pub fn either(self, other: Bits) -> Bits {
        Bits::new(self.ones, self.unknown | other.unknown | (self.ones ^ other.ones))
    }

    /// Forgets all above the lowest unknown bit, so that a loop counter settles at once.
    pub fn widened(self) -> Bits {
        Bits::new(self.ones, self.unknown | self.unknown.wrapping_neg())
    }

    pub fn plus(self, other: Bits) -> Bits {
        let carries = self.ones.wrapping_add(other.ones) ^ self.max().wrapping_add(other.max());
        Bits::new(self.ones.wrapping_add(other.ones), self.unknown | other.unknown | carries)
    }

    fn new(ones: u32, unknown: u32) -> Bits {
        Bits { ones: ones & !unknown, unknown }
    }

    fn times(self, other: Bits) -> Bits {
        let zeros = self.max().trailing_zeros() + other.max().trailing_zeros();
        let bound = Bits::at_most(self.max().saturating_mul(other.max()));
        Bits::new(0, bound.unknown & u32::MAX.checked_shl(zeros).unwrap_or(0))
    }

    /// What is known of a function's result.
    pub fn of(func: Func, [a, b, c]: [Bits; 3]) -> Bits {
        let shifted = |bits| func.on_integers([bits, b.ones, 0]).unwrap_or(0);
        match func {
            Func::Add => a.plus(b),
            Func::Sub => a.plus(Bits::new(!b.ones, b.unknown).plus(Bits::exactly(1))),
            Func::Mul => a.times(b),
            Func::MulHigh(Sign::Unsigned) => Bits::at_most(((u64::from(a.max()) * u64::from(b.max())) >> 32) as u32),
            Func::And => Bits::new(a.ones & b.ones, a.max() & b.max() & !(a.ones & b.ones)),
            Func::Or => Bits::new(a.ones | b.ones, (a.unknown | b.unknown) & !(a.ones | b.ones)),
            Func::Xor => Bits::new(a.ones ^ b.ones, a.unknown | b.unknown),
            Func::Shl | Func::Shr(_) if b.unknown == 0 => Bits::new(shifted(a.ones), shifted(a.unknown)),
            Func::Shr(Sign::Unsigned) => Bits::at_most(a.max()),
            Func::Min(_) | Func::Max(_) => a.either(b),
            Func::Select => b.either(c),
            Func::PopCount | Func::LeadingZeros => Bits::at_most(32),
            _ => Bits::UNKNOWN,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_bits_admit_every_result() {
        use {Func::*, Sign::*};
        let mut seed = 1u64;
        let mut random = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 32) as u32 >> ((seed >> 20) % 32)
        };
        for _ in 0..20_000 {
            let values = [random(), random(), random()];
            let bits = values.map(|value| Bits::new(value, random() & random()));
            for func in [Add, Sub, Mul, MulHigh(Unsigned), And, Or, Xor, Shl, Shr(Signed), Shr(Unsigned), Min(Signed)] {
                let result = func.on_integers(values).unwrap();
                assert!(Bits::of(func, bits).admits(result), "{func:?} {values:?} {bits:?}");
            }
        }
    }
}
