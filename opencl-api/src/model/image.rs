//! The shape of an image. Texels lie in plain row order, and the layers of an array take the axis after its last.

use warplift_toolchain::opencl::ImageDescriptor;

use super::format::Format;
use super::platform::{IMAGE_3D_SIDE, IMAGE_BUFFER_TEXELS, IMAGE_LAYERS, IMAGE_SIDE};
use super::transfer::{Place, Region};
use crate::error::Result;

constants! {
    pub(crate) enum ImageType: "a type of image" { Plane = 0x10f1, Volume, PlaneArray, Line, LineArray, LineBuffer }
}

impl ImageType {
    /// The most texels or layers along each axis.
    pub fn limits(self) -> [u64; 3] {
        match self {
            Self::Line => [IMAGE_SIDE, 1, 1],
            Self::LineBuffer => [IMAGE_BUFFER_TEXELS, 1, 1],
            Self::LineArray => [IMAGE_SIDE, IMAGE_LAYERS, 1],
            Self::Plane => [IMAGE_SIDE, IMAGE_SIDE, 1],
            Self::PlaneArray => [IMAGE_SIDE, IMAGE_SIDE, IMAGE_LAYERS],
            Self::Volume => [IMAGE_3D_SIDE; 3],
        }
    }

    /// Whether programs give it a slice pitch.
    pub fn has_slices(self) -> bool {
        matches!(self, Self::LineArray | Self::PlaneArray | Self::Volume)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub kind: ImageType,
    pub format: Format,
    pub size: [u64; 3],
}

/// A host's pitches as programs give them, where 0 means no gaps.
#[derive(Clone, Copy)]
pub(crate) struct Pitches {
    pub row: u64,
    pub slice: u64,
}

impl Pitches {
    pub fn new(row: usize, slice: usize) -> Pitches {
        Pitches { row: row as u64, slice: slice as u64 }
    }
}

impl Shape {
    /// The bytes of so many texels.
    pub fn region(&self, [width, rows, slices]: [u64; 3]) -> Region {
        Region { bytes: width * self.format.texel_bytes(), rows, slices }
    }

    pub fn whole(&self) -> Region {
        self.region(self.size)
    }

    /// Checks that a box of texels is inside, and gives its origin in bytes, rows and slices.
    pub fn locate(&self, origin: [u64; 3], texels: [u64; 3]) -> Result<[u64; 3]> {
        let size = self.size;
        require!(!texels.contains(&0), INVALID_VALUE, "the region {texels:?} is empty");
        let fits = (0..3).all(|axis| origin[axis].saturating_add(texels[axis]) <= size[axis]);
        require!(fits, INVALID_VALUE, "the region {texels:?} at {origin:?} is outside an image of {size:?}");
        Ok([origin[0] * self.format.texel_bytes(), origin[1], origin[2]])
    }

    /// Fills in and checks the pitches of a box on the host.
    pub fn host_pitches(&self, given: Pitches, region: Region) -> Result<Pitches> {
        let row = if given.row == 0 { region.bytes } else { given.row };
        require!(
            row >= region.bytes,
            INVALID_VALUE,
            "a row pitch of {row} is less than a row's {} bytes",
            region.bytes
        );
        let least = if self.kind == ImageType::LineArray { row } else { row.saturating_mul(region.rows) };
        let slice = if given.slice == 0 || !self.kind.has_slices() { least } else { given.slice };
        require!(slice >= least, INVALID_VALUE, "a slice pitch of {slice} is less than a slice's {least} bytes");
        Ok(Pitches { row, slice })
    }

    /// The place on the host that has these pitches.
    pub fn host_place(&self, start: u64, pitches: Pitches) -> Place {
        let row_pitch = if self.kind == ImageType::LineArray { pitches.slice } else { pitches.row };
        Place { start, row_pitch, slice_pitch: pitches.slice }
    }

    /// What kernels read to find the texels at `address`.
    pub fn descriptor(&self, address: u64) -> [u8; 64] {
        let (place, format) = (Place::packed(address, self.whole()), self.format.raw());
        let descriptor = ImageDescriptor {
            address,
            size: self.size.map(|side| side as u32),
            row_pitch: place.row_pitch as u32,
            slice_pitch: place.slice_pitch as u32,
            order: format.order,
            data_type: format.data_type,
        };
        descriptor.to_bytes().expect("every `Format` is supported")
    }
}
