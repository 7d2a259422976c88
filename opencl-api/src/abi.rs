//! C's pointers. These types are made only as the arguments of OpenCL's functions, whose callers promise that each
//! is null or points to as much as the specification says. That promise is what makes their methods safe.

use std::ffi::{CStr, c_char};

use crate::error::Result;

/// `cl_bool`.
pub(crate) type Bool = u32;

/// A program's name for an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(pub usize);

impl Handle {
    pub const NULL: Handle = Handle(0);
}

/// What a program asks to be given back in a callback.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct UserData(usize);

/// Checks the rule that data comes only with a callback.
pub(crate) fn check_callback<F>(callback: &Option<F>, data: UserData) -> Result<()> {
    require!(callback.is_some() || data.0 == 0, INVALID_VALUE, "`user_data` was given without a callback");
    Ok(())
}

/// A pointer to what the caller gives.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub const NULL: Self = In(std::ptr::null());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> u64 {
        self.0.expose_provenance() as u64
    }

    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    /// An element of the array, or `None` if the pointer is null.
    pub fn at(self, index: usize) -> Option<T> {
        // SAFETY: the caller's promise.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }

    /// The one value, which the call can't do without.
    pub fn get(self, name: &str) -> Result<T> {
        self.at(0).ok_or_else(|| error!(INVALID_VALUE, "`{name}` is NULL"))
    }

    /// A list that may be absent, in which case its count must be 0.
    pub fn list(self, count: u32, name: &str) -> Result<Vec<T>> {
        require!(count == 0 || !self.is_null(), INVALID_VALUE, "`{name}` is NULL, but its count is {count}");
        require!(count > 0 || self.is_null(), INVALID_VALUE, "`{name}` is given, but its count is 0");
        Ok((0..count as usize).map_while(|index| self.at(index)).collect())
    }

    /// A list that must have something in it.
    pub fn filled_list(self, count: u32, name: &str) -> Result<Vec<T>> {
        require!(count > 0, INVALID_VALUE, "`{name}` is empty");
        self.list(count, name)
    }
}

impl In<u8> {
    pub fn bytes(self, length: usize, name: &str) -> Result<Vec<u8>> {
        require!(!self.is_null(), INVALID_VALUE, "`{name}` is NULL");
        // SAFETY: the caller's promise.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length) }.to_vec())
    }

    /// A string up to its zero.
    pub fn string(self, name: &str) -> Result<Vec<u8>> {
        require!(!self.is_null(), INVALID_VALUE, "`{name}` is NULL");
        // SAFETY: the caller's promise.
        Ok(unsafe { CStr::from_ptr(self.0.cast::<c_char>()) }.to_bytes().to_vec())
    }

    pub fn text(self, name: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string(name)?).into_owned())
    }
}

/// A pointer to where the caller wants an answer. If it is null, the answer isn't wanted.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    pub const NULL: Self = Out(std::ptr::null_mut());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// What the caller left there.
    pub fn as_input<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn set(self, value: T) {
        self.set_all(&[value]);
    }

    pub fn set_all(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: the caller's promise. The copy is of bytes, so it needs no alignment.
            unsafe { self.0.cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) };
        }
    }
}
