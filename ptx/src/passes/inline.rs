//! Puts the bodies of small library functions in place of their calls.

use super::ssa;
use crate::ir::{Area, Base, BlockId, Callee, End, Function, FunctionId, Inst, Op, Src, Value};

/// The most instructions in a function that is inlined.
const LARGEST: usize = 120;
/// How many instructions inlining may add to a function, for each that it has, and on top of that.
const GROWTH: usize = 4;
const SPARE: usize = 4000;

/// An optimised function in the form that can be inlined, if it is small enough.
pub fn inlinable(function: &Function) -> Option<Function> {
    let mut body = (function.insts().count() <= LARGEST).then(|| function.clone())?;
    ssa::remove_phis(&mut body);
    Some(body)
}

/// For a function that is not in SSA form yet.
pub fn inline<'b>(function: &mut Function, body_of: impl Fn(FunctionId) -> Option<&'b Function>) {
    let mut budget = GROWTH * function.insts().count() + SPARE;
    for mut id in 0..function.blocks.len() {
        for inst in std::mem::take(&mut function.blocks[id].insts) {
            let body = if let Op::Call(Callee::Function(callee)) = inst.op { body_of(callee) } else { None };
            match body.and_then(|body| Some((body, budget.checked_sub(body.insts().count())?))) {
                Some((body, left)) => (id, budget) = (splice(function, id, &inst, body), left),
                None => function.blocks[id].insts.push(inst),
            }
        }
    }
}

/// Ends a block with a copy of a body, and gives the block that follows that.
fn splice(function: &mut Function, id: BlockId, call: &Inst, body: &Function) -> BlockId {
    let (after, values, objects) = (function.new_block(), function.classes.len() as u32, function.objects.len() as u32);
    let caller = &mut function.blocks[id];
    let ending = (std::mem::replace(&mut caller.end, End::Jump(after + 1)), caller.end_line);
    (function.blocks[after].end, function.blocks[after].end_line) = ending;
    function.classes.extend(&body.classes);
    function.objects.extend(&body.objects);
    for mut block in body.blocks.iter().cloned() {
        for src in block.srcs_mut() {
            match &mut src.base {
                Base::Value(Value(number)) => *number += values,
                Base::Frame(Area::Object(index), _) => *index += objects,
                _ => {}
            }
        }
        for mut inst in std::mem::take(&mut block.insts) {
            inst.dsts.iter_mut().for_each(|dst| dst.0 += values);
            let copy = |(&dst, &src): (&Value, &Src)| Inst::copy(dst, src, call.line);
            match inst.op {
                Op::Arguments => block.insts.extend(inst.dsts.iter().zip(&call.srcs).map(copy)),
                Op::Results => block.insts.extend(call.dsts.iter().zip(&inst.srcs).map(copy)),
                _ => block.insts.push(Inst { line: call.line, ..inst }),
            }
        }
        block.end.successors_mut().iter_mut().for_each(|next| *next += after + 1);
        (block.end, block.end_line) = (if block.end == End::Return { End::Jump(after) } else { block.end }, call.line);
        function.blocks.push(block);
    }
    after
}
