//! The last error, and errors as text.

use std::ffi::c_char;

use super::{Api, Driver, Runtime};
use crate::abi::Out;
use crate::error::{Error, Status};
use crate::error_text::{self, Description};
use crate::model::thread;
use crate::{process, version};

pub(crate) extern "C" fn get_last() -> Status {
    let status = peek_at_last();
    thread::with(|thread| thread.last_error = None);
    status
}

/// A kernel's fault can't be cleared: it stays until the context is reset.
pub(crate) extern "C" fn peek_at_last() -> Status {
    process::session();
    let sticky = || (!process::is_forked()).then(thread::current)?.ok()?.sticky_error();
    thread::with(|thread| thread.last_error).or_else(sticky).map_or(0, Runtime::code)
}

pub(crate) extern "C" fn runtime_name(code: Status) -> *const c_char {
    error_text::runtime(code, version::runtime()).map_or(c"unrecognized error code", |it| it.name).as_ptr()
}

pub(crate) extern "C" fn runtime_text(code: Status) -> *const c_char {
    error_text::runtime(code, version::runtime()).map_or(c"unrecognized error code", |it| it.text).as_ptr()
}

pub(crate) extern "C" fn driver_name(code: Status, out: Out<*const c_char>) -> Status {
    describe(code, &out, |it| it.name.as_ptr())
}

pub(crate) extern "C" fn driver_text(code: Status, out: Out<*const c_char>) -> Status {
    describe(code, &out, |it| it.text.as_ptr())
}

fn describe(code: Status, out: &Out<*const c_char>, part: fn(Description) -> *const c_char) -> Status {
    Driver::call_any_time(|| {
        out.set(std::ptr::null())?;
        out.set(error_text::driver(code).map(part).ok_or(Error::InvalidValue)?)
    })
}
