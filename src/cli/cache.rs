//! `warplift cache`: shows or clears the disk cache.

use serde_json::json;
use warplift_toolchain::Cache;

use super::outcome::{Failure, InFile};
use super::{Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to do
    #[arg(value_enum, default_value = "show")]
    action: Action,
    /// The same as the action `clear`
    #[arg(long)]
    clear: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Say where the cache is, and how much compiled code it holds
    Show,
    /// Remove everything in it
    Clear,
}

pub(super) fn run(args: Args) -> Outcome {
    let folder = warplift_toolchain::cache_dir()
        .ok_or_else(|| Failure::new("there is no cache folder; set WARPLIFT_CACHE_DIR"))?;
    let cache = Cache::new(&folder);
    if args.clear || args.action == Action::Clear {
        cache.clear().in_file(&folder)?;
    }
    let (usage, limit) = (cache.usage().in_file(&folder)?, Cache::LIMIT);
    if args.json {
        outln!(
            "{}",
            json!({ "folder": folder.to_string_lossy(), "entries": usage.entries, "bytes": usage.bytes, "limit": limit })
        )?;
    } else {
        outln!("folder: {}\nentries: {}", folder.display(), usage.entries)?;
        outln!("size: {:.1} MiB of {} MiB", usage.bytes as f64 / f64::from(1 << 20), limit >> 20)?;
    }
    Ok(Status::Success)
}
