//! Programs whose kernels are compiled as they run.

use crate::host::{Host, libraries, run, warplift};

#[test]
fn ptx_is_linked_and_its_errors_are_logged() {
    Host::dynamic("ptx", "libcuda.so.1").exec(&[], &["link"]).succeeded();
}

#[test]
fn a_programs_ptx_can_be_forced_on_it() {
    let host = Host::dynamic("ptx", "libcuda.so.1");
    let ran =
        |forced| run(warplift().env("CUDA_FORCE_PTX_JIT", forced).args(["exec", "--"]).arg(&host.path).arg("choose"));
    assert_eq!(ran("0").succeeded().stdout, "machine code\n");
    assert_eq!(ran("1").succeeded().stdout, "PTX\n");
}

/// `WARPLIFT_MATHS_SAMPLES` and `--nocapture` give the table of `docs/maths.md`.
#[test]
#[cfg_attr(not(target_env = "gnu"), ignore = "the reference is the GNU C library's")]
fn the_maths_library_is_within_its_bounds() {
    let host = Host::build("maths", &["-lm", "-L", libraries().to_str().unwrap(), "-l:libcuda.so.1"]);
    let samples = std::env::var("WARPLIFT_MATHS_SAMPLES").unwrap_or_else(|_| "768".into());
    println!("{}", host.exec(&[], &[samples]).succeeded().stdout);
}
