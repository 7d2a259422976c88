//! Contexts.

use super::platform::device_of_type;
use super::{call, create};
use crate::abi::{Handle, In, Out, UserData, check_callback};
use crate::error::{Result, Status};
use crate::info::Info;
use crate::model::context::{Context, Notify};
use crate::model::object::Object;
use crate::model::platform::{check_device, check_platform, device};

const PLATFORM: usize = 0x1084;
const INTEROP_USER_SYNC: usize = 0x1085;

constants! {
    enum Query: "a context query" { References = 0x1080, Devices, Properties, DeviceCount }
}

counted!(Context, clRetainContext, clReleaseContext);

/// Checks a list of names and values, and gives it with the 0 that ends it.
fn read_properties(list: In<usize>) -> Result<Vec<usize>> {
    let mut properties = Vec::new();
    while let Some(name) = list.at(properties.len()).filter(|&name| name != 0) {
        let value = list.at(properties.len() + 1).unwrap_or(0);
        let is_new = !properties.iter().step_by(2).any(|&other| other == name);
        require!(is_new, INVALID_PROPERTY, "the property {name:#x} is given twice");
        match name {
            PLATFORM if value == 0 => return Err(error!(INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is NULL")),
            PLATFORM => check_platform(Handle(value))?,
            INTEROP_USER_SYNC if value <= 1 => {}
            _ => return Err(error!(INVALID_PROPERTY, "the property {name:#x} is unknown, or is for graphics interop")),
        }
        properties.extend([name, value]);
    }
    properties.extend(list.at(properties.len()));
    Ok(properties)
}

fn new_context(properties: In<usize>, notify: Option<Notify>, data: UserData) -> Result<Handle> {
    check_callback(&notify, data)?;
    Ok(Context::new(read_properties(properties)?, notify.map(|notify| (notify, data))).publish())
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateContext(
    properties: In<usize>,
    count: u32,
    devices: In<Handle>,
    notify: Option<Notify>,
    data: UserData,
    status: Out<Status>,
) -> Handle {
    create("clCreateContext", status, || {
        devices.filled_list(count, "devices")?.into_iter().try_for_each(check_device)?;
        new_context(properties, notify, data)
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateContextFromType(
    properties: In<usize>,
    types: u64,
    notify: Option<Notify>,
    data: UserData,
    status: Out<Status>,
) -> Handle {
    create("clCreateContextFromType", status, || {
        device_of_type(types).and_then(|_| new_context(properties, notify, data))
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetContextInfo(
    context: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetContextInfo", || {
        let context = Context::find(context)?;
        let info = match Query::parse(query)? {
            Query::References => context.references().into(),
            Query::Devices => device().into(),
            Query::Properties => Info::list(context.properties.iter().copied()),
            Query::DeviceCount => 1u32.into(),
        };
        info.give(room, value, size)
    })
}
