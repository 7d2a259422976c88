//! Builds the programs of `hosts/`, and runs them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use tempfile::TempDir;

pub const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus");
const HOSTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/exec/hosts");

pub fn warplift() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warplift"));
    command.env("WARPLIFT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("exec-cache"));
    command.env_remove("CUDA_VISIBLE_DEVICES");
    command
}

/// The folder that `--write-libraries` fills.
pub fn libraries() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("exec-libraries");
        run(warplift().args(["exec", "--write-libraries"]).arg(&folder)).succeeded();
        folder
    })
}

/// A program, in a folder of its own.
pub struct Host {
    pub folder: TempDir,
    pub path: PathBuf,
}

impl Host {
    /// Links `hosts/NAME.c` against a library such as `libcudart.so.4`.
    pub fn dynamic(name: &str, library: &str) -> Host {
        Host::build(name, &["-L", libraries().to_str().unwrap(), &format!("-l:{library}")])
    }

    /// Links it with a stand-in for NVIDIA's static runtime.
    pub fn with_static_runtime(name: &str, flags: &[&str]) -> Host {
        Host::build(name, &[&["static_runtime.c"], flags].concat())
    }

    pub fn build(name: &str, flags: &[&str]) -> Host {
        Host::build_in(HOSTS, name, flags)
    }

    pub fn build_in(sources: &str, name: &str, flags: &[&str]) -> Host {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = folder.path().join(name);
        let mut compiler = Command::new("cc");
        compiler.current_dir(sources).args(["-O1", "-pthread", &format!("-DCORPUS={CORPUS:?}"), &format!("{name}.c")]);
        run(compiler.args(flags).arg("-o").arg(&path)).succeeded();
        Host { folder, path }
    }

    /// Runs it under `exec`, in its folder.
    pub fn exec(&self, options: &[&str], args: &[impl AsRef<OsStr>]) -> Ran {
        run(warplift().current_dir(&self.folder).arg("exec").args(options).arg("--").arg(&self.path).args(args))
    }

    pub fn run(&self, options: &[&str]) -> Ran {
        self.exec(options, &[""; 0])
    }
}

/// Writes a cubin in a program's folder.
pub fn assemble(host: &Host, source: &str, name: &str) {
    std::fs::write(host.folder.path().join("source.s"), source).unwrap();
    run(warplift().current_dir(&host.folder).args(["asm", "source.s", "-o", name])).succeeded();
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran { code: status.code(), stdout, stderr }
}

impl Ran {
    #[track_caller]
    pub fn exited(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeded(&self) -> &Self {
        self.exited(0)
    }

    /// Checks that standard error has this text exactly once.
    #[track_caller]
    pub fn said(&self, text: &str) -> &Self {
        assert_eq!(self.stderr.matches(text).count(), 1, "`{text}` should be once in:\n{}", self.stderr);
        self
    }
}
