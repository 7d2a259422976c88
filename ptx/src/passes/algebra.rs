//! Constant folding and identities.

use super::simplifier::{Known, Simplifier};
use crate::ir::{Base, Inst, Number, Op, Src, logic, relation};
use smallvec::smallvec;
use warplift_decoder::specs::fermi::field::*;

const SIGN: u32 = 1 << 31;

/// The more like a register an operand is, the lower. The machine wants a register first.
fn rank(src: Src) -> u8 {
    match src.base {
        Base::Value(_) => 0,
        Base::Immediate(_) => 2,
        _ => 1,
    }
}

fn wide(low: Src, high: Src) -> Option<u64> {
    let bits = u64::from(low.plain().bits()?) | u64::from(high.plain().bits()?) << 32;
    Some(if low.neg { bits.wrapping_neg() } else { bits })
}

fn split(bits: u64) -> [Src; 2] {
    [Src::imm(bits as u32), Src::imm((bits >> 32) as u32)]
}

fn low_bits(count: u32) -> u32 {
    !u32::MAX.unbounded_shl(count)
}

fn holds<T: Ord>(relation: u64, a: T, b: T) -> bool {
    relation & [relation::LT, relation::EQ, relation::GT][(a.cmp(&b) as i8 + 1) as usize] != 0
}

fn exact(bits: u32, is_signed: bool) -> i64 {
    if is_signed { (bits as i32).into() } else { bits.into() }
}

