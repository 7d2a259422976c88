//! What each access is for, as far as the code around it shows. Machine code marks neither `volatile` nor flags.

use super::dataflow::{Facts, Trace};
use super::order::Signalling;
use super::sources::{self, Sources};
use std::ops::RangeInclusive;
use warplift_translator::ir::{AtomicOp, Flow, Func, Guard, Inst, Join, Op, Pc, Program, Relation, Space};

/// How far a loaded value is followed, and the longest loop that can be a wait.
const REACH: usize = 128;
/// How close two accesses are that belong to one idiom.
const NEARBY: usize = 48;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Role {
    /// What it reads decides a guard or a choice.
    pub is_tested: bool,
    /// What it reads is compared for equality.
    pub is_matched: bool,
    /// What it reads is stored, or is part of an address.
    pub is_used: bool,
    /// It reads the same address again and again, until the value changes.
    pub polls: bool,
    /// It is an atomic sum, whose value means nothing until all have added to it.
    pub accumulates: bool,
    /// An atomic update can come after it, in global memory and in shared memory.
    pub precedes_atomic: [bool; 2],
    /// It is a store, and a load that could be looking for what it stored is near.
    pub may_be_read_back: bool,
}

/// A kernel's roles.
pub(crate) struct Roles {
    roles: Vec<Role>,
    sources: Vec<Sources>,
    pub(super) signalling: Signalling,
    /// The narrowest store that can go to global memory, and to shared memory, as a power of two up to a word.
    pub(super) narrowest: [Option<u32>; 2],
}

impl Roles {
    pub fn new(program: &Program) -> Roles {
        let insts = &program.insts;
        let loops = loops(insts);
        let mut roles: Vec<Role> = (0..insts.len()).map(|pc| own_role(insts, &loops, pc)).collect();
        (0..insts.len()).for_each(|pc| add_neighbours(insts, &mut roles, pc));
        for is_shared in [false, true] {
            let reach = atomics_reach(insts, &loops, is_shared);
            roles[..reach].iter_mut().for_each(|role| role.precedes_atomic[usize::from(is_shared)] = true);
        }
        let signals = |(inst, role): (&Inst, &Role)| role.polls || role.is_tested && inst.ops.iter().any(is_atomic);
        let signalling = match insts.iter().any(|inst| inst.ops.contains(&Op::Fence)) {
            true => Signalling::BetweenBlocks,
            false if insts.iter().zip(&roles).any(signals) => Signalling::WithinBlocks,
            false => Signalling::None,
        };
        let narrowest = [Space::Global, Space::Shared].map(|space| {
            let writes = insts.iter().flat_map(|inst| &inst.ops).filter(|op| !matches!(op, Op::Load(_)));
            let reaching = writes.filter_map(Op::access).filter(|it| [space, Space::Generic].contains(&it.space));
            reaching.map(|access| access.width.bytes().min(4).ilog2()).min()
        });
        Roles { roles, sources: sources::find(insts), signalling, narrowest }
    }

    /// Whether the check needs a launch's blocks on one host thread.
    pub fn needs_one_thread(&self) -> bool {
        self.signalling == Signalling::BetweenBlocks
    }

    #[inline(always)]
    pub(super) fn of(&self, pc: Pc) -> Role {
        self.roles[pc as usize]
    }

    #[inline(always)]
    pub(super) fn sources(&self, pc: Pc) -> &Sources {
        &self.sources[pc as usize]
    }
}

fn is_atomic(op: &Op) -> bool {
    matches!(op, Op::Atomic(..) | Op::StoreUnlock(..))
}

/// The index of the op that reads memory which other threads can write.
fn reading_op(inst: &Inst) -> Option<usize> {
    let reads = |op: &Op| matches!(op, Op::Load(_) | Op::LoadLock(_) | Op::Atomic(..)) && is_public(op);
    inst.ops.iter().position(reads)
}

fn is_public(op: &Op) -> bool {
    op.access().is_some_and(|access| matches!(access.space, Space::Global | Space::Generic | Space::Shared))
}

