//! The compiler's stages, one at a time, and its code for hosts that the tests may not be running on.
//!
//! Each file in `passes` is a test. Its first line names a stage, assembly follows, and after a line of `---` comes
//! what that stage makes of it. `WARPLIFT_BLESS=1` rewrites that part, for review as a diff.

mod limits;
mod short_paths;

use std::path::Path;
use warplift_loader::{Kernel, Module};
use warplift_translator::eval::Host;
use warplift_translator::ir::Program;
use warplift_translator::jit::{Backend, Listing, Request};

const DIVIDER: &str = "---\n";

fn request(block: [u32; 3]) -> Request {
    let (constants, lessons, profile) = Default::default();
    Request { block, constants, exact_sfu: false, root: None, lessons, profile }
}

fn program(module: &Module, kernel: &Kernel) -> Program {
    crate::modules::lifted(module, kernel).optimized()
}

fn assembled(assembly: &str) -> Program {
    let module = warplift_loader::assemble(assembly).unwrap_or_else(|error| panic!("{error}\n{assembly}"));
    program(&module, &module.kernels[0])
}

/// Each block's heading, with its region before and after a pass if the pass changed that.
fn around_pass(listing: &Listing, pass: &str) -> String {
    let mut sections: Vec<String> = Vec::new();
    for line in listing.regions.lines() {
        match sections.last_mut().filter(|_| line.starts_with("    ")) {
            Some(section) => *section += &format!("{line}\n"),
            None => sections.push(format!("{line}\n")),
        }
    }
    let is_wanted = |at: usize| sections.get(at).is_some_and(|section| section.starts_with(&format!("  after {pass}")));
    let is_shown = |&at: &usize| !sections[at].starts_with("  after") || is_wanted(at) || is_wanted(at + 1);
    (0..sections.len()).filter(is_shown).map(|at| sections[at].as_str()).collect()
}

/// What a test's first lines ask for: `// STAGE, block X Y`.
fn result_of(test: &str) -> String {
    let heading = test.lines().next().and_then(|line| line.strip_prefix("// ")?.split_once(", block "));
    let (stage, sides) = heading.expect("a test starts with `// STAGE, block X Y`");
    let sides: Vec<u32> = sides.split(' ').map(|side| side.parse().unwrap()).collect();
    let backend = Backend::for_x86(stage == "avx512").unwrap().checking_everything();
    let compiled = backend.compile(&assembled(test), &request([sides[0], sides[1], 1]), true, &|| true).unwrap();
    let listing = compiled.listing.unwrap();
    match stage {
        // Addresses would turn any change into a change of every line.
        "avx2" | "avx512" => listing.assembly.lines().skip(1).map(|line| format!("{}\n", &line[7..])).collect(),
        pass => around_pass(&listing, pass),
    }
}

#[test]
fn each_stage_gives_what_its_file_shows() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/instructions/compiler/passes");
    let mut different = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (test, expected) = text.split_once(DIVIDER).unwrap_or((&text, ""));
        let found = result_of(test);
        assert!(found.lines().count() > 2, "{}: the stage did nothing\n{found}", path.display());
        if std::env::var_os("WARPLIFT_BLESS").is_some() {
            std::fs::write(&path, [test, DIVIDER, &found].concat()).unwrap();
        } else if found != expected {
            different.push(format!("{} now gives:\n{found}", path.display()));
        }
    }
    assert!(different.is_empty(), "{}", different.join("\n"));
}

/// Compiles every `stride`th kernel of the corpus, of those up to a length, with every verifier and checker.
fn check_corpus(backend: Backend, stride: usize, longest: usize) {
    let (backend, mut paths) = (backend.checking_everything(), crate::modules::corpus());
    paths.sort();
    let blocks = [[128, 1, 1], [16, 16, 1], [16, 1, 1], [10, 10, 1]].into_iter().cycle();
    for (path, block) in paths.iter().step_by(stride).zip(blocks) {
        for module in crate::modules::modules(path) {
            let programs = module.kernels.iter().map(|kernel| program(&module, kernel));
            for program in programs.filter(|program| program.insts.len() <= longest) {
                let compiled = backend.compile(&program, &request(block), false, &|| true);
                assert!(compiled.is_ok(), "{}, block {block:?}: {:?}", path.display(), compiled.err());
            }
        }
    }
}

#[test]
fn a_sample_of_the_corpus_passes_every_checker_for_every_target() {
    check_corpus(Backend::for_x86(true).unwrap(), 7, 250);
    check_corpus(Backend::for_x86(false).unwrap(), 17, 250);
    check_corpus(Backend::new(Host::BASELINE).unwrap(), 19, 250);
}

#[test]
#[ignore = "takes minutes"]
fn the_whole_corpus_passes_every_checker_for_avx512() {
    check_corpus(Backend::for_x86(true).unwrap(), 1, usize::MAX);
}
