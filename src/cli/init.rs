//! `warplift init`: a first launch file for a module.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use warplift_harness::{ModuleFile, first_launch_file, write_atomic};
use warplift_jit_runtime::Profile;
use warplift_loader::{Arch, Kernel, Module, names};
use warplift_toolchain::Binary;

use super::outcome::{Failure, InFile};
use super::source::SourceOptions;
use super::{Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A cubin, a source file, or any other file that holds GPU code
    module: PathBuf,
    /// The kernel to launch [default: the first]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Where to write, or - for standard output [default: case.toml]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    source: SourceOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    let output = args.output.as_deref().unwrap_or(Path::new("case.toml"));
    let to_stdout = output == Path::new("-");
    if !to_stdout && !args.force && output.exists() {
        return Err(Failure::new("it exists already; name another with --output, or replace it with --force"))
            .in_file(output);
    }
    let binary = Binary::open(&args.module)?.with_options(args.source.options());
    let modules = binary.load(Arch(Profile::default_for(binary.preferred_arch()?.0).sm))?;
    let (module, kernel) = choose(&modules, args.kernel.as_deref()).in_file(&args.module)?;
    let folder = Path::new(".").join(output.parent().unwrap_or(Path::new(""))).canonicalize().in_file(output)?;
    let real = args.module.canonicalize()?;
    let include_dirs =
        args.source.include_dirs.iter().map(|dir| Ok(relative(&dir.canonicalize().in_file(dir)?, &folder)));
    let file = ModuleFile {
        path: relative(&real, &folder),
        defines: args.source.defines.clone(),
        include_dirs: include_dirs.collect::<Result<_, Failure>>()?,
        signatures: binary.signatures()?,
    };
    let text = first_launch_file(&file, module, kernel);
    if to_stdout {
        out!("{text}")?;
        return Ok(Status::Success);
    }
    write_atomic(output, |file| file.write_all(text.as_bytes())).in_file(output)?;
    let is_near = real.starts_with(&folder) || real.starts_with(Path::new(".").canonicalize()?);
    let root = if is_near { String::new() } else { format!(" --root {}", real.parent().unwrap_or(&real).display()) };
    say!("Wrote {0} for `{1}`. Try it with: warplift run {0}{root}", output.display(), kernel.display_name());
    Ok(Status::Success)
}

fn choose<'a>(modules: &'a [Module], name: Option<&str>) -> Result<(&'a Module, &'a Kernel), Failure> {
    let mut kernels: Vec<_> =
        modules.iter().flat_map(|module| module.kernels.iter().map(move |it| (module, it))).collect();
    let mut seen = std::collections::HashSet::new();
    kernels.retain(|(_, kernel)| seen.insert(&kernel.name));
    if let Some(name) = name {
        return Ok(kernels[names::find("kernel", name, kernels.iter().map(|(_, kernel)| kernel.name.as_str()))?]);
    }
    if kernels.len() > 1 {
        say!(
            "There are {} kernels, and this is the first. `warplift info` lists them, and --kernel chooses.",
            kernels.len()
        );
    }
    kernels.first().copied().ok_or_else(|| Failure::new("it has no kernels"))
}

/// The way from a folder to a file, both absolute, written so that it works on every system.
fn relative(file: &Path, folder: &Path) -> String {
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file.to_string_lossy().into_owned();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}
