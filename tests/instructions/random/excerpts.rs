//! Stretches of the corpus's Fermi kernels.
//!
//! They bring NVIDIA's idioms, such as 64-bit arithmetic and division, which the compiler recognises and which random
//! instructions would never spell. Here those meet awkward values and partial masks.

use crate::sample::Rng;
use std::path::Path;
use std::sync::LazyLock;
use warplift_decoder::{Generation, Instruction, decode_all};
use warplift_loader::{Arch, Binary};

const FOLDERS: [&str; 3] = ["ops", "bench", "workloads"];
const LONGEST: u64 = 40;

static KERNELS: LazyLock<Vec<Vec<Instruction>>> = LazyLock::new(|| {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus");
    let cases = FOLDERS.iter().flat_map(|folder| corpus.join(folder).read_dir().unwrap());
    let mut cubins: Vec<_> = cases.map(|case| case.unwrap().path().join("sm_20.cubin")).collect();
    cubins.retain(|cubin| cubin.exists());
    cubins.sort();
    let load = |cubin| Binary::open(cubin).unwrap().load_image(0, Arch(20)).unwrap();
    let kernels = cubins.iter().flat_map(|cubin| load(cubin).kernels);
    let decode = |code| decode_all(Generation::Fermi, code).filter_map(|word| word.instruction.ok());
    let code: Vec<_> = kernels.map(|kernel| kernel.code.bytes).collect();
    code.iter().map(|code| decode(code).collect()).collect()
});

/// Consecutive instructions of some kernel, with their registers renamed to `registers`.
pub fn random(registers: &[u32], rng: &mut Rng) -> Vec<Instruction> {
    let kernel = rng.pick(&KERNELS);
    let start = rng.below(kernel.len() as u64) as usize;
    let stretch = kernel[start..].iter().take(4 + rng.below(LONGEST) as usize);
    let whole_quads = &registers[..registers.len() / 4 * 4];
    let renamed = stretch.map(|instruction| rename(&instruction.text(None), whole_quads));
    renamed.filter_map(|text| warplift_decoder::parse(Generation::Fermi, &text, 0, &|_| None).ok()).collect()
}

fn rename(text: &str, registers: &[u32]) -> String {
    let rename_word = |word: &str| {
        let name = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        match name.strip_prefix('R').and_then(|number| number.parse::<usize>().ok()) {
            Some(number) => format!("R{}{}", registers[number % registers.len()], &word[name.len()..]),
            None => word.to_owned(),
        }
    };
    // Random programs have no bank of literals.
    let text = text.replace("c [0x10]", "c [0x2]");
    text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).map(rename_word).collect()
}
