//! The text of the source files that a module names.

use std::fs;
use std::path::{Path, PathBuf};

/// A larger file is no source.
const MOST_BYTES: u64 = 16 << 20;
/// The most characters of a line that are shown.
const MOST_CHARACTERS: usize = 200;

/// The lines of a file that is found from one of some folders, and lies under one of them: a module may come from a
/// stranger. A file that has moved is also looked for by its last component.
pub fn source_lines(folders: &[PathBuf], file: &str) -> Option<Vec<String>> {
    let folders: Vec<PathBuf> = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let names = [Some(Path::new(file)), Path::new(file).file_name().map(Path::new)];
    let paths = names.into_iter().flatten().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    let path = paths.filter_map(|path| path.canonicalize().ok()).find(|path| {
        let is_source = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES);
        is_source && folders.iter().any(|folder| path.starts_with(folder))
    })?;
    let shown = |line: &str| {
        let characters = line.chars().filter(|&it| it == '\t' || !it.is_control());
        characters.take(MOST_CHARACTERS).collect()
    };
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim_start_matches('\u{feff}').lines().map(shown).collect())
}

/// One line of such a file, counted from 1, without its indentation.
pub fn source_line(folders: &[PathBuf], file: &str, line: u32) -> Option<String> {
    let lines = source_lines(folders, file)?;
    Some(lines.get((line as usize).checked_sub(1)?)?.trim().to_owned())
}
