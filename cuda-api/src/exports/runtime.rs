//! `libcudart`. The `_ptds` and `_ptsz` names are for programs built with `--default-stream per-thread`.

use super::{EMULATION, GRAPHICS, GRAPHS, NEWER, PRIVATE, PROCESSES, UNIMPLEMENTED};
use crate::calls::{Runtime, array, context, copy, device, errors, event, launch, memory, pinned, properties};
use crate::calls::{managed, object, pointer, register, stream, texture};

implemented! {
    "Registration" {
        __cudaRegisterFatBinary => register::fat_binary,
        __cudaUnregisterFatBinary => register::unregister_fat_binary,
        __cudaRegisterFunction => register::function,
        __cudaRegisterVar => register::variable,
        __cudaRegisterTexture => register::texture,
        __cudaRegisterSurface => register::surface,
        __cudaRegisterShared | __cudaRegisterSharedVar => register::nothing_to_record,
        __cudaRegisterDeviceFunction | __cudaRegisterPrelinkedFatBinary => register::nothing_to_record,
        __cudaRegisterFatBinaryEnd => register::nothing_to_record,
        __cudaRegisterManagedVar => register::managed_variable,
        __warpliftManagedVariables => register::managed_range,
        __warpliftAllowNames => register::allow_names,
        __cudaInitModule | __cudaInitManagedRuntime => register::init_module,
    }
    "Errors and versions" {
        cudaGetLastError => errors::get_last,
        cudaPeekAtLastError => errors::peek_at_last,
        cudaGetErrorName => errors::runtime_name,
        cudaGetErrorString => errors::runtime_text,
        cudaDriverGetVersion => device::driver_version::<Runtime>,
        cudaRuntimeGetVersion => device::runtime_version,
    }
    "Devices" {
        cudaGetDeviceCount => device::count::<Runtime>,
        cudaGetDeviceProperties => properties::runtime,
        cudaDeviceGetAttribute => device::get_attribute::<Runtime>,
        cudaDeviceGetPCIBusId => device::pci_bus_id::<Runtime>,
        cudaDeviceGetByPCIBusId => device::by_pci_bus_id::<Runtime>,
        cudaChooseDevice => properties::choose,
        cudaSetDevice | cudaGLSetGLDevice => context::set_device,
        cudaGetDevice => context::get_device,
        cudaSetValidDevices => context::set_valid_devices,
        cudaSetDeviceFlags => context::set_device_flags,
        cudaGetDeviceFlags => context::get_flags::<Runtime>,
        cudaDeviceReset | cudaThreadExit => context::reset,
        cudaDeviceSynchronize | cudaThreadSynchronize => context::synchronize::<Runtime>,
        cudaDeviceSetLimit | cudaThreadSetLimit => context::set_limit::<Runtime>,
        cudaDeviceGetLimit | cudaThreadGetLimit => context::get_limit::<Runtime>,
        cudaDeviceSetCacheConfig | cudaThreadSetCacheConfig => context::set_cache_config::<Runtime>,
        cudaDeviceGetCacheConfig | cudaThreadGetCacheConfig => context::get_cache_config::<Runtime>,
        cudaDeviceSetSharedMemConfig => context::set_bank_config::<Runtime>,
        cudaDeviceGetSharedMemConfig => context::get_bank_config::<Runtime>,
        cudaDeviceCanAccessPeer => device::can_access_peer::<Runtime>,
        cudaDeviceGetP2PAttribute => device::peer_attribute::<Runtime>,
        cudaDeviceEnablePeerAccess => context::enable_peer_device,
        cudaDeviceDisablePeerAccess => context::disable_peer_device,
        cudaProfilerInitialize | cudaProfilerStart | cudaProfilerStop => device::profiler::<Runtime>,
    }
    "Memory" {
        cudaMalloc => memory::malloc,
        cudaMallocPitch => memory::malloc_pitch,
        cudaMalloc3D => memory::malloc_3d,
        cudaFree => memory::free::<Runtime, u64>,
        cudaMemGetInfo => memory::get_info::<Runtime, u64>,
        cudaPointerGetAttributes => pointer::attributes,
        cudaGetSymbolAddress => copy::symbol_address,
        cudaGetSymbolSize => copy::symbol_size,
        cudaMemset | cudaMemset_ptds => memory::memset,
        cudaMemsetAsync | cudaMemsetAsync_ptsz => memory::memset_async,
        cudaMemset2D | cudaMemset2D_ptds => memory::memset_2d,
        cudaMemset2DAsync | cudaMemset2DAsync_ptsz => memory::memset_2d_async,
        cudaMemset3D | cudaMemset3D_ptds => memory::memset_3d,
        cudaMemset3DAsync | cudaMemset3DAsync_ptsz => memory::memset_3d_async,
    }
    "Host memory" {
        cudaMallocHost => pinned::alloc::<Runtime, u64>,
        cudaHostAlloc => pinned::alloc_with_flags::<Runtime>,
        cudaFreeHost => pinned::free::<Runtime>,
        cudaHostRegister => pinned::register::<Runtime>,
        cudaHostUnregister => pinned::unregister::<Runtime>,
        cudaHostGetDevicePointer => pinned::device_pointer::<Runtime, u64>,
        cudaHostGetFlags => pinned::flags::<Runtime>,
    }
    "Managed memory, on the gtx680" {
        cudaMallocManaged => managed::malloc,
        cudaMemAdvise | cudaMemPrefetchAsync | cudaMemPrefetchAsync_ptsz => managed::prefetch::<Runtime>,
        cudaStreamAttachMemAsync | cudaStreamAttachMemAsync_ptsz => managed::attach::<Runtime>,
    }
    "Arrays" {
        cudaCreateChannelDesc => array::channel_desc,
        cudaMallocArray => array::malloc,
        cudaMalloc3DArray => array::malloc_3d,
        cudaMallocMipmappedArray => array::malloc_mipmapped,
        cudaGetMipmappedArrayLevel => array::level::<Runtime>,
        cudaFreeArray | cudaFreeMipmappedArray => array::free,
        cudaGetChannelDesc => array::get_channel_desc,
        cudaArrayGetInfo => array::get_info,
    }
    "Copies" {
        cudaMemcpy | cudaMemcpy_ptds => copy::linear,
        cudaMemcpyAsync | cudaMemcpyAsync_ptsz => copy::linear_async,
        cudaMemcpyToSymbol | cudaMemcpyToSymbol_ptds => copy::to_symbol,
        cudaMemcpyToSymbolAsync | cudaMemcpyToSymbolAsync_ptsz => copy::to_symbol_async,
        cudaMemcpyFromSymbol | cudaMemcpyFromSymbol_ptds => copy::from_symbol,
        cudaMemcpyFromSymbolAsync | cudaMemcpyFromSymbolAsync_ptsz => copy::from_symbol_async,
        cudaMemcpyToArray | cudaMemcpyToArray_ptds => copy::to_array,
        cudaMemcpyToArrayAsync | cudaMemcpyToArrayAsync_ptsz => copy::to_array_async,
        cudaMemcpyFromArray | cudaMemcpyFromArray_ptds => copy::from_array,
        cudaMemcpyFromArrayAsync | cudaMemcpyFromArrayAsync_ptsz => copy::from_array_async,
        cudaMemcpyArrayToArray | cudaMemcpyArrayToArray_ptds => copy::between_arrays,
        cudaMemcpy2D | cudaMemcpy2D_ptds => copy::rows,
        cudaMemcpy2DAsync | cudaMemcpy2DAsync_ptsz => copy::rows_async,
        cudaMemcpy2DToArray | cudaMemcpy2DToArray_ptds => copy::rows_to_array,
        cudaMemcpy2DToArrayAsync | cudaMemcpy2DToArrayAsync_ptsz => copy::rows_to_array_async,
        cudaMemcpy2DFromArray | cudaMemcpy2DFromArray_ptds => copy::rows_from_array,
        cudaMemcpy2DFromArrayAsync | cudaMemcpy2DFromArrayAsync_ptsz => copy::rows_from_array_async,
        cudaMemcpy2DArrayToArray | cudaMemcpy2DArrayToArray_ptds => copy::rows_between_arrays,
        cudaMemcpy3D | cudaMemcpy3D_ptds => copy::volume,
        cudaMemcpy3DAsync | cudaMemcpy3DAsync_ptsz => copy::volume_async,
        cudaMemcpy3DPeer | cudaMemcpy3DPeer_ptds => copy::peer_volume,
        cudaMemcpy3DPeerAsync | cudaMemcpy3DPeerAsync_ptsz => copy::peer_volume_async,
        cudaMemcpyPeer => copy::peer,
        cudaMemcpyPeerAsync => copy::peer_async,
    }
    "Textures and surfaces" {
        cudaBindTexture => texture::bind_linear,
        cudaBindTexture2D => texture::bind_pitched,
        cudaBindTextureToArray | cudaBindTextureToMipmappedArray => texture::bind_array,
        cudaUnbindTexture => texture::unbind,
        cudaGetTextureAlignmentOffset => texture::alignment_offset,
        cudaGetTextureReference => texture::texture_reference,
        cudaBindSurfaceToArray => texture::bind_surface,
        cudaGetSurfaceReference => texture::surface_reference,
    }
    "Texture and surface objects, on the gtx680" {
        cudaCreateTextureObject => object::create_texture::<Runtime>,
        cudaDestroyTextureObject => object::destroy_texture::<Runtime>,
        cudaGetTextureObjectResourceDesc => object::texture_resource::<Runtime>,
        cudaGetTextureObjectTextureDesc => object::texture_sampling::<Runtime>,
        cudaCreateSurfaceObject => object::create_surface::<Runtime>,
        cudaDestroySurfaceObject => object::destroy_surface::<Runtime>,
        cudaGetSurfaceObjectResourceDesc => object::surface_resource::<Runtime>,
    }
    "Launches" {
        cudaConfigureCall | __cudaPushCallConfiguration => launch::configure_call,
        __cudaPopCallConfiguration => launch::pop_configuration,
        cudaSetupArgument => launch::setup_argument,
        cudaLaunch | cudaLaunch_ptsz => launch::launch,
        cudaLaunchKernel | cudaLaunchKernel_ptsz => launch::launch_kernel,
        cudaFuncGetAttributes => launch::attributes,
        cudaFuncSetAttribute => launch::set_attribute,
        cudaFuncSetCacheConfig => launch::set_cache_config,
        cudaFuncSetSharedMemConfig => launch::set_bank_config,
        cudaOccupancyMaxActiveBlocksPerMultiprocessor => launch::occupancy,
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags => launch::occupancy,
        cudaSetDoubleForDevice => device::double_for_device,
        cudaSetDoubleForHost => device::double_for_host,
    }
    "Streams and events" {
        cudaStreamCreate => stream::create,
        cudaStreamCreateWithFlags | cudaStreamCreateWithPriority => stream::create_with_flags::<Runtime>,
        cudaStreamDestroy => stream::destroy::<Runtime>,
        cudaStreamSynchronize | cudaStreamSynchronize_ptsz => stream::synchronize::<Runtime>,
        cudaStreamQuery | cudaStreamQuery_ptsz => stream::synchronize::<Runtime>,
        cudaStreamGetFlags | cudaStreamGetFlags_ptsz => stream::get_flags::<Runtime>,
        cudaStreamGetPriority | cudaStreamGetPriority_ptsz => stream::get_priority::<Runtime>,
        cudaDeviceGetStreamPriorityRange => stream::priority_range::<Runtime>,
        cudaStreamWaitEvent | cudaStreamWaitEvent_ptsz => stream::wait_event::<Runtime>,
        cudaStreamAddCallback | cudaStreamAddCallback_ptsz => stream::add_callback::<Runtime>,
        cudaLaunchHostFunc | cudaLaunchHostFunc_ptsz => stream::launch_host_function::<Runtime>,
        cudaStreamIsCapturing | cudaStreamIsCapturing_ptsz => stream::is_capturing::<Runtime>,
        cudaEventCreate => event::create,
        cudaEventCreateWithFlags => event::create_with_flags::<Runtime>,
        cudaEventDestroy => event::destroy::<Runtime>,
        cudaEventRecord | cudaEventRecord_ptsz => event::record::<Runtime>,
        cudaEventSynchronize | cudaEventQuery => event::synchronize::<Runtime>,
        cudaEventElapsedTime => event::elapsed_time::<Runtime>,
    }
}

