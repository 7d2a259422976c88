//! Finding the platform and the device.

use std::sync::atomic::{AtomicBool, Ordering};

use super::call;
use crate::abi::{Handle, In, Out};
use crate::error::{Result, Status};
use crate::info::Info;
use crate::model::context;
use crate::model::platform::{card, check_platform, device, platform};

pub(super) const PROFILE: &str = "FULL_PROFILE";
pub(super) const VERSION: &str = concat!("OpenCL 1.2 Warplift ", env!("CARGO_PKG_VERSION"));
/// `CL_DEVICE_TYPE_GPU`.
pub(super) const GPU: u64 = 1 << 2;

/// Whether the program has asked in vain for another type of device.
static SOUGHT_ANOTHER: AtomicBool = AtomicBool::new(false);

constants! {
    enum Query: "a platform query" { Profile = 0x900, Version, Name, Vendor, Extensions, IcdSuffix = 0x920 }
}

/// Those of the platform and of the device, which are the same.
pub(super) fn extensions() -> String {
    let mut names = vec!["cl_khr_icd", "cl_nv_compiler_options", "cl_nv_device_attribute_query"];
    names.extend(warplift_toolchain::opencl::EXTENSIONS);
    names.sort_unstable();
    names.dedup();
    names.join(" ")
}

/// Answers a request for a list that has one handle in it.
fn list_one(room: u32, list: Out<Handle>, count: Out<u32>, find: impl FnOnce() -> Result<Handle>) -> Result<()> {
    require!(room > 0 || list.is_null(), INVALID_VALUE, "`num_entries` is 0");
    require!(!list.is_null() || !count.is_null(), INVALID_VALUE, "neither the list nor its length is asked for");
    count.set(0);
    list.set(find()?);
    count.set(1);
    Ok(())
}

/// Our device, if it is of one of these types.
pub(super) fn device_of_type(types: u64) -> Result<Handle> {
    const DEFAULT: u64 = 1;
    const KNOWN: u64 = 0x1f;
    let is_valid = types as u32 == u32::MAX || (types != 0 && types & !KNOWN == 0);
    require!(is_valid, INVALID_DEVICE_TYPE, "{types:#x} is not a type of device");
    let has_device = card().sm >= 20;
    if !has_device {
        say_once!("the {} has no OpenCL device: that takes a Fermi card or later, such as the gtx480", card().name);
    }
    SOUGHT_ANOTHER.fetch_or(types & (GPU | DEFAULT) == 0, Ordering::Relaxed);
    require!(types & (GPU | DEFAULT) != 0 && has_device, DEVICE_NOT_FOUND, "there is no such device");
    Ok(device())
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetPlatformIDs(room: u32, platforms: Out<Handle>, count: Out<u32>) -> Status {
    call("clGetPlatformIDs", || list_one(room, platforms, count, || Ok(platform())))
}

/// What a loader calls in place of `clGetPlatformIDs`.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clIcdGetPlatformIDsKHR(room: u32, platforms: Out<Handle>, count: Out<u32>) -> Status {
    clGetPlatformIDs(room, platforms, count)
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetPlatformInfo(
    platform: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetPlatformInfo", || {
        check_platform(platform)?;
        let info: Info = match Query::parse(query)? {
            Query::Profile => PROFILE.into(),
            Query::Version => VERSION.into(),
            Query::Name | Query::Vendor => "Warplift".into(),
            Query::Extensions => extensions().into(),
            Query::IcdSuffix => "WARPLIFT".into(),
        };
        info.give(room, value, size)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetDeviceIDs(
    platform: Handle,
    types: u64,
    room: u32,
    devices: Out<Handle>,
    count: Out<u32>,
) -> Status {
    call("clGetDeviceIDs", || {
        check_platform(platform)?;
        list_one(room, devices, count, || device_of_type(types))
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetExtensionFunctionAddress(name: In<u8>) -> *const () {
    match name.string("funcname").as_deref() {
        Ok(b"clIcdGetPlatformIDsKHR") => clIcdGetPlatformIDsKHR as *const (),
        // Some loaders ask for it in this way.
        Ok(b"clGetPlatformInfo") => clGetPlatformInfo as *const (),
        _ => std::ptr::null(),
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetExtensionFunctionAddressForPlatform(handle: Handle, name: In<u8>) -> *const () {
    if handle == platform() { clGetExtensionFunctionAddress(name) } else { std::ptr::null() }
}

/// The compiler is another process, so there is nothing to unload.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clUnloadCompiler() -> Status {
    call("clUnloadCompiler", || Ok(()))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clUnloadPlatformCompiler(handle: Handle) -> Status {
    call("clUnloadPlatformCompiler", || {
        require!(handle != Handle::NULL, INVALID_PLATFORM, "the platform is NULL");
        check_platform(handle)
    })
}

/// This runs after the program's own destructors, which may still release objects.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".fini_array"))]
static DESTRUCTOR: extern "C" fn() = at_exit;

extern "C" fn at_exit() {
    context::finish_all();
    if SOUGHT_ANOTHER.load(Ordering::Relaxed) && !context::any_created() {
        say_once!("the program looked for a device that isn't a GPU, and Warplift's only device is one");
    }
}
