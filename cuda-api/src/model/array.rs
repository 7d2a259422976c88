//! CUDA arrays. Each is dense device memory whose address the program never sees.

use warplift_jit_runtime::{Image, TexelType};

use super::attribute;
use super::context::{self, Context};
use super::copy::{Extent, Place, Side};
use super::table::Table;
use crate::abi::Handle;
use crate::error::{Error, Result, require};

pub(crate) const LAYERED: u32 = 0x01;
pub(crate) const SURFACE: u32 = 0x02;
pub(crate) const CUBEMAP: u32 = 0x04;
pub(crate) const GATHER: u32 = 0x08;

pub(crate) static ARRAYS: Table<Array> = Table::new();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    pub texel: TexelType,
    pub channels: u32,
}

/// Each type of texel, with its `cudaChannelFormatKind`, its bits and its `CUarray_format`.
const TEXELS: [(TexelType, i32, i32, u32); 8] = [
    (TexelType::U8, 1, 8, 0x01),
    (TexelType::U16, 1, 16, 0x02),
    (TexelType::U32, 1, 32, 0x03),
    (TexelType::I8, 0, 8, 0x08),
    (TexelType::I16, 0, 16, 0x09),
    (TexelType::I32, 0, 32, 0x0a),
    (TexelType::F16, 2, 16, 0x10),
    (TexelType::F32, 2, 32, 0x20),
];

/// `cudaChannelFormatDesc`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ChannelDesc {
    pub bits: [i32; 4],
    pub kind: i32,
}

impl Format {
    pub fn from_desc(desc: ChannelDesc) -> Result<Format> {
        let row = TEXELS.iter().find(|row| (row.1, row.2) == (desc.kind, desc.bits[0]));
        let formats = row.into_iter().flat_map(|row| [1, 2, 4].map(|channels| Format { texel: row.0, channels }));
        formats.into_iter().find(|format| format.desc().bits == desc.bits).ok_or(Error::InvalidChannelDescriptor)
    }

    pub fn from_driver(code: u32, channels: u32) -> Result<Format> {
        let row = TEXELS.iter().find(|row| row.3 == code && matches!(channels, 1 | 2 | 4));
        row.map(|row| Format { texel: row.0, channels }).ok_or(Error::InvalidValue)
    }

    pub fn desc(self) -> ChannelDesc {
        let (_, kind, bits, _) = self.row();
        ChannelDesc { bits: [0, 1, 2, 3].map(|channel| if channel < self.channels { bits } else { 0 }), kind }
    }

    pub fn driver_code(self) -> u32 {
        self.row().3
    }

    pub fn bytes(self) -> u64 {
        self.row().2 as u64 / 8 * u64::from(self.channels)
    }

    pub fn is_float(self) -> bool {
        matches!(self.texel, TexelType::F16 | TexelType::F32)
    }

    /// Whether it can be read as a fraction of its range.
    pub fn is_narrow_integer(self) -> bool {
        !self.is_float() && self.row().2 < 32
    }

