//! Register allocation.
//!
//! Copies part each value from the phis, the vectors and the calls that constrain it. Values that copies link are then
//! merged into groups wherever their live ranges allow, and each group takes the lowest registers that are free. The
//! groups that find none are spilled, and all is done again.

mod assign;
mod constraints;
mod frame;
mod groups;
mod ranges;
mod spill;

pub use frame::Frame;

use crate::ir::{Base, Builder, Callee, Class, Function, Inst, Op, Src, Value, logic};
use crate::passes;
use crate::target::{PREDICATES, STACK_POINTER};
use constraints::Constraints;
use ranges::Liveness;
use warplift_decoder::specs::fermi::field::PRED_LOGIC;

/// Registers and predicates, one bit each, numbered as values are after allocation.
pub type RegisterSet = u128;

/// The predicate that ignores what is written to it.
const TRUE_PREDICATE: u32 = Value::FIRST_PREDICATE + PREDICATES;

/// An instruction needs more registers than there are.
pub struct TooFewRegisters;

/// Gives the registers that the function itself writes. `clobbers` gives those that a call may write.
pub fn allocate(
    function: &mut Function,
    limit: u32,
    clobbers: impl Fn(Callee) -> RegisterSet,
) -> Result<RegisterSet, TooFewRegisters> {
    passes::remove_phis(function);
    let mut constraints = Constraints::isolate(function);
    let mut registers = Vec::new();
    let words = ((1 << limit) - 1) & !(1 << STACK_POINTER);
    let predicates = ((1 << PREDICATES) - 1) << Value::FIRST_PREDICATE;
    // Predicates are first, because they spill into words.
    for (class, available) in [(Class::Predicate, predicates), (Class::Word, words)] {
        for round in 0.. {
            let liveness = Liveness::new(function, class, &constraints, &clobbers);
            let groups = groups::coalesce(function, class, &constraints, liveness.values);
            registers.resize(function.classes.len(), None);
            let spilled = assign::groups(&groups, available, &liveness.calls, round, &mut registers)?;
            if spilled.is_empty() {
                break;
            }
            spill::groups(function, class, &spilled, &mut constraints);
        }
    }
    Ok(rename(function, &registers))
}

/// Replaces values with registers, and copies with moves.
fn rename(function: &mut Function, registers: &[Option<u32>]) -> RegisterSet {
    let classes = std::mem::take(&mut function.classes);
    let register = |value: Value| {
        let discard = if classes[value.index()] == Class::Word { Value::ZERO.0 } else { TRUE_PREDICATE };
        Value(registers[value.index()].unwrap_or(discard))
    };
    for src in function.blocks.iter_mut().flat_map(|block| block.srcs_mut()) {
        src.base = src.value().map_or(src.base, |value| Base::Value(register(value)));
    }
    let mut written: RegisterSet = 0;
    Builder::rewrite(function, |builder, mut inst| {
        inst.dsts.iter_mut().for_each(|dst| *dst = register(*dst));
        written = inst.dsts.iter().fold(written, |set, dst| set | 1 << dst.0);
        match inst.op {
            Op::Arguments | Op::Results => {}
            Op::Copy if inst.srcs[0] == inst.dsts[0].into() => {}
            Op::Copy => builder.push(as_move(inst)),
            _ => builder.push(inst),
        }
    });
    written & !(1 << Value::ZERO.0 | 1 << TRUE_PREDICATE)
}

fn as_move(copy: Inst) -> Inst {
    let src = copy.srcs[0];
    match src.base {
        _ if copy.dsts[0].0 >= Value::FIRST_PREDICATE => {
            Inst::new(Op::Psetp, PRED_LOGIC.place(logic::AND), &copy.dsts, &[src, Src::TRUE], copy.line)
        }
        Base::Frame(..) => Inst::new(Op::Iadd, 0, &copy.dsts, &[Src::of(Base::StackPointer), src], copy.line),
        _ => Inst { op: Op::Mov, ..copy },
    }
}
