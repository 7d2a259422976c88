//! Addresses, loads and stores.

use super::operand::{constant, narrow};
use super::scope::{Binding, Register};
use super::{Lowerer, Parts};
use crate::error::{Position, Result};
use crate::ir::{Op, Src, Words, logic, relation, width};
use crate::program::Item;
use crate::syntax::{Name, Operand, Reference, Space, Term, Type};
use warplift_decoder::specs::fermi::field::*;
use warplift_loader::Arch;

/// Shared and local memory each have a window of this many bytes among the generic addresses.
const WINDOW_BYTES: u32 = 1 << 24;
/// The widest access.
const ACCESS_BYTES: u32 = 16;
const CACHE_VOLATILE: u64 = 3;
const DEVICE_SCOPE: u64 = 1;

/// An address in a state space, or with none a generic one.
#[derive(Clone, Copy)]
pub struct Address {
    pub space: Option<Space>,
    pub value: Words,
}

enum Location {
    Memory(Address),
    /// Some bytes into an argument or a result.
    Param(Register, i64),
}

/// The fences that a later PTX's `.acquire` and `.release` ask for.
#[derive(Clone, Copy)]
pub struct Ordering {
    pub is_volatile: bool,
    pub acquires: bool,
    pub releases: bool,
}

impl Ordering {
    pub fn of(i: &mut Parts) -> Ordering {
        let order = i.choice(&["weak", "volatile", "relaxed", "acquire", "release", "acq_rel"]).unwrap_or(0);
        i.choice(&["cta", "gpu", "sys"]);
        Ordering { is_volatile: order > 0, acquires: matches!(order, 3 | 5), releases: order >= 4 }
    }
}

/// Takes the hints that change no values, and gives the machine's own.
fn cache_hint(i: &mut Parts) -> u64 {
    while i.take(|name| (name.starts_with("L1::") || name.starts_with("L2::") || name == "nc").then_some(())).is_some()
    {
    }
    i.choice(&["ca", "cg", "cs", "cv", "wb", "", "lu", "wt"]).map_or(0, |hint| hint % 4)
}

fn inside<'o, 'a>(operand: &'o Operand<'a>) -> Result<&'o Operand<'a>> {
    match &operand.term {
        Term::Address(parts) if parts.len() == 1 => Ok(&parts[0]),
        Term::Reference(Reference { index: Some(_), .. }) => Ok(operand),
        _ => Err(operand.at.invalid("expected an address in square brackets")),
    }
}

