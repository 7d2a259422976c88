//! Atomic operations.

use super::memory::Ordering;
use super::operand::{constant, narrow};
use super::scope::Register;
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Class, End, Op, Src, Words, logic, relation, width};
use crate::syntax::{Space, Type};
use warplift_decoder::specs::fermi::field::*;
use warplift_loader::Arch;

/// By their values in the machine's field.
pub const OPERATIONS: [&str; 10] = ["add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"];
const COMPARE_AND_SWAP: u64 = 9;

#[derive(Clone, Copy)]
struct Update {
    operation: u64,
    ty: Type,
    operand: Words,
    /// What a compare-and-swap stores.
    swapped: Words,
}

impl Update {
    fn name(self) -> &'static str {
        OPERATIONS[self.operation as usize]
    }

    /// The machine's type for it, if one instruction does it in global memory.
    fn native_type(self) -> Option<u64> {
        match (self.name(), self.ty) {
            ("add", Type::F32) => Some(atomic_type::F32),
            ("add", Type::F64) => None,
            ("min" | "max", Type::S32) => Some(atomic_type::S32),
            ("add" | "exch" | "cas", Type { bits: 64, .. }) => Some(atomic_type::U64),
            (_, ty) => (ty.bits == 32).then_some(atomic_type::U32),
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    pub fn atom(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ordering, space, operation, ty) = (Ordering::of(i), i.space(), i.required(&OPERATIONS)?, i.data_type()?);
        let has_result = i.opcode() == "atom";
        let operands = i.exactly(2 + usize::from(has_result) + usize::from(operation == COMPARE_AND_SWAP))?;
        let sources = &operands[usize::from(has_result)..];
        let (address, operand) = (self.address(&sources[0], space)?, self.read(&sources[1], ty)?);
        let swapped = sources.get(2).map_or(Ok(constant(0)), |swapped| self.read(swapped, ty))?;
        let update = Update { operation, ty, operand, swapped };
        self.check_update(i, update)?;
        self.fence_if(ordering.releases);
        let old = match address.space {
            Some(Space::Global) => self.update_global(address.value, update),
            Some(Space::Shared) => self.update_shared(address.value[0], update),
            None => self.update_generic(address.value, update),
            Some(_) => return Err(i.invalid("only global and shared memory have atomic operations")),
        };
        self.fence_if(ordering.acquires);
        if has_result { self.write(&operands[0], ty, old) } else { Ok(()) }
    }

    fn check_update(&self, i: &Parts, update: Update) -> Result {
        match update.name() {
            _ if update.ty.bits < 32 => Err(i.needs(Arch(70))),
            "inc" | "dec" if update.ty.bits == 64 => Err(i.unknown_form()),
            name if update.ty.is_float() && !matches!(name, "add" | "exch" | "cas") => Err(i.unknown_form()),
            _ if update.native_type().is_none() && !self.program.target.is_kepler() => Err(i.needs(Arch(30))),
            _ => Ok(()),
        }
    }

    fn update_global(&mut self, address: Words, update: Update) -> Words {
        let Some(native_type) = update.native_type() else { return self.update_by_swapping(address, update) };
        let ((wide, mut srcs), words) = (self.generic_operands(address), update.ty.words());
        srcs.extend(&update.operand[..words]);
        if update.operation == COMPARE_AND_SWAP {
            srcs.extend(&update.swapped[..words]);
        }
        let bits = wide | ATOMIC_OP.place(update.operation) | ATOMIC_TYPE.place(native_type);
        if words == 2 { self.pair(Op::Atom, bits, &srcs) } else { narrow(self.word(Op::Atom, bits, &srcs)) }
    }

    /// Tries a compare-and-swap until no other thread has come between. The first try guesses zero.
    fn update_by_swapping(&mut self, address: Words, update: Update) -> Words {
        let (guess, retry) = (Register::new(Type::U64, 1, &mut self.function), self.function.new_block());
        guess.values().for_each(|word| self.assign(word, Src::ZERO));
        self.end(End::Jump(retry), retry);
        let operand = self.snapshot(guess, Type::U64);
        let swapped = self.updated(operand, update);
        let old = self.update_global(address, Update { operation: COMPARE_AND_SWAP, ty: Type::U64, operand, swapped });
        let succeeded = self.compare_as(Type::U64, relation::EQ, old, operand);
        guess.values().zip(old).for_each(|(word, old)| self.assign(word, old));
        self.only_if(succeeded, retry);
        old
    }

    /// One lane at a time wins the word's lock. It must unlock before it waits for the others, so the loop's test
    /// comes after the store.
    fn update_shared(&mut self, address: Src, update: Update) -> Words {
        let [retry, test] = [(); 2].map(|()| self.function.new_block());
        let (bits, words) = (WIDTH.place(width::of(update.ty.bytes(), false)), update.ty.words());
        self.end(End::Jump(retry), retry);
        let classes = [Class::Predicate, Class::Word, Class::Word];
        let [lock, unlock] =
            if self.program.target.is_kepler() { [Op::KeplerLdslk, Op::Stscul] } else { [Op::Ldslk, Op::Stsul] };
        let loaded = self.emit(lock, bits, &classes[..=words], &[Src::ZERO, address]);
        let (won, old) = (loaded[0], [loaded[1], loaded.get(2).copied().unwrap_or(Src::ZERO)]);
        self.only_if(won, test);
        let new = self.updated(old, update);
        self.emit(unlock, bits, &[], &[&[Src::ZERO, address], &new[..words]].concat());
        self.end(End::Jump(test), test);
        self.only_if(won, retry);
        old
    }

    /// The atomic instructions don't reach shared memory.
    fn update_generic(&mut self, address: Words, update: Update) -> Words {
        let [global, after] = [(); 2].map(|()| self.function.new_block());
        let (result, window) =
            (Register::new(update.ty, 1, &mut self.function), self.program.target.shared_window.into());
        let is_shared = self.is_in_window(address, window);
        self.only_if(is_shared, global);
        let offset = self.sub(address[0], window);
        let old = self.update_shared(offset, update);
        result.values().zip(old).for_each(|(word, old)| self.assign(word, old));
        self.end(End::Jump(after), global);
        let old = self.update_global(address, update);
        result.values().zip(old).for_each(|(word, old)| self.assign(word, old));
        self.end(End::Jump(after), after);
        self.snapshot(result, update.ty)
    }

    fn updated(&mut self, old: Words, update: Update) -> Words {
        let Update { ty, operand, swapped, .. } = update;
        match update.name() {
            "add" if ty == Type::F32 => narrow(self.word(Op::Fadd, FLUSH.mask(), &[old[0], operand[0]])),
            "add" if ty == Type::F64 => self.pair(Op::Dadd, 0, &[old, operand].concat()),
            "add" => self.add_as(ty, old, operand),
            name @ ("min" | "max") => self.min_or_max(ty, old, operand, name == "min"),
            "inc" => {
                let (wraps, next) =
                    (self.compare(relation::GE, old[0], operand[0], false), self.add(old[0], Src::imm(1)));
                narrow(self.select(wraps, Src::ZERO, next))
            }
            "dec" => {
                // Zero wraps to the largest word, so one minimum covers both cases.
                let next = self.sub(old[0], Src::imm(1));
                narrow(self.min(next, operand[0], false))
            }
            "and" => self.logic_wide(logic::AND, old, operand),
            "or" => self.logic_wide(logic::OR, old, operand),
            "xor" => self.logic_wide(logic::XOR, old, operand),
            "exch" => operand,
            _ => {
                let matches = self.compare_as(ty, relation::EQ, old, operand);
                self.select_wide(matches, swapped, old)
            }
        }
    }
}
