//! Builds a region, sharing equal values and folding as it goes. Each pass builds a new region from the old one.

use super::{Affine, Area, Class, Guard, Home, Id, Op, Region, Site, Test, Value};
use crate::analyze::VarSet;
use crate::ir::{Func, Pc};
use crate::jit::bits::Bits;
use crate::jit::request::{Guess, Lessons};
use crate::jit::shape::{Patterns, Shapes};
use ahash::AHashMap;

/// What the code may use.
#[derive(Clone, Copy, Debug)]
pub(in crate::jit) struct Abilities {
    /// Whether the host has vector FMA, rounding and shuffles of bytes.
    pub modern: bool,
    /// Whether it can shift and shuffle by each lane's own amount.
    pub wide: bool,
    /// Whether it compares unsigned words in vectors.
    pub compares_unsigned: bool,
    pub exact_sfu: bool,
}

/// Why an instruction can't stay where it is in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::jit) enum Refusal {
    /// It must start a region, as when it needs to see what all lanes have done so far.
    Cut,
    /// There is no inline code for it.
    Interpret,
}

/// What all the regions of one function share.
pub(in crate::jit) struct Context<'a> {
    pub patterns: Patterns,
    pub abilities: Abilities,
    pub lessons: &'a Lessons,
    /// A guess that the current region mustn't make, as it is the one to run when that guess fails.
    pub avoided: Option<Guess>,
    /// Those of the current region. If there are any, it is thrown away.
    pub refusals: Vec<(Site, Refusal)>,
    pub boundary: Boundary,
}

/// How the current region meets the code around it.
#[derive(Clone, Debug, Default)]
pub(in crate::jit) struct Boundary {
    /// Those at its start until the `outputs` pass, and then those at its end.
    pub shapes: Shapes,
    /// What must keep its value in inactive lanes.
    pub protected: VarSet,
    /// The active lanes, if they are known and aren't all.
    pub active: Option<u32>,
    /// What it changes, which the `outputs` pass finds.
    pub changed: VarSet,
}

pub(in crate::jit) struct Builder<'b, 'a> {
    pub cx: &'b mut Context<'a>,
    pub region: Region,
    /// The instruction whose operations are being built.
    pub site: Site,
    numbers: AHashMap<Op, Id>,
}

/// Rebuilds a region. `rule` is given each operation, with its operands already rebuilt, and the old one's place. It
/// gives a replacement, or `None` to keep the operation.
pub(in crate::jit) fn rewrite(
    old: &mut Region,
    cx: &mut Context,
    mut rule: impl FnMut(&mut Builder, Op, Id) -> Option<Id>,
) {
    let mut b = Builder::new(cx);
    b.numbers.reserve(old.len());
    b.region.values.reserve(old.len());
    b.region.blame = std::mem::take(&mut old.blame);
    // Each old value's new self, and whether that differs by more than its place.
    let mut rebuilt: Vec<(Id, bool)> = Vec::with_capacity(old.len());
    for id in old.ids() {
        let (Value { mut op, site, .. }, mut changed) = (old[id], false);
        op.visit_operands(|operand| {
            changed |= rebuilt[operand.index()].1;
            *operand = rebuilt[operand.index()].0;
        });
        b.site = site;
        let new = rule(&mut b, op, id).unwrap_or_else(|| if changed { b.folded(op) } else { b.add(op) });
        rebuilt.push((new, changed || b[new].op != op));
    }
    *old = b.region;
}

impl std::ops::Index<Id> for Builder<'_, '_> {
    type Output = Value;
    fn index(&self, id: Id) -> &Value {
        &self.region[id]
    }
}

impl<'b, 'a> Builder<'b, 'a> {
    pub fn new(cx: &'b mut Context<'a>) -> Builder<'b, 'a> {
        Builder::resume(cx, Region::default())
    }

    /// Goes on with a region that has been begun.
    pub fn resume(cx: &'b mut Context<'a>, region: Region) -> Builder<'b, 'a> {
        let numbers = region.ids().filter(|&id| is_shareable(&region[id].op)).map(|id| (region[id].op, id)).collect();
        Builder { cx, region, site: Site::default(), numbers }
    }

    /// Adds an operation as it is.
    pub fn add(&mut self, op: Op) -> Id {
        let next = Id(self.region.len() as u32);
        let id = if is_shareable(&op) { *self.numbers.entry(op).or_insert(next) } else { next };
        if id == next {
            let value = self.region.describe(&self.cx.patterns, op, self.site);
            self.region.values.push(value);
        }
        id
    }

    /// Adds an operation, or something simpler that does the same.
    pub fn folded(&mut self, op: Op) -> Id {
        match op {
            Op::Pure(Func::Select, [condition, yes, no]) => self.select(condition, yes, no),
            Op::Pure(func, operands) if func.is_integer() => self.integer(func, operands),
            Op::Affine(bases, pattern) => self.affine(Affine { bases, lanes: self.cx.patterns.get(pattern) }),
            Op::Pack(low, high) => self.pack(low, high),
            Op::Word(whole, index) => self.part(whole, index),
            Op::Guard(guard) if self.always_passes(&guard) => self.add(Op::Nothing),
            Op::Store(store) if self.constant(store.access.lanes) == Some(0) => self.add(Op::Nothing),
            _ => self.add(op),
        }
    }

