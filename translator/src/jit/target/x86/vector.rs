//! Arithmetic on whole vectors.

use super::Vectors;
use super::machine::{Arg, Size};
use super::select::Selector;
use crate::ir::Sign;
use crate::jit::target::intrinsic::Intrinsic;
use cranelift_codegen::ir::{InstructionData, Opcode, Type, Value};
use iced_x86::Code::{self, *};
use regalloc2::VReg;

/// An instruction for AVX2, and for AVX-512.
pub(super) type Pair = (Code, Code);

pub(super) const MOVE: Pair = (VEX_Vmovdqu_ymm_ymmm256, EVEX_Vmovdqu32_zmm_k1z_zmmm512);
pub(super) const STORE: Pair = (VEX_Vmovdqu_ymmm256_ymm, EVEX_Vmovdqu32_zmmm512_k1z_zmm);
pub(super) const XOR: Pair = (VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32);
const AND: Pair = (VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32);

/// The instructions of two operands that need nothing more, and whether those commute.
pub(super) fn plain(opcode: Opcode, doubles: bool) -> Option<(Pair, bool)> {
    use Opcode::*;
    let pair = match (opcode, doubles) {
        (Iadd, false) => (VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32),
        (Isub, false) => (VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32),
        (Imul, false) => (VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32),
        (Band, _) => AND,
        (Bor, _) => (VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32),
        (Bxor, _) => XOR,
        (Smin, false) => (VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32),
        (Smax, false) => (VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32),
        (Umin, false) => (VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32),
        (Umax, false) => (VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32),
        (Fadd, false) => (VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er),
        (Fsub, false) => (VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er),
        (Fmul, false) => (VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er),
        (Fdiv, false) => (VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er),
        (Fadd, true) => (VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er),
        (Fsub, true) => (VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er),
        (Fmul, true) => (VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er),
        (Fdiv, true) => (VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er),
        _ => return None,
    };
    Some((pair, !matches!(opcode, Isub | Fsub | Fdiv)))
}

/// The multiply-add that overwrites a factor, then the one that overwrites the addend.
fn fused(negated: bool, subtracts: bool, doubles: bool) -> [Pair; 2] {
    match (negated, subtracts, doubles) {
        (false, false, false) => [
            (VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er),
            (VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er),
        ],
        (false, false, true) => [
            (VEX_Vfmadd213pd_ymm_ymm_ymmm256, EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er),
            (VEX_Vfmadd231pd_ymm_ymm_ymmm256, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er),
        ],
        (true, _, false) => [
            (VEX_Vfnmadd213ps_ymm_ymm_ymmm256, EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er),
            (VEX_Vfnmadd231ps_ymm_ymm_ymmm256, EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er),
        ],
        (true, _, true) => [
            (VEX_Vfnmadd213pd_ymm_ymm_ymmm256, EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er),
            (VEX_Vfnmadd231pd_ymm_ymm_ymmm256, EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er),
        ],
        (false, true, false) => [
            (VEX_Vfmsub213ps_ymm_ymm_ymmm256, EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er),
            (VEX_Vfmsub231ps_ymm_ymm_ymmm256, EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er),
        ],
        (false, true, true) => [
            (VEX_Vfmsub213pd_ymm_ymm_ymmm256, EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er),
            (VEX_Vfmsub231pd_ymm_ymm_ymmm256, EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er),
        ],
    }
}

impl Vectors {
    pub(super) fn code(self, pair: Pair) -> Code {
        self.pick(pair.0, pair.1)
    }
}

