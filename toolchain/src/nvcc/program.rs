//! A program that is built only to be run, and is kept in the cache until one of its files changes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};
use warplift_loader::{Arch, Error};
use warplift_storage::{Cache, Key, cache_dir};

use super::job::{self, Job, in_file, stamp};
use super::request::{Language, Mode, Request};
use super::{Toolkit, build, options, words};
use crate::find;

/// The variables that clang, the assembler or the linker would heed.
const VARIABLES: [&str; 5] = ["CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "NVCC_CCBIN", "WARPLIFT_PTXAS"];

/// What to build.
#[derive(Debug)]
pub struct Program<'a> {
    /// The file that has `main`.
    pub source: &'a Path,
    /// More of nvcc's options and files, as a shell would be given them.
    pub options: &'a [String],
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: &'a [String],
    /// Folders to search for `#include`.
    pub include_dirs: &'a [PathBuf],
    /// The architecture of the card, if one was chosen.
    pub card: Option<Arch>,
    /// Whether to leave it unoptimised, for the debugger.
    pub is_debug: bool,
    /// Whether to use the cache.
    pub cache: bool,
}

impl Program<'_> {
    /// Writes the executable. Warnings and notes go to `say`.
    pub fn build(&self, toolkit: &Toolkit, output: &Path, say: &dyn Fn(&str)) -> Result<(), Error> {
        let request = self.request()?;
        let cache = cache_dir().filter(|_| self.cache && is_traceable(&request)).map(Cache::new);
        let key = key(&request, toolkit)?;
        let entry = cache.as_ref().and_then(|cache| cache.load(&key));
        if let Some(executable) = entry.as_ref().and_then(|entry| unchanged(&entry.contents)) {
            return job::write(output, executable, job::EXECUTABLE);
        }
        let (job, started) = (Job::new(&request, toolkit, say)?, SystemTime::now());
        build::link(&job, output).map_err(|error| self.explain(error))?;
        if let Some((cache, stamps)) = cache.zip(stamps(&job, started)) {
            cache.store(&key, &[&stamps[..], b"\0", &fs::read(output)?].concat());
        }
        Ok(())
    }

    fn request(&self) -> Result<Request, Error> {
        let ours: &[&str] = if self.is_debug { &["-g", "-G"] } else { &["-O2", "-Xcompiler=-g1"] };
        let theirs = self.options.iter().flat_map(|options| words::split(options, false));
        let mut request = options::parse(ours.iter().map(Into::into).chain(theirs.map(OsString::from)).collect())?;
        if request.mode != Mode::Link || request.output.is_some() {
            return Err(Error::Compile(
                "these options would make a file and no program; `warplift nvcc` takes them".into(),
            ));
        }
        request.inputs.insert(0, self.source.to_owned());
        request.preprocessor.extend(self.defines.iter().map(|define| format!("-D{define}").into()));
        request.preprocessor.extend(self.include_dirs.iter().flat_map(|folder| ["-I".into(), folder.into()]));
        match self.card {
            Some(card) if card.is_tesla() => {
                let why = "source is built for Fermi and later cards, and this device is a Tesla; try gtx480";
                return Err(Error::Compile(why.into()));
            }
            Some(card) => (request.device.architectures, request.device.is_card_fixed) = (vec![card], true),
            None => {}
        }
        Ok(request)
    }

    fn explain(&self, error: Error) -> Error {
        if !["to `main'", "symbol: main\n"].iter().any(|said| error.to_string().contains(said)) {
            return error;
        }
        let why = "it has no `main`. To run a module, give --kernel, --grid and --block, or let `warplift init` write a \
                   launch file";
        in_file(self.source)(Error::Compile(why.into()))
    }
}

/// Whether clang reads everything that goes into the program, and so can list it.
fn is_traceable(request: &Request) -> bool {
    let is_cuda = |path: &PathBuf| request.language_of(path) == Some(Language::Cuda);
    request.inputs.iter().all(is_cuda) && request.host.library_folders.is_empty() && !request.device.reports_resources
}

fn key(request: &Request, toolkit: &Toolkit) -> Result<Key, Error> {
    let settings = format!("{request:?} {:?} {:?}", env::current_dir()?, VARIABLES.map(env::var_os));
    Ok(Key::of(&("program", settings, toolkit.stamp(), stamp(&find::clang().unwrap_or_default()))))
}

/// A line for each file that was read: its stamp, a tab and its name. `None` if one changed during the build.
fn stamps(job: &Job, started: SystemTime) -> Option<Vec<u8>> {
    let list = fs::read(job.header_list()).ok()?;
    let mut names: Vec<&[u8]> = list.split(|&byte| byte == b'\n').filter(|name| !name.is_empty()).collect();
    names.extend(job.request.inputs.iter().map(|path| path.as_os_str().as_bytes()));
    names.sort_unstable();
    names.dedup();
    let line = |name: &[u8]| {
        let path = Path::new(OsStr::from_bytes(name));
        let is_settled = fs::metadata(path).ok()?.modified().ok()? < started;
        is_settled.then(|| [stamp(path).as_bytes(), b"\t", name, b"\n"].concat())
    };
    Some(names.into_iter().map(line).collect::<Option<Vec<_>>>()?.concat())
}

/// The executable in an entry of the cache, if its files are as they were.
fn unchanged(entry: &[u8]) -> Option<&[u8]> {
    let end = entry.iter().position(|&byte| byte == 0)?;
    let is_same = |line: &[u8]| {
        let mut fields = line.splitn(2, |&byte| byte == b'\t');
        let (then, name) = (fields.next().unwrap_or_default(), fields.next());
        name.is_none_or(|name| stamp(OsStr::from_bytes(name).as_ref()).as_bytes() == then)
    };
    entry[..end].split(|&byte| byte == b'\n').all(is_same).then(|| &entry[end + 1..])
}
