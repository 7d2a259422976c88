//! The errors in what clang printed.

use std::path::Path;

/// One error, with its place.
#[derive(Clone, Copy)]
pub(super) struct Complaint<'a> {
    pub file: &'a Path,
    line: usize,
    column: usize,
    pub message: &'a str,
    /// What the first note on it says, if anything.
    pub note: &'a str,
}

impl<'a> Complaint<'a> {
    pub fn all(log: &'a str) -> Vec<Self> {
        let mut complaints: Vec<Self> = Vec::new();
        for line in log.lines() {
            if let Some((place, message)) = line.split_once(": error: ") {
                complaints.extend(Self::at(place, message));
            } else if let Some((place, note)) = line.split_once(": note: ") {
                if let Some(last) = complaints.last_mut().filter(|last| last.note.is_empty()) {
                    last.note = note;
                }
                // The fault may be in a macro's own file.
                complaints.extend(Self::at(place, note).filter(|_| note.starts_with("expanded")));
            }
        }
        complaints
    }

    fn at(place: &'a str, message: &'a str) -> Option<Self> {
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Self { file: Path::new(parts.next()?), line, column, message, note: "" })
    }

    /// Its place in bytes from the start of the file.
    pub fn offset(&self, source: &[u8]) -> Option<usize> {
        let lines_before = source.split_inclusive(|&byte| byte == b'\n').take(self.line.checked_sub(1)?);
        let offset = lines_before.map(<[u8]>::len).sum::<usize>() + self.column.checked_sub(1)?;
        (offset < source.len()).then_some(offset)
    }
}
