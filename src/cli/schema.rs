//! `warplift schema`: the JSON Schema of launch files.

use super::{Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = "Save it, and start a launch file with the line `#:schema ./launch-file.schema.json`.")]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Outcome {
    out!("{}", warplift_harness::schema())?;
    Ok(Status::Success)
}
