//! What Fermi's instructions mean, and Kepler's.

mod bits;
mod compare;
mod control;
mod convert;
mod data;
mod flags;
mod float;
mod integer;
mod memory;
mod operand;
mod quad;
mod shuffle;
mod simd;
mod surface;
mod texture;
mod video;
mod wide;

use super::{Lifted, Source, Steps};
use crate::ir::{Builder, Flow, Guard, Join, Pred, Space};
use float::Precision::{Double, Single};
use warplift_decoder::specs::fermi::{Op, field};
use warplift_decoder::specs::{Abi, Field, Opcode};
use warplift_decoder::{Instruction, parse};

/// Holds a guard that takes a step to work out. P0 to P6 are predicates 0 to 6, and the flags are 8 to 11.
const SCRATCH: Pred = Pred(12);

/// One instruction being lifted. It derefs to the builder of its current step.
struct Lifter<'a> {
    instruction: &'a Instruction,
    source: &'a Source<'a>,
    steps: &'a mut Steps,
    guard: Guard,
}

pub(super) fn lift(op: Op, instruction: &Instruction, source: &Source, steps: &mut Steps) -> Lifted {
    if op == Op::Sched {
        // It only times the instructions after it, and is not counted as one.
        return Ok(());
    }
    if op == Op::Short {
        let (op, long) = long_form(instruction).ok_or("this 32-bit form has no long equivalent")?;
        return lift(op, &long, source, steps);
    }
    let guard = operand::guard(instruction);
    let mut lifter = Lifter { instruction, source, steps, guard };
    if let Some(lifted) = lifter.control(op) {
        return lifted;
    }
    let joins = lifter.has(field::JOIN);
    if op == Op::Nop {
        lifter.step(if joins { Flow::Park(Join::Sync) } else { Flow::Next });
        return Ok(());
    }
    if joins && guard != Guard::ALWAYS {
        // The lanes that join are those that executed it, even if it overwrites their predicate.
        let holds = lifter.predicate(field::GUARD, field::GUARD_NOT);
        lifter.guard_with(holds);
    }
    if op == Op::Bar {
        lifter.barrier();
    } else {
        lifter.compute(op)?;
        lifter.step(Flow::Next);
    }
    if joins {
        lifter.step(Flow::Park(Join::Sync));
    }
    Ok(())
}

/// A 32-bit form is spelt as the instruction that it stands for, with a suffix.
fn long_form(short: &Instruction) -> Option<(Op, Instruction)> {
    let long = parse(short.generation(), &short.text(None).replacen("_32", "", 1), short.address(), &|_| None).ok()?;
    match long.row().opcode {
        Opcode::Fermi(op) => Some((op, long)),
        Opcode::Tesla(_) => None,
    }
}

impl Lifter<'_> {
    /// Builds the ops of an instruction that doesn't affect control flow.
    #[rustfmt::skip]
    fn compute(&mut self, op: Op) -> Lifted {
        use Op::*;
        match op {
            Fadd => self.fadd(),           Dadd => self.dadd(),
            Fmul => self.fmul(),           Dmul => self.dmul(),
            Ffma => self.ffma(),           Dfma => self.dfma(),
            Fmnmx => self.min_max(Single), Dmnmx => self.min_max(Double),
            Rro => self.rro(),             Mufu => self.mufu(),
            Fswz => self.fswz(),

            Iadd => self.iadd(),           Iscadd => self.iscadd(),
            Imul => self.imul(),           Imad => self.imad(),
            Isad => self.isad(),           Imnmx => self.imnmx(),
            Lop => self.lop(),             Popc => self.popc(),
            Shl => self.shl()?,            Shr => self.shr()?,
            Bfe => self.bfe(),             Bfi => self.bfi(),
            Flo => self.flo(),             Prmt => self.prmt(),

            Fset | Dset | Iset | Pset | Cset => self.set(op),
            Fsetp | Dsetp | Isetp | Psetp | Csetp | Vsetp => self.setp(op),
            Fcmp => self.fcmp(),           Icmp => self.icmp(),

            F2f => self.f2f(),             F2i => self.f2i(),
            I2f => self.i2f(),             I2i => self.i2i(),

            Mov => self.mov(),             Sel => self.sel(),
            P2r => self.p2r(),             R2p => self.r2p(),
            S2r => self.s2r()?,            Lepc => self.lepc(),
            Vote => self.vote(),           Shfl => self.shuffle(),

            Vadd | Vmnmx | Vabsdiff | Vset | Vshl | Vshr => self.video(op),
            Vmad => self.vmad(),
            VaddN => self.simd(Vadd),      VmnmxN => self.simd(Vmnmx),
            VshlN => self.simd(Vshl),      VshrN => self.simd(Vshr),
            VsetN => self.simd(Vset),      VabsdiffN => self.simd(Vabsdiff),

            Ld | Ldu => self.load(Space::Generic), St => self.store(Space::Generic),
            Lds => self.load(Space::Shared),       Sts => self.store(Space::Shared),
            Ldl => self.load(Space::Local),        Stl => self.store(Space::Local),
            Ldlk => self.lock(Space::Generic)?,    Stul => self.unlock(Space::Generic),
            Ldslk => self.lock(Space::Shared)?,    Stsul => self.unlock(Space::Shared),
            LdLdu => self.load_pair(Space::Generic),
            LdsLdu => self.load_pair(Space::Shared),
            Ldc => self.ldc(),             Membar => self.membar(),
            Atom => self.atom(),           Red => self.red(),
            Cctl => self.cctl()?,          Stscul => self.unlock_and_succeed(),

            Tex | Tld | Tld4 | Txd => self.texture(op)?,
            Txq => self.txq()?,            Suq => self.suq()?,
            Suld => self.suld(),           Sust => self.sust(),
            Sured => self.sured(),         Sulea => self.sulea(),

            Suclamp => self.suclamp(),     Imadsp => self.imadsp(),
            Subfm => self.subfm(),         Sueau => self.sueau(),
            Suldga => self.suldga()?,      Sustga => self.sustga()?,
            // Every fetch has finished by the next instruction.
            Texdepbar => {}

            VselN => return Err("what VSEL selects is unknown"),
            B2r => return Err("the layout of a barrier's state is unknown"),
            Nop | Bar | Bra | Brx | Jmp | Jmx | Cal | Jcal | Ssy | Pbk | Pcnt | Pret | Plongjmp | Brk | Cont | Ret
            | Longjmp | Exit | Bpt | Sam | Ram | Short | Sched => unreachable!("`lift` handles {op:?}"),
        }
        Ok(())
    }

    /// Ends a step, under the instruction's guard.
    fn step(&mut self, flow: Flow) {
        self.steps.emit(self.guard, flow);
    }

    /// Ends a step that works out a boolean, which then guards the following steps.
    fn guard_with(&mut self, holds: crate::ir::Value) {
        self.set_pred(SCRATCH, holds);
        self.steps.emit(Guard::ALWAYS, Flow::Next);
        self.guard = Guard::when(SCRATCH, true);
    }

    fn abi(&self) -> &'static Abi {
        self.source.generation.abi()
    }

    fn get(&self, field: Field) -> u32 {
        self.instruction.get(field)
    }

    fn has(&self, field: Field) -> bool {
        self.instruction.has(field)
    }
}

impl std::ops::Deref for Lifter<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        self.steps
    }
}

impl std::ops::DerefMut for Lifter<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        self.steps
    }
}
