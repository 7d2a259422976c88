//! Turns the loop that compilers emit for a shared-memory atomic back into one atomic operation.
//!
//! The loop takes a word's lock, works out its new value, stores and unlocks; lanes that lost the lock go round
//! again. The lowest lane always wins, so doing the lanes in order gives the same result. The loop stays, with every
//! lane told that it won.

use super::Var;
use crate::ir::{
    Access, AtomicOp, Builder, FloatMode, Flow, Func, Guard, Inst, Join, Op, Program, Relation, Rounding, Space, Value,
    Width,
};

/// The most instructions in such a loop.
const REACH: usize = 24;

pub(super) fn fuse_lock_loops(program: &mut Program) {
    let takes_lock = |inst: &Inst| inst.ops.iter().any(|op| matches!(op, Op::LoadLock(_)));
    let locks = (0..program.insts.len()).filter(|&pc| takes_lock(&program.insts[pc]));
    // A lock that is held in any other way must still keep these loops waiting.
    let Some(loops) = locks.map(|pc| LockLoop::at(&program.insts, pc)).collect::<Option<Vec<_>>>() else { return };
    for found in loops {
        if let Some(ops) = found.as_atomic(&program.insts[found.lock]) {
            program.insts[found.lock].ops = ops;
            program.insts[found.unlock].ops.retain(|op| !matches!(op, Op::StoreUnlock(..)));
        }
    }
}

/// Whether any jump leads between `first` and the lock, but for the loop's own way round.
fn is_entered(insts: &[Inst], first: usize, lock: usize) -> bool {
    let targets = insts.iter().filter_map(|inst| match inst.flow {
        Flow::Branch(target) | Flow::BranchIfAll(target) | Flow::Push(_, target) | Flow::Call(target) => Some(target),
        _ => None,
    });
    let mut entries = targets.map(|target| target as usize).filter(|target| (first..=lock).contains(target));
    entries.nth(1).is_some()
}

struct LockLoop {
    lock: usize,
    unlock: usize,
    /// What a winner works out, from the registers as they were before the loop.
    ops: Vec<Op>,
    old: Value,
    new: Value,
}

impl LockLoop {
    fn at(insts: &[Inst], lock: usize) -> Option<LockLoop> {
        let mut loser = Lane::new(false);
        loser.recall_predicates(insts, lock);
        (loser.follow(insts, lock)? == lock).then_some(())?;
        let mut winner = Lane::new(true);
        let unlock = winner.follow(insts, lock)?;
        let ((taken, old), (freed, new)) = (winner.taken?, winner.freed?);
        let plain = insts[lock].guard == Guard::ALWAYS && matches!(insts[unlock].ops.last(), Some(Op::StoreUnlock(..)));
        (plain && taken == freed).then(|| LockLoop { lock, unlock, ops: winner.b.finish(), old, new })
    }

    /// The ops of the instruction that takes the lock, doing the whole update instead.
    fn as_atomic(&self, lock: &Inst) -> Option<Vec<Op>> {
        let mut b = Builder::default();
        let (op, operand) = self.update(&mut b)?;
        let mut values = Vec::new();
        for mut each in lock.ops.iter().cloned() {
            let of_lock =
                matches!(each, Op::Word(whole, _) if matches!(lock.ops[usize::from(whole.0)], Op::LoadLock(_)));
            each.map_operands(|value| values[usize::from(value.0)]);
            values.push(match each {
                Op::LoadLock(access) if access.width != Width::Word => return None,
                Op::LoadLock(access) => b.push(Op::Atomic(access, op, operand)),
                Op::Word(old, 0) if of_lock => old,
                Op::Word(..) if of_lock => b.word(1),
                Op::Pure(func, [x, y, z]) => b.ternary(func, x, y, z),
                _ => b.push(each),
            });
        }
        Some(b.finish())
    }

    fn update(&self, b: &mut Builder) -> Option<(AtomicOp, Value)> {
        if let Some(operand) = self.copy(self.new, b) {
            return Some((AtomicOp::Exchange, operand));
        }
        let Op::Pure(func, operands) = self.ops[usize::from(self.new.0)] else { return None };
        let op = match func {
            Func::Add => AtomicOp::Add,
            Func::And => AtomicOp::And,
            Func::Or => AtomicOp::Or,
            Func::Xor => AtomicOp::Xor,
            Func::Min(sign) => AtomicOp::Min(sign),
            Func::Max(sign) => AtomicOp::Max(sign),
            Func::FAdd(FloatMode { rounding: Rounding::Nearest, flush }) => AtomicOp::FloatAdd { flush },
            Func::Select if operands[2] == self.old => {
                let Op::Pure(Func::Compare(Relation::EQ, _), compared) = self.ops[usize::from(operands[0].0)] else {
                    return None;
                };
                return Some((AtomicOp::CompareExchange(self.copy(operands[1], b)?), self.other(compared, b)?));
            }
            _ => return None,
        };
        Some((op, self.other(operands, b)?))
    }

    /// Of two operands, the one that isn't the old value.
    fn other(&self, [x, y, _]: [Value; 3], b: &mut Builder) -> Option<Value> {
        self.copy([(x, y), (y, x)].into_iter().find(|&(old, _)| old == self.old)?.1, b)
    }

