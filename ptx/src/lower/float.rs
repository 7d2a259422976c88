//! Floating-point arithmetic.

use super::operand::narrow;
use super::parts::ROUNDINGS;
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src, Words, relation};
use crate::syntax::Type;
use smallvec::SmallVec;
use warplift_decoder::specs::Field;
use warplift_decoder::specs::fermi::field::*;

pub const SIGN: u32 = 1 << 31;
const NEAREST: u64 = 0;
const TWO_TO_24: f32 = 16_777_216.0;

/// The special-function unit's functions.
#[derive(Clone, Copy)]
enum Special {
    Cos,
    Sin,
    Exp2,
    Log2,
    Reciprocal,
    ReciprocalRoot,
    ReciprocalHigh,
    ReciprocalRootHigh,
}

/// How an operation rounds.
#[derive(Clone, Copy)]
struct Mode {
    ty: Type,
    rounding: Option<u64>,
    flush: bool,
}

impl Mode {
    /// The modifiers of an instruction that has its `.FTZ` in a field.
    fn bits(self, flush: Field) -> u64 {
        ROUNDING.place(self.rounding.unwrap_or(NEAREST)) | flush.place((self.flush && self.ty == Type::F32).into())
    }
}

pub fn single(value: f32) -> Src {
    Src::imm(value.to_bits())
}

/// A float or a double with the modifier that negates it.
fn negated(ty: Type, mut value: Words) -> Words {
    value[ty.words() - 1] = value[ty.words() - 1].negated();
    value
}

