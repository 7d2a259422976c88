//! Keeps in registers the local variables that are only ever accessed at known places.

use crate::ir::{Area, Base, Builder, Class, Function, Inst, Op, Value, width};
use warplift_decoder::specs::fermi::field::WIDTH;

/// A larger variable would only be spilled again.
const LARGEST_BYTES: u32 = 512;

/// The object and the offset of an aligned access that lies within the object.
fn place(inst: &Inst, function: &Function) -> Option<(usize, u32)> {
    let is_plain = matches!(inst.op, Op::Ldl | Op::Stl) && !inst.is_volatile && inst.srcs[0].bits() == Some(0);
    let Base::Frame(Area::Object(index), offset) = inst.srcs.get(1).filter(|_| is_plain)?.base else { return None };
    let (offset, bytes) = (u32::try_from(offset).ok()?, width::bytes(inst.get(WIDTH)));
    (offset % bytes == 0 && offset + bytes <= function.objects[index as usize].size).then_some((index as usize, offset))
}

/// Says whether there were any. If so, their words are assigned more than once.
pub fn locals(function: &mut Function) -> bool {
    // Each object's mentions, less those that are plain accesses.
    let (mut escapes, mut accesses) = (vec![0; function.objects.len()], vec![0; function.objects.len()]);
    for src in function.blocks.iter().flat_map(|block| block.srcs()) {
        if let Base::Frame(Area::Object(index), _) = src.base {
            escapes[index as usize] += 1;
        }
    }
    for (index, _) in function.insts().filter_map(|inst| place(inst, function)) {
        escapes[index] -= 1;
        accesses[index] += 1;
    }
    let mut variables: Vec<Vec<Value>> = vec![Vec::new(); escapes.len()];
    for (index, words) in variables.iter_mut().enumerate() {
        let size = function.objects[index].size;
        if escapes[index] == 0 && accesses[index] > 0 && size <= LARGEST_BYTES {
            words.resize_with(size.div_ceil(4) as usize, || function.new_value(Class::Word));
        }
    }
    if variables.iter().all(Vec::is_empty) {
        return false;
    }
    Builder::rewrite(function, |builder, inst| match place(&inst, &builder.function) {
        Some((index, offset)) if !variables[index].is_empty() => {
            access(builder, &inst, &variables[index][offset as usize / 4..], offset % 4 * 8);
        }
        _ => builder.push(inst),
    });
    true
}

fn access(builder: &mut Builder, inst: &Inst, words: &[Value], position: u32) {
    let bits = 8 * width::bytes(inst.get(WIDTH));
    for (&dst, &word) in inst.dsts.iter().zip(words) {
        let loaded = builder.extract(word.into(), position, bits, inst.get(WIDTH) % 2 == 1);
        builder.assign(dst, loaded);
    }
    for (&data, &word) in inst.srcs[2..].iter().zip(words) {
        let stored = if bits < 32 { builder.insert(data, position, bits, word.into()) } else { data };
        builder.assign(word, stored);
    }
}
