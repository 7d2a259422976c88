//! Writes a plan as Cranelift IR.
//!
//! - [`Emitter`] lays out the function: the loop over warps (`turns`), each block and its edges (`control`), calls to
//!   the interpreter (`calls`), and the tables that describe it all (`points`).
//! - `region::Lowering` does one region: its scalars, its vectors a strip of lanes at a time, and its stores.
//! - `clif::Clif` writes single operations, at the target's width.
//!
//! Only the warp's address, in the pinned register, lives from one region to the next. So the register allocator's
//! work is local and linear, and calls and barriers have nothing to save.

mod atomics;
mod calls;
mod chunks;
mod clif;
mod control;
mod doubles;
mod effects;
mod gather;
mod homes;
mod known;
mod lanes;
mod layout;
mod loads;
mod loops;
mod nearby;
mod points;
mod prefetch;
mod region;
mod registers;
mod scalar;
mod scatter;
mod schedule;
mod stores;
mod turns;
mod vector;
mod width;

use super::error::CompileError;
use super::frame::{Frame, Outcome};
use super::plan::Plan;
use super::tables::Tables;
use super::target::{Features, Intrinsic, signature};
use clif::Clif;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, Function, InstBuilder};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use std::mem::offset_of;

pub(super) struct Emitted {
    pub function: Function,
    pub intrinsics: Vec<Intrinsic>,
    pub tables: Tables,
}

/// Where a block of the plan starts: the value of [`crate::state::Warp::resume`] for it, and its code.
#[derive(Clone, Copy)]
struct Entry {
    point: u32,
    code: Block,
}

struct Emitter<'a> {
    plan: &'a Plan<'a>,
    e: Clif<'a>,
    tables: Tables,
    /// For each node that heads a block.
    entries: Vec<Option<Entry>>,
    /// Where a warp starts the kernel.
    start: Option<Entry>,
    /// Resumes the current warp.
    dispatch: Block,
    /// Ends the current warp's turn.
    next_warp: Block,
    /// Follows the last warp's turn.
    pass_over: Block,
    /// Returns its parameter.
    exit: Block,
    /// Whether the program reads the clock, so that instructions must be counted.
    counts: bool,
}

pub(super) fn function(
    plan: &Plan,
    target: Features,
    config: TargetFrontendConfig,
    go_on: &dyn Fn() -> bool,
) -> Result<Emitted, CompileError> {
    let (mut function, mut context) = (Function::new(), FunctionBuilderContext::new());
    function.signature = signature(&[I64], &[I32]);
    let mut e = Clif::new(FunctionBuilder::new(&mut function, &mut context), target, plan);
    let [dispatch, next_warp, pass_over, exit] = [(); 4].map(|()| e.b.create_block());
    e.b.append_block_param(exit, I32);
    let (tables, counts) = (Tables::for_plan(plan), plan.program.reads_clock());
    let mut emitter =
        Emitter { plan, e, tables, entries: Vec::new(), start: None, dispatch, next_warp, pass_over, exit, counts };
    emitter.prologue();
    emitter.blocks(go_on)?;
    emitter.dispatcher();
    emitter.end_of_pass();
    emitter.epilogue();

    let Emitter { e: Clif { mut b, intrinsics, rows, .. }, mut tables, .. } = emitter;
    b.seal_all_blocks();
    b.finalize(config);
    tables.patterns = rows;
    Ok(Emitted { function, intrinsics, tables })
}

impl Emitter<'_> {
    /// The stack slot starts with the frame's address, and then the caller's pinned register.
    fn prologue(&mut self) {
        let e = &mut self.e;
        let entry = e.b.create_block();
        e.b.append_block_params_for_function_params(entry);
        e.b.switch_to_block(entry);
        let (frame, saved) = (e.b.block_params(entry)[0], e.b.ins().get_pinned_reg(I64));
        e.b.ins().stack_store(I64, frame, e.scratch, 0);
        e.b.ins().stack_store(I64, saved, e.scratch, 8);
        let first = e.load(I64, frame, offset_of!(Frame, warp));
        e.set_warp(first);
        region::lower_for_every_lane(e, &self.plan.prologue);
        e.b.ins().jump(self.dispatch, &[]);
    }

    fn epilogue(&mut self) {
        let e = &mut self.e;
        let outcome = e.b.block_params(self.exit)[0];
        e.b.switch_to_block(self.exit);
        let (frame, warp) = (e.frame(), e.warp());
        e.store(warp, frame, offset_of!(Frame, warp));
        let saved = e.b.ins().stack_load(I64, I64, e.scratch, 8);
        e.b.ins().set_pinned_reg(saved);
        e.b.ins().return_(&[outcome]);
    }

    fn return_with(&mut self, outcome: Outcome) {
        let number = self.e.int(outcome.number());
        self.e.b.ins().jump(self.exit, &[number.into()]);
    }
}