impl<'a> Lowerer<'a, '_> {
    pub fn float(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let count = match i.opcode() {
            "mad" | "fma" => 3,
            "add" | "sub" | "mul" | "div" | "min" | "max" | "copysign" => 2,
            _ => 1,
        };
        let (stated, operands) = (i.float_type()?, i.exactly(count + 1)?);
        let is_demoted = stated == Type::F64 && self.header.demotes_doubles;
        let ty = if is_demoted { Type::F32 } else { stated };
        let mut sources = SmallVec::<[Words; 3]>::new();
        for operand in &operands[1..] {
            let value = self.read(operand, stated)?;
            sources.push(self.change_precision(value, stated, ty));
        }
        let flush = i.flag("ftz") || self.is_tesla() && ty == Type::F32;
        let mode = Mode { ty, rounding: i.choice(&ROUNDINGS), flush };
        let result = self.float_operation(i, mode, &sources)?;
        let result = self.change_precision(result, ty, stated);
        self.write(&operands[0], stated, result)
    }

    fn float_operation(&mut self, i: &mut Parts, mode: Mode, sources: &[Words]) -> Result<Words> {
        let (ty, a) = (mode.ty, sources[0]);
        let (ops, bits) = match i.opcode() {
            "add" | "sub" => ([Op::Fadd, Op::Dadd], mode.bits(FLUSH) | FADD_SATURATE.place(saturates(i, ty))),
            "mul" => ([Op::Fmul, Op::Dmul], mode.bits(MUL_FLUSH) | SATURATE.place(saturates(i, ty))),
            // Fermi fuses sm_1x's `mad` too (PTX manual, `mad`).
            "mad" | "fma" => ([Op::Ffma, Op::Dfma], mode.bits(MUL_FLUSH) | SATURATE.place(saturates(i, ty))),
            "div" | "rcp" | "sqrt" if !self.is_approximate(i, mode)? => {
                return Ok(self.rounded(i.opcode(), mode, sources));
            }
            _ if mode.rounding.is_some() => return Err(i.unknown_form()),
            "min" | "max" | "abs" | "neg" | "copysign" => return Ok(self.unrounded(i.opcode(), mode, sources)),
            _ => return self.approximate(i, mode, sources),
        };
        let difference = (i.opcode() == "sub").then(|| [a, negated(ty, sources[1])]);
        let result = self.real(ops, bits, ty, difference.as_ref().map_or(sources, |both| both), &[]);
        self.last().may_fuse = mode.rounding.is_none() && self.program.options.fuse_multiply_add;
        Ok(result)
    }

    /// The single or the double form of an operation, with some operands that aren't real numbers after those that are.
    fn real(&mut self, ops: [Op; 2], bits: u64, ty: Type, sources: &[Words], more: &[Src]) -> Words {
        let srcs: Vec<Src> = sources.iter().flat_map(|source| &source[..ty.words()]).chain(more).copied().collect();
        if ty == Type::F64 { self.pair(ops[1], bits, &srcs) } else { narrow(self.word(ops[0], bits, &srcs)) }
    }

    fn unrounded(&mut self, opcode: &str, mode: Mode, sources: &[Words]) -> Words {
        let (mut result, top) = (sources[sources.len() - 1], mode.ty.words() - 1);
        result[top] = match opcode {
            "abs" => self.and(result[top], !SIGN),
            "neg" => self.xor(result[top], Src::imm(SIGN)),
            "copysign" => self.insert(result[top], 0, 31, sources[0][top]),
            _ => {
                let is_min = Src::imm((opcode == "min").into());
                return self.real([Op::Fmnmx, Op::Dmnmx], mode.bits(FLUSH), mode.ty, sources, &[is_min]);
            }
        };
        if mode.flush && mode.ty == Type::F32 && opcode != "copysign" { narrow(self.flush(result[0])) } else { result }
    }

    fn flush(&mut self, value: Src) -> Src {
        self.word(Op::Fadd, FLUSH.mask(), &[value, Src::ZERO.negated()])
    }

    /// Before ISA 1.4 there were no modifiers: floats were approximate, and doubles were rounded to nearest.
    fn is_approximate(&self, i: &mut Parts, mode: Mode) -> Result<bool> {
        match mode.rounding {
            Some(_) => Ok(false),
            None if i.has("approx") || i.has("full") => Ok(true),
            None if self.is_tesla() => Ok(mode.ty == Type::F32),
            None => Err(i.lacks("a rounding mode, or .approx")),
        }
    }

    /// A quotient, a reciprocal or a root, correctly rounded.
    fn rounded(&mut self, opcode: &str, mode: Mode, sources: &[Words]) -> Words {
        let (ty, rounding) = (mode.ty, mode.rounding.unwrap_or(NEAREST));
        let one = self.change_precision(narrow(single(1.0)), Type::F32, ty);
        let mut arguments = Vec::new();
        for source in (opcode == "rcp").then_some(&one).into_iter().chain(sources) {
            let source = if mode.flush && ty == Type::F32 { narrow(self.flush(source[0])) } else { *source };
            arguments.extend(&source[..ty.words()]);
        }
        let operation = if opcode == "sqrt" { "sqrt" } else { "div" };
        match (ty, rounding) {
            (Type::F64, NEAREST) => self.call_built_in(&format!("{operation}_f64"), ty, &arguments),
            (Type::F64, _) => {
                arguments.push(Src::imm(rounding as u32));
                self.call_built_in(&format!("__warplift_{operation}_f64"), ty, &arguments)
            }
            (_, NEAREST) => {
                let result = self.call_built_in(&format!("{operation}_f32"), ty, &arguments);
                if mode.flush && operation == "div" { narrow(self.flush(result[0])) } else { result }
            }
            _ => {
                // A double is so much finer that rounding it again gives the same as rounding the exact result.
                let double = self.call_built_in(&format!("__warplift_{operation}_f32"), Type::F64, &arguments);
                let bits = CONVERT_ROUNDING.place(rounding) | CONVERT_FLUSH.place(mode.flush.into());
                self.convert_real(double, Type::F64, ty, bits)
            }
        }
    }

    fn mufu(&mut self, function: Special, value: Src) -> Src {
        self.word(Op::Mufu, MUFU_FUNCTION.place(function as u64), &[value])
    }

    fn approximate(&mut self, i: &mut Parts, mode: Mode, sources: &[Words]) -> Result<Words> {
        let is_full = i.opcode() == "div" && i.flag("full");
        if !is_full && !i.flag("approx") && !self.is_tesla() {
            return Err(i.lacks(".approx"));
        }
        if mode.ty == Type::F64 {
            let [_, high] = sources[0];
            return match (i.opcode(), mode.flush) {
                ("rcp", true) => Ok([Src::ZERO, self.mufu(Special::ReciprocalHigh, high)]),
                ("rsqrt", true) => Ok([Src::ZERO, self.mufu(Special::ReciprocalRootHigh, high)]),
                ("rsqrt", false) => Ok(self.call_built_in("rsqrt_f64", mode.ty, &sources[0])),
                _ => Err(i.unknown_form()),
            };
        }
        let a = sources[0][0];
        Ok(narrow(match i.opcode() {
            "div" => self.approximate_quotient(a, sources[1][0], mode.flush, is_full),
            "rcp" if mode.flush => self.mufu(Special::Reciprocal, a),
            "rcp" => self.approximate_quotient(single(1.0), a, false, true),
            "rsqrt" | "sqrt" => self.approximate_root(a, mode.flush, i.opcode() == "rsqrt"),
            "lg2" => self.logarithm(a, mode.flush),
            "ex2" => self.exponential(a, mode.flush),
            opcode => {
                let reduced = self.word(Op::Rro, 0, &[a]);
                self.mufu(if opcode == "sin" { Special::Sin } else { Special::Cos }, reduced)
            }
        }))
    }

    fn is_below(&mut self, value: Src, limit: f32, flush: bool) -> Src {
        if flush {
            Src::FALSE
        } else {
            self.compare_real(Type::F32, relation::LT, narrow(value), narrow(single(limit)), false)
        }
    }

    /// A float times a factor where a condition holds. Elsewhere it is as it was.
    fn scale_if(&mut self, condition: Src, value: Src, factor: Src) -> Src {
        let scaled = self.word(Op::Fmul, 0, &[value, factor]);
        self.select(condition, scaled, value)
    }

    /// The unit flushes denormals, so a divisor is first scaled to where it and its reciprocal are normal.
    fn approximate_quotient(&mut self, mut a: Src, mut b: Src, flush: bool, is_full: bool) -> Src {
        let is_tiny = self.is_below(b.magnitude(), f32::MIN_POSITIVE, flush);
        let mut scalings = vec![(is_tiny, TWO_TO_24)];
        if is_full {
            let limit = narrow(single(f32::MIN_POSITIVE.recip()));
            scalings.push((self.compare_real(Type::F32, relation::GT, narrow(b.magnitude()), limit, false), 0.25));
        }
        for (condition, factor) in scalings {
            [a, b] = [a, b].map(|value| self.scale_if(condition, value, single(factor)));
        }
        let reciprocal = self.mufu(Special::Reciprocal, b);
        self.word(Op::Fmul, MUL_FLUSH.place(flush.into()), &[a, reciprocal])
    }

    fn approximate_root(&mut self, a: Src, flush: bool, is_reciprocal: bool) -> Src {
        let is_tiny = self.is_below(a.magnitude(), f32::MIN_POSITIVE, flush);
        let scaled = self.scale_if(is_tiny, a, single(TWO_TO_24));
        let estimate = self.mufu(Special::ReciprocalRoot, scaled);
        let reciprocal = self.scale_if(is_tiny, estimate, single(TWO_TO_24.sqrt()));
        if is_reciprocal { reciprocal } else { self.mufu(Special::Reciprocal, reciprocal) }
    }

    fn logarithm(&mut self, a: Src, flush: bool) -> Src {
        let is_tiny = self.is_below(a.magnitude(), f32::MIN_POSITIVE, flush);
        let scaled = self.scale_if(is_tiny, a, single(TWO_TO_24));
        let estimate = self.mufu(Special::Log2, scaled);
        let lowered = self.word(Op::Fadd, 0, &[estimate, single(-24.0)]);
        self.select(is_tiny, lowered, estimate)
    }

    /// A denormal result is the square of a normal one.
    fn exponential(&mut self, a: Src, flush: bool) -> Src {
        let is_tiny = self.is_below(a, -126.0, flush);
        let halved = self.scale_if(is_tiny, a, single(0.5));
        let reduced = self.word(Op::Rro, RRO_EXP2.mask(), &[halved]);
        let estimate = self.mufu(Special::Exp2, reduced);
        self.scale_if(is_tiny, estimate, estimate)
    }
}

fn saturates(i: &mut Parts, ty: Type) -> u64 {
    (ty == Type::F32 && i.flag("sat")).into()
}
