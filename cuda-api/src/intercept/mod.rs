//! Finds the CUDA runtimes in a process, and redirects the ones that were linked statically.
//!
//! That must happen before an object's constructors run, because they register its kernels.

mod object;
mod patch;

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::{process, version};
use patch::Patch;

/// An executable or a library as the dynamic linker placed it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Loaded {
    path: PathBuf,
    bias: u64,
}

/// Every object's `_init` calls this profiling hook, if it exists, just before the object's constructors. It is the one
/// notice that we get of a library that starts before us, or that is opened later.
#[unsafe(no_mangle)]
extern "C" fn __gmon_start__() {
    scan();
}

/// For programs built with `-pg`, which have their own hook.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = scan;

extern "C" fn scan() {
    // Patches are kept because a library that is closed and opened again comes back to the same place without them.
    static SEEN: Mutex<BTreeMap<Loaded, Vec<Patch>>> = Mutex::new(BTreeMap::new());
    let objects = loaded_objects();
    let mut seen = crate::lock(&SEEN);
    for loaded in objects {
        let patches = seen.entry(loaded.clone()).or_insert_with(|| examine(&loaded));
        // SAFETY: they are kept by the object's file and place.
        if let Err(error) = unsafe { patch::apply(patches) } {
            say_once!("can't redirect the CUDA runtime inside {}: {error}", loaded.path.display());
        }
    }
}

fn examine(loaded: &Loaded) -> Vec<Patch> {
    let Some(contents) = object::read(&loaded.path) else { return Vec::new() };
    let names = contents.needed.iter().map(String::as_str).chain(loaded.path.to_str());
    if let Some(linked) = names.filter_map(version::of_library).next() {
        version::note_linked(linked);
    }
    if contents.uses_kepler {
        process::prefer_kepler();
    }
    let Some(runtime) = contents.runtime else { return Vec::new() };
    version::note_linked(runtime.version.unwrap_or(version::FIRST_STATIC));
    runtime.functions.iter().filter_map(|function| Patch::new(function, loaded.bias)).collect()
}

/// Every object but this library, with the executable first.
fn loaded_objects() -> Vec<Loaded> {
    extern "C" fn visit(info: *mut libc::dl_phdr_info, _size: usize, list: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker describes one object, with its name and headers, and hands back our list.
        let (info, name, headers, list) = unsafe {
            let headers = std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
            (&*info, CStr::from_ptr((*info).dlpi_name), headers, &mut *list.cast::<Vec<Loaded>>())
        };
        let here = (scan as *const () as u64).wrapping_sub(info.dlpi_addr);
        let path = PathBuf::from(OsStr::from_bytes(if name.is_empty() { b"/proc/self/exe" } else { name.to_bytes() }));
        if !headers.iter().any(|header| here.wrapping_sub(header.p_vaddr) < header.p_memsz) {
            list.push(Loaded { path, bias: info.dlpi_addr });
        } else if let Some(opened_as) = path.to_str().and_then(version::of_library) {
            version::note_linked(opened_as);
        }
        0
    }
    let mut list = Vec::<Loaded>::new();
    // SAFETY: `visit` takes the list that is passed here.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut list).cast()) };
    list
}
