//! What a buffer, a symbol or an expected array holds.

use super::keys;
use super::node::{Node, Parsed, Table};
use crate::array::file::{ArrayFile, Format};
use crate::array::random::{Random, Spread};
use crate::array::text::{self, Selection};
use crate::array::{Array, Data, Element, Layout, Number};
use crate::error::{At, Blame, Place, Problem};
use crate::files::Sandbox;

/// Contents as the launch file gives them. The type and the length may be left to what they are stored in.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    /// The buffer or symbol.
    pub(crate) name: At<String>,
    pub(crate) element: Option<Element>,
    count: Option<u64>,
    pub(crate) origin: Origin,
    pub(crate) pointers: Vec<StoredPointer>,
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Unsaid,
    Fill(At<Number>),
    Random { seed: u64, min: Option<At<Number>>, max: Option<At<Number>> },
    Values(Vec<At<Number>>),
    File { name: At<String>, key: Option<String> },
}

/// An address within a buffer or a symbol.
#[derive(Clone, Debug)]
pub(crate) struct Pointer {
    pub(crate) buffer: At<String>,
    pub(crate) offset: u64,
}

/// A pointer that is stored `at` some byte of other data.
#[derive(Clone, Debug)]
pub(crate) struct StoredPointer {
    pub(crate) at: At<u64>,
    pub(crate) target: Pointer,
}

impl Pointer {
    pub(super) fn parse(table: Table<'_>) -> Parsed<Self> {
        Ok(Self { buffer: table.need("buffer")?.name()?, offset: table.or_default("offset", Node::whole)? })
    }
}

impl StoredPointer {
    pub(super) fn parse_list(node: Node<'_>) -> Parsed<Vec<Self>> {
        node.each(|node| {
            let table = node.table(keys::POINTER)?;
            let at = table.need("at")?;
            Ok(Self { at: at.at(at.whole()?), target: Pointer::parse(table)? })
        })
    }
}

fn number(node: Node<'_>) -> Parsed<At<Number>> {
    Ok(node.at(node.number()?))
}

fn encode(element: Element, number: &At<Number>) -> Parsed<u64> {
    element.encode(number.value).at(number.place)
}

impl Origin {
    fn parse(table: Table<'_>) -> Parsed<Self> {
        let origin = match table.one_of(&["fill", "random", "values", "file"])? {
            None => Self::Unsaid,
            Some(node) if node.key == "fill" => Self::Fill(number(node)?),
            Some(node) if node.key == "values" => Self::Values(node.each(number)?),
            Some(node) if node.key == "file" => {
                Self::File { name: node.name()?, key: table.maybe("key", Node::text)?.map(str::to_owned) }
            }
            Some(node) => {
                let random = node.table(keys::RANDOM)?;
                let (min, max) = (random.maybe("min", number)?, random.maybe("max", number)?);
                Self::Random { seed: random.need("seed")?.whole()?, min, max }
            }
        };
        let has_parts =
            matches!(&origin, Self::File { name, .. } if matches!(Format::of(&name.value), Format::Npz | Format::Text));
        match table.get("key") {
            Some(key) if !has_parts => {
                Err(key.place().problem("`key` names an array in an .npz `file`, or a column of a .csv"))
            }
            _ => Ok(origin),
        }
    }
}

impl Contents {
    pub(super) fn parse(node: Node<'_>) -> Parsed<Self> {
        Self::from_table(node.key, node.table(keys::CONTENTS)?)
    }

    pub(super) fn from_table(name: &str, table: Table<'_>) -> Parsed<Self> {
        Ok(Self {
            name: At { value: name.to_owned(), place: table.place },
            element: table.maybe("type", |node| node.choice(&Element::NAMES))?,
            count: table.maybe("count", Node::whole)?,
            origin: Origin::parse(table)?,
            pointers: table.or_default("pointers", StoredPointer::parse_list)?,
        })
    }

    /// The file that holds it, and its name in that if it is an archive.
    pub(crate) fn file(&self) -> Option<(&str, &str)> {
        let Origin::File { name, key } = &self.origin else { return None };
        Some((&name.value, key.as_deref().unwrap_or(&self.name.value)))
    }

    pub(crate) fn place(&self) -> Place {
        self.name.place
    }

    /// The first type in which the listed values can be written, and take exactly so many bytes.
    pub(crate) fn implied_type(&self, bytes: u64) -> Option<Element> {
        let Origin::Values(values) = &self.origin else { return None };
        let fits = |&element: &Element| listed(element, values).is_ok_and(|array| array.layout.bytes() == bytes);
        Element::NAMES.iter().map(|known| known.1).find(fits)
    }

