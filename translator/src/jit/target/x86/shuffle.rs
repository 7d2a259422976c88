//! Moving words between lanes, and the conversions that change a lane's size.

use super::Vectors;
use super::machine::{Arg, Size};
use super::select::Selector;
use crate::jit::target::intrinsic::Intrinsic;
use cranelift_codegen::ir::Value;
use iced_x86::Code::*;
use regalloc2::VReg;

impl Selector<'_> {
    pub fn rearrangement(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<VReg> {
        let full = self.full();
        Some(match (intrinsic, args) {
            (Intrinsic::Shuffle(words), &[a, b]) => {
                let first = self.reg(a);
                let second = if self.source(a) == self.source(b) { first } else { self.reg(b) };
                self.shuffle(first, second, &words)
            }
            (Intrinsic::ShuffleBytes(bytes), &[a]) => {
                let args = [self.read(a), self.pooled(&bytes)];
                self.make(self.vectors.pick(VEX_Vpshufb_ymm_ymm_ymmm256, EVEX_Vpshufb_zmm_k1z_zmm_zmmm512), full, &args)
            }
            (Intrinsic::Lookup, &[indices, low, high]) if self.vectors == Vectors::Avx512 => {
                let (low, rest) = (self.reg(low), [self.read(indices), self.read_or_load(high)]);
                self.update(EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, full, low, &rest)
            }
            (Intrinsic::Lookup, &[indices, low, high]) => {
                let [low, high] =
                    [low, high].map(|table| Arg::Read(self.binary(VEX_Vpermd_ymm_ymm_ymmm256, indices, table), full));
                let args = [self.read(indices), Arg::Byte(28)];
                let in_high = self.make(VEX_Vpslld_ymm_ymm_imm8, full, &args);
                self.make(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, full, &[low, high, Arg::Read(in_high, full)])
            }
            (Intrinsic::Demote, &[low, high]) => {
                let code = self.vectors.pick(VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er);
                let half = self.half();
                let [low, high] = [low, high].map(|doubles| {
                    let doubles = self.read_or_load(doubles);
                    self.make(code, half, &[doubles])
                });
                let join =
                    self.vectors.pick(VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, EVEX_Vinsertf64x4_zmm_k1z_zmm_ymmm256_imm8);
                self.make(join, full, &[Arg::Read(low, full), Arg::Read(high, half), Arg::Byte(1)])
            }
            (Intrinsic::Promote { upper }, &[a]) => {
                let a = Arg::Read(self.half_of(a, upper), self.half());
                self.make(
                    self.vectors.pick(VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae),
                    full,
                    &[a],
                )
            }
            (Intrinsic::IntegersToDoubles { upper }, &[a]) => {
                let a = Arg::Read(self.half_of(a, upper), self.half());
                self.make(
                    self.vectors.pick(VEX_Vcvtdq2pd_ymm_xmmm128, EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er),
                    full,
                    &[a],
                )
            }
            _ => return None,
        })
    }

    /// The size of half a vector.
    pub fn half(&self) -> Size {
        self.vectors.pick(Size::Xmm, Size::Ymm)
    }

    /// A register that starts with one half of a value.
    pub fn half_of(&mut self, value: Value, upper: bool) -> VReg {
        let whole = self.reg(value);
        let code = self.vectors.pick(VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8);
        if upper { self.make(code, self.half(), &[Arg::Read(whole, self.full()), Arg::Byte(1)]) } else { whole }
    }

    /// Words chosen from `a`, then `b`.
    pub fn shuffle(&mut self, a: VReg, b: VReg, words: &[u8; 16]) -> VReg {
        let (full, lanes) = (self.full(), self.vectors.lanes());
        let words = &words[..lanes];
        if let Some(result) = self.shuffle_within_quads(a, b, words) {
            return result;
        }
        let indices = Vec::from_iter(words.iter().flat_map(|&word| u32::from(word).to_le_bytes()));
        let from_second = (0..lanes).map(|lane| u32::from(usize::from(words[lane]) >= lanes) << lane).sum::<u32>();
        if self.vectors == Vectors::Avx512 && a != b && from_second != 0 {
            let indices = self.vector_of(&indices);
            return self.update(
                EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32,
                full,
                indices,
                &[Arg::Read(a, full), Arg::Read(b, full)],
            );
        }
        let gathered = |this: &mut Self, source: VReg, taken: u32| {
            if (0..lanes).all(|lane| taken >> lane & 1 == 0 || usize::from(words[lane]) % lanes == lane) {
                return source;
            }
            let args = [Arg::Read(this.vector_of(&indices), full), Arg::Read(source, full)];
            this.make(this.vectors.pick(VEX_Vpermd_ymm_ymm_ymmm256, EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32), full, &args)
        };
        if a == b || from_second == 0 {
            return gathered(self, a, u32::MAX);
        }
        let [a, b] =
            [(a, !from_second), (b, from_second)].map(|(source, taken)| Arg::Read(gathered(self, source, taken), full));
        self.make(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, full, &[a, b, Arg::Byte(from_second as u8)])
    }

    /// The shuffles that do the same within every 16 bytes, and need no table of indices.
    fn shuffle_within_quads(&mut self, a: VReg, b: VReg, words: &[u8]) -> Option<VReg> {
        let (full, lanes) = (self.full(), words.len() as u8);
        let alike = (0..lanes).all(|lane| words[usize::from(lane)] == words[usize::from(lane % 4)] + lane / 4 * 4);
        let first: [_; 4] = std::array::from_fn(|lane| (words[lane] / lanes, words[lane] % lanes));
        (alike && first.iter().all(|&(_, word)| word < 4)).then_some(())?;
        let sources = [a, b].map(|source| Arg::Read(source, full));
        let pair = match first {
            [(0, 0), (1, 0), (0, 1), (1, 1)] => (VEX_Vunpcklps_ymm_ymm_ymmm256, EVEX_Vunpcklps_zmm_k1z_zmm_zmmm512b32),
            [(0, 2), (1, 2), (0, 3), (1, 3)] => (VEX_Vunpckhps_ymm_ymm_ymmm256, EVEX_Vunpckhps_zmm_k1z_zmm_zmmm512b32),
            [(0, w), (0, x), (1, y), (1, z)] => {
                let code =
                    self.vectors.pick(VEX_Vshufps_ymm_ymm_ymmm256_imm8, EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8);
                return Some(self.make(code, full, &[sources[0], sources[1], Arg::Byte(w | x << 2 | y << 4 | z << 6)]));
            }
            _ => return None,
        };
        Some(self.make(self.vectors.code(pair), full, &sources))
    }
}
