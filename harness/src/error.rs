//! Errors that point into a launch file.

use std::fmt::Display;
use std::path::Path;

pub use warplift_driver::error::Error;
pub(crate) use warplift_driver::error::{List, unknown};

/// The most of a line that an error quotes, in characters.
const EXCERPT: usize = 120;

/// A byte offset in a launch file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place(pub(crate) usize);

impl Place {
    pub(crate) fn problem(self, message: impl Display) -> Problem {
        Problem { place: self, message: message.to_string() }
    }

    /// The line, from 1.
    pub(crate) fn line(self, text: &str) -> usize {
        text[..text.floor_char_boundary(self.0)].matches('\n').count() + 1
    }
}

/// A value, and where the launch file gives it.
#[derive(Clone, Debug)]
pub(crate) struct At<T> {
    pub(crate) value: T,
    pub(crate) place: Place,
}

/// An error that has yet to be joined to its file.
#[derive(Debug)]
pub(crate) struct Problem {
    place: Place,
    message: String,
}

impl Problem {
    /// Words the problem as a compiler would, quoting the line.
    pub(crate) fn locate(self, path: &Path, text: &str) -> Error {
        let offset = text.floor_char_boundary(self.place.0);
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let column = text[start..offset].chars().count();
        let hidden = column.saturating_sub(EXCERPT / 2);
        let line = text[start..].lines().next().unwrap_or_default();
        let excerpt: String =
            line.chars().skip(hidden).take(EXCERPT).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let (path, line, indent) = (path.display(), self.place.line(text), column - hidden);
        Error::new(format!(
            "{path}: line {line}, column {}: {}\n  | {excerpt}\n  | {:indent$}^",
            column + 1,
            self.message,
            ""
        ))
    }
}

/// Blames a place in the launch file for any error.
pub(crate) trait Blame<T> {
    fn at(self, place: Place) -> Result<T, Problem>;
}

impl<T, E: Display> Blame<T> for Result<T, E> {
    fn at(self, place: Place) -> Result<T, Problem> {
        self.map_err(|error| place.problem(error))
    }
}
