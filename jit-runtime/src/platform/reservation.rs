//! Address space that is taken as it is needed, between guard pages.

use super::pages;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// A multiple of every host's page size, and the size of a guard.
const PAGE: usize = 1 << 16;

/// Addresses that nothing else in the process will be given. They start out untouchable.
#[derive(Debug)]
pub(crate) struct Claim(Range<usize>);

impl Claim {
    fn new(at: Option<usize>, bytes: usize) -> io::Result<Claim> {
        pages::reserve(at, bytes).map(|start| Claim(start..start + bytes)).map_err(|error| refusal(error, bytes))
    }

    /// A page at the first of some addresses that is free.
    pub fn first_of(addresses: impl Iterator<Item = usize>) -> io::Result<Claim> {
        let mut claims = addresses.map(|at| Claim::new(Some(at), PAGE));
        let is_taken = |claim: &io::Result<_>| claim.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::AddrInUse);
        claims.find(|claim| !is_taken(claim)).unwrap_or_else(|| Err(io::Error::other("every place for it is taken")))
    }

    pub fn start(&self) -> usize {
        self.0.start
    }

    /// Takes the addresses that follow too, as far as `end`.
    fn extend(&mut self, end: usize) -> io::Result<()> {
        if let Some(more @ 1..) = end.checked_sub(self.0.end) {
            pages::reserve(Some(self.0.end), more).map_err(|error| refusal(error, more))?;
            self.0.end = end;
        }
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // SAFETY: the pages are this claim's.
        unsafe { pages::release(self.0.clone()) };
    }
}

fn refusal(error: io::Error, bytes: usize) -> io::Error {
    let message = match pages::limit().filter(|_| error.kind() == io::ErrorKind::OutOfMemory) {
        Some(limit) => {
            format!(
                "{bytes} more bytes don't fit in the {limit} of address space that `ulimit -v {}` allows",
                limit >> 10
            )
        }
        None => format!("{bytes} bytes were refused: {error}"),
    };
    io::Error::new(error.kind(), message)
}

/// Zeroed memory that costs nothing until it is written, and that grows without moving. A touch just outside it
/// crashes the process, which is the last defence against a wrong address check.
#[derive(Debug)]
pub(crate) struct Reservation {
    start: usize,
    capacity: usize,
    /// How much may be touched. It never shrinks.
    length: AtomicUsize,
    /// Both guards, and at least `length` between them.
    claim: Mutex<Claim>,
}

impl Reservation {
    pub fn new(bytes: usize) -> io::Result<Reservation> {
        let capacity = bytes.next_multiple_of(PAGE);
        let reservation = Reservation::within(Claim::new(None, capacity + 2 * PAGE)?, capacity);
        reservation.grow(bytes).map(|()| reservation)
    }

    /// An empty one with room to grow to `capacity`, a multiple of 64 KiB.
    pub fn growable(capacity: usize) -> io::Result<Reservation> {
        let whole = capacity + 2 * PAGE;
        if pages::limit().is_none() {
            return Ok(Reservation::within(Claim::new(None, whole)?, capacity));
        }
        // Even unused addresses count against the limit, so the room isn't claimed. It is found far from where the
        // host puts its mappings, which the same limit keeps from spreading that far.
        const SPACING: usize = 8 << 30;
        assert!(whole <= SPACING);
        let far = Claim::new(None, PAGE)?.start() / 2 / SPACING;
        Ok(Reservation::within(Claim::first_of((1..far).rev().map(|slot| slot * SPACING))?, capacity))
    }

    fn within(claim: Claim, capacity: usize) -> Reservation {
        Reservation { start: claim.start() + PAGE, capacity, length: 0.into(), claim: Mutex::new(claim) }
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start as *mut u8
    }

    /// How many bytes may be touched.
    #[inline]
    pub fn length(&self) -> usize {
        self.length.load(Ordering::Acquire)
    }

