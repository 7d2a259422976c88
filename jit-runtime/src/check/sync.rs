//! The sync check: every thread of a block reaches the same barrier, apart from those that have exited.

use super::findings::{Clue, Details, Reporter, Who};
use crate::FaultKind;
use crate::lanes::each_lane;
use crate::observe::{Executed, Release};
use crate::state::Context;
use warplift_translator::ir::{Barrier, Flow, Guard, Join, Op, Pc, Program, Space};
use warplift_translator::state::{Entry, Warp};

/// How far a thread is followed to see whether it only has to exit.
const LOOK_AHEAD: usize = 64;

pub(super) struct Barriers<'a> {
    context: &'a Context<'a>,
    /// Where each warp last came to a barrier for the whole block. One that counts its threads may be met anywhere.
    arrivals: [Option<Who>; 32],
}

impl<'a> Barriers<'a> {
    pub fn new(context: &'a Context<'a>) -> Barriers<'a> {
        Barriers { context, arrivals: [None; 32] }
    }

    pub fn arrive(&mut self, executed: &Executed, barrier: &Barrier, reporter: &mut Reporter) {
        let who = Who::first(executed.pc, executed.warp.index, executed.lanes);
        let is_for_all = executed.word(barrier.threads, 0).0[who.thread as usize % 32] == 0;
        self.arrivals[executed.warp.index as usize % 32] = is_for_all.then_some(who);
        check_lanes(self.context, executed, reporter);
    }

    /// The card counts warps and not places, so it lets warps go that wait at different barriers.
    pub fn released(&mut self, release: Release, reporter: &mut Reporter) {
        let mut arrivals = each_lane(release.waiting).filter_map(|warp| self.arrivals[warp]);
        let Some(first) = arrivals.next().filter(|_| !reporter.is_out_of_step) else { return };
        let line = |who: Who| {
            let line = self.context.kernel.info().line_at(self.context.prepared.program.insts[who.pc as usize].address);
            line.map(|line| (&line.file, line.line))
        };
        // A compiler may copy a barrier, with the code around it.
        let is_elsewhere = |&other: &Who| other.pc != first.pc && (line(first).is_none() || line(other) != line(first));
        let Some(other) = arrivals.find(is_elsewhere) else { return };
        reporter.report(FaultKind::DivergentBarrier, first, other.pc + 1, 1, |reporter| {
            let [warp, other_warp] = [first, other].map(|who| who.thread / 32);
            Details {
                message: format!("warp {warp} waits at this barrier while warp {other_warp} waits at another"),
                related: Some(("the other is reached".to_owned(), reporter.site(other))),
                clues: [first, other].map(|who| reporter.line(who.pc, Space::Generic)).into(),
                ..Details::default()
            }
        });
        reporter.is_out_of_step = true;
    }
}

fn check_lanes(context: &Context, executed: &Executed, reporter: &mut Reporter) {
    let Executed { pc, warp, lanes, .. } = *executed;
    let program = &context.prepared.program;
    let skipping = (warp.mask != lanes).then_some((warp.mask & !lanes, pc));
    let elsewhere = warp.stack.iter().enumerate().filter(|(_, entry)| entry.lanes != 0);
    let elsewhere = elsewhere.filter(|(depth, entry)| !only_exits(program, warp, entry, *depth));
    let absent = skipping.into_iter().chain(elsewhere.map(|(_, entry)| (entry.lanes, entry.target)));
    let Some((missing, (some, there))) = absent.fold(None, |found, (lanes, at)| match found {
        Some((missing, first)) => Some((missing | lanes, first)),
        None => Some((lanes, (lanes, at))),
    }) else {
        return;
    };
    reporter.report(FaultKind::DivergentBarrier, Who::first(pc, warp.index, lanes), 0, 1, |reporter| {
        let (arrived, live) = (lanes.count_ones(), (lanes | missing).count_ones());
        let message =
            format!("only {arrived} of a warp's {live} live threads reach this barrier (lanes {lanes:#010x})");
        let related = Some(("it is missed".to_owned(), reporter.site(Who::first(there, warp.index, some))));
        // Those that are missing may be at a barrier of their own, on the other side of the same branch.
        let join = warp.stack.iter().rfind(|entry| entry.join.is_some()).map(|entry| Clue::Join(entry.target));
        let clues = join.into_iter().chain([reporter.line(pc, Space::Generic)]).collect();
        Details { message, related, clues, ..Details::default() }
    });
    reporter.is_out_of_step = true;
}

/// Whether lanes that wait on the stack will exit without doing anything else. An early `return` often compiles to that.
/// `below` is the number of entries under theirs.
fn only_exits(program: &Program, warp: &Warp, entry: &Entry, mut below: usize) -> bool {
    let (mut pc, mut preds_known): (Pc, _) = (entry.target, true);
    for _ in 0..LOOK_AHEAD {
        let inst = &program.insts[pc as usize];
        let guard_known = preds_known || inst.guard == Guard::ALWAYS || inst.guard == Guard::NEVER;
        let lanes = if guard_known { entry.lanes & inst.guard.lanes(&warp.preds) } else { entry.lanes };
        let acts = |op: &Op| {
            op.access().is_some() && !matches!(op, Op::Load(_)) || matches!(op, Op::Texture(it) if it.has_effect())
        };
        preds_known &= !inst.ops.iter().any(|op| matches!(op, Op::SetPred(..)));
        pc = match inst.flow {
            _ if lanes == 0 => pc + 1,
            _ if inst.ops.iter().any(acts) => return false,
            Flow::Next => pc + 1,
            _ if !guard_known || lanes != entry.lanes => return false,
            Flow::Exit => return true,
            Flow::Branch(target) | Flow::BranchIfAll(target) => target,
            Flow::Park(join) => match warp.stack[..below].iter().rposition(|outer| outer.join == Some(join)) {
                Some(depth) => {
                    below = depth;
                    warp.stack[depth].target
                }
                None => return join == Join::Return,
            },
            _ => return false,
        };
    }
    false
}