    /// Builds a value again, unless it depends on the old one.
    fn copy(&self, value: Value, b: &mut Builder) -> Option<Value> {
        let mut values: Vec<Option<Value>> = Vec::new();
        for mut op in self.ops[..=usize::from(value.0)].iter().cloned() {
            let known =
                !matches!(op, Op::LoadLock(_)) && op.operands().iter().all(|at| values[usize::from(at.0)].is_some());
            op.map_operands(|operand| values[usize::from(operand.0)].unwrap_or(operand));
            values.push(known.then(|| b.push(op)));
        }
        values.pop()?
    }
}

/// One lane's way through the loop, with its values as formulas.
struct Lane {
    won: bool,
    b: Builder,
    written: Vec<(Var, Value)>,
    /// The word whose lock it took, and the value that it read; then the one that it freed, and the value written.
    taken: Option<(Access, Value)>,
    freed: Option<(Access, Value)>,
}

impl Lane {
    fn new(won: bool) -> Lane {
        Lane { won, b: Builder::default(), written: Vec::new(), taken: None, freed: None }
    }

    /// Notes the predicates that are set to constants just before the loop. Kepler's goes round until its store has
    /// set one that was cleared there.
    fn recall_predicates(&mut self, insts: &[Inst], lock: usize) {
        let is_straight = |inst: &&Inst| matches!(inst.flow, Flow::Next | Flow::Push(..));
        let mut seen = Vec::new();
        for (inst, pc) in insts[..lock].iter().rev().take(REACH).take_while(is_straight).zip((0..lock).rev()) {
            for op in &inst.ops {
                let Op::SetPred(pred, value) = *op else { continue };
                if let (Op::Bool(known), Guard::ALWAYS) = (&inst.ops[usize::from(value.0)], inst.guard)
                    && !seen.contains(&pred)
                    && !is_entered(insts, pc + 1, lock)
                {
                    self.written.push((pred.into(), self.b.bool(*known)));
                }
                seen.push(pred);
            }
        }
    }

    /// Goes on from the lock until the lane unlocks, or is back at the lock having done nothing else.
    fn follow(&mut self, insts: &[Inst], lock: usize) -> Option<usize> {
        let (mut pc, mut parked_at) = (lock, None);
        for _ in 0..REACH {
            let inst = insts.get(pc)?;
            let executes = self.guard(inst.guard)?;
            pc = match (inst.flow, self.b.constant(executes)) {
                (_, Some(0)) => pc + 1,
                (Flow::Next, _) if self.won || pc == lock || inst.ops.is_empty() => {
                    self.execute(inst, executes)?;
                    if self.freed.is_some() {
                        return Some(pc);
                    }
                    pc + 1
                }
                (Flow::Branch(target), Some(_)) => target as usize,
                (Flow::Push(Join::Continue, target), _) => {
                    parked_at = Some(target as usize);
                    pc + 1
                }
                (Flow::Park(Join::Continue), Some(_)) => parked_at?,
                _ => return None,
            };
            if pc == lock {
                return Some(pc);
            }
        }
        None
    }

    fn guard(&mut self, mut guard: Guard) -> Option<Value> {
        for pred in guard.inputs() {
            let value = self.read(Op::Pred(pred));
            guard = self.b.constant(value).map_or(guard, |known| guard.given(pred.0 - guard.first.0, known != 0));
        }
        match guard.inputs().collect::<Vec<_>>()[..] {
            [] => Some(self.b.bool(guard.table != 0)),
            [pred] => {
                let (value, when_set) = (self.read(Op::Pred(pred)), guard.given(pred.0 - guard.first.0, true));
                Some(if when_set.table == 0 { self.b.unary(Func::BoolNot, value) } else { value })
            }
            _ => None,
        }
    }

    fn read(&mut self, op: Op) -> Value {
        let known = self.written.iter().rfind(|(var, _)| Some(*var) == Var::read_by(&op));
        known.map_or_else(|| self.b.push(op), |&(_, value)| value)
    }

    fn execute(&mut self, inst: &Inst, executes: Value) -> Option<()> {
        let (mut values, certain) = (Vec::new(), self.b.constant(executes).is_some());
        for mut op in inst.ops.iter().cloned() {
            op.map_operands(|value| values[usize::from(value.0)]);
            let old = self.taken.map(|(_, old)| old);
            values.push(match op {
                Op::Reg(_) | Op::Pred(_) => self.read(op),
                Op::LoadLock(access) if old.is_none() => self.taken.insert((access, self.b.push(op))).1,
                Op::StoreUnlock(access, [new, ..]) if certain => self.freed.insert((access, new)).1,
                Op::Word(whole, index) if Some(whole) == old => match self.taken?.0.width.words() {
                    words if index == words => self.b.word(self.won.into()),
                    _ if index == 0 => whole,
                    _ => self.b.push(op),
                },
                Op::Pure(func, [a, b, c]) => self.b.ternary(func, a, b, c),
                Op::SetReg(reg, new) => {
                    let before = self.read(Op::Reg(reg));
                    let value = self.b.select(executes, new, before);
                    self.written.push((reg.into(), value));
                    value
                }
                Op::SetPred(pred, value) if certain => {
                    self.written.push((pred.into(), value));
                    value
                }
                Op::Load(Access { space: Space::Constant(_), base, .. }) if self.b.constant(base).is_some() => {
                    self.b.push(op)
                }
                Op::Const(_) | Op::Bool(_) | Op::Special(_) | Op::Pack(..) | Op::Word(..) => self.b.push(op),
                _ => return None,
            });
        }
        Some(())
    }
}
