//! NVIDIA's assembler: a `ptxas` of CUDA 8 or older, or the library in the 390 driver.

use crate::cache::Key;
use crate::{CompileOptions, process};
use libloading::Library;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{fmt, fs};
use warplift_loader::{Arch, Binary, Error, ImageKind, PointerWidth, ptx, text};

/// (major, minor)
type Version = (u32, u32);

/// The newest PTX that each release of CUDA reads.
const PTX_VERSIONS: [(Version, Version); 11] = [
    ((3, 2), (2, 2)),
    ((4, 0), (2, 3)),
    ((4, 2), (3, 0)),
    ((5, 0), (3, 1)),
    ((5, 5), (3, 2)),
    ((6, 0), (4, 0)),
    ((6, 5), (4, 1)),
    ((7, 0), (4, 2)),
    ((7, 5), (4, 3)),
    ((8, 0), (5, 0)),
    (DRIVER_RELEASE, (6, 1)),
];
const DRIVER_RELEASE: Version = (9, 1);
const FIRST_WITH_LINES: Version = (5, 0);
const LAST_WITH_TESLA: Version = (6, 5);
const LAST_WITH_FERMI: Version = (8, 0);
/// The library recurses deeply on long kernels.
const LIBRARY_STACK_BYTES: usize = 256 << 20;

/// An assembler that knows Fermi.
#[derive(Clone, Debug)]
pub(super) struct Assembler {
    path: PathBuf,
    /// The release of a `ptxas`, or `None` for the driver's library.
    release: Option<Version>,
}

impl fmt::Display for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.release {
            Some((major, minor)) => write!(f, "{} (CUDA {major}.{minor})", self.path.display()),
            None => write!(f, "{} (the driver's library)", self.path.display()),
        }
    }
}

