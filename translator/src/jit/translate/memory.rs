//! Loads, stores and atomics, with their guest addresses spelt out.

use super::instruction::{Step, Translator};
use crate::analyze::{Demand, Var};
use crate::ir::{self, AtomicOp, Func, Value, Width};
use crate::jit::frame::EXTENT_MARGIN;
use crate::jit::mir::{Access, Area, Atomic, Combine, Id, Op, Refusal, Spot, Store};
use smallvec::SmallVec;
use std::array::from_fn;

/// Stores wait in the host's stack until the end of their region.
const STORE_LIMIT: usize = 24;

impl Translator<'_, '_, '_> {
    pub fn load(&mut self, access: ir::Access, step: &Step) -> Id {
        let parts: SmallVec<[Id; 4]> =
            self.parts(access, step).into_iter().map(|part| self.b.add(Op::Load(part))).collect();
        self.b.pack_all(&parts)
    }

    pub fn store(
        &mut self,
        access: ir::Access,
        words: [Id; 4],
        atomic: Option<Atomic>,
        step: &Step,
    ) -> Result<Id, Refusal> {
        if matches!(Area::of(access.space), Area::Constant(_)) {
            return Err(Refusal::Interpret);
        }
        if self.stores >= STORE_LIMIT {
            return Err(Refusal::Cut);
        }
        for (at, access) in self.parts(access, step).into_iter().enumerate() {
            let count = Store { access, values: words, atomic }.words().len();
            let values = from_fn(|word| words[at + if word < count { word } else { 0 }]);
            self.b.folded(Op::Store(Store { access, values, atomic }));
            self.stores += 1;
        }
        Ok(step.holds)
    }

    pub fn atomic(&mut self, access: ir::Access, op: AtomicOp, operand: Value, step: &Step) -> Result<Id, Refusal> {
        if access.width != Width::Word || !matches!(Area::of(access.space), Area::Global | Area::Shared) {
            return Err(Refusal::Interpret);
        }
        let result = result_register(step)?;
        // Its results come only as the region ends, and go to the row of every active lane.
        if result.is_some() && !self.b.region.is_all(step.lanes) {
            return Err(Refusal::Cut);
        }
        let mut words = [step.get(operand); 4];
        let combine = match op {
            AtomicOp::Add => Combine::With(Func::Add),
            AtomicOp::And => Combine::With(Func::And),
            AtomicOp::Or => Combine::With(Func::Or),
            AtomicOp::Xor => Combine::With(Func::Xor),
            AtomicOp::Min(sign) => Combine::With(Func::Min(sign)),
            AtomicOp::Max(sign) => Combine::With(Func::Max(sign)),
            AtomicOp::FloatAdd { flush } => Combine::FloatAdd { flush },
            AtomicOp::Increment => Combine::Increment,
            AtomicOp::Decrement => Combine::Decrement,
            AtomicOp::Exchange => Combine::Exchange,
            AtomicOp::CompareExchange(new) => {
                words[1] = step.get(new);
                Combine::CompareExchange
            }
        };
        self.store(access, words, Some(Atomic { combine, result }), step)?;
        self.is_closed = result.is_some();
        Ok(words[0])
    }

    /// An access whole or, in local memory, a word at a time.
    fn parts(&mut self, access: ir::Access, step: &Step) -> SmallVec<[Access; 4]> {
        let (area, base) = (Area::of(access.space), step.get(access.base));
        let (low, high) = (self.b.part(base, 0), self.high_word(area, base, access.offset));
        let (count, width) = match access.width {
            Width::Double | Width::Quad if area == Area::Local => (access.width.words(), Width::Word),
            width => (1, width),
        };
        let part = |word: u8| {
            let low = self.b.with(Func::Add, low, (access.offset as u32).wrapping_add(4 * u32::from(word)));
            let alignment = if word == 0 { access.width } else { width }.bytes() as u8;
            Access { spot: Spot::Guest { area, low, high, alignment }, width, lanes: step.lanes }
        };
        (0..count).map(part).collect()
    }

    /// An address's high word once an offset is added.
    fn high_word(&mut self, area: Area, base: Id, offset: i32) -> Id {
        let b = &mut self.b;
        if area != Area::Global || b[base].words == 1 {
            return b.word(0);
        }
        let (low, high) = (b.part(base, 0), b.part(base, 1));
        if offset.unsigned_abs() < EXTENT_MARGIN {
            return high;
        }
        let ([addend, one, zero], none) = ([offset as u32, 1, 0].map(|bits| b.word(bits)), b.lanes(0));
        let carries = b.integer(Func::Carry, [low, addend, none]);
        let carry = b.select(carries, one, zero);
        let sum = b.binary(Func::Add, high, carry);
        b.with(Func::Add, sum, (offset >> 31) as u32)
    }
}

/// The register that takes the current op's result, if anything reads that. Only a plain move will do.
fn result_register(step: &Step) -> Result<Option<Var>, Refusal> {
    let wanted =
        || step.inst.ops.iter().zip(step.demands).filter(|(_, demand)| **demand != Demand::Nothing).map(|it| it.0);
    if !wanted().any(|op| op.operands().contains(&step.current())) {
        return Ok(None);
    }
    let is_other = |op: &&ir::Op| matches!(op, ir::Op::SetReg(..)) || op.operands().contains(&step.current());
    match wanted().filter(is_other).collect::<Vec<_>>()[..] {
        [&ir::Op::SetReg(reg, _)] => Ok(Some(reg.into())),
        _ => Err(Refusal::Interpret),
    }
}
