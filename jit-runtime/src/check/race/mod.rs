//! The race check: no two threads touch a byte, one of them to change it, unless something orders them.
//!
//! Each piece of memory remembers a write and a read ([`record`]). A new access is judged against those ([`judge`]) by
//! the order that barriers and signals give ([`order`]). The code around an access tells which are signals, and which
//! races are meant ([`roles`]). Where the check keeps too little to be sure, it says nothing.

mod dataflow;
mod describe;
mod global;
mod judge;
mod lanes;
mod order;
mod record;
mod roles;
mod sources;

pub(crate) use global::History;
pub(crate) use roles::Roles;

use super::findings::Reporter;
use super::group::Group;
use crate::lanes::each_lane;
use crate::observe::{Executed, Release};
use crate::state::{CALL_ARGUMENTS, Context};
use global::Global;
use judge::{Conflict, Judge, Touch};
use lanes::{Clash, Count, Tests};
use order::{Order, Signalling};
use record::{Class, Record, Region};
use std::ops::Range;
use std::sync::PoisonError;
use warplift_translator::ir::{Barrier, LANES, Op, Pc, Space};
use warplift_translator::state::Row;

/// The most reads of shared memory that are put off.
const LOG_LIMIT: usize = 1024;

#[derive(Clone, Default)]
struct WarpState {
    tests: Tests,
    /// It is no race if the lanes go on to look at who won.
    clash: Option<Clash>,
    /// Its last load of something to count from.
    count: Option<Count>,
}

/// What the check knows of a block's shared memory.
struct Shared {
    region: Region,
    /// Covers what has been written since the last barrier of the whole block.
    written: Range<u32>,
    /// Reads from outside `written`. They matter only if a write follows before the next barrier, which is rare.
    log: Vec<Touch>,
}

pub(super) struct Races<'a> {
    context: &'a Context<'a>,
    roles: &'a Roles,
    order: Order<'a>,
    /// Made at the first access.
    shared: Option<Shared>,
    global: Global<'a>,
    warps: Vec<WarpState>,
    /// The last barrier that a warp of the block came to, and the last that all of them passed.
    arrived_at: Pc,
    passed: Pc,
    conflicts: Vec<Conflict>,
}

