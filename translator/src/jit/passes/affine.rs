//! Keeps arithmetic on affine values in scalars.
//!
//! Sums and multiples are exact. Carries, high words and fields are the same for a whole warp unless a boundary
//! falls between its lanes, so they are worked out once, behind a guard that none does.

use crate::ir::{Func, LANES, Relation, Sign, Type};
use crate::jit::mir::{
    Access, Affine, Area, Builder, Class, Context, Guard, Id, Op, Ramp, Region, Spot, Test, rewrite,
};
use crate::jit::request::Guess;
use crate::jit::shape::MAX_GROUPS;
use ahash::AHashMap;
use std::array::from_fn;

/// A boundary is guessed to miss a warp only if boundaries are this many times the warp's span apart.
const BOUNDARY_ODDS: u64 = 32;

/// Bits from here up are guessed to be zero in an index.
const INDEX_BITS: u32 = 26;

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    let mut grouped = AHashMap::new();
    rewrite(region, cx, |b, op, _| match op {
        Op::Pure(..) => {
            let (first_new, id) = (b.region.len(), b.folded(op));
            Some(Rules { b, grouped: &mut grouped }.lowered(id, first_new))
        }
        Op::Load(access) => load_by_groups(b, access),
        Op::Guard(Guard { value, test: Test::AtMost(limit), .. }) if b[value].class == Class::Vector => {
            let value = b.as_affine(value)?;
            b.attempt(|b| at_most(b, value, limit))?;
            Some(b.add(Op::Nothing))
        }
        _ => None,
    });
}

/// Guesses that no lane is above a limit, whether it is active or not.
fn at_most(b: &mut Builder, value: Affine, limit: u32) -> Option<()> {
    let value = b.lowest_first(value);
    let limit = limit.checked_sub(value.span())?;
    value.bases[..b.cx.patterns.groups].iter().try_for_each(|&base| b.at_most(base, limit, Guess::NoWrap))
}

/// A load whose address is the same throughout each group, as a uniform load for each.
fn load_by_groups(b: &mut Builder, access: Access) -> Option<Id> {
    let Spot::Guest { area, low, high, alignment } = access.spot else { return None };
    let suits = area != Area::Local && b[low].class == Class::Vector && b.allows(Guess::WholeWarpInRange);
    let address = b.as_affine(low).filter(|_| suits)?;
    (b.cx.patterns.by_group(&address.lanes).1 == [0; LANES]).then_some(())?;
    let (addresses, groups) = (b.by_group(address).bases, b.cx.patterns.groups);
    let load = |&low: &Id| b.add(Op::Load(Access { spot: Spot::Guest { area, low, high, alignment }, ..access }));
    let loads: Vec<Id> = addresses[..groups].iter().map(load).collect();
    let word = |word: u8| {
        let bases = from_fn(|group| b.part(loads[group % groups], word));
        b.affine(Affine { bases, lanes: [0; LANES] })
    };
    let words: Vec<Id> = (0..access.width.words()).map(word).collect();
    Some(b.pack_all(&words))
}

struct Rules<'r, 'b, 'a> {
    b: &'r mut Builder<'b, 'a>,
    /// The masks that were made from a boolean for each group, with those booleans.
    grouped: &'r mut AHashMap<Id, [Id; MAX_GROUPS]>,
}

