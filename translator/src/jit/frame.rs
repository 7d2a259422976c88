//! What generated code is given, and what it answers.

use crate::eval::LaneFn;
use crate::ir::Pc;
use crate::state::{Row, Warp};

/// A range of guest addresses that generated code may touch directly. It doesn't cross a multiple of 4 GiB.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Extent {
    /// Where its first byte is on the host.
    pub host: *mut u8,
    /// The low word of its first address, a multiple of 16.
    pub low: u32,
    /// The high word of its addresses.
    pub high: u32,
    /// Its size in bytes.
    pub len: u32,
}

/// Global memory's [`Extent`] is never this close to a multiple of 4 GiB, so a smaller offset can't wrap a wide address
/// into it.
pub(crate) const EXTENT_MARGIN: u32 = 1 << 23;

/// The size of every constant bank.
pub(crate) const BANK_BYTES: u32 = 1 << 16;

macro_rules! function_types {
    ($abi:literal) => {
        /// Runs the ops of one instruction for some lanes, and says whether that went without a fault.
        pub type Interpret = unsafe extern $abi fn(frame: *mut Frame, warp: *mut Warp, pc: Pc, lanes: u32) -> bool;

        /// Generated code. It gives turns to the warps from [`Frame::warp`] on, and returns an [`Outcome`]'s number.
        pub type Function = unsafe extern $abi fn(frame: *mut Frame) -> u32;
    };
}

// On x86-64 generated code keeps to the System V convention, even under Windows.
#[cfg(target_arch = "x86_64")]
function_types!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
function_types!("C");

/// One block, as generated code sees it. Everything is reached through here, so the code has no relocations.
#[derive(Debug)]
#[repr(C)]
pub struct Frame {
    /// The block's first warp.
    pub warps: *mut Warp,
    /// Just past its last.
    pub warps_end: *mut Warp,
    /// The warp to start with and, afterwards, the one that the outcome is about.
    pub warp: *mut Warp,
    /// While this is zero, generated code releases barriers itself and starts the next pass. Running out of fuel
    /// sets it.
    pub last_pass: u32,
    /// Device memory.
    pub global: Extent,
    /// The block's shared memory.
    pub shared: Extent,
    /// The first warp's local memory, with its length for one thread.
    pub local: Extent,
    /// Bytes from one warp's local memory to the next.
    pub local_stride: usize,
    /// The constant banks, 64 KiB each.
    pub banks: [*const u8; 32],
    /// The values of [`crate::ir::Special`] that the code isn't specialised on.
    pub place: Place,
    /// Called for the instructions that aren't inline.
    pub interpret: Interpret,
    /// The function for each of [`super::Tables::calls`].
    pub calls: *const LaneFn,
    /// [`super::Tables::patterns`].
    pub patterns: *const Row,
    /// [`Frame::LANE_MASKS`].
    pub lane_masks: [[u32; 4]; 16],
}

impl Frame {
    /// Each set of four lanes as a vector mask.
    pub const LANE_MASKS: [[u32; 4]; 16] = {
        let mut masks = [[0; 4]; 16];
        let mut bit = 0;
        while bit < 64 {
            masks[bit / 4][bit % 4] = if (bit / 4) >> (bit % 4) & 1 == 1 { u32::MAX } else { 0 };
            bit += 1;
        }
        masks
    };
}

/// Where a block is. Each field is the [`crate::ir::Special`] of that name.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[expect(missing_docs, reason = "documented with `Special`")]
pub struct Place {
    pub block_index: [u32; 3],
    pub grid_size: [u32; 3],
    pub multiprocessor: u32,
    pub multiprocessors: u32,
    pub grid: u32,
    pub shared_size: u32,
    pub stack_limit: u32,
}

/// Why generated code returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every warp has had its turn.
    PassOver,
    /// The interpreter must carry on with this warp's turn.
    Left,
    /// [`Frame::interpret`] reported a fault.
    Faulted,
    /// As `Left`, because this one of [`super::Tables::guesses`] was wrong.
    WrongGuess(usize),
}

impl Outcome {
    pub(crate) fn number(self) -> u32 {
        match self {
            Outcome::PassOver => 0,
            Outcome::Left => 1,
            Outcome::Faulted => 2,
            Outcome::WrongGuess(index) => 3 + index as u32,
        }
    }
}

impl From<u32> for Outcome {
    #[inline]
    fn from(number: u32) -> Outcome {
        match number {
            0 => Outcome::PassOver,
            1 => Outcome::Left,
            2 => Outcome::Faulted,
            _ => Outcome::WrongGuess(number as usize - 3),
        }
    }
}
