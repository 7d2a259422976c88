//! Constant expressions, which have C's operators and are worked out as they are read.

use super::Literal::{self, Double, Integer, Single};
use super::lexer::Token;
use super::parser::Parser;
use crate::error::Result;

/// The binary operators, from the loosest to the tightest.
#[rustfmt::skip]
const PRECEDENCE: [&[&str]; 10] = [
    &["||"], &["&&"], &["|"], &["^"], &["&"], &["==", "!="], &["<", ">", "<=", ">="], &["<<", ">>"], &["+", "-"],
    &["*", "/", "%"],
];

/// A value, and whether an integer is unsigned.
#[derive(Clone, Copy)]
struct Constant {
    value: Literal,
    is_unsigned: bool,
}

impl From<Literal> for Constant {
    fn from(value: Literal) -> Self {
        // A literal too big to be signed is unsigned.
        Self { value, is_unsigned: matches!(value, Integer(..0)) }
    }
}

impl Parser<'_> {
    pub fn literal(&mut self) -> Result<Literal> {
        Ok(self.conditional()?.value)
    }

    pub fn integer(&mut self) -> Result<i64> {
        let at = self.at;
        match self.literal()? {
            Integer(value) => Ok(value),
            _ => Err(at.invalid("expected a whole number")),
        }
    }

    /// A plain number from zero to `most`.
    pub fn count(&mut self, what: &str, most: u64) -> Result<u64> {
        let Token::Number(Integer(value)) = self.token else { return Err(self.expected("a whole number")) };
        self.at.limit(what, value as u64, most)?;
        self.advance()?;
        Ok(value as u64)
    }

    /// What is added to an address, if anything is.
    pub fn addend(&mut self) -> Result<i64> {
        if self.sees("+") || self.sees("-") { self.integer() } else { Ok(0) }
    }

    fn conditional(&mut self) -> Result<Constant> {
        let condition = self.binary(0)?;
        if !self.eat("?")? {
            return Ok(condition);
        }
        let yes = self.nested(Self::conditional)?;
        self.expect(":")?;
        let no = self.nested(Self::conditional)?;
        Ok(if matches!(condition.value, Integer(0)) { no } else { yes })
    }

    fn binary(&mut self, loosest: usize) -> Result<Constant> {
        let mut left = self.unary()?;
        while let Token::Mark(mark) = self.token
            && !matches!(mark, "," | ";" | "]")
            && let Some(level) = PRECEDENCE.iter().position(|marks| marks.contains(&mark))
            && level >= loosest
        {
            let at = self.at;
            self.advance()?;
            let right = self.nested(|parser| parser.binary(level + 1))?;
            left = apply(mark, left, right).ok_or_else(|| at.invalid(format!("`{mark}` has no value here")))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Constant> {
        let at = self.at;
        match self.token {
            Token::Number(value) => self.advance().map(|()| value.into()),
            Token::Name("WARP_SZ") => self.advance().map(|()| Integer(32).into()),
            Token::Mark("(") => self.nested(Self::parenthesised),
            Token::Mark(mark @ ("+" | "-" | "!" | "~")) => {
                self.advance()?;
                let operand = self.nested(Self::unary)?;
                let value = match (mark, operand.value) {
                    ("+", value) => value,
                    ("-", Integer(value)) => Integer(value.wrapping_neg()),
                    ("-", Single(bits)) => Single(bits ^ 1 << 31),
                    ("-", Double(value)) => Double(-value),
                    ("!", Integer(value)) => Integer((value == 0).into()),
                    ("~", Integer(value)) => Integer(!value),
                    _ => return Err(at.invalid(format!("`{mark}` needs a whole number"))),
                };
                Ok(Constant { value, is_unsigned: mark == "~" || mark != "!" && operand.is_unsigned })
            }
            _ => Err(self.expected("a value")),
        }
    }

    /// An expression in parentheses, or a cast.
    fn parenthesised(&mut self) -> Result<Constant> {
        self.advance()?;
        if let Token::Dot(ty @ ("s64" | "u64")) = self.token {
            self.advance()?;
            self.expect(")")?;
            return Ok(Constant { is_unsigned: ty == "u64", ..self.unary()? });
        }
        let inner = self.conditional()?;
        self.expect(")")?;
        Ok(inner)
    }
}

fn apply(mark: &str, left: Constant, right: Constant) -> Option<Constant> {
    let is_shift = matches!(mark, "<<" | ">>");
    let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift || mark == "%";
    let widen = |value: i64| if is_unsigned { i128::from(value as u64) } else { value.into() };
    let real = |value| match value {
        Integer(value) => value as f64,
        Single(bits) => f32::from_bits(bits).into(),
        Double(value) => value,
    };
    if let Some(holds) = match (left.value, right.value) {
        (Integer(a), Integer(b)) => compare(mark, widen(a), widen(b)),
        (a, b) => compare(mark, real(a), real(b)),
    } {
        return Some(Integer(holds.into()).into());
    }
    let value = match (left.value, right.value) {
        (Integer(a), Integer(b)) => Integer(on_integers(mark, widen(a), widen(b))? as i64),
        (a, b) => Double(on_reals(mark, real(a), real(b))?),
    };
    Some(Constant { value, is_unsigned })
}

fn compare<T: PartialOrd>(mark: &str, a: T, b: T) -> Option<bool> {
    Some(match mark {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    })
}

fn on_integers(mark: &str, a: i128, b: i128) -> Option<i128> {
    Some(match mark {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << b.clamp(0, 64),
        ">>" => a >> b.clamp(0, 64),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    })
}

fn on_reals(mark: &str, a: f64, b: f64) -> Option<f64> {
    Some(match mark {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return None,
    })
}
