//! What selection needs to know of a function as a whole.

use super::Vectors;
use crate::jit::target::intrinsic::Intrinsic;
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value};

pub(super) struct Facts {
    /// The blocks that can be reached, in the layout's order.
    pub blocks: Vec<Block>,
    pub predecessors: SecondaryMap<Block, u32>,
    /// Readers that are themselves needed. Those of a bit cast count for its operand.
    pub uses: SecondaryMap<Value, u32>,
    /// Memory is the same for instructions of one epoch, so a load can move to its reader.
    pub epochs: SecondaryMap<Inst, u32>,
    /// The booleans that are kept in mask registers.
    pub masks: SecondaryMap<Value, bool>,
}

pub(super) fn intrinsic(data: &InstructionData, intrinsics: &[Intrinsic]) -> Option<Intrinsic> {
    if let InstructionData::Call { func_ref, .. } = data { Some(intrinsics[func_ref.index()]) } else { None }
}

pub(super) fn has_effect(func: &Function, inst: Inst) -> bool {
    !func.dfg.has_results(inst)
        || matches!(func.dfg.insts[inst].opcode(), Opcode::CallIndirect | Opcode::AtomicRmw | Opcode::AtomicCas)
}

pub(super) fn successors(func: &Function, block: Block) -> impl Iterator<Item = Block> {
    let dfg = &func.dfg;
    let calls = func
        .layout
        .last_inst(block)
        .map(|last| dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables));
    calls.into_iter().flatten().map(|call| call.block(&dfg.value_lists))
}

impl Facts {
    pub fn new(func: &Function, intrinsics: &[Intrinsic], vectors: Vectors) -> Facts {
        let (mut predecessors, entry) = (SecondaryMap::<Block, u32>::new(), func.layout.entry_block());
        let mut pending = Vec::from_iter(entry);
        while let Some(block) = pending.pop() {
            for next in successors(func, block) {
                predecessors[next] += 1;
                pending.extend((predecessors[next] == 1).then_some(next));
            }
        }
        let blocks = func.layout.blocks().filter(|&block| predecessors[block] > 0 || Some(block) == entry).collect();
        let (uses, epochs, masks) = (SecondaryMap::new(), SecondaryMap::new(), SecondaryMap::new());
        let mut facts = Facts { blocks, predecessors, uses, epochs, masks };
        facts.count_uses(func);
        facts.number_epochs(func, intrinsics);
        if vectors == Vectors::Avx512 {
            facts.find_masks(func, intrinsics);
        }
        facts
    }

    fn count_uses(&mut self, func: &Function) {
        for inst in self.blocks.iter().rev().flat_map(|&block| func.layout.block_insts(block).rev()) {
            let readers = if has_effect(func, inst) { 1 } else { self.uses[func.dfg.first_result(inst)] };
            let each = if func.dfg.insts[inst].opcode() == Opcode::Bitcast { readers } else { readers.min(1) };
            func.dfg.inst_values(inst).for_each(|value| self.uses[value] += each);
        }
    }

    fn number_epochs(&mut self, func: &Function, intrinsics: &[Intrinsic]) {
        let (mut epoch, mut previous) = (0, None);
        for &block in &self.blocks {
            let follows = previous.is_some_and(|previous| successors(func, previous).any(|next| next == block));
            epoch += u32::from(!follows || self.predecessors[block] > 1);
            for inst in func.layout.block_insts(block) {
                let data = &func.dfg.insts[inst];
                let harmless = data.opcode().is_branch() || intrinsic(data, intrinsics) == Some(Intrinsic::Prefetch);
                self.epochs[inst] = epoch;
                epoch += u32::from(has_effect(func, inst) && !harmless);
            }
            previous = Some(block);
        }
    }

    fn find_masks(&mut self, func: &Function, intrinsics: &[Intrinsic]) {
        use Opcode::*;
        for inst in self.blocks.iter().flat_map(|&block| func.layout.block_insts(block)) {
            let (&[result], data) = (func.dfg.inst_results(inst), &func.dfg.insts[inst]) else { continue };
            self.masks[result] = match data.opcode() {
                Icmp | Fcmp => func.dfg.value_type(result).lane_count() as usize == Vectors::Avx512.lanes(),
                Band | Bor | Bxor | Bnot | Bitcast => func.dfg.inst_args(inst).iter().all(|&arg| self.masks[arg]),
                _ => matches!(intrinsic(data, intrinsics), Some(Intrinsic::Expand(_))),
            };
        }
    }
}
