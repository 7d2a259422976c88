//! Kernels: creating them, their arguments, and launching them.

use warplift_toolchain::opencl::{Access, Argument, ArgumentKind};

use super::enqueue::Enqueue;
use super::{call, create};
use crate::abi::{Handle, In, Out};
use crate::error::{Result, Status};
use crate::info::Info;
use crate::model::event::CommandType;
use crate::model::kernel::Kernel;
use crate::model::launch::Launch;
use crate::model::object::Object;
use crate::model::platform::check_device;
use crate::model::program::Program;
use crate::model::work_size::WorkSize;

constants! {
    enum Query: "a kernel query" { Name = 0x1190, ArgumentCount, References, Context, Program, Attributes }
}

constants! {
    enum ArgumentQuery: "an argument query" { AddressSpace = 0x1196, Access, TypeName, Qualifiers, Name }
}

constants! {
    enum GroupQuery: "a work-group query for a compiled kernel" {
        Size = 0x11b0, RequiredSize, LocalMemory, SizeMultiple, PrivateMemory,
    }
}

counted!(Kernel, clRetainKernel, clReleaseKernel);

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateKernel(program: Handle, name: In<u8>, status: Out<Status>) -> Handle {
    create("clCreateKernel", status, || {
        let program = Program::find(program)?;
        let (executable, name) = (program.executable()?, name.text("kernel_name")?);
        let names = || executable.code.kernels().iter().map(|kernel| kernel.name.as_str());
        let index = names().position(|other| other == name);
        let index = index.ok_or_else(|| {
            error!(INVALID_KERNEL_NAME, "{}", warplift_driver::error::unknown("kernel", &name, names()))
        })?;
        Ok(Kernel::new(program, executable, index)?.publish())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateKernelsInProgram(
    program: Handle,
    room: u32,
    kernels: Out<Handle>,
    count: Out<u32>,
) -> Status {
    call("clCreateKernelsInProgram", || {
        let program = Program::find(program)?;
        let executable = program.executable()?;
        let total = executable.code.kernels().len();
        if !kernels.is_null() {
            require!(
                total <= room as usize,
                INVALID_VALUE,
                "the program has {total} kernels, and there is room for {room}"
            );
            let made = (0..total).map(|index| Kernel::new(program.clone(), executable.clone(), index));
            kernels.set_all(&Vec::from_iter(made.collect::<Result<Vec<_>>>()?.into_iter().map(Kernel::publish)));
        }
        count.set(total as u32);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: In<u8>) -> Status {
    call("clSetKernelArg", || Kernel::find(kernel)?.set(index, size, value))
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetKernelInfo(
    kernel: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetKernelInfo", || {
        let kernel = Kernel::find(kernel)?;
        let info: Info = match Query::parse(query)? {
            Query::Name => kernel.signature().name.as_str().into(),
            Query::ArgumentCount => (kernel.signature().arguments.len() as u32).into(),
            Query::References => kernel.references().into(),
            Query::Context => kernel.program.context.handle().into(),
            Query::Program => kernel.program.handle().into(),
            Query::Attributes => kernel.signature().attributes.as_str().into(),
        };
        info.give(room, value, size)
    })
}

/// `cl_kernel_arg_address_qualifier`.
fn address_space(argument: &Argument) -> u32 {
    match argument.kind {
        ArgumentKind::Global | ArgumentKind::Image => 0x119b,
        ArgumentKind::Local => 0x119c,
        ArgumentKind::Constant => 0x119d,
        ArgumentKind::Value | ArgumentKind::Sampler => 0x119e,
    }
}

/// `cl_kernel_arg_access_qualifier`.
fn access(argument: &Argument) -> u32 {
    match argument.access {
        Access::ReadOnly => 0x11a0,
        Access::WriteOnly => 0x11a1,
        Access::ReadWrite => 0x11a2,
        Access::None => 0x11a3,
    }
}

/// `cl_kernel_arg_type_qualifier`.
fn qualifiers(argument: &Argument) -> u64 {
    u64::from(argument.is_const) | u64::from(argument.is_restrict) << 1 | u64::from(argument.is_volatile) << 2
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetKernelArgInfo(
    kernel: Handle,
    index: u32,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetKernelArgInfo", || {
        let kernel = Kernel::find(kernel)?;
        let (argument, query) = (kernel.argument(index)?, ArgumentQuery::parse(query)?);
        let is_hidden = kernel.program.hides_arguments();
        require!(!is_hidden, KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info");
        require!(!argument.type_name.is_empty(), KERNEL_ARG_INFO_NOT_AVAILABLE, "the program's binary doesn't have it");
        let info: Info = match query {
            ArgumentQuery::AddressSpace => address_space(argument).into(),
            ArgumentQuery::Access => access(argument).into(),
            ArgumentQuery::TypeName => argument.type_name.as_str().into(),
            ArgumentQuery::Qualifiers => qualifiers(argument).into(),
            ArgumentQuery::Name => argument.name.as_str().into(),
        };
        info.give(room, value, size)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetKernelWorkGroupInfo(
    kernel: Handle,
    device: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetKernelWorkGroupInfo", || {
        let kernel = Kernel::find(kernel)?;
        if device != Handle::NULL {
            check_device(device)?;
        }
        let code = kernel.code.info();
        let info = match GroupQuery::parse(query)? {
            GroupQuery::Size => Info::size(kernel.largest_group()),
            GroupQuery::RequiredSize => {
                Info::list(kernel.signature().required_size.unwrap_or_default().map(Info::size))
            }
            GroupQuery::LocalMemory => kernel.local_bytes().into(),
            GroupQuery::SizeMultiple => 32usize.into(),
            GroupQuery::PrivateMemory => {
                (u64::from(code.local_bytes) + u64::from(code.stack_bytes.unwrap_or(0))).into()
            }
        };
        info.give(room, value, size)
    })
}

fn launch(enqueue: Enqueue, command: CommandType, kernel: &Kernel, size: &WorkSize) -> Result<()> {
    enqueue.queue.context.owns(&kernel.program.context, Kernel::NOUN)?;
    let launch = Launch::new(kernel, size)?;
    enqueue.work(command, Box::new(move |gpu| launch.run(gpu).map(Some)))
}

fn read_work_size(dimensions: u32, offset: In<usize>, global: In<usize>, local: In<usize>) -> Result<WorkSize> {
    require!((1..=3).contains(&dimensions), INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not {dimensions}");
    require!(!global.is_null(), INVALID_GLOBAL_WORK_SIZE, "`global_work_size` is NULL");
    let sides = |list: In<usize>, rest: usize| {
        std::array::from_fn(|axis| (axis < dimensions as usize).then(|| list.at(axis)).flatten().unwrap_or(rest) as u64)
    };
    let local = (!local.is_null()).then(|| sides(local, 1));
    Ok(WorkSize { dimensions, offset: sides(offset, 0), global: sides(global, 1), local })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    dimensions: u32,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueNDRangeKernel", || {
        let (enqueue, kernel) = (Enqueue::new(queue, count, waits, event)?, Kernel::find(kernel)?);
        launch(enqueue, CommandType::Kernel, &kernel, &read_work_size(dimensions, offset, global, local)?)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clEnqueueTask(
    queue: Handle,
    kernel: Handle,
    count: u32,
    waits: In<Handle>,
    event: Out<Handle>,
) -> Status {
    call("clEnqueueTask", || {
        let (enqueue, kernel) = (Enqueue::new(queue, count, waits, event)?, Kernel::find(kernel)?);
        let one = WorkSize { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
        launch(enqueue, CommandType::Task, &kernel, &one)
    })
}
