//! The OpenCL driver, under C programs. Tests are skipped without clang, OpenCL's headers or the system's loader, unless
//! `WARPLIFT_TEST_SOURCE` is set.

#[cfg(all(feature = "exec", target_os = "linux"))]
#[path = "../exec/host.rs"]
#[allow(dead_code, reason = "the CUDA tests use the rest")]
mod host;
#[cfg(all(feature = "exec", target_os = "linux"))]
mod programs;

fn main() -> std::process::ExitCode {
    #[cfg(all(feature = "exec", target_os = "linux"))]
    let trials = programs::trials();
    #[cfg(not(all(feature = "exec", target_os = "linux")))]
    let trials = Vec::new();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
