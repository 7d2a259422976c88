//! Queries: the `clGet…Info` functions all take a number, and give bytes.

use crate::abi::{Handle, Out};
use crate::error::Result;

/// Declares an enum of the specification's constants, with `parse`, which makes any other number `INVALID_VALUE`.
macro_rules! constants {
    ($(#[$doc:meta])* $vis:vis enum $name:ident: $what:literal { $($variant:ident $(= $number:literal)?),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis enum $name { $($variant $(= $number)?),+ }

        impl $name {
            $vis fn parse(number: u32) -> $crate::error::Result<Self> {
                let found = [$(Self::$variant),+].into_iter().find(|&it| it as u32 == number);
                found.ok_or_else(|| error!(INVALID_VALUE, "{number:#x} is not {} in OpenCL 1.2", $what))
            }
        }
    };
}

/// An answer, as C lays it out.
pub(crate) struct Info(Vec<u8>);

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl From<$number> for Info {
            fn from(value: $number) -> Info {
                Info(value.to_ne_bytes().into())
            }
        }
    )*};
}
numbers!(i32 u32 u64 usize);

impl From<bool> for Info {
    fn from(value: bool) -> Info {
        u32::from(value).into()
    }
}

impl From<Handle> for Info {
    fn from(handle: Handle) -> Info {
        handle.0.into()
    }
}

impl From<&str> for Info {
    fn from(text: &str) -> Info {
        Info::string(text.as_bytes())
    }
}

impl From<String> for Info {
    fn from(text: String) -> Info {
        text.as_str().into()
    }
}

impl Info {
    pub fn string(bytes: &[u8]) -> Info {
        Info([bytes, &[0]].concat())
    }

    pub fn list<T: Into<Info>>(values: impl IntoIterator<Item = T>) -> Info {
        Info(values.into_iter().flat_map(|value| value.into().0).collect())
    }

    /// A `size_t`.
    pub fn size(value: impl Into<u64>) -> Info {
        (value.into() as usize).into()
    }

    /// Gives the answer and its size to a caller who has `room` bytes for it.
    pub fn give(self, room: usize, value: Out<u8>, size: Out<usize>) -> Result<()> {
        let needed = self.0.len();
        require!(
            value.is_null() || room >= needed,
            INVALID_VALUE,
            "the answer takes {needed} bytes, and was given {room}"
        );
        value.set_all(&self.0);
        size.set(needed);
        Ok(())
    }
}
