//! One thread of a paused kernel, and what names mean to it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use warplift_jit_runtime::stepper::{Space, Stepper};
use warplift_loader::debug::{Place, Symbols, Variable};
use warplift_loader::names;

use super::calls::{self, Call};
use super::expression::{self, Environment, Expression, Object, Reader, Style, Ty, Value};
use super::show::{self, Buffer, Shown};
use crate::element::Element;
use crate::error::unknown;

pub(super) const BUILT_IN: [&str; 5] = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"];

/// A lane of the current warp, in one of its calls.
pub(super) struct Thread<'a, 'l> {
    stepper: &'a Stepper<'l>,
    buffers: &'a [Buffer],
    lane: usize,
    call: Option<Call<'a>>,
}

impl<'a, 'l> Thread<'a, 'l> {
    /// `depth` counts calls from the innermost.
    pub(super) fn new(stepper: &'a Stepper<'l>, buffers: &'a [Buffer], lane: usize, depth: usize) -> Self {
        Self { stepper, buffers, lane, call: calls::calls(stepper, lane).into_iter().nth(depth) }
    }

    pub(super) fn with_reader<T>(&self, read: impl FnOnce(Reader) -> T) -> T {
        let byte = |space, address| self.stepper.read(space, self.lane, address);
        read(Reader {
            symbols: self.symbols(),
            pointer_bytes: self.stepper.kernel().module().pointer_bytes() as u64,
            byte: &byte,
        })
    }

    pub(super) fn evaluate(&self, expression: &Expression) -> Result<Value, String> {
        self.with_reader(|reader| expression::evaluate(expression, self, reader))
    }

    pub(super) fn holds(&self, condition: &Expression) -> Result<bool, String> {
        self.with_reader(|reader| reader.load(self.evaluate(condition)?)?.is_true())
    }

    pub(super) fn show(&self, expression: &Expression, style: Style) -> Shown {
        self.with_reader(|reader| expression::format(&self.evaluate(expression)?, reader, style))
    }

    /// A variable's value, or why there is none.
    pub(super) fn show_variable(&self, variable: &Variable, style: Style) -> String {
        let shown = self.with_reader(|reader| expression::format(&self.variable(variable)?, reader, style));
        shown.unwrap_or_else(|_| "?".to_owned())
    }

