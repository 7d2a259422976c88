//! The names and descriptions of the codes that calls can return. Programs print and match them, so they are CUDA's.

use std::ffi::CStr;

use crate::error::{Status, renumber};

pub(crate) struct Description {
    pub name: &'static CStr,
    pub text: &'static CStr,
}

type Row = (Status, &'static CStr, &'static CStr);

#[rustfmt::skip]
const RUNTIME: &[Row] = &[
    (0, c"cudaSuccess", c"no error"),
    (1, c"cudaErrorMissingConfiguration", c"__global__ function call is not configured"),
    (2, c"cudaErrorMemoryAllocation", c"out of memory"),
    (3, c"cudaErrorInitializationError", c"initialization error"),
    (4, c"cudaErrorLaunchFailure", c"unspecified launch failure"),
    (6, c"cudaErrorLaunchTimeout", c"the launch timed out and was terminated"),
    (7, c"cudaErrorLaunchOutOfResources", c"too many resources requested for launch"),
    (8, c"cudaErrorInvalidDeviceFunction", c"invalid device function"),
    (9, c"cudaErrorInvalidConfiguration", c"invalid configuration argument"),
    (10, c"cudaErrorInvalidDevice", c"invalid device ordinal"),
    (11, c"cudaErrorInvalidValue", c"invalid argument"),
    (12, c"cudaErrorInvalidPitchValue", c"invalid pitch argument"),
    (13, c"cudaErrorInvalidSymbol", c"invalid device symbol"),
    (16, c"cudaErrorInvalidHostPointer", c"invalid host pointer"),
    (17, c"cudaErrorInvalidDevicePointer", c"invalid device pointer"),
    (18, c"cudaErrorInvalidTexture", c"invalid texture reference"),
    (19, c"cudaErrorInvalidTextureBinding", c"texture is not bound to a pointer"),
    (20, c"cudaErrorInvalidChannelDescriptor", c"invalid channel descriptor"),
    (21, c"cudaErrorInvalidMemcpyDirection", c"invalid copy direction for memcpy"),
    (26, c"cudaErrorInvalidFilterSetting", c"linear filtering not supported for non-float type"),
    (27, c"cudaErrorInvalidNormSetting", c"read as normalized float not supported for 32-bit non float type"),
    (29, c"cudaErrorCudartUnloading", c"driver shutting down"),
    (30, c"cudaErrorUnknown", c"unknown error"),
    (31, c"cudaErrorNotYetImplemented", c"feature not yet implemented"),
    (33, c"cudaErrorInvalidResourceHandle", c"invalid resource handle"),
    (34, c"cudaErrorNotReady", c"device not ready"),
    (35, c"cudaErrorInsufficientDriver", c"CUDA driver version is insufficient for CUDA runtime version"),
    (36, c"cudaErrorSetOnActiveProcess", c"cannot set while device is active in this process"),
    (37, c"cudaErrorInvalidSurface", c"invalid surface reference"),
    (38, c"cudaErrorNoDevice", c"no CUDA-capable device is detected"),
    (42, c"cudaErrorUnsupportedLimit", c"limit is not supported on this architecture"),
    (43, c"cudaErrorDuplicateVariableName", c"duplicate global variable looked up by string name"),
    (44, c"cudaErrorDuplicateTextureName", c"duplicate texture looked up by string name"),
    (45, c"cudaErrorDuplicateSurfaceName", c"duplicate surface looked up by string name"),
    (46, c"cudaErrorDevicesUnavailable", c"all CUDA-capable devices are busy or unavailable"),
    (47, c"cudaErrorInvalidKernelImage", c"device kernel image is invalid"),
    (48, c"cudaErrorNoKernelImageForDevice", c"no kernel image is available for execution on the device"),
    (49, c"cudaErrorIncompatibleDriverContext", c"incompatible driver context"),
    (50, c"cudaErrorPeerAccessAlreadyEnabled", c"peer access is already enabled"),
    (51, c"cudaErrorPeerAccessNotEnabled", c"peer access has not been enabled"),
    (59, c"cudaErrorAssert", c"device-side assert triggered"),
    (61, c"cudaErrorHostMemoryAlreadyRegistered", c"part or all of the requested memory range is already mapped"),
    (62, c"cudaErrorHostMemoryNotRegistered", c"pointer does not correspond to a registered memory region"),
    (64, c"cudaErrorPeerAccessUnsupported", c"peer access is not supported between these two devices"),
    (70, c"cudaErrorNotPermitted", c"operation not permitted"),
    (71, c"cudaErrorNotSupported", c"operation not supported"),
    (72, c"cudaErrorHardwareStackError", c"hardware stack error"),
    (73, c"cudaErrorIllegalInstruction", c"an illegal instruction was encountered"),
    (74, c"cudaErrorMisalignedAddress", c"misaligned address"),
    (77, c"cudaErrorIllegalAddress", c"an illegal memory access was encountered"),
    (78, c"cudaErrorInvalidPtx", c"a PTX JIT compilation failed"),
];

