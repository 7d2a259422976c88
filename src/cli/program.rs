//! What `run` and `debug` need for a whole CUDA program.

use std::ffi::OsString;
use std::path::Path;

use warplift_harness::Settings;

use super::exec;
use super::outcome::{Failure, Outcome};

#[derive(clap::Args)]
#[command(next_help_heading = "Whole programs", about = None, long_about = None)]
pub(super) struct ProgramOptions {
    /// More options and files for nvcc, such as "helper.cu --use_fast_math"
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, conflicts_with = "module")]
    nvcc: Vec<String>,
}

impl ProgramOptions {
    pub(super) fn run(&self, source: &Path, arguments: &[OsString], settings: Settings) -> Outcome {
        exec::run_source(source, &self.nvcc, arguments, settings)
    }

    /// Refuses these options, and a program's arguments, where there is no program.
    pub(super) fn check_unused(&self, arguments: &[OsString]) -> Result<(), Failure> {
        match (arguments.first(), self.nvcc.is_empty()) {
            (Some(first), _) => {
                Err(Failure::new(format!("the argument {first:?} needs --grid and --block, or a whole program")))
            }
            (None, false) => Err(Failure::new("--nvcc goes with a whole program, such as main.cu with no --grid")),
            (None, true) => Ok(()),
        }
    }
}

pub(super) fn is_cuda_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cu"))
}