    fn missing(&self, key: &str) -> Problem {
        self.place().problem(format!("`{}` needs a `{key}`", self.name.value))
    }

    /// The array. `element` and `bytes` describe where it will be stored, and stand in for `type` and `count`.
    pub(crate) fn resolve(&self, files: &Sandbox, element: Option<Element>, bytes: Option<u64>) -> Parsed<Array> {
        // Zeros are the same in every type.
        let zeros = matches!(self.origin, Origin::Unsaid | Origin::Fill(At { value: Number::Integer(0), .. }));
        let untyped = (zeros && bytes.is_some() && self.count.is_none()).then_some(Element::U8);
        let element = self.element.or(element).or(untyped).ok_or_else(|| self.missing("type"));
        let counted = |element| match (self.count, bytes) {
            (Some(count), _) => Ok(Layout { element, count }),
            (None, Some(bytes)) => Layout::of_bytes(element, bytes).at(self.place()),
            (None, None) => Err(self.missing("count")),
        };
        let array = match &self.origin {
            Origin::File { name, key } => self.in_file(files, name, key.as_deref(), element)?,
            Origin::Values(values) => listed(element?, values)?,
            Origin::Unsaid => Array { layout: counted(element?)?, data: Data::Fill(0) },
            Origin::Fill(number) => {
                let layout = counted(element?)?;
                Array { layout, data: Data::Fill(encode(layout.element, number)?) }
            }
            Origin::Random { seed, min, max } => {
                let layout = counted(element?)?;
                Array { layout, data: Data::Random(Random { seed: *seed, spread: spread(layout.element, min, max)? }) }
            }
        };
        match self.count {
            Some(count) if count != array.layout.count => {
                Err(self.place().problem(format!("`count` is {count}, but there are {} elements", array.layout.count)))
            }
            _ => Ok(array),
        }
    }

    fn in_file(
        &self,
        files: &Sandbox,
        name: &At<String>,
        key: Option<&str>,
        element: Parsed<Element>,
    ) -> Parsed<Array> {
        let path = files.readable(&name.value).at(name.place)?;
        if let (Format::Text, Ok(element)) = (Format::of(&path), &element) {
            let selection = key.map_or(Selection::ColumnOrAll(&self.name.value), Selection::Column);
            if let Some(numbers) = text::read(&path, *element, selection).at(name.place)? {
                return Ok(numbers);
            }
        }
        let file = ArrayFile { path, key: key.unwrap_or(&self.name.value).to_owned() };
        let layout = match (file.layout().at(name.place)?, self.element) {
            (None, _) => Layout::of_bytes(element?, file.path.metadata().at(name.place)?.len()).at(name.place)?,
            (Some(layout), Some(said)) if said != layout.element => {
                return Err(name.place.problem(format!("`type` is {said}, but {} holds {layout}", name.value)));
            }
            (Some(layout), _) => layout,
        };
        Ok(Array { layout, data: Data::File(file) })
    }
}

fn listed(element: Element, values: &[At<Number>]) -> Parsed<Array> {
    let mut bytes = Vec::with_capacity(values.len() * element.size());
    for value in values {
        element.push(encode(element, value)?, &mut bytes);
    }
    Ok(Array { layout: Layout { element, count: values.len() as u64 }, data: Data::Bytes(bytes) })
}

fn spread(element: Element, min: &Option<At<Number>>, max: &Option<At<Number>>) -> Parsed<Spread> {
    let mut place = Place::default();
    for bound in [min, max].into_iter().flatten() {
        encode(element, bound)?;
        place = bound.place;
    }
    if element.is_float() {
        let bound = |bound: &Option<At<Number>>, default| bound.as_ref().map_or(default, |bound| bound.value.float());
        let (min, max) = (bound(min, 0.0), bound(max, 1.0));
        let usable = min <= max && (max - min).is_finite();
        let problem = || place.problem(format!("`min` ({min}) to `max` ({max}) is not a finite, rising range"));
        return usable.then_some(Spread::Floats { min, max }).ok_or_else(problem);
    }
    let bound = |bound: &Option<At<Number>>| match bound.as_ref()?.value {
        Number::Integer(value) => Some(value),
        Number::Float(_) => None,
    };
    let (min, max) = match (bound(min), bound(max)) {
        (None, None) => return Ok(Spread::Bits),
        (Some(min), Some(max)) if min <= max => (min, max),
        (Some(min), Some(max)) => return Err(place.problem(format!("`min` ({min}) is above `max` ({max})"))),
        _ => return Err(place.problem("random integers need both `min` and `max`, or neither")),
    };
    Ok(Spread::Integers { min: min as u64, count: (max - min + 1) as u64 })
}
