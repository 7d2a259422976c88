//! What the device says of itself. The limits are the card's.

use super::call;
use super::platform::{GPU, PROFILE, VERSION, extensions};
use crate::abi::{Handle, Out};
use crate::error::Status;
use crate::info::Info;
use crate::model::platform::{self, card, check_device};
use crate::model::queue::{OUT_OF_ORDER, PROFILING};

/// `cl_device_fp_config`: denormals, infinities and NaNs, three ways of rounding, and a fused multiply-add.
const FLOATING_POINT: u64 = 0x3f;
const CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
const NVIDIA_PCI_VENDOR: u32 = 0x10de;
const READ_WRITE_CACHE: u32 = 2;
const DEDICATED_LOCAL_MEMORY: u32 = 1;
const EXECUTES_KERNELS: u64 = 1;

constants! {
    enum Query: "a device query" {
        Type = 0x1000, VendorId, ComputeUnits, WorkItemDimensions, WorkGroupSize, WorkItemSizes,
        PreferredChar, PreferredShort, PreferredInt, PreferredLong, PreferredFloat, PreferredDouble,
        Clock, AddressBits, ReadImageArgs, WriteImageArgs, AllocationSize,
        Image2dWidth, Image2dHeight, Image3dWidth, Image3dHeight, Image3dDepth, ImageSupport,
        ParameterSize, Samplers, BaseAddressAlign, DataTypeAlign, SingleConfig,
        CacheType, CacheLineSize, CacheSize, GlobalMemorySize, ConstantBufferSize, ConstantArgs,
        LocalMemoryType, LocalMemorySize, ErrorCorrection, TimerResolution, LittleEndian, Available, CompilerAvailable,
        ExecutionCapabilities, QueueProperties, Name, Vendor, DriverVersion, Profile, Version, Extensions, Platform,
        DoubleConfig, HalfConfig, PreferredHalf, HostUnifiedMemory,
        NativeChar, NativeShort, NativeInt, NativeLong, NativeFloat, NativeDouble, NativeHalf,
        LanguageVersion, LinkerAvailable, BuiltInKernels, ImageBufferSize, ImageArraySize,
        Parent, SubDevices, PartitionProperties, AffinityDomain, PartitionType, References,
        InteropUserSync, PrintfBufferSize,
        // NVIDIA's attributes.
        CapabilityMajor = 0x4000, CapabilityMinor, Registers, WarpSize, Overlap, Watchdog, Integrated,
        CopyEngines, PciBus, PciSlot, PciDomain,
    }
}

fn answer(query: Query) -> Info {
    use Query::*;
    let card = card();
    match query {
        Type => GPU.into(),
        Name => card.title.into(),
        Vendor => "NVIDIA Corporation".into(),
        VendorId => NVIDIA_PCI_VENDOR.into(),
        DriverVersion => env!("CARGO_PKG_VERSION").into(),
        Profile => PROFILE.into(),
        Version => VERSION.into(),
        LanguageVersion => "OpenCL C 1.2 ".into(),
        Extensions => extensions().into(),
        BuiltInKernels => "".into(),
        Platform => platform::platform().into(),
        ComputeUnits => card.multiprocessors.into(),
        Clock => (card.clock_khz / 1000).into(),
        CapabilityMajor => (card.sm / 10).into(),
        CapabilityMinor => (card.sm % 10).into(),
        Registers => card.registers.into(),
        WarpSize | AddressBits => 32u32.into(),
        WorkItemDimensions => 3u32.into(),
        WorkGroupSize => Info::size(card.threads_per_block),
        WorkItemSizes => Info::list(card.block.map(Info::size)),
        ParameterSize => Info::size(card.parameter_bytes),
        GlobalMemorySize => card.memory.into(),
        AllocationSize => platform::largest_allocation().into(),
        BaseAddressAlign => (card.texture_alignment * 8).into(),
        DataTypeAlign | CacheLineSize | ReadImageArgs => 128u32.into(),
        CacheType => READ_WRITE_CACHE.into(),
        CacheSize => u64::from(card.l2_cache).into(),
        ConstantBufferSize => u64::from(card.constant_memory).into(),
        ConstantArgs => 9u32.into(),
        LocalMemoryType => DEDICATED_LOCAL_MEMORY.into(),
        LocalMemorySize => u64::from(card.shared_memory).into(),
        Image2dWidth | Image2dHeight => Info::size(platform::IMAGE_SIDE),
        Image3dWidth | Image3dHeight | Image3dDepth => Info::size(platform::IMAGE_3D_SIDE),
        ImageBufferSize => Info::size(platform::IMAGE_BUFFER_TEXELS),
        ImageArraySize => Info::size(platform::IMAGE_LAYERS),
        WriteImageArgs => 8u32.into(),
        Samplers => 16u32.into(),
        SingleConfig => (FLOATING_POINT | CORRECTLY_ROUNDED_DIVIDE_SQRT).into(),
        DoubleConfig => FLOATING_POINT.into(),
        PreferredChar | PreferredShort | PreferredInt | PreferredLong | PreferredFloat | PreferredDouble => 1u32.into(),
        NativeChar | NativeShort | NativeInt | NativeLong | NativeFloat | NativeDouble => 1u32.into(),
        PreferredHalf | NativeHalf | SubDevices | PciSlot | PciDomain => 0u32.into(),
        References | CopyEngines | PciBus => 1u32.into(),
        ImageSupport | LittleEndian | Available | CompilerAvailable | LinkerAvailable | InteropUserSync | Overlap => {
            true.into()
        }
        ErrorCorrection | HostUnifiedMemory | Integrated | Watchdog => false.into(),
        ExecutionCapabilities => EXECUTES_KERNELS.into(),
        QueueProperties => (OUT_OF_ORDER | PROFILING).into(),
        TimerResolution => 1000usize.into(),
        PrintfBufferSize => (1usize << 20).into(),
        Parent | PartitionProperties | PartitionType => 0usize.into(),
        AffinityDomain | HalfConfig => 0u64.into(),
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetDeviceInfo(
    device: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetDeviceInfo", || {
        check_device(device)?;
        answer(Query::parse(query)?).give(room, value, size)
    })
}

/// Only sub-devices are counted.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clRetainDevice(device: Handle) -> Status {
    call("clRetainDevice", || check_device(device))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clReleaseDevice(device: Handle) -> Status {
    call("clReleaseDevice", || check_device(device))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateSubDevices(device: Handle) -> Status {
    call("clCreateSubDevices", || {
        check_device(device).and(Err(error!(INVALID_VALUE, "the device can't be partitioned")))
    })
}
