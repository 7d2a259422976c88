//! OpenCL's error codes, each with the reason that the code alone doesn't give.

use std::fmt;

use warplift_jit_runtime::{self as runtime, Limit};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// What a function returns: 0, or a [`Code`].
pub(crate) type Status = i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(non_camel_case_types, reason = "the names are the specification's")]
pub(crate) enum Code {
    DEVICE_NOT_FOUND = -1,
    COMPILER_NOT_AVAILABLE = -3,
    MEM_OBJECT_ALLOCATION_FAILURE = -4,
    OUT_OF_RESOURCES = -5,
    OUT_OF_HOST_MEMORY = -6,
    PROFILING_INFO_NOT_AVAILABLE = -7,
    MEM_COPY_OVERLAP = -8,
    IMAGE_FORMAT_MISMATCH = -9,
    IMAGE_FORMAT_NOT_SUPPORTED = -10,
    BUILD_PROGRAM_FAILURE = -11,
    MAP_FAILURE = -12,
    MISALIGNED_SUB_BUFFER_OFFSET = -13,
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14,
    COMPILE_PROGRAM_FAILURE = -15,
    LINKER_NOT_AVAILABLE = -16,
    LINK_PROGRAM_FAILURE = -17,
    KERNEL_ARG_INFO_NOT_AVAILABLE = -19,
    INVALID_VALUE = -30,
    INVALID_DEVICE_TYPE = -31,
    INVALID_PLATFORM = -32,
    INVALID_DEVICE = -33,
    INVALID_CONTEXT = -34,
    INVALID_COMMAND_QUEUE = -36,
    INVALID_HOST_PTR = -37,
    INVALID_MEM_OBJECT = -38,
    INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    INVALID_IMAGE_SIZE = -40,
    INVALID_SAMPLER = -41,
    INVALID_BINARY = -42,
    INVALID_BUILD_OPTIONS = -43,
    INVALID_PROGRAM = -44,
    INVALID_PROGRAM_EXECUTABLE = -45,
    INVALID_KERNEL_NAME = -46,
    INVALID_KERNEL = -48,
    INVALID_ARG_INDEX = -49,
    INVALID_ARG_VALUE = -50,
    INVALID_ARG_SIZE = -51,
    INVALID_KERNEL_ARGS = -52,
    INVALID_WORK_DIMENSION = -53,
    INVALID_WORK_GROUP_SIZE = -54,
    INVALID_WORK_ITEM_SIZE = -55,
    INVALID_GLOBAL_OFFSET = -56,
    INVALID_EVENT_WAIT_LIST = -57,
    INVALID_EVENT = -58,
    INVALID_OPERATION = -59,
    INVALID_BUFFER_SIZE = -61,
    INVALID_GLOBAL_WORK_SIZE = -63,
    INVALID_PROPERTY = -64,
    INVALID_IMAGE_DESCRIPTOR = -65,
    INVALID_COMPILER_OPTIONS = -66,
    INVALID_LINKER_OPTIONS = -67,
}

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub code: Code,
    pub why: String,
}

/// An error with this code, and a reason in the manner of `format!`.
macro_rules! error {
    ($code:ident, $($why:tt)+) => { $crate::error::Error { code: $crate::error::Code::$code, why: format!($($why)+) } };
}

/// Returns such an error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(error!($($error)+));
        }
    };
}

impl Error {
    /// The same reason under another code.
    pub fn with_code(self, code: Code) -> Error {
        Error { code, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CL_{:?}: {}", self.code, self.why)
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Error {
        let code = match &error {
            runtime::Error::Limit(it) if it.limit == Limit::Memory => Code::MEM_OBJECT_ALLOCATION_FAILURE,
            runtime::Error::Host(..) => Code::OUT_OF_HOST_MEMORY,
            _ => Code::OUT_OF_RESOURCES,
        };
        Error { code, why: error.to_string() }
    }
}

/// Runs work that C called for. A panic must not unwind into C, so it becomes an error.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(error!(OUT_OF_RESOURCES, "this is a bug in Warplift")))
}
