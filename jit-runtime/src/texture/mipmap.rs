//! Choosing and blending a texture's mipmap levels, by the rules of OpenGL.

use super::coordinates::{FULL_WEIGHT, cube_face, on_face};
use super::sample::{self, Place, Read};
use super::view::View;
use super::{Filter, Lanes, Sampler, each, texels};
use warplift_translator::eval::{Host, SfuMode, lane_fn};
use warplift_translator::ir::{Func, LANES, Sfu};
use warplift_translator::state::Row;

/// A bound texture.
#[derive(Debug)]
pub(super) struct Texture {
    /// Largest first, and at least one.
    pub levels: Vec<View>,
    pub sampler: Sampler,
    #[cfg(target_arch = "x86_64")]
    quick: Option<super::quick::Quick>,
}

impl Texture {
    pub fn new(levels: Vec<View>, sampler: Sampler) -> Texture {
        Texture {
            #[cfg(target_arch = "x86_64")]
            quick: super::quick::Quick::new(levels[0], &sampler),
            levels,
            sampler,
        }
    }

    /// Reads the largest level.
    #[inline]
    pub fn read_base(&self, read: Read, place: &Place, out: &mut [Row; 4]) {
        #[cfg(target_arch = "x86_64")]
        if let (Some(quick), None, None) = (&self.quick, place.layer, place.offsets)
            && quick.read(read, &place.coordinates, out)
        {
            return;
        }
        sample::read(&self.levels[0], &self.sampler, read, place, out);
    }

    /// The size of each lane's level, then the number of levels.
    pub fn size(&self, level: &Lanes<u32>, out: &mut [Row; 4]) {
        let size = |lane: usize| self.levels.get(level[lane] as usize).map_or([0; 3], |it| it.image.reported_size());
        let [width, height, depth] = [0, 1, 2].map(|axis| each!(|lane| size(lane)[axis]));
        *out = [width, height, depth, [self.levels.len() as u32; _]].map(Row);
    }

    /// Fetches from each lane's level, or gives zero if there is no such level.
    pub fn fetch(&self, place: &Place, level: &Lanes<u32>, out: &mut [Row; 4]) {
        if *level == [0; _] {
            return self.read_base(Read::Fetch, place, out);
        }
        *out = Default::default();
        self.each_level(Read::Fetch, place, level, |channel, lane, bits| out[channel].0[lane] = bits);
    }

    /// Samples at each lane's level of detail, a float.
    pub fn sample(&self, place: &Place, detail: &Lanes<u32>, out: &mut [Row; 4]) {
        if self.levels.len() == 1 {
            return self.read_base(Read::Sample, place, out);
        }
        let Sampler { mip_filter, mip_bias, mip_range: [least, most], read, .. } = self.sampler;
        let blends = mip_filter == Filter::Linear && texels::are_floats(self.levels[0].image.texel, read);
        let (last, steps) = (self.levels.len() as f32 - 1.0, if blends { FULL_WEIGHT as u32 } else { 1 });
        let position = each!(|lane| {
            let level = (f32::from_bits(detail[lane]) + mip_bias).max(least).min(most).min(last);
            (level * steps as f32 + 0.5) as u32
        });
        let finer = each!(|lane| position[lane] / steps);
        let coarser = each!(|lane| if position[lane].is_multiple_of(steps) { u32::MAX } else { finer[lane] + 1 });
        self.each_level(Read::Sample, place, &finer, |channel, lane, bits| out[channel].0[lane] = bits);
        self.each_level(Read::Sample, place, &coarser, |channel, lane, bits| {
            let (word, share) = (&mut out[channel].0[lane], (position[lane] % steps) as f32 / steps as f32);
            let blend = f32::from_bits(*word) * (1.0 - share) + f32::from_bits(bits) * share;
            *word = if blend.is_nan() { 0x7fff_ffff } else { blend.to_bits() };
        });
    }

    /// The level of detail at which the longer of two gradients spans one texel.
    pub fn detail(&self, place: &Place, gradients: [[&Lanes<u32>; 3]; 2]) -> Lanes<u32> {
        let mut row = Row(each!(|lane| {
            let [a, b] = gradients.map(|axes| self.squared_texels(place, lane, axes.map(|x| f32::from_bits(x[lane]))));
            a.max(b).sqrt().to_bits()
        }));
        let (log2, at) = (lane_fn(Func::Sfu(Sfu::Log2), Host::detect(), SfuMode::Fast), &raw mut row);
        // SAFETY: the logarithm reads one row and writes one, which may be the same.
        unsafe { log2(at, at, at, at) };
        row.0
    }

    fn squared_texels(&self, place: &Place, lane: usize, mut gradient: [f32; 3]) -> f32 {
        let image = &self.levels[0].image;
        if image.cube {
            let face = cube_face(place.direction(lane));
            let ([x, y, outward], [dx, dy, away]) = (on_face(face, place.direction(lane)), on_face(face, gradient));
            gradient = [dx - x * away / outward, dy - y * away / outward, 0.0].map(|step| step / outward / 2.0);
        }
        let texels = |side: u32| if self.sampler.normalized || image.cube { side } else { side.min(1) } as f32;
        gradient.into_iter().zip(image.size).map(|(step, side)| step * texels(side)).map(|step| step * step).sum()
    }

    /// Reads each level that some lane wants, and hands over those lanes' channels.
    fn each_level(&self, read: Read, place: &Place, wanted: &Lanes<u32>, mut take: impl FnMut(usize, usize, u32)) {
        for (level, view) in (0..).zip(&self.levels).filter(|(level, _)| wanted.contains(level)) {
            let mut rows = Default::default();
            sample::read(view, &self.sampler, read, place, &mut rows);
            for lane in (0..LANES).filter(|&lane| wanted[lane] == level) {
                rows.iter().enumerate().for_each(|(channel, row)| take(channel, lane, row.0[lane]));
            }
        }
    }
}
