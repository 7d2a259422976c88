//! Texture and surface objects, which are references that a kernel takes as values and that never change.

use super::array::{self, ARRAYS, Format};
use super::context::State;
use super::texture::{Reference, Sampling, Source};
use crate::abi::Handle;
use crate::error::{Error, Result, require};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Texture,
    Surface,
}

/// The structures that the program described an object with, which it can ask for again.
pub(crate) struct Origin {
    pub resource: Vec<u8>,
    pub sampling: Vec<u8>,
}

impl State {
    pub fn create_texture_object(&mut self, source: Source, format: Format, sampling: Sampling) -> Result<u64> {
        require(source.offset() == 0, Error::InvalidValue)?;
        let reference = Reference { source: Some(source), format, sampling, host: None };
        let (image, format) = reference.image().ok_or(Error::InvalidValue)?;
        Ok(self.device.create_texture_object(image, reference.sampler(format))?)
    }

    pub fn create_surface_object(&mut self, array: Handle) -> Result<u64> {
        let array = ARRAYS.get(array)?;
        require(array.flags & array::SURFACE != 0, Error::InvalidValue)?;
        Ok(self.device.create_surface_object(array.image())?)
    }

    /// Zero is no object, and can always be destroyed.
    pub fn destroy_object(&mut self, kind: Kind, object: u64) -> Result<()> {
        match self.objects.remove(&(kind, object)).map(|_| kind) {
            Some(Kind::Texture) => Ok(self.device.destroy_texture_object(object)?),
            Some(Kind::Surface) => Ok(self.device.destroy_surface_object(object)?),
            None => require(object == 0, Error::InvalidValue),
        }
    }
}
