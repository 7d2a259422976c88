//! The driver's texture and surface references, which are set and read one property at a time.

use super::array::Descriptor;
use super::module::REFERENCES;
use super::{Api, Driver};
use crate::abi::{Handle, In, Out, Word};
use crate::error::{Error, Result, Status, require};
use crate::model::array::{self, ARRAYS, Format};
use crate::model::context::{self, State};
use crate::model::texture::{Reference, Sampling, Source};

const READ_AS_INTEGER: u32 = 0x01;
const NORMALIZED_COORDINATES: u32 = 0x02;
const SRGB: u32 = 0x10;

/// Runs a call on a reference, and keeps what it changes if it succeeds.
fn change(handle: Handle, body: impl FnOnce(&mut Reference, &State) -> Result<()>) -> Status {
    Driver::call(|| {
        context::find(REFERENCES.entry(handle)?.0)?.enter(|state| {
            let key = handle.id().into();
            let mut reference = state.references.get(&key).copied().unwrap_or_default();
            body(&mut reference, state).map(|()| _ = state.references.insert(key, reference))
        })
    })
}

/// Changes a reference, if the new value is `valid`.
fn set(handle: Handle, valid: bool, body: impl FnOnce(&mut Reference)) -> Status {
    change(handle, |reference, _| require(valid, Error::InvalidValue).map(|()| body(reference)))
}

fn get<T>(out: &Out<T>, handle: Handle, value: impl FnOnce(&Reference) -> Option<T>) -> Status {
    change(handle, |reference, _| out.set(value(reference).ok_or(Error::InvalidValue)?))
}

/// Makes a reference that no kernel can read. It was of no use in CUDA either.
pub(crate) extern "C" fn create(out: Out<Handle>) -> Status {
    Driver::in_context(|context| out.check().and_then(|()| out.set(REFERENCES.insert(context.id, None))))
}

pub(crate) extern "C" fn destroy(handle: Handle) -> Status {
    Driver::call(|| {
        // A module's references last as long as it does.
        if REFERENCES.get(handle)?.is_none() { REFERENCES.remove(handle).map(drop) } else { Ok(()) }
    })
}

pub(crate) extern "C" fn set_array(handle: Handle, array: Handle) -> Status {
    change(handle, |reference, _| {
        (reference.format, reference.source) = (ARRAYS.get(array)?.format, Some(Source::Array(array)));
        Ok(())
    })
}

pub(crate) extern "C" fn set_surface_array(handle: Handle, array: Handle, flags: u32) -> Status {
    let valid = flags == 0 && ARRAYS.get(array).is_ok_and(|array| array.flags & array::SURFACE != 0);
    set(handle, valid, |reference| reference.source = Some(Source::Array(array)))
}

pub(crate) extern "C" fn set_address<W: Word>(offset: Out<W>, handle: Handle, address: W, bytes: W) -> Status {
    change(handle, |reference, state| {
        reference.source = Some(state.linear_source(address.into(), bytes.into())?);
        offset.set_if_wanted(W::from_u64(reference.source.map_or(0, Source::offset)));
        Ok(())
    })
}

pub(crate) extern "C" fn set_address_2d<W: Word>(
    handle: Handle,
    descriptor: In<Descriptor<W>>,
    address: W,
    pitch: W,
) -> Status {
    change(handle, |reference, state| {
        let (format, size) = descriptor.get()?.parts()?;
        let source = state.pitched_source(address.into(), format, size, pitch.into())?;
        (reference.format, reference.source) = (format, Some(source));
        require(source.offset() == 0, Error::InvalidValue)
    })
}

pub(crate) extern "C" fn set_format(handle: Handle, format: u32, channels: u32) -> Status {
    change(handle, |reference, _| Format::from_driver(format, channels).map(|format| reference.format = format))
}

pub(crate) extern "C" fn set_address_mode(handle: Handle, axis: u32, mode: u32) -> Status {
    set(handle, axis < 3 && mode < 4, |reference| reference.sampling.address[axis as usize] = mode)
}

pub(crate) extern "C" fn set_filter(handle: Handle, mode: u32) -> Status {
    set(handle, mode < 2, |reference| reference.sampling.filter = mode)
}