lacking! { Runtime:
    GRAPHICS {
        cudaGLGetDevices cudaGLMapBufferObject cudaGLMapBufferObjectAsync cudaGLRegisterBufferObject
        cudaGLSetBufferObjectMapFlags cudaGLUnmapBufferObject cudaGLUnmapBufferObjectAsync cudaGLUnregisterBufferObject
        cudaGraphicsGLRegisterBuffer cudaGraphicsGLRegisterImage cudaGraphicsMapResources cudaGraphicsUnmapResources
        cudaGraphicsResourceGetMappedMipmappedArray cudaGraphicsResourceGetMappedPointer
        cudaGraphicsResourceSetMapFlags cudaGraphicsSubResourceGetMappedArray cudaGraphicsUnregisterResource
        cudaGraphicsEGLRegisterImage cudaGraphicsResourceGetMappedEglFrame cudaEGLStreamConsumerAcquireFrame
        cudaEGLStreamConsumerConnect cudaEGLStreamConsumerConnectWithFlags cudaEGLStreamConsumerDisconnect
        cudaEGLStreamConsumerReleaseFrame cudaEGLStreamProducerConnect cudaEGLStreamProducerDisconnect
        cudaEGLStreamProducerPresentFrame cudaEGLStreamProducerReturnFrame cudaGraphicsVDPAURegisterOutputSurface
        cudaGraphicsVDPAURegisterVideoSurface cudaVDPAUGetDevice cudaVDPAUSetVDPAUDevice
    }
    NEWER {
        cudaLaunchCooperativeKernel cudaLaunchCooperativeKernel_ptsz cudaLaunchCooperativeKernelMultiDevice
        cudaMemRangeGetAttribute cudaMemRangeGetAttributes
    }
    GRAPHS {
        cudaStreamBeginCapture cudaStreamBeginCapture_ptsz cudaStreamEndCapture cudaStreamEndCapture_ptsz
        cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_ptsz cudaThreadExchangeStreamCaptureMode cudaGraphCreate
        cudaGraphClone cudaGraphDestroy cudaGraphInstantiate cudaGraphLaunch cudaGraphLaunch_ptsz cudaGraphExecDestroy
        cudaGraphExecUpdate cudaGraphExecKernelNodeSetParams cudaGraphGetNodes cudaGraphAddDependencies
        cudaGraphAddKernelNode cudaGraphAddMemcpyNode cudaGraphAddMemsetNode cudaGraphAddHostNode cudaGraphAddEmptyNode
        cudaGraphAddChildGraphNode
    }
    UNIMPLEMENTED { cudaGetTextureObjectResourceViewDesc }
    PROCESSES {
        cudaIpcGetEventHandle cudaIpcOpenEventHandle cudaIpcGetMemHandle cudaIpcOpenMemHandle cudaIpcCloseMemHandle
    }
    EMULATION { __cudaSynchronizeThreads __cudaTextureFetch __cudaMutexOperation }
    PRIVATE { cudaGetExportTable }
}
