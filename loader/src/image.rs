//! One build of one translation unit, as its container stores it.

use crate::error::malformed;
use crate::module::Parsed;
use crate::{Arch, Error, Module, PointerWidth, assembly, elf, limits, ptx, text, text_cubin};
use std::borrow::Cow;
use std::fmt;
use std::io::Read;

/// An LZ4 block can't hold more than this many times its own size.
const LZ4_MAX_RATIO: u64 = 255;
/// Every kind of text is at least this long.
const TEXT_PROBE_BYTES: usize = 8;

/// What an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageKind {
    /// Machine code in an ELF cubin.
    Elf,
    /// Machine code in a text cubin, from before CUDA 3.0.
    Text,
    /// Machine code in Warplift's assembly language.
    Assembly,
    /// PTX.
    Ptx,
    /// CUDA C++, which needs clang.
    Cuda,
    /// OpenCL C, which needs clang.
    OpenCl,
}

impl ImageKind {
    /// Whether it can be loaded without a compiler.
    pub fn is_machine_code(self) -> bool {
        matches!(self, Self::Elf | Self::Text | Self::Assembly)
    }
}

impl fmt::Display for ImageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Elf => "ELF cubin",
            Self::Text => "text cubin",
            Self::Assembly => "assembly",
            Self::Ptx => "PTX",
            Self::Cuda => "CUDA source",
            Self::OpenCl => "OpenCL source",
        })
    }
}

/// How a fatbin stores an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// As it is.
    None,
    /// A zlib stream, in CUDA 5 and 6.
    Zlib,
    /// One LZ4 block, from CUDA 6.5.
    Lz4,
    /// Zstandard, from CUDA 12, which has no Tesla or Fermi code. It is listed but not read.
    Zstd,
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Zlib => "zlib",
            Self::Lz4 => "lz4",
            Self::Zstd => "zstd",
        })
    }
}

/// One build of one translation unit.
#[derive(Clone, Debug)]
pub struct Image {
    /// What it holds.
    pub kind: ImageKind,
    /// What it was compiled for.
    pub arch: Arch,
    /// The width of its pointers, if it or its container says.
    pub pointer_width: Option<PointerWidth>,
    /// Whether that is only a guess, from PTX that has no `.address_size`.
    #[doc(hidden)]
    pub pointer_width_is_guess: bool,
    /// The translation unit (the fatbin) that it is a build of, from 0.
    pub unit: usize,
    /// The source file that its container names, or nothing.
    pub name: String,
    /// How it is stored.
    pub compression: Compression,
    /// Whether it is an input to NVIDIA's device linker that the file keeps beside the linked code.
    pub linker_input: bool,
    pub(crate) stored: Vec<u8>,
    /// What the container says that the contents' length is; zero if it doesn't say.
    pub(crate) inflated_length: u64,
}

impl Image {
    /// The name of PTX that is there in case an older card is asked for, and so is no reason to choose one.
    pub const FALLBACK: &str = "fallback";

    pub(crate) fn new(kind: ImageKind, arch: Arch, pointer_width: Option<PointerWidth>, stored: Vec<u8>) -> Self {
        let (name, compression) = (String::new(), Compression::None);
        Self {
            kind,
            arch,
            pointer_width,
            pointer_width_is_guess: false,
            unit: 0,
            name,
            compression,
            linker_input: false,
            stored,
            inflated_length: 0,
        }
    }

    /// The image that `bytes` are by themselves, or `None` if they are of no known kind.
    pub(crate) fn recognise(bytes: &[u8], host_width: Option<PointerWidth>) -> Result<Option<Self>, Error> {
        let image = |kind, arch, width| {
            limits::check("the image", bytes.len() as u64, limits::IMAGE_BYTES)?;
            Ok(Some(Self::new(kind, arch, width, bytes.to_vec())))
        };
        if let Some(header) = elf::Header::parse(bytes) {
            return image(ImageKind::Elf, header.arch, Some(header.width));
        }
        // Spares a large binary file the decoding.
        if bytes.iter().take(TEXT_PROBE_BYTES).any(|&byte| byte == 0) {
            return Ok(None);
        }
        let text = text::decode(&bytes[..bytes.len().min(limits::IMAGE_BYTES as usize)]);
        if text_cubin::is_text_cubin(&text) {
            image(ImageKind::Text, text_cubin::arch(&text)?, host_width)
        } else if assembly::is_assembly(&text) {
            let module = assembly::assemble(&text)?;
            image(ImageKind::Assembly, module.arch, module.pointer_width)
        } else if ptx::is_ptx(&text) {
            let arch = ptx::target(&text).ok_or_else(|| malformed!("the PTX has no `.target` after its `.version`"))?;
            let stated = host_width.or_else(|| ptx::stated_pointer_width(&text));
            let found = image(ImageKind::Ptx, arch, stated.or_else(|| Some(ptx::likely_pointer_width(&text))));
            found.map(|found| found.map(|image| Self { pointer_width_is_guess: stated.is_none(), ..image }))
        } else {
            Ok(None)
        }
    }

    /// The image as a file of its own.
    pub fn contents(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = self.inflated()?.into_owned();
        if self.kind != ImageKind::Elf {
            // Containers end text with a zero, and pad it.
            bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        }
        Ok(bytes)
    }

    /// The bytes that it takes in its container.
    pub fn stored_bytes(&self) -> usize {
        self.stored.len()
    }

    /// The module in an image of machine code, for listing: unlike [`Binary::load_image`](crate::Binary::load_image),
    /// this takes any architecture, and code that is yet to be linked.
    pub fn inspect(&self) -> Result<Module, Error> {
        Ok(self.parse()?.module)
    }

    pub(crate) fn parse(&self) -> Result<Parsed, Error> {
        let bytes = self.inflated()?;
        match self.kind {
            ImageKind::Elf => elf::read(&bytes),
            ImageKind::Text => text_cubin::read(&text::decode(&bytes), self.pointer_width).map(Parsed::from),
            ImageKind::Assembly => assembly::assemble(&text::decode(&bytes)).map(Parsed::from),
            kind => Err(Error::NoImage(format!("{kind} is not machine code; `warplift compile` makes a cubin of it"))),
        }
    }

    fn inflated(&self) -> Result<Cow<'_, [u8]>, Error> {
        const WHAT: &str = "the decompressed image";
        let damaged = |cause: &dyn fmt::Display| malformed!("the compressed image is damaged: {cause}");
        limits::check(WHAT, self.inflated_length, limits::IMAGE_BYTES)?;
        match self.compression {
            Compression::None => Ok(Cow::Borrowed(&self.stored)),
            Compression::Zlib => {
                let stated = if self.inflated_length == 0 { limits::IMAGE_BYTES } else { self.inflated_length };
                let mut bytes = Vec::new();
                let mut stream = flate2::read::ZlibDecoder::new(&self.stored[..]).take(stated + 1);
                stream.read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
                limits::check(WHAT, bytes.len() as u64, stated)?;
                Ok(bytes.into())
            }
            Compression::Lz4 => {
                let room = self.inflated_length.min(self.stored.len() as u64 * LZ4_MAX_RATIO);
                Ok(lz4_flex::decompress(&self.stored, room as usize).map_err(|cause| damaged(&cause))?.into())
            }
            Compression::Zstd => {
                Err(Error::NoImage("the image is compressed with Zstandard, which is not read".into()))
            }
        }
    }
}
