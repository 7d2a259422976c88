//! Which registers a thread will read again.
//!
//! Compilers predicate whole runs of instructions, so this tracks the guard under which a register is live:
//! `@P` writing it and `@P` reading it doesn't keep its older value alive.

use super::{Var, VarSet};
use crate::ir::{Flow, Func, Guard, Inst, Join, Op, Pc, Program, Reg, Space, Value};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;
use std::ops::Range;

/// The registers in which host calls take their arguments.
const HOST_ARGUMENTS: Range<u8> = 4..16;

/// How much of a value its readers can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Demand {
    Nothing,
    /// Its value as a float, so one NaN is as good as another.
    Number,
    Bits,
    /// Its bits, which go to make the high word of an address.
    Address,
}

/// What is live at one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Live {
    pub vars: VarSet,
    /// Those wanted for [`Demand::Bits`].
    bits: VarSet,
    /// Those wanted for [`Demand::Address`].
    addresses: VarSet,
    /// Those live only in the lanes where a guard holds, in order.
    only_when: SmallVec<[(Var, Guard); 4]>,
}

impl Live {
    pub fn all(vars: VarSet) -> Live {
        Live { vars, bits: vars, addresses: VarSet::default(), only_when: SmallVec::new() }
    }

    pub fn demand(&self, var: Var) -> Demand {
        match (self.vars.contains(var), self.bits.contains(var)) {
            (false, _) => Demand::Nothing,
            (true, false) => Demand::Number,
            (true, true) if self.addresses.contains(var) => Demand::Address,
            (true, true) => Demand::Bits,
        }
    }

    /// What is live in the lanes where `guard` fails.
    pub fn unless(&self, guard: Guard) -> VarSet {
        let mut vars = self.vars;
        let implied = |when: Guard| when.first == guard.first && when.table & !guard.table == 0;
        self.only_when.iter().filter(|(_, when)| implied(*when)).for_each(|(var, _)| vars.remove(*var));
        vars
    }

    fn condition(&self, var: Var) -> Guard {
        let otherwise = if self.vars.contains(var) { Guard::ALWAYS } else { Guard::NEVER };
        self.only_when.iter().find(|(other, _)| *other == var).map_or(otherwise, |(_, guard)| *guard)
    }

    fn set(&mut self, var: Var, guard: Guard) {
        self.only_when.retain(|(other, _)| *other != var);
        if guard.table == 0 {
            self.vars.remove(var);
            self.bits.remove(var);
            self.addresses.remove(var);
            return;
        }
        self.vars.insert(var);
        if guard.table != u16::MAX {
            let at = self.only_when.partition_point(|(other, _)| *other < var);
            self.only_when.insert(at, (var, guard));
        }
    }

    fn read(&mut self, var: Var, guard: Guard, demand: Demand) {
        self.set(var, either(self.condition(var), guard));
        if demand >= Demand::Bits {
            self.bits.insert(var);
        }
        if demand == Demand::Address {
            self.addresses.insert(var);
        }
    }

    fn write(&mut self, var: Var, guard: Guard) {
        let old = self.condition(var);
        if guard.table == u16::MAX || old.table == u16::MAX {
            self.set(var, guard.negated());
        } else if old.first == guard.first {
            self.set(var, Guard { table: old.table & !guard.table, ..old });
        }
    }

    pub fn union(&mut self, other: &Live) {
        let conditional = self.only_when.iter().chain(&other.only_when).map(|(var, _)| *var);
        let merged: SmallVec<[_; 8]> =
            conditional.map(|var| (var, either(self.condition(var), other.condition(var)))).collect();
        self.vars |= other.vars;
        self.bits |= other.bits;
        self.addresses |= other.addresses;
        merged.into_iter().for_each(|(var, guard)| self.set(var, guard));
    }

    /// How much is wanted of each op of an instruction after which this is live.
    pub fn demands(&self, inst: &Inst) -> SmallVec<[Demand; 32]> {
        let mut all: SmallVec<[Demand; 32]> = smallvec![Demand::Nothing; inst.ops.len()];
        if inst.guard.table == 0 {
            return all;
        }
        let demands = &mut all[..];
        flow_operands(inst.flow).into_iter().for_each(|value| demands[usize::from(value.0)] = Demand::Bits);
        for (index, op) in inst.ops.iter().enumerate().rev() {
            if let Some(var) = Var::written_by(op) {
                demands[index] = self.demand(var);
            } else if has_effect(op, inst) {
                demands[index] = Demand::Bits;
            }
            let passed = passed_on(op, demands[index]);
            for value in &op.operands()[..] {
                demands[usize::from(value.0)] = passed.max(demands[usize::from(value.0)]);
            }
            if let Some(access) = op.access().filter(|_| passed != Demand::Nothing)
                && let Op::Pack(_, high) = inst.ops[usize::from(access.base.0)]
            {
                demands[usize::from(high.0)] = Demand::Address;
            }
        }
        all
    }

