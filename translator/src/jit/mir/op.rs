//! The operations of the middle IR.

use crate::analyze::{Demand, Var};
use crate::ir::{Func, LANES, Sign, Space, Special, Width};
use crate::jit::bits::Bits;
use crate::jit::request::Guess;
use crate::jit::shape::{MAX_GROUPS, Pattern};
use smallvec::SmallVec;

/// An operation, by its place in a [`super::Region`]. Operands come before their readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::jit) struct Id(pub(super) u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A word or a row that outlasts a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Home {
    /// Where the interpreter keeps a variable.
    Var(Var),
    /// An affine register's base for a group of lanes.
    Base(Var, u8),
    /// `threadIdx` along an axis, from a lane on.
    ThreadIndex {
        axis: u8,
        lane: u8,
    },
    /// The active lanes.
    Mask,
    Fuel,
    WarpIndex,
    Tally(u8),
    /// Where the block is.
    Place(Special),
    /// The words of global memory's first address.
    GlobalLow,
    GlobalHigh,
    /// A hoisted value, so many bytes into the function's temporaries.
    Temporary(u32),
}

/// Host memory that generated code reaches directly. A generic address is guessed to be a global one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Area {
    Global,
    Shared,
    Local,
    Constant(u8),
}

impl Area {
    pub fn of(space: Space) -> Area {
        match space {
            Space::Global | Space::Generic => Area::Global,
            Space::Shared => Area::Shared,
            Space::Local => Area::Local,
            Space::Constant(bank) => Area::Constant(bank),
        }
    }

    /// Host bytes for each guest byte: the lanes' local memories are interleaved by the word.
    pub fn scale(self) -> u32 {
        if self == Area::Local { LANES as u32 } else { 1 }
    }
}

/// Where each lane's data is. The `bounds` pass turns guest addresses into host offsets that are in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Spot {
    /// At the two words of an address, which the `addresses` pass has yet to look into.
    Guest { area: Area, low: Id, high: Id, alignment: u8 },
    /// At a constant distance from its group's root, which is uniform.
    Fixed { area: Area, roots: [Id; MAX_GROUPS], distances: Pattern },
    /// At the sum of a uniform root, the lane's own offset and a constant.
    Scattered { area: Area, root: Id, offsets: Id, add: i32 },
}

impl Spot {
    pub fn area(self) -> Area {
        let (Spot::Guest { area, .. } | Spot::Fixed { area, .. } | Spot::Scattered { area, .. }) = self;
        area
    }

    fn visit_operands(&mut self, visit: impl FnMut(&mut Id)) {
        match self {
            Spot::Guest { low, high, .. } => [low, high].into_iter().for_each(visit),
            Spot::Fixed { roots, .. } => roots.iter_mut().for_each(visit),
            Spot::Scattered { root, offsets, .. } => [root, offsets].into_iter().for_each(visit),
        }
    }
}

/// What a load or a store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Access {
    pub spot: Spot,
    pub width: Width,
    /// Which of the active lanes make it.
    pub lanes: Id,
}

/// How an atomic's operand joins the word in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Combine {
    /// An integer function that is one instruction.
    With(Func),
    FloatAdd {
        flush: bool,
    },
    Increment,
    Decrement,
    Exchange,
    /// The second operand replaces a word that equals the first.
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Atomic {
    pub combine: Combine,
    /// The register whose row takes the old words.
    pub result: Option<Var>,
}

