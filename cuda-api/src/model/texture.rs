//! Texture and surface references: what each is bound to, and how that reaches a kernel at its launch.

use warplift_driver::Binding;
use warplift_jit_runtime::{AddressMode, Filter, Image, Kernel, ReadMode, Sampler, TexelType};

use super::array::{ARRAYS, ChannelDesc, Format};
use super::attribute;
use super::context::State;
use crate::abi::{Handle, In};
use crate::error::{Error, Result, require};
use crate::{process, version};

/// The start of `textureReference`, which is the same in every version.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct HostReference {
    pub normalized: i32,
    pub filter: u32,
    pub address: [u32; 3],
    desc: ChannelDesc,
}

/// `textureReference` from CUDA 5.0, as far as its settings for mipmaps.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct LongHostReference {
    start: HostReference,
    srgb: i32,
    mipmaps: Mipmaps,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Mipmaps {
    pub anisotropy: u32,
    pub filter: u32,
    pub bias: f32,
    pub range: [f32; 2],
}

/// How a texture is read, in CUDA's numbers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sampling {
    pub normalized: bool,
    pub filter: u32,
    pub address: [u32; 3],
    pub reads_normalized: bool,
    pub srgb: bool,
    pub mipmaps: Mipmaps,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Read by index. `start` is aligned, and `offset` is how far past it the program's pointer was.
    Linear {
        start: u64,
        offset: u64,
        bytes: u64,
    },
    Pitched {
        start: u64,
        offset: u64,
        size: [u32; 2],
        pitch: u64,
    },
    Array(Handle),
}

#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub source: Option<Source>,
    /// That of linear and pitched memory. An array has its own.
    pub format: Format,
    pub sampling: Sampling,
    /// The runtime's programs change their `textureReference` between launches without binding again.
    pub host: Option<In<HostReference>>,
}

impl Default for Reference {
    fn default() -> Self {
        let format = Format { texel: TexelType::F32, channels: 1 };
        let sampling = Sampling { reads_normalized: true, ..Sampling::default() };
        Reference { source: None, format, sampling, host: None }
    }
}

impl State {
    /// Linear memory as a texture. The size may run past the allocation: it is `UINT_MAX` by default.
    pub fn linear_source(&self, address: u64, bytes: u64) -> Result<Source> {
        let (start, offset) = aligned(address);
        let bytes = bytes.min(self.room_at(address)?) + offset;
        Ok(Source::Linear { start, offset, bytes })
    }

    pub fn pitched_source(&self, address: u64, format: Format, size: [u64; 2], pitch: u64) -> Result<Source> {
        let ((start, offset), [width, height]) = (aligned(address), size);
        let possible = width > 0 && height > 0 && attribute::within(&[(width, 70), (height, 71), (pitch, 72)]);
        require(possible && pitch.is_multiple_of(32) && width * format.bytes() <= pitch, Error::InvalidValue)?;
        require(offset % format.bytes() == 0, Error::InvalidValue)?;
        require((height - 1) * pitch + width * format.bytes() <= self.room_at(address)?, Error::InvalidValue)?;
        Ok(Source::Pitched { start, offset, size: [(width + offset / format.bytes()) as u32, height as u32], pitch })
    }

    /// The bytes from an address to the end of its allocation.
    fn room_at(&self, address: u64) -> Result<u64> {
        let own = self.device.allocation_at(address).map(|it| (it.address, it.size));
        let found = own.or_else(|| self.mapped_ranges().find(|&(start, size)| address.wrapping_sub(start) < size));
        found.map(|(start, size)| start + size - address).ok_or(Error::InvalidValue)
    }

    /// Gives the device the present state of each reference that a kernel uses.
    pub(super) fn bind_references(&mut self, module: u32, kernel: &Kernel) -> Result<Vec<Binding>> {
        let (info, unit, mut bindings) = (kernel.info(), kernel.module(), Vec::new());
        for slot in &info.textures {
            let binding = self.resolve(module, &slot.name).and_then(|(reference, image, format)| {
                let sampler = reference.sampler(format);
                self.device.bind_texture(unit, &slot.name, image, sampler).ok()?;
                Some(Binding { name: slot.name.clone(), image, sampler: Some(sampler) })
            });
            // A reference whose memory has been freed is no error, unless the kernel reads it.
            match binding {
                Some(binding) => bindings.push(binding),
                None => self.device.unbind_texture(unit, &slot.name)?,
            }
        }
        for slot in &info.surfaces {
            match self.resolve(module, &slot.name) {
                Some((_, image, _)) => {
                    self.device.bind_surface(unit, &slot.name, image)?;
                    bindings.push(Binding { name: slot.name.clone(), image, sampler: None });
                }
                None => self.device.unbind_surface(unit, &slot.name)?,
            }
        }
        Ok(bindings)
    }

