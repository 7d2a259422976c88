//! Text to tokens.

use super::Literal;
use crate::error::{Position, Result};

#[derive(Clone, Copy, Debug)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive or a modifier, without its dot.
    Dot(&'a str),
    Number(Literal),
    /// What is between the quotes.
    Text(&'a str),
    Mark(&'a str),
    End,
}

const DOUBLE_MARKS: [&str; 8] = ["<<", ">>", "<=", ">=", "==", "!=", "&&", "||"];

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    unit: u32,
    offset: usize,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, start: Position) -> Self {
        let is_marked = start.offset == 0 && text.starts_with('\u{feff}');
        Self { text, unit: start.unit, offset: if is_marked { '\u{feff}'.len_utf8() } else { start.offset as usize } }
    }

    fn position(&self) -> Position {
        Position { unit: self.unit, offset: self.offset as u32 }
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.offset + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, wanted: fn(u8) -> bool) {
        while wanted(self.byte(0)) {
            self.offset += 1;
        }
    }

    /// Skips a comment, if one starts here.
    fn skip_comment(&mut self) -> Result<bool> {
        if !matches!(self.byte(0), b'/' | b'@') {
            return Ok(false);
        }
        let rest = &self.text[self.offset..];
        self.offset += match &[self.byte(0), self.byte(1)] {
            // Old compilers write debugging data as lines that start with `@@DWARF`.
            b"//" | b"@@" => rest.find('\n').unwrap_or(rest.len()),
            b"/*" => rest[2..].find("*/").ok_or_else(|| self.position().invalid("this comment never ends"))? + 4,
            _ => return Ok(false),
        };
        Ok(true)
    }

    pub fn next(&mut self) -> Result<(Token<'a>, Position)> {
        self.skip_while(|byte| byte.is_ascii_whitespace());
        while self.skip_comment()? {
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }
        let (at, start) = (self.position(), self.offset);
        let token = match self.byte(0) {
            // Programs hand over PTX with the zero that ends a C string.
            0 if self.text[start..].bytes().all(|byte| byte == 0) => Token::End,
            b'0'..=b'9' => Token::Number(self.number()?),
            b'.' if self.byte(1).is_ascii_digit() && self.byte(2) != b'd' => Token::Number(self.number()?),
            b'.' if is_word(self.byte(1)) => Token::Dot(&self.word()[1..]),
            b'"' => Token::Text(self.string()?),
            b'%' if is_word(self.byte(1)) => Token::Name(self.word()),
            byte if is_word(byte) => Token::Name(self.word()),
            byte if byte.is_ascii_punctuation() => {
                let is_double = self.text.get(start..start + 2).is_some_and(|two| DOUBLE_MARKS.contains(&two));
                self.offset += 1 + usize::from(is_double);
                Token::Mark(&self.text[start..self.offset])
            }
            _ => return Err(at.invalid("this character has no meaning in PTX")),
        };
        Ok((token, at))
    }

    fn word(&mut self) -> &'a str {
        let start = self.offset;
        self.offset += 1;
        self.skip_while(is_word);
        while self.byte(0) == b':' && self.byte(1) == b':' {
            self.offset += 2;
            self.skip_while(is_word);
        }
        &self.text[start..self.offset]
    }

    fn string(&mut self) -> Result<&'a str> {
        let rest = &self.text[self.offset + 1..];
        let length = rest.find(['"', '\n']).filter(|&end| rest[end..].starts_with('"'));
        let length = length.ok_or_else(|| self.position().invalid("this string never ends"))?;
        self.offset += length + 2;
        Ok(&rest[..length])
    }

    fn number(&mut self) -> Result<Literal> {
        let (at, start) = (self.position(), self.offset);
        let is_decimal = !(self.byte(0) == b'0' && b"xXfFdDbB".contains(&self.byte(1)));
        self.skip_while(|byte| is_word(byte) || byte == b'.');
        if is_decimal && self.text[..self.offset].ends_with(['e', 'E']) && matches!(self.byte(0), b'+' | b'-') {
            self.offset += 1;
            self.skip_while(is_word);
        }
        let text = &self.text[start..self.offset];
        literal(text).ok_or_else(|| at.invalid(format!("`{text:.40}` is not a number of up to 64 bits")))
    }

    /// Goes past the brace that closes the one at `open`, which is the last token that was read.
    pub fn skip_block(&mut self, open: Position) -> Result {
        let mut depth = 1_usize;
        while depth > 0 {
            let rest = &self.text.as_bytes()[self.offset..];
            let found = rest.iter().position(|byte| matches!(byte, b'{' | b'}' | b'/' | b'"'));
            self.offset += found.ok_or_else(|| open.invalid("this brace is never closed"))?;
            match self.byte(0) {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                b'"' => {
                    self.string()?;
                    continue;
                }
                _ if self.skip_comment()? => continue,
                _ => {}
            }
            self.offset += 1;
        }
        Ok(())
    }
}

fn literal(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        let value = u64::from_str_radix(digits.strip_suffix(['U', 'u']).unwrap_or(digits), radix);
        Some(Literal::Integer(value.ok()? as i64))
    };
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
        [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
            Some(Literal::Single(u32::from_str_radix(&text[2..], 16).ok()?))
        }
        [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
            Some(Literal::Double(f64::from_bits(u64::from_str_radix(&text[2..], 16).ok()?)))
        }
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Literal::Double),
        [b'0', ..] => integer(text, 8),
        _ => integer(text, 10),
    }
}
