//! Loads, stores and atomics.

use super::Lifter;
use super::operand::RZ;
use crate::ir::Func::*;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Access, AtomicOp, Flow, Op, Relation, Sign, Space, Value, Width};
use crate::lift::Lifted;
use warplift_decoder::Generation;
use warplift_decoder::specs::Field;
use warplift_decoder::specs::fermi::field::*;

const WIDTHS: [Width; 8] = [
    Width::Byte(Unsigned),
    Width::Byte(Signed),
    Width::Half(Unsigned),
    Width::Half(Signed),
    Width::Word,
    Width::Double,
    Width::Quad,
    Width::Quad,
];

/// How many constant banks an address can choose among.
const INDEXED_BANKS: u8 = 16;

impl Lifter<'_> {
    pub(super) fn load(&mut self, space: Space) {
        // `__threadfence()` ends in `LDL RZ, [0]`, even in a kernel that has no local memory.
        // A load that nothing receives is a prefetch, which never faults.
        if self.get(DST) == RZ {
            return;
        }
        let access = self.access(space, self.has(WIDE_ADDRESS));
        self.load_into(DST, access);
    }

    pub(super) fn store(&mut self, space: Space) {
        let (access, data) = (self.access(space, self.has(WIDE_ADDRESS)), self.store_data());
        self.push(Op::Store(access, data));
    }

    pub(super) fn lock(&mut self, space: Space) -> Lifted {
        let access = self.access(space, false);
        let words = access.width.words();
        if words > 2 {
            return Err("a lock covers at most 64 bits");
        }
        let loaded = self.push(Op::LoadLock(access));
        self.write_words(self.get(DST), loaded, words);
        let won = self.part(loaded, words);
        let won = self.with(Compare(Relation::NE, Unsigned), won, 0);
        let outcome = match (self.source.generation, space) {
            (Generation::Kepler, _) => SUCCESS_PRED,
            (_, Space::Shared) => LDSLK_PRED,
            _ => LDLK_PRED,
        };
        self.write_predicate(outcome, won);
        Ok(())
    }

    pub(super) fn unlock(&mut self, space: Space) {
        let (access, data) = (self.access(space, false), self.store_data());
        self.push(Op::StoreUnlock(access, data));
    }

    /// A card may take a lock back, and then fails the store. Here a lock lasts until it is freed.
    pub(super) fn unlock_and_succeed(&mut self) {
        self.unlock(Space::Shared);
        self.step(Flow::Next);
        let stored = self.bool(true);
        self.write_predicate(SUCCESS_PRED, stored);
    }

    /// LD_LDU and LDS_LDU: a load from `space` and a generic one.
    pub(super) fn load_pair(&mut self, space: Space) {
        let [first, second] = PAIRED_WIDTHS[self.get(PAIR_WIDTHS) as usize].map(|width| WIDTHS[usize::from(width)]);
        let loads = [
            (PAIR_DST, space, SRC_A, space == Space::Generic && self.has(PAIR_WIDE_ADDRESS), PAIR_OFFSET_A, first),
            (DST, Space::Generic, SRC_B, self.has(WIDE_ADDRESS), PAIR_OFFSET_B, second),
        ];
        for (destination, space, register, wide, offset, width) in loads {
            let (base, offset) =
                (self.base(register, wide), self.instruction.get_signed(offset) * width.bytes() as i32);
            self.load_into(destination, Access { space, base, offset, width });
        }
    }

    pub(super) fn ldc(&mut self) {
        let access = self.constant_access(self.get(SRC_A), self.width());
        if self.has(LDC_MODE) {
            self.load_from_any_bank(access);
        } else if self.get(SRC_A) == RZ && access.width == Width::Word && access.offset % 4 == 0 {
            let word = self.constant_word(self.get(LDC_BANK) as u8, access.offset as u32);
            self.write(word);
        } else {
            self.load_into(DST, access);
        }
    }

    /// With no register the offset is the address, so it can't be negative.
    pub(super) fn constant_access(&mut self, register: u32, width: Width) -> Access {
        let offset = if register == RZ { self.get(LDC_OFFSET) as i32 } else { self.instruction.get_signed(LDC_OFFSET) };
        Access { space: Space::Constant(self.get(LDC_BANK) as u8), base: self.register(register), offset, width }
    }

    /// The high half of the address (`.IL`) or of the register (`.IS`, `.ISL`) is added to the bank's number, as on
    /// later generations. A bank that doesn't exist reads as zero.
    fn load_from_any_bank(&mut self, access: Access) {
        const LINEAR: u32 = 1;
        let sum = self.with(Add, access.base, access.offset as u32);
        let chooser = if self.get(LDC_MODE) == LINEAR { sum } else { access.base };
        let (distance, base) = (self.with(Shr(Unsigned), chooser, 16), self.with(And, sum, 0xffff));
        let mut words = vec![self.word(0); usize::from(access.width.words())];
        for (bank, step) in (self.get(LDC_BANK) as u8..INDEXED_BANKS).zip(0..) {
            let loaded = self.push(Op::Load(Access { space: Space::Constant(bank), base, offset: 0, ..access }));
            let chosen = self.with(Compare(Relation::EQ, Unsigned), distance, step);
            for (word, index) in words.iter_mut().zip(0..) {
                let part = self.part(loaded, index);
                *word = self.select(chosen, part, *word);
            }
        }
        for (word, register) in words.into_iter().zip(self.get(DST)..) {
            self.write_register(register, word);
        }
    }

    pub(super) fn atom(&mut self) {
        let (old, width) = self.atomic(ATOM_OFFSET);
        self.write_words(self.get(ATOM_DST), old, width.words());
    }

    pub(super) fn red(&mut self) {
        self.atomic(OFFSET);
    }

    fn atomic(&mut self, offset: Field) -> (Value, Width) {
        let kind = u64::from(self.get(ATOMIC_TYPE));
        let width = if kind == atomic_type::U64 { Width::Double } else { Width::Word };
        let (base, offset) = (self.base(SRC_A, self.has(WIDE_ADDRESS)), self.instruction.get_signed(offset));
        let operand = self.atomic_operand(DST, width);
        let op = match self.get(ATOMIC_OP) {
            _ if kind == atomic_type::F32 => AtomicOp::FloatAdd { flush: true },
            8 => AtomicOp::Exchange,
            9 => AtomicOp::CompareExchange(self.atomic_operand(SRC_C, width)),
            _ => self.reduction(if kind == atomic_type::S32 { Signed } else { Unsigned }),
        };
        (self.push(Op::Atomic(Access { space: Space::Generic, base, offset, width }, op, operand)), width)
    }

    pub(super) fn reduction(&self, sign: Sign) -> AtomicOp {
        use AtomicOp::*;
        [Add, Min(sign), Max(sign), Increment, Decrement, And, Or, Xor][self.get(ATOMIC_OP) as usize]
    }

    fn atomic_operand(&mut self, register: Field, width: Width) -> Value {
        self.base(register, width == Width::Double)
    }

    /// A block runs on one host thread, so its own order needs no fence.
    pub(super) fn membar(&mut self) {
        if self.has(MEMBAR_SCOPE) {
            self.push(Op::Fence);
        }
    }

    /// Prefetches and invalidations change no values.
    pub(super) fn cctl(&mut self) -> Lifted {
        const QUERY: u32 = 0;
        if self.get(CACHE_OP) == QUERY { Err("there is no cache whose state could be queried") } else { Ok(()) }
    }

    pub(super) fn width(&self) -> Width {
        WIDTHS[self.get(WIDTH) as usize]
    }

    pub(super) fn store_data(&mut self) -> [Value; 4] {
        let (first, words) = (self.get(DST), u32::from(self.width().words()));
        [0, 1, 2, 3].map(|index| self.register(if index < words { first + index } else { first }))
    }

    fn access(&mut self, space: Space, wide: bool) -> Access {
        let generic = space == Space::Generic;
        let offset = self.instruction.get_signed(if generic { OFFSET } else { WINDOW_OFFSET });
        Access { space, base: self.base(SRC_A, generic && wide), offset, width: self.width() }
    }

    fn base(&mut self, register: Field, wide: bool) -> Value {
        if wide { self.register_pair(self.get(register)) } else { self.register(self.get(register)) }
    }

    fn load_into(&mut self, destination: Field, access: Access) {
        let loaded = self.push(Op::Load(access));
        self.write_words(self.get(destination), loaded, access.width.words());
    }
}
