//! Replaces the operations that take two instructions, which pass a carry in the condition code.
//!
//! Nothing that later passes put between them changes the condition code.

use super::definitions::Definitions;
use crate::ir::{Builder, Function, Inst, Op, Src, Value, product_sign};
use warplift_decoder::specs::fermi::field::*;

const CC: u64 = WRITES_CC.mask();
const X: u64 = EXTENDED.mask();

pub fn macros(function: &mut Function) {
    let mut definitions = Definitions::default();
    // The block, and the carry that the condition code holds in it.
    let mut held = None;
    Builder::rewrite(function, |builder, inst| {
        definitions.record(&inst);
        let (block, srcs) = (builder.block, &inst.srcs);
        if inst.op == Op::AddCarry {
            add_carry(builder, &inst, held == Some((block, srcs[2])));
            held = Some((block, inst.dsts[1].into()));
            return;
        }
        if matches!(inst.op, Op::Add64 | Op::Isetp64 | Op::Call(_)) {
            held = None;
        }
        match inst.op {
            Op::Add64 => add64(builder, &inst, &definitions),
            Op::Isetp64 => {
                push(builder, Op::Iadd, CC, &[], &[srcs[0], srcs[2].negated()]);
                push(builder, Op::Isetp, inst.bits | X, &inst.dsts, &[srcs[1], srcs[3], srcs[4]]);
            }
            _ => builder.push(inst),
        }
    });
}

fn push(builder: &mut Builder, op: Op, bits: u64, dsts: &[Value], srcs: &[Src]) {
    builder.push(Inst::new(op, bits, dsts, srcs, builder.line));
}

fn add64(builder: &mut Builder, inst: &Inst, definitions: &Definitions) {
    let ((low, high), (a, b)) = (inst.dsts.split_at(1), inst.srcs.split_at(2));
    let orders = [(a, b), (b, a)].into_iter().filter(|_| !b[0].neg);
    if let Some(((factors, sign), addend)) = orders.clone().find_map(|(x, y)| Some((whole_product(x, definitions)?, y)))
    {
        push(builder, Op::Imad, sign | CC, low, &[factors[0], factors[1], addend[0]]);
        push(builder, Op::Imad, sign | HIGH.mask() | IMAD_EXTENDED.mask(), high, &[factors[0], factors[1], addend[1]]);
        return;
    }
    match orders.into_iter().find_map(|(x, y)| Some((definitions.with_number(x[0], Op::Shl, 0)?, y))) {
        Some(((index, count), addend)) => {
            push(builder, Op::Iscadd, SCALE.place(count.into()) | CC, low, &[index, addend[0]])
        }
        None => push(builder, Op::Iadd, CC, low, &[a[0], b[0]]),
    }
    push(builder, Op::Iadd, X, high, &[a[1], b[1]]);
}

/// The factors and the modifiers of two words that are the whole product of two words.
fn whole_product(words: &[Src], definitions: &Definitions) -> Option<([Src; 2], u64)> {
    let (low, high) = (definitions.get(words[0])?, definitions.get(words[1])?);
    let sign = product_sign(high.has(SIGNED));
    match (low.op, high.op) {
        (Op::Imul, Op::Imul) if !low.has(HIGH) && high.has(HIGH) && low.srcs == high.srcs => {
            Some(([low.srcs[0], low.srcs[1]], sign))
        }
        (Op::Shl, Op::Shr) if low.srcs[0] == high.srcs[0] => {
            let (left, right) = (low.srcs[1].bits()?, high.srcs[1].bits()?);
            (left < 31 && right == 32 - left).then(|| ([low.srcs[0], Src::imm(1 << left)], sign))
        }
        _ => None,
    }
}

fn add_carry(builder: &mut Builder, inst: &Inst, is_held: bool) {
    let (terms, carry) = (&inst.srcs[..2], inst.srcs[2]);
    // A plain sum carries in 0, and a plain difference 1.
    let is_plain = carry == Src::imm(terms[1].neg.into());
    if !is_plain && !is_held {
        push(builder, Op::Iadd, CC, &[], &[carry, Src::imm(u32::MAX)]);
    }
    push(builder, Op::Iadd, if is_plain { CC } else { CC | X }, &inst.dsts[..1], terms);
    push(builder, Op::Iadd, X, &inst.dsts[1..], &[Src::ZERO, Src::ZERO]);
}
