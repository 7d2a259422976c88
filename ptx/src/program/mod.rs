//! The units as one program: what each name stands for, and where the data lies.

mod data;
mod lines;

pub use data::DESCRIPTOR_WORDS;
pub use lines::{Line, Stretch};

use crate::error::{ErrorKind, Position, Result};
use crate::ir::{FunctionId, VariableId};
use crate::syntax::{self, Declaration, Function, Linkage, Name, ParsedUnit, Space, Statement};
use crate::target::Target;
use crate::{Options, Unit};
use ahash::AHashMap;
use warplift_loader::{Module, PointerWidth};

/// What a name outside any function stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Function(FunctionId),
    Variable(VariableId),
}

/// Which of several definitions of one name wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Library,
    Weak,
    Strong,
}

pub struct Program<'a> {
    pub options: &'a Options,
    pub target: Target,
    pub pointer_width: PointerWidth,
    sources: &'a [Unit<'a>],
    /// The units, without their functions and variables.
    units: Vec<ParsedUnit<'a>>,
    /// The names that each unit declares.
    names: Vec<AHashMap<&'a str, Item>>,
    exports: AHashMap<&'a str, (Item, Strength)>,
    functions: Vec<Function<'a>>,
    variables: Vec<Declaration<'a>>,
    /// Whether each unit takes pointers to constants from the host, which are addresses in global memory.
    constants_are_global: Vec<bool>,
    layout: data::Layout,
    lines: lines::Lines<'a>,
    /// The data so far. It has no kernels.
    pub module: Module,
}

