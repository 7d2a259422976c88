//! Judges one warp's access against what its cells remember, and records it there.

use super::order::{Order, Settled, Signalling};
use super::record::{Cell, Class, Record, Region};
use super::roles::{Role, Roles};
use crate::lanes::each_lane;
use warplift_translator::state::Row;

/// A warp's access to one region, less what it wrote.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// The low words of the addresses.
    pub addresses: Row,
    pub lanes: u32,
    /// For each lane.
    pub bytes: u32,
    /// With no lane, and no bytes.
    pub record: Record,
    /// The part of every address above its low word.
    pub high: u64,
}

/// Two accesses to the same byte with no order between them.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    pub later: Record,
    pub earlier: Record,
    pub address: u64,
}

/// One lane's access to one cell.
#[derive(Clone, Copy)]
struct Piece<'a> {
    cell: &'a Cell,
    record: Record,
    lane: usize,
    /// Where it starts in the lane's access, and in the region.
    within: u32,
    offset: usize,
    bytes: u32,
}

pub(super) struct Judge<'j, 'a> {
    pub order: &'j mut Order<'a>,
    pub roles: &'j Roles,
    pub region: &'j Region,
    pub touch: &'j Touch,
    pub is_shared: bool,
    pub conflicts: &'j mut Vec<Conflict>,
}

