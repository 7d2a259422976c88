//! The pieces of a node: segments, and calls for the instructions that aren't inline.

use super::Emitter;
use super::points::Origin;
use crate::ir::{Inst, Op, Pc, Reg, Type};
use crate::jit::dag::Home;
use crate::jit::frame::{Frame, Outcome};
use crate::jit::plan::{Call, Piece, Work};
use crate::jit::shape::base_word;
use crate::state::Warp;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::mem::offset_of;
use std::ops::Range;

/// An instruction that is one lane function from registers to a register.
struct Direct {
    op: usize,
    /// The result's, then the operands'.
    rows: [Reg; 4],
}

impl Direct {
    fn of(inst: &Inst) -> Option<Direct> {
        let [reads @ .., Op::Pure(func, operands), Op::SetReg(result, value)] = &inst.ops[..] else { return None };
        let reg = |op: &Op| if let Op::Reg(reg) = op { Some(*reg) } else { None };
        let plain = reads.iter().all(|op| reg(op).is_some())
            && func.result() == Type::Words(1)
            && usize::from(value.0) == reads.len();
        let [a, b, c] = operands.map(|value| reg(&inst.ops[usize::from(value.0)]));
        plain.then_some(Direct { op: reads.len(), rows: [*result, a?, b?, c?] })
    }
}

impl Emitter<'_, '_> {
    pub(super) fn piece(&mut self, origin: Origin, piece: &Piece) {
        match &piece.work {
            Work::Inline(segment) => {
                self.segment(segment, Some(origin));
                self.count(piece.insts.clone());
            }
            Work::Call(call) => {
                self.count(piece.insts.clone());
                self.call(piece.insts.start, call);
            }
        }
    }

    /// Advances the clock past some instructions.
    pub(super) fn count(&mut self, insts: Range<usize>) {
        let count = self.plan.program.insts[insts].iter().filter(|inst| inst.first).count();
        if self.counts && count > 0 {
            let warp = self.warp();
            let executed = self.load(I64, warp, offset_of!(Warp, executed));
            let executed = self.add(executed, count as i64);
            self.store(executed, warp, offset_of!(Warp, executed));
        }
    }

    fn call(&mut self, pc: usize, call: &Call) {
        self.conversion(&call.before);
        let done = self.b.create_block();
        let mut lanes = self.mask();
        if let Some(guard) = &call.guard {
            let holds = self.test(guard);
            lanes = self.b.ins().band(lanes, holds);
            self.branch_unless(lanes, done);
        }
        match Direct::of(&self.plan.program.insts[pc]) {
            Some(direct) if call.spares_lanes => {
                let (partial, some) = (self.b.ins().icmp_imm_s(IntCC::NotEqual, lanes, -1), self.b.create_block());
                self.branch_if(partial, some);
                self.call_directly(pc, direct);
                self.b.ins().jump(done, &[]);
                self.b.switch_to_block(some);
                self.interpret(pc, lanes);
            }
            Some(direct) => self.call_directly(pc, direct),
            None => self.interpret(pc, lanes),
        }
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(done);
        for var in call.uniform.iter() {
            let (warp, mask) = (self.warp(), self.mask());
            let lane = self.b.ins().ctz(mask);
            let row = self.indexed(warp, lane, 2);
            let value = self.load(I32, row, Home::of(var));
            self.store_warp_word(Home::scalar(base_word(var, 0, self.tables.groups)), value);
        }
    }

    fn call_directly(&mut self, pc: usize, direct: Direct) {
        let (warp, frame) = (self.warp(), self.frame());
        let calls = self.load(I64, frame, offset_of!(Frame, calls));
        let function = self.load(I64, calls, self.tables.calls.len() * size_of::<usize>());
        self.tables.calls.push((pc as Pc, direct.op));
        let rows = direct.rows.map(|reg| self.add(warp, Home::of(reg.into()) as i64));
        let signature = self.b.import_signature(self.backend.signature(&[I64; 4], &[]));
        self.b.ins().call_indirect(signature, function, &rows);
    }

    fn interpret(&mut self, pc: usize, lanes: Value) {
        let (warp, frame, pc) = (self.warp(), self.frame(), self.int(pc as u32));
        let function = self.load(I64, frame, offset_of!(Frame, interpret));
        let signature = self.b.import_signature(self.backend.signature(&[I64, I64, I32, I32], &[I8]));
        let call = self.b.ins().call_indirect(signature, function, &[frame, warp, pc, lanes]);
        let (fine, faulted, next) = (self.b.inst_results(call)[0], self.cold_block(), self.b.create_block());
        self.b.ins().brif(fine, next, &[], faulted, &[]);
        self.b.switch_to_block(faulted);
        self.return_with(Outcome::Faulted);
        self.b.switch_to_block(next);
    }

    /// `base + (index << shift)`, for an unsigned index.
    pub(super) fn indexed(&mut self, base: Value, index: Value, shift: i64) -> Value {
        let mut index = if self.b.func.dfg.value_type(index) == I64 { index } else { self.b.ins().uextend(I64, index) };
        if shift != 0 {
            index = self.b.ins().ishl_imm_u(index, shift);
        }
        self.b.ins().iadd(base, index)
    }
}
