//! Bad input, and the wording that its messages share.

use std::fmt::{self, Display};
use std::path::Path;

/// Bad input. The message names the file, the place and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    #[doc(hidden)]
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    #[doc(hidden)]
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

/// Says that `name` is not among the `known` ones, and which of them is nearest.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let hint = warplift_decoder::did_you_mean(name, known.iter().copied(), usize::MAX);
    match known.len() {
        0 => format!("unknown {what} `{name}`: there are none"),
        1 => format!("unknown {what} `{name}`{hint}"),
        _ => format!("unknown {what} `{name}`{hint} Known: {}", List(&known)),
    }
}

/// Names separated by commas, cut short if there are many.
pub struct List<'a, T>(pub &'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 24;
        for (index, name) in self.0.iter().take(SHOWN).enumerate() {
            write!(f, "{}{name}", if index == 0 { "" } else { ", " })?;
        }
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
