//! Comparisons and choices. AVX2 keeps a boolean in a vector, and AVX-512 in a mask register where it can.

use super::Vectors;
use super::machine::{Arg, Size};
use super::select::Selector;
use super::vector::plain;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{InstructionData, Opcode, Value};
use iced_x86::Code::{self, *};
use regalloc2::VReg;

fn predicate(relation: FloatCC) -> u8 {
    use FloatCC::*;
    match relation {
        Equal => 0,
        LessThan => 1,
        LessThanOrEqual => 2,
        Unordered => 3,
        NotEqual => 4,
        UnorderedOrGreaterThanOrEqual => 5,
        UnorderedOrGreaterThan => 6,
        Ordered => 7,
        UnorderedOrEqual => 8,
        UnorderedOrLessThan => 9,
        UnorderedOrLessThanOrEqual => 10,
        OrderedNotEqual => 12,
        GreaterThanOrEqual => 13,
        GreaterThan => 14,
    }
}

fn integer_predicate(relation: IntCC) -> u8 {
    use IntCC::*;
    match relation {
        Equal => 0,
        SignedLessThan | UnsignedLessThan => 1,
        SignedLessThanOrEqual | UnsignedLessThanOrEqual => 2,
        NotEqual => 4,
        SignedGreaterThanOrEqual | UnsignedGreaterThanOrEqual => 5,
        SignedGreaterThan | UnsignedGreaterThan => 6,
    }
}

