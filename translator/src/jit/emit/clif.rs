//! A function of Cranelift IR under construction, for one target.

use super::known::Known;
use super::width::PerLane;
use crate::ir::LANES;
use crate::jit::mir::{Home, Op};
use crate::jit::plan::{Action, Block as PlanBlock, Plan};
use crate::jit::shape::Patterns;
use crate::jit::target::{Features, Intrinsic};
use crate::state::{Row, Warp};
use ahash::AHashMap;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Type, Value};
use cranelift_frontend::FunctionBuilder;
use std::mem::offset_of;

/// Accesses are in range by construction, and need not be aligned on the host.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

/// Where prefetching remembers its streams in the stack slot. A wrong address there costs only time.
pub(super) const LAST_ADDRESSES: std::ops::Range<usize> = 16..TEMPORARIES;

/// Where the temporaries start in the stack slot. Each region's own scratch space follows them.
pub(super) const TEMPORARIES: usize = size_of::<Row>();

/// What can be told of the warp's mask ahead of time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Full,
    /// No lanes wait elsewhere, so only those that have exited are missing.
    MostlyFull,
    /// Just these lanes.
    Exactly(u32),
    Any,
}

pub(super) struct Clif<'a> {
    pub b: FunctionBuilder<'a>,
    pub target: Features,
    pub patterns: &'a Patterns,
    /// The block's size.
    pub block: [u32; 3],
    /// The lanes in one vector, and so in one chunk of the warp.
    pub lanes: usize,
    /// What each function that the IR names stands for.
    pub intrinsics: Vec<Intrinsic>,
    /// The constants that the code finds through the frame, and their numbers.
    pub rows: Vec<[u32; LANES]>,
    row_numbers: AHashMap<[u32; LANES], u32>,
    pub scratch: StackSlot,
    /// How much of `scratch` outlasts a region, and how much is taken now.
    scratch_kept: usize,
    scratch_used: usize,
    pub known: Known,
    /// While a step is emitted, the constants that its chunks share.
    pub shared_constants: Option<Vec<(Type, PerLane<u32>, Value)>>,
    /// Whether the current region is worth more code for more speed.
    pub thorough: bool,
    /// Whether it is in a loop.
    pub looping: bool,
    /// Whether so much code runs with it that fetching instructions is what takes the time.
    pub crowded: bool,
    /// How many streams of memory have been followed for prefetching.
    pub streams: usize,
    pub activity: Activity,
}

/// The bytes of temporaries that a plan uses.
fn temporary_bytes(plan: &Plan) -> usize {
    let blocks = plan.blocks.iter().flatten().flat_map(|(_, block)| [Some(block), block.fallback.as_deref()]).flatten();
    fn preheader(block: &PlanBlock) -> Option<&crate::jit::mir::Region> {
        if let Action::Run(body) = &block.action { body.preheader.as_ref() } else { None }
    }
    let end = |op: &Op| match *op {
        Op::SetRow(output) | Op::SetWord(output) if let Home::Temporary(at) = output.home => {
            at as usize + size_of::<Row>()
        }
        _ => 0,
    };
    blocks.filter_map(preheader).chain([&plan.prologue]).flat_map(|region| region.ops()).map(end).max().unwrap_or(0)
}

impl<'a> Clif<'a> {
    pub fn new(mut b: FunctionBuilder<'a>, target: Features, plan: &'a Plan) -> Clif<'a> {
        let scratch_kept = TEMPORARIES + temporary_bytes(plan);
        let scratch =
            b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, scratch_kept as u32, 4));
        Clif {
            b,
            target,
            patterns: &plan.patterns,
            block: plan.request.block,
            lanes: target.lanes,
            intrinsics: Vec::new(),
            rows: Vec::new(),
            row_numbers: AHashMap::new(),
            scratch,
            scratch_kept,
            scratch_used: scratch_kept,
            known: Known::default(),
            shared_constants: None,
            thorough: true,
            looping: false,
            crowded: false,
            streams: 0,
            activity: Activity::Full,
        }
    }

    /// The number of a constant row.
    pub fn pattern(&mut self, lanes: [u32; LANES]) -> u32 {
        *self.row_numbers.entry(lanes).or_insert_with(|| {
            self.rows.push(lanes);
            self.rows.len() as u32 - 1
        })
    }

    /// The active lanes.
    pub fn mask(&mut self) -> Value {
        match self.activity {
            Activity::Full => self.int(self.patterns.present()),
            Activity::Exactly(lanes) => self.int(lanes),
            _ => self.warp_word(offset_of!(Warp, mask)),
        }
    }

    /// Those of some lanes that are active.
    pub fn active_of(&mut self, lanes: Value) -> Value {
        if self.activity == Activity::Full && self.patterns.lanes == LANES {
            return lanes;
        }
        let mask = self.mask();
        self.b.ins().band(lanes, mask)
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    /// Jumps if a value isn't zero, and carries on in a new block.
    pub fn branch_if(&mut self, condition: Value, target: Block) {
        let next = self.b.create_block();
        let known = std::mem::take(self.known());
        self.b.ins().brif(condition, target, &[], next, &[]);
        self.continue_in(next, known);
    }

    /// Jumps if a value is zero, and carries on in a new block.
    pub fn branch_unless(&mut self, condition: Value, target: Block) {
        let next = self.b.create_block();
        let known = std::mem::take(self.known());
        self.b.ins().brif(condition, next, &[], target, &[]);
        self.continue_in(next, known);
    }

    /// Bytes of the host's stack for the current region.
    pub fn take_scratch(&mut self, bytes: usize) -> i32 {
        let offset = self.scratch_used.next_multiple_of(self.vector_bytes());
        self.scratch_used = offset + bytes;
        let size = &mut self.b.func.sized_stack_slots[self.scratch].size;
        *size = (*size).max(self.scratch_used as u32);
        offset as i32
    }

    pub fn free_scratch(&mut self) {
        self.scratch_used = self.scratch_kept;
    }

    pub fn int(&mut self, value: u32) -> Value {
        self.b.ins().iconst(I32, i64::from(value))
    }

    pub fn add(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 { address } else { self.b.ins().iadd_imm_s(address, bytes) }
    }

    /// `base + (index << shift)`, for an unsigned index.
    pub fn indexed(&mut self, base: Value, index: Value, shift: i64) -> Value {
        let mut index = if self.b.func.dfg.value_type(index) == I64 { index } else { self.b.ins().uextend(I64, index) };
        if shift != 0 {
            index = self.b.ins().ishl_imm_u(index, shift);
        }
        self.b.ins().iadd(base, index)
    }

    pub fn load(&mut self, kind: Type, base: Value, offset: usize) -> Value {
        self.b.ins().load(kind, MEMORY, base, offset as i32)
    }

    /// Stores a vector whose words will soon be loaded one by one.
    pub fn store_for_words(&mut self, value: Value, base: Value, offset: usize) {
        if self.target.mask_registers {
            let address = self.add(base, offset as i64);
            self.effect(Intrinsic::StoreForWords, &[address, value]);
        } else {
            self.store(value, base, offset);
        }
    }

    pub fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.b.ins().store(MEMORY, value, base, offset as i32);
    }
}
