//! Programs, and building them.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use warplift_driver::{lock, process, write_atomic};
use warplift_jit_runtime::LoadedModule;
use warplift_loader::{Arch, ListingStyle, Module, PointerWidth};
use warplift_toolchain::opencl::{self, BuildError, ProgramKind, Source};
use warplift_toolchain::{Binary, CompileOptions};

use super::context::Context;
use super::object::{Identity, object};
use super::platform::card;
use crate::error::{Code, Error, Result};

pub(crate) struct Program {
    identity: Identity,
    pub context: Arc<Context>,
    pub origin: Origin,
    pub build: Mutex<Build>,
}
object!(Program, INVALID_PROGRAM, "program");

pub(crate) enum Origin {
    Source(Vec<u8>),
    Binary(opencl::Program),
    Linked,
}

/// `cl_build_status`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum BuildStatus {
    Success = 0,
    #[default]
    None = -1,
    Error = -2,
    InProgress = -3,
}

/// The last build of a program.
#[derive(Clone, Default)]
pub(crate) struct Build {
    pub status: BuildStatus,
    pub options: String,
    pub log: String,
    pub code: Option<opencl::Program>,
    /// Each of its kernels holds this too.
    pub executable: Option<Arc<Executable>>,
}

/// A program's machine code, on the device.
pub(crate) struct Executable {
    context: Arc<Context>,
    pub code: opencl::Program,
    /// Those of `--module`, and then its own. The first that has a kernel provides it.
    pub modules: Vec<LoadedModule>,
}

/// Each way of building has its own error codes.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Build,
    Compile,
    Link,
}

type Built<T> = std::result::Result<T, BuildError>;

/// Source has no file, so logs and reports name it by its contents. That also lets the cache find it again.
pub(crate) fn source_name(text: &[u8]) -> String {
    format!("program-{:08x}.cl", crc32fast::hash(text))
}

impl Program {
    pub fn new(context: Arc<Context>, origin: Origin) -> Program {
        let code = if let Origin::Binary(code) = &origin { Some(code.clone()) } else { None };
        Program { identity: Identity::new(), context, origin, build: Mutex::new(Build { code, ..Build::default() }) }
    }

    pub fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(text) = &self.origin { Some(text) } else { None }
    }

    pub fn executable(&self) -> Result<Arc<Executable>> {
        // Other drivers take an executable binary as built, and some programs rely on that.
        let is_whole = matches!(&self.origin, Origin::Binary(code) if code.kind() == ProgramKind::Executable);
        if is_whole && lock(&self.build).status == BuildStatus::None {
            let built = self.complete(Stage::Build, |base| self.whole("", base));
            built.map_err(|error| error.with_code(Code::INVALID_PROGRAM_EXECUTABLE))?;
        }
        let executable = lock(&self.build).executable.clone();
        executable
            .ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable"))
    }

    /// Whether it was built from source without asking for what `clGetKernelArgInfo` gives.
    pub fn hides_arguments(&self) -> bool {
        self.source().is_some() && !lock(&self.build).options.contains("-cl-kernel-arg-info")
    }

    /// Marks a build as begun, if the program can be built now.
    pub fn begin(&self, options: &str) -> Result<()> {
        let mut build = lock(&self.build);
        require!(build.status != BuildStatus::InProgress, INVALID_OPERATION, "the program is being built already");
        let has_kernels = build.executable.as_ref().is_some_and(|executable| Arc::strong_count(executable) > 1);
        require!(!has_kernels, INVALID_OPERATION, "a program can't be built again while it has kernels");
        *build = Build { status: BuildStatus::InProgress, options: options.to_owned(), ..Build::default() };
        Ok(())
    }

    /// Ends the build with what `compile` gives, and loads that if it is an executable.
    pub fn complete(
        &self,
        stage: Stage,
        compile: impl FnOnce(&CompileOptions) -> Built<opencl::Program>,
    ) -> Result<()> {
        let mut base = process::compile_options();
        base.pointer_width = PointerWidth::Bits32;
        if let Some(text) = self.source() {
            let name = source_name(text);
            process::keep_source(&name, text);
            dump(&name, |file| file.write_all(text));
        }
        let outcome = compile(&base).and_then(|code| Ok((self.load(&code, &base)?, code)));
        let mut build = lock(&self.build);
        match outcome {
            Ok((executable, code)) => {
                (build.status, build.log) = (BuildStatus::Success, code.log().to_owned());
                (build.code, build.executable) = (Some(code), executable);
                Ok(())
            }
            Err(error) => {
                (build.status, build.log) = (BuildStatus::Error, error.to_string());
                Err(stage.error(&error))
            }
        }
    }

    /// What `clBuildProgram` makes.
    pub fn whole(&self, options: &str, base: &CompileOptions) -> Built<opencl::Program> {
        match &self.origin {
            Origin::Source(text) => opencl::build(Source { name: &source_name(text), text }, options, base),
            Origin::Binary(code) if code.kind() == ProgramKind::Executable => Ok(code.clone()),
            Origin::Binary(code) => opencl::link(&[code], "", base),
            Origin::Linked => unreachable!("a linked program is never built again"),
        }
    }

    fn load(&self, code: &opencl::Program, base: &CompileOptions) -> Built<Option<Arc<Executable>>> {
        let Some(ptx) = code.ptx().filter(|_| code.kind() == ProgramKind::Executable) else { return Ok(None) };
        // One source may be built with several sets of options.
        let source = self.source().map_or_else(|| "program.cl".to_owned(), source_name);
        let name = |extension| source.replace(".cl", &format!("-{:08x}.{extension}", crc32fast::hash(ptx.as_bytes())));
        dump(&name("ptx"), |file| file.write_all(ptx.as_bytes()));
        let module = code.assemble(Arch(card().sm), base)?;
        dump(&name("sass"), |file| write_listing(&module, file));
        let mut executable = Executable { context: self.context.clone(), code: code.clone(), modules: Vec::new() };
        for module in replacements(base)?.into_iter().chain([module]) {
            let loaded = self.context.with_gpu(|gpu| Ok(gpu.device.load(module)?));
            executable.modules.push(loaded.map_err(|error| BuildError::Failed(error.why))?);
        }
        Ok(Some(Arc::new(executable)))
    }
}

