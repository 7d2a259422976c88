//! Chooses instructions, last first, so that one which its reader has absorbed is never made.

use super::Vectors;
use super::blocks::{Edge, Selected, link};
use super::facts::{Facts, has_effect, intrinsic};
use super::machine::{Address, Arg, Base, Inst, Kind, Machine, PARAMETER, PINNED, STACK, Size};
use crate::jit::target::intrinsic::Intrinsic;
use ahash::AHashMap;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self, Function, InstructionData, Opcode, Value, ValueDef};
use iced_x86::Code::{self, *};
use regalloc2::{PReg, VReg};

/// A sum that has more readers than this is worked out once, rather than in each one's address.
const SHARED_SUM: u32 = 2;

/// A constant of floats that has more readers than this is loaded once, as a polynomial would be bound by its loads.
const SHARED_CONSTANT: u32 = 3;

pub(super) struct Selector<'a> {
    pub func: &'a Function,
    pub vectors: Vectors,
    pub facts: Facts,
    intrinsics: &'a [Intrinsic],
    code: Machine,
    constants: AHashMap<[u8; 64], u32>,
    /// The values that a later instruction wants in a register.
    wanted: SecondaryMap<Value, Option<VReg>>,
    /// What has been chosen for the current instruction, and that one's epoch.
    pending: Vec<Inst>,
    epoch: u32,
}

pub(super) fn select(func: &Function, intrinsics: &[Intrinsic], vectors: Vectors) -> Result<Machine, String> {
    let (blocks, insts, aliases, constants) = Default::default();
    let code = Machine { vectors, blocks, insts, aliases, constants, scratch: func.fixed_stack_size() };
    let (facts, wanted) = (Facts::new(func, intrinsics, vectors), SecondaryMap::new());
    let (constants, pending) = Default::default();
    let mut selector = Selector { func, vectors, facts, intrinsics, code, constants, wanted, pending, epoch: 0 };
    let blocks = selector.facts.blocks.clone();
    let selected: Result<Vec<_>, _> = blocks.into_iter().rev().map(|block| selector.block(block)).collect();
    link(&mut selector.code, func, &selector.facts, selected?.into_iter().rev().collect());
    Ok(selector.code)
}

impl<'a> Selector<'a> {
    fn block(&mut self, block: ir::Block) -> Result<Selected, String> {
        let (func, mut insts, mut edges) = (self.func, Vec::new(), Vec::new());
        for inst in func.layout.block_insts(block).rev() {
            let result = func.dfg.inst_results(inst).first().and_then(|&result| self.wanted[result]);
            if result.is_none() && !has_effect(func, inst) {
                continue;
            }
            self.epoch = self.facts.epochs[inst];
            if func.dfg.insts[inst].opcode().is_terminator() {
                edges = self.terminator(inst);
            } else {
                let made =
                    self.instruction(inst).ok_or_else(|| format!("no rule for {}", func.dfg.display_inst(inst)))?;
                result.zip(made).into_iter().for_each(|(result, made)| self.code.aliases[result.vreg()] = made);
            }
            insts.extend(self.pending.drain(..).rev());
        }
        insts.reverse();
        let params = if func.layout.entry_block() == Some(block) { &[] } else { func.dfg.block_params(block) };
        Ok(Selected { block, params: params.iter().map(|&param| self.own(param)).collect(), insts, edges })
    }

