//! Sampling one level of a texture, for a whole warp at once.
//!
//! Any coordinate leads to a texel or to the border, so lanes that don't execute need no special care.

use super::coordinates::{Axis, FULL_WEIGHT, OUTSIDE, Span, cube_face, on_face};
use super::view::View;
use super::{Filter, Lanes, ReadMode, Sampler, TexelType, each, srgb, texels};
use warplift_translator::ir::{TextureOp, Value};
use warplift_translator::state::Row;

/// Where each lane reads.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub coordinates: [Option<&'a Lanes<u32>>; 3],
    pub layer: Option<&'a Lanes<u32>>,
    pub offsets: Option<&'a Lanes<u32>>,
}

/// What to read there.
#[derive(Clone, Copy)]
pub(super) enum Read {
    Sample,
    Gather(u8),
    Fetch,
}

impl<'a> Place<'a> {
    #[inline(always)]
    pub fn of(op: &TextureOp, operand: impl Fn(Value) -> &'a Lanes<u32>) -> Place<'a> {
        let ([x, y, z], optional) = (op.coordinates, |value: Option<Value>| value.map(&operand));
        Place {
            coordinates: [optional(x), optional(y), optional(z)],
            layer: optional(op.layer),
            offsets: optional(op.offsets),
        }
    }

    #[inline(always)]
    pub fn coordinate(&self, axis: usize) -> &Lanes<u32> {
        self.coordinates[axis].unwrap_or(&[0; _])
    }

    #[inline(always)]
    pub fn direction(&self, lane: usize) -> [f32; 3] {
        let along = |axis| f32::from_bits(self.coordinate(axis)[lane]);
        [along(0), along(1), along(2)]
    }

    #[inline(always)]
    fn shift(&self, axis: usize) -> Option<Lanes<i32>> {
        let fields = self.offsets?;
        Some(each!(|lane| (fields[lane] << (28 - 4 * axis)) as i32 >> 28))
    }
}

pub(super) fn read(view: &View, sampler: &Sampler, read: Read, place: &Place, out: &mut [Row; 4]) {
    #[cfg(target_arch = "x86_64")]
    if warplift_translator::eval::Host::detect().has_avx2() {
        #[target_feature(enable = "avx2")]
        fn with_avx2(view: &View, sampler: &Sampler, read: Read, place: &Place, out: &mut [Row; 4]) {
            Reader { view, sampler }.read(read, place, out)
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(view, sampler, read, place, out) };
    }
    portable(view, sampler, read, place, out)
}

#[inline(never)]
fn portable(view: &View, sampler: &Sampler, read: Read, place: &Place, out: &mut [Row; 4]) {
    Reader { view, sampler }.read(read, place, out)
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    view: &'a View,
    sampler: &'a Sampler,
}

/// A texel's offset, and its weight.
type Tap = (Lanes<u32>, Lanes<i32>);

impl Reader<'_> {
    #[inline(always)]
    fn read(self, read: Read, place: &Place, out: &mut [Row; 4]) {
        if let Read::Fetch = read {
            return self.unfiltered(&self.fetch_offsets(place), out);
        }
        let image = &self.view.image;
        let mut slice = self.layer_offsets(place);
        let (mut place, on_faces) = (*place, if image.cube { Some(self.project(place, &mut slice)) } else { None });
        if let Some([x, y]) = &on_faces {
            place.coordinates = [Some(x), Some(y), None];
        }
        let filters = self.sampler.filter == Filter::Linear && texels::are_floats(image.texel, self.sampler.read);
        match read {
            Read::Gather(component) => self.gather(&place, &slice, component, out),
            _ if filters && !image.plain => self.filter(&place, &slice, out),
            _ => self.unfiltered(&self.nearest_offsets(&place, slice), out),
        }
    }

    #[inline(always)]
    fn axes(self, place: &Place) -> usize {
        self.view.axes(place.coordinates[1].is_some())
    }

