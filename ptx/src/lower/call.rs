//! Calls, and a function's own parameters and results. Each is passed as its words.

use super::operand::{name, narrow};
use super::scope::{Binding, Register};
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Callee, Class, End, HostFunction, Inst, Op, Src, Value, Words};
use crate::program::{Item, undefined};
use crate::syntax::{Declaration, Name, Operand, Signature, Term, Type};
use warplift_loader::Arch;

/// Appends the words of a parameter. One of two words starts at an even register.
fn append<T>(words: &mut Vec<T>, param: Vec<T>, padding: impl FnOnce() -> T) {
    if param.len() == 2 && words.len() % 2 == 1 {
        words.push(padding());
    }
    words.extend(param);
}

fn list<'o, 'a>(operands: &mut &'o [Operand<'a>]) -> &'o [Operand<'a>] {
    let [Operand { term: Term::List(list), .. }, rest @ ..] = *operands else { return &[] };
    *operands = rest;
    list
}

impl<'a> Lowerer<'a, '_> {
    /// The register or the `.param` variable that an argument or a result is in.
    fn holder(&mut self, name: Name<'a>) -> Result<Register> {
        match self.find(name) {
            Some(Binding::Param(register) | Binding::Register(register)) if register.ty != Type::PRED => Ok(register),
            _ => Err(name.at.invalid(format!("`{}` is not a `.param` variable, or a register of data", name.text))),
        }
    }

    fn receivers(&mut self, names: impl Iterator<Item = Result<Name<'a>>>) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for name in names {
            let holder = self.holder(name?)?;
            append(&mut values, holder.values().collect(), || self.function.new_value(Class::Word));
        }
        Ok(values)
    }

    pub fn enter(&mut self, signature: &Signature<'a>) -> Result {
        if self.is_kernel {
            return signature.params.iter().try_for_each(|param| {
                let binding = self.kernel_param(param)?;
                self.scopes.bind(param.name, binding)
            });
        }
        signature.results.iter().chain(&signature.params).try_for_each(|param| self.declare(param))?;
        let (values, line) = (self.receivers(signature.params.iter().map(|param| Ok(param.name)))?, self.line);
        self.push(Inst::new(Op::Arguments, 0, &values, &[], line));
        Ok(())
    }

    pub fn leave(&mut self, signature: &Signature<'a>) -> Result {
        let last = self.last_block;
        self.end(End::Jump(last), last);
        if self.is_kernel {
            self.end(End::Exit, last);
            return Ok(());
        }
        let mut words = Vec::new();
        for result in &signature.results {
            append(&mut words, self.holder(result.name)?.values().map(Src::from).collect(), || Src::ZERO);
        }
        self.emit(Op::Results, 0, &[], &words);
        self.end(End::Return, last);
        Ok(())
    }

    pub fn call(&mut self, i: &mut Parts<'a, '_>) -> Result {
        i.flag("uni");
        let mut operands = i.all_operands();
        let results = list(&mut operands);
        let target = operands.split_off_first().ok_or_else(|| i.lacks("a function"))?;
        let arguments = list(&mut operands);
        let (callee, signature) = self.callee(target)?;
        if operands.len() > usize::from(callee == Callee::Pointer) {
            return Err(i.unknown_form());
        }
        if let Some(signature) = &signature {
            self.check_sizes(target, "argument", arguments, &signature.params)?;
            if !results.is_empty() {
                self.check_sizes(target, "result", results, &signature.results)?;
            }
        }
        let mut srcs = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let ty = signature.as_ref().map_or(Type::U32, |signature| signature.params[index].ty);
            let words = match argument.term {
                Term::Literal(_) => self.read(argument, ty)?[..ty.words()].to_vec(),
                _ => self.holder(name(argument)?)?.values().map(Src::from).collect(),
            };
            append(&mut srcs, words, || Src::ZERO);
        }
        if callee == Callee::Pointer {
            srcs.push(self.read_word(target)?);
        }
        let (dsts, line) = (self.receivers(results.iter().map(name))?, self.line);
        self.push(Inst::new(Op::Call(callee), 0, &dsts, &srcs, line));
        Ok(())
    }

    fn callee(&mut self, target: &Operand<'a>) -> Result<(Callee, Option<Signature<'a>>)> {
        let name = name(target)?;
        let id = match self.find(name) {
            Some(Binding::Register(_)) => return Ok((Callee::Pointer, None)),
            Some(Binding::Item(Item::Function(id))) => id,
            Some(_) => return Err(name.at.invalid(format!("`{}` is not a function", name.text))),
            None => return Err(undefined("function", name)),
        };
        let function = self.program.function(id);
        let callee = match HostFunction::named(name.text) {
            _ if function.is_kernel => return Err(name.at.invalid(format!("`{}` is a kernel", name.text))),
            _ if function.body.is_some() => Callee::Function(id),
            Some(host) => Callee::Host(host),
            // These belong to the runtime that launches kernels from the device.
            None if name.text.starts_with("cuda") || name.text.starts_with("__cudaCDP") => {
                return Err(name.at.needs(name.text, Arch(35)));
            }
            None => return Err(undefined("function", name)),
        };
        Ok((callee, Some(function.signature.clone())))
    }

    fn check_sizes(&mut self, target: &Operand, what: &str, given: &[Operand<'a>], wanted: &[Declaration]) -> Result {
        if given.len() != wanted.len() {
            return Err(target.at.invalid(format!("the function has {} {what}(s), not {}", wanted.len(), given.len())));
        }
        for (given, wanted) in given.iter().zip(wanted).filter(|(given, _)| !matches!(given.term, Term::Literal(_))) {
            if self.holder(name(given)?)?.values().len() as u64 != wanted.size.div_ceil(4) {
                return Err(given.at.invalid(format!("the function's {what} has {} bytes", wanted.size)));
            }
        }
        Ok(())
    }

    /// Calls a function of the assembler's own library.
    pub fn call_built_in(&mut self, name: &str, result: Type, arguments: &[Src]) -> Words {
        let op = Op::Call(Callee::Function(self.program.built_in(name)));
        if result.bits == 64 { self.pair(op, 0, arguments) } else { narrow(self.word(op, 0, arguments)) }
    }
}
