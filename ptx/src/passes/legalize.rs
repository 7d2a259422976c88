//! Puts in registers the operands that an instruction can't take as they are, and applies the calling convention.

use super::images;
use crate::ir::{Area, Base, BlockId, Builder, Callee, Function, Inst, Op, Place, Slot, Src};
use crate::target::{ARGUMENT_REGISTERS, Target};

/// For how many instructions a constant stays in its register to be used again.
const REUSE_DISTANCE: usize = 12;

/// A constant that is in a register.
struct Loaded {
    constant: Base,
    register: Base,
    block: BlockId,
    /// The length of the block when it was last used.
    used_at: usize,
}

pub fn operands(function: &mut Function, target: &Target) {
    Builder::rewrite(function, |builder, inst| match inst.op {
        Op::Arguments | Op::Results | Op::Call(_) => pass_on_stack(builder, inst),
        Op::Suld | Op::Sust | Op::Sured => images::surface(builder, inst, target),
        op if op.fetches_texel() => images::texture(builder, inst, target),
        _ => builder.push(inst),
    });
    let mut loaded = Vec::new();
    Builder::rewrite(function, |builder, mut inst| {
        if let (Op::Ldl | Op::Stl, Some(&address @ Src { base: Base::Frame(..), .. })) = (inst.op, inst.srcs.get(1))
            && inst.srcs[0] == Src::ZERO
        {
            (inst.srcs[0], inst.srcs[1]) = (address, Src::of(Base::StackPointer));
        }
        if inst.commutes() && is_better_second(inst.srcs[0], inst.srcs[inst.src_slots()[1].1.start]) {
            inst.commute();
        }
        // An index's scale serves several addresses, whose bases differ.
        if inst.op == Op::Imad && inst.srcs[1].bits().is_some() && matches!(inst.srcs[2].base, Base::Constant(_)) {
            inst.srcs[1].base = load(builder, inst.srcs[1].base, &mut loaded);
        }
        let mut takes_constant = true;
        for (slot, range) in inst.src_slots() {
            let words = &mut inst.srcs[range];
            if !accepts(slot, words, &mut takes_constant) {
                words.iter_mut().for_each(|word| word.base = load(builder, word.base, &mut loaded));
            }
        }
        builder.push(inst);
    });
}

/// Only the second operand can be anything but a register.
fn is_better_second(first: Src, second: Src) -> bool {
    first.register().is_none() && second.register().is_some()
}

/// Whether a slot takes these words as they are. Only one operand of an instruction can be a constant.
fn accepts(slot: Slot, words: &[Src], takes_constant: &mut bool) -> bool {
    let is_constant = match (words[0].base, words.get(1).map(|high| high.base)) {
        (_, None) if words[0].register().is_some() => return true,
        (Base::Immediate(_) | Base::Constant(_) | Base::Variable(..), None) => true,
        (Base::Immediate(_), Some(Base::Immediate(_))) => true,
        (Base::Constant(low), Some(Base::Constant(high))) => low.offset % 8 == 0 && high == low.after(1),
        _ => false,
    };
    match slot.place {
        Place::Predicate(_) | Place::Immediate(_) | Place::Fixed(_) => true,
        Place::Second | Place::Third => is_constant && std::mem::take(takes_constant),
        Place::Either { immediate, .. } => {
            matches!(words[0].base, Base::Variable(..))
                || words[0].bits().is_some_and(|bits| u64::from(bits) <= immediate.max())
        }
        Place::Register(_) => false,
    }
}

fn load(builder: &mut Builder, constant: Base, loaded: &mut Vec<Loaded>) -> Base {
    if let Base::Value(_) = constant {
        return constant;
    }
    let (block, used_at) = (builder.block, builder.function.blocks[builder.block].insts.len());
    loaded.retain(|earlier| earlier.block == block && earlier.used_at + REUSE_DISTANCE >= used_at);
    if let Some(earlier) = loaded.iter_mut().find(|earlier| earlier.constant == constant) {
        earlier.used_at = used_at;
        return earlier.register;
    }
    let register = builder.word(Op::Copy, 0, &[Src::of(constant)]).base;
    loaded.push(Loaded { constant, register, block, used_at });
    register
}

/// The words past those that fit in registers go through the bottom of the caller's frame.
fn pass_on_stack(builder: &mut Builder, mut inst: Inst) {
    let area = if matches!(inst.op, Op::Call(_)) { Area::Outgoing } else { Area::Incoming };
    let places = (0..).step_by(4).map(|offset| Src::of(Base::Frame(area, offset)));
    let end = inst.srcs.len() - usize::from(inst.op == Op::Call(Callee::Pointer));
    for (word, place) in inst.srcs.drain(ARGUMENT_REGISTERS.min(end)..end).zip(places.clone()) {
        builder.store_local(place, word);
    }
    let extra: Vec<_> = inst.dsts.drain(ARGUMENT_REGISTERS.min(inst.dsts.len())..).collect();
    builder.push(inst);
    for (dst, place) in extra.into_iter().zip(places) {
        builder.load_local(place);
        builder.last().dsts[0] = dst;
    }
}
