//! Keeps what the compilers made. A damaged, full or read-only cache costs only time.

use sha2::{Digest, Sha256};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};
use warplift_loader::Error;

const FOLDER: &str = "source";
const MAX_BYTES: u64 = 64 << 20;
const CHECKSUM_BYTES: usize = 32;

/// Warplift's cache folder: `WARPLIFT_CACHE_DIR`, or `warplift` in the user's cache folder.
pub fn cache_dir() -> Option<PathBuf> {
    let home = || Some(variable("HOME")?.join(".cache"));
    let user = || variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")).or_else(home);
    variable("WARPLIFT_CACHE_DIR").or_else(|| Some(user()?.join("warplift")))
}

/// Removes what the compilers made from a cache folder, and nothing else.
pub fn clear_compiled_source(cache: &Path) -> std::io::Result<()> {
    let is_entry = |name: &str| name.len() == 2 * CHECKSUM_BYTES && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let entries = fs::read_dir(cache.join(FOLDER)).into_iter().flatten().flatten();
    let mut ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_entry));
    ours.try_for_each(|entry| match fs::remove_file(entry.path()) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    })
}

/// A path from the environment, unless it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Everything that a result depends on.
#[derive(Default)]
pub(crate) struct Key(Sha256);

impl Key {
    pub fn with(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.0.update(bytes.as_ref().len().to_le_bytes());
        self.0.update(bytes);
        self
    }

    /// A tool or a library, which is too large to read each time.
    pub fn with_tool(self, path: &Path) -> Self {
        let stamp = fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        self.with(format!("{path:?} {stamp:?}"))
    }

    /// The result that is kept under this key, or else that of `make`, which is then kept.
    pub fn get_or_make(self, enabled: bool, make: impl FnOnce() -> Result<Vec<u8>, Error>) -> Result<Vec<u8>, Error> {
        let Some(folder) = cache_dir().filter(|_| enabled).map(|root| root.join(FOLDER)) else { return make() };
        let key = self.with(env!("CARGO_PKG_VERSION")).0;
        let path = folder.join(format!("{:x}", key.clone().finalize()));
        let checksum = |result: &[u8]| key.clone().chain_update(result).finalize();
        if let Ok(entry) = fs::read(&path)
            && let Some((stored, result)) = entry.split_at_checked(CHECKSUM_BYTES)
            && checksum(result)[..] == *stored
        {
            return Ok(result.to_vec());
        }
        let result = make()?;
        let _ = store(&folder, &path, &[&checksum(&result)[..], &result].concat());
        Ok(result)
    }
}

fn store(folder: &Path, path: &Path, entry: &[u8]) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(entry)?;
    file.persist(path)?;
    evict(folder)
}

/// Removes the oldest entries past the limit of size.
fn evict(folder: &Path) -> std::io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
    entries.sort_unstable();
    let mut total = 0;
    for (_, size, path) in entries.iter().rev() {
        total += size;
        if total > MAX_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
