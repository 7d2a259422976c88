//! Whole modules: every instruction decodes and lifts, and `disasm`'s text assembles to the same module.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use warplift::{Binary, Module};
use warplift_loader::{ConstantBank, Data, Kernel, ListingStyle, Storage, Target, assemble, disassemble};
use warplift_translator::ir::{Flow, Inst, Program, Trap};
use warplift_translator::lift::{Source, lift};

#[test]
fn the_corpus_lifts_and_goes_through_text() {
    check(&corpus());
}

#[test]
#[ignore = "needs WARPLIFT_BINARIES: a folder of cubins, fatbins and programs that NVIDIA's tools built"]
fn other_binaries_lift_and_go_through_text() {
    check(&files(Path::new(&std::env::var_os("WARPLIFT_BINARIES").expect("WARPLIFT_BINARIES is unset"))));
}

/// The cubins and the assembly in tests/corpus.
pub fn corpus() -> Vec<PathBuf> {
    let mut paths = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus"));
    // Some Tesla cubins have their source beside them in envytools' syntax.
    let is_ours = |path: &Path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(".arch"));
    paths.retain(|path| path.extension().is_some_and(|it| it == "cubin" || it == "s" && is_ours(path)));
    paths
}

fn files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// A file's Tesla and Fermi code.
pub fn modules(path: &Path) -> Vec<Module> {
    let binary = Binary::open(path).unwrap();
    let ours =
        (0..).zip(binary.images()).filter(|(_, image)| image.kind.is_machine_code() && image.arch.is_supported());
    ours.map(|(index, _)| binary.inspect(index).unwrap()).collect()
}

fn check(paths: &[PathBuf]) {
    assert!(!paths.is_empty(), "there are no files");
    let (mut problems, mut seen, mut instructions) = (BTreeSet::new(), HashSet::new(), 0);
    for path in paths {
        for module in modules(path) {
            let listing = disassemble(&module, ListingStyle::default()).unwrap();
            instructions += listing.text.lines().filter(|line| line.starts_with("/*")).count();
            let mut found: Vec<_> = listing.unknown.into_iter().map(|unknown| unknown.cause).collect();
            if !seen.contains(&listing.text) {
                found.extend(module.kernels.iter().flat_map(|kernel| refusals(&module, kernel)));
                found.extend(reassemble(&listing.text, &module).err());
                seen.insert(listing.text);
            }
            problems.extend(found.into_iter().map(|problem| format!("{}: {problem}\n", path.display())));
        }
    }
    println!("{} files, {} distinct modules, {instructions} instructions", paths.len(), seen.len());
    assert!(problems.is_empty(), "{}", String::from_iter(problems));
}

pub fn lifted(module: &Module, kernel: &Kernel) -> Program {
    let generation = module.arch.generation().unwrap();
    let calls: Vec<_> = kernel.external_calls().map(|(address, name)| (address, name.to_owned())).collect();
    let (code, card_sm, registers) = (&kernel.code.bytes[..], crate::newest(generation), kernel.registers);
    lift(&Source { generation, code, card_sm, registers, calls: &calls })
}

/// Why any of a kernel's instructions can't run on the last card of its generation.
fn refusals(module: &Module, kernel: &Kernel) -> Vec<String> {
    let (steps, code) = (lifted(module, kernel).insts, &kernel.code.bytes);
    let refusal = |step: Inst| match step.flow {
        Flow::Trap(Trap::Illegal(why)) if (step.address as usize) < code.len() => {
            Some(format!("{} at {:#x}: {why}", kernel.name, step.address))
        }
        _ => None,
    };
    steps.into_iter().filter_map(refusal).collect()
}

/// Goes from a listing through a cubin, as `asm` does, and compares with the module that was listed.
fn reassemble(text: &str, original: &Module) -> Result<(), String> {
    let again = assemble(text).and_then(|module| Binary::from_bytes(&module.to_cubin()?)?.inspect(0));
    let [before, after] = [original.clone(), again.map_err(|error| error.to_string())?].map(essence);
    match before.iter().zip(&after).find(|(before, after)| before != after) {
        Some((before, after)) => Err(format!("{before:.400} became {after:.400}")),
        None if before.len() != after.len() => Err("kernels or variables were lost".to_owned()),
        None => Ok(()),
    }
}

/// All that running a module depends on, in pieces whose order means nothing.
fn essence(module: Module) -> Vec<String> {
    // `disasm` tells local symbols of one name apart with a suffix.
    let stem = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    let data = |data: &Data| {
        let bytes = &data.bytes[..data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let relocations = data.relocations.iter().map(|found| match &found.target {
            Target::Variable(index) => (found.offset, found.kind, stem(&module.variables[*index].name)),
            Target::Function(name) => (found.offset, found.kind, name.clone()),
        });
        format!("{:?} {bytes:02x?}", relocations.collect::<Vec<_>>())
    };
    let banks =
        |banks: &[ConstantBank]| banks.iter().map(|bank| (bank.number, data(&bank.data))).collect::<BTreeSet<_>>();
    let (arch, width, textures, surfaces) = (module.arch, module.pointer_width, &module.textures, &module.surfaces);
    let mut pieces = vec![format!("{arch} {width:?} {textures:?} {surfaces:?} {:?}", banks(&module.banks))];
    for variable in &module.variables {
        let storage = match &variable.storage {
            Storage::Global { align, init } => format!("{align} {}", data(init)),
            constant => format!("{constant:?}"),
        };
        pieces.push(format!("{} {} {storage}", stem(&variable.name), variable.size));
    }
    for kernel in module.kernels.iter().chain(&module.unlinked) {
        let (name, contents) = (stem(&kernel.name), (data(&kernel.code), banks(&kernel.banks)));
        let (code, banks, functions, lines) = Default::default();
        pieces.push(format!("{:?} {contents:?}", Kernel { name, code, banks, functions, lines, ..kernel.clone() }));
    }
    pieces.sort();
    pieces
}
