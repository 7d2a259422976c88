//! Why PTX can't be assembled, and where.

use crate::Unit;
use std::fmt;
use warplift_loader::Arch;

/// How many characters of a long line an excerpt shows on each side of the place.
const EXCERPT_REACH: usize = 80;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text isn't valid PTX.
    Syntax,
    /// No unit defines a function or a variable that is used.
    Undefined,
    /// Only a card of this architecture or a later one can do what it asks.
    NeedsNewerCard(Arch),
    /// Something is past one of the [`limits`](crate::limits), or of the card's.
    Limit,
}

/// Why PTX can't be assembled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// What sort of thing is wrong.
    pub kind: ErrorKind,
    /// The name of the unit.
    pub unit: String,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
    /// The line's text, with a caret under the place.
    pub excerpt: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}\n{}", self.unit, self.line, self.column, self.message, self.excerpt)
    }
}

impl std::error::Error for Error {}

impl From<Error> for warplift_loader::Error {
    fn from(error: Error) -> Self {
        Self::Compile(error.to_string())
    }
}

/// A place in the text of one of the units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub unit: u32,
    pub offset: u32,
}

/// An error whose line and column haven't been counted yet.
#[derive(Debug)]
pub(crate) struct Problem {
    kind: ErrorKind,
    at: Position,
    message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Problem>;

impl Position {
    pub fn problem(self, kind: ErrorKind, message: impl Into<String>) -> Problem {
        Problem { kind, at: self, message: message.into() }
    }

    pub fn invalid(self, message: impl Into<String>) -> Problem {
        self.problem(ErrorKind::Syntax, message)
    }

    /// Refuses an `amount` of something that is above its `limit`.
    pub fn limit(self, what: &str, amount: u64, limit: u64) -> Result {
        if amount > limit {
            return Err(self.problem(ErrorKind::Limit, format!("too many {what}: {amount}, and the limit is {limit}")));
        }
        Ok(())
    }

    pub fn needs(self, what: &str, arch: Arch) -> Problem {
        let card = match arch.0 {
            ..=30 => "a GTX 680 (--device gtx680)",
            31..=49 => "a later Kepler card, which Warplift doesn't model",
            _ => "a card after Kepler, which Warplift doesn't model",
        };
        self.problem(ErrorKind::NeedsNewerCard(arch), format!("`{what}` needs {arch}: {card}"))
    }
}

impl Problem {
    pub fn locate(self, units: &[Unit]) -> Error {
        let unit = units[self.at.unit as usize];
        let (before, after) = unit.text.split_at(unit.text.floor_char_boundary(self.at.offset as usize));
        let start = before.rsplit('\n').next().unwrap_or_default();
        let column = start.chars().count() + 1;
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let left: String = start.chars().skip(column.saturating_sub(EXCERPT_REACH)).map(printable).collect();
        let right: String =
            after.lines().next().unwrap_or_default().chars().take(EXCERPT_REACH).map(printable).collect();
        Error {
            kind: self.kind,
            unit: unit.name.to_owned(),
            line: before.matches('\n').count() + 1,
            column,
            message: self.message,
            excerpt: format!("    {left}{}\n    {}^", right.trim_end(), " ".repeat(left.chars().count())),
        }
    }
}
