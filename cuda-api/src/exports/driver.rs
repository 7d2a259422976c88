//! `libcuda`. Functions that took 32-bit addresses and sizes until CUDA 3.2 have a 64-bit form whose name ends in `_v2`.

use super::{GRAPHICS, GRAPHS, NEWER, PRIVATE, PROCESSES, UNIMPLEMENTED};
use crate::calls::{
    Driver, array, compile, context, device, errors, event, memory, module, pinned, properties, stream,
};
use crate::calls::{driver_copy as copy, driver_launch as launch, driver_texture as texture, managed, object, pointer};

implemented! {
    "Errors and versions" {
        cuInit => device::init,
        cuDriverGetVersion => device::driver_version::<Driver>,
        cuGetProcAddress => super::find_function,
        cuGetProcAddress_v2 => super::find_function_v2,
        cuGetErrorName => errors::driver_name,
        cuGetErrorString => errors::driver_text,
    }
    "Devices" {
        cuDeviceGet => device::get,
        cuDeviceGetCount => device::count::<Driver>,
        cuDeviceGetName => device::name,
        cuDeviceGetUuid | cuDeviceGetUuid_v2 => device::uuid,
        cuDeviceTotalMem => device::total_memory::<u32>,
        cuDeviceTotalMem_v2 => device::total_memory::<u64>,
        cuDeviceComputeCapability => device::compute_capability,
        cuDeviceGetAttribute => device::get_attribute::<Driver>,
        cuDeviceGetProperties => properties::driver,
        cuDeviceGetPCIBusId => device::pci_bus_id::<Driver>,
        cuDeviceGetByPCIBusId => device::by_pci_bus_id::<Driver>,
        cuDeviceCanAccessPeer => device::can_access_peer::<Driver>,
        cuDeviceGetP2PAttribute => device::peer_attribute::<Driver>,
        cuProfilerInitialize | cuProfilerStart | cuProfilerStop => device::profiler::<Driver>,
    }
    "Contexts" {
        cuCtxCreate | cuGLCtxCreate => context::create::<3010>,
        cuCtxCreate_v2 | cuGLCtxCreate_v2 => context::create::<3020>,
        cuCtxCreate_v3 => context::create_v3,
        cuCtxCreate_v4 => context::create_v4,
        cuCtxDestroy | cuCtxDestroy_v2 => context::destroy,
        cuCtxAttach => context::attach,
        cuCtxDetach => context::detach,
        cuCtxPushCurrent | cuCtxPushCurrent_v2 => context::push,
        cuCtxPopCurrent | cuCtxPopCurrent_v2 => context::pop,
        cuCtxSetCurrent => context::set_current,
        cuCtxGetCurrent => context::get_current,
        cuCtxGetDevice => context::current_device,
        cuCtxGetFlags => context::get_flags::<Driver>,
        cuCtxGetApiVersion => context::api_version,
        cuCtxSynchronize => context::synchronize::<Driver>,
        cuCtxSetLimit => context::set_limit::<Driver>,
        cuCtxGetLimit => context::get_limit::<Driver>,
        cuCtxSetCacheConfig => context::set_cache_config::<Driver>,
        cuCtxGetCacheConfig => context::get_cache_config::<Driver>,
        cuCtxSetSharedMemConfig => context::set_bank_config::<Driver>,
        cuCtxGetSharedMemConfig => context::get_bank_config::<Driver>,
        cuCtxEnablePeerAccess => context::enable_peer,
        cuCtxDisablePeerAccess => context::disable_peer,
        cuDevicePrimaryCtxRetain => context::retain_primary,
        cuDevicePrimaryCtxRelease | cuDevicePrimaryCtxRelease_v2 => context::release_primary,
        cuDevicePrimaryCtxReset | cuDevicePrimaryCtxReset_v2 => context::reset_primary,
        cuDevicePrimaryCtxSetFlags | cuDevicePrimaryCtxSetFlags_v2 => context::set_primary_flags,
        cuDevicePrimaryCtxGetState => context::primary_state,
    }
    "Modules" {
        cuModuleLoad => module::load,
        cuModuleLoadData | cuModuleLoadFatBinary => module::load_data,
        cuModuleLoadDataEx => compile::load_data,
        cuModuleUnload => module::unload,
        cuModuleGetFunction => module::get_function,
        cuModuleGetGlobal => module::get_global::<u32>,
        cuModuleGetGlobal_v2 => module::get_global::<u64>,
        cuModuleGetTexRef => module::get_texture,
        cuModuleGetSurfRef => module::get_surface,
    }
    "Linking of PTX" {
        cuLinkCreate | cuLinkCreate_v2 => compile::create_link,
        cuLinkAddData | cuLinkAddData_v2 => compile::add_data,
        cuLinkAddFile | cuLinkAddFile_v2 => compile::add_file,
        cuLinkComplete => compile::complete_link,
        cuLinkDestroy => compile::destroy_link,
    }
    "Memory" {
        cuMemAlloc => memory::driver_alloc::<u32>,
        cuMemAlloc_v2 => memory::driver_alloc::<u64>,
        cuMemAllocPitch => memory::driver_alloc_pitch::<u32>,
        cuMemAllocPitch_v2 => memory::driver_alloc_pitch::<u64>,
        cuMemFree => memory::free::<Driver, u32>,
        cuMemFree_v2 => memory::free::<Driver, u64>,
        cuMemGetInfo => memory::get_info::<Driver, u32>,
        cuMemGetInfo_v2 => memory::get_info::<Driver, u64>,
        cuMemGetAddressRange => memory::address_range::<u32>,
        cuMemGetAddressRange_v2 => memory::address_range::<u64>,
        cuPointerGetAttribute => pointer::one_attribute,
        cuPointerGetAttributes => pointer::several_attributes,
        cuMemsetD8 => memory::set::<u32, 1>,
        cuMemsetD16 => memory::set::<u32, 2>,
        cuMemsetD32 => memory::set::<u32, 4>,
        cuMemsetD8_v2 | cuMemsetD8_v2_ptds => memory::set::<u64, 1>,
        cuMemsetD16_v2 | cuMemsetD16_v2_ptds => memory::set::<u64, 2>,
        cuMemsetD32_v2 | cuMemsetD32_v2_ptds => memory::set::<u64, 4>,
        cuMemsetD8Async | cuMemsetD8Async_ptsz => memory::set_async::<u64, 1>,
        cuMemsetD16Async | cuMemsetD16Async_ptsz => memory::set_async::<u64, 2>,
        cuMemsetD32Async | cuMemsetD32Async_ptsz => memory::set_async::<u64, 4>,
        cuMemsetD2D8 => memory::set_2d::<u32, 1>,
        cuMemsetD2D16 => memory::set_2d::<u32, 2>,
        cuMemsetD2D32 => memory::set_2d::<u32, 4>,
        cuMemsetD2D8_v2 | cuMemsetD2D8_v2_ptds => memory::set_2d::<u64, 1>,
        cuMemsetD2D16_v2 | cuMemsetD2D16_v2_ptds => memory::set_2d::<u64, 2>,
        cuMemsetD2D32_v2 | cuMemsetD2D32_v2_ptds => memory::set_2d::<u64, 4>,
        cuMemsetD2D8Async | cuMemsetD2D8Async_ptsz => memory::set_2d_async::<u64, 1>,
        cuMemsetD2D16Async | cuMemsetD2D16Async_ptsz => memory::set_2d_async::<u64, 2>,
        cuMemsetD2D32Async | cuMemsetD2D32Async_ptsz => memory::set_2d_async::<u64, 4>,
    }
    "Host memory" {
        cuMemAllocHost => pinned::alloc::<Driver, u32>,
        cuMemAllocHost_v2 => pinned::alloc::<Driver, u64>,
        cuMemHostAlloc => pinned::alloc_with_flags::<Driver>,
        cuMemFreeHost => pinned::free::<Driver>,
        cuMemHostRegister | cuMemHostRegister_v2 => pinned::register::<Driver>,
        cuMemHostUnregister => pinned::unregister::<Driver>,
        cuMemHostGetDevicePointer => pinned::device_pointer::<Driver, u32>,
        cuMemHostGetDevicePointer_v2 => pinned::device_pointer::<Driver, u64>,
        cuMemHostGetFlags => pinned::flags::<Driver>,
    }
    "Managed memory, on the gtx680" {
        cuMemAllocManaged => managed::driver_alloc,
        cuMemAdvise | cuMemPrefetchAsync | cuMemPrefetchAsync_ptsz => managed::prefetch::<Driver>,
        cuStreamAttachMemAsync | cuStreamAttachMemAsync_ptsz => managed::attach::<Driver>,
    }
    "Arrays" {
        cuArrayCreate => array::driver_create::<u32>,
        cuArrayCreate_v2 => array::driver_create::<u64>,
        cuArray3DCreate => array::driver_create_3d::<u32>,
        cuArray3DCreate_v2 => array::driver_create_3d::<u64>,
        cuArrayGetDescriptor => array::descriptor::<u32>,
        cuArrayGetDescriptor_v2 => array::descriptor::<u64>,
        cuArray3DGetDescriptor => array::descriptor_3d::<u32>,
        cuArray3DGetDescriptor_v2 => array::descriptor_3d::<u64>,
        cuMipmappedArrayCreate => array::driver_create_mipmapped,
        cuMipmappedArrayGetLevel => array::level::<Driver>,
        cuArrayDestroy | cuMipmappedArrayDestroy => array::destroy,
    }
    "Copies" {
        cuMemcpy | cuMemcpy_ptds => copy::unified,
        cuMemcpyAsync | cuMemcpyAsync_ptsz => copy::unified_async,
        cuMemcpyHtoD => copy::host_to_device::<u32>,
        cuMemcpyHtoD_v2 | cuMemcpyHtoD_v2_ptds => copy::host_to_device::<u64>,
        cuMemcpyHtoDAsync => copy::host_to_device_async::<u32>,
        cuMemcpyHtoDAsync_v2 | cuMemcpyHtoDAsync_v2_ptsz => copy::host_to_device_async::<u64>,
        cuMemcpyDtoH => copy::device_to_host::<u32>,
        cuMemcpyDtoH_v2 | cuMemcpyDtoH_v2_ptds => copy::device_to_host::<u64>,
        cuMemcpyDtoHAsync => copy::device_to_host_async::<u32>,
        cuMemcpyDtoHAsync_v2 | cuMemcpyDtoHAsync_v2_ptsz => copy::device_to_host_async::<u64>,
        cuMemcpyDtoD => copy::device_to_device::<u32>,
        cuMemcpyDtoD_v2 | cuMemcpyDtoD_v2_ptds => copy::device_to_device::<u64>,
        cuMemcpyDtoDAsync => copy::device_to_device_async::<u32>,
        cuMemcpyDtoDAsync_v2 | cuMemcpyDtoDAsync_v2_ptsz => copy::device_to_device_async::<u64>,
        cuMemcpyHtoA => copy::host_to_array::<u32>,
        cuMemcpyHtoA_v2 | cuMemcpyHtoA_v2_ptds => copy::host_to_array::<u64>,
        cuMemcpyHtoAAsync => copy::host_to_array_async::<u32>,
        cuMemcpyHtoAAsync_v2 | cuMemcpyHtoAAsync_v2_ptsz => copy::host_to_array_async::<u64>,
        cuMemcpyAtoH => copy::array_to_host::<u32>,
        cuMemcpyAtoH_v2 | cuMemcpyAtoH_v2_ptds => copy::array_to_host::<u64>,
        cuMemcpyAtoHAsync => copy::array_to_host_async::<u32>,
        cuMemcpyAtoHAsync_v2 | cuMemcpyAtoHAsync_v2_ptsz => copy::array_to_host_async::<u64>,
        cuMemcpyDtoA => copy::device_to_array::<u32>,
        cuMemcpyDtoA_v2 | cuMemcpyDtoA_v2_ptds => copy::device_to_array::<u64>,
        cuMemcpyAtoD => copy::array_to_device::<u32>,
        cuMemcpyAtoD_v2 | cuMemcpyAtoD_v2_ptds => copy::array_to_device::<u64>,
        cuMemcpyAtoA => copy::array_to_array::<u32>,
        cuMemcpyAtoA_v2 | cuMemcpyAtoA_v2_ptds => copy::array_to_array::<u64>,
        cuMemcpy2D | cuMemcpy2DUnaligned => copy::rows::<u32>,
        cuMemcpy2D_v2 | cuMemcpy2D_v2_ptds | cuMemcpy2DUnaligned_v2 | cuMemcpy2DUnaligned_v2_ptds => copy::rows::<u64>,
        cuMemcpy2DAsync => copy::rows_async::<u32>,
        cuMemcpy2DAsync_v2 | cuMemcpy2DAsync_v2_ptsz => copy::rows_async::<u64>,
        cuMemcpy3D => copy::volume::<u32>,
        cuMemcpy3D_v2 | cuMemcpy3D_v2_ptds => copy::volume::<u64>,
        cuMemcpy3DAsync => copy::volume_async::<u32>,
        cuMemcpy3DAsync_v2 | cuMemcpy3DAsync_v2_ptsz => copy::volume_async::<u64>,
        cuMemcpyPeer | cuMemcpyPeer_ptds => copy::peer,
        cuMemcpyPeerAsync | cuMemcpyPeerAsync_ptsz => copy::peer_async,
        cuMemcpy3DPeer | cuMemcpy3DPeer_ptds => copy::peer_volume,
        cuMemcpy3DPeerAsync | cuMemcpy3DPeerAsync_ptsz => copy::peer_volume_async,
    }
    "Textures and surfaces" {
        cuTexRefCreate => texture::create,
        cuTexRefDestroy => texture::destroy,
        cuTexRefSetArray | cuTexRefSetMipmappedArray => texture::set_array,
        cuTexRefGetArray | cuTexRefGetMipmappedArray | cuSurfRefGetArray => texture::get_array,
        cuSurfRefSetArray => texture::set_surface_array,
        cuTexRefSetAddress => texture::set_address::<u32>,
        cuTexRefSetAddress_v2 => texture::set_address::<u64>,
        cuTexRefSetAddress2D => texture::set_address_2d::<u32>,
        cuTexRefSetAddress2D_v2 | cuTexRefSetAddress2D_v3 => texture::set_address_2d::<u64>,
        cuTexRefGetAddress => texture::get_address::<u32>,
        cuTexRefGetAddress_v2 => texture::get_address::<u64>,
        cuTexRefSetFormat => texture::set_format,
        cuTexRefGetFormat => texture::get_format,
        cuTexRefSetAddressMode => texture::set_address_mode,
        cuTexRefGetAddressMode => texture::get_address_mode,
        cuTexRefSetFilterMode => texture::set_filter,
        cuTexRefGetFilterMode => texture::get_filter,
        cuTexRefSetFlags => texture::set_flags,
        cuTexRefGetFlags => texture::get_flags,
        cuTexRefSetMipmapFilterMode => texture::set_mipmap_filter,
        cuTexRefGetMipmapFilterMode => texture::get_mipmap_filter,
        cuTexRefSetMipmapLevelBias => texture::set_mipmap_bias,
        cuTexRefGetMipmapLevelBias => texture::get_mipmap_bias,
        cuTexRefSetMipmapLevelClamp => texture::set_mipmap_range,
        cuTexRefGetMipmapLevelClamp => texture::get_mipmap_range,
        cuTexRefSetMaxAnisotropy => texture::set_anisotropy,
        cuTexRefGetMaxAnisotropy => texture::get_anisotropy,
    }
    "Texture and surface objects, on the gtx680" {
        cuTexObjectCreate => object::create_texture::<Driver>,
        cuTexObjectDestroy => object::destroy_texture::<Driver>,
        cuTexObjectGetResourceDesc => object::texture_resource::<Driver>,
        cuTexObjectGetTextureDesc => object::texture_sampling::<Driver>,
        cuSurfObjectCreate => object::create_surface::<Driver>,
        cuSurfObjectDestroy => object::destroy_surface::<Driver>,
        cuSurfObjectGetResourceDesc => object::surface_resource::<Driver>,
    }
    "Launches" {
        cuLaunchKernel | cuLaunchKernel_ptsz => launch::launch_kernel,
        cuLaunch => launch::launch,
        cuLaunchGrid => launch::launch_grid,
        cuLaunchGridAsync => launch::launch_grid_async,
        cuFuncSetBlockShape => launch::set_block_shape,
        cuFuncSetSharedSize => launch::set_shared_size,
        cuParamSetSize => launch::set_param_size,
        cuParamSeti => launch::set_int,
        cuParamSetf => launch::set_float,
        cuParamSetv => launch::set_bytes,
        cuParamSetTexRef => launch::set_texture,
        cuFuncGetAttribute => launch::attribute,
        cuFuncSetAttribute => launch::set_attribute,
        cuFuncSetCacheConfig => launch::set_cache_config,
        cuFuncSetSharedMemConfig => launch::set_bank_config,
        cuOccupancyMaxActiveBlocksPerMultiprocessor => launch::occupancy,
        cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags => launch::occupancy,
        cuOccupancyMaxPotentialBlockSize | cuOccupancyMaxPotentialBlockSizeWithFlags => launch::potential_block_size,
    }
    "Streams and events" {
        cuStreamCreate | cuStreamCreateWithPriority => stream::create_with_flags::<Driver>,
        cuStreamDestroy | cuStreamDestroy_v2 => stream::destroy::<Driver>,
        cuStreamSynchronize | cuStreamSynchronize_ptsz => stream::synchronize::<Driver>,
        cuStreamQuery | cuStreamQuery_ptsz => stream::synchronize::<Driver>,
        cuStreamGetFlags | cuStreamGetFlags_ptsz => stream::get_flags::<Driver>,
        cuStreamGetPriority | cuStreamGetPriority_ptsz => stream::get_priority::<Driver>,
        cuCtxGetStreamPriorityRange => stream::priority_range::<Driver>,
        cuStreamWaitEvent | cuStreamWaitEvent_ptsz => stream::wait_event::<Driver>,
        cuStreamAddCallback | cuStreamAddCallback_ptsz => stream::add_callback::<Driver>,
        cuLaunchHostFunc | cuLaunchHostFunc_ptsz => stream::launch_host_function::<Driver>,
        cuStreamGetCtx | cuStreamGetCtx_ptsz => stream::get_context,
        cuStreamIsCapturing | cuStreamIsCapturing_ptsz => stream::is_capturing::<Driver>,
        cuEventCreate => event::create_with_flags::<Driver>,
        cuEventDestroy | cuEventDestroy_v2 => event::destroy::<Driver>,
        cuEventRecord | cuEventRecord_ptsz => event::record::<Driver>,
        cuEventSynchronize | cuEventQuery => event::synchronize::<Driver>,
        cuEventElapsedTime => event::elapsed_time::<Driver>,
    }
}

