//! What to compile, and for what.

use super::constants::Constants;
use super::profile::Profile;
use crate::ir::{Join, Pc};
use crate::state::Warp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Everything besides the program and the host that decides the generated code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// The block's size.
    pub block: [u32; 3],
    /// What some words of the constant banks hold.
    pub constants: Constants,
    /// Whether special functions must match the card bit for bit.
    pub exact_sfu: bool,
    /// Where the code starts, if not at the start of the kernel.
    pub root: Option<Root>,
    /// What earlier code guessed wrongly too often.
    pub lessons: Lessons,
    /// Which way branches have gone.
    pub profile: Profile,
}

/// A place in the middle of a kernel, for code that the kernel's own doesn't reach: past an indirect branch, or
/// in a recursive call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Root {
    pub(super) pc: Pc,
    /// The reconvergence stack above the innermost call.
    pub(super) stack: Vec<(Option<Join>, Pc)>,
    /// Whether there is such a call, with unknown callers beneath it.
    pub(super) nested: bool,
}

impl Root {
    /// Where this warp is, unless its stack is too deep to compile.
    pub fn of(warp: &Warp) -> Option<Root> {
        let call = warp.stack.iter().rposition(|entry| entry.join == Some(Join::Return));
        let frame = &warp.stack[call.map_or(0, |call| call + 1)..];
        let stack = || frame.iter().map(|entry| (entry.join, entry.target)).collect();
        (frame.len() <= super::graph::DEPTH_LIMIT).then(|| Root { pc: warp.pc, stack: stack(), nested: call.is_some() })
    }
}

/// Something that generated code assumes of an instruction, and guards as it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Guess {
    /// The warp's fuel lasts through a region. This one is never dropped.
    Fuel,
    /// No lane takes a side of a branch that the profile never saw taken.
    Cold,
    /// The warp is away from the edges of its data: no affine index is clamped, and no test of bounds fails. Where it
    /// isn't, a second form of the region runs.
    Interior,
    /// All of a region's guards that are the same for the whole block pass, so one test can stand for them.
    Block,
    /// A load doesn't touch what an earlier store in its region wrote.
    Disjoint,
    /// No carry or wrap falls between the lanes of an affine value.
    NoWrap,
    /// The addresses of inactive lanes are in range too.
    WholeWarpInRange,
    /// Addresses are aligned and in the usual extent. Without this guess, those below aren't made either.
    Ordinary,
    /// Floats aren't tiny or NaN where that needs care.
    Tame,
    /// The operands of special functions need no rescaling or special case.
    Moderate,
    /// An index is small and not negative, so that adding it to a pointer leaves the high word alone.
    Index,
}

/// Guesses not to make.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lessons(BTreeSet<(Pc, Guess)>);

impl Lessons {
    /// Stops making a guess about some instructions.
    pub fn learn(&mut self, guess: Guess, insts: impl IntoIterator<Item = Pc>) {
        self.0.extend(insts.into_iter().map(|pc| (pc, guess)));
    }

    pub(super) fn forbids(&self, pc: Pc, guess: Guess) -> bool {
        let learnt = |guess| self.0.contains(&(pc, guess));
        learnt(guess) || guess > Guess::Ordinary && learnt(Guess::Ordinary)
    }
}
