//! A launch as a program asks for it.

use std::ops::Range;

use warplift_jit_runtime::{Image, Kernel, Sampler};

/// A launch whose arguments are laid out as the kernel reads them.
pub struct Request<'a> {
    /// What runs.
    pub kernel: &'a Kernel,
    /// Blocks along each side.
    pub grid: [u32; 3],
    /// A block's threads along each side.
    pub block: [u32; 3],
    /// Bytes of dynamic shared memory.
    pub shared: u32,
    /// The arguments.
    pub params: &'a [u8],
    /// The textures and surfaces, which are bound already.
    pub bindings: &'a [Binding],
    /// The device addresses of mapped host memory, which a capture can't hold.
    pub mapped: &'a [Range<u64>],
    /// Gives the cubin that holds the kernel, for a capture.
    pub cubin: &'a dyn Fn() -> Result<Vec<u8>, warplift_loader::Error>,
}

/// A texture or a surface as one launch uses it.
pub struct Binding {
    /// Its symbol.
    pub name: String,
    /// Its memory and format.
    pub image: Image,
    /// How it is read. A surface has none.
    pub sampler: Option<Sampler>,
}
