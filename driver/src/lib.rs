//! What Warplift's front doors share: launch files, CUDA and OpenCL.
//!
//! All three take their options from [`settings`], and use [`report`] and [`debug`]. The other modules serve a library
//! that runs inside someone's program: [`session`] is what `warplift exec` tells it, [`process`] acts on that, and
//! [`launch`] runs a kernel with the capture, the debugger and the counts that were asked for.

mod atomic_file;
pub mod caller;
mod capture;
pub mod debug;
pub mod element;
pub mod error;
pub mod estimate;
pub mod findings;
pub mod handles;
pub mod launch;
pub mod message;
pub mod missing;
pub mod process;
pub mod report;
mod request;
pub mod session;
pub mod settings;
pub mod signature;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use atomic_file::{Staged, folder_of, write_atomic};
pub use request::{Binding, Request};

/// Locks a mutex, poisoned or not. A call that panicked has already been reported as failed, and the program may go on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
