//! Images and samplers, as `images.h` and `texels.h` read them.

use super::range::to_bytes;

/// What a coordinate outside an image means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// The kernel promises that there is none.
    None = 0,
    /// The nearest texel.
    ClampToEdge = 2,
    /// The border's colour.
    Clamp = 4,
    /// The image repeats.
    Repeat = 6,
    /// The image and its mirror image take turns.
    MirroredRepeat = 8,
}

/// How an image is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1, and not in texels.
    pub normalized: bool,
    /// What lies outside the image.
    pub address: Addressing,
    /// Whether neighbouring texels are blended.
    pub linear: bool,
}

impl Sampler {
    /// The argument: clang's `CLK_` flags.
    pub fn bits(&self) -> u32 {
        u32::from(self.normalized) | self.address as u32 | if self.linear { 0x20 } else { 0x10 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Unorm,
    Snorm,
    Unsigned,
    Signed,
    Half,
    Float,
}

/// The layouts that have short code of their own.
enum Layout {
    Any,
    OneWord,
    FourWords,
    FourBytes,
}

/// Each `cl_channel_order`, and what its channels hold. `i` is all four colours, and `l` all but alpha.
const ORDERS: [(u32, &str); 9] = [
    (0x10b0, "r"),
    (0x10b1, "a"),
    (0x10b2, "rg"),
    (0x10b3, "ra"),
    (0x10b5, "rgba"),
    (0x10b6, "bgra"),
    (0x10b7, "argb"),
    (0x10b8, "i"),
    (0x10b9, "l"),
];

/// Each `cl_channel_type`, and its bits.
const DATA_TYPES: [(u32, Encoding, u32); 12] = [
    (0x10d0, Encoding::Snorm, 8),
    (0x10d1, Encoding::Snorm, 16),
    (0x10d2, Encoding::Unorm, 8),
    (0x10d3, Encoding::Unorm, 16),
    (0x10d7, Encoding::Signed, 8),
    (0x10d8, Encoding::Signed, 16),
    (0x10d9, Encoding::Signed, 32),
    (0x10da, Encoding::Unsigned, 8),
    (0x10db, Encoding::Unsigned, 16),
    (0x10dc, Encoding::Unsigned, 32),
    (0x10dd, Encoding::Half, 16),
    (0x10de, Encoding::Float, 32),
];
const COLOURS: &str = "rgba";

struct Format {
    channels: &'static str,
    encoding: Encoding,
    bits: u32,
}

impl Format {
    fn new(order: u32, data_type: u32) -> Option<Self> {
        let (_, channels) = ORDERS.into_iter().find(|row| row.0 == order)?;
        let (_, encoding, bits) = DATA_TYPES.into_iter().find(|row| row.0 == data_type)?;
        let is_allowed = match channels {
            "bgra" | "argb" => bits == 8,
            "i" | "l" => !matches!(encoding, Encoding::Signed | Encoding::Unsigned),
            _ => true,
        };
        is_allowed.then_some(Self { channels, encoding, bits })
    }

    fn layout(&self) -> Layout {
        match (self.channels, self.bits) {
            ("r", 32) => Layout::OneWord,
            ("rgba", 32) => Layout::FourWords,
            ("rgba", 8) if self.encoding != Encoding::Snorm => Layout::FourBytes,
            _ => Layout::Any,
        }
    }

    /// For each colour, the channel that holds it, or 4.
    fn sources(&self) -> u32 {
        let holds = |colour| move |channel| channel == colour || channel == 'i' || (channel == 'l' && colour != 'a');
        digits(COLOURS.chars().map(|colour| self.channels.find(holds(colour)).unwrap_or(4)))
    }

    /// For each channel, the colour that is written to it.
    fn colours(&self) -> u32 {
        digits(self.channels.chars().map(|channel| COLOURS.find(channel).unwrap_or(0)))
    }
}

/// Hexadecimal digits, from the lowest.
fn digits(digits: impl DoubleEndedIterator<Item = usize>) -> u32 {
    digits.rfold(0, |word, digit| word << 4 | digit as u32)
}

/// Where an image's texels lie, in rows, and what they are. The address and pitches are multiples of a texel's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    /// The first texel.
    pub address: u64,
    /// The width, height and depth, which are 1 if missing. An array's layers are the side after its last.
    pub size: [u32; 3],
    /// Bytes from one row to the next.
    pub row_pitch: u32,
    /// Bytes from one slice to the next.
    pub slice_pitch: u32,
    /// A `cl_channel_order`.
    pub order: u32,
    /// A `cl_channel_type`.
    pub data_type: u32,
}

impl ImageDescriptor {
    /// Every order and data type that go together.
    pub fn formats() -> impl Iterator<Item = (u32, u32)> {
        let all = ORDERS.into_iter().flat_map(|(order, _)| DATA_TYPES.map(|(data_type, ..)| (order, data_type)));
        all.filter(|&(order, data_type)| Format::new(order, data_type).is_some())
    }

    /// What the argument points to, or `None` if the format is not one of [`formats`](Self::formats).
    pub fn to_bytes(&self) -> Option<[u8; 64]> {
        let format = Format::new(self.order, self.data_type)?;
        let address = [self.address as u32, (self.address >> 32) as u32];
        let stated = [self.row_pitch, self.slice_pitch, self.order, self.data_type];
        let texel_bytes = format.channels.len() as u32 * format.bits / 8;
        let derived = [
            texel_bytes,
            format.bits,
            format.encoding as u32,
            format.layout() as u32,
            format.sources(),
            format.colours(),
        ];
        Some(to_bytes(&[&address[..], &self.size, &stated, &derived].concat()))
    }
}