    #[inline(always)]
    fn axis(self, axis: usize) -> Axis {
        let Reader { view: View { image, strides, .. }, sampler } = self;
        Axis::new(image.sides()[axis], strides[axis], sampler.address[axis], sampler.normalized || image.cube)
    }

    #[inline(always)]
    fn layer_offsets(self, place: &Place) -> Lanes<u32> {
        let Some(layer) = place.layer else { return [0; _] };
        let image = &self.view.image;
        let (last, stride) = (image.layers.saturating_sub(1), self.view.strides[2].wrapping_mul(image.faces()));
        each!(|lane| layer[lane].min(last) * stride)
    }

    /// Moves `slice` to the face that each direction points at, and gives the normalised coordinates on it.
    #[inline(always)]
    fn project(self, place: &Place, slice: &mut Lanes<u32>) -> [Lanes<u32>; 2] {
        let [mut across, mut down] = [[0; _]; 2];
        for (lane, slice) in slice.iter_mut().enumerate() {
            let face = cube_face(place.direction(lane));
            let [x, y, outward] = on_face(face, place.direction(lane));
            *slice += face * self.view.strides[2];
            across[lane] = (x / outward * 0.5 + 0.5).to_bits();
            down[lane] = (y / outward * 0.5 + 0.5).to_bits();
        }
        [across, down]
    }

    #[inline(always)]
    fn fetch_offsets(self, place: &Place) -> Lanes<u32> {
        let View { image, strides, .. } = self.view;
        let mut offsets = [0; _];
        for (axis, &stride) in strides.iter().enumerate().take(self.axes(place)) {
            let mut index = *place.coordinate(axis);
            if let Some(shift) = place.shift(axis) {
                index = each!(|lane| index[lane].wrapping_add_signed(shift[lane]));
            }
            offsets = sum(&offsets, &bounded(&index, image.sides()[axis], stride));
        }
        match place.layer {
            Some(layer) => sum(&offsets, &bounded(layer, image.layers.max(1) * image.faces(), strides[2])),
            None => offsets,
        }
    }

    #[inline(always)]
    fn nearest_offsets(self, place: &Place, mut offsets: Lanes<u32>) -> Lanes<u32> {
        for axis in 0..self.axes(place) {
            offsets = sum(&offsets, &self.axis(axis).nearest(place.coordinate(axis), place.shift(axis).as_ref()));
        }
        offsets
    }

    #[inline(always)]
    fn unfiltered(self, offsets: &Lanes<u32>, out: &mut [Row; 4]) {
        for (channel, row) in (0..).zip(out) {
            row.0 = self.unfiltered_channel(offsets, channel);
        }
    }

    #[inline(always)]
    fn unfiltered_channel(self, offsets: &Lanes<u32>, channel: u32) -> Lanes<u32> {
        if self.is_srgb(channel) {
            return srgb::linear(&texels::channel(self.view, offsets, channel));
        }
        texels::unfiltered(self.view, self.sampler.read, offsets, channel)
    }

    /// Alpha is never encoded.
    #[inline(always)]
    fn is_srgb(self, channel: u32) -> bool {
        let (image, sampler) = (&self.view.image, self.sampler);
        let is_colour = channel < image.channels.min(3);
        sampler.srgb && is_colour && image.texel == TexelType::U8 && sampler.read == ReadMode::Normalized
    }

    /// The type in which a channel is filtered.
    #[inline(always)]
    fn filtered_as(self, channel: u32) -> TexelType {
        if self.is_srgb(channel) { TexelType::F32 } else { self.view.image.texel }
    }

    #[inline(always)]
    fn span(self, place: &Place, axis: usize) -> Span {
        if axis >= self.axes(place) {
            return Span { ends: [[0; _]; 2], weight: [0; _] };
        }
        self.axis(axis).span(place.coordinate(axis), place.shift(axis).as_ref())
    }

