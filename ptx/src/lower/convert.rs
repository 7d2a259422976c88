//! `cvt`.

use super::operand::{constant, narrow};
use super::parts::ROUNDINGS;
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src, Words, relation};
use crate::syntax::Type;
use warplift_decoder::specs::fermi::field::*;

const WHOLE_ROUNDINGS: [&str; 4] = ["rni", "rmi", "rpi", "rzi"];
const TOWARD_ZERO: u64 = 3;

fn sizes(from: Type, to: Type) -> u64 {
    SRC_SIZE.place(from.bytes().ilog2().into()) | DST_SIZE.place(to.bytes().ilog2().into())
}

fn limits(ty: Type) -> [i128; 2] {
    if ty.is_signed() { [-(1 << (ty.bits - 1)), (1 << (ty.bits - 1)) - 1] } else { [0, (1 << ty.bits) - 1] }
}

impl<'a> Lowerer<'a, '_> {
    pub fn cvt(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (to, from, [d, a]) = (i.data_type()?, i.data_type()?, i.operands()?);
        let (value, saturates) = (self.read(a, from)?, i.flag("sat"));
        // On sm_1x a float is flushed unless it is being widened to 64 bits.
        let flush = CONVERT_FLUSH.place((i.flag("ftz") || self.is_tesla() && to.bits < 64).into());
        let result = match (from.is_float(), to.is_float()) {
            (false, false) => self.convert_integer(value, from, to, saturates),
            (true, false) => {
                let rounding = CONVERT_ROUNDING.place(i.required(&WHOLE_ROUNDINGS)?);
                let bits =
                    rounding | DST_SIGNED.place(to.is_signed().into()) | if from == Type::F32 { flush } else { 0 };
                self.convert(Op::F2i, value, from, to, bits)
            }
            (false, true) => {
                let rounding = CONVERT_ROUNDING.place(i.choice(&ROUNDINGS).unwrap_or(0));
                let real = self.convert(Op::I2f, value, from, to, rounding | SRC_SIGNED.place(from.is_signed().into()));
                if saturates { self.convert_real(real, to, to, SATURATE.mask()) } else { real }
            }
            (true, true) => {
                let whole = if from == to { i.choice(&WHOLE_ROUNDINGS) } else { None };
                let rounding =
                    whole.or_else(|| i.choice(&ROUNDINGS)).filter(|_| whole.is_some() || to.bits < from.bits);
                let flush = if from == Type::F32 || to == Type::F32 { flush } else { 0 };
                let bits = CONVERT_ROUNDING.place(rounding.unwrap_or(0)) | TO_WHOLE.place(whole.is_some().into());
                self.convert_real(value, from, to, bits | flush | SATURATE.place(saturates.into()))
            }
        };
        self.write(d, to, result)
    }

    fn convert(&mut self, op: Op, value: Words, from: Type, to: Type, bits: u64) -> Words {
        let (bits, source) = (bits | sizes(from, to), &value[..from.words()]);
        if to.bits == 64 { self.pair(op, bits, source) } else { narrow(self.word(op, bits, source)) }
    }

    fn convert_integer(&mut self, value: Words, from: Type, to: Type, saturates: bool) -> Words {
        if !saturates {
            return if to.bits > from.bits { self.extend(value, from) } else { value };
        }
        let (mut value, exact) = (self.extend(value, from), from.with_bits(from.bits.max(32)));
        let ([lowest, highest], [floor, ceiling]) = (limits(from), limits(to));
        if lowest < floor {
            value = self.min_or_max(exact, value, constant(floor as u64), false);
        }
        if highest > ceiling {
            value = self.min_or_max(exact, value, constant(ceiling as u64), true);
        }
        self.extend(value, exact)
    }

    /// Rounds to nearest, if it must.
    pub fn change_precision(&mut self, value: Words, from: Type, to: Type) -> Words {
        self.convert_real(value, from, to, 0)
    }

    pub fn convert_real(&mut self, value: Words, from: Type, to: Type, bits: u64) -> Words {
        match (from, to) {
            _ if from == to && bits == 0 => value,
            (Type::F16, Type::F64) => {
                let single = self.convert(Op::F2f, value, from, Type::F32, 0);
                self.convert(Op::F2f, single, Type::F32, to, bits)
            }
            (Type::F64, Type::F16) => {
                let single = self.round_to_odd(value);
                self.convert(Op::F2f, single, Type::F32, to, bits)
            }
            _ => self.convert(Op::F2f, value, from, to, bits),
        }
    }

    /// A float that rounds to a half as the double would: its last bit says whether anything was cut off.
    fn round_to_odd(&mut self, double: Words) -> Words {
        let cut = self.convert(Op::F2f, double, Type::F64, Type::F32, CONVERT_ROUNDING.place(TOWARD_ZERO));
        let back = self.change_precision(cut, Type::F32, Type::F64);
        let (differs, odd) =
            (self.compare_real(Type::F64, relation::NE, back, double, false), self.or(cut[0], Src::imm(1)));
        narrow(self.select(differs, odd, cut[0]))
    }
}