#[rustfmt::skip]
const DRIVER: &[Row] = &[
    (0, c"CUDA_SUCCESS", c"no error"),
    (1, c"CUDA_ERROR_INVALID_VALUE", c"invalid argument"),
    (2, c"CUDA_ERROR_OUT_OF_MEMORY", c"out of memory"),
    (3, c"CUDA_ERROR_NOT_INITIALIZED", c"initialization error"),
    (4, c"CUDA_ERROR_DEINITIALIZED", c"driver shutting down"),
    (100, c"CUDA_ERROR_NO_DEVICE", c"no CUDA-capable device is detected"),
    (101, c"CUDA_ERROR_INVALID_DEVICE", c"invalid device ordinal"),
    (200, c"CUDA_ERROR_INVALID_IMAGE", c"device kernel image is invalid"),
    (201, c"CUDA_ERROR_INVALID_CONTEXT", c"invalid device context"),
    (209, c"CUDA_ERROR_NO_BINARY_FOR_GPU", c"no kernel image is available for execution on the device"),
    (215, c"CUDA_ERROR_UNSUPPORTED_LIMIT", c"limit is not supported on this architecture"),
    (217, c"CUDA_ERROR_PEER_ACCESS_UNSUPPORTED", c"peer access is not supported between these two devices"),
    (218, c"CUDA_ERROR_INVALID_PTX", c"a PTX JIT compilation failed"),
    (301, c"CUDA_ERROR_FILE_NOT_FOUND", c"file not found"),
    (400, c"CUDA_ERROR_INVALID_HANDLE", c"invalid resource handle"),
    (500, c"CUDA_ERROR_NOT_FOUND", c"named symbol not found"),
    (600, c"CUDA_ERROR_NOT_READY", c"device not ready"),
    (700, c"CUDA_ERROR_ILLEGAL_ADDRESS", c"an illegal memory access was encountered"),
    (701, c"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", c"too many resources requested for launch"),
    (702, c"CUDA_ERROR_LAUNCH_TIMEOUT", c"the launch timed out and was terminated"),
    (705, c"CUDA_ERROR_PEER_ACCESS_NOT_ENABLED", c"peer access has not been enabled"),
    (708, c"CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE", c"cannot set while device is active in this process"),
    (709, c"CUDA_ERROR_CONTEXT_IS_DESTROYED", c"context is destroyed"),
    (710, c"CUDA_ERROR_ASSERT", c"device-side assert triggered"),
    (712, c"CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", c"part or all of the requested memory range is already mapped"),
    (713, c"CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", c"pointer does not correspond to a registered memory region"),
    (714, c"CUDA_ERROR_HARDWARE_STACK_ERROR", c"hardware stack error"),
    (715, c"CUDA_ERROR_ILLEGAL_INSTRUCTION", c"an illegal instruction was encountered"),
    (716, c"CUDA_ERROR_MISALIGNED_ADDRESS", c"misaligned address"),
    (719, c"CUDA_ERROR_LAUNCH_FAILED", c"unspecified launch failure"),
    (801, c"CUDA_ERROR_NOT_SUPPORTED", c"operation not supported"),
    (999, c"CUDA_ERROR_UNKNOWN", c"unknown error"),
];

pub(crate) fn runtime(code: Status, version: u32) -> Option<Description> {
    find(RUNTIME, |row| renumber(row, version) == code)
}

pub(crate) fn driver(code: Status) -> Option<Description> {
    find(DRIVER, |row| row == code)
}

fn find(rows: &[Row], wanted: impl Fn(Status) -> bool) -> Option<Description> {
    rows.iter().find(|row| wanted(row.0)).map(|&(_, name, text)| Description { name, text })
}