    fn resolve(&self, module: u32, name: &str) -> Option<(Reference, Image, Format)> {
        let reference = *self.references.get(self.modules.get(&module)?.references.get(name)?)?;
        reference.image().map(|(image, format)| (reference, image, format))
    }
}

/// The hardware takes only aligned textures, so kernels must add the remainder to their indices.
fn aligned(address: u64) -> (u64, u64) {
    let offset = address % u64::from(process::card().texture_alignment);
    (address - offset, offset)
}

/// Fails for a way of reading that the texels don't allow.
pub(crate) fn check_reading(source: Source, format: Format, filter: u32, reads_normalized: bool) -> Result<()> {
    let filters = filter == 1 && !matches!(source, Source::Linear { .. });
    require(!reads_normalized || format.is_float() || format.is_narrow_integer(), Error::InvalidNormSetting)?;
    require(!filters || reads_normalized || format.is_float(), Error::InvalidFilterSetting)
}

impl Source {
    pub fn offset(self) -> u64 {
        match self {
            Source::Linear { offset, .. } | Source::Pitched { offset, .. } => offset,
            Source::Array(_) => 0,
        }
    }
}

impl Reference {
    pub(super) fn image(&self) -> Option<(Image, Format)> {
        let Format { texel, channels } = self.format;
        Some(match self.source? {
            Source::Linear { start, bytes, .. } => {
                let texels = (bytes / self.format.bytes()).min(attribute::get(69, 0)?.into());
                (Image::plain(start, texel, channels, texels as u32), self.format)
            }
            Source::Pitched { start, size: [width, height], pitch, .. } => {
                let mut image = Image::array(start, texel, channels, [width, height, 0]);
                image.pitch = Some(pitch);
                (image, self.format)
            }
            Source::Array(handle) => ARRAYS.get(handle).map(|array| (array.image(), array.format)).ok()?,
        })
    }

    fn present_sampling(&self) -> Sampling {
        let Some((pointer, Ok(host))) = self.host.map(|pointer| (pointer, pointer.get())) else { return self.sampling };
        let long = (version::runtime() >= 5000).then(|| pointer.cast::<LongHostReference>().get().ok()).flatten();
        let mipmaps = long.map(|long| long.mipmaps).unwrap_or_default();
        Sampling {
            normalized: host.normalized != 0,
            filter: host.filter,
            address: host.address,
            srgb: long.is_some_and(|long| long.srgb != 0),
            mipmaps,
            ..self.sampling
        }
    }

    /// Settings that don't apply to the texels or the memory are ignored, as the hardware ignores them.
    pub(super) fn sampler(&self, format: Format) -> Sampler {
        let (sampling, mut sampler) = (self.present_sampling(), Sampler::default());
        let reads_normalized = sampling.reads_normalized && format.is_narrow_integer();
        sampler.read = if reads_normalized { ReadMode::Normalized } else { ReadMode::Element };
        sampler.srgb = sampling.srgb;
        if matches!(self.source, Some(Source::Linear { .. })) {
            return sampler;
        }
        let filter =
            |mode| if mode == 1 && (reads_normalized || format.is_float()) { Filter::Linear } else { Filter::Point };
        sampler.normalized = sampling.normalized;
        sampler.address = sampling.address.map(|mode| match mode {
            0 if sampling.normalized => AddressMode::Wrap,
            2 if sampling.normalized => AddressMode::Mirror,
            3 => AddressMode::Border,
            _ => AddressMode::Clamp,
        });
        (sampler.filter, sampler.mip_filter) = (filter(sampling.filter), filter(sampling.mipmaps.filter));
        (sampler.mip_bias, sampler.mip_range) = (sampling.mipmaps.bias, sampling.mipmaps.range);
        sampler
    }
}
