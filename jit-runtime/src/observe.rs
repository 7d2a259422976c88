//! The hook through which checks, statistics and traces watch the interpreter.

use crate::Fault;
use crate::frame::{Base, Frame, Place};
use crate::lanes::each_lane;
use crate::view::{View, effective_address, resolve_generic};
use warplift_translator::ir::{Access, Inst, LANES, Pc, Space, Type, Value};
use warplift_translator::state::{Row, Warp};

/// Watches one resident block at a time, for one launch. It reports to something shared, at the latest when dropped.
///
/// A block that is watched is interpreted. Unless only an estimate watches, that is as the program was lifted, with
/// nothing optimised away.
pub(crate) trait Observer: Send {
    /// A block is about to start.
    fn start_block(&mut self, _view: &View) {}

    /// Whether it must see the block that has started. If no observer must, the block may run in generated code.
    fn watches_block(&self) -> bool {
        true
    }

    /// Whether it must be shown a warp's next instruction even if that touches no memory, barrier or host function.
    fn sees_arithmetic(&self, _warp: u32) -> bool {
        true
    }

    /// A warp of the block has done an instruction's work. An instruction whose ops fault is not shown.
    fn executed(&mut self, executed: &Executed);

    /// A host function has read a byte for a thread.
    fn host_read(&mut self, _read: &HostRead) {}

    /// A barrier has opened.
    fn released(&mut self, _release: Release) {}

    /// The bugs that it has found since the last call, for a debugger to stop at.
    fn news(&mut self) -> &[Fault] {
        &[]
    }
}

/// A byte at a generic address, read for the call at `warp.pc`.
pub(crate) struct HostRead<'a> {
    pub warp: &'a Warp,
    pub lane: usize,
    pub address: u64,
}

/// The opening of a barrier. Bit n of a mask is warp n.
#[derive(Clone, Copy)]
pub(crate) struct Release {
    pub barrier: u32,
    pub arrived: u32,
    /// Those of `arrived` that waited, and now go on.
    pub waiting: u32,
    /// Whether every unfinished warp waited.
    pub is_whole_block: bool,
}

/// Makes the observers for one more resident block, on any of the launch's threads.
pub(crate) type Observers<'a> = dyn Fn() -> Vec<Box<dyn Observer + 'a>> + Sync + 'a;

/// An instruction whose ops have run, apart from its writes to registers and predicates.
pub(crate) struct Executed<'a> {
    pub pc: Pc,
    pub inst: &'a Inst,
    /// As it was before the instruction; its `mask` is the active lanes.
    pub warp: &'a Warp,
    /// The active lanes for which the guard held. If there are none, no op ran and values hold anything.
    pub lanes: u32,
    pub view: &'a View,
    pub frame: Frame,
    /// Where the value of each of its ops is in the frame.
    pub places: &'a [Place],
}

impl Executed<'_> {
    /// One word of a value, in every lane. Lanes that didn't execute hold anything.
    #[inline]
    pub fn word(&self, value: Value, word: usize) -> &Row {
        let kind = self.inst.ops[usize::from(value.0)].result();
        assert!(matches!(kind, Type::Words(words) if word < words.into()));
        // SAFETY: each word of such a value is a row of the frame, which nothing writes while this is borrowed.
        unsafe { &*self.frame.row(self.places[usize::from(value.0)][word]) }
    }

    /// The executing lanes in which a boolean holds.
    #[inline]
    pub fn holds(&self, value: Value) -> u32 {
        // SAFETY: every place starts with a readable word.
        self.lanes & unsafe { *self.frame.word(self.places[usize::from(value.0)][0]) }
    }

    /// Whether the op at this index gives the same all through the launch, as a load from a known constant does.
    #[inline]
    pub fn is_uniform(&self, index: usize) -> bool {
        self.places[index][0].is_in(Base::Uniforms)
    }

    /// Where a lane's access went. A generic address becomes a global, shared or local one.
    #[inline(always)]
    pub fn address(&self, access: &Access, lane: usize) -> (Space, u64) {
        resolve_generic(access.space, self.asked_address(access, lane) & self.view.address_mask(access.width))
    }

    /// The address that a lane gave, with any low bits that the card drops.
    #[inline(always)]
    pub fn asked_address(&self, access: &Access, lane: usize) -> u64 {
        let wide = self.inst.ops[usize::from(access.base.0)].result() == Type::Words(2);
        let word = |word| self.word(access.base, word).0[lane];
        effective_address(word(0), wide.then(|| word(1)), access.offset)
    }

    /// Each space that an access went to, with the lanes that went there and every lane's address.
    pub fn by_space(&self, access: &Access) -> impl Iterator<Item = (Space, u32, [u64; LANES])> {
        let places: [_; LANES] = std::array::from_fn(|lane| self.address(access, lane));
        let mut left = self.lanes;
        std::iter::from_fn(move || {
            let (space, _) = places[each_lane(left).next()?];
            let lanes = each_lane(left).filter(|&lane| places[lane].0 == space).fold(0, |all, lane| all | 1 << lane);
            left &= !lanes;
            Some((space, lanes, places.map(|(_, address)| address)))
        })
    }
}
