//! OpenCL's functions, by subject.
#![allow(non_snake_case, clippy::too_many_arguments, reason = "the names and parameters are the specification's")]

use crate::abi::{Handle, Out};
use crate::error::{self, Code, Result, Status};

/// Defines a type's functions for retaining and releasing.
macro_rules! counted {
    ($type:ty, $retain:ident, $release:ident) => {
        #[unsafe(no_mangle)]
        pub(crate) extern "system" fn $retain(handle: Handle) -> Status {
            call(stringify!($retain), || <$type>::retain(handle))
        }

        #[unsafe(no_mangle)]
        pub(crate) extern "system" fn $release(handle: Handle) -> Status {
            call(stringify!($release), || <$type>::release(handle))
        }
    };
}

pub(crate) mod buffer_copy;
pub(crate) mod build;
pub(crate) mod context;
pub(crate) mod device;
mod enqueue;
pub(crate) mod event;
pub(crate) mod image;
pub(crate) mod image_copy;
pub(crate) mod kernel;
pub(crate) mod lacking;
pub(crate) mod map;
pub(crate) mod memory;
pub(crate) mod platform;
pub(crate) mod program;
pub(crate) mod queue;
pub(crate) mod sampler;

/// Runs the body of a function, and says why if it fails.
fn call(name: &str, body: impl FnOnce() -> Result<()>) -> Status {
    warplift_driver::process::session();
    let Err(error) = error::contain(body) else { return 0 };
    // Asking for another type of device is how programs search.
    if error.code != Code::DEVICE_NOT_FOUND {
        say_once!("{name}: {error}");
    }
    error.code as Status
}

/// The same for a function that returns an object, and gives its status through a pointer.
fn create(name: &str, status: Out<Status>, body: impl FnOnce() -> Result<Handle>) -> Handle {
    let mut created = Handle::NULL;
    status.set(call(name, || body().map(|handle| created = handle)));
    created
}
