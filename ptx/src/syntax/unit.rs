//! The top level of a unit.

use super::lexer::Token;
use super::parser::Parser;
use super::{Bounds, Function, Header, Linkage, Literal, Name, ParsedUnit};
use crate::error::{Position, Result};
use crate::limits;
use ahash::AHashMap;
use warplift_loader::{Arch, PointerWidth};

/// Parses all of a unit but the bodies of its functions.
pub fn parse_unit(text: &str, unit: u32) -> Result<ParsedUnit<'_>> {
    let start = Position { unit, offset: 0 };
    start.limit("bytes of PTX", text.len() as u64, limits::UNIT_BYTES as u64)?;
    let mut parser = Parser::new(text, start)?;
    let mut parsed = ParsedUnit {
        header: parser.header()?,
        variables: Vec::new(),
        functions: Vec::new(),
        aliases: Vec::new(),
        files: AHashMap::new(),
        sections: AHashMap::new(),
    };
    while !matches!(parser.token, Token::End) {
        parser.item(&mut parsed)?;
    }
    Ok(parsed)
}

impl<'a> Parser<'a> {
    fn header(&mut self) -> Result<Header> {
        if !self.eat_directive("version")? {
            return Err(self.expected("`.version`"));
        }
        if !matches!(self.token, Token::Number(Literal::Double(_))) {
            return Err(self.expected("a version such as 3.0"));
        }
        self.advance()?;
        if !self.eat_directive("target")? {
            return Err(self.expected("`.target`"));
        }
        let mut header = Header { target: Arch(10), pointer_width: None, demotes_doubles: false };
        for Name { text, at } in self.separated(Self::name)? {
            match text {
                "map_f64_to_f32" => header.demotes_doubles = true,
                "debug" | "texmode_unified" | "texmode_independent" => {}
                // Targets from sm_90 on may end in a letter.
                _ => header.target = text.trim_end_matches(['a', 'f']).parse().map_err(|cause| at.invalid(cause))?,
            }
        }
        if self.eat_directive("address_size")? {
            let (at, bits) = (self.at, self.count("bits in an address", 64)?);
            let width = PointerWidth::from_bits(bits as u32).ok_or_else(|| at.invalid("an address has 32 or 64 bits"));
            header.pointer_width = Some(width?);
        }
        Ok(header)
    }

    fn item(&mut self, unit: &mut ParsedUnit<'a>) -> Result {
        let linkage = self.linkage()?;
        match self.token {
            Token::Dot(kind @ ("entry" | "func")) => unit.functions.push(self.function(linkage, kind == "entry")?),
            Token::Dot("file") => unit.files.extend([self.file()?]),
            Token::Dot("section") => unit.sections.extend([self.section()?]),
            Token::Dot("pragma") => drop(self.pragma()?),
            Token::Dot("loc") => drop(self.line()?),
            Token::Dot("alias") => unit.aliases.push(self.alias()?),
            Token::Dot(_) => unit.variables.extend(self.variables(linkage)?),
            Token::Mark(";") => self.advance()?,
            _ => return Err(self.expected("a directive")),
        }
        Ok(())
    }

    fn alias(&mut self) -> Result<[Name<'a>; 2]> {
        self.advance()?;
        let alias = self.name()?;
        self.expect(",")?;
        let function = self.name()?;
        self.expect(";")?;
        Ok([alias, function])
    }

    fn function(&mut self, linkage: Linkage, is_kernel: bool) -> Result<Function<'a>> {
        self.advance()?;
        let (name, signature) = self.signature()?;
        let bounds = self.bounds()?;
        let body = self.sees("{").then_some(self.at);
        if body.is_some() {
            self.skip_block()?;
        } else {
            // Old compilers leave the semicolon off a declaration.
            self.eat(";")?;
        }
        Ok(Function { name, linkage, is_kernel, signature, bounds, body })
    }

    fn bounds(&mut self) -> Result<Bounds> {
        let mut bounds = Bounds::default();
        loop {
            match self.token {
                Token::Dot("maxntid") => {
                    bounds.max_threads = self.extents()?.into_iter().reduce(u32::saturating_mul);
                }
                Token::Dot("reqntid") => bounds.required_block = Some(self.extents()?),
                Token::Dot("minnctapersm" | "maxnctapersm") => bounds.min_blocks = Some(self.extents()?[0]),
                Token::Dot("maxnreg") => bounds.max_registers = Some(self.extents()?[0]),
                Token::Dot("noreturn") => self.advance()?,
                Token::Dot("pragma") => drop(self.pragma()?),
                Token::Dot(name @ ("reqnctapercluster" | "explicitcluster" | "maxclusterrank")) => {
                    return Err(self.at.needs(name, Arch(90)));
                }
                _ => return Ok(bounds),
            }
        }
    }

    /// The one to three numbers after a directive. Those left out are 1.
    fn extents(&mut self) -> Result<[u32; 3]> {
        let at = self.at;
        self.advance()?;
        let given = self.separated(|parser| parser.count("threads, blocks or registers", u32::MAX.into()))?;
        if given.len() > 3 || given.contains(&0) {
            return Err(at.invalid("this takes one to three numbers above zero"));
        }
        Ok([0, 1, 2].map(|axis| given.get(axis).map_or(1, |&extent| extent as u32)))
    }

    pub fn pragma(&mut self) -> Result<Vec<&'a str>> {
        self.advance()?;
        let words = self.separated(Self::string)?;
        self.expect(";")?;
        Ok(words)
    }

    /// `.file 1 "name"`, perhaps with a folder before the name, or a time and a size after it.
    pub fn file(&mut self) -> Result<(u64, String)> {
        self.advance()?;
        let number = self.count("files", u32::MAX.into())?;
        let mut path = self.string()?.to_owned();
        if let Token::Text(name) = self.token {
            path = if name.starts_with('/') { name.to_owned() } else { format!("{path}/{name}") };
            self.advance()?;
        }
        while self.eat(",")? {
            self.integer()?;
        }
        Ok((number, unescape(path.trim_start_matches("./"))))
    }

    /// Debugging data, which doesn't affect the code.
    fn section(&mut self) -> Result<(&'a str, Position)> {
        self.advance()?;
        let (name, at) = (self.modifier()?.ok_or_else(|| self.expected("the name of a section"))?, self.at);
        if self.sees("{") { self.skip_block().map(|()| (name.text, at)) } else { Err(self.expected("`{`")) }
    }
}

/// LLVM doubles a backslash, and writes each byte past ASCII as three octal digits.
fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', a @ b'2'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 3) << 6 | (b & 7) << 3 | c & 7, 4),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
