//! CUDA C++ and OpenCL C to PTX.

use crate::cache::Key;
use crate::headers::{self, HEADERS};
use crate::{CompileOptions, find, process};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use warplift_loader::{Error, ImageKind, PointerWidth, text};

const SYSTEM_HEADER_FOLDERS: [&str; 4] = ["/usr/include", "/usr/local/include", "/usr/lib", "/usr/lib64"];

/// Compiles the file at `path`, whose contents are `source`.
pub(crate) fn compile(kind: ImageKind, path: &Path, source: &[u8], options: &CompileOptions) -> Result<String, Error> {
    let needs = |missing| Error::MissingTool(format!("this is {kind}, and {missing}"));
    let clang = find::clang().map_err(needs)?;
    let library = match kind {
        ImageKind::OpenCl => Some(find::libclc(Some(&clang), options.pointer_width).map_err(needs)?),
        _ => find::libdevice().map_err(Error::MissingTool)?,
    };
    let job = Job::new(kind, path, clang, library.as_deref(), options)?;
    let mut key = Key::default().with_tool(&job.clang).with(format!("{:?}", job.words)).with(source);
    key = library.iter().fold(key, |key, library| key.with_tool(library));
    key = HEADERS.iter().fold(key, |key, (_, header)| key.with(header));
    // Any directive may bring in another file, and only the preprocessor can tell which.
    if source.contains(&b'#') || source.windows(2).any(|pair| pair == b"%:" || pair == b"??") {
        key = key.with(job.preprocess(&options.roots)?);
    }
    let ptx = key.get_or_make(options.cache, || job.generate(library.as_deref()))?;
    let ptx = text::decode(&ptx);
    Ok(if kind == ImageKind::OpenCl { constants_as_global(&ptx) } else { ptx.into_owned() })
}

/// OpenCL's driver binds each `__constant` argument to a bank. A launch here passes an address in global memory, so
/// that is where all constants go.
fn constants_as_global(ptx: &str) -> String {
    ptx.replace(".const ", ".global ").replace("ld.const.", "ld.global.")
}

struct Job {
    clang: PathBuf,
    /// The source's folder, where clang runs so that messages and source lines have short names.
    folder: PathBuf,
    /// Holds our headers and clang's output.
    scratch: tempfile::TempDir,
    words: Vec<OsString>,
}

impl Job {
    fn new(
        kind: ImageKind,
        path: &Path,
        clang: PathBuf,
        library: Option<&Path>,
        options: &CompileOptions,
    ) -> Result<Self, Error> {
        let scratch = tempfile::tempdir()?;
        headers::write(scratch.path())?;
        let mut words: Vec<OsString> =
            language_words(kind, library.is_some(), options).into_iter().map(Into::into).collect();
        words.extend(options.defines.iter().map(|define| format!("-D{define}").into()));
        for folder in &options.include_dirs {
            words.extend(["-I".into(), std::path::absolute(folder)?.into()]);
        }
        let path = std::path::absolute(path)?;
        let name = Path::new(path.file_name().unwrap_or_default());
        let looks_like_option = name.to_string_lossy().starts_with(['-', '@']);
        words.push(if looks_like_option { Path::new(".").join(name) } else { name.to_owned() }.into());
        Ok(Self { clang, folder: path.parent().unwrap_or(&path).to_owned(), scratch, words })
    }

    /// Runs clang with these words too, and gives its output file.
    fn run(&self, words: &[&std::ffi::OsStr]) -> Result<Vec<u8>, Error> {
        let output = self.scratch.path().join("output");
        let mut command = Command::new(&self.clang);
        command.current_dir(&self.folder).arg("-isystem").arg(self.scratch.path());
        process::run(command.args(words).arg("-o").arg(&output).args(&self.words)).map_err(|error| match error {
            Error::Compile(log) => Error::Compile(format!("clang refused the source:\n{}", self.without_scratch(&log))),
            other => other,
        })?;
        Ok(self.without_scratch(&text::decode(&fs::read(output)?)).into())
    }

    fn without_scratch(&self, text: &str) -> String {
        text.replace(&*self.scratch.path().to_string_lossy(), "<built-in>")
    }

    fn generate(&self, library: Option<&Path>) -> Result<Vec<u8>, Error> {
        let mut words = vec!["-S".as_ref()];
        if let Some(library) = library {
            words.extend([
                "-Xclang".as_ref(),
                "-mlink-builtin-bitcode".as_ref(),
                "-Xclang".as_ref(),
                library.as_os_str(),
            ]);
        }
        self.run(&words)
    }

    /// The source with all that it includes, which must lie under `roots` if there are any.
    fn preprocess(&self, roots: &[PathBuf]) -> Result<Vec<u8>, Error> {
        let list = self.scratch.path().join("included");
        let record =
            ["-E", "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang"].map(AsRef::as_ref);
        let result = self.run(&[&record[..], &[list.as_os_str()]].concat());
        if !roots.is_empty() {
            let own = [self.scratch.path().to_owned()]
                .into_iter()
                .chain(find::clang_prefix(&self.clang).map(|prefix| prefix.join("lib")));
            let allowed = roots.iter().cloned().chain(SYSTEM_HEADER_FOLDERS.map(PathBuf::from)).chain(own);
            let allowed: Vec<PathBuf> = allowed.filter_map(|folder| folder.canonicalize().ok()).collect();
            // Checked before any error is shown, since clang's messages quote the files.
            for name in text::decode(&fs::read(&list).unwrap_or_default()).lines() {
                let file = self.folder.join(name).canonicalize();
                if !file.is_ok_and(|file| allowed.iter().any(|folder| file.starts_with(folder))) {
                    return Err(Error::Compile(format!(
                        "the source includes {name}, which is outside the folders that it may read; --root allows more"
                    )));
                }
            }
        }
        result
    }
}

fn language_words(kind: ImageKind, has_library: bool, options: &CompileOptions) -> Vec<&'static str> {
    let is_64 = options.pointer_width == PointerWidth::Bits64;
    // Contraction within an expression is written into the PTX, so the assembler's version can't change a rounding.
    let mut words = vec!["-O3", "-ffp-contract=on", "-fno-crash-diagnostics", "-ferror-limit=5", "-w"];
    if kind == ImageKind::OpenCl {
        words.extend(["-x", "cl", "-cl-std=CL1.2", "-march=sm_20", "-Xclang", "-finclude-default-header"]);
        words.extend([
            "-target",
            if is_64 { "nvptx64--nvidiacl" } else { "nvptx--nvidiacl" },
            "-include",
            "warplift_opencl.h",
        ]);
        words.extend(options.flush_denormals.then_some("-cl-denorms-are-zero"));
    } else {
        words.extend([
            "-x",
            "cuda",
            "-std=c++17",
            "--cuda-device-only",
            "--cuda-gpu-arch=sm_20",
            "-nocudainc",
            "-nocudalib",
        ]);
        // An installed toolkit would only make clang refuse Fermi, or ask for that toolkit's launch calls.
        words.extend(["--cuda-path=<none>", "--no-cuda-version-check", "-Wno-register", "-Wno-c++11-narrowing"]);
        words.extend([if is_64 { "-m64" } else { "-m32" }, "-include", "warplift_cuda.h"]);
        words.extend(has_library.then_some("-D__WARPLIFT_LIBDEVICE__"));
        words.extend(options.flush_denormals.then_some("-fgpu-flush-denormals-to-zero"));
    }
    if options.lines {
        words.extend(["-gline-directives-only", "-fno-dwarf-directory-asm", "-fdebug-compilation-dir=."]);
    }
    words
}