    pub fn word(&mut self, value: u32) -> Id {
        self.add(Op::Const(value))
    }

    /// A constant boolean. Lanes that no warp of the block has repeat the others, so that "all" has one form.
    pub fn lanes(&mut self, lanes: u32) -> Id {
        let present = self.cx.patterns.present();
        self.add(Op::Lanes((lanes & present) * (u32::MAX / present)))
    }

    pub fn all(&mut self) -> Id {
        self.add(Op::Lanes(u32::MAX))
    }

    /// A scalar of which something is known.
    pub fn scalar(&mut self, home: Home, bits: Bits) -> Id {
        self.add(bits.constant().map_or(Op::Scalar(home, bits), Op::Const))
    }

    pub fn constant(&self, id: Id) -> Option<u32> {
        self.region.constant(id)
    }

    pub fn pack(&mut self, low: Id, high: Id) -> Id {
        match (self[low].op, self[high].op) {
            (Op::Word(a, 0), Op::Word(b, 1)) if a == b && self[a].words == 2 => a,
            _ => self.add(Op::Pack(low, high)),
        }
    }

    /// One, two or four words as one value.
    pub fn pack_all(&mut self, words: &[Id]) -> Id {
        if let &[word] = words {
            return word;
        }
        let (low, high) = words.split_at(words.len() / 2);
        let (low, high) = (self.pack_all(low), self.pack_all(high));
        self.pack(low, high)
    }

    pub fn part(&mut self, id: Id, index: u8) -> Id {
        match (self[id].op, self[id].words) {
            (_, 1) => id,
            (Op::Pack(low, high), words) => self.part(if index < words / 2 { low } else { high }, index % (words / 2)),
            _ => self.add(Op::Word(id, index)),
        }
    }

    pub fn refuse(&mut self, refusal: Refusal) {
        self.cx.refusals.push((self.site, refusal));
    }

    /// Whether a guess may be made about the current instruction.
    pub fn allows(&self, guess: Guess) -> bool {
        self.allows_at(self.site.pc, guess)
    }

    pub fn allows_at(&self, pc: Pc, guess: Guess) -> bool {
        self.cx.avoided != Some(guess) && !self.cx.lessons.forbids(pc, guess)
    }

    fn always_passes(&self, guard: &Guard) -> bool {
        match guard.test {
            _ if self.constant(guard.lanes) == Some(0) => true,
            Test::AtMost(limit) => self[guard.value].bits.max() <= limit,
            Test::Zero => self.constant(guard.value) == Some(0),
            _ => false,
        }
    }

    /// Adds a guard if it is needed. Fails if its guess may not be made.
    pub fn guard(&mut self, guard: Guard) -> Option<()> {
        if !self.always_passes(&guard) {
            self.allows(guard.guess).then_some(())?;
            if !self.region.is_scalar(&guard) {
                self.region.blame.push((self.site.pc, guard.guess));
            }
            self.add(Op::Guard(guard));
        }
        Some(())
    }

    /// Guesses that a uniform word is at most `limit`. Fails if it is known not to be.
    pub fn at_most(&mut self, value: Id, limit: u32, guess: Guess) -> Option<()> {
        (self[value].bits.ones <= limit).then_some(())?;
        let lanes = self.all();
        self.guard(Guard { value, test: Test::AtMost(limit), lanes, guess })
    }

    /// Guesses that a word is zero, or a boolean fails, in some lanes. Fails if it is known not to be.
    pub fn never(&mut self, value: Id, lanes: Id, guess: Guess) -> Option<()> {
        let nothing = if self[value].boolean { self.lanes(0) } else { self.word(0) };
        let value = self.select(lanes, value, nothing);
        if self[value].class == Class::Uniform && !self[value].boolean {
            return self.at_most(value, 0, guess);
        }
        let lanes = self.all();
        (value != lanes).then_some(())?;
        self.guard(Guard { value, test: Test::Zero, lanes, guess })
    }

    /// Tries a rule, and withdraws its guards if it fails.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (first, blamed) = (self.region.len(), self.region.blame.len());
        let result = rule(self);
        if result.is_none() {
            self.region.blame.truncate(blamed);
            let guards = self.region.values[first..].iter_mut().filter(|value| matches!(value.op, Op::Guard(_)));
            guards.for_each(|value| value.op = Op::Nothing);
        }
        result
    }
}

/// Equal loads of memory that can change are left for the `aliases` pass, which sees the stores between them.
fn is_shareable(op: &Op) -> bool {
    match op {
        Op::Load(access) => matches!(access.spot.area(), Area::Constant(_)),
        Op::Nothing => false,
        _ => !op.is_effect(),
    }
}
