//! What users say about a texture: where its texels are, and how to sample them.

use crate::{Error, Result};

/// The longest side of an array, and the most layers. It is Fermi's limit, and more than Tesla's.
const LONGEST_SIDE: u32 = 1 << 16;
/// The most texels in plain memory, on both generations.
const MOST_PLAIN_TEXELS: u32 = 1 << 27;

/// The type of one channel of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are Rust's own names")]
pub enum TexelType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
}

impl TexelType {
    /// Its size in memory.
    pub fn bytes(self) -> u32 {
        match self {
            TexelType::U8 | TexelType::I8 => 1,
            TexelType::U16 | TexelType::I16 | TexelType::F16 => 2,
            TexelType::U32 | TexelType::I32 | TexelType::F32 => 4,
        }
    }

    /// The value that reads as 1.0, for the types that can be normalised.
    pub(super) fn full_scale(self) -> Option<u16> {
        match self {
            TexelType::U8 => Some(u8::MAX.into()),
            TexelType::I8 => Some(i8::MAX as u16),
            TexelType::U16 => Some(u16::MAX),
            TexelType::I16 => Some(i16::MAX as u16),
            _ => None,
        }
    }
}

/// Texels in device memory. x varies fastest, then y, then z or a cube's face, then the layer, then the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The device address of the first texel.
    pub address: u64,
    /// The type of each channel.
    pub texel: TexelType,
    /// 1, 2 or 4.
    pub channels: u32,
    /// Width, height and depth in texels, with 0 for an axis that it lacks.
    pub size: [u32; 3],
    /// Bytes from one row to the next, if rows are padded.
    pub pitch: Option<u64>,
    /// How many layers, or 0 if it isn't layered. A whole cube is one layer.
    pub layers: u32,
    /// Whether each layer is six square faces, in the order +x, -x, +y, -y, +z, -z.
    pub cube: bool,
    /// Mipmap levels, each half the size of the one before.
    pub levels: u32,
    /// Whether it is plain memory, read by index.
    pub plain: bool,
}

impl Image {
    /// Plain memory that holds `count` texels, as `tex1Dfetch` reads.
    pub fn plain(address: u64, texel: TexelType, channels: u32, count: u32) -> Image {
        Image { plain: true, ..Image::array(address, texel, channels, [count, 0, 0]) }
    }

    /// An array of one to three dimensions, with no padding, layers or mipmaps.
    pub fn array(address: u64, texel: TexelType, channels: u32, size: [u32; 3]) -> Image {
        Image { address, texel, channels, size, pitch: None, layers: 0, cube: false, levels: 1, plain: false }
    }

    /// Bytes from its first texel to the end of its last.
    pub fn bytes(&self) -> u64 {
        (0..self.levels.min(u32::BITS)).map(|level| self.shrunk(level).level_bytes()).fold(0, u64::saturating_add)
    }

    /// One mipmap level, as an image of its own.
    pub fn level(&self, level: u32) -> Image {
        Image { address: self.address.wrapping_add(Image { levels: level, ..*self }.bytes()), ..self.shrunk(level) }
    }

    fn shrunk(&self, level: u32) -> Image {
        let size = self.size.map(|side| side.checked_shr(level).unwrap_or(0).max(side.min(1)));
        Image { size, levels: 1, ..*self }
    }

    fn level_bytes(&self) -> u64 {
        let [_, height, depth] = self.sides().map(u64::from);
        let rows = (height * depth).saturating_mul(self.faces().into()).saturating_mul(self.layers.max(1).into());
        (rows - 1).saturating_mul(self.row_pitch()).saturating_add(self.row_bytes())
    }

    pub(crate) fn texel_bytes(&self) -> u32 {
        self.texel.bytes().saturating_mul(self.channels)
    }

