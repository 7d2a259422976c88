//! The observer that counts, and the sums that it adds to.

use super::memory::Request;
use super::{Counts, InstructionKind, InstructionStatistics, KernelStatistics, MemoryAccess, Occupancy};
use crate::Kernel;
use crate::observe::{Executed, Observer};
use crate::state::{Context, Prepared};
use std::sync::{Arc, Mutex, PoisonError};
use warplift_decoder::specs::fermi;
use warplift_decoder::{Generation, decode_all};
use warplift_translator::ir::{Flow, Guard, Inst, LANES, Op, Pc, Space};

/// A device's counts so far.
#[derive(Default)]
pub(crate) struct Tallies(Vec<Tally>);

struct Tally {
    kernel: Kernel,
    prepared: Arc<Prepared>,
    launches: u64,
    occupancy: Vec<Occupancy>,
    /// For each step of the program.
    steps: Vec<Counts>,
}

impl Tallies {
    pub fn count_launch(&mut self, context: &Context) {
        let (shape, registers) = (context.shape, context.kernel.info().registers);
        let occupancy = Occupancy::new(context.profile, shape.threads(), registers, shape.shared_bytes);
        let tally = self.of(context);
        tally.launches += 1;
        if !tally.occupancy.contains(&occupancy) {
            tally.occupancy.push(occupancy);
        }
    }

    pub fn take(&mut self) -> Vec<KernelStatistics> {
        self.0.drain(..).map(Tally::into_statistics).collect()
    }

    fn of(&mut self, context: &Context) -> &mut Tally {
        let kernel = context.kernel;
        let is_it = |it: &Tally| it.kernel.index == kernel.index && Arc::ptr_eq(&it.kernel.module.0, &kernel.module.0);
        let position = self.0.iter().position(is_it).unwrap_or_else(|| {
            let steps = vec![Counts::default(); context.prepared.program.insts.len()];
            self.0.push(Tally {
                kernel: kernel.clone(),
                prepared: context.prepared.clone(),
                launches: 0,
                occupancy: Vec::new(),
                steps,
            });
            self.0.len() - 1
        });
        &mut self.0[position]
    }
}

impl Tally {
    fn into_statistics(self) -> KernelStatistics {
        let Tally { kernel, prepared, launches, occupancy, steps } = self;
        let (total, kinds, instructions) = Default::default();
        let mut all =
            KernelStatistics { kernel: prepared.name.clone(), launches, occupancy, total, kinds, instructions };
        let mut steps = prepared.program.insts.iter().zip(&steps).peekable();
        for decoded in decode_all(prepared.generation, &prepared.bytes) {
            let (address, mut counts) = (decoded.address, Counts::default());
            while let Some((_, step)) = steps.next_if(|(inst, _)| inst.address == address) {
                counts += step;
            }
            if let (Ok(instruction), 1..) = (&decoded.instruction, counts.warps) {
                *all.kinds.entry(InstructionKind::of(instruction.row().mnemonic)).or_default() += counts.warps;
            }
            all.total += &counts;
            let (text, source) = (prepared.text_at(address), kernel.info().line_at(address).map(ToString::to_string));
            all.instructions.push(InstructionStatistics { address, text, source, counts });
        }
        all
    }
}

pub(crate) struct Counter<'a> {
    context: &'a Context<'a>,
    tallies: &'a Mutex<Tallies>,
    steps: Vec<Counts>,
    /// For each step that has accessed memory, [`is_uncached`].
    uncached: Vec<Option<bool>>,
}

