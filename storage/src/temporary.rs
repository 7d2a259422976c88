//! Temporary files and folders. Each is locked while it is in use, so a later run can clear what a killed one left.

use crate::private::is_private;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use tempfile::{NamedTempFile, TempDir};

const FOLDER_PREFIX: &str = "warplift-";
/// The file that marks a folder as a [`Scratch`], and holds its lock.
const MARKER: &str = ".warplift-scratch";
const DRAFT_PREFIX: &str = ".warplift-draft-";

/// A private folder that is removed when this is dropped or, if the process is killed, by the next to make one there.
#[derive(Debug)]
pub struct Scratch {
    /// It comes first, since Windows won't remove a file that is open.
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    /// One in the system's temporary folder.
    pub fn new() -> io::Result<Scratch> {
        Scratch::new_in(&std::env::temp_dir())
    }

    /// One in a given folder.
    pub fn new_in(parent: &Path) -> io::Result<Scratch> {
        sweep_once(parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(FOLDER_PREFIX).tempdir_in(parent)?;
        // The marker gets its name only once it is locked.
        let marker = NamedTempFile::new_in(&folder)?;
        lock(marker.as_file());
        Ok(Scratch { _lock: marker.persist(folder.path().join(MARKER))?, folder })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl AsRef<Path> for Scratch {
    fn as_ref(&self) -> &Path {
        self.path()
    }
}

/// A new file in a folder, to be written and then renamed. It has the permissions of any new file.
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    sweep_once(folder);
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    lock(draft.as_file());
    Ok(draft)
}

/// Where a file system has no locks, [`is_abandoned`] never says yes.
fn lock(file: &File) {
    let _ = file.lock();
}

fn sweep_once(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        sweep(folder);
    }
}

fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let is_named = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        let is_ours = || entry.metadata().is_ok_and(|it| it.is_dir() && is_private(&it));
        if is_named(FOLDER_PREFIX) && is_ours() && is_abandoned(&path.join(MARKER)) {
            let _ = fs::remove_dir_all(path);
        } else if is_named(DRAFT_PREFIX) && entry.metadata().is_ok_and(|it| was_locked(&it)) && is_abandoned(&path) {
            let _ = fs::remove_file(path);
        }
    }
}

/// A draft is locked just after it is made, and before it is written.
fn was_locked(draft: &fs::Metadata) -> bool {
    let age = draft.modified().ok().and_then(|time| time.elapsed().ok());
    draft.len() > 0 || age > Some(Duration::from_secs(60))
}

fn is_abandoned(path: &Path) -> bool {
    // Opening anything but a file could block.
    fs::symlink_metadata(path).is_ok_and(|it| it.is_file())
        && File::options().write(true).open(path).is_ok_and(|file| file.try_lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_sweep_takes_only_what_a_dead_run_left() {
        let parent = tempfile::tempdir().unwrap();
        let draft = || {
            let mut draft = draft_in(parent.path()).unwrap();
            draft.write_all(b"half").unwrap();
            draft
        };
        let (live_folder, live_draft) = (Scratch::new_in(parent.path()).unwrap(), draft());
        let Scratch { _lock, folder } = Scratch::new_in(parent.path()).unwrap();
        let (dead_folder, dead_draft) = (folder.keep(), draft().keep().unwrap().1);
        drop(_lock);
        let users = parent.path().join("warplift-source");
        crate::private::create_private_folder(&users).unwrap();

        sweep(parent.path());
        assert!(live_folder.path().exists() && live_draft.path().exists() && users.exists());
        assert!(!dead_folder.exists() && !dead_draft.exists());
    }
}
