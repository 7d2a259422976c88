//! Watchpoints, which stop a kernel when a store changes some memory.

use std::fmt;

use warplift_jit_runtime::stepper::{Space, Stepper, Store};
use warplift_loader::debug::Symbols;

use super::calls;
use super::expression::{self, Expression, Object, Reader, Style, Value};
use super::thread::Thread;

const MOST_BYTES: u64 = 16 << 20;

/// Memory that belongs to one block or to one thread ends with it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Owner {
    block: [u32; 3],
    /// Its warp and its lane.
    thread: Option<(u32, usize)>,
}

pub(super) struct Watchpoint {
    text: String,
    object: Object,
    symbols: Box<Symbols>,
    pointer_bytes: u64,
    owner: Option<Owner>,
    /// How many calls deep the thread was.
    depth: usize,
    contents: Vec<u8>,
}

impl Watchpoint {
    pub(super) fn new(
        text: &str,
        what: &Expression,
        stepper: &Stepper,
        thread: &Thread,
        lane: usize,
    ) -> Result<Self, String> {
        let Value::Object(object) = thread.evaluate(what)? else {
            return Err(format!("`{text}` is not in memory; a breakpoint with a condition can wait for it"));
        };
        let (space, address) = stepper.resolve(object.space, object.address);
        let (bytes, pointer_bytes) = thread.with_reader(|reader| (reader.size_of(&object.ty), reader.pointer_bytes));
        if !(1..=MOST_BYTES).contains(&bytes) {
            return Err(format!("from 1 to {MOST_BYTES} bytes can be watched; give a range, as in `{text}[0..16]`"));
        }
        let (block, warp, _) = stepper.place();
        let owner = match space {
            Space::Local => Some(Owner { block, thread: Some((warp, lane)) }),
            Space::Shared => Some(Owner { block, thread: None }),
            _ => None,
        };
        let (object, depth) = (Object { space, address, ..object }, stepper.call_stack(lane).len());
        let symbols = stepper.kernel().info().debug.symbols.clone().unwrap_or_default();
        let contents = vec![0; bytes as usize];
        let mut watchpoint = Self { text: text.to_owned(), object, symbols, pointer_bytes, owner, depth, contents };
        watchpoint.refresh(stepper).ok_or_else(|| format!("there is no memory at {address:#x}")).map(|()| watchpoint)
    }

    /// Whether it outlasts its launch.
    pub(super) fn is_global(&self) -> bool {
        self.owner.is_none()
    }

    /// Reads what is there now, which the host may have changed.
    pub(super) fn refresh(&mut self, stepper: &Stepper) -> Option<()> {
        let lane = self.owner.and_then(|owner| owner.thread).map_or(0, |(_, lane)| lane);
        for (address, byte) in (self.object.address..).zip(&mut self.contents) {
            *byte = stepper.read(self.object.space, lane, address)?;
        }
        Some(())
    }

    /// Whether it is of a variable whose function has returned, so that other calls use its place.
    pub(super) fn has_lapsed(&self, stepper: &Stepper) -> bool {
        let Some(Owner { block, thread: Some((warp, lane)) }) = self.owner else { return false };
        let (its_block, its_warp, _) = stepper.place();
        (block, warp) == (its_block, its_warp)
            && stepper.call_stack(lane).len() < self.depth
            && calls::calls(stepper, lane).first().is_none_or(|call| self.object.address < call.stack_pointer.into())
    }

    /// Says what a store of the current warp changed, if anything.
    pub(super) fn change(&mut self, stepper: &Stepper, store: &Store) -> Option<String> {
        let (block, warp, _) = stepper.place();
        let is_its = |owner: Owner| owner.block == block && owner.thread.is_none_or(|it| it == (warp, store.lane));
        if store.space != self.object.space || !self.owner.is_none_or(is_its) {
            return None;
        }
        let (start, now) = (self.object.address, |space, address| stepper.read(space, store.lane, address));
        let before = |_, address: u64| self.contents.get(address.wrapping_sub(start) as usize).copied();
        let stored = store.address..store.address + u64::from(store.bytes);
        let differs = |&at: &u64| before(store.space, at).is_some_and(|old| Some(old) != now(store.space, at));
        let address = stored.clone().find(differs)?;
        let reader = Reader { symbols: &self.symbols, pointer_bytes: self.pointer_bytes, byte: &now };
        let (way, part) = expression::part_at(&self.object, address, reader);
        let [old, new] = [Reader { byte: &before, ..reader }, reader].map(|reader| {
            let style = Style { is_hexadecimal: false, limit: 1 };
            expression::format(&Value::Object(part.clone()), reader, style).unwrap_or_else(|_| "?".to_owned())
        });
        for address in stored {
            if let Some(byte) = self.contents.get_mut(address.wrapping_sub(start) as usize) {
                *byte = now(store.space, address).unwrap_or(*byte);
            }
        }
        // A range has numbers of its own.
        let name = if self.text.contains("..") || self.text.contains('@') {
            format!("({})", self.text)
        } else {
            self.text.clone()
        };
        Some(format!("{name}{way} went from {old} to {new}"))
    }
}

impl fmt::Display for Watchpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
