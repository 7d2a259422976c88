//! Loading, converting and blending texels: [`crate::texture::texels`] for eight lanes.

use super::axis::Spot;
use super::{STRIP, all, by_strip};
use crate::TexelType;
use crate::texture::texels::{KEPT_BITS, TIES_AWAY};
use crate::texture::view::View;
use std::arch::x86_64::*;

#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    signed: bool,
    /// The integer that reads as 1.0, if integers are normalised.
    full_scale: Option<f32>,
}

impl Format {
    pub fn new(texel: TexelType, normalized: bool) -> Format {
        let signed = matches!(texel, TexelType::I8 | TexelType::I16);
        Format { signed, full_scale: texel.full_scale().filter(|_| normalized).map(f32::from) }
    }

    /// Each channel as an extended integer or a float's bits, and zero on the border.
    ///
    /// # Safety
    /// The view's texels must have `CHANNELS` channels of `BYTES` bytes.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub unsafe fn load<const BYTES: usize, const CHANNELS: usize>(
        &self,
        view: &View,
        at: &Spot,
    ) -> [__m256i; CHANNELS] {
        // The axes keep offsets inside already. This keeps a mistake in their arithmetic from reading the host's memory.
        let offsets = _mm256_min_epu32(at.offset, all(view.last_offset() as i32));
        // SAFETY: there is a texel's worth of the view at any offset up to the last.
        let words = unsafe { words(view.start(), &offsets, BYTES * CHANNELS) };
        std::array::from_fn(|channel| {
            let (word, bits) = (_mm256_and_si256(words[channel * BYTES / 4], at.inside), 8 * BYTES as i32);
            let top = _mm256_sllv_epi32(word, all(32 - bits - channel as i32 * bits % 32));
            if self.signed { _mm256_srav_epi32(top, all(32 - bits)) } else { _mm256_srlv_epi32(top, all(32 - bits)) }
        })
    }

    /// What a kernel gets from a texel.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn unfiltered<const CHANNELS: usize>(&self, mut texel: [__m256i; CHANNELS]) -> [__m256i; CHANNELS] {
        if let Some(scale) = self.full_scale {
            texel.iter_mut().for_each(|values| *values = normalized(*values, scale));
        }
        texel
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn normalized(values: __m256i, full_scale: f32) -> __m256i {
    let fractions = _mm256_div_ps(_mm256_cvtepi32_ps(values), _mm256_set1_ps(full_scale));
    _mm256_castps_si256(_mm256_max_ps(fractions, _mm256_set1_ps(-1.0)))
}

/// Each word of the texels at some offsets. Plain loads beat the gather instruction on most processors.
///
/// # Safety
/// There must be `bytes` readable bytes at each offset.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn words(start: *const u8, offsets: &__m256i, bytes: usize) -> [__m256i; 4] {
    let steps = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), all(bytes as i32));
    let in_a_row = _mm256_add_epi32(_mm256_broadcastd_epi32(_mm256_castsi256_si128(*offsets)), steps);
    let is_contiguous = || _mm256_movemask_epi8(_mm256_cmpeq_epi32(*offsets, in_a_row)) == -1;
    let offsets: &[u32; STRIP] = bytemuck::cast_ref(offsets);
    // SAFETY: it is a reference. A volatile read stays a load, which is cheaper than taking the vector apart.
    let at = |lane: usize| start.wrapping_add(unsafe { std::ptr::read_volatile(&offsets[lane]) } as usize);
    let only = |word| [word, all(0), all(0), all(0)];
    // SAFETY: each load covers the texels of the lanes that it serves, and no more.
    unsafe {
        match bytes {
            1 if is_contiguous() => only(_mm256_cvtepu8_epi32(_mm_loadu_si64(at(0)))),
            2 if is_contiguous() => only(_mm256_cvtepu16_epi32(_mm_loadu_si128(at(0).cast()))),
            4 if is_contiguous() => only(_mm256_loadu_si256(at(0).cast())),
            1 => only(each_lane(|lane| at(lane).read().into())),
            2 => only(each_lane(|lane| at(lane).cast::<u16>().read_unaligned().into())),
            4 => only(each_lane(|lane| at(lane).cast::<i32>().read_unaligned())),
            _ => transposed(std::array::from_fn(|lane| match bytes {
                8 => _mm256_set_m128i(_mm_loadu_si64(at(lane + 4)), _mm_loadu_si64(at(lane))),
                _ => _mm256_loadu2_m128i(at(lane + 4).cast(), at(lane).cast()),
            })),
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn each_lane(word: impl Fn(usize) -> i32) -> __m256i {
    _mm256_setr_epi32(word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7))
}

/// Transposes the 4×4 words in each half.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (low, high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (next_low, next_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(low, next_low),
        _mm256_unpackhi_epi64(low, next_low),
        _mm256_unpacklo_epi64(high, next_high),
        _mm256_unpackhi_epi64(high, next_high),
    ]
}

