//! `[textures]` and `[surfaces]`.

use warplift_jit_runtime::{AddressMode, Sampler};

use super::contents::Pointer;
use super::keys::{self, ADDRESS_MODES, FILTERS, READ_MODES};
use super::node::{Node, Parsed, Table};
use crate::array::Element;
use crate::error::At;

/// What a texture or surface reference is bound to.
#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) name: At<String>,
    pub(crate) texels: Pointer,
    /// The type of a channel, if it is not the buffer's.
    pub(crate) element: Option<Element>,
    pub(crate) channels: u32,
    /// Texels of plain memory, if not all that the buffer holds.
    pub(crate) count: Option<u32>,
    /// No sides means plain memory.
    pub(crate) size: Vec<u32>,
    pub(crate) pitch: Option<u64>,
    pub(crate) layers: u32,
    pub(crate) levels: u32,
    pub(crate) cube: bool,
    /// A surface has none.
    pub(crate) sampler: Option<Sampler>,
}

impl Binding {
    pub(super) fn texture(node: Node<'_>) -> Parsed<Self> {
        let table = node.table(&[keys::SURFACE, keys::TEXTURE].concat())?;
        Ok(Self { sampler: Some(sampler(table)?), ..Self::parse(node, table)? })
    }

    pub(super) fn surface(node: Node<'_>) -> Parsed<Self> {
        Self::parse(node, node.table(keys::SURFACE)?)
    }

    pub(super) fn parse(node: Node<'_>, table: Table<'_>) -> Parsed<Self> {
        let channels =
            |node: Node<'_>| node.whole().ok().filter(|n| [1, 2, 4].contains(n)).ok_or_else(|| node.wants("1, 2 or 4"));
        let binding = Self {
            name: node.at(node.key.to_owned()),
            texels: Pointer::parse(table)?,
            element: table.maybe("type", |node| node.choice(&Element::NAMES))?,
            channels: table.maybe("channels", channels)?.unwrap_or(1),
            count: table.maybe("count", Node::whole)?,
            size: table.or_default("size", Node::sides)?,
            pitch: table.maybe("pitch", Node::positive)?,
            layers: table.or_default("layers", Node::whole)?,
            levels: table.maybe("levels", Node::positive)?.unwrap_or(1),
            cube: table.or_default("cube", Node::flag)?,
            sampler: None,
        };
        if binding.size.is_empty()
            && (binding.pitch.is_some() || binding.layers > 0 || binding.levels > 1 || binding.cube)
        {
            return Err(table.place.problem("`pitch`, `layers`, `levels` and `cube` need a `size`"));
        }
        if binding.count.is_some() && !binding.size.is_empty() {
            return Err(table.place.problem("`count` is for plain memory, which has no `size`"));
        }
        Ok(binding)
    }
}

fn sampler(table: Table<'_>) -> Parsed<Sampler> {
    let mut sampler = Sampler::default();
    let float = |node: Node<'_>| Ok(node.number()?.float() as f32);
    sampler.filter = table.maybe("filter", |node| node.choice(FILTERS))?.unwrap_or(sampler.filter);
    sampler.address = table.maybe("address", address_modes)?.unwrap_or(sampler.address);
    sampler.normalized = table.or_default("normalized", Node::flag)?;
    sampler.read = table.maybe("read", |node| node.choice(READ_MODES))?.unwrap_or(sampler.read);
    sampler.srgb = table.or_default("srgb", Node::flag)?;
    sampler.mip_filter = table.maybe("mip_filter", |node| node.choice(FILTERS))?.unwrap_or(sampler.mip_filter);
    sampler.mip_bias = table.or_default("mip_bias", float)?;
    if let Some(node) = table.get("mip_range") {
        let range = node.each(float)?.try_into();
        sampler.mip_range =
            range.map_err(|_| node.place().problem("`mip_range` needs a lowest and a highest level"))?;
    }
    Ok(sampler)
}

/// One mode serves every axis. A list names them from x on, and the rest clamp.
fn address_modes(node: Node<'_>) -> Parsed<[AddressMode; 3]> {
    let modes = node.some(|node| node.choice(ADDRESS_MODES))?;
    match modes.len() {
        1 if node.is_text() => Ok([modes[0]; 3]),
        1..=3 => Ok(std::array::from_fn(|axis| modes.get(axis).copied().unwrap_or(AddressMode::Clamp))),
        _ => Err(node.place().problem("`address` needs one mode, or one for each of up to 3 axes")),
    }
}
