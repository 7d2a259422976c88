//! Finds the high word of an address that is a pointer plus an index.
//!
//! Working it out takes a wide multiply and a carry. But if the index is small and the pointer is in the lower half of
//! its 4 GiB, it is just the pointer's own.

use crate::analyze::Demand;
use crate::ir::{Func, Relation, Sign};
use crate::jit::mir::{Access, Builder, Class, Context, Guard, Id, Op, Region, Spot, Test, rewrite};
use crate::jit::request::Guess;

/// How deep into a high word to look.
const DEPTH: u32 = 12;

/// A shift that keeps no more than this many bits is taken to be the top of a wide one.
const SPILLED_BITS: u32 = 8;

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    let computed = |high: Id| matches!(region[high].op, Op::Pure(..));
    let applies = region.ops().any(|op| match (op, op.access()) {
        (&Op::Set(_, high, Demand::Address), _) | (_, Some(Access { spot: Spot::Guest { high, .. }, .. })) => {
            computed(high)
        }
        _ => false,
    });
    if !applies {
        return;
    }
    rewrite(region, cx, |b, op, _| match (op, op.access()) {
        (Op::Set(var, high, Demand::Address), _) if !b.cx.boundary.protected.contains(var) && !b[high].boolean => {
            let all = b.all();
            let high = simplified(b, high, all)?;
            Some(b.add(Op::Set(var, high, Demand::Address)))
        }
        (_, Some(access @ Access { spot: Spot::Guest { area, low, high, alignment }, lanes, .. })) => {
            let spot = Spot::Guest { area, low, high: simplified(b, high, lanes)?, alignment };
            Some(b.add(op.with_access(Access { spot, ..access })))
        }
        _ => None,
    });
}

/// A uniform value that equals `high` in some lanes, unless a guess is wrong.
fn simplified(b: &mut Builder, high: Id, lanes: Id) -> Option<Id> {
    // A wrong guess is about the arithmetic, wherever its result is used.
    let (arithmetic, user) = (b[high].site, b.site);
    b.site = arithmetic;
    let result = Small { b, lanes }.try_word(high, DEPTH);
    b.site = user;
    result
}

struct Small<'r, 'b, 'a> {
    b: &'r mut Builder<'b, 'a>,
    lanes: Id,
}

impl Small<'_, '_, '_> {
    fn try_word(&mut self, id: Id, depth: u32) -> Option<Id> {
        let (value, lanes) = (self.b[id], self.lanes);
        if value.block_uniform {
            return Some(id);
        }
        let simpler = self.b.attempt(|b| Small { b, lanes }.given_small(value.op, depth.checked_sub(1)?));
        simpler.or((value.class == Class::Uniform).then_some(id))
    }

    fn given_small(&mut self, op: Op, depth: u32) -> Option<Id> {
        let Op::Pure(func, [a, b, c]) = op else { return None };
        match (func, self.b.constant(b)) {
            (Func::Shr(_), Some(count @ ..32)) if count >= 32 - SPILLED_BITS => self.fits(a, count)?,
            (Func::MulHigh(_), Some(by @ 1..0x1_0000)) => self.fits(a, 31 - by.next_power_of_two().ilog2())?,
            (Func::Compare(Relation::LT, Sign::Signed), Some(0)) => {
                self.fits(a, 31)?;
                return Some(self.b.lanes(0));
            }
            (Func::Carry, _) if self.b.constant(c) == Some(0) => return self.carry(a, b),
            (Func::Add | Func::Or | Func::Shl | Func::Mul | Func::Select, _) => {
                let (a, b) = (self.try_word(a, depth)?, self.try_word(b, depth)?);
                let c = if func == Func::Select { self.try_word(c, depth)? } else { a };
                return Some(self.b.integer(func, [a, b, c]));
            }
            _ => return None,
        }
        Some(self.b.word(0))
    }

    fn carry(&mut self, a: Id, b: Id) -> Option<Id> {
        match self.b.constant(b) {
            // Taking a constant away always carries, unless it passes zero.
            Some(add @ 0x8000_0000..) => {
                let passes = self.b.with(Func::Compare(Relation::LT, Sign::Unsigned), a, add.wrapping_neg());
                self.b.never(passes, self.lanes, Guess::Index)?;
                return Some(self.b.all());
            }
            Some(add) => self.at_most(a, u32::MAX - add)?,
            _ => [a, b].into_iter().try_for_each(|addend| self.fits(addend, 31))?,
        }
        Some(self.b.lanes(0))
    }

    /// Guesses that a value fits in some bits. For a multiple that is asked of the index, as the high word does too.
    fn fits(&mut self, id: Id, bits: u32) -> Option<()> {
        if let Op::Pure(func, [index, by, _]) = self.b[id].op {
            let growth = match (func, self.b.constant(by)) {
                (Func::Shl, Some(count)) => count,
                (Func::Mul, Some(by @ 1..0x1_0000)) => by.next_power_of_two().ilog2(),
                _ => u32::MAX,
            };
            if let Some(left @ 15..) = bits.checked_sub(growth) {
                return self.fits(index, left);
            }
        }
        self.at_most(id, (1 << bits) - 1)
    }

    fn at_most(&mut self, value: Id, limit: u32) -> Option<()> {
        if self.b[value].class == Class::Uniform {
            return self.b.at_most(value, limit, Guess::Index);
        }
        self.b.guard(Guard { value, test: Test::AtMost(limit), lanes: self.lanes, guess: Guess::Index })
    }
}
