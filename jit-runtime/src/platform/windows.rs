//! Pages of memory on Windows, which charges for them once they are committed. See `unix.rs` for the contracts.

use std::io;
use std::ops::Range;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};

pub fn size() -> usize {
    4096
}

pub fn limit() -> Option<u64> {
    None
}

pub fn reserve(at: Option<usize>, bytes: usize) -> io::Result<usize> {
    // SAFETY: reserving never replaces anything.
    match unsafe { VirtualAlloc(at.unwrap_or(0) as *const _, bytes, MEM_RESERVE, PAGE_NOACCESS) } as usize {
        0 if at.is_some() => Err(io::ErrorKind::AddrInUse.into()),
        0 => Err(io::Error::last_os_error()),
        start => Ok(start),
    }
}

pub unsafe fn commit(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller has reserved them.
    let start = unsafe { VirtualAlloc(pages.start as *const _, pages.len(), MEM_COMMIT, PAGE_READWRITE) };
    if start.is_null() { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub use discard as replace;

pub unsafe fn discard(pages: Range<usize>) -> bool {
    // SAFETY: the caller has committed them, and holds no reference into them.
    unsafe {
        if VirtualFree(pages.start as *mut _, pages.len(), MEM_DECOMMIT) == 0 {
            return false;
        }
        commit(pages).expect("pages that were just given back can be had again");
    }
    true
}

/// With no [`limit`], a reservation is always made in one piece.
pub unsafe fn release(pages: Range<usize>) {
    // SAFETY: the caller has reserved them, and is done with them.
    unsafe { VirtualFree(pages.start as *mut _, 0, MEM_RELEASE) };
}

pub fn prefer_large(_pages: Range<usize>) {}

pub unsafe fn share(_starts: [usize; 2], _bytes: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
