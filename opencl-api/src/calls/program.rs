//! Creating programs, and asking about them.

use warplift_driver::lock;
use warplift_toolchain::opencl::{self, ProgramKind};

use super::{call, create};
use crate::abi::{Handle, In, Out};
use crate::error::{Result, Status};
use crate::info::Info;
use crate::model::context::Context;
use crate::model::object::Object;
use crate::model::platform::{check_device, device};
use crate::model::program::{Origin, Program};

constants! {
    enum Query: "a program query" {
        References = 0x1160, Context, DeviceCount, Devices, Source, BinarySizes, Binaries, KernelCount, KernelNames,
    }
}

constants! {
    enum BuildQuery: "a build query" { Status = 0x1181, Options, Log, BinaryType }
}

counted!(Program, clRetainProgram, clReleaseProgram);

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateProgramWithSource(
    context: Handle,
    count: u32,
    strings: In<In<u8>>,
    lengths: In<usize>,
    status: Out<Status>,
) -> Handle {
    create("clCreateProgramWithSource", status, || {
        let (context, mut text) = (Context::find(context)?, Vec::new());
        for (index, string) in strings.filled_list(count, "strings")?.into_iter().enumerate() {
            let piece = match lengths.at(index) {
                None | Some(0) => string.string("strings[i]")?,
                Some(length) => string.bytes(length, "strings[i]")?,
            };
            // Programs often count the zero that ends a string.
            text.extend(piece.into_iter().take_while(|&byte| byte != 0));
        }
        Ok(Program::new(context, Origin::Source(text)).publish())
    })
}

fn read_binary(binary: In<u8>, length: usize) -> Result<opencl::Program> {
    require!(length > 0, INVALID_VALUE, "the binary is empty");
    let code = opencl::Program::from_binary(&binary.bytes(length, "binaries[i]")?);
    code.ok_or_else(|| error!(INVALID_BINARY, "the binary is neither PTX nor what CL_PROGRAM_BINARIES gave"))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateProgramWithBinary(
    context: Handle,
    count: u32,
    devices: In<Handle>,
    lengths: In<usize>,
    binaries: In<In<u8>>,
    statuses: Out<Status>,
    status: Out<Status>,
) -> Handle {
    create("clCreateProgramWithBinary", status, || {
        let context = Context::find(context)?;
        devices.filled_list(count, "device_list")?.into_iter().try_for_each(check_device)?;
        // With one device, a longer list can only repeat it.
        let code = read_binary(binaries.get("binaries")?, lengths.get("lengths")?);
        statuses.set_all(&vec![code.as_ref().map_or_else(|error| error.code as Status, |_| 0); count as usize]);
        Ok(Program::new(context, Origin::Binary(code?)).publish())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateProgramWithBuiltInKernels(
    context: Handle,
    count: u32,
    devices: In<Handle>,
    _names: In<u8>,
    status: Out<Status>,
) -> Handle {
    create("clCreateProgramWithBuiltInKernels", status, || {
        Context::find(context)?;
        devices.filled_list(count, "device_list")?.into_iter().try_for_each(check_device)?;
        Err(error!(INVALID_VALUE, "the device has no built-in kernels"))
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetProgramInfo(
    program: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetProgramInfo", || {
        let program = Program::find(program)?;
        let binary = || lock(&program.build).code.as_ref().map(|code| code.binary().to_vec()).unwrap_or_default();
        let names =
            || program.executable().map(|it| it.code.kernels().iter().map(|it| it.name.clone()).collect::<Vec<_>>());
        let info = match Query::parse(query)? {
            Query::References => program.references().into(),
            Query::Context => program.context.handle().into(),
            Query::DeviceCount => 1u32.into(),
            Query::Devices => device().into(),
            Query::Source => Info::string(program.source().unwrap_or_default()),
            Query::BinarySizes => binary().len().into(),
            Query::Binaries => return give_binary(&binary(), room, value, size),
            Query::KernelCount => names()?.len().into(),
            Query::KernelNames => names()?.join(";").into(),
        };
        info.give(room, value, size)
    })
}

/// This answer goes where the pointer in `value` points.
fn give_binary(binary: &[u8], room: usize, value: Out<u8>, size: Out<usize>) -> Result<()> {
    // NVIDIA's driver let its own samples give a size of 0.
    require!(
        value.is_null() || !(1..size_of::<Out<u8>>()).contains(&room),
        INVALID_VALUE,
        "there is no room for a pointer"
    );
    value.as_input::<Out<u8>>().at(0).unwrap_or(Out::NULL).set_all(binary);
    size.set(size_of::<Out<u8>>());
    Ok(())
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetProgramBuildInfo(
    program: Handle,
    device: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetProgramBuildInfo", || {
        let program = Program::find(program)?;
        check_device(device)?;
        let build = lock(&program.build);
        let info: Info = match BuildQuery::parse(query)? {
            BuildQuery::Status => (build.status as i32).into(),
            BuildQuery::Options => build.options.as_str().into(),
            BuildQuery::Log => build.log.as_str().into(),
            BuildQuery::BinaryType => binary_type(build.code.as_ref().map(opencl::Program::kind)).into(),
        };
        info.give(room, value, size)
    })
}

/// `cl_program_binary_type`.
fn binary_type(kind: Option<ProgramKind>) -> u32 {
    match kind {
        None => 0,
        Some(ProgramKind::Object) => 1,
        Some(ProgramKind::Library) => 2,
        Some(ProgramKind::Executable) => 4,
    }
}
