//! Looks for the tools, and says how to get those that are missing.

use crate::cache::variable;
use std::path::{Path, PathBuf};
use std::{env, fs};
use warplift_loader::PointerWidth;

/// Where release 34ef0e7's `doctor --script` put NVIDIA's tools. They still win, so that stored results hold.
fn data_dir() -> Option<PathBuf> {
    Some(variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")))?.join("warplift"))
}

/// The entries of `folder` whose names start with `prefix`, in order.
fn starting_with(folder: impl AsRef<Path>, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let fits = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = fits.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

fn program_in(folder: &Path, name: impl AsRef<Path>) -> Option<PathBuf> {
    let mut path = folder.join(name).into_os_string();
    path.push(env::consts::EXE_SUFFIX);
    Some(PathBuf::from(path)).filter(|path| path.is_file())
}

/// The file that an environment variable names by its path, or as a program on `PATH`.
fn named_by(name: &str) -> Option<Result<PathBuf, String>> {
    let value = variable(name)?;
    let file = std::path::absolute(&value).ok().filter(|path| path.is_file());
    let file = file.or_else(|| search_path().iter().find_map(|folder| program_in(folder, &value)));
    Some(file.ok_or_else(|| format!("{name} names {}, which is not a file; correct it or unset it", value.display())))
}

fn is_set_to(name: &str, word: &str) -> bool {
    variable(name).is_some_and(|value| value == Path::new(word))
}

/// The assembler of NVIDIA's that the user has chosen over ours, if any.
pub(crate) fn nvidia_assembler() -> Result<Option<PathBuf>, String> {
    if is_set_to("WARPLIFT_PTXAS", "builtin") {
        return Ok(None);
    }
    let kept = || starting_with(data_dir()?, "libnvidia-ptxjitcompiler.so").into_iter().next();
    Ok(named_by("WARPLIFT_PTXAS").transpose()?.or_else(kept))
}

/// The 14 of `clang-14`.
fn version_in_name(path: &Path) -> Option<u32> {
    path.file_stem()?.to_str()?.strip_prefix("clang-")?.parse().ok()
}

pub(crate) fn clang() -> Result<PathBuf, String> {
    named_by("WARPLIFT_CLANG").unwrap_or_else(|| {
        let folders = search_path();
        let numbered = || folders.iter().flat_map(|folder| starting_with(folder, "clang-"));
        // clang 15 crashes on a virtual call that passes a structure.
        let rank = |path: &PathBuf| version_in_name(path).map(|version| (version != 15, version));
        let best = || numbered().filter(|path| rank(path).is_some()).max_by_key(rank);
        folders.iter().find_map(|folder| program_in(folder, "clang")).or_else(best).ok_or_else(|| {
            let command = match std::env::consts::OS {
                "windows" => "winget install LLVM.LLVM",
                "macos" => "brew install llvm",
                _ => "sudo apt-get install clang",
            };
            format!("clang was not found. Get it with `{command}`, or set WARPLIFT_CLANG to its path")
        })
    })
}

/// The folder that has clang's `bin` and `lib`.
pub(crate) fn clang_prefix(clang: &Path) -> Option<PathBuf> {
    Some(clang.canonicalize().ok()?.parent()?.parent()?.to_owned())
}

/// libclc, if the user names it or has chosen NVIDIA's assembler. Results that were stored with those two then hold.
pub(crate) fn libclc(clang: Option<&Path>, width: PointerWidth) -> Result<Option<PathBuf>, String> {
    match variable("WARPLIFT_LIBCLC") {
        Some(named) if named != Path::new("none") => libclc_file(clang, width).map(Some),
        None if matches!(nvidia_assembler(), Ok(Some(_))) => Ok(libclc_file(clang, width).ok()),
        _ => Ok(None),
    }
}

fn libclc_file(clang: Option<&Path>, width: PointerWidth) -> Result<PathBuf, String> {
    let name = if width == PointerWidth::Bits64 { "nvptx64--nvidiacl.bc" } else { "nvptx--nvidiacl.bc" };
    let prefix = clang.and_then(clang_prefix);
    let system = ["/usr/lib/clc", "/usr/share/clc", "/usr/lib64/clc", "/usr/local/share/clc"].map(PathBuf::from);
    let beside_clang = prefix.iter().flat_map(|prefix| ["share/clc", "lib/clc"].map(|folder| prefix.join(folder)));
    let folders: Vec<_> =
        variable("WARPLIFT_LIBCLC").map_or_else(|| beside_clang.chain(system).collect(), |named| vec![named]);
    folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file()).ok_or_else(|| {
        // Its bitcode must be no newer than clang.
        let version = prefix.as_deref().and_then(|prefix| prefix.file_name()?.to_str()?.strip_prefix("llvm-"));
        format!(
            "libclc was not found. Get it with `sudo apt-get install libclc-{}`, or set WARPLIFT_LIBCLC to the folder \
             that has {name}",
            version.unwrap_or("dev")
        )
    })
}

/// NVIDIA's maths library, if the user names it or it lies beside their assembler.
pub(crate) fn libdevice() -> Result<Option<PathBuf>, String> {
    if is_set_to("WARPLIFT_LIBDEVICE", "none") {
        return Ok(None);
    }
    let beside_assembler = || {
        let folder = nvidia_assembler().ok()??.parent()?.to_owned();
        // Later toolkits' bitcode may use instructions that Fermi lacks, so only the assembler's neighbours are tried.
        let folders = [folder.join("../nvvm/libdevice"), folder].into_iter().chain(data_dir());
        let names = ["libdevice.10.bc", "libdevice.compute_20.10.bc"];
        folders.flat_map(|folder| names.map(|name| folder.join(name))).find(|path| path.is_file())
    };
    Ok(named_by("WARPLIFT_LIBDEVICE").transpose()?.or_else(beside_assembler))
}
