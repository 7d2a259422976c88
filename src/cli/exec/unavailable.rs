//! `warplift exec` where it can't work.

use std::ffi::OsString;
use std::path::Path;

use warplift_harness::Settings;

use super::outcome::{Failure, Outcome};

pub(super) use self::{Args as NvccArgs, Args as ToolkitArgs, run as nvcc, run as toolkit};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Ignored
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    _words: Vec<std::ffi::OsString>,
}

pub(super) fn run(_: Args) -> Outcome {
    refuse()
}

pub(super) fn run_source(_: &Path, _: &[String], _: &[OsString], _: Settings) -> Outcome {
    refuse()
}

fn refuse() -> Outcome {
    Err(Failure::new("running a CUDA program needs Linux, and a warplift built with its default `exec` feature"))
}
