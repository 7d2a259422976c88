//! The race check: no two warps touch a byte of shared memory, one of them to change it, with no barrier between.
//!
//! Each warp has a stamp, which moves on at every barrier that it takes part in. An access is ordered before a warp
//! if its stamp is older than the last barrier of the whole block, or if named barriers have made it known to that warp.

use super::Group;
use super::findings::{Reporter, Who};
use crate::FaultKind;
use crate::lanes::each_lane;
use crate::observe::{Executed, Release};
use crate::state::Context;
use ahash::AHashMap;
use std::ops::Range;
use warplift_translator::ir::{Barrier, LANES, Op, Pc, Space};
use warplift_translator::state::Row;

const WARPS: usize = 32;
/// The most reads that are put off.
const LOG_LIMIT: usize = 1024;

/// For each warp, the newest of its stamps that is ordered before somebody.
type Knowledge = [u32; WARPS];

/// One thread's access. Stamp 0 is older than everything.
#[derive(Clone, Copy, Default)]
struct Record {
    stamp: u32,
    /// The instruction, above ten bits of thread.
    place: u32,
}

impl Record {
    fn warp(self) -> usize {
        self.place as usize / LANES % WARPS
    }

    fn who(self) -> Who {
        Who { pc: self.place >> 10, thread: self.place % 1024 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Write,
    Atomic,
}

impl Kind {
    fn verbs(self) -> [&'static str; 2] {
        [["reads", "read"], ["writes", "written"], ["atomically updates", "atomically updated"]][self as usize]
    }
}

/// The history of the smallest piece of memory that the kernel writes.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// For each kind, accesses by two warps if there have been: whoever comes next is then not one of them.
    records: [[Record; 2]; 3],
    value: u32,
    /// The warps that wrote `value`, with no barrier between. None of them can tell whose write it sees.
    agreeing: u32,
}

/// A warp's access, less what it wrote.
#[derive(Clone, Copy)]
struct Touch {
    addresses: Row,
    lanes: u32,
    bytes: u32,
    warp: u32,
    pc: Pc,
}

/// Which accesses are ordered before which warps.
struct Order {
    newest: u32,
    /// Stamps up to this are ordered before everybody.
    floor: u32,
    stamps: [u32; WARPS],
    known: [Knowledge; WARPS],
}

impl Order {
    #[inline(always)]
    fn is_concurrent(&self, record: Record, warp: usize) -> bool {
        record.stamp > self.floor && record.warp() != warp && record.stamp > self.known[warp][record.warp()]
    }

    /// What a warp passes on at a barrier. Its later accesses are not part of that.
    fn publish(&mut self, warp: usize) -> Knowledge {
        let mut knowledge = self.known[warp];
        self.newest += 1;
        knowledge[warp] = std::mem::replace(&mut self.stamps[warp], self.newest);
        knowledge
    }

    #[inline(always)]
    fn remember(&self, records: &mut [Record; 2], record: Record) {
        records[usize::from(self.is_concurrent(records[0], record.warp()))] = record;
    }
}

pub(super) struct Races {
    cells: Vec<Cell>,
    /// The size of a cell, as a power of two.
    shift: u32,
    order: Order,
    /// What warps passed on at barriers that they didn't wait for, by barrier and warp.
    published: AHashMap<(u32, usize), Knowledge>,
    /// Covers what has been written since the last barrier of the whole block.
    written: Range<u32>,
    /// Reads from outside `written`. They matter only if a write follows before the next barrier, which is rare.
    log: Vec<Touch>,
}

impl Races {
    /// `None` if the kernel can't race.
    pub fn new(context: &Context) -> Option<Races> {
        let ops = context.prepared.program.insts.iter().flat_map(|inst| &inst.ops);
        let writes = ops.filter(|op| !matches!(op, Op::Load(_))).filter_map(Op::access);
        let shared = writes.filter(|access| matches!(access.space, Space::Shared | Space::Generic));
        let shift = shared.map(|access| access.width.bytes().min(4)).min()?.ilog2();
        let order = Order { newest: 0, floor: 0, stamps: [0; WARPS], known: [[0; WARPS]; WARPS] };
        let races =
            Races { cells: Vec::new(), shift, order, published: AHashMap::new(), written: 0..0, log: Vec::new() };
        (context.shape.threads() > LANES as u32).then_some(races)
    }

    /// Orders all that has happened before all that will, as at the start of a block.
    pub fn order_everything(&mut self) {
        self.order.floor = self.order.newest;
        self.order.newest += 1;
        self.order.stamps.fill(self.order.newest);
        self.written = 0..0;
        self.log.clear();
    }

    pub fn arrive(&mut self, executed: &Executed, barrier: &Barrier) {
        if !barrier.waits {
            self.catch_up();
            let id = executed.word(barrier.id, 0).0[executed.lanes.trailing_zeros() as usize] % 16;
            let warp = executed.warp.index as usize;
            self.published.insert((id, warp), self.order.publish(warp));
        }
    }

    pub fn released(&mut self, release: Release) {
        if release.is_whole_block {
            return self.order_everything();
        }
        self.catch_up();
        let mut common = [0; WARPS];
        for warp in each_lane(release.arrived) {
            let waited = release.waiting >> warp & 1 == 1;
            let knowledge = if waited {
                Some(self.order.publish(warp))
            } else {
                self.published.get(&(release.barrier, warp)).copied()
            };
            common
                .iter_mut()
                .zip(knowledge.unwrap_or_default())
                .for_each(|(common, stamp)| *common = stamp.max(*common));
        }
        each_lane(release.waiting).for_each(|warp| self.order.known[warp] = common);
    }

