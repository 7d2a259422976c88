//! From coordinates to texels and weights: [`crate::texture::coordinates`] in 32-bit arithmetic.

use super::{Lanes, STRIPS, all, by_strip};
use crate::AddressMode;
use crate::texture::coordinates::{effective_mode, fraction_bits};
use std::arch::x86_64::*;

/// Positions count in units of 2^-9 texels, which is half of a weight's unit.
const FINE_BITS: i32 = 9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    size: i32,
    stride: i32,
    mode: AddressMode,
    normalized: bool,
    /// The bits of the coordinate at its far edge.
    edge: u32,
    /// What turns a coordinate into a position, if one exact product does.
    fine_scale: Option<f32>,
}

/// A texel for each lane. Its byte offset is that of a real texel, even where it stands for the border.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub offset: __m256i,
    pub inside: __m256i,
}

/// The texels on either side of a coordinate, and the second one's weight.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub ends: [Spot; 2],
    pub weight: __m256i,
}

impl Spot {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn first() -> Spot {
        Spot { offset: all(0), inside: all(-1) }
    }

    /// Adds a step along another axis.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn plus(self, other: Spot) -> Spot {
        Spot {
            offset: _mm256_add_epi32(self.offset, other.offset),
            inside: _mm256_and_si256(self.inside, other.inside),
        }
    }
}

impl Span {
    /// For an axis that isn't addressed.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn first_only() -> Span {
        Span { ends: [Spot::first(); 2], weight: all(0) }
    }
}

impl Axis {
    pub fn new(size: u32, stride: u32, mode: AddressMode, normalized: bool) -> Axis {
        let (edge, texels) = if normalized { (1.0, size) } else { (size as f32, 1) };
        let is_exact = texels.is_power_of_two() && texels.ilog2() as i32 + FINE_BITS <= fraction_bits(size as i32);
        Axis {
            size: size as i32,
            stride: stride as i32,
            mode: effective_mode(mode, normalized),
            normalized,
            edge: edge.to_bits(),
            fine_scale: is_exact.then_some((texels << FINE_BITS) as f32),
        }
    }