    /// Gives the register that holds the result, if there is one.
    fn instruction(&mut self, inst: ir::Inst) -> Option<Option<VReg>> {
        let dfg = &self.func.dfg;
        let (data, args) = (&dfg.insts[inst], dfg.inst_args(inst));
        if let Some(intrinsic) = intrinsic(data, self.intrinsics) {
            return if intrinsic.has_result() {
                self.intrinsic(intrinsic, args).map(Some)
            } else {
                self.intrinsic_effect(intrinsic, args).map(|()| None)
            };
        }
        if has_effect(self.func, inst) {
            return self.effect(inst, data, args);
        }
        let result = dfg.first_result(inst);
        if let InstructionData::UnaryConst { constant_handle, .. } = data {
            Some(self.vector_of(dfg.constants.get(*constant_handle).as_slice()))
        } else if self.facts.masks[result] {
            self.boolean(data, args)
        } else if dfg.value_type(result).is_vector() {
            self.vector_result(data, args, dfg.value_type(result))
        } else {
            self.scalar_result(data, args, result)
        }
        .map(Some)
    }

    fn terminator(&mut self, inst: ir::Inst) -> Vec<Edge> {
        let dfg = &self.func.dfg;
        let calls = dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
        let mut edges: Vec<Edge> = Vec::new();
        let mut numbers = AHashMap::new();
        let mut table = Vec::new();
        for call in calls {
            let to = call.block(&dfg.value_lists);
            if dfg.insts[inst].opcode() == Opcode::BrTable {
                table.push(*numbers.entry(to).or_insert(edges.len() as u32));
                if numbers.len() == edges.len() {
                    continue;
                }
            }
            let values = call.args(&dfg.value_lists).filter_map(|arg| arg.as_value());
            edges.push(Edge { to, arguments: values.map(|value| self.reg(value)).collect() });
        }
        match dfg.insts[inst] {
            InstructionData::Jump { .. } => self.push(Kind::Jump, &[]),
            InstructionData::Brif { arg, .. } => {
                let condition = self.flags(arg);
                self.push(Kind::Branch(condition), &[]);
            }
            InstructionData::BranchTable { arg, .. } => {
                let [first, second] = [(); 2].map(|()| Arg::WriteEarly(self.fresh(Size::Long), Size::Long));
                let index = Arg::Read(self.reg(arg), Size::Long);
                self.push(Kind::Table(table[1..].into()), &[index, first, second]);
            }
            _ => {
                let value = self.reg(dfg.inst_args(inst)[0]);
                self.push(Kind::Return, &[Arg::ReadIn(value, super::machine::RAX)]);
            }
        }
        edges
    }

    pub fn fresh(&mut self, size: Size) -> VReg {
        let reg = VReg::new(self.code.aliases.len(), size.class());
        self.code.aliases.push(reg);
        reg
    }

    pub fn push(&mut self, kind: Kind, args: &[Arg]) {
        self.pending.push(Inst { kind, args: args.into() });
    }

    pub fn emit(&mut self, code: Code, args: &[Arg]) {
        self.push(Kind::Plain(code), args);
    }

    /// An instruction whose first operand is a new value.
    pub fn make(&mut self, code: Code, size: Size, rest: &[Arg]) -> VReg {
        let result = self.fresh(size);
        self.emit(code, &[Arg::Write(result, size)]);
        self.pending.last_mut().into_iter().for_each(|inst| inst.args.extend_from_slice(rest));
        result
    }

    /// An instruction that overwrites its first operand.
    pub fn update(&mut self, code: Code, size: Size, first: VReg, rest: &[Arg]) -> VReg {
        let result = self.fresh(size);
        self.emit(code, &[Arg::Update(first, result, size)]);
        self.pending.last_mut().into_iter().for_each(|inst| inst.args.extend_from_slice(rest));
        result
    }

    pub fn size(&self, value: Value) -> Size {
        match self.func.dfg.value_type(value) {
            kind if kind.is_vector() => self.full(),
            kind if kind.bits() == 64 => Size::Long,
            _ => Size::Word,
        }
    }

    /// The size of a whole vector.
    pub fn full(&self) -> Size {
        self.vectors.pick(Size::Ymm, Size::Zmm)
    }

    /// A value, looking through bit casts.
    pub fn source(&self, mut value: Value) -> Value {
        while let Some(&InstructionData::LoadNoOffset { opcode: Opcode::Bitcast, arg, .. }) = self.own_definition(value)
        {
            value = arg;
        }
        value
    }

