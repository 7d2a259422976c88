//! One `.cu` file through clang: for the device, and for the host.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use warplift_loader::{Arch, Error, PointerWidth, text};

use super::complaint::Complaint;
use super::job::{Job, Said, in_file};
use super::{concessions, repair, toolkit};

/// An installed toolkit would only make clang refuse Fermi, or ask for that toolkit's launch calls.
const CUDA_LANGUAGE: [&str; 6] =
    ["-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=<none>", "--no-cuda-version-check"];

/// What nvcc allows, and clang would refuse or warn of.
const LENIENCE: [&str; 12] = [
    "-fno-strict-aliasing",
    "-fno-strict-return",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-deprecated-register",
    "-Wno-dynamic-exception-spec",
    "-Wno-reserved-user-defined-literal",
    "-Wno-writable-strings",
    "-Wno-switch",
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
    "-Wno-unused-command-line-argument",
];

/// Tried in turn if no dialect is named. Old source may lean on templates not being read until they are used.
const DIALECTS: [&[&str]; 3] = [
    &["-std=gnu++17"],
    &["-std=gnu++14", "-fdelayed-template-parsing"],
    &["-std=gnu++98", "-fdelayed-template-parsing"],
];

/// One error may hide the next, and clang stops at twenty.
const MENDING_ROUNDS: usize = 30;

/// The starts of the host's options that also decide what the source means to the device.
const SHARED_OPTIONS: [&str; 9] =
    ["-D", "-U", "-I", "-std=", "-funsigned-char", "-fsigned-char", "-fshort-enums", "-fno-rtti", "-fno-exceptions"];

/// The starts of the host's options that clang isn't given. They are GCC's own, and change no meaning.
const DROPPED_OPTIONS: [&str; 12] = [
    "-Werror",
    "-pedantic",
    "-fopenmp",
    "-m64",
    "-mfpmath",
    "-fopt-info",
    "-fgraphite",
    "-floop-",
    "-fipa-",
    "-fno-ipa-",
    "-fno-gnu-unique",
    "-flto",
];

/// What clang says, and what to add.
const HINTS: [(&str, &str); 5] = [
    ("'thrust/", "Thrust is not part of Warplift. Get it with `sudo apt-get install libthrust-dev`."),
    ("'cub/", "CUB is not part of Warplift. Get it with `sudo apt-get install libcub-dev`."),
    ("'cuda/", "Warplift doesn't provide libcu++, whose atomics and barriers need sm_60 or later."),
    ("reference to __global__ function", "A launch from the device needs sm_35, and Warplift's newest card is sm_30."),
    (
        "__global__ function from __global__",
        "A launch from the device needs sm_35, and Warplift's newest card is sm_30.",
    ),
];

/// A file, and how clang must be made to read it.
pub(super) struct Source<'a> {
    job: &'a Job<'a>,
    pub path: &'a Path,
    dialect: Vec<String>,
    /// The mended copy of each file that needs one.
    mended: BTreeMap<PathBuf, PathBuf>,
}

impl<'a> Source<'a> {
    pub fn new(job: &'a Job<'a>, path: &'a Path) -> Result<Self, Error> {
        let dialect = match &job.request.dialect {
            Some(named) => vec![format!("-std={named}")],
            None => vec![DIALECTS[0][0].to_owned()],
        };
        let mut source = Self { job, path, dialect, mended: BTreeMap::new() };
        source.mend(path, &[])?;
        Ok(source)
    }

    /// Mends a file, and answers what clang says of it. Says whether that changed anything.
    fn mend(&mut self, path: &Path, complaints: &[Complaint]) -> Result<bool, Error> {
        let old = fs::read(self.mended.get(path).map_or(path, PathBuf::as_path)).map_err(in_file(path))?;
        let Some(contents) = repair::tidy(&old).or_else(|| concessions::answer(&old, complaints)) else {
            return Ok(false);
        };
        let copy = self.job.scratch("mended");
        fs::write(&copy, contents)?;
        self.mended.insert(path.to_owned(), copy);
        Ok(true)
    }

