//! The files that Warplift keeps for itself: the disk cache, and temporary files that don't outlast it.

mod cache;
mod private;
mod temporary;

pub use cache::{Cache, Entry, Key, Usage, cache_dir};
pub use temporary::{Scratch, draft_in};
