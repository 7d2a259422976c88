//! What PTX's instructions mean, as the machine's.

mod atomic;
mod bits;
mod call;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod locks;
mod lowerer;
mod memory;
mod moves;
mod operand;
mod parts;
mod scope;
mod simd;
mod special;
mod texture;
mod video;
mod wide;

use crate::error::Result;
use crate::ir::{End, Function, FunctionId};
use crate::limits;
use crate::program::Program;
use crate::syntax::{Instruction, Statement};
use locks::Locks;
use lowerer::Lowerer;
use parts::Parts;
use warplift_loader::{Arch, Param};

/// Opcodes of later cards that have no exact equivalent, under the first architecture that has them.
#[rustfmt::skip]
const NEWER: &[(u32, &[&str])] = &[
    (52, &["alloca", "stacksave", "stackrestore"]),
    (61, &["dp4a", "dp2a"]),
    (70, &["wmma", "mma", "match", "nanosleep", "szext", "bmsk"]),
    (75, &["tanh", "ldmatrix", "movmatrix"]),
    (80, &["cp", "mbarrier", "redux", "createpolicy", "applypriority", "discard"]),
    (90, &["wgmma", "stmatrix", "elect", "griddepcontrol", "mapa", "getctarank", "multimem", "setmaxnreg", "tensormap"]),
    (100, &["tcgen05", "clusterlaunchcontrol"]),
];

/// A function whose values may each be assigned many times.
pub struct Lowered {
    pub function: Function,
    /// A kernel's parameters.
    pub params: Vec<Param>,
    /// False if it says `.pragma "noinline"`.
    pub may_inline: bool,
    /// The variables on the stack, with the index of the object of each.
    pub locals: Vec<(String, usize)>,
}

pub fn lower(program: &mut Program, id: FunctionId) -> Result<Lowered> {
    let (statements, declared) = (program.body(id)?, program.function(id).clone());
    let mut lowerer = Lowerer::new(program, &declared, &statements)?;
    // The parameters belong to the function's first line.
    let first_line = statements.iter().find(|statement| matches!(statement, Statement::Line { .. }));
    first_line.into_iter().try_for_each(|line| lowerer.statement(line))?;
    lowerer.enter(&declared.signature)?;
    let mut locks = Locks::new(&statements);
    for statement in &statements {
        let first_block = lowerer.block;
        lowerer.statement(statement)?;
        locks.note(statement, first_block, &mut lowerer);
        declared.name.at.limit("values in a function", lowerer.function.classes.len() as u64, limits::VALUES)?;
    }
    lowerer.leave(&declared.signature)?;
    locks.let_winners_go_first(&mut lowerer.function);
    let may_inline = !statements.iter().any(|statement| matches!(statement, Statement::Pragma("noinline")));
    Ok(Lowered { function: lowerer.builder.function, params: lowerer.params, may_inline, locals: lowerer.locals })
}

impl<'a> Lowerer<'a, '_> {
    fn statement(&mut self, statement: &Statement<'a>) -> Result {
        match statement {
            Statement::Open => self.scopes.open(),
            Statement::Close => self.scopes.close(),
            Statement::Label(name) => {
                let block = self.label(*name)?;
                self.end(End::Jump(block), block);
                self.program.note_label(*name);
                self.stretch.label = name.at.offset;
            }
            Statement::Declaration(declaration) => self.declare(declaration)?,
            Statement::Instruction(instruction) => {
                self.has_begun = true;
                self.go_to_line(None);
                self.guarded(instruction)?;
            }
            &Statement::Line { file, line } => {
                self.stretch.is_in_body |= self.has_begun;
                self.go_to_line(Some((file, line)));
            }
            Statement::Targets(name, labels) => self.declare_targets(*name, labels)?,
            Statement::Pragma(_) => {}
        }
        Ok(())
    }

    /// A line that doesn't count leaves the last one in force.
    fn go_to_line(&mut self, source: Option<(u64, u32)>) {
        if source.is_none() && self.program.dwarf(self.unit).is_none() {
            return;
        }
        for (file, line) in source.into_iter().chain(self.source) {
            if let Some(id) = self.program.line_id(self.unit, file, line, self.stretch) {
                (self.builder.line, self.source) = (Some(id), Some((file, line)));
                return;
            }
        }
    }

    fn guarded(&mut self, instruction: &Instruction<'a>) -> Result {
        let mut parts = Parts::new(instruction);
        let guard = instruction.guard.as_ref().map(|guard| self.read_predicate(guard)).transpose()?;
        match guard {
            _ if parts.opcode() == "bra" => self.bra(&mut parts, guard)?,
            Some(guard) => {
                let after = self.function.new_block();
                self.only_if(guard, after);
                self.instruction(&mut parts)?;
                self.end(End::Jump(after), after);
            }
            None => self.instruction(&mut parts)?,
        }
        parts.finish()
    }

    #[rustfmt::skip]
    fn instruction(&mut self, i: &mut Parts<'a, '_>) -> Result {
        match i.opcode() {
            "add" | "sub" | "mul" | "mad" | "fma" | "div" | "min" | "max" | "abs" | "neg" if i.is_float() => self.float(i),
            "add" | "sub" | "addc" | "subc" => self.sum(i),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.product(i),
            "div" | "rem" => self.quotient(i),
            "min" | "max" => self.extreme(i),            "abs" | "neg" => self.change_sign(i),
            "sad" => self.sad(i),
            "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "copysign" => self.float(i),

            "and" | "or" | "xor" => self.bitwise(i),     "not" | "cnot" => self.not(i),
            "shl" | "shr" => self.shift(i),              "shf" => self.funnel_shift(i),
            "popc" | "clz" | "bfind" => self.count(i),   "brev" => self.brev(i),
            "bfe" => self.bfe(i),                        "bfi" => self.bfi(i),
            "prmt" => self.prmt(i),                      "lop3" => self.lop3(i),

            "setp" | "set" => self.set(i),               "testp" => self.testp(i),
            "selp" => self.selp(i),                      "slct" => self.slct(i),

            "mov" => self.mov(i),                        "cvt" => self.cvt(i),
            "cvta" => self.cvta(i),                      "isspacep" => self.isspacep(i),
            "ld" | "ldu" => self.ld(i),                  "st" => self.st(i),
            "atom" | "red" => self.atom(i),              "membar" | "fence" => self.membar(i),
            "prefetch" | "prefetchu" => self.prefetch(i),

            "tex" | "tld4" => self.tex(i),               "txq" | "suq" => self.query(i),
            "suld" | "sust" | "sured" => self.surface(i),
            "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => self.video(i),
            "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" => self.simd(i),
            "vadd4" | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => self.simd(i),
            "vmad" => self.vmad(i),

            "call" => self.call(i),                      "brx" => self.brx(i),
            "ret" | "exit" | "trap" | "brkpt" => self.stop(i),
            "bar" | "barrier" => self.bar(i),            "vote" => self.vote(i),
            "shfl" => self.shfl(i),
            "activemask" => self.activemask(i),          "pmevent" => self.pmevent(i),
            opcode @ ("fns" | "istypep") => Err(i.invalid(format!("`{opcode}` isn't supported"))),
            opcode => Err(match NEWER.iter().find(|(_, opcodes)| opcodes.contains(&opcode)) {
                Some(&(arch, _)) => i.needs(Arch(arch)),
                None => i.invalid(format!("`{opcode:.60}` is not an instruction")),
            }),
        }
    }
}
