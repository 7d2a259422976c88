//! Binding textures and surfaces.

use warplift_jit_runtime::{Device, Image, LoadedModule, Sampler, TexelType};

use super::scope::Scope;
use crate::array::Element;
use crate::case::texture::Binding;
use crate::error::{Blame, Place, Problem};

pub(super) struct Bind {
    place: Place,
    module: LoadedModule,
    reference: String,
    image: Image,
    sampler: Option<Sampler>,
}

impl Bind {
    pub(super) fn new(scope: &Scope<'_>, binding: &Binding) -> Result<Self, Problem> {
        let (module, reference) = match binding.sampler {
            Some(_) => scope.modules.owner("texture", &binding.name, |module| module.textures.iter().collect())?,
            None => scope.modules.owner("surface", &binding.name, |module| module.surfaces.iter().collect())?,
        };
        let image = image(scope, binding)?;
        Ok(Self { place: binding.name.place, module: module.clone(), reference, image, sampler: binding.sampler })
    }

    pub(super) fn apply(&self, device: &mut Device) -> Result<(), Problem> {
        match self.sampler {
            Some(sampler) => device.bind_texture(&self.module, &self.reference, self.image, sampler).at(self.place),
            None => device.bind_surface(&self.module, &self.reference, self.image).at(self.place),
        }
    }
}

/// The type of a channel.
pub(super) fn element(scope: &Scope<'_>, binding: &Binding) -> Result<Element, Problem> {
    let element = binding.element.or(scope.region(&binding.texels.buffer)?.element);
    element.ok_or_else(|| binding.name.place.problem("this needs a `type`"))
}

pub(super) fn image(scope: &Scope<'_>, binding: &Binding) -> Result<Image, Problem> {
    let (place, buffer) = (binding.name.place, &binding.texels.buffer);
    let (region, address) = (scope.region(buffer)?, scope.address(&binding.texels)?);
    let element = element(scope, binding)?;
    let (texel, room) = (texel_type(element).at(place)?, region.bytes - binding.texels.offset);
    let image = if binding.size.is_empty() {
        let most = room / (element.size() as u64 * u64::from(binding.channels));
        Image::plain(address, texel, binding.channels, binding.count.unwrap_or(most.try_into().unwrap_or(u32::MAX)))
    } else {
        let size = std::array::from_fn(|axis| binding.size.get(axis).copied().unwrap_or(0));
        let mut image = Image::array(address, texel, binding.channels, size);
        (image.pitch, image.layers, image.levels, image.cube) =
            (binding.pitch, binding.layers, binding.levels, binding.cube);
        image
    };
    if image.bytes() > room {
        return Err(place.problem(format!(
            "this takes {} bytes, but `{}` has {room} for it",
            image.bytes(),
            buffer.value
        )));
    }
    Ok(image)
}

fn texel_type(element: Element) -> Result<TexelType, String> {
    Ok(match element {
        Element::I8 => TexelType::I8,
        Element::U8 => TexelType::U8,
        Element::I16 => TexelType::I16,
        Element::U16 => TexelType::U16,
        Element::I32 => TexelType::I32,
        Element::U32 => TexelType::U32,
        Element::F16 => TexelType::F16,
        Element::F32 => TexelType::F32,
        Element::I64 | Element::U64 | Element::F64 => {
            return Err(format!("no card has {element} texels; read each as type = \"u32\" with channels = 2"));
        }
    })
}
