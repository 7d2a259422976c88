//! One lane's atomic update of a word.

use super::clif::{Clif, MEMORY};
use crate::ir::{Func, Sign};
use crate::jit::mir::{Area, Atomic, Combine};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Value};

impl Clif<'_> {
    /// Gives the old word, unless nothing reads it.
    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        area: Area,
        operands: &[Value],
        (base, offset): (Value, i32),
    ) -> Option<Value> {
        // A block is only ever on one host thread.
        if area == Area::Shared {
            let old = self.b.ins().load(I32, MEMORY, base, offset);
            let new = self.combined(atomic.combine, old, operands);
            self.b.ins().store(MEMORY, new, base, offset);
            return Some(old);
        }
        let address = self.add(base, offset.into());
        if let (Combine::With(func), None) = (atomic.combine, atomic.result) {
            self.b.ins().atomic_rmw(I32, MEMORY, read_modify_write(func), address, operands[0]);
            return None;
        }
        let first = self.load(I32, address, 0);
        let looped = self.open_loop(first, &[], false);
        let old = looped.values[0];
        let new = self.combined(atomic.combine, old, operands);
        let found = self.b.ins().atomic_cas(MEMORY, address, old, new);
        let changed = self.b.ins().icmp(IntCC::NotEqual, found, old);
        self.close_loop(looped, changed, found, &[]);
        Some(found)
    }

    fn combined(&mut self, combine: Combine, old: Value, operands: &[Value]) -> Value {
        let operand = operands[0];
        match combine {
            Combine::With(func) => self.plain(func, old, operand).expect("it is one instruction"),
            Combine::Exchange => operand,
            Combine::CompareExchange => {
                let equal = self.b.ins().icmp(IntCC::Equal, old, operand);
                self.b.ins().select(equal, operands[1], old)
            }
            Combine::Increment => {
                let (next, zero) = (self.add(old, 1), self.int(0));
                let wraps = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, old, operand);
                self.b.ins().select(wraps, zero, next)
            }
            // One less than zero is above any operand.
            Combine::Decrement => {
                let next = self.add(old, -1);
                self.b.ins().umin(next, operand)
            }
            Combine::FloatAdd { flush } => {
                let flushed = |this: &mut Self, words| if flush { this.flush(words) } else { words };
                let [a, b] = [old, operand].map(|word| {
                    let ints = self.ints();
                    let words = self.b.ins().splat(ints, word);
                    let words = flushed(self, words);
                    self.as_floats(words)
                });
                let sum = self.b.ins().fadd(a, b);
                let sum = self.canonical(sum);
                let sum = flushed(self, sum);
                self.b.ins().extractlane(sum, 0)
            }
        }
    }
}

fn read_modify_write(func: Func) -> AtomicRmwOp {
    match func {
        Func::And => AtomicRmwOp::And,
        Func::Or => AtomicRmwOp::Or,
        Func::Xor => AtomicRmwOp::Xor,
        Func::Min(Sign::Signed) => AtomicRmwOp::Smin,
        Func::Min(Sign::Unsigned) => AtomicRmwOp::Umin,
        Func::Max(Sign::Signed) => AtomicRmwOp::Smax,
        Func::Max(Sign::Unsigned) => AtomicRmwOp::Umax,
        _ => AtomicRmwOp::Add,
    }
}
