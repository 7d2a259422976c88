//! The handles by which Kepler's code names textures and surfaces.
//!
//! Zero names nothing. A kernel's references come next, in the order of its slots, and then the device's objects.

use super::{Image, Sampler};
use crate::{Error, Result};
use warplift_translator::ir::SurfaceLayout;

pub(super) const FIRST_REFERENCE: u32 = 1;
/// A kernel has at most 256 textures and 16 surfaces.
const FIRST_OBJECT: u32 = FIRST_REFERENCE + 256;
/// Handles have 20 bits.
const HANDLES: u32 = 1 << 20;

/// A device's texture and surface objects.
#[derive(Debug, Default)]
pub(crate) struct Objects {
    pub textures: Handles<(Image, Sampler)>,
    pub surfaces: Handles<SurfaceObject>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SurfaceObject {
    pub image: Image,
    /// The device address of its descriptor.
    pub descriptor: u64,
}

/// Objects of one kind. Each takes the lowest free handle.
#[derive(Debug)]
pub(crate) struct Handles<T>(Vec<Option<T>>);

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Handles(Vec::new())
    }
}

impl<T> Handles<T> {
    pub fn insert(&mut self, object: T) -> Result<u32> {
        let index = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        let handle = FIRST_OBJECT + index as u32;
        if handle >= HANDLES {
            return Err(Error::Invalid(format!("a device holds at most {index} objects of a kind")));
        }
        self.0.resize_with(self.0.len().max(index + 1), || None);
        self.0[index] = Some(object);
        Ok(handle)
    }

    pub fn remove(&mut self, handle: u32) -> Option<T> {
        self.0.get_mut(handle.checked_sub(FIRST_OBJECT)? as usize)?.take()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (FIRST_OBJECT..).zip(&self.0).filter_map(|(handle, object)| Some((handle, object.as_ref()?)))
    }

    /// What each handle stands for in one launch, given that for the kernel's references.
    pub(super) fn table<U>(
        &self,
        references: impl Iterator<Item = Option<U>>,
        locate: impl Fn(&T) -> Option<U>,
    ) -> Vec<Option<U>> {
        let mut table = Vec::new();
        let references = (FIRST_REFERENCE..FIRST_OBJECT).zip(references);
        for (handle, found) in references.chain(self.iter().map(|(handle, object)| (handle, locate(object)))) {
            table.resize_with(handle as usize, || None);
            table.push(found);
        }
        table
    }
}

/// The words by which code addresses a surface. Without an image, no access reaches anything.
pub(crate) fn surface_descriptor(handle: u32, image: Option<&Image>) -> [u32; 8] {
    let extent = image.map_or([1; 3], |image| {
        let [_, height, depth] = image.sides();
        [image.row_bytes() as u32, height, depth * image.faces() * image.layers.max(1)]
    });
    SurfaceLayout { handle, extent, layered: image.is_some_and(|image| image.size[2] == 0) }.descriptor()
}
