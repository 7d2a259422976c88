//! Reading TOML values with errors that know their place.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::{Key, TOP};
use crate::array::Number;
use crate::error::{At, Place, Problem, unknown};

pub(super) type Parsed<T> = Result<T, Problem>;

/// A value, with the key that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub(super) fn place(self) -> Place {
        Place(self.value.span().start)
    }

    pub(super) fn at<T>(self, value: T) -> At<T> {
        At { value, place: self.place() }
    }

    pub(super) fn is_text(self) -> bool {
        self.value.get_ref().is_str()
    }

    pub(super) fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(super) fn wants(self, what: &str) -> Problem {
        let found = match self.value.get_ref() {
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Array(_) => "a list".to_owned(),
            other => format!("a {}", other.type_str()),
        };
        self.place().problem(format!("`{}` needs {what}, not {found}", self.key))
    }

    pub(super) fn text(self) -> Parsed<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.wants("a string"))
    }

    pub(super) fn name(self) -> Parsed<At<String>> {
        Ok(self.at(self.text()?.to_owned()))
    }

    pub(super) fn flag(self) -> Parsed<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.wants("true or false"))
    }

    /// An integer or a float. Other TOML tools stop at 2^63, so an integer may also be a string.
    pub(super) fn number(self) -> Parsed<Number> {
        let integer = |digits: &str, radix| i128::from_str_radix(digits, radix).ok().map(Number::Integer);
        let number = match self.value.get_ref() {
            DeValue::Integer(number) => integer(number.as_str(), number.radix()),
            DeValue::Float(number) => number.as_str().parse().ok().map(Number::Float),
            DeValue::String(text) => text.strip_prefix("0x").map_or_else(|| integer(text, 10), |hex| integer(hex, 16)),
            _ => None,
        };
        number.ok_or_else(|| self.wants("a number"))
    }

    /// A whole number from 0 up.
    pub(super) fn whole<T: TryFrom<i128>>(self) -> Parsed<T> {
        match self.number() {
            Ok(Number::Integer(value @ 0..)) => {
                T::try_from(value).map_err(|_| self.wants(&format!("a number below 2^{}", 8 * size_of::<T>())))
            }
            _ => Err(self.wants("a whole number from 0 up")),
        }
    }

    /// A whole number from 1 up.
    pub(super) fn positive<T: TryFrom<i128>>(self) -> Parsed<T> {
        match self.number() {
            Ok(Number::Integer(1..)) => self.whole(),
            _ => Err(self.wants("a whole number from 1 up")),
        }
    }

    /// One of some named things.
    pub(super) fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Parsed<T> {
        let text = self.text()?;
        let found = choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1);
        found.ok_or_else(|| self.place().problem(unknown(self.key, text, choices.iter().map(|choice| choice.0))))
    }

    /// The items of a list. Anything else is a list of one.
    pub(super) fn each<T>(self, mut read: impl FnMut(Node<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        match self.value.get_ref() {
            DeValue::Array(items) => items.iter().map(|value| read(Node { value, ..self })).collect(),
            _ => Ok(vec![read(self)?]),
        }
    }

    /// As [`Node::each`], refusing an empty list.
    pub(super) fn some<T>(self, read: impl FnMut(Node<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = Some(self.each(read)?).filter(|items| !items.is_empty());
        items.ok_or_else(|| self.place().problem(format!("`{}` is empty", self.key)))
    }

    /// One to three sides.
    pub(super) fn sides(self) -> Parsed<Vec<u32>> {
        let sides = self.each(Node::positive)?;
        match sides.len() {
            1..=3 => Ok(sides),
            count => Err(self.place().problem(format!("`{}` needs 1 to 3 sides, not {count}", self.key))),
        }
    }

    /// A table that has no keys but these.
    pub(super) fn table(self, keys: &[Key]) -> Parsed<Table<'a>> {
        self.any_table()?.only(keys)
    }

    /// The entries of a table whose keys the user chooses, in the file's order.
    pub(super) fn entries<T>(self, mut read: impl FnMut(Node<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        let read = |node: Node<'a>| match misplaced(node.key) {
            Some(message) if !node.is_table() => Err(node.place().problem(message)),
            _ => read(node),
        };
        self.any_table()?.nodes().into_iter().map(read).collect()
    }

    fn any_table(self) -> Parsed<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.wants("a table, as in { key = value }"))?;
        Ok(Table { entries, place: self.place() })
    }
}

/// TOML puts a line that is added to the end of a file into the last table.
fn misplaced(key: &str) -> Option<String> {
    TOP.iter()
        .any(|known| known.0 == key)
        .then(|| format!("the key `{key}` belongs at the top of the file, above the first [table]"))
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) entries: &'a DeTable<'a>,
    pub(super) place: Place,
}

impl<'a> Table<'a> {
    /// Refuses any other key.
    pub(super) fn only(self, keys: &[Key]) -> Parsed<Self> {
        let strays = self.entries.keys().filter(|key| keys.iter().all(|known| known.0 != key.get_ref()));
        match strays.min_by_key(|key| key.span().start) {
            Some(key) => {
                let (name, known) = (key.get_ref(), keys.iter().map(|known| known.0));
                Err(Place(key.span().start).problem(misplaced(name).unwrap_or_else(|| unknown("key", name, known))))
            }
            None => Ok(self),
        }
    }

    pub(super) fn nodes(self) -> Vec<Node<'a>> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        entries.into_iter().map(|(key, value)| Node { key: key.get_ref(), value }).collect()
    }

    pub(super) fn get(self, key: &str) -> Option<Node<'a>> {
        self.entries.get_key_value(key).map(|(key, value)| Node { key: key.get_ref(), value })
    }

    pub(super) fn need(self, key: &str) -> Parsed<Node<'a>> {
        self.get(key).ok_or_else(|| self.place.problem(format!("`{key}` is missing")))
    }

    /// Reads a key if it is there.
    pub(super) fn maybe<T>(self, key: &str, read: impl FnOnce(Node<'a>) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Reads a key, or gives the type's default.
    pub(super) fn or_default<T: Default>(self, key: &str, read: impl FnOnce(Node<'a>) -> Parsed<T>) -> Parsed<T> {
        Ok(self.maybe(key, read)?.unwrap_or_default())
    }

    /// The one of `keys` that is there, if any. Two are an error.
    pub(super) fn one_of(self, keys: &[&str]) -> Parsed<Option<Node<'a>>> {
        let mut present = keys.iter().filter_map(|key| self.get(key));
        match (present.next(), present.next()) {
            (Some(a), Some(b)) => Err(b.place().problem(format!("give `{}` or `{}`, not both", a.key, b.key))),
            (only, _) => Ok(only),
        }
    }
}
