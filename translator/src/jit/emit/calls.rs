//! Calls for the instructions that aren't inline.

use super::homes::Location;
use super::{Emitter, region};
use crate::ir::{Inst, Op, Pc, Reg, Type};
use crate::jit::frame::{Frame, Outcome};
use crate::jit::mir::{self, Home};
use crate::jit::plan::Call;
use crate::jit::target::signature;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::mem::offset_of;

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

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call) {
        let condition = region::lower_for_every_lane(&mut self.e, &call.before).condition;
        let (done, mut lanes) = (self.e.b.create_block(), self.e.mask());
        let is_guarded =
            call.before.ops().any(|op| matches!(*op, mir::Op::Branch(holds) if !call.before.is_all(holds)));
        if let Some(condition) = condition.filter(|_| is_guarded) {
            lanes = self.e.active_of(condition.lanes);
            self.e.branch_unless(lanes, done);
        }
        // Under Windows, lane functions keep to another convention than generated code.
        match Direct::of(&self.plan.program.insts[call.pc as usize]).filter(|_| cfg!(not(windows))) {
            Some(direct) if call.spares_lanes => {
                let (partial, some) = (self.e.b.ins().icmp_imm_s(IntCC::NotEqual, lanes, -1), self.e.b.create_block());
                self.e.branch_if(partial, some);
                self.call_directly(call.pc, direct);
                self.e.b.ins().jump(done, &[]);
                self.e.b.switch_to_block(some);
                self.interpret(call.pc, lanes);
            }
            Some(direct) => self.call_directly(call.pc, direct),
            None => self.interpret(call.pc, lanes),
        }
        let e = &mut self.e;
        e.b.ins().jump(done, &[]);
        e.b.switch_to_block(done);
        for var in call.uniform.iter() {
            let (warp, lane) = (e.warp(), e.b.ins().ctz(lanes));
            let row = e.indexed(warp, lane, 2);
            let value = e.load(I32, row, Location::of(Home::Var(var)).offset());
            e.set_home_word(Home::Base(var, 0), value);
        }
    }

    fn call_directly(&mut self, pc: Pc, direct: Direct) {
        let e = &mut self.e;
        let (warp, frame) = (e.warp(), e.frame());
        let calls = e.load(I64, frame, offset_of!(Frame, calls));
        let function = e.load(I64, calls, self.tables.calls.len() * size_of::<usize>());
        self.tables.calls.push((pc, direct.op));
        let rows = direct.rows.map(|reg| e.add(warp, Location::of(Home::Var(reg.into())).offset() as i64));
        let signature = e.b.import_signature(signature(&[I64; 4], &[]));
        e.b.ins().call_indirect(signature, function, &rows);
    }

    fn interpret(&mut self, pc: Pc, lanes: Value) {
        let e = &mut self.e;
        let (warp, frame, pc) = (e.warp(), e.frame(), e.int(pc));
        let function = e.load(I64, frame, offset_of!(Frame, interpret));
        let signature = e.b.import_signature(signature(&[I64, I64, I32, I32], &[I8]));
        let call = e.b.ins().call_indirect(signature, function, &[frame, warp, pc, lanes]);
        let (fine, faulted, next) = (e.b.inst_results(call)[0], e.cold_block(), e.b.create_block());
        e.b.ins().brif(fine, next, &[], faulted, &[]);
        e.b.switch_to_block(faulted);
        self.return_with(Outcome::Faulted);
        self.e.b.switch_to_block(next);
    }
}