/// A channel's weighted sum, in 256ths: of floats if it has four bytes, and otherwise of integers.
#[derive(Clone, Copy)]
pub(super) struct Sum<const BYTES: usize> {
    floats: [__m256d; 2],
    integers: __m256i,
}

impl<const BYTES: usize> Sum<BYTES> {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn new() -> Self {
        Sum { floats: [_mm256_setzero_pd(); 2], integers: all(0) }
    }

    /// Adds a plane's four texels, each with its weight.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    pub fn add(&mut self, taps: [(__m256i, __m256i); 4]) {
        if BYTES < 4 {
            for (values, weight) in taps {
                self.integers = _mm256_add_epi32(self.integers, _mm256_mullo_epi32(values, weight));
            }
            return;
        }
        // A texel with no weight mustn't count even if it is infinite.
        let values = by_strip(taps, |(values, weight)| _mm256_andnot_si256(_mm256_cmpeq_epi32(weight, all(0)), values));
        let [a, b, c, d] = by_strip(values, |values| _mm256_srli_epi32::<24>(_mm256_slli_epi32::<1>(values)));
        let floor =
            _mm256_sub_epi32(_mm256_max_epi32(_mm256_max_epi32(a, b), _mm256_max_epi32(c, d)), all(KEPT_BITS - 23));
        for ((values, exponent), (_, weight)) in values.into_iter().zip([a, b, c, d]).zip(taps) {
            let dropped = _mm256_max_epi32(_mm256_sub_epi32(floor, exponent), all(0));
            let kept = _mm256_and_si256(_mm256_sllv_epi32(all(-1), dropped), _mm256_cmpgt_epi32(all(24), dropped));
            let values: [__m128; 2] = bytemuck::cast(_mm256_and_si256(values, kept));
            let weight: [__m128i; 2] = bytemuck::cast(weight);
            for (half, sum) in self.floats.iter_mut().enumerate() {
                *sum = _mm256_fmadd_pd(_mm256_cvtps_pd(values[half]), _mm256_cvtepi32_pd(weight[half]), *sum);
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn mean(&self, format: &Format) -> __m256i {
        if BYTES < 4 {
            let widened = _mm256_mullo_epi32(self.integers, all(if BYTES == 1 { 0x101 } else { 1 }));
            let rounded = _mm256_srai_epi32::<8>(_mm256_add_epi32(widened, all(128)));
            return normalized(rounded, if format.signed { i16::MAX.into() } else { u16::MAX.into() });
        }
        let narrowed = |sum| _mm256_cvtpd_ps(_mm256_mul_pd(sum, _mm256_set1_pd(TIES_AWAY / 256.0)));
        let means = _mm256_set_m128(narrowed(self.floats[1]), narrowed(self.floats[0]));
        let is_nan = _mm256_castps_si256(_mm256_cmp_ps::<_CMP_UNORD_Q>(means, means));
        _mm256_blendv_epi8(_mm256_castps_si256(means), all(0x7fff_ffff), is_nan)
    }
}
