//! Functions as graphs of machine instructions.
//!
//! One form serves from lowering to encoding. Values are words or predicates, so a 64-bit number is two of them. They
//! are assigned freely at first, then once each (SSA), and at last they are the machine's own registers.

mod builder;
mod dominators;
mod form;
mod graph;
mod op;

pub use builder::{Builder, Words, comparison, product_sign, width};
pub use dominators::{Dominators, post_dominators};
pub use form::{Number, Place, Slot};
pub use graph::{Forest, postorder};
pub use op::{Callee, Effect, HostFunction, Op, logic, relation};

use crate::target::{BankWord, STACK_POINTER};
use smallvec::SmallVec;
use warplift_decoder::specs::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

/// A line of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineId(pub u32);

/// An index into [`Function::blocks`]. The entry is 0.
pub type BlockId = usize;
pub type Blocks = SmallVec<[BlockId; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    /// After allocation, the predicates are numbered from here.
    pub const FIRST_PREDICATE: u32 = 64;
    /// After allocation, the register that ignores what is written to it.
    pub const ZERO: Value = Value(63);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Predicate,
}

/// A place in a function's stack frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// An index into [`Function::objects`].
    Object(u32),
    /// The arguments and results that don't fit in registers, of the calls that the function makes.
    Outgoing,
    /// The same of the function itself, which are in its caller's frame.
    Incoming,
}

/// Where an operand comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Value(Value),
    /// A number, or for a predicate 0 or 1.
    Immediate(u32),
    Constant(BankWord),
    /// An address in the stack frame, with an offset.
    Frame(Area, i32),
    /// What each kernel decides, with an offset: a shared or local variable's address, or a texture's slot.
    Variable(VariableId, i32),
    StackPointer,
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Src {
    pub base: Base,
    /// Negated, or inverted in logic. A double has this and `abs` on its high word.
    pub neg: bool,
    pub abs: bool,
}

impl Src {
    pub const ZERO: Src = Src::imm(0);
    pub const FALSE: Src = Src::imm(0);
    pub const TRUE: Src = Src::imm(1);

    pub const fn of(base: Base) -> Src {
        Src { base, neg: false, abs: false }
    }

    pub const fn imm(bits: u32) -> Src {
        Src::of(Base::Immediate(bits))
    }

    pub fn value(self) -> Option<Value> {
        if let Base::Value(value) = self.base { Some(value) } else { None }
    }

    /// Its bits, if it is an immediate with no modifier.
    pub fn bits(self) -> Option<u32> {
        if let (Base::Immediate(bits), false, false) = (self.base, self.neg, self.abs) { Some(bits) } else { None }
    }

    /// The truth of a predicate that is known.
    pub fn truth(self) -> Option<bool> {
        if let Base::Immediate(bits) = self.base { Some((bits != 0) != self.neg) } else { None }
    }

    pub fn negated(self) -> Src {
        Src { neg: !self.neg, ..self }
    }

    pub fn magnitude(self) -> Src {
        Src { neg: false, abs: true, ..self }
    }

    pub fn plain(self) -> Src {
        Src::of(self.base)
    }

    /// This operand, once its value turns out to be `known`. Only a predicate can be known with a modifier.
    pub fn replaced(self, known: Src) -> Src {
        Src { base: known.base, neg: self.neg != known.neg, abs: self.abs }
    }

    /// The sum with a number, if that takes no instruction.
    pub fn offset_by(self, more: i32) -> Option<Src> {
        Some(Src::of(match self.base {
            _ if self.neg => return None,
            Base::Immediate(bits) => Base::Immediate(bits.wrapping_add_signed(more)),
            Base::Frame(area, offset) => Base::Frame(area, offset.wrapping_add(more)),
            Base::Variable(id, offset) => Base::Variable(id, offset.wrapping_add(more)),
            _ => return None,
        }))
    }

    /// The machine's register for it, after allocation.
    pub fn register(self) -> Option<u32> {
        match self.base {
            Base::Value(value) => Some(value.0),
            Base::Immediate(0) => Some(Value::ZERO.0),
            Base::StackPointer => Some(STACK_POINTER),
            _ => None,
        }
    }
}

impl From<Value> for Src {
    fn from(value: Value) -> Src {
        Src::of(Base::Value(value))
    }
}

impl From<BankWord> for Src {
    fn from(word: BankWord) -> Src {
        Src::of(Base::Constant(word))
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// Its modifiers, as they stand in the instruction word.
    pub bits: u64,
    pub dsts: SmallVec<[Value; 4]>,
    pub srcs: SmallVec<[Src; 4]>,
    /// Always true before allocation.
    pub guard: Src,
    /// A sum or a product whose rounding PTX leaves to the assembler.
    pub may_fuse: bool,
    /// A load that must happen even if nothing uses it.
    pub is_volatile: bool,
    /// How many of a texture access's sources are in its first run of registers.
    pub first_run: u8,
    pub line: Option<LineId>,
}

impl Inst {
    pub fn new(op: Op, bits: u64, dsts: &[Value], srcs: &[Src], line: Option<LineId>) -> Inst {
        let (dsts, srcs) = (SmallVec::from_slice(dsts), SmallVec::from_slice(srcs));
        Inst { op, bits, dsts, srcs, guard: Src::TRUE, may_fuse: false, is_volatile: false, first_run: 0, line }
    }

