//! Joins the guards that every warp of a block would repeat, such as those on pointers among the parameters.
//!
//! Hoisting then works out one word for the block, and each warp tests only that. If it fails, the region is compiled
//! again with its guards apart, to learn which guess was wrong.

use crate::ir::{Func, Relation, Sign};
use crate::jit::mir::{Builder, Context, Guard, Id, Op, Region, Test, rewrite};
use crate::jit::request::Guess;

pub(in crate::jit) fn run(region: &mut Region, cx: &mut Context) {
    let joined: Vec<Id> = region.ids().filter(|&id| is_for_block(region, id)).collect();
    if joined.len() < 2 || joined.iter().any(|&id| cx.lessons.forbids(region[id].site.pc, Guess::Block)) {
        return;
    }
    let old = region.clone();
    rewrite(region, cx, |b, _, id| {
        // It goes first, since later guards may load through what it has tested.
        if id.index() == 0 {
            add_joint_guard(b, &old, &joined);
        }
        joined.binary_search(&id).is_ok().then(|| b.add(Op::Nothing))
    });
}

/// Guesses about branches are left out, as they are expected to fail now and then.
fn is_for_block(region: &Region, id: Id) -> bool {
    let Op::Guard(guard) = region[id].op else { return false };
    let is_about_branch = matches!(guard.guess, Guess::Cold | Guess::Interior);
    region.is_scalar(&guard) && region[guard.value].block_uniform && !is_about_branch
}

fn add_joint_guard(b: &mut Builder, old: &Region, guards: &[Id]) {
    let needed = old.reachable_from(|id| guards.binary_search(&id).is_ok());
    let (mut copies, mut failures) = (vec![None; old.len()], Vec::new());
    let own_site = b.site;
    for id in old.ids().filter(|id| needed[id.index()]) {
        let mut op = old[id].op;
        op.visit_operands(|operand| *operand = copies[operand.index()].expect("operands come first"));
        b.site = old[id].site;
        if let Op::Guard(guard) = op {
            failures.push(failure(b, guard));
        } else {
            copies[id.index()] = Some(b.add(op));
        }
    }
    failures.sort_unstable();
    failures.dedup();
    let (zero, lanes) = (b.word(0), b.all());
    let value = failures.into_iter().fold(zero, |any, fails| b.binary(Func::Or, any, fails));
    b.add(Op::Guard(Guard { value, test: Test::AtMost(0), lanes, guess: Guess::Block }));
    b.site = own_site;
}

/// A word that is zero unless a guard fails.
fn failure(b: &mut Builder, Guard { value, test, .. }: Guard) -> Id {
    const ABOVE: Func = Func::Compare(Relation::GT, Sign::Unsigned);
    let fails = match test {
        Test::AtMost(limit) if limit & limit.wrapping_add(1) == 0 => return b.with(Func::And, value, !limit),
        Test::AtMost(limit) => b.with(ABOVE, value, limit),
        Test::Within(area, bytes) => {
            let [length, room] = [0, bytes].map(|bytes| b.add(Op::Room(area, bytes)));
            let is_too_small = b.with(Func::Compare(Relation::LT, Sign::Unsigned), length, bytes);
            let is_beyond = b.binary(ABOVE, value, room);
            b.binary(Func::BoolOr, is_too_small, is_beyond)
        }
        _ if b[value].boolean => value,
        _ => return value,
    };
    b.add(Op::Ballot(fails))
}
