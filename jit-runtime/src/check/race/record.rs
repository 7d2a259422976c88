//! What the race check remembers of each piece of memory.

use crate::check::findings::Who;
use crate::platform::Reservation;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};
use warplift_translator::ir::{LANES, Pc};

/// What an access was, as far as it matters to later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Read,
    /// A read whose value is only compared.
    Test,
    Write,
    /// A write of a value that others wrote too, with no order among them.
    Agreed,
    /// A write by a thread that has just tested the same word: it marks a node as visited, or frees a lock.
    Mark,
    /// A write to one word, right after a fence that followed other writes.
    Flag,
    Atomic,
    /// An atomic update in the place of a [`Class::Flag`].
    Ticket,
}

impl Class {
    pub fn is_read(self) -> bool {
        matches!(self, Class::Read | Class::Test)
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Class::Atomic | Class::Ticket)
    }

    /// What a thread does, and what is done.
    pub fn verbs(self) -> [&'static str; 2] {
        match self {
            _ if self.is_read() => ["reads", "read"],
            _ if self.is_atomic() => ["atomically updates", "atomically updated"],
            _ => ["writes", "written"],
        }
    }
}

/// One thread's access, in one word so that host threads can share it. From the top: a stamp, the thread, the
/// instruction, the class, and a mask of the cell's bytes. Zero is older than everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Record(pub u64);

const CLASS: u32 = 4;
const PC: u32 = 7;
const THREAD: u32 = 25;
const STAMP: u32 = 35;

impl Record {
    /// Accesses with later stamps, or by later instructions, can't be recorded.
    pub const STAMPS: u32 = 1 << (u64::BITS - STAMP);
    pub const PCS: Pc = 1 << (THREAD - PC);

    /// A warp's access, as yet with no lane and no bytes.
    #[inline(always)]
    pub fn new(stamp: u32, warp: u32, pc: Pc, class: Class) -> Record {
        let place = u64::from(warp * LANES as u32) << THREAD | u64::from(pc) << PC;
        Record(Record::first_with(stamp).0 | place | (class as u64) << CLASS)
    }

    /// The lowest record with a stamp.
    #[inline(always)]
    pub fn first_with(stamp: u32) -> Record {
        Record(u64::from(stamp) << STAMP)
    }

    #[inline(always)]
    pub fn in_lane(self, lane: usize, bytes: u32) -> Record {
        Record(self.0 | (lane as u64) << THREAD | u64::from(bytes))
    }

    #[inline(always)]
    pub fn with_class(self, class: Class) -> Record {
        Record(self.0 & !(7 << CLASS) | (class as u64) << CLASS)
    }

    #[inline(always)]
    pub fn stamp(self) -> u32 {
        (self.0 >> STAMP) as u32
    }

    #[inline(always)]
    pub fn warp(self) -> usize {
        self.who().thread as usize / LANES
    }

    #[inline(always)]
    pub fn who(self) -> Who {
        Who { pc: (self.0 >> PC) as Pc % Record::PCS, thread: (self.0 >> THREAD) as u32 % 1024 }
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        use Class::*;
        [Read, Test, Write, Agreed, Mark, Flag, Atomic, Ticket][(self.0 >> CLASS) as usize % 8]
    }

    /// The bytes that both touch.
    #[inline(always)]
    pub fn common_bytes(self, other: Record) -> u32 {
        (self.0 & other.0) as u32 % 16
    }

    /// Whether they may be by different lanes of one execution of an instruction.
    #[inline(always)]
    pub fn is_fellow_of(self, other: Record) -> bool {
        let (lane, differing) = ((LANES as u64 - 1) << THREAD, (self.0 ^ other.0) >> PC << PC);
        differing & !lane == 0 && differing != 0
    }
}

/// A write or an atomic update, and a read or the write that updates began from. Of several with no order among them the oldest stays: a warp runs on until
/// it must wait, so the oldest is the one that the next is least likely to be ordered after.
pub(super) struct Cell {
    write: AtomicU64,
    read: AtomicU64,
}