    fn symbols(&self) -> &'a Symbols {
        static NONE: LazyLock<Symbols> = LazyLock::new(Symbols::default);
        calls::symbols(self.stepper).unwrap_or(&NONE)
    }

    /// The call's variables and parameters, the innermost scope's first.
    pub(super) fn locals(&self) -> impl Iterator<Item = &'a Variable> {
        self.call.iter().flat_map(|call| &call.scopes).flat_map(|scope| &scope.variables)
    }

    /// Whether a name is that of a variable of the source.
    pub(super) fn declares(&self, name: &str) -> bool {
        self.locals().chain(&self.symbols().globals).any(|variable| variable.name == name)
    }

    fn variable(&self, variable: &Variable) -> Result<Value, String> {
        let name = &variable.name;
        let (space, address) = match (&variable.place, &self.call) {
            (Some(Place::Stack(offset)), Some(call)) if call.has_begun => {
                (Space::Local, call.stack_pointer.wrapping_add(*offset).into())
            }
            (Some(Place::Stack(_)), _) => {
                return Err(format!("`{name}` has no value until `step` has begun the function"));
            }
            (Some(Place::Shared(offset)), _) => (Space::Shared, u64::from(*offset)),
            (Some(Place::Symbol(symbol)), _) => {
                let found = self.stepper.kernel().module().symbol(symbol).map_err(|error| error.to_string())?;
                (Space::Generic, found.address)
            }
            (None, _) => return Err(format!("the compiler didn't say where `{name}` is")),
        };
        Ok(Value::Object(Object { ty: Ty::of(self.symbols(), variable.ty), space, address }))
    }

    /// In a member function, a member of its object.
    fn member(&self, name: &str) -> Option<Value> {
        self.locals().find(|variable| variable.name == "this")?;
        let this = Box::new(Expression::Name("this".to_owned()));
        self.evaluate(&Expression::Member(this, name.to_owned())).ok()
    }

    fn built_in(&self, name: &str) -> Option<Value> {
        let ([grid, block], (block_index, ..)) = (self.stepper.sizes(), self.stepper.place());
        Some(match name {
            "threadIdx" => Value::Triple(self.stepper.thread_index(self.lane)),
            "blockIdx" => Value::Triple(block_index),
            "blockDim" => Value::Triple(block),
            "gridDim" => Value::Triple(grid),
            "warpSize" => Value::of_bits(Element::I32, 32),
            "true" | "false" => Value::Bool(name == "true"),
            _ => return None,
        })
    }

    fn buffer(&self, name: &str) -> Option<Value> {
        let buffer = self.buffers.iter().find(|buffer| buffer.name == name)?;
        let ty = array(buffer.element.unwrap_or(Element::U32), buffer.bytes);
        Some(Value::Object(Object { ty, space: Space::Generic, address: buffer.address }))
    }

    /// A shared variable that has no type, as is so for every `extern` one. Its declaration may say.
    fn shared(&self, name: &str) -> Option<Value> {
        let all = &self.stepper.kernel().info().debug.shared;
        let variable = all.iter().find(|variable| names::source_name(&variable.name) == name)?;
        let bytes = if variable.size == 0 {
            self.stepper.shared_bytes().saturating_sub(variable.offset)
        } else {
            variable.size
        };
        let ty = array(self.declared_type(name).unwrap_or(Element::U32), bytes.into());
        Some(Value::Object(Object { ty, space: Space::Shared, address: variable.offset.into() }))
    }

    fn declared_type(&self, name: &str) -> Option<Element> {
        let (file, line) = self.call.as_ref()?.line.as_ref()?;
        self.stepper.source(file)?.iter().take(*line as usize).rev().find_map(|text| {
            let declaration = text.split_once("__shared__")?.1.split(['[', ';']).next()?;
            let words: Vec<&str> = declaration.split_whitespace().collect();
            expression::scalar_named(words.strip_suffix(&[name])?)
        })
    }

    fn register(&self, name: &str) -> Option<Value> {
        let predicate = self.stepper.predicates().into_iter().find(|(it, _)| it == name);
        let predicate = predicate.map(|(_, lanes)| Value::Bool(lanes >> self.lane & 1 == 1));
        predicate.or_else(|| Some(Value::of_bits(Element::I32, show::register(self.stepper, name, false)?[self.lane])))
    }

    fn missing(&self, name: &str) -> String {
        let declared = self.locals().chain(&self.symbols().globals).map(|variable| variable.name.as_str());
        let known: BTreeSet<&str> =
            declared.chain(self.buffers.iter().map(|buffer| buffer.name.as_str())).chain(BUILT_IN).collect();
        match (calls::symbols(self.stepper), &self.call) {
            (Some(_), Some(_)) => unknown("variable", name, known),
            (Some(_), None) => format!("the thread in lane {} has exited, so it has no `{name}`", self.lane),
            (None, _) => {
                format!("{} (the kernel's own variables need code built with -G)", unknown("name", name, known))
            }
        }
    }
}

fn array(element: Element, bytes: u64) -> Ty {
    Ty::Array(Box::new(Ty::Scalar(element)), Some(bytes / element.size() as u64))
}

impl Environment for Thread<'_, '_> {
    fn value_of(&self, name: &str) -> Result<Value, String> {
        let named = |variable: &&Variable| variable.name == name;
        if let Some(local) = self.locals().find(named) {
            return self.variable(local);
        }
        if let Some(value) = self.built_in(name).or_else(|| self.member(name)) {
            return Ok(value);
        }
        if let Some(global) = self.symbols().globals.iter().find(named) {
            return self.variable(global);
        }
        self.shared(name)
            .or_else(|| self.buffer(name))
            .or_else(|| self.register(name))
            .ok_or_else(|| self.missing(name))
    }
}
