//! What a launch file's names stand for on a device.

use std::collections::HashMap;

use warplift_jit_runtime::Device;
use warplift_loader::names;

use super::memory::{Region, Store};
use super::modules::Modules;
use crate::array::{Array, Element};
use crate::case::Case;
use crate::case::contents::{Contents, Origin, Pointer, StoredPointer};
use crate::error::{At, Blame, Problem, unknown};

/// Allocates a case's buffers. That comes before the module is loaded, so that every build sees the same addresses.
pub(super) fn allocate(case: &Case, device: &mut Device) -> Result<HashMap<String, Region>, Problem> {
    let mut buffers: Vec<_> = case.plan.buffers.iter().collect();
    buffers.sort_by_key(|buffer| buffer.address.is_none());
    let mut regions = HashMap::new();
    for buffer in buffers {
        let name = &buffer.contents.name;
        let layout = buffer.contents.resolve(&case.files, None, None)?.layout;
        let address = match buffer.address {
            Some(address) => device.allocate_at(address, layout.bytes()).map(|()| address),
            None => device.allocate(layout.bytes()),
        };
        let address = address.map_err(|error| format!("buffer `{}`: {error}", name.value)).at(name.place)?;
        device.set_name(address, &name.value);
        regions.insert(name.value.clone(), Region { address, bytes: layout.bytes(), element: Some(layout.element) });
    }
    Ok(regions)
}

pub(super) struct Scope<'a> {
    pub(super) case: &'a Case,
    pub(super) modules: Modules,
    pub(super) buffers: HashMap<String, Region>,
}

impl Scope<'_> {
    /// The buffer, or else the symbol, with this name.
    pub(super) fn region(&self, name: &At<String>) -> Result<Region, Problem> {
        match self.buffers.get(&name.value) {
            Some(buffer) => Ok(*buffer),
            None if self.modules.has_symbol(&name.value) => self.symbol(name),
            None => {
                let buffers = self.case.plan.buffers.iter().map(|buffer| buffer.contents.name.value.as_str());
                let known = buffers.chain(self.modules.symbol_names());
                Err(name.place.problem(unknown("buffer or symbol", &name.value, known)))
            }
        }
    }

    /// Whether a name is that of a variable which a compiler made for another build, as captures hold.
    pub(super) fn is_another_compilers(&self, name: &str) -> bool {
        let is_pinned = self.case.plan.pins.iter().any(|(pinned, _)| pinned == name);
        is_pinned && names::is_compilers(name) && !self.modules.has_symbol(name)
    }

    pub(super) fn symbol(&self, name: &At<String>) -> Result<Region, Problem> {
        let symbol = self.modules.symbol(name)?;
        Ok(Region { address: symbol.address, bytes: symbol.size, element: self.symbol_type(&name.value, symbol.size) })
    }

    /// The type of a symbol's expected array, or else that of what it is first set to, or else what its expected values imply.
    fn symbol_type(&self, name: &str, bytes: u64) -> Option<Element> {
        let (plan, files) = (&self.case.plan, &self.case.files);
        let mentions = plan.expect.iter().map(|expect| &expect.contents).chain(plan.inputs());
        let type_of = |it: &Contents| it.element.or_else(|| Some(it.resolve(files, None, None).ok()?.layout.element));
        let implied = || plan.expect.iter().find(|it| it.contents.name.value == name)?.contents.implied_type(bytes);
        mentions.filter(|contents| contents.name.value == name).find_map(type_of).or_else(implied)
    }

    pub(super) fn address(&self, pointer: &Pointer) -> Result<u64, Problem> {
        let Region { address, bytes, .. } = self.region(&pointer.buffer)?;
        if pointer.offset > bytes {
            let (name, offset) = (&pointer.buffer.value, pointer.offset);
            return Err(pointer.buffer.place.problem(format!("offset {offset} is past the {bytes} bytes of `{name}`")));
        }
        Ok(address + pointer.offset)
    }

    /// The offset and the bytes of pointers that are stored within `room` bytes.
    pub(super) fn pointers(&self, pointers: &[StoredPointer], room: u64) -> Result<Vec<(u64, Vec<u8>)>, Problem> {
        let width = self.modules.pointer_bytes();
        let encode = |StoredPointer { at, target }: &StoredPointer| {
            if at.value.saturating_add(width as u64) > room {
                let message = format!("a pointer of {width} bytes at byte {} doesn't fit in {room} bytes", at.value);
                return Err(at.place.problem(message));
            }
            Ok((at.value, self.address(target)?.to_le_bytes()[..width].to_vec()))
        };
        pointers.iter().map(encode).collect()
    }

    /// How to give a region these contents. With `keep`, an entry that gives no values changes only its pointers.
    pub(super) fn store(&self, contents: &Contents, region: Region, keep: bool) -> Result<Store, Problem> {
        let array = match contents.origin {
            Origin::Unsaid if keep => None,
            _ => Some(self.array(contents, region)?),
        };
        let pointers = self.pointers(&contents.pointers, region.bytes)?;
        Ok(Store { place: contents.place(), address: region.address, array, pointers })
    }

    fn array(&self, contents: &Contents, region: Region) -> Result<Array, Problem> {
        let array = contents.resolve(&self.case.files, region.element, Some(region.bytes))?;
        let (name, layout, room) = (&contents.name.value, array.layout, region.bytes);
        if layout.bytes() > room {
            let message = format!("{layout} takes {} bytes, but `{name}` has only {room}", layout.bytes());
            return Err(contents.place().problem(message));
        }
        match self.buffers.get(name).filter(|buffer| buffer.address == region.address).and_then(|it| it.element) {
            Some(element) if contents.element.is_none() && element != layout.element => {
                Err(contents.place().problem(format!("the file holds {layout}, but `{name}` holds {element}")))
            }
            _ => Ok(array),
        }
    }
}