impl Selector<'_> {
    /// An instruction whose result is in a mask register.
    pub fn boolean(&mut self, data: &InstructionData, args: &[Value]) -> Option<VReg> {
        let (code, operands) = match (*data, args) {
            (InstructionData::FloatCompare { cond, .. }, &[a, b]) => {
                return Some(self.comparison(
                    EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae,
                    Size::Mask,
                    a,
                    b,
                    predicate(cond),
                ));
            }
            (InstructionData::IntCompare { cond: cond @ (IntCC::Equal | IntCC::NotEqual), .. }, &[both, zero])
                if let Some(&[a, b]) = self.made_by(both, Opcode::Band)
                    && self.has_one_use(both)
                    && self.is_zero(zero) =>
            {
                let code = if cond == IntCC::Equal {
                    EVEX_Vptestnmd_kr_k1_zmm_zmmm512b32
                } else {
                    EVEX_Vptestmd_kr_k1_zmm_zmmm512b32
                };
                let args = [self.read(a), self.read_or_load(b)];
                return Some(self.make(code, Size::Mask, &args));
            }
            (InstructionData::IntCompare { cond, .. }, &[a, b]) => {
                let code = if cond.unsigned() == cond {
                    EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8
                } else {
                    EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8
                };
                return Some(self.comparison(code, Size::Mask, a, b, integer_predicate(cond)));
            }
            (_, &[a]) => (VEX_Knotw_kr_kr, vec![a]),
            (_, &[a, b]) => match (data.opcode(), self.inverted(a, b)) {
                (Opcode::Band, Some((inverted, other))) => (VEX_Kandnw_kr_kr_kr, vec![inverted, other]),
                (Opcode::Band, _) => (VEX_Kandw_kr_kr_kr, vec![a, b]),
                (Opcode::Bor, _) => (VEX_Korw_kr_kr_kr, vec![a, b]),
                _ => (VEX_Kxorw_kr_kr_kr, vec![a, b]),
            },
            _ => return None,
        };
        let operands: Vec<_> = operands.into_iter().map(|value| Arg::Read(self.own(value), Size::Mask)).collect();
        Some(self.make(code, Size::Mask, &operands))
    }

    fn is_zero(&self, vector: Value) -> bool {
        let Some(&InstructionData::UnaryConst { constant_handle, .. }) = self.definition(vector) else { return false };
        self.func.dfg.constants.get(constant_handle).iter().all(|&byte| byte == 0)
    }

    fn comparison(&mut self, code: Code, size: Size, a: Value, b: Value, predicate: u8) -> VReg {
        let args = [self.read(a), self.read_or_load(b), Arg::Byte(predicate)];
        self.make(code, size, &args)
    }

    /// A boolean in a mask register. It must be all ones or all zeros in each lane.
    pub fn mask(&mut self, value: Value) -> VReg {
        if self.facts.masks[value] {
            return self.own(value);
        }
        let vector = self.read(value);
        self.make(EVEX_Vpmovd2m_kr_zmm, Size::Mask, &[vector])
    }

    pub fn nonzero_lanes(&mut self, value: Value) -> VReg {
        if self.facts.masks[value] {
            return self.own(value);
        }
        let vector = self.read(value);
        self.make(EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, Size::Mask, &[vector, vector])
    }

    /// A bit for each lane.
    pub fn bits_of(&mut self, value: Value) -> VReg {
        let (code, lanes) = match self.vectors {
            Vectors::Avx2 => (VEX_Vmovmskps_r32_ymm, self.read(value)),
            Vectors::Avx512 => (VEX_Kmovw_r32_kr, Arg::Read(self.mask(value), Size::Mask)),
        };
        self.make(code, Size::Word, &[lanes])
    }

    /// A whole warp's bits in one move, if that is what these two halves are.
    pub fn bits_of_both(&mut self, low: Value, high: Value) -> Option<VReg> {
        let &[high, count] = self.made_by(high, Opcode::Ishl)? else { return None };
        let halves = [self.made_by(high, Opcode::VhighBits)?[0], self.made_by(low, Opcode::VhighBits)?[0]];
        (self.vectors == Vectors::Avx512 && self.constant(count) == Some(16)).then_some(())?;
        let halves = halves.map(|half| Arg::Read(self.mask(half), Size::Mask));
        let both = self.make(VEX_Kunpckwd_kr_kr_kr, Size::Mask, &halves);
        Some(self.make(VEX_Kmovd_r32_kr, Size::Word, &[Arg::Read(both, Size::Mask)]))
    }

    /// An instruction that leaves other lanes as in `no`, in place of a choice that follows it.
    fn merged(&mut self, choice: Value, yes: Value, no: Value) -> Option<VReg> {
        let source = self.source(yes);
        let &InstructionData::Binary { opcode, args } = self.definition(source)? else { return None };
        let of_words = self.func.dfg.value_type(source).lane_bits() == 32 && !self.facts.masks[source];
        let (pair, commutes) = plain(opcode, false).filter(|_| of_words && self.has_one_use(source))?;
        let ([a, b], no) = (self.plain_operands(opcode, args, commutes, false), self.reg(no));
        let only = Arg::Only { lanes: self.mask(choice), zeroing: false };
        Some(self.update(pair.1, Size::Zmm, no, &[a, b, only]))
    }

    pub fn expand(&mut self, word: Value, first: u8) -> VReg {
        let mut bits = self.reg(word);
        if first != 0 {
            bits = self.make(VEX_Rorx_r32_rm32_imm8, Size::Word, &[Arg::Read(bits, Size::Word), Arg::Byte(first)]);
        }
        self.make(VEX_Kmovw_kr_r32, Size::Mask, &[Arg::Read(bits, Size::Word)])
    }

    pub fn choose(&mut self, choice: Value, yes: Value, no: Value) -> VReg {
        if let Some(&[opposite]) = self.made_by(choice, Opcode::Bnot) {
            return self.choose(opposite, no, yes);
        }
        if self.vectors == Vectors::Avx512
            && !self.is_wanted_later(no)
            && let Some(result) = self.merged(choice, yes, no)
        {
            return result;
        }
        let (no, yes) = (self.read(no), self.read_or_load(yes));
        let (code, choice) = match self.vectors {
            Vectors::Avx2 => (VEX_Vblendvps_ymm_ymm_ymmm256_ymm, self.read(choice)),
            Vectors::Avx512 => {
                (EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32, Arg::Only { lanes: self.mask(choice), zeroing: false })
            }
        };
        self.make(code, self.full(), &[no, yes, choice])
    }

    /// A vector, with zero outside the lanes of a mask register.
    pub fn within(&mut self, lanes: Value, vector: Value) -> VReg {
        let args = [self.read(vector), Arg::Only { lanes: self.own(lanes), zeroing: true }];
        self.make(EVEX_Vmovdqu32_zmm_k1z_zmmm512, Size::Zmm, &args)
    }

    /// A comparison of floats or doubles whose result is a vector.
    pub fn compare_floats(&mut self, relation: FloatCC, a: Value, b: Value, doubles: bool) -> VReg {
        if self.vectors == Vectors::Avx2 {
            let code = if doubles { VEX_Vcmppd_ymm_ymm_ymmm256_imm8 } else { VEX_Vcmpps_ymm_ymm_ymmm256_imm8 };
            return self.comparison(code, Size::Ymm, a, b, predicate(relation));
        }
        let lanes = self.comparison(EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae, Size::Mask, a, b, predicate(relation));
        self.make(EVEX_Vpmovm2q_zmm_kr, Size::Zmm, &[Arg::Read(lanes, Size::Mask)])
    }

    /// AVX2 has only "equal" and "signed greater".
    pub fn compare_integers(&mut self, relation: IntCC, a: Value, b: Value) -> VReg {
        use IntCC::*;
        match relation {
            Equal => self.binary(VEX_Vpcmpeqd_ymm_ymm_ymmm256, a, b),
            SignedGreaterThan => self.binary(VEX_Vpcmpgtd_ymm_ymm_ymmm256, a, b),
            SignedLessThan => self.binary(VEX_Vpcmpgtd_ymm_ymm_ymmm256, b, a),
            UnsignedLessThanOrEqual | UnsignedGreaterThanOrEqual => {
                let least = relation == UnsignedLessThanOrEqual;
                let code = if least { VEX_Vpminud_ymm_ymm_ymmm256 } else { VEX_Vpmaxud_ymm_ymm_ymmm256 };
                let (a, b) = (self.read(a), self.read_or_load(b));
                let extreme = self.make(code, Size::Ymm, &[a, b]);
                self.make(VEX_Vpcmpeqd_ymm_ymm_ymmm256, Size::Ymm, &[Arg::Read(extreme, Size::Ymm), a])
            }
            _ => {
                let opposite = self.compare_integers(relation.complement(), a, b);
                self.flipped(opposite, &[0xff])
            }
        }
    }
}
