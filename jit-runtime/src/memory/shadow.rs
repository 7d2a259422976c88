//! A mark for every byte of global memory, saying whether it holds a value that was written.

use crate::fault::Subject;
use crate::platform::Reservation;
use crate::{Error, Fault, FaultKind, Result, Site};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The mark of a byte that nothing has written. Fresh memory has it at no cost.
pub(crate) const NEVER: u8 = 0;
/// The mark of a byte with a proper value. Any other mark is one more than the index of its [`Trail`].
pub(crate) const WRITTEN: u8 = u8::MAX;
/// Padding is shorter than the largest alignment.
pub(crate) const PADDING_LIMIT: usize = 16;
/// The largest struct that is recognised by its padding coming again in the next one.
const STRUCT_LIMIT: usize = 64;

/// How an unwritten value came to be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Handling {
    /// Something was computed from it.
    Computed,
    /// It was only moved.
    Copied,
    /// It was moved along with proper values.
    Padding,
}

/// Where a stored value that was never written came from.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    /// What it was read from, and by whom.
    pub read: (String, Site),
    pub subject: Subject,
    pub handling: Handling,
    /// The kernel and the thread that stored it in global memory.
    pub store: Option<(String, Site)>,
}

#[derive(Debug)]
pub(crate) struct GlobalShadow {
    /// By the low word of the address.
    marks: Reservation,
    trails: Mutex<Vec<Trail>>,
    /// Whether another device may write the memory unseen, so that no byte is known never to have been written.
    shared: AtomicBool,
}

impl GlobalShadow {
    pub fn new() -> Result<GlobalShadow> {
        let marks = Reservation::growable(1 << 32).map_err(refused)?;
        Ok(GlobalShadow { marks, trails: Mutex::default(), shared: false.into() })
    }

    /// Makes marks for the segment's addresses up to this offset.
    pub fn grow(&self, end: u64) -> Result<()> {
        self.marks.grow(end as usize).map_err(refused)
    }

    /// The marks from an address, as far as `bytes` or the last mark.
    pub fn marks(&self, address: u64, bytes: u64) -> &[AtomicU8] {
        let end = self.marks.length() as u64;
        let start = (address % (1 << 32)).min(end);
        // SAFETY: the range is inside the reservation, which is otherwise touched only through `&mut self`.
        unsafe {
            std::slice::from_raw_parts(self.marks.start().add(start as usize).cast(), bytes.min(end - start) as usize)
        }
    }

    /// The marks of a whole segment, for kernels, which race on them as they do on the memory itself.
    pub fn start(&self) -> *mut u8 {
        self.marks.start()
    }

    pub fn mark_written(&self, address: u64, bytes: u64) {
        self.marks(address, bytes).iter().for_each(|mark| mark.store(WRITTEN, Relaxed));
    }

    pub fn mark_unwritten(&self, address: u64, bytes: u64) {
        self.marks(address, bytes).iter().for_each(|mark| mark.store(NEVER, Relaxed));
    }

    /// As [`GlobalShadow::mark_unwritten`], giving the marks' memory back.
    pub fn release(&mut self, address: u64, bytes: u64) {
        let (start, length) = ((address % (1 << 32)) as usize, self.marks(address, bytes).len());
        // SAFETY: `&mut self` shows that no slice of the marks is live.
        unsafe { self.marks.zero(start..start + length) };
    }

    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) {
        let [to, from] = [to, from].map(|address| self.marks(address, bytes));
        // SAFETY: both ranges are inside the reservation, and no kernel is running.
        unsafe { to.as_ptr().cast::<u8>().cast_mut().copy_from(from.as_ptr().cast(), to.len().min(from.len())) };
    }

    pub fn share(&self) {
        self.shared.store(true, Relaxed);
    }

    pub fn is_shared(&self) -> bool {
        self.shared.load(Relaxed)
    }

    /// The mark for a trail. With no room for another, the value counts as never written, which loses only its history.
    pub fn intern(&self, trail: Trail) -> u8 {
        let key = |trail: &Trail| {
            (
                trail.read.1.address,
                trail.handling,
                trail.store.as_ref().map(|(kernel, site)| (kernel.clone(), site.address)),
            )
        };
        let mut trails = self.trails();
        let index =
            trails.iter().position(|old| key(old) == key(&trail) && old.read.1.instruction == trail.read.1.instruction);
        let index = index.unwrap_or(trails.len());
        if index + 1 >= WRITTEN.into() {
            return NEVER;
        }
        if index == trails.len() {
            trails.push(trail);
        }
        index as u8 + 1
    }

    pub fn trail(&self, mark: u8) -> Trail {
        self.trails()[usize::from(mark) - 1].clone()
    }

    pub fn handling(&self, mark: u8) -> Handling {
        self.trails()[usize::from(mark) - 1].handling
    }

    fn trails(&self) -> MutexGuard<'_, Vec<Trail>> {
        self.trails.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What is wrong with bytes that the host reads, which makes them results. `name` describes an address.
    pub fn results(&self, address: u64, bytes: u64, name: impl Fn(u64) -> String) -> Vec<(Fault, Subject)> {
        let trails = self.trails();
        let mut found: Vec<Option<Fault>> = vec![None; trails.len()];
        let marks = self.marks(address, if trails.is_empty() { 0 } else { bytes });
        let mut end = 0;
        for run in marks.chunk_by(|a, b| is_trail(a) == is_trail(b)) {
            end += run.len();
            let (start, index) = (end - run.len(), usize::from(run[0].load(Relaxed)).wrapping_sub(1));
            let Some(Trail { read, handling, store: Some((kernel, site)), .. }) = trails.get(index) else { continue };
            let is_padding = match handling {
                Handling::Computed => false,
                Handling::Copied => looks_like_padding(marks, address, start..end),
                Handling::Padding => true,
            };
            if !is_padding {
                let fault = found[index].get_or_insert_with(|| {
                    let message = format!(
                        "the result at {} depends on a value that was never written",
                        name(address + start as u64)
                    );
                    let fault = Fault::new(FaultKind::Uninitialized, kernel, message);
                    Fault { site: Some(site.clone()), related: Some(read.clone()), count: 0, ..fault }
                });
                fault.count += run.len().div_ceil(4) as u64;
            }
        }
        found.into_iter().zip(&*trails).filter_map(|(fault, trail)| Some((fault?, trail.subject.clone()))).collect()
    }
}

fn refused(error: std::io::Error) -> Error {
    Error::Host("memory for the init check", error)
}

fn is_trail(mark: &AtomicU8) -> bool {
    !matches!(mark.load(Relaxed), NEVER | WRITTEN)
}

/// Whether a run of copied bytes is short, follows a proper value, and either ends a word or comes again soon.
fn looks_like_padding(marks: &[AtomicU8], address: u64, run: Range<usize>) -> bool {
    let follows_a_value = run.start.checked_sub(1).is_some_and(|before| marks[before].load(Relaxed) == WRITTEN);
    let ends_a_word = !(address + run.start as u64).is_multiple_of(4) && (address + run.end as u64).is_multiple_of(2);
    let (before, after) = (&marks[run.start.saturating_sub(STRUCT_LIMIT)..run.start], &marks[run.end..]);
    let recurs = before.iter().chain(after.iter().take(STRUCT_LIMIT)).any(is_trail);
    run.len() < PADDING_LIMIT && follows_a_value && (ends_a_word || recurs)
}
