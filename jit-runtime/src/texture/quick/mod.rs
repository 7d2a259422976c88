//! The commonest reads in AVX2, eight lanes at a time. They give the same bits as [`super::sample`].
//!
//! There is one function for each kind of read and layout of texel, chosen when a launch starts.

mod axis;
mod texels;

use super::sample::Read;
use super::view::View;
use super::{Filter, Lanes, ReadMode, Sampler, TexelType};
use axis::{Axis, Span, Spot};
use std::arch::x86_64::*;
use texels::Format;
use warplift_translator::eval::Host;
use warplift_translator::ir::LANES;
use warplift_translator::state::Row;

const STRIP: usize = 8;
const STRIPS: usize = LANES / STRIP;
const PREFETCH_DISTANCE: usize = 192;

type Coordinates<'a> = [Option<&'a Lanes<u32>>; 3];
type Code = unsafe fn(&Quick, &Coordinates, &mut [Row; 4]);

/// A texture's largest level, ready to be read.
#[derive(Debug)]
pub(super) struct Quick {
    view: View,
    axes: [Axis; 3],
    format: Format,
    fetch: Code,
    sample: Option<Code>,
}

impl Quick {
    /// `None` if this host or this kind of texture has no short path.
    pub fn new(view: View, sampler: &Sampler) -> Option<Quick> {
        let image = &view.image;
        if !Host::detect().has_avx2() || image.cube || image.texel == TexelType::F16 || sampler.srgb {
            return None;
        }
        let [fetch, nearest, linear] = match (image.texel.bytes(), image.channels) {
            (1, 1) => versions::<1, 1>(),
            (1, 2) => versions::<1, 2>(),
            (1, _) => versions::<1, 4>(),
            (2, 1) => versions::<2, 1>(),
            (2, 2) => versions::<2, 2>(),
            (2, _) => versions::<2, 4>(),
            (_, 1) => versions::<4, 1>(),
            (_, 2) => versions::<4, 2>(),
            _ => versions::<4, 4>(),
        };
        let filters = sampler.filter == Filter::Linear && super::texels::are_floats(image.texel, sampler.read);
        let sample = match (image.plain, filters, image.texel) {
            (true, ..) | (_, true, TexelType::I8) => None,
            (_, true, _) => Some(linear),
            (_, false, _) => Some(nearest),
        };
        let axes =
            [0, 1, 2].map(|it| Axis::new(image.sides()[it], view.strides[it], sampler.address[it], sampler.normalized));
        let format = Format::new(image.texel, sampler.read == ReadMode::Normalized);
        Some(Quick { view, axes, format, fetch, sample })
    }

    /// Reads every lane, with no layer or offsets, and says whether it could.
    #[inline]
    pub fn read(&self, read: Read, coordinates: &Coordinates, out: &mut [Row; 4]) -> bool {
        let code = match (read, self.sample) {
            (Read::Fetch, _) => self.fetch,
            (Read::Sample, Some(code)) => code,
            _ => return false,
        };
        // SAFETY: `new` found AVX2, and chose code for the view's texels.
        unsafe { code(self, coordinates, out) };
        true
    }

    /// Each lane's texel, at integer coordinates if `FETCH`.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn spots<const FETCH: bool>(&self, at: &Coordinates) -> [Spot; STRIPS] {
        let mut spots = [Spot::first(); _];
        for (axis, &coordinate) in self.axes.iter().zip(at).take(self.view.axes(at[1].is_some())) {
            let steps = if FETCH { axis.indexed(coordinate) } else { axis.nearest(coordinate) };
            spots.iter_mut().zip(steps).for_each(|(spot, step)| *spot = spot.plus(step));
        }
        spots
    }

    /// Asks for what follows a strip's first texel, which later warps are likely to read.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn prefetch_beyond(&self, spot: &Spot) {
        let offset = _mm256_cvtsi256_si32(spot.offset) as u32 as usize;
        _mm_prefetch::<_MM_HINT_T0>(self.view.start().wrapping_add(offset + PREFETCH_DISTANCE).cast());
    }
}

fn versions<const BYTES: usize, const CHANNELS: usize>() -> [Code; 3] {
    [unfiltered::<BYTES, CHANNELS, true>, unfiltered::<BYTES, CHANNELS, false>, linear::<BYTES, CHANNELS>]
}

