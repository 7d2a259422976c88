//! Any text gives an error or a module, and every instruction of a module decodes.

#![no_main]

use warplift_decoder::decode_all;
use warplift_loader::Arch;
use warplift_ptx::{Options, Unit, assemble};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The length chooses the options, so that every seed is plain PTX.
    let choice = |bit: usize| bytes.len() >> bit & 1 == 1;
    let arch = Arch(if choice(0) { 30 } else { 20 });
    let options = Options { arch, max_registers: choice(1).then_some(16), optimize: !choice(2), ..Options::default() };
    let Ok(module) = assemble(&[Unit::new("fuzz.ptx", &String::from_utf8_lossy(bytes))], &options) else { return };
    for kernel in &module.kernels {
        for decoded in decode_all(arch.generation().expect("it has an encoding"), &kernel.code.bytes) {
            decoded.instruction.expect("what was encoded decodes");
        }
    }
});