    /// Mends each file that has errors. Says whether any changed.
    fn mend_all(&mut self, log: &str) -> Result<bool, Error> {
        let mut by_file: BTreeMap<&Path, Vec<Complaint>> = BTreeMap::new();
        for complaint in Complaint::all(log).into_iter().filter(|complaint| complaint.file.is_file()) {
            by_file.entry(complaint.file).or_default().push(complaint);
        }
        by_file.iter().try_fold(false, |any, (file, complaints)| Ok(self.mend(file, complaints)? || any))
    }

    /// The words that both sides share.
    fn command(&self) -> Result<Command, Error> {
        let (request, mut clang) = (self.job.request, self.job.clang()?);
        clang.args(CUDA_LANGUAGE).args(&self.dialect).args(toolkit::compiler_macros());
        clang.args(LENIENCE).arg("-fno-crash-diagnostics");
        clang.args(["-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang"]);
        clang.arg(self.job.header_list());
        for folder in [self.job.toolkit.include(), self.job.toolkit.include().join("warplift/serial")] {
            clang.arg("-isystem").arg(folder);
        }
        clang.arg("-include").arg("warplift_cuda.h").args(&request.preprocessor);
        for (path, copy) in &self.mended {
            let pair: OsString = [path.as_os_str(), ";".as_ref(), copy.as_os_str()].into_iter().collect();
            clang.args(["-Xclang", "-remap-file", "-Xclang"]).arg(pair);
        }
        if request.device.is_relocatable {
            clang.args(["-Xclang", "-fgpu-rdc", "-D__CUDACC_RDC__"]);
            // Static names are made unique with this, which must be the same on both sides. The driver passes
            // its own option on only for the device.
            let id = format!("-cuid={:?}", (std::path::absolute(self.path)?, &request.preprocessor));
            clang.args([&id, "-Xclang", &id]);
        }
        if request.device.is_debug {
            clang.arg("-D__CUDACC_DEBUG__");
        }
        Ok(clang)
    }

    /// clang for the host's side, with no word yet of what to make.
    pub fn host_command(&self) -> Result<Command, Error> {
        let (options, mut clang) = (&self.job.request.host.options, self.command()?);
        clang.args(["--cuda-host-only", "-fPIC", "-ffp-contract=off"]);
        clang.args(options.iter().filter(|it| !DROPPED_OPTIONS.iter().any(|start| it.starts_with(start))));
        clang.arg(plain_path(self.path));
        Ok(clang)
    }

    /// Writes the host's object, which holds the fatbin.
    pub fn compile_for_host(&self, fatbin: &[u8], output: &Path, extra: &[OsString]) -> Result<(), Error> {
        let (file, mut clang) = (self.job.scratch("fatbin"), self.host_command()?);
        fs::write(&file, fatbin)?;
        if self.job.request.host.options.iter().any(|it| it.starts_with("-fopenmp")) {
            self.job.warn(&format!("note: OpenMP in {} runs on one thread", self.path.display()));
        }
        clang.args(["-Xclang", "-fcuda-include-gpubinary", "-Xclang"]).arg(file);
        self.job.run(clang.args(extra).arg("-c").arg("-o").arg(output), &self.failure())
    }

    pub fn compile_for_device(&mut self, arch: Arch, has_lines: bool) -> Result<String, Error> {
        let is_debug = self.job.request.device.is_debug;
        let detail: &[&str] = match (is_debug, has_lines) {
            (true, _) => &["-O0", "-g"],
            (false, true) => &["-O3", "-gline-directives-only"],
            (false, false) => &["-O3"],
        };
        let ptx = self.generate(arch, detail)?;
        // Unoptimised code passes references through memory, where the assembler can't follow them.
        if is_debug && (ptx.contains(".texref") || ptx.contains(".surfref")) {
            self.job
                .warn(&format!("note: {} has texture or surface references, so it is optimised", self.path.display()));
            return self.generate(arch, &["-O1", "-gline-directives-only"]);
        }
        Ok(ptx)
    }

