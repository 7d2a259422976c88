//! The syntax tree.

use crate::error::Position;
use ahash::AHashMap;
use warplift_loader::{Arch, PointerWidth};

/// An identifier, or a modifier without its dot.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub at: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float,
    Predicate,
}

/// One of PTX's fundamental types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
}

impl Type {
    pub const PRED: Type = Type { kind: Kind::Predicate, bits: 1 };
    pub const U32: Type = Type { kind: Kind::Unsigned, bits: 32 };
    pub const S32: Type = Type { kind: Kind::Signed, bits: 32 };
    pub const U64: Type = Type { kind: Kind::Unsigned, bits: 64 };
    pub const F16: Type = Type { kind: Kind::Float, bits: 16 };
    pub const F32: Type = Type { kind: Kind::Float, bits: 32 };
    pub const F64: Type = Type { kind: Kind::Float, bits: 64 };

    pub fn named(name: &str) -> Option<Type> {
        let kind = match name.as_bytes().first()? {
            _ if name == "pred" => return Some(Type::PRED),
            b'b' => Kind::Bits,
            b'u' => Kind::Unsigned,
            b's' => Kind::Signed,
            b'f' if name != "f8" => Kind::Float,
            _ => return None,
        };
        let bits = ["8", "16", "32", "64"].iter().position(|bits| *bits == &name[1..])?;
        Some(Type { kind, bits: 8 << bits })
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    pub fn words(self) -> usize {
        self.bits.div_ceil(32) as usize
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn with_bits(self, bits: u32) -> Type {
        Type { bits, ..self }
    }
}

/// A state space, or one of the opaque types, which behave like spaces of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Register,
    Param,
    Local,
    Shared,
    Global,
    Constant,
    Texture,
    Surface,
    Sampler,
}

impl Space {
    pub fn named(name: &str) -> Option<Space> {
        Some(match name {
            "reg" => Space::Register,
            "param" | "param::entry" | "param::func" => Space::Param,
            "local" => Space::Local,
            "shared" | "shared::cta" => Space::Shared,
            "global" => Space::Global,
            "const" => Space::Constant,
            "tex" | "texref" => Space::Texture,
            "surf" | "surfref" => Space::Surface,
            "samplerref" => Space::Sampler,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    Extern,
    Weak,
    Visible,
}

#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Integer(i64),
    /// The exact bits of a float.
    Single(u32),
    Double(f64),
}

impl Literal {
    /// Its bits as an operand of a type, unless it is a real number and the type is an integer.
    pub fn bits_as(self, ty: Type) -> Option<u64> {
        Some(match (self, ty.kind, ty.bits) {
            (Literal::Integer(value), Kind::Predicate, _) => (value != 0).into(),
            (Literal::Integer(value), Kind::Float, 32) => (value as f32).to_bits().into(),
            (Literal::Integer(value), Kind::Float, 64) => (value as f64).to_bits(),
            (Literal::Integer(value), ..) => value as u64,
            (Literal::Single(bits), Kind::Float | Kind::Bits, 32) => bits.into(),
            (Literal::Single(bits), Kind::Float, 64) => f64::from(f32::from_bits(bits)).to_bits(),
            (Literal::Double(value), Kind::Float | Kind::Bits, 32) => (value as f32).to_bits().into(),
            (Literal::Double(value), Kind::Float | Kind::Bits, 64) => value.to_bits(),
            _ => return None,
        })
    }
}

/// An address in an initialiser.
#[derive(Clone, Copy, Debug)]
pub struct Pointer<'a> {
    /// Where it goes, in bytes.
    pub place: u64,
    pub bytes: u32,
    pub name: Name<'a>,
    pub addend: i64,
    pub is_generic: bool,
}

/// A variable's first contents. What it leaves out is zero.
#[derive(Clone, Debug, Default)]
pub struct Contents<'a> {
    pub bytes: Vec<u8>,
    pub pointers: Vec<Pointer<'a>>,
}

/// A variable, a parameter, or a numbered family of registers.
#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    pub name: Name<'a>,
    pub linkage: Linkage,
    pub space: Space,
    pub ty: Type,
    /// The length of a vector, or 1.
    pub lanes: u32,
    pub align: u32,
    /// In bytes. Zero for an array of unstated length.
    pub size: u64,
    /// The `n` of `%r<n>`.
    pub family: Option<u64>,
    /// The space that a kernel's parameter says it points to, or its opaque type.
    pub pointee: Option<Space>,
    pub contents: Contents<'a>,
}

/// What a function takes and gives.
#[derive(Clone, Debug, Default)]
pub struct Signature<'a> {
    pub results: Vec<Declaration<'a>>,
    pub params: Vec<Declaration<'a>>,
}

/// A kernel's launch bounds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub min_blocks: Option<u32>,
    pub max_registers: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub name: Name<'a>,
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub signature: Signature<'a>,
    pub bounds: Bounds,
    /// The opening brace, if this is a definition.
    pub body: Option<Position>,
}

/// What the directives that open a unit say.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub target: Arch,
    pub pointer_width: Option<PointerWidth>,
    /// `map_f64_to_f32`, for cards with no doubles.
    pub demotes_doubles: bool,
}

#[derive(Debug)]
pub struct ParsedUnit<'a> {
    pub header: Header,
    pub variables: Vec<Declaration<'a>>,
    pub functions: Vec<Function<'a>>,
    /// Each second name of a function, with the first.
    pub aliases: Vec<[Name<'a>; 2]>,
    pub files: AHashMap<u64, String>,
    /// Where each section of debugging data opens, by its name.
    pub sections: AHashMap<&'a str, Position>,
}

/// A register, a variable, a function or a label as an operand.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub name: &'a str,
    /// The `x` of `%tid.x`, or the `b0` of a video operand.
    pub selector: Option<&'a str>,
    /// Bytes added to an address.
    pub offset: i64,
    /// The `2` of `array[2]`.
    pub index: Option<i64>,
    /// `!` before a predicate, or `-` before a video operand.
    pub negated: bool,
}

#[derive(Clone, Debug)]
pub enum Term<'a> {
    Reference(Reference<'a>),
    Literal(Literal),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`
    List(Vec<Operand<'a>>),
    /// `[a+4]`, or `[texture, {x, y}]`
    Address(Vec<Operand<'a>>),
    /// `p|q`
    Both(Box<[Operand<'a>; 2]>),
    /// `_`
    Sink,
}

#[derive(Clone, Debug)]
pub struct Operand<'a> {
    pub term: Term<'a>,
    pub at: Position,
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub guard: Option<Operand<'a>>,
    pub opcode: Name<'a>,
    pub modifiers: Vec<Name<'a>>,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug)]
pub enum Statement<'a> {
    Open,
    Close,
    Label(Name<'a>),
    Declaration(Box<Declaration<'a>>),
    Instruction(Instruction<'a>),
    /// `.loc`
    Line {
        file: u64,
        line: u32,
    },
    /// `.branchtargets`
    Targets(Name<'a>, Vec<Name<'a>>),
    Pragma(&'a str),
}
