//! `warplift doctor`: which of the optional tools are installed, and how to get the rest.

use std::fmt::Display;
use std::path::PathBuf;

use warplift_loader::Error;
use warplift_toolchain::{Binary, CompileOptions, Toolchain, cache_dir};

use super::{Outcome, Status};

/// A file's name and a kernel in each language.
const PROBES: [(&str, &str); 3] = [
    ("probe.ptx", ".version 2.0\n.target sm_20\n.entry probe { exit; }\n"),
    ("probe.cu", "__global__ void probe(float *x) { x[threadIdx.x] = sinf(x[0]); }\n"),
    ("probe.cl", "__kernel void probe(__global float *x) { x[get_global_id(0)] = sin(x[0]); }\n"),
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a shell script that installs the missing tools, with apt-get
    #[arg(long)]
    script: bool,
}

pub(super) fn run(args: Args) -> Outcome {
    let tools = Toolchain::find();
    if args.script {
        out!("{}", script(&tools))?;
        return Ok(Status::Success);
    }
    outln!("Cubins, assembly, PTX and built CUDA programs need nothing else. Source needs these tools:\n")?;
    let shown = |file: PathBuf| file.display().to_string();
    let library = |file: Option<PathBuf>| file.map_or_else(|| "Warplift's own".to_owned(), shown);
    tool("assembler", "all source", tools.assembler)?;
    tool("clang", ".cu and .cl", tools.clang.map(shown))?;
    tool("libdevice", "the maths functions of .cu", tools.libdevice.map(library))?;
    tool("libclc", "the maths functions of .cl", tools.libclc.map(library))?;
    outln!()?;
    let folder = warplift_toolchain::Scratch::new()?;
    for (name, source) in PROBES {
        let file = folder.path().join(name);
        std::fs::write(&file, source)?;
        let language = name.trim_start_matches("probe");
        match probe(file).as_ref().map_err(Error::kind) {
            Ok(()) => outln!("{language:10} works")?,
            Err(Error::MissingTool(cause)) if cause.contains("not found") => {
                outln!("{language:10} needs a tool above")?
            }
            Err(cause) => outln!("{language:10} fails: {cause}")?,
        }
    }
    let cache =
        cache_dir().map_or_else(|| "none; set WARPLIFT_CACHE_DIR".to_owned(), |path| path.display().to_string());
    outln!("\n{:10} {cache}", "cache")?;
    Ok(Status::Success)
}

/// Installs what is missing. It fetches nothing of NVIDIA's, whose licences don't allow that on a machine with no card.
fn script(tools: &Toolchain) -> &'static str {
    match tools.clang {
        Ok(_) => "#!/bin/sh\necho 'Warplift has all the tools that it needs.'\n",
        Err(_) => {
            "#!/bin/sh\n# For Debian and its derivatives.\nset -eu\n[ \"$(id -u)\" = 0 ] && root= || root=sudo\n\
             $root apt-get update\n$root apt-get install -y clang\n"
        }
    }
}

fn tool(name: &str, purpose: &str, found: Result<impl Display, String>) -> std::io::Result<()> {
    match found {
        Ok(place) => outln!("{name:10} {place}"),
        Err(advice) => outln!("{name:10} missing (for {purpose})\n{:10} {advice}", ""),
    }
}

fn probe(file: PathBuf) -> Result<(), Error> {
    let mut options = CompileOptions::default();
    options.cache = false;
    let binary = Binary::open(file)?.with_options(options);
    binary.load(binary.preferred_arch()?).map(drop)
}
