//! The driver's modules, and finding things in them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use warplift_jit_runtime::Kernel;
use warplift_toolchain::{Binary, CompileOptions};

use super::{Api, Driver};
use crate::abi::{self, Handle, Out, Pointer, Text, Word};
use crate::error::{Error, Result, Status, require};
use crate::model::context::{self, Context, ContextId};
use crate::model::launch::Request;
use crate::model::module::{Module, refuse};
use crate::model::table::Table;
use crate::process;

/// A module is kept in its context, under its handle.
pub(super) static MODULES: Table<()> = Table::new();

/// A kernel, with the launch that the old calls build up for it.
#[derive(Clone)]
pub(super) struct Function {
    pub module: u32,
    pub kernel: Kernel,
    pub request: Request,
}

pub(super) static FUNCTIONS: Table<Function> = Table::new();

/// Texture and surface references, each with the module that it dies with. The state of one is kept in its context.
pub(super) static REFERENCES: Table<Option<u32>> = Table::new();

pub(super) type Opened = std::result::Result<Binary, warplift_loader::Error>;

pub(super) fn load_binary(context: &Context, out: &Out<Handle>, opened: Opened, options: CompileOptions) -> Result<()> {
    out.check()?;
    let binary = Arc::new(opened.map_err(|error| refuse(&error))?.with_options(options));
    let handle = MODULES.insert(context.id, ());
    let loaded = context.enter(|state| state.load(handle.id(), binary).map(drop));
    loaded.inspect_err(|_| _ = MODULES.remove(handle)).and_then(|()| out.set(handle))
}

pub(crate) extern "C" fn load(out: Out<Handle>, path: Text) -> Status {
    Driver::in_context(|context| {
        let opened = Binary::open(OsStr::from_bytes(path.bytes()?)).map(Binary::as_for_a_program);
        load_binary(context, &out, opened, process::compile_options())
    })
}

/// Also `cuModuleLoadFatBinary`: an image's first bytes say what it is.
pub(crate) extern "C" fn load_data(out: Out<Handle>, image: Pointer) -> Status {
    Driver::in_context(|context| {
        require(!image.is_null(), Error::InvalidValue)?;
        load_binary(context, &out, Binary::from_memory(image.address(), &abi::peek), process::compile_options())
    })
}

pub(crate) extern "C" fn unload(module: Handle) -> Status {
    Driver::call(|| {
        let (owner, ()) = MODULES.remove(module)?;
        FUNCTIONS.remove_where(|function| function.module == module.id());
        REFERENCES.remove_where(|owner| *owner == Some(module.id()));
        context::find(owner)?.enter(|state| {
            state.unload(module.id());
            Ok(())
        })
    })
}

/// Runs a call that looks for `name` in a module.
fn look_up(module: Handle, name: Text, body: impl FnOnce(ContextId, &mut Module, String) -> Result<()>) -> Status {
    Driver::call(|| {
        let ((owner, ()), name) = (MODULES.entry(module)?, name.get()?);
        let context = context::find(owner)?;
        context.enter(|state| body(owner, state.modules.get_mut(&module.id()).ok_or(Error::InvalidHandle)?, name))
    })
}

pub(crate) extern "C" fn get_function(out: Out<Handle>, handle: Handle, name: Text) -> Status {
    look_up(handle, name, |owner, module, name| {
        let kernel = module.kernel(&name).ok_or(Error::InvalidSymbol)?.clone();
        let request = Request::new([1; 3], [1; 3], 0, Handle::NULL);
        let make = || FUNCTIONS.insert(owner, Function { module: handle.id(), kernel, request });
        out.set(*module.functions.entry(name).or_insert_with(make))
    })
}

pub(crate) extern "C" fn get_global<W: Word>(address: Out<W>, size: Out<W>, handle: Handle, name: Text) -> Status {
    look_up(handle, name, |_, module, name| {
        let symbol = module.variable(&name).ok_or(Error::InvalidSymbol)?;
        address.set_if_wanted(W::from_u64(symbol.address));
        size.set_if_wanted(W::from_u64(symbol.size));
        Ok(())
    })
}

pub(crate) extern "C" fn get_texture(out: Out<Handle>, handle: Handle, name: Text) -> Status {
    get_reference(&out, handle, name, Module::has_texture)
}

pub(crate) extern "C" fn get_surface(out: Out<Handle>, handle: Handle, name: Text) -> Status {
    get_reference(&out, handle, name, Module::has_surface)
}

fn get_reference(out: &Out<Handle>, handle: Handle, name: Text, exists: fn(&Module, &str) -> bool) -> Status {
    look_up(handle, name, |owner, module, name| {
        require(exists(module, &name), Error::InvalidSymbol)?;
        let make = || REFERENCES.insert(owner, Some(handle.id())).id().into();
        out.set(Handle::new(*module.references.entry(name).or_insert_with(make) as u32))
    })
}
