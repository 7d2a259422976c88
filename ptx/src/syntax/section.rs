//! The debugging data in a `.section`, which is parsed only when it is asked for.

use super::Type;
use super::lexer::Token;
use super::parser::Parser;
use crate::error::{Position, Result};

/// Gives the bytes of the block that opens at `start`. A label or a variable stands as its index in `names`, to which it
/// is added.
pub fn parse_section<'a>(text: &'a str, start: Position, names: &mut Vec<&'a str>) -> Result<Vec<u8>> {
    let (mut parser, mut bytes) = (Parser::new(text, start)?, Vec::new());
    parser.expect("{")?;
    while let Some(directive) = parser.modifier()? {
        let ty = Type::named(directive.text)
            .ok_or_else(|| directive.at.invalid("expected `.b8`, `.b16`, `.b32` or `.b64`"))?;
        for number in parser.separated(|parser| parser.datum(names))? {
            bytes.extend(&number.to_le_bytes()[..ty.bytes() as usize]);
        }
    }
    parser.expect("}").map(|()| bytes)
}

impl<'a> Parser<'a> {
    fn datum(&mut self, names: &mut Vec<&'a str>) -> Result<i64> {
        let number = match self.token {
            Token::Name(name) => {
                names.push(name);
                names.len() as i64 - 1
            }
            // Another section, in which this unit's part comes first.
            Token::Dot(_) => 0,
            _ => return self.integer(),
        };
        self.advance().map(|()| number)
    }
}
