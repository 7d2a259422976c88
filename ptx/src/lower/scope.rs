//! The names within a function.

use crate::error::Result;
use crate::ir::{BlockId, Class, Function, Src, Value};
use crate::program::Item;
use crate::syntax::{Name, Space, Statement, Type};
use ahash::AHashMap;
use std::rc::Rc;

/// A scalar or a vector, held in consecutive values.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub ty: Type,
    pub lanes: u32,
    first: u32,
}

impl Register {
    pub fn new(ty: Type, lanes: u32, function: &mut Function) -> Self {
        let first = function.classes.len();
        let class = if ty == Type::PRED { Class::Predicate } else { Class::Word };
        function.classes.resize(first + ty.words() * lanes as usize, class);
        Self { ty, lanes, first: first as u32 }
    }

    pub fn values(self) -> impl ExactSizeIterator<Item = Value> {
        (self.first..self.first + self.ty.words() as u32 * self.lanes).map(Value)
    }

    pub fn lane(self, lane: u32) -> Option<Register> {
        (lane < self.lanes).then(|| Register { lanes: 1, first: self.first + lane * self.ty.words() as u32, ..self })
    }
}

#[derive(Clone, Debug)]
pub enum Binding {
    Register(Register),
    /// An argument or a result in `.param`, as a vector of its words.
    Param(Register),
    /// A local variable or a kernel's parameter, with its address.
    Memory(Space, Src),
    Item(Item),
    Label(BlockId),
    Targets(Rc<[BlockId]>),
}

/// The registers of `%r<n>`, each of which is made when it is first used.
#[derive(Clone, Copy)]
struct Family {
    count: u64,
    ty: Type,
    lanes: u32,
}

#[derive(Default)]
struct Scope<'a> {
    names: AHashMap<&'a str, Binding>,
    families: AHashMap<&'a str, Family>,
}

pub struct Scopes<'a> {
    /// The parameters' scope is first, and the innermost last.
    open: Vec<Scope<'a>>,
    /// Those to come, with their labels, since a branch may come before its label.
    coming: std::vec::IntoIter<Scope<'a>>,
}

impl<'a> Scope<'a> {
    fn bind(&mut self, name: Name<'a>, binding: Binding) -> Result {
        match self.names.insert(name.text, binding) {
            Some(_) => Err(name.at.invalid(format!("`{}` is declared twice", name.text))),
            None => Ok(()),
        }
    }

    fn family_of(&self, name: &str) -> Option<Family> {
        let digits = name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..name.len();
        digits.into_iter().find_map(|split| {
            let (family, index) = (self.families.get(&name[..split])?, name[split..].parse::<u64>().ok()?);
            (index < family.count).then_some(*family)
        })
    }
}

impl<'a> Scopes<'a> {
    pub fn new(body: &[Statement<'a>], function: &mut Function) -> Result<Self> {
        let (mut scopes, mut open) = (Vec::<Scope>::new(), Vec::new());
        for statement in body {
            match (statement, open.last()) {
                (Statement::Open, _) => {
                    open.push(scopes.len());
                    scopes.push(Scope::default());
                }
                (Statement::Close, _) => drop(open.pop()),
                (Statement::Label(name), Some(&scope)) => {
                    scopes[scope].bind(*name, Binding::Label(function.new_block()))?
                }
                _ => {}
            }
        }
        Ok(Self { open: vec![Scope::default()], coming: scopes.into_iter() })
    }

    pub fn open(&mut self) {
        self.open.extend(self.coming.next());
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    /// How many braces are open.
    pub fn depth(&self) -> usize {
        self.open.len() - 1
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.open.last_mut().expect("the parameters' scope is never closed")
    }

    pub fn bind(&mut self, name: Name<'a>, binding: Binding) -> Result {
        self.innermost().bind(name, binding)
    }

    pub fn bind_family(&mut self, prefix: &'a str, count: u64, ty: Type, lanes: u32) {
        self.innermost().families.insert(prefix, Family { count, ty, lanes });
    }

    pub fn find(&mut self, name: &'a str, function: &mut Function) -> Option<Binding> {
        self.open.iter_mut().rev().find_map(|scope| {
            if let Some(binding) = scope.names.get(name) {
                return Some(binding.clone());
            }
            let family = scope.family_of(name)?;
            let binding = Binding::Register(Register::new(family.ty, family.lanes, function));
            scope.names.insert(name, binding.clone());
            Some(binding)
        })
    }
}
