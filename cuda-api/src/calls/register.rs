//! The functions that nvcc's generated constructors call, before `main`.

use crate::abi::{In, Out, Pointer, Text, page_size};
use crate::model::{context, managed, names};
use crate::process;
use crate::registry::{self, Entry, Kind};

/// What a `void **fatCubinHandle` points to. NVIDIA's starts with the fat binary's address too.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Registration {
    address: u64,
    id: u32,
}

pub(crate) extern "C" fn fat_binary(address: u64) -> &'static Registration {
    process::session();
    Box::leak(Box::new(Registration { address, id: registry::add_fat_binary(address) }))
}

pub(crate) extern "C" fn unregister_fat_binary(handle: In<Registration>) {
    if let Ok(Registration { id, .. }) = handle.get()
        && !process::is_forked()
    {
        registry::remove_fat_binary(id);
        context::all().iter().for_each(|context| context.if_idle(|state| state.unload(id)));
    }
}

fn add(kind: Kind, handle: In<Registration>, host: Pointer, symbol: Text, name: Text, reads_normalized: bool) {
    let fat_binary = handle.get().ok().and_then(|registration| registry::fat_binary(registration.id));
    if let (Some(fat_binary), Ok(name)) = (fat_binary, name.get()) {
        let symbol = symbol.get().unwrap_or_else(|_| name.clone());
        let entry = Entry { kind, host, fat_binary, symbol, name, reads_normalized };
        if kind == Kind::Variable && managed::holds(host.address()) {
            managed::initialize(&entry);
        }
        registry::add(entry);
    }
}

pub(crate) extern "C" fn function(handle: In<Registration>, host: Pointer, _device: Pointer, name: Text) {
    add(Kind::Kernel, handle, host, name, name, false);
}

pub(crate) extern "C" fn variable(handle: In<Registration>, host: Pointer, symbol: Text, name: Text) {
    add(Kind::Variable, handle, host, symbol, name, false);
}

/// nvcc's host code reaches a `__managed__` variable through a pointer, which the runtime sets.
pub(crate) extern "C" fn managed_variable(
    handle: In<Registration>,
    pointer: Out<u64>,
    symbol: Text,
    name: Text,
    _external: i32,
    size: u64,
) {
    let Ok(memory) = memmap2::MmapMut::map_anon(size.max(page_size()) as usize) else { return };
    let home = Box::leak(Box::new(memory)).as_mut_ptr() as u64;
    managed::adopt(home, size);
    pointer.set_if_wanted(home);
    // SAFETY: it is memory that was set aside for the variable.
    variable(handle, unsafe { Pointer::unified(home) }, symbol, name);
}

/// Our own headers put the host's stand-ins for `__managed__` variables in one range, and each lives in its stand-in.
pub(crate) extern "C" fn managed_range(start: u64, end: u64) {
    managed::adopt(start, end.saturating_sub(start));
}

/// Our own headers call this, since the source that they serve may be from before CUDA 5.0.
pub(crate) extern "C" fn allow_names() {
    names::allow();
}

pub(crate) extern "C" fn texture(
    handle: In<Registration>,
    host: Pointer,
    symbol: Text,
    name: Text,
    _type: i32,
    reads_normalized: i32,
) {
    add(Kind::Texture, handle, host, symbol, name, reads_normalized != 0);
}

pub(crate) extern "C" fn surface(handle: In<Registration>, host: Pointer, symbol: Text, name: Text) {
    add(Kind::Surface, handle, host, symbol, name, false);
}

/// Notices that only device emulation or the linker had a use for, such as that of each shared variable.
pub(crate) extern "C" fn nothing_to_record() {}

/// `__cudaInitModule`, which says that a fat binary is ready for its managed variables.
pub(crate) extern "C" fn init_module() -> bool {
    true
}
