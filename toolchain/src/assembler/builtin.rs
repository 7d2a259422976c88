//! Our own assembler.

use crate::CompileOptions;
use warplift_loader::{Arch, Error, PointerWidth};

/// Assembles and links `units` of PTX into one cubin.
pub(super) fn assemble(
    _units: &[&str],
    _arch: Arch,
    _width: PointerWidth,
    _options: &CompileOptions,
) -> Result<Vec<u8>, Error> {
    Err(Error::MissingTool("an assembler was not found; set WARPLIFT_PTXAS to a ptxas of CUDA 8 or older".into()))
}
