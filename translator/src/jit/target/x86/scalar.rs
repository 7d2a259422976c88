//! Arithmetic in the general registers, and the flags that branches test.

use super::Vectors;
use super::machine::{Arg, Condition, Size};
use super::select::Selector;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{InstructionData, Opcode, Value};
use iced_x86::Code::{self, *};
use regalloc2::VReg;

/// A condition, with its instructions that set a byte, and move a word or a long.
fn condition(relation: IntCC) -> (Condition, [Code; 3]) {
    let (number, codes) = match relation {
        IntCC::UnsignedLessThan => (2, [Setb_rm8, Cmovb_r32_rm32, Cmovb_r64_rm64]),
        IntCC::UnsignedGreaterThanOrEqual => (3, [Setae_rm8, Cmovae_r32_rm32, Cmovae_r64_rm64]),
        IntCC::Equal => (4, [Sete_rm8, Cmove_r32_rm32, Cmove_r64_rm64]),
        IntCC::NotEqual => (5, [Setne_rm8, Cmovne_r32_rm32, Cmovne_r64_rm64]),
        IntCC::UnsignedLessThanOrEqual => (6, [Setbe_rm8, Cmovbe_r32_rm32, Cmovbe_r64_rm64]),
        IntCC::UnsignedGreaterThan => (7, [Seta_rm8, Cmova_r32_rm32, Cmova_r64_rm64]),
        IntCC::SignedLessThan => (12, [Setl_rm8, Cmovl_r32_rm32, Cmovl_r64_rm64]),
        IntCC::SignedGreaterThanOrEqual => (13, [Setge_rm8, Cmovge_r32_rm32, Cmovge_r64_rm64]),
        IntCC::SignedLessThanOrEqual => (14, [Setle_rm8, Cmovle_r32_rm32, Cmovle_r64_rm64]),
        IntCC::SignedGreaterThan => (15, [Setg_rm8, Cmovg_r32_rm32, Cmovg_r64_rm64]),
    };
    (Condition(number), codes)
}

/// The word and long forms with a register or memory, then those with a constant.
type Forms = [Code; 4];

const ADD: Forms = [Add_r32_rm32, Add_r64_rm64, Add_rm32_imm32, Add_rm64_imm32];
const SUB: Forms = [Sub_r32_rm32, Sub_r64_rm64, Sub_rm32_imm32, Sub_rm64_imm32];
const AND: Forms = [And_r32_rm32, And_r64_rm64, And_rm32_imm32, And_rm64_imm32];
const OR: Forms = [Or_r32_rm32, Or_r64_rm64, Or_rm32_imm32, Or_rm64_imm32];
const XOR: Forms = [Xor_r32_rm32, Xor_r64_rm64, Xor_rm32_imm32, Xor_rm64_imm32];
const SHL: Forms = [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64, Shl_rm32_imm8, Shl_rm64_imm8];
const SHR: Forms = [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64, Shr_rm32_imm8, Shr_rm64_imm8];
const SAR: Forms = [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64, Sar_rm32_imm8, Sar_rm64_imm8];

