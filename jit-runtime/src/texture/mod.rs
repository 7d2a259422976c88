//! Textures and surfaces: what is bound to a kernel's slots, and the accesses that it makes.

mod coordinates;
pub(crate) mod descriptor;
mod footprint;
mod handle;
mod image;
mod mipmap;
#[cfg(target_arch = "x86_64")]
mod quick;
mod sample;
mod srgb;
mod surface;
mod texels;
mod view;

pub(crate) use footprint::Footprint;
pub(crate) use handle::{Objects, SurfaceObject, surface_descriptor};
pub use image::{AddressMode, Filter, Image, ReadMode, Sampler, TexelType};

use crate::FaultKind;
use crate::memory::Memory;
use mipmap::Texture;
use sample::{Place, Read};
use std::collections::HashMap;
use view::View;
use warplift_loader::{Kernel, Slot};
use warplift_translator::ir::{Detail, LANES, TextureKind, TextureOp, Value};
use warplift_translator::state::Row;

const BANK_WORDS: u32 = 1 << 14;

type Lanes<T> = [T; LANES];

/// An array with an expression's value for each lane. Unlike `array::from_fn` it is always inlined, and so takes
/// on its caller's processor features.
macro_rules! each {
    (|$lane:ident| $value:expr) => {{
        let mut values = [Default::default(); warplift_translator::ir::LANES];
        for ($lane, value) in values.iter_mut().enumerate() {
            *value = $value;
        }
        values
    }};
}
use each;

/// An access that faults.
#[derive(Debug)]
pub(crate) struct Stray {
    pub lane: usize,
    pub kind: FaultKind,
    pub message: String,
}

/// What is bound to a module's references, by symbol.
#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub textures: HashMap<String, (Image, Sampler)>,
    pub surfaces: HashMap<String, Image>,
}

/// What is in each of a kernel's slots. It points into device memory, so it lasts for one launch.
#[derive(Debug, Default)]
pub(crate) struct Textures {
    textures: Vec<Option<Texture>>,
    surfaces: Vec<Option<View>>,
    /// Whether those are indexed by handle, and not by slot.
    bindless: bool,
}

impl Textures {
    pub fn new(memory: &Memory, bindings: &Bindings, kernel: &Kernel) -> Textures {
        let textures = by_slot(&kernel.textures, |name| locate_texture(memory, bindings.textures.get(name)?));
        let surfaces = by_slot(&kernel.surfaces, |name| View::new(bindings.surfaces.get(name)?.level(0), memory));
        Textures { textures, surfaces, bindless: false }
    }

    /// For code that names textures and surfaces by handle.
    pub fn by_handle(memory: &Memory, bindings: &Bindings, objects: &Objects, kernel: &Kernel) -> Textures {
        let textures = kernel.textures.iter().map(|slot| locate_texture(memory, bindings.textures.get(&slot.name)?));
        let surfaces =
            kernel.surfaces.iter().map(|slot| View::new(bindings.surfaces.get(&slot.name)?.level(0), memory));
        Textures {
            textures: objects.textures.table(textures, |object| locate_texture(memory, object)),
            surfaces: objects.surfaces.table(surfaces, |object| View::new(object.image.level(0), memory)),
            bindless: true,
        }
    }

    /// What the driver leaves in constant bank 0 for each of a kernel's references, with the word at which it starts.
    pub fn reference_words(&self, kernel: &Kernel) -> impl Iterator<Item = (usize, Vec<u32>)> {
        let textures = kernel.textures.iter().zip(handle::FIRST_REFERENCE..).map(|(slot, handle)| (slot, vec![handle]));
        let surfaces = kernel.surfaces.iter().zip(handle::FIRST_REFERENCE..).map(|(slot, handle)| {
            let view = self.surfaces.get(handle as usize).and_then(Option::as_ref);
            (slot, surface_descriptor(handle, view.map(|view| &view.image)).to_vec())
        });
        let all = textures.chain(surfaces).take_while(|_| self.bindless);
        all.filter(|(slot, _)| slot.slot < BANK_WORDS).map(|(slot, words)| (slot.slot as usize, words))
    }

