//! What the estimate needs to know of each step of a kernel, before it runs.

use crate::InstructionKind;
use crate::state::Prepared;
use warplift_decoder::decode_all;
use warplift_translator::ir::{Inst, Op, Reg};

/// The starts of the mnemonics that run on only some of a multiprocessor's cores, apart from conversions.
const NARROW: &[&str] = &["IMUL", "IMAD", "ISAD", "SHL", "SHR", "ISCADD", "BFE", "BFI", "POPC", "FLO", "SHFL"];
/// Those that do so on Fermi alone.
const NARROW_ON_FERMI: &[&str] = &["ISET", "ICMP", "IMNMX"];

/// What runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    /// It is a later step of an instruction, or only tells the scheduler something.
    None,
    Cores,
    Narrow,
    Special,
    Double,
}

pub(super) struct Step {
    pub unit: Unit,
    /// Registers, then predicates.
    pub reads: Vec<u8>,
    pub writes: Vec<u8>,
    pub touches_memory: bool,
    /// Whether it is a load that passes the first-level cache by.
    pub is_uncached: bool,
}

/// A kernel's steps, in the order of its program.
pub(crate) struct Steps(pub(super) Vec<Step>);

impl Steps {
    pub fn new(prepared: &Prepared, sm: u32) -> Steps {
        let decoded = decode_all(prepared.generation, &prepared.bytes);
        let instructions: Vec<_> = decoded.filter_map(|it| Some((it.address, it.instruction.ok()?))).collect();
        let step = |inst: &Inst| {
            let found = instructions.binary_search_by_key(&inst.address, |&(address, _)| address).ok();
            let instruction = found.map(|index| &instructions[index].1);
            let step = Step::new(
                inst,
                instruction.filter(|_| inst.first).map_or(Unit::None, |it| unit(it.row().mnemonic, sm)),
            );
            let text = instruction.filter(|_| step.touches_memory).map(ToString::to_string).unwrap_or_default();
            Step { is_uncached: text.contains(".CG") || text.contains(".CV"), ..step }
        };
        Steps(prepared.program.insts.iter().map(step).collect())
    }
}

fn unit(mnemonic: &str, sm: u32) -> Unit {
    let is_among = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    match InstructionKind::of(mnemonic) {
        _ if mnemonic == "SCHED" => Unit::None,
        InstructionKind::Double => Unit::Double,
        InstructionKind::Special if mnemonic != "RRO" => Unit::Special,
        InstructionKind::Conversion => Unit::Narrow,
        _ if is_among(NARROW) || sm < 30 && is_among(NARROW_ON_FERMI) => Unit::Narrow,
        _ => Unit::Cores,
    }
}

impl Step {
    fn new(inst: &Inst, unit: Unit) -> Step {
        const PREDICATES: u8 = Reg::COUNT as u8;
        let mut reads: Vec<u8> = inst.guard.inputs().map(|pred| PREDICATES + pred.0).collect();
        let mut writes = Vec::new();
        for op in &inst.ops {
            match op {
                Op::Reg(reg) => reads.push(reg.0),
                Op::Pred(pred) => reads.push(PREDICATES + pred.0),
                Op::SetReg(reg, _) => writes.push(reg.0),
                Op::SetPred(pred, _) => writes.push(PREDICATES + pred.0),
                _ => {}
            }
        }
        let touches_memory = inst.ops.iter().any(|op| op.access().is_some() || matches!(op, Op::Texture(_)));
        Step { unit, reads, writes, touches_memory, is_uncached: false }
    }
}
