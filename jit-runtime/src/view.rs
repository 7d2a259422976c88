//! Memory as a block sees it, and the check of an address against that.

use crate::memory::{Extent, LOCAL_WINDOW, Memory, SHARED_WINDOW, WINDOW};
use warplift_translator::ir::{LANES, Space, Special, Width};
use warplift_translator::jit::BankWord;
use warplift_translator::state::Row;

/// A block's memory and position, laid out for generated code to read.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct View {
    /// It crosses no multiple of 4 GiB. Other ranges are in the device's [`Memory`].
    pub global: Extent,
    pub shared: *mut u8,
    /// Warp 0's. Word `w` of lane `l` is at `(w * 32 + l) * 4`, and the next warp's follows.
    pub local: *mut u8,
    /// Each has [`crate::module::BANK_BYTES`] readable bytes.
    pub banks: [*const u8; 32],
    /// What can be touched without a fault: a multiple of 16, and a little more than the kernel asked for.
    pub shared_length: u32,
    /// Likewise, for each thread.
    pub local_length: u32,
    pub block_index: [u32; 3],
    pub block_size: [u32; 3],
    pub grid_size: [u32; 3],
    pub multiprocessor: u32,
    pub multiprocessors: u32,
    /// The number of the launch.
    pub grid: u32,
    pub shared_size: u32,
    pub stack_limit: u32,
    /// The block's number in the grid, x fastest.
    pub block_number: u64,
    /// Whether a misaligned access goes to the aligned address below, as on Tesla, and doesn't fault.
    pub drops_low_bits: bool,
}

// SAFETY: a view is only a description; the memory behind it is reached through raw pointers.
unsafe impl Send for View {}
// SAFETY: as above.
unsafe impl Sync for View {}

impl View {
    /// A warp's local memory.
    #[inline]
    pub fn local_of(&self, warp: u32) -> *mut u8 {
        self.local.wrapping_add(warp as usize * self.local_length as usize * LANES)
    }

    /// What a word of a constant bank holds.
    #[inline]
    pub fn bank_word(&self, word: BankWord) -> u32 {
        let bank = self.banks[usize::from(word.bank()) % 32];
        // SAFETY: every such word is within a bank's readable bytes.
        unsafe { bank.add(word.address() as usize).cast::<u32>().read_unaligned() }
    }

    /// The bits of an address that count.
    #[inline(always)]
    pub fn address_mask(&self, width: Width) -> u64 {
        if self.drops_low_bits { !u64::from(width.bytes() - 1) } else { u64::MAX }
    }

    /// The memory that `address` would be in. Global addresses get the device's own, wherever they are.
    #[inline(always)]
    pub fn region(&self, warp: u32, space: Space, address: u64) -> (Space, Extent) {
        let window = |start: u32| if space == Space::Generic { u64::from(start) } else { 0 };
        let extent = |host, start, length: u32| Extent { start, length: length.into(), host };
        match resolve_generic(space, address).0 {
            Space::Shared => (Space::Shared, extent(self.shared, window(SHARED_WINDOW), self.shared_length)),
            Space::Local => (Space::Local, extent(self.local_of(warp), window(LOCAL_WINDOW), self.local_length)),
            Space::Constant(bank) => (space, extent(self.banks[usize::from(bank) % 32].cast_mut(), 0, 1 << 16)),
            Space::Global | Space::Generic => (Space::Global, self.global),
        }
    }

    /// Where a thread's access is on the host, if it is inside memory.
    pub fn locate(&self, memory: &Memory, thread: Thread, space: Space, address: u64, bytes: u32) -> Option<Spot> {
        let (real_space, region) = self.region(thread.warp, space, address);
        let inside = region.locate(address, bytes.into());
        let address = resolve_generic(space, address).1;
        let (host, stride) = match real_space {
            Space::Local => {
                inside?;
                (region.host.wrapping_add(interleaved(address as u32, thread.lane)), size_of::<Row>())
            }
            Space::Global => (inside.or_else(|| memory.locate_outside(address, bytes.into()))?, 4),
            _ => (inside?, 4),
        };
        Some(Spot { host, stride, space: real_space, address })
    }

    /// A number that is the same for the whole block, or `None` for one that isn't.
    pub fn special(&self, special: Special) -> Option<u32> {
        let side = |sides: [u32; 3], axis: u8| sides.get(usize::from(axis)).copied();
        match special {
            Special::Lane | Special::Warp | Special::ThreadIndex(_) => None,
            Special::BlockIndex(axis) => side(self.block_index, axis),
            Special::BlockSize(axis) => side(self.block_size, axis),
            Special::GridSize(axis) => side(self.grid_size, axis),
            Special::Multiprocessor => Some(self.multiprocessor),
            Special::Multiprocessors => Some(self.multiprocessors),
            Special::Grid => Some(self.grid),
            Special::SharedSize => Some(self.shared_size),
            Special::StackLimit => Some(self.stack_limit),
        }
    }
}

/// One thread of a block.
#[derive(Clone, Copy)]
pub(crate) struct Thread {
    pub warp: u32,
    pub lane: usize,
}

pub(crate) fn effective_address(low: u32, high: Option<u32>, offset: i32) -> u64 {
    match high {
        Some(high) => (u64::from(high) << 32 | u64::from(low)).wrapping_add_signed(offset.into()),
        None => low.wrapping_add_signed(offset).into(),
    }
}

/// The space that an address is really in, and the address there.
#[inline(always)]
pub(crate) fn resolve_generic(space: Space, address: u64) -> (Space, u64) {
    let offset = address % u64::from(WINDOW);
    match space {
        Space::Generic if address - offset == u64::from(SHARED_WINDOW) => (Space::Shared, offset),
        Space::Generic if address - offset == u64::from(LOCAL_WINDOW) => (Space::Local, offset),
        Space::Generic => (Space::Global, address),
        _ => (space, address),
    }
}

/// Checked host memory for one lane's access.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub host: *mut u8,
    /// Bytes from each word to the next.
    pub stride: usize,
    pub space: Space,
    pub address: u64,
}

impl Spot {
    pub fn word(self, index: usize) -> *mut u8 {
        self.host.wrapping_add(index * self.stride)
    }
}

/// Where a lane's byte of local memory is, from the start of its warp's.
#[inline(always)]
pub(crate) fn interleaved(offset: u32, lane: usize) -> usize {
    offset as usize / 4 * size_of::<Row>() + lane * 4 + offset as usize % 4
}