/// From the target of each backward branch to the branch.
fn loops(insts: &[Inst]) -> Vec<RangeInclusive<usize>> {
    let backward = |(pc, inst): (usize, &Inst)| match inst.flow {
        Flow::Branch(target) | Flow::BranchIfAll(target) if target as usize <= pc => Some(target as usize..=pc),
        _ => None,
    };
    insts.iter().enumerate().filter_map(backward).collect()
}

fn own_role(insts: &[Inst], loops: &[RangeInclusive<usize>], pc: usize) -> Role {
    let Some(index) = reading_op(&insts[pc]) else { return Role::default() };
    let near = loops[loops.partition_point(|body| *body.end() < pc)..].iter().take_while(|it| *it.end() < pc + REACH);
    let innermost = near.filter(|body| body.contains(&pc) && pc - body.start() < REACH).max_by_key(|it| *it.start());
    let accumulates = matches!(
        insts[pc].ops[index],
        Op::Atomic(_, AtomicOp::Add | AtomicOp::FloatAdd { .. } | AtomicOp::Increment | AtomicOp::Decrement, _)
    );
    Role { polls: innermost.is_some_and(|body| polls(insts, body, pc, index)), accumulates, ..uses(insts, pc, index) }
}

/// Follows the value of one op down every path, for a while.
fn uses(insts: &[Inst], start: usize, index: usize) -> Role {
    const LOADED: Facts = 1;
    const COMPARED: Facts = 2;
    const MATCHED: Facts = 4;
    let (mut role, mut seen, mut paths) = (Role::default(), Vec::new(), vec![(start, Trace::default())]);
    while let Some((pc, mut trace)) = paths.pop() {
        if seen.contains(&pc) || pc >= insts.len() {
            continue;
        }
        if seen.len() == REACH || role.is_used && seen.len() > NEARBY {
            return Role { is_used: true, ..role };
        }
        seen.push(pc);
        let mut decisive = trace.guard(&insts[pc]);
        trace.step(&insts[pc], |at, op, operands| {
            let all = operands.iter().fold(0, |all, facts| all | facts);
            match op {
                _ if (pc, at) == (start, index) => LOADED,
                Op::Pure(Func::Compare(relation, _) | Func::FCompare(relation) | Func::DCompare(relation), _) => {
                    let matches = [Relation::EQ, Relation::NE].contains(relation);
                    if all & LOADED == 0 { 0 } else { COMPARED | if matches { MATCHED } else { 0 } }
                }
                Op::Pure(Func::Carry, _) => 0,
                Op::Pure(Func::Select, _) | Op::Ballot(_) => {
                    decisive |= operands[0];
                    all & LOADED
                }
                Op::Word(whole, 1..) if matches!(insts[pc].ops[usize::from(whole.0)], Op::LoadLock(_)) => 0,
                _ if is_public(op) || matches!(op, Op::Texture(_)) => {
                    role.is_used |= all & LOADED != 0;
                    0
                }
                _ => all,
            }
        });
        role.is_tested |= decisive & COMPARED != 0;
        role.is_matched |= decisive & MATCHED != 0;
        match insts[pc].flow {
            _ if trace.is_empty() => {}
            Flow::Call(_) | Flow::Host(_) | Flow::Indirect(_) | Flow::Park(Join::Return) if !role.is_tested => {
                role.is_used = true;
            }
            Flow::Exit | Flow::Park(Join::Return) if insts[pc].guard == Guard::ALWAYS => {}
            Flow::Branch(target) if insts[pc].guard == Guard::ALWAYS => paths.push((target as usize, trace)),
            Flow::Branch(target) | Flow::BranchIfAll(target) => {
                paths.extend([(target as usize, trace.clone()), (pc + 1, trace)]);
            }
            Flow::Park(join) => {
                paths.extend(landing(insts, pc, join).map(|target| (target, trace.clone())));
                paths.extend((insts[pc].guard != Guard::ALWAYS).then_some((pc + 1, trace)));
            }
            _ => paths.push((pc + 1, trace)),
        }
    }
    role
}