    /// The texel at each index, or the border.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn indexed(&self, indices: Option<&Lanes<u32>>) -> [Spot; STRIPS] {
        by_strip(strips(indices), |index| self.bounded(index))
    }

    /// The texel that holds each coordinate.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn nearest(&self, coordinates: Option<&Lanes<u32>>) -> [Spot; STRIPS] {
        if self.mode != AddressMode::Clamp || self.normalized {
            return match self.inner_positions(coordinates) {
                Some(positions) => by_strip(positions, |position| self.at(_mm256_srai_epi32::<FINE_BITS>(position))),
                None => self.nearest_in_any_mode(coordinates),
            };
        }
        let last = (self.size - 1) as f32;
        by_strip(strips(coordinates), |x| self.at(_mm256_cvttps_epi32(within(_mm256_castsi256_ps(x), 0.0, last))))
    }

    #[inline(never)]
    #[target_feature(enable = "avx2")]
    fn nearest_in_any_mode(&self, coordinates: Option<&Lanes<u32>>) -> [Spot; STRIPS] {
        self.addressed(by_strip(self.positions(coordinates), |position| _mm256_srai_epi32::<FINE_BITS>(position)))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn spans(&self, coordinates: Option<&Lanes<u32>>) -> [Span; STRIPS] {
        let inner = self.inner_positions(coordinates).map(|positions| by_strip(positions, |at| from_centre(at)));
        match inner.filter(|&positions| self.size > 1 && are_below(positions, (self.size as u32 - 1) << 8)) {
            Some(positions) => by_strip(positions, |position| {
                let before = self.at(_mm256_srai_epi32::<8>(position));
                let after = Spot { offset: _mm256_add_epi32(before.offset, all(self.stride)), ..before };
                Span { ends: [before, after], weight: _mm256_and_si256(position, all(255)) }
            }),
            None => self.spans_in_any_mode(coordinates),
        }
    }

    #[inline(never)]
    #[target_feature(enable = "avx2")]
    fn spans_in_any_mode(&self, coordinates: Option<&Lanes<u32>>) -> [Span; STRIPS] {
        let positions = by_strip(self.positions(coordinates), |at| from_centre(at));
        let before = by_strip(positions, |position| _mm256_srai_epi32::<8>(position));
        let (before, after) =
            (self.addressed(before), self.addressed(by_strip(before, |it| _mm256_add_epi32(it, all(1)))));
        let clamps = all(-i32::from(self.mode == AddressMode::Clamp));
        by_strip([0, 1, 2, 3], |strip: usize| {
            let past_the_edge = _mm256_and_si256(_mm256_cmpeq_epi32(before[strip].offset, after[strip].offset), clamps);
            let weight = _mm256_andnot_si256(past_the_edge, _mm256_and_si256(positions[strip], all(255)));
            Span { ends: [before[strip], after[strip]], weight }
        })
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn bounded(&self, index: __m256i) -> Spot {
        let kept = _mm256_min_epu32(index, all(self.size - 1));
        Spot { inside: _mm256_cmpeq_epi32(kept, index), ..self.at(kept) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn at(&self, index: __m256i) -> Spot {
        Spot { offset: _mm256_mullo_epi32(index, all(self.stride)), inside: all(-1) }
    }

    /// Applies the address mode. Where the texture repeats, indices are at most one texel outside a period.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn addressed(&self, indices: [__m256i; STRIPS]) -> [Spot; STRIPS] {
        let repeated = |index, period| {
            let index = _mm256_min_epu32(index, _mm256_add_epi32(index, all(period)));
            _mm256_min_epu32(index, _mm256_sub_epi32(index, all(period)))
        };
        match self.mode {
            AddressMode::Clamp => {
                by_strip(indices, |it| self.at(_mm256_min_epi32(_mm256_max_epi32(it, all(0)), all(self.size - 1))))
            }
            AddressMode::Border => by_strip(indices, |index| self.bounded(index)),
            AddressMode::Wrap => by_strip(indices, |index| self.at(repeated(index, self.size))),
            AddressMode::Mirror => by_strip(indices, |index| {
                let index = repeated(index, 2 * self.size);
                self.at(_mm256_min_epi32(index, _mm256_sub_epi32(all(2 * self.size - 1), index)))
            }),
        }
    }

    /// As [`Axis::positions`], if every coordinate is inside the texture, where the address mode doesn't matter.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn inner_positions(&self, coordinates: Option<&Lanes<u32>>) -> Option<[__m256i; STRIPS]> {
        // Floats with no sign are in the order of their bits.
        if !are_below(strips(coordinates), self.edge) {
            return None;
        }
        let times = |bits, scale| _mm256_cvttps_epi32(_mm256_mul_ps(_mm256_castsi256_ps(bits), _mm256_set1_ps(scale)));
        Some(match self.fine_scale {
            Some(scale) => by_strip(strips(coordinates), |bits| times(bits, scale)),
            None => {
                let steps = (1 << fraction_bits(self.size)) as f32;
                self.scaled(by_strip(strips(coordinates), |bits| times(bits, steps)))
            }
        })
    }

    /// Coordinates in fine units, rounded down. Those that are far outside are brought nearer.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn positions(&self, coordinates: Option<&Lanes<u32>>) -> [__m256i; STRIPS] {
        let xs = by_strip(strips(coordinates), |bits| {
            let size = _mm256_castsi256_ps(_mm256_and_si256(bits, all(i32::MAX)));
            _mm256_and_ps(
                _mm256_castsi256_ps(bits),
                _mm256_cmp_ps::<_CMP_GE_OQ>(size, _mm256_set1_ps(f32::MIN_POSITIVE)),
            )
        });
        if !self.normalized {
            return by_strip(xs, |x| fixed(within(x, -2.0, (self.size + 2) as f32), FINE_BITS));
        }
        let bits = fraction_bits(self.size);
        let period = if self.mode == AddressMode::Mirror { 2 << bits } else { 1 << bits };
        let steps = match self.mode {
            AddressMode::Wrap | AddressMode::Mirror => {
                by_strip(xs, |x| _mm256_and_si256(fixed(modulo_two(x), bits), all(period - 1)))
            }
            AddressMode::Clamp | AddressMode::Border => by_strip(xs, |x| fixed(within(x, -2.0, 3.0), bits)),
        };
        self.scaled(steps)
    }

    /// The positions of normalised coordinates that are in fixed point.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn scaled(&self, steps: [__m256i; STRIPS]) -> [__m256i; STRIPS] {
        // The product with the size is too wide, so it is taken in two parts.
        let (low_bits, scaled) =
            (fraction_bits(self.size) - FINE_BITS, |part| _mm256_mullo_epi32(part, all(self.size)));
        by_strip(steps, |it| {
            let (high, low) = (_mm256_srav_epi32(it, all(low_bits)), _mm256_and_si256(it, all((1 << low_bits) - 1)));
            _mm256_add_epi32(scaled(high), _mm256_srav_epi32(scaled(low), all(low_bits)))
        })
    }
}

/// A position from the centre of texel 0, to the nearest 256th.
#[inline]
#[target_feature(enable = "avx2")]
fn from_centre(position: __m256i) -> __m256i {
    _mm256_srai_epi32::<1>(_mm256_sub_epi32(position, all(255)))
}

/// Whether every word, unsigned, is below a limit that isn't zero.
#[inline]
#[target_feature(enable = "avx2")]
fn are_below([a, b, c, d]: [__m256i; STRIPS], limit: u32) -> bool {
    let (most, last) = (_mm256_max_epu32(_mm256_max_epu32(a, b), _mm256_max_epu32(c, d)), all(limit as i32 - 1));
    _mm256_movemask_epi8(_mm256_cmpeq_epi32(_mm256_max_epu32(most, last), last)) == -1
}

/// A missing coordinate is zero.
#[inline(always)]
fn strips(lanes: Option<&Lanes<u32>>) -> [__m256i; STRIPS] {
    bytemuck::cast(*lanes.unwrap_or(&[0; _]))
}

/// NaN gives `low`.
#[inline]
#[target_feature(enable = "avx2")]
fn within(x: __m256, low: f32, high: f32) -> __m256 {
    _mm256_min_ps(_mm256_max_ps(x, _mm256_set1_ps(low)), _mm256_set1_ps(high))
}

#[inline]
#[target_feature(enable = "avx2")]
fn fixed(x: __m256, fraction_bits: i32) -> __m256i {
    _mm256_cvttps_epi32(_mm256_floor_ps(_mm256_mul_ps(x, _mm256_set1_ps((1 << fraction_bits) as f32))))
}

/// What is left after an even number is taken away, which is exact. Beyond 2^24 every float is even.
#[inline]
#[target_feature(enable = "avx2")]
fn modulo_two(x: __m256) -> __m256 {
    let x = within(x, -16_777_216.0, 16_777_216.0);
    _mm256_sub_ps(x, _mm256_cvtepi32_ps(_mm256_and_si256(_mm256_cvttps_epi32(x), all(!1))))
}