    /// Makes an access for the lanes in `mask`. What it leaves in the other lanes of `out` means nothing.
    #[inline]
    pub fn execute<'a>(
        &self,
        op: &TextureOp,
        mask: u32,
        row: impl Fn(Value) -> &'a Row,
        out: &mut [Row; 4],
    ) -> Result<(), Stray> {
        let operand = |value| &row(value).0;
        let slot = match op.slot_offset.map(operand) {
            None => usize::from(op.slot),
            // Nearly always, every lane has the same handle.
            Some(handles) if self.bindless && *handles == [handles[0]; LANES] => handles[0] as usize,
            Some(_) => return self.execute_any(op, mask, &operand, out),
        };
        let (read, texture) = match (&op.kind, self.textures.get(slot)) {
            (TextureKind::Sample(Detail::Base), Some(Some(texture))) => (Read::Sample, texture),
            (TextureKind::Fetch { level: None }, Some(Some(texture))) => (Read::Fetch, texture),
            _ => return self.execute_any(op, mask, &operand, out),
        };
        texture.read_base(read, &Place::of(op, operand), out);
        Ok(())
    }

    #[inline(never)]
    fn execute_any<'a>(
        &self,
        op: &TextureOp,
        mask: u32,
        operand: &dyn Fn(Value) -> &'a Lanes<u32>,
        out: &mut [Row; 4],
    ) -> Result<(), Stray> {
        let Some(offsets) = op.slot_offset.map(operand) else {
            return self.execute_in(op.slot.into(), op, mask, operand, out);
        };
        let mut waiting = mask;
        while waiting != 0 {
            let offset = offsets[waiting.trailing_zeros() as usize];
            let alike = lanes_of(waiting).filter(|&lane| offsets[lane] == offset).fold(0, |all, lane| all | 1 << lane);
            let mut rows = Default::default();
            self.execute_in(offset.saturating_add(op.slot.into()) as usize, op, alike, operand, &mut rows)?;
            for (to, from) in out.iter_mut().zip(&rows) {
                lanes_of(alike).for_each(|lane| to.0[lane] = from.0[lane]);
            }
            waiting &= !alike;
        }
        Ok(())
    }

    fn execute_in<'a>(
        &self,
        slot: usize,
        op: &TextureOp,
        mask: u32,
        operand: &dyn Fn(Value) -> &'a Lanes<u32>,
        out: &mut [Row; 4],
    ) -> Result<(), Stray> {
        let place = &Place::of(op, operand);
        let texture = self.textures.get(slot).and_then(Option::as_ref);
        let surface = surface::Access { view: self.surfaces.get(slot).and_then(Option::as_ref), place, mask };
        use TextureKind::*;
        match (op.kind, texture) {
            (SurfaceSize, _) => surface.size(out),
            (SurfaceLoad(width, bounds), _) => surface.load(width, bounds, out)?,
            (SurfaceStore(width, bounds, values), _) => surface.store(width, bounds, values.map(operand))?,
            (SurfaceStoreFormatted(bounds, values), _) => surface.store_formatted(bounds, values.map(operand))?,
            (SurfaceReduce(combine, bounds, value), _) => surface.reduce(combine, bounds, value, operand)?,
            (SurfaceAddress(width, bounds), _) => surface.address(width, bounds, out)?,
            (_, None) => *out = Default::default(),
            (Sample(Detail::Level(level)), Some(texture)) => texture.sample(place, operand(level), out),
            (Sample(Detail::Gradients(gradients)), Some(texture)) => {
                texture.sample(place, &texture.detail(place, gradients.map(|axes| axes.map(operand))), out)
            }
            (Sample(Detail::Base), Some(texture)) => texture.read_base(Read::Sample, place, out),
            (Gather { component }, Some(texture)) => texture.read_base(Read::Gather(component), place, out),
            (Fetch { level: None }, Some(texture)) => texture.read_base(Read::Fetch, place, out),
            (Fetch { level: Some(level) }, Some(texture)) => texture.fetch(place, operand(level), out),
            (Size { level }, Some(texture)) => texture.size(level.map_or(&[0; _], operand), out),
        }
        Ok(())
    }
}

fn locate_texture(memory: &Memory, &(image, sampler): &(Image, Sampler)) -> Option<Texture> {
    let levels = (0..image.levels).map(|level| View::new(image.level(level), memory)).collect::<Option<_>>()?;
    Some(Texture::new(levels, sampler))
}

/// Instructions have eight bits for a slot, so a module's higher ones can't be reached.
fn by_slot<T>(slots: &[Slot], bound: impl Fn(&str) -> Option<T>) -> Vec<Option<T>> {
    let count = slots.iter().map(|slot| slot.slot.min(u8::MAX.into()) + 1).max().unwrap_or(0);
    (0..count).map(|number| bound(&slots.iter().find(|slot| slot.slot == number)?.name)).collect()
}

fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| mask >> lane & 1 != 0)
}
