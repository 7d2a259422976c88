//! `warplift compile`: source to a cubin.

use std::io::Write;
use std::path::PathBuf;

use warplift_harness::write_atomic;
use warplift_loader::{Arch, PointerWidth};
use warplift_toolchain::{Binary, CompileOptions};

use super::outcome::{Failure, InFile};
use super::source::SourceOptions;
use super::{Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = "CUDA and OpenCL need clang; `warplift doctor` says how to get it.")]
pub(super) struct Args {
    /// CUDA (.cu), OpenCL (.cl) or PTX
    source: PathBuf,
    /// The cubin to write, or a .ptx to stop before the assembler [default: the source's name, as .cubin]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The architecture; sm_10 to sm_13 need PTX for them and a ptxas of CUDA 6.5 or older [default: sm_20]
    #[arg(long)]
    arch: Option<Arch>,
    /// The width of pointers, unless PTX states its own [default: 64]
    #[arg(long, value_parser = pointer_width, value_name = "32|64")]
    bits: Option<PointerWidth>,
    /// The assembler's level of optimisation
    #[arg(short = 'O', default_value_t = 3, value_parser = clap::value_parser!(u8).range(..=3), value_name = "0-3")]
    opt_level: u8,
    /// Flush single-precision denormals to zero
    #[arg(long)]
    ftz: bool,
    /// Spill to local memory past this many registers
    #[arg(long, value_name = "N")]
    max_registers: Option<u32>,
    /// Leave out source lines
    #[arg(long)]
    no_lines: bool,
    /// Neither read nor write the disk cache
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    preprocessor: SourceOptions,
}

fn pointer_width(text: &str) -> Result<PointerWidth, &'static str> {
    text.parse().ok().and_then(PointerWidth::from_bits).ok_or("expected 32 or 64")
}

impl Args {
    fn options(&self) -> CompileOptions {
        let mut options = self.preprocessor.options();
        self.bits.inspect(|&width| options.state_pointer_width(width));
        options.opt_level = self.opt_level;
        options.lines = !self.no_lines;
        options.flush_denormals = self.ftz;
        options.max_registers = self.max_registers;
        options.cache = !self.no_cache;
        options
    }
}

pub(super) fn run(args: Args) -> Outcome {
    let binary = Binary::open(&args.source)?.with_options(args.options());
    if !matches!(binary.images(), [image] if !image.kind.is_machine_code()) {
        let holds = binary.summary();
        let message =
            format!("this is not one source file: it holds {holds}. `warplift info --extract` takes out an image");
        return Err(Failure::new(message)).in_file(&args.source);
    }
    let arch = args.arch.map_or_else(|| binary.preferred_arch(), Ok)?;
    if !arch.is_supported() {
        return Err(Failure::new(format!("{arch} is not one of sm_10 to sm_13, sm_20, sm_21 and sm_30")));
    }
    let output = args.output.unwrap_or_else(|| args.source.with_extension("cubin"));
    if output.canonicalize().is_ok_and(|output| args.source.canonicalize().is_ok_and(|source| source == output)) {
        return Err(Failure::new("the output would replace the source; name another with -o")).in_file(&output);
    }
    let wants_ptx = output.extension().is_some_and(|extension| extension == "ptx");
    let contents = if wants_ptx { binary.compile_to_ptx(0)?.into_bytes() } else { binary.compile(0, arch)? };
    write_atomic(&output, |file| file.write_all(&contents)).in_file(&output)?;
    Ok(Status::Success)
}
