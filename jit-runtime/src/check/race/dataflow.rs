//! Follows a few bits of knowledge through registers, predicates and stack slots, along one path of code.

use warplift_translator::ir::{Access, Inst, Op, Pred, Reg, Space};

/// Bits whose meaning is the caller's.
pub(super) type Facts = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Reg(Reg),
    Pred(Pred),
    /// Local memory at this offset from a register. Unoptimised code keeps every variable there.
    Slot(i32),
}

impl Holder {
    fn read_by(op: &Op) -> Option<Holder> {
        match *op {
            Op::Reg(reg) => Some(Holder::Reg(reg)),
            Op::Pred(pred) => Some(Holder::Pred(pred)),
            Op::Load(Access { space: Space::Local, offset, .. }) => Some(Holder::Slot(offset)),
            _ => None,
        }
    }

    fn written_by(op: &Op) -> Option<Holder> {
        match *op {
            Op::SetReg(reg, _) => Some(Holder::Reg(reg)),
            Op::SetPred(pred, _) => Some(Holder::Pred(pred)),
            Op::Store(Access { space: Space::Local, offset, .. }, _) => Some(Holder::Slot(offset)),
            _ => None,
        }
    }
}

/// What is known at one point of a path. A guarded write counts as if every lane made it.
#[derive(Clone, Default)]
pub(super) struct Trace(Vec<(Holder, Facts)>);

impl Trace {
    /// The same facts of everything that some instructions write.
    pub fn of_written(insts: &[Inst], facts: Facts) -> Trace {
        let mut trace = Trace::default();
        insts.iter().flat_map(|inst| &inst.ops).filter_map(Holder::written_by).for_each(|it| trace.set(it, facts));
        trace
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn get(&self, holder: Holder) -> Facts {
        self.0.iter().find(|(it, _)| *it == holder).map_or(0, |(_, facts)| *facts)
    }

    fn set(&mut self, holder: Holder, facts: Facts) {
        self.0.retain(|(it, _)| *it != holder);
        self.0.extend((facts != 0).then_some((holder, facts)));
    }

    /// The facts of the predicates that guard an instruction.
    pub fn guard(&self, inst: &Inst) -> Facts {
        self.each_guard(inst).fold(0, |all, facts| all | facts)
    }

    pub fn each_guard(&self, inst: &Inst) -> impl Iterator<Item = Facts> {
        inst.guard.inputs().map(|pred| self.get(Holder::Pred(pred)))
    }

    /// Goes past an instruction. `rule` gives each op's facts from its index, the op, and its operands' facts.
    pub fn step(&mut self, inst: &Inst, mut rule: impl FnMut(usize, &Op, &[Facts]) -> Facts) {
        let (mut values, mut operands) = (Vec::with_capacity(inst.ops.len()), Vec::new());
        for (index, op) in inst.ops.iter().enumerate() {
            operands.clear();
            operands.extend(op.operands().iter().map(|value| -> Facts { values[usize::from(value.0)] }));
            let facts = rule(index, op, &operands) | Holder::read_by(op).map_or(0, |holder| self.get(holder));
            values.push(facts);
            if let Some(holder) = Holder::written_by(op) {
                self.set(holder, facts);
            }
        }
    }
}