impl Rules<'_, '_, '_> {
    /// A value in scalars, if it can be. Folding may have made new operands for it, from `first_new` on.
    fn lowered(&mut self, id: Id, first_new: usize) -> Id {
        let Op::Pure(func, old) = self.b[id].op else { return id };
        if !func.is_integer() || self.b[id].class == Class::Uniform {
            return id;
        }
        let mut operands = old;
        for operand in operands[..func.arity()].iter_mut().filter(|operand| operand.index() >= first_new) {
            *operand = self.lowered(*operand, first_new);
        }
        (func.arity()..3).for_each(|unused| operands[unused] = operands[0]);
        self.in_scalars(func, operands)
            .unwrap_or_else(|| if operands == old { id } else { self.b.integer(func, operands) })
    }

    /// A function's result, if scalars can hold it although its operands vary.
    fn in_scalars(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        let scalar = |id: &Id| self.b[*id].class != Class::Vector || matches!(self.b[*id].op, Op::Affine(..));
        if operands.iter().all(|&id| self.b[id].class == Class::Uniform) || !operands.iter().all(scalar) {
            return None;
        }
        // Logic on masks is scalar as it is, and is what joins the groups' results.
        let is_logic = matches!(func, Func::BoolAnd | Func::BoolOr | Func::BoolXor | Func::BoolNot);
        let by_groups = |this: &mut Self| if is_logic { None } else { this.group_by_group(func, operands) };
        if let Some(id) = self.lane_by_lane(func, operands).or_else(|| by_groups(self)) {
            return Some(id);
        }
        let grouped = &mut *self.grouped;
        self.b.attempt(|b| Rules { b, grouped }.affine_rule(func, operands))
    }

    fn known_lanes(&self, id: Id) -> Option<[u32; LANES]> {
        if let Op::Lanes(mask) = self.b[id].op {
            return Some(from_fn(|lane| mask >> lane & 1));
        }
        let value = self.b.as_affine(id)?;
        let base = self.b.constant(value.bases[0]).filter(|_| value.bases == [value.bases[0]; MAX_GROUPS])?;
        Some(value.lanes.map(|add| add.wrapping_add(base)))
    }

    fn lane_by_lane(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        let [a, b, c] =
            [self.known_lanes(operands[0])?, self.known_lanes(operands[1])?, self.known_lanes(operands[2])?];
        let lanes: [u32; LANES] = from_fn(|lane| func.on_integers([a[lane], b[lane], c[lane]]).unwrap_or(0));
        if func.result() == Type::Bool {
            return Some(self.b.lanes((0..LANES).map(|lane| lanes[lane] << lane).sum()));
        }
        let zero = self.b.word(0);
        Some(self.b.affine(Affine { bases: [zero; MAX_GROUPS], lanes }))
    }

    fn group_by_group(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        let mut bases = [[operands[0]; MAX_GROUPS]; 3];
        for (bases, id) in bases.iter_mut().zip(operands) {
            *bases = match self.b.as_affine(id) {
                _ if self.b[id].class == Class::Uniform => [id; MAX_GROUPS],
                None => *self.grouped.get(&id)?,
                Some(value) if self.b.cx.patterns.by_group(&value.lanes).1 == [0; LANES] => {
                    self.b.by_group(value).bases
                }
                _ => return None,
            };
        }
        let results = from_fn(|group| self.b.integer(func, bases.map(|bases| bases[group])));
        Some(if func.result() == Type::Bool {
            self.lanes_of_groups(results)
        } else {
            self.b.affine(Affine { bases: results, lanes: [0; LANES] })
        })
    }

    /// A boolean from one for each group.
    fn lanes_of_groups(&mut self, results: [Id; MAX_GROUPS]) -> Id {
        if results == [results[0]; MAX_GROUPS] {
            return results[0];
        }
        let (size, none) = (self.b.cx.patterns.group_lanes(), self.b.lanes(0));
        let mask = (0..self.b.cx.patterns.groups).fold(none, |so_far, group| {
            let lanes = self.b.lanes(u32::MAX >> (LANES - size) << (group * size));
            let part = self.b.binary(Func::BoolAnd, results[group], lanes);
            self.b.binary(Func::BoolOr, so_far, part)
        });
        self.grouped.insert(mask, results);
        mask
    }

    fn affine_rule(&mut self, func: Func, [first, second, third]: [Id; 3]) -> Option<Id> {
        use Func::*;
        if func == Select {
            let (yes, no) = (self.b.as_affine(second)?, self.b.as_affine(third)?);
            let alike = self.b[first].class == Class::Uniform && yes.lanes == no.lanes;
            let bases = alike.then(|| from_fn(|group| self.b.select(first, yes.bases[group], no.bases[group])))?;
            return Some(self.b.affine(Affine { bases, ..yes }));
        }
        let (a, b) = (self.b.as_affine(first)?, self.b.as_affine(second)?);
        let result = match (func, self.b.constant(second)) {
            (Add | Sub, _) => self.on_both(func, a, b),
            (Mul | Shl, Some(by)) => {
                self.b.on_bases(func, a, by).map_lanes(|add| func.on_integers([add, by, 0]).unwrap_or(0))
            }
            (Xor, Some(u32::MAX)) => self.b.on_bases(Xor, a, u32::MAX).map_lanes(u32::wrapping_neg),
            (And | Or | Xor | Shr(Sign::Unsigned), Some(constant)) if self.as_fields(a).is_some() => {
                let fields = self.as_fields(a)?;
                self.bitwise(func, fields, constant)
            }
            (And, Some(mask)) => self.field(a, mask)?,
            (Shr(sign), Some(count)) => self.high_bits(a, count.min(32), sign)?,
            (MulHigh(_), Some(by @ 1..0x1_0000)) => self.small(a, u32::MAX / by)?,
            (Min(sign) | Max(sign), _) => self.unclamped(func, sign, a, b)?,
            (Carry, _) => return self.carry(a, b, third),
            (Compare(relation, sign), _) => return self.compare(relation, sign, a, b),
            _ => return None,
        };
        Some(self.b.affine(result))
    }

    fn on_both(&mut self, func: Func, a: Affine, b: Affine) -> Affine {
        Affine {
            bases: from_fn(|group| self.b.binary(func, a.bases[group], b.bases[group])),
            lanes: from_fn(|lane| func.on_integers([a.lanes[lane], b.lanes[lane], 0]).unwrap_or(0)),
        }
    }

    /// The same value as bases and constants that share no bit, so that their sum is their union.
    fn as_fields(&mut self, value: Affine) -> Option<Affine> {
        let size = self.b.cx.patterns.group_lanes();
        let split = value.bases.map(|base| self.b.split_constant(base));
        let rooted = Affine {
            bases: split.map(|(root, _)| root),
            lanes: from_fn(|lane| value.lanes[lane].wrapping_add(split[lane / size].1)),
        };
        [self.b.lowest_first(value), rooted].into_iter().find(|value| {
            let used = value.lanes.into_iter().fold(0, |used, add| used | add);
            value.bases.iter().all(|&base| self.b[base].bits.max() & used == 0)
        })
    }

    fn bitwise(&mut self, func: Func, fields: Affine, constant: u32) -> Affine {
        let used = fields.lanes.into_iter().fold(0, |used, add| used | add);
        let (for_bases, for_lanes) = if matches!(func, Func::Or | Func::Xor) {
            (constant & !used, constant & used)
        } else {
            (constant, constant)
        };
        self.b.on_bases(func, fields, for_bases).map_lanes(|add| func.on_integers([add, for_lanes, 0]).unwrap_or(0))
    }

    /// Guesses that the low `bits` bits don't wrap between lanes, and gives the value with its lowest lane first.
    fn unwrapped(&mut self, value: Affine, bits: u32, sign: Sign) -> Option<Affine> {
        self.unwrapped_at_odds(value, bits, sign, BOUNDARY_ODDS)
    }

    fn unwrapped_at_odds(&mut self, value: Affine, bits: u32, sign: Sign, odds: u64) -> Option<Affine> {
        let value = self.b.lowest_first(value);
        let mask = u32::MAX.checked_shr(32 - bits)?;
        (u64::from(value.span()) * odds <= mask.into()).then_some(())?;
        for &base in &value.bases[..self.b.cx.patterns.groups] {
            let biased = self.b.with(Func::Add, base, if sign == Sign::Signed { 1 << 31 } else { 0 });
            let low = self.b.with(Func::And, biased, mask);
            self.b.at_most(low, mask - value.span(), Guess::NoWrap)?;
        }
        Some(value)
    }

    /// Guesses that no lane is above `limit`, or negative, and gives zero.
    fn small(&mut self, value: Affine, limit: u32) -> Option<Affine> {
        at_most(self.b, value, limit.min(i32::MAX as u32))?;
        Some(Affine { bases: [self.b.word(0); MAX_GROUPS], lanes: [0; LANES] })
    }

    /// `value & mask`, for a mask of the low bits or of all the others.
    fn field(&mut self, value: Affine, mask: u32) -> Option<Affine> {
        let low = mask.wrapping_add(1).is_power_of_two();
        let bits = if low { mask.trailing_ones() } else { mask.trailing_zeros() };
        (low || mask.leading_ones() + bits == 32).then_some(())?;
        let value = self.unwrapped(value, bits, Sign::Unsigned)?;
        Some(self.b.on_bases(Func::And, value, mask).map_lanes(|add| if low { add } else { 0 }))
    }

    fn high_bits(&mut self, value: Affine, count: u32, sign: Sign) -> Option<Affine> {
        if count >= INDEX_BITS {
            return self.small(value, u32::MAX >> (32 - count));
        }
        let exact = value.lanes.iter().all(|add| add.trailing_zeros() >= count);
        // A value that was shifted left and now comes back, as Tesla's addresses do, is meant to fit.
        let value = if exact {
            self.unwrapped_at_odds(value, 32, sign, 2)?
        } else {
            self.unwrapped(value, count, Sign::Unsigned)?
        };
        Some(self.b.on_bases(Func::Shr(sign), value, count).map_lanes(|add| add >> count))
    }

    /// Guesses that an index is on the right side of a uniform limit, as it is everywhere but at an array's edge.
    fn unclamped(&mut self, func: Func, sign: Sign, a: Affine, b: Affine) -> Option<Affine> {
        let (index, limit) = [(a, b), (b, a)].into_iter().find(|(_, limit)| limit.lanes == [0; LANES])?;
        self.b.allows(Guess::Interior).then_some(())?;
        let (index, all) = (self.unwrapped(index, 32, sign)?, self.b.all());
        for (base, limit) in index.bases.into_iter().zip(limit.bases).take(self.b.cx.patterns.groups) {
            let (beyond, furthest) = match func {
                Func::Min(_) => (Relation::GT, self.b.with(Func::Add, base, index.span())),
                _ => (Relation::LT, base),
            };
            let clamped = self.b.binary(Func::Compare(beyond, sign), furthest, limit);
            self.b.never(clamped, all, Guess::Interior)?;
        }
        Some(index)
    }

    fn carry(&mut self, a: Affine, b: Affine, carry_in: Id) -> Option<Id> {
        (self.b[carry_in].class == Class::Uniform).then_some(())?;
        let (a, b) = (self.unwrapped(a, 32, Sign::Unsigned)?, self.unwrapped(b, 32, Sign::Unsigned)?);
        let (zero, one) = (self.b.word(0), self.b.word(1));
        let extra = self.b.select(carry_in, one, zero);
        let mut results = [carry_in; MAX_GROUPS];
        for (group, result) in results.iter_mut().enumerate() {
            let sum = self.b.binary(Func::Add, a.bases[group], b.bases[group]);
            let sum = self.b.binary(Func::Add, sum, extra);
            self.b.at_most(sum, u32::MAX - a.span() - b.span(), Guess::NoWrap)?;
            *result = self.b.integer(Func::Carry, [a.bases[group], b.bases[group], carry_in]);
        }
        Some(self.lanes_of_groups(results))
    }

    /// If each group's ramp starts at a multiple of its span, only one start has the limit among its lanes. Which of
    /// those lanes pass is a constant if the limit's low bits are.
    fn compare_aligned(
        &mut self,
        relation: Relation,
        sign: Sign,
        ramp: Affine,
        limit: Affine,
        size: usize,
    ) -> Option<Id> {
        let (step, groups) = (ramp.lanes[1], LANES / size);
        let low = step.checked_mul(size as u32).filter(|&span| span < 1 << 31)? - 1;
        let known =
            |group: usize| (self.b[ramp.bases[group]].bits.max() | self.b[limit.bases[group]].bits.unknown) & low == 0;
        (0..groups).all(known).then_some(())?;
        let (own, mut holds) = (u32::MAX >> (LANES - size), self.b.lanes(0));
        for group in 0..groups {
            let (start, limit) = (ramp.bases[group], limit.bases[group]);
            let (rest, floor) = (self.b[limit].bits.ones & low, self.b.with(Func::And, limit, !low));
            let passes = |lane: usize| Func::Compare(relation, Sign::Unsigned).on_integers([ramp.lanes[lane], rest, 0]);
            let level: u32 = (0..size).map(|lane| passes(lane).unwrap_or(0) << lane).sum();
            let outcomes = relation.0 & Relation::NE.0 | if level == own { Relation::EQ.0 } else { 0 };
            let mut part = self.b.binary(Func::Compare(Relation(outcomes), sign), start, floor);
            if level != own && level != 0 {
                let (equal, level) = (
                    self.b.binary(Func::Compare(Relation::EQ, sign), start, floor),
                    self.b.lanes(level << (group * size)),
                );
                let level = self.b.binary(Func::BoolAnd, equal, level);
                part = self.b.binary(Func::BoolOr, part, level);
            }
            let own = self.b.lanes(own << (group * size));
            let part = self.b.binary(Func::BoolAnd, part, own);
            holds = self.b.binary(Func::BoolOr, holds, part);
        }
        Some(holds)
    }

    /// Compares a value that climbs by a power of two from lane to lane with one that doesn't change.
    fn compare(&mut self, relation: Relation, sign: Sign, a: Affine, b: Affine) -> Option<Id> {
        let step_of = |lanes: &[u32; LANES], size: usize| {
            (0..LANES).all(|lane| lanes[lane] == lanes[1].wrapping_mul((lane % size) as u32)).then_some(lanes[1])
        };
        let single = [a, b]
            .iter()
            .all(|value| value.bases == [value.bases[0]; MAX_GROUPS] && step_of(&value.lanes, LANES).is_some());
        let size = if single { LANES } else { self.b.cx.patterns.group_lanes() };
        let (a, b) = if single { (a, b) } else { (self.b.by_group(a), self.b.by_group(b)) };
        let (relation, ramp, limit, step) = match (step_of(&a.lanes, size)?, step_of(&b.lanes, size)?) {
            (step, 0) => (relation.0, a, b, step),
            (0, step) => (relation.0 & 2 | relation.0 >> 2 & 1 | relation.0 << 2 & 4, b, a, step),
            _ => return None,
        };
        step.is_power_of_two().then_some(())?;
        if let Some(holds) = self.compare_aligned(Relation(relation), sign, ramp, limit, size) {
            return Some(holds);
        }
        // Equality doesn't depend on the sign, and small values cross zero far more often than 2^31.
        let sign = if matches!(Relation(relation & 7), Relation::EQ | Relation::NE) { Sign::Signed } else { sign };
        self.unwrapped(ramp, 32, sign)?;
        let [below, not_above] = [false, true].map(|or_equal| {
            let none = self.b.lanes(0);
            (0..LANES / size).fold(none, |so_far, group| {
                let (start, limit, step_log) = (ramp.bases[group], limit.bases[group], step.ilog2() as u8);
                let (lanes, position) = (size as u8, (group * size) as u8);
                let part = self.b.add(Op::Ramp(Ramp { start, limit, or_equal, sign, step_log, lanes, position }));
                self.b.binary(Func::BoolOr, so_far, part)
            })
        });
        let holds = match relation & 3 ^ if relation & Relation::GT.0 != 0 { 3 } else { 0 } {
            1 => below,
            2 => self.b.binary(Func::BoolXor, below, not_above),
            _ => not_above,
        };
        Some(if relation & Relation::GT.0 != 0 { self.b.not(holds) } else { holds })
    }
}
