//! Binding images to a module's texture and surface references.

use super::Device;
use crate::module::BANK_BYTES;
use crate::texture::descriptor;
use crate::{Error, Image, LoadedModule, Result, Sampler};

impl Device {
    /// Makes later launches read `image` through a texture reference, named by its symbol or demangled name.
    pub fn bind_texture(&mut self, module: &LoadedModule, name: &str, image: Image, sampler: Sampler) -> Result<()> {
        let symbol = self.texture_symbol(module, name)?;
        self.admit_image(name, &image)?;
        self.state_of(module)?.bindings.textures.insert(symbol.into(), (image, sampler));
        self.describe(module, symbol, &descriptor::of_texture(&image, &sampler))
    }

    /// Undoes [`Device::bind_texture`]. A texture that isn't bound reads as zero.
    pub fn unbind_texture(&mut self, module: &LoadedModule, name: &str) -> Result<()> {
        let symbol = self.texture_symbol(module, name)?;
        self.state_of(module)?.bindings.textures.remove(symbol);
        self.describe(module, symbol, &[0; 12])
    }

    /// Makes later launches read and write `image` through a surface reference.
    pub fn bind_surface(&mut self, module: &LoadedModule, name: &str, image: Image) -> Result<()> {
        self.state_of(module)?;
        let index = module.module().find_surface(name).map_err(|error| Error::Name(error.to_string()))?;
        self.admit_surface(name, &image)?;
        let symbol = &module.module().surfaces[index];
        self.state_of(module)?.bindings.surfaces.insert(symbol.clone(), image);
        self.describe(module, symbol, &descriptor::of_surface(&image))
    }

    /// Undoes [`Device::bind_surface`].
    pub fn unbind_surface(&mut self, module: &LoadedModule, name: &str) -> Result<()> {
        self.state_of(module)?;
        let index = module.module().find_surface(name).map_err(|error| Error::Name(error.to_string()))?;
        self.state_of(module)?.bindings.surfaces.remove(&module.module().surfaces[index]);
        Ok(())
    }

    fn texture_symbol<'a>(&mut self, module: &'a LoadedModule, name: &str) -> Result<&'a str> {
        self.state_of(module)?;
        let index = module.module().find_texture(name).map_err(|error| Error::Name(error.to_string()))?;
        Ok(&module.module().textures[index])
    }

    pub(super) fn admit_surface(&self, name: &str, image: &Image) -> Result<()> {
        self.admit_image(name, image)?;
        if !(image.address | image.row_pitch()).is_multiple_of(image.texel_bytes().into()) {
            return Err(Error::Invalid(format!("can't bind `{name}`: a surface's texels must be aligned")));
        }
        // The init check doesn't see what kernels write to a surface.
        self.memory.mark_written(image.address, image.bytes());
        Ok(())
    }

    pub(super) fn admit_image(&self, name: &str, image: &Image) -> Result<()> {
        image.validate(name)?;
        // Programs often bind plain memory with no size, which means as much as there is.
        let (address, bytes) = (image.address, if image.plain { 0 } else { image.bytes() });
        match self.memory.locate(address, bytes) {
            None if image.bytes() != 0 => Err(Error::Address(format!(
                "can't bind `{name}`: its {} bytes at {address:#x} are not in device memory",
                image.bytes()
            ))),
            _ => Ok(()),
        }
    }

    /// Writes `words` wherever a module's kernels expect a reference's descriptor.
    fn describe(&mut self, module: &LoadedModule, symbol: &str, words: &[u32]) -> Result<()> {
        let Some(&(_, bank)) = module.0.banks.iter().find(|(number, _)| *number == descriptor::BANK) else {
            return Ok(());
        };
        let descriptors = module.module().kernels.iter().flat_map(|kernel| &kernel.descriptors);
        for descriptor in descriptors.filter(|descriptor| descriptor.name == symbol) {
            let room = (descriptor.words as usize).min((BANK_BYTES - usize::from(descriptor.offset)) / 4);
            self.write(bank + u64::from(descriptor.offset), bytemuck::cast_slice(&words[..room.min(words.len())]))?;
        }
        Ok(())
    }
}
