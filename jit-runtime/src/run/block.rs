//! A resident block: its warps and its own memory, reused for one block of the grid after another.

use super::job::Job;
use crate::interp::Code;
use crate::jit::Runner;
use crate::observe::Observer;
use crate::platform::Reservation;
use crate::state::BlockState;
use crate::{Error, Result};
use warplift_translator::ir::LANES;
use warplift_translator::state::{Row, Warp};

/// Where Tesla keeps `blockIdx` in shared memory.
const TESLA_BLOCK_INDEX: usize = 12;

/// The allocations behind a block, which outlast launches.
#[derive(Default)]
pub(super) struct Storage {
    warps: Vec<Warp>,
    /// The block size that `warps` were made for.
    size: [u32; 3],
    shared: Option<Reservation>,
    local: Option<Reservation>,
    scratch: Vec<Row>,
}

pub(super) struct Block<'a> {
    pub warps: Vec<Warp>,
    pub state: BlockState<'a>,
    pub code: &'a Code,
    /// Runs the warps, unless the launch is only interpreted.
    pub runner: Option<Runner<'a>>,
    /// Whether an observer must see this block, so that `runner` stands idle.
    pub is_watched: bool,
    /// How many more passes may run out of fuel before other blocks get a turn.
    pub patience: u32,
    pub passes: u64,
    /// Holds what `state.view` points into.
    storage: Storage,
}

impl<'a> Block<'a> {
    pub fn new(job: &'a Job<'a>, mut storage: Storage, observers: Vec<Box<dyn Observer + 'a>>) -> Result<Block<'a>> {
        let Job { context, code, variant, .. } = job;
        let (mut view, count) = (context.view, context.shape.threads().div_ceil(LANES as u32));
        if storage.size != view.block_size {
            storage.warps.clear();
            storage.warps.extend((0..count).map(|index| Warp::new(index, view.block_size)));
            storage.size = view.block_size;
        }
        storage.scratch.resize(code.scratch_rows.max(storage.scratch.len()), Row::default());
        let local = count as usize * LANES * view.local_length as usize;
        view.shared = provide(&mut storage.shared, view.shared_length as usize, "shared memory")?;
        view.local = provide(&mut storage.local, local, "local memory")?;
        let (warps, scratch) = (std::mem::take(&mut storage.warps), std::mem::take(&mut storage.scratch));
        let state = BlockState::new(context, view, scratch, observers);
        let runner = variant.as_ref().map(|variant| Runner::new(variant, code, &state));
        Ok(Block { warps, state, code, runner, is_watched: false, patience: 0, passes: 0, storage })
    }

    pub fn into_storage(self) -> Storage {
        Storage { warps: self.warps, scratch: self.state.scratch, ..self.storage }
    }

    /// Becomes the grid's block of this number, with its shared state as at the start. The warps are left as they are.
    #[inline]
    pub fn position(&mut self, number: u64) {
        let BlockState { view, context, .. } = &mut self.state;
        let [x, y, z] = match view.block_index {
            // Dividing would cost a short block much of its time.
            [x, y, z] if number == view.block_number + 1 && x + 1 < view.grid_size[0] => [x + 1, y, z],
            _ => {
                let [width, height, _] = view.grid_size.map(u64::from);
                [number % width, number / width % height, number / width / height].map(|index| index as u32)
            }
        };
        let multiprocessor = number as u32 % view.multiprocessors;
        (view.block_number, view.block_index, view.multiprocessor) = (number, [x, y, z], multiprocessor);
        if let Some(runner) = &mut self.runner {
            runner.position([x, y, z], multiprocessor);
        }
        if !context.shared_prefix.is_empty() {
            // SAFETY: the launch's shared memory holds its header and parameters, and no warp is running.
            unsafe {
                view.shared.copy_from_nonoverlapping(context.shared_prefix.as_ptr(), context.shared_prefix.len());
                view.shared.add(TESLA_BLOCK_INDEX).cast::<u32>().write((y << 16 | x).to_le());
            }
        }
        self.passes = 0;
        self.state.restart();
        self.is_watched = self.state.observers.iter().any(|observer| observer.watches_block());
    }
}

/// At least so many bytes between guard pages, kept in `slot` for later blocks.
fn provide(slot: &mut Option<Reservation>, bytes: usize, what: &'static str) -> Result<*mut u8> {
    if bytes > slot.as_ref().map_or(0, Reservation::length) {
        // The old pages go first, in case address space is short.
        *slot = None;
        *slot = Some(Reservation::new(bytes).map_err(|error| Error::Host(what, error))?);
    }
    Ok(slot.as_ref().map_or(std::ptr::null_mut(), Reservation::start))
}
