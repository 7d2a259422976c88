//! Our own assembler.

use crate::CompileOptions;
use warplift_loader::{Arch, Error, PointerWidth};
use warplift_ptx::{Options, Unit};

/// Assembles and links `units` of PTX into one cubin, with what they use of a `library`.
pub(super) fn assemble(
    units: &[&str],
    library: Option<&str>,
    arch: Arch,
    width: PointerWidth,
    options: &CompileOptions,
) -> Result<Vec<u8>, Error> {
    let name = |number| if units.len() == 1 { "PTX".to_owned() } else { format!("PTX unit {number}") };
    let names: Vec<String> = (1..=units.len()).map(name).collect();
    let units = names.iter().zip(units).map(|(name, text)| Unit::new(name, text));
    let units: Vec<Unit> = units.chain(library.map(|text| Unit::library("the maths library", text))).collect();
    let options = Options {
        arch,
        pointer_width: Some(width),
        max_registers: options.max_registers,
        lines: options.lines,
        optimize: options.opt_level > 0 && !options.debug,
        ..Options::default()
    };
    warplift_ptx::assemble(&units, &options)?.to_cubin()
}
