//! Special registers.

use super::Lowerer;
use super::operand::narrow;
use crate::error::{Position, Result};
use crate::ir::{Op, Src, Words};
use crate::syntax::Reference;
use warplift_decoder::specs::fermi::field::SPECIAL;
use warplift_loader::Arch;

/// The machine's special registers.
pub mod register {
    pub const LANE: u64 = 0x00;
    pub const CONFIGURATION: u64 = 0x02;
    pub const PLACE: u64 = 0x03;
    pub const COUNTERS: u64 = 0x04;
    pub const THREAD: u64 = 0x21;
    pub const BLOCK: u64 = 0x25;
    pub const GRID: u64 = 0x2c;
    pub const SHARED_SIZE: u64 = 0x32;
    pub const LANE_MASKS: u64 = 0x38;
    /// Two words that count at half the rate of `%clock`.
    pub const CLOCK: u64 = 0x50;
}

const LANE_MASKS: [&str; 5] = ["%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge"];

fn numbered(name: &str, prefix: &str, count: u64) -> Option<u64> {
    name.strip_prefix(prefix)?.parse().ok().filter(|&number| number < count)
}

impl Lowerer<'_, '_> {
    pub fn s2r(&mut self, number: u64) -> Src {
        self.word(Op::S2r, SPECIAL.place(number), &[])
    }

    pub fn special(&mut self, reference: &Reference, at: Position) -> Result<Words> {
        let name = reference.name;
        let value = match reference.selector {
            Some(axis) => self.coordinate(name, axis).map(narrow),
            None if name.starts_with("%clock") => self.clock(name),
            None => self.scalar_special(name).map(narrow),
        };
        value.ok_or_else(|| match name {
            _ if name.starts_with("%globaltimer") => at.needs(name, Arch(35)),
            _ if name.contains("cluster") && name.starts_with('%') => at.needs(name, Arch(90)),
            _ => at.invalid(format!("`{name:.100}` is not declared")),
        })
    }

    fn coordinate(&mut self, name: &str, axis: &str) -> Option<Src> {
        let (axis, target) = (["x", "y", "z", "w"].iter().position(|name| *name == axis)? as u16, self.program.target);
        Some(match name {
            "%tid" | "%ctaid" | "%ntid" | "%nctaid" if axis == 3 => Src::ZERO,
            "%tid" => self.s2r(register::THREAD + u64::from(axis)),
            "%ctaid" => self.s2r(register::BLOCK + u64::from(axis)),
            "%ntid" => target.block_size.after(axis).into(),
            "%nctaid" => target.grid_size.after(axis).into(),
            _ => return None,
        })
    }

    fn clock(&mut self, name: &str) -> Option<Words> {
        let halved = [0, 1].map(|word| self.s2r(register::CLOCK + word));
        let [low, high] = self.shl_wide(halved, Src::imm(1));
        match name {
            "%clock" => Some(narrow(low)),
            "%clock_hi" => Some(narrow(high)),
            "%clock64" => Some([low, high]),
            _ => None,
        }
    }

    fn scalar_special(&mut self, name: &str) -> Option<Src> {
        let (number, position, bits) = match name {
            "%laneid" => (register::LANE, 0, 32),
            "%warpid" => (register::PLACE, 8, 7),
            "%smid" => (register::PLACE, 20, 9),
            "%nwarpid" => (register::CONFIGURATION, 8, 7),
            "%nsmid" => (register::CONFIGURATION, 20, 9),
            "%gridid" => (register::GRID, 0, 32),
            "%total_smem_size" => (register::SHARED_SIZE, 0, 32),
            // Only NVIDIA's own OpenCL driver sets these.
            _ if numbered(name, "%envreg", 32).is_some() => return Some(Src::ZERO),
            _ if let Some(counter) = numbered(name, "%pm", 8) => (register::COUNTERS + counter, 0, 32),
            _ => (register::LANE_MASKS + LANE_MASKS.iter().position(|mask| *mask == name)? as u64, 0, 32),
        };
        let word = self.s2r(number);
        Some(self.extract(word, position, bits, false))
    }
}
