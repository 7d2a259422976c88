//! Copies and fills. Each of CUDA's is one box of bytes, between two places that each have their own pitches.

use std::sync::Arc;

use super::context::{self, Context};
use super::{attribute, pinned};
use crate::abi::Pointer;
use crate::error::{Error, Result, require};

#[derive(Clone)]
pub(crate) enum Place {
    Host(Pointer),
    Device(Arc<Context>, u64),
}

impl Place {
    /// What the program says is device memory. With unified addressing it may be any context's.
    pub fn device(context: &Arc<Context>, address: u64) -> Place {
        Place::Device(owner(context, address).unwrap_or_else(|| context.clone()), address)
    }

    /// What the program says is host memory. A device address is refused here rather than left to crash the copy.
    pub fn host(context: &Arc<Context>, pointer: Pointer) -> Result<Place> {
        if !holds(context, pointer.address()) {
            Ok(Place::Host(pointer))
        } else if context.is_unified() {
            Ok(Place::Device(context.clone(), pointer.address()))
        } else {
            require(pointer.is_mapped(), Error::InvalidValue).map(|()| Place::Host(pointer))
        }
    }

    /// Memory that only its address tells apart.
    pub fn unified(context: &Arc<Context>, pointer: Pointer) -> Result<Place> {
        require(context.is_unified(), Error::InvalidDirection)?;
        let address = pointer.address();
        Ok(owner(context, address).map_or(Place::Host(pointer), |owner| Place::Device(owner, address)))
    }

    fn offset(&self, bytes: u64) -> Place {
        match self {
            Place::Host(pointer) => Place::Host(pointer.offset(bytes)),
            Place::Device(context, address) => Place::Device(context.clone(), address.wrapping_add(bytes)),
        }
    }
}

fn holds(context: &Context, address: u64) -> bool {
    let mut found = false;
    context.if_active(|state| found = state.device.allocation_at(address).is_some());
    found
}

/// The context whose allocation holds a unified address.
pub(crate) fn owner(current: &Arc<Context>, address: u64) -> Option<Arc<Context>> {
    if !current.is_unified() || pinned::find(address).is_some() {
        return None;
    }
    if holds(current, address) {
        return Some(current.clone());
    }
    context::all().into_iter().find(|other| other.id != current.id && other.is_unified() && holds(other, address))
}

/// Bytes across, rows and slices.
pub(crate) type Extent = [u64; 3];

/// One end of a copy.
#[derive(Clone)]
pub(crate) struct Side {
    pub start: Place,
    pub pitch: u64,
    pub rows_per_slice: u64,
}

impl Side {
    /// A box in linear memory, whose corner is `position` from `base`.
    pub fn pitched(base: Place, pitch: u64, rows_per_slice: u64, position: Extent, extent: Extent) -> Result<Side> {
        let ([x, y, z], [width, height, depth]) = (position, extent);
        let within_limit = matches!(base, Place::Host(_)) || pitch <= attribute::pitch().into();
        let one_row = height <= 1 && depth <= 1;
        require(one_row || (pitch >= x.saturating_add(width) && within_limit), Error::InvalidPitch)?;
        require(depth <= 1 || rows_per_slice >= y.saturating_add(height), Error::InvalidValue)?;
        Ok(Side { start: base, pitch, rows_per_slice }.moved_to(x, y, z))
    }

    pub fn moved_to(&self, x: u64, y: u64, z: u64) -> Side {
        let row = z.wrapping_mul(self.rows_per_slice).wrapping_add(y);
        Side { start: self.start.offset(row.wrapping_mul(self.pitch).wrapping_add(x)), ..*self }
    }
}

pub(crate) fn linear(to: &Place, from: &Place, bytes: u64) -> Result<()> {
    match (to.clone(), from) {
        _ if bytes == 0 => Ok(()),
        (Place::Host(to), Place::Host(from)) => to.copy_from(*from, bytes),
        (Place::Device(context, to), Place::Host(from)) => {
            context.enter(|state| Ok(state.device.write(to, from.bytes(bytes)?)?))
        }
        (Place::Host(mut to), Place::Device(context, from)) => {
            context.enter(|state| Ok(state.device.read(*from, to.bytes_mut(bytes)?)?))
        }
        (Place::Device(target, to), Place::Device(source, from)) if target.id == source.id => {
            target.enter(|state| Ok(state.device.copy(to, *from, bytes)?))
        }
        (Place::Device(target, to), Place::Device(source, from)) => between_contexts(&target, to, source, *from, bytes),
    }
}

/// Goes through the host a piece at a time, so that two contexts are never locked at once.
fn between_contexts(target: &Context, to: u64, source: &Context, from: u64, bytes: u64) -> Result<()> {
    const PIECE: u64 = 1 << 20;
    (0..bytes).step_by(PIECE as usize).try_for_each(|done| {
        let length = PIECE.min(bytes - done) as usize;
        let piece: Vec<u8> = source.enter(|state| Ok(state.device.download(from.wrapping_add(done), length)?))?;
        target.enter(|state| Ok(state.device.write(to.wrapping_add(done), &piece)?))
    })
}

pub(crate) fn boxed(to: &Side, from: &Side, extent: Extent) -> Result<()> {
    let dense = |side: &Side| side.pitch == extent[0];
    each_run(extent, dense(to) && dense(from), |y, z, bytes| {
        linear(&to.moved_to(0, y, z).start, &from.moved_to(0, y, z).start, bytes)
    })
}

/// Fills a box of device memory, whose width is a whole number of elements.
pub(crate) fn fill(side: &Side, element: &[u8], extent: Extent) -> Result<()> {
    let size = element.len() as u64;
    each_run(extent, side.pitch == extent[0], |y, z, bytes| match side.moved_to(0, y, z).start {
        Place::Device(context, address) if address % size == 0 => {
            context.enter(|state| Ok(state.device.fill(address, element, bytes / size)?))
        }
        _ => Err(Error::InvalidValue),
    })
}

/// Calls `run(y, z, bytes)` for each row, or for each slice if its rows have no gaps.
fn each_run(extent: Extent, dense: bool, mut run: impl FnMut(u64, u64, u64) -> Result<()>) -> Result<()> {
    let [width, height, depth] = extent;
    if extent.contains(&0) {
        return Ok(());
    }
    let (rows, bytes) =
        if dense { (1, width.checked_mul(height).ok_or(Error::InvalidValue)?) } else { (height, width) };
    (0..depth).try_for_each(|z| (0..rows).try_for_each(|y| run(y, z, bytes)))
}
