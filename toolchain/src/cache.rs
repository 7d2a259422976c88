//! Keeps what the compilers made.

use std::path::{Path, PathBuf};
use std::{env, fs};
use warplift_loader::Error;
use warplift_storage::{Cache, cache_dir};

/// A path from the environment, unless it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Everything that a result depends on.
#[derive(Default)]
pub(crate) struct Key(Vec<Vec<u8>>);

impl Key {
    pub fn with(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.0.push(bytes.as_ref().to_vec());
        self
    }

    /// A tool or a library, which is too large to read each time.
    pub fn with_tool(self, path: &Path) -> Self {
        let stamp = fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        self.with(format!("{path:?} {stamp:?}"))
    }

    /// The result that is kept under this key, or else that of `make`, which is then kept.
    pub fn get_or_make(self, enabled: bool, make: impl FnOnce() -> Result<Vec<u8>, Error>) -> Result<Vec<u8>, Error> {
        let Some(cache) = cache_dir().filter(|_| enabled).map(Cache::new) else { return make() };
        let key = warplift_storage::Key::of(&(env!("CARGO_PKG_VERSION"), self.0));
        match cache.load(&key) {
            Some(entry) => Ok(entry.contents),
            None => make().inspect(|result| cache.store(&key, result)),
        }
    }
}
