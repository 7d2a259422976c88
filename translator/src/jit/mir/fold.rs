//! Integer and boolean functions, with the identities that expose a value's shape.

use super::{Builder, Class, Id, Op};
use crate::ir::{Func, Guard, Pred, Relation, Sign, Type};

/// The widest access, in bytes.
const ALIGNMENT_LIMIT: u32 = 16;

impl Func {
    /// Whether it is a plain function of integers or booleans, which the host and the card agree on.
    pub(in crate::jit) fn is_integer(self) -> bool {
        self.on_integers([0; 3]).is_some()
    }
}

impl Builder<'_, '_> {
    pub fn binary(&mut self, func: Func, a: Id, b: Id) -> Id {
        self.integer(func, [a, b, a])
    }

    pub fn with(&mut self, func: Func, a: Id, constant: u32) -> Id {
        let b = self.word(constant);
        self.binary(func, a, b)
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.integer(Func::BoolNot, [a; 3])
    }

    pub fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        if yes == no {
            return yes;
        }
        if !self[yes].boolean {
            return self.integer(Func::Select, [condition, yes, no]);
        }
        let otherwise = self.not(condition);
        let (yes, no) = (self.binary(Func::BoolAnd, condition, yes), self.binary(Func::BoolAnd, otherwise, no));
        self.binary(Func::BoolOr, yes, no)
    }

    /// Where a guard holds, given the values of its predicates.
    pub fn formula(&mut self, guard: Guard, inputs: &[(Pred, Id)]) -> Id {
        let [(pred, set), others @ ..] = inputs else { return self.lanes(if guard.table == 0 { 0 } else { u32::MAX }) };
        let [yes, no] = [true, false].map(|value| self.formula(guard.given(pred.0 - guard.first.0, value), others));
        if yes == no { yes } else { self.select(*set, yes, no) }
    }

    /// A value as the lanes where a boolean holds see it.
    pub fn given(&mut self, id: Id, holds: Id) -> Id {
        match self[id].op {
            Op::Pure(Func::Select, [condition, yes, _]) if condition == holds => yes,
            Op::Pure(Func::Select, [condition, _, no]) if self.are_opposite(condition, holds) => no,
            _ => id,
        }
    }

    /// A value as another plus a constant.
    pub fn split_constant(&mut self, id: Id) -> (Id, u32) {
        match self[id].op {
            Op::Const(value) => (self.word(0), value),
            Op::Pure(Func::Add, [rest, add, _]) => self.constant(add).map_or((id, 0), |add| (rest, add)),
            _ => (id, 0),
        }
    }

    pub fn integer(&mut self, func: Func, mut operands: [Id; 3]) -> Id {
        use Func::*;
        let commutes =
            matches!(func, Add | Mul | MulHigh(_) | And | Or | Xor | Min(_) | Max(_) | BoolAnd | BoolOr | BoolXor);
        let commutes = commutes || func == Carry;
        let rank = |id: Id| (self.constant(id).is_some(), id);
        if commutes && rank(operands[0]) > rank(operands[1]) {
            operands.swap(0, 1);
        }
        (func.arity()..3).for_each(|unused| operands[unused] = operands[0]);
        if let Some(id) = self.fold(func, operands).or_else(|| self.identity(func, operands)) {
            return id;
        }
        let id = self.add(Op::Pure(func, operands));
        self[id].bits.constant().map_or(id, |value| self.word(value))
    }

    /// Works out a function of constants.
    fn fold(&mut self, func: Func, operands: [Id; 3]) -> Option<Id> {
        let [a, b, c] = operands.map(|id| self.constant(id));
        let (a, b, c) = (a?, b?, c?);
        Some(match func {
            Func::BoolNot => self.lanes(!a),
            Func::BoolAnd | Func::BoolOr | Func::BoolXor => self.lanes(func.on_integers([a, b, c])?),
            _ if operands.iter().any(|&id| self[id].class != Class::Uniform) => return None,
            Func::Carry => self.lanes(func.on_integers([a, b, c & 1])?.wrapping_neg()),
            _ if func.result() == Type::Bool => self.lanes(func.on_integers([a, b, c])?.wrapping_neg()),
            _ => self.word(func.on_integers([a, b, c])?),
        })
    }

    fn identity(&mut self, func: Func, [a, b, c]: [Id; 3]) -> Option<Id> {
        use Func::*;
        let (first, second) = (self[a], self[b]);
        Some(match (func, self.constant(b)) {
            (Add | Or | Xor | Shl | Shr(_) | BoolOr | BoolXor, Some(0))
            | (Mul, Some(1))
            | (BoolAnd, Some(u32::MAX)) => a,
            (Mul | MulHigh(_) | BoolAnd, Some(0)) | (BoolOr, Some(u32::MAX)) => b,
            (And | Or | BoolAnd | BoolOr, _) if a == b => a,
            (BoolAnd, _) if self.are_opposite(a, b) => self.lanes(0),
            (BoolOr, _) if self.are_opposite(a, b) => self.all(),
            (BoolOr, None) => return self.rejoined(a, b),
            (Xor | Sub, _) if a == b => self.word(0),
            (BoolXor, Some(u32::MAX)) => self.not(a),
            (BoolNot, _) => return self.negation(a),
            (Sub, Some(value)) => self.with(Add, a, value.wrapping_neg()),
            (Mul, Some(value)) if value.is_power_of_two() => self.with(Shl, a, value.ilog2()),
            (MulHigh(sign), Some(value @ 2..0x8000_0000)) if value.is_power_of_two() => {
                self.with(Shr(sign), a, 32 - value.ilog2())
            }
            (Shr(Sign::Signed), _) if first.bits.max() < 1 << 31 => self.binary(Shr(Sign::Unsigned), a, b),
            (Or | Xor, _) if first.bits.max() & second.bits.max() == 0 => self.binary(Add, a, b),
            (And, Some(mask)) => return self.masked(a, mask),
            (Shr(_), Some(count @ 1..32)) => return self.shifted_right(func, a, count),
            (Add | Shl | Mul, _) if first.class == Class::Uniform && second.class == Class::Uniform => {
                return self.constant_last(func, a, b);
            }
            (Select, _) => return self.selected(a, b, c),
            (Compare(Relation::LT, Sign::Unsigned), Some(0)) => self.lanes(0),
            (Compare(relation, sign), _) => return self.compared(relation, sign, a, b),
            (Carry, Some(0)) if self.constant(c) == Some(0) => c,
            (Carry, _) if u64::from(first.bits.max()) + u64::from(second.bits.max()) < u32::MAX.into() => self.lanes(0),
            _ => return None,
        })
    }

    /// The lanes that a branch parted, if these are its two sides.
    fn rejoined(&self, a: Id, b: Id) -> Option<Id> {
        let (Op::Pure(Func::BoolAnd, [p, q, _]), Op::Pure(Func::BoolAnd, [r, s, _])) = (self[a].op, self[b].op) else {
            return None;
        };
        let pairings = [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)];
        pairings.into_iter().find(|&(lanes, x, same, y)| lanes == same && self.are_opposite(x, y)).map(|found| found.0)
    }

    fn are_opposite(&self, a: Id, b: Id) -> bool {
        self.negation(a) == Some(b) || self.negation(b) == Some(a)
    }

    pub fn negation(&self, a: Id) -> Option<Id> {
        match self[a].op {
            Op::Pure(Func::BoolNot, [inner, ..]) => Some(inner),
            _ => None,
        }
    }

    /// The two parts of a sum whose bits don't overlap, as when a register is built from halves.
    fn fields(&self, id: Id) -> Option<[Id; 2]> {
        let Op::Pure(Func::Add, [x, y, _]) = self[id].op else { return None };
        (self[x].bits.max() & self[y].bits.max() == 0).then_some([x, y])
    }

    fn masked(&mut self, a: Id, mask: u32) -> Option<Id> {
        if self[a].bits.max() & !mask == 0 {
            return Some(a);
        }
        // Nothing carries into the lowest bits, so an aligned index leaves a pointer's alignment to be tested once.
        let [x, y] = match self[a].op {
            Op::Pure(Func::Add, [x, y, _]) if mask < ALIGNMENT_LIMIT && (mask + 1).is_power_of_two() => [x, y],
            _ => self.fields(a)?,
        };
        let (kept, _) = [(x, y), (y, x)].into_iter().find(|(_, dropped)| self[*dropped].bits.max() & mask == 0)?;
        Some(self.with(Func::And, kept, mask))
    }

    fn shifted_right(&mut self, func: Func, a: Id, count: u32) -> Option<Id> {
        if let Op::Pure(Func::Shl, [inner, left, _]) = self[a].op
            && self.constant(left) == Some(count)
            && func == Func::Shr(Sign::Unsigned)
        {
            return Some(self.with(Func::And, inner, u32::MAX >> count));
        }
        let [x, y] = self.fields(a)?;
        let (kept, _) = [(x, y), (y, x)].into_iter().find(|(_, dropped)| self[*dropped].bits.max() >> count == 0)?;
        Some(self.with(func, kept, count))
    }

    /// Moves constants outward, so that nearby addresses share a root, and with it a range check.
    fn constant_last(&mut self, func: Func, a: Id, b: Id) -> Option<Id> {
        let ((x, p), (y, q)) = (self.split_constant(a), self.split_constant(b));
        let (rest, add) = match (func, self.constant(b)) {
            (Func::Add, None) if p != 0 || q != 0 => (self.binary(func, x, y), p.wrapping_add(q)),
            (Func::Add, Some(_)) if p != 0 => (x, p.wrapping_add(q)),
            (Func::Shl | Func::Mul, Some(by)) if p != 0 => (self.binary(func, x, b), func.on_integers([p, by, 0])?),
            _ => return None,
        };
        Some(self.with(Func::Add, rest, add))
    }

    fn selected(&mut self, condition: Id, yes: Id, no: Id) -> Option<Id> {
        match self.constant(condition) {
            Some(u32::MAX) => return Some(yes),
            Some(0) => return Some(no),
            _ if yes == no => return Some(yes),
            _ => {}
        }
        if let Some(inner) = self.negation(condition) {
            return Some(self.select(inner, no, yes));
        }
        match (self[yes].op, self[no].op) {
            (Op::Pure(Func::Select, [same, inner, _]), _) if same == condition => {
                Some(self.select(condition, inner, no))
            }
            (_, Op::Pure(Func::Select, [same, _, inner])) if same == condition => {
                Some(self.select(condition, yes, inner))
            }
            _ => None,
        }
    }

    fn compared(&mut self, relation: Relation, sign: Sign, a: Id, b: Id) -> Option<Id> {
        let holds = |outcome: Relation| if relation.0 & outcome.0 != 0 { u32::MAX } else { 0 };
        let (x, y) = (self[a].bits, self[b].bits);
        let ordered = sign == Sign::Unsigned || (x.max() | y.max()) < 1 << 31;
        let func = Func::Compare(relation, sign);
        Some(match self[a].op {
            _ if a == b || matches!(relation.0 & 7, 0 | 7) => self.lanes(holds(Relation::EQ)),
            _ if ordered && x.max() < y.ones => self.lanes(holds(Relation::LT)),
            _ if ordered && x.ones > y.max() => self.lanes(holds(Relation::GT)),
            _ if ordered && x.ones >= y.max() && holds(Relation::EQ) == holds(Relation::GT) => {
                self.lanes(holds(Relation::GT))
            }
            // A boolean that was turned into a number, and is now turned back.
            Op::Pure(Func::Select, [condition, yes, no])
                if [b, yes, no].iter().all(|&id| self.constant(id).is_some()) =>
            {
                let (yes, no) = (self.binary(func, yes, b), self.binary(func, no, b));
                self.select(condition, yes, no)
            }
            _ => return None,
        })
    }
}
