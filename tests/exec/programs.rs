//! Whole programs from source: each folder of `tests/programs` builds by its `build.sh`, and prints its `expected.txt`.
//!
//! The expected text is what a GPU printed for the same source, built by NVIDIA's nvcc 13. Those of `old-style`,
//! `lenient` and `cmake-project` follow from their source.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::host::{Ran, run, warplift};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder to work in. Its name has a space, which nothing may mind.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("a program ").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// A copy of one of the project's.
    pub fn like(name: &str) -> Self {
        let folder = Self::new();
        for entry in fs::read_dir(Path::new(PROJECT).join(name)).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::write(self.path().join(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Runs `warplift` with these words, which are separated by spaces.
    pub fn warplift(&self, words: &str) -> Ran {
        run(warplift().current_dir(self.path()).args(words.split(' ')))
    }

    /// Runs a program with no help from `exec`.
    pub fn alone(&self, name: &str) -> Ran {
        let mut command = Command::new(self.path().join(name));
        run(command.current_dir(self.path()).env_remove("LD_LIBRARY_PATH").env("WARPLIFT_CACHE_DIR", self.path()))
    }
}

/// Whether this machine has clang and these files. CI has them all.
pub fn can_build(needs: &[&str]) -> bool {
    let has_all = warplift_toolchain::Toolchain::find().clang.is_ok() && needs.iter().all(|it| Path::new(it).exists());
    assert!(has_all || std::env::var_os("WARPLIFT_TEST_SOURCE").is_none(), "CI must install clang and {needs:?}");
    if !has_all {
        eprintln!("skipped: it needs clang and {needs:?}");
    }
    has_all
}

/// Builds a program, and checks what it prints when it runs by itself.
fn built(name: &str, needs: &[&str]) -> Option<Folder> {
    let folder = can_build(needs).then(|| Folder::like(&format!("tests/programs/{name}")))?;
    let build = folder.warplift("exec -- sh -e build.sh");
    assert!(!build.succeeded().stderr.contains("without making a CUDA"), "{}", build.stderr);
    assert_eq!(folder.alone("app").succeeded().stdout, folder.read("expected.txt"));
    Some(folder)
}

macro_rules! programs {
    ($($test:ident: $name:literal $($needs:literal)*,)*) => {$(
        #[test]
        fn $test() {
            built($name, &[$($needs),*]);
        }
    )*};
}

programs! {
    a_first_program: "first-program",
    a_sort_in_local_memory: "insertion-sort",
    a_makefile_with_separate_compilation: "make-project" "/usr/bin/make",
    a_random_walk: "random-walk",
    what_nvcc_only_warns_of: "lenient",
    both_generators_give_curands_sequences: "generators",
    intrinsics_and_halves: "intrinsics",
    texture_objects_and_managed_variables: "objects",
    managed_memory_and_shuffles: "today-managed",
    thrust: "today-thrust" "/usr/include/thrust",
}

#[test]
fn old_source_that_another_compiler_links_also_runs_under_exec() {
    let Some(folder) = built("old-style", &[]) else { return };
    let ran = folder.warplift("exec --summary -- ./app");
    assert_eq!(ran.succeeded().said("launches: 2\n").stdout, folder.read("expected.txt"));
}

#[test]
fn shuffles_choose_kepler_and_run_on_fermi_only_if_that_was_asked_for() {
    let Some(folder) = built("groups", &[]) else { return };
    folder.warplift("exec --device gtx480 -- ./app").exited(1).said("--device gtx680");
    folder.warplift("nvcc -arch=compute_20 -code=sm_20,sm_35 main.cu -o app").succeeded();
    assert_eq!(folder.warplift("exec --device gtx480 -- ./app").succeeded().stdout, folder.read("expected.txt"));
}

#[test]
fn cmake_finds_a_toolkit_by_each_of_its_three_routes() {
    if !can_build(&["/usr/bin/cmake"]) {
        return;
    }
    let folder = Folder::like("tests/programs/cmake-project");
    // CMake can't read a folder with spaces from what the linker prints.
    let toolkit = tempfile::tempdir().unwrap();
    run(warplift().arg("toolkit").arg(toolkit.path())).succeeded();
    let path = format!("{}/bin:{}", toolkit.path().display(), std::env::var("PATH").unwrap());
    run(Command::new("sh").args(["-e", "build.sh"]).current_dir(folder.path()).env("PATH", path)).succeeded();
    assert_eq!(folder.alone("app").succeeded().stdout, folder.read("expected.txt"));
}
