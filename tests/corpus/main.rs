//! One test for each launch file in this folder, which runs each of its builds on every engine, on one thread and two.

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use warplift::Engine;
use warplift::harness::{self, Case, Settings, Status, Suite};

const EVERY_WAY: &[(Engine, usize)] = &[
    (Engine::Interp, 1),
    (Engine::Interp, 2),
    (Engine::Jit, 1),
    (Engine::Jit, 2),
    (Engine::Auto, 1),
    (Engine::Auto, 2),
];
/// The cases under `bench` and `workloads` run billions of instructions. `--ignored` runs them in the other ways too.
const CHEAP_WAYS: &[(Engine, usize)] = &[(Engine::Auto, 2)];

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus");
    let mut trials = Vec::new();
    for path in harness::discover(std::slice::from_ref(&root)).expect("the corpus can be listed") {
        let name = path.strip_prefix(&root).expect("it was found there").with_extension("");
        let name = name.to_string_lossy().replace('\\', "/").trim_end_matches("/case").to_owned();
        if name.starts_with("bench/") || name.starts_with("workloads/") {
            trials.push(trial(format!("{name} (every way)"), path.clone(), EVERY_WAY).with_ignored_flag(true));
            trials.push(trial(name, path, CHEAP_WAYS));
        } else {
            trials.push(trial(name, path, EVERY_WAY));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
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
    for build in case.builds() {
        let verdict = harness::test(case, build, &settings, &Suite::default().hooks);
        if verdict.status != Status::Pass {
            return Err(format!("{build} on {engine:?}, threads = {threads}:\n{}", verdict.message).into());
        }
    }
    Ok(())
}