    #[inline(always)]
    pub fn access(&mut self, executed: &Executed, op: &Op, group: &Group, reporter: &mut Reporter) {
        // An update under a lock counts once, at its store.
        if group.space != Space::Shared || matches!(op, Op::LoadLock(_)) {
            return;
        }
        let (lanes, bytes, warp, pc) = (group.lanes, group.bytes, executed.warp.index, executed.pc);
        let (touch, span) =
            (Touch { addresses: group.low, lanes, bytes, warp, pc }, group.lowest..group.highest + bytes);
        if self.cells.len() <= (span.end >> self.shift) as usize {
            self.cells.resize((span.end >> self.shift) as usize + 1, Cell::default());
        }
        if matches!(op, Op::Load(_)) {
            if span.start < self.written.end && self.written.start < span.end {
                return self.read(&touch, reporter);
            }
            if self.log.len() == LOG_LIMIT {
                self.catch_up();
            }
            return self.log.push(touch);
        }
        self.catch_up();
        let Range { start, end } = self.written;
        self.written = if start == end { span } else { start.min(span.start)..end.max(span.end) };
        match op {
            Op::Store(_, values) => self.write(&touch, values.map(|value| executed.word(value, 0)), reporter),
            _ => self.update(&touch, reporter),
        }
    }

    /// Calls `visit` for each cell that each lane touches, with the lane and the cell's offset in its access.
    #[inline(always)]
    fn each_cell(&mut self, touch: &Touch, mut visit: impl FnMut(&Order, &mut Cell, Record, usize, u32)) {
        let (shift, stamp) = (self.shift, self.order.stamps[touch.warp as usize % WARPS]);
        for offset in (0..touch.bytes).step_by(1 << shift) {
            for lane in each_lane(touch.lanes) {
                let record = Record { stamp, place: touch.pc << 10 | (touch.warp * LANES as u32 + lane as u32) };
                let cell = &mut self.cells[((touch.addresses.0[lane] + offset) >> shift) as usize];
                visit(&self.order, cell, record, lane, offset);
            }
        }
    }

    /// Records the reads that were put off.
    #[inline(always)]
    fn catch_up(&mut self) {
        for index in 0..self.log.len() {
            let touch = self.log[index];
            self.each_cell(&touch, |order, cell, record, _, _| order.remember(&mut cell.records[0], record));
        }
        self.log.clear();
    }

    #[inline(never)]
    fn read(&mut self, touch: &Touch, reporter: &mut Reporter) {
        self.each_cell(touch, |order, cell, record, lane, offset| {
            let agrees = cell.agreeing >> touch.warp & 1 == 1;
            let against: &[Kind] = if agrees { &[Kind::Atomic] } else { &[Kind::Write, Kind::Atomic] };
            judge(order, cell, (Kind::Read, record), against, touch.addresses.0[lane] + offset, reporter);
        });
    }

    #[inline(never)]
    fn update(&mut self, touch: &Touch, reporter: &mut Reporter) {
        self.each_cell(touch, |order, cell, record, lane, offset| {
            judge(
                order,
                cell,
                (Kind::Atomic, record),
                &[Kind::Write, Kind::Read],
                touch.addresses.0[lane] + offset,
                reporter,
            );
        });
    }

    #[inline(never)]
    fn write(&mut self, touch: &Touch, data: [&Row; 4], reporter: &mut Reporter) {
        let (mask, me) = (u32::MAX >> (32 - (8 << self.shift)), 1 << touch.warp);
        self.each_cell(touch, |order, cell, record, lane, offset| {
            let value = data[offset as usize / 4].0[lane] >> (offset % 4 * 8) & mask;
            let contested = cell.records[1].iter().any(|&other| order.is_concurrent(other, record.warp()));
            // Whoever read an equal value was judged against the write that put it there.
            let agrees = contested && value == cell.value;
            let against: &[Kind] = if agrees { &[Kind::Atomic] } else { &[Kind::Write, Kind::Read, Kind::Atomic] };
            (cell.value, cell.agreeing) = (value, if agrees { cell.agreeing | me } else { me });
            judge(order, cell, (Kind::Write, record), against, touch.addresses.0[lane] + offset, reporter);
        });
    }
}

/// Reports an access if it is concurrent with one of some kinds, and then records it.
#[inline(always)]
fn judge(
    order: &Order,
    cell: &mut Cell,
    (kind, record): (Kind, Record),
    against: &[Kind],
    address: u32,
    reporter: &mut Reporter,
) {
    for &other_kind in against {
        if let Some(&other) =
            cell.records[other_kind as usize].iter().find(|&&other| order.is_concurrent(other, record.warp()))
        {
            report((kind, record), (other_kind, other), address, reporter);
            break;
        }
    }
    order.remember(&mut cell.records[kind as usize], record);
}

#[cold]
fn report((kind, record): (Kind, Record), (other_kind, other): (Kind, Record), address: u32, reporter: &mut Reporter) {
    reporter.report(FaultKind::Race, record.who(), other.who().pc, 1, |reporter| {
        let ([does, _], [other_does, done]) = (kind.verbs(), other_kind.verbs());
        let (warp, other_warp) = (record.warp(), other.warp());
        let message =
            format!("warp {warp} {does} shared address {address:#x} and warp {other_warp} {other_does} it, with no barrier between");
        (message, Some((format!("it is {done}"), reporter.site(other.who()))))
    });
}
