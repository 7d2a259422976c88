//! `[[launch]]` entries.

use warplift_toolchain::opencl::Sampler;

use super::contents::{Contents, Pointer, StoredPointer};
use super::keys;
use super::node::{Node, Parsed, Table};
use super::opencl::{self, Image};
use super::texture::Binding;
use crate::array::Element;
use crate::error::{At, Blame};

/// A launch or a group of them.
#[derive(Debug)]
pub(crate) struct Step {
    /// Made before each repetition.
    pub(crate) changes: Changes,
    pub(crate) action: Action,
    pub(crate) repeat: u64,
    /// The buffer or symbol whose first element, once zero, ends the repetitions.
    pub(crate) flag: Option<At<String>>,
}

/// New contents and bindings.
#[derive(Debug)]
pub(crate) struct Changes {
    pub(crate) contents: Vec<Contents>,
    pub(crate) bindings: Vec<Binding>,
}

#[derive(Debug)]
pub(crate) enum Action {
    Launch(Launch),
    Group(Vec<Step>),
}

#[derive(Debug)]
pub(crate) struct Launch {
    pub(crate) kernel: At<String>,
    pub(crate) grid: At<[u32; 3]>,
    pub(crate) block: At<[u32; 3]>,
    pub(crate) shared: u32,
    /// OpenCL's first global ID.
    pub(crate) global_offset: Option<At<Vec<u32>>>,
    pub(crate) args: At<Vec<Argument>>,
}

#[derive(Debug)]
pub(crate) enum Argument {
    Pointer(Pointer),
    Scalar(Element, u64),
    Bytes {
        bytes: Vec<u8>,
        pointers: Vec<StoredPointer>,
        align: Option<u32>,
    },
    /// So many bytes of OpenCL's local memory.
    Local(u32),
    Image(Image),
    Sampler(Sampler),
}

impl Step {
    pub(super) fn parse(node: Node<'_>) -> Parsed<Self> {
        let table = node.table(&[keys::LAUNCH, keys::STEP].concat())?;
        let action = match table.get("steps") {
            None => Action::Launch(Launch::parse(table)?),
            Some(steps) => {
                keys::LAUNCH.iter().try_for_each(|key| table.one_of(&["steps", key.0]).map(drop))?;
                Action::Group(steps.some(Self::parse)?)
            }
        };
        let flag = table.maybe("while", Node::name)?;
        let repeat = table.maybe("repeat", Node::positive)?.unwrap_or(if flag.is_some() { u64::MAX } else { 1 });
        Ok(Self { changes: Changes::parse(table, "set", Contents::parse)?, action, repeat, flag })
    }

    /// Calls `visit` on this step and on all within it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Step)) {
        visit(self);
        if let Action::Group(steps) = &self.action {
            steps.iter().for_each(|step| step.walk(visit));
        }
    }
}

impl Changes {
    pub(super) fn parse(
        table: Table<'_>,
        contents_key: &str,
        contents: fn(Node<'_>) -> Parsed<Contents>,
    ) -> Parsed<Self> {
        let mut bindings = table.or_default("textures", |node| node.entries(Binding::texture))?;
        bindings.extend(table.or_default("surfaces", |node| node.entries(Binding::surface))?);
        Ok(Self { contents: table.or_default(contents_key, |node| node.entries(contents))?, bindings })
    }
}

impl Launch {
    fn parse(table: Table<'_>) -> Parsed<Self> {
        let shape = |key| {
            let node = table.need(key)?;
            let sides = node.sides()?;
            Ok(node.at(std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1))))
        };
        let args = table.maybe("args", |node| Ok(node.at(node.each(Argument::parse)?)))?;
        Ok(Self {
            kernel: table.need("kernel")?.name()?,
            grid: shape("grid")?,
            block: shape("block")?,
            shared: table.or_default("shared", Node::whole)?,
            global_offset: table.maybe("global_offset", global_offset)?,
            args: args.unwrap_or(At { value: Vec::new(), place: table.place }),
        })
    }
}

impl Argument {
    fn parse(node: Node<'_>) -> Parsed<Self> {
        const FORMS: &str = "a buffer's name or a value with its type, such as { i32 = 5 } or { f32 = 2.5 }";
        if node.is_text() {
            return Ok(Self::Pointer(Pointer { buffer: node.name()?, offset: 0 }));
        }
        if !node.is_table() {
            return Err(node.wants(FORMS));
        }
        let types = Element::NAMES.map(|known| known.0);
        let table = node.table(&keys::argument())?;
        let main = table.one_of(&[&types[..], &["buffer", "bytes", "local", "image", "sampler"]].concat())?;
        let main = main.ok_or_else(|| node.place().problem(format!("an argument is {FORMS}")))?;
        for (key, owner) in [("offset", "buffer"), ("pointers", "bytes"), ("align", "bytes")] {
            if let Some(stray) = table.get(key).filter(|_| main.key != owner) {
                return Err(stray.place().problem(format!("`{key}` goes with `{owner}`, not with `{}`", main.key)));
            }
        }
        Ok(match Element::from_name(main.key) {
            Some(element) => Self::Scalar(element, element.encode(main.number()?).at(main.place())?),
            None if main.key == "buffer" => Self::Pointer(Pointer::parse(table)?),
            None if main.key == "local" => Self::Local(main.whole()?),
            None if main.key == "image" => Self::Image(Image::parse(main)?),
            None if main.key == "sampler" => Self::Sampler(opencl::sampler(main)?),
            None => Self::Bytes {
                bytes: hex(main)?,
                pointers: table.or_default("pointers", StoredPointer::parse_list)?,
                align: table.maybe("align", alignment)?,
            },
        })
    }
}

fn global_offset(node: Node<'_>) -> Parsed<At<Vec<u32>>> {
    let offset = Some(node.some(Node::whole)?).filter(|offset| offset.len() <= 3);
    Ok(node.at(offset.ok_or_else(|| node.wants("1 to 3 numbers"))?))
}

fn alignment(node: Node<'_>) -> Parsed<u32> {
    node.whole().ok().filter(|align| [1, 2, 4, 8, 16].contains(align)).ok_or_else(|| node.wants("1, 2, 4, 8 or 16"))
}

fn hex(node: Node<'_>) -> Parsed<Vec<u8>> {
    let digits = node.text()?.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_digit(16));
    match digits.collect::<Option<Vec<u32>>>() {
        Some(digits) if digits.len() % 2 == 0 => {
            Ok(digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
        }
        _ => Err(node.place().problem("`bytes` needs two hexadecimal digits for each byte, in the order of memory")),
    }
}
