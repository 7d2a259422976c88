//! Image formats, as far as the host needs them: their sizes, and the bytes of a colour.

use half::f16;
use warplift_toolchain::opencl::ImageDescriptor;

use crate::error::{Code, Result};

constants! {
    enum Order: "a channel order" { R = 0x10b0, A, Rg, Ra, Rgb, Rgba, Bgra, Argb, Intensity, Luminance, Rx, Rgx, Rgbx }
}

constants! {
    enum Channel: "a channel type" {
        Snorm8 = 0x10d0, Snorm16, Unorm8, Unorm16, Packed565, Packed555, Packed101010,
        I8, I16, I32, U8, U16, U32, Half, Float,
    }
}

/// `cl_image_format`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct RawFormat {
    pub order: u32,
    pub data_type: u32,
}

/// A format that kernels can read and write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    order: Order,
    channel: Channel,
}

pub(crate) fn supported() -> impl Iterator<Item = RawFormat> {
    ImageDescriptor::formats().map(|(order, data_type)| RawFormat { order, data_type })
}

impl Format {
    pub fn new(raw: RawFormat) -> Result<Format> {
        let parsed =
            Order::parse(raw.order).and_then(|order| Ok(Format { order, channel: Channel::parse(raw.data_type)? }));
        let format = parsed.map_err(|error| error.with_code(Code::INVALID_IMAGE_FORMAT_DESCRIPTOR))?;
        let Format { order, channel } = format;
        require!(format.is_defined(), INVALID_IMAGE_FORMAT_DESCRIPTOR, "{order:?} can't have channels of {channel:?}");
        let is_supported = supported().any(|other| other == raw);
        require!(is_supported, IMAGE_FORMAT_NOT_SUPPORTED, "the device has no images of {order:?} and {channel:?}");
        Ok(format)
    }

    /// Whether the specification allows the pair.
    fn is_defined(self) -> bool {
        use Channel::*;
        let is_packed = matches!(self.channel, Packed565 | Packed555 | Packed101010);
        match self.order {
            Order::Rgb | Order::Rgbx => is_packed,
            Order::Bgra | Order::Argb => matches!(self.channel, Snorm8 | Unorm8 | I8 | U8),
            Order::Intensity | Order::Luminance => {
                matches!(self.channel, Snorm8 | Snorm16 | Unorm8 | Unorm16 | Half | Float)
            }
            _ => !is_packed,
        }
    }

    pub fn raw(self) -> RawFormat {
        RawFormat { order: self.order as u32, data_type: self.channel as u32 }
    }

    /// Which of red, green, blue and alpha each stored channel holds.
    fn components(self) -> &'static [usize] {
        match self.order {
            Order::R | Order::Rx | Order::Intensity | Order::Luminance => &[0],
            Order::A => &[3],
            Order::Rg | Order::Rgx => &[0, 1],
            Order::Ra => &[0, 3],
            Order::Rgb | Order::Rgbx => &[0, 1, 2],
            Order::Rgba => &[0, 1, 2, 3],
            Order::Bgra => &[2, 1, 0, 3],
            Order::Argb => &[3, 0, 1, 2],
        }
    }

    pub fn texel_bytes(self) -> u64 {
        (self.components().len() * self.channel.bytes()) as u64
    }

    /// The texel for a colour of four floats or integers, whichever the format takes.
    pub fn encode(self, colour: [u32; 4]) -> Vec<u8> {
        let channel = |&component: &usize| self.channel.encode(colour[component]).to_le_bytes();
        self.components().iter().flat_map(|it| channel(it).into_iter().take(self.channel.bytes())).collect()
    }
}

impl Channel {
    fn bytes(self) -> usize {
        match self {
            Self::Snorm8 | Self::Unorm8 | Self::I8 | Self::U8 => 1,
            Self::Snorm16 | Self::Unorm16 | Self::I16 | Self::U16 | Self::Half => 2,
            Self::I32 | Self::U32 | Self::Float => 4,
            Self::Packed565 | Self::Packed555 | Self::Packed101010 => unreachable!("no `Format` is packed"),
        }
    }

    /// Converts as `write_image` does: to the nearest, and saturating.
    fn encode(self, bits: u32) -> u32 {
        let scaled = |full: f32| (f32::from_bits(bits) * full).round_ties_even();
        match self {
            Self::Snorm8 => scaled(127.0) as i8 as u32,
            Self::Snorm16 => scaled(32767.0) as i16 as u32,
            Self::Unorm8 => (scaled(255.0) as u8).into(),
            Self::Unorm16 => (scaled(65535.0) as u16).into(),
            Self::I8 => (bits as i32).clamp(i8::MIN.into(), i8::MAX.into()) as u32,
            Self::I16 => (bits as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u32,
            Self::U8 => bits.min(u8::MAX.into()),
            Self::U16 => bits.min(u16::MAX.into()),
            Self::Half => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
            _ => bits,
        }
    }
}
