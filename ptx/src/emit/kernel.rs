//! Puts a kernel and its own copies of all that it calls into one piece of code.

use super::debug::{self, Placed};
use super::encode::{Encoder, Opcodes};
use super::resources;
use super::sequence::{Control, Step};
use crate::allocate::RegisterSet;
use crate::error::Result;
use crate::ir::{Callee, FunctionId, Op, Src};
use crate::limits;
use crate::program::Program;
use crate::target::{INSTRUCTION_BYTES, LITERAL_BANK};
use ahash::AHashMap;
use warplift_decoder::specs::fermi::field::JOIN;
use warplift_loader::limits::BANK_BYTES;
use warplift_loader::{ConstantBank, Function, Kernel, Param, Relocation, RelocationKind, SourceLine, Target};

/// A function that is ready to encode.
pub struct Routine {
    pub id: FunctionId,
    pub steps: Vec<Step>,
    /// What it and all that it calls may write.
    pub clobbers: RegisterSet,
    /// What it writes itself.
    pub registers: RegisterSet,
    /// The stack that it and all that it calls need, unless it can recurse.
    pub stack_bytes: Option<u32>,
    /// Its own part of that, and where its variables are in it.
    pub frame_bytes: u32,
    pub locals: Vec<(String, u32)>,
}

struct Linker<'l> {
    kernel: Kernel,
    program: &'l Program<'l>,
    encoder: Encoder<'l>,
    /// Where each routine starts, in instructions.
    starts: AHashMap<FunctionId, usize>,
    /// The instructions so far.
    count: usize,
}

/// The kernel is the first of the routines.
pub fn link(routines: &[&Routine], params: Vec<Param>, program: &Program, opcodes: &Opcodes) -> Result<Kernel> {
    let name = program.function(routines[0].id).name;
    let words = routines.iter().fold(0, |all, routine| all | routine.registers) as u64;
    let (registers, stack_bytes) = (u64::BITS - words.leading_zeros(), routines[0].stack_bytes);
    let mut kernel = Kernel {
        name: name.text.to_owned(),
        params: Some(params),
        registers: registers.max(2),
        stack_bytes,
        ..Kernel::default()
    };
    let insts = routines.iter().flat_map(|routine| &routine.steps).filter_map(Step::inst);
    let variables = resources::assign(&mut kernel, insts.clone(), program, name.at)?;
    let has_table = insts.clone().any(|inst| inst.op == Op::Call(Callee::Pointer));
    let (mut starts, mut end) = (AHashMap::new(), if has_table { 1 + program.pointed_to().len() } else { 0 });
    for routine in routines {
        starts.insert(routine.id, end);
        end += routine.steps.len();
    }
    name.at.limit("instructions in a kernel", end as u64, limits::INSTRUCTIONS)?;
    let mut linker = Linker { kernel, program, encoder: Encoder::new(opcodes, variables.clone()), starts, count: 0 };
    if has_table {
        linker.jump_table(routines[0].id);
    }
    let placed: Vec<Placed> = routines.iter().map(|routine| linker.routine(routine)).collect();
    if program.options.lines {
        linker.kernel.debug = debug::describe(&placed, &variables, program);
    }
    let (mut kernel, literals) = (linker.kernel, linker.encoder.literals);
    name.at.limit("bytes of literals", literals.len() as u64, BANK_BYTES)?;
    if !literals.is_empty() {
        kernel.banks.push(ConstantBank { number: LITERAL_BANK, data: literals.into() });
    }
    kernel.functions.remove(0);
    Ok(kernel)
}

impl Linker<'_> {
    /// That of the next instruction to be added.
    fn address(&self) -> u32 {
        self.program.target.address_of(self.count)
    }

    /// From the end of the next instruction to be added, to an address.
    fn distance_to(&self, address: u32) -> i64 {
        i64::from(address) - i64::from(self.address() + INSTRUCTION_BYTES)
    }

    /// The same to the instruction with an index.
    fn distance(&self, index: usize) -> i64 {
        self.distance_to(self.program.target.address_of(index))
    }

    fn push(&mut self, word: u64) {
        if self.kernel.code.bytes.len() < self.address() as usize {
            self.kernel.code.bytes.extend(self.encoder.schedule().to_le_bytes());
        }
        self.kernel.code.bytes.extend(word.to_le_bytes());
        self.count += 1;
    }

    /// A branch to the kernel, then one to each function that a pointer can reach. One that isn't defined traps.
    fn jump_table(&mut self, kernel: FunctionId) {
        for (index, id) in [kernel].iter().chain(self.program.pointed_to()).enumerate() {
            let start = self.starts.get(id).filter(|_| index == 0 || *id != kernel);
            let control = start.map_or(Control::Trap, |&start| Control::Branch(self.distance(start)));
            self.push(self.encoder.control(control, Src::TRUE));
        }
    }

    fn routine<'r>(&mut self, routine: &'r Routine) -> Placed<'r> {
        let (start, name) = (self.starts[&routine.id], self.program.function(routine.id).name.text.to_owned());
        self.kernel.functions.push(Function { name, address: self.address() });
        let (mut last_line, mut addresses) = (None, Vec::new());
        for step in &routine.steps {
            let (address, line) = (self.address(), step.line().map(|id| self.program.line(id)));
            if let Some(line) =
                line.filter(|it| last_line.replace((&it.file, it.number)) != Some((&it.file, it.number)))
            {
                self.kernel.lines.push(SourceLine { address, file: line.file.clone(), line: line.number });
            }
            let word = self.step(step, start);
            self.push(word);
            addresses.push(address..self.address());
        }
        Placed { routine, addresses }
    }

    fn step(&mut self, step: &Step, start: usize) -> u64 {
        let (inst, joins) = match step {
            Step::Inst { inst, joins } => (inst, *joins),
            Step::Control { control, guard, .. } => {
                return self.encoder.control(control.map(|index| self.distance(start + index)), *guard);
            }
        };
        match inst.op {
            Op::Call(Callee::Function(id)) => self.encoder.call(inst, self.distance(self.starts[&id])),
            Op::Call(Callee::Pointer) => self.encoder.call(inst, self.distance_to(0)),
            Op::Call(Callee::Host(function)) => {
                let (offset, target) = (self.address(), Target::Function(function.0.to_owned()));
                self.kernel.code.relocations.push(Relocation { offset, kind: RelocationKind::ImmediateLow, target });
                self.encoder.call(inst, 0)
            }
            _ => self.encoder.inst(inst) | JOIN.place(joins.into()),
        }
    }
}
