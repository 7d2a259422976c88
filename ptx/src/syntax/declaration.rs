//! Variables, parameters and initialisers.

use super::lexer::Token;
use super::parser::Parser;
use super::{Contents, Declaration, Linkage, Name, Pointer, Signature, Space, Type};
use crate::error::Result;
use crate::limits;
use warplift_loader::Arch;
use warplift_loader::limits::VARIABLE_BYTES;

impl<'a> Parser<'a> {
    pub fn linkage(&mut self) -> Result<Linkage> {
        let linkage = match self.token {
            Token::Dot("extern") => Linkage::Extern,
            Token::Dot("visible") => Linkage::Visible,
            Token::Dot("weak" | "common") => Linkage::Weak,
            _ => return Ok(Linkage::Private),
        };
        self.advance()?;
        Ok(linkage)
    }

    /// A statement that declares one or more variables.
    pub fn variables(&mut self, linkage: Linkage) -> Result<Vec<Declaration<'a>>> {
        let shared = self.attributes(linkage)?;
        let variables = self.separated(|parser| parser.declarator(shared.clone()))?;
        self.expect(";")?;
        Ok(variables)
    }

    /// What follows `.func`, `.entry` or `.callprototype`, as far as the end of the parameters.
    pub fn signature(&mut self) -> Result<(Name<'a>, Signature<'a>)> {
        let results = self.parameters()?;
        let name = self.name()?;
        Ok((name, Signature { results, params: self.parameters()? }))
    }

    fn parameters(&mut self) -> Result<Vec<Declaration<'a>>> {
        if !self.eat("(")? {
            return Ok(Vec::new());
        }
        self.until(")", |parser| {
            let attributes = parser.attributes(Linkage::Private)?;
            if !matches!(attributes.space, Space::Param | Space::Register) {
                return Err(attributes.name.at.invalid("a parameter is in `.param` or `.reg`"));
            }
            parser.declarator(attributes)
        })
    }

    /// All that comes before a variable's name.
    fn attributes(&mut self, linkage: Linkage) -> Result<Declaration<'a>> {
        let name = Name { text: "", at: self.at };
        let (mut space, mut pointee, mut ty, mut lanes, mut align) = (None, None, None, 1, 1);
        let mut is_pointer = false;
        while let Some(Name { text, at }) = self.modifier()? {
            match (text, Space::named(text)) {
                ("ptr", _) => is_pointer = true,
                // After `.ptr`, the alignment is that of what it points to.
                ("align", _) if is_pointer => drop(self.alignment()?),
                ("align", _) => align = self.alignment()?,
                ("v2", _) => lanes = 2,
                ("v4", _) => lanes = 4,
                ("attribute", _) => self.managed()?,
                ("f16x2", _) => ty = Some(Type::U32),
                (_, Some(named)) if space == Some(Space::Param) => pointee = Some(named),
                (_, Some(named)) => {
                    space = Some(named);
                    self.skip_bank()?;
                }
                _ => ty = Some(Type::named(text).ok_or_else(|| at.invalid(format!("`.{text:.60}` is unknown here")))?),
            }
        }
        let space =
            space.ok_or_else(|| name.at.invalid("expected a directive, or a declaration with its state space"))?;
        let is_opaque = matches!(pointee.unwrap_or(space), Space::Texture | Space::Surface | Space::Sampler);
        let ty = ty.or(is_opaque.then_some(Type::U64)).ok_or_else(|| self.expected("a type"))?;
        if ty == Type::PRED && space != Space::Register {
            return Err(name.at.invalid("only a register can be a predicate"));
        }
        let (size, contents) = (ty.bytes() * lanes, Contents::default());
        let (align, size) = (align.max(size), size.into());
        Ok(Declaration { name, linkage, space, ty, lanes, align, size, family: None, pointee, contents })
    }

    /// Old PTX may ask for a constant bank by number, which only the driver could tell.
    fn skip_bank(&mut self) -> Result {
        if self.eat("[")? {
            self.integer()?;
            self.expect("]")?;
        }
        Ok(())
    }

    /// A managed variable is a global one to a kernel.
    fn managed(&mut self) -> Result {
        self.expect("(")?;
        if !self.eat_directive("managed")? {
            return Err(self.at.needs("this attribute", Arch(90)));
        }
        self.expect(")")
    }

    fn alignment(&mut self) -> Result<u32> {
        let (at, align) = (self.at, self.count("bytes of alignment", limits::ALIGNMENT)?);
        if align.is_power_of_two() { Ok(align as u32) } else { Err(at.invalid("an alignment is a power of two")) }
    }

    fn declarator(&mut self, mut variable: Declaration<'a>) -> Result<Declaration<'a>> {
        variable.name = self.name()?;
        if self.eat("<")? {
            variable.family = Some(self.count("registers", u32::MAX.into())?);
            self.expect(">")?;
        }
        let mut lengths = Vec::new();
        while self.eat("[")? {
            let length = if self.sees("]") { 0 } else { self.integer()? as u64 };
            variable.size = variable.size.saturating_mul(length.max(1));
            self.at.limit("bytes in a variable", variable.size, VARIABLE_BYTES)?;
            lengths.push(length);
            self.at.limit("dimensions", lengths.len() as u64, limits::NESTING as u64)?;
            self.expect("]")?;
        }
        if variable.space == Space::Register && !lengths.is_empty() {
            return Err(variable.name.at.invalid("a register can't be an array"));
        }
        let (row, is_unsized) = (variable.size, lengths.first() == Some(&0));
        lengths.extend((variable.lanes > 1).then_some(u64::from(variable.lanes)));
        let filled = if self.eat("=")? { self.initialiser(&mut variable, &lengths)? } else { 0 };
        if is_unsized {
            variable.size = filled.next_multiple_of(row);
        } else if filled > variable.size {
            return Err(variable.name.at.invalid("the initialiser is longer than the variable"));
        }
        Ok(variable)
    }

    /// Gives how many bytes it covers.
    fn initialiser(&mut self, variable: &mut Declaration<'a>, lengths: &[u64]) -> Result<u64> {
        if !matches!(variable.space, Space::Global | Space::Constant) {
            return Err(self.at.invalid("only `.global` and `.const` variables can have an initialiser"));
        }
        let filled = self.elements(&mut variable.contents, variable.ty, lengths, 0)?;
        self.initialised += filled.max(variable.size);
        self.at.limit("initialised bytes", self.initialised, limits::INITIALISED_BYTES)?;
        Ok(filled)
    }

    /// A value or a list of them, which starts `start` bytes into the variable. Gives where it ends.
    fn elements(&mut self, contents: &mut Contents<'a>, ty: Type, lengths: &[u64], start: u64) -> Result<u64> {
        if !self.eat("{")? {
            return self.element(contents, ty, start);
        }
        let inner = lengths.get(1..).unwrap_or_default();
        let row: u64 = inner.iter().map(|length| length.max(&1)).product::<u64>() * u64::from(ty.bytes());
        let mut end = start;
        self.until("}", |parser| {
            let (at, next_row) = (parser.at, parser.sees("{").then_some(end + row));
            end = parser.elements(contents, ty, inner, end)?;
            if next_row.is_some_and(|next_row| end > next_row) {
                return Err(at.invalid("this row of the initialiser is too long"));
            }
            end = next_row.unwrap_or(end);
            Ok(())
        })?;
        Ok(end)
    }

    /// A number or an address, which goes at `place`. Gives where it ends.
    fn element(&mut self, contents: &mut Contents<'a>, ty: Type, place: u64) -> Result<u64> {
        let (at, end) = (self.at, place + u64::from(ty.bytes()));
        at.limit("initialised bytes", self.initialised + end, limits::INITIALISED_BYTES)?;
        contents.bytes.resize(end as usize, 0);
        if matches!(self.token, Token::Name(_)) {
            contents.pointers.push(self.pointer(place, ty.bytes())?);
            return Ok(end);
        }
        let bits = self.literal()?.bits_as(ty).ok_or_else(|| at.invalid("this number doesn't fit the type"))?;
        if self.eat("(")? {
            self.pointer_byte(contents, place, bits)?;
        } else {
            contents.bytes[place as usize..].copy_from_slice(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
        Ok(end)
    }

    /// A packed structure has a pointer as its bytes in turn: `0xFF(name), 0xFF00(name)` and so on.
    fn pointer_byte(&mut self, contents: &mut Contents<'a>, place: u64, mask: u64) -> Result {
        let pointer = self.pointer(place, 1)?;
        let continues = |last: &Pointer| {
            last.name.text == pointer.name.text
                && last.place + u64::from(last.bytes) == place
                && 0xff_u64.checked_shl(8 * last.bytes) == Some(mask)
        };
        match contents.pointers.last_mut() {
            _ if mask == 0xff => contents.pointers.push(pointer),
            Some(last) if continues(last) => last.bytes += 1,
            _ => return Err(pointer.name.at.invalid("the bytes of an address must come in order")),
        }
        self.expect(")")
    }

    fn pointer(&mut self, place: u64, bytes: u32) -> Result<Pointer<'a>> {
        let mut name = self.name()?;
        let is_generic = name.text == "generic" && self.eat("(")?;
        if is_generic {
            name = self.name()?;
            self.expect(")")?;
        }
        Ok(Pointer { place, bytes, name, addend: self.addend()?, is_generic })
    }
}