/// Where lanes go on that park at an instruction: at the innermost join of that kind that was opened before it.
fn landing(insts: &[Inst], pc: usize, join: Join) -> Option<usize> {
    insts[..pc].iter().rev().find_map(|inst| match inst.flow {
        Flow::Push(opened, target) if opened == join && target as usize > pc => Some(target as usize),
        _ => None,
    })
}

/// Whether a loop only ends when an op, which reads the same address each time, gives a certain value.
fn polls(insts: &[Inst], body: &RangeInclusive<usize>, start: usize, index: usize) -> bool {
    const VARIES: Facts = 1;
    const POLLED: Facts = 2;
    const DECIDES: Facts = 4;
    let works = |inst: &Inst| {
        matches!(inst.flow, Flow::Barrier(_)) || inst.ops.iter().any(|op| matches!(op, Op::Store(..)) && is_public(op))
    };
    if insts[body.clone()].iter().any(works) {
        return false;
    }
    let mut trace = Trace::of_written(&insts[body.clone()], VARIES);
    for pc in body.clone().chain(*body.start()..start) {
        let leaves = match insts[pc].flow {
            Flow::Branch(target) | Flow::BranchIfAll(target) => pc == *body.end() || !body.contains(&(target as usize)),
            flow => matches!(flow, Flow::Exit | Flow::Park(_)),
        };
        if leaves && trace.guard(&insts[pc]) & DECIDES != 0 {
            return true;
        }
        trace.step(&insts[pc], |at, op, operands| {
            let all = operands.iter().fold(0, |all, facts| all | facts);
            match op {
                _ if (pc, at) == (start, index) && operands[0] & VARIES == 0 => POLLED,
                Op::Word(whole, 1..) if matches!(insts[pc].ops[usize::from(whole.0)], Op::LoadLock(_)) => VARIES,
                Op::Pure(Func::Compare(..) | Func::FCompare(_) | Func::DCompare(_), _) if all == POLLED => DECIDES,
                Op::Clock => VARIES,
                _ => all,
            }
        });
    }
    false
}

/// Adds what an access owes to those around it. Those before it are complete.
fn add_neighbours(insts: &[Inst], roles: &mut [Role], pc: usize) {
    let Some(op) = insts[pc].ops.iter().rfind(|op| is_public(op)) else { return };
    let form = |op: &Op| op.access().map(|access| (access.space, access.width.bytes(), access.offset));
    let mut loads_like_it = (pc + 1..insts.len().min(pc + NEARBY))
        .filter(|&later| insts[later].ops.iter().any(|it| matches!(it, Op::Load(_)) && form(it) == form(op)));
    match op {
        Op::Store(..) => roles[pc].may_be_read_back = loads_like_it.any(|later| roles[later].is_matched),
        // Compilers copy a loop's first test in front of it.
        Op::Load(_) if roles[pc].is_tested => roles[pc].polls |= loads_like_it.next().is_some_and(|it| roles[it].polls),
        // An update under a lock counts at its store.
        Op::StoreUnlock(..) => {
            let locks = |&earlier: &usize| insts[earlier].ops.iter().any(|op| matches!(op, Op::LoadLock(_)));
            if let Some(load) = (pc.saturating_sub(NEARBY)..pc).rfind(locks) {
                let adds = |op: &Op| matches!(op, Op::Pure(Func::Add | Func::Sub | Func::FAdd(_), _));
                let accumulates = insts[load + 1..pc].iter().flat_map(|inst| &inst.ops).any(adds);
                roles[pc] = Role { accumulates, ..roles[load] };
            }
        }
        _ => {}
    }
}

/// How many instructions from the start can be followed by an atomic update in one space.
fn atomics_reach(insts: &[Inst], loops: &[RangeInclusive<usize>], is_shared: bool) -> usize {
    let counts = |op: &Op| is_atomic(op) && op.access().is_some_and(|it| (it.space == Space::Shared) == is_shared);
    let Some(last) = insts.iter().rposition(|inst| inst.ops.iter().any(counts)) else { return 0 };
    loops.iter().filter(|body| body.contains(&last)).map(|body| *body.end()).fold(last, usize::max)
}
