//! Surfaces: arrays that kernels read and write without a sampler.

use super::sample::Place;
use super::view::View;
use super::{Lanes, Stray, TexelType, lanes_of};
use crate::FaultKind;
use crate::memory::atomic::{self, update_word};
use warplift_translator::eval::{self, SfuMode};
use warplift_translator::ir::{AtomicOp, Bounds, Func, Rounding, Sign, Value, Width};
use warplift_translator::state::Row;

/// One instruction's access. Nothing is inside a surface that isn't bound.
pub(super) struct Access<'a> {
    pub view: Option<&'a View>,
    pub place: &'a Place<'a>,
    pub mask: u32,
}

/// Bytes inside a surface.
struct Spot {
    address: u64,
    host: *mut u8,
}

impl Access<'_> {
    pub fn size(&self, out: &mut [Row; 4]) {
        let words = self.view.map_or([0; 4], |view| {
            let [width, height, depth] = view.image.reported_size();
            [width, height, depth, view.image.texel_bytes()]
        });
        *out = words.map(|word| Row([word; _]));
    }

    pub fn load(&self, width: Width, bounds: Bounds, out: &mut [Row; 4]) -> Result<(), Stray> {
        *out = Default::default();
        self.each_spot(width.bytes(), 1, bounds, |lane, spot| {
            // SAFETY: the spot has that many bytes, and is aligned.
            let words = unsafe { atomic::read(spot.host, width) };
            out.iter_mut().zip(words).for_each(|(row, word)| row.0[lane] = word);
        })
    }

    pub fn store(&self, width: Width, bounds: Bounds, values: [&Lanes<u32>; 4]) -> Result<(), Stray> {
        self.each_spot(width.bytes(), 1, bounds, |lane, spot| {
            // SAFETY: the spot has that many bytes, and is aligned.
            unsafe { atomic::write(spot.host, width, values.map(|value| value[lane])) };
        })
    }

    pub fn store_formatted(&self, bounds: Bounds, values: [&Lanes<u32>; 4]) -> Result<(), Stray> {
        let (texel, channels) = self.view.map_or((TexelType::U8, 1), |view| (view.image.texel, view.image.channels));
        let (each, bytes) = (texel.bytes() as usize, texel.bytes() * channels);
        let width = match bytes {
            1 => Width::Byte(Sign::Unsigned),
            2 => Width::Half(Sign::Unsigned),
            4 => Width::Word,
            8 => Width::Double,
            _ => Width::Quad,
        };
        self.each_spot(width.bytes(), bytes, bounds, |lane, spot| {
            let mut words = [0u32; 4];
            let places = bytemuck::bytes_of_mut(&mut words).chunks_mut(each);
            for (place, value) in places.zip(&values[..channels as usize]) {
                place.copy_from_slice(&narrowed(value[lane], texel).to_le_bytes()[..each]);
            }
            // SAFETY: the spot has a texel's bytes, and is aligned.
            unsafe { atomic::write(spot.host, width, words) };
        })
    }

    pub fn reduce<'a>(
        &self,
        combine: AtomicOp,
        bounds: Bounds,
        value: Value,
        operand: &dyn Fn(Value) -> &'a Lanes<u32>,
    ) -> Result<(), Stray> {
        // The surface's format says whether its words have a sign (PTX manual, `sured.p`).
        let is_signed = self.view.is_some_and(|view| view.image.texel == TexelType::I32);
        let combine = match combine {
            AtomicOp::Min(_) if is_signed => AtomicOp::Min(Sign::Signed),
            AtomicOp::Max(_) if is_signed => AtomicOp::Max(Sign::Signed),
            _ => combine,
        };
        self.each_spot(4, 1, bounds, |lane, spot| {
            let new = if let AtomicOp::CompareExchange(new) = combine { operand(new)[lane] } else { 0 };
            // SAFETY: the spot has four bytes, and is aligned.
            unsafe { update_word(spot.host.cast(), combine, operand(value)[lane], new) };
        })
    }

    pub fn address(&self, width: Width, bounds: Bounds, out: &mut [Row; 4]) -> Result<(), Stray> {
        *out = [0, 0, 1, 0].map(|word| Row([word; _]));
        self.each_spot(width.bytes(), 1, bounds, |lane, spot| {
            (out[0].0[lane], out[1].0[lane], out[2].0[lane]) = (spot.address as u32, (spot.address >> 32) as u32, 0);
        })
    }

    /// Visits the lanes whose `bytes` bytes are inside, lowest first. x counts in `unit`s of bytes.
    fn each_spot(
        &self,
        bytes: u32,
        unit: u32,
        bounds: Bounds,
        mut visit: impl FnMut(usize, Spot),
    ) -> Result<(), Stray> {
        for lane in lanes_of(self.mask) {
            let [x, y, z] = [0, 1, 2].map(|axis| i64::from(self.place.coordinate(axis)[lane] as i32));
            let at = [x * i64::from(unit), y, self.place.layer.map_or(z, |layer| (layer[lane] as i32).into())];
            let stray = |kind, problem: String| {
                let message = format!("{bytes} bytes at x = {}, y = {}, z = {} {problem}", at[0], at[1], at[2]);
                Stray { lane, kind, message }
            };
            match self.view.and_then(|view| spot(view, at, bytes, bounds)) {
                Some(spot) if spot.address.is_multiple_of(bytes.into()) => visit(lane, spot),
                Some(_) => return Err(stray(FaultKind::Misaligned, "of a surface are not aligned".into())),
                None if bounds == Bounds::Trap => return Err(stray(FaultKind::OutOfBounds, self.outside())),
                None => {}
            }
        }
        Ok(())
    }

    fn outside(&self) -> String {
        match self.view.map(extent) {
            Some([row, rows, slices]) => format!("are outside a surface of {row} bytes by {rows} by {slices}"),
            None => "are in a surface that isn't bound".into(),
        }
    }
}

/// Bytes in a row, rows in a slice, and slices.
fn extent(view: &View) -> [i64; 3] {
    let image = &view.image;
    let [_, height, depth] = image.sides();
    [image.row_bytes() as i64, height.into(), (depth * image.faces() * image.layers.max(1)).into()]
}

fn spot(view: &View, at: [i64; 3], bytes: u32, bounds: Bounds) -> Option<Spot> {
    let ([row, rows, slices], size) = (extent(view), i64::from(bytes));
    let last = [row / size * size - size, rows - 1, slices - 1];
    let mut offset = 0;
    for ((at, last), stride) in at.into_iter().zip(last).zip([1, view.strides[1], view.strides[2]]) {
        let at = if bounds == Bounds::Clamp { at.min(last).max(0) } else { at };
        offset += (0..=last).contains(&at).then(|| at as u32 * stride)?;
    }
    Some(Spot { address: view.image.address + u64::from(offset), host: view.locate(offset, bytes)? })
}

/// A register's value as a channel of a texel. Integers saturate.
fn narrowed(value: u32, texel: TexelType) -> u32 {
    match (texel, texel.full_scale()) {
        (TexelType::F16, _) => {
            eval::scalar(Func::FloatToHalf(Rounding::Nearest), SfuMode::Fast, [value.into(), 0, 0]) as u32
        }
        (TexelType::I8 | TexelType::I16, Some(most)) => (value as i32).clamp(!i32::from(most), most.into()) as u32,
        (_, Some(most)) => value.min(most.into()),
        (_, None) => value,
    }
}
