//! From text to a tree.

use super::value::Ty;
use crate::element::{Element, Number};

/// The most tokens in an expression, which also bounds how deep it goes.
const TOKEN_LIMIT: usize = 256;

/// The binary operators, the loosest first.
const LEVELS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["@"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const PAIRS: &[&str] = &["||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "->", ".."];
const UNARY: &[&str] = &["-", "!", "~", "*", "&"];

#[derive(Clone, Debug)]
pub enum Expression {
    Literal(Element, Number),
    Name(String),
    Member(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    /// `a[from..to]`
    Slice(Box<[Expression; 3]>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Cast(Ty, Box<Expression>),
}

type Parsed<T = Expression> = Result<T, String>;

pub fn parse(text: &str) -> Parsed {
    let tokens = tokens(text);
    if tokens.len() > TOKEN_LIMIT {
        return Err(format!("an expression may have {TOKEN_LIMIT} words and signs at most"));
    }
    let mut parser = Parser { rest: &tokens };
    let expression = parser.binary(0)?;
    parser.rest.first().map_or(Ok(expression), |extra| Err(format!("`{extra}` is out of place in `{text}`")))
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let length = match first {
            '0'..='9' => number_length(text),
            _ if is_in_name(first) => text.find(|it| !is_in_name(it)).unwrap_or(text.len()),
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
            _ => first.len_utf8(),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn number_length(text: &str) -> usize {
    let continues = |at: usize, character: char| match character {
        '.' => !text[at..].starts_with(".."),
        '+' | '-' => text[..at].ends_with(['e', 'E']) && !text.starts_with("0x"),
        _ => is_in_name(character),
    };
    text.char_indices().find(|&(at, character)| !continues(at, character)).map_or(text.len(), |(at, _)| at)
}

fn literal(word: &str) -> Option<Expression> {
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let integer = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |it| u64::from_str_radix(it, 16));
    if let Ok(value) = integer.map(i128::from) {
        let suffix = &word[digits.len()..];
        let fits = |element: &Element| {
            element.range().contains(&value)
                && !(suffix.contains(['u', 'U']) && element.is_signed())
                && !(suffix.contains(['l', 'L']) && element.size() < 8)
        };
        let element = [Element::I32, Element::U32, Element::I64, Element::U64].into_iter().find(fits)?;
        return Some(Expression::Literal(element, Number::Integer(value)));
    }
    let (digits, element) = word.strip_suffix(['f', 'F']).map_or((word, Element::F64), |it| (it, Element::F32));
    Some(Expression::Literal(element, Number::Float(digits.parse().ok()?)))
}

/// The type that some words name, in C or as a launch file does.
pub fn scalar_named(words: &[&str]) -> Option<Element> {
    let words: Vec<&str> = words.iter().copied().filter(|word| !["const", "volatile"].contains(word)).collect();
    Some(match words[..] {
        ["char"] | ["signed", "char"] | ["int8_t"] => Element::I8,
        ["unsigned", "char"] | ["uchar" | "uint8_t"] => Element::U8,
        ["short" | "int16_t"] => Element::I16,
        ["unsigned", "short"] | ["ushort" | "uint16_t"] => Element::U16,
        ["int" | "int32_t"] => Element::I32,
        ["unsigned" | "uint" | "uint32_t"] | ["unsigned", "int"] => Element::U32,
        ["long" | "int64_t"] | ["long", "long"] => Element::I64,
        ["unsigned", "long"] | ["unsigned", "long", "long"] | ["size_t" | "uint64_t"] => Element::U64,
        ["float"] => Element::F32,
        ["double"] => Element::F64,
        [name] => Element::from_name(name)?,
        _ => return None,
    })
}

struct Parser<'a> {
    rest: &'a [&'a str],
}

impl<'a> Parser<'a> {
    fn take(&mut self, among: &[&'static str]) -> Option<&'static str> {
        let found = *among.iter().find(|sign| self.rest.first() == Some(sign))?;
        self.rest = &self.rest[1..];
        Some(found)
    }

    fn expect(&mut self, sign: &'static str) -> Parsed<()> {
        self.take(&[sign]).map(drop).ok_or_else(|| format!("a `{sign}` is missing"))
    }

    fn word(&mut self) -> Parsed<&'a str> {
        let (word, rest) = self.rest.split_first().ok_or("the expression stops short")?;
        self.rest = rest;
        if word.starts_with(is_in_name) { Ok(word) } else { Err(format!("expected a name or a number, not `{word}`")) }
    }

    /// An expression whose operators are all of this level or tighter.
    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        while let Some((level, sign)) = (loosest..LEVELS.len()).find_map(|it| Some((it, self.take(LEVELS[it])?))) {
            left = Expression::Binary(sign, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        if let Some(sign) = self.take(UNARY) {
            return Ok(Expression::Unary(sign, Box::new(self.unary()?)));
        }
        if let Some(ty) = self.cast() {
            return Ok(Expression::Cast(ty, Box::new(self.unary()?)));
        }
        let mut expression = self.primary()?;
        while let Some(sign) = self.take(&["[", ".", "->"]) {
            expression = match sign {
                "[" => self.subscript(expression)?,
                _ => Expression::Member(Box::new(expression), self.word()?.to_owned()),
            };
        }
        Ok(expression)
    }

    fn cast(&mut self) -> Option<Ty> {
        let inside = self.rest.strip_prefix(&["("])?;
        let (words, rest) = inside.split_at(inside.iter().position(|&token| token == ")")?);
        let stars = words.iter().rev().take_while(|&&token| token == "*").count();
        let scalar = Ty::Scalar(scalar_named(&words[..words.len() - stars])?);
        self.rest = &rest[1..];
        Some((0..stars).fold(scalar, |ty, _| Ty::Pointer(Box::new(ty))))
    }

    fn subscript(&mut self, array: Expression) -> Parsed {
        let index = self.binary(0)?;
        let expression = match self.take(&[".."]) {
            Some(_) => Expression::Slice(Box::new([array, index, self.binary(0)?])),
            None => Expression::Index(Box::new([array, index])),
        };
        self.expect("]").map(|()| expression)
    }

    fn primary(&mut self) -> Parsed {
        if self.take(&["("]).is_some() {
            let inner = self.binary(0)?;
            return self.expect(")").map(|()| inner);
        }
        match self.word()? {
            word if word.starts_with(|it: char| it.is_ascii_digit()) => {
                literal(word).ok_or_else(|| format!("`{word}` is not a number"))
            }
            name => Ok(Expression::Name(name.to_owned())),
        }
    }
}
