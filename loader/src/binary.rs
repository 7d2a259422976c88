//! A file's images, and the choice among them.

use crate::{Arch, Error, Image, ImageKind, Module, PointerWidth, container, elf, limits};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Source is compiled for this unless a device asks for more.
const FIRST_FERMI: Arch = Arch(20);
const LAST_FERMI: Arch = Arch(21);
const KEPLER: Arch = Arch(30);

/// Makes a cubin of the image of source that has this number.
pub type Compiler<'a> = &'a dyn Fn(usize) -> Result<Vec<u8>, Error>;

/// Any file that holds GPU code: a cubin, a fatbin, an executable, a library, an object, assembly or source.
#[derive(Clone, Debug)]
pub struct Binary {
    path: Option<PathBuf>,
    images: Vec<Image>,
    /// The file is one image, in no container.
    bare: bool,
    prefers_ptx: bool,
}

impl Binary {
    /// Reads a file, whose name then appears in errors.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let binary = read_file(path).and_then(|bytes| match extension.as_deref() {
            Some("cu") => Ok(Self::of_source(ImageKind::Cuda, bytes)),
            Some("cl") => Ok(Self::of_source(ImageKind::OpenCl, bytes)),
            _ => Self::from_bytes(&bytes),
        });
        Ok(Self { path: Some(path.to_owned()), ..binary.map_err(|error| error.in_file(path))? })
    }

    fn of_source(kind: ImageKind, text: Vec<u8>) -> Self {
        Self::new(vec![Image::new(kind, FIRST_FERMI, None, text)], true)
    }

    fn new(images: Vec<Image>, bare: bool) -> Self {
        Self { path: None, images, bare, prefers_ptx: false }
    }

    /// Makes [`choose`](Self::choose) take a unit's machine code only where it has no PTX for the device.
    pub fn preferring_ptx(self) -> Self {
        Self { prefers_ptx: true, ..self }
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Reads a file's contents.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        limits::check("the file", bytes.len() as u64, limits::FILE_BYTES)?;
        let (images, bare) = container::from_bytes(bytes)?;
        Ok(Self::new(images, bare))
    }

    /// Reads what a program hands to `__cudaRegisterFatBinary` or `cuModuleLoadData`: a fatbin or its wrapper, old or
    /// new, a cubin, or text that ends in a zero. `read(address, length)` fetches the program's memory. It may be asked
    /// for the rest of the 4 KiB page in which text ends, and for nothing else past the end.
    pub fn from_memory(address: u64, read: &dyn Fn(u64, usize) -> Option<Vec<u8>>) -> Result<Self, Error> {
        Ok(Self::new(container::from_memory(address, read)?, false))
    }

    /// Every image, numbered from 0 as `warplift info` numbers them.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The image with this number.
    pub fn image(&self, index: usize) -> Result<&Image, Error> {
        self.images.get(index).ok_or_else(|| {
            self.named(match self.images.len() {
                0 => self.nothing_for(None),
                count => Error::NotFound(format!("there is no image {index}: they are numbered 0 to {}", count - 1)),
            })
        })
    }

    /// The architecture that suits the code best: Fermi where there is Fermi code, else Tesla, else Fermi for source
    /// that allows it, else Kepler.
    pub fn preferred_arch(&self) -> Result<Arch, Error> {
        let code = || self.images.iter().filter(|image| image.kind.is_machine_code()).map(|image| image.arch);
        let source = self.images.iter().filter(|image| !image.kind.is_machine_code() && image.arch <= LAST_FERMI);
        let source = source.filter(|image| image.name != Image::FALLBACK);
        let for_source = source.map(|image| image.arch.max(FIRST_FERMI)).min();
        (for_source.filter(|_| self.prefers_ptx))
            .or_else(|| code().filter(|arch| arch.is_fermi()).min())
            .or_else(|| code().filter(|arch| arch.is_tesla()).max())
            .or(for_source)
            .or_else(|| self.images.iter().any(|image| self.suits(image, KEPLER)).then_some(KEPLER))
            .ok_or_else(|| self.named(self.nothing_for(None)))
    }

    /// The numbers of the images that NVIDIA's driver would choose for `device`, one from each translation unit that has
    /// one: the newest machine code that the device runs, or failing that the newest PTX that it could.
    pub fn choose(&self, device: Arch) -> Vec<usize> {
        let mut usable: Vec<(usize, &Image)> =
            self.images.iter().enumerate().filter(|(_, image)| self.suits(image, device)).collect();
        if usable.iter().any(|(_, image)| !image.linker_input) {
            usable.retain(|(_, image)| !image.linker_input);
        }
        // A universal binary has all its code twice.
        if usable.iter().any(|(_, image)| image.pointer_width == Some(PointerWidth::Bits64)) {
            usable.retain(|(_, image)| image.pointer_width != Some(PointerWidth::Bits32));
        }
        let best = |unit: &[(usize, &Image)]| {
            let found = unit
                .iter()
                .rev()
                .max_by_key(|(_, image)| (image.kind.is_machine_code() != self.prefers_ptx, image.arch));
            found.map(|&(index, _)| index)
        };
        usable.chunk_by(|a, b| a.1.unit == b.1.unit).filter_map(best).collect()
    }

    fn suits(&self, image: &Image, device: Arch) -> bool {
        if image.kind.is_machine_code() {
            // sm_21 only schedules differently, so a lone cubin of it is let onto any Fermi.
            image.arch.runs_on(device) || (self.bare && image.arch.is_fermi() && device.is_fermi())
        } else {
            image.arch <= device
        }
    }

    /// Loads the images that [`choose`](Self::choose) gives, as an executable holds a translation unit for each of its
    /// `.cu` files. The result is never empty.
    pub fn load(&self, device: Arch) -> Result<Vec<Module>, Error> {
        self.load_with(device, &|index| Err(self.needs_compiler(index)))
    }

    /// As [`load`](Self::load), with a way to compile source.
    pub fn load_with(&self, device: Arch, compile: Compiler) -> Result<Vec<Module>, Error> {
        let mut modules = Vec::new();
        let mut skipped = None;
        for index in self.choose(device) {
            match self.load_image_with(index, device, compile) {
                Ok(module) => modules.push(module),
                // One unit that needs a compiler or a linker doesn't keep the others from running.
                Err(error) if matches!(error.kind(), Error::MissingTool(_) | Error::NoImage(_)) => {
                    skipped.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        match skipped {
            Some(error) if modules.iter().all(|module| module.kernels.is_empty()) => Err(error),
            _ if modules.is_empty() => Err(self.named(self.nothing_for(Some(device)))),
            _ => Ok(modules),
        }
    }

    /// Loads one image of machine code.
    pub fn load_image(&self, index: usize, device: Arch) -> Result<Module, Error> {
        self.load_image_with(index, device, &|index| Err(self.needs_compiler(index)))
    }

    fn needs_compiler(&self, index: usize) -> Error {
        self.named(Error::MissingTool(format!(
            "image {index} is {}, which must first be compiled",
            self.images[index].kind
        )))
    }

    /// As [`load_image`](Self::load_image), with a way to compile source.
    pub fn load_image_with(&self, index: usize, device: Arch, compile: Compiler) -> Result<Module, Error> {
        let image = self.image(index)?;
        if !self.suits(image, device) {
            let message =
                format!("image {index} is {} for {}, which an {device} device can't run", image.kind, image.arch);
            return Err(self.named(Error::NoImage(message)));
        }
        let parsed = if image.kind.is_machine_code() { image.parse() } else { elf::read(&compile(index)?) };
        let parsed = parsed.map_err(|error| self.in_image(index, error))?;
        match parsed.unresolved {
            None => Ok(parsed.module),
            Some(cause) => Err(self.named(Error::NoImage(format!(
                "image {index} is separately compiled code that must first be linked (nvcc -dlink): it has {cause}"
            )))),
        }
    }

    /// The module in one image of machine code, for listing. See [`Image::inspect`].
    pub fn inspect(&self, index: usize) -> Result<Module, Error> {
        self.image(index)?.inspect().map_err(|error| self.in_image(index, error))
    }

    fn in_image(&self, index: usize, error: Error) -> Error {
        self.named(match error {
            Error::Malformed(_) | Error::Syntax { .. } if !self.bare => {
                Error::Malformed(format!("image {index}: {error}"))
            }
            other => other,
        })
    }

    /// `error`, with the name of this file.
    pub fn named(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }

    /// What the file holds, in words: "machine code for sm_30, sm_35 and PTX for compute_35".
    pub fn summary(&self) -> String {
        let list = |machine_code: bool, what: &str, prefix: &str| {
            let images = self.images.iter().filter(|image| image.kind.is_machine_code() == machine_code);
            let archs: BTreeSet<Arch> = images.map(|image| image.arch).collect();
            let names: Vec<String> = archs.iter().map(|arch| format!("{prefix}_{}", arch.0)).collect();
            (!names.is_empty()).then(|| format!("{what} for {}", names.join(", ")))
        };
        match &self.images[..] {
            [] => "no GPU code".into(),
            [Image { kind: kind @ (ImageKind::Cuda | ImageKind::OpenCl), .. }] => kind.to_string(),
            _ => [list(true, "machine code", "sm"), list(false, "PTX", "compute")]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" and "),
        }
    }

    /// Says what the file holds and what would work.
    fn nothing_for(&self, device: Option<Arch>) -> Error {
        const CARDS: [(u32, &str); 5] =
            [(20, "gtx480"), (21, "gtx460"), (13, "gtx280"), (10, "8800gtx"), (30, "gtx680")];
        let holds = self.summary();
        let card = CARDS.iter().find(|&&(arch, _)| self.images.iter().any(|image| self.suits(image, Arch(arch))));
        let code = CARDS.iter().find(|&&(arch, _)| {
            self.images.iter().any(|image| image.kind.is_machine_code() && self.suits(image, Arch(arch)))
        });
        Error::NoImage(match (device, code.or(card)) {
            (Some(device), Some((_, card))) => {
                format!("it holds {holds}, none of which runs on an {device} device; --device {card} would run it")
            }
            _ if self.images.is_empty() => {
                "it holds no GPU code; a program that loads its kernels from another file needs that file named".into()
            }
            _ => format!(
                "it holds only {holds}. Warplift runs code for sm_10 to sm_30, and nothing later: \
                 rebuild it with `-arch=sm_30` (CUDA 10.2 or older), or give the kernel's .cu source as the module"
            ),
        })
    }
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let file = std::fs::File::open(path)?;
    let metadata = file.metadata()?;
    // A pipe or a device has no length to check beforehand.
    let limit = if metadata.is_file() { limits::FILE_BYTES } else { limits::IMAGE_BYTES };
    limits::check("the file", metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    limits::check("the file", bytes.len() as u64, limit)?;
    Ok(bytes)
}