impl Stage {
    fn error(self, error: &BuildError) -> Error {
        let [options, missing, failed] = match self {
            Stage::Build => [Code::INVALID_BUILD_OPTIONS, Code::COMPILER_NOT_AVAILABLE, Code::BUILD_PROGRAM_FAILURE],
            Stage::Compile => {
                [Code::INVALID_COMPILER_OPTIONS, Code::COMPILER_NOT_AVAILABLE, Code::COMPILE_PROGRAM_FAILURE]
            }
            Stage::Link => [Code::INVALID_LINKER_OPTIONS, Code::LINKER_NOT_AVAILABLE, Code::LINK_PROGRAM_FAILURE],
        };
        match error {
            BuildError::Options(why) => Error { code: options, why: why.clone() },
            BuildError::NoCompiler(why) => Error { code: missing, why: why.clone() },
            BuildError::Failed(log) => {
                let first = log.lines().find(|line| line.contains("error")).or(log.lines().next());
                Error { code: failed, why: first.unwrap_or_default().to_owned() }
            }
        }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // It fails only for a module that the device doesn't hold.
        let _ = self.context.with_gpu(|gpu| Ok(self.modules.iter().try_for_each(|it| gpu.device.unload(it))?));
    }
}

/// The code that `--module` names.
fn replacements(base: &CompileOptions) -> Built<Vec<Module>> {
    let mut modules = Vec::new();
    for path in &process::session().modules {
        modules.extend(Binary::open(path)?.with_options(base.clone()).load(Arch(card().sm))?);
    }
    Ok(modules)
}

/// Writes a file into the folder of `--dump`, if there is one.
fn dump(name: &str, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let Some(folder) = &process::session().settings.dump else { return };
    let write = |path: &Path| std::fs::create_dir_all(folder).and_then(|()| write_atomic(path, |file| contents(file)));
    let path = folder.join(name);
    if let Err(error) = write(&path) {
        say_once!("can't write {}: {error}", path.display());
    }
}

fn write_listing(module: &Module, file: &mut dyn Write) -> io::Result<()> {
    let listing = warplift_loader::disassemble(module, ListingStyle::default()).map_err(io::Error::other)?;
    file.write_all(listing.text.as_bytes())
}
