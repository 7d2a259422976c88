//! The disk cache, of generated code and of compiled source. One that doesn't work only costs time.
//!
//! An entry is a file named by its key: its contents, then a checksum of the key and the contents. Entries appear by
//! renaming and are never changed, so processes can share them freely.

use crate::private::{create_private_folder, is_private};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The oldest entries are looked for after about this many bytes have been stored, or sixty-four entries.
const PRUNE_INTERVAL: usize = 4 << 20;

const ENTRY_SUFFIX: &str = ".code";

/// Warplift's cache folder: `WARPLIFT_CACHE_DIR`, or `warplift` in the user's cache folder.
pub fn cache_dir() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = || Some(variable("HOME")?.join(if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" }));
    let user = || variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")).or_else(home);
    variable("WARPLIFT_CACHE_DIR").or_else(|| Some(user()?.join("warplift")))
}

/// A digest of everything that decides an entry, with which no stranger's module can be made to collide.
pub struct Key([u8; 32]);

/// Collects what a value feeds to a hasher.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        crc32fast::hash(&self.0).into()
    }
}

impl Key {
    /// The key for all that a value hashes.
    pub fn of(value: &impl Hash) -> Key {
        let mut bytes = Bytes(Vec::with_capacity(1 << 14));
        value.hash(&mut bytes);
        Key(Sha256::digest(&bytes.0).into())
    }

    fn checksum(&self, contents: &[u8]) -> [u8; 4] {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(&self.0);
        checksum.update(contents);
        checksum.finalize().to_le_bytes()
    }
}

/// An entry that is whole, and this user's own.
pub struct Entry {
    /// What was stored.
    pub contents: Vec<u8>,
    /// A file that starts with the same, for code that runs from it.
    pub file: File,
}

/// How full a [`Cache`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many entries it has.
    pub entries: u64,
    /// Their size on disk.
    pub bytes: u64,
}

/// The entries under one cache folder.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
}

impl Cache {
    /// The size past which the oldest entries are removed.
    pub const LIMIT: u64 = 256 << 20;

    /// The cache under this folder, which is made when something is first stored.
    pub fn new(root: impl AsRef<Path>) -> Cache {
        Cache { folder: root.as_ref().join("code"), limit: Cache::LIMIT }
    }

    /// How much it holds.
    pub fn usage(&self) -> io::Result<Usage> {
        let files = self.files()?;
        Ok(Usage { entries: files.len() as u64, bytes: files.iter().map(|(_, bytes, _)| bytes).sum() })
    }

    /// Removes every entry.
    pub fn clear(&self) -> io::Result<()> {
        self.shrink_to(0)
    }

    /// Entries, finished or not, with their times and sizes.
    fn files(&self) -> io::Result<Vec<(SystemTime, u64, PathBuf)>> {
        let listing = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing?,
        };
        let describe = |file: fs::DirEntry| {
            let metadata =
                file.metadata().ok().filter(|_| file.file_name().to_string_lossy().ends_with(ENTRY_SUFFIX))?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        };
        Ok(listing.flatten().filter_map(describe).collect())
    }

    fn shrink_to(&self, limit: u64) -> io::Result<()> {
        let mut files = self.files()?;
        files.sort_unstable_by(|a, b| b.cmp(a));
        let mut kept = 0;
        for (_, bytes, path) in files {
            kept += bytes.max(1);
            match (kept > limit).then(|| fs::remove_file(path)) {
                Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn path(&self, key: &Key) -> PathBuf {
        let name: String = key.0.iter().map(|byte| format!("{byte:02x}")).collect();
        self.folder.join(name + ENTRY_SUFFIX)
    }

    /// The entry under a key, if there is one.
    pub fn load(&self, key: &Key) -> Option<Entry> {
        let path = self.path(key);
        // Whoever can write an entry can run code as this user. Opening anything but a file could block.
        fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let mut file = File::open(path).ok().filter(|file| file.metadata().is_ok_and(|it| is_private(&it)))?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).ok()?;
        let checksum = contents.split_off(contents.len().checked_sub(4)?);
        (checksum == key.checksum(&contents)).then_some(Entry { contents, file })
    }

    /// Keeps an entry, if it can.
    pub fn store(&self, key: &Key, contents: &[u8]) {
        let write = || -> io::Result<()> {
            create_private_folder(&self.folder)?;
            let mut file = tempfile::Builder::new().suffix(ENTRY_SUFFIX).tempfile_in(&self.folder)?;
            file.write_all(contents)?;
            file.write_all(&key.checksum(contents))?;
            file.persist(self.path(key))?;
            // Listing the folder is slow, so the key serves as a die that decides when to.
            let roll = usize::from(key.0[0]) * PRUNE_INTERVAL / 256;
            if roll < contents.len().max(PRUNE_INTERVAL / 64) { self.shrink_to(self.limit) } else { Ok(()) }
        };
        drop(write());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_loads_only_whole_and_under_its_own_key() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key, other) = (Cache::new(&folder), Key::of(&1), Key::of(&2));
        cache.store(&key, b"machine code");
        assert_eq!(cache.load(&key).unwrap().contents, b"machine code");

        let whole = fs::read(cache.path(&key)).unwrap();
        fs::copy(cache.path(&key), cache.path(&other)).unwrap();
        assert!(cache.load(&other).is_none());
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(cache.path(&key), damaged).unwrap();
                assert!(cache.load(&key).is_none());
            }
        }
    }

    #[cfg(unix)]
    #[test]
    fn an_entry_that_others_can_write_is_not_run() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(&folder), Key::of(&1));
        cache.store(&key, b"machine code");
        assert_eq!(fs::metadata(&cache.folder).unwrap().permissions().mode() & 0o077, 0);
        fs::set_permissions(cache.path(&key), fs::Permissions::from_mode(0o666)).unwrap();
        assert!(cache.load(&key).is_none());
    }

    #[test]
    fn the_cache_stays_near_its_limit_and_clears_only_its_own_files() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { limit: 10 << 20, ..Cache::new(&folder) };
        (0..6).for_each(|number| cache.store(&Key::of(&number), &vec![0; PRUNE_INTERVAL]));
        assert_eq!(cache.usage().unwrap().entries, 2);
        fs::write(cache.folder.join("notes.txt"), "mine").unwrap();
        cache.clear().unwrap();
        assert_eq!(cache.usage().unwrap(), Usage::default());
        assert!(cache.folder.join("notes.txt").exists());
    }
}
