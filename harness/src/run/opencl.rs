//! What an OpenCL driver would put in memory for a launch: its images' descriptors, and its range.

use warplift_jit_runtime::{Device, Kernel};
use warplift_toolchain::opencl::{ImageDescriptor, LAUNCH_SYMBOL, Range};

use super::memory::Store;
use super::scope::Scope;
use super::texture;
use crate::array::Element;
use crate::case::opencl::Image;
use crate::case::step::Launch;
use crate::error::{Blame, Problem};

/// The `cl_channel_order` of so many channels.
const ORDERS: [(u32, u32); 3] = [(1, 0x10b0), (2, 0x10b2), (4, 0x10b5)];

/// The `cl_channel_type` of an element, as it is or normalised.
#[rustfmt::skip]
const DATA_TYPES: [(Element, bool, u32); 12] = [
    (Element::I8, true, 0x10d0), (Element::I16, true, 0x10d1), (Element::U8, true, 0x10d2), (Element::U16, true, 0x10d3),
    (Element::I8, false, 0x10d7), (Element::I16, false, 0x10d8), (Element::I32, false, 0x10d9),
    (Element::U8, false, 0x10da), (Element::U16, false, 0x10db), (Element::U32, false, 0x10dc),
    (Element::F16, false, 0x10dd), (Element::F32, false, 0x10de),
];

/// Writes an image's descriptor on the device, and gives its address.
pub(super) fn place_image(scope: &Scope<'_>, device: &mut Device, image: &Image) -> Result<u64, Problem> {
    let place = image.binding.name.place;
    let descriptor = describe(scope, image)?.and_then(|descriptor| descriptor.to_bytes());
    let descriptor = descriptor.ok_or_else(|| place.problem("only integers of 8 or 16 bits can be `normalized`"))?;
    device.upload(&descriptor).at(place)
}

fn describe(scope: &Scope<'_>, image: &Image) -> Result<Option<ImageDescriptor>, Problem> {
    let (binding, place) = (&image.binding, image.binding.name.place);
    // This checks that the texels lie in the buffer.
    let (element, address) = (texture::element(scope, binding)?, texture::image(scope, binding)?.address);
    let texel_bytes = element.size() as u64 * u64::from(binding.channels);
    let room = scope.region(&binding.texels.buffer)?.bytes - binding.texels.offset;
    let mut sides = binding.size.clone();
    sides.extend(sides.is_empty().then(|| (room / texel_bytes).try_into().unwrap_or(u32::MAX)));
    sides.extend((binding.layers > 0).then_some(binding.layers));
    let size = [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1));
    let row = u64::from(size[0]) * texel_bytes;
    let pitch = binding.pitch.unwrap_or(row);
    if sides.len() > 3 || row == 0 || pitch < row || pitch % texel_bytes != 0 || address % texel_bytes != 0 {
        return Err(
            place.problem("an image needs 1 to 3 sides, with its layers, and an offset and a pitch of whole texels")
        );
    }
    let order = ORDERS.iter().find(|row| row.0 == binding.channels);
    let data_type = DATA_TYPES.iter().find(|row| (row.0, row.1) == (element, image.is_normalized));
    Ok(order.zip(data_type).map(|(&(_, order), &(.., data_type))| ImageDescriptor {
        address,
        size,
        row_pitch: pitch as u32,
        slice_pitch: (pitch as u32).wrapping_mul(size[1]),
        order,
        data_type,
    }))
}

/// Tells the kernel the launch's `global_offset`, or that it has none. A kernel that never asks needs nothing.
pub(super) fn store_range(kernel: &Kernel, launch: &Launch) -> Result<Option<Store>, Problem> {
    let Ok(symbol) = kernel.module().symbol(LAUNCH_SYMBOL) else {
        let refuse = |offset: &crate::error::At<_>| {
            Err(offset.place.problem("`global_offset` is for OpenCL source that asks for a work-item's place"))
        };
        return launch.global_offset.as_ref().map_or(Ok(None), refuse);
    };
    let given = launch.global_offset.as_ref().map_or(&[][..], |offset| &offset.value);
    let (groups, offset) = (launch.grid.value, [0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(0)));
    let used = (0..3).rfind(|&axis| groups[axis] > 1 || launch.block.value[axis] > 1).map_or(1, |axis| axis + 1);
    let range = Range { dimensions: used.max(given.len()) as u32, offset, local_size: launch.block.value, groups };
    let pointers = vec![(0, range.part([0; 3], groups).into())];
    Ok(Some(Store { place: launch.kernel.place, address: symbol.address, array: None, pointers }))
}