    pub fn copy(dst: Value, src: Src, line: Option<LineId>) -> Inst {
        Inst::new(Op::Copy, 0, &[dst], &[src], line)
    }

    /// The value that it copies unchanged, if that is what it does.
    pub fn copied(&self) -> Option<Value> {
        if self.op == Op::Copy && !self.srcs[0].neg { self.srcs[0].value() } else { None }
    }

    pub fn get(&self, field: Field) -> u64 {
        field.get(self.bits)
    }

    pub fn has(&self, field: Field) -> bool {
        self.bits & field.mask() != 0
    }

    pub fn set(&mut self, field: Field, value: u64) {
        self.bits = field.is(value).force(self.bits);
    }
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub dst: Value,
    /// What it is on arrival from each predecessor.
    pub args: Vec<(BlockId, Src)>,
}

/// How a block ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    Jump(BlockId),
    /// To the first target where the condition holds, and else to the second.
    Branch {
        condition: Src,
        targets: [BlockId; 2],
        is_uniform: bool,
    },
    Return,
    #[default]
    Exit,
    Trap,
}

impl End {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            End::Jump(target) => std::slice::from_ref(target),
            End::Branch { targets, .. } => targets,
            _ => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match self {
            End::Jump(target) => std::slice::from_mut(target),
            End::Branch { targets, .. } => targets,
            _ => &mut [],
        }
    }

    pub fn condition(&self) -> Option<Src> {
        if let End::Branch { condition, .. } = self { Some(*condition) } else { None }
    }

    pub fn condition_mut(&mut self) -> Option<&mut Src> {
        if let End::Branch { condition, .. } = self { Some(condition) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub end: End,
    pub end_line: Option<LineId>,
    /// How many loops it is in.
    pub depth: u32,
}

impl Block {
    /// Whether all that it does is to return or to exit.
    pub fn is_bare_exit(&self) -> bool {
        self.insts.is_empty() && matches!(self.end, End::Return | End::Exit)
    }

    /// Every operand, with those of its phis and its end.
    pub fn srcs(&self) -> impl Iterator<Item = Src> {
        let args = self.phis.iter().flat_map(|phi| phi.args.iter().map(|(_, arg)| arg));
        args.chain(self.insts.iter().flat_map(|inst| &inst.srcs)).copied().chain(self.end.condition())
    }

    pub fn srcs_mut(&mut self) -> impl Iterator<Item = &mut Src> {
        let args = self.phis.iter_mut().flat_map(|phi| phi.args.iter_mut().map(|(_, arg)| arg));
        args.chain(self.insts.iter_mut().flat_map(|inst| &mut inst.srcs)).chain(self.end.condition_mut())
    }
}

/// A local variable or a spilled value, on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    /// The class of each value, until allocation.
    pub classes: Vec<Class>,
    pub objects: Vec<Object>,
}

impl Function {
    pub fn new_value(&mut self, class: Class) -> Value {
        self.classes.push(class);
        Value(self.classes.len() as u32 - 1)
    }

    pub fn class(&self, value: Value) -> Class {
        self.classes[value.index()]
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    pub fn new_object(&mut self, object: Object) -> Area {
        self.objects.push(object);
        Area::Object(self.objects.len() as u32 - 1)
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn callees(&self) -> impl Iterator<Item = Callee> {
        self.insts().filter_map(|inst| if let Op::Call(callee) = inst.op { Some(callee) } else { None })
    }

    /// For each value of a function with no phis: the blocks that write it, and those that read it before they do.
    pub fn writers_and_readers(&self) -> (Vec<Blocks>, Vec<Blocks>) {
        let mut writers = vec![Blocks::new(); self.classes.len()];
        let mut readers = writers.clone();
        for (id, block) in self.blocks.iter().enumerate() {
            let end = block.end.condition();
            let steps = block.insts.iter().map(|inst| (&inst.srcs[..], &inst.dsts[..]));
            for (srcs, dsts) in steps.chain([(end.as_slice(), &[][..])]) {
                for value in srcs.iter().filter_map(|src| src.value()).map(Value::index) {
                    if writers[value].last() != Some(&id) && readers[value].last() != Some(&id) {
                        readers[value].push(id);
                    }
                }
                for dst in dsts {
                    if writers[dst.index()].last() != Some(&id) {
                        writers[dst.index()].push(id);
                    }
                }
            }
        }
        (writers, readers)
    }

    /// How many operands are each value.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.classes.len()];
        self.blocks.iter().flat_map(Block::srcs).filter_map(Src::value).for_each(|value| counts[value.index()] += 1);
        counts
    }

    /// For each block, those that lead to it, in order.
    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (id, block) in self.blocks.iter().enumerate() {
            block.end.successors().iter().for_each(|&next| predecessors[next].push(id));
        }
        predecessors
    }
}