    #[inline(always)]
    fn gather(self, place: &Place, slice: &Lanes<u32>, component: u8, out: &mut [Row; 4]) {
        let (x, y) = (self.span(place, 0), self.span(place, 1));
        for ((i, j), row) in [(0, 1), (1, 1), (1, 0), (0, 0)].into_iter().zip(out) {
            let offsets = sum(slice, &sum(&x.ends[i], &y.ends[j]));
            row.0 = self.unfiltered_channel(&offsets, component.into());
        }
    }

    #[inline(always)]
    fn filter(self, place: &Place, slice: &Lanes<u32>, out: &mut [Row; 4]) {
        let image = &self.view.image;
        let (x, y, z) = (self.span(place, 0), self.span(place, 1), self.span(place, 2));
        let planes = [each!(|lane| FULL_WEIGHT - z.weight[lane]), z.weight];
        let mut means = [[0.0; _]; 4];
        let means = &mut means[..image.channels as usize];
        for (end, weight) in z.ends.iter().zip(&planes) {
            if *weight != [0; _] {
                self.accumulate(&bilinear_taps(&x, &y, &sum(slice, end), weight), means);
            }
        }
        for (channel, row) in out.iter_mut().enumerate() {
            row.0 = if channel < means.len() {
                texels::filtered(self.filtered_as(channel as u32), &means[channel])
            } else {
                [0; _]
            };
        }
    }

    #[inline(always)]
    fn accumulate(self, taps: &[Tap; 4], means: &mut [Lanes<f64>]) {
        for (channel, mean) in (0..).zip(means) {
            let texel = self.filtered_as(channel);
            let mut values = [[0; _]; 4];
            for (values, (offsets, weight)) in values.iter_mut().zip(taps).filter(|(_, tap)| tap.1 != [0; _]) {
                // A texel with no weight mustn't count even if it is infinite.
                let offsets = each!(|lane| if weight[lane] == 0 { OUTSIDE } else { offsets[lane] });
                *values = texels::channel(self.view, &offsets, channel);
                if self.is_srgb(channel) {
                    *values = srgb::linear(values);
                }
            }
            texels::align(texel, &mut values);
            for (values, (_, weight)) in values.iter().zip(taps) {
                let values = texels::numbers(texel, values);
                *mean = each!(|lane| mean[lane] + values[lane] * f64::from(weight[lane]) / f64::from(FULL_WEIGHT));
            }
        }
    }
}

/// Shares a plane's weight among four texels. Each share is a whole number of 256ths, rounded as the card does.
#[inline(always)]
fn bilinear_taps(x: &Span, y: &Span, plane: &Lanes<u32>, weight: &Lanes<i32>) -> [Tap; 4] {
    let part = |whole: i32, fraction: i32| (whole * fraction + FULL_WEIGHT / 2) >> 8;
    let right = each!(|lane| part(weight[lane], x.weight[lane]));
    let upper_left = each!(|lane| part(weight[lane] - right[lane], FULL_WEIGHT - y.weight[lane]));
    let lower_right = each!(|lane| part(right[lane], y.weight[lane]));
    let (upper, lower) = (sum(plane, &y.ends[0]), sum(plane, &y.ends[1]));
    [
        (sum(&upper, &x.ends[0]), upper_left),
        (sum(&upper, &x.ends[1]), each!(|lane| right[lane] - lower_right[lane])),
        (sum(&lower, &x.ends[0]), each!(|lane| weight[lane] - right[lane] - upper_left[lane])),
        (sum(&lower, &x.ends[1]), lower_right),
    ]
}

#[inline(always)]
fn sum(a: &Lanes<u32>, b: &Lanes<u32>) -> Lanes<u32> {
    each!(|lane| a[lane].saturating_add(b[lane]))
}

#[inline(always)]
fn bounded(index: &Lanes<u32>, size: u32, stride: u32) -> Lanes<u32> {
    each!(|lane| if index[lane] < size { index[lane].wrapping_mul(stride) } else { OUTSIDE })
}
