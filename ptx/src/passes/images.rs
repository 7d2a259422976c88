//! Gives texture and surface accesses their target's form, once it is known which of them name a reference.

use crate::ir::{Base, Builder, Class, Inst, Op, Src, logic, width};
use crate::target::Target;
use warplift_decoder::specs::fermi::field::*;

/// Where an indirect texture's slot goes in the word of its layer.
const SLOT_POSITION: u32 = 23;
/// The most registers in a run of a texture's sources.
const RUN_LENGTH: usize = 4;
const LAYERED_SURFACE: u64 = 3;

/// The values of the fields that say what `IMADSP` takes of its sources.
const AS_DESCRIBED: u64 = IMADSP_PART_C.place(3);
const LAST_HALVES: u64 = IMADSP_PART_B.place(1) | IMADSP_PART_C.place(2);
const ALL_HALVES: u64 = IMADSP_PART_A.place(2) | LAST_HALVES;

pub fn texture(builder: &mut Builder, mut inst: Inst, target: &Target) {
    let (is_reference, axes) = (matches!(inst.srcs[0].base, Base::Variable(_, 0)), inst.axes(GEOMETRY));
    if !is_reference {
        inst.set(TEXTURE_INDIRECT, 1);
    }
    if target.is_bindless {
        if !is_reference {
            inst.srcs.insert(0, Src::imm(HANDLE_WORD.max() as u32));
        }
        inst.first_run = RUN_LENGTH.min(inst.srcs.len() - 1) as u8;
        return builder.push(inst);
    }
    // On Fermi a handle is the texture's slot.
    if !is_reference {
        if !inst.has(LAYERED) {
            inst.srcs.insert(1, Src::ZERO);
        }
        inst.srcs[1] = builder.word(Op::Iscadd, SCALE.place(SLOT_POSITION.into()), &inst.srcs[..2]);
        inst.srcs[0] = Src::ZERO;
    }
    inst.first_run = axes as u8 + u8::from(inst.has(LAYERED) || !is_reference);
    builder.push(inst);
}

/// Its operands are the two words of the handle, the coordinates, and any data.
pub fn surface(builder: &mut Builder, mut inst: Inst, target: &Target) {
    if !target.is_bindless {
        inst.srcs.remove(1);
        return builder.push(inst);
    }
    let (coordinates, data) = inst.srcs[2..].split_at(inst.axes(SURFACE_GEOMETRY));
    let descriptor = descriptor(builder, [inst.srcs[0], inst.srcs[1]]);
    let (address, is_outside) = locate(builder, &inst, coordinates, &descriptor);
    let [clamps, traps] = [1, 2].map(|bounds| inst.get(SURFACE_BOUNDS) == bounds);
    let bits = WIDTH.place(inst.get(WIDTH)) | SURFACE_OFFSET_TYPE.place(2) | SURFACE_OUTSIDE.place(traps.into());
    let srcs = [&address[..], &[descriptor[1], if clamps { Src::FALSE } else { is_outside }], data].concat();
    let op = if inst.op == Op::Suld { Op::Suldga } else { Op::Sustga };
    builder.push(Inst::new(op, bits, &inst.dsts, &srcs, inst.line));
}

/// The eight words that describe a surface: in bank 0 for a reference, and in global memory for an object.
fn descriptor(builder: &mut Builder, handle: [Src; 2]) -> Vec<Src> {
    if let Base::Variable(id, _) = handle[0].base {
        return (0..8).map(|word| Src::of(Base::Variable(id, 4 * word))).collect();
    }
    let bits = WIDE_ADDRESS.mask() | WIDTH.place(width::of(16, false));
    [0, 16]
        .into_iter()
        .flat_map(|offset| builder.words(Op::Ld, bits, 4, &[Src::imm(offset), handle[0], handle[1]]))
        .collect()
}

/// The two words of a texel's address, and whether it is outside the surface.
fn locate(builder: &mut Builder, inst: &Inst, coordinates: &[Src], descriptor: &[Src]) -> ([Src; 2], Src) {
    const TESTED: [Class; 2] = [Class::Predicate, Class::Word];
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let unit = if axis == 0 { width::bytes(inst.get(WIDTH)).ilog2() } else { 0 };
        let bits = SURFACE_MORE_AXES.mask() | SUCLAMP_SIGNED.mask() | SUCLAMP_MODE.place(unit.into());
        let coordinate = coordinates.get(axis).copied().unwrap_or(Src::ZERO);
        builder.emit(Op::Suclamp, bits, &TESTED, &[coordinate, descriptor[2 + 2 * axis]])
    });
    let (offset, merged) = if inst.get(SURFACE_GEOMETRY) == 2 {
        let row = builder.word(Op::Imadsp, ALL_HALVES, &[z[1], descriptor[7], y[1]]);
        let offset = builder.word(Op::Imadsp, LAST_HALVES, &[row, descriptor[3], x[1]]);
        (offset, builder.emit(Op::Subfm, SURFACE_MORE_AXES.mask(), &TESTED, &[x[1], y[1], z[1]]))
    } else {
        let offset = builder.word(Op::Imadsp, AS_DESCRIBED, &[y[1], descriptor[3], x[1]]);
        (offset, builder.emit(Op::Subfm, 0, &TESTED, &[x[1], y[1], offset]))
    };
    let high = builder.word(Op::Sueau, 0, &[offset, merged[1], descriptor[0]]);
    if inst.get(SURFACE_GEOMETRY) != LAYERED_SURFACE {
        return ([merged[1], high], merged[0]);
    }
    let high = builder.word(Op::Imadsp, 0, &[descriptor[5], z[1], high]);
    ([merged[1], high], builder.combine(logic::OR, merged[0], z[0]))
}
