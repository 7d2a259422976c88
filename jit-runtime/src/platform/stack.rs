//! Room on the stack. A host program's thread may have as little as 64 KiB.

use corosensei::stack::{DefaultStack, Stack};
use std::cell::Cell;

const NEEDED: usize = 768 << 10;
const GIVEN: usize = 8 << 20;

thread_local! {
    /// The lowest address of the stack in use, once it is known.
    static FLOOR: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Runs `work` with stack enough for loading and launching, on this thread.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    let floor = FLOOR.get().unwrap_or_else(thread_floor);
    FLOOR.set(Some(floor));
    let here = (&raw const floor).addr();
    let Some(stack) = (here.saturating_sub(floor) < NEEDED).then(|| DefaultStack::new(GIVEN).ok()).flatten() else {
        return apart(work);
    };
    FLOOR.set(Some(stack.limit().get()));
    let _restore = Restore(floor);
    corosensei::on_stack(stack, work)
}

/// Keeps the work's own frame out of its caller's, which may be on a small stack.
#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

struct Restore(usize);

impl Drop for Restore {
    fn drop(&mut self) {
        FLOOR.set(Some(self.0));
    }
}

/// 0 if the host won't say.
#[cfg(target_os = "linux")]
fn thread_floor() -> usize {
    let (mut floor, mut bytes) = (std::ptr::null_mut(), 0);
    // SAFETY: the first call fills in the attributes, which the others use only then.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut floor, &mut bytes);
            libc::pthread_attr_destroy(&mut attributes);
        }
    }
    floor.addr()
}

#[cfg(target_os = "macos")]
fn thread_floor() -> usize {
    // SAFETY: this thread exists.
    unsafe {
        let thread = libc::pthread_self();
        libc::pthread_get_stackaddr_np(thread).addr() - libc::pthread_get_stacksize_np(thread)
    }
}

#[cfg(windows)]
fn thread_floor() -> usize {
    let (mut floor, mut top) = (0, 0);
    // SAFETY: it writes only those two.
    unsafe { windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits(&mut floor, &mut top) };
    floor
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn thread_floor() -> usize {
    0
}
