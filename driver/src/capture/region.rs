//! The memory that a capture holds, with names and types from the way that the launch uses it.

use warplift_jit_runtime::{Device, TexelType};
use warplift_loader::{Param, Storage};

use crate::Request;
use crate::element::Element;
use crate::signature::{self, Parameter};

/// A buffer or a symbol of the launch file.
pub(super) struct Region {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub role: Role,
    /// What the kernel's signature or a texture says that it holds.
    declared: Option<Element>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Buffer,
    Variable,
    Constant,
}

/// One of a launch's arguments.
pub(super) struct Argument {
    pub bytes: Vec<u8>,
    pub declared: Option<Parameter>,
    /// Its value, if it may be a pointer.
    pub address: Option<u64>,
}

impl Region {
    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size
    }

    /// Most data of an unknown type is words, and a failure then shows whole values.
    pub fn element(&self) -> Element {
        let divides = |element: &Element| self.size.is_multiple_of(element.size() as u64);
        self.declared.into_iter().chain([Element::U32]).find(divides).unwrap_or(Element::U8)
    }
}

/// One argument for each parameter or, where the cubin doesn't list them, one for them all.
pub(super) fn arguments(request: &Request) -> Vec<Argument> {
    let (info, packed, pointer_bytes) =
        (request.kernel.info(), request.params, request.kernel.module().pointer_bytes());
    let whole = (!packed.is_empty()).then_some(Param { offset: 0, size: packed.len() as u32 });
    let types = info.params.as_ref().and_then(|_| signature::parameters(info, pointer_bytes)).unwrap_or_default();
    let argument = |(index, param): (usize, &Param)| {
        let places = (param.offset as usize..).take(param.size as usize);
        let bytes: Vec<u8> = places.map(|at| packed.get(at).copied().unwrap_or(0)).collect();
        let declared = types.get(index).cloned();
        let may_point = bytes.len() == pointer_bytes && declared.as_ref().is_none_or(|it| it.scalar().is_none());
        let address = may_point.then(|| bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)));
        Argument { bytes, declared, address }
    };
    info.params.as_deref().unwrap_or(whole.as_slice()).iter().enumerate().map(argument).collect()
}

/// The kernel's own variables, and then every other allocation that it might have a pointer to.
pub(super) fn regions(device: &Device, request: &Request) -> Vec<Region> {
    let module = request.kernel.module();
    let variables = module.symbols().zip(&module.module().variables).filter(|((_, symbol), _)| symbol.size > 0);
    let mut regions: Vec<_> = variables
        .map(|((name, symbol), variable)| {
            let role = if matches!(variable.storage, Storage::Global { .. }) { Role::Variable } else { Role::Constant };
            Region { name: name.to_owned(), address: symbol.address, size: symbol.size, role, declared: None }
        })
        .collect();
    let is_own = |address| module.symbols().any(|(_, symbol)| symbol.address == address);
    let others =
        device.allocations().filter(|it| it.is_buffer || (it.is_variable && it.size > 0 && !is_own(it.address)));
    regions.extend(others.map(|it| Region {
        name: String::new(),
        address: it.address,
        size: it.size,
        role: Role::Buffer,
        declared: None,
    }));
    label(&mut regions, request);
    regions
}

/// Names each buffer after its first use, so that other allocations don't change the name. The hyphen keeps it apart
/// from every symbol.
fn label(regions: &mut [Region], request: &Request) {
    let by_argument = (1..).zip(arguments(request)).filter_map(|(number, argument)| {
        Some((argument.address?, format!("arg-{number}"), argument.declared.and_then(|it| it.pointee())))
    });
    let bound = request.bindings.iter();
    let by_binding =
        bound.map(|it| (it.image.address, format!("texels-{}", it.name), Some(element_of(it.image.texel))));
    for (address, name, element) in by_argument.chain(by_binding) {
        let Some(region) = regions.iter_mut().find(|region| region.holds(address)) else { continue };
        region.declared = region.declared.or(element);
        if region.name.is_empty() {
            region.name = name;
        }
    }
    for (index, region) in regions.iter_mut().filter(|region| region.name.is_empty()).enumerate() {
        region.name = format!("buffer-{index}");
    }
}

fn element_of(texel: TexelType) -> Element {
    match texel {
        TexelType::I8 => Element::I8,
        TexelType::U8 => Element::U8,
        TexelType::I16 => Element::I16,
        TexelType::U16 => Element::U16,
        TexelType::I32 => Element::I32,
        TexelType::U32 => Element::U32,
        TexelType::F16 => Element::F16,
        TexelType::F32 => Element::F32,
    }
}