    /// Makes it at least this long.
    pub fn grow(&self, bytes: usize) -> io::Result<()> {
        let mut claim = self.claim.lock().unwrap_or_else(PoisonError::into_inner);
        let (old, new) = (self.length(), bytes.next_multiple_of(PAGE));
        assert!(new <= self.capacity);
        if new > old {
            claim.extend(self.start + new + PAGE)?;
            // SAFETY: the pages are inside the claim.
            unsafe { pages::commit(self.start + old..self.start + new) }.map_err(|error| refusal(error, new - old))?;
            self.length.store(new, Ordering::Release);
        }
        Ok(())
    }

    /// The host addresses of some of its bytes.
    fn addresses(&self, bytes: Range<usize>) -> Range<usize> {
        assert!(bytes.start <= bytes.end && bytes.end <= self.length());
        self.start + bytes.start..self.start + bytes.end
    }

    /// Asks for large pages in a range, which make a big buffer far cheaper to touch first and to gather from.
    pub fn prefer_large_pages(&self, bytes: Range<usize>) {
        let inside = whole_units(&self.addresses(bytes), 2 << 20);
        if !inside.is_empty() {
            pages::prefer_large(inside);
        }
    }

    /// Zeroes a range, and gives its whole pages back to the host if there are many.
    ///
    /// # Safety
    /// No reference into the range may exist.
    pub unsafe fn zero(&self, bytes: Range<usize>) {
        let all = self.addresses(bytes);
        let inside = whole_units(&all, PAGE);
        // SAFETY: each piece is inside the committed pages, and the rest is the caller's promise.
        unsafe {
            let clear = |piece: Range<usize>| (piece.start as *mut u8).write_bytes(0, piece.len());
            if inside.len() >= 16 * PAGE && pages::discard(inside.clone()) {
                clear(all.start..inside.start);
                clear(inside.end..all.end);
            } else {
                clear(all);
            }
        }
    }

    /// Zeroes some whole pages, and makes them appear at the host address `at` as well.
    ///
    /// # Safety
    /// No reference into the pages may exist.
    pub unsafe fn alias(&self, pages: Range<usize>, at: usize) -> io::Result<Alias> {
        let claim = Claim::new(Some(at), pages.len())?;
        // SAFETY: both ranges are ours, and the rest is the caller's promise.
        unsafe { pages::share([at, self.addresses(pages.clone()).start], pages.len()) }?;
        Ok(Alias { _claim: claim })
    }

    /// Parts some pages from their [`Alias`], and zeroes them.
    ///
    /// # Safety
    /// No reference into the pages may exist.
    pub unsafe fn unalias(&self, pages: Range<usize>) {
        // SAFETY: the pages are committed, and the rest is the caller's promise.
        unsafe { pages::replace(self.addresses(pages)) };
    }
}

/// A second mapping of some of a reservation's pages, which lasts until it is dropped.
#[derive(Debug)]
pub(crate) struct Alias {
    _claim: Claim,
}

fn whole_units(range: &Range<usize>, unit: usize) -> Range<usize> {
    range.start.next_multiple_of(unit)..range.end / unit * unit
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// What `/proc/self/maps` says may be done at an address.
    fn permissions(address: usize) -> String {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let fields = maps.lines().map(|line| line.splitn(3, ['-', ' ']).collect::<Vec<_>>());
        let number = |text| usize::from_str_radix(text, 16).unwrap();
        let mut holding = fields.filter(|it| (number(it[0])..number(it[1])).contains(&address));
        holding.next().unwrap()[2][..3].to_owned()
    }

    #[test]
    fn guards_stay_on_both_sides_as_it_grows() {
        let (fixed, growing) = (Reservation::new(100).unwrap(), Reservation::growable(1 << 30).unwrap());
        let assert_guarded = |it: &Reservation| {
            let end = it.start + it.length();
            assert_eq!([it.start - 1, it.start, end - 1, end].map(permissions), ["---", "rw-", "rw-", "---"]);
        };
        assert_guarded(&fixed);
        for bytes in [1, 5 << 20, 1 << 30] {
            growing.grow(bytes).unwrap();
            assert_guarded(&growing);
        }
    }
}
