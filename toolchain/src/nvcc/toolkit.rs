//! A folder that is laid out as a CUDA toolkit.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use warplift_loader::Error;
use warplift_storage::cache_dir;

use super::job::{self, EXECUTABLE, PLAIN, in_file, stamp};
use crate::headers;

/// The release of CUDA whose interface the headers give: its major, minor and build numbers.
const RELEASE: [u32; 3] = [10, 2, 89];

/// The library's file. This name tells it which release's structures and error codes a program has.
pub(super) const RUNTIME: &str = "libcudart.so.10.2";

/// The other names by which programs link. Those of libraries that we lack are here so that an idle `-lcublas` links.
const LINKED_NAMES: &str = "libcudart.so libcudart_static.a libcudadevrt.a libculibos.a libcuda.so stubs/libcuda.so \
                            libcublas.so libcufft.so libcurand.so libcusparse.so libcusolver.so libnvToolsExt.so";

/// Holds the stamp of the Warplift that wrote the folder, and is locked while one does.
const MARKER: &str = ".warplift-toolkit";

/// The option by which a toolkit's `bin/nvcc` names its folder. It comes first.
const FOLDER_OPTION: &str = "--toolkit";

/// What `nvcc --version` prints. CMake knows a CUDA compiler only by the words of the second line.
pub(super) fn banner() -> String {
    let ([major, minor, build], version) = (RELEASE, env!("CARGO_PKG_VERSION"));
    format!(
        "Warplift {version}, which is not NVIDIA's, in place of\nnvcc: NVIDIA (R) Cuda compiler driver\n\
         Cuda compilation tools, release {major}.{minor}, V{major}.{minor}.{build}\n"
    )
}

/// The macros by which source knows nvcc.
pub(super) fn compiler_macros() -> impl Iterator<Item = String> {
    let numbers = ["MAJOR", "MINOR", "BUILD"].into_iter().zip(RELEASE);
    numbers.map(|(part, number)| format!("-D__CUDACC_VER_{part}__={number}")).chain(["-D__NVCC__".into()])
}

/// `bin/nvcc`, the headers and the library.
#[derive(Clone, Debug)]
pub struct Toolkit {
    root: PathBuf,
    launcher: Vec<OsString>,
    library: &'static [u8],
}

impl Toolkit {
    /// The toolkit at `root`, which may not be written yet. `launcher` is the command that starts Warplift.
    pub fn new(root: &Path, launcher: Vec<OsString>, library: &'static [u8]) -> Result<Self, Error> {
        Ok(Self { root: std::path::absolute(root).map_err(in_file(root))?, launcher, library })
    }

    /// Where an installation of Warplift keeps its own. It outlasts an upgrade, as programs link against it.
    pub fn default_folder(launcher: &[OsString]) -> Option<PathBuf> {
        let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(launcher);
        Some(cache_dir()?.join("toolkit").join(format!("{name:016x}")))
    }

    /// Takes the folder that a toolkit's `bin/nvcc` puts before the user's arguments.
    pub fn take_folder(arguments: &mut Vec<OsString>) -> Option<PathBuf> {
        let is_named = arguments.len() >= 2 && arguments[0] == FOLDER_OPTION;
        is_named.then(|| arguments.drain(..2).next_back().unwrap_or_default().into())
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn include(&self) -> PathBuf {
        self.root.join("include")
    }

    pub(super) fn libraries(&self) -> PathBuf {
        self.root.join("lib64")
    }

    /// Changes with the build of Warplift.
    pub(super) fn stamp(&self) -> String {
        let program = self.launcher.first().map(|program| stamp(program.as_ref()));
        format!("{:?}\n", (env!("CARGO_PKG_VERSION"), &self.root, &self.launcher, program, self.library.len()))
    }

    /// Writes the folder, unless this build of Warplift already has.
    pub fn refresh(&self) -> Result<(), Error> {
        if self.is_current() {
            return Ok(());
        }
        let _lock = self.claim()?;
        if self.is_current() { Ok(()) } else { self.write_files() }
    }

    /// Writes the folder. It refuses to replace another toolkit.
    pub fn write(&self) -> Result<(), Error> {
        let _lock = self.claim()?;
        self.write_files()
    }

    fn is_current(&self) -> bool {
        fs::read(self.root.join(MARKER)).is_ok_and(|found| found == self.stamp().as_bytes())
    }

    fn claim(&self) -> Result<File, Error> {
        let (marker, refuse) = (self.root.join(MARKER), |why: &str| io::Error::other(why));
        let claim = || {
            // A linker's script and a program's search path have no way to quote these.
            if self.root.as_os_str().as_bytes().iter().any(|byte| b"\":$\n".contains(byte)) {
                return Err(refuse(
                    "a toolkit's path can't have a quotation mark, a colon, a dollar sign or a new line",
                ));
            }
            let is_taken = self.files().any(|file| self.root.join(file.name).symlink_metadata().is_ok());
            if is_taken && !marker.exists() {
                return Err(refuse("it holds a toolkit that isn't Warplift's; name another folder"));
            }
            fs::create_dir_all(&self.root)?;
            let file = File::options().create(true).append(true).open(&marker)?;
            file.lock().map(|()| file)
        };
        claim().map_err(in_file(&self.root))
    }

    fn write_files(&self) -> Result<(), Error> {
        for ToolkitFile { name, contents, mode } in self.files() {
            let path = self.root.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(in_file(&path))?;
            job::write(&path, &contents, mode)?;
        }
        for (target, link) in [("lib64", self.root.join("lib")), (RUNTIME, self.libraries().join("libcuda.so.1"))] {
            if link.symlink_metadata().is_err() {
                symlink(target, &link).map_err(in_file(&link))?;
            }
        }
        // In place, since it is the lock.
        Ok(fs::write(self.root.join(MARKER), self.stamp())?)
    }

    fn files(&self) -> impl Iterator<Item = ToolkitFile> {
        let file = |name: String, contents: Vec<u8>, mode| ToolkitFile { name, contents, mode };
        let headers =
            headers::all().map(move |(name, text)| file(format!("include/{name}"), text.as_bytes().into(), PLAIN));
        // A script for the linker that gives the whole path, so that what any compiler links runs by itself.
        let script = [b"INPUT(AS_NEEDED(\"", self.libraries().join(RUNTIME).as_os_str().as_bytes(), b"\"))\n"].concat();
        let scripts = LINKED_NAMES.split(' ').map(move |name| file(format!("lib64/{name}"), script.clone(), PLAIN));
        let [major, minor, build] = RELEASE;
        headers.chain(scripts).chain([
            file(format!("lib64/{RUNTIME}"), self.library.into(), EXECUTABLE),
            file("version.txt".into(), format!("CUDA Version {major}.{minor}.{build}\n").into(), PLAIN),
            file("bin/nvcc".into(), self.nvcc_script(), EXECUTABLE),
        ])
    }

    fn nvcc_script(&self) -> Vec<u8> {
        let arguments = ["nvcc".as_ref(), FOLDER_OPTION.as_ref(), self.root.as_os_str()];
        let mut script = b"#!/bin/sh\nexec".to_vec();
        for word in self.launcher.iter().map(OsString::as_os_str).chain(arguments) {
            let pieces: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
            script.extend([&b" '"[..], &pieces.join(&b"'\\''"[..]), b"'"].concat());
        }
        [&script[..], b" \"$@\"\n"].concat()
    }
}

struct ToolkitFile {
    name: String,
    contents: Vec<u8>,
    mode: u32,
}
