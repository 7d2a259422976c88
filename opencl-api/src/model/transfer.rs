//! Copies of boxes of bytes. A plain copy is a box of one row.

use warplift_jit_runtime::Device;

use crate::error::Result;

/// The size of a box.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub bytes: u64,
    pub rows: u64,
    pub slices: u64,
}

/// Where a box lies, on the host or on the device. Sums saturate, so that an overflow fails the check of bounds.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub start: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Region {
    pub fn row(bytes: u64) -> Region {
        Region { bytes, rows: 1, slices: 1 }
    }

    pub fn volume(self) -> u64 {
        self.bytes.saturating_mul(self.rows).saturating_mul(self.slices)
    }
}

impl Place {
    /// A box with no gaps.
    pub fn packed(start: u64, region: Region) -> Place {
        Place { start, row_pitch: region.bytes, slice_pitch: region.bytes.saturating_mul(region.rows) }
    }

    /// The place that is so many bytes, rows and slices further on.
    pub fn moved(self, [bytes, rows, slices]: [u64; 3]) -> Place {
        let steps = [bytes, rows.saturating_mul(self.row_pitch), slices.saturating_mul(self.slice_pitch)];
        Place { start: steps.into_iter().fold(self.start, u64::saturating_add), ..self }
    }

    /// The address after a box's last byte.
    pub fn end(self, region: Region) -> u64 {
        self.moved([region.bytes, region.rows - 1, region.slices - 1]).start
    }

    /// Where each row starts, in rising order.
    pub fn rows(self, region: Region) -> impl Iterator<Item = u64> {
        (0..region.slices).flat_map(move |slice| (0..region.rows).map(move |row| self.moved([0, row, slice]).start))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
    WithinDevice,
}

#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub direction: Direction,
    pub from: Place,
    pub to: Place,
    pub region: Region,
}

impl Transfer {
    /// A copy to or from the host, whichever `direction` says. The program vouches for `host` until it has run.
    pub fn with_host(direction: Direction, device: Place, host: Place, region: Region) -> Transfer {
        let (from, to) = if direction == Direction::ToHost { (device, host) } else { (host, device) };
        Transfer { direction, from, to, region }
    }

    pub fn run(&self, device: &mut Device) -> Result<()> {
        let is_packed = |place: Place| place.end(self.region) - place.start == self.region.volume();
        let region =
            if is_packed(self.from) && is_packed(self.to) { Region::row(self.region.volume()) } else { self.region };
        let host = |address: u64| {
            std::ptr::slice_from_raw_parts_mut(
                std::ptr::with_exposed_provenance_mut(address as usize),
                region.bytes as usize,
            )
        };
        for (from, to) in self.from.rows(region).zip(self.to.rows(region)) {
            match self.direction {
                // SAFETY: the program vouches for its memory.
                Direction::ToDevice => device.write(to, unsafe { &*host(from) })?,
                // SAFETY: as above.
                Direction::ToHost => device.read(from, unsafe { &mut *host(to) })?,
                Direction::WithinDevice => device.copy(to, from, region.bytes)?,
            }
        }
        Ok(())
    }

    /// Whether any byte is both read and written.
    pub fn overlaps(&self) -> bool {
        let mut targets = self.to.rows(self.region).peekable();
        self.from.rows(self.region).any(|source| {
            while targets.next_if(|target| target + self.region.bytes <= source).is_some() {}
            targets.peek().is_some_and(|&target| target < source + self.region.bytes)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_overlap_exactly_when_they_share_a_byte() {
        let region = Region { bytes: 3, rows: 2, slices: 2 };
        let bytes = |place: Place| place.rows(region).flat_map(|row| row..row + 3).collect::<Vec<_>>();
        let from = Place { start: 40, row_pitch: 8, slice_pitch: 24 };
        for start in 0..90 {
            let to = Place { start, row_pitch: 7, slice_pitch: 21 };
            let shared = bytes(from).iter().any(|byte| bytes(to).contains(byte));
            assert_eq!(Transfer { direction: Direction::WithinDevice, from, to, region }.overlaps(), shared, "{start}");
        }
    }
}