impl<'a> Counter<'a> {
    pub fn new(context: &'a Context<'a>, tallies: &'a Mutex<Tallies>) -> Counter<'a> {
        let count = context.prepared.program.insts.len();
        Counter { context, tallies, steps: vec![Counts::default(); count], uncached: vec![None; count] }
    }
}

impl Observer for Counter<'_> {
    fn executed(&mut self, executed: &Executed) {
        let (inst, active, counts) = (executed.inst, executed.warp.mask, &mut self.steps[executed.pc as usize]);
        if inst.first {
            counts.warps += 1;
            counts.threads += u64::from(active.count_ones());
        }
        if is_branch(inst) {
            counts.branches += 1;
            counts.divergent_branches += u64::from(diverges(executed));
        } else if executed.lanes != active && holds_the_predicate(&self.context.prepared.program.insts, executed.pc) {
            counts.predicated_off += u64::from((active & !executed.lanes).count_ones());
        }
        for (index, op) in inst.ops.iter().enumerate().filter(|_| executed.lanes != 0) {
            // A constant at a fixed address is an operand like any other.
            if op.access().is_some() && !executed.is_uniform(index) {
                let (sm, known) = (self.context.profile.sm, &mut self.uncached[executed.pc as usize]);
                let uncached = *known.get_or_insert_with(|| is_uncached(self.context.prepared, inst.address));
                each_request(executed, op, |request| {
                    let cost = if uncached { request.uncached_cost(sm) } else { request.cost(sm) };
                    *counts.memory.entry(request.access).or_default() += cost;
                });
            }
        }
    }
}

impl Drop for Counter<'_> {
    fn drop(&mut self) {
        let mut tallies = self.tallies.lock().unwrap_or_else(PoisonError::into_inner);
        tallies.of(self.context).steps.iter_mut().zip(&self.steps).for_each(|(sum, counts)| *sum += counts);
    }
}

/// Whether global loads by the instruction at an address pass the first cache by: on Fermi those with `.CG` or `.CV`,
/// and on Kepler all.
fn is_uncached(prepared: &Prepared, address: u32) -> bool {
    let decoded = decode_all(prepared.generation, &prepared.bytes[address as usize..]).next();
    decoded.and_then(|it| it.instruction.ok()).is_some_and(|instruction| {
        let is_hinted = instruction.row().mnemonic == "LD" && matches!(instruction.get(fermi::field::CACHE), 1 | 3);
        is_hinted || prepared.generation == Generation::Kepler
    })
}

/// Whether a step is the first of its machine instruction to have a guard.
fn holds_the_predicate(insts: &[Inst], pc: Pc) -> bool {
    let (before, inst) = (&insts[..pc as usize], &insts[pc as usize]);
    before.iter().rev().take_while(|it| it.address == inst.address).all(|it| it.guard == Guard::ALWAYS)
}

fn is_branch(inst: &Inst) -> bool {
    match inst.flow {
        Flow::Indirect(_) => true,
        Flow::Branch(_) | Flow::BranchIfAll(_) | Flow::Park(_) | Flow::Exit => {
            ![Guard::ALWAYS, Guard::NEVER].contains(&inst.guard)
        }
        _ => false,
    }
}

fn diverges(executed: &Executed) -> bool {
    match executed.inst.flow {
        Flow::BranchIfAll(_) => false,
        _ if executed.lanes == 0 => false,
        Flow::Indirect(target) if executed.lanes == executed.warp.mask => {
            let targets = &executed.word(target, 0).0;
            let first = targets[executed.lanes.trailing_zeros() as usize];
            (0..LANES).any(|lane| executed.lanes >> lane & 1 != 0 && targets[lane] != first)
        }
        _ => executed.lanes != executed.warp.mask,
    }
}

pub(crate) fn each_request(executed: &Executed, op: &Op, mut visit: impl FnMut(Request)) {
    use MemoryAccess::*;
    let Some(access) = op.access() else { return };
    for (space, lanes, addresses) in executed.by_space(access) {
        let kind = match (space, op) {
            (Space::Constant(_), _) => ConstantLoad,
            (Space::Local, Op::Load(_)) => LocalLoad,
            (Space::Local, _) => LocalStore,
            (Space::Shared, Op::Load(_)) => SharedLoad,
            (Space::Shared, Op::Store(..)) => SharedStore,
            (Space::Shared, _) => SharedAtomic,
            (_, Op::Load(_)) => GlobalLoad,
            (_, Op::Store(..)) => GlobalStore,
            _ => GlobalAtomic,
        };
        visit(Request { access: kind, lanes, addresses, bytes: access.width.bytes().into() });
    }
}
