//! The emulated device: memory, launches, scheduling and both engines.
//!
//! ```no_run
//! use warplift_jit_runtime::{Device, Launch, Options, Profile};
//! use warplift_loader::{Arch, Binary};
//!
//! let mut device = Device::new(Profile::default_for(20), Options::default())?;
//! let module = device.load(Binary::open("saxpy.cubin")?.load_image(0, Arch(20))?)?;
//! let (x, y) = (device.upload(&[1.0f32; 1000])?, device.upload(&[2.0f32; 1000])?);
//! let launch = Launch::new([4, 1, 1], [256, 1, 1]).arg(1000).arg(2.5f32).pointer(x).pointer(y);
//! device.launch(&module.kernel("saxpy")?, &launch)?;
//! assert_eq!(device.download::<f32>(y, 1000)?, [4.5; 1000]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[macro_use]
mod multiversion;

mod check;
mod device;
mod error;
mod estimate;
mod fault;
mod frame;
mod host;
mod interp;
mod jit;
mod lanes;
mod launch;
mod memory;
mod module;
mod observe;
mod options;
mod platform;
mod profile;
mod run;
mod sources;
mod state;
mod stats;
mod texture;
mod totals;
mod trace;
mod view;

pub use device::{Allocation, Device};
pub use error::{Error, Exceeded, Limit, Result};
pub use estimate::{Bottleneck, KernelEstimate, PlaceEstimate, SizeEstimate};
pub use fault::{CallSite, Fault, FaultKind, Site, WarpGroup};
pub use launch::{Arg, Launch};
pub use memory::{HostBuffer, Peer, is_device_address};
pub use module::{Kernel, LoadedModule, Symbol};
pub use options::{Addressing, Checks, Engine, Options, PrintFn, Progress, ProgressFn, SfuMode, Trace};
pub use platform::with_stack;
pub use profile::Profile;
#[doc(hidden)]
pub use run::stepper;
#[doc(hidden)]
pub use sources::source_line;
pub use stats::{Counts, InstructionKind, InstructionStatistics, KernelStatistics, MemoryAccess, Occupancy, Traffic};
pub use texture::{AddressMode, Filter, Image, ReadMode, Sampler, TexelType};
pub use totals::{Reason, Totals};
