//! Lays out the blocks, with their registers chosen, between a prologue and the constants.

use super::Vectors;
use super::allocate::SLOT;
use super::assembler::{Assembler, Label, Operand, Outcome, at};
use super::machine::{ARGUMENTS, Arg, Base, CALLEE_SAVED, Condition, Inst, Kind, Machine, PARAMETER, RAX, STACK, Size};
use super::vector::{MOVE, STORE};
use iced_x86::Code::{self, *};
use iced_x86::{MemoryOperand, Register};
use regalloc2::{Allocation, Block, Edit, Output, PReg, RegClass};
use smallvec::SmallVec;

const ALIGNMENT: usize = 64;
const PAGE: usize = 4096;

fn register(reg: PReg, size: Size) -> Register {
    let number = reg.hw_enc() as u32;
    match size {
        // The four registers that name a second byte come between.
        Size::Byte => Register::AL + number + if number < 4 { 0u32 } else { 4 },
        Size::Half => Register::AX + number,
        Size::Word => Register::EAX + number,
        Size::Long => Register::RAX + number,
        Size::Xmm => Register::XMM0 + number,
        Size::Ymm => Register::YMM0 + number,
        Size::Zmm => Register::ZMM0 + number,
        Size::Mask => Register::K0 + number,
    }
}

fn named(reg: PReg, size: Size) -> Operand {
    Operand::Register(register(reg, size))
}

struct Layout<'a> {
    code: &'a Machine,
    output: &'a Output,
    a: Assembler,
    blocks: Vec<Label>,
    constants: Vec<Label>,
    /// Where the spill slots start in the stack, and where the caller's stack pointer is kept after them.
    spills: usize,
    saved: usize,
}

pub(super) fn encode(code: &Machine, output: &Output, list: bool) -> Outcome<(Vec<u8>, Option<String>)> {
    let mut a = Assembler::new(list);
    let [blocks, constants] =
        [code.blocks.len(), code.constants.len()].map(|count| (0..count).map(|_| a.label()).collect());
    let spills = (code.scratch as usize).next_multiple_of(ALIGNMENT);
    let mut layout =
        Layout { code, output, a, blocks, constants, spills, saved: spills + output.num_spillslots * SLOT };
    layout.prologue()?;
    let order = layout.order();
    for (place, &block) in order.iter().enumerate() {
        layout.block(block, order.get(place + 1).copied())?;
    }
    let bytes = 4 * code.vectors.lanes();
    for (constant, &label) in code.constants.iter().zip(&layout.constants) {
        layout.a.data(label, &constant[..bytes]);
    }
    Ok(layout.a.finish())
}

