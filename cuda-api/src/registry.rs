//! What nvcc's generated constructors tell the runtime: each file's fat binary, and the host's name for each thing in it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use warplift_driver::process::compile_options;
use warplift_toolchain::Binary;

use crate::abi::{self, Pointer};
use crate::lock;

pub(crate) struct FatBinary {
    pub id: u32,
    address: u64,
    /// Read when first needed: a program may register hundreds, and use few.
    parsed: OnceLock<Result<Arc<Binary>, warplift_loader::Error>>,
}

impl FatBinary {
    pub fn binary(&self) -> Result<&Arc<Binary>, &warplift_loader::Error> {
        let read = || Binary::from_memory(self.address, &abi::peek);
        self.parsed.get_or_init(|| Ok(Arc::new(read()?.with_options(compile_options())))).as_ref()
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
    let id = abi::fresh_id();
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
}

pub(crate) fn add(entry: Entry) {
    lock(&REGISTRY).entries.insert((entry.host.address(), entry.fat_binary.id), Arc::new(entry));
}

/// Every fat binary that has kernels and can be read. nvcc adds an empty one of its default architecture as it links.
pub(crate) fn binaries() -> Vec<Arc<Binary>> {
    let kernels = entries(|entry| entry.kind == Kind::Kernel);
    let with_kernels: BTreeMap<_, _> = kernels.iter().map(|it| (it.fat_binary.id, &it.fat_binary)).collect();
    with_kernels.values().filter_map(|fat_binary| fat_binary.binary().ok().cloned()).collect()
}

/// What the program registered under a host address.
pub(crate) fn at(address: u64) -> Option<Arc<Entry>> {
    lock(&REGISTRY).entries.range((address, 0)..=(address, u32::MAX)).next().map(|(_, entry)| entry.clone())
}

pub(crate) fn entries(wanted: impl Fn(&Entry) -> bool) -> Vec<Arc<Entry>> {
    lock(&REGISTRY).entries.values().filter(|entry| wanted(entry)).cloned().collect()
}
