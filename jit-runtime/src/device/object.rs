//! Texture and surface objects, which Kepler's kernels take as values.

use super::Device;
use crate::memory::{Purpose, Tag};
use crate::texture::{SurfaceObject, surface_descriptor};
use crate::{Error, Image, Result, Sampler};

impl Device {
    /// Gives the value by which kernels read `image` through `sampler`.
    #[doc(hidden)]
    pub fn create_texture_object(&mut self, image: Image, sampler: Sampler) -> Result<u64> {
        self.admit_objects()?;
        self.admit_image("a texture object", &image)?;
        Ok(self.objects.textures.insert((image, sampler))?.into())
    }

    /// Undoes [`Device::create_texture_object`].
    #[doc(hidden)]
    pub fn destroy_texture_object(&mut self, object: u64) -> Result<()> {
        let removed = object.try_into().ok().and_then(|handle| self.objects.textures.remove(handle));
        removed.map(drop).ok_or_else(|| Error::Invalid(format!("{object:#x} is not a texture object")))
    }

    /// Gives the value by which kernels read and write `image`, which is the address of its descriptor.
    #[doc(hidden)]
    pub fn create_surface_object(&mut self, image: Image) -> Result<u64> {
        self.admit_objects()?;
        self.admit_surface("a surface object", &image)?;
        let tag = Tag { purpose: Purpose::ConstantBank, name: Some("a surface object".into()) };
        let descriptor = self.memory.allocate(size_of::<[u32; 8]>() as u64, tag)?;
        let handle = self.objects.surfaces.insert(SurfaceObject { image, descriptor })?;
        self.write(descriptor, bytemuck::cast_slice(&surface_descriptor(handle, Some(&image))))?;
        Ok(descriptor)
    }

    /// Undoes [`Device::create_surface_object`].
    #[doc(hidden)]
    pub fn destroy_surface_object(&mut self, object: u64) -> Result<()> {
        let found = self.objects.surfaces.iter().find(|(_, surface)| surface.descriptor == object);
        let (handle, _) = found.ok_or_else(|| Error::Invalid(format!("{object:#x} is not a surface object")))?;
        self.objects.surfaces.remove(handle);
        self.memory.free(object).map(drop)
    }

    /// Whether any texture or surface object is live.
    #[doc(hidden)]
    pub fn has_objects(&self) -> bool {
        self.objects.textures.iter().next().is_some() || self.objects.surfaces.iter().next().is_some()
    }

    fn admit_objects(&self) -> Result<()> {
        let refusal = || format!("the {} has no texture or surface objects; gtx680 would do", self.profile.name);
        self.profile.abi().bindless.then_some(()).ok_or_else(|| Error::Invalid(refusal()))
    }
}
