//! What lanes do among themselves: writing one word at once, and writing a word that they have tested.

use crate::check::group::Group;
use crate::lanes::each_lane;
use warplift_translator::ir::{LANES, Pc, Space};
use warplift_translator::state::Row;

/// How many of a warp's tests are remembered.
const TESTS: usize = 4;
/// How many other accesses may come between a store and the load that looks for its winner.
const PATIENCE: u32 = 4;

/// A load whose value a store is about to count up or down.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub pc: Pc,
    pub space: Space,
    pub addresses: Row,
}

/// Lanes of one store that wrote different values to one address. The card keeps one, and doesn't say which.
#[derive(Clone, Copy)]
pub(super) struct Clash {
    pub pc: Pc,
    pub space: Space,
    pub address: u64,
    pub lanes: [usize; 2],
    /// Whether the values were equal only because each lane counted from the same one.
    pub is_count: bool,
    patience: u32,
}

impl Clash {
    pub fn find(pc: Pc, group: &Group, data: [&Row; 4], count: Option<&Count>) -> Option<Clash> {
        let counting =
            count.filter(|it| it.space == group.space).map_or(0, |it| equal_lanes(&it.addresses, &group.low));
        let (bits, words) = (u32::MAX >> (32 - 8 * group.bytes.min(4)), &data[..group.bytes.div_ceil(4) as usize]);
        let mut left = group.lanes;
        while let Some(first) = each_lane(left).next() {
            let fellows = left & equal_lanes(&group.low, &Row([group.low.0[first]; LANES]));
            let differs = |&lane: &usize| words.iter().any(|row| (row.0[lane] ^ row.0[first]) & bits != 0);
            let is_count = counting >> first & 1 == 1;
            if let Some(other) = each_lane(fellows & !(1 << first)).find(|lane| is_count || differs(lane)) {
                let (space, address) = (group.space, group.address(first));
                return Some(Clash { pc, space, address, lanes: [first, other], is_count, patience: PATIENCE });
            }
            left &= !fellows;
        }
        None
    }

    /// Whether a load is of the same address by the same lanes, as when they look to see whose tag stayed.
    pub fn is_read_back_by(&self, group: &Group) -> bool {
        group.space == self.space
            && self.lanes.iter().all(|&lane| group.lanes >> lane & 1 == 1 && group.address(lane) == self.address)
    }

    /// Counts another access by the warp, and says whether there have been too many.
    pub fn is_overdue(&mut self) -> bool {
        self.patience = self.patience.saturating_sub(1);
        self.patience == 0
    }
}

#[derive(Clone, Copy)]
struct Test {
    addresses: Row,
    lanes: u32,
    pc: Pc,
    space: Space,
    /// Whether every lane read the same word, with a plain load.
    is_of_a_flag: bool,
}

/// The addresses that a warp's threads have lately tested, at each of a few instructions.
#[derive(Clone, Default)]
pub(super) struct Tests(Vec<Test>);

impl Tests {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, pc: Pc, group: &Group, is_atomic: bool) {
        let is_of_a_flag = !is_atomic && group.lowest == group.highest && !group.lanes.is_power_of_two();
        let test = Test { addresses: group.low, lanes: group.lanes, pc, space: group.space, is_of_a_flag };
        match self.0.iter().position(|old| old.pc == pc) {
            Some(index) => self.0[index] = test,
            None if self.0.len() < TESTS => self.0.push(test),
            // The first is the kernel's opening test, such as whether the search is over, and stays.
            None => {
                self.0.remove(1);
                self.0.push(test);
            }
        }
    }

    /// The lanes of a store that tested the address first. Clearing a flag that all threads test doesn't count: it is
    /// what a loop does between rounds, and needs a barrier.
    #[inline(always)]
    pub fn marking(&self, group: &Group, values: &Row) -> u32 {
        self.0.iter().filter(|test| test.space == group.space).fold(0, |marking, test| {
            let clearing = if test.is_of_a_flag { equal_lanes(values, &Row::default()) } else { 0 };
            marking | test.lanes & equal_lanes(&test.addresses, &group.low) & !clearing
        })
    }
}

#[inline(always)]
fn equal_lanes(a: &Row, b: &Row) -> u32 {
    (0..LANES).fold(0, |lanes, lane| lanes | u32::from(a.0[lane] == b.0[lane]) << lane)
}
