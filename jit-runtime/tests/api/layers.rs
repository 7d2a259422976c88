//! The crate's modules import one way.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those before it. Modules that aren't listed may go anywhere, short of a circle.
const ORDER: [&str; 9] = ["memory", "texture", "state", "host", "interp", "jit", "check", "run", "device"];

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(listing) => listing.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// What follows each `crate::` outside comments and tests.
fn names_used(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let names = |path: &str| match path.strip_prefix('{') {
        Some(list) => words(list.split('}').next().unwrap()).map(str::to_owned).collect::<Vec<_>>(),
        None => words(path).take(1).map(str::to_owned).collect(),
    };
    code.split("crate::").skip(1).flat_map(names).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let exports = root.split("pub use ").skip(1).map(|line| words(line.split(';').next().unwrap()).collect::<Vec<_>>());
    let homes: BTreeMap<_, _> = exports.flat_map(|it| it.clone().into_iter().map(move |name| (name, it[0]))).collect();
    let mut arrows: Vec<_> = ORDER.windows(2).map(|pair| (pair[1].to_owned(), pair[0].to_owned())).collect();
    for file in files(source.clone()) {
        let from = words(file.strip_prefix(&source).unwrap().to_str().unwrap()).next().unwrap().to_owned();
        for name in names_used(&fs::read_to_string(&file).unwrap()) {
            arrows.push((from.clone(), homes.get(name.as_str()).map_or(name.clone(), |home| home.to_string())));
        }
    }
    arrows.retain(|(from, to)| from != to);
    arrows.sort();
    arrows.dedup();
    // An arrow to a module that uses nothing is part of no circle.
    while let Some(loose) = arrows.iter().position(|(_, to)| arrows.iter().all(|(from, _)| from != to)) {
        arrows.remove(loose);
    }
    assert_eq!(arrows, []);
}
