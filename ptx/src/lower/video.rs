//! Video instructions, which the machine has as they are.

use super::compare::RELATIONS;
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{Op, Src};
use crate::syntax::{Operand, Reference, Term, Type};
use warplift_decoder::specs::fermi::field::*;

/// By their values in the machine's field, in which the next is the whole word.
const PIECES: [&str; 6] = ["b0", "b1", "b2", "b3", "h0", "h1"];
const NO_MERGE: u64 = 7;

/// An operand without its selector and its sign, then those.
pub fn split<'a>(operand: &Operand<'a>) -> (Operand<'a>, Option<&'a str>, bool) {
    let Term::Reference(whole) = operand.term else { return (operand.clone(), None, false) };
    let term = Term::Reference(Reference { selector: None, negated: false, ..whole });
    (Operand { term, at: operand.at }, whole.selector, whole.negated)
}

/// A source: its word, which piece of it counts, and whether it has a minus sign.
struct Source {
    word: Src,
    piece: u64,
    is_negated: bool,
}

/// Takes the next type.
pub fn is_signed(i: &mut Parts) -> Result<bool> {
    Ok(i.ty_where(|ty| ty == Type::U32 || ty == Type::S32)?.is_signed())
}

impl<'a> Lowerer<'a, '_> {
    fn video_source(&mut self, operand: &Operand<'a>) -> Result<Source> {
        let (whole, selector, is_negated) = split(operand);
        let piece = selector.map_or(Some(PIECES.len()), |selector| PIECES.iter().position(|piece| *piece == selector));
        let piece = piece.ok_or_else(|| operand.at.invalid("a selector is one of .b0 to .b3, .h0 and .h1"))? as u64;
        Ok(Source { word: self.read_word(&whole)?, piece, is_negated })
    }

    /// The first two sources, and the modifiers that describe them.
    fn video_sources(&mut self, i: &mut Parts, operands: &[Operand<'a>]) -> Result<([Source; 2], u64)> {
        let (a, b) = (self.video_source(&operands[1])?, self.video_source(&operands[2])?);
        let signs = VIDEO_SIGNED_A.place(is_signed(i)?.into()) | SIGNED.place(is_signed(i)?.into());
        let bits = signs | VIDEO_SELECT_A.place(a.piece) | VIDEO_SELECT_B.place(b.piece) | VIDEO_B_IS_REGISTER.mask();
        Ok(([a, b], bits))
    }

    pub fn video(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let operands = i.exactly(i.all_operands().len().clamp(3, 4))?;
        let (mnemonic, mut bits) = match i.opcode() {
            "vadd" => (&"VADD", 0),
            "vsub" => (&"VADD", VIDEO_NEGATIONS.place(1)),
            "vabsdiff" => (&"VABSDIFF", 0),
            "vmin" => (&"VMNMX", 0),
            "vmax" => (&"VMNMX", VIDEO_MAX.mask()),
            "vshl" => (&"VSHL", VIDEO_WRAP.place(i.required(&["clamp", "wrap"])?)),
            "vshr" => (&"VSHR", VIDEO_WRAP.place(i.required(&["clamp", "wrap"])?)),
            _ => (&"VSET", VIDEO_RELATION.place(i.choice(&RELATIONS[..7]).ok_or_else(|| i.lacks("a comparison"))?)),
        };
        if i.opcode() != "vset" {
            bits |= VIDEO_SIGNED_DST.place(is_signed(i)?.into()) | VIDEO_SATURATE.place(i.flag("sat").into());
        }
        let (([a, b], described), (d, selector, _)) = (self.video_sources(i, operands)?, split(&operands[0]));
        let c = operands.get(3).map_or(Ok(Src::ZERO), |c| self.read_word(c))?;
        // The machine merges only into even bytes, so an odd one is merged afterwards.
        let (merge, odd_byte) = match (i.choice(&["add", "min", "max"]), selector) {
            _ if a.is_negated || b.is_negated => return Err(i.invalid("only `vmad` takes negated operands")),
            (Some(second), None) => (4 + second, None),
            (None, None) => (NO_MERGE, None),
            (None, Some("h1")) => (0, None),
            (None, Some("h0")) => (1, None),
            (None, Some("b0")) => (2, None),
            (None, Some("b2")) => (3, None),
            (None, Some("b1")) => (2, Some(8)),
            (None, Some("b3")) => (2, Some(24)),
            _ => return Err(i.unknown_form()),
        };
        let result = self.word(Op::Video(mnemonic), bits | described | VIDEO_MERGE.place(merge), &[a.word, b.word, c]);
        let result = odd_byte.map_or(result, |position| self.insert(result, position, 8, c));
        self.write_word(&d, result)
    }

    pub fn vmad(&mut self, i: &mut Parts<'a, '_>) -> Result {
        // The result's sign follows from the rest.
        let (operands, _) = (i.exactly(4)?, is_signed(i)?);
        let (([a, b], described), c) = (self.video_sources(i, operands)?, self.video_source(&operands[3])?);
        let negations = match (a.is_negated != b.is_negated, c.is_negated, i.flag("po")) {
            (false, false, true) => 3,
            (product, addend, false) if !(product && addend) => u64::from(product) << 1 | u64::from(addend),
            _ => return Err(i.invalid("`vmad` takes only one of .po, a negated product and a negated addend")),
        };
        let shift = i.choice(&["shr7", "shr15"]).map_or(0, |shift| shift + 1);
        let bits =
            VIDEO_NEGATIONS.place(negations) | VMAD_SHIFT.place(shift) | VIDEO_SATURATE.place(i.flag("sat").into());
        let result = self.word(Op::Video(&"VMAD"), bits | described, &[a.word, b.word, c.word]);
        self.write_word(&operands[0], result)
    }
}
