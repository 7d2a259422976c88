//! Generated code in the disk cache.
//!
//! An entry is the code, then its tables, then the code's length. The code comes first so that it can run from the
//! mapped file.

use crate::platform::executable_copy;
use memmap2::{Mmap, MmapOptions};
use std::time::Duration;
use warplift_storage::{Cache, Entry, Key};
use warplift_translator::jit::Tables;

pub(super) struct Stored {
    /// Executable.
    pub code: Mmap,
    pub tables: Tables,
    /// What compiling it cost.
    pub cost: Duration,
}

impl Stored {
    pub fn load(cache: &Cache, key: &Key) -> Option<Stored> {
        let Entry { contents, file } = cache.load(key)?;
        let (contents, length) = contents.split_last_chunk()?;
        let (code, tables) = contents.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let (tables, cost) = postcard::from_bytes(tables).ok()?;
        // SAFETY: entries are replaced whole, never changed in place.
        let mapped = unsafe { MmapOptions::new().len(code.len()).map_exec(&file) };
        // A file system may forbid execution, and then a copy serves.
        Some(Stored { code: mapped.ok().or_else(|| executable_copy(code))?, tables, cost })
    }

    pub fn store(&self, cache: &Cache, key: &Key) {
        if let Ok(mut contents) = postcard::to_extend(&(&self.tables, self.cost), self.code.to_vec()) {
            contents.extend((self.code.len() as u32).to_le_bytes());
            cache.store(key, &contents);
        }
    }
}
