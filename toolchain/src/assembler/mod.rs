//! PTX to a cubin.

mod builtin;
mod nvidia;

use crate::{CompileOptions, clang, find};
use std::fmt;
use warplift_loader::{Arch, Error, PointerWidth};

/// What makes machine code of PTX.
#[derive(Clone, Debug)]
pub struct Assembler(Option<nvidia::Assembler>);

impl fmt::Display for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(nvidia) => nvidia.fmt(f),
            None => f.write_str("Warplift's own"),
        }
    }
}

impl Assembler {
    /// Ours, unless the user has chosen one of NVIDIA's.
    pub fn find() -> Result<Self, String> {
        let unfit = |cause| format!("{cause}; WARPLIFT_PTXAS=builtin chooses Warplift's own assembler");
        let nvidia = find::nvidia_assembler()?.map(|path| nvidia::Assembler::at(&path).map_err(unfit));
        nvidia.transpose().map(Self)
    }

    /// Whether it is ours.
    pub fn is_builtin(&self) -> bool {
        self.0.is_none()
    }

    /// Assembles `units` of PTX, whose pointers have this width, and links them into one cubin.
    pub fn assemble(
        &self,
        units: &[&str],
        arch: Arch,
        width: PointerWidth,
        options: &CompileOptions,
    ) -> Result<Vec<u8>, Error> {
        let maths = clang::libdevice_for(units, width, options.cache)?;
        match (&self.0, units, &maths) {
            (Some(nvidia), [ptx], None) => nvidia.assemble(ptx, arch, width, options),
            // NVIDIA's links nothing.
            _ => builtin::assemble(units, maths.as_deref(), arch, width, options),
        }
    }
}
