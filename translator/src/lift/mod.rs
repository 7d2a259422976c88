//! Machine code to warp IR. This is the only place that says what an instruction means.

mod fermi;
mod names;
mod tesla;

pub use names::{predicate_name, register_name};

use crate::ir::{Builder, Flow, Guard, Inst, Pc, Program, Start, Trap};
use warplift_decoder::specs::Opcode;
use warplift_decoder::{DecodeError, Generation, decode_all};

/// A kernel's code, with what its meaning depends on.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its instruction set.
    pub generation: Generation,
    /// The kernel and all that it calls, from address 0.
    pub code: &'a [u8],
    /// The SM version of the card that runs it, such as 13. What that card lacks is an illegal instruction.
    pub card_sm: u32,
    /// How many registers each thread has.
    pub registers: u32,
    /// For each call to an undefined function, the address of the instruction and the function's name.
    pub calls: &'a [(u32, String)],
}

/// Lifts a kernel. It never fails: what can't run becomes a [`Trap::Illegal`], which faults only if it is executed.
pub fn lift(source: &Source) -> Program {
    let mut steps = Steps::default();
    for decoded in decode_all(source.generation, source.code) {
        steps.begin(decoded.address);
        let lifted = decoded.instruction.map_err(undecodable).and_then(|instruction| match instruction.row().opcode {
            Opcode::Tesla(op) => tesla::lift(op, &instruction, source, &mut steps),
            Opcode::Fermi(op) => fermi::lift(op, &instruction, source, &mut steps),
        });
        if let Err(why) = lifted {
            steps.reject(why);
        }
    }
    steps.begin(source.code.len() as u32);
    steps.reject("execution left the kernel's code");
    let start = match source.generation {
        Generation::Tesla => Start::PackedIndex,
        Generation::Fermi | Generation::Kepler => Start::Zeroed,
    };
    let mut program = Program { insts: steps.insts, start };
    resolve_targets(&mut program);
    if source.generation == Generation::Tesla {
        tesla::reconverge_before_joins(&mut program);
    }
    program
}

/// Success, or why an instruction can't run.
type Lifted<T = ()> = Result<T, &'static str>;

fn undecodable(error: DecodeError) -> &'static str {
    match error {
        DecodeError::Reserved { .. } => "a field has a reserved value",
        DecodeError::UnknownBits { .. } => "bits with no known meaning are set",
        DecodeError::Truncated => "the code ends in the middle of an instruction",
        _ => "the opcode is unknown",
    }
}

/// The program so far. It derefs to the builder of the step under construction.
#[derive(Default)]
struct Steps {
    insts: Vec<Inst>,
    builder: Builder,
    address: u32,
    /// Where the current machine instruction's steps start.
    first: usize,
}

impl Steps {
    fn begin(&mut self, address: u32) {
        (self.address, self.first) = (address, self.insts.len());
    }

    /// Ends a step with the ops built so far. Each machine instruction needs at least one step.
    /// Targets in `flow` are byte addresses; they become indices once the whole kernel is lifted.
    fn emit(&mut self, guard: Guard, flow: Flow) {
        let first = self.insts.len() == self.first;
        self.insts.push(Inst { address: self.address, first, guard, ops: self.builder.finish(), flow });
    }

    /// Replaces the current machine instruction with a trap.
    fn reject(&mut self, why: &'static str) {
        self.insts.truncate(self.first);
        self.builder.finish();
        self.emit(Guard::ALWAYS, Flow::Trap(Trap::Illegal(why)));
    }
}

impl std::ops::Deref for Steps {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl std::ops::DerefMut for Steps {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

/// Turns byte addresses into indices. One that is no instruction's leads to the trap at the end.
fn resolve_targets(program: &mut Program) {
    let end = program.insts.len() as Pc - 1;
    for pc in 0..program.insts.len() {
        let mut flow = program.insts[pc].flow;
        if let Flow::Branch(target) | Flow::BranchIfAll(target) | Flow::Push(_, target) | Flow::Call(target) = &mut flow
        {
            *target = program.pc_at(*target).unwrap_or(end);
        }
        program.insts[pc].flow = flow;
    }
}