impl<'a> Lowerer<'a, '_> {
    fn location(&mut self, operand: &Operand<'a>, space: Option<Space>) -> Result<Location> {
        let (inner, at) = (inside(operand)?, operand.at);
        let Term::Reference(reference) = inner.term else {
            return Ok(Location::Memory(Address { space, value: self.read(inner, Type::U64)? }));
        };
        let value = match self.find(Name { text: reference.name, at }) {
            Some(Binding::Param(words)) if space == Some(Space::Param) && reference.index.is_none() => {
                return Ok(Location::Param(words, reference.offset));
            }
            Some(Binding::Register(register)) => {
                let ty = Type::U32.with_bits(register.ty.bits.max(16));
                let base = Operand { term: Term::Reference(Reference { offset: 0, ..reference }), at: inner.at };
                let base = self.read_exact(&base, ty)?;
                self.add_as(ty, base, constant(reference.offset as u64))
            }
            Some(binding) => return self.named_address(&binding, &reference, space, inner.at).map(Location::Memory),
            None => return Err(inner.at.invalid(format!("`{:.100}` is not declared", reference.name))),
        };
        Ok(Location::Memory(Address { space, value }))
    }

    /// A generic access to a variable goes straight to the variable's space.
    fn named_address(
        &mut self,
        binding: &Binding,
        name: &Reference,
        space: Option<Space>,
        at: Position,
    ) -> Result<Address> {
        let own = match *binding {
            Binding::Memory(space, _) => space,
            Binding::Item(Item::Variable(id)) => self.program.variable(id).space,
            _ => Space::Param,
        };
        if space.is_some_and(|space| space != own) {
            return Err(at.invalid(format!("`{}` is in another state space", name.name)));
        }
        Ok(Address { space: Some(own), value: self.address_of(binding, name, at)? })
    }

    pub fn address(&mut self, operand: &Operand<'a>, space: Option<Space>) -> Result<Address> {
        match self.location(operand, space)? {
            Location::Memory(address) => Ok(address),
            Location::Param(..) => Err(operand.at.invalid("a parameter can only be loaded and stored")),
        }
    }

    /// The modifier and the first operands of an access through a generic address.
    pub fn generic_operands(&self, address: Words) -> (u64, Vec<Src>) {
        let words = 1 + usize::from(self.has_wide_pointers());
        (WIDE_ADDRESS.place(self.has_wide_pointers().into()), [&[Src::ZERO], &address[..words]].concat())
    }

    /// The operation that reaches an address, with its modifiers and its first operands.
    fn access(&self, i: &Parts, address: Address, hint: u64) -> Result<(Op, u64, Vec<Src>)> {
        let (is_store, target) = (i.opcode() == "st", self.program.target);
        let ([load, store], bits) = match address.space {
            Some(Space::Shared) => ([Op::Lds, Op::Sts], 0),
            Some(Space::Local) => ([Op::Ldl, Op::Stl], 0),
            Some(Space::Param) if !self.is_kernel => ([Op::Ldl, Op::Stl], 0),
            Some(Space::Param | Space::Constant) if is_store => return Err(i.invalid("this memory can only be read")),
            Some(Space::Param) => ([Op::Ldc; 2], LDC_BANK.place(target.params.bank.into())),
            Some(Space::Constant) if !self.program.constants_are_global(i.at()) => {
                ([Op::Ldc; 2], LDC_BANK.place(target.variable_bank.into()))
            }
            None | Some(Space::Global | Space::Constant) => {
                let (bits, srcs) = self.generic_operands(address.value);
                return Ok((if is_store { Op::St } else { Op::Ld }, bits | CACHE.place(hint), srcs));
            }
            Some(_) => return Err(i.unknown_form()),
        };
        Ok((if is_store { store } else { load }, bits, vec![Src::ZERO, address.value[0]]))
    }

    fn further(&mut self, address: Address, bytes: u32) -> Address {
        if bytes == 0 {
            address
        } else {
            Address { value: self.add_wide(address.value, constant(bytes.into())), ..address }
        }
    }

    pub fn fence_if(&mut self, is_wanted: bool) {
        if is_wanted {
            self.emit(Op::Membar, MEMBAR_SCOPE.place(DEVICE_SCOPE), &[], &[]);
        }
    }

    pub fn ld(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ordering, hint, space) = (Ordering::of(i), cache_hint(i), i.space());
        let (count, ty, [d, a]) = (i.lanes(), i.data_type()?, i.operands()?);
        let bytes = ty.bytes() * count;
        let address = match self.location(a, space)? {
            Location::Memory(address) => address,
            Location::Param(param, offset) => {
                let start = param_offset(param, offset, bytes, a.at)?;
                let words: Vec<Src> = param.values().map(Src::from).collect();
                return self.unpack(d, ty, count, &words, start);
            }
        };
        let (mut words, piece) = (Vec::new(), bytes.min(ACCESS_BYTES));
        for start in (0..bytes).step_by(piece as usize) {
            let address = self.further(address, start);
            let (op, bits, srcs) = self.access(i, address, if ordering.is_volatile { CACHE_VOLATILE } else { hint })?;
            let bits = bits | WIDTH.place(width::of(piece, ty.is_signed()));
            words.extend(self.words(op, bits, piece.div_ceil(4) as usize, &srcs));
            self.last().is_volatile = ordering.is_volatile;
        }
        self.fence_if(ordering.acquires);
        self.unpack(d, ty, count, &words, 0)
    }

    pub fn st(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (ordering, hint, space) = (Ordering::of(i), cache_hint(i), i.space());
        let (count, ty, [a, value]) = (i.lanes(), i.data_type()?, i.operands()?);
        let (bytes, words) = (ty.bytes() * count, self.pack(value, ty, count)?);
        let address = match self.location(a, space)? {
            Location::Memory(address) => address,
            Location::Param(param, offset) => {
                let start = param_offset(param, offset, bytes, a.at)?;
                self.overwrite(param, start, bytes, &words);
                return Ok(());
            }
        };
        self.fence_if(ordering.releases);
        for (piece, index) in words.chunks(ACCESS_BYTES as usize / 4).zip(0..) {
            let address = self.further(address, index * ACCESS_BYTES);
            let (op, bits, srcs) = self.access(i, address, hint)?;
            let bits = bits | WIDTH.place(width::of(bytes.min(ACCESS_BYTES), false));
            self.emit(op, bits, &[], &[&srcs, piece].concat());
            self.last().is_volatile = ordering.is_volatile;
        }
        Ok(())
    }

    /// Replaces `bytes` bytes of a parameter, from `start` on, with the first of `words`.
    fn overwrite(&mut self, param: Register, start: u32, bytes: u32, words: &[Src]) {
        let (values, mut done) = (param.values().collect::<Vec<_>>(), 0);
        while done < bytes {
            let (place, value) = ((start + done) % 4, values[(start + done) as usize / 4]);
            let length = (bytes - done).min(4 - place).min(4 - done % 4);
            let mut word = self.extract(words[done as usize / 4], done % 4 * 8, 32, false);
            if length < 4 {
                word = self.insert(word, 8 * place, 8 * length, value.into());
            }
            self.assign(value, word);
            done += length;
        }
    }

    /// Where a space starts among the generic addresses.
    fn window(&mut self, i: &Parts, space: Space) -> Result<Words> {
        let target = self.program.target;
        Ok(match space {
            Space::Shared => narrow(target.shared_window.into()),
            Space::Local => narrow(target.local_window.into()),
            Space::Param if !self.is_kernel => narrow(target.local_window.into()),
            Space::Param => return Err(i.needs(Arch(70))),
            Space::Constant if !self.program.constants_are_global(i.at()) => {
                self.program.constant_window()?.map_or(constant(0), |entry| [entry.into(), entry.after(1).into()])
            }
            Space::Global | Space::Constant => constant(0),
            _ => return Err(i.unknown_form()),
        })
    }

    pub fn cvta(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (is_to_space, space) = (i.flag("to"), i.space().ok_or_else(|| i.lacks("a state space"))?);
        let (ty, [d, a]) = (i.ty_where(|ty| ty.bits >= 32 && !ty.is_float())?, i.operands()?);
        let (address, window) = (self.read(a, ty)?, self.window(i, space)?);
        let result = match is_to_space {
            _ if window == constant(0) => address,
            true => narrow(self.sub(address[0], window[0])),
            false if space == Space::Constant => self.add_as(ty, narrow(address[0]), window),
            false => narrow(self.add(address[0], window[0])),
        };
        self.write(d, ty, result)
    }

    /// Whether a generic address is less than `bytes` past `start`.
    fn is_within(&mut self, address: Words, start: Words, bytes: u32) -> Src {
        let ty = if self.has_wide_pointers() { Type::U64 } else { Type::U32 };
        let offset = self.sub_as(ty, address, start);
        self.compare_as(ty, relation::LT, offset, constant(bytes.into()))
    }

    /// Whether a generic address is in a window, which is aligned to its size and below 4 GiB.
    pub fn is_in_window(&mut self, address: Words, window: Src) -> Src {
        let start = self.and(address[0], WINDOW_BYTES.wrapping_neg());
        let matches = self.compare(relation::EQ, start, window, false);
        let is_low =
            if self.has_wide_pointers() { self.compare(relation::EQ, address[1], Src::ZERO, false) } else { Src::TRUE };
        self.combine(logic::AND, matches, is_low)
    }

    pub fn isspacep(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (space, [d, a]) = (i.space().ok_or_else(|| i.lacks("a state space"))?, i.operands()?);
        let address = self.read(a, Type::U32.with_bits(self.program.pointer_width.bits()))?;
        let (window, target) = (self.window(i, space)?, self.program.target);
        let result = match space {
            Space::Global => {
                let [shared, local] =
                    [target.shared_window, target.local_window].map(|at| self.is_in_window(address, at.into()));
                self.combine(logic::OR, shared, local).negated()
            }
            Space::Constant if window == constant(0) => Src::FALSE,
            Space::Constant => self.is_within(address, window, self.program.constant_bytes()),
            _ => self.is_in_window(address, window[0]),
        };
        self.write_predicate(d, result)
    }

    pub fn membar(&mut self, i: &mut Parts<'a, '_>) -> Result {
        i.choice(&["sc", "acq_rel"]);
        let scope = if i.flag("gpu") { DEVICE_SCOPE } else { i.required(&["cta", "gl", "sys"])? };
        i.exactly(0)?;
        self.emit(Op::Membar, MEMBAR_SCOPE.place(scope), &[], &[]);
        Ok(())
    }

    /// A prefetch is a hint, which changes no values and never faults.
    pub fn prefetch(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (_, _, space, [a]) = (i.choice(&["L1", "L2"]), cache_hint(i), i.space(), i.operands()?);
        self.address(a, space).map(drop)
    }
}

fn param_offset(param: Register, offset: i64, bytes: u32, at: Position) -> Result<u32> {
    let fits = |start: &u32| u64::from(*start) + u64::from(bytes) <= 4 * u64::from(param.lanes);
    u32::try_from(offset).ok().filter(fits).ok_or_else(|| at.invalid("this is outside the parameter"))
}
