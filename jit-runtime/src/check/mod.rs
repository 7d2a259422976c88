//! The checks for bugs, which watch the interpreter as one observer.

mod bounds;
mod findings;
mod group;
mod init;
mod marks;
mod race;
mod sync;
mod taint;

pub(crate) use findings::Findings;
pub(crate) use race::{History, Roles};

use crate::observe::{Executed, HostRead, Observer, Release};
use crate::state::Context;
use crate::view::View;
use findings::Reporter;
use group::Group;
use std::sync::Mutex;
use warplift_translator::ir::{Flow, HostCall, Op};

pub(crate) struct Checker<'a> {
    context: &'a Context<'a>,
    reporter: Reporter<'a>,
    bounds: Option<bounds::Bounds<'a>>,
    race: Option<race::Races<'a>>,
    sync: Option<sync::Barriers<'a>>,
    init: Option<init::Init<'a>>,
}

impl<'a> Checker<'a> {
    /// `races` is given if the race check is on.
    pub fn new(
        context: &'a Context<'a>,
        findings: &'a Mutex<Findings>,
        races: Option<(&'a Roles, &'a History)>,
    ) -> Checker<'a> {
        let checks = context.options.checks;
        Checker {
            context,
            reporter: Reporter::new(context, findings),
            bounds: checks.memory.then(|| bounds::Bounds::new(context)),
            race: races.and_then(|(roles, history)| race::Races::new(context, roles, history)),
            sync: checks.sync.then(|| sync::Barriers::new(context)),
            init: context.memory.shadow.as_ref().map(|shadow| init::Init::new(context, shadow)),
        }
    }
}

impl Observer for Checker<'_> {
    fn start_block(&mut self, view: &View) {
        self.race.iter_mut().for_each(|race| race.finish_block(&mut self.reporter));
        (self.reporter.block, self.reporter.is_out_of_step) = (view.block_index, false);
        self.race.iter_mut().for_each(|race| race.start_block(view.block_index));
        self.init.iter_mut().for_each(|init| init.start_block(view.block_index));
    }

    fn sees_arithmetic(&self, warp: u32) -> bool {
        self.init.as_ref().is_some_and(|init| init.is_tainted(warp))
    }

    fn executed(&mut self, executed: &Executed) {
        check(self, executed);
    }

    fn host_read(&mut self, read: &HostRead) {
        let group = Group::of_host(read);
        if !self.bounds.as_mut().is_some_and(|bounds| bounds.check_host(read, &group, &mut self.reporter)) {
            self.init.iter_mut().for_each(|init| init.host_read(read, &group, &mut self.reporter));
        }
    }

    fn news(&mut self) -> &[crate::Fault] {
        self.reporter.news()
    }

    fn released(&mut self, release: Release) {
        self.race.iter_mut().for_each(|race| race.released(release));
        self.sync.iter_mut().for_each(|sync| sync.released(release, &mut self.reporter));
    }
}

impl Drop for Checker<'_> {
    fn drop(&mut self) {
        self.race.iter_mut().for_each(|race| race.finish_block(&mut self.reporter));
    }
}

for_each_host! {
    fn check(checker: &mut Checker, executed: &Executed) -> () {
        let Checker { reporter, bounds, race, sync, init, .. } = checker;
        init.iter_mut().for_each(|init| init.begin(executed, reporter));
        let ops = if executed.lanes == 0 { &[] } else { &executed.inst.ops[..] };
        for (index, op) in ops.iter().enumerate() {
            let mut left = if op.access().is_some() && !executed.is_uniform(index) { executed.lanes } else { 0 };
            if let (Op::Fence, Some(race)) = (op, race.as_mut()) {
                race.fence(executed.warp.index);
            }
            init.iter_mut().for_each(|init| init.follow(executed, index, reporter));
            while let Some(access) = op.access().filter(|_| left != 0) {
                let group = Group::first_of(executed, access, left);
                left &= !group.lanes;
                // A stray access is reported once, and not again for what it happened to hit.
                if bounds.as_mut().is_some_and(|bounds| bounds.check(executed, op, &group, reporter)) {
                    continue;
                }
                race.iter_mut().for_each(|race| race.access(executed, op, &group, reporter));
                init.iter_mut().for_each(|init| init.access(executed, index, &group));
            }
        }
        init.iter_mut().for_each(|init| init.finish(executed, reporter));
        match &executed.inst.flow {
            _ if executed.lanes == 0 => {}
            Flow::Barrier(barrier) => {
                race.iter_mut().for_each(|race| race.arrive(executed, barrier));
                sync.iter_mut().for_each(|sync| sync.arrive(executed, barrier, reporter));
            }
            Flow::Host(HostCall::Free) => race.iter_mut().for_each(|race| race.free(executed)),
            _ => {}
        }
    }
}

/// What an access does, in a word or two.
fn verb(op: &Op) -> &'static str {
    match op {
        Op::Load(_) => "read",
        Op::Store(..) => "write",
        _ => "atomic update",
    }
}
