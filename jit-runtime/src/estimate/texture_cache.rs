//! A multiprocessor's texture cache, as a table of sectors.

use super::card::{SECTOR, TEXTURE_CACHE_BYTES};
use crate::lanes::each_lane;
use crate::texture::Footprint;

const SECTORS: usize = (TEXTURE_CACHE_BYTES / SECTOR) as usize;
/// A warp's fetch is scattered if it is from this many tiles.
const SCATTERED: usize = 16;

/// What a warp's fetch asks of the next level.
pub(super) struct Misses {
    pub sectors: u64,
    /// Whether they lie so far apart that no neighbour is likely to want the same ones.
    pub are_scattered: bool,
}

pub(super) struct TextureCache([u64; SECTORS]);

impl TextureCache {
    pub fn new() -> TextureCache {
        TextureCache([u64::MAX; SECTORS])
    }

    pub fn fetch(&mut self, footprint: &Footprint, lanes: u32) -> Misses {
        let image = &footprint.image;
        // Every block on a multiprocessor keeps a small table there for the others.
        if image.bytes() <= TEXTURE_CACHE_BYTES {
            return Misses { sectors: 0, are_scattered: false };
        }
        // An array's sectors are two rows high, and its tiles eight.
        let is_tiled = image.size[1] != 0 && image.pitch.is_none();
        let (sector, tile) = if is_tiled { ([16, 2], [64, 8]) } else { ([32, 1], [128, 1]) };
        let name = |lane: usize, [bytes, rows]: [u64; 2]| {
            let [x, y, z] = footprint.texels[lane].map(u64::from);
            ((x * u64::from(image.texel_bytes()) / bytes) | (y / rows) << 28 | z << 44)
                .wrapping_add(image.address << 24)
        };
        let mut misses = |&lane: &usize| {
            let name = name(lane, sector);
            let place = (name.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize % SECTORS;
            std::mem::replace(&mut self.0[place], name) != name
        };
        let mut tiles: Vec<u64> = each_lane(lanes).filter(&mut misses).map(|lane| name(lane, tile)).collect();
        let sectors = tiles.len() as u64;
        tiles.sort_unstable();
        tiles.dedup();
        Misses { sectors, are_scattered: tiles.len() >= SCATTERED }
    }
}
