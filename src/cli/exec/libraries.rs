//! The embedded library, and the names under which programs look for it.

use std::ffi::{CString, OsStr};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use warplift_driver::missing;
use warplift_toolchain::Scratch;

use super::{inspect, opencl, stand_in};
use crate::cli::outcome::Failure;

static LIBRARY: &[u8] = warplift_embed::library!();

/// The library, which a build that hides the compiler's command line from `library!` would lack.
pub(super) fn library() -> io::Result<&'static [u8]> {
    if LIBRARY.is_empty() {
        Err(io::Error::other("this warplift was built without its CUDA library"))
    } else {
        Ok(LIBRARY)
    }
}

const FILE: &str = "libwarplift-cuda.so";

/// The ends of the names of each toolkit's libraries.
const VERSIONS: &[&str] = &[
    "", ".2", ".3", ".4", ".5.0", ".5.5", ".6.0", ".6.5", ".7.0", ".7.5", ".8.0", ".9.0", ".9.1", ".9.2", ".10.0",
    ".10.1", ".10.2",
];

fn toolkit_names(library: &str) -> impl Iterator<Item = String> {
    VERSIONS.iter().map(move |version| format!("{library}.so{version}"))
}

fn names() -> impl Iterator<Item = String> {
    toolkit_names("libcudart").chain(["libcuda.so".into(), "libcuda.so.1".into(), opencl::DRIVER.into()])
}

/// Writes the library, with a link to it for each of its names. It refuses to replace anyone else's.
pub(super) fn write(folder: &Path) -> io::Result<()> {
    let is_ours = |path: &Path| fs::read_link(path).is_ok_and(|target| target == Path::new(FILE));
    opencl::check(folder)?;
    let missing: Vec<_> = names().map(|name| folder.join(name)).filter(|path| !is_ours(path)).collect();
    if let Some(other) = missing.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(io::Error::other(format!("{} is already there, and isn't Warplift's", other.display())));
    }
    fs::create_dir_all(folder)?;
    warplift_harness::write_atomic(&folder.join(FILE), |file| file.write_all(library()?))?;
    opencl::write(folder, library()?)?;
    missing.iter().try_for_each(|path| symlink(FILE, path))
}

/// Makes a command find the library: by name if it is dynamic, and loaded before it starts in case it is static.
pub(super) fn provide(folder: &Path, command: &mut Command) -> io::Result<()> {
    // The folder is new and private, so there is no need to wait for the disk.
    fs::write(folder.join(FILE), library()?)?;
    names().try_for_each(|name| symlink(FILE, folder.join(name)))?;
    provide_stand_ins(folder, Path::new(command.get_program()))?;
    provide_glut(folder)?;
    opencl::provide(folder, library()?, command)?;
    for (variable, first) in [("LD_PRELOAD", folder.join(FILE)), ("LD_LIBRARY_PATH", folder.to_owned())] {
        let rest = env::var_os(variable).filter(|rest| !rest.is_empty());
        let list: Vec<_> = [first.into_os_string()].into_iter().chain(rest).collect();
        command.env(variable, list.join(OsStr::new(":")));
    }
    Ok(())
}

fn provide_stand_ins(folder: &Path, program: &Path) -> io::Result<()> {
    const STAND_IN: &str = "libwarplift-missing.so";
    let known = missing::LIBRARIES.iter().flat_map(missing::Library::functions);
    let functions = known.chain(inspect::missing_imports(program).unwrap_or_default()).collect();
    fs::write(folder.join(STAND_IN), stand_in::library(&functions))?;
    let files = missing::LIBRARIES.iter().flat_map(|library| library.files);
    // From CUDA 10.1, these libraries' names have only the major version.
    let mut names = files.flat_map(|file| toolkit_names(file).chain([format!("{file}.so.10")]));
    names.try_for_each(|name| symlink(STAND_IN, folder.join(name)))
}

/// Debian and Ubuntu now call GLUT `libglut.so.3.12`, which has all that `libglut.so.3` had.
fn provide_glut(folder: &Path) -> io::Result<()> {
    let own = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let system = [super::processor::SYSTEM_LIBRARIES, "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from);
    let places: Vec<_> = env::split_paths(&own).chain(system).collect();
    let find = |name: &str| places.iter().map(|place| place.join(name)).find(|path| path.exists());
    match (find("libglut.so.3"), find("libglut.so.3.12")) {
        (None, Some(renamed)) => symlink(std::path::absolute(renamed)?, folder.join("libglut.so.3")),
        _ => Ok(()),
    }
}

/// A private folder from which the dynamic linker can load.
pub(super) fn temporary_folder() -> Result<Scratch, Failure> {
    let personal = ["XDG_RUNTIME_DIR", "HOME"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let places = [env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()].into_iter().chain(personal);
    let mut usable = places.filter(|place| can_load_from(place));
    let folder = usable.find_map(|place| Scratch::new_in(&place).ok());
    folder.ok_or_else(|| Failure::new("no temporary folder is writable and allows programs; set TMPDIR to one"))
}

fn can_load_from(place: &Path) -> bool {
    let bytes = place.as_os_str().as_bytes();
    // The dynamic linker splits its lists at these, or expands them, and has no way to quote them.
    let is_plain = place.is_absolute() && !bytes.iter().any(|byte| b" :;$".contains(byte));
    is_plain
        && CString::new(bytes).is_ok_and(|path| {
            // SAFETY: the path ends in a zero, and the structure is plain numbers that the call fills in.
            unsafe {
                let mut status: libc::statvfs = std::mem::zeroed();
                libc::statvfs(path.as_ptr(), &mut status) == 0 && status.f_flag & libc::ST_NOEXEC == 0
            }
        })
}
