//! A launch file, read and checked as far as it can be without a module.

pub(crate) mod contents;
mod keys;
mod node;
pub(crate) mod opencl;
mod parse;
pub(crate) mod schema;
pub(crate) mod step;
pub(crate) mod texture;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use warplift_jit_runtime::FaultKind;
use warplift_loader::PointerWidth;

use crate::array::compare::{Tolerance, Tolerances};
use crate::error::{At, Error, Problem};
use crate::files::Sandbox;
use crate::settings::Settings;
use contents::Contents;
use step::{Action, Changes, Launch, Step};

/// Large arrays belong in files of their own.
pub(crate) const MAX_BYTES: u64 = 32 << 20;

/// A launch file.
#[derive(Debug)]
pub struct Case {
    path: PathBuf,
    /// Lines end in LF, so that `expect_stdout` means the same when the file is saved on Windows.
    pub(crate) text: String,
    /// Whether they end in CRLF on disk.
    pub(crate) crlf: bool,
    pub(crate) files: Sandbox,
    pub(crate) plan: Plan,
    overrides: Tolerances,
}

/// All that a launch file says.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) builds: Vec<Build>,
    pub(crate) settings: Settings,
    pub(crate) pointer_width: Option<PointerWidth>,
    pub(crate) defines: Vec<String>,
    pub(crate) include_dirs: Vec<At<String>>,
    pub(crate) buffers: Vec<Buffer>,
    /// `[symbols]`, `[textures]` and `[surfaces]`.
    pub(crate) setup: Changes,
    /// The symbols that have an `address`.
    pub(crate) pins: Vec<(String, u64)>,
    pub(crate) steps: Vec<Step>,
    pub(crate) expect: Vec<Expect>,
    pub(crate) expect_stdout: Option<String>,
    pub(crate) expect_fault: Option<FaultKind>,
}

impl Plan {
    /// Every launch, within groups too.
    pub(crate) fn launches(&self) -> Vec<&Launch> {
        let mut launches = Vec::new();
        for step in &self.steps {
            step.walk(&mut |step| {
                if let Action::Launch(launch) = &step.action {
                    launches.push(launch);
                }
            });
        }
        launches
    }

    /// All that buffers and symbols are ever set to.
    pub(crate) fn inputs(&self) -> Vec<&Contents> {
        let mut inputs: Vec<_> =
            self.buffers.iter().map(|buffer| &buffer.contents).chain(&self.setup.contents).collect();
        self.steps.iter().for_each(|step| step.walk(&mut |step| inputs.extend(&step.changes.contents)));
        inputs
    }

    pub(crate) fn expects_something(&self) -> bool {
        !self.expect.is_empty() || self.expect_stdout.is_some() || self.expect_fault.is_some()
    }
}

/// One build of a case's kernels: a file, and perhaps one image in it.
#[derive(Clone, Debug)]
pub struct Build {
    pub(crate) origin: BuildOrigin,
    pub(crate) image: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum BuildOrigin {
    LaunchFile(At<String>),
    User(PathBuf),
    /// Each kernel comes from the first of these that holds it.
    Mixed(Vec<Build>),
}

impl Build {
    /// A file that the user named, which may be anywhere.
    pub fn at(path: impl Into<PathBuf>, image: Option<usize>) -> Self {
        Self { origin: BuildOrigin::User(path.into()), image }
    }
}

impl std::fmt::Display for Build {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.origin {
            BuildOrigin::LaunchFile(name) => write!(f, "{}", name.value)?,
            BuildOrigin::User(path) => write!(f, "{}", path.display())?,
            BuildOrigin::Mixed(builds) => {
                write!(f, "{}", builds.iter().map(Build::to_string).collect::<Vec<_>>().join(" + "))?
            }
        }
        self.image.map_or(Ok(()), |image| write!(f, "#{image}"))
    }
}

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) contents: Contents,
    pub(crate) address: Option<u64>,
    pub(crate) uninitialized: bool,
}

#[derive(Debug)]
pub(crate) struct Expect {
    pub(crate) contents: Contents,
    pub(crate) sha256: Option<String>,
    pub(crate) tolerance: Tolerance,
}

impl Case {
    /// Reads a launch file. It may use files under its own folder, the working directory and `roots`.
    pub fn open(path: impl AsRef<Path>, roots: &[PathBuf]) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::new(path, read_text(path)?, Sandbox::new(path, roots))
    }

    /// Reads a launch file's text as if it were at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        Self::new(path.as_ref(), text.to_owned(), Sandbox::new(path.as_ref(), &[]))
    }

    pub(crate) fn new(path: &Path, text: String, files: Sandbox) -> Result<Self, Error> {
        let (crlf, text) = (text.contains("\r\n"), text.replace("\r\n", "\n"));
        let plan = parse::plan(&text).map_err(|problem| problem.locate(path, &text))?;
        Ok(Self { path: path.to_owned(), text, crlf, files, plan, overrides: Tolerances::default() })
    }

    /// Where it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What its `module` names. There is at least one.
    pub fn builds(&self) -> &[Build] {
        &self.plan.builds
    }

    /// What its `expect_fault` names.
    pub fn expected_fault(&self) -> Option<FaultKind> {
        self.plan.expect_fault
    }

    /// The case with these tolerances in place of its own, for every array of floats.
    #[doc(hidden)]
    pub fn with_tolerances(self, overrides: Tolerances) -> Self {
        Self { overrides, ..self }
    }

    /// The error allowed in a buffer or a symbol.
    pub(crate) fn tolerance(&self, name: &str) -> Tolerance {
        let entry = self.plan.expect.iter().find(|entry| entry.contents.name.value == name);
        self.overrides.over(entry.map_or_else(Tolerance::default, |entry| entry.tolerance))
    }

    pub(crate) fn locate(&self, problem: Problem) -> Error {
        problem.locate(&self.path, &self.text)
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let blame = |error| Error::in_file(path, error);
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(blame)?.is_file() {
        return Err(Error::in_file(path, "a launch file must be a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(blame)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::in_file(path, "a launch file is limited to 32 MiB; put large arrays in .npz files"));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::in_file(path, format!("line {line}: a launch file must be text, saved as UTF-8"))
    })
}
