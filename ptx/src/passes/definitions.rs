//! Which instruction defines each value, for the passes that match patterns.

use crate::ir::{Inst, Op, Src};
use std::rc::Rc;

#[derive(Default)]
pub struct Definitions {
    insts: Vec<Option<Rc<Inst>>>,
}

impl Definitions {
    pub fn record(&mut self, inst: &Inst) {
        let shared = Rc::new(inst.clone());
        for dst in &inst.dsts {
            self.insts.resize(self.insts.len().max(dst.index() + 1), None);
            self.insts[dst.index()] = Some(shared.clone());
        }
    }

    pub fn forget(&mut self, inst: &Inst) {
        inst.dsts.iter().for_each(|dst| self.insts[dst.index()] = None);
    }

    /// What defines an operand's value, whatever the operand's modifiers.
    pub fn get(&self, src: Src) -> Option<Rc<Inst>> {
        self.insts.get(src.value()?.index())?.clone()
    }

    /// The same, if it is a given operation.
    pub fn of(&self, src: Src, op: Op) -> Option<Rc<Inst>> {
        self.get(src).filter(|inst| inst.op == op)
    }

    /// The first operand of what defines a value, if that has given modifiers and its second operand is a number.
    pub fn with_number(&self, src: Src, op: Op, bits: u64) -> Option<(Src, u32)> {
        let inst = self.of(src, op).filter(|inst| inst.bits == bits && !inst.srcs[0].neg)?;
        Some((inst.srcs[0], inst.srcs[1].bits()?))
    }
}
