//! The shape of an array.

use std::fmt;

use warplift_driver::element::Element;

/// An array's type and length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The type of each element.
    pub element: Element,
    /// The number of elements.
    pub count: u64,
}

impl Layout {
    /// `bytes` seen as elements of a type, if they divide evenly.
    pub(crate) fn of_bytes(element: Element, bytes: u64) -> Result<Self, String> {
        match bytes % element.size() as u64 {
            0 => Ok(Self { element, count: bytes / element.size() as u64 }),
            _ => Err(format!("{bytes} bytes are not a whole number of {element} elements")),
        }
    }

    /// Its size in bytes.
    pub fn bytes(self) -> u64 {
        self.count.saturating_mul(self.element.size() as u64)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.element, self.count)
    }
}