impl Selector<'_> {
    pub fn scalar_result(&mut self, data: &InstructionData, args: &[Value], result: Value) -> Option<VReg> {
        use Opcode::*;
        let size = self.size(result);
        Some(match (data.opcode(), args) {
            (Iadd, &[a, carry] | &[carry, a]) if let Some((x, y)) = self.below(carry) => {
                let a = self.reg(a);
                self.set_carry(x, y);
                self.update(size.pick(Adc_rm32_imm32, Adc_rm64_imm32), size, a, &[Arg::Immediate(0, size)])
            }
            (Bor, &[low, high]) if let Some(both) = self.bits_of_both(low, high) => both,
            (Iadd, &[a, b]) if self.is_in_memory(a) || self.is_in_memory(b) => self.either_way(ADD, a, b),
            (Iadd, &[a, b]) if self.immediate(b).is_none() => {
                let sum = Arg::Memory(self.sum(a, b, 0));
                self.make(size.pick(Lea_r32_m, Lea_r64_m), size, &[sum])
            }
            (Iadd | StackAddr, _) => {
                let sum = self.memory(result, 0);
                self.make(size.pick(Lea_r32_m, Lea_r64_m), size, &[sum])
            }
            (Isub, &[a, b]) => self.in_place(SUB, a, b),
            (Imul, &[a, b]) => self.product(a, b),
            (Band, &[a, b]) => self.and(a, b),
            (Bor, &[a, b]) => self.either_way(OR, a, b),
            (Bxor, &[a, b]) => self.either_way(XOR, a, b),
            (Bnot, &[a]) => self.unary(size.pick(Not_rm32, Not_rm64), a),
            (Ineg, &[borrow]) if let Some((x, y)) = self.below(borrow) => {
                let zero = self.number(0);
                self.set_carry(x, y);
                self.update(size.pick(Sbb_rm32_imm32, Sbb_rm64_imm32), size, zero, &[Arg::Immediate(0, size)])
            }
            (Ineg, &[a]) => self.unary(size.pick(Neg_rm32, Neg_rm64), a),
            (Ishl, &[a, count]) => self.shift(SHL, a, count),
            (Ushr, &[a, count]) => self.shift(SHR, a, count),
            (Sshr, &[a, count]) => self.shift(SAR, a, count),
            (Smin, &[a, b]) => self.extreme(IntCC::SignedGreaterThan, a, b),
            (Smax, &[a, b]) => self.extreme(IntCC::SignedLessThan, a, b),
            (Umin, &[a, b]) => self.extreme(IntCC::UnsignedGreaterThan, a, b),
            (Umax, &[a, b]) => self.extreme(IntCC::UnsignedLessThan, a, b),
            (Popcnt, &[a]) => self.derived(size.pick(Popcnt_r32_rm32, Popcnt_r64_rm64), size, a),
            (Clz, &[a]) => self.derived(size.pick(Lzcnt_r32_rm32, Lzcnt_r64_rm64), size, a),
            (Ctz, &[a]) => self.derived(size.pick(Tzcnt_r32_rm32, Tzcnt_r64_rm64), size, a),
            (Sextend, &[a]) => self.derived(Movsxd_r64_rm32, size, a),
            (Bitrev, &[a]) if size == Size::Word => self.reversed(a),
            (Ireduce, &[a]) => {
                let low = Arg::Read(self.reg(a), Size::Word);
                self.make(Mov_r32_rm32, size, &[low])
            }
            (Icmp | VanyTrue, _) => {
                let relation = self.evaluate(data)?;
                let byte = self.make(condition(relation).1[0], Size::Byte, &[]);
                self.make(Movzx_r32_rm8, size, &[Arg::Read(byte, Size::Byte)])
            }
            (Select, &[choice, yes, no]) => {
                let (yes, no) = (self.read_or_load(yes), self.reg(no));
                let [_, word, long] = condition(self.relation(choice)).1;
                self.update(size.pick(word, long), size, no, &[yes])
            }
            (Bitselect, &[choice, yes, no]) if size == Size::Word => {
                let ([choice, no], yes) = ([choice, no].map(|value| self.read(value)), self.reg(yes));
                let kept = self.make(VEX_Andn_r32_r32_rm32, size, &[choice, no]);
                let chosen = self.update(And_r32_rm32, size, yes, &[choice]);
                self.update(Or_r32_rm32, size, chosen, &[Arg::Read(kept, size)])
            }
            (VhighBits, &[lanes]) => self.bits_of(lanes),
            (Extractlane, &[vector]) if matches!(data, InstructionData::BinaryImm8 { imm: 0, .. }) => {
                let low = Arg::Read(self.reg(vector), Size::Xmm);
                self.make(self.vectors.pick(VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm), size, &[low])
            }
            _ => return self.scalar_load(data, size),
        })
    }

    /// The operands of an unsigned comparison that is read only as this number.
    fn below(&self, number: Value) -> Option<(Value, Value)> {
        let truth = self.made_by(number, Opcode::Uextend).filter(|_| self.has_one_use(number))?[0];
        match *self.definition(truth).filter(|_| self.has_one_use(truth))? {
            InstructionData::IntCompare { cond: IntCC::UnsignedLessThan, args: [a, b], .. } => Some((a, b)),
            InstructionData::IntCompare { cond: IntCC::UnsignedGreaterThan, args: [a, b], .. } => Some((b, a)),
            _ => None,
        }
    }

    fn set_carry(&mut self, x: Value, y: Value) {
        if let Some(constant) = self.immediate(y) {
            self.against(x, constant, IntCC::UnsignedLessThan);
            return;
        }
        let compared = [self.read(x), self.read_or_load(y)];
        self.emit(self.size(x).pick(Cmp_r32_rm32, Cmp_r64_rm64), &compared);
    }

    fn unary(&mut self, code: Code, a: Value) -> VReg {
        let reg = self.reg(a);
        self.update(code, self.size(a), reg, &[])
    }

    fn derived(&mut self, code: Code, size: Size, a: Value) -> VReg {
        let a = self.read_or_load(a);
        self.make(code, size, &[a])
    }

    fn in_place(&mut self, [word, long, word_constant, long_constant]: Forms, a: Value, b: Value) -> VReg {
        let (size, a) = (self.size(a), self.reg(a));
        let (code, b) = match self.immediate(b) {
            Some(constant) => (size.pick(word_constant, long_constant), Arg::Immediate(constant, size)),
            None => (size.pick(word, long), self.read_or_load(b)),
        };
        self.update(code, size, a, &[b])
    }

    /// Commuting operands, with the one that is better overwritten first.
    pub fn ordered(&self, a: Value, b: Value) -> (Value, Value) {
        let in_memory = |value| self.is_in_memory(value) || self.spread_from_memory(value).is_some();
        let rank = |value| (self.constant(value).is_some(), in_memory(value), self.is_wanted_later(value));
        if rank(a) > rank(b) { (b, a) } else { (a, b) }
    }

    fn either_way(&mut self, forms: Forms, a: Value, b: Value) -> VReg {
        let (a, b) = self.ordered(a, b);
        self.in_place(forms, a, b)
    }

    /// Of the operands of an `and`: what one of them inverts, and the other.
    pub fn inverted(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        [(a, b), (b, a)].into_iter().find_map(|(a, b)| Some((self.made_by(a, Opcode::Bnot)?[0], b)))
    }

    fn and(&mut self, a: Value, b: Value) -> VReg {
        if let Some(&[bits, one]) = self.made_by(a, Opcode::Isub)
            && (bits, self.constant(one)) == (b, Some(1))
        {
            let (size, bits) = (self.size(b), self.read(b));
            return self.make(size.pick(VEX_Blsr_r32_rm32, VEX_Blsr_r64_rm64), size, &[bits]);
        }
        let Some((inverted, other)) = self.inverted(a, b) else { return self.either_way(AND, a, b) };
        let (size, args) = (self.size(a), [self.read(inverted), self.read_or_load(other)]);
        self.make(size.pick(VEX_Andn_r32_r32_rm32, VEX_Andn_r64_r64_rm64), size, &args)
    }

    fn product(&mut self, a: Value, b: Value) -> VReg {
        let ((a, b), size) = (self.ordered(a, b), self.size(a));
        if let Some(constant) = self.immediate(b) {
            let args = [self.read_or_load(a), Arg::Immediate(constant, size)];
            return self.make(size.pick(Imul_r32_rm32_imm32, Imul_r64_rm64_imm32), size, &args);
        }
        let (a, b) = (self.reg(a), self.read_or_load(b));
        self.update(size.pick(Imul_r32_rm32, Imul_r64_rm64), size, a, &[b])
    }

    fn shift(&mut self, [word, long, word_constant, long_constant]: Forms, a: Value, count: Value) -> VReg {
        let size = self.size(a);
        if let Some(count) = self.constant(count) {
            let a = self.reg(a);
            return self.update(size.pick(word_constant, long_constant), size, a, &[Arg::Byte(count as u8)]);
        }
        let args = [self.read_or_load(a), Arg::Read(self.reg(count), size)];
        self.make(size.pick(word, long), size, &args)
    }

    /// `b` if the relation holds, else `a`.
    fn extreme(&mut self, relation: IntCC, a: Value, b: Value) -> VReg {
        let (size, a, b, [_, word, long]) = (self.size(a), self.reg(a), self.read(b), condition(relation).1);
        self.emit(size.pick(Cmp_r32_rm32, Cmp_r64_rm64), &[Arg::Read(a, size), b]);
        self.update(size.pick(word, long), size, a, &[b])
    }

    fn reversed(&mut self, a: Value) -> VReg {
        let (size, bytes) = (Size::Word, self.unary(Bswap_r32, a));
        [(4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)].into_iter().fold(bytes, |value, (count, lower)| {
            let (count, lower) = ([Arg::Byte(count)], [Arg::Immediate(lower, size)]);
            let (low, high) =
                (self.update(And_rm32_imm32, size, value, &lower), self.update(Shr_rm32_imm8, size, value, &count));
            let (low, high) =
                (self.update(Shl_rm32_imm8, size, low, &count), self.update(And_rm32_imm32, size, high, &lower));
            self.update(Or_r32_rm32, size, low, &[Arg::Read(high, size)])
        })
    }

    /// Sets the flags, so that the condition holds if a value isn't zero.
    pub fn flags(&mut self, value: Value) -> Condition {
        condition(self.relation(value)).0
    }

    fn relation(&mut self, value: Value) -> IntCC {
        let absorbed = self.definition(value).filter(|_| self.has_one_use(value));
        absorbed.and_then(|data| self.evaluate(data)).unwrap_or_else(|| self.against(value, 0, IntCC::NotEqual))
    }

    /// Does an instruction for its flags alone, if it is one that can be.
    fn evaluate(&mut self, data: &InstructionData) -> Option<IntCC> {
        match *data {
            InstructionData::IntCompare { args: [a, b], cond, .. } => return Some(self.compare(a, b, cond)),
            InstructionData::Unary { opcode: Opcode::VanyTrue, arg } if self.vectors == Vectors::Avx2 => {
                let vector = self.read(arg);
                self.emit(VEX_Vptest_ymm_ymmm256, &[vector, vector]);
            }
            InstructionData::Unary { opcode: Opcode::VanyTrue, arg } => {
                let lanes = Arg::Read(self.nonzero_lanes(arg), Size::Mask);
                self.emit(VEX_Kortestw_kr_kr, &[lanes, lanes]);
            }
            InstructionData::Binary { opcode: Opcode::Band, args: [a, b] }
                if let Some(bits) = self.immediate(b)
                    && self.inverted(a, b).is_none() =>
            {
                let (size, a) = (self.size(a), self.read_or_load(a));
                self.emit(size.pick(Test_rm32_imm32, Test_rm64_imm32), &[a, Arg::Immediate(bits, size)]);
            }
            InstructionData::Binary { opcode: Opcode::Band, args: [a, b] } => _ = self.and(a, b),
            InstructionData::Binary { opcode: Opcode::Bor, args: [a, b] } => _ = self.either_way(OR, a, b),
            _ => return None,
        }
        Some(IntCC::NotEqual)
    }

    fn compare(&mut self, a: Value, b: Value, relation: IntCC) -> IntCC {
        if let Some(constant) = self.immediate(b) {
            return self.against(a, constant, relation);
        }
        let swap = self.constant(a).is_some() || self.is_in_memory(a);
        if let Some(constant) = self.immediate(a) {
            return self.against(b, constant, relation.swap_args());
        }
        let (a, b, relation) = if swap { (b, a, relation.swap_args()) } else { (a, b, relation) };
        let args = [self.read(a), self.read_or_load(b)];
        self.emit(self.size(a).pick(Cmp_r32_rm32, Cmp_r64_rm64), &args);
        relation
    }

    fn against(&mut self, value: Value, constant: i32, relation: IntCC) -> IntCC {
        let (size, value) = (self.size(value), self.read_or_load(value));
        match (value, constant) {
            (Arg::Read(..), 0) => self.emit(size.pick(Test_rm32_r32, Test_rm64_r64), &[value, value]),
            _ => self.emit(size.pick(Cmp_rm32_imm32, Cmp_rm64_imm32), &[value, Arg::Immediate(constant, size)]),
        }
        relation
    }
}
