//! What differs between operating systems.

mod float_mode;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod pages;
mod reservation;
mod stack;

pub(crate) use float_mode::DefaultFloatMode;
pub(crate) use pages::size as page_size;
pub(crate) use reservation::{Alias, Claim, Reservation};
pub use stack::with_stack;

use memmap2::{Mmap, MmapMut};

/// A copy of some machine code that can be run, and not written.
pub(crate) fn executable_copy(bytes: &[u8]) -> Option<Mmap> {
    let mut code = MmapMut::map_anon(bytes.len()).ok()?;
    code.copy_from_slice(bytes);
    #[cfg(all(target_arch = "aarch64", target_os = "linux"))]
    {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        // SAFETY: the range is mapped. Arm's instruction cache doesn't follow stores by itself.
        unsafe { __clear_cache(code.as_ptr_range().start, code.as_ptr_range().end) };
    }
    #[cfg(all(target_arch = "aarch64", target_os = "macos"))]
    {
        unsafe extern "C" {
            fn sys_icache_invalidate(start: *const u8, bytes: usize);
        }
        // SAFETY: as above.
        unsafe { sys_icache_invalidate(code.as_ptr(), code.len()) };
    }
    code.make_exec().ok()
}

/// The processor that a thread was running on, where the host says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Processor(Option<usize>);

impl Processor {
    pub fn current() -> Processor {
        #[cfg(target_os = "linux")]
        // SAFETY: it has no arguments, and gives -1 if it fails.
        return Processor(unsafe { libc::sched_getcpu() }.try_into().ok());
        #[cfg(not(target_os = "linux"))]
        Processor(None)
    }

    /// Moves this thread to another processor, if it is on this one and may. It is free to come back.
    ///
    /// In a virtual machine, Linux often wakes a thread beside its waker, and leaves it there for many milliseconds.
    pub fn leave(self) {
        #[cfg(target_os = "linux")]
        if let Some(number) =
            self.0.filter(|&number| number < libc::CPU_SETSIZE as usize && self == Processor::current())
        {
            let bytes = size_of::<libc::cpu_set_t>();
            // SAFETY: the sets are plain bits of that size, and hold `number`. An empty one is refused, harmlessly.
            unsafe {
                let mut allowed = std::mem::zeroed();
                if libc::sched_getaffinity(0, bytes, &mut allowed) == 0 {
                    let mut others = allowed;
                    libc::CPU_CLR(number, &mut others);
                    libc::sched_setaffinity(0, bytes, &others);
                    libc::sched_setaffinity(0, bytes, &allowed);
                }
            }
        }
    }
}