    /// Moves from after an instruction to before it.
    pub fn step_back(&mut self, inst: &Inst) {
        self.step_back_with(inst, &self.demands(inst));
    }

    /// The same, given the instruction's [`Live::demands`].
    pub fn step_back_with(&mut self, inst: &Inst, demands: &[Demand]) {
        let written = || inst.ops.iter().filter_map(Var::written_by);
        for var in written().filter(|var| var.pred().is_some()) {
            self.only_when.retain(|(_, guard)| guard.inputs().all(|pred| Var::from(pred) != var));
        }
        if inst.flow == Flow::Next && demands.iter().all(|&demand| demand == Demand::Nothing) {
            return;
        }
        written().for_each(|var| self.write(var, inst.guard));
        for (op, &demand) in inst.ops.iter().zip(demands).filter(|(_, demand)| **demand != Demand::Nothing) {
            Var::read_by(op).into_iter().for_each(|var| self.read(var, inst.guard, demand));
        }
        if let Flow::Host(_) = inst.flow {
            HOST_ARGUMENTS.for_each(|reg| self.read(Reg(reg).into(), inst.guard, Demand::Bits));
        }
        inst.guard.inputs().for_each(|pred| self.read(pred.into(), Guard::ALWAYS, Demand::Bits));
    }

    /// What is live before each of some instructions, and last after them, given that this is live after them.
    pub fn through(&self, insts: &[Inst]) -> Vec<Live> {
        let mut all = vec![self.clone()];
        for inst in insts.iter().rev() {
            let mut live = all[all.len() - 1].clone();
            live.step_back(inst);
            all.push(live);
        }
        all.reverse();
        all
    }
}

/// A guard that holds wherever one of these does.
fn either(a: Guard, b: Guard) -> Guard {
    match (a.table, b.table) {
        (0, _) => b,
        (_, 0) => a,
        _ if a.first == b.first => Guard { table: a.table | b.table, ..a },
        _ => Guard::ALWAYS,
    }
}

fn flow_operands(flow: Flow) -> SmallVec<[Value; 3]> {
    match flow {
        Flow::Indirect(target) => smallvec![target],
        Flow::Barrier(barrier) => [barrier.id, barrier.threads].into_iter().chain(barrier.vote).collect(),
        _ => SmallVec::new(),
    }
}

/// Loads count, because they can fault.
fn has_effect(op: &Op, inst: &Inst) -> bool {
    match op {
        Op::Load(access) if matches!(access.space, Space::Constant(_)) => {
            !matches!(inst.ops[usize::from(access.base.0)], Op::Const(_))
        }
        Op::Fence => true,
        Op::Texture(texture) => texture.has_effect(),
        _ => op.access().is_some(),
    }
}

/// What an op wants of its operands.
fn passed_on(op: &Op, demand: Demand) -> Demand {
    use Func::*;
    match op {
        _ if demand == Demand::Nothing => demand,
        Op::SetReg(..) => demand,
        Op::Pure(Add, _) => demand.max(Demand::Bits),
        Op::Pure(Select | FNeg | FAbs | Flush, _) => demand.min(Demand::Bits),
        Op::Pure(FAdd(_) | FMul(_) | FFma(_) | FMadTruncated | FMin | FMax | FCompare(_) | FSaturate, _) => {
            Demand::Number
        }
        Op::Pure(FRound(_) | FloatToInt(..), _) => Demand::Number,
        Op::Pure(Sfu(sfu), _) if sfu.reads_float() => Demand::Number,
        _ => Demand::Bits,
    }
}

impl crate::ir::Sfu {
    /// Whether every NaN operand gives the same result.
    pub(crate) fn reads_float(self) -> bool {
        matches!(self, Self::Reciprocal | Self::ReciprocalRoot | Self::Log2)
    }
}

/// Straight-line instructions in a thread's control-flow graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub insts: Range<usize>,
    pub successors: SmallVec<[usize; 2]>,
    /// What is live after it for the sake of code outside the graph.
    pub outside: Live,
}

