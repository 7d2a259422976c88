//! Every `kernel.ptx` of the corpus must give the results that the GPU gave.

use super::support::{CAPPED, KEPLER, PLAIN, Way, cubin};
use crate::support::{Scratch, project};
use libtest_mimic::{Failed, Trial};
use std::path::{Path, PathBuf};
use warplift::Engine;
use warplift::harness::{self, Build, Case, Settings, Status, Suite};

const BOTH: &[Engine] = &[Engine::Interp, Engine::Jit];
type Runs = &'static [(Way, &'static [Engine])];

const USUAL: Runs = &[(PLAIN, BOTH), (CAPPED, BOTH), (KEPLER, &[Engine::Interp])];
/// The cases under `bench` and `workloads` run billions of instructions. `--ignored` interprets them too.
const LONG: Runs = &[(PLAIN, &[Engine::Jit]), (CAPPED, &[Engine::Jit])];
const LONG_IGNORED: Runs = &[(PLAIN, &[Engine::Interp]), (CAPPED, &[Engine::Interp]), (KEPLER, &[Engine::Jit])];

pub fn trials() -> Vec<Trial> {
    let (root, mut trials) = (project("tests/corpus"), Vec::new());
    for path in harness::discover(std::slice::from_ref(&root)).expect("the corpus can be listed") {
        if !path.with_file_name("kernel.ptx").exists() {
            continue;
        }
        let name = path.strip_prefix(&root).expect("it was found there").with_extension("");
        let name = name.to_string_lossy().replace('\\', "/").trim_end_matches("/case").to_owned();
        if name.starts_with("bench/") || name.starts_with("workloads/") {
            trials.push(trial(&format!("{name} (every way)"), path.clone(), LONG_IGNORED).with_ignored_flag(true));
            trials.push(trial(&name, path, LONG));
        } else {
            trials.push(trial(&name, path, USUAL));
        }
    }
    trials
}

fn trial(name: &str, path: PathBuf, runs: Runs) -> Trial {
    Trial::test(format!("ptx::corpus::{name}"), move || {
        let (case, scratch) = (Case::open(&path, &[])?, Scratch::new());
        let (text, mut last) = (std::fs::read_to_string(path.with_file_name("kernel.ptx"))?, Vec::new());
        // The assembler has reductions on surfaces only for Fermi.
        for &(way, engines) in runs.iter().filter(|(way, _)| way.arch != KEPLER.arch || !text.contains("sured.")) {
            // A cap changes nothing in kernels that need fewer registers.
            let cubin = cubin(&[&text], way);
            if cubin != last {
                scratch.write("ours.cubin", &cubin);
                engines.iter().try_for_each(|&engine| passes(&case, &scratch.path("ours.cubin"), way, engine))?;
            }
            last = cubin;
        }
        Ok(())
    })
}

fn passes(case: &Case, cubin: &Path, way: Way, engine: Engine) -> Result<(), Failed> {
    let mut settings = Settings::default();
    (settings.engine, settings.threads, settings.no_cache) = (Some(engine), Some(2), true);
    let verdict = harness::test(case, &Build::at(cubin, None), &settings, &Suite::default().hooks);
    if verdict.status == Status::Pass {
        Ok(())
    } else {
        Err(format!("{way:?} on {engine:?}:\n{}", verdict.message).into())
    }
}
