//! Copies of all the memory that kernels can write, for running a launch twice.

use super::extent::Extent;
use super::global::Memory;

const CHUNK: usize = 1 << 16;
static ZEROS: [u8; CHUNK] = [0; CHUNK];

/// Memory's contents at one time. It borrows nothing, so each call is given the same memory, with the same ranges.
pub(crate) struct Snapshot {
    /// For each chunk, where it was, and its bytes unless they were all zero.
    chunks: Vec<(Extent, Option<Box<[u8]>>)>,
}

/// Where memory differs from a snapshot.
pub(crate) struct Difference {
    /// The first word that does.
    pub address: u64,
    pub then: u32,
    pub now: u32,
    /// How many do.
    pub words: u64,
}

impl Snapshot {
    pub fn of(memory: &Memory) -> Snapshot {
        let split = |whole: Extent| {
            (0..whole.length).step_by(CHUNK).map(move |offset| Extent {
                start: whole.start + offset,
                length: (whole.length - offset).min(CHUNK as u64),
                host: whole.host.wrapping_add(offset as usize),
            })
        };
        let copy = |chunk: Extent| {
            // SAFETY: it is part of one of the memory's extents, and no kernel is running.
            let bytes = unsafe { contents(&chunk) };
            (bytes != &ZEROS[..bytes.len()]).then(|| bytes.into())
        };
        let extents = std::iter::once(memory.extent()).chain(memory.other_extents());
        Snapshot { chunks: extents.flat_map(split).map(|chunk| (chunk, copy(chunk))).collect() }
    }

    /// The chunks that have changed, each with what it held. The memory must still have them.
    fn changed<'s>(&'s self, memory: &'s Memory) -> impl Iterator<Item = (&'s Extent, &'s [u8])> {
        self.chunks.iter().filter_map(|(chunk, then)| {
            assert!(memory.locate(chunk.start, chunk.length) == Some(chunk.host));
            let then = then.as_deref().unwrap_or(&ZEROS[..chunk.length as usize]);
            // SAFETY: the memory has the chunk, and no kernel is running.
            (unsafe { contents(chunk) } != then).then_some((chunk, then))
        })
    }

    /// Puts the memory back as it was, and keeps in its place what the memory held.
    pub fn exchange(&mut self, memory: &mut Memory) {
        let mut swapped = Vec::new();
        for (chunk, then) in self.changed(memory) {
            // SAFETY: the memory has the chunk, and no kernel is running.
            unsafe {
                swapped.push((chunk.start, Box::from(contents(chunk))));
                chunk.host.copy_from(then.as_ptr(), then.len());
            }
        }
        let mut swapped = swapped.into_iter().peekable();
        for (chunk, kept) in &mut self.chunks {
            if let Some((_, bytes)) = swapped.next_if(|(start, _)| *start == chunk.start) {
                *kept = Some(bytes);
            }
        }
    }

    pub fn difference(&self, memory: &Memory) -> Option<Difference> {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let mut differences = self.changed(memory).flat_map(|(chunk, then)| {
            // SAFETY: the memory has the chunk, and no kernel is running.
            let pairs = then.chunks(4).zip(unsafe { contents(chunk) }.chunks(4));
            let all = (chunk.start..).step_by(4).zip(pairs).filter(|(_, (then, now))| then != now);
            all.map(|(address, (then, now))| Difference { address, then: word(then), now: word(now), words: 1 })
        });
        let first = differences.next()?;
        Some(Difference { words: 1 + differences.count() as u64, ..first })
    }
}

/// # Safety
/// The extent must be live, and nothing may write it while the result is in use.
unsafe fn contents(chunk: &Extent) -> &[u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(chunk.host, chunk.length as usize) }
}
