//! Moves, votes and special registers.

use super::Lifter;
use super::flags::FLAGS;
use super::operand::PT;
use crate::ir::Func::*;
use crate::ir::{Op, Pred, Relation, Sign, Special, Value};
use crate::lift::Lifted;
use warplift_decoder::Generation;
use warplift_decoder::specs::fermi::field::*;

const WINDOW_BYTES: u32 = 1 << 24;
const SHARED_BANKS: u32 = 32;

/// Each predicate and flag, with its bit in P2R's and R2P's word.
fn packed_predicates() -> impl Iterator<Item = (Pred, u32)> {
    (0..PT).map(|bit| (Pred(bit as u8), bit)).chain(FLAGS.into_iter().zip(12..))
}

impl Lifter<'_> {
    pub(super) fn mov(&mut self) {
        let (mut value, lanes) = (self.b(), self.get(QUAD_LANES));
        if lanes != 0xf {
            let (chosen, own) = (self.word(lanes * 0x1111_1111), self.lane_bit());
            let bit = self.binary(And, chosen, own);
            let (left_out, old) = (self.is_zero(bit), self.register(self.get(DST)));
            value = self.select(left_out, old, value);
        }
        self.write(value);
    }

    pub(super) fn sel(&mut self) {
        let (a, b, first) = (self.a(), self.b(), self.predicate_c());
        let result = self.select(first, a, b);
        self.write(result);
    }

    pub(super) fn lepc(&mut self) {
        let address = self.instruction.address();
        let address = self.word(address);
        self.write(address);
    }

    /// The register gets the ballot, whatever the mode.
    pub(super) fn vote(&mut self) {
        let yes = self.predicate(PRED_A, PRED_A_NOT);
        let no = self.unary(BoolNot, yes);
        let [ayes, noes] = [yes, no].map(|vote| self.push(Op::Ballot(vote)));
        let (none, all) = (self.is_zero(ayes), self.is_zero(noes));
        let outcome = match self.get(VOTE_MODE) {
            0 => all,
            1 => self.unary(BoolNot, none),
            _ => self.binary(BoolOr, all, none),
        };
        self.write(ayes);
        self.write_predicate(VOTE_PRED, outcome);
    }

    pub(super) fn p2r(&mut self) {
        let (a, mask, half) = (self.a(), self.b(), 16 * self.get(FLAGS_HIGH));
        let mut packed = self.word(0);
        for (pred, bit) in self.predicates_in(mask) {
            let set = self.pred(pred);
            let bit = self.bits_if(set, 1 << (bit + half));
            packed = self.binary(Or, packed, bit);
        }
        let mask = self.with(Shl, mask, half);
        let result = self.blend(mask, packed, a);
        self.write(result);
    }

    pub(super) fn r2p(&mut self) {
        let (a, mask, half) = (self.a(), self.b(), 16 * self.get(FLAGS_HIGH));
        for (pred, bit) in self.predicates_in(mask) {
            let (mut value, chosen) = (self.bit_is_set(a, bit + half), self.bit_is_set(mask, bit));
            if self.constant(chosen).is_none() {
                let old = self.pred(pred);
                let differs = self.binary(BoolXor, old, value);
                let flips = self.binary(BoolAnd, differs, chosen);
                value = self.binary(BoolXor, old, flips);
            }
            self.set_pred(pred, value);
        }
    }

    /// Those that a mask may choose.
    fn predicates_in(&self, mask: Value) -> impl Iterator<Item = (Pred, u32)> + use<> {
        let mask = self.constant(mask).unwrap_or(u32::MAX);
        packed_predicates().filter(move |(_, bit)| mask >> bit & 1 == 1)
    }

    fn bit_is_set(&mut self, value: Value, bit: u32) -> Value {
        let bit = self.with(And, value, 1 << bit);
        self.with(Compare(Relation::NE, Sign::Unsigned), bit, 0)
    }

    pub(super) fn s2r(&mut self) -> Lifted {
        let value = self.special_register(self.get(SPECIAL) as u8)?;
        self.write(value);
        Ok(())
    }

    fn special_register(&mut self, number: u8) -> Lifted<Value> {
        use Special::*;
        let layout = self.abi().driver_bank.ok_or("only Fermi and Kepler have special registers")?;
        Ok(match number {
            0x00 => self.special(Lane),
            0x02 => {
                let count = self.packed(&[(Multiprocessors, 20)]);
                let warps = if self.source.generation == Generation::Fermi { 48 } else { 64 };
                self.with(Or, count, warps << 8)
            }
            0x03 => self.packed(&[(Lane, 0), (Warp, 8), (Multiprocessor, 20)]),
            // No profiler is attached, so the performance counters never count.
            0x04..=0x0b => self.word(0),
            0x20 => self.packed(&[(ThreadIndex(0), 0), (ThreadIndex(1), 16), (ThreadIndex(2), 26)]),
            0x21..=0x23 => self.special(ThreadIndex(number - 0x21)),
            0x25..=0x27 => self.special(BlockIndex(number - 0x25)),
            0x28 => {
                let [x, y, z] = [0, 1, 2].map(|axis| self.special(BlockSize(axis)));
                let area = self.binary(Mul, x, y);
                self.binary(Mul, area, z)
            }
            0x29..=0x2b => self.special(BlockSize(number - 0x29)),
            0x2c => self.special(Grid),
            0x2d..=0x2f => self.special(GridSize(number - 0x2d)),
            0x30 => self.constant_word(0, layout.shared_window),
            0x34 => self.constant_word(0, layout.local_window),
            0x31 | 0x35 => self.word(WINDOW_BYTES),
            0x32 => self.special(SharedSize),
            0x33 => self.word(SHARED_BANKS),
            0x36 | 0x37 => self.special(StackLimit),
            0x38..=0x3c => self.lane_mask(number - 0x38),
            0x50 | 0x51 => self.clock(number - 0x50),
            _ => return Err("this special register has no known value in a kernel"),
        })
    }

    fn packed(&mut self, fields: &[(Special, u32)]) -> Value {
        let zero = self.word(0);
        fields.iter().fold(zero, |packed, &(special, position)| {
            let value = self.special(special);
            let placed = self.with(Shl, value, position);
            self.binary(Or, packed, placed)
        })
    }

    fn lane_bit(&mut self) -> Value {
        let (one, lane) = (self.word(1), self.special(Special::Lane));
        self.binary(Shl, one, lane)
    }

    /// The lanes that are equal to this one, less, less or equal, greater, or greater or equal.
    fn lane_mask(&mut self, which: u8) -> Value {
        let own = self.lane_bit();
        let below = self.with(Sub, own, 1);
        let up_to = self.binary(Or, below, own);
        match which {
            0 => own,
            1 => below,
            2 => up_to,
            3 => self.not(up_to),
            _ => self.not(below),
        }
    }

    /// A word of the counter, which runs at half the rate of `%clock`.
    fn clock(&mut self, word: u8) -> Value {
        let (cycles, one) = (self.push(Op::Clock), self.word(1));
        let cycles = self.split(cycles);
        let halved = self.shift_wide(cycles, one, Sign::Unsigned);
        [halved.low, halved.high][usize::from(word)]
    }
}
