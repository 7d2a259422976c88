//! Textures and surfaces.

use super::atomic::OPERATIONS;
use super::operand::{lanes, name, narrow};
use super::scope::Binding;
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src, Words, width};
use crate::program::Item;
use crate::syntax::{Operand, Space, Term, Type};
use warplift_decoder::specs::fermi::field::*;
use warplift_loader::Arch;

/// The words of a texture's descriptor, by the query that reads each.
#[rustfmt::skip]
const TEXTURE_FACTS: [&str; 12] = [
    "width", "height", "depth", "addr_mode_0", "addr_mode_1", "addr_mode_2", "filter_mode", "normalized_coords",
    "channel_data_type", "channel_order", "array_size", "num_mipmap_levels",
];
const SURFACE_FACTS: [&str; 6] = ["width", "height", "depth", "channel_data_type", "channel_order", "memory_layout"];
const LEVEL_ZERO: u64 = 1;
const LEVEL_GIVEN: u64 = 3;
const LAYERED_SURFACE: u64 = 3;

#[derive(Clone, Copy)]
struct Geometry {
    /// The machine's number for it.
    shape: u64,
    is_layered: bool,
}

impl Geometry {
    fn of(i: &mut Parts) -> Result<Geometry> {
        let index = i.required(&["1d", "2d", "3d", "cube", "a1d", "a2d", "acube"])?;
        Ok(Geometry { shape: [0, 1, 2, 3, 0, 1, 3][index as usize], is_layered: index >= 4 })
    }

    fn axes(self) -> usize {
        (self.shape as usize + 1).min(3)
    }
}

/// Where in which image an access goes.
struct Site {
    handle: Words,
    layer: Option<Src>,
    coordinates: Vec<Src>,
}

