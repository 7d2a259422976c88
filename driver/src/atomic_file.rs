//! Writing without ever leaving half a file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// The folder that holds a file, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file's new contents, which take its place only on [`Staged::commit`].
pub struct Staged {
    file: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Staged {
    /// Writes the new contents beside the file.
    pub fn new(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<Self> {
        // Replace what a link leads to, and keep the link.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = warplift_storage::draft_in(folder_of(&target))?;
        if let Ok(old) = fs::metadata(&target) {
            if old.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(file.as_file());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        Ok(Self { file, target })
    }

    /// Replaces the file.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(&self.target).map(drop).map_err(|error| error.error)
    }
}

/// Writes a file so that it has either its old contents or all of its new ones.
///
/// A device or a pipe, such as `/dev/stdout`, can't be replaced and is written directly.
pub fn write_atomic(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    // Standard output may be a file, which others have written to.
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
    if is_stream || fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        let mut file = File::options().write(true).open(path)?;
        if file.metadata()?.is_file() {
            file.seek(SeekFrom::End(0))?;
        }
        let mut writer = BufWriter::new(&file);
        return write(&mut writer).and_then(|()| writer.flush());
    }
    Staged::new(path, write)?.commit()
}
