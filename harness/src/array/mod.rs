//! Arrays that are made, read, written and compared a chunk at a time, so that a large buffer is never copied whole.

pub(crate) mod compare;
pub(crate) mod file;
mod layout;
mod npy;
pub(crate) mod random;
pub(crate) mod text;

use std::io::{self, Write};

use sha2::{Digest, Sha256};

pub use warplift_driver::element::Element;
pub(crate) use warplift_driver::element::Number;

use file::ArrayFile;
pub use layout::Layout;
use random::Random;

/// Small enough to stay in the cache, and a multiple of every element's size.
const CHUNK_BYTES: u64 = 256 << 10;

/// Takes a chunk's offset and its little-endian bytes.
pub(crate) type Sink<'a> = dyn FnMut(u64, &[u8]) -> io::Result<()> + 'a;

/// An array that can be read from start to end.
pub(crate) trait Chunks {
    fn layout(&self) -> Layout;

    /// Gives `sink` each chunk in order.
    fn chunks(&self, sink: &mut Sink<'_>) -> io::Result<()>;

    fn sha256(&self) -> io::Result<String> {
        let mut hash = Sha256::new();
        self.chunks(&mut |_, chunk| hash.write_all(chunk))?;
        Ok(format!("{:x}", hash.finalize()))
    }
}

/// The offset and length of each chunk of so many bytes.
pub(crate) fn pieces(bytes: u64) -> impl Iterator<Item = (u64, usize)> {
    (0..bytes).step_by(CHUNK_BYTES as usize).map(move |offset| (offset, CHUNK_BYTES.min(bytes - offset) as usize))
}

/// An array that a launch file describes.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub(crate) layout: Layout,
    pub(crate) data: Data,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    /// The bits of every element.
    Fill(u64),
    Random(Random),
    Bytes(Vec<u8>),
    File(ArrayFile),
}

impl Chunks for Array {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn chunks(&self, sink: &mut Sink<'_>) -> io::Result<()> {
        let (element, size) = (self.layout.element, self.layout.element.size());
        let mut pieces = pieces(self.layout.bytes());
        let chunk_bytes = CHUNK_BYTES.min(self.layout.bytes()) as usize;
        match &self.data {
            Data::Fill(bits) => {
                let chunk = bits.to_le_bytes()[..size].repeat(chunk_bytes / size);
                pieces.try_for_each(|(offset, length)| sink(offset, &chunk[..length]))
            }
            Data::Random(random) => {
                let mut chunk = vec![0; chunk_bytes];
                pieces.try_for_each(|(offset, length)| {
                    random.fill(element, offset / size as u64, &mut chunk[..length]);
                    sink(offset, &chunk[..length])
                })
            }
            Data::Bytes(bytes) => {
                pieces.try_for_each(|(offset, length)| sink(offset, &bytes[offset as usize..][..length]))
            }
            Data::File(file) => file.read(self.layout, sink),
        }
    }
}
