//! What every step of one command shares.

use std::cell::Cell;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};
use warplift_loader::Error;
use warplift_storage::Scratch;

use super::request::Request;
use super::{Toolkit, words};
use crate::find;

pub(super) struct Job<'a> {
    pub request: &'a Request,
    pub toolkit: &'a Toolkit,
    pub say: &'a dyn Fn(&str),
    scratch: Scratch,
    scratch_files: Cell<u32>,
}

/// How a tool ended, with all that it printed.
pub(super) struct Said {
    pub succeeded: bool,
    pub log: String,
}

impl<'a> Job<'a> {
    pub fn new(request: &'a Request, toolkit: &'a Toolkit, say: &'a dyn Fn(&str)) -> Result<Self, Error> {
        Ok(Self { request, toolkit, say, scratch: Scratch::new()?, scratch_files: Cell::new(0) })
    }

    /// A new name for a file that lasts as long as the job.
    pub fn scratch(&self, name: impl AsRef<OsStr>) -> PathBuf {
        let number = self.scratch_files.replace(self.scratch_files.get() + 1);
        self.scratch.path().join(format!("{number}-{}", name.as_ref().display()))
    }

    /// Where clang lists each header that it reads, one a line.
    pub fn header_list(&self) -> PathBuf {
        self.scratch.path().join("headers")
    }

    pub fn clang(&self) -> Result<Command, Error> {
        find::clang()
            .map(Command::new)
            .map_err(|missing| Error::MissingTool(format!("CUDA source needs it, but {missing}")))
    }

    /// A line for `-v`. Build systems read these, so they start as nvcc's do.
    pub fn trace(&self, line: &str) {
        if self.request.is_verbose {
            (self.say)(&format!("#$ {line}"));
        }
    }

    pub fn warn(&self, text: &str) {
        if !text.is_empty() && !self.request.is_quiet {
            (self.say)(text);
        }
    }

    pub fn attempt(&self, command: &mut Command) -> Result<Said, Error> {
        let program = command.get_program().display().to_string();
        let all = [command.get_program()].into_iter().chain(command.get_args());
        self.trace(&all.map(|word| words::quote(&word.to_string_lossy())).collect::<Vec<_>>().join(" "));
        // Under `exec`, our CUDA library is preloaded into the user's programs, not into their compilers.
        let output = command.env_remove("LD_PRELOAD").stdin(Stdio::null()).output();
        let output = output.map_err(|cause| Error::MissingTool(format!("{program} can't be run: {cause}")))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim_end().to_owned();
        let succeeded = output.status.success();
        Ok(Said {
            succeeded,
            log: if succeeded || !log.is_empty() { log } else { format!("{program}: {}", output.status) },
        })
    }

    /// Runs a tool, and passes on its warnings. If it fails, the error starts with `failure`.
    pub fn run(&self, command: &mut Command, failure: &str) -> Result<(), Error> {
        let Said { succeeded, log } = self.attempt(command)?;
        if !succeeded {
            return Err(Error::Compile(format!("{failure}:\n{log}")));
        }
        self.warn(&log);
        Ok(())
    }
}

/// Names the file that an error is about.
pub(super) fn in_file<E: Into<Error>>(path: &Path) -> impl FnOnce(E) -> Error {
    |error| Error::InFile { path: path.to_owned(), error: Box::new(error.into()) }
}

/// What shows that a file has changed, without reading it.
pub(super) fn stamp(path: &Path) -> String {
    format!("{:?}", fs::metadata(path).ok().map(|it| (it.len(), it.ino(), it.ctime(), it.ctime_nsec())))
}

/// Writes all of a file or none of it, with these permissions less the user's mask.
pub(super) fn write(path: &Path, contents: &[u8], mode: u32) -> Result<(), Error> {
    let replace = || -> io::Result<()> {
        // A device, such as /dev/null, can't be replaced.
        if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
            return fs::write(path, contents);
        }
        let folder = path.parent().unwrap_or(path);
        let mut file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(mode)).tempfile_in(folder)?;
        file.write_all(contents)?;
        Ok(file.persist(path).map(drop)?)
    };
    replace().map_err(in_file(path))
}

pub(super) const PLAIN: u32 = 0o666;
pub(super) const EXECUTABLE: u32 = 0o777;
