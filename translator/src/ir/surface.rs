//! The descriptors through which Kepler code addresses surfaces.
//!
//! The code turns coordinates into an address in a tiled layout, and our surfaces lie row by row. So a descriptor
//! gives a layout that holds no memory and is easy to undo: one tile of 64 bytes by 8 rows to a block, with powers of
//! two of them across and down. SULDGA and SUSTGA get the coordinates back from it, and the surface from the format.

/// The format word holds the surface's handle in so many bits, then log2 of the tiles across, then of those down.
pub(crate) const HANDLE_BITS: u32 = 20;
/// The bits of each of those logarithms.
pub(crate) const LOG_BITS: u32 = 5;
/// Log2 of a tile's bytes across.
pub(crate) const TILE_WIDTH: u32 = 6;
/// Log2 of a tile's rows.
pub(crate) const TILE_HEIGHT: u32 = 3;
/// Where the layout starts, in units of 256 bytes. Nothing is there, so any other use of its addresses faults.
pub(crate) const ORIGIN: u32 = 1 << 31;
/// In a limit for SUCLAMP: the coordinate isn't tiled.
pub(crate) const LINEAR_BIT: u32 = 21;
/// In a limit for SUCLAMP: where log2 of a tile's side starts.
pub(crate) const TILE_POSITION: u32 = 22;
/// In the pitch: IMADSP.SD is to take the low half of each source.
const LOW_HALVES: u32 = 0x88 << 24;

/// What a descriptor says of a surface.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceLayout {
    /// What its accesses have as [`super::TextureOp::slot_offset`].
    pub handle: u32,
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [u32; 3],
    /// Whether the slices are layers, and not depth.
    pub layered: bool,
}

impl SurfaceLayout {
    /// The address, the format, and for each axis its limit and then its stride, as NVIDIA's code reads them.
    pub fn descriptor(&self) -> [u32; 8] {
        let [width, height, slices] = self.extent.map(|side| side.max(1));
        let across = width.div_ceil(1 << TILE_WIDTH).next_power_of_two();
        let down = height.div_ceil(1 << TILE_HEIGHT).next_power_of_two();
        let format = self.handle | (across.ilog2() | down.ilog2() << LOG_BITS) << HANDLE_BITS;
        let x_limit = (width - 1) | TILE_WIDTH << TILE_POSITION;
        let y_limit = (height - 1) | TILE_HEIGHT << TILE_POSITION;
        let z_limit = (slices - 1) | u32::from(self.layered) << LINEAR_BIT;
        // A tile takes two units of 256 bytes.
        let layer_stride = 2 * across * down;
        [ORIGIN, format, x_limit, LOW_HALVES | across, y_limit, layer_stride, z_limit, down]
    }
}
