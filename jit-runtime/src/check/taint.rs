//! Which bits of a value come from something that was never written, and how functions pass that on.

use super::findings::Who;
use crate::lanes::each_lane;
use crate::observe::Executed;
use warplift_translator::eval::{self, SfuMode};
use warplift_translator::ir::{Func, Reg, Relation, Space, Type, Value};
use warplift_translator::state::Row;

/// Where an unwritten value was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Memory(Who, Space, u64),
    Register(Who, Reg),
    /// It has been through memory, whose mark leads to its trail.
    Stored(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cause {
    pub origin: Origin,
    /// Whether anything was computed from the value, as opposed to its bytes being moved about.
    pub computed: bool,
}

/// The unwritten part of a value.
#[derive(Clone)]
pub(super) struct Taint {
    /// The lanes that have any. A boolean has nothing more.
    pub lanes: u32,
    /// That of the lowest of those lanes.
    pub cause: Cause,
    /// The bits of each word, in those lanes only.
    pub bits: [Row; 4],
}

impl Taint {
    pub const CLEAN: Taint =
        Taint { lanes: 0, cause: Cause { origin: Origin::Stored(0), computed: false }, bits: [Row([0; 32]); 4] };

    pub fn word(&self, word: usize, lane: usize) -> u32 {
        if self.lanes >> lane & 1 == 1 { self.bits[word].0[lane] } else { 0 }
    }

    /// Taints every bit of some lanes, as the result of a computation.
    pub fn spoil(&mut self, lanes: u32, cause: Cause) {
        (self.lanes, self.cause, self.bits) = (lanes, Cause { computed: true, ..cause }, [Row([u32::MAX; 32]); 4]);
    }

    /// Sets the first `words` words in some lanes, and keeps those lanes in which any bit is set.
    pub fn set(&mut self, lanes: u32, words: usize, cause: Cause, bits: impl Fn(usize, usize) -> u32) {
        (self.lanes, self.cause) = (0, cause);
        for (word, lane) in (0..words).flat_map(|word| each_lane(lanes).map(move |lane| (word, lane))) {
            self.bits[word].0[lane] = bits(word, lane);
            self.lanes |= u32::from(self.bits[word].0[lane] != 0) << lane;
        }
    }
}

/// Works out the taint of a function's result, given that of every earlier value.
pub(super) fn apply(executed: &Executed, func: Func, operands: [Value; 3], earlier: &[Taint], out: &mut Taint) {
    let taints = operands.map(|value| &earlier[usize::from(value.0)]);
    let [a, b, c] = taints;
    let lanes = a.lanes | b.lanes | c.lanes;
    let Some(cause) = taints.iter().find(|taint| taint.lanes != 0).map(|taint| taint.cause) else { return };
    let value = |nth: usize, lane: usize| executed.word(operands[nth], 0).0[lane];
    let decided = |nth: usize, holding: bool| {
        !taints[nth].lanes & if holding { executed.holds(operands[nth]) } else { !executed.holds(operands[nth]) }
    };
    match func {
        Func::BoolAnd => out.spoil(lanes & !decided(0, false) & !decided(1, false), cause),
        Func::BoolOr => out.spoil(lanes & !decided(0, true) & !decided(1, true), cause),
        Func::Select if a.lanes == 0 => {
            let holds = executed.holds(operands[0]);
            let cause = if b.lanes & holds != 0 { b.cause } else { c.cause };
            out.set(lanes, 1, cause, |_, lane| if holds >> lane & 1 == 1 { b.word(0, lane) } else { c.word(0, lane) });
        }
        Func::Compare(Relation::EQ | Relation::NE, _) => {
            let differs = |lane| (value(0, lane) ^ value(1, lane)) & !(a.word(0, lane) | b.word(0, lane)) != 0;
            out.spoil(each_lane(lanes).fold(0, |open, lane| open | u32::from(!differs(lane)) << lane), cause);
        }
        // These are how compilers clear a register.
        Func::Xor | Func::Sub if operands[0] == operands[1] => {}
        _ if func.result() == Type::Words(1) && bits_of(func, [0; 3], [0; 3]).is_some() => {
            let nth = |nth: usize| if nth < func.arity() { nth } else { 0 };
            out.set(lanes, 1, cause, |_, lane| {
                let (values, bits) =
                    ([0, 1, 2].map(|it| value(nth(it), lane)), taints.map(|taint| taint.word(0, lane)));
                bits_of(func, values, bits).unwrap_or(u32::MAX)
            });
            let whole_bytes =
                |lane: usize| out.bits[0].0[lane].to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff));
            let moves = matches!(func, Func::And | Func::Or | Func::Shl | Func::Shr(_) | Func::Permute);
            out.cause.computed |= !(moves && each_lane(out.lanes).all(whole_bytes));
        }
        _ => out.spoil(lanes, cause),
    }
}

/// The tainted bits of one lane's result, for the functions that can be followed bit by bit.
fn bits_of(func: Func, [x, y, z]: [u32; 3], [a, b, c]: [u32; 3]) -> Option<u32> {
    let upward = |bits: u32| bits | bits.wrapping_neg();
    Some(match func {
        Func::And => a & b | a & y | b & x,
        Func::Or => a & b | a & !y | b & !x,
        Func::Xor => a | b,
        Func::Add | Func::Sub => upward(a | b),
        Func::Mul | Func::MulHigh(_) if (x | a) == 0 || (y | b) == 0 => 0,
        Func::Mul => upward(a | b),
        Func::Shl | Func::Shr(_) if b == 0 => func.on_integers([a, y, 0])?,
        Func::Reverse => a.reverse_bits(),
        Func::Permute if c == 0 => eval::scalar(func, SfuMode::Fast, [a, b, z].map(u64::from)) as u32,
        Func::FNeg | Func::FAbs => a,
        _ => return None,
    })
}
