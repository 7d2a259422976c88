//! Turns the card's floating-point functions into the host's own instructions, wherever those give the same bits.
//!
//! The two differ on denormals that the card flushes, on NaNs, and in that the host only rounds to nearest. A NaN is
//! made the card's where its bits can be seen. Flushing is left out: guards test that operands are large enough that
//! no denormal can arise.

mod directed;
mod doubles;
mod flush;
mod high_words;
mod smallness;
mod special;

use crate::analyze::Demand;
use crate::ir::{FloatMode, Func, Relation, Rounding, Sfu, Sign};
use crate::jit::mir::{Builder, Class, Context, Guard, Id, Op, Refusal, Region, TINY_EXPONENT, Test, rewrite};
use crate::jit::request::Guess;
use ahash::AHashMap;
use smallness::{FRACTION_BITS, NORMAL_EXPONENT, Smallness};

const PLAIN: FloatMode = FloatMode { rounding: Rounding::Nearest, flush: false };

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    if !region.ops().any(|op| matches!(op, Op::Float(..))) {
        return;
    }
    let mut known = Known::default();
    rewrite(region, cx, |b, op, _| match op {
        Op::Float(func, operands, lanes) => {
            let result = Floats { b, known: &mut known, lanes }.lower(func, operands);
            if result.is_none() {
                b.refuse(Refusal::Interpret);
            }
            result
        }
        Op::Pure(Func::Select, [condition, yes, no]) => {
            let (Op::Canonical(yes), Op::Canonical(no)) = (b[yes].op, b[no].op) else { return None };
            let chosen = b.select(condition, yes, no);
            Some(b.add(Op::Canonical(chosen)))
        }
        Op::Set(var, value, Demand::Number) if var.pred().is_none() => {
            let lanes = b.all();
            let value = Floats { b, known: &mut known, lanes }.numeric(value);
            Some(b.add(Op::Set(var, value, Demand::Number)))
        }
        _ => None,
    });
}

/// What has been found out about the values so far.
#[derive(Default)]
struct Known {
    smallness: Vec<Smallness>,
    numeric: AHashMap<Id, Id>,
    /// Each range reduction: its result, its kind and its operand.
    reduced: Vec<(Id, Sfu, Id)>,
}

struct Floats<'r, 'b, 'a> {
    b: &'r mut Builder<'b, 'a>,
    known: &'r mut Known,
    /// The lanes in which the function must be right.
    lanes: Id,
}

