//! A cursor over tokens, with one of look-ahead.

use super::Name;
use super::lexer::{Lexer, Token};
use crate::error::{Position, Problem, Result};
use crate::limits;

#[derive(Clone)]
pub struct Parser<'a> {
    lexer: Lexer<'a>,
    pub token: Token<'a>,
    pub at: Position,
    depth: usize,
    /// The bytes of all the initialisers so far.
    pub initialised: u64,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, start: Position) -> Result<Self> {
        let mut lexer = Lexer::new(text, start);
        let (token, at) = lexer.next()?;
        Ok(Self { lexer, token, at, depth: 0, initialised: 0 })
    }

    pub fn advance(&mut self) -> Result {
        (self.token, self.at) = self.lexer.next()?;
        Ok(())
    }

    pub fn expected(&self, what: &str) -> Problem {
        let found = match self.token {
            Token::Name(text) | Token::Mark(text) => format!("`{text:.60}`"),
            Token::Dot(text) => format!("`.{text:.60}`"),
            Token::Number(_) => "a number".into(),
            Token::Text(_) => "a string".into(),
            Token::End => "the end of the text".into(),
        };
        self.at.invalid(format!("expected {what}, and found {found}"))
    }

    pub fn sees(&self, mark: &str) -> bool {
        matches!(self.token, Token::Mark(found) if found == mark)
    }

    /// Whether the token after this one is a mark.
    pub fn sees_next(&self, mark: &str) -> bool {
        matches!(self.lexer.clone().next(), Ok((Token::Mark(found), _)) if found == mark)
    }

    pub fn eat(&mut self, mark: &str) -> Result<bool> {
        let found = self.sees(mark);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, mark: &str) -> Result {
        if self.eat(mark)? { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn eat_directive(&mut self, name: &str) -> Result<bool> {
        let found = matches!(self.token, Token::Dot(found) if found == name);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// The next token, if it starts with a dot.
    pub fn modifier(&mut self) -> Result<Option<Name<'a>>> {
        let (Token::Dot(text), at) = (self.token, self.at) else { return Ok(None) };
        self.advance()?;
        Ok(Some(Name { text, at }))
    }

    pub fn name(&mut self) -> Result<Name<'a>> {
        let (Token::Name(text), at) = (self.token, self.at) else { return Err(self.expected("a name")) };
        at.limit("bytes in a name", text.len() as u64, warplift_loader::limits::NAME_BYTES)?;
        self.advance()?;
        Ok(Name { text, at })
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let Token::Text(text) = self.token else { return Err(self.expected("a string")) };
        self.advance()?;
        Ok(text)
    }

    /// One or more things with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",")? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of things with commas between them, and then a closing mark.
    pub fn until<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.sees(close) { Vec::new() } else { self.nested(|parser| parser.separated(item))? };
        self.expect(close)?;
        Ok(items)
    }

    /// Parses something that may contain its own kind.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.at.limit("levels of nesting", self.depth as u64, limits::NESTING as u64)?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Goes past the block that this token opens, without parsing it.
    pub fn skip_block(&mut self) -> Result {
        self.lexer.skip_block(self.at)?;
        self.advance()
    }
}
