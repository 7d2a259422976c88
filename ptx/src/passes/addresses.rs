//! Moves what is constant in an address into the access's offset, and finds the space of a generic address.

use super::simplifier::{Known, Simplifier};
use crate::ir::{Area, Base, Inst, Op, Src, width};
use crate::target::BankWord;
use warplift_decoder::specs::fermi::field::*;

/// How many sums deep a window is looked for.
const WINDOW_REACH: u32 = 4;

/// An offset with a term added, if the sum is known by the time of encoding and is smaller than `limit`.
fn combined(offset: Src, term: Src, limit: u32) -> Option<Src> {
    let sum = match (offset.bits(), term.bits()) {
        (_, Some(number)) => offset.offset_by(number as i32)?,
        (Some(number), None) => term.offset_by(number as i32)?,
        (None, None) => return None,
    };
    let size = match sum.base {
        Base::Immediate(bits) => bits as i32,
        Base::Variable(_, offset) if limit > 1 << 20 => offset,
        _ => return None,
    };
    (size.unsigned_abs() < limit).then_some(sum)
}

impl Simplifier<'_> {
    /// Gives the results of a load from a known place in a constant bank.
    pub fn fold_address(&mut self, inst: &mut Inst) -> Option<Known> {
        if matches!(inst.op, Op::Ld | Op::St) {
            self.specialise(inst);
        }
        let limit = match inst.op {
            Op::Ldc => 1 << (LDC_OFFSET.width() - 1),
            Op::Atom => 1 << (ATOM_OFFSET.width() - 1),
            op if op.has_window_address() => 1 << (WINDOW_OFFSET.width() - 2),
            Op::Ld | Op::St | Op::Red => 1 << (OFFSET.width() - 2),
            _ => return None,
        };
        if inst.has(WIDE_ADDRESS) {
            while self.fold_wide_sum(inst, limit).is_some() {}
            return None;
        }
        while self.fold_sum(inst, limit).is_some() {}
        if let (Base::Frame(..), Some(offset), Op::Ldl | Op::Stl) = (inst.srcs[1].base, inst.srcs[0].bits(), inst.op) {
            (inst.srcs[0], inst.srcs[1]) = (Src::ZERO, inst.srcs[1].offset_by(offset as i32)?);
        }
        if inst.op == Op::Ldc { constant_words(inst) } else { None }
    }

    /// The terms of a word that is a plain sum, or the low word of one.
    fn terms(&self, word: Src) -> Option<[Src; 2]> {
        let sum = self.definitions.get(word).filter(|sum| !word.neg && word == sum.dsts[0].into())?;
        match sum.op {
            Op::Iadd if sum.bits == 0 => Some([sum.srcs[0], sum.srcs[1]]),
            Op::Add64 => Some([sum.srcs[0], sum.srcs[2]]),
            _ => None,
        }
    }

    fn fold_sum(&self, inst: &mut Inst, limit: u32) -> Option<()> {
        let address = inst.srcs[1];
        let [a, b] = self.terms(address).or((address != Src::ZERO).then_some([Src::ZERO, address]))?;
        let fold = |rest: Src, term| Some((combined(inst.srcs[0], term, limit).filter(|_| !rest.neg)?, rest));
        (inst.srcs[0], inst.srcs[1]) = fold(a, b).or_else(|| fold(b, a).filter(|_| a != Src::ZERO))?;
        Some(())
    }

    fn fold_wide_sum(&self, inst: &mut Inst, limit: u32) -> Option<()> {
        let sum = self.definitions.of(inst.srcs[1], Op::Add64)?;
        let is_whole = sum.dsts.iter().map(|&dst| Src::from(dst)).eq(inst.srcs[1..3].iter().copied());
        let is_short = sum.srcs[3].bits()? == (sum.srcs[2].bits()? as i32 >> 31) as u32;
        inst.srcs[0] = combined(inst.srcs[0], sum.srcs[2], limit).filter(|_| is_whole && is_short)?;
        inst.srcs[1..3].copy_from_slice(&sum.srcs[..2]);
        Some(())
    }

    /// Turns a generic access into a shared or a local one, if its address was made from one.
    fn specialise(&mut self, inst: &mut Inst) {
        let spaces = [(self.target.shared_window, [Op::Lds, Op::Sts]), (self.target.local_window, [Op::Ldl, Op::Stl])];
        for (window, ops) in spaces {
            if let Some(offset) = self.within(inst.srcs[1], window.into(), WINDOW_REACH) {
                inst.srcs.drain(2..1 + inst.address_words());
                inst.srcs[1] = self.make(Op::Iadd, 0, &[offset, inst.srcs[0]]);
                inst.srcs[0] = Src::ZERO;
                (inst.op, inst.bits) = (ops[usize::from(inst.op == Op::St)], inst.bits & WIDTH.mask());
                return;
            }
        }
    }

    /// The offset in a window of an address that is the window plus numbers and scaled indices.
    fn within(&mut self, address: Src, window: Src, reach: u32) -> Option<Src> {
        let [a, b] = self.terms(address).filter(|_| reach > 0)?;
        [[a, b], [b, a]].into_iter().find_map(|[pointer, other]| {
            if pointer == window {
                return Some(other).filter(|other| !other.neg);
            }
            let is_scaled = self.definitions.get(other).is_some_and(|index| matches!(index.op, Op::Shl | Op::Imul));
            let offset = (is_scaled || other.bits().is_some()).then(|| self.within(pointer, window, reach - 1))??;
            Some(self.make(Op::Iadd, 0, &[offset, other]))
        })
    }

    /// The sum of an address and a negated window, if the address was made from that window.
    pub fn window_offset(&mut self, address: Src, term: Src) -> Option<Src> {
        let windows = [self.target.shared_window, self.target.local_window].map(Src::from);
        windows.contains(&term.negated()).then(|| self.within(address, term.negated(), WINDOW_REACH))?
    }

    /// Compilers add to an aligned address with an `or`.
    pub fn aligned_offset(&self, address: Src, mask: u32) -> Option<Src> {
        let Base::Frame(area @ Area::Object(index), offset) = address.base else { return None };
        let align = self.builder.function.objects[index as usize].align;
        (mask < align).then_some(Src::of(Base::Frame(area, offset | mask as i32)))
    }
}

fn constant_words(load: &Inst) -> Option<Known> {
    let offset = u16::try_from(load.srcs[0].bits()?.wrapping_add(load.srcs[1].bits()?)).ok()?;
    let first = BankWord { bank: load.get(LDC_BANK) as u8, offset };
    let is_whole = load.get(WIDTH) >= width::WORD && offset % 4 == 0;
    is_whole.then(|| (0..load.dsts.len() as u16).map(|word| first.after(word).into()).collect())
}