impl<'a> Races<'a> {
    /// `None` if the kernel writes nothing.
    pub fn new(context: &'a Context<'a>, roles: &'a Roles, history: &'a History) -> Option<Races<'a>> {
        let instructions = context.prepared.program.insts.len();
        (roles.narrowest != [None; 2]).then(|| Races {
            context,
            roles,
            order: Order::new(&history.timeline, roles.signalling),
            shared: None,
            global: Global::new(history, context.memory, roles.narrowest[0].unwrap_or(2), instructions),
            warps: vec![WarpState::default(); context.shape.threads().div_ceil(LANES as u32) as usize],
            arrived_at: 0,
            passed: 0,
            conflicts: Vec::new(),
        })
    }

    pub fn start_block(&mut self, block: [u32; 3]) {
        self.order.start_block(block);
        self.warps.iter_mut().for_each(|warp| warp.tests.clear());
        self.passed = 0;
        self.start_interval();
    }

    /// Reports what was still open when a block ended.
    pub fn finish_block(&mut self, reporter: &mut Reporter) {
        for (index, warp) in self.warps.iter_mut().enumerate() {
            warp.clash.take().into_iter().for_each(|clash| describe::clash(clash, index, self.roles, reporter));
        }
        if self.order.has_started() {
            self.catch_up(reporter);
        }
    }

    fn start_interval(&mut self) {
        if let Some(shared) = &mut self.shared {
            shared.written = 0..0;
            shared.log.clear();
        }
    }

    pub fn arrive(&mut self, executed: &Executed, barrier: &Barrier) {
        self.arrived_at = executed.pc;
        if !barrier.waits {
            let id = executed.word(barrier.id, 0).0[executed.lanes.trailing_zeros() as usize] % 16;
            self.order.arrive(id, executed.warp.index as usize);
        }
    }

    pub fn released(&mut self, release: Release) {
        self.order.release(release);
        if release.is_whole_block {
            self.passed = self.arrived_at;
            self.start_interval();
        }
    }

    pub fn fence(&mut self, warp: u32) {
        self.order.fence(warp as usize);
    }

    /// Threads are about to free blocks of the heap, whose next owners are ordered after them by the allocator.
    pub fn free(&mut self, executed: &Executed) {
        let Some(heap) = self.context.heap else { return };
        let (heap, high) =
            (heap.lock().unwrap_or_else(PoisonError::into_inner), executed.view.global.start >> 32 << 32);
        for lane in each_lane(executed.lanes) {
            let address = high | u64::from(executed.warp.regs[CALL_ARGUMENTS.start].0[lane]);
            let region = self.context.memory.arena.find(address).and_then(|it| self.global.history.written(it.start));
            if let (Some(region), Some(block)) = (region, heap.arena.find(address)) {
                region.forget(block.range());
            }
        }
    }

    #[inline(always)]
    pub fn access(&mut self, executed: &Executed, op: &Op, group: &Group, reporter: &mut Reporter) {
        // An update under a lock counts once, at its store.
        if !matches!(group.space, Space::Shared | Space::Global) || matches!(op, Op::LoadLock(_)) {
            return;
        }
        let (pc, warp) = (executed.pc, executed.warp.index as usize);
        if self.warps[warp].clash.is_some() {
            self.follow_clash(warp, matches!(op, Op::Load(_)) && self.roles.of(pc).is_matched, group, reporter);
        }
        let class = self.classify(executed, op, group);
        let stamp = self.order.stamp_for(warp, !(class.is_read() && self.roles.of(pc).polls));
        if stamp >= Record::STAMPS || pc >= Record::PCS {
            return;
        }
        let record = Record::new(stamp, warp as u32, pc, class);
        let crowded = match group.space {
            Space::Shared => self.access_shared(executed, op, group, record),
            _ => self.access_global(executed, op, group, record, reporter),
        };
        if !self.conflicts.is_empty() {
            self.report(group.space, reporter);
        }
        if let (true, Op::Store(_, values)) = (crowded, op) {
            self.look_for_clash(executed, group, values.map(|it| executed.word(it, 0)), reporter);
        }
        if self.roles.sources(pc).is_counted {
            self.warps[warp].count = Some(Count { pc, space: group.space, addresses: group.low });
        }
    }

    #[inline(always)]
    fn classify(&mut self, executed: &Executed, op: &Op, group: &Group) -> Class {
        let (role, warp) = (self.roles.of(executed.pc), executed.warp.index as usize);
        let is_global = group.space == Space::Global;
        let class = match op {
            Op::Load(_) if role.is_tested && !role.is_used => Class::Test,
            Op::Load(_) => return Class::Read,
            _ => match (op, is_global && self.order.is_signal(warp, group.lowest == group.highest)) {
                (Op::Store(..), true) => Class::Flag,
                (Op::Store(..), false) => Class::Write,
                (_, true) => Class::Ticket,
                (_, false) => Class::Atomic,
            },
        };
        // In shared memory a barrier is always to be had, so only a lock may be tested and then written without one.
        if role.is_tested && if is_global { class != Class::Write } else { class.is_atomic() && !role.accumulates } {
            self.warps[warp].tests.add(executed.pc, group, class.is_atomic());
        }
        class
    }

    /// Says whether two lanes may have written one byte.
    #[inline(always)]
    fn access_shared(&mut self, executed: &Executed, op: &Op, group: &Group, record: Record) -> bool {
        if self.shared.is_none() {
            self.make_shared();
        }
        let Races { order, roles, conflicts, shared: Some(Shared { region, written, log }), .. } = self else {
            return false;
        };
        let (span, is_read) = (group.lowest..group.highest + group.bytes, record.class().is_read());
        let is_apart = is_read && (span.start >= written.end || written.start >= span.end);
        if !is_read || log.len() == LOG_LIMIT {
            for touch in log.iter() {
                Judge { order, roles, region, touch, is_shared: true, conflicts }.remember_read();
            }
            log.clear();
        }
        let touch = touch(group, group.lanes, record);
        if is_apart {
            if !roles.of(executed.pc).polls {
                log.push(touch);
            }
            return false;
        }
        if !is_read {
            *written =
                if Range::is_empty(written) { span } else { written.start.min(span.start)..written.end.max(span.end) };
        }
        let tests = &self.warps[record.warp()].tests;
        judge(Judge { order, roles, region, touch: &touch, is_shared: true, conflicts }, executed, op, group, tests)
    }

    #[cold]
    fn make_shared(&mut self) {
        let range = 0..self.context.view.shared_length.into();
        let region = self.global.history.new_region(range, self.roles.narrowest[1].unwrap_or(2));
        self.shared = region.map(|region| Shared { region, written: 0..0, log: Vec::new() });
    }

    #[inline(always)]
    fn access_global(
        &mut self,
        executed: &Executed,
        op: &Op,
        group: &Group,
        record: Record,
        reporter: &mut Reporter,
    ) -> bool {
        let (pc, span, mut left, mut crowded) = (executed.pc, group.span(), group.lanes, false);
        let tracks = !record.class().is_read();
        while let Some(first) = each_lane(left).next() {
            self.global.aim(pc, group.address(first), tracks);
            if self.global.is_behind() {
                self.catch_up(reporter);
            }
            let target = &self.global.targets[pc as usize];
            let lanes = match &target.range {
                range if range.start <= span.start && span.end <= range.end => left,
                range => left & lanes_within(group, range),
            };
            left &= !(lanes | 1 << first);
            if let Some(region) = &target.region {
                let Races { order, roles, conflicts, .. } = self;
                let (touch, tests) = (&touch(group, lanes, record), &self.warps[record.warp()].tests);
                crowded |= judge(
                    Judge { order, roles, region, touch, is_shared: false, conflicts },
                    executed,
                    op,
                    group,
                    tests,
                );
            } else if !tracks && lanes != 0 && !self.roles.of(pc).polls {
                self.global.defer(pc, || touch(group, lanes, record));
            }
        }
        crowded
    }

    /// Judges the reads that were put off, of allocations that have been written since.
    #[inline(never)]
    fn catch_up(&mut self, reporter: &mut Reporter) {
        if self.global.is_behind() {
            for (region, touch) in &self.global.catch_up() {
                let Races { order, roles, conflicts, .. } = self;
                let mut judge = Judge { order, roles, region, touch, is_shared: false, conflicts };
                // Another resident block may have been signalled since, and this one can't tell.
                if roles.signalling == Signalling::BetweenBlocks { judge.remember_read() } else { judge.read() }
            }
            self.report(Space::Global, reporter);
        }
    }

    fn report(&mut self, space: Space, reporter: &mut Reporter) {
        self.conflicts
            .drain(..)
            .for_each(|it| describe::conflict(it, space, &self.order, self.roles, self.passed, reporter));
    }

    #[inline(never)]
    fn look_for_clash(&mut self, executed: &Executed, group: &Group, data: [&Row; 4], reporter: &mut Reporter) {
        let (pc, warp) = (executed.pc, executed.warp.index as usize);
        let count =
            self.warps[warp].count.as_ref().filter(|count| self.roles.sources(pc).counts_from == Some(count.pc));
        let Some(clash) = Clash::find(pc, group, data, count) else { return };
        let may_be_meant = self.roles.of(pc).may_be_read_back;
        let due = if may_be_meant { self.warps[warp].clash.replace(clash) } else { Some(clash) };
        due.into_iter().for_each(|clash| describe::clash(clash, warp, self.roles, reporter));
    }

    #[inline(never)]
    fn follow_clash(&mut self, warp: usize, is_matched_load: bool, group: &Group, reporter: &mut Reporter) {
        let open = &mut self.warps[warp].clash;
        open.take_if(|clash| is_matched_load && clash.is_read_back_by(group));
        open.take_if(Clash::is_overdue)
            .into_iter()
            .for_each(|clash| describe::clash(clash, warp, self.roles, reporter));
    }
}

