//! Appends instructions to a function.

use super::{BlockId, Class, End, Function, Inst, LineId, Op, Src, Value, logic};
use smallvec::SmallVec;
use warplift_decoder::specs::fermi::field::*;

/// A number of up to 64 bits, low word first. A narrower one has rubbish above its bits.
pub type Words = [Src; 2];

/// The values of the field that gives the width of an access.
pub mod width {
    pub const WORD: u64 = 4;

    /// For a power of two up to 16.
    pub fn of(bytes: u32, is_signed: bool) -> u64 {
        match bytes {
            1 | 2 => u64::from(bytes - 1) * 2 + u64::from(is_signed),
            _ => u64::from(bytes.ilog2()) + 2,
        }
    }

    pub fn bytes(width: u64) -> u32 {
        [1, 1, 2, 2, 4, 8, 16][width as usize]
    }
}

pub struct Builder {
    pub function: Function,
    pub block: BlockId,
    pub line: Option<LineId>,
}

impl Builder {
    pub fn new(function: Function) -> Self {
        Self { function, block: 0, line: None }
    }

    /// Replaces each instruction of a function with what `rewrite` builds for it.
    pub fn rewrite(function: &mut Function, mut rewrite: impl FnMut(&mut Builder, Inst)) {
        let mut builder = Builder::new(std::mem::take(function));
        for block in 0..builder.function.blocks.len() {
            builder.block = block;
            for inst in std::mem::take(&mut builder.function.blocks[block].insts) {
                builder.line = inst.line;
                rewrite(&mut builder, inst);
            }
        }
        *function = builder.function;
    }

    pub fn push(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }

    pub fn last(&mut self) -> &mut Inst {
        self.function.blocks[self.block].insts.last_mut().expect("an instruction was just added")
    }

    pub fn assign(&mut self, dst: Value, src: Src) {
        self.push(Inst::copy(dst, src, self.line));
    }

    /// Adds an instruction with a new result of each class.
    pub fn emit(&mut self, op: Op, bits: u64, classes: &[Class], srcs: &[Src]) -> SmallVec<[Src; 4]> {
        let dsts: SmallVec<[Value; 4]> = classes.iter().map(|&class| self.function.new_value(class)).collect();
        self.push(Inst::new(op, bits, &dsts, srcs, self.line));
        dsts.into_iter().map(Src::from).collect()
    }

    pub fn word(&mut self, op: Op, bits: u64, srcs: &[Src]) -> Src {
        self.emit(op, bits, &[Class::Word], srcs)[0]
    }

    pub fn words(&mut self, op: Op, bits: u64, count: usize, srcs: &[Src]) -> SmallVec<[Src; 4]> {
        self.emit(op, bits, &vec![Class::Word; count], srcs)
    }

    pub fn pair(&mut self, op: Op, bits: u64, srcs: &[Src]) -> Words {
        let words = self.emit(op, bits, &[Class::Word; 2], srcs);
        [words[0], words[1]]
    }

    pub fn predicate(&mut self, op: Op, bits: u64, srcs: &[Src]) -> Src {
        self.emit(op, bits, &[Class::Predicate], srcs)[0]
    }

    /// Ends the block, and goes on in `next`.
    pub fn end(&mut self, end: End, next: BlockId) {
        let block = &mut self.function.blocks[self.block];
        (block.end, block.end_line) = (end, self.line);
        self.block = next;
    }

    /// Goes on in a new block where `condition` holds. Elsewhere it jumps to `otherwise`.
    pub fn only_if(&mut self, condition: Src, otherwise: BlockId) {
        let next = self.function.new_block();
        self.end(End::Branch { condition, targets: [next, otherwise], is_uniform: false }, next);
    }

    pub fn add(&mut self, a: Src, b: Src) -> Src {
        self.word(Op::Iadd, 0, &[a, b])
    }

    pub fn sub(&mut self, a: Src, b: Src) -> Src {
        self.add(a, b.negated())
    }

    pub fn mul(&mut self, a: Src, b: Src) -> Src {
        self.word(Op::Imul, 0, &[a, b])
    }

    pub fn mul_high(&mut self, a: Src, b: Src, is_signed: bool) -> Src {
        self.word(Op::Imul, HIGH.mask() | product_sign(is_signed), &[a, b])
    }

    pub fn logic(&mut self, operation: u64, a: Src, b: Src) -> Src {
        self.word(Op::Lop, LOGIC.place(operation), &[a, b])
    }

    pub fn and(&mut self, a: Src, mask: u32) -> Src {
        self.logic(logic::AND, a, Src::imm(mask))
    }

    pub fn or(&mut self, a: Src, b: Src) -> Src {
        self.logic(logic::OR, a, b)
    }

    pub fn xor(&mut self, a: Src, b: Src) -> Src {
        self.logic(logic::XOR, a, b)
    }

    /// A count of 32 or more shifts everything out.
    pub fn shl(&mut self, a: Src, count: Src) -> Src {
        self.word(Op::Shl, 0, &[a, count])
    }

    pub fn shr(&mut self, a: Src, count: Src, is_signed: bool) -> Src {
        self.word(Op::Shr, SIGNED.place(is_signed.into()), &[a, count])
    }

    /// All ones if it is negative, and else zero.
    pub fn sign(&mut self, a: Src) -> Src {
        self.shr(a, Src::imm(31), true)
    }

    /// A field of a word, extended to fill one.
    pub fn extract(&mut self, a: Src, position: u32, bits: u32, is_signed: bool) -> Src {
        match (position, position + bits) {
            (0, 32..) => a,
            (_, 32..) => self.shr(a, Src::imm(position), is_signed),
            (0, _) if !is_signed => self.and(a, (1 << bits) - 1),
            _ => self.word(Op::Bfe, SIGNED.place(is_signed.into()), &[a, Src::imm(bits << 8 | position)]),
        }
    }

    /// `word` with a field replaced by the low bits of `field`.
    pub fn insert(&mut self, field: Src, position: u32, bits: u32, word: Src) -> Src {
        self.word(Op::Bfi, 0, &[field, Src::imm(bits << 8 | position), word])
    }

    pub fn select(&mut self, condition: Src, yes: Src, no: Src) -> Src {
        self.word(Op::Sel, 0, &[yes, no, condition])
    }

    pub fn compare(&mut self, relation: u64, a: Src, b: Src, is_signed: bool) -> Src {
        self.predicate(Op::Isetp, comparison(relation, is_signed), &[a, b, Src::TRUE])
    }

    pub fn combine(&mut self, operation: u64, a: Src, b: Src) -> Src {
        self.predicate(Op::Psetp, PRED_LOGIC.place(operation), &[a, b])
    }

    pub fn min(&mut self, a: Src, b: Src, is_signed: bool) -> Src {
        self.word(Op::Imnmx, SIGNED.place(is_signed.into()), &[a, b, Src::TRUE])
    }

    pub fn load_local(&mut self, address: Src) -> Src {
        self.word(Op::Ldl, WIDTH.place(width::WORD), &[Src::ZERO, address])
    }

    pub fn store_local(&mut self, address: Src, word: Src) {
        self.emit(Op::Stl, WIDTH.place(width::WORD), &[], &[Src::ZERO, address, word]);
    }
}

/// The modifiers of a product whose factors are both signed, or both unsigned.
pub fn product_sign(is_signed: bool) -> u64 {
    if is_signed { SIGNED.mask() | SIGNED_A.mask() } else { 0 }
}

/// The modifiers of a comparison of integers.
pub fn comparison(relation: u64, is_signed: bool) -> u64 {
    INTEGER_RELATION.place(relation) | SIGNED.place(is_signed.into())
}
