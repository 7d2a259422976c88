//! The driver's compiler: the options of `cuModuleLoadDataEx`, and `cuLink…` for one input.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::Instant;

use warplift_loader::Arch;
use warplift_toolchain::{Binary, CompileOptions};

use super::module::{Opened, load_binary};
use super::{Api, Driver};
use crate::abi::{self, Handle, In, Out, Pointer, Text};
use crate::error::{Error, Result, Status, require};
use crate::model::module::{cubin, refuse};
use crate::model::table::Table;
use crate::process;

const MAX_REGISTERS: u32 = 0;
const THREADS_PER_BLOCK: u32 = 1;
const WALL_TIME: u32 = 2;
/// The logs of information and of errors. Each one's size is the option after it.
const LOGS: [u32; 2] = [3, 5];
const OPTIMIZATION_LEVEL: u32 = 7;

/// A list of `CUjit_option`s, each with the slot that holds its value or takes its result.
#[derive(Clone)]
struct Options(Vec<(u32, Pointer)>);

impl Options {
    fn new(count: u32, options: In<u32>, values: Pointer) -> Result<Options> {
        require(count == 0 || !values.is_null(), Error::InvalidValue)?;
        let slots = (0..count as usize).map(|index| Ok((options.at(index)?, values.offset(8 * index as u64))));
        slots.collect::<Result<_>>().map(Options)
    }

    fn slot(&self, wanted: u32) -> Option<Pointer> {
        self.0.iter().find(|(option, _)| *option == wanted).map(|&(_, slot)| slot)
    }

    fn number(&self, option: u32) -> Option<u32> {
        self.slot(option)?.cast_in().get().ok()
    }

    /// Programs limit the registers so that their blocks fit, and so the launch depends on it.
    fn for_compiler(&self) -> CompileOptions {
        let mut options = process::compile_options();
        let for_block =
            self.number(THREADS_PER_BLOCK).and_then(|threads| process::card().registers.checked_div(threads));
        options.max_registers = self.number(MAX_REGISTERS).filter(|&most| most > 0).into_iter().chain(for_block).min();
        options.opt_level = self.number(OPTIMIZATION_LEVEL).map_or(options.opt_level, |level| level.min(3) as u8);
        options
    }

    /// Fills in the options that are results. Errors go to standard error, so both logs are empty.
    fn answer(&self, started: Instant) {
        if let Some(slot) = self.slot(WALL_TIME) {
            slot.cast_out().set_if_wanted(started.elapsed().as_secs_f32() * 1e3);
        }
        for (buffer, size) in LOGS.into_iter().filter_map(|log| self.slot(log).zip(self.slot(log + 1))) {
            if let (Ok(buffer), Ok(capacity)) = (buffer.cast_in::<Pointer>().get(), size.cast_in::<u32>().get()) {
                let _ = buffer.write_text(capacity.into(), "");
                size.cast_out().set_if_wanted(0u64);
            }
        }
    }
}

pub(crate) extern "C" fn load_data(
    out: Out<Handle>,
    image: Pointer,
    count: u32,
    options: In<u32>,
    values: Pointer,
) -> Status {
    Driver::in_context(|context| {
        let (started, options) = (Instant::now(), Options::new(count, options, values)?);
        require(!image.is_null(), Error::InvalidValue)?;
        let loaded =
            load_binary(context, &out, Binary::from_memory(image.address(), &abi::peek), options.for_compiler());
        options.answer(started);
        loaded
    })
}

/// A `CUlinkState`.
#[derive(Clone)]
pub(super) struct Link {
    options: Options,
    /// Its one input, compiled. The program reads it in place until the link is destroyed.
    cubin: Option<Arc<[u8]>>,
}

pub(super) static LINKS: Table<Link> = Table::new();

pub(crate) extern "C" fn create_link(count: u32, options: In<u32>, values: Pointer, out: Out<Handle>) -> Status {
    Driver::in_context(|context| {
        let options = out.check().and(Options::new(count, options, values))?;
        out.set(LINKS.insert(context.id, Link { options, cubin: None }))
    })
}

pub(crate) extern "C" fn add_data(link: Handle, _kind: u32, data: Pointer, size: u64) -> Status {
    add(link, || {
        // PTX may be given with the zero that ends it.
        let bytes = data.bytes(size)?;
        let is_text = !bytes.iter().take(8).any(|&byte| byte == 0);
        Ok(Binary::from_bytes(if is_text { bytes.split(|&byte| byte == 0).next().unwrap_or(bytes) } else { bytes }))
    })
}

pub(crate) extern "C" fn add_file(link: Handle, _kind: u32, path: Text) -> Status {
    add(link, || Ok(Binary::open(OsStr::from_bytes(path.bytes()?))))
}

fn add(handle: Handle, open: impl FnOnce() -> Result<Opened>) -> Status {
    Driver::call(|| {
        let (started, link) = (Instant::now(), LINKS.get(handle)?);
        let binary = open()?.map_err(|error| refuse(&error))?.with_options(link.options.for_compiler());
        let units = binary.load(Arch(process::card().sm)).map_err(|error| refuse(&error));
        link.options.answer(started);
        let ([unit], None) = (&units?[..], link.cubin) else {
            say_once!("cuLinkAddData and cuLinkAddFile take one unit of code: Warplift doesn't link several");
            return Err(Error::NotSupported);
        };
        let compiled = cubin(&binary, unit).map_err(|error| refuse(&error))?;
        LINKS.update(handle, |link| {
            link.cubin = Some(compiled.into());
            Ok(())
        })
    })
}

pub(crate) extern "C" fn complete_link(link: Handle, address: Out<*const u8>, size: Out<usize>) -> Status {
    Driver::call(|| {
        let cubin = LINKS.get(link)?.cubin.ok_or(Error::InvalidValue)?;
        size.set_if_wanted(cubin.len());
        address.set(cubin.as_ptr())
    })
}

pub(crate) extern "C" fn destroy_link(link: Handle) -> Status {
    Driver::call(|| LINKS.remove(link).map(drop))
}