pub(crate) extern "C" fn set_flags(handle: Handle, flags: u32) -> Status {
    change(handle, |reference, _| apply_flags(&mut reference.sampling, flags))
}

pub(super) fn apply_flags(sampling: &mut Sampling, flags: u32) -> Result<()> {
    require(flags & !(READ_AS_INTEGER | NORMALIZED_COORDINATES | SRGB) == 0, Error::InvalidValue)?;
    sampling.reads_normalized = flags & READ_AS_INTEGER == 0;
    sampling.normalized = flags & NORMALIZED_COORDINATES != 0;
    sampling.srgb = flags & SRGB != 0;
    Ok(())
}

pub(crate) extern "C" fn set_mipmap_filter(handle: Handle, mode: u32) -> Status {
    set(handle, mode < 2, |reference| reference.sampling.mipmaps.filter = mode)
}

pub(crate) extern "C" fn set_mipmap_bias(handle: Handle, bias: f32) -> Status {
    set(handle, !bias.is_nan(), |reference| reference.sampling.mipmaps.bias = bias)
}

pub(crate) extern "C" fn set_mipmap_range(handle: Handle, lowest: f32, highest: f32) -> Status {
    set(handle, lowest <= highest, |reference| reference.sampling.mipmaps.range = [lowest, highest])
}

pub(crate) extern "C" fn set_anisotropy(handle: Handle, most: u32) -> Status {
    set(handle, true, |reference| reference.sampling.mipmaps.anisotropy = most)
}

pub(crate) extern "C" fn get_array(out: Out<Handle>, handle: Handle) -> Status {
    get(&out, handle, |reference| match reference.source? {
        Source::Array(array) => Some(array),
        _ => None,
    })
}

pub(crate) extern "C" fn get_address<W: Word>(out: Out<W>, handle: Handle) -> Status {
    get(&out, handle, |reference| match reference.source? {
        Source::Linear { start, .. } | Source::Pitched { start, .. } => Some(W::from_u64(start)),
        Source::Array(_) => None,
    })
}

pub(crate) extern "C" fn get_format(format: Out<u32>, channels: Out<u32>, handle: Handle) -> Status {
    change(handle, |reference, _| {
        format.set_if_wanted(reference.format.driver_code());
        channels.set_if_wanted(reference.format.channels);
        Ok(())
    })
}

pub(crate) extern "C" fn get_address_mode(out: Out<u32>, handle: Handle, axis: u32) -> Status {
    get(&out, handle, |reference| reference.sampling.address.get(axis as usize).copied())
}

pub(crate) extern "C" fn get_filter(out: Out<u32>, handle: Handle) -> Status {
    get(&out, handle, |reference| Some(reference.sampling.filter))
}

pub(crate) extern "C" fn get_flags(out: Out<u32>, handle: Handle) -> Status {
    get(&out, handle, |Reference { sampling, .. }| {
        let as_integer = if sampling.reads_normalized { 0 } else { READ_AS_INTEGER };
        let srgb = if sampling.srgb { SRGB } else { 0 };
        Some(as_integer | srgb | if sampling.normalized { NORMALIZED_COORDINATES } else { 0 })
    })
}

pub(crate) extern "C" fn get_mipmap_filter(out: Out<u32>, handle: Handle) -> Status {
    get(&out, handle, |reference| Some(reference.sampling.mipmaps.filter))
}

pub(crate) extern "C" fn get_mipmap_bias(out: Out<f32>, handle: Handle) -> Status {
    get(&out, handle, |reference| Some(reference.sampling.mipmaps.bias))
}

pub(crate) extern "C" fn get_mipmap_range(lowest: Out<f32>, highest: Out<f32>, handle: Handle) -> Status {
    change(handle, |reference, _| {
        let [low, high] = reference.sampling.mipmaps.range;
        lowest.set(low).and(highest.set(high))
    })
}

pub(crate) extern "C" fn get_anisotropy(out: Out<u32>, handle: Handle) -> Status {
    get(&out, handle, |reference| Some(reference.sampling.mipmaps.anisotropy))
}
