//! Works out an expression's value.

use warplift_jit_runtime::stepper::Space;

use super::parse::Expression;
use super::value::{Object, Reader, Ty, Value};
use crate::element::{Element, Number};
use crate::error::unknown;

type Evaluated<T = Value> = Result<T, String>;

/// What names mean to one thread.
pub trait Environment {
    fn value_of(&self, name: &str) -> Evaluated;
}

pub fn evaluate(expression: &Expression, environment: &dyn Environment, reader: Reader) -> Evaluated {
    Evaluator { environment, reader }.value(expression)
}

impl Value {
    /// Whether it counts as true. It must have been loaded.
    pub fn is_true(&self) -> Evaluated<bool> {
        Ok(self.number()?.1.float() != 0.0)
    }

    fn number(&self) -> Evaluated<(Element, Number)> {
        match *self {
            Value::Number(element, number) => Ok((element, number)),
            Value::Bool(holds) => Ok((Element::I32, Number::Integer(holds.into()))),
            Value::Pointer(Object { address, .. }) => Ok((Element::U64, Number::Integer(address.into()))),
            Value::Object(_) | Value::Triple(_) => Err("that is a struct, where a number is needed".to_owned()),
        }
    }

    fn integer(&self) -> Evaluated<i128> {
        match self.number()?.1 {
            Number::Integer(value) => Ok(value),
            Number::Float(value) => Err(format!("{value:?} is not an integer")),
        }
    }

    fn pointee(self) -> Evaluated<Object> {
        match self {
            Value::Pointer(object) => Ok(object),
            _ => Err("that is neither an array nor a pointer".to_owned()),
        }
    }

    fn object(self) -> Evaluated<Object> {
        match self {
            Value::Object(object) => Ok(object),
            _ => Err("that is not in memory".to_owned()),
        }
    }
}

struct Evaluator<'a> {
    environment: &'a dyn Environment,
    reader: Reader<'a>,
}

impl Evaluator<'_> {
    fn value(&self, expression: &Expression) -> Evaluated {
        let value = match expression {
            &Expression::Literal(element, number) => Value::converted(element, number),
            Expression::Name(name) => self.environment.value_of(name)?,
            Expression::Member(record, name) => self.member(self.loaded(record)?, name)?,
            Expression::Index(parts) => {
                Value::Object(self.moved(&self.loaded(&parts[0])?.pointee()?, self.loaded(&parts[1])?.integer()?))
            }
            Expression::Slice(parts) => {
                let (from, to) = (self.loaded(&parts[1])?.integer()?, self.loaded(&parts[2])?.integer()?);
                array_at(self.moved(&self.loaded(&parts[0])?.pointee()?, from), to - from)?
            }
            Expression::Unary(sign, operand) => self.unary(sign, operand)?,
            Expression::Binary(sign, operands) => self.binary(sign, &operands[0], &operands[1])?,
            Expression::Cast(ty, operand) => cast(ty, &self.loaded(operand)?)?,
        };
        match value {
            Value::Object(object) => self.reader.referent(object).map(Value::Object),
            value => Ok(value),
        }
    }

    fn loaded(&self, expression: &Expression) -> Evaluated {
        self.reader.load(self.value(expression)?)
    }

    /// The object so many of its own size on.
    fn moved(&self, object: &Object, count: i128) -> Object {
        object.part(object.ty.clone(), (count as u64).wrapping_mul(self.reader.size_of(&object.ty)))
    }

    fn member(&self, whole: Value, name: &str) -> Evaluated {
        const AXES: [&str; 3] = ["x", "y", "z"];
        match whole {
            Value::Triple(sides) => {
                let axis = AXES.iter().position(|&axis| axis == name).ok_or_else(|| unknown("member", name, AXES))?;
                Ok(Value::of_bits(Element::U32, sides[axis].into()))
            }
            Value::Object(record @ Object { ty: Ty::Record(..), .. })
            | Value::Pointer(record @ Object { ty: Ty::Record(..), .. }) => {
                let members = self.reader.named_members(&record);
                let found = members.iter().find(|member| member.0 == name).map(|it| Value::Object(it.1.clone()));
                found.ok_or_else(|| unknown("member", name, members.iter().map(|member| member.0)))
            }
            _ => Err(format!("what comes before `{name}` has no members")),
        }
    }

    fn unary(&self, sign: &str, operand: &Expression) -> Evaluated {
        let minus_one = (Element::I32, Number::Integer(-1));
        match sign {
            "&" => self.value(operand)?.object().map(Value::Pointer),
            "*" => self.loaded(operand)?.pointee().map(Value::Object),
            "!" => Ok(Value::Bool(!self.loaded(operand)?.is_true()?)),
            "~" => arithmetic("^", self.loaded(operand)?.number()?, minus_one),
            _ => arithmetic("*", self.loaded(operand)?.number()?, minus_one),
        }
    }

    fn binary(&self, sign: &str, left: &Expression, right: &Expression) -> Evaluated {
        match sign {
            "&&" => return Ok(Value::Bool(self.loaded(left)?.is_true()? && self.loaded(right)?.is_true()?)),
            "||" => return Ok(Value::Bool(self.loaded(left)?.is_true()? || self.loaded(right)?.is_true()?)),
            "@" => return array_at(self.value(left)?.object()?, self.loaded(right)?.integer()?),
            _ => {}
        }
        match (sign, self.loaded(left)?, self.loaded(right)?) {
            ("-", Value::Pointer(to), Value::Pointer(from)) => {
                let bytes = i128::from(to.address) - i128::from(from.address);
                let count = bytes / i128::from(self.reader.size_of(&to.ty).max(1));
                Ok(Value::Number(Element::I64, Number::Integer(count)))
            }
            ("+", Value::Pointer(start), count) | ("+", count, Value::Pointer(start)) => {
                Ok(Value::Pointer(self.moved(&start, count.integer()?)))
            }
            ("-", Value::Pointer(start), count) => Ok(Value::Pointer(self.moved(&start, -count.integer()?))),
            (_, left, right) => arithmetic(sign, left.number()?, right.number()?),
        }
    }
}

