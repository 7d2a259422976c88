//! CUDA's handles, which are small numbers, and the context that each belongs to.

use warplift_driver::handles::Handles;

use super::context::ContextId;
use crate::abi::{Handle, fresh_id};
use crate::error::{Error, Result};

/// The objects of one kind, each with the context that it dies with.
pub(crate) struct Table<T>(Handles<(ContextId, T)>);

impl<T: Clone> Table<T> {
    pub const fn new() -> Self {
        Table(Handles::new())
    }

    pub fn insert(&self, owner: ContextId, object: T) -> Handle {
        let id = fresh_id();
        self.0.insert(id.into(), (owner, object));
        Handle::new(id)
    }

    pub fn entry(&self, handle: Handle) -> Result<(ContextId, T)> {
        self.0.with(handle.id().into(), |entry| entry.clone()).ok_or(Error::InvalidHandle)
    }

    pub fn get(&self, handle: Handle) -> Result<T> {
        Ok(self.entry(handle)?.1)
    }

    /// The object, provided that it belongs to this context.
    pub fn get_in(&self, context: ContextId, handle: Handle) -> Result<T> {
        let (owner, object) = self.entry(handle)?;
        if owner == context { Ok(object) } else { Err(Error::InvalidHandle) }
    }

    pub fn update<R>(&self, handle: Handle, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        self.0.with(handle.id().into(), |(_, object)| change(object)).ok_or(Error::InvalidHandle)?
    }

    pub fn remove(&self, handle: Handle) -> Result<(ContextId, T)> {
        self.0.remove(handle.id().into()).ok_or(Error::InvalidHandle)
    }

    pub fn remove_where(&self, unwanted: impl Fn(&T) -> bool) {
        self.0.remove_where(|(_, object)| unwanted(object));
    }

    pub fn remove_all_of(&self, context: ContextId) {
        self.0.remove_where(|(owner, _)| *owner == context);
    }
}
