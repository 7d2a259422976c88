//! Joins blocks of instructions into a function, with a block on each edge that may need moves of its own.

use super::facts::Facts;
use super::machine::{Inst, Kind, Machine, MachineBlock};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self, Function};
use regalloc2::{Block, VReg};

pub(super) struct Edge {
    pub to: ir::Block,
    pub arguments: Vec<VReg>,
}

pub(super) struct Selected {
    pub block: ir::Block,
    pub params: Vec<VReg>,
    pub insts: Vec<Inst>,
    pub edges: Vec<Edge>,
}

pub(super) fn link(code: &mut Machine, func: &Function, facts: &Facts, selected: Vec<Selected>) {
    let jumps = |from: &Selected| from.insts.last().is_some_and(|last| matches!(last.kind, Kind::Jump));
    let is_split = |jumps: bool, edge: &Edge| !jumps && (facts.predecessors[edge.to] > 1 || !edge.arguments.is_empty());
    let (mut numbers, mut count) = (SecondaryMap::with_default(Block::invalid()), 0);
    for from in &selected {
        numbers[from.block] = Block::new(count);
        count += 1 + from.edges.iter().filter(|edge| is_split(jumps(from), edge)).count();
    }
    for from in selected {
        let (jumps, cold) = (jumps(&from), func.layout.is_cold(from.block));
        let own = add(code, from.insts, MachineBlock { params: from.params, cold, ..MachineBlock::default() });
        for edge in &from.edges {
            let mut last = own;
            if is_split(jumps, edge) {
                let block = MachineBlock { cold: cold || func.layout.is_cold(edge.to), ..MachineBlock::default() };
                last = add(code, vec![Inst { kind: Kind::Jump, args: Default::default() }], block);
                code.blocks[own].successors.push(Block::new(last));
            }
            code.blocks[last].arguments = edge.arguments.iter().map(|&reg| code.resolve(reg)).collect();
            code.blocks[last].successors.push(numbers[edge.to]);
        }
    }
    for from in 0..code.blocks.len() {
        for to in code.blocks[from].successors.clone() {
            code.blocks[to.index()].predecessors.push(Block::new(from));
        }
    }
    // What only cold code leads to is cold too. Later predecessors close loops.
    for at in 1..code.blocks.len() {
        let mut earlier = code.blocks[at].predecessors.iter().filter(|from| from.index() < at).peekable();
        let only_from_cold = earlier.peek().is_some() && earlier.all(|from| code.blocks[from.index()].cold);
        code.blocks[at].cold |= only_from_cold;
    }
}

fn add(code: &mut Machine, insts: Vec<Inst>, block: MachineBlock) -> usize {
    let start = code.insts.len();
    code.insts.extend(insts);
    code.blocks.push(MachineBlock { insts: start..code.insts.len(), ..block });
    code.blocks.len() - 1
}
