//! The statements of a function.

use super::lexer::Token;
use super::parser::Parser;
use super::{Instruction, Name, Operand, Reference, Statement, Term};
use crate::error::{Position, Result};
use crate::limits;

/// Parses the body whose opening brace is at `start`. The statements begin with `Open` and end with `Close`.
pub fn parse_body(text: &str, start: Position) -> Result<Vec<Statement<'_>>> {
    let mut parser = Parser::new(text, start)?;
    let mut statements = Vec::new();
    parser.block(&mut statements)?;
    Ok(statements)
}

impl<'a> Parser<'a> {
    fn block(&mut self, statements: &mut Vec<Statement<'a>>) -> Result {
        self.expect("{")?;
        statements.push(Statement::Open);
        while !self.eat("}")? {
            self.statement(statements)?;
            self.at.limit("statements in a function", statements.len() as u64, limits::STATEMENTS as u64)?;
        }
        statements.push(Statement::Close);
        Ok(())
    }

    fn statement(&mut self, statements: &mut Vec<Statement<'a>>) -> Result {
        match self.token {
            Token::Mark("{") => self.nested(|parser| parser.block(statements))?,
            Token::Mark(";") => self.advance()?,
            Token::Dot("loc") => statements.push(self.line()?),
            Token::Dot("file") => drop(self.file()?),
            Token::Dot("pragma") => statements.extend(self.pragma()?.into_iter().map(Statement::Pragma)),
            Token::Dot(_) => {
                let linkage = self.linkage()?;
                statements.extend(self.variables(linkage)?.into_iter().map(Box::new).map(Statement::Declaration));
            }
            Token::Mark("@") => {
                self.advance()?;
                let (guard, opcode) = (self.operand()?, self.name()?);
                self.instruction(Some(guard), opcode, statements)?;
            }
            Token::Name(_) => {
                let name = self.name()?;
                if self.eat(":")? {
                    statements.extend(self.labelled(name)?);
                } else {
                    self.instruction(None, name, statements)?;
                }
            }
            _ => return Err(self.expected("an instruction")),
        }
        Ok(())
    }

    /// A call's own arguments say all that its prototype or its list of targets would.
    fn labelled(&mut self, name: Name<'a>) -> Result<Option<Statement<'a>>> {
        let statement = if self.eat_directive("callprototype")? {
            self.signature()?;
            self.eat_directive("noreturn")?;
            None
        } else if self.eat_directive("calltargets")? {
            self.separated(Self::name)?;
            None
        } else if self.eat_directive("branchtargets")? {
            Some(Statement::Targets(name, self.separated(Self::name)?))
        } else {
            return Ok(Some(Statement::Label(name)));
        };
        self.expect(";")?;
        Ok(statement)
    }

    /// `.loc file line column`, perhaps followed by where the function was inlined.
    pub fn line(&mut self) -> Result<Statement<'a>> {
        self.advance()?;
        let file = self.count("files", u32::MAX.into())?;
        let line = self.count("lines", u32::MAX.into())? as u32;
        self.count("columns", u32::MAX.into())?;
        while self.eat(",")? {
            if self.name()?.text == "function_name" {
                self.operand()?;
            }
            while let Token::Number(_) = self.token {
                self.advance()?;
            }
        }
        Ok(Statement::Line { file, line })
    }

    fn instruction(&mut self, guard: Option<Operand<'a>>, opcode: Name<'a>, into: &mut Vec<Statement<'a>>) -> Result {
        let mut modifiers = Vec::new();
        while let Some(modifier) = self.modifier()? {
            modifiers.push(modifier);
        }
        let operands = self.until(";", |parser| {
            if opcode.text != "call" {
                return parser.operand();
            }
            parser.lines_within_call(into)?;
            let operand = parser.call_operand();
            parser.lines_within_call(into)?;
            operand
        })?;
        into.push(Statement::Instruction(Instruction { guard, opcode, modifiers, operands }));
        Ok(())
    }

    /// LLVM 14 can put labels and line numbers between the parts of a call.
    fn lines_within_call(&mut self, statements: &mut Vec<Statement<'a>>) -> Result {
        loop {
            match self.token {
                Token::Dot("loc") => statements.push(self.line()?),
                Token::Name(_) if self.sees_next(":") => {
                    statements.push(Statement::Label(self.name()?));
                    self.advance()?;
                }
                _ => return Ok(()),
            }
        }
    }

    fn call_operand(&mut self) -> Result<Operand<'a>> {
        let at = self.at;
        if !self.eat("(")? {
            return Ok(Operand { term: Term::Reference(plain(self.name()?.text)), at });
        }
        self.lines_within_call(&mut Vec::new())?;
        let list = self.until(")", |parser| {
            parser.lines_within_call(&mut Vec::new())?;
            let operand = parser.operand();
            parser.lines_within_call(&mut Vec::new())?;
            operand
        })?;
        Ok(Operand { term: Term::List(list), at })
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        let at = self.at;
        let first = Operand { term: self.term()?, at };
        if !self.eat("|")? {
            return Ok(first);
        }
        let second = Operand { at: self.at, term: self.term()? };
        Ok(Operand { term: Term::Both(Box::new([first, second])), at })
    }

    fn term(&mut self) -> Result<Term<'a>> {
        if self.eat("{")? {
            return self.until("}", Self::operand).map(Term::Vector);
        }
        if self.eat("[")? {
            return self.until("]", Self::operand).map(Term::Address);
        }
        let mut ahead = self.clone();
        let negated = ahead.eat("!")? || ahead.eat("-")?;
        match ahead.token {
            Token::Name("_") if !negated => self.advance().map(|()| Term::Sink),
            Token::Name(name) if name != "WARP_SZ" => {
                *self = ahead;
                Ok(Term::Reference(Reference { negated, ..self.reference()? }))
            }
            _ => self.literal().map(Term::Literal),
        }
    }

    fn reference(&mut self) -> Result<Reference<'a>> {
        let mut reference = plain(self.name()?.text);
        reference.selector = self.modifier()?.map(|selector| selector.text);
        if self.eat("[")? {
            reference.index = Some(self.integer()?);
            self.expect("]")?;
        }
        reference.offset = self.addend()?;
        Ok(reference)
    }
}

fn plain(name: &str) -> Reference<'_> {
    Reference { name, selector: None, offset: 0, index: None, negated: false }
}
