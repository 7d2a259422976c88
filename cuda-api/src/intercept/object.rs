//! Reads what an ELF file says about the CUDA runtime that it uses.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use object::elf::DT_NEEDED;
use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::exports;

type Elf<'a> = ElfFile64<'a, Endianness>;

pub(super) struct Contents {
    /// The libraries that it links dynamically.
    pub needed: Vec<String>,
    pub runtime: Option<StaticRuntime>,
    /// Whether it imports a function that needs a Kepler card.
    pub uses_kepler: bool,
}

/// A copy of NVIDIA's runtime inside a file.
pub(super) struct StaticRuntime {
    pub version: Option<u32>,
    pub functions: Vec<Function>,
}

/// One of its entry points.
pub(super) struct Function {
    pub name: &'static str,
    pub address: u64,
    /// The bytes up to the next function.
    pub room: u64,
    pub replacement: u64,
}

pub(super) fn read(path: &Path) -> Option<Contents> {
    // SAFETY: the process already runs this file from a mapping, so it must not change in any case.
    let bytes = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
    let file = Elf::parse(&*bytes).ok()?;
    let needed = needed(&file).unwrap_or_default();
    let uses_kepler = needed.iter().any(|library| library.starts_with("libcuda")) && imports_kepler(&file);
    Some(Contents { needed, runtime: static_runtime(&file), uses_kepler })
}

fn imports_kepler(file: &Elf) -> bool {
    const SIGNS: [&str; 6] = [
        "cudaMallocManaged",
        "cudaCreateTextureObject",
        "cudaCreateSurfaceObject",
        "cuMemAllocManaged",
        "cuTexObjectCreate",
        "cuSurfObjectCreate",
    ];
    file.dynamic_symbols().any(|symbol| symbol.is_undefined() && symbol.name().is_ok_and(|name| SIGNS.contains(&name)))
}

fn needed(file: &Elf) -> Option<Vec<String>> {
    let (sections, endian) = (file.elf_section_table(), file.endian());
    let (entries, link) = sections.dynamic(endian, file.data()).ok()??;
    let strings = sections.strings(endian, file.data(), link).ok()?;
    let libraries = entries.iter().filter(|entry| entry.tag32(endian) == Some(DT_NEEDED));
    let names = libraries.filter_map(|entry| entry.string(endian, strings).ok());
    Some(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}

fn static_runtime(file: &Elf) -> Option<StaticRuntime> {
    let code = || file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
    // A program may have a `cudaMalloc` of its own, but only a runtime has this.
    code().find(|symbol| symbol.name() == Ok("__cudaRegisterFatBinary"))?;
    // A program that names a toolkit's copy of this library by its path has two under `exec`. The first serves.
    if code().any(|symbol| symbol.name() == Ok("__warpliftManagedVariables")) {
        return None;
    }
    let mut starts: Vec<u64> = code().map(|symbol| symbol.address()).collect();
    starts.sort_unstable();
    // Only listed names are taken: programs and nvcc define other functions that start with `cuda`.
    let ours: HashMap<&str, u64> = exports::runtime_functions().collect();
    let functions = code().filter_map(|symbol| {
        let ((&name, &replacement), address) = (ours.get_key_value(symbol.name().ok()?)?, symbol.address());
        let next = starts.get(starts.partition_point(|&start| start <= address));
        Some(Function { name, address, room: next.map_or(symbol.size(), |next| next - address), replacement })
    });
    let version = code().filter(|symbol| symbol.name().is_ok_and(|name| name.contains("RuntimeGetVersion")));
    let version = version.filter_map(|symbol| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        stored_version(section.data_range(symbol.address(), symbol.size()).ok()??)
    });
    Some(StaticRuntime { version: version.min(), functions: functions.collect() })
}

/// The constant in `movl $VERSION, (%reg)`.
#[cfg(target_arch = "x86_64")]
fn constants(code: &[u8]) -> impl Iterator<Item = u32> {
    code.windows(6).filter_map(|window| match *window {
        [0xc7, 0..8, low, high, 0, 0] => Some(u16::from_le_bytes([low, high]).into()),
        _ => None,
    })
}

/// The constant in `mov wN, #VERSION`.
#[cfg(target_arch = "aarch64")]
fn constants(code: &[u8]) -> impl Iterator<Item = u32> {
    let words = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    words.filter(|word| word & 0xffe0_0000 == 0x5280_0000).map(|word| word >> 5 & 0xffff)
}

/// The version that a function gives. Calling it instead would start NVIDIA's driver.
fn stored_version(code: &[u8]) -> Option<u32> {
    constants(code).find(|it| (2000..20_000).contains(it) && it % 10 == 0)
}