#[inline(always)]
fn touch(group: &Group, lanes: u32, record: Record) -> Touch {
    // One lane stands for all that read or update the same word.
    let is_broadcast = group.lowest == group.highest && (record.class().is_read() || record.class().is_atomic());
    let lanes = if is_broadcast { lanes & lanes.wrapping_neg() } else { lanes };
    Touch { addresses: group.low, lanes, bytes: group.bytes, record, high: group.high }
}

#[inline(never)]
fn lanes_within(group: &Group, range: &Range<u64>) -> u32 {
    let fits =
        |&lane: &usize| range.start <= group.address(lane) && group.address(lane) + u64::from(group.bytes) <= range.end;
    each_lane(group.lanes).filter(fits).fold(0, |lanes, lane| lanes | 1 << lane)
}

/// Says whether two lanes may have written one byte.
#[inline(always)]
fn judge(mut judge: Judge, executed: &Executed, op: &Op, group: &Group, tests: &Tests) -> bool {
    let role = judge.roles.of(executed.pc);
    if judge.order.signalling != Signalling::None && !matches!(op, Op::Store(..)) {
        judge.acquire(role);
    }
    match op {
        Op::Store(_, values) => {
            let data = values.map(|value| executed.word(value, 0));
            // Who gets a word that is claimed with a thread's own value depends on the order, so that is no mere mark.
            let may_mark = judge.touch.record.class() != Class::Flag && !judge.roles.sources(executed.pc).is_personal;
            return judge.write(data, if may_mark { tests.marking(group, data[0]) } else { 0 });
        }
        Op::Load(_) if role.polls => {}
        Op::Load(_) => judge.read(),
        _ => judge.update(),
    }
    false
}
