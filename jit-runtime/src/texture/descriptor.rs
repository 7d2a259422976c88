//! The words with which NVIDIA's driver describes a bound image to Fermi code.
//!
//! Their order comes from what NVIDIA's assembler makes of each `txq` and `suq`, and their values from the PTX manual.

use super::{AddressMode, Filter, Image, ReadMode, Sampler, TexelType};

/// The constant bank that holds descriptors.
pub(crate) const BANK: u8 = 14;

pub(crate) fn of_texture(image: &Image, sampler: &Sampler) -> [u32; 12] {
    let [width, height, depth] = image.reported_size();
    let [x, y, z] = sampler.address.map(|mode| match mode {
        AddressMode::Wrap => 0,
        AddressMode::Mirror => 1,
        AddressMode::Clamp => 3,
        AddressMode::Border => 4,
    });
    let (linear, normalized) = ((sampler.filter == Filter::Linear).into(), sampler.normalized.into());
    let (kind, order) = (channel_type(image.texel, sampler.read), channel_order(image));
    [width, height, depth, x, y, z, linear, normalized, kind, order, image.layers, image.levels]
}

pub(crate) fn of_surface(image: &Image) -> [u32; 7] {
    // Code multiplies z by the last word, and the surface instructions here take z as it is.
    let [width, height, _] = image.reported_size();
    let (kind, linear_layout) = (channel_type(image.texel, ReadMode::Element), image.pitch.is_some().into());
    let slices = image.size[2].max(image.layers.max(image.cube.into()) * image.faces());
    [width, height, slices, kind, channel_order(image), linear_layout, 1]
}

/// OpenCL's `cl_channel_type`.
fn channel_type(texel: TexelType, read: ReadMode) -> u32 {
    match (texel, read) {
        (TexelType::I8, ReadMode::Normalized) => 0x10d0,
        (TexelType::I16, ReadMode::Normalized) => 0x10d1,
        (TexelType::U8, ReadMode::Normalized) => 0x10d2,
        (TexelType::U16, ReadMode::Normalized) => 0x10d3,
        (TexelType::I8, _) => 0x10d7,
        (TexelType::I16, _) => 0x10d8,
        (TexelType::I32, _) => 0x10d9,
        (TexelType::U8, _) => 0x10da,
        (TexelType::U16, _) => 0x10db,
        (TexelType::U32, _) => 0x10dc,
        (TexelType::F16, _) => 0x10dd,
        (TexelType::F32, _) => 0x10de,
    }
}

/// OpenCL's `cl_channel_order`: R, RG or RGBA.
fn channel_order(image: &Image) -> u32 {
    match image.channels {
        1 => 0x10b0,
        2 => 0x10b2,
        _ => 0x10b5,
    }
}
