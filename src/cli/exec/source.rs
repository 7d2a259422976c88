//! `warplift run main.cu` and `warplift debug main.cu`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use warplift_driver::session::Session;
use warplift_harness::Settings;
use warplift_loader::Arch;
use warplift_toolchain::nvcc::Program;

use super::{libraries, toolkit};
use crate::cli::outcome::Outcome;

pub(in crate::cli) fn run_source(
    source: &Path,
    nvcc: &[String],
    arguments: &[OsString],
    settings: Settings,
) -> Outcome {
    let (toolkit, _scratch) = toolkit::own_or_temporary()?;
    let card = settings.card()?.map(|card| Arch(card.sm));
    let program = Program {
        source,
        options: nvcc,
        defines: &settings.defines,
        include_dirs: &settings.include_dirs,
        card,
        is_debug: settings.debug || settings.device_debug,
        cache: !settings.no_cache,
    };
    let folder = libraries::temporary_folder()?;
    let executable = folder.path().join("program");
    program.build(&toolkit, &executable, &|text| say!("{text}"))?;
    let mut command = Command::new(&executable);
    // Programs look for their data beside the name that they were started by.
    command.arg0(source.with_extension("")).args(arguments);
    super::supervise(source, command, &Session { settings, ..Session::default() }, folder)
}