/// # Safety
/// The view's texels must have `CHANNELS` channels of `BYTES` bytes. So too for [`linear`].
#[target_feature(enable = "avx2,fma")]
unsafe fn unfiltered<const BYTES: usize, const CHANNELS: usize, const FETCH: bool>(
    it: &Quick,
    at: &Coordinates,
    out: &mut [Row; 4],
) {
    let spots = it.spots::<FETCH>(at);
    it.prefetch_beyond(&spots[0]);
    it.prefetch_beyond(&spots[STRIPS / 2]);
    // SAFETY: the caller's promise.
    fill(out, |strip| it.format.unfiltered(unsafe { it.format.load::<BYTES, CHANNELS>(&it.view, &spots[strip]) }));
}

#[target_feature(enable = "avx2,fma")]
unsafe fn linear<const BYTES: usize, const CHANNELS: usize>(it: &Quick, at: &Coordinates, out: &mut [Row; 4]) {
    let axes = it.view.axes(at[1].is_some());
    let span = |axis: usize| if axis < axes { it.axes[axis].spans(at[axis]) } else { [Span::first_only(); _] };
    let (x, y, z) = (span(0), span(1), span(2));
    let mut sums = [[texels::Sum::<BYTES>::new(); CHANNELS]; STRIPS];
    for plane in 0..1 + axes / 3 {
        for (taps, sums) in taps(&x, &y, &z, plane).iter().zip(&mut sums) {
            // SAFETY: as in `unfiltered`.
            let texels = by_strip([0, 1, 2, 3], |tap: usize| unsafe {
                it.format.load::<BYTES, CHANNELS>(&it.view, &taps[tap].0)
            });
            for (channel, sum) in sums.iter_mut().enumerate() {
                sum.add(by_strip([0, 1, 2, 3], |tap: usize| (texels[tap][channel], taps[tap].1)));
            }
        }
    }
    fill::<CHANNELS>(out, |strip| std::array::from_fn(|channel| sums[strip][channel].mean(&it.format)));
}

/// For each strip, the four texels of the nearer or the further plane, and their weights.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn taps(x: &[Span; STRIPS], y: &[Span; STRIPS], z: &[Span; STRIPS], plane: usize) -> [[(Spot, __m256i); 4]; STRIPS] {
    by_strip([0, 1, 2, 3], |strip: usize| {
        let weight = if plane == 0 { rest(z[strip].weight) } else { z[strip].weight };
        shares(&x[strip], &y[strip], z[strip].ends[plane], weight)
    })
}

/// Shares a plane's weight among four texels, as [`super::sample`] does.
#[inline]
#[target_feature(enable = "avx2")]
fn shares(x: &Span, y: &Span, plane: Spot, weight: __m256i) -> [(Spot, __m256i); 4] {
    // Weights have nine bits, so this multiply of halves is the whole product.
    let part = |whole, fraction| _mm256_srli_epi32::<8>(_mm256_add_epi32(_mm256_madd_epi16(whole, fraction), all(128)));
    let right = part(weight, x.weight);
    let left = _mm256_sub_epi32(weight, right);
    let (upper_left, lower_right) = (part(left, rest(y.weight)), part(right, y.weight));
    let (upper, lower) = (plane.plus(y.ends[0]), plane.plus(y.ends[1]));
    [
        (upper.plus(x.ends[0]), upper_left),
        (upper.plus(x.ends[1]), _mm256_sub_epi32(right, lower_right)),
        (lower.plus(x.ends[0]), _mm256_sub_epi32(left, upper_left)),
        (lower.plus(x.ends[1]), lower_right),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn rest(weight: __m256i) -> __m256i {
    _mm256_sub_epi32(all(super::coordinates::FULL_WEIGHT), weight)
}

#[inline]
#[target_feature(enable = "avx2")]
fn all(word: i32) -> __m256i {
    _mm256_set1_epi32(word)
}

/// Unlike `array::map` it is always inlined, and so takes on its caller's processor features.
#[inline(always)]
fn by_strip<T, U>([a, b, c, d]: [T; STRIPS], map: impl Fn(T) -> U) -> [U; STRIPS] {
    [map(a), map(b), map(c), map(d)]
}

/// Fills `out` from the channels of each strip of lanes. Channels that the image lacks are zero.
#[inline(always)]
fn fill<const CHANNELS: usize>(out: &mut [Row; 4], read: impl Fn(usize) -> [__m256i; CHANNELS]) {
    for strip in 0..STRIPS {
        for (row, values) in out.iter_mut().zip(read(strip)) {
            row.0.as_chunks_mut::<STRIP>().0[strip] = bytemuck::cast(values);
        }
    }
    out[CHANNELS..].fill(Row::default());
}

#[cfg(test)]
mod tests;