impl Floats<'_, '_, '_> {
    fn lower(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        use {Func::*, Rounding::*};
        let modern = self.b.cx.abilities.modern;
        match func {
            FNeg | FAbs | Flush => return Some(self.on_bits(func, operands[0])),
            IntToFloat(_, Nearest) => return Some(self.raw(func, operands)),
            IntToFloat(sign, rounding) => {
                let exact = self.int_to_double(operands[0], sign);
                return Some(self.narrow(exact, rounding));
            }
            Sfu(function) => return self.special(function, operands[0]),
            _ if doubles::involves_doubles(func) => return self.double(func, operands),
            _ => {}
        }
        let [a, b, c] = operands.map(|id| self.numeric(id));
        let result = match func {
            FCompare(relation) => return Some(self.comparison(relation, a, b)),
            FSaturate | FloatToInt(_, Zero) => return Some(self.raw(func, [a, b, c])),
            FloatToInt(..) if modern => return Some(self.raw(func, [a, b, c])),
            FMadTruncated if modern => {
                return self.truncating_multiply_add(a, b, c).or_else(|| self.rescaled_multiply_add([a, b, c]));
            }
            FMin | FMax | FAdd(PLAIN) | FMul(PLAIN) => self.raw(func, [a, b, c]),
            FRound(_) | FFma(PLAIN) if modern => self.raw(func, [a, b, c]),
            FAdd(FloatMode { rounding: Nearest, .. }) => self.flushed(FAdd(PLAIN), [a, b, a])?,
            FMul(FloatMode { rounding: Nearest, .. }) => self.flushed(FMul(PLAIN), [a, b, a])?,
            FFma(FloatMode { rounding: Nearest, .. }) if modern => self.flushed(FFma(PLAIN), [a, b, c])?,
            FAdd(mode) => self.directed_sum(a, b, mode),
            FMul(mode) => self.directed_product(a, b, mode)?,
            _ => return None,
        };
        Some(self.b.add(Op::Canonical(result)))
    }

    /// A function as the host does it.
    fn raw(&mut self, func: Func, operands: [Id; 3]) -> Id {
        self.b.add(Op::Pure(func, operands))
    }

    fn raw_with(&mut self, func: Func, a: Id, constant: f32) -> Id {
        let b = self.b.word(constant.to_bits());
        self.raw(func, [a, b, a])
    }

    /// Guesses that a boolean fails wherever the function is wanted.
    fn doubt(&mut self, wrong: Id) -> Option<()> {
        self.b.never(wrong, self.lanes, Guess::Moderate)
    }

    fn suspect(&mut self, value: Id, test: Test, guess: Guess) -> Option<()> {
        self.b.guard(Guard { value, test, lanes: self.lanes, guess })
    }

    fn smallness(&mut self, id: Id) -> &mut Smallness {
        let known = &mut self.known.smallness;
        for next in self.b.region.ids().take(id.index() + 1).skip(known.len()) {
            known.push(Smallness::of(self.b[next].op, known));
        }
        &mut known[id.index()]
    }

    /// A value for readers to whom one NaN is as good as another.
    fn numeric(&mut self, id: Id) -> Id {
        if let Some(&known) = self.known.numeric.get(&id) {
            return known;
        }
        let result = match self.b[id].op {
            Op::Canonical(inner) => inner,
            Op::Pure(Func::Select, [condition, yes, no]) => {
                let (yes, no) = (self.numeric(yes), self.numeric(no));
                self.b.select(condition, yes, no)
            }
            Op::Pure(func @ (Func::FNeg | Func::FAbs | Func::Flush), [a, ..]) => {
                let a = self.numeric(a);
                self.on_bits(func, a)
            }
            _ => id,
        };
        self.known.numeric.insert(id, result);
        result
    }

    /// The flushing form of one of the host's operations.
    fn flushed(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        self.with_nothing_to_flush(func, operands).or_else(|| self.flushing(func, operands))
    }

    fn with_nothing_to_flush(&mut self, func: Func, [a, b, c]: [Id; 3]) -> Option<Id> {
        let (a, b) = match func {
            Func::FAdd(_) => (self.addend(a)?, self.addend(b)?),
            Func::FMul(_) => self.factors(a, b, NORMAL_EXPONENT + FRACTION_BITS)?,
            _ => {
                let operands = [self.normal(a)?, self.normal(b)?, self.normal(c)?];
                let result = self.raw(func, operands);
                return self.not_tiny(result);
            }
        };
        Some(self.raw(func, [a, b, a]))
    }

    /// Compilers test whether a special function's operand is denormal, so as to rescale it. It is guessed not to be.
    fn comparison(&mut self, relation: Relation, a: Id, b: Id) -> Id {
        let opposite = Relation(!Relation::LT.0 & 15);
        if let Op::Pure(Func::FAbs, [value, ..]) = self.b[a].op
            && self.b.region.is_all(self.lanes)
            && self.b.constant(b) == Some(f32::MIN_POSITIVE.to_bits())
            && [Relation::LT, opposite].contains(&relation)
            && let denormal = self.raw(Func::FCompare(Relation::LT), [a, b, a])
            && self.doubt(denormal).is_some()
        {
            self.mark_normal(value);
            return self.b.lanes(if relation == opposite { u32::MAX } else { 0 });
        }
        self.raw(Func::FCompare(relation), [a, b, a])
    }

    fn mark_normal(&mut self, a: Id) {
        let known = self.smallness(a);
        known.floor = known.floor.max(NORMAL_EXPONENT);
    }

    fn on_bits(&mut self, func: Func, a: Id) -> Id {
        let is_normal = self.smallness(a).floor >= NORMAL_EXPONENT;
        match (func, self.b.constant(a)) {
            (Func::FNeg, Some(bits)) => self.b.word(bits ^ 1 << 31),
            (Func::FAbs, Some(bits)) => self.b.word(bits & !(1 << 31)),
            (Func::Flush, _) if is_normal => a,
            _ => self.raw(func, [a; 3]),
        }
    }

    /// The inline form isn't finite when the product overflows, and needs half an ulp of the product to be normal.
    fn truncating_multiply_add(&mut self, a: Id, b: Id, c: Id) -> Option<Id> {
        let (a, b) = self.factors(a, b, 2 * TINY_EXPONENT)?;
        let c = self.addend(c)?;
        let result = self.raw(Func::FMadTruncated, [a, b, c]);
        self.suspect(result, Test::Finite, Guess::Tame)?;
        Some(result)
    }

    fn addend(&mut self, a: Id) -> Option<Id> {
        if self.smallness(a).grain >= NORMAL_EXPONENT { Some(a) } else { self.not_tiny(a) }
    }

    fn normal(&mut self, a: Id) -> Option<Id> {
        if self.smallness(a).floor >= NORMAL_EXPONENT { Some(a) } else { self.not_tiny(a) }
    }

    /// Operands whose product is zero or at least `2^floor`.
    fn factors(&mut self, a: Id, b: Id, floor: i32) -> Option<(Id, Id)> {
        let mut pair = [self.normal(a)?, self.normal(b)?];
        for _ in 0..2 {
            let floors = pair.map(|id| self.smallness(id).floor);
            if floors[0] + floors[1] < floor {
                let smaller = usize::from(floors[1] < floors[0]);
                pair[smaller] = self.not_tiny(pair[smaller])?;
            }
        }
        Some((pair[0], pair[1]))
    }

    /// Guesses that a float is zero or at least `2^TINY_EXPONENT`.
    fn not_tiny(&mut self, mut a: Id) -> Option<Id> {
        if self.b.constant(a).is_some() {
            return None;
        }
        if self.b[a].class == Class::Uniform {
            // Doubling drops the sign, and negating leaves zero alone and sends the tiny to the top.
            let (key, least) = (self.b.with(Func::Mul, a, -2i32 as u32), ((TINY_EXPONENT + 127) as u32) << 24);
            self.b.at_most(key, least.wrapping_neg(), Guess::Tame)?;
        } else {
            // Other lanes often hold integers, which look like denormals.
            let (zero, all) = (self.b.word(0), self.b.all());
            a = self.b.select(self.lanes, a, zero);
            self.b.guard(Guard { value: a, test: Test::NotTiny, lanes: all, guess: Guess::Tame })?;
        }
        self.mark_not_tiny(a);
        Some(a)
    }

    fn mark_not_tiny(&mut self, a: Id) {
        let (known, checked) = (self.smallness(a), Smallness::at_least(TINY_EXPONENT));
        *known = Smallness { floor: known.floor.max(checked.floor), grain: known.grain.max(checked.grain) };
        if let Op::Pure(Func::FNeg | Func::FAbs, [inner, ..]) = self.b[a].op {
            self.mark_not_tiny(inner);
        }
    }

    fn is_negative(&mut self, word: Id) -> Id {
        self.b.with(Func::Compare(Relation::LT, Sign::Signed), word, 0)
    }
}
