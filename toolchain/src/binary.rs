//! A file of GPU code, whose source is compiled as it is loaded.

use crate::{Assembler, CompileOptions, clang, opencl};
use std::path::Path;
use warplift_loader::{self as loader, Arch, Error, Image, ImageKind, Module, text};

/// Any file that holds GPU code: a cubin, a fatbin, an executable, a library, an object, assembly or source.
#[derive(Clone, Debug)]
pub struct Binary {
    file: loader::Binary,
    options: CompileOptions,
}

impl From<loader::Binary> for Binary {
    fn from(file: loader::Binary) -> Self {
        Self { file, options: CompileOptions::default() }
    }
}

impl Binary {
    /// Reads a file, whose name then appears in errors.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        loader::Binary::open(path).map(Self::from)
    }

    /// Reads a file's contents.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        loader::Binary::from_bytes(bytes).map(Self::from)
    }

    /// Reads what a program hands to `__cudaRegisterFatBinary` or `cuModuleLoadData`: a fatbin or its wrapper, old or
    /// new, a cubin, or text that ends in a zero. `read(address, length)` fetches the program's memory. It may be asked
    /// for the rest of the 4 KiB page in which text ends, and for nothing else past the end.
    pub fn from_memory(address: u64, read: &dyn Fn(u64, usize) -> Option<Vec<u8>>) -> Result<Self, Error> {
        loader::Binary::from_memory(address, read).map(|file| Self::from(file).as_for_a_program())
    }

    /// Chooses images as a program's driver does, for which `CUDA_FORCE_PTX_JIT=1` puts PTX before machine code.
    pub fn as_for_a_program(self) -> Self {
        let is_forced = std::env::var("CUDA_FORCE_PTX_JIT").is_ok_and(|value| value.trim() == "1");
        Self { file: if is_forced { self.file.preferring_ptx() } else { self.file }, ..self }
    }

    /// Changes how PTX and other source is compiled.
    pub fn with_options(self, options: CompileOptions) -> Self {
        Self { options, ..self }
    }

    /// Every image, numbered from 0 as `warplift info` numbers them.
    pub fn images(&self) -> &[Image] {
        self.file.images()
    }

    /// The image with this number.
    pub fn image(&self, index: usize) -> Result<&Image, Error> {
        self.file.image(index)
    }

    /// The architecture that suits the code best: Fermi where there is Fermi code, else Tesla, else Fermi for source.
    /// CUDA source that has shuffles needs Kepler.
    pub fn preferred_arch(&self) -> Result<Arch, Error> {
        let is_cuda = matches!(self.images(), [image] if image.kind == ImageKind::Cuda);
        if is_cuda && self.compile_to_ptx(0).is_ok_and(|ptx| ptx.contains("shfl.")) {
            return Ok(Arch(30));
        }
        self.file.preferred_arch()
    }

    /// The numbers of the images that NVIDIA's driver would choose for `device`, one from each translation unit that has
    /// one: the newest machine code that the device runs, or failing that the newest PTX that it could.
    pub fn choose(&self, device: Arch) -> Vec<usize> {
        self.file.choose(device)
    }

    /// Loads the images that [`choose`](Self::choose) gives, as an executable holds a translation unit for each of its
    /// `.cu` files. The result is never empty.
    pub fn load(&self, device: Arch) -> Result<Vec<Module>, Error> {
        self.file.load_with(device, &|index| self.compile(index, device))
    }

    /// Loads one image. PTX and other source is compiled for `device`.
    pub fn load_image(&self, index: usize, device: Arch) -> Result<Module, Error> {
        self.file.load_image_with(index, device, &|index| self.compile(index, device))
    }

    /// The cubin of an image of PTX or other source.
    pub fn compile(&self, index: usize, arch: Arch) -> Result<Vec<u8>, Error> {
        let image = self.image(index)?;
        // Looked for first, so that nobody mends their source only to learn that it can't be assembled.
        let assembler = Assembler::find().map_err(|cause| self.file.named(Error::MissingTool(cause)))?;
        let stated = image.pointer_width.filter(|_| {
            image.kind == ImageKind::Ptx && !(image.pointer_width_is_guess && self.options.pointer_width_is_stated)
        });
        let width = stated.unwrap_or(self.options.pointer_width);
        let ptx = self.compile_to_ptx(index)?;
        assembler.assemble(&[&ptx], arch, width, &self.options).map_err(|error| self.file.named(error))
    }

    /// The PTX of each translation unit, or `None` if one has only machine code for `device`.
    pub fn ptx_units(&self, device: Arch) -> Result<Option<Vec<String>>, Error> {
        let chosen = self.file.clone().preferring_ptx().choose(device);
        if chosen.is_empty() || chosen.iter().any(|&index| self.images()[index].kind.is_machine_code()) {
            return Ok(None);
        }
        chosen.into_iter().map(|index| self.compile_to_ptx(index)).collect::<Result<_, _>>().map(Some)
    }

    /// The PTX of an image of source.
    pub fn compile_to_ptx(&self, index: usize) -> Result<String, Error> {
        let image = self.image(index)?;
        let ptx = image.contents().and_then(|contents| match (image.kind, self.file.path()) {
            (ImageKind::Ptx, _) => Ok(text::decode(&contents).into_owned()),
            (ImageKind::Cuda, Some(path)) => clang::compile(path, &contents, &self.options),
            (ImageKind::OpenCl, Some(path)) => opencl::build_file(path, &contents, &self.options),
            (kind, _) => Err(Error::NoImage(format!("this is {kind}, which is already machine code"))),
        });
        ptx.map_err(|error| self.file.named(error))
    }

    /// The declarations of the kernels of OpenCL source, or of PTX that was made of it.
    pub fn signatures(&self) -> Result<Vec<opencl::Signature>, Error> {
        match self.images() {
            [Image { kind: ImageKind::OpenCl | ImageKind::Ptx, .. }] => {
                Ok(opencl::Signature::all_in_comments(&self.compile_to_ptx(0)?).unwrap_or_default())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// The module in one image of machine code, for listing. See [`Image::inspect`].
    pub fn inspect(&self, index: usize) -> Result<Module, Error> {
        self.file.inspect(index)
    }

    /// What the file holds, in words: "machine code for sm_30, sm_35 and PTX for compute_35".
    pub fn summary(&self) -> String {
        self.file.summary()
    }
}