impl Atomic {
    pub fn is_one_instruction(self) -> bool {
        self.result.is_none() && matches!(self.combine, Combine::With(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Store {
    pub access: Access,
    /// Those past [`Store::words`] repeat the first.
    pub values: [Id; 4],
    pub atomic: Option<Atomic>,
}

impl Store {
    pub fn words(&self) -> &[Id] {
        let compares = self.atomic.is_some_and(|atomic| atomic.combine == Combine::CompareExchange);
        &self.values[..usize::from(self.access.width.words()) + usize::from(compares)]
    }
}

/// The lanes, of the first `lanes`, in which `start + (lane << step_log)` is below a limit, with no wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Ramp {
    pub start: Id,
    pub limit: Id,
    pub or_equal: bool,
    pub sign: Sign,
    pub step_log: u8,
    pub lanes: u8,
    /// The lane that counts as the first.
    pub position: u8,
}

/// What a guard requires of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Test {
    /// The word is no greater.
    AtMost(u32),
    /// So many bytes, from the uniform offset on, are inside an area.
    Within(Area, u32),
    /// The word is zero, or the boolean fails.
    Zero,
    /// The float is zero, or at least `2^TINY_EXPONENT` in size.
    NotTiny,
    Finite,
    /// The double isn't NaN.
    Number,
}

/// See [`Test::NotTiny`].
pub(in crate::jit) const TINY_EXPONENT: i32 = -50;

/// A test of a guess. If it fails, the region deoptimises: it has no effect, and the interpreter runs it instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Guard {
    pub value: Id,
    pub test: Test,
    /// Which of the active lanes must pass.
    pub lanes: Id,
    pub guess: Guess,
}

/// A value that a region leaves in a home.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Output {
    pub home: Home,
    pub value: Id,
    /// The value that inactive lanes must be left with, if any of them will read it.
    pub old: Option<Id>,
    /// Whether the home holds something that the interpreter would need if the region deoptimised.
    pub in_use: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Op {
    Const(u32),
    /// A constant boolean.
    Lanes(u32),
    /// A word as it was when the region began, and what is known of it.
    Scalar(Home, Bits),
    /// Likewise a mask of lanes, and whether they are known to agree.
    Pred(Home, bool),
    /// Likewise a word for each lane.
    Row(Home),
    /// Each group's base, plus a constant for each lane.
    Affine([Id; MAX_GROUPS], Pattern),
    Ramp(Ramp),
    /// The last offset in an area from which so many bytes fit.
    Room(Area, u32),
    /// A scalar boolean's mask, as a word.
    Ballot(Id),
    /// Each lane's word from the lane that the second operand names. The first operand is a row.
    Shuffle(Home, Id),
    /// An integer function, or the host's own form of a floating-point one.
    Pure(Func, [Id; 3]),
    /// The card's form of a floating-point function, in some lanes. The `floats` pass replaces it.
    Float(Func, [Id; 3], Id),
    /// A float with any NaN made the card's.
    Canonical(Id),
    /// A float as an integer, toward zero. One that doesn't fit gives anything.
    Truncate(Id),
    /// Two values of the same width, as one.
    Pack(Id, Id),
    Word(Id, u8),
    Load(Access),

    /// What is left of an operation that was withdrawn.
    Nothing,
    Guard(Guard),
    /// Stores happen in order, after every load and guard.
    Store(Store),
    /// A variable's last value, and how much of it is read. The `outputs` pass replaces it.
    Set(Var, Id, Demand),
    SetRow(Output),
    SetWord(Output),
    /// The lanes that take the next of the region's side exits.
    Exit(Id),
    /// The condition of the branch that ends the region, for the lanes that get that far.
    Branch(Id),
    /// Takes so much fuel, if any of these lanes is active.
    Burn(Id, u32),
}

impl Op {
    /// Whether it is there for what it does, and has no value.
    pub fn is_effect(&self) -> bool {
        use Op::*;
        matches!(self, Guard(_) | Store(_) | Set(..) | SetRow(_) | SetWord(_) | Exit(_) | Branch(_) | Burn(..))
    }

    pub fn access(&self) -> Option<Access> {
        match *self {
            Op::Load(access) | Op::Store(Store { access, .. }) => Some(access),
            _ => None,
        }
    }

    /// The same load or store, of something else.
    pub fn with_access(self, access: Access) -> Op {
        if let Op::Store(store) = self { Op::Store(Store { access, ..store }) } else { Op::Load(access) }
    }

    pub fn operands(&self) -> SmallVec<[Id; 4]> {
        let mut found = SmallVec::new();
        match *self {
            Op::Pure(func, operands) => found.extend_from_slice(&operands[..func.arity()]),
            mut other => other.visit_operands(|id| found.push(*id)),
        }
        found
    }

    pub fn visit_operands(&mut self, mut visit: impl FnMut(&mut Id)) {
        use Op::*;
        match self {
            Const(_) | Lanes(_) | Scalar(..) | Pred(..) | Row(_) | Room(..) | Nothing => {}
            Affine(bases, _) => bases.iter_mut().for_each(visit),
            Ramp(ramp) => [&mut ramp.start, &mut ramp.limit].into_iter().for_each(visit),
            Pure(_, operands) => operands.iter_mut().for_each(visit),
            Float(_, operands, lanes) => operands.iter_mut().chain([lanes]).for_each(visit),
            Pack(low, high) => [low, high].into_iter().for_each(visit),
            Ballot(id) | Shuffle(_, id) | Canonical(id) | Truncate(id) | Word(id, _) => visit(id),
            Set(_, id, _) | Exit(id) | Branch(id) | Burn(id, _) => visit(id),
            Guard(guard) => [&mut guard.value, &mut guard.lanes].into_iter().for_each(visit),
            SetRow(output) | SetWord(output) => [&mut output.value].into_iter().chain(&mut output.old).for_each(visit),
            Load(access) => {
                access.spot.visit_operands(&mut visit);
                visit(&mut access.lanes);
            }
            Store(store) => {
                store.access.spot.visit_operands(&mut visit);
                store.values.iter_mut().chain([&mut store.access.lanes]).for_each(visit);
            }
        }
    }
}
