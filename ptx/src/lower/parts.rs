//! An instruction's modifiers and operands. Every modifier must be taken, so that none is ignored in silence.

use crate::error::{Position, Problem, Result};
use crate::syntax::{Instruction, Kind, Name, Operand, Space, Type};
use smallvec::SmallVec;
use warplift_loader::Arch;

/// The starts of modifiers that only later cards have, with the first architecture that does.
#[rustfmt::skip]
const NEWER: &[(&str, u32)] = &[
    ("f16x2", 53), ("b128", 70), ("bf16", 80), ("tf32", 80), ("NaN", 80), ("relu", 80), ("xorsign", 86), ("e4m3", 89),
    ("e5m2", 89), ("cluster", 90), ("shared::cluster", 90), ("s16x2", 90), ("u16x2", 90), ("async", 90), ("v8", 100),
];

pub const ROUNDINGS: [&str; 4] = ["rn", "rm", "rp", "rz"];

pub struct Parts<'a, 'i> {
    instruction: &'i Instruction<'a>,
    left: SmallVec<[Name<'a>; 6]>,
}

impl<'a, 'i> Parts<'a, 'i> {
    pub fn new(instruction: &'i Instruction<'a>) -> Self {
        Self { instruction, left: SmallVec::from_slice(&instruction.modifiers) }
    }

    pub fn opcode(&self) -> &'a str {
        self.instruction.opcode.text
    }

    pub fn at(&self) -> Position {
        self.instruction.opcode.at
    }

    fn spelling(&self) -> String {
        let modifiers = self.instruction.modifiers.iter().take(12).map(|modifier| format!(".{:.40}", modifier.text));
        self.opcode().to_owned() + &modifiers.collect::<String>()
    }

    pub fn needs(&self, arch: Arch) -> Problem {
        self.at().needs(&self.spelling(), arch)
    }

    /// A mistake in the instruction, unless the trouble is that it is for a later card.
    pub fn invalid(&self, message: impl Into<String>) -> Problem {
        let is_used = |start| self.left.iter().any(|modifier| modifier.text.starts_with(start));
        let newer = NEWER.iter().filter(|(start, _)| is_used(*start)).map(|&(_, arch)| Arch(arch)).max();
        newer.map_or_else(|| self.at().invalid(message), |arch| self.needs(arch))
    }

    pub fn lacks(&self, what: &str) -> Problem {
        self.invalid(format!("`{}` needs {what}", self.spelling()))
    }

    pub fn unknown_form(&self) -> Problem {
        self.invalid(format!("PTX has no `{}`", self.spelling()))
    }

    /// Takes the first modifier that has a meaning.
    pub fn take<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, found) =
            self.left.iter().enumerate().find_map(|(index, name)| Some((index, meaning(name.text)?)))?;
        self.left.remove(index);
        Some(found)
    }

    /// Whether it has a modifier that is yet to be taken.
    pub fn has(&self, name: &str) -> bool {
        self.left.iter().any(|modifier| modifier.text == name)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.choice(&[name]).is_some()
    }

    /// Takes one of several modifiers, and gives its index.
    pub fn choice(&mut self, names: &[&str]) -> Option<u64> {
        self.take(|text| names.iter().position(|name| *name == text)).map(|index| index as u64)
    }

    pub fn required(&mut self, names: &[&str]) -> Result<u64> {
        self.choice(names).ok_or_else(|| self.lacks(&format!("one of .{}", names.join(", ."))))
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.take(Type::named).ok_or_else(|| self.lacks("a type"))
    }

    /// The next type, which must pass a test.
    pub fn ty_where(&mut self, is_allowed: impl Fn(Type) -> bool) -> Result<Type> {
        let ty = self.ty()?;
        if is_allowed(ty) { Ok(ty) } else { Err(self.unknown_form()) }
    }

    pub fn integer_type(&mut self) -> Result<Type> {
        self.ty_where(|ty| !matches!(ty.kind, Kind::Float | Kind::Predicate))
    }

    /// The type of something that can be in memory.
    pub fn data_type(&mut self) -> Result<Type> {
        self.ty_where(|ty| ty != Type::PRED)
    }

    pub fn float_type(&mut self) -> Result<Type> {
        let ty = self.ty_where(Type::is_float)?;
        if ty == Type::F16 { Err(self.needs(Arch(53))) } else { Ok(ty) }
    }

    pub fn is_float(&self) -> bool {
        self.opcode() == "fma" || self.left.iter().any(|name| Type::named(name.text).is_some_and(Type::is_float))
    }

    pub fn space(&mut self) -> Option<Space> {
        self.take(Space::named)
    }

    pub fn lanes(&mut self) -> u32 {
        self.choice(&["v2", "v4"]).map_or(1, |index| 2 << index)
    }

    pub fn all_operands(&self) -> &'i [Operand<'a>] {
        &self.instruction.operands
    }

    pub fn exactly(&self, count: usize) -> Result<&'i [Operand<'a>]> {
        let operands = self.all_operands();
        if operands.len() != count {
            return Err(self.lacks(&format!("{count} operand(s), and has {}", operands.len())));
        }
        Ok(operands)
    }

    pub fn operands<const N: usize>(&self) -> Result<[&'i Operand<'a>; N]> {
        let operands = self.exactly(N)?;
        Ok(std::array::from_fn(|index| &operands[index]))
    }

    pub fn finish(self) -> Result {
        match self.left.first() {
            Some(extra) => Err(self.invalid(format!("`.{:.40}` has no meaning in `{}`", extra.text, self.spelling()))),
            None => Ok(()),
        }
    }
}