impl<'j> Judge<'j, '_> {
    #[inline(always)]
    fn each_piece(&mut self, mut visit: impl FnMut(&mut Self, &Settled, Piece<'j>)) {
        let (region, touch) = (self.region, self.touch);
        let (cells, settled) = (region.cells(), self.order.settled(touch.record.warp(), self.is_shared));
        // Whole words in cells of a word are by far the commonest, and get a loop of their own.
        if touch.bytes == 4 && region.shift == 2 {
            for lane in each_lane(touch.lanes) {
                let (offset, record) = (region.offset(touch.addresses.0[lane]), touch.record.in_lane(lane, 0xf));
                visit(self, &settled, Piece { cell: &cells[offset / 4], record, lane, within: 0, offset, bytes: 4 });
            }
            return;
        }
        let (size, bytes) = (1 << region.shift, touch.bytes.min(1 << region.shift));
        for within in (0..touch.bytes).step_by(size) {
            for lane in each_lane(touch.lanes) {
                let offset = region.offset(touch.addresses.0[lane].wrapping_add(within));
                let record = touch.record.in_lane(lane, (((1 << bytes) - 1) << (offset & (size - 1))) % 16);
                visit(
                    self,
                    &settled,
                    Piece { cell: &cells[offset >> region.shift], record, lane, within, offset, bytes },
                );
            }
        }
    }

    #[inline(never)]
    pub fn read(&mut self) {
        self.each_piece(
            #[inline(always)]
            |judge, settled, piece| {
                if !settled.holds(piece.cell.write()) {
                    judge.against(piece.cell.write(), piece.record, piece.within, settled);
                }
                judge.keep_read(piece, settled);
            },
        );
    }

    /// Records a read that no earlier write can conflict with.
    #[inline(never)]
    pub fn remember_read(&mut self) {
        self.each_piece(
            #[inline(always)]
            |judge, settled, piece| judge.keep_read(piece, settled),
        );
    }

    #[inline(always)]
    fn keep_read(&self, piece: Piece, settled: &Settled) {
        let older = piece.cell.read();
        // A test is let off more often, so it must not hide a plain read.
        let outranks = || (older.class(), piece.record.class()) == (Class::Test, Class::Read);
        if !self.order.is_concurrent(older, settled) || outranks() {
            piece.cell.set_read(piece.record);
        }
    }

    /// Lets the warp learn from the writes that it reads, where they are signals.
    #[inline(never)]
    pub fn acquire(&mut self, role: Role) {
        let (class, warp) = (self.touch.record.class(), self.touch.record.warp());
        let has_fences = self.order.signalling == Signalling::BetweenBlocks;
        let looks = match class.is_atomic() {
            true => role.is_tested || has_fences && role.is_used,
            false => has_fences && class == Class::Test,
        };
        if !(role.polls || looks || has_fences && class.is_read()) {
            return;
        }
        self.each_piece(|judge, settled, piece| {
            let (write, displaced) = (piece.cell.write(), piece.cell.read());
            // A count says nothing of whether it was cleared in time, even if it was this once.
            if role.accumulates && !role.polls && !displaced.class().is_read() {
                judge.against(displaced, piece.record, piece.within, settled);
            }
            let is_signal = match write.class() {
                Class::Ticket => true,
                Class::Flag => role.is_tested,
                Class::Atomic | Class::Mark => looks || role.polls,
                _ => role.polls,
            };
            if is_signal {
                judge.order.acquire(warp, write);
            }
        });
    }

    #[inline(never)]
    pub fn update(&mut self) {
        // A signal's readers need its latest update.
        let replaces = self.order.signalling != Signalling::None;
        self.each_piece(
            #[inline(always)]
            |judge, settled, piece| {
                let (write, read) = (piece.cell.write(), piece.cell.read());
                let conflicts = !write.class().is_atomic()
                    && !settled.holds(write)
                    && judge.against(write, piece.record, piece.within, settled);
                if !conflicts && !settled.holds(read) {
                    judge.against(read, piece.record, piece.within, settled);
                }
                // Other threads' updates must still be judged against the write that gave the first value.
                if matches!(write.class(), Class::Write | Class::Agreed) && !settled.is_past(write) {
                    piece.cell.set_read(write);
                }
                if replaces || !write.class().is_atomic() || !judge.order.is_concurrent(write, settled) {
                    piece.cell.set_write(piece.record);
                }
            },
        );
    }

    /// `marking` are the lanes whose writes are [`Class::Mark`]. Says whether two lanes may have written one byte.
    #[inline(never)]
    pub fn write(&mut self, data: [&Row; 4], marking: u32) -> bool {
        let mut crowded = false;
        self.each_piece(
            #[inline(always)]
            |judge, settled, mut piece| {
                if marking >> piece.lane & 1 == 1 {
                    piece.record = piece.record.with_class(Class::Mark);
                }
                let value = data[piece.within as usize / 4 % 4].0[piece.lane] >> (piece.within % 4 * 8);
                let write = piece.cell.write();
                let kept = if settled.holds(write) && settled.holds(piece.cell.read()) {
                    crowded |= write.is_fellow_of(piece.record);
                    piece.record
                } else {
                    crowded = true;
                    judge.contested_write(piece, value, settled)
                };
                judge.region.keep_value(piece.offset, piece.bytes, value);
                piece.cell.set_write(kept);
            },
        );
        crowded
    }

    /// Gives the write that the cell should remember.
    #[inline(never)]
    fn contested_write(&mut self, piece: Piece, value: u32, settled: &Settled) -> Record {
        let (write, record) = (piece.cell.write(), piece.record);
        let is_concurrent = self.order.is_concurrent(write, settled);
        if is_concurrent && write.common_bytes(record) != 0 && !write.class().is_atomic() {
            let skipped = piece.offset & ((1 << self.region.shift) - 1);
            let differing = (self.region.cell_value(piece.offset) ^ value << (8 * skipped)).to_le_bytes();
            // Whoever read an equal value was judged against the write that put it there.
            if each_lane(write.common_bytes(record)).all(|byte| differing[byte] == 0) {
                return if write.class() == Class::Flag { write } else { write.with_class(Class::Agreed) };
            }
        }
        if !self.against(write, record, piece.within, settled) {
            self.against(piece.cell.read(), record, piece.within, settled);
        }
        if is_concurrent && write.common_bytes(record) == 0 { write } else { record }
    }

    /// Notes a conflict between two accesses, if there is one, and says whether there is.
    #[inline(never)]
    fn against(&mut self, earlier: Record, later: Record, within: u32, settled: &Settled) -> bool {
        let common = earlier.common_bytes(later);
        let conflicts = common != 0 && self.order.is_concurrent(earlier, settled) && !self.is_intended(earlier, later);
        if conflicts {
            let low = self.touch.addresses.0[later.who().thread as usize % 32].wrapping_add(within);
            self.conflicts.push(Conflict { later, earlier, address: self.touch.high | u64::from(low) });
        }
        conflicts
    }

    /// Whether two unordered accesses are one of the idioms that work whichever goes first.
    fn is_intended(&self, one: Record, other: Record) -> bool {
        let (read, write) = if one.class().is_read() { (one, other) } else { (other, one) };
        match (read.class(), write.class()) {
            (Class::Read | Class::Test, Class::Agreed | Class::Ticket) | (Class::Test, Class::Mark) => true,
            (Class::Read | Class::Test, Class::Flag) => self.roles.of(read.who().pc).is_tested,
            // A guess, which an atomic update then makes good: the start of a compare-and-swap loop, or a look before
            // `atomicMin`. A running sum is good only for deciding whether to add to it.
            (class @ (Class::Read | Class::Test), Class::Atomic) => {
                self.roles.of(read.who().pc).precedes_atomic[usize::from(self.is_shared)]
                    && (class == Class::Test || !self.roles.of(write.who().pc).accumulates)
            }
            // A lock is freed while others try to take it.
            (Class::Mark | Class::Flag, class) | (class, Class::Mark | Class::Flag) => class.is_atomic(),
            _ => false,
        }
    }
}
