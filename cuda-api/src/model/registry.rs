//! What nvcc's generated constructors tell the runtime: each file's fat binary, and the host's name for each thing in it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use warplift_toolchain::Binary;

use super::{context, table};
use crate::abi::{self, Pointer};
use crate::error::{Error, Result};
use crate::{lock, process, version};

pub(crate) struct FatBinary {
    pub id: u32,
    address: u64,
    /// Read when first needed: a program may register hundreds, and use few.
    parsed: OnceLock<std::result::Result<Arc<Binary>, warplift_loader::Error>>,
}

impl FatBinary {
    pub fn binary(&self) -> std::result::Result<&Arc<Binary>, &warplift_loader::Error> {
        let read = || Binary::from_memory(self.address, &abi::peek);
        self.parsed.get_or_init(|| Ok(Arc::new(read()?.with_options(process::compile_options())))).as_ref()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Kernel,
    Variable,
    Texture,
    Surface,
}

/// A kernel, variable or reference.
pub(crate) struct Entry {
    pub kind: Kind,
    /// Its stand-in on the host, by whose address the program names it.
    pub host: Pointer,
    pub fat_binary: Arc<FatBinary>,
    /// Its name in the cubin.
    pub symbol: String,
    /// Its name in the source.
    pub name: String,
    /// For a texture, whether integers are read as fractions of their range.
    pub reads_normalized: bool,
}

struct Registry {
    fat_binaries: BTreeMap<u32, Arc<FatBinary>>,
    /// By host address and fat binary: a template's kernel may be in several.
    entries: BTreeMap<(u64, u32), Arc<Entry>>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { fat_binaries: BTreeMap::new(), entries: BTreeMap::new() });

pub(crate) fn add_fat_binary(address: u64) -> u32 {
    let id = table::fresh_id();
    lock(&REGISTRY).fat_binaries.insert(id, Arc::new(FatBinary { id, address, parsed: OnceLock::new() }));
    id
}

pub(crate) fn fat_binary(id: u32) -> Option<Arc<FatBinary>> {
    lock(&REGISTRY).fat_binaries.get(&id).cloned()
}

pub(crate) fn remove_fat_binary(id: u32) {
    let mut registry = lock(&REGISTRY);
    registry.fat_binaries.remove(&id);
    registry.entries.retain(|&(_, owner), _| owner != id);
    drop(registry);
    for context in context::all() {
        context.if_idle(|state| state.unload(id));
    }
}

pub(crate) fn add(entry: Entry) {
    lock(&REGISTRY).entries.insert((entry.host.address(), entry.fat_binary.id), Arc::new(entry));
}

/// Every fat binary that has kernels and can be read. nvcc adds an empty one of its default architecture as it links.
pub(crate) fn binaries() -> Vec<Arc<Binary>> {
    let entries: Vec<_> = lock(&REGISTRY).entries.values().filter(|it| it.kind == Kind::Kernel).cloned().collect();
    let with_kernels: BTreeMap<_, _> = entries.iter().map(|it| (it.fat_binary.id, &it.fat_binary)).collect();
    with_kernels.values().filter_map(|fat_binary| fat_binary.binary().ok().cloned()).collect()
}

/// The texture and surface references of one fat binary.
pub(crate) fn references_of(id: u32) -> Vec<Arc<Entry>> {
    let wanted = |entry: &&Arc<Entry>| entry.fat_binary.id == id && matches!(entry.kind, Kind::Texture | Kind::Surface);
    lock(&REGISTRY).entries.values().filter(wanted).cloned().collect()
}

/// What a program means by `symbol`: a host address or, before CUDA 5.0, a string with a name.
pub(crate) fn find(kind: Kind, symbol: Pointer) -> Result<Arc<Entry>> {
    let (missing, ambiguous) = match kind {
        Kind::Kernel => (Error::InvalidDeviceFunction, Error::InvalidDeviceFunction),
        Kind::Variable => (Error::InvalidSymbol, Error::DuplicateVariableName),
        Kind::Texture => (Error::InvalidTexture, Error::DuplicateTextureName),
        Kind::Surface => (Error::InvalidSurface, Error::DuplicateSurfaceName),
    };
    let address = symbol.address();
    if let Some((_, entry)) = lock(&REGISTRY).entries.range((address, 0)..=(address, u32::MAX)).next() {
        return if entry.kind == kind { Ok(entry.clone()) } else { Err(missing) };
    }
    let text = (version::runtime() < 5000).then(|| read_name(address)).flatten().ok_or(missing)?;
    let registry = lock(&REGISTRY);
    let named = |entry: &&Arc<Entry>| entry.kind == kind && [&entry.name, &entry.symbol].contains(&&text);
    let mut found = registry.entries.values().filter(named);
    let first = found.next().ok_or(missing)?;
    if found.all(|other| other.host == first.host) { Ok(first.clone()) } else { Err(ambiguous) }
}

/// The string at an address that may be a mistake for a variable's.
fn read_name(address: u64) -> Option<String> {
    let to_page_end = (abi::PAGE - address % abi::PAGE) as usize;
    let bytes = abi::peek(address, to_page_end + abi::PAGE as usize).or_else(|| abi::peek(address, to_page_end))?;
    Some(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?.to_owned())
}