    /// Settles the dialect and the repairs, since this side reads all of the host's code too.
    fn generate(&mut self, arch: Arch, detail: &[&str]) -> Result<String, Error> {
        let output = self.job.scratch("ptx");
        let mut older = DIALECTS[1..].iter().filter(|_| self.job.request.dialect.is_none());
        let (mut logs, mut rounds) = (Vec::new(), 0..MENDING_ROUNDS);
        loop {
            let Said { succeeded, log } =
                self.job.attempt(self.device_command(arch)?.args(detail).arg("-o").arg(&output))?;
            if succeeded {
                return Ok(repair::static_variables(crate::rotations::masked(&text::decode(&fs::read(output)?))));
            }
            if log.contains("PLEASE submit a bug report") {
                return Err(self.crash(&log));
            }
            if rounds.next().is_some() && self.mend_all(&log)? {
                continue;
            }
            let is_hopeless = log.contains("file not found");
            logs.push(log.clone());
            match older.next().filter(|_| !is_hopeless) {
                Some(dialect) => self.dialect = dialect.iter().map(|&word| word.to_owned()).collect(),
                None => return Err(self.refusal(&logs)),
            }
        }
    }

    fn device_command(&self, arch: Arch) -> Result<Command, Error> {
        let (request, mut clang) = (self.job.request, self.command()?);
        let (device, is_fast) = (&request.device, request.device.is_fast_math);
        clang.args(["--cuda-device-only", "-S", "-w", "-fno-dwarf-directory-asm", "-fdebug-compilation-dir=."]);
        clang.arg(format!("--cuda-gpu-arch={arch}"));
        clang.arg(if device.fuses.unwrap_or(!device.is_debug) { "-ffp-contract=fast" } else { "-ffp-contract=off" });
        clang.args(request.host.options.iter().filter(|it| SHARED_OPTIONS.iter().any(|start| it.starts_with(start))));
        for (applies, words) in [
            (device.pointer_width == Some(PointerWidth::Bits32), &["-m32"][..]),
            (is_fast, &["-D__USE_FAST_MATH__"]),
            (device.flushes.unwrap_or(is_fast), &["-fgpu-flush-denormals-to-zero", "-D__CUDA_FTZ=1"]),
            (!device.divides_exactly.unwrap_or(!is_fast), &["-mllvm", "-nvptx-prec-divf32=1"]),
            (!device.has_exact_roots.unwrap_or(!is_fast), &["-mllvm", "-nvptx-prec-sqrtf32=0"]),
        ] {
            clang.args(if applies { words } else { &[] });
        }
        clang.arg(plain_path(self.path));
        Ok(clang)
    }

    fn failure(&self) -> String {
        format!("{} can't be compiled", self.path.display())
    }

    /// Of clang's dump, only the cause and the last step tell the user anything.
    fn crash(&self, log: &str) -> Error {
        let cause = log.lines().find(|line| line.contains("error in backend"));
        let step = log.lines().rfind(|line| line.starts_with(|first: char| first.is_ascii_digit()));
        let said: Vec<&str> = cause.into_iter().chain(step.and_then(|line| line.split('\t').nth(1))).collect();
        let hint = "Name another version of clang in WARPLIFT_CLANG. 15 can't pass a structure to a virtual function.";
        Error::Compile(format!("{}, since clang crashed:\n{}\n{hint}", self.failure(), said.join("\n")))
    }

    /// The dialect with the fewest errors is likely the one that was meant.
    fn refusal(&self, logs: &[String]) -> Error {
        let log = logs.iter().min_by_key(|log| log.matches("error: ").count()).map_or("", String::as_str);
        let is_in_error = |said| log.lines().any(|line| line.contains("error: ") && line.contains(said));
        let hint = HINTS.iter().find(|row| is_in_error(row.0)).map_or("", |row| row.1);
        Error::Compile(format!("{}:\n{log}\n{hint}", self.failure()))
    }
}

/// A path that a compiler won't take for an option, or for a file of them.
pub(super) fn plain_path(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(path) } else { path.to_owned() }
}