impl Selector<'_> {
    pub fn vector_result(&mut self, data: &InstructionData, args: &[Value], kind: Type) -> Option<VReg> {
        use Opcode::*;
        let (doubles, full) = (kind.lane_bits() == 64, self.full());
        let sign = &(1u64 << 63).to_le_bytes()[8 - kind.lane_bits() as usize / 8..];
        match *data {
            InstructionData::Load { arg, offset, .. } => {
                let from = self.memory(arg, offset.into());
                return Some(self.make(self.vectors.code(MOVE), full, &[from]));
            }
            InstructionData::FloatCompare { cond, args: [a, b], .. } => {
                return Some(self.compare_floats(cond, a, b, doubles));
            }
            InstructionData::IntCompare { cond, args: [a, b], .. } => return Some(self.compare_integers(cond, a, b)),
            _ => {}
        }
        Some(match (data.opcode(), args) {
            (Band, &[lanes, other] | &[other, lanes]) if self.facts.masks[lanes] => self.within(lanes, other),
            (Bor, &[lanes, other] | &[other, lanes]) if self.facts.masks[lanes] => {
                let args =
                    [self.read(other), self.pooled(&[0xff]), Arg::Only { lanes: self.own(lanes), zeroing: false }];
                self.make(EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32, full, &args)
            }
            (Bor, &[total, masked]) if let Some(union) = self.masked_union(total, masked) => union,
            (opcode, _) if let Some(result) = self.ternary_logic(opcode, args) => result,
            // A boolean is minus one where it holds.
            (Isub, &[a, lanes]) if self.facts.masks[lanes] => {
                let (a, only) = (self.reg(a), Arg::Only { lanes: self.own(lanes), zeroing: false });
                let rest = [Arg::Read(a, full), self.pooled(&[0xff]), only];
                self.update(EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32, full, a, &rest)
            }
            (Band, &[a, b]) if let Some((inverted, other)) = self.inverted(a, b) => {
                self.paired((VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32), inverted, other)
            }
            (Iadd | Bor, &[a, b] | &[b, a]) if let Some((value, count)) = self.rotation(a, b) => {
                self.with_byte(EVEX_Vprold_zmm_k1z_zmmm512b32_imm8, value, count)
            }
            (opcode, &[a, b]) if let Some((pair, commutes)) = plain(opcode, doubles) => {
                let args = self.plain_operands(opcode, [a, b], commutes, doubles);
                self.make(self.vectors.code(pair), full, &args)
            }
            (Bnot | Fneg, &[a]) => {
                let a = self.reg(a);
                self.flipped(a, if data.opcode() == Bnot { &[0xff] } else { sign })
            }
            (Fabs, &[a]) => {
                let args = [self.read(a), self.pooled(&Vec::from_iter(sign.iter().map(|byte| !byte)))];
                self.make(self.vectors.code(AND), full, &args)
            }
            (Splat, &[a]) => self.splat(a),
            (Blendv, &[choice, yes, no]) => self.choose(choice, yes, no),
            (Fma, &[a, b, c]) => self.multiply_add(a, b, c, doubles),
            (Umulhi, &[a, b]) => {
                self.multiply_high((VEX_Vpmuludq_ymm_ymm_ymmm256, EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64), a, b)
            }
            (Smulhi, &[a, b]) => {
                self.multiply_high((VEX_Vpmuldq_ymm_ymm_ymmm256, EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64), a, b)
            }
            (opcode, &[a, count]) if !doubles => {
                let pair = match opcode {
                    Ishl => (VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8),
                    Ushr => (VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8),
                    Sshr => (VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8),
                    _ => return None,
                };
                self.with_byte(self.vectors.code(pair), a, self.constant(count)? as u8 % 32)
            }
            (opcode, &[a]) => return self.convert(opcode, a, doubles),
            _ => return None,
        })
    }

    fn convert(&mut self, opcode: Opcode, a: Value, doubles: bool) -> Option<VReg> {
        use Opcode::*;
        if let Some(mode) = [Nearest, Floor, Ceil, Trunc].iter().position(|&other| other == opcode) {
            let pair = match doubles {
                true => (VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae),
                false => (VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae),
            };
            return Some(self.with_byte(self.vectors.code(pair), a, mode as u8));
        }
        let pair = match opcode {
            Sqrt if doubles => (VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er),
            _ if doubles => return None,
            Sqrt => (VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er),
            FcvtFromSint => (VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er),
            X86Cvtt2dq => (VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae),
            _ => return None,
        };
        let a = self.read_or_load(a);
        Some(self.make(self.vectors.code(pair), self.full(), &[a]))
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<VReg> {
        use Intrinsic::*;
        let pair = match (intrinsic, args) {
            (ShiftLeft, _) => (VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32),
            (ShiftRight(Sign::Unsigned), _) => (VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32),
            (ShiftRight(Sign::Signed), _) => (VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32),
            (LessOrSecond, _) => (VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae),
            (GreaterOrSecond, _) => (VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae),
            (Expand(first), &[word]) => return Some(self.expand(word, first)),
            _ => return self.rearrangement(intrinsic, args).or_else(|| self.intrinsic_load(intrinsic, args)),
        };
        Some(self.paired(pair, args[0], args[1]))
    }

    pub fn plain_operands(&mut self, opcode: Opcode, [a, b]: [Value; 2], commutes: bool, doubles: bool) -> [Arg; 2] {
        let (a, b) = if commutes { self.ordered(a, b) } else { (a, b) };
        let on_bits = matches!(opcode, Opcode::Band | Opcode::Bor | Opcode::Bxor);
        [self.read(a), self.last_operand(b, doubles && !on_bits)]
    }

    /// The scalar in memory that a vector spreads, if the current instruction can spread it itself.
    pub fn spread_from_memory(&self, value: Value) -> Option<Value> {
        let scalar = self.made_by(value, Opcode::Splat).filter(|_| self.vectors == Vectors::Avx512)?[0];
        (self.has_one_use(value) && self.is_in_memory(scalar)).then_some(scalar)
    }

    /// An operand that may be in memory, whole or as one element.
    fn last_operand(&mut self, value: Value, doubles: bool) -> Arg {
        let fits = |&scalar: &Value| (self.size(scalar) == Size::Long) == doubles;
        let Some(scalar) = self.spread_from_memory(value).filter(fits) else { return self.read_or_load(value) };
        match self.read_or_load(scalar) {
            Arg::Memory(address) => Arg::Broadcast(address),
            _ => self.read(value),
        }
    }

    pub fn binary(&mut self, code: Code, a: Value, b: Value) -> VReg {
        let args = [self.read(a), self.read_or_load(b)];
        self.make(code, self.full(), &args)
    }

    pub fn paired(&mut self, pair: Pair, a: Value, b: Value) -> VReg {
        self.binary(self.vectors.code(pair), a, b)
    }

    fn with_byte(&mut self, code: Code, a: Value, byte: u8) -> VReg {
        let args = [self.read(a), Arg::Byte(byte)];
        self.make(code, self.full(), &args)
    }

    /// A register with these bytes repeated to fill it.
    pub fn vector_of(&mut self, bytes: &[u8]) -> VReg {
        let from = self.pooled(bytes);
        self.make(self.vectors.code(MOVE), self.full(), &[from])
    }

    pub fn flipped(&mut self, a: VReg, bits: &[u8]) -> VReg {
        let args = [Arg::Read(a, self.full()), self.pooled(bits)];
        self.make(self.vectors.code(XOR), self.full(), &args)
    }

    pub fn splat(&mut self, value: Value) -> VReg {
        let long = self.size(value) == Size::Long;
        let pair = match long {
            true => (VEX_Vpbroadcastq_ymm_xmmm64, EVEX_Vpbroadcastq_zmm_k1z_xmmm64),
            false => (VEX_Vpbroadcastd_ymm_xmmm32, EVEX_Vpbroadcastd_zmm_k1z_xmmm32),
        };
        let from = match self.read_or_load(value) {
            Arg::Read(reg, _) if self.vectors == Vectors::Avx512 && !long => {
                return self.make(EVEX_Vpbroadcastd_zmm_k1z_r32, Size::Zmm, &[Arg::Read(reg, Size::Word)]);
            }
            Arg::Read(reg, _) => {
                let code = self.vectors.pick(VEX_Vmovq_xmm_rm64, EVEX_Vmovq_xmm_rm64);
                Arg::Read(self.make(code, Size::Xmm, &[Arg::Read(reg, Size::Long)]), Size::Xmm)
            }
            memory => memory,
        };
        self.make(self.vectors.code(pair), self.full(), &[from])
    }

    /// What two shifts rotate to the left, and by how much, if the host can do that at once.
    pub fn rotation(&self, a: Value, b: Value) -> Option<(Value, u8)> {
        let (left, right) = (self.made_by(a, Opcode::Ishl)?, self.made_by(b, Opcode::Ushr)?);
        let count = self.constant(left[1]).filter(|count| (1..32).contains(count))?;
        let whole = self.source(left[0]) == self.source(right[0]) && self.constant(right[1]) == Some(32 - count);
        (whole && self.vectors == Vectors::Avx512).then_some((left[0], count as u8))
    }

    fn multiply_add(&mut self, a: Value, b: Value, c: Value, doubles: bool) -> VReg {
        let unnegated = |value| {
            let same_lanes = |&inner: &Value| self.func.dfg.value_type(inner) == self.func.dfg.value_type(value);
            let inner = self.made_by(value, Opcode::Fneg).map(|args| args[0]).filter(same_lanes);
            inner.filter(|_| self.has_one_use(value))
        };
        let negated = unnegated(a).is_some() != unnegated(b).is_some();
        let subtracted = unnegated(c).filter(|_| !negated);
        let [onto_factor, onto_addend] = fused(negated, subtracted.is_some(), doubles);
        let ((a, b), c) = (self.ordered(unnegated(a).unwrap_or(a), unnegated(b).unwrap_or(b)), subtracted.unwrap_or(c));
        let keeps_addend = self.is_wanted_later(c) || self.is_in_memory(c) && !self.is_in_memory(b);
        let (pair, first, rest) = if keeps_addend && !self.is_wanted_later(a) {
            (onto_factor, self.reg(a), [self.read(b), self.last_operand(c, doubles)])
        } else {
            (onto_addend, self.reg(c), [self.read(a), self.last_operand(b, doubles)])
        };
        self.update(self.vectors.code(pair), self.full(), first, &rest)
    }

    /// The host multiplies only the even lanes in full.
    fn multiply_high(&mut self, pair: Pair, a: Value, b: Value) -> VReg {
        let (full, code, even) = (self.full(), self.vectors.code(pair), [self.read(a), self.read(b)]);
        let down = self.vectors.pick(VEX_Vmovshdup_ymm_ymmm256, EVEX_Vmovshdup_zmm_k1z_zmmm512);
        let odd = [(a, even[0]), (b, even[1])].map(|(value, operand)| match self.made_by(value, Opcode::Splat) {
            Some(&[scalar]) if self.size(scalar) == Size::Word => operand,
            _ if self.is_repeated_word(value) => operand,
            _ => Arg::Read(self.make(down, full, &[operand]), full),
        });
        let [even, odd] = [even, odd].map(|operands| self.make(code, full, &operands));
        let lanes = self.vectors.lanes();
        if self.vectors == Vectors::Avx512 {
            return self.shuffle(even, odd, &std::array::from_fn(|lane| ((lane | 1) + lane % 2 * lanes) as u8));
        }
        let even = self.make(down, full, &[Arg::Read(even, full)]);
        self.shuffle(even, odd, &std::array::from_fn(|lane| (lane + lane % 2 * lanes) as u8))
    }
}
