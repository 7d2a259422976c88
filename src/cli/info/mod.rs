//! `warplift info`: the images in a file, with their kernels and symbols.

mod json;
mod text;

use std::io::Write;
use std::path::{Path, PathBuf};

use warplift_harness::write_atomic;
use warplift_loader::{Error, Image, Module};
use warplift_toolchain::Binary;

use super::outcome::InFile;
use super::{Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A cubin, fatbin, executable, library or object
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write image N, decompressed, to the file that -o names
    #[arg(long, value_name = "N", requires = "output", conflicts_with = "json")]
    extract: Option<usize>,
    /// Where --extract writes
    #[arg(short, long, value_name = "FILE", requires = "extract")]
    output: Option<PathBuf>,
}

/// An image, with its module if it is machine code that could be read.
struct Entry<'a> {
    index: usize,
    image: &'a Image,
    module: Option<Result<Module, Error>>,
}

pub(super) fn run(args: Args) -> Outcome {
    let binary = Binary::open(&args.file)?;
    if let (Some(index), Some(output)) = (args.extract, &args.output) {
        return extract(binary.image(index)?, &args.file, output);
    }
    // For its error, if the file has no GPU code at all.
    binary.image(0)?;
    let entry = |(index, image): (usize, _)| Entry { index, image, module: inspect(&binary, index, image) };
    let entries: Vec<Entry> = binary.images().iter().enumerate().map(entry).collect();
    if args.json {
        outln!("{}", json::describe(&args.file, &entries))?;
    } else {
        out!("{}", text::describe(&args.file, &binary, &entries))?;
    }
    if let Err(advice) = binary.preferred_arch() {
        say!("note: {advice}");
    }
    entries.into_iter().find_map(|entry| entry.module?.err()).map_or(Ok(Status::Success), |error| Err(error.into()))
}

fn inspect(binary: &Binary, index: usize, image: &Image) -> Option<Result<Module, Error>> {
    // Later generations' cubins are listed as far as they resemble ours, and are not blamed where they don't.
    let module = image.kind.is_machine_code().then(|| binary.inspect(index));
    module.filter(|module| module.is_ok() || image.arch.is_supported())
}

fn extract(image: &Image, file: &Path, output: &Path) -> Outcome {
    let contents = image.contents().in_file(file)?;
    write_atomic(output, |file| file.write_all(&contents)).in_file(output)?;
    Ok(Status::Success)
}