fn array_at(first: Object, length: i128) -> Evaluated {
    let length = u64::try_from(length).map_err(|_| "that range ends before it starts")?;
    Ok(Value::Object(Object { ty: Ty::Array(Box::new(first.ty), Some(length)), ..first }))
}

fn cast(ty: &Ty, value: &Value) -> Evaluated {
    match (ty, value) {
        (Ty::Pointer(to), Value::Pointer(object)) => Ok(Value::Pointer(object.part((**to).clone(), 0))),
        (Ty::Pointer(to), _) => {
            Ok(Value::Pointer(Object { ty: (**to).clone(), space: Space::Generic, address: value.integer()? as u64 }))
        }
        (&Ty::Scalar(element), _) => Ok(Value::converted(element, value.number()?.1)),
        _ => Err("only numbers and pointers can be cast to".to_owned()),
    }
}

/// C's usual arithmetic conversions.
fn common_type(a: Element, b: Element) -> Element {
    use Element::*;
    [F64, F32, U64, I64, U32].into_iter().find(|it| [a, b].contains(it)).unwrap_or(if a.is_float() || b.is_float() {
        F32
    } else {
        I32
    })
}

fn arithmetic(sign: &str, (a_type, a): (Element, Number), (b_type, b): (Element, Number)) -> Evaluated {
    let element = common_type(a_type, if ["<<", ">>"].contains(&sign) { a_type } else { b_type });
    let (a, b) = (Value::converted(element, a).number()?.1, Value::converted(element, b).number()?.1);
    let order = match (a, b) {
        (Number::Integer(a), Number::Integer(b)) => Some(a.cmp(&b)),
        _ => a.float().partial_cmp(&b.float()),
    };
    let number = match (sign, a, b) {
        ("==", ..) => return Ok(Value::Bool(order.is_some_and(|order| order.is_eq()))),
        ("!=", ..) => return Ok(Value::Bool(order.is_none_or(|order| order.is_ne()))),
        ("<", ..) => return Ok(Value::Bool(order.is_some_and(|order| order.is_lt()))),
        (">", ..) => return Ok(Value::Bool(order.is_some_and(|order| order.is_gt()))),
        ("<=", ..) => return Ok(Value::Bool(order.is_some_and(|order| order.is_le()))),
        (">=", ..) => return Ok(Value::Bool(order.is_some_and(|order| order.is_ge()))),
        (_, Number::Integer(a), Number::Integer(b)) => Number::Integer(on_integers(sign, a, b)?),
        ("+", ..) => Number::Float(a.float() + b.float()),
        ("-", ..) => Number::Float(a.float() - b.float()),
        ("*", ..) => Number::Float(a.float() * b.float()),
        ("/", ..) => Number::Float(a.float() / b.float()),
        _ => return Err(format!("`{sign}` needs integers")),
    };
    Ok(Value::converted(element, number))
}

fn on_integers(sign: &str, a: i128, b: i128) -> Evaluated<i128> {
    Ok(match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).ok_or("that divides by zero")?,
        "%" => a.checked_rem(b).ok_or("that divides by zero")?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a.unbounded_shl(b as u32),
        _ => a.unbounded_shr(b as u32),
    })
}
