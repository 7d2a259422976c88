//! How many bits each value needs, which shows where extending one does nothing.

use crate::ir::{Base, Inst, Op, Src, logic, width};
use crate::target::Target;
use warplift_decoder::specs::fermi::field::*;

/// Enough for 1,024, the most threads along an axis.
const THREAD_BITS: u32 = 11;

/// A value is the zero extension of its low `unsigned` bits, and the sign extension of its low `signed` bits.
#[derive(Clone, Copy)]
pub struct Width {
    pub unsigned: u32,
    pub signed: u32,
}

impl Width {
    const FULL: Width = Width::unsigned(32);

    const fn unsigned(bits: u32) -> Width {
        if bits < 32 { Width { unsigned: bits, signed: bits + 1 } } else { Width { unsigned: 32, signed: 32 } }
    }

    fn of(bits: u32, is_signed: bool) -> Width {
        if is_signed { Width { unsigned: 32, signed: bits.clamp(1, 32) } } else { Width::unsigned(bits) }
    }
}

pub struct Widths<'t> {
    known: Vec<Width>,
    target: &'t Target,
}

impl<'t> Widths<'t> {
    pub fn new(target: &'t Target) -> Self {
        Self { known: Vec::new(), target }
    }

    pub fn get(&self, src: Src) -> Width {
        match src.base {
            _ if src.neg => Width::FULL,
            Base::Value(value) => self.known.get(value.index()).copied().unwrap_or(Width::FULL),
            Base::Immediate(bits) => Width::unsigned(32 - bits.leading_zeros()),
            Base::Constant(word) if (0..3).any(|axis| word == self.target.block_size.after(axis)) => {
                Width::unsigned(THREAD_BITS)
            }
            _ => Width::FULL,
        }
    }

    pub fn record(&mut self, inst: &Inst) {
        if let [dst] = inst.dsts[..] {
            let width = self.result(inst).unwrap_or(Width::FULL);
            self.known.resize(self.known.len().max(dst.index() + 1), Width::FULL);
            self.known[dst.index()] = width;
        }
    }

    fn result(&self, inst: &Inst) -> Option<Width> {
        let bits = |index: usize| self.get(inst.srcs[index]).unsigned;
        Some(match inst.op {
            Op::Ld | Op::Lds | Op::Ldl | Op::Ldc => {
                Width::of(8 * width::bytes(inst.get(WIDTH)), inst.get(WIDTH) % 2 == 1)
            }
            Op::S2r => Width::unsigned(match inst.get(SPECIAL) {
                0x00 => 5,
                0x21..=0x23 => THREAD_BITS - 1,
                0x25..=0x27 => self.target.block_index_bits,
                _ => 32,
            }),
            Op::Lop if inst.get(LOGIC) == logic::AND => Width::unsigned(bits(0).min(bits(1))),
            Op::Lop | Op::Sel | Op::Imnmx => Width::unsigned(bits(0).max(bits(1))),
            Op::Iadd => Width::unsigned(bits(0).max(bits(1)) + 1),
            Op::Imul if !inst.has(HIGH) => Width::unsigned(bits(0) + bits(1)),
            Op::Shl => Width::unsigned(bits(0).saturating_add(inst.srcs[1].bits()?)),
            Op::Shr if inst.has(SIGNED) => {
                Width::of(self.get(inst.srcs[0]).signed.saturating_sub(inst.srcs[1].bits()?), true)
            }
            Op::Shr => Width::unsigned(bits(0).saturating_sub(inst.srcs[1].bits().unwrap_or(0))),
            Op::Bfe => Width::of(inst.srcs[1].bits()? >> 8 & 0xff, inst.has(SIGNED)),
            _ => return None,
        })
    }
}
