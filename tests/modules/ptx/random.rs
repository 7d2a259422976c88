//! Random CUDA kernels must give what the same source gives on the host. `WARPLIFT_PTX_SEEDS` says how many to try.

use super::generator::{PRELUDE, kernel};
use super::support::{Bench, EVERY_WAY};
use crate::source::has_clang;
use crate::support::Scratch;
use libtest_mimic::Trial;
use std::ops::Range;
use warplift::Engine;
use warplift_toolchain::Toolchain;

/// As in the prelude.
const THREADS: u32 = 48;
const WORDS: usize = 4 * THREADS as usize;
/// The most kernels for one run of clang.
const BATCH: u64 = 25;

pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("WARPLIFT_PTX_SEEDS").map_or(16, |count| count.parse().expect("a number"));
    let size = BATCH.min(u64::div_ceil(seeds, 4));
    let trial = |batch: u64| {
        let seeds = batch * size..seeds.min((batch + 1) * size);
        Trial::test(format!("ptx::random::seeds {seeds:?}"), move || {
            agree(seeds, batch as usize);
            Ok(())
        })
    };
    // The host's build needs POSIX barriers.
    let is_able = cfg!(target_os = "linux") && has_clang();
    (0..seeds.div_ceil(size)).map(|batch| trial(batch).with_ignored_flag(!is_able)).collect()
}

fn output_of(scratch: &Scratch, program: &str, words: &str) -> Vec<u8> {
    let output = scratch.program(program).args(words.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{program} {words}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Batches take turns at clang's levels of optimisation, the sizes of address and the ways to assemble.
fn agree(seeds: Range<u64>, batch: usize) {
    let (scratch, clang) = (Scratch::new(), Toolchain::find().clang.expect("clang is installed"));
    let names: String = seeds.clone().map(|seed| format!("kernel{seed}, ")).collect();
    let main = format!(
        "#ifndef __CUDA__\nvoid (*const kernels[])(u32 *) = {{{names}}};\nint main() {{ run(kernels); }}\n#endif\n"
    );
    scratch.write("random.cu", format!("{PRELUDE}{}{main}", seeds.clone().map(kernel).collect::<String>()));
    let (clang, common) = (clang.to_string_lossy(), "-std=c++17 -w -ffp-contract=off -fno-math-errno random.cu");
    output_of(
        &scratch,
        &clang,
        &format!("-x c++ {common} -fno-exceptions -fno-threadsafe-statics -pthread -o host -lm"),
    );
    let expected = output_of(&scratch, &scratch.path("host").to_string_lossy(), "");
    let (level, bits, way) = ([2, 3, 1, 0, 2][batch % 5], [64, 64, 32][batch % 3], EVERY_WAY[batch % 4]);
    let device = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_20 -nocudainc -nocudalib -S -o -";
    let ptx = String::from_utf8(output_of(&scratch, &clang, &format!("{device} -O{level} -m{bits} {common}"))).unwrap();
    let mut bench = Bench::new(&[&ptx], way, Engine::Interp);
    bench.device.set_stack_size(8192).unwrap();
    assert_eq!(expected.len(), 4 * WORDS * seeds.clone().count());
    let mut different = Vec::new();
    for (seed, expected) in seeds.zip(expected.chunks(4 * WORDS)) {
        let expected: Vec<u32> = expected.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
        let found = bench.run(&format!("kernel{seed}"), 1, THREADS, &[0; WORDS]);
        if found != expected {
            different.push(seed);
        }
    }
    assert!(different.is_empty(), "seeds {different:?}, -O{level} -m{bits}, {way:?}:\n{}", kernel(different[0]));
}
