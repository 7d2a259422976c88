//! A file's modules, read but not yet on a device.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use warplift_harness::settings::device_named;
use warplift_jit_runtime::Profile;
use warplift_loader::{Arch, Error, Module, PointerWidth};
use warplift_toolchain::{Binary, CompileOptions};

use crate::error;
use crate::settings::invalid;

/// A file's contents, or its name.
#[derive(FromPyObject)]
enum Source {
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
    #[pyo3(annotation = "path")]
    Path(PathBuf),
}

/// The images that suit a card.
#[pyclass(frozen, module = "warplift._native")]
pub(crate) struct Code {
    pub modules: Vec<Arc<Module>>,
    /// The card that was asked for, or else the one that suits the code.
    #[pyo3(get)]
    device: &'static str,
}

#[pymethods]
impl Code {
    #[new]
    fn new(
        py: Python<'_>,
        source: Source,
        device: Option<&str>,
        image: Option<usize>,
        pointer_bits: Option<u32>,
        defines: Vec<String>,
        cache: bool,
    ) -> PyResult<Self> {
        let card = device.map(device_named).transpose().map_err(invalid)?;
        let width = |bits| PointerWidth::from_bits(bits).ok_or_else(|| invalid("pointer_bits must be 32 or 64"));
        let width = pointer_bits.map(width).transpose()?;
        let mut options = CompileOptions::default();
        (options.defines, options.cache) = (defines, cache);
        width.into_iter().for_each(|width| options.state_pointer_width(width));
        let (card, modules) = py.detach(|| read(&source, options, card, image)).map_err(error::of_loader)?;
        let with_width = |module: Module| Arc::new(Module { pointer_width: module.pointer_width.or(width), ..module });
        Ok(Self { modules: modules.into_iter().map(with_width).collect(), device: card.name })
    }
}

fn read(
    source: &Source,
    options: CompileOptions,
    card: Option<&'static Profile>,
    image: Option<usize>,
) -> Result<(&'static Profile, Vec<Module>), Error> {
    let binary = match source {
        Source::Bytes(bytes) => Binary::from_bytes(bytes)?,
        Source::Path(path) => Binary::open(path)?,
    };
    let binary = binary.with_options(options);
    let card = match (card, image) {
        (Some(card), _) => card,
        (None, Some(index)) => Profile::default_for(binary.image(index)?.arch.0),
        (None, None) => Profile::default_for(binary.preferred_arch()?.0),
    };
    let modules = match image {
        Some(index) => vec![binary.load_image(index, Arch(card.sm))?],
        None => binary.load(Arch(card.sm))?,
    };
    Ok((card, modules))
}
