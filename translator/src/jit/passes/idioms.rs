//! Integer work on vectors, in the forms that hosts have instructions for.

use crate::ir::{Func, Relation, Rounding, Sign};
use crate::jit::mir::{Builder, Class, Context, Id, Op, Refusal, Region, rewrite};

const SIGN: u32 = 1 << 31;
const SHIFT_RIGHT: Func = Func::Shr(Sign::Unsigned);

pub(super) fn run(region: &mut Region, cx: &mut Context) {
    rewrite(region, cx, |b, op, _| {
        let is_vector = |id: Id| b[id].class == Class::Vector;
        match op {
            Op::Ballot(votes) if is_vector(votes) => refused(b, Refusal::Cut),
            Op::Pure(Func::Shr(_), [_, count, _]) if is_vector(count) && !b.cx.abilities.wide => {
                refused(b, Refusal::Interpret)
            }
            Op::Pure(Func::Add, [x, y, _]) if is_vector(x) || is_vector(y) => {
                rotation(b, x, y).or_else(|| increment(b, x, y)).or_else(|| increment(b, y, x))
            }
            Op::Pure(Func::Carry, [x, y, none]) if (is_vector(x) || is_vector(y)) && b.constant(none) == Some(0) => {
                let (x, y) = if is_vector(x) { (x, y) } else { (y, x) };
                if b.cx.abilities.compares_unsigned {
                    let sum = b.binary(Func::Add, x, y);
                    return Some(b.binary(Func::Compare(Relation::LT, Sign::Unsigned), sum, y));
                }
                let room = b.with(Func::Xor, y, !SIGN);
                let x = biased(b, x);
                Some(b.binary(Func::Compare(Relation::GT, Sign::Signed), x, room))
            }
            Op::Pure(Func::Compare(relation, sign), [x, y, _]) if is_vector(x) != is_vector(y) => {
                strict_comparison(b, relation, sign, x, y).or_else(|| inverted_comparison(b, relation, sign, x, y))
            }
            Op::Pure(Func::Compare(relation, sign), [x, y, _]) if is_vector(x) => {
                inverted_comparison(b, relation, sign, x, y)
            }
            Op::Pure(Func::BoolNot, [holds, ..]) if is_vector(holds) => opposite_comparison(b, holds),
            Op::Pure(Func::PopCount, [x, ..]) if is_vector(x) => Some(population_count(b, x)),
            Op::Pure(Func::LeadingZeros, [x, ..]) if is_vector(x) => Some(leading_zeros(b, x)),
            Op::Pure(Func::Reverse, [x, ..]) if is_vector(x) => Some(reversed(b, x)),
            _ => None,
        }
    });
}

/// A comparison as a signed "less" or "greater", which are the only orders that most hosts test in one instruction.
fn strict_comparison(b: &mut Builder, relation: Relation, sign: Sign, x: Id, y: Id) -> Option<Id> {
    (!b.cx.abilities.compares_unsigned).then_some(())?;
    let least = if sign == Sign::Signed { SIGN } else { 0 };
    let (relation, y) = match (relation, b.constant(y)) {
        (Relation::LT | Relation::GT, _) => (relation, y),
        (Relation::LE, Some(limit)) if limit != !least => (Relation::LT, b.word(limit.wrapping_add(1))),
        (Relation::GE, Some(limit)) if limit != least => (Relation::GT, b.word(limit.wrapping_sub(1))),
        _ => return None,
    };
    let needs_bias = sign == Sign::Unsigned && (b[x].bits.max() | b[y].bits.max()) >= SIGN;
    let (x, y) = if needs_bias { (biased(b, x), biased(b, y)) } else { (x, y) };
    Some(b.binary(Func::Compare(relation, Sign::Signed), x, y))
}

/// A comparison that the host does by inverting its opposite. Said so, the inversion often cancels or is absorbed.
fn inverted_comparison(b: &mut Builder, relation: Relation, sign: Sign, x: Id, y: Id) -> Option<Id> {
    let is_inverted =
        relation == Relation::NE || sign == Sign::Signed && matches!(relation, Relation::LE | Relation::GE);
    (is_inverted && !b.cx.abilities.compares_unsigned).then_some(())?;
    let opposite = b.binary(Func::Compare(Relation(!relation.0 & 7), sign), x, y);
    Some(b.not(opposite))
}