lacking! { Driver:
    GRAPHICS {
        cuGLInit cuGLGetDevices cuGLGetDevices_v2 cuGLRegisterBufferObject cuGLUnregisterBufferObject
        cuGLMapBufferObject cuGLMapBufferObject_v2 cuGLMapBufferObjectAsync cuGLMapBufferObjectAsync_v2
        cuGLUnmapBufferObject cuGLUnmapBufferObjectAsync cuGLSetBufferObjectMapFlags cuGraphicsGLRegisterBuffer
        cuGraphicsGLRegisterImage cuGraphicsUnregisterResource cuGraphicsSubResourceGetMappedArray
        cuGraphicsResourceGetMappedMipmappedArray cuGraphicsResourceGetMappedPointer
        cuGraphicsResourceGetMappedPointer_v2 cuGraphicsResourceSetMapFlags cuGraphicsResourceSetMapFlags_v2
        cuGraphicsMapResources cuGraphicsMapResources_ptsz cuGraphicsUnmapResources cuGraphicsUnmapResources_ptsz
        cuVDPAUGetDevice cuVDPAUCtxCreate cuVDPAUCtxCreate_v2 cuGraphicsVDPAURegisterVideoSurface
        cuGraphicsVDPAURegisterOutputSurface
    }
    NEWER {
        cuLaunchCooperativeKernel cuLaunchCooperativeKernel_ptsz cuLaunchCooperativeKernelMultiDevice
        cuMemRangeGetAttribute cuMemRangeGetAttributes cuStreamWaitValue64 cuStreamWriteValue64
    }
    GRAPHS {
        cuStreamBeginCapture cuStreamBeginCapture_v2 cuStreamEndCapture cuGraphCreate cuGraphDestroy cuGraphInstantiate
        cuGraphLaunch cuGraphExecDestroy
    }
    PROCESSES { cuIpcGetEventHandle cuIpcOpenEventHandle cuIpcGetMemHandle cuIpcOpenMemHandle cuIpcCloseMemHandle }
    UNIMPLEMENTED {
        cuPointerSetAttribute cuTexRefSetBorderColor cuTexRefGetBorderColor cuTexObjectGetResourceViewDesc
        cuStreamWaitValue32 cuStreamWaitValue32_ptsz cuStreamWriteValue32 cuStreamWriteValue32_ptsz cuStreamBatchMemOp
        cuStreamBatchMemOp_ptsz
    }
    PRIVATE { cuGetExportTable }
}
