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

use crate::observe::{Executed, HostRead, Observer, Release};
use crate::state::Context;
use crate::view::View;
use findings::Reporter;
use group::Group;
use std::sync::Mutex;
use warplift_translator::ir::{Flow, Op};

pub(crate) struct Checker<'a> {
    context: &'a Context<'a>,
    reporter: Reporter<'a>,
    bounds: Option<bounds::Bounds<'a>>,
    race: Option<race::Races>,
    init: Option<init::Init<'a>>,
}

impl<'a> Checker<'a> {
    pub fn new(context: &'a Context<'a>, findings: &'a Mutex<Findings>) -> Checker<'a> {
        let checks = context.options.checks;
        Checker {
            context,
            reporter: Reporter::new(context, findings),
            bounds: checks.memory.then(|| bounds::Bounds::new(context)),
            race: checks.race.then(|| race::Races::new(context)).flatten(),
            init: context.memory.shadow.as_ref().map(|shadow| init::Init::new(context, shadow)),
        }
    }
}

impl Observer for Checker<'_> {
    fn start_block(&mut self, view: &View) {
        self.reporter.block = view.block_index;
        self.race.iter_mut().for_each(race::Races::order_everything);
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
    }
}

for_each_host! {
    fn check(checker: &mut Checker, executed: &Executed) -> () {
        let Checker { context, reporter, bounds, race, init } = checker;
        init.iter_mut().for_each(|init| init.begin(executed, reporter));
        let ops = if executed.lanes == 0 { &[] } else { &executed.inst.ops[..] };
        for (index, op) in ops.iter().enumerate() {
            let mut left = if op.access().is_some() && !executed.is_uniform(index) { executed.lanes } else { 0 };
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
        if let (Flow::Barrier(barrier), true) = (&executed.inst.flow, executed.lanes != 0) {
            race.iter_mut().for_each(|race| race.arrive(executed, barrier));
            if context.options.checks.sync {
                sync::check(context, executed, reporter);
            }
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
