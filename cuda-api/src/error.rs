//! Why a call failed, and the code that each interface has for that.

use warplift_jit_runtime::{self as device, FaultKind, Limit};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A `cudaError_t` or a `CUresult`.
pub(crate) type Status = i32;

macro_rules! errors {
    ($($name:ident = $runtime:literal, $driver:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Error { $($name),* }

        impl Error {
            /// The `cudaError_t` of CUDA 8.
            pub fn runtime_code(self) -> Status {
                match self { $(Error::$name => $runtime),* }
            }

            /// The `CUresult` of CUDA 8.
            pub fn driver_code(self) -> Status {
                match self { $(Error::$name => $driver),* }
            }
        }
    };
}

errors! {
    MissingConfiguration = 1, 1;
    OutOfMemory = 2, 2;
    NotInitialized = 3, 3;
    LaunchFailure = 4, 719;
    LaunchTimeout = 6, 702;
    LaunchOutOfResources = 7, 701;
    InvalidDeviceFunction = 8, 400;
    InvalidConfiguration = 9, 1;
    InvalidDevice = 10, 101;
    InvalidValue = 11, 1;
    InvalidPitch = 12, 1;
    InvalidSymbol = 13, 500;
    InvalidDevicePointer = 17, 1;
    InvalidTexture = 18, 400;
    InvalidTextureBinding = 19, 1;
    InvalidChannelDescriptor = 20, 1;
    InvalidDirection = 21, 1;
    InvalidFilterSetting = 26, 1;
    InvalidNormSetting = 27, 1;
    Unknown = 30, 999;
    FileNotFound = 30, 301;
    InvalidHandle = 33, 400;
    SetOnActiveProcess = 36, 708;
    InvalidSurface = 37, 400;
    NoDevice = 38, 100;
    UnsupportedLimit = 42, 215;
    DuplicateVariableName = 43, 1;
    DuplicateTextureName = 44, 1;
    DuplicateSurfaceName = 45, 1;
    InvalidImage = 47, 200;
    NoImageForDevice = 48, 209;
    InvalidContext = 49, 201;
    ContextIsDestroyed = 49, 709;
    PeerAccessNotEnabled = 51, 705;
    Assert = 59, 710;
    AlreadyRegistered = 61, 712;
    NotRegistered = 62, 713;
    PeerAccessUnsupported = 64, 217;
    NotSupported = 71, 801;
    HardwareStack = 72, 714;
    IllegalInstruction = 73, 715;
    MisalignedAddress = 74, 716;
    IllegalAddress = 77, 700;
    InvalidPtx = 78, 218;
}

impl Error {
    /// The `cudaError_t` of a given runtime. Older ones had fewer codes, and later ones have other numbers.
    pub fn runtime_code_for(self, version: u32) -> Status {
        use Error::*;
        let older = match self {
            HardwareStack | IllegalInstruction | MisalignedAddress | IllegalAddress if version < 6000 => LaunchFailure,
            InvalidPtx if version < 6050 => InvalidImage,
            PeerAccessUnsupported if version < 5000 => InvalidDevice,
            NotSupported if version < 5000 => Unknown,
            InvalidDevicePointer if version >= RENUMBERING => InvalidValue,
            same => same,
        };
        renumber(older.runtime_code(), version)
    }
}

/// The runtime that took the driver's numbers for most errors.
const RENUMBERING: u32 = 10010;

/// What a `cudaError_t` of CUDA 8 is in a given runtime.
pub(crate) fn renumber(code: Status, version: u32) -> Status {
    #[rustfmt::skip]
    const MOVED: [(Status, Status); 29] = [
        (1, 52), (4, 719), (6, 702), (7, 701), (8, 98), (10, 101), (11, 1), (29, 4), (30, 999), (33, 400), (34, 600),
        (36, 708), (38, 100), (42, 215), (47, 200), (48, 209), (50, 704), (51, 705), (59, 710), (61, 712), (62, 713),
        (64, 217), (70, 800), (71, 801), (72, 714), (73, 715), (74, 716), (77, 700), (78, 218),
    ];
    MOVED.iter().find(|(old, _)| *old == code && version >= RENUMBERING).map_or(code, |&(_, new)| new)
}

impl From<device::Error> for Error {
    fn from(error: device::Error) -> Error {
        match error {
            device::Error::Fault(fault) => match fault.kind {
                FaultKind::OutOfBounds => Error::IllegalAddress,
                FaultKind::Misaligned => Error::MisalignedAddress,
                FaultKind::IllegalInstruction => Error::IllegalInstruction,
                FaultKind::StackOverflow => Error::HardwareStack,
                FaultKind::Assert => Error::Assert,
                FaultKind::Timeout | FaultKind::Deadlock => Error::LaunchTimeout,
                _ => Error::LaunchFailure,
            },
            device::Error::Limit(exceeded) => match exceeded.limit {
                Limit::Memory => Error::OutOfMemory,
                Limit::Grid | Limit::Block => Error::InvalidConfiguration,
                Limit::Registers | Limit::LocalMemory => Error::LaunchOutOfResources,
                _ => Error::InvalidValue,
            },
            device::Error::Module(_) => Error::NoImageForDevice,
            device::Error::Name(_) => Error::InvalidSymbol,
            device::Error::Host(..) => Error::OutOfMemory,
            _ => Error::InvalidValue,
        }
    }
}

impl From<&warplift_loader::Error> for Error {
    fn from(error: &warplift_loader::Error) -> Error {
        use warplift_loader::Error as Cause;
        match error.kind() {
            Cause::Io(_) => Error::FileNotFound,
            Cause::NoImage(_) | Cause::MissingTool(_) => Error::NoImageForDevice,
            Cause::Compile(_) => Error::InvalidPtx,
            _ => Error::InvalidImage,
        }
    }
}

/// `Ok` if a condition on a call's arguments holds.
pub(crate) fn require(holds: bool, otherwise: Error) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}
