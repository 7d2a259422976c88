//! Explains the crash of a program that reads or writes device memory from the host.

use std::ffi::{c_int, c_void};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

const EXPLANATION: &str = "warplift: the host touched device memory, which only kernels can; \
                           copy with cudaMemcpy, or allocate with cudaMallocManaged\n";

/// The span of the allocations with 32-bit addresses, which have no range to themselves.
static LOW: [AtomicU64; 2] = [AtomicU64::new(u64::MAX), AtomicU64::new(0)];

/// Notes an allocation. The first installs the handler, unless the program has one of its own.
pub(crate) fn watch(address: u64, bytes: u64) {
    static INSTALLED: Once = Once::new();
    if address >> 32 == 0 {
        LOW[0].fetch_min(address, Ordering::Relaxed);
        LOW[1].fetch_max(address + bytes, Ordering::Relaxed);
    }
    // SAFETY: the structure is plain numbers, and the handler calls only what a handler may.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(libc::SIGSEGV, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL {
            action.sa_sigaction = explain as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESETHAND | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
        }
    });
}

/// The default action is back by now, so returning repeats the access and ends the program where it went wrong.
extern "C" fn explain(signal: c_int, info: &libc::siginfo_t, _context: *mut c_void) {
    let [start, end] = [&LOW[0], &LOW[1]].map(|bound| bound.load(Ordering::Relaxed));
    // SAFETY: a fault's information has an address, and both calls are safe in a handler.
    unsafe {
        let address = info.si_addr() as u64;
        if info.si_code <= 0 {
            // Another process sent it, so nothing would repeat.
            libc::raise(signal);
        } else if warplift_jit_runtime::is_device_address(address) || (start..end).contains(&address) {
            libc::write(libc::STDERR_FILENO, EXPLANATION.as_ptr().cast(), EXPLANATION.len());
        }
    }
}
