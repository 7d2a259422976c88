//! Objects that programs name by handle. A handle is never used twice, so a stale or foreign one is always noticed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::lock;

/// Live objects, by the number that the program holds.
pub struct Handles<T>(Mutex<BTreeMap<u64, T>>);

impl<T> Handles<T> {
    /// No objects.
    #[allow(clippy::new_without_default, reason = "tables are statics")]
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// Adds an object, under a handle that has never been used.
    pub fn insert(&self, handle: u64, object: T) {
        lock(&self.0).insert(handle, object);
    }

    /// Looks at an object or changes it, while the table is locked.
    pub fn with<R>(&self, handle: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        lock(&self.0).get_mut(&handle).map(work)
    }

    /// Takes an object out.
    pub fn remove(&self, handle: u64) -> Option<T> {
        lock(&self.0).remove(&handle)
    }

    /// Drops some objects.
    pub fn remove_where(&self, unwanted: impl Fn(&T) -> bool) {
        lock(&self.0).retain(|_, object| !unwanted(object));
    }
}
