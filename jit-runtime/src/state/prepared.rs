//! What is worked out once for each kernel, when it is first launched.

use super::bank::Bank;
use crate::module::Placed;
use crate::{Kernel, Options, Profile, Result};
use std::ops::Range;
use std::sync::Arc;
use warplift_decoder::{Generation, decode_all};
use warplift_translator::ir::{Flow, HostCall, Op, Program, Reg, Space};
use warplift_translator::lift;

/// The registers that hold a host function's arguments. A result goes in the first.
pub(crate) const CALL_ARGUMENTS: Range<usize> = 4..16;

pub(crate) struct Prepared {
    /// The kernel's name, demangled.
    pub name: String,
    pub generation: Generation,
    /// The machine code, linked.
    pub bytes: Vec<u8>,
    /// What the engines run: optimised, unless the device observes its launches.
    pub program: Arc<Program>,
    /// The kernel's own constant banks.
    pub banks: Vec<(u8, Bank)>,
    /// The registers that the program may read, which a warp must start with at zero.
    pub registers: Vec<Reg>,
    /// Those that it may read before it writes them, if the init check wants to know.
    pub unset_registers: Vec<Reg>,
    pub uses_local: bool,
    pub uses_heap: bool,
    pub prints: bool,
}

impl Prepared {
    pub fn new(kernel: &Kernel, profile: &Profile, options: &Options) -> Result<Prepared> {
        let (placed, info): (&Placed, _) = (&kernel.module.0, kernel.info());
        let generation = profile.generation();
        let bytes = placed.link(&info.code);
        let calls: Vec<_> = info.external_calls().map(|(address, name)| (address, name.to_owned())).collect();
        let (card_sm, registers) = (profile.sm, info.registers);
        let lifted = lift::lift(&lift::Source { generation, code: &bytes, card_sm, registers, calls: &calls });
        let program = match options.observes() {
            false => lifted.optimized(),
            // The checks ask only what happens to memory, and a lock's loop takes a turn for each lane.
            true if !options.shows_instructions() => lifted.with_atomics(),
            true => lifted,
        };
        let calls = |wanted: &[HostCall]| {
            program.insts.iter().any(|inst| matches!(inst.flow, Flow::Host(call) if wanted.contains(&call)))
        };
        let mut accesses = program.insts.iter().flat_map(|inst| &inst.ops).filter_map(Op::access);
        let bank = |bank: &warplift_loader::ConstantBank| Ok((bank.number, Bank::new(&placed.link(&bank.data))?));
        Ok(Prepared {
            name: info.display_name(),
            generation,
            banks: info.banks.iter().map(bank).collect::<Result<_>>()?,
            registers: registers_read(&program),
            unset_registers: if options.checks.init { program.unset_registers() } else { Vec::new() },
            uses_local: accesses.any(|access| matches!(access.space, Space::Local | Space::Generic)),
            uses_heap: calls(&[HostCall::Malloc, HostCall::Free]),
            prints: calls(&[HostCall::Printf]),
            bytes,
            program: Arc::new(program),
        })
    }

    /// The text of the machine instruction at a byte address.
    pub fn text_at(&self, address: u32) -> String {
        let rest = self.bytes.get(address as usize..).unwrap_or_default();
        let Some(decoded) = decode_all(self.generation, rest).next() else { return "(the end of the code)".into() };
        match warplift_decoder::Instruction::decode(self.generation, decoded.word, address) {
            Ok(instruction) => instruction.to_string(),
            Err(_) => format!("(the word {:#x})", decoded.word),
        }
    }
}

fn registers_read(program: &Program) -> Vec<Reg> {
    let mut read = [false; Reg::COUNT];
    for inst in &program.insts {
        if let Flow::Host(_) = inst.flow {
            read[CALL_ARGUMENTS].fill(true);
        }
        for op in &inst.ops {
            if let Op::Reg(reg) = op {
                read[usize::from(reg.0)] = true;
            }
        }
    }
    (0..Reg::COUNT).filter(|&reg| read[reg]).map(|reg| Reg(reg as u8)).collect()
}