impl Assembler {
    /// The assembler at `path`, or why it won't do.
    pub(super) fn at(path: &Path) -> Result<Self, String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.contains(".so") || name.starts_with("libnvidia") {
            return Ok(Self { path: path.to_owned(), release: None });
        }
        let banner = process::run(Command::new(path).arg("--version")).map_err(|error| error.to_string())?;
        let release = banner.split_once("release ").and_then(|(_, rest)| ptx::parse_version(rest.split(',').next()?));
        match release {
            Some(release) if release <= LAST_WITH_FERMI => Ok(Self { path: path.to_owned(), release: Some(release) }),
            Some((major, minor)) => Err(format!("{} is of CUDA {major}.{minor}, which dropped Fermi", path.display())),
            None => Err(format!("{} is not ptxas", path.display())),
        }
    }

    /// Whether it also makes Tesla code.
    fn knows_tesla(&self) -> bool {
        self.release.is_some_and(|release| release <= LAST_WITH_TESLA)
    }

    pub(super) fn assemble(
        &self,
        ptx: &str,
        arch: Arch,
        width: PointerWidth,
        options: &CompileOptions,
    ) -> Result<Vec<u8>, Error> {
        if arch.is_tesla() && !self.knows_tesla() {
            return Err(Error::MissingTool(format!(
                "PTX for an {arch} device needs a ptxas of CUDA 6.5 or older, and {self} makes only Fermi code; \
                 --device gtx480 would run it"
            )));
        }
        let release = self.release.unwrap_or(DRIVER_RELEASE);
        let mut words = vec![
            format!("--gpu-name={arch}"),
            format!("--machine={}", width.bits()),
            format!("--opt-level={}", options.opt_level),
        ];
        words.extend(options.max_registers.map(|count| format!("--maxrregcount={count}")));
        if options.lines && release >= FIRST_WITH_LINES && ptx.contains(".loc") {
            words.push("--generate-line-info".into());
        }
        // Compilers write their own version whether or not they use its features, and a real use is still refused.
        let newest = PTX_VERSIONS.iter().find(|(known, _)| *known >= release).map_or((1, 4), |&(_, ptx)| ptx);
        let ptx = without_unrolling(ptx::with_version_at_most(ptx, newest));
        let key = Key::default().with_tool(&self.path).with(words.join(" ")).with(&ptx);
        key.get_or_make(options.cache, || {
            let cubin =
                if self.release.is_some() { self.run_program(&ptx, &words) } else { self.run_library(&ptx, &words) };
            let cubin = cubin.map_err(|error| self.explain(error, &ptx))?;
            let made =
                Binary::from_bytes(&cubin).is_ok_and(|file| file.images().iter().any(|it| it.kind == ImageKind::Elf));
            made.then_some(cubin).ok_or_else(|| Error::Compile(format!("{self} made no cubin")))
        })
    }

    fn explain(&self, error: Error, ptx: &str) -> Error {
        let Error::Compile(log) = error else { return error };
        if log.contains("'gpu-name'") {
            return Error::MissingTool(format!("{self} is too new to know these cards; see `warplift doctor`"));
        }
        let number = log.split_once("line ").and_then(|(_, rest)| rest.split(';').next()?.parse::<usize>().ok());
        let line = number.and_then(|number| {
            Some(format!("\n{number:5} | {:.200}", ptx.lines().nth(number.checked_sub(1)?)?.trim()))
        });
        Error::Compile(format!("NVIDIA's assembler refused the PTX:\n{}{}", log.trim_end(), line.unwrap_or_default()))
    }

    fn run_program(&self, ptx: &str, words: &[String]) -> Result<Vec<u8>, Error> {
        let folder = crate::Scratch::new()?;
        fs::write(folder.path().join("input.ptx"), ptx)?;
        process::run(Command::new(&self.path).current_dir(&folder).args(words).args([
            "input.ptx",
            "-o",
            "output.cubin",
        ]))?;
        Ok(fs::read(folder.path().join("output.cubin"))?)
    }

    fn run_library(&self, ptx: &str, words: &[String]) -> Result<Vec<u8>, Error> {
        /// The library has global state, and is not made to be unloaded.
        static LOADED: Mutex<Vec<(PathBuf, Library)>> = Mutex::new(Vec::new());
        let unusable = |cause| Error::MissingTool(format!("{self} can't be used: {cause}. See `warplift doctor`"));
        let compile = || {
            let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
            let index = loaded.iter().position(|(path, _)| *path == self.path).unwrap_or(loaded.len());
            if index == loaded.len() {
                // SAFETY: the user installed this file, or named it, as NVIDIA's assembler.
                loaded.push((self.path.clone(), unsafe { Library::new(&self.path) }.map_err(unusable)?));
            }
            call_library(&loaded[index].1, ptx, words).map_err(unusable)?.map_err(Error::Compile)
        };
        std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().stack_size(LIBRARY_STACK_BYTES).spawn_scoped(scope, compile)?;
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// The driver's assembler miscompiles a shape of loop that clang makes, unless it unrolls nothing. Lines keep their numbers.
fn without_unrolling(mut ptx: String) -> String {
    let mut offset = 0;
    let mut after_head = None;
    for line in ptx.split_inclusive('\n').take_while(|line| !line.contains(".entry")) {
        offset += line.len();
        if line.starts_with(".version 1.") {
            return ptx;
        }
        if [".target", ".address_size"].iter().any(|directive| line.trim_start().starts_with(directive)) {
            after_head = Some(offset);
        }
    }
    if let Some(offset) = after_head {
        ptx.insert_str(offset, ".pragma \"nounroll\"; ");
    }
    ptx
}

/// The cubin or the error log, through the nvPTXCompiler interface.
fn call_library(library: &Library, ptx: &str, words: &[String]) -> Result<Result<Vec<u8>, String>, libloading::Error> {
    type Handle = *mut c_void;
    let Ok(text) = CString::new(ptx) else { return Ok(Err("it has a zero byte in it".into())) };
    let words: Vec<CString> = words.iter().filter_map(|word| CString::new(word.as_str()).ok()).collect();
    let words: Vec<*const c_char> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the types are those of NVIDIA's nvPTXCompiler.h. The strings outlive the handle, and each buffer has the
    // size that the library asked for, and a byte more for the zero that ends a log.
    unsafe {
        let create =
            library.get::<unsafe extern "C" fn(*mut Handle, usize, *const c_char) -> c_int>(b"nvPTXCompilerCreate")?;
        let compile = library
            .get::<unsafe extern "C" fn(Handle, c_int, *const *const c_char) -> c_int>(b"nvPTXCompilerCompile")?;
        let destroy = library.get::<unsafe extern "C" fn(*mut Handle) -> c_int>(b"nvPTXCompilerDestroy")?;
        let mut handle = std::ptr::null_mut();
        if create(&mut handle, ptx.len(), text.as_ptr()) != 0 {
            return Ok(Err("the assembler could not start".into()));
        }
        let succeeded = compile(handle, words.len() as c_int, words.as_ptr()) == 0;
        let getter = if succeeded { "nvPTXCompilerGetCompiledProgram" } else { "nvPTXCompilerGetErrorLog" };
        let get_size =
            library.get::<unsafe extern "C" fn(Handle, *mut usize) -> c_int>(format!("{getter}Size").as_bytes())?;
        let get = library.get::<unsafe extern "C" fn(Handle, *mut u8) -> c_int>(getter.as_bytes())?;
        let mut size = 0;
        get_size(handle, &mut size);
        let mut output = vec![0; size + 1];
        get(handle, output.as_mut_ptr());
        output.truncate(size);
        destroy(&mut handle);
        Ok(if succeeded { Ok(output) } else { Err(text::decode(&output).into_owned()) })
    }
}
