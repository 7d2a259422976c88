//! Textures and surfaces.
//!
//! A texture access has two runs of source registers. The first holds a word with the layer and the indirect slot,
//! if either is used, and then the coordinates. The second holds the level and the offsets, as far as they are used.
//! On Kepler the same words, after any handle, fill four registers of the first run and then the second.

use super::Lifter;
use crate::ir::{self, Bounds, Detail, Func, Relation, Sign, TextureKind, TextureOp, Value};
use crate::lift::Lifted;
use warplift_decoder::specs::fermi::{Op, field::*};

/// Where the indirect slot starts in the first source.
const SLOT_POSITION: u32 = 23;
/// The bits of a handle that number the texture. The rest number its sampler.
const HANDLE_MASK: u32 = 0xf_ffff;
/// The most registers in a run.
const RUN_LENGTH: u32 = 4;

#[derive(Clone, Copy)]
enum Run {
    First,
    Second,
}

/// How many registers of each run have been read.
type Taken = [u32; 2];

/// What comes before the coordinates.
struct Subject {
    slot: u8,
    slot_offset: Option<Value>,
    layer: Option<Value>,
    /// Kepler's TXD has its offsets here.
    offsets: Option<Value>,
}

impl Lifter<'_> {
    pub(super) fn texture(&mut self, op: Op) -> Lifted {
        if matches!(op, Op::Tex | Op::Tld4) && self.has(DEPTH_COMPARE) {
            return Err("depth comparison is for graphics only");
        }
        let taken = &mut Taken::default();
        let Subject { slot, slot_offset, layer, offsets } = self.subject(op, taken);
        let axes = (self.get(GEOMETRY) + 1).min(3);
        let coordinates = [0, 1, 2].map(|axis| (axis < axes).then(|| self.next(Run::First, taken)));
        let kind = match op {
            Op::Tld if self.has(TLD_MULTISAMPLE) => return Err("multisampling is for graphics only"),
            Op::Tld => TextureKind::Fetch { level: self.has(TLD_LEVEL).then(|| self.next(Run::Second, taken)) },
            Op::Tld4 => TextureKind::Gather { component: self.get(GATHER_COMPONENT) as u8 },
            Op::Txd => TextureKind::Sample(self.gradients(axes, taken)?),
            // A kernel has no implicit level, so a bias counts from zero.
            _ if self.get(LEVEL_MODE) >= 2 => TextureKind::Sample(Detail::Level(self.next(Run::Second, taken))),
            _ if self.has(WHOLE_QUADS) && !self.has(LEVEL_MODE) => {
                TextureKind::Sample(self.quad_gradients(coordinates))
            }
            _ => TextureKind::Sample(Detail::Base),
        };
        let offsets = offsets.or_else(|| self.texel_offsets(op, taken));
        self.fetch(TextureOp { slot, slot_offset, kind, coordinates, layer, offsets });
        Ok(())
    }

    pub(super) fn txq(&mut self) -> Lifted {
        if self.has(TEXTURE_QUERY) {
            return Err("TXQ is only supported for a texture's dimensions");
        }
        let taken = &mut Taken::default();
        let Subject { slot, slot_offset, .. } = self.subject(Op::Txq, taken);
        let kind = TextureKind::Size { level: Some(self.next(Run::First, taken)) };
        self.fetch(TextureOp { slot_offset, ..TextureOp::new(slot, kind, &[]) });
        Ok(())
    }

    fn next(&mut self, run: Run, taken: &mut Taken) -> Value {
        let run = if self.abi().bindless { usize::from(taken[0] == RUN_LENGTH) } else { run as usize };
        taken[run] += 1;
        self.register(self.get([SRC_A, SRC_B][run]) + taken[run] - 1)
    }

    fn subject(&mut self, op: Op, taken: &mut Taken) -> Subject {
        if self.abi().bindless {
            return self.subject_by_handle(op, taken);
        }
        let (layered, indirect) = (self.has(LAYERED), self.has(TEXTURE_INDIRECT));
        let word = (layered || indirect).then(|| self.next(Run::First, taken));
        let layer = word.filter(|_| layered).map(|word| self.extract(word, 0, 16, Sign::Unsigned));
        let slot_offset =
            word.filter(|_| indirect).map(|word| self.with(Func::Shr(Sign::Unsigned), word, SLOT_POSITION));
        Subject { slot: self.get(TEXTURE) as u8, slot_offset, layer, offsets: None }
    }

    fn subject_by_handle(&mut self, op: Op, taken: &mut Taken) -> Subject {
        let handle = match self.has(TEXTURE_INDIRECT) {
            true => self.next(Run::First, taken),
            false => self.constant_word(0, 4 * self.get(HANDLE_WORD)),
        };
        let slot_offset = Some(self.with(Func::And, handle, HANDLE_MASK));
        let (layered, offset) = (self.has(LAYERED), op == Op::Txd && self.has(TEXEL_OFFSETS));
        let word = (layered || offset).then(|| self.next(Run::First, taken));
        let layer = word.filter(|_| layered).map(|word| self.extract(word, 0, 16, Sign::Unsigned));
        let offsets = word.filter(|_| offset).map(|word| self.extract(word, 16, 12, Sign::Unsigned));
        Subject { slot: 0, slot_offset, layer, offsets }
    }

    /// The sources give both derivatives of one coordinate, then both of the next.
    fn gradients(&mut self, axes: u32, taken: &mut Taken) -> Lifted<Detail> {
        let along_s = [(); 2].map(|()| self.next(Run::Second, taken));
        let along_t = match axes {
            1 => along_s,
            2 => [(); 2].map(|()| self.next(Run::Second, taken)),
            _ => return Err("TXD has at most two axes"),
        };
        Ok(Detail::Gradients([0, 1].map(|screen| [along_s[screen], along_t[screen], along_s[screen]])))
    }

    /// TXD has its offsets after the coordinates, and TLD4 has a byte for each axis where the others have a nibble.
    fn texel_offsets(&mut self, op: Op, taken: &mut Taken) -> Option<Value> {
        let run = if op == Op::Txd { Run::First } else { Run::Second };
        let word = self.has(TEXEL_OFFSETS).then(|| self.next(run, taken))?;
        if op != Op::Tld4 {
            return Some(word);
        }
        let y = self.with(Func::Shr(Sign::Unsigned), word, 8);
        let both = self.insert(y, 4, 4, word);
        Some(self.with(Func::And, both, 0xff))
    }

    /// The chosen components go to consecutive registers.
    fn fetch(&mut self, texture: TextureOp) {
        let (texel, chosen) = (self.push(ir::Op::Texture(Box::new(texture))), self.get(COMPONENTS));
        for (component, register) in (0..4).filter(|component| chosen >> component & 1 == 1).zip(self.get(DST)..) {
            let word = self.part(texel, component);
            self.write_register(register, word);
        }
    }

    pub(super) fn suld(&mut self) {
        let loaded = self.surface(TextureKind::SurfaceLoad(self.width(), self.bounds()));
        self.write_words(self.get(DST), loaded, self.width().words());
    }

    pub(super) fn sust(&mut self) {
        let chosen = self.get(SURFACE_COMPONENTS);
        let kind = if chosen == 0 {
            TextureKind::SurfaceStore(self.width(), self.bounds(), self.store_data())
        } else {
            let texel = [0, 1, 2, 3].map(|bit| match chosen >> bit & 1 {
                0 => self.word(0),
                _ => self.register(self.get(DST) + (chosen & ((1 << bit) - 1)).count_ones()),
            });
            TextureKind::SurfaceStoreFormatted(self.bounds(), texel)
        };
        self.surface(kind);
    }

    /// Its x counts words.
    pub(super) fn sured(&mut self) {
        let operand = self.register(self.get(DST));
        let mut access =
            self.surface_access(TextureKind::SurfaceReduce(self.reduction(Sign::Unsigned), self.bounds(), operand));
        access.coordinates[0] = access.coordinates[0].map(|x| self.with(Func::Shl, x, 2));
        self.push(ir::Op::Texture(Box::new(access)));
    }

    pub(super) fn sulea(&mut self) {
        let found = self.surface(TextureKind::SurfaceAddress(self.width(), self.bounds()));
        self.write_words(self.get(DST), found, 2);
        let outside = self.part(found, 2);
        let outside = self.with(Func::Compare(Relation::NE, Sign::Unsigned), outside, 0);
        self.write_predicate(SULEA_PRED, outside);
    }

    pub(super) fn suq(&mut self) -> Lifted {
        const DIMENSIONS: u32 = 3;
        if self.get(SURFACE_QUERY) != DIMENSIONS {
            return Err("SUQ is only supported for a surface's dimensions");
        }
        let access = TextureOp { coordinates: [None; 3], ..self.surface_access(TextureKind::SurfaceSize) };
        let size = self.push(ir::Op::Texture(Box::new(access)));
        self.write_words(self.get(DST), size, 3);
        Ok(())
    }

    fn bounds(&self) -> Bounds {
        [Bounds::Zero, Bounds::Clamp, Bounds::Trap][self.get(SURFACE_BOUNDS) as usize]
    }

    fn surface(&mut self, kind: TextureKind) -> Value {
        let access = self.surface_access(kind);
        self.push(ir::Op::Texture(Box::new(access)))
    }

    fn surface_access(&mut self, kind: TextureKind) -> TextureOp {
        let (sources, geometry) = (self.registers::<3>(self.get(SRC_A)), self.get(SURFACE_GEOMETRY) as usize);
        let mut access = TextureOp::new(0, kind, &sources[..(geometry + 1).min(3)]);
        // NVIDIA's assembler uses the last geometry for both layers and depth.
        access.layer = (geometry == 3).then_some(sources[2]);
        if self.has(SURFACE_IS_IMMEDIATE) {
            access.slot = self.get(SURFACE) as u8;
        } else {
            access.slot_offset = Some(self.register(self.get(SRC_B)));
        }
        access
    }
}