impl Cell {
    /// Whoever sees a write also sees the value that was kept before it.
    #[inline(always)]
    pub fn write(&self) -> Record {
        Record(self.write.load(Ordering::Acquire))
    }

    #[inline(always)]
    pub fn set_write(&self, record: Record) {
        self.write.store(record.0, Ordering::Release);
    }

    #[inline(always)]
    pub fn read(&self) -> Record {
        Record(self.read.load(Ordering::Relaxed))
    }

    #[inline(always)]
    pub fn set_read(&self, record: Record) {
        self.read.store(record.0, Ordering::Relaxed);
    }
}

/// The cells of an allocation or of a block's shared memory, and what was last written to each byte.
pub(super) struct Region {
    /// The addresses that it covers.
    pub range: Range<u64>,
    /// The size of a cell, as a power of two: a word at most.
    pub shift: u32,
    cells: usize,
    /// The cells, then the values.
    memory: Reservation,
}

impl Region {
    /// The widest access. Cells start at a multiple of it, so that no access straddles two that it needn't.
    const ALIGN: u64 = 16;

    pub fn new(range: Range<u64>, shift: u32) -> io::Result<Region> {
        let bytes = range.end.next_multiple_of(Region::ALIGN) - range.start / Region::ALIGN * Region::ALIGN;
        let cells = (bytes >> shift) as usize;
        let length = cells * size_of::<Cell>() + bytes as usize;
        let memory = Reservation::new(length.max(1))?;
        memory.prefer_large_pages(0..length);
        Ok(Region { range, shift, cells, memory })
    }

    /// The bytes from the first cell to an address that has this low word.
    #[inline(always)]
    pub fn offset(&self, address: u32) -> usize {
        address.wrapping_sub((self.range.start / Region::ALIGN * Region::ALIGN) as u32) as usize
    }

    #[inline(always)]
    pub fn cells(&self) -> &[Cell] {
        // SAFETY: the reservation starts with this many cells, for which zeros are valid.
        unsafe { std::slice::from_raw_parts(self.memory.start().cast(), self.cells) }
    }

    #[inline(always)]
    fn value_at(&self, offset: usize) -> *mut u8 {
        assert!(offset < self.cells << self.shift);
        self.memory.start().wrapping_add(self.cells * size_of::<Cell>() + offset)
    }

    /// Keeps the low 1, 2 or 4 bytes of a value, at an offset that is a multiple of their count.
    #[inline(always)]
    pub fn keep_value(&self, offset: usize, bytes: u32, value: u32) {
        let at = self.value_at(offset & !(bytes as usize - 1));
        // SAFETY: the values are a multiple of 16 bytes, so this aligned piece is among them. Host threads race on
        // them as they do on the memory itself.
        unsafe {
            match bytes {
                1 => AtomicU8::from_ptr(at).store(value as u8, Ordering::Relaxed),
                2 => AtomicU16::from_ptr(at.cast()).store((value as u16).to_le(), Ordering::Relaxed),
                _ => AtomicU32::from_ptr(at.cast()).store(value.to_le(), Ordering::Relaxed),
            }
        }
    }

    /// The kept values of the cell that holds an offset, from its first byte.
    pub fn cell_value(&self, offset: usize) -> u32 {
        // SAFETY: as in `keep_value`.
        let word = unsafe { AtomicU32::from_ptr(self.value_at(offset & !3).cast()) }.load(Ordering::Relaxed);
        u32::from_le(word) >> (8 * ((offset % 4) >> self.shift << self.shift))
    }

    /// Forgets every access to some addresses.
    pub fn forget(&self, addresses: Range<u64>) {
        let [first, end] = [addresses.start, addresses.end].map(|address| self.offset(address as u32));
        for cell in self.cells().iter().take(end.div_ceil(1 << self.shift)).skip(first >> self.shift) {
            cell.set_write(Record(0));
            cell.set_read(Record(0));
        }
    }
}