impl Simplifier<'_> {
    /// Gives an instruction's results if they need no instruction, and may simplify it if they do.
    pub fn apply_algebra(&mut self, inst: &mut Inst) -> Option<Known> {
        self.absorb_modifiers(inst);
        let words = inst.src_slots().first().map_or(0, |(slot, _)| slot.words);
        if inst.commutes() && rank(inst.srcs[0]) > rank(inst.srcs[words]) {
            inst.commute();
        }
        let known = match inst.op {
            Op::Add64 => return self.add64(inst),
            Op::F2f => return widened_constant(inst),
            Op::Copy => inst.srcs[0],
            Op::Iadd if inst.bits == 0 => self.iadd(inst.srcs[0], inst.srcs[1])?,
            Op::Imul => self.imul(inst)?,
            Op::Lop => self.lop(inst)?,
            Op::Shl | Op::Shr => self.shift(inst)?,
            Op::Bfe if !inst.has(REVERSE) => self.bfe(inst)?,
            Op::Bfi => self.bfi(inst)?,
            Op::Imnmx => {
                let [a, b] = [inst.srcs[0].bits()?, inst.srcs[1].bits()?].map(|bits| exact(bits, inst.has(SIGNED)));
                Src::imm(if inst.srcs[2].truth()? { a.min(b) } else { a.max(b) } as u32)
            }
            Op::Sel if inst.srcs[0] == inst.srcs[1] => inst.srcs[0],
            Op::Sel => inst.srcs[usize::from(!inst.srcs[2].truth()?)],
            Op::Isetp => self.isetp(inst)?,
            Op::Fsetp if !inst.has(SET_FLUSH) => compared_constants(inst)?,
            Op::Psetp => psetp(inst.get(PRED_LOGIC), inst.srcs[0], inst.srcs[1])?,
            _ => return None,
        };
        Some(smallvec![known])
    }

    /// Moves negations, inversions and magnitudes into the operands that can take them.
    fn absorb_modifiers(&self, inst: &mut Inst) {
        for (slot, range) in inst.src_slots().into_iter().filter(|(slot, _)| slot.neg != 0) {
            let has_negation = inst.srcs.iter().any(|src| src.neg);
            let (is_sum, src) = (inst.op == Op::Iadd && inst.bits == 0, &mut inst.srcs[range.end - 1]);
            *src = match slot.number {
                Number::Real => self.real_source(*src, slot.abs != 0),
                Number::Bits if inst.op == Op::Lop => self.logic_source(*src),
                Number::Integer if is_sum => self.term(*src, !has_negation),
                _ => *src,
            };
        }
    }

    fn real_source(&self, mut src: Src, takes_magnitude: bool) -> Src {
        let masked = |src, operation| self.definitions.with_number(src, Op::Lop, LOGIC.place(operation));
        loop {
            src = match (src.base, masked(src, logic::XOR), masked(src, logic::AND)) {
                (Base::Immediate(bits), ..) => {
                    return Src::imm(if src.abs { bits & !SIGN } else { bits } ^ if src.neg { SIGN } else { 0 });
                }
                (_, Some((inner, SIGN)), _) => {
                    Src { base: inner.base, neg: if src.abs { src.neg } else { !src.neg }, ..src }
                }
                (_, _, Some((inner, mask))) if mask == !SIGN && takes_magnitude => {
                    Src { base: inner.base, abs: true, ..src }
                }
                _ => return src,
            };
        }
    }

    fn logic_source(&self, src: Src) -> Src {
        match (src.base, self.definitions.with_number(src, Op::Lop, LOGIC.place(logic::XOR))) {
            (Base::Immediate(bits), _) if src.neg => Src::imm(!bits),
            (_, Some((inner, u32::MAX))) => src.replaced(inner).negated(),
            _ => src,
        }
    }

    /// Only one term of a sum can be negated.
    fn term(&self, src: Src, may_negate: bool) -> Src {
        match (src.base, self.definitions.of(src, Op::Iadd)) {
            (Base::Immediate(bits), _) if src.neg => Src::imm(bits.wrapping_neg()),
            (_, Some(sum)) if may_negate && sum.bits == 0 && sum.srcs[1] == Src::ZERO => sum.srcs[0],
            _ => src,
        }
    }

    fn iadd(&mut self, a: Src, b: Src) -> Option<Src> {
        match b.bits() {
            Some(0) if !a.neg => Some(a),
            Some(number) => a.offset_by(number as i32),
            None => self.window_offset(a, b),
        }
    }

    fn add64(&mut self, inst: &mut Inst) -> Option<Known> {
        if wide(inst.srcs[0], inst.srcs[1]).is_some() && !inst.srcs[2].neg {
            inst.srcs.rotate_left(2);
        }
        let (a, b) = ([inst.srcs[0], inst.srcs[1]], wide(inst.srcs[2], inst.srcs[3])?);
        inst.srcs[2..].copy_from_slice(&split(b));
        let sum = match wide(a[0], a[1]) {
            Some(a) => split(a.wrapping_add(b)),
            None if b == 0 => a,
            // The addresses of variables are small, so nothing carries out of them.
            None if b < 1 << 24 && a[1] == Src::ZERO && a[0].offset_by(0).is_some() => {
                [a[0].offset_by(b as i32)?, a[1]]
            }
            None => return None,
        };
        Some(Known::from_slice(&sum))
    }

    fn imul(&mut self, inst: &Inst) -> Option<Src> {
        let ((a, b), is_signed, is_high) = ((inst.srcs[0], inst.srcs[1]), inst.has(SIGNED), inst.has(HIGH));
        if let (Some(a), Some(b)) = (a.bits(), b.bits()) {
            let product = exact(a, is_signed).wrapping_mul(exact(b, is_signed));
            return Some(split(product as u64)[usize::from(is_high)]);
        }
        if b == Src::ZERO || is_high && self.widths.get(a).unsigned + self.widths.get(b).unsigned < 32 {
            return Some(Src::ZERO);
        }
        let power = b.bits().filter(|&factor| factor.is_power_of_two() && factor != SIGN)?.ilog2();
        Some(match is_high {
            true => self.make(Op::Shr, SIGNED.place(is_signed.into()), &[a, Src::imm(32 - power)]),
            false => self.make(Op::Shl, 0, &[a, Src::imm(power)]),
        })
    }

    fn lop(&mut self, inst: &Inst) -> Option<Src> {
        let (a, b, operation) = (inst.srcs[0], inst.srcs[1], inst.get(LOGIC));
        let Some(mask) = b.bits() else {
            let operands = self.shifted_sign(a, b).filter(|_| operation == logic::OR)?;
            return Some(self.make(Op::Shr, SIGNED.mask(), &operands));
        };
        let used = low_bits(self.widths.get(a).unsigned);
        match (operation, a.bits()) {
            (_, Some(bits)) => Some(Src::imm([bits & mask, bits | mask, bits ^ mask][operation as usize])),
            (logic::AND, _) if used & mask == 0 => Some(Src::ZERO),
            _ if a.neg => (operation == logic::XOR && mask == u32::MAX).then_some(a.plain()),
            (logic::AND, _) => (used & !mask == 0).then_some(a),
            _ if mask == 0 => Some(a),
            (logic::OR, _) => self.aligned_offset(a, mask),
            _ => None,
        }
    }

    /// The high word of a sign-extended word that is shifted left is the word shifted right: gives those operands.
    fn shifted_sign(&self, kept: Src, incoming: Src) -> Option<[Src; 2]> {
        let (sign, left) = self.definitions.with_number(kept, Op::Shl, 0)?;
        let (word, right) = self.definitions.with_number(incoming, Op::Shr, 0)?;
        let is_sign = self.definitions.with_number(sign, Op::Shr, SIGNED.mask()) == Some((word, 31));
        (is_sign && left + right == 32 && !kept.neg && !incoming.neg).then_some([word, Src::imm(right)])
    }

    fn shift(&mut self, inst: &mut Inst) -> Option<Src> {
        let (a, width) = (inst.srcs[0], self.widths.get(inst.srcs[0]));
        if width.unsigned < 32 {
            inst.set(SIGNED, 0);
        }
        let (count, is_signed) = (if a == Src::ZERO { 0 } else { inst.srcs[1].bits()? }, inst.has(SIGNED));
        match a.bits() {
            _ if count == 0 || is_signed && width.signed == 1 => Some(a),
            Some(bits) if inst.op == Op::Shl => Some(Src::imm(bits.unbounded_shl(count))),
            Some(bits) => Some(Src::imm(exact(bits, is_signed).unbounded_shr(count) as u32)),
            None if is_signed => {
                inst.srcs[1] = Src::imm(count.min(31));
                None
            }
            None => (count >= if inst.op == Op::Shl { 32 } else { width.unsigned }).then_some(Src::ZERO),
        }
    }

    fn bfe(&mut self, inst: &Inst) -> Option<Src> {
        let (a, field, is_signed) = (inst.srcs[0], inst.srcs[1].bits()?, inst.has(SIGNED));
        let (position, length, width) = (field & 0xff, field >> 8 & 0xff, self.widths.get(a));
        if let Some(bits) = a.bits().filter(|_| length > 0 && position + length <= 32) {
            return Some(Src::imm((exact(bits << (32 - position - length), is_signed) >> (32 - length)) as u32));
        }
        (position == 0 && length >= if is_signed { width.signed } else { width.unsigned }).then_some(a)
    }

    fn bfi(&mut self, inst: &Inst) -> Option<Src> {
        let [field, place, word] = [inst.srcs[0].bits()?, inst.srcs[1].bits()?, inst.srcs[2].bits()?];
        let (position, length) = (place & 0xff, place >> 8 & 0xff);
        let mask = low_bits(length).unbounded_shl(position);
        Some(Src::imm(field.unbounded_shl(position) & mask | word & !mask))
    }

    /// Also sees through a choice between two numbers, which is how a boolean gets into a register.
    fn isetp(&mut self, inst: &Inst) -> Option<Src> {
        let (a, b, is_signed) = (inst.srcs[0], inst.srcs[1].bits()?, inst.has(SIGNED));
        let test = |a: Src| Some(holds(inst.get(INTEGER_RELATION), exact(a.bits()?, is_signed), exact(b, is_signed)));
        let Some(choice) = self.definitions.of(a, Op::Sel) else { return Some(Src::imm(test(a)?.into())) };
        Some(match (test(choice.srcs[0])?, test(choice.srcs[1])?) {
            (true, false) => choice.srcs[2],
            (false, true) => choice.srcs[2].negated(),
            (both, _) => Src::imm(both.into()),
        })
    }
}

fn psetp(operation: u64, a: Src, b: Src) -> Option<Src> {
    let (other, known) = b.truth().map(|known| (a, known)).or(a.truth().map(|known| (b, known)))?;
    Some(match (operation, known) {
        (logic::AND, false) | (logic::OR, true) => Src::imm(known.into()),
        (logic::XOR, true) => other.negated(),
        _ => other,
    })
}

fn compared_constants(inst: &Inst) -> Option<Src> {
    let [a, b] = [inst.srcs[0].bits()?, inst.srcs[1].bits()?].map(f32::from_bits);
    Some(Src::imm(holds(inst.get(RELATION), a.partial_cmp(&b)? as i8, 0).into()))
}

fn widened_constant(inst: &Inst) -> Option<Known> {
    let is_plain = inst.bits == SRC_SIZE.place(2) | DST_SIZE.place(3);
    let value = inst.srcs[0].bits().map(f32::from_bits).filter(|value| is_plain && !value.is_nan())?;
    Some(Known::from_slice(&split(f64::from(value).to_bits())))
}
