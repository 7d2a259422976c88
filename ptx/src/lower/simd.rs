//! Video instructions on two halves or four bytes, a lane at a time.

use super::compare::RELATIONS;
use super::operand::{constant, narrow};
use super::video::{is_signed, split};
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::Src;
use crate::syntax::{Operand, Type};

/// The digits of a selector such as `b3210`, lowest first. `usual` stands for one that is left out.
fn digits(operand: &Operand, lanes: u32, usual: u32) -> Result<Vec<u32>> {
    let Some(selector) = split(operand).1 else { return Ok((usual..usual + lanes).collect()) };
    let digits = selector.strip_prefix(if lanes == 2 { 'h' } else { 'b' });
    let digits = digits.and_then(|digits| digits.chars().rev().map(|digit| digit.to_digit(2 * lanes)).collect());
    digits.ok_or_else(|| operand.at.invalid("this selector doesn't fit the instruction"))
}

impl<'a> Lowerer<'a, '_> {
    pub fn simd(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (name, count) = i.opcode().split_at(i.opcode().len() - 1);
        let (lanes, [d, a, b, c]) = (if count == "2" { 2 } else { 4 }, i.operands()?);
        let relation =
            if name == "vset" { i.choice(&RELATIONS[..7]).ok_or_else(|| i.lacks("a comparison"))? } else { 0 };
        let result_is_signed = name != "vset" && is_signed(i)?;
        let (bits, saturates, accumulates) = (32 / lanes, i.flag("sat"), i.flag("add"));
        let words = [self.read_word(&split(a).0)?, self.read_word(&split(b).0)?];
        let first = self.pieces(words, &digits(a, lanes, 0)?, bits, is_signed(i)?);
        let second = self.pieces(words, &digits(b, lanes, lanes)?, bits, is_signed(i)?);
        let mut result = self.read_word(c)?;
        for lane in digits(d, lanes, 0)? {
            let sources = first.get(lane as usize).zip(second.get(lane as usize)).filter(|_| lane < lanes);
            let (&x, &y) = sources.ok_or_else(|| i.lacks("a selector for every lane"))?;
            let mut value = self.lane_operation(name, relation, x, y);
            if saturates {
                let lowest = if result_is_signed { -(1_i64 << (bits - 1)) } else { 0 };
                let raised = self.min_or_max(Type::S32, narrow(value), constant(lowest as u64), false);
                value = self.min(raised[0], Src::imm((lowest + (1 << bits) - 1) as u32), true);
            }
            result = if accumulates { self.add(result, value) } else { self.insert(value, lane * bits, bits, result) };
        }
        self.write_word(&split(d).0, result)
    }

    fn pieces(&mut self, words: [Src; 2], chosen: &[u32], bits: u32, is_signed: bool) -> Vec<Src> {
        let places = chosen.iter().map(|piece| piece * bits);
        places.map(|place| self.extract(words[place as usize / 32], place % 32, bits, is_signed)).collect()
    }

    fn lane_operation(&mut self, name: &str, relation: u64, x: Src, y: Src) -> Src {
        let (sum, difference) = (self.add(x, y), self.sub(x, y));
        let [larger, smaller] = [false, true].map(|is_min| self.min_or_max(Type::S32, narrow(x), narrow(y), is_min)[0]);
        match name {
            "vadd" => sum,
            "vsub" => difference,
            "vmin" => smaller,
            "vmax" => larger,
            "vabsdiff" => self.sub(larger, smaller),
            // A half rounds away from zero.
            "vavrg" => {
                let (sign, raised) = (self.sign(sum), self.add(sum, Src::imm(1)));
                let biased = self.add(raised, sign);
                self.shr(biased, Src::imm(1), true)
            }
            _ => {
                let holds = self.compare(relation, x, y, true);
                self.select(holds, Src::imm(1), Src::ZERO)
            }
        }
    }
}