/// One comparison that holds where another fails, if that saves inverting the result.
fn opposite_comparison(b: &mut Builder, holds: Id) -> Option<Id> {
    let Op::Pure(func, operands @ [x, y, _]) = b[holds].op else { return None };
    match func {
        Func::Compare(relation @ (Relation::LT | Relation::GT), sign) => {
            strict_comparison(b, Relation(!relation.0 & 7), sign, x, y)
        }
        Func::FCompare(relation) if b.cx.abilities.wide => {
            Some(b.add(Op::Pure(Func::FCompare(Relation(!relation.0 & 15)), operands)))
        }
        _ => None,
    }
}

/// A word whose signed order is the given one's unsigned order. Most hosts compare only signed words.
fn biased(b: &mut Builder, x: Id) -> Id {
    match b[x].op {
        Op::Pure(Func::Add, [rest, add, _]) if let Some(add) = b.constant(add) => b.with(Func::Add, rest, add ^ SIGN),
        _ => b.with(Func::Xor, x, SIGN),
    }
}

fn refused(b: &mut Builder, refusal: Refusal) -> Option<Id> {
    b.refuse(refusal);
    None
}

/// Two shifts that add up to a rotation by whole bytes, which is one shuffle.
fn rotation(b: &mut Builder, x: Id, y: Id) -> Option<Id> {
    let (Op::Pure(first, [value, p, _]), Op::Pure(second, [same, q, _])) = (b[x].op, b[y].op) else { return None };
    let (left, right) = match (first, second) {
        (Func::Shl, SHIFT_RIGHT) => (b.constant(p)?, b.constant(q)?),
        (SHIFT_RIGHT, Func::Shl) => (b.constant(q)?, b.constant(p)?),
        _ => return None,
    };
    (b.cx.abilities.modern && value == same && matches!((left, right), (8, 24) | (16, 16) | (24, 8))).then_some(())?;
    let selector = b.word(0x3210u16.rotate_left(left / 2).into());
    Some(b.add(Op::Pure(Func::Permute, [value, value, selector])))
}

/// Adding a carry. A boolean is -1 in a vector, so it is taken away as it is.
fn increment(b: &mut Builder, x: Id, carry: Id) -> Option<Id> {
    let Op::Pure(Func::Select, [condition, one, zero]) = b[carry].op else { return None };
    (b[carry].class == Class::Vector && (b.constant(one), b.constant(zero)) == (Some(1), Some(0))).then_some(())?;
    let minus_one = b.word(u32::MAX);
    let negated = b.select(condition, minus_one, zero);
    Some(b.binary(Func::Sub, x, negated))
}

/// The bits that a mask picks, and those the same distance above them, moved down.
fn fields(b: &mut Builder, x: Id, mask: u32) -> (Id, Id) {
    let moved = b.with(SHIFT_RIGHT, x, mask.trailing_ones());
    (b.with(Func::And, x, mask), b.with(Func::And, moved, mask))
}

fn population_count(b: &mut Builder, x: Id) -> Id {
    let in_bytes = [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f].into_iter().fold(x, |counts, mask| {
        let (low, high) = fields(b, counts, mask);
        b.binary(Func::Add, low, high)
    });
    let summed = b.with(Func::Mul, in_bytes, 0x0101_0101);
    b.with(SHIFT_RIGHT, summed, 24)
}

/// A float's exponent is its highest bit. Clearing a bit below that keeps it from rounding up.
fn leading_zeros(b: &mut Builder, x: Id) -> Id {
    let below = b.with(SHIFT_RIGHT, x, 8);
    let others = b.with(Func::Xor, below, u32::MAX);
    let sparse = b.binary(Func::And, x, others);
    let float = b.add(Op::Pure(Func::IntToFloat(Sign::Unsigned, Rounding::Nearest), [sparse; 3]));
    let (of_top_bit, exponent) = (b.word(127 + 31), b.with(SHIFT_RIGHT, float, 23));
    let count = b.binary(Func::Sub, of_top_bit, exponent);
    b.with(Func::Min(Sign::Unsigned), count, 32)
}

fn reversed(b: &mut Builder, x: Id) -> Id {
    [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff, 0x0000_ffffu32].into_iter().fold(x, |value, mask| {
        let (low, high) = fields(b, value, mask);
        let raised = b.with(Func::Shl, low, mask.trailing_ones());
        b.binary(Func::Or, raised, high)
    })
}
