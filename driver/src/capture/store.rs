//! A capture folder's data. Each file is named by its contents, so identical data is stored once.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use toml_edit::InlineTable;
use warplift_jit_runtime::Device;

use super::region::Region;

const CHUNK_BYTES: u64 = 1 << 20;

/// Takes data a piece at a time.
type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

pub(super) struct Store<'a>(pub &'a Path);

impl Store<'_> {
    /// Saves a cubin, and gives its path from the folder.
    pub fn cubin(&self, bytes: &[u8]) -> io::Result<String> {
        self.put(Sha256::new_with_prefix(bytes), "cubin", |sink| sink(bytes))
    }

    /// Saves device memory, and gives the launch file's entry for it. Zeros need no file.
    pub fn memory(&self, device: &mut Device, region: &Region) -> io::Result<InlineTable> {
        let (address, size, element) = (region.address, region.size, region.element());
        let (mut hash, mut all_zero) = (Sha256::new(), true);
        read(device, address, size, &mut |chunk| {
            hash.update(chunk);
            all_zero = all_zero && chunk.iter().all(|&byte| byte == 0);
            Ok(())
        })?;
        let mut entry = InlineTable::from_iter([("type", element.name())]);
        if all_zero {
            entry.extend([("count", (size / element.size() as u64) as i64), ("fill", 0)]);
        } else {
            entry.insert("file", self.put(hash, "bin", |sink| read(device, address, size, sink))?.into());
        }
        Ok(entry)
    }

    fn put(&self, hash: Sha256, extension: &str, contents: impl FnOnce(Sink) -> io::Result<()>) -> io::Result<String> {
        let digest = hash.finalize();
        let digits: String = digest[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        for suffix in std::iter::once(String::new()).chain((2..).map(|again| format!("-{again}"))) {
            let name = format!("data/{digits}{suffix}.{extension}");
            let path = self.0.join(&name);
            if !path.exists() {
                fs::create_dir_all(self.0.join("data"))?;
                crate::write_atomic(&path, |file| contents(&mut |chunk| file.write_all(chunk)))?;
                return Ok(name);
            }
            // A file that has been changed may be what another launch file now expects, so it stays.
            let mut stored = Sha256::new();
            io::copy(&mut fs::File::open(path)?, &mut stored)?;
            if stored.finalize() == digest {
                return Ok(name);
            }
        }
        unreachable!("the suffixes never end")
    }
}

fn read(device: &mut Device, address: u64, size: u64, sink: Sink) -> io::Result<()> {
    let mut buffer = vec![0; size.min(CHUNK_BYTES) as usize];
    (0..size).step_by(CHUNK_BYTES as usize).try_for_each(|offset| {
        let chunk = &mut buffer[..(size - offset).min(CHUNK_BYTES) as usize];
        device.read(address + offset, chunk).map_err(io::Error::other)?;
        sink(chunk)
    })
}
