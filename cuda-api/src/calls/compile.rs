//! The driver's compiler: the options of `cuModuleLoadDataEx`, and `cuLink…`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::Instant;

use warplift_loader::{self as loader, Arch, PointerWidth};
use warplift_toolchain::{Assembler, Binary, CompileOptions};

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
const INFORMATION_LOG: u32 = 3;
const ERROR_LOG: u32 = 5;
const OPTIMIZATION_LEVEL: u32 = 7;

/// A list of `CUjit_option`s, each with the slot that holds its value or takes its result.
#[derive(Clone)]
struct Options {
    slots: Vec<(u32, Pointer)>,
    /// The sizes of the two logs, whose slots are overwritten with how much was used.
    capacities: [u32; 2],
}

impl Options {
    fn new(count: u32, options: In<u32>, values: Pointer) -> Result<Options> {
        require(count == 0 || !values.is_null(), Error::InvalidValue)?;
        let slots = (0..count as usize).map(|index| Ok((options.at(index)?, values.offset(8 * index as u64))));
        let options = Options { slots: slots.collect::<Result<_>>()?, capacities: [0; 2] };
        Ok(Options {
            capacities: [INFORMATION_LOG, ERROR_LOG].map(|log| options.number(log + 1).unwrap_or(0)),
            ..options
        })
    }

    fn slot(&self, wanted: u32) -> Option<Pointer> {
        self.slots.iter().find(|(option, _)| *option == wanted).map(|&(_, slot)| slot)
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

    /// Fills in the options that are results, and passes on what the compiler gave.
    fn answer<T>(&self, started: Instant, outcome: std::result::Result<T, loader::Error>) -> Result<T> {
        if let Some(slot) = self.slot(WALL_TIME) {
            slot.cast_out().set_if_wanted(started.elapsed().as_secs_f32() * 1e3);
        }
        self.write_log(INFORMATION_LOG, "");
        self.write_log(ERROR_LOG, &outcome.as_ref().err().map(ToString::to_string).unwrap_or_default());
        outcome.map_err(|error| refuse(&error))
    }

    fn write_log(&self, log: u32, text: &str) {
        let Some((buffer, size)) = self.slot(log).zip(self.slot(log + 1)) else { return };
        let capacity = self.capacities[usize::from(log == ERROR_LOG)];
        if let Ok(buffer) = buffer.cast_in::<Pointer>().get() {
            let _ = buffer.write_text(capacity.into(), text);
            size.cast_out().set_if_wanted((text.len() as u64).min(capacity.saturating_sub(1).into()));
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
        let open = || Binary::from_memory(image.address(), &abi::peek);
        let loaded = load_binary(context, &out, open(), options.for_compiler());
        // Only a failure pays for compiling again, to get its words.
        let load = || open()?.with_options(options.for_compiler()).load(Arch(process::card().sm)).map(drop);
        options.answer(started, loaded.or_else(|_| load())).and(loaded)
    })
}

/// A `CUlinkState`.
#[derive(Clone)]
pub(super) struct Link {
    options: Options,
    inputs: Vec<Arc<Binary>>,
    /// The result. The program reads it in place until the link is destroyed.
    cubin: Option<Arc<[u8]>>,
}

pub(super) static LINKS: Table<Link> = Table::new();

pub(crate) extern "C" fn create_link(count: u32, options: In<u32>, values: Pointer, out: Out<Handle>) -> Status {
    Driver::in_context(|context| {
        let options = out.check().and(Options::new(count, options, values))?;
        out.set(LINKS.insert(context.id, Link { options, inputs: Vec::new(), cubin: None }))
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
        let (started, options) = (Instant::now(), LINKS.get(handle)?.options);
        let checked = open()?.and_then(|binary| check(binary.with_options(options.for_compiler())));
        let binary = options.answer(started, checked)?;
        LINKS.update(handle, |link| {
            link.inputs.push(binary.into());
            Ok(())
        })
    })
}

/// An input that needs others can be judged only when they are all there.
fn check(binary: Binary) -> std::result::Result<Binary, loader::Error> {
    let arch = Arch(process::card().sm);
    if !binary.ptx_units(arch)?.iter().flatten().any(|ptx| ptx.contains(".extern")) {
        binary.load(arch)?;
    }
    Ok(binary)
}

impl Link {
    /// The cubin, or `None` if that would take linking machine code.
    fn complete(&self) -> std::result::Result<Option<Vec<u8>>, loader::Error> {
        let arch = Arch(process::card().sm);
        if let [only] = &self.inputs[..]
            && let Ok([unit]) = only.load(arch).as_deref()
        {
            return cubin(only, unit).map(Some);
        }
        let units = self
            .inputs
            .iter()
            .map(|input| input.ptx_units(arch))
            .collect::<std::result::Result<Option<Vec<_>>, _>>()?;
        let Some(units) = units.map(|units| units.concat()) else { return Ok(None) };
        let stated = self.inputs.iter().flat_map(|input| input.images()).find_map(|image| image.pointer_width);
        let texts: Vec<&str> = units.iter().map(String::as_str).collect();
        let assembler = Assembler::find().map_err(loader::Error::MissingTool)?;
        assembler.assemble(&texts, arch, stated.unwrap_or(PointerWidth::Bits64), &self.options.for_compiler()).map(Some)
    }
}

pub(crate) extern "C" fn complete_link(handle: Handle, address: Out<*const u8>, size: Out<usize>) -> Status {
    Driver::call(|| {
        let (started, link) = (Instant::now(), LINKS.get(handle)?);
        require(!link.inputs.is_empty(), Error::InvalidValue)?;
        let Some(linked) = link.options.answer(started, link.complete())? else {
            say_once!("cuLinkComplete: Warplift links PTX, and one of several inputs has only machine code");
            return Err(Error::NotSupported);
        };
        let cubin = link.cubin.unwrap_or_else(|| linked.into());
        size.set_if_wanted(cubin.len());
        address.set(cubin.as_ptr())?;
        LINKS.update(handle, |link| {
            link.cubin = Some(cubin);
            Ok(())
        })
    })
}

pub(crate) extern "C" fn destroy_link(link: Handle) -> Status {
    Driver::call(|| LINKS.remove(link).map(drop))
}
