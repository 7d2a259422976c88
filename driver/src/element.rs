//! The types of a buffer's elements, and numbers as a launch file writes them.

use std::fmt;
use std::ops::RangeInclusive;

use half::f16;

/// The type of a buffer's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are Rust's")]
pub enum Element {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// A number that has no type yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Written without a point or an exponent.
    Integer(i128),
    /// Any other.
    Float(f64),
}

impl Number {
    #[doc(hidden)]
    pub fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl Element {
    #[doc(hidden)]
    pub const NAMES: [(&str, Self); 11] = [
        ("i8", Self::I8),
        ("u8", Self::U8),
        ("i16", Self::I16),
        ("u16", Self::U16),
        ("i32", Self::I32),
        ("u32", Self::U32),
        ("i64", Self::I64),
        ("u64", Self::U64),
        ("f16", Self::F16),
        ("f32", Self::F32),
        ("f64", Self::F64),
    ];

    /// The name in a launch file, such as `f32`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The type with that name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    #[doc(hidden)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    #[doc(hidden)]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The values of an integer type.
    #[doc(hidden)]
    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1i128 << (8 * self.size());
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// The bits of a number, if the type can hold it.
    #[doc(hidden)]
    pub fn encode(self, number: Number) -> Result<u64, String> {
        let range = self.range();
        match number {
            _ if self.is_float() => {
                let (value, bits) = (number.float(), self.round(number.float()));
                let overflowed = value.is_finite() && self.float(bits).is_infinite();
                if overflowed { Err(format!("{value:e} is too large for {self}")) } else { Ok(bits) }
            }
            Number::Integer(value) if range.contains(&value) => Ok(value as u64),
            Number::Integer(value) => {
                Err(format!("{value} doesn't fit {self}, which goes from {} to {}", range.start(), range.end()))
            }
            Number::Float(value) => Err(format!("{self} needs an integer, not {value:?}")),
        }
    }

    /// The bits of the nearest float of this type.
    #[doc(hidden)]
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f64(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The value of a float of this type.
    #[doc(hidden)]
    pub fn float(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The elements in little-endian bytes, as bits.
    #[doc(hidden)]
    pub fn split(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks_exact(self.size()).map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// Appends an element's little-endian bytes.
    #[doc(hidden)]
    pub fn push(self, bits: u64, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    /// The shortest text that a launch file reads back as the same value.
    #[doc(hidden)]
    pub fn show(self, bits: u64) -> String {
        let unused = 64 - 8 * self.size();
        match self {
            _ if self.is_float() && self.float(bits).is_nan() => "nan".to_owned(),
            Self::F16 | Self::F32 => {
                // A launch file's numbers are rounded to a double first, which rarely changes the result.
                let short = format!("{:?}", self.float(bits) as f32);
                let exact = short.parse().is_ok_and(|value| self.round(value) == bits);
                if exact { short } else { format!("{:?}", self.float(bits)) }
            }
            Self::F64 => format!("{:?}", self.float(bits)),
            _ if self.is_signed() => ((bits << unused) as i64 >> unused).to_string(),
            _ => bits.to_string(),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
