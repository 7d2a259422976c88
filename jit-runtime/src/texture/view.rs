//! One level of an image, located in host memory for the length of a launch.

use super::{Image, Lanes, each};
use crate::memory::Memory;

#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    /// It isn't empty, and all of its bytes are at `host`.
    pub image: Image,
    /// Bytes from one texel, row and slice to the next. A cube's faces, and layers, are slices.
    pub strides: [u32; 3],
    host: *mut u8,
    bytes: u32,
}

// SAFETY: guests race on the memory behind a view, so it is only reached through raw pointers.
unsafe impl Send for View {}
// SAFETY: as above.
unsafe impl Sync for View {}

impl View {
    /// `None` if the image is empty, or its memory has been unmapped since it was bound.
    pub fn new(mut image: Image, memory: &Memory) -> Option<View> {
        if image.plain && memory.locate(image.address, image.bytes()).is_none() {
            image.size[0] = texels_in_memory(&image, memory);
        }
        let host = memory.locate(image.address, image.bytes()).filter(|_| image.size[0] != 0)?;
        // SAFETY: the launch borrows that memory.
        Some(unsafe { View::at(image, host) })
    }

    /// # Safety
    /// The image mustn't be empty, and its bytes must be at `host` for as long as the view is used.
    pub unsafe fn at(image: Image, host: *mut u8) -> View {
        let pitch = image.row_pitch() as u32;
        let strides = [image.texel_bytes(), pitch, pitch.wrapping_mul(image.sides()[1])];
        View { image, strides, host, bytes: image.bytes() as u32 }
    }

    /// The offset of its last texel.
    #[cfg(target_arch = "x86_64")]
    pub fn last_offset(&self) -> u32 {
        self.bytes - self.strides[0]
    }

    /// Where its first texel is.
    #[cfg(target_arch = "x86_64")]
    pub fn start(&self) -> *const u8 {
        self.host
    }

    /// The axes to address. The card keeps a 1D array as one row of a 2D one, so a y coordinate can show a border.
    #[inline(always)]
    pub fn axes(&self, has_y: bool) -> usize {
        match self.image.size {
            [_, _, (1..)] => 3,
            [_, (1..), _] => 2,
            _ => 1 + usize::from(has_y && !self.image.plain),
        }
    }

    /// Where `bytes` bytes at an offset are on the host, if they are inside.
    pub fn locate(&self, offset: u32, bytes: u32) -> Option<*mut u8> {
        (offset.checked_add(bytes)? <= self.bytes).then(|| self.host.wrapping_add(offset as usize))
    }

    /// The `T` at each lane's offset, which is kept inside the image.
    #[inline(always)]
    pub fn gather<T: Copy + Into<u32>>(&self, offsets: &Lanes<u32>, skip: u32) -> Lanes<u32> {
        let last = self.bytes.checked_sub(size_of::<T>() as u32).expect("a view holds at least one texel");
        let offsets = each!(|lane| offsets[lane].wrapping_add(skip).min(last));
        // SAFETY: the launch borrows the memory that holds the view's bytes, and no offset is past `last`.
        each!(|lane| unsafe { self.host.add(offsets[lane] as usize).cast::<T>().read_unaligned() }.into())
    }
}

/// How many of plain memory's texels come before the end of the range that it starts in.
fn texels_in_memory(image: &Image, memory: &Memory) -> u32 {
    let fits = |count: u32| memory.locate(image.address, u64::from(count) * u64::from(image.texel_bytes())).is_some();
    (0..u32::BITS).rev().fold(0, |count, bit| if fits(count | 1 << bit) { count | 1 << bit } else { count })
}
