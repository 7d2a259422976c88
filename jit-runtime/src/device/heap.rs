//! The device's calls on the heap from which kernels `malloc`.

use super::Device;
use crate::memory::{Heap, Purpose, Tag};
use crate::{Error, Result};
use std::sync::{Mutex, PoisonError};

impl Device {
    /// Bytes that kernels can get from `malloc`.
    pub fn heap_size(&self) -> u64 {
        self.heap_size
    }

    /// Changes [`Device::heap_size`], which is fixed once a kernel that calls `malloc` or `free` has been launched.
    pub fn set_heap_size(&mut self, bytes: u64) -> Result<()> {
        if self.heap.is_some() && bytes != self.heap_size {
            return Err(Error::Invalid("the heap's size can't change once a kernel has used it".into()));
        }
        self.heap_size = bytes;
        Ok(())
    }

    /// Bytes that kernels have taken with `malloc` and not freed.
    pub fn heap_used(&self) -> u64 {
        let used = |heap: &Mutex<Heap>| {
            heap.lock().unwrap_or_else(PoisonError::into_inner).arena.live().map(|block| block.size).sum()
        };
        self.heap.as_ref().map_or(0, used)
    }

    pub(super) fn create_heap(&mut self) -> Result<()> {
        if self.heap.is_none() {
            let (capacity, careful) = (self.heap_size, self.options.checks.memory);
            // The memory check wants gaps between blocks, where there is room for them.
            let spare = if careful { (self.profile.memory - self.memory.used()) / 4 } else { 0 };
            let size = capacity.saturating_add(capacity.saturating_mul(5).min(spare));
            let start = self.memory.allocate(size, Tag { purpose: Purpose::Heap, name: None })?;
            self.heap = Some(Mutex::new(Heap::new(start..start + size, capacity, careful)));
        }
        Ok(())
    }
}
