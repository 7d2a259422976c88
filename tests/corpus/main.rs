//! One test for each launch file in this folder, which runs each of its builds on every engine, on one thread and two.
//! One more runs those again as each lesser kind of host.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use warplift::Engine;
use warplift::harness::{self, Case, Settings, Status, Suite};
use warplift_jit_runtime::Reason;

const EVERY_WAY: &[(Engine, usize)] = &[
    (Engine::Interp, 1),
    (Engine::Interp, 2),
    (Engine::Jit, 1),
    (Engine::Jit, 2),
    (Engine::Auto, 1),
    (Engine::Auto, 2),
];
/// The cases under `bench` and `workloads` run billions of instructions. `--ignored` runs them in the other ways too.
const CHEAP_WAYS: &[(Engine, usize)] = &[(Engine::Jit, 2)];
/// Other kinds of host have their own code in each engine, but the same scheduler.
const HOST_WAYS: &[(Engine, usize)] = &[(Engine::Interp, 1), (Engine::Jit, 1)];
const FEATURES: &str = "WARPLIFT_HOST_FEATURES";

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus");
    let (mut trials, usual) = (Vec::new(), if std::env::var_os(FEATURES).is_some() { HOST_WAYS } else { EVERY_WAY });
    for path in harness::discover(std::slice::from_ref(&root)).expect("the corpus can be listed") {
        let name = path.strip_prefix(&root).expect("it was found there").with_extension("");
        let name = name.to_string_lossy().replace('\\', "/").trim_end_matches("/case").to_owned();
        if name.starts_with("bench/") || name.starts_with("workloads/") {
            trials.push(trial(format!("{name} (every way)"), path.clone(), EVERY_WAY).with_ignored_flag(true));
            trials.push(trial(name, path, CHEAP_WAYS));
        } else {
            trials.push(trial(name, path, usual));
        }
    }
    if cfg!(target_arch = "x86_64") && std::env::var_os(FEATURES).is_none() {
        for host in ["avx2", "narrow", "baseline"] {
            let is_this_one = host == "avx2" && !warplift_translator::eval::Host::detect().has_avx512();
            trials.push(
                Trial::test(format!("as a host with {host} vectors"), move || as_host(host))
                    .with_ignored_flag(is_this_one),
            );
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A process chooses its vectors once, so each kind takes another.
fn as_host(features: &str) -> Result<(), Failed> {
    let mut command = Command::new(std::env::current_exe()?);
    let output =
        command.env(FEATURES, features).args(["--quiet", "--skip", "bench/", "--skip", "workloads/"]).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stdout).into()) }
}

fn trial(name: String, path: PathBuf, ways: &'static [(Engine, usize)]) -> Trial {
    Trial::test(name, move || {
        let case = Case::open(&path, &[])?;
        ways.iter().try_for_each(|&(engine, threads)| passes(&case, engine, threads))
    })
}

fn passes(case: &Case, engine: Engine, threads: usize) -> Result<(), Failed> {
    let mut settings = Settings::default();
    (settings.engine, settings.threads, settings.no_cache) = (Some(engine), Some(threads), true);
    // A case's builds differ little, and compiling them is most of this test's time.
    let builds = if std::env::var_os(FEATURES).is_some() { 1 } else { usize::MAX };
    for build in case.builds().iter().take(builds) {
        let verdict = harness::test(case, build, &settings, &Suite::default().hooks);
        if verdict.status != Status::Pass {
            return Err(format!("{build} on {engine:?}, threads = {threads}:\n{}", verdict.message).into());
        }
        // The interpreter would give the right results, and hide that the compiler gave up.
        if let Some(reason) =
            [Reason::Limit, Reason::Failure].into_iter().find(|&it| verdict.totals.reasons[it as usize] > 0)
        {
            return Err(format!("{build} on {engine:?} was interpreted {}", reason.describe()).into());
        }
    }
    Ok(())
}