/// What is live after each block.
pub(crate) fn solve(insts: &[Inst], blocks: &[Block]) -> Vec<Live> {
    let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        block.successors.iter().for_each(|&successor| predecessors[successor].push(index));
    }
    let mut after: Vec<Live> = blocks.iter().map(|block| block.outside.clone()).collect();
    let mut pending: BTreeSet<usize> = (0..blocks.len()).collect();
    let mut cursor = blocks.len();
    // Sweeping, and not restarting from the top, keeps long chains linear.
    while let Some(&index) = pending.range(..cursor).next_back().or(pending.last()) {
        pending.remove(&index);
        cursor = index;
        let mut live = after[index].clone();
        insts[blocks[index].insts.clone()].iter().rev().for_each(|inst| live.step_back(inst));
        for &predecessor in &predecessors[index] {
            let old = after[predecessor].clone();
            after[predecessor].union(&live);
            if after[predecessor] != old {
                pending.insert(predecessor);
            }
        }
    }
    after
}

/// Marks the instructions that start a block.
pub(crate) fn leaders(program: &Program) -> Vec<bool> {
    let mut leaders = vec![false; program.insts.len() + 1];
    leaders[0] = true;
    for (pc, inst) in program.insts.iter().enumerate() {
        leaders[pc + 1] |= inst.flow != Flow::Next;
        if let Flow::Branch(target) | Flow::BranchIfAll(target) | Flow::Push(_, target) | Flow::Call(target) = inst.flow
        {
            leaders[target as usize] = true;
        }
    }
    leaders
}

/// Liveness that holds whatever is on the reconvergence stack: parked lanes may wake at any join point of their kind.
pub(crate) struct ProgramLiveness {
    /// Every variable that some instruction reads.
    pub read: VarSet,
    blocks: Vec<Block>,
    after: Vec<Live>,
}

impl ProgramLiveness {
    pub fn new(program: &Program) -> ProgramLiveness {
        let mut read: VarSet = program.insts.iter().flat_map(|inst| &inst.ops).filter_map(Var::read_by).collect();
        for inst in &program.insts {
            inst.guard.inputs().for_each(|pred| read.insert(pred.into()));
            if let Flow::Host(_) = inst.flow {
                HOST_ARGUMENTS.for_each(|reg| read.insert(Reg(reg).into()));
            }
        }
        let blocks = Self::blocks(program, read);
        ProgramLiveness { read, after: solve(&program.insts, &blocks), blocks }
    }

    /// The program's blocks, then an empty one for each kind of join point.
    fn blocks(program: &Program, read: VarSet) -> Vec<Block> {
        let (leaders, len) = (leaders(program), program.insts.len());
        let starts: Vec<usize> = (0..len).filter(|&pc| leaders[pc]).collect();
        let block_at = |pc: Pc| starts.partition_point(|&start| start < pc as usize);
        let hub = |join: Join| starts.len() + join as usize;
        let mut blocks = vec![Block { insts: len..len, ..Block::default() }; hub(Join::LongJump) + 1];
        for (index, &start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).copied().unwrap_or(len);
            let last = &program.insts[end - 1];
            blocks[index].insts = start..end;
            match last.flow {
                Flow::Branch(target) | Flow::BranchIfAll(target) => blocks[index].successors.push(block_at(target)),
                Flow::Push(join, target) => blocks[hub(join)].successors.push(block_at(target)),
                Flow::Call(target) => {
                    blocks[index].successors.push(block_at(target));
                    blocks[hub(Join::Return)].successors.push(index + 1);
                }
                Flow::Park(join) => blocks[index].successors.push(hub(join)),
                Flow::Indirect(_) => blocks[index].outside = Live::all(read),
                _ => {}
            }
            if last.falls_through() && end < len {
                blocks[index].successors.push(index + 1);
            }
        }
        blocks
    }

    /// Each block's instructions, with what is live after them.
    pub fn blocks_and_after(&self) -> impl Iterator<Item = (Range<usize>, &Live)> {
        self.blocks.iter().map(|block| block.insts.clone()).zip(&self.after)
    }

    pub fn before(&self, program: &Program, pc: usize) -> Live {
        let index = self.blocks.partition_point(|block| block.insts.end <= pc);
        let mut live = self.after[index].clone();
        program.insts[pc..self.blocks[index].insts.end].iter().rev().for_each(|inst| live.step_back(inst));
        live
    }
}

impl Inst {
    /// Whether some lane can go straight on to the next instruction.
    pub(crate) fn falls_through(&self) -> bool {
        match self.flow {
            Flow::Next | Flow::Push(..) | Flow::Barrier(_) | Flow::Host(_) | Flow::Quads(_) => true,
            _ => self.guard.table != u16::MAX,
        }
    }
}
