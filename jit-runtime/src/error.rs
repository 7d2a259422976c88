//! What can go wrong on a device.

use crate::{Fault, Profile};
use std::fmt;

/// The result of a call on a device.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call on a device failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A kernel faulted, timed out or was interrupted.
    #[error("{0}")]
    Fault(Box<Fault>),
    /// A launch or an allocation is past one of the card's limits.
    #[error("{0}")]
    Limit(Box<Exceeded>),
    /// A launch's arguments don't match the kernel's parameters.
    #[error("{0}")]
    Arguments(String),
    /// A module can't run on this device.
    #[error("{0}")]
    Module(String),
    /// No kernel, symbol or texture has this name, or several have.
    #[error("{0}")]
    Name(String),
    /// An address or a range isn't what the call needs.
    #[error("{0}")]
    Address(String),
    /// A setting or a description is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The host refused memory or a thread.
    #[error("the host could not provide {0}: {1}")]
    Host(&'static str, std::io::Error),
}

/// One of a card's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Device memory.
    Memory,
    /// The sides of a grid.
    Grid,
    /// The sides of a block, or its threads.
    Block,
    /// A block's registers.
    Registers,
    /// A block's shared memory.
    SharedMemory,
    /// A thread's local memory.
    LocalMemory,
    /// A kernel's parameters.
    Parameters,
}

/// How a request is past a limit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exceeded {
    /// Which limit.
    pub limit: Limit,
    /// What was asked for, and what the card allows.
    pub message: String,
    /// A card that would do.
    pub alternative: Option<&'static Profile>,
}

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.alternative {
            Some(card) => write!(f, "{}; the {} would do", self.message, card.name),
            None => write!(f, "{}; no card of Warplift's would do", self.message),
        }
    }
}

impl Error {
    pub(crate) fn limit(limit: Limit, message: String, alternative: Option<&'static Profile>) -> Error {
        Error::Limit(Box::new(Exceeded { limit, message, alternative }))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        Error::Fault(Box::new(fault))
    }
}