    pub(super) fn row_bytes(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.texel_bytes())
    }

    pub(crate) fn row_pitch(&self) -> u64 {
        self.pitch.unwrap_or(self.row_bytes())
    }

    /// The size, with 1 for an axis that it lacks.
    pub(super) fn sides(&self) -> [u32; 3] {
        self.size.map(|side| side.max(1))
    }

    /// What a kernel is told when it asks for the width, height and depth.
    pub(super) fn reported_size(&self) -> [u32; 3] {
        let [width, height, depth] = self.size;
        [width, height.max(1), depth.max(self.layers)]
    }

    pub(super) fn faces(&self) -> u32 {
        if self.cube { 6 } else { 1 }
    }

    pub(crate) fn validate(&self, name: &str) -> Result<()> {
        self.flaw().map_or(Ok(()), |flaw| Err(Error::Invalid(format!("can't bind `{name}`: {flaw}"))))
    }

    fn flaw(&self) -> Option<String> {
        let [width, height, depth] = self.size;
        let longest = width.max(height).max(depth);
        Some(if ![1, 2, 4].contains(&self.channels) {
            format!("a texel has 1, 2 or 4 channels, not {}", self.channels)
        } else if self.plain && *self != Image::plain(self.address, self.texel, self.channels, width) {
            "plain memory has no height, pitch, layers, faces or mipmaps".into()
        } else if self.plain && width > MOST_PLAIN_TEXELS {
            format!("{width} texels are more than the {MOST_PLAIN_TEXELS} that plain memory can have")
        } else if self.plain {
            return None;
        } else if width == 0 || height == 0 && depth != 0 {
            format!("its size, {width} by {height} by {depth}, has an empty side")
        } else if longest.max(self.layers) > LONGEST_SIDE {
            format!("it has more than {LONGEST_SIDE} layers, or texels on a side")
        } else if self.cube && (width != height || depth != 0) {
            "a cube's size is that of one square face".into()
        } else if self.layers != 0 && depth != 0 {
            "a 3D image can't have layers".into()
        } else if self.row_pitch() < self.row_bytes() {
            format!("its pitch of {} bytes is less than a row of {}", self.row_pitch(), self.row_bytes())
        } else if self.levels == 0 || self.levels > longest.ilog2() + 1 {
            format!("its size allows 1 to {} mipmap levels, not {}", longest.ilog2() + 1, self.levels)
        } else if self.bytes().max(self.row_pitch()) > u32::MAX.into() {
            "it takes 4 GiB or more".into()
        } else {
            return None;
        })
    }
}

/// How texels near a coordinate are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one.
    #[default]
    Point,
    /// A weighted mean. Texels that are read as integers aren't filtered.
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AddressMode {
    /// Its edge.
    #[default]
    Clamp,
    /// Copies of it. Without normalised coordinates this is `Clamp`.
    Wrap,
    /// Reflections of it. Without normalised coordinates this is `Clamp`.
    Mirror,
    /// Zeros.
    Border,
}

/// What a kernel gets from 8-bit and 16-bit integer texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ReadMode {
    /// Integers.
    #[default]
    Element,
    /// Floats from 0 to 1, or from -1 to 1 if they are signed.
    Normalized,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampler {
    /// Within a level.
    pub filter: Filter,
    /// For x, y and z.
    pub address: [AddressMode; 3],
    /// Whether coordinates run from 0 to 1, and not in texels.
    pub normalized: bool,
    /// Whether integers become floats.
    pub read: ReadMode,
    /// Whether colours are decoded from sRGB before filtering. It applies to `U8` texels that are read as floats.
    pub srgb: bool,
    /// Between mipmap levels.
    pub mip_filter: Filter,
    /// Added to the mipmap level.
    pub mip_bias: f32,
    /// The least and greatest mipmap level to use.
    pub mip_range: [f32; 2],
}

impl Default for Sampler {
    fn default() -> Sampler {
        Sampler {
            filter: Filter::Point,
            address: [AddressMode::Clamp; 3],
            normalized: false,
            read: ReadMode::Element,
            srgb: false,
            mip_filter: Filter::Point,
            mip_bias: 0.0,
            mip_range: [0.0, f32::INFINITY],
        }
    }
}
