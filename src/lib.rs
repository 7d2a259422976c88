//! Runs CUDA, OpenCL and NVIDIA Tesla and Fermi machine code on an ordinary CPU.
//!
//! Open a [`Binary`], load its code on a [`Device`], copy data in, launch, and copy the results out:
//!
//! ```
//! use warplift::{Arch, Binary, Device, Launch, Options, Profile};
//!
//! let mut device = Device::new(Profile::default_for(20), Options::default())?;
//! let code = Binary::open("examples/saxpy/saxpy.cubin")?.load_image(0, Arch(20))?;
//! let saxpy = device.load(code)?.kernel("saxpy")?;
//! let (x, y) = (device.upload(&[1.0f32; 1000])?, device.upload(&[2.0f32; 1000])?);
//! device.launch(&saxpy, &Launch::new([4, 1, 1], [256, 1, 1]).arg(1000).arg(2.5f32).pointer(x).pointer(y))?;
//! assert_eq!(device.download::<f32>(y, 1000)?, [4.5; 1000]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`harness`] runs launch files.

// Public only so that the executable and the Python package can share it.
#[doc(hidden)]
pub mod cli;

pub use warplift_jit_runtime::{
    AddressMode, Arg, Checks, Counts, Device, Engine, Error, Exceeded, Fault, FaultKind, Filter, Image,
    InstructionKind, InstructionStatistics, Kernel, KernelStatistics, Launch, Limit, LoadedModule, MemoryAccess,
    Occupancy, Options, Profile, Progress, ReadMode, Result, Sampler, SfuMode, Site, Symbol, TexelType, Totals, Trace,
    Traffic, WarpGroup,
};
pub use warplift_loader::{Arch, Error as LoadError, Module};
pub use warplift_toolchain::Binary;

/// Launch files: reading them, running them, and comparing their results.
pub mod harness {
    pub use warplift_harness::{
        Build, Case, Element, Error, Hooks, Layout, Run, Settings, Status, Stop, Suite, Verdict, discover, test,
    };
}
