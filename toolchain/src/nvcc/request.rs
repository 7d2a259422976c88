//! What a command line asks for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use warplift_loader::{Arch, PointerWidth};

/// Where to stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Link,
    Run,
    Compile,
    /// C++ that the host's compiler can finish.
    HostSource,
    DeviceLink,
    Archive,
    Ptx,
    Cubin,
    Fatbin,
    Preprocess,
    /// With the host compiler's option for it.
    Dependencies(&'static str),
    Version,
    Help,
    /// With what their names start with.
    ListArchitectures(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Cuda,
    C,
    Cxx,
    Ptx,
    /// An object or a library.
    Linkable,
}

#[derive(Debug, Default)]
pub(super) struct Request {
    pub mode: Mode,
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub output_folder: Option<PathBuf>,
    /// That of every source, whatever its name.
    pub language: Option<Language>,
    pub dialect: Option<String>,
    /// Macros and headers, for every compiler.
    pub preprocessor: Vec<OsString>,
    /// `-MD` or `-MMD`.
    pub side_dependencies: Option<&'static str>,
    pub dependency_file: Option<PathBuf>,
    /// `-MT` and the like.
    pub dependency_options: Vec<OsString>,
    pub device: Device,
    pub host: Host,
    pub is_quiet: bool,
    pub is_verbose: bool,
    pub is_dry_run: bool,
    /// Whether to keep the PTX and the cubin, and where.
    pub keeps: bool,
    pub keep_folder: PathBuf,
    pub run_arguments: Vec<String>,
}

/// How to compile for the device.
#[derive(Debug, Default)]
pub(super) struct Device {
    pub architectures: Vec<Arch>,
    /// Whether the card is chosen, so that code which needs a newer one is an error.
    pub is_card_fixed: bool,
    pub pointer_width: Option<PointerWidth>,
    pub is_relocatable: bool,
    pub is_debug: bool,
    pub has_lines: bool,
    pub is_fast_math: bool,
    pub flushes: Option<bool>,
    pub fuses: Option<bool>,
    pub divides_exactly: Option<bool>,
    pub has_exact_roots: Option<bool>,
    pub max_registers: Option<u32>,
    pub assembler_level: Option<u8>,
    pub reports_resources: bool,
}

/// How to compile and link for the host.
#[derive(Debug, Default)]
pub(super) struct Host {
    pub compiler: Option<PathBuf>,
    /// For compiling and for linking.
    pub options: Vec<String>,
    pub linker_options: Vec<OsString>,
    pub archiver_options: Vec<String>,
    pub library_folders: Vec<PathBuf>,
    pub libraries: Vec<String>,
    pub skips_device_link: bool,
    pub skips_runtime: bool,
}

impl Request {
    /// `None` for a file that nvcc wouldn't know what to do with.
    pub fn language_of(&self, path: &Path) -> Option<Language> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let by_name = match &*extension.to_ascii_lowercase() {
            "cu" => Some(Language::Cuda),
            "c" if extension == "c" => Some(Language::C),
            "c" | "cc" | "cpp" | "cxx" | "c++" | "ii" => Some(Language::Cxx),
            "ptx" => Some(Language::Ptx),
            "o" | "obj" | "a" | "lib" | "so" | "lo" | "co" | "cu_o" | "cuo" => return Some(Language::Linkable),
            _ if path.file_name()?.to_string_lossy().contains(".so.") => return Some(Language::Linkable),
            _ => None,
        };
        self.language.or(by_name)
    }

    /// The file to write for an input: the one that was named, or else the input's name with this extension.
    pub fn output_for(&self, input: &Path, extension: &str) -> PathBuf {
        self.output_or(&Path::new(input.file_name().unwrap_or_default()).with_extension(extension))
    }

    pub fn output_or(&self, default: &Path) -> PathBuf {
        self.output.clone().unwrap_or_else(|| self.output_folder.clone().unwrap_or_default().join(default))
    }
}
