//! Which files a launch file may touch.

use std::path::{Path, PathBuf};

use warplift_driver::folder_of;
pub(crate) use warplift_driver::{Staged, write_atomic};

/// The folders that one launch file may use. It may come from a stranger, so it gets no others.
#[derive(Clone, Debug)]
pub(crate) struct Sandbox {
    folder: PathBuf,
    allowed: Vec<PathBuf>,
}

impl Sandbox {
    /// Allows the launch file's folder, the working directory and `roots`.
    pub(crate) fn new(launch_file: &Path, roots: &[PathBuf]) -> Self {
        let folder = launch_file.parent().unwrap_or(Path::new("")).to_owned();
        let allowed = [folder_of(launch_file), Path::new(".")].into_iter().chain(roots.iter().map(PathBuf::as_path));
        Self { folder, allowed: allowed.filter_map(|folder| folder.canonicalize().ok()).collect() }
    }

    /// Allows every file, for names that the user typed.
    pub(crate) fn open() -> Self {
        Self { folder: PathBuf::new(), allowed: vec![PathBuf::new()] }
    }

    /// The folders that are allowed, with links resolved.
    pub(crate) fn folders(&self) -> &[PathBuf] {
        &self.allowed
    }

    /// The path as the user would write it, unchecked.
    pub(crate) fn shown(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The path of an existing regular file.
    pub(crate) fn readable(&self, name: &str) -> Result<PathBuf, String> {
        let path = self.shown(name);
        let real = path.canonicalize().map_err(|error| {
            let hint = if name.contains('\\') { "; write paths with `/`, which works everywhere" } else { "" };
            format!("can't read {}: {error}{hint}", path.display())
        })?;
        self.admit(&path, &real)?;
        if !real.is_file() {
            return Err(format!("{} is not a regular file", path.display()));
        }
        Ok(path)
    }

    /// The path of an existing folder.
    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf, String> {
        let path = Path::new(".").join(self.shown(name));
        let real = path.canonicalize().ok().filter(|real| real.is_dir());
        self.admit(&path, &real.ok_or_else(|| format!("there is no folder {}", path.display()))?)?;
        Ok(path)
    }

    /// The path of a regular file, which need not exist yet.
    pub(crate) fn writable(&self, name: &str) -> Result<PathBuf, String> {
        let path = self.shown(name);
        if path.symlink_metadata().is_ok() {
            return self.readable(name);
        }
        let folder = folder_of(&path).canonicalize();
        self.admit(&path, &folder.map_err(|error| format!("can't write {}: {error}", path.display()))?)?;
        Ok(path)
    }

    fn admit(&self, path: &Path, real: &Path) -> Result<(), String> {
        if self.allowed.iter().any(|folder| real.starts_with(folder)) {
            return Ok(());
        }
        Err(format!(
            "{} leads to {}, outside the launch file's folder and the working directory; --root DIR allows more",
            path.display(),
            real.display()
        ))
    }
}
