//! OpenCL's image and sampler arguments.

use warplift_jit_runtime::{AddressMode, Filter, ReadMode};
use warplift_toolchain::opencl::{Addressing, Sampler};

use super::keys::{self, ADDRESS_MODES, FILTERS, READ_MODES};
use super::node::{Node, Parsed};
use super::texture::Binding;

/// An image, which is described as a surface is.
#[derive(Debug)]
pub(crate) struct Image {
    pub(crate) binding: Binding,
    /// Whether the kernel sees integers as floats.
    pub(crate) is_normalized: bool,
}

impl Image {
    pub(super) fn parse(node: Node<'_>) -> Parsed<Self> {
        let table = node.table(keys::IMAGE)?;
        let read = table.maybe("read", |node| node.choice(READ_MODES))?;
        Ok(Self { binding: Binding::parse(node, table)?, is_normalized: read == Some(ReadMode::Normalized) })
    }
}

pub(super) fn sampler(node: Node<'_>) -> Parsed<Sampler> {
    let table = node.table(keys::SAMPLER)?;
    let normalized = table.or_default("normalized", Node::flag)?;
    let address = match table.maybe("address", |node| node.choice(ADDRESS_MODES))? {
        Some(AddressMode::Wrap | AddressMode::Mirror) if !normalized => {
            return Err(table.place.problem("an image repeats only where coordinates are `normalized`"));
        }
        Some(AddressMode::Wrap) => Addressing::Repeat,
        Some(AddressMode::Mirror) => Addressing::MirroredRepeat,
        Some(AddressMode::Border) => Addressing::Clamp,
        _ => Addressing::ClampToEdge,
    };
    let linear = table.maybe("filter", |node| node.choice(FILTERS))? == Some(Filter::Linear);
    Ok(Sampler { normalized, address, linear })
}
