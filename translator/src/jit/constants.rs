//! Words of the constant banks whose values are compiled into the code.
//!
//! Two kinds repay that. A kernel's literals never change. A stride, such as the width of a matrix, seldom does, and
//! knowing it makes `threadIdx.x * width` affine, so its loads need no gather and no guard for each lane.

use crate::ir::{Access, Func, Inst, Op, Program, Reg, Space, Special, Width};
use std::collections::{BTreeMap, BTreeSet};

/// The bytes of a bank that an instruction can name.
const BANK_REACH: u32 = 1 << 16;

/// An aligned word within a constant bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BankWord {
    bank: u8,
    address: u32,
}

impl BankWord {
    /// The number of its bank.
    pub fn bank(self) -> u8 {
        self.bank
    }

    /// Its first byte, which is below 65,536.
    pub fn address(self) -> u32 {
        self.address
    }

    /// The word that an op of an instruction loads, if it is always the same one.
    fn loaded_by(inst: &Inst, op: &Op) -> Option<BankWord> {
        let &Op::Load(Access { space: Space::Constant(bank), base, offset, width: Width::Word }) = op else {
            return None;
        };
        let Op::Const(base) = inst.ops[usize::from(base.0)] else { return None };
        let address = base.wrapping_add_signed(offset);
        (address < BANK_REACH && address.is_multiple_of(4)).then_some(BankWord { bank, address })
    }

    /// The program's strides, and all that it reads of the banks that hold literals.
    pub fn worth_knowing(program: &Program, holds_literals: impl Fn(u8) -> bool) -> BTreeSet<BankWord> {
        let read = program.insts.iter().flat_map(|inst| inst.ops.iter().filter_map(|op| BankWord::loaded_by(inst, op)));
        read.filter(|word| holds_literals(word.bank)).chain(strides(program)).collect()
    }
}

/// What a value was made from.
#[derive(Clone, Copy)]
enum Origin {
    ThreadIndex,
    Bank(BankWord),
    Other,
}

/// The words by which something made from a thread's index is multiplied. Branches are ignored: a mistake costs only time.
fn strides(program: &Program) -> Vec<BankWord> {
    let (mut registers, mut values, mut strides) = ([Origin::Other; Reg::COUNT], Vec::new(), Vec::new());
    for inst in &program.insts {
        values.clear();
        for op in &inst.ops {
            let origin = match *op {
                Op::Special(Special::ThreadIndex(_) | Special::Lane) => Origin::ThreadIndex,
                Op::Reg(reg) => registers[usize::from(reg.0)],
                Op::SetReg(reg, value) => {
                    registers[usize::from(reg.0)] = values[usize::from(value.0)];
                    Origin::Other
                }
                Op::Pure(func @ (Func::Add | Func::Sub | Func::Mul | Func::Shl | Func::Or), [a, b, _]) => {
                    match [a, b].map(|operand| values[usize::from(operand.0)]) {
                        [Origin::ThreadIndex, Origin::Bank(word)] | [Origin::Bank(word), Origin::ThreadIndex] => {
                            strides.extend((func == Func::Mul).then_some(word));
                            Origin::ThreadIndex
                        }
                        [Origin::ThreadIndex, _] | [_, Origin::ThreadIndex] => Origin::ThreadIndex,
                        [first, _] if matches!(inst.ops[usize::from(b.0)], Op::Const(_)) => first,
                        _ => Origin::Other,
                    }
                }
                _ => BankWord::loaded_by(inst, op).map_or(Origin::Other, Origin::Bank),
            };
            values.push(origin);
        }
    }
    strides
}

/// The values that code is compiled for. It must run only while the banks hold them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Constants(BTreeMap<BankWord, u32>);

impl Constants {
    /// Some words, with what they hold now.
    pub fn new(words: impl IntoIterator<Item = BankWord>, read: impl Fn(BankWord) -> u32) -> Constants {
        Constants(words.into_iter().map(|word| (word, read(word))).collect())
    }

    /// Whether the banks still hold every one.
    pub fn hold(&self, read: impl Fn(BankWord) -> u32) -> bool {
        self.0.iter().all(|(&word, &value)| read(word) == value)
    }

    /// Those that the banks still hold.
    pub fn unchanged(&self, read: impl Fn(BankWord) -> u32) -> Constants {
        let mut kept = self.0.clone();
        kept.retain(|&word, &mut value| read(word) == value);
        Constants(kept)
    }

    /// The program with these values in place of their loads.
    pub(super) fn put_in(&self, program: &Program) -> Program {
        let mut known = program.clone();
        for (old, new) in program.insts.iter().zip(&mut known.insts) {
            for op in &mut new.ops {
                if let Some(&value) = BankWord::loaded_by(old, op).and_then(|word| self.0.get(&word)) {
                    *op = Op::Const(value);
                }
            }
        }
        known
    }
}

impl std::fmt::Debug for Constants {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown = |(word, value): (&BankWord, &u32)| format!("c[{}][{:#x}] = {value:#x}", word.bank, word.address);
        write!(f, "[{}]", self.0.iter().map(shown).collect::<Vec<_>>().join(", "))
    }
}
