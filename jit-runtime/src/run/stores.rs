//! Tells a debugger what each instruction wrote, for its watchpoints.

use super::scheduler::lock;
use crate::lanes::each_lane;
use crate::observe::{Executed, Observer};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use warplift_translator::ir::{self, Op};

/// A space of memory, as one thread sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The device's memory and, on Fermi, the windows onto the other two.
    Generic,
    /// The block's.
    Shared,
    /// The thread's.
    Local,
    /// A bank of constants.
    Constant(u8),
}

impl From<Space> for ir::Space {
    fn from(space: Space) -> ir::Space {
        match space {
            Space::Generic => ir::Space::Generic,
            Space::Shared => ir::Space::Shared,
            Space::Local => ir::Space::Local,
            Space::Constant(bank) => ir::Space::Constant(bank),
        }
    }
}

impl From<ir::Space> for Space {
    fn from(space: ir::Space) -> Space {
        match space {
            ir::Space::Global | ir::Space::Generic => Space::Generic,
            ir::Space::Shared => Space::Shared,
            ir::Space::Local => Space::Local,
            ir::Space::Constant(bank) => Space::Constant(bank),
        }
    }
}

/// What one lane wrote.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// The lane.
    pub lane: usize,
    /// Never a window onto another space.
    pub space: Space,
    /// Where it starts.
    pub address: u64,
    /// How long it is.
    pub bytes: u32,
}

#[derive(Default)]
pub(super) struct StoreLog {
    pub is_on: AtomicBool,
    pub stores: Mutex<Vec<Store>>,
}

impl Observer for std::sync::Arc<StoreLog> {
    fn executed(&mut self, executed: &Executed) {
        let writes = executed.inst.ops.iter().filter(|op| !matches!(op, Op::Load(_) | Op::LoadLock(_)));
        for access in writes.filter(|_| self.is_on.load(Relaxed)).filter_map(Op::access) {
            lock(&self.stores).extend(each_lane(executed.lanes).map(|lane| {
                let (space, address) = executed.address(access, lane);
                Store { lane, space: space.into(), address, bytes: access.width.bytes() }
            }));
        }
    }
}
