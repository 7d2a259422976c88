//! The sync check: every thread of a warp reaches a barrier together, apart from those that have exited.

use super::findings::{Reporter, Who};
use crate::FaultKind;
use crate::observe::Executed;
use crate::state::Context;
use warplift_translator::ir::{Flow, Guard, Join, Op, Pc, Program};
use warplift_translator::state::{Entry, Warp};

/// How far a thread is followed to see whether it only has to exit.
const LOOK_AHEAD: usize = 64;

pub(super) fn check(context: &Context, executed: &Executed, reporter: &mut Reporter) {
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
        (message, Some(("it is missed".to_owned(), reporter.site(Who::first(there, warp.index, some)))))
    });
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
