//! The functions that a `libOpenCL` has, but that no device of ours serves. Each says why, and fails.

use super::{call, create};
use crate::abi::{Handle, Out};
use crate::error::Status;

const GRAPHICS: &str = "Warplift has no graphics interop";
const LATER: &str = "it is from a version after 1.2, which is the device's";
const NATIVE: &str = "the device runs no native kernels";
const FISSION: &str = "the device can't be partitioned";

/// Functions that return a status. Their arguments aren't read.
macro_rules! failing {
    ($($why:ident { $($name:ident)* })*) => {$($(
        #[unsafe(no_mangle)]
        pub(crate) extern "system" fn $name() -> Status {
            call(stringify!($name), || Err(error!(INVALID_OPERATION, "{}", $why)))
        }
    )*)*};
}

/// Functions that return an object, with the arguments that come before the pointer for the status.
macro_rules! creating_nothing {
    ($($why:ident { $($name:ident($($argument:ident)*))* })*) => {$($(
        #[unsafe(no_mangle)]
        #[allow(unused_variables, reason = "only their places matter")]
        pub(crate) extern "system" fn $name($($argument: usize,)* status: Out<Status>) -> Handle {
            create(stringify!($name), status, || Err(error!(INVALID_OPERATION, "{}", $why)))
        }
    )*)*};
}

failing! {
    NATIVE { clEnqueueNativeKernel }
    FISSION { clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT }
    GRAPHICS {
        clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clGetGLContextInfoKHR
        clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
    }
    LATER {
        clGetPipeInfo clSVMFree clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap
        clEnqueueSVMUnmap clEnqueueSVMMigrateMem clSetKernelArgSVMPointer clSetKernelExecInfo clGetKernelSubGroupInfo
        clGetKernelSubGroupInfoKHR clGetDeviceAndHostTimer clGetHostTimer clSetDefaultDeviceCommandQueue
        clSetProgramReleaseCallback clSetProgramSpecializationConstant clSetContextDestructorCallback
    }
}

creating_nothing! {
    GRAPHICS {
        clCreateFromGLBuffer(context flags buffer)
        clCreateFromGLRenderbuffer(context flags buffer)
        clCreateFromGLTexture(context flags target level texture)
        clCreateFromGLTexture2D(context flags target level texture)
        clCreateFromGLTexture3D(context flags target level texture)
        clCreateEventFromGLsyncKHR(context sync)
        clCreateFromEGLImageKHR(context display image flags properties)
        clCreateEventFromEGLSyncKHR(context sync display)
    }
    LATER {
        clCreatePipe(context flags size packets properties)
        clCreateSamplerWithProperties(context properties)
        clCloneKernel(kernel)
        clCreateProgramWithIL(context code length)
        clCreateBufferWithProperties(context properties flags size host)
        clCreateImageWithProperties(context properties flags format description host)
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clSVMAlloc() -> Handle {
    create("clSVMAlloc", Out::NULL, || Err(error!(INVALID_OPERATION, "{LATER}")))
}