    fn row(self) -> (TexelType, i32, i32, u32) {
        TEXELS.into_iter().find(|row| row.0 == self.texel).expect("every format comes from the table")
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub address: u64,
    pub format: Format,
    /// In texels, with 0 for a side that it lacks. The third counts layers or faces if it has those.
    pub extent: Extent,
    pub flags: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    Mipmapped {
        levels: u32,
    },
    /// A view of one level of the mipmapped array with that handle.
    Level {
        of: u32,
    },
}

pub(crate) fn create(context: &Context, format: Format, extent: Extent, flags: u32, kind: Kind) -> Result<Handle> {
    let mut array = Array { address: 0, format, extent, flags, kind };
    require(array.is_possible(), Error::InvalidValue)?;
    if let Kind::Mipmapped { levels } = kind {
        let longest = array.image().size.into_iter().max().unwrap_or(1);
        array.kind = Kind::Mipmapped { levels: levels.clamp(1, longest.ilog2() + 1) };
    }
    array.address = context.enter(|state| Ok(state.device.allocate(array.image().bytes())?))?;
    Ok(ARRAYS.insert(context.id, array))
}

pub(crate) fn destroy(handle: Handle) -> Result<()> {
    let (owner, array) = ARRAYS.entry(handle)?;
    require(!matches!(array.kind, Kind::Level { .. }), Error::InvalidValue)?;
    context::find(owner)?.enter(|state| Ok(state.device.free(array.address)?))?;
    ARRAYS.remove_where(|level| level.kind == Kind::Level { of: handle.id() });
    ARRAYS.remove(handle).map(drop)
}

pub(crate) fn level(handle: Handle, level: u32) -> Result<Handle> {
    let (owner, array) = ARRAYS.entry(handle)?;
    require(matches!(array.kind, Kind::Mipmapped { levels } if level < levels), Error::InvalidValue)?;
    let image = array.image().level(level);
    let [width, height, depth] = image.size.map(u64::from);
    let extent = [width, height, if array.has_slices() { array.extent[2] } else { depth }];
    Ok(ARRAYS.insert(owner, Array { address: image.address, extent, kind: Kind::Level { of: handle.id() }, ..array }))
}

/// A box within an array, as one end of a copy. Across, `position` and `extent` count bytes.
pub(crate) fn side(handle: Handle, position: Extent, extent: Extent) -> Result<Side> {
    let (owner, array) = ARRAYS.entry(handle)?;
    let whole = array.bytes();
    require((0..3).all(|axis| position[axis].saturating_add(extent[axis]) <= whole[axis]), Error::InvalidValue)?;
    let start = Place::Device(context::find(owner)?, array.address);
    Ok(Side { start, pitch: whole[0], rows_per_slice: whole[1] }.moved_to(position[0], position[1], position[2]))
}

/// Bytes of an array that start in row `y` and run on through the following rows.
pub(crate) fn run(handle: Handle, x: u64, y: u64, bytes: u64) -> Result<Place> {
    let [width, height, _] = ARRAYS.get(handle)?.bytes();
    require(x < width && y < height && bytes <= (height - y) * width - x, Error::InvalidValue)?;
    Ok(side(handle, [x, y, 0], [0; 3])?.start)
}

impl Array {
    pub fn image(&self) -> Image {
        let [width, height, depth] = self.extent.map(|side| side as u32);
        let size = [width, height, if self.has_slices() { 0 } else { depth }];
        let mut image = Image::array(self.address, self.format.texel, self.format.channels, size);
        image.cube = self.flags & CUBEMAP != 0;
        if self.flags & LAYERED != 0 {
            image.layers = if image.cube { depth / 6 } else { depth };
        }
        if let Kind::Mipmapped { levels } = self.kind {
            image.levels = levels;
        }
        image
    }

    fn has_slices(&self) -> bool {
        self.flags & (LAYERED | CUBEMAP) != 0
    }

    fn bytes(&self) -> Extent {
        [self.extent[0] * self.format.bytes(), self.extent[1].max(1), self.extent[2].max(1)]
    }

    /// Whether the card has arrays of this shape and size.
    fn is_possible(&self) -> bool {
        let [width, height, depth] = self.extent;
        let square = width == height && depth % 6 == 0;
        let fits = match (self.flags & !SURFACE, height, depth) {
            (0, 0, 0) => attribute::within(&[(width, 21)]),
            (0, _, 0) => attribute::within(&[(width, 22), (height, 23)]),
            (0, 1.., _) => attribute::within(&[(width, 24), (height, 25), (depth, 26)]),
            (GATHER, 1.., 0) => attribute::within(&[(width, 45), (height, 46)]),
            (LAYERED, _, 1..) => attribute::within(&[(width, 27), (height, 28), (depth, 29)]),
            (CUBEMAP, _, 6) => square && attribute::within(&[(width, 52)]),
            (flags, _, 1..) if flags == CUBEMAP | LAYERED => square && attribute::within(&[(width, 53), (depth, 54)]),
            _ => false,
        };
        fits && width > 0 && (self.flags & SURFACE == 0 || attribute::has_surfaces())
    }
}