impl<'a> Lowerer<'a, '_> {
    /// The first `count` lanes of a vector, which may be padded.
    fn components(&mut self, operand: &Operand<'a>, count: usize) -> Result<Vec<Operand<'a>>> {
        match &operand.term {
            Term::Vector(all) if all.len() >= count => Ok(all[..count].to_vec()),
            _ => lanes(operand, count as u32),
        }
    }

    fn site(&mut self, i: &Parts, operand: &Operand<'a>, geometry: Geometry, ty: Type) -> Result<Site> {
        let (image, vector) = match &operand.term {
            Term::Address(parts) if parts.len() == 2 => (&parts[0], &parts[1]),
            Term::Address(parts) if parts.len() == 3 => {
                return Err(parts[1].at.invalid("samplers apart from textures (texmode_independent) aren't supported"));
            }
            _ => return Err(operand.at.invalid("expected `[image, {coordinates}]`")),
        };
        let mut components = self.components(vector, geometry.axes() + usize::from(geometry.is_layered))?;
        let layer =
            geometry.is_layered.then(|| components.remove(0)).map(|layer| self.read_word(&layer)).transpose()?;
        let coordinates = components.iter().map(|axis| Ok(self.read(axis, ty)?[0])).collect::<Result<_>>()?;
        Ok(Site { handle: self.handle(i, image)?, layer, coordinates })
    }

    /// A register holds the handle of a reference, or else of an object, which Fermi has none of.
    fn handle(&mut self, i: &Parts, image: &Operand<'a>) -> Result<Words> {
        let Some(Binding::Register(register)) = self.find(name(image)?) else { return self.read(image, Type::U64) };
        let module = &self.program.module;
        let references = if i.opcode().starts_with("su") { &module.surfaces } else { &module.textures };
        if references.is_empty() && !self.program.target.is_bindless {
            return Err(i.at().needs(&format!("{} on an object", i.opcode()), Arch(30)));
        }
        self.read(image, Type::U32.with_bits(register.ty.bits.max(32)))
    }

    pub fn tex(&mut self, i: &mut Parts<'a, '_>) -> Result {
        if i.has("2dms") || i.has("a2dms") {
            return Err(i.needs(Arch(35)));
        }
        let gathered = if i.opcode() == "tld4" { Some(i.required(&["r", "g", "b", "a"])?) } else { None };
        let (detail, mut geometry) = (i.choice(&["base", "level", "grad"]).unwrap_or(0) as usize, Geometry::of(i)?);
        let (has_level, has_gradients) = (detail == 1, detail == 2);
        i.required(&["v4"])?;
        let (ty, coordinate_type) = (i.ty_where(|ty| ty.bits == 32)?, i.ty_where(|ty| ty.bits == 32)?);
        let operands = i.exactly(2 + detail)?;
        let mut site = self.site(i, &operands[1], geometry, coordinate_type)?;
        let (op, mode) = match gathered {
            Some(component) => (Op::Tld4, GATHER_COMPONENT.place(component)),
            None if has_gradients && geometry.shape > 1 => {
                return Err(i.invalid("gradients are supported in 1D and 2D only"));
            }
            None if has_gradients => (Op::Txd, 0),
            None if !coordinate_type.is_float() => (Op::Tld, TLD_LEVEL.place(has_level.into())),
            None => (Op::Tex, LEVEL_MODE.place(if has_level { LEVEL_GIVEN } else { LEVEL_ZERO })),
        };
        // A 1D array is a 2D one with a single row.
        if op == Op::Tex && geometry.shape == 0 && !geometry.is_layered {
            geometry.shape = 1;
            site.coordinates.push(Src::ZERO);
        }
        let mut srcs = vec![site.handle[0]];
        srcs.extend(site.layer.map(|layer| self.min(layer, Src::imm(u16::MAX.into()), false)));
        srcs.extend(site.coordinates);
        if has_level {
            srcs.push(self.read(&operands[2], coordinate_type)?[0]);
        }
        if has_gradients {
            let along =
                [self.components(&operands[2], geometry.axes())?, self.components(&operands[3], geometry.axes())?];
            for derivative in along[0].iter().zip(&along[1]).flat_map(|(x, y)| [x, y]) {
                srcs.push(self.read(derivative, Type::F32)?[0]);
            }
        }
        let bits =
            mode | GEOMETRY.place(geometry.shape) | LAYERED.place(geometry.is_layered.into()) | COMPONENTS.mask();
        let texel = self.words(op, bits, 4, &srcs);
        self.unpack(&operands[0], ty, 4, &texel, 0)
    }

    pub fn surface(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (is_formatted, geometry) = (i.required(&["b", "p"])? == 1, Geometry::of(i)?);
        let bounds = SURFACE_BOUNDS.place(i.required(&["zero", "clamp", "trap"])?);
        i.choice(&["ca", "cg", "cs", "cv", "wb", "wt"]);
        let (count, ty, [first, second]) = (i.lanes(), i.data_type()?, i.operands()?);
        let (bytes, is_load) = (count * ty.bytes(), i.opcode() == "suld");
        if geometry.shape > 2 || bytes > 16 || is_formatted && (is_load || ty.bits != 32) {
            return Err(i.unknown_form());
        }
        if self.program.target.is_bindless && (is_formatted || i.opcode() == "sured") {
            return Err(i.invalid("formatted stores and reductions on surfaces are supported for sm_20 only"));
        }
        let mut site = self.site(i, if is_load { second } else { first }, geometry, Type::S32)?;
        if let Some(layer) = site.layer {
            site.coordinates.resize(2, Src::ZERO);
            site.coordinates.push(layer);
        }
        let bits = bounds | SURFACE_GEOMETRY.place(if geometry.is_layered { LAYERED_SURFACE } else { geometry.shape });
        let (mut srcs, width) =
            ([site.handle.to_vec(), site.coordinates].concat(), WIDTH.place(width::of(bytes, false)));
        if is_load {
            let words = self.words(Op::Suld, bits | width, bytes.div_ceil(4) as usize, &srcs);
            return self.unpack(first, ty, count, &words, 0);
        }
        srcs.extend(self.pack(second, ty, count)?);
        if i.opcode() == "sust" {
            let format = if is_formatted { SURFACE_COMPONENTS.place((1 << count) - 1) } else { width };
            self.emit(Op::Sust, bits | format, &[], &srcs);
            return Ok(());
        }
        let operation = i.required(&OPERATIONS[..8])?;
        if bytes != 4 || ty.is_signed() && matches!(OPERATIONS[operation as usize], "min" | "max") {
            return Err(i.invalid("only reductions of unsigned words are supported on surfaces"));
        }
        // The machine counts words here.
        srcs[2] = self.shr(srcs[2], Src::imm(if is_formatted { 0 } else { 2 }), true);
        self.emit(Op::Sured, bits | ATOMIC_OP.place(operation), &[], &srcs);
        Ok(())
    }

    /// `txq` and `suq`, which read what the driver says of the image.
    pub fn query(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let is_texture = i.opcode() == "txq";
        let (space, facts) =
            if is_texture { (Space::Texture, &TEXTURE_FACTS[..]) } else { (Space::Surface, &SURFACE_FACTS[..]) };
        let fact = if !is_texture && i.flag("array_size") { 2 } else { i.required(facts)? };
        let (ty, [d, a]) = (i.ty_where(|ty| ty.bits == 32)?, i.operands()?);
        let image = match &a.term {
            Term::Address(parts) if parts.len() == 1 => name(&parts[0])?,
            _ => return Err(a.at.invalid("expected `[image]`")),
        };
        let id = match self.find(image) {
            Some(Binding::Item(Item::Variable(id))) if self.program.variable(id).space == space => id,
            _ => return Err(image.at.invalid("a query needs the name of a texture or a surface reference")),
        };
        self.program.name_image(id);
        let word = self.program.descriptor(id)?.after(fact as u16);
        self.write(d, ty, narrow(word.into()))
    }
}
