//! Generates docs/instructions.md from the tables, the lifters and the tests. `WARPLIFT_BLESS=1` rewrites it.

use crate::sample::{self, Rng};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use warplift::Module;
use warplift_decoder::specs::Row;
use warplift_decoder::{Generation, decode_all};

const INTRODUCTION: &str = "\
# Instructions

Every encoding below is decoded, printed and assembled. Instructions that only graphics shaders can use are left out,
and fault as unknown.

- **Executed**: whether it has a meaning. A form that has none is an `illegal-instruction` fault with the reason shown.
- **Tested**: whether it occurs in a test with expected values, in `tests/corpus` or `tests/instructions`. Besides
  those, random programs built from these rows check the two engines against each other.

Kepler also has Fermi's encodings, but for its uniform loads, locks, textures, surfaces and 32-bit forms.

This page is generated from the tables: see [Adding an instruction](adding-an-instruction.md).
";

/// Identifies a row.
fn key(row: &Row) -> (u64, u64) {
    (row.pattern.mask, row.pattern.bits)
}

#[test]
fn the_page_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut modules: Vec<_> = crate::modules::corpus().iter().flat_map(|path| crate::modules::modules(path)).collect();
    let cases = Generation::ALL.into_iter().flat_map(crate::cases::all);
    modules.extend(cases.map(|case| warplift_loader::assemble(&case.assembly).unwrap()));
    let page = Generation::ALL
        .into_iter()
        .fold(INTRODUCTION.to_owned(), |page, generation| page + &section(generation, &modules));
    let path = root.join("docs/instructions.md");
    if std::env::var_os("WARPLIFT_BLESS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == page, "docs/instructions.md is out of date: run this test with WARPLIFT_BLESS=1");
}

fn section(generation: Generation, modules: &[Module]) -> String {
    let ours = modules.iter().filter(|module| Generation::from_sm(module.arch.0) == Some(generation));
    let words = ours.flat_map(|module| &module.kernels).flat_map(|kernel| decode_all(generation, &kernel.code.bytes));
    let tested: BTreeSet<_> = words.filter_map(|word| Some(key(word.instruction.ok()?.row()))).collect();
    let (mut tables, mut totals) = (String::new(), [0; 3]);
    for (family, rows) in generation.table().families.iter().filter(|(family, _)| !is_inherited(generation, family)) {
        write!(tables, "\n### {family}\n\n| Mnemonic | Bytes | Executed | Tested |\n|---|--:|---|---|\n").unwrap();
        for row in *rows {
            let ((runs, exceptions), tested) = (meanings(generation, row), tested.contains(&key(row)));
            let executed = match (runs, exceptions.is_empty()) {
                (true, true) => "yes".to_owned(),
                (true, false) => format!("most forms ({exceptions})"),
                (false, _) => format!("no ({exceptions})"),
            };
            let size = generation.table().size(row.pattern.bits);
            writeln!(tables, "| `{}` | {size} | {executed} | {} |", row.mnemonic, if tested { "yes" } else { "no" })
                .unwrap();
            totals = [totals[0] + 1, totals[1] + u32::from(runs), totals[2] + u32::from(runs && tested)];
        }
    }
    let [decoded, executed, tested] = totals;
    format!(
        "\n## {generation}\n\n{decoded} encodings are decoded, {executed} executed, and {tested} of those tested.\n{tables}"
    )
}

fn is_inherited(generation: Generation, family: &str) -> bool {
    generation == Generation::Kepler && Generation::Fermi.table().families.iter().any(|(name, _)| *name == family)
}

/// Whether any sampled form of a row runs, and why the others don't. None of them may make the lifter panic.
fn meanings(generation: Generation, row: &Row) -> (bool, String) {
    let mut rng = Rng(0);
    let forms = (0..2000).filter_map(|_| sample::instance(generation, row, &mut rng));
    let outcomes: BTreeSet<_> = forms.map(|instruction| sample::steps(&instruction).err()).collect();
    (outcomes.contains(&None), outcomes.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
