//! Building, compiling and linking. Each has finished when its function returns.

use warplift_driver::lock;
use warplift_toolchain::opencl::{self, ProgramKind, Source};

use super::call;
use crate::abi::{Handle, In, Out, UserData, check_callback};
use crate::error::{Code, Result, Status};
use crate::model::context::Context;
use crate::model::object::Object;
use crate::model::platform::check_device;
use crate::model::program::{Origin, Program, Stage, source_name};

type Notify = Option<extern "system" fn(Handle, UserData)>;

/// Checks what the three functions share, and gives the options.
fn prepare(count: u32, devices: In<Handle>, options: In<u8>, notify: Notify, data: UserData) -> Result<String> {
    check_callback(&notify, data)?;
    devices.list(count, "device_list")?.into_iter().try_for_each(check_device)?;
    Ok(options.text("options").unwrap_or_default())
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clBuildProgram(
    handle: Handle,
    count: u32,
    devices: In<Handle>,
    options: In<u8>,
    notify: Notify,
    data: UserData,
) -> Status {
    call("clBuildProgram", || {
        let (program, options) = (Program::find(handle)?, prepare(count, devices, options, notify, data)?);
        require!(!matches!(program.origin, Origin::Linked), INVALID_OPERATION, "the program came from `clLinkProgram`");
        program.begin(&options)?;
        let outcome = program.complete(Stage::Build, |base| program.whole(&options, base));
        notify.inspect(|notify| notify(handle, data));
        outcome
    })
}

fn source_of(program: &Program) -> Result<&[u8]> {
    program.source().ok_or_else(|| error!(INVALID_OPERATION, "the program has no source"))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCompileProgram(
    handle: Handle,
    count: u32,
    devices: In<Handle>,
    options: In<u8>,
    header_count: u32,
    headers: In<Handle>,
    names: In<In<u8>>,
    notify: Notify,
    data: UserData,
) -> Status {
    call("clCompileProgram", || {
        let (program, options) = (Program::find(handle)?, prepare(count, devices, options, notify, data)?);
        let names = names.list(header_count, "header_include_names")?.into_iter();
        let names = names.map(|name| name.text("header_include_names[i]")).collect::<Result<Vec<_>>>()?;
        let headers = headers.list(header_count, "input_headers")?.into_iter().map(Program::find);
        let headers = headers.collect::<Result<Vec<_>>>()?;
        let headers = names.iter().zip(&headers).map(|(name, header)| Ok(Source { name, text: source_of(header)? }));
        let (headers, text) = (headers.collect::<Result<Vec<_>>>()?, source_of(&program)?);
        program.begin(&options)?;
        let source = Source { name: &source_name(text), text };
        let outcome = program.complete(Stage::Compile, |base| opencl::compile(source, &headers, &options, base));
        notify.inspect(|notify| notify(handle, data));
        outcome
    })
}

fn linkable(handle: Handle) -> Result<opencl::Program> {
    let code = lock(&Program::find(handle)?.build).code.clone().filter(|code| code.kind() != ProgramKind::Executable);
    code.ok_or_else(|| error!(INVALID_OPERATION, "an input is neither a compiled object nor a library"))
}

/// A link that fails still gives a program, for the sake of its log.
#[unsafe(no_mangle)]
pub(crate) extern "system" fn clLinkProgram(
    context: Handle,
    count: u32,
    devices: In<Handle>,
    options: In<u8>,
    input_count: u32,
    inputs: In<Handle>,
    notify: Notify,
    data: UserData,
    status: Out<Status>,
) -> Handle {
    let mut linked = Handle::NULL;
    status.set(call("clLinkProgram", || {
        let (context, options) = (Context::find(context)?, prepare(count, devices, options, notify, data)?);
        let inputs = inputs.filled_list(input_count, "input_programs")?.into_iter().map(linkable);
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let program = Program::new(context, Origin::Linked);
        program.begin(&options)?;
        let outcome = program.complete(Stage::Link, |base| opencl::link(&Vec::from_iter(&inputs), &options, base));
        if outcome.as_ref().err().is_none_or(|error| error.code == Code::LINK_PROGRAM_FAILURE) {
            linked = program.publish();
            notify.inspect(|notify| notify(linked, data));
        }
        outcome
    }));
    linked
}
