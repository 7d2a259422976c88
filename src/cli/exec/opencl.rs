//! The files through which programs find the OpenCL driver: an `.icd` file for loaders, and a stand-in for a loader.

use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSymbol};
use warplift_driver::write_atomic;

use super::filter_library::{Export, FilterLibrary};

/// A name of the library itself.
pub(super) const DRIVER: &str = "libwarplift-opencl.so";
/// Links to the stand-in.
const LOADER_NAMES: [&str; 2] = ["libOpenCL.so.1", "libOpenCL.so"];
const STAND_IN: &str = "libwarplift-opencl-loader.so";
const ICD: &str = "warplift.icd";

/// The symbol versions of the usual loaders, and the functions of each. The first has all that aren't named.
const VERSIONS: [(&str, &str); 7] = [
    ("OPENCL_1.0", ""),
    (
        "OPENCL_1.1",
        "clCreateEventFromGLsyncKHR clCreateSubBuffer clCreateSubDevicesEXT clCreateUserEvent clEnqueueCopyBufferRect
         clEnqueueReadBufferRect clEnqueueWriteBufferRect clReleaseDeviceEXT clRetainDeviceEXT clSetEventCallback
         clSetMemObjectDestructorCallback clSetUserEventStatus",
    ),
    (
        "OPENCL_1.2",
        "clCompileProgram clCreateFromGLTexture clCreateImage clCreateProgramWithBuiltInKernels clCreateSubDevices
         clEnqueueBarrierWithWaitList clEnqueueFillBuffer clEnqueueFillImage clEnqueueMarkerWithWaitList
         clEnqueueMigrateMemObjects clGetExtensionFunctionAddressForPlatform clGetKernelArgInfo clLinkProgram
         clReleaseDevice clRetainDevice clUnloadPlatformCompiler",
    ),
    (
        "OPENCL_2.0",
        "clCreateCommandQueueWithProperties clCreatePipe clCreateSamplerWithProperties clEnqueueSVMFree clEnqueueSVMMap
         clEnqueueSVMMemFill clEnqueueSVMMemcpy clEnqueueSVMUnmap clGetKernelSubGroupInfoKHR clGetPipeInfo clSVMAlloc
         clSVMFree clSetKernelArgSVMPointer clSetKernelExecInfo",
    ),
    (
        "OPENCL_2.1",
        "clCloneKernel clCreateProgramWithIL clEnqueueSVMMigrateMem clGetDeviceAndHostTimer clGetHostTimer
         clGetKernelSubGroupInfo clSetDefaultDeviceCommandQueue",
    ),
    ("OPENCL_2.2", "clSetProgramReleaseCallback clSetProgramSpecializationConstant"),
    ("OPENCL_3.0", "clCreateBufferWithProperties clCreateImageWithProperties clSetContextDestructorCallback"),
];

fn missing_links(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_ours = |path: &Path| fs::read_link(path).is_ok_and(|target| target == Path::new(STAND_IN));
    LOADER_NAMES.map(|name| folder.join(name)).into_iter().filter(move |path| !is_ours(path))
}

/// Refuses a folder that has someone else's loader.
pub(super) fn check(folder: &Path) -> io::Result<()> {
    match missing_links(folder).find(|path| path.symlink_metadata().is_ok()) {
        Some(other) => Err(io::Error::other(format!("{} is already there, and isn't Warplift's", other.display()))),
        None => Ok(()),
    }
}

/// Makes ours the only platform for a command, even if it brings a loader of its own.
pub(super) fn provide(folder: &Path, library: &[u8], command: &mut Command) -> io::Result<()> {
    // Some loaders need the slash that `join` leaves.
    command.env("OCL_ICD_VENDORS", folder.join("")).env_remove("OCL_ICD_FILENAMES");
    write(folder, library)
}

/// Writes both files into a folder that has `library` under the name [`DRIVER`].
pub(super) fn write(folder: &Path, library: &[u8]) -> io::Result<()> {
    let stand_in = stand_in(library).map_err(io::Error::other)?;
    write_atomic(&folder.join(STAND_IN), |file| file.write_all(&stand_in))?;
    missing_links(folder).try_for_each(|path| symlink(STAND_IN, path))?;
    let driver = std::path::absolute(folder.join(DRIVER))?;
    write_atomic(&folder.join(ICD), |file| file.write_all(&[driver.as_os_str().as_bytes(), b"\n"].concat()))
}

/// The library can't be `libOpenCL.so.1` itself: programs ask for symbol versions, which Rust's linking can't give it.
fn stand_in(library: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
    // The embedded bytes have no alignment, which this parser allows.
    let library = object::read::elf::ElfFile64::<object::Endianness>::parse(library)?;
    let names = library.dynamic_symbols().filter(|it| it.is_definition()).filter_map(|it| it.name().ok());
    let version = |name| VERSIONS.iter().position(|(_, names)| names.split_whitespace().any(|it| it == name));
    let exports =
        names.filter(|name| name.starts_with("cl")).map(|name| Export { name, version: version(name).unwrap_or(0) });
    let filter = FilterLibrary {
        machine: library.elf_header().e_machine.get(library.endian()),
        soname: LOADER_NAMES[0],
        target: DRIVER,
        versions: &VERSIONS.map(|(version, _)| version),
        exports: exports.collect(),
    };
    Ok(filter.to_bytes()?)
}
