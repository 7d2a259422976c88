//! Looks at a program before it runs, to say why it can't work or what it will miss.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use object::elf::{DT_NEEDED, PT_INTERP};
use object::read::elf::{Dyn, ElfFile64, FileHeader, ProgramHeader};
use object::{Endianness, FileKind, Object, ObjectSymbol, ReadCache};
use warplift_driver::missing;

use super::processor;
use crate::cli::outcome::Failure;

type Elf<'a> = ElfFile64<'a, Endianness, &'a ReadCache<File>>;

const KERNELS_STILL_RUN: &str = "`warplift info` lists its kernels, which can still run from a launch file";

/// Refuses a program that can't run, and warns of what may stop one that can. Scripts pass: the library looks at each
/// program that they start.
pub(super) fn check(program: &Path) -> Result<(), Failure> {
    let Some(path) = locate(program) else {
        let hint = format!("no program on the PATH has that name; for the one here, write ./{}", program.display());
        return if program.is_file() { Err(Failure::new(hint)) } else { Ok(()) };
    };
    let Ok(file) = File::open(&path) else { return Ok(()) };
    let cache = ReadCache::new(file);
    let refuse = |why: &str| Err(Failure::new(format!("{why}; {KERNELS_STILL_RUN}")));
    let elf = match FileKind::parse(&cache) {
        Ok(FileKind::Elf64) => Elf::parse(&cache).ok(),
        Ok(FileKind::Elf32) => {
            return refuse(&format!("it is a 32-bit program, and `exec` runs only {} ones", processor::NAME));
        }
        Ok(FileKind::Pe32 | FileKind::Pe64) => return refuse("it is a Windows program, and `exec` runs only Linux's"),
        Ok(FileKind::MachO32 | FileKind::MachO64 | FileKind::MachOFat32) => {
            return refuse("it is a macOS program, and `exec` runs only Linux's");
        }
        _ => None,
    };
    let Some(elf) = elf else { return Ok(()) };
    if let Some(why) = obstacle(&elf) {
        return refuse(why);
    }
    if fs::metadata(&path)?.permissions().mode() & 0o6000 != 0 {
        say!("warning: {} is set-user-ID or set-group-ID, so Warplift may not be loaded into it", program.display());
    }
    let mut gaps: Vec<_> = needed(&elf).unwrap_or_default().iter().filter_map(|library| gap(library)).collect();
    gaps.dedup();
    gaps.iter().for_each(|gap| say!("warning: {} {gap}", program.display()));
    Ok(())
}

/// The functions that a program takes from libraries that we lack.
pub(super) fn missing_imports(program: &Path) -> Option<Vec<String>> {
    let cache = ReadCache::new(File::open(locate(program)?).ok()?);
    let elf = Elf::parse(&cache).ok()?;
    let imports = elf.dynamic_symbols().filter(ObjectSymbol::is_undefined).filter_map(|symbol| symbol.name().ok());
    let is_missing = |name: &&str| missing::LIBRARIES.iter().any(|library| name.starts_with(library.prefix));
    Some(imports.filter(is_missing).map(Into::into).collect())
}

/// The file that `execvp` would run.
fn locate(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return Some(program.to_owned()).filter(|path| path.is_file());
    }
    let is_program =
        |path: &PathBuf| fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(is_program)
}

fn obstacle(elf: &Elf) -> Option<&'static str> {
    let endian = elf.endian();
    let has_kernels = elf.section_by_name(".nvFatBinSegment").is_some();
    let is_dynamic = elf.elf_program_headers().iter().any(|header| header.p_type(endian) == PT_INTERP);
    let mut names = elf.dynamic_symbols().chain(elf.symbols()).filter_map(|symbol| symbol.name().ok());
    if elf.elf_header().e_machine(endian) != processor::ELF_MACHINE {
        Some(if cfg!(target_arch = "x86_64") { "it is not an x86-64 program" } else { "it is not an aarch64 program" })
    } else if has_kernels && !is_dynamic {
        Some("it is a library, an object or a fully static program, so nothing can be loaded into it")
    } else if has_kernels && !names.any(|name| name.starts_with("__cudaRegisterFatBinary") || name == "cuInit") {
        Some(
            "its CUDA runtime is linked statically and its symbols are stripped, so the runtime's functions can't be \
             found and redirected. Use a build that isn't stripped, or one linked with `-cudart shared`",
        )
    } else {
        None
    }
}

fn needed(elf: &Elf) -> Option<Vec<String>> {
    let (sections, endian) = (elf.elf_section_table(), elf.endian());
    let (entries, link) = sections.dynamic(endian, elf.data()).ok()??;
    let strings = sections.strings(endian, elf.data(), link).ok()?;
    let libraries = entries.iter().filter(|entry| entry.tag32(endian) == Some(DT_NEEDED));
    let names = libraries.filter_map(|entry| strings.get(entry.val32(endian)?).ok());
    Some(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}

/// What a program that links this library should be told.
fn gap(library: &str) -> Option<String> {
    let (stem, version) = library.split_once(".so")?;
    let major = version.split('.').nth(1).and_then(|major| major.parse::<u32>().ok());
    Some(match stem {
        "libGL" | "libOpenGL" | "libglut" => "uses OpenGL, and Warplift has no OpenGL interop".into(),
        "libcudart" if major > Some(10) => {
            format!("needs {library}, but toolkits after CUDA 10.2 build only for newer cards than the gtx680")
        }
        "libcudartemu" => "was built with -deviceemu, and holds no GPU code to run".into(),
        _ => {
            let title = missing::LIBRARIES.iter().find(|library| library.files.contains(&stem))?.title;
            format!("links {title}, which Warplift doesn't provide, so it will fail if it calls that")
        }
    })
}
