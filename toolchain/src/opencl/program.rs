//! Programs, and the three ways to make one.

use super::compiler::{Compiler, Goal, Made, constants_as_global};
use super::options::{Options, Stage};
use super::{Signature, Source};
use crate::{Assembler, CompileOptions, job};
use serde::{Deserialize, Serialize};
use std::path::Path;
use warplift_loader::{Arch, Binary, Error, ImageKind, Module, PointerWidth, text};

/// Starts the binary of an object or a library.
const MAGIC: &[u8] = b"warplift bitcode 1\n";

/// Why there is no program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// An option is wrong.
    #[error("{0}")]
    Options(String),
    /// A tool is missing.
    #[error("{0}")]
    NoCompiler(String),
    /// The build's log.
    #[error("{0}")]
    Failed(String),
}

impl From<Error> for BuildError {
    fn from(error: Error) -> Self {
        match error {
            Error::MissingTool(cause) => Self::NoCompiler(cause),
            other => Self::Failed(other.to_string()),
        }
    }
}

/// How far a program has been built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProgramKind {
    /// One compiled source.
    Object,
    /// Several objects.
    Library,
    /// PTX.
    Executable,
}

/// The result of a build.
#[derive(Clone, Debug)]
pub struct Program {
    kind: ProgramKind,
    binary: Vec<u8>,
    log: String,
    kernels: Vec<Signature>,
}

/// Compiles and links one source. `options` are those of `clBuildProgram`.
pub fn build(source: Source, options: &str, base: &CompileOptions) -> Result<Program, BuildError> {
    let options = Options::parse(options, Stage::Compile, base).map_err(BuildError::Options)?;
    Ok(Program::executable(Compiler::new(Path::new("."), &options, base)?.compile(source, &[], Goal::Ptx)?))
}

/// Compiles one source, which may include `headers`, to an object.
pub fn compile(
    source: Source,
    headers: &[Source],
    options: &str,
    base: &CompileOptions,
) -> Result<Program, BuildError> {
    let options = Options::parse(options, Stage::Compile, base).map_err(BuildError::Options)?;
    let made = Compiler::new(Path::new("."), &options, base)?.compile(source, headers, Goal::Object)?;
    Ok(Program { log: made.log, ..Program::unlinked(ProgramKind::Object, &[made.code]) })
}

/// Links objects and libraries.
pub fn link(inputs: &[&Program], options: &str, base: &CompileOptions) -> Result<Program, BuildError> {
    let options = Options::parse(options, Stage::Link, base).map_err(BuildError::Options)?;
    let objects: Option<Vec<_>> = inputs.iter().map(|input| Some(unpack(&input.binary)?.1)).collect();
    let objects =
        objects.ok_or_else(|| BuildError::Failed("only objects and libraries can be linked".into()))?.concat();
    if options.makes_library {
        return Ok(Program::unlinked(ProgramKind::Library, &objects));
    }
    Ok(Program::executable(Compiler::new(Path::new("."), &options, base)?.link(&objects)?))
}

/// The PTX of the file at `path`, whose contents are `text`.
pub(crate) fn build_file(path: &Path, text: &[u8], base: &CompileOptions) -> Result<String, Error> {
    let options = Options::parse("-w", Stage::Compile, base).map_err(Error::Compile)?;
    let path = std::path::absolute(path)?;
    let source = Source { name: &path.file_name().unwrap_or_default().to_string_lossy(), text };
    let compiler = Compiler::new(path.parent().unwrap_or(&path), &options, base)?;
    let made = compiler.compile(source, &[], Goal::Ptx).map_err(job::refusal)?;
    Ok(text::decode(&made.code).into_owned())
}

fn unpack(binary: &[u8]) -> Option<(ProgramKind, Vec<Vec<u8>>)> {
    postcard::from_bytes(binary.strip_prefix(MAGIC)?).ok()
}

impl Program {
    fn executable(made: Made) -> Self {
        let kernels = Signature::all_in_comments(&text::decode(&made.code)).unwrap_or_default();
        Self { kind: ProgramKind::Executable, binary: made.code, log: made.log, kernels }
    }

    fn unlinked(kind: ProgramKind, objects: &[Vec<u8>]) -> Self {
        let binary = postcard::to_extend(&(kind, objects), MAGIC.to_vec()).unwrap_or_default();
        Self { kind, binary, log: String::new(), kernels: Vec::new() }
    }

    /// The program whose [`binary`](Self::binary) this is. Another compiler's PTX will also do.
    pub fn from_binary(bytes: &[u8]) -> Option<Self> {
        if let Some((kind @ (ProgramKind::Object | ProgramKind::Library), objects)) = unpack(bytes) {
            return Some(Self::unlinked(kind, &objects));
        }
        Binary::from_bytes(bytes).ok().filter(|file| matches!(file.images(), [only] if only.kind == ImageKind::Ptx))?;
        let ptx = text::decode(bytes);
        let kernels = Signature::all_in_comments(&ptx).unwrap_or_else(|| Signature::all_in_entries(&ptx));
        let binary = constants_as_global(&ptx).into();
        Some(Self { kind: ProgramKind::Executable, binary, log: String::new(), kernels })
    }

    /// How far it has been built.
    pub fn kind(&self) -> ProgramKind {
        self.kind
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// The program as a file. An executable's is its PTX.
    pub fn binary(&self) -> &[u8] {
        &self.binary
    }

    /// An executable's PTX.
    pub fn ptx(&self) -> Option<&str> {
        std::str::from_utf8(&self.binary).ok().filter(|_| self.kind == ProgramKind::Executable)
    }

    /// An executable's kernels.
    pub fn kernels(&self) -> &[Signature] {
        &self.kernels
    }

    /// An executable's machine code. A function that nothing defines is found only here.
    pub fn assemble(&self, arch: Arch, base: &CompileOptions) -> Result<Module, BuildError> {
        let ptx = self.ptx().ok_or_else(|| BuildError::Failed("the program is not linked".into()))?;
        let stated = Binary::from_bytes(&self.binary)?.image(0)?.pointer_width;
        if stated != Some(base.pointer_width) {
            let (has, wanted) = (stated.map_or(0, PointerWidth::bits), base.pointer_width.bits());
            return Err(BuildError::Failed(format!("the PTX has {has}-bit addresses, and the device has {wanted}")));
        }
        let assembler = Assembler::find().map_err(BuildError::NoCompiler)?;
        let cubin = assembler.assemble(&[ptx], arch, base.pointer_width, base)?;
        Ok(Binary::from_bytes(&cubin)?.load_image(0, arch)?)
    }
}
