//! Making texture and surface objects.

use super::driver_texture::apply_flags;
use super::{Api, Driver, Runtime};
use crate::abi::{Handle, Out, Pointer};
use crate::error::{Error, Result, Status, require};
use crate::model::array::{ARRAYS, Format};
use crate::model::context::{Context, State};
use crate::model::object::{Kind, Origin};
use crate::model::texture::{Sampling, Source, check_reading};
use crate::{process, version};

/// How an interface lays out its descriptions of a resource and of a texture.
pub(crate) trait Layout: Api {
    const RESOURCE_BYTES: u64;
    /// Where the sizes of linear or pitched memory start, after its address and format.
    const SIZES: u64;

    fn format(at: Pointer) -> Result<Format>;

    fn sampling_bytes() -> u64;

    fn sampling(desc: Pointer, source: Source, format: Format) -> Result<Sampling>;
}

fn field<T: Copy>(structure: Pointer, offset: u64) -> Result<T> {
    structure.offset(offset).cast_in().get()
}

fn note_border(color: [f32; 4]) {
    if color != [0.0; 4] {
        say_once!("border colours are not implemented: a texture's border is zero");
    }
}

impl Layout for Runtime {
    const RESOURCE_BYTES: u64 = 64;
    const SIZES: u64 = 40;

    fn format(at: Pointer) -> Result<Format> {
        Format::from_desc(field(at, 0)?)
    }

    /// CUDA 8 put a border colour in the middle.
    fn sampling_bytes() -> u64 {
        if version::runtime() < 8000 { 48 } else { 64 }
    }

    fn sampling(desc: Pointer, source: Source, format: Format) -> Result<Sampling> {
        let ([filter, read_mode, srgb], tail) = (field::<[u32; 3]>(desc, 12)?, Self::sampling_bytes() - 24);
        check_reading(source, format, filter, read_mode != 0)?;
        if tail > 24 {
            note_border(field(desc, 24)?);
        }
        Ok(Sampling {
            address: field(desc, 0)?,
            filter,
            reads_normalized: read_mode != 0,
            srgb: srgb != 0,
            normalized: field::<u32>(desc, tail)? != 0,
            mipmaps: field(desc, tail + 4)?,
        })
    }
}

impl Layout for Driver {
    const RESOURCE_BYTES: u64 = 144;
    const SIZES: u64 = 24;

    fn format(at: Pointer) -> Result<Format> {
        Format::from_driver(field(at, 0)?, field(at, 4)?)
    }

    fn sampling_bytes() -> u64 {
        104
    }

    fn sampling(desc: Pointer, _: Source, _: Format) -> Result<Sampling> {
        let (address, filter, mipmaps) = (field(desc, 0)?, field(desc, 12)?, field(desc, 20)?);
        let mut sampling = Sampling { address, filter, mipmaps, ..Sampling::default() };
        note_border(field(desc, 40)?);
        apply_flags(&mut sampling, field(desc, 16)?).map(|()| sampling)
    }
}

fn resource<A: Layout>(context: &Context, state: &State, desc: Pointer) -> Result<(Source, Format)> {
    let format = || A::format(desc.offset(16));
    match field::<u32>(desc, 0)? {
        0 | 1 => {
            let array: Handle = field(desc, 8)?;
            Ok((Source::Array(array), ARRAYS.get_in(context.id, array)?.format))
        }
        2 => Ok((state.linear_source(field(desc, 8)?, field(desc, A::SIZES)?)?, format()?)),
        3 => {
            let [width, height, pitch] = field(desc, A::SIZES)?;
            Ok((state.pitched_source(field(desc, 8)?, format()?, [width, height], pitch)?, format()?))
        }
        _ => Err(Error::InvalidValue),
    }
}

/// Runs a call about objects.
fn with_objects<A: Api>(body: impl FnOnce(&Context, &mut State) -> Result<()>) -> Status {
    A::in_context(|context| {
        process::require_kepler("texture or surface objects")?;
        context.enter(|state| body(context, state))
    })
}

pub(crate) extern "C" fn create_texture<A: Layout>(
    out: Out<u64>,
    desc: Pointer,
    how: Pointer,
    view: Pointer,
) -> Status {
    with_objects::<A>(|context, state| {
        if !view.is_null() {
            say_once!("a texture object with a resource view is not supported");
            return Err(Error::NotSupported);
        }
        let (resource_bytes, sampling_bytes) = (desc.bytes(A::RESOURCE_BYTES)?, how.bytes(A::sampling_bytes())?);
        let (source, format) = out.check().and_then(|()| resource::<A>(context, state, desc))?;
        let object = state.create_texture_object(source, format, A::sampling(how, source, format)?)?;
        let origin = Origin { resource: resource_bytes.to_vec(), sampling: sampling_bytes.to_vec() };
        state.objects.insert((Kind::Texture, object), origin);
        out.set(object)
    })
}

pub(crate) extern "C" fn create_surface<A: Layout>(out: Out<u64>, desc: Pointer) -> Status {
    with_objects::<A>(|context, state| {
        let origin = Origin { resource: desc.bytes(A::RESOURCE_BYTES)?.to_vec(), sampling: Vec::new() };
        let (Source::Array(array), _) = out.check().and_then(|()| resource::<A>(context, state, desc))? else {
            return Err(Error::InvalidValue);
        };
        let object = state.create_surface_object(array)?;
        state.objects.insert((Kind::Surface, object), origin);
        out.set(object)
    })
}

pub(crate) extern "C" fn destroy_texture<A: Api>(object: u64) -> Status {
    with_objects::<A>(|_, state| state.destroy_object(Kind::Texture, object))
}

pub(crate) extern "C" fn destroy_surface<A: Api>(object: u64) -> Status {
    with_objects::<A>(|_, state| state.destroy_object(Kind::Surface, object))
}

/// Gives back one of an object's descriptions, to the interface that made it.
fn recall<A: Layout>(mut out: Pointer, kind: Kind, object: u64, part: fn(&Origin) -> &[u8]) -> Status {
    with_objects::<A>(|_, state| {
        let origin = state.objects.get(&(kind, object)).ok_or(Error::InvalidValue)?;
        require(origin.resource.len() as u64 == A::RESOURCE_BYTES, Error::InvalidValue)?;
        out.bytes_mut(part(origin).len() as u64).map(|target| target.copy_from_slice(part(origin)))
    })
}

pub(crate) extern "C" fn texture_resource<A: Layout>(out: Pointer, object: u64) -> Status {
    recall::<A>(out, Kind::Texture, object, |origin| &origin.resource)
}

pub(crate) extern "C" fn texture_sampling<A: Layout>(out: Pointer, object: u64) -> Status {
    recall::<A>(out, Kind::Texture, object, |origin| &origin.sampling)
}

pub(crate) extern "C" fn surface_resource<A: Layout>(out: Pointer, object: u64) -> Status {
    recall::<A>(out, Kind::Surface, object, |origin| &origin.resource)
}
