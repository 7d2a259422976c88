//! The table through which a loader calls a driver. Its order is fixed by the `cl_khr_icd` extension.

use crate::calls::buffer_copy::*;
use crate::calls::build::*;
use crate::calls::context::*;
use crate::calls::device::*;
use crate::calls::event::*;
use crate::calls::image::*;
use crate::calls::image_copy::*;
use crate::calls::kernel::*;
use crate::calls::lacking::*;
use crate::calls::map::*;
use crate::calls::memory::*;
use crate::calls::platform::*;
use crate::calls::program::*;
use crate::calls::queue::*;
use crate::calls::sampler::*;

#[repr(transparent)]
struct Function(*const ());

// SAFETY: it is the address of code.
unsafe impl Sync for Function {}

/// A `_` is one of Direct3D's functions, which programs can only get from an extension that we don't report.
macro_rules! table {
    (@entry _) => { Function(std::ptr::null()) };
    (@entry $name:ident) => { Function($name as *const ()) };
    ($($name:tt)*) => { [$(table!(@entry $name)),*] };
}

#[unsafe(no_mangle)]
static WARPLIFT_OPENCL_DISPATCH: [Function; 149] = table! {
    clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext clCreateContextFromType
    clRetainContext clReleaseContext clGetContextInfo clCreateCommandQueue clRetainCommandQueue clReleaseCommandQueue
    clGetCommandQueueInfo clSetCommandQueueProperty clCreateBuffer clCreateImage2D clCreateImage3D clRetainMemObject
    clReleaseMemObject clGetSupportedImageFormats clGetMemObjectInfo clGetImageInfo clCreateSampler clRetainSampler
    clReleaseSampler clGetSamplerInfo clCreateProgramWithSource clCreateProgramWithBinary clRetainProgram
    clReleaseProgram clBuildProgram clUnloadCompiler clGetProgramInfo clGetProgramBuildInfo clCreateKernel
    clCreateKernelsInProgram clRetainKernel clReleaseKernel clSetKernelArg clGetKernelInfo clGetKernelWorkGroupInfo
    clWaitForEvents clGetEventInfo clRetainEvent clReleaseEvent clGetEventProfilingInfo clFlush clFinish
    clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueReadImage clEnqueueWriteImage
    clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage clEnqueueMapBuffer clEnqueueMapImage
    clEnqueueUnmapMemObject clEnqueueNDRangeKernel clEnqueueTask clEnqueueNativeKernel clEnqueueMarker
    clEnqueueWaitForEvents clEnqueueBarrier clGetExtensionFunctionAddress clCreateFromGLBuffer clCreateFromGLTexture2D
    clCreateFromGLTexture3D clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects
    clEnqueueReleaseGLObjects clGetGLContextInfoKHR _ _ _ _ _ _ clSetEventCallback clCreateSubBuffer
    clSetMemObjectDestructorCallback clCreateUserEvent clSetUserEventStatus clEnqueueReadBufferRect
    clEnqueueWriteBufferRect clEnqueueCopyBufferRect clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT
    clCreateEventFromGLsyncKHR clCreateSubDevices clRetainDevice clReleaseDevice clCreateImage
    clCreateProgramWithBuiltInKernels clCompileProgram clLinkProgram clUnloadPlatformCompiler clGetKernelArgInfo
    clEnqueueFillBuffer clEnqueueFillImage clEnqueueMigrateMemObjects clEnqueueMarkerWithWaitList
    clEnqueueBarrierWithWaitList clGetExtensionFunctionAddressForPlatform clCreateFromGLTexture _ _ _ _ _ _ _ _ _ _
    clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR
    clCreateCommandQueueWithProperties clCreatePipe clGetPipeInfo clSVMAlloc clSVMFree clEnqueueSVMFree
    clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap clCreateSamplerWithProperties
    clSetKernelArgSVMPointer clSetKernelExecInfo clGetKernelSubGroupInfoKHR clCloneKernel clCreateProgramWithIL
    clEnqueueSVMMigrateMem clGetDeviceAndHostTimer clGetHostTimer clGetKernelSubGroupInfo
    clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback clSetProgramSpecializationConstant
    clCreateBufferWithProperties clCreateImageWithProperties clSetContextDestructorCallback
};
