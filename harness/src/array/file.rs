//! Arrays in `.npy`, `.npz` and raw files.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::npy::{self, Header, invalid};
use super::{Chunks, Layout, Sink, pieces};
use crate::error::unknown;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Npy,
    Npz,
    /// Numbers in rows and columns.
    Text,
    Raw,
}

impl Format {
    pub(crate) fn of(path: impl AsRef<Path>) -> Self {
        match path.as_ref().extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "npy" => Self::Npy,
            Some(extension) if extension == "npz" => Self::Npz,
            Some(extension) if ["csv", "tsv", "txt"].iter().any(|text| extension == *text) => Self::Text,
            _ => Self::Raw,
        }
    }
}

/// One array on disk. It is read piece by piece when it is needed, and never held whole.
#[derive(Clone, Debug)]
pub(crate) struct ArrayFile {
    pub(crate) path: PathBuf,
    /// The array's name in an `.npz`.
    pub(crate) key: String,
}

impl ArrayFile {
    /// The array's type and length, or `None` for a raw file.
    pub(crate) fn layout(&self) -> io::Result<Option<Layout>> {
        self.open(|header, _| Ok(header.map(|header| header.layout)))
    }

    pub(super) fn read(&self, layout: Layout, sink: &mut Sink<'_>) -> io::Result<()> {
        self.open(|header, reader| {
            let big_endian = header.as_ref().is_some_and(|header| header.big_endian);
            let mut reader = match &header {
                Some(header) => header.in_c_order(reader)?,
                None => Box::new(reader),
            };
            let mut chunk = Vec::new();
            for (offset, length) in pieces(layout.bytes()) {
                chunk.resize(length, 0);
                reader.read_exact(&mut chunk)?;
                if big_endian {
                    chunk.chunks_exact_mut(layout.element.size()).for_each(<[u8]>::reverse);
                }
                sink(offset, &chunk)?;
            }
            // An archive verifies its checksum only when it is read to the end.
            reader.read(&mut [0]).map(drop)
        })
    }

    fn open<T>(&self, read: impl FnOnce(Option<Header>, &mut dyn Read) -> io::Result<T>) -> io::Result<T> {
        let result = File::open(&self.path).map(BufReader::new).and_then(|mut file| match Format::of(&self.path) {
            Format::Raw | Format::Text => read(None, &mut file),
            Format::Npy => read(Some(Header::read(&mut file)?), &mut file),
            Format::Npz => {
                let mut archive = open_archive(file)?;
                let Some(index) = archive.index_for_name(&format!("{}.npy", self.key)) else {
                    let names = archive.file_names().map(|name| name.strip_suffix(".npy").unwrap_or(name));
                    return Err(invalid(unknown("array", &self.key, names)));
                };
                let mut entry = archive.by_index(index)?;
                read(Some(Header::read(&mut entry)?), &mut entry)
            }
        });
        result.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => invalid(format!("{}: the file is cut short", self.path.display())),
            kind => io::Error::new(kind, format!("{}: {error}", self.path.display())),
        })
    }
}

fn open_archive(file: BufReader<File>) -> io::Result<ZipArchive<BufReader<File>>> {
    ZipArchive::new(file).map_err(|error| invalid(format!("it is not an .npz archive: {error}")))
}

/// Writes the elements alone.
pub(crate) fn write_raw(writer: &mut dyn Write, array: &dyn Chunks) -> io::Result<()> {
    array.chunks(&mut |_, chunk| writer.write_all(chunk))
}

pub(crate) fn write_npy(writer: &mut dyn Write, array: &dyn Chunks) -> io::Result<()> {
    npy::write_header(writer, array.layout())?;
    write_raw(writer, array)
}

/// Writes an archive of `arrays`, with those of the archive `old` that they don't replace.
pub(crate) fn write_npz(
    writer: impl Write + Seek,
    arrays: &[(&str, &dyn Chunks)],
    old: Option<&Path>,
) -> io::Result<()> {
    // After an error, dropping it would try to finish the archive, and complain on standard error.
    let mut archive = ManuallyDrop::new(ZipWriter::new(writer));
    let cause = |error| if let ZipError::Io(cause) = error { cause } else { error.into() };
    if let Some(old) = old {
        let mut old = open_archive(BufReader::new(File::open(old)?))?;
        for index in 0..old.len() {
            let entry = old.by_index_raw(index)?;
            if !arrays.iter().any(|(name, _)| entry.name().strip_suffix(".npy") == Some(name)) {
                archive.raw_copy_file(entry).map_err(cause)?;
            }
        }
    }
    for (name, array) in arrays {
        let large = array.layout().bytes() >= 1 << 31;
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(large);
        archive.start_file(format!("{name}.npy"), options).map_err(cause)?;
        write_npy(&mut *archive, *array)?;
    }
    ManuallyDrop::into_inner(archive).finish().map(drop).map_err(cause)
}
