//! `warplift disasm`: a file's kernels, as assembly.

use std::path::PathBuf;

use warplift_loader::{Arch, Image, ListingStyle, Module, UnknownInstruction, disassemble, names};
use warplift_toolchain::Binary;

use super::outcome::{Failure, InFile};
use super::source::SourceOptions;
use super::{Outcome, Status};

const UNKNOWN_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A cubin, fatbin, executable, library or object; or source, which is compiled first
    file: PathBuf,
    /// Only the images for this architecture, such as sm_13
    #[arg(long)]
    arch: Option<Arch>,
    /// Only the kernels with this symbol or demangled name
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Only this image, numbered as `info` numbers them
    #[arg(long, value_name = "N")]
    image: Option<usize>,
    /// Show each instruction's bits
    #[arg(long)]
    bits: bool,
    #[command(flatten)]
    source: SourceOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    let binary = Binary::open(&args.file)?.with_options(args.source.options());
    let mut modules = modules(&binary, &args)?;
    if let Some(name) = &args.kernel {
        keep_kernels(&mut modules, name).in_file(&args.file)?;
    }
    // Linkers add images with nothing in them, which would only be in `asm`'s way.
    let has_code = |(_, module): &(usize, Module)| !(module.kernels.is_empty() && module.unlinked.is_empty());
    if modules.iter().any(has_code) {
        modules.retain(has_code);
    }
    let mut style = ListingStyle::default();
    style.bits = args.bits;
    let mut unknown = Vec::new();
    for (position, (index, module)) in modules.iter().enumerate() {
        let listing = disassemble(module, style).in_file(&args.file)?;
        let gap = if position == 0 { "" } else { "\n" };
        out!("{gap}// image {index}: {}\n{}", describe(binary.image(*index)?), listing.text)?;
        unknown.extend(listing.unknown.into_iter().map(|found| (*index, found)));
    }
    if unknown.is_empty() { Ok(Status::Success) } else { Err(report(&unknown)).in_file(&args.file) }
}

/// The modules that the options select, with their images' numbers.
fn modules(binary: &Binary, args: &Args) -> Result<Vec<(usize, Module)>, Failure> {
    if let Some(index) = args.image {
        binary.image(index)?;
    }
    let numbered =
        || binary.images().iter().enumerate().filter(|&(index, _)| args.image.is_none_or(|only| only == index));
    let mut modules = Vec::new();
    for (index, image) in numbered().filter(|(_, image)| image.kind.is_machine_code() && image.arch.is_supported()) {
        if args.arch.is_none_or(|arch| arch == image.arch) {
            modules.push((index, binary.inspect(index)?));
        }
    }
    let preferred = binary.preferred_arch()?;
    if numbered().all(|(_, image)| !(image.kind.is_machine_code() && image.arch.is_supported())) {
        let arch = args.arch.unwrap_or(preferred);
        for index in args.image.map_or_else(|| binary.choose(arch), |index| vec![index]) {
            modules.push((index, binary.load_image(index, arch)?));
        }
    }
    if modules.is_empty() {
        let arch = args.arch.unwrap_or(preferred);
        let message = format!("there is no {arch} code that Warplift can print; the file holds {}", binary.summary());
        return Err(Failure::new(message)).in_file(&args.file);
    }
    Ok(modules)
}

fn keep_kernels(modules: &mut [(usize, Module)], name: &str) -> Result<(), warplift_loader::Error> {
    let kernels = modules.iter().flat_map(|(_, module)| module.kernels.iter().chain(&module.unlinked));
    let mut symbols: Vec<String> = kernels.map(|kernel| kernel.name.clone()).collect();
    symbols.sort_unstable();
    symbols.dedup();
    let fitting = names::find_all("kernel", name, symbols.iter().map(String::as_str))?;
    let wanted = |symbol: &str| fitting.iter().any(|&index| symbols[index] == symbol);
    for (_, module) in modules {
        module.kernels.retain(|kernel| wanted(&kernel.name));
        module.unlinked.retain(|function| wanted(&function.name));
    }
    Ok(())
}

fn describe(image: &Image) -> String {
    let source = if image.name.is_empty() { String::new() } else { format!(" of {:?}", image.name) };
    format!("{}{source}", image.kind)
}

fn report(unknown: &[(usize, UnknownInstruction)]) -> Failure {
    let line = |(image, found): &(usize, UnknownInstruction)| {
        format!("\n  image {image}, {} at {:#06x}: {}", names::short_name(&found.kernel), found.address, found.cause)
    };
    let lines: String = unknown.iter().take(UNKNOWN_SHOWN).map(line).collect();
    let plural = if unknown.len() == 1 { "" } else { "s" };
    Failure::new(format!("{} unknown instruction{plural}, printed as `.word`:{lines}", unknown.len()))
}
