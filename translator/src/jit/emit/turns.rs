//! The loop over a block's warps, and the barriers between its passes.

use super::{Emitter, Entry};
use crate::ir::LANES;
use crate::jit::frame::{Frame, Outcome};
use crate::state::{Status, Warp};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, Value};
use std::mem::offset_of;

const STATUS: usize = offset_of!(Warp, status);
const _: () = assert!(Status::Ready as u32 == 0 && Status::Synchronizing as u32 == 1 && Status::Finished as u32 == 3);

impl Emitter<'_> {
    /// Resumes the current warp, if it is ready.
    pub(super) fn dispatcher(&mut self) {
        let foreign = self.e.cold_block();
        self.e.b.switch_to_block(self.dispatch);
        let status = self.e.warp_word(STATUS);
        self.e.branch_if(status, self.next_warp);
        let resume = self.e.warp_word(offset_of!(Warp, resume));
        let mut targets = vec![foreign; self.tables.points.len()];
        self.entries.iter().flatten().chain(&self.start).for_each(|entry| targets[entry.point as usize] = entry.code);
        let mut call = |block| self.e.b.func.dfg.block_call(block, &[]);
        let table = ir::JumpTableData::new(call(foreign), &targets.into_iter().map(call).collect::<Vec<_>>());
        let table = self.e.b.create_jump_table(table);
        self.e.b.ins().br_table(resume, table);

        self.e.b.switch_to_block(foreign);
        self.return_with(Outcome::Left);
        self.e.b.switch_to_block(self.next_warp);
        self.end_turn(None);
    }

    /// Moves to the next warp, which is likely to resume where this one did.
    pub(super) fn end_turn(&mut self, likely: Option<Entry>) {
        let (warp, end) = (self.e.warp(), self.e.frame_field(I64, offset_of!(Frame, warps_end)));
        let next = self.e.add(warp, size_of::<Warp>() as i64);
        self.e.set_warp(next);
        let next = self.e.warp();
        let last = self.e.b.ins().icmp(IntCC::Equal, next, end);
        self.e.branch_if(last, self.pass_over);
        let Some(Entry { point, code }) = likely else {
            self.e.b.ins().jump(self.dispatch, &[]);
            return;
        };
        let resume = self.e.warp_word(offset_of!(Warp, resume));
        let (elsewhere, status) = (self.e.b.ins().bxor_imm_u(resume, i64::from(point)), self.e.warp_word(STATUS));
        let other = self.e.b.ins().bor(elsewhere, status);
        self.e.b.ins().brif(other, self.dispatch, &[], code, &[]);
    }

    /// After the last warp, releases the barrier if all that is needed is another pass.
    pub(super) fn end_of_pass(&mut self) {
        let [mixed, again, done] = [(); 3].map(|()| self.e.b.create_block());
        self.e.b.switch_to_block(self.pass_over);
        let frame = self.e.frame();
        let last_pass = self.e.load(I32, frame, offset_of!(Frame, last_pass));
        self.e.branch_if(last_pass, done);
        let first = self.e.frame_field(I64, offset_of!(Frame, warps));
        let count = self.plan.request.block.iter().product::<u32>().div_ceil(LANES as u32) as usize;
        let places = || (0..count).map(|warp| warp * size_of::<Warp>() + STATUS);
        let combined = |this: &mut Self, combine: fn(&mut Self, Value, Value) -> Value| {
            let start = this.e.load(I32, first, STATUS);
            places().skip(1).fold(start, |so_far, at| {
                let status = this.e.load(I32, first, at);
                combine(this, so_far, status)
            })
        };
        // No warp is ready, or one would have run out of fuel.
        let any = combined(self, |this, a, b| this.e.b.ins().bor(a, b));
        let differing = self.e.b.ins().icmp_imm_u(IntCC::NotEqual, any, Status::Synchronizing as i64);
        self.e.branch_if(differing, mixed);
        let ready = self.e.int(Status::Ready as u32);
        places().for_each(|at| self.e.store(ready, first, at));
        self.e.b.ins().jump(again, &[]);

        self.e.b.switch_to_block(mixed);
        let all = combined(self, |this, a, b| this.e.b.ins().band(a, b));
        let finished = self.e.b.ins().icmp_imm_u(IntCC::Equal, all, Status::Finished as i64);
        self.e.branch_if(finished, done);
        let released = self.release_each(first);
        self.e.b.ins().brif(released, again, &[], done, &[]);

        self.e.b.switch_to_block(again);
        self.e.set_warp(first);
        self.e.b.ins().jump(self.dispatch, &[]);
        self.e.b.switch_to_block(done);
        self.return_with(Outcome::PassOver);
    }

    /// Releases the warps that wait, and gives whether there were any.
    fn release_each(&mut self, first: Value) -> Value {
        let ([top, after], none) = ([(); 2].map(|()| self.e.b.create_block()), self.e.int(0));
        let end = self.e.frame_field(I64, offset_of!(Frame, warps_end));
        self.e.b.ins().jump(top, &[first.into(), none.into()]);
        self.e.b.switch_to_block(top);
        let [warp, any] = [I64, I32].map(|kind| self.e.b.append_block_param(top, kind));
        let status = self.e.load(I32, warp, STATUS);
        let waits = self.e.b.ins().icmp_imm_u(IntCC::Equal, status, Status::Synchronizing as i64);
        let waits = self.e.b.ins().uextend(I32, waits);
        let (status, any) = (self.e.b.ins().isub(status, waits), self.e.b.ins().bor(any, waits));
        self.e.store(status, warp, STATUS);
        let next = self.e.add(warp, size_of::<Warp>() as i64);
        let more = self.e.b.ins().icmp(IntCC::NotEqual, next, end);
        self.e.b.ins().brif(more, top, &[next.into(), any.into()], after, &[]);
        self.e.b.switch_to_block(after);
        any
    }
}
