//! A constant bank in host memory.

use crate::module::BANK_BYTES;
use crate::platform::Reservation;
use crate::{Error, Result};

/// [`BANK_BYTES`] bytes between guard pages.
pub(crate) struct Bank(Reservation);

impl Bank {
    pub fn new(contents: &[u8]) -> Result<Bank> {
        let mut bank = Bank(Reservation::new(BANK_BYTES).map_err(|error| Error::Host("a constant bank", error))?);
        bank.write(0, contents);
        Ok(bank)
    }

    pub fn start(&self) -> *const u8 {
        self.0.start()
    }

    /// Writes as much of `bytes` as fits.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        let length = bytes.len().min(BANK_BYTES - offset);
        self.bytes()[offset..][..length].copy_from_slice(&bytes[..length]);
    }

    /// Zeroes so many of its first bytes.
    pub fn clear(&mut self, bytes: usize) {
        self.bytes()[..bytes].fill(0);
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the reservation is this long, and is the bank's alone.
        unsafe { std::slice::from_raw_parts_mut(self.0.start(), BANK_BYTES) }
    }
}
