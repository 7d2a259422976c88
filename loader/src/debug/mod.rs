//! What a debugger needs to speak of a kernel in the terms of its source.

mod dwarf;
mod types;

pub use dwarf::{Placement, Sections};

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What a kernel's code doesn't need in order to run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugInfo {
    /// The variables in shared memory, in order of address.
    pub shared: Vec<SharedVariable>,
    /// Only code that was compiled for debugging has these.
    pub symbols: Option<Box<Symbols>>,
}

/// A variable in shared memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedVariable {
    /// Its symbol.
    pub name: String,
    /// Its address.
    pub offset: u32,
    /// Its size in bytes, or 0 for one that is `extern`, which has all the rest.
    pub size: u32,
}

impl DebugInfo {
    /// What a cubin keeps of it, if anything.
    pub(crate) fn to_bytes(&self) -> Option<Vec<u8>> {
        (*self != DebugInfo::default()).then(|| postcard::to_stdvec(self).expect("it is plain data"))
    }

    /// Damage only loses it, as the code runs without.
    pub(crate) fn from_bytes(bytes: &[u8]) -> DebugInfo {
        postcard::from_bytes(bytes).unwrap_or_default()
    }

    /// The variable at an address in shared memory, or the last one before it.
    pub fn shared_at(&self, address: u64) -> Option<&SharedVariable> {
        self.shared.iter().rfind(|variable| u64::from(variable.offset) <= address)
    }
}

/// An index into [`Symbols::types`].
pub type TypeId = u32;

/// A kernel's functions, variables and types. It may come from a damaged file, so no index in it is sure to be valid.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbols {
    /// Every function in the code, in order of address.
    pub frames: Vec<Frame>,
    /// Each comes after those that it is inside.
    pub scopes: Vec<Scope>,
    /// The variables outside every function.
    pub globals: Vec<Variable>,
    /// The types of the variables, and of their parts.
    pub types: Vec<Type>,
}

/// A function's part of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The function's first instruction.
    pub start: u32,
    /// The first instruction after its parameters have been stored.
    pub body: u32,
    /// How far below its caller's its stack pointer is.
    pub size: u32,
}

/// A function, a copy of one that was inlined, or a block of statements.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// The addresses of its instructions.
    pub code: Vec<Range<u32>>,
    /// A function's name. A block has none.
    pub function: Option<String>,
    /// The file and the line of the call, if it was inlined.
    pub inlined_at: Option<(String, u32)>,
    /// Parameters first.
    pub variables: Vec<Variable>,
}

/// A variable or a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name in the source.
    pub name: String,
    /// Its type.
    pub ty: TypeId,
    /// `None` if the compiler didn't say.
    pub place: Option<Place>,
    /// Whether it is a parameter.
    pub is_parameter: bool,
}

/// Where a variable is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// This far above its function's stack pointer.
    Stack(u32),
    /// At this address in shared memory.
    Shared(u32),
    /// It is the module's variable with this symbol.
    Symbol(String),
}

/// A type, without its qualifiers and its other names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    /// `void`, or a type that can't be shown.
    Opaque,
    /// `bool`.
    Bool,
    /// An integer or a character, of so many bytes.
    Integer {
        /// Its size.
        bytes: u8,
        /// Whether it can be negative.
        is_signed: bool,
    },
    /// A real number of so many bytes.
    Float(u8),
    /// An enumeration of so many bytes, with its values' names.
    Enumeration(u8, Vec<(String, i64)>),
    /// A pointer.
    Pointer(TypeId),
    /// A reference.
    Reference(TypeId),
    /// An array, with its length if that is known.
    Array(TypeId, Option<u64>),
    /// A struct, a class or a union, of so many bytes.
    Record(u64, Vec<Member>),
    /// A pointer that holds an address in shared memory, as OpenCL's `__local` ones do.
    SharedPointer(TypeId),
}

/// Part of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// A base class and an anonymous union have none, and their members count as the record's.
    pub name: Option<String>,
    /// Its type.
    pub ty: TypeId,
    /// Bytes from the record's start.
    pub offset: u64,
    /// A bit field's bits, counted from the lowest.
    pub bits: Option<Range<u8>>,
}

impl Symbols {
    /// The function that holds an address.
    pub fn frame_at(&self, address: u32) -> Option<&Frame> {
        self.frames.iter().rfind(|frame| frame.start <= address)
    }

    /// The scopes that hold an address, innermost first.
    pub fn scopes_at(&self, address: u32) -> impl Iterator<Item = &Scope> {
        self.scopes.iter().rev().filter(move |scope| scope.code.iter().any(|code| code.contains(&address)))
    }
}
