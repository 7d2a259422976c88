//! Pages of memory on Linux and macOS.

use std::io;
use std::ops::Range;

const ANONYMOUS: i32 = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

/// The size of a page.
pub fn size() -> usize {
    // SAFETY: it has no requirements.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The most address space that this process may map, if `ulimit -v` says.
pub fn limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it writes only `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
}

/// # Safety
/// With `MAP_FIXED`, the pages must be the caller's to replace.
unsafe fn map(at: usize, bytes: usize, protection: i32, flags: i32, file: i32) -> io::Result<usize> {
    // SAFETY: the caller's promise.
    match unsafe { libc::mmap(at as *mut _, bytes, protection, flags, file, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start as usize),
    }
}

/// Sets aside addresses that can't yet be touched: those from `at`, or any.
pub fn reserve(at: Option<usize>, bytes: usize) -> io::Result<usize> {
    // SAFETY: the address is only a hint, so nothing is replaced.
    let start = unsafe { map(at.unwrap_or(0), bytes, libc::PROT_NONE, ANONYMOUS, -1) }?;
    if at.is_some_and(|at| at != start) {
        // SAFETY: nothing else knows of these pages.
        unsafe { release(start..start + bytes) };
        return Err(io::ErrorKind::AddrInUse.into());
    }
    Ok(start)
}

/// Makes pages readable and writable.
///
/// # Safety
/// The caller must have reserved them.
pub unsafe fn commit(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller's promise.
    let failed = unsafe { libc::mprotect(pages.start as *mut _, pages.len(), READ_WRITE) } != 0;
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Turns private pages into zeros that cost nothing, and says whether it could.
///
/// # Safety
/// As for [`replace`].
pub unsafe fn discard(pages: Range<usize>) -> bool {
    // SAFETY: the caller's promise. Only on Linux does the advice zero them, and there it keeps them large.
    unsafe {
        if cfg!(target_os = "linux") {
            libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) == 0
        } else {
            replace(pages)
        }
    }
}

/// Puts fresh private pages in place of any, and says whether it could.
///
/// # Safety
/// The caller must have committed them, and hold no reference into them.
pub unsafe fn replace(pages: Range<usize>) -> bool {
    // SAFETY: the caller's promise.
    unsafe { map(pages.start, pages.len(), READ_WRITE, ANONYMOUS | libc::MAP_FIXED, -1) }.is_ok()
}

/// # Safety
/// The caller must have reserved the pages, and be done with them.
pub unsafe fn release(pages: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(pages.start as *mut _, pages.len()) };
}

/// Only Linux takes this advice.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn prefer_large(pages: Range<usize>) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents.
    unsafe {
        libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_HUGEPAGE)
    };
}

/// Makes two ranges of the same length show the same fresh pages.
///
/// # Safety
/// The caller must have reserved both, and hold no reference into them.
#[cfg(target_os = "linux")]
pub unsafe fn share(starts: [usize; 2], bytes: usize) -> io::Result<()> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name is a C string, the new descriptor is ours alone, and the rest is the caller's promise.
    unsafe {
        let mut most = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut most);
        // Passing `ulimit -f` would kill the process.
        if bytes as u64 > most.rlim_cur {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let descriptor = libc::memfd_create(c"warplift".as_ptr(), libc::MFD_CLOEXEC);
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        let file = std::fs::File::from_raw_fd(descriptor);
        file.set_len(bytes as u64)?;
        // A fault for each small page would cost a kernel more than its work, but a huge buffer may be mostly unused.
        let populate = if bytes <= 256 << 20 { libc::MAP_POPULATE } else { 0 };
        let flags = libc::MAP_SHARED | libc::MAP_FIXED | populate;
        starts.into_iter().try_for_each(|start| map(start, bytes, READ_WRITE, flags, descriptor).map(drop))
    }
}

/// # Safety
/// None: only Linux does this.
#[cfg(not(target_os = "linux"))]
pub unsafe fn share(_starts: [usize; 2], _bytes: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
