//! Handles and reference counts.
//!
//! A loader reads the first word behind any handle, to find the driver's functions. So a handle is the address of a
//! word that is never freed, and even a stale one reaches us and gets an error.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use warplift_driver::handles::Handles;
use warplift_driver::lock;

use crate::abi::Handle;
use crate::error::{Code, Error, Result};

/// A handle is used again only after this many others have been freed.
const QUARANTINE: usize = 1 << 16;

static FREED: Mutex<VecDeque<Handle>> = Mutex::new(VecDeque::new());
static OBJECTS: Handles<Entry> = Handles::new();

unsafe extern "C" {
    /// The table in `dispatch`, named through the linker because its functions depend on this module.
    static WARPLIFT_OPENCL_DISPATCH: usize;
}

struct Entry {
    /// An object stays valid while others need it, whatever the program has released.
    object: Weak<dyn Any + Send + Sync>,
    /// The program's own references.
    references: u32,
    held: Option<Arc<dyn Any + Send + Sync>>,
}

/// The handle of one object, which ends with it.
pub(crate) struct Identity(Handle);

impl Identity {
    pub fn new() -> Identity {
        let mut freed = lock(&FREED);
        let reused = if freed.len() > QUARANTINE { freed.pop_front() } else { None };
        Identity(reused.unwrap_or_else(|| {
            let word = Box::into_raw(Box::new(&raw const WARPLIFT_OPENCL_DISPATCH));
            Handle(word.expose_provenance())
        }))
    }

    pub fn handle(&self) -> Handle {
        self.0
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        OBJECTS.remove(self.0.0 as u64);
        lock(&FREED).push_back(self.0);
    }
}

/// Something that a program retains and releases.
pub(crate) trait Object: Any + Send + Sync + Sized {
    /// The error for a handle that isn't one of these.
    const INVALID: Code;
    const NOUN: &str;

    fn identity(&self) -> &Identity;

    fn handle(&self) -> Handle {
        self.identity().handle()
    }

    /// Gives the object to the program, with one reference.
    fn publish(self) -> Handle {
        let handle = self.handle();
        let held: Arc<dyn Any + Send + Sync> = Arc::new(self);
        OBJECTS.insert(handle.0 as u64, Entry { object: Arc::downgrade(&held), references: 1, held: Some(held) });
        handle
    }

    fn find(handle: Handle) -> Result<Arc<Self>> {
        let object = OBJECTS.with(handle.0 as u64, |entry| entry.object.upgrade()).flatten();
        let why = match object.map(Arc::downcast) {
            Some(Ok(object)) => return Ok(object),
            Some(Err(_)) => "is an object of another kind",
            None if handle == Handle::NULL => "is NULL",
            None => "has been released, or never existed",
        };
        Err(Error { code: Self::INVALID, why: format!("the {} {why}", Self::NOUN) })
    }

    fn retain(handle: Handle) -> Result<()> {
        let object = Self::find(handle)?;
        OBJECTS.with(handle.0 as u64, |entry| {
            entry.references += 1;
            entry.held = Some(object.clone());
        });
        Ok(())
    }

    fn release(handle: Handle) -> Result<()> {
        // This keeps the object from being dropped while the table is locked.
        let _object = Self::find(handle)?;
        let released = OBJECTS.with(handle.0 as u64, |entry| {
            entry.references = entry.references.checked_sub(1)?;
            entry.held.take_if(|_| entry.references == 0);
            Some(())
        });
        let why = || format!("the {} has been released more often than it was retained", Self::NOUN);
        released.flatten().ok_or_else(|| Error { code: Self::INVALID, why: why() })
    }

    fn references(&self) -> u32 {
        OBJECTS.with(self.handle().0 as u64, |entry| entry.references.max(1)).unwrap_or(1)
    }
}

/// Implements [`Object`] for a type that has an `identity`.
macro_rules! object {
    ($type:ty, $invalid:ident, $noun:literal) => {
        impl $crate::model::object::Object for $type {
            const INVALID: $crate::error::Code = $crate::error::Code::$invalid;
            const NOUN: &str = $noun;

            fn identity(&self) -> &$crate::model::object::Identity {
                &self.identity
            }
        }
    };
}
pub(crate) use object;