impl<'a> Program<'a> {
    pub fn link(sources: &'a [Unit<'a>], options: &'a Options) -> Result<Self> {
        let target = Target::of(options.arch).ok_or_else(|| {
            let message = format!("the assembler makes no code for {}; --device gtx480 would run it", options.arch);
            Position::default().invalid(message)
        })?;
        let units = sources.iter().zip(0..).map(|(source, index)| syntax::parse_unit(source.text, index));
        let units = units.collect::<Result<Vec<_>>>()?;
        let pointer_width = pointer_width(sources, &units, options)?;
        let mut program = Program {
            options,
            target,
            pointer_width,
            sources,
            names: vec![AHashMap::new(); units.len()],
            constants_are_global: units.iter().map(takes_constant_pointers).collect(),
            units,
            exports: AHashMap::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            layout: data::Layout::default(),
            lines: lines::Lines::default(),
            module: Module::new(options.arch, Some(pointer_width)),
        };
        (0..sources.len()).try_for_each(|unit| program.declare_all(unit))?;
        (0..sources.len()).for_each(|unit| program.read_dwarf(unit));
        program.place_named_variables()?;
        Ok(program)
    }

    fn declare_all(&mut self, unit: usize) -> Result {
        for variable in std::mem::take(&mut self.units[unit].variables) {
            if matches!(variable.space, Space::Register | Space::Param) || variable.family.is_some() {
                return Err(variable.name.at.invalid("registers and parameters are declared inside a function"));
            }
            let item = Item::Variable(self.add_variable(variable));
            self.declare(self.describe(item).0, item)?;
        }
        for function in std::mem::take(&mut self.units[unit].functions) {
            let (name, item) = (function.name, Item::Function(FunctionId(self.functions.len() as u32)));
            self.functions.push(function);
            self.declare(name, item)?;
        }
        for [alias, function] in std::mem::take(&mut self.units[unit].aliases) {
            let item = self.names[unit].get(function.text).copied();
            self.declare(alias, item.ok_or_else(|| function.at.invalid("this isn't declared"))?)?;
        }
        Ok(())
    }

    /// An item's name and linkage, which is `Extern` unless it is a definition.
    fn describe(&self, item: Item) -> (Name<'a>, Linkage) {
        match item {
            Item::Variable(id) => (self.variable(id).name, self.variable(id).linkage),
            Item::Function(id) => match self.function(id) {
                Function { name, body: None, .. } => (*name, Linkage::Extern),
                Function { name, linkage: Linkage::Extern, .. } => (*name, Linkage::Visible),
                Function { name, linkage, .. } => (*name, *linkage),
            },
        }
    }

    fn declare(&mut self, name: Name<'a>, item: Item) -> Result {
        let (unit, linkage) = (name.at.unit as usize, self.describe(item).1);
        let twice = || name.at.invalid(format!("`{}` is defined twice", name.text));
        let is_defined = self.names[unit].get(name.text).is_some_and(|&old| self.describe(old).1 != Linkage::Extern);
        if is_defined {
            return if linkage == Linkage::Extern { Ok(()) } else { Err(twice()) };
        }
        self.names[unit].insert(name.text, item);
        let strength = match linkage {
            Linkage::Private | Linkage::Extern => return Ok(()),
            _ if self.sources[unit].is_library => Strength::Library,
            Linkage::Weak => Strength::Weak,
            Linkage::Visible => Strength::Strong,
        };
        match self.exports.get(name.text) {
            Some((_, Strength::Strong)) if strength == Strength::Strong => return Err(twice()),
            Some(&(_, old)) if old >= strength => {}
            _ => drop(self.exports.insert(name.text, (item, strength))),
        }
        Ok(())
    }

    /// What a name means in the unit where it stands: the winning definition, or else its declaration.
    pub fn find(&self, name: Name) -> Option<Item> {
        let own = *self.names[name.at.unit as usize].get(name.text)?;
        match self.describe(own).1 {
            Linkage::Private => Some(own),
            _ => Some(self.exports.get(name.text).map_or(own, |&(item, _)| item)),
        }
    }

    /// Whether an item is the user's, and no other definition takes its place.
    fn belongs_in_module(&self, item: Item) -> bool {
        let (name, linkage) = self.describe(item);
        linkage != Linkage::Extern && !self.is_library(name.at) && self.find(name) == Some(item)
    }

    /// A function of the assembler's own library, which is the last unit.
    pub fn built_in(&self, name: &str) -> FunctionId {
        match self.names.last().and_then(|names| names.get(name)) {
            Some(&Item::Function(id)) => id,
            _ => unreachable!("the assembler's library has {name}"),
        }
    }

    pub fn function(&self, id: FunctionId) -> &Function<'a> {
        &self.functions[id.0 as usize]
    }

    pub fn function_ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub fn kernels(&self) -> Vec<FunctionId> {
        let is_wanted = |&id: &FunctionId| self.function(id).is_kernel && self.belongs_in_module(Item::Function(id));
        self.function_ids().filter(is_wanted).collect()
    }

    pub fn body(&self, id: FunctionId) -> Result<Vec<Statement<'a>>> {
        let Function { name, body, .. } = self.function(id);
        let start = body.ok_or_else(|| undefined("function", *name))?;
        syntax::parse_body(self.sources[start.unit as usize].text, start)
    }

    pub fn variable(&self, id: VariableId) -> &Declaration<'a> {
        &self.variables[id.0 as usize]
    }

    pub fn add_variable(&mut self, variable: Declaration<'a>) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    pub fn header(&self, at: Position) -> syntax::Header {
        self.units[at.unit as usize].header
    }

    pub fn is_library(&self, at: Position) -> bool {
        self.sources[at.unit as usize].is_library
    }

    pub fn constants_are_global(&self, at: Position) -> bool {
        self.constants_are_global[at.unit as usize]
    }
}

pub fn undefined(what: &str, name: Name) -> crate::error::Problem {
    let readable = warplift_loader::names::short_name(name.text);
    let symbol = if readable == name.text { String::new() } else { format!(" ({})", name.text) };
    name.at.problem(ErrorKind::Undefined, format!("the {what} `{readable}`{symbol} is not defined"))
}

fn takes_constant_pointers(unit: &ParsedUnit) -> bool {
    let mut params = unit.functions.iter().flat_map(|function| &function.signature.params);
    params.any(|param| param.pointee == Some(Space::Constant))
}

fn pointer_width(sources: &[Unit], units: &[ParsedUnit], options: &Options) -> Result<PointerWidth> {
    let mut stated = None;
    for ((_, unit), index) in sources.iter().zip(units).zip(0..).filter(|((source, _), _)| !source.is_library) {
        if let Some(width) = unit.header.pointer_width
            && *stated.get_or_insert(width) != width
        {
            return Err(Position { unit: index, offset: 0 }.invalid("the units differ in `.address_size`"));
        }
    }
    Ok(stated.or(options.pointer_width).unwrap_or(PointerWidth::Bits32))
}
