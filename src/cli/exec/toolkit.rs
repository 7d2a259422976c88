//! `warplift nvcc` and `warplift toolkit`, and the toolkit that other commands build with.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use warplift_driver::session;
use warplift_toolchain::Scratch;
use warplift_toolchain::nvcc::{self, Ending, Toolkit};

use super::libraries;
use crate::cli::outcome::{Failure, Outcome, Status};

/// Set by the Python package's command, whose own executable is only an interpreter.
const INTERPRETER: &str = "WARPLIFT_PYTHON";

/// The variables by which Makefiles look for a toolkit.
const TOOLKIT_VARIABLES: [&str; 3] = ["CUDA_PATH", "CUDA_HOME", "CUDA_INSTALL_PATH"];

/// Left in the folder of `exec` by an nvcc that ran under it.
const BUILT: &str = "built";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(in crate::cli) struct NvccArgs {
    #[arg(value_name = "ARG", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(after_help = "Give the folder to a Makefile as CUDA_PATH, or put its bin on your PATH.")]
pub(in crate::cli) struct ToolkitArgs {
    /// The folder, which gets bin/nvcc, include and lib64
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(in crate::cli) fn nvcc(NvccArgs { mut arguments }: NvccArgs) -> Outcome {
    let (toolkit, scratch) = match Toolkit::take_folder(&mut arguments) {
        Some(folder) => (written_earlier(&folder)?, None),
        None => own_or_temporary()?,
    };
    if scratch.is_some() {
        say!(
            "note: the cache can't be written, so what is built runs only under `warplift exec`; set WARPLIFT_CACHE_DIR"
        );
    }
    if let Some(session) = env::var_os(session::VARIABLE) {
        // It only keeps a warning away.
        let _ = std::fs::write(Path::new(&session).join(BUILT), "");
    }
    match nvcc::run(arguments, &toolkit, &|text| say!("{text}"))? {
        Ending::Done => {}
        Ending::Print(text) => std::io::stdout().write_all(&text)?,
        Ending::Run(mut program) => return Err(program.exec().into()),
    }
    Ok(Status::Success)
}

pub(in crate::cli) fn toolkit(args: ToolkitArgs) -> Outcome {
    let toolkit = at(&args.folder)?;
    toolkit.write()?;
    say!("wrote a toolkit to {}", toolkit.root().display());
    Ok(Status::Success)
}

/// The command that starts this Warplift.
fn launcher() -> Result<Vec<OsString>, Failure> {
    let program = env::current_exe()?;
    let is_us = |interpreter: &OsString| Path::new(interpreter).canonicalize().is_ok_and(|path| path == program);
    // Isolated, so that a folder named warplift where make runs isn't taken for the package.
    let by_python = |interpreter| vec![interpreter, "-c".into(), PYTHON_MAIN.into()];
    Ok(env::var_os(INTERPRETER).filter(is_us).map_or_else(|| vec![program.clone().into()], by_python))
}

/// As `python -m warplift`, but a folder of that name where `make` runs isn't taken for the package.
const PYTHON_MAIN: &str =
    "import sys; sys.path[:] = filter(None, sys.path); from warplift.__main__ import main; sys.exit(main())";

fn at(folder: &Path) -> Result<Toolkit, Failure> {
    Ok(Toolkit::new(folder, launcher()?, libraries::library()?)?)
}

/// A toolkit follows an upgrade of Warplift. One that another user wrote serves as it is.
fn written_earlier(folder: &Path) -> Result<Toolkit, Failure> {
    let toolkit = at(folder)?;
    let _ = toolkit.refresh();
    Ok(toolkit)
}

/// The toolkit in the cache.
pub(super) fn own() -> Option<Toolkit> {
    at(&Toolkit::default_folder(&launcher().ok()?)?).ok().filter(|toolkit| toolkit.refresh().is_ok())
}

/// The toolkit in the cache, or else one that lasts as long as the folder beside it.
pub(super) fn own_or_temporary() -> Result<(Toolkit, Option<Scratch>), Failure> {
    if let Some(toolkit) = own() {
        return Ok((toolkit, None));
    }
    let scratch = libraries::temporary_folder()?;
    let toolkit = at(scratch.path())?;
    toolkit.write()?;
    Ok((toolkit, Some(scratch)))
}

/// Makes a command find our nvcc.
pub(super) fn provide(toolkit: &Toolkit, command: &mut Command) -> Result<(), Failure> {
    let path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    command.env("PATH", env::join_paths([toolkit.root().join("bin")].into_iter().chain(env::split_paths(&path)))?);
    for variable in TOOLKIT_VARIABLES.into_iter().filter(|variable| env::var_os(variable).is_none()) {
        command.env(variable, toolkit.root());
    }
    // For Makefiles that give the host's compiler /usr/local/cuda. CMake would come to rely on them outside `exec`.
    if !Path::new(command.get_program()).ends_with("cmake") {
        for (variable, folder) in [("CPATH", "include"), ("LIBRARY_PATH", "lib64")] {
            let theirs = env::var_os(variable).filter(|list| !list.is_empty());
            command.env(
                variable,
                env::join_paths(theirs.iter().flat_map(env::split_paths).chain([toolkit.root().join(folder)]))?,
            );
        }
    }
    Ok(())
}

/// Whether our nvcc ran under the `exec` that has this folder.
pub(super) fn has_built(session: &Path) -> bool {
    session.join(BUILT).exists()
}