impl Layout<'_> {
    fn edits(&self, insts: std::ops::Range<usize>) -> &[(regalloc2::ProgPoint, Edit)] {
        let edits = &self.output.edits;
        let [start, end] =
            [insts.start, insts.end].map(|inst| edits.partition_point(|(at, _)| at.inst().index() < inst));
        &edits[start..end]
    }

    /// Where going to a block leads, past those that only jump.
    fn target(&self, from: Block) -> usize {
        let mut at = from.index();
        for _ in 0..self.code.blocks.len() {
            let block = &self.code.blocks[at];
            if !matches!(self.code.insts[block.insts.start].kind, Kind::Jump)
                || !self.edits(block.insts.clone()).is_empty()
            {
                return at;
            }
            at = block.successors[0].index();
        }
        from.index()
    }

    /// Hot blocks come first, and each block that can follows the one that jumps to it.
    fn order(&self) -> Vec<usize> {
        let blocks = &self.code.blocks;
        let mut starts: Vec<_> = (0..blocks.len()).filter(|&at| at == 0 || self.target(Block::new(at)) == at).collect();
        starts.sort_by_key(|&at| blocks[at].cold);
        let (mut order, mut placed) = (Vec::new(), vec![false; blocks.len()]);
        for start in starts {
            let mut next = Some(start).filter(|&at| !placed[at]);
            while let Some(at) = next {
                order.push(at);
                placed[at] = true;
                let followers = blocks[at].successors.iter().filter(|_| at != 0 && blocks[at].successors.len() <= 2);
                let free = |&to: &usize| !placed[to] && blocks[to].cold == blocks[at].cold;
                next = followers.map(|&to| self.target(to)).filter(free).min();
            }
        }
        order
    }

    fn prologue(&mut self) -> Outcome {
        let [stack, rax] = [STACK, RAX].map(|reg| named(reg, Size::Long));
        CALLEE_SAVED.iter().try_for_each(|&reg| self.a.emit(Push_r64, &[named(reg, Size::Long)]))?;
        self.a.emit(Mov_r64_rm64, &[rax, stack])?;
        // No step may pass over the stack's guard page.
        let (mut left, step) = (self.saved + SLOT, PAGE / 2);
        while left > step {
            self.a.emit(Sub_rm64_imm32, &[stack, Operand::Long(step as i32)])?;
            self.a.emit(Mov_rm64_r64, &[at(Register::RSP, 0), rax])?;
            left -= step;
        }
        self.a.emit(Sub_rm64_imm32, &[stack, Operand::Long(left as i32)])?;
        self.a.emit(And_rm64_imm32, &[stack, Operand::Long(-(ALIGNMENT as i32))])?;
        self.a.emit(Mov_rm64_r64, &[at(Register::RSP, self.saved), rax])?;
        self.a.emit(Mov_r64_rm64, &[named(PARAMETER, Size::Long), named(ARGUMENTS[0], Size::Long)])
    }

    fn epilogue(&mut self) -> Outcome {
        self.a.emit(Mov_r64_rm64, &[named(STACK, Size::Long), at(Register::RSP, self.saved)])?;
        CALLEE_SAVED.iter().rev().try_for_each(|&reg| self.a.emit(Pop_r64, &[named(reg, Size::Long)]))?;
        self.a.emit(VEX_Vzeroupper, &[])?;
        self.a.emit(Retnq, &[])
    }

    fn block(&mut self, number: usize, next: Option<usize>) -> Outcome {
        let (code, output) = (self.code, self.output);
        self.a.place(self.blocks[number]);
        let insts = code.blocks[number].insts.clone();
        let mut edits = self.edits(insts.clone()).to_vec().into_iter().peekable();
        for index in insts {
            let before = regalloc2::ProgPoint::before(regalloc2::Inst::new(index));
            while let Some((_, Edit::Move { from, to })) = edits.next_if(|(at, _)| *at <= before) {
                self.copy(from, to)?;
            }
            let operands = self.operands(&code.insts[index], output.inst_allocs(before.inst()));
            self.instruction(&code.insts[index].kind, &operands, number, next)?;
        }
        Ok(())
    }

    fn operands(&self, inst: &Inst, allocations: &[Allocation]) -> SmallVec<[Operand; 5]> {
        let mut regs = allocations.iter().filter_map(|allocation| allocation.as_reg());
        let mut next = |size| regs.next().map_or(Register::None, |reg| register(reg, size));
        let operand = |arg: &Arg| match *arg {
            Arg::Read(_, size) | Arg::Write(_, size) | Arg::WriteEarly(_, size) => Operand::Register(next(size)),
            Arg::Update(.., size) => Operand::Register([next(size), next(size)][1]),
            Arg::ReadIn(..) | Arg::WriteIn(..) | Arg::ScratchIn(..) => Operand::Register(next(Size::Word)),
            Arg::Fixed(reg, size) => named(reg, size),
            Arg::Only { zeroing, .. } => Operand::Only { lanes: next(Size::Mask), zeroing },
            Arg::Byte(byte) => Operand::Byte(byte),
            Arg::Immediate(value, Size::Long) => Operand::Long(value),
            Arg::Immediate(value, _) => Operand::Word(value),
            Arg::Immediate64(value) => Operand::Whole(value),
            Arg::Memory(address) | Arg::Broadcast(address) => {
                let base = match address.base {
                    Base::Virtual(_) => next(Size::Long),
                    Base::Fixed(reg) => register(reg, Size::Long),
                    Base::Constant(number) => return Operand::Label(self.constants[number as usize]),
                };
                let (index, scale) = address.index.map_or((Register::None, 0), |(_, size, scale)| (next(size), scale));
                let memory =
                    MemoryOperand::with_base_index_scale_displ_size(base, index, 1 << scale, address.offset.into(), 1);
                Operand::Memory(MemoryOperand { is_broadcast: matches!(arg, Arg::Broadcast(_)), ..memory })
            }
        };
        inst.args.iter().map(operand).collect()
    }

    fn copy(&mut self, from: Allocation, to: Allocation) -> Outcome {
        let vectors = self.code.vectors;
        let (size, load, store) = match from.as_reg().or(to.as_reg()).map(PReg::class) {
            Some(RegClass::Vector) => (vectors.pick(Size::Ymm, Size::Zmm), vectors.code(MOVE), vectors.code(STORE)),
            Some(RegClass::Float) => (Size::Mask, VEX_Kmovd_kr_km32, VEX_Kmovd_m32_kr),
            _ => (Size::Long, Mov_r64_rm64, Mov_rm64_r64),
        };
        let operands = [to, from].map(|place| match place.as_reg() {
            Some(reg) => named(reg, size),
            None => at(Register::RSP, self.spills + place.index() * SLOT),
        });
        self.a.emit(if to.is_reg() { load } else { store }, &operands)
    }

    fn instruction(&mut self, kind: &Kind, operands: &[Operand], block: usize, next: Option<usize>) -> Outcome {
        let successor = |this: &Self, at: usize| this.target(this.code.blocks[block].successors[at]);
        let last = match *kind {
            Kind::Plain(code) => return self.a.emit(code, operands),
            Kind::Locked(code) => return self.a.locked(code, operands),
            Kind::CompareExchange => return self.a.locked(Cmpxchg_rm32_r32, &operands[..2]),
            Kind::Gather(code) => return self.gather(code, operands[0], operands[1], operands[2]),
            Kind::Extreme(code) => return self.extreme(code, operands),
            Kind::Return => return self.epilogue(),
            Kind::Call => {
                return self.a.emit(VEX_Vzeroupper, &[]).and_then(|()| self.a.emit(Call_rm64, &operands[..1]));
            }
            Kind::Table(ref table) => {
                let targets: Vec<_> = table.iter().map(|&at| self.blocks[successor(self, at as usize)]).collect();
                return self.table(operands, targets, self.blocks[successor(self, 0)]);
            }
            Kind::Jump => successor(self, 0),
            Kind::Branch(condition) => {
                let (yes, no) = (successor(self, 0), successor(self, 1));
                let (condition, taken, other) =
                    if next == Some(yes) { (condition.opposite(), no, yes) } else { (condition, yes, no) };
                self.a.jump(Some(condition), self.blocks[taken]);
                other
            }
        };
        if next != Some(last) {
            self.a.jump(None, self.blocks[last]);
        }
        Ok(())
    }

    /// Clearing the result first spares the host a wait for its old value.
    fn gather(&mut self, code: Code, result: Operand, from: Operand, mask: Operand) -> Outcome {
        self.a.emit(self.code.vectors.code(super::vector::XOR), &[result; 3])?;
        match (self.code.vectors, mask) {
            (Vectors::Avx512, Operand::Register(lanes)) => {
                let unused = Operand::Register(Register::K0);
                self.a.emit(VEX_Kxnorw_kr_kr_kr, &[mask, unused, unused])?;
                self.a.emit(code, &[result, from, Operand::Only { lanes, zeroing: false }])
            }
            // qemu 7 takes register 4 to mean no index, as it does in other addresses. So the two change places.
            (_, Operand::Register(spare))
                if let Operand::Memory(place) = from
                    && matches!(place.index, Register::XMM4 | Register::YMM4) =>
            {
                let (index, whole) =
                    (place.index + (spare as i32 - Register::YMM4 as i32), Operand::Register(Register::YMM4));
                self.a.emit(self.code.vectors.code(MOVE), &[mask, whole])?;
                self.gather(code, result, Operand::Memory(MemoryOperand { index, ..place }), whole)?;
                self.a.emit(self.code.vectors.code(MOVE), &[whole, mask])
            }
            _ => {
                self.a.emit(VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[mask; 3])?;
                self.a.emit(code, &[result, from, mask])
            }
        }
    }

    fn extreme(&mut self, replace: Code, operands: &[Operand]) -> Outcome {
        let ([place, value, new, old], again) = (std::array::from_fn(|at| operands[at]), self.a.label());
        self.a.emit(Mov_r32_rm32, &[old, place])?;
        self.a.place(again);
        self.a.emit(Mov_r32_rm32, &[new, old])?;
        self.a.emit(Cmp_r32_rm32, &[new, value])?;
        self.a.emit(replace, &[new, value])?;
        self.a.locked(Cmpxchg_rm32_r32, &[place, new])?;
        self.a.jump(Some(Condition::NOT_ZERO), again);
        Ok(())
    }

    fn table(&mut self, operands: &[Operand], targets: Vec<Label>, otherwise: Label) -> Outcome {
        let ([index, start, distance], table) = (std::array::from_fn(|at| operands[at]), self.a.label());
        self.a.emit(Cmp_rm64_imm32, &[index, Operand::Long(targets.len() as i32)])?;
        self.a.jump(Some(Condition::NOT_BELOW), otherwise);
        self.a.emit(Lea_r64_m, &[start, Operand::Label(table)])?;
        let entry = MemoryOperand::with_base_index_scale(start.register(), index.register(), 4);
        self.a.emit(Movsxd_r64_rm32, &[distance, Operand::Memory(entry)])?;
        self.a.emit(Add_r64_rm64, &[start, distance])?;
        self.a.emit(Jmp_rm64, &[start])?;
        self.a.distances(table, &targets);
        Ok(())
    }
}
