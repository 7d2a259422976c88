//! Files that only this user can change.

use std::io;

/// Makes a folder, with its parents, that only this user can enter.
pub(crate) fn create_private_folder(path: &std::path::Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Whether a file is this user's, and nobody else can write it.
#[cfg(unix)]
pub(crate) fn is_private(file: &std::fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: this call has no requirements.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// Elsewhere, the user's own cache folder is private already.
#[cfg(not(unix))]
pub(crate) fn is_private(_file: &std::fs::Metadata) -> bool {
    true
}