    fn own_definition(&self, value: Value) -> Option<&'a InstructionData> {
        self.func.dfg.value_def(value).inst().map(|inst| &self.func.dfg.insts[inst])
    }

    pub fn definition(&self, value: Value) -> Option<&'a InstructionData> {
        self.own_definition(self.source(value))
    }

    /// A value's operands, if this instruction made it.
    pub fn made_by(&self, value: Value, opcode: Opcode) -> Option<&'a [Value]> {
        let data = self.definition(value).filter(|data| data.opcode() == opcode)?;
        Some(data.arguments(&self.func.dfg.value_lists))
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.facts.uses[self.source(value)] == 1
    }

    /// Whether a value outlives the current instruction.
    pub fn is_wanted_later(&self, value: Value) -> bool {
        self.wanted[self.source(value)].is_some()
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        match *self.definition(value)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            InstructionData::Unary { opcode: Opcode::Uextend, arg } => self.constant(arg),
            _ => None,
        }
    }

    /// Whether a vector is a constant with the same word in every lane.
    pub fn is_repeated_word(&self, value: Value) -> bool {
        let Some(InstructionData::UnaryConst { constant_handle, .. }) = self.definition(value) else { return false };
        let bytes = self.func.dfg.constants.get(*constant_handle).as_slice();
        bytes.chunks(4).all(|word| word == &bytes[..4])
    }

    /// A constant that fits in an instruction of the value's size.
    pub fn immediate(&self, value: Value) -> Option<i32> {
        let bits = self.constant(value)?;
        if self.size(value) == Size::Long { bits.try_into().ok() } else { Some(bits as i32) }
    }

    fn fixed(&self, value: Value) -> Option<PReg> {
        match self.func.dfg.value_def(value) {
            ValueDef::Param(block, _) => (self.func.layout.entry_block() == Some(block)).then_some(PARAMETER),
            _ => self.made_by(value, Opcode::GetPinnedReg).map(|_| PINNED),
        }
    }

    /// The register in which a value's own instruction leaves it.
    pub fn own(&mut self, value: Value) -> VReg {
        let value = self.source(value);
        let size = if self.facts.masks[value] { Size::Mask } else { self.size(value) };
        let reg = self.wanted[value].unwrap_or_else(|| self.fresh(size));
        *self.wanted[value].insert(reg)
    }

    /// A value in a general or vector register, with zeros above it. This leaves the flags alone.
    pub fn reg(&mut self, value: Value) -> VReg {
        let value = self.source(value);
        if let Some(bits) = self.constant(value) {
            return self.number(bits);
        }
        if let Some(reg) = self.fixed(value) {
            return self.make(Mov_r64_rm64, Size::Long, &[Arg::Fixed(reg, Size::Long)]);
        }
        match self.definition(value) {
            Some(&InstructionData::Unary { opcode: Opcode::Uextend, arg }) => self.reg(arg),
            Some(InstructionData::UnaryConst { constant_handle, .. }) if self.is_in_memory(value) => {
                self.vector_of(self.func.dfg.constants.get(*constant_handle).as_slice())
            }
            _ if self.facts.masks[value] => {
                let lanes = Arg::Read(self.own(value), Size::Mask);
                self.make(EVEX_Vpmovm2d_zmm_kr, Size::Zmm, &[lanes])
            }
            _ => self.own(value),
        }
    }

    pub fn number(&mut self, bits: i64) -> VReg {
        match u32::try_from(bits) {
            Ok(word) => self.make(Mov_r32_imm32, Size::Word, &[Arg::Immediate(word as i32, Size::Word)]),
            Err(_) => self.make(Mov_r64_imm64, Size::Long, &[Arg::Immediate64(bits)]),
        }
    }

    pub fn read(&mut self, value: Value) -> Arg {
        let size = self.size(value);
        self.fixed(value).map_or_else(|| Arg::Read(self.reg(value), size), |reg| Arg::Fixed(reg, size))
    }

    /// Whether the current instruction can take a value straight from memory.
    pub fn is_in_memory(&self, value: Value) -> bool {
        let value = self.source(value);
        match self.definition(value) {
            Some(InstructionData::UnaryConst { .. }) => {
                self.facts.uses[value] <= SHARED_CONSTANT || self.func.dfg.value_type(value).lane_type().is_int()
            }
            Some(&InstructionData::Load { opcode: Opcode::Load, flags, .. }) => {
                let unchanged = |inst| self.facts.epochs[inst] == self.epoch && self.has_one_use(value);
                self.func.dfg.mem_flags[flags].readonly()
                    || self.func.dfg.value_def(value).inst().is_some_and(unchanged)
            }
            _ => false,
        }
    }

    pub fn read_or_load(&mut self, value: Value) -> Arg {
        match self.definition(value).filter(|_| self.is_in_memory(value)) {
            Some(InstructionData::UnaryConst { constant_handle, .. }) => {
                self.pooled(self.func.dfg.constants.get(*constant_handle).as_slice())
            }
            Some(&InstructionData::Load { arg, offset, .. }) => self.memory(arg, offset.into()),
            _ => self.read(value),
        }
    }

    /// A vector in the pool, with these bytes repeated to fill it.
    pub fn pooled(&mut self, bytes: &[u8]) -> Arg {
        let whole = std::array::from_fn(|at| bytes[at % bytes.len()]);
        let number = *self.constants.entry(whole).or_insert_with(|| {
            self.code.constants.push(whole);
            self.code.constants.len() as u32 - 1
        });
        Arg::Memory(Address { base: Base::Constant(number), index: None, offset: 0 })
    }

    pub fn memory(&mut self, value: Value, offset: i32) -> Arg {
        Arg::Memory(self.address(value, offset))
    }

    fn less_constants(&self, mut value: Value, mut offset: i32) -> (Value, i32) {
        while let Some(&[rest, add]) = self.made_by(value, Opcode::Iadd)
            && let Some(sum) = self.immediate(add).and_then(|add| add.checked_add(offset))
        {
            (value, offset) = (rest, sum);
        }
        (value, offset)
    }

    pub fn address(&mut self, value: Value, offset: i32) -> Address {
        let (value, offset) = self.less_constants(value, offset);
        match self.made_by(value, Opcode::Iadd) {
            Some(&[a, b]) if self.facts.uses[value] <= SHARED_SUM => self.sum(a, b, offset),
            _ => self.unindexed(value, offset),
        }
    }

    pub fn unindexed(&mut self, value: Value, offset: i32) -> Address {
        let (value, offset) = self.less_constants(value, offset);
        let (base, more) = match (self.fixed(value), self.definition(value)) {
            (Some(reg), _) => (Base::Fixed(reg), 0),
            (_, Some(&InstructionData::StackAddr { offset, .. })) => (Base::Fixed(STACK), offset.into()),
            _ => (Base::Virtual(self.reg(value)), 0),
        };
        Address { base, index: None, offset: offset + more }
    }

    /// `a + b + offset`, as an address.
    pub fn sum(&mut self, a: Value, b: Value, offset: i32) -> Address {
        let scaled = |value| match self.made_by(value, Opcode::Ishl)? {
            &[index, count] => Some((index, self.constant(count).filter(|count| (0..4).contains(count))? as u8)),
            _ => None,
        };
        let (base, (index, scale)) = match (scaled(a), scaled(b)) {
            (Some(index), None) => (b, index),
            (_, index) => (a, index.unwrap_or((b, 0))),
        };
        Address { index: Some((self.reg(index), Size::Long, scale)), ..self.unindexed(base, offset) }
    }
}
