//! Roughly which texels an access asks for, which is all that an estimate needs.

use super::{Image, Lanes, Textures, each};
use warplift_translator::ir::{TextureKind, TextureOp, Value};
use warplift_translator::state::Row;

/// Each lane's nearest texel in the largest level.
pub(crate) struct Footprint {
    pub image: Image,
    /// The column, the row, and the slice or the layer.
    pub texels: Lanes<[u32; 3]>,
}

impl Textures {
    /// In the image that one lane names. `None` if nothing is bound, or the access touches no texel.
    pub fn footprint<'a>(&self, op: &TextureOp, lane: usize, row: impl Fn(Value) -> &'a Row) -> Option<Footprint> {
        use TextureKind::*;
        let slot = usize::from(op.slot) + op.slot_offset.map_or(0, |offset| row(offset).0[lane] as usize);
        let (image, normalized) = match op.kind {
            Size { .. } | SurfaceSize | SurfaceAddress(..) => return None,
            Sample(_) | Gather { .. } | Fetch { .. } => {
                let texture = self.textures.get(slot)?.as_ref()?;
                (texture.levels[0].image, texture.sampler.normalized)
            }
            _ => (self.surfaces.get(slot)?.as_ref()?.image, false),
        };
        let along = |axis: usize, lane: usize| {
            let (side, word) = (image.sides()[axis], op.coordinates[axis].map_or(0, |it| row(it).0[lane]));
            let index = match op.kind {
                Sample(_) | Gather { .. } if normalized => (f32::from_bits(word).rem_euclid(1.0) * side as f32) as u32,
                Sample(_) | Gather { .. } => f32::from_bits(word) as u32,
                SurfaceLoad(..) | SurfaceStore(..) | SurfaceReduce(..) if axis == 0 => word / image.texel_bytes(),
                _ => word,
            };
            index.min(side - 1)
        };
        let slice = |lane: usize| op.layer.map_or_else(|| along(2, lane), |layer| row(layer).0[lane]);
        Some(Footprint { image, texels: each!(|lane| [along(0, lane), along(1, lane), slice(lane)]) })
    }
}
