//! The host's own tools: its compiler for C and C++, its linker and its archiver.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use warplift_loader::Error;

use super::cuda::plain_path;
use super::job::{self, Job};
use super::request::Language;
use super::toolkit;

/// The compiler that `-ccbin` names, or else GCC as nvcc would, or else clang.
fn compiler(job: &Job) -> Result<Command, Error> {
    let path = env::var_os("PATH").unwrap_or_default();
    let has_gcc = || env::split_paths(&path).any(|folder| folder.join("g++").is_file());
    let mut command = match job.request.host.compiler.clone().or_else(|| Some(env::var_os("NVCC_CCBIN")?.into())) {
        Some(folder) if folder.is_dir() => Command::new(folder.join("g++")),
        Some(named) => Command::new(named),
        None if has_gcc() => Command::new("g++"),
        None => job.clang()?,
    };
    // Only x86's compilers know the option, and every host that we run on has 64 bits.
    command.args(job.request.host.options.iter().filter(|option| *option != "-m64"));
    Ok(command)
}

/// The compiler for a file of C or C++, with no word yet of what to make.
pub(super) fn command(job: &Job, path: &Path, language: Language) -> Result<Command, Error> {
    let (request, mut command) = (job.request, compiler(job)?);
    command.args(toolkit::compiler_macros()).args(&request.preprocessor).arg("-isystem").arg(job.toolkit.include());
    command.args(request.is_quiet.then_some("-w"));
    if language == Language::C {
        command.args(["-x", "c"]);
    } else {
        command.args(request.dialect.iter().map(|name| format!("-std={name}"))).args(["-x", "c++"]);
    }
    command.arg(plain_path(path));
    Ok(command)
}

/// The word by which the linker finds the toolkit's libraries. CMake looks for it in what `-v` prints.
pub(super) fn library_option(job: &Job) -> String {
    format!("-L{}", job.toolkit.libraries().display())
}

pub(super) fn link(job: &Job, objects: &[PathBuf], output: &Path) -> Result<(), Error> {
    let (host, mut command) = (&job.request.host, compiler(job)?);
    command.arg("-o").arg(output).args(&host.linker_options);
    // As in nvcc's own line, the order of archives doesn't matter.
    command.arg("-Wl,--start-group").args(objects.iter().map(|path| plain_path(path))).arg(library_option(job));
    command.args(host.library_folders.iter().flat_map(|folder| ["-L".as_ref(), folder.as_os_str()]));
    if !host.skips_runtime {
        // By its name and not its path, so that `exec` can give the program another. CMake would misread `-l:`.
        command.arg(format!("-Wl,--library=:{}", toolkit::RUNTIME)).arg("-lcudart");
        command.args(["-Wl,--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"]).arg(job.toolkit.libraries());
    }
    command.args(host.libraries.iter().map(|name| format!("-l{name}"))).arg("-Wl,--end-group");
    job.run(command.args(["-lstdc++", "-lm", "-lrt", "-lpthread", "-ldl"]), "linking failed")
}

pub(super) fn archive(job: &Job, objects: &[PathBuf], output: &Path) -> Result<(), Error> {
    // A new archive, since `ar` would keep the members of an old one.
    let (archive, mut command) = (job.scratch("archive.a"), Command::new("ar"));
    command.arg("qcs").args(&job.request.host.archiver_options).arg(&archive);
    job.run(command.args(objects.iter().map(|path| plain_path(path))), "the archive can't be made")?;
    job::write(output, &fs::read(archive)?, job::PLAIN)
}
