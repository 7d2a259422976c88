//! Has regalloc2 choose the registers.

use super::machine::{Arg, Base, CALLEE_SAVED, Kind, MASKS, Machine, PARAMETER, PINNED, RAX, STACK, general};
use regalloc2::{Block, Inst, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegClass, RegallocOptions, VReg};

/// The bytes in the allocator's unit of stack.
pub(super) const SLOT: usize = 8;

/// An instruction's allocations come in the order of its arguments.
pub(super) fn allocate(code: &Machine, verifies: bool) -> Result<Output, String> {
    let free = |reg: &PReg| ![STACK, PARAMETER, PINNED].contains(reg);
    let set = |regs: &mut dyn Iterator<Item = PReg>| regs.fold(PRegSet::empty(), PRegSet::with);
    // Mask register 0 can't select lanes.
    let preferred = [
        set(&mut (0..16).map(general).filter(|reg| free(reg) && !CALLEE_SAVED.contains(reg))),
        set(&mut (1..8).map(|number| PReg::new(number, MASKS))),
        set(&mut (0..code.vectors.registers()).map(|number| PReg::new(number, RegClass::Vector))),
    ];
    let environment = MachineEnv {
        preferred_regs_by_class: preferred,
        non_preferred_regs_by_class: [
            set(&mut CALLEE_SAVED.into_iter().filter(free)),
            PRegSet::empty(),
            PRegSet::empty(),
        ],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let mut clobbered = set(&mut preferred.into_iter().flatten());
    clobbered.remove(RAX);
    let mut problem = Problem { code, operands: Vec::new(), ends: vec![0], clobbered };
    for inst in &code.insts {
        let first = problem.operands.len();
        inst.args.iter().for_each(|&arg| problem.add(arg, first));
        problem.ends.push(problem.operands.len());
    }
    let options = RegallocOptions { validate_ssa: verifies, ..RegallocOptions::default() };
    let output = regalloc2::run(&problem, &environment, &options).map_err(|error| error.to_string())?;
    if verifies {
        let mut checker = regalloc2::checker::Checker::new(&problem, &environment);
        checker.prepare(&output);
        checker.run().map_err(|errors| format!("{errors:?}"))?;
    }
    Ok(output)
}

struct Problem<'a> {
    code: &'a Machine,
    operands: Vec<Operand>,
    /// Where each instruction's operands start and end.
    ends: Vec<usize>,
    /// By a call, which always has a result in `rax`.
    clobbered: PRegSet,
}

impl Problem<'_> {
    fn add(&mut self, arg: Arg, first: usize) {
        let (code, operands) = (self.code, &mut self.operands);
        let read = |reg| Operand::reg_use(code.resolve(reg));
        match arg {
            Arg::Read(reg, _) | Arg::Only { lanes: reg, .. } => operands.push(read(reg)),
            Arg::Write(reg, _) => operands.push(Operand::reg_def(reg)),
            Arg::WriteEarly(reg, _) => operands.push(Operand::reg_temp(reg)),
            Arg::Update(from, to, _) => {
                operands.extend([read(from), Operand::reg_reuse_def(to, operands.len() - first)])
            }
            Arg::Memory(address) | Arg::Broadcast(address) => {
                if let Base::Virtual(base) = address.base {
                    operands.push(read(base));
                }
                operands.extend(address.index.map(|(index, ..)| read(index)));
            }
            Arg::ReadIn(reg, place) => operands.push(Operand::reg_fixed_use(code.resolve(reg), place)),
            Arg::WriteIn(reg, place) => operands.push(Operand::reg_fixed_def(reg, place)),
            Arg::ScratchIn(reg, place) => operands.push(Operand::reg_fixed_def_at_start(reg, place)),
            Arg::Fixed(..) | Arg::Byte(_) | Arg::Immediate(..) | Arg::Immediate64(_) => {}
        }
    }

    fn kind(&self, inst: Inst) -> &Kind {
        &self.code.insts[inst.index()].kind
    }
}

impl regalloc2::Function for Problem<'_> {
    fn num_insts(&self) -> usize {
        self.code.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.code.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.code.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.code.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.code.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.code.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.kind(inst), Kind::Return)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(self.kind(inst), Kind::Jump | Kind::Branch(_) | Kind::Table(_))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.code.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.ends[inst.index()]..self.ends[inst.index() + 1]]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        if matches!(self.kind(inst), Kind::Call) { self.clobbered } else { PRegSet::empty() }
    }

    fn num_vregs(&self) -> usize {
        self.code.aliases.len()
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Vector { 4 * self.code.vectors.lanes() / SLOT } else { 1 }
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.code.blocks[block.index()].cold
    }
}
