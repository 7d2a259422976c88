//! The pointers and handles that programs pass.
//!
//! Safe code never makes one of these pointers: each arrives as an argument of an exported function, whose C caller promises
//! that it is null or valid for what CUDA's reference says the call does. That promise is what makes the methods safe.

use std::ffi::{CStr, c_char};
use std::io::Read;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::error::{Error, Result};

/// Where a call leaves a result.
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Refuses a null pointer before the call makes something that it couldn't hand over.
    pub fn check(&self) -> Result<()> {
        if self.is_null() { Err(Error::InvalidValue) } else { Ok(()) }
    }

    pub fn set(&self, value: T) -> Result<()> {
        self.check()?;
        self.set_if_wanted(value);
        Ok(())
    }

    pub fn set_if_wanted(&self, value: T) {
        if !self.is_null() {
            // SAFETY: the caller's promise.
            unsafe { self.0.write_unaligned(value) }
        }
    }

    /// For a result whose type depends on another argument, or on the version.
    pub fn cast<U>(&self) -> Out<U> {
        Out(self.0.cast())
    }
}

/// A structure or an array that a call reads.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

// SAFETY: only texture references are kept past a call, and those are variables that any thread may read.
unsafe impl<T: Sync> Send for In<T> {}

impl<T: Copy> In<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// For a structure that is longer in some versions.
    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn get(self) -> Result<T> {
        self.at(0)
    }

    pub fn at(self, index: usize) -> Result<T> {
        // SAFETY: the caller's promise.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() }).ok_or(Error::InvalidValue)
    }
}

/// A string that ends in a zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    pub fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: the caller's promise.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes()).ok_or(Error::InvalidValue)
    }

    pub fn get(self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }
}

/// A `void *`, which other arguments show to be a host or a device address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Pointer(u64);

impl Pointer {
    /// A unified address that came as a number.
    ///
    /// # Safety
    /// The program must promise as much for it as for a `void *`.
    pub unsafe fn unified(address: u64) -> Pointer {
        Pointer(address)
    }

    pub fn address(self) -> u64 {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn offset(self, bytes: u64) -> Pointer {
        Pointer(self.0.wrapping_add(bytes))
    }

    pub fn cast_in<T>(self) -> In<T> {
        In(self.0 as *const T)
    }

    pub fn cast_out<T>(self) -> Out<T> {
        Out(self.0 as *mut T)
    }

    pub fn bytes(&self, length: u64) -> Result<&[u8]> {
        let (start, length) = self.span(length)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { std::slice::from_raw_parts(start, length) })
    }

    pub fn bytes_mut(&mut self, length: u64) -> Result<&mut [u8]> {
        let (start, length) = self.span(length)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { std::slice::from_raw_parts_mut(start, length) })
    }

    /// Copies between host ranges, which may overlap.
    pub fn copy_from(self, source: Pointer, length: u64) -> Result<()> {
        let ((to, length), (from, _)) = (self.span(length)?, source.span(length)?);
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(from, length) };
        Ok(())
    }

    /// Leaves as much of `text` as fits, with a zero after it.
    pub fn write_text(mut self, capacity: u64, text: &str) -> Result<()> {
        let length = text.len().min(capacity.checked_sub(1).ok_or(Error::InvalidValue)? as usize);
        let target = self.bytes_mut(length as u64 + 1)?;
        target[..length].copy_from_slice(&text.as_bytes()[..length]);
        target[length] = 0;
        Ok(())
    }

    /// Whether the process has any memory here.
    pub fn is_mapped(self) -> bool {
        is_mapped(self.0, 1)
    }

    fn span(self, length: u64) -> Result<(*mut u8, usize)> {
        let valid = !self.is_null() && self.0.checked_add(length).is_some_and(|end| end <= isize::MAX as u64);
        valid.then_some((self.0 as *mut u8, length as usize)).ok_or(Error::InvalidValue)
    }
}

/// The size of the host's pages, which differs between aarch64 systems.
pub(crate) fn page_size() -> u64 {
    // SAFETY: this call has no requirements.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

pub(crate) fn is_mapped(address: u64, length: u64) -> bool {
    let (page, length) = (address - address % page_size(), length.saturating_add(address % page_size()));
    // SAFETY: with `MS_ASYNC` the kernel only checks that the pages exist.
    unsafe { libc::msync(page as *mut _, length as usize, libc::MS_ASYNC) == 0 }
}

/// Reads the program's memory where nothing was promised, such as past the end of an image of unknown length.
pub(crate) fn peek(address: u64, length: usize) -> Option<Vec<u8>> {
    let end = address.checked_add(length as u64)?;
    (is_mapped(address, length as u64) && is_readable(address..end)).then_some(())?;
    Pointer(address).bytes(length as u64).ok().map(<[u8]>::to_vec)
}

/// The kernel copies a byte of each page into a pipe, which fails where a read would crash. Containers may forbid the
/// calls that are meant for this.
fn is_readable(range: Range<u64>) -> bool {
    /// The most pieces that one write takes. So many bytes fit any pipe.
    const BATCH: usize = 1024;
    let Ok((mut reader, writer)) = std::io::pipe() else { return false };
    let pages = (range.start - range.start % page_size()..range.end).step_by(page_size() as usize);
    let probes: Vec<_> = pages.map(|page| libc::iovec { iov_base: page as *mut _, iov_len: 1 }).collect();
    probes.chunks(BATCH).all(|batch| {
        // SAFETY: the kernel checks every address, and only reads.
        let written = unsafe { libc::writev(writer.as_raw_fd(), batch.as_ptr(), batch.len() as i32) };
        written == batch.len() as isize && reader.read_exact(&mut [0; BATCH][..batch.len()]).is_ok()
    })
}

/// What a program holds for a context, module, function, array, stream or event.
///
/// Only the low half counts, because streams and events were `int`s until CUDA 3.1.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Handle(u64);

impl Handle {
    pub const NULL: Handle = Handle(0);

    pub fn new(id: u32) -> Handle {
        Handle(id.into())
    }

    pub fn id(self) -> u32 {
        self.0 as u32
    }
}

/// A number for a handle that nothing else has. Small ones are left to CUDA's default streams.
pub(crate) fn fresh_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0x1000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// `dim3`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Dim3(pub [u32; 3]);

/// The driver's device addresses and sizes: 32 bits until CUDA 3.2, and 64 in the `_v2` functions.
pub(crate) trait Word: Copy + Into<u64> {
    /// Saturates, as the old functions do for a card of 4 GiB.
    fn from_u64(value: u64) -> Self;
}

impl Word for u32 {
    fn from_u64(value: u64) -> u32 {
        value.try_into().unwrap_or(u32::MAX)
    }
}

impl Word for u64 {
    fn from_u64(value: u64) -> u64 {
        value
    }
}

#[cfg(test)]
mod tests {
    use super::{page_size, peek};

    #[test]
    fn a_page_that_is_mapped_but_forbidden_is_not_read() {
        let (page, pages) = (page_size() as usize, 1500);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the pages are new, and only the last is changed.
        let start = unsafe {
            let start = libc::mmap(std::ptr::null_mut(), (pages + 1) * page, libc::PROT_READ, flags, -1, 0);
            libc::mprotect(start.byte_add(pages * page), page, libc::PROT_NONE);
            start as u64
        };
        assert_eq!(peek(start + 1, pages * page - 1), Some(vec![0; pages * page - 1]));
        assert_eq!(peek(start + 1, pages * page), None);
        assert_eq!(peek(0, 8), None);
    }
}
