//! Runs of clang on one source file.

use crate::{find, process};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use warplift_loader::{Error, limits, text};

const SYSTEM_HEADER_FOLDERS: [&str; 4] = ["/usr/include", "/usr/local/include", "/usr/lib", "/usr/lib64"];

/// Keeps each instruction's source line, under a short name.
pub(crate) const LINE_WORDS: [&str; 3] =
    ["-gline-directives-only", "-fno-dwarf-directory-asm", "-fdebug-compilation-dir=."];

pub(crate) struct Job {
    clang: PathBuf,
    /// Where clang runs, so that messages and source lines have short names.
    folder: PathBuf,
    /// Holds our headers and clang's output.
    scratch: crate::Scratch,
    /// What every run is given.
    pub words: Vec<OsString>,
}

/// What a run gave.
pub(crate) struct Output {
    pub file: Vec<u8>,
    pub printed: String,
}

impl Job {
    pub fn new(clang: &Path, folder: &Path, words: Vec<OsString>) -> Result<Self, Error> {
        Ok(Self { clang: clang.to_owned(), folder: folder.to_owned(), scratch: crate::Scratch::new()?, words })
    }

    /// A private folder, which is searched for system headers.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Writes a file in the scratch folder, and gives its path.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<PathBuf, Error> {
        let path = self.scratch().join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.scratch()))?;
        fs::write(&path, contents)?;
        Ok(path)
    }

    /// Runs clang with these words too. If it fails, what it printed is an [`Error::Compile`].
    pub fn run(&self, words: &[impl AsRef<OsStr>]) -> Result<Output, Error> {
        let output = self.scratch().join("output");
        let mut command = Command::new(&self.clang);
        command.current_dir(&self.folder).arg("-isystem").arg(self.scratch());
        command.args(["-fno-crash-diagnostics", "-Qunused-arguments"]).args(words).arg("-o").arg(&output);
        match process::run_keeping(command.args(&self.words), limits::IMAGE_BYTES) {
            Ok(printed) => Ok(Output { file: fs::read(output)?, printed: self.without_scratch(&printed) }),
            Err(Error::Compile(log)) => Err(Error::Compile(self.without_scratch(&log))),
            Err(other) => Err(other),
        }
    }

    /// An output file that is text.
    pub fn text(&self, file: &[u8]) -> String {
        self.without_scratch(&text::decode(file))
    }

    fn without_scratch(&self, text: &str) -> String {
        text.replace(&*self.scratch().to_string_lossy(), "<built-in>")
    }

    /// The source with all that it includes, which must lie under `roots` if there are any.
    pub fn preprocess(&self, roots: &[PathBuf]) -> Result<String, Error> {
        let list = self.scratch().join("included");
        let record =
            ["-E", "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang"].map(OsStr::new);
        let result = self.run(&[&record[..], &[list.as_os_str()]].concat());
        if !roots.is_empty() {
            let own = [self.scratch().to_owned()]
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
        Ok(self.text(&result?.file))
    }
}

/// The words that link what is needed of a library of bitcode.
pub(crate) fn library_words(library: &Path) -> [OsString; 4] {
    ["-Xclang".into(), "-mlink-builtin-bitcode".into(), "-Xclang".into(), library.into()]
}

/// NVIDIA's assembler miscompiles loops whose blocks clang has reordered.
pub(crate) fn assembler_words() -> &'static [&'static str] {
    if matches!(find::nvidia_assembler(), Ok(Some(_))) { &["-mllvm", "-disable-block-placement"] } else { &[] }
}

/// Whether `source` may have a directive, in any spelling.
pub(crate) fn has_directive(source: &[u8]) -> bool {
    source.contains(&b'#') || source.windows(2).any(|pair| pair == b"%:" || pair == b"??")
}

/// Says whose messages these are.
pub(crate) fn refusal(error: Error) -> Error {
    match error {
        Error::Compile(log) => Error::Compile(format!("clang refused the source:\n{log}")),
        other => other,
    }
}
