//! Lays out a function's stack frame, and moves the stack pointer past it.

use crate::ir::{Area, Base, End, Function, Inst, Op, Src, Value};
use crate::target::{STACK_ALIGNMENT, STACK_POINTER, Target};

/// From the stack pointer up: the words of calls that don't fit in registers, then the objects.
pub struct Frame {
    pub bytes: u32,
    /// Where each of the function's objects starts, if it is used.
    pub offsets: Vec<Option<u32>>,
}

impl Frame {
    pub fn lay_out(function: &Function) -> Frame {
        let mut frame = Frame { bytes: 0, offsets: vec![None; function.objects.len()] };
        for src in function.insts().flat_map(|inst| &inst.srcs) {
            match src.base {
                Base::Frame(Area::Outgoing, offset) => frame.bytes = frame.bytes.max(offset as u32 + 4),
                Base::Frame(Area::Object(index), _) => frame.offsets[index as usize] = Some(0),
                _ => {}
            }
        }
        for (offset, object) in frame.offsets.iter_mut().zip(&function.objects).filter(|(offset, _)| offset.is_some()) {
            let start = frame.bytes.next_multiple_of(object.align);
            (*offset, frame.bytes) = (Some(start), start.saturating_add(object.size).min(u32::MAX / 2));
        }
        frame.bytes = frame.bytes.next_multiple_of(STACK_ALIGNMENT);
        frame
    }

    /// Replaces each place in the frame with its offset, and adds the prologue and the epilogue.
    pub fn apply(&self, function: &mut Function, target: &Target, is_kernel: bool) {
        for src in function.blocks.iter_mut().flat_map(|block| block.srcs_mut()) {
            let Base::Frame(area, offset) = src.base else { continue };
            let start = match area {
                Area::Outgoing => 0,
                Area::Incoming => self.bytes,
                Area::Object(index) => self.offsets[index as usize].unwrap_or_default(),
            };
            src.base = Base::Immediate(start.wrapping_add_signed(offset));
        }
        let (pointer, line) = ([Value(STACK_POINTER)], function.insts().find_map(|inst| inst.line));
        let adjust =
            |bytes: u32, line| Inst::new(Op::Iadd, 0, &pointer, &[Src::of(Base::StackPointer), Src::imm(bytes)], line);
        let mut prologue = Vec::new();
        if is_kernel {
            prologue.push(Inst::new(Op::Mov, 0, &pointer, &[target.stack_top.into()], line));
        }
        if self.bytes > 0 {
            prologue.push(adjust(self.bytes.wrapping_neg(), line));
            for block in function.blocks.iter_mut().filter(|block| block.end == End::Return) {
                block.insts.push(adjust(self.bytes, block.end_line));
            }
        }
        function.blocks[0].insts.splice(..0, prologue);
    }
}
