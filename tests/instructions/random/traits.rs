//! What sets one random program apart. Each trait takes it past some of the compiler's thresholds, and they combine.

use crate::sample::Rng;

#[rustfmt::skip]
const BLOCKS: &[[u32; 3]] = &[
    [32, 1, 1], [64, 1, 1], [128, 1, 1], [1, 1, 1], [7, 1, 1], [45, 1, 1], [16, 2, 1], [16, 5, 1], [8, 8, 1], [32, 3, 1],
    [5, 3, 4], [48, 2, 1], [16, 1, 1], [10, 10, 1], [16, 10, 1], [4, 4, 2],
];

/// The first of the data registers that only some programs have.
const FIRST_EXTRA: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// A tall grid has enough warps to be profiled first, so that its cold paths aren't compiled.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Data registers beyond the first 16. With the most, over 60 registers are live at once.
    pub extra_registers: u32,
    /// Half of the data registers are cleared at the end, so that their last values are dead.
    pub dead_values: bool,
    /// A run of arithmetic and stores that is longer than any region.
    pub long_run: bool,
    /// The depth of one nest of divergent branches, which may be more than compiled code follows.
    pub nest_depth: u32,
    /// Addresses at the edges of each space. Many such programs fault.
    pub edges: bool,
    /// Enough instructions to count as a large kernel.
    pub padded: bool,
    /// Many launches make code hot, and make wrong guesses frequent enough to be compiled again.
    pub launches: u32,
}

impl Traits {
    pub fn random(rng: &mut Rng) -> Traits {
        let is_tall = rng.one_in(8);
        Traits {
            grid: [1 + rng.below(3) as u32, if is_tall { 32 } else { 1 }, 1],
            block: *rng.pick(BLOCKS),
            extra_registers: *rng.pick(&[0, 0, 0, 12, 31, 31]),
            dead_values: rng.one_in(3),
            long_run: rng.one_in(10),
            nest_depth: if rng.one_in(10) { 4 + rng.below(36) as u32 } else { 0 },
            edges: rng.one_in(6),
            padded: rng.one_in(24),
            launches: if rng.one_in(7) && !is_tall { 40 } else { 1 },
        }
    }

    pub fn extra_registers(&self) -> std::ops::Range<u32> {
        FIRST_EXTRA..FIRST_EXTRA + self.extra_registers
    }

    /// The registers that statements may overwrite. Pairs and quads stay aligned in this order.
    pub fn data_registers(&self) -> Vec<u32> {
        (0..16).chain(self.extra_registers()).collect()
    }

    pub fn threads(&self) -> usize {
        self.grid.iter().chain(&self.block).product::<u32>() as usize
    }
}
