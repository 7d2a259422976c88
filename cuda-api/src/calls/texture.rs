//! Binding the runtime's texture and surface references.

use super::{Api, Runtime};
use crate::abi::{Handle, In, Out, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::array::{self, ARRAYS, ChannelDesc, Format};
use crate::model::context::State;
use crate::model::names;
use crate::model::texture::{HostReference, Reference, Sampling, Source, check_reading};
use crate::registry::Kind;

/// Binds a texture to what `find` gives, and leaves in `offset` how far the hardware's start is from the program's.
fn bind(offset: Option<&Out<u64>>, texture: Pointer, find: impl FnOnce(&State) -> Result<(Source, Format)>) -> Status {
    Runtime::in_context(|context| {
        let entry = names::find(Kind::Texture, texture)?;
        let (host, reads_normalized) = (entry.host.cast_in::<HostReference>(), entry.reads_normalized);
        context.enter(|state| {
            state.references.remove(&entry.host.address());
            let (source, format) = find(state)?;
            check_reading(source, format, host.get()?.filter, reads_normalized)?;
            match offset {
                Some(out) if !out.is_null() || source.offset() != 0 => out.set(source.offset())?,
                _ => {}
            }
            let sampling = Sampling { reads_normalized, ..Sampling::default() };
            let reference = Reference { source: Some(source), format, sampling, host: Some(host) };
            state.references.insert(entry.host.address(), reference);
            Ok(())
        })
    })
}

fn format(desc: In<ChannelDesc>) -> Result<Format> {
    Format::from_desc(desc.get().map_err(|_| Error::InvalidChannelDescriptor)?)
}

pub(crate) extern "C" fn bind_linear(
    offset: Out<u64>,
    texture: Pointer,
    address: u64,
    desc: In<ChannelDesc>,
    bytes: u64,
) -> Status {
    bind(Some(&offset), texture, |state| Ok((state.linear_source(address, bytes)?, format(desc)?)))
}

pub(crate) extern "C" fn bind_pitched(
    offset: Out<u64>,
    texture: Pointer,
    address: u64,
    desc: In<ChannelDesc>,
    width: u64,
    height: u64,
    pitch: u64,
) -> Status {
    bind(Some(&offset), texture, |state| {
        let format = format(desc)?;
        Ok((state.pitched_source(address, format, [width, height], pitch)?, format))
    })
}

/// Also for mipmapped arrays. The descriptor that follows can only repeat the array's own.
pub(crate) extern "C" fn bind_array(texture: Pointer, handle: Handle) -> Status {
    bind(None, texture, |_| Ok((Source::Array(handle), ARRAYS.get_in(Runtime::context()?.id, handle)?.format)))
}

pub(crate) extern "C" fn unbind(texture: Pointer) -> Status {
    Runtime::in_context(|context| {
        let entry = names::find(Kind::Texture, texture)?;
        context.enter(|state| Ok(state.references.remove(&entry.host.address()))).map(drop)
    })
}

pub(crate) extern "C" fn alignment_offset(out: Out<u64>, texture: Pointer) -> Status {
    Runtime::in_context(|context| {
        let entry = names::find(Kind::Texture, texture)?;
        let source = context.enter(|state| Ok(state.references.get(&entry.host.address()).and_then(|it| it.source)))?;
        out.set(source.ok_or(Error::InvalidTextureBinding)?.offset())
    })
}

pub(crate) extern "C" fn bind_surface(surface: Pointer, handle: Handle) -> Status {
    Runtime::in_context(|context| {
        let entry = names::find(Kind::Surface, surface)?;
        require(ARRAYS.get_in(context.id, handle)?.flags & array::SURFACE != 0, Error::InvalidValue)?;
        let reference = Reference { source: Some(Source::Array(handle)), ..Reference::default() };
        context.enter(|state| Ok(state.references.insert(entry.host.address(), reference))).map(drop)
    })
}

pub(crate) extern "C" fn texture_reference(out: Out<Pointer>, symbol: Pointer) -> Status {
    Runtime::call(|| out.set(names::find(Kind::Texture, symbol)?.host))
}

pub(crate) extern "C" fn surface_reference(out: Out<Pointer>, symbol: Pointer) -> Status {
    Runtime::call(|| out.set(names::find(Kind::Surface, symbol)?.host))
}
