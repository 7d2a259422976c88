//! The engines give the same bits for seeded random programs.
//!
//! `WARPLIFT_SEEDS=FIRST..END` tries other seeds. A failure prints its seed and the smallest program found that
//! still shows it.

mod excerpts;
mod generator;
mod kepler;
mod program;
mod run;
mod statement;
mod templates;
mod traits;

use program::{Program, RESULT_WORDS};
use run::{Outcome, run};
use warplift::Engine;
use warplift_decoder::Generation;

const SEEDS: std::ops::Range<u64> = 0..80;

#[test]
fn the_engines_agree_on_fermi() {
    check(Generation::Fermi, SEEDS);
}

#[test]
fn the_engines_agree_on_tesla() {
    check(Generation::Tesla, SEEDS);
}

/// Most of Kepler is Fermi, so it needs fewer.
#[test]
fn the_engines_agree_on_kepler() {
    check(Generation::Kepler, 0..30);
}

/// A process settles on its host's features once, so each lesser host gets one of its own.
#[test]
#[cfg(target_arch = "x86_64")]
fn lesser_hosts_pass_too() {
    let is_lesser = |features: &&str| *features != "avx2" || warplift_translator::eval::Host::detect().has_avx512();
    for features in ["avx2", "narrow", "baseline"].into_iter().filter(is_lesser) {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        tests.args(["the_engines_agree", "cases::"]).env("WARPLIFT_HOST_FEATURES", features);
        let output = tests.output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && said.contains("the_engines_agree_on_tesla ... ok"), "{features}: {said}");
    }
}

fn check(generation: Generation, usual: std::ops::Range<u64>) {
    let seeds = std::env::var("WARPLIFT_SEEDS").map_or(usual, |range| {
        let bounds = range.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
        bounds.expect("WARPLIFT_SEEDS must look like 0..1000")
    });
    let mut stopped = Vec::new();
    for seed in seeds.clone() {
        let program = Program::random(generation, seed);
        let expected = run(&program, Engine::Interp);
        // Over many launches, `auto` changes engine on the way.
        let engines = if program.traits.launches > 1 { &[Engine::Jit, Engine::Auto][..] } else { &[Engine::Jit] };
        if let Some(&engine) = engines.iter().find(|&&engine| run(&program, engine) != expected) {
            eprintln!("seed {seed} differs on {engine:?}; shrinking it");
            let small = program.shrink(|smaller| difference(smaller, engine).is_some());
            let how = difference(&small, engine).unwrap_or_default();
            panic!("seed {seed}, {:?}: {how}\n{}", small.traits, small.listing());
        }
        if let Outcome::Stopped(why) = expected {
            stopped.push(format!("seed {seed}: {why}"));
        }
    }
    assert!(stopped.len() <= 1 + seeds.count() / 5, "too few programs run to their end:\n{}", stopped.join("\n"));
}

/// How the compiled program differs from the interpreted one, if it does.
fn difference(program: &Program, engine: Engine) -> Option<String> {
    let describe = |outcome: &Outcome| match outcome {
        Outcome::Finished { .. } => "finished".to_owned(),
        Outcome::Stopped(why) => why.clone(),
    };
    let first_unequal = |a: &[u32], b: &[u32]| {
        let index = a.iter().zip(b).position(|(a, b)| a != b)?;
        Some((index, format!("is {:#010x} interpreted and {:#010x} compiled", a[index], b[index])))
    };
    match (run(program, Engine::Interp), run(program, engine)) {
        (Outcome::Finished { results: a, arena: x }, Outcome::Finished { results: b, arena: y }) => {
            first_unequal(&a, &b)
                .map(|(index, how)| format!("R{} of thread {} {how}", index % RESULT_WORDS, index / RESULT_WORDS))
                .or_else(|| first_unequal(&x, &y).map(|(index, how)| format!("word {index} of the arena {how}")))
        }
        (a, b) => (a != b).then(|| format!("interpreted: {}; compiled: {}", describe(&a), describe(&b))),
    }
}
