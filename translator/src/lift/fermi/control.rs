//! Branches, the reconvergence stack and barriers.

use super::Lifter;
use super::flags::ALWAYS;
use super::operand::{PT, RZ};
use crate::ir::{self, Barrier, BarrierReduction, Flow, Func, Guard, HostCall, Join, Trap, Value, Width};
use crate::lift::Lifted;
use warplift_decoder::Generation;
use warplift_decoder::specs::fermi::{Op, field::*};

impl Lifter<'_> {
    /// Lifts an instruction of the control class, or gives `None` for any other.
    pub(super) fn control(&mut self, op: Op) -> Option<Lifted> {
        match op {
            Op::Bra | Op::Brx | Op::Jmp | Op::Jmx => return Some(self.jump(op)),
            Op::Cal | Op::Jcal => return Some(self.call(op)),
            Op::Ssy => return Some(self.open(Join::Sync)),
            Op::Pbk => return Some(self.open(Join::Break)),
            Op::Pcnt => return Some(self.open(Join::Continue)),
            Op::Pret => return Some(self.open(Join::Return)),
            Op::Plongjmp => return Some(self.open(Join::LongJump)),
            Op::Brk => self.leave(Flow::Park(Join::Break)),
            Op::Cont => self.leave(Flow::Park(Join::Continue)),
            Op::Ret => self.leave(Flow::Park(Join::Return)),
            Op::Longjmp => self.leave(Flow::Park(Join::LongJump)),
            Op::Exit => self.leave(Flow::Exit),
            Op::Sam | Op::Ram => self.steps.emit(Guard::ALWAYS, Flow::Quads(op == Op::Sam)),
            Op::Bpt => self.breakpoint(),
            _ => return None,
        }
        Some(Ok(()))
    }

    /// Narrows the guard by the instruction's test of the condition code.
    fn test_condition(&mut self) {
        if self.get(CONDITION) != ALWAYS {
            let (guarded, passes) = (self.predicate(GUARD, GUARD_NOT), self.condition(self.get(CONDITION)));
            let both = self.binary(Func::BoolAnd, guarded, passes);
            self.guard_with(both);
        }
    }

    fn leave(&mut self, flow: Flow) {
        self.test_condition();
        self.step(flow);
    }

    fn jump(&mut self, op: Op) -> Lifted {
        self.test_condition();
        let flow = match (self.instruction.target(), self.has(UNIFORM)) {
            (Some(target), false) => Flow::Branch(target),
            (Some(target), true) => Flow::BranchIfAll(target),
            (None, false) => Flow::Indirect(self.computed_target(op)),
            (None, true) => return Err("a uniform branch to a target in a constant bank isn't supported"),
        };
        self.step(flow);
        Ok(())
    }

    fn computed_target(&mut self, op: Op) -> Value {
        let register = if matches!(op, Op::Brx | Op::Jmx) { self.get(SRC_A) } else { RZ };
        let relative = matches!(op, Op::Bra | Op::Brx | Op::Cal);
        let origin = if relative { self.instruction.next_address() } else { 0 };
        if self.has(TARGET_IS_CONSTANT) {
            let access = self.constant_access(register, Width::Word);
            let stored = self.push(ir::Op::Load(access));
            return self.with(Func::Add, stored, origin);
        }
        let offset = self.instruction.get_signed(if relative { DISTANCE } else { DESTINATION });
        let base = self.register(register);
        self.with(Func::Add, base, origin.wrapping_add_signed(offset))
    }

    fn call(&mut self, op: Op) -> Lifted {
        self.guard = Guard::ALWAYS;
        let address = self.instruction.address();
        let flow = match (self.source.calls.iter().find(|(at, _)| *at == address), self.instruction.target()) {
            (Some((_, name)), _) => Flow::Host(host_call(name)?),
            (None, Some(target)) => Flow::Call(target),
            (None, None) => {
                self.step(Flow::Push(Join::Return, self.instruction.next_address()));
                Flow::Indirect(self.computed_target(op))
            }
        };
        self.step(flow);
        Ok(())
    }

    fn open(&mut self, join: Join) -> Lifted {
        let target =
            self.instruction.target().ok_or("a join point whose address is in a constant bank isn't supported")?;
        self.steps.emit(Guard::ALWAYS, Flow::Push(join, target));
        Ok(())
    }

    /// A drain only waits for the pipeline. The others enter the trap handler, which ends the launch.
    fn breakpoint(&mut self) {
        let flow = if self.has(BREAKPOINT) { Flow::Trap(Trap::Requested) } else { Flow::Next };
        self.steps.emit(Guard::ALWAYS, flow);
    }

    pub(super) fn barrier(&mut self) {
        const ARRIVE: u32 = 4;
        let id = if self.has(BARRIER_ID_IS_IMMEDIATE) { self.field_word(BARRIER_ID) } else { self.a() };
        let id = self.with(Func::And, id, BARRIER_ID.max() as u32);
        let threads = if self.has(BARRIER_THREADS_IS_IMMEDIATE) {
            self.field_word(BARRIER_THREADS)
        } else {
            self.register(self.get(SRC_B))
        };
        let waits = self.get(BARRIER_MODE) != ARRIVE;
        let is_plain = self.source.generation == Generation::Kepler && PLAIN_BARRIER.matches(self.instruction.word());
        let tallies =
            waits && !is_plain && (self.get(DST) != RZ || self.has(BARRIER_MODE) && self.get(BARRIER_PRED) != PT);
        let vote = tallies.then(|| self.predicate_c());
        self.step(Flow::Barrier(Barrier { id, threads, waits, vote }));
        if tallies {
            self.read_tally();
            self.step(Flow::Next);
        }
    }

    fn read_tally(&mut self) {
        let [ayes, noes] =
            [BarrierReduction::True, BarrierReduction::False].map(|count| self.push(ir::Op::BarrierTally(count)));
        let outcome = match self.get(BARRIER_MODE) {
            0 => return self.write(ayes),
            1 => self.is_zero(noes),
            _ => {
                let none = self.is_zero(ayes);
                self.unary(Func::BoolNot, none)
            }
        };
        let word = self.bits_if(outcome, u32::MAX);
        self.write(word);
        self.write_predicate(BARRIER_PRED, outcome);
    }
}

fn host_call(name: &str) -> Lifted<HostCall> {
    match name {
        "vprintf" => Ok(HostCall::Printf),
        "malloc" => Ok(HostCall::Malloc),
        "free" => Ok(HostCall::Free),
        "__assertfail" => Ok(HostCall::AssertFail),
        _ => Err("it calls a function that neither the module nor the driver defines"),
    }
}
