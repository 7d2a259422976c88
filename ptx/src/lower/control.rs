//! Branches, barriers and votes.

use super::operand::name;
use super::scope::Binding;
use super::{Lowerer, Parts};
use crate::error::Result;
use crate::ir::{BlockId, Class, End, Op, Src, logic, relation};
use crate::syntax::{Term, Type};
use warplift_decoder::specs::fermi::field::*;
use warplift_loader::Arch;

const ARRIVE: u64 = 4;
const BALLOT: u64 = 3;
const ANY: u64 = 1;

impl<'a> Lowerer<'a, '_> {
    /// Ends the block. What follows starts a new one.
    fn finish_block(&mut self, end: End) {
        let next = self.function.new_block();
        self.end(end, next);
    }

    pub fn bra(&mut self, i: &mut Parts<'a, '_>, guard: Option<Src>) -> Result {
        let (is_uniform, [target]) = (i.flag("uni"), i.operands()?);
        let (target, next) = (self.label(name(target)?)?, self.function.new_block());
        let branch = guard.map(|condition| End::Branch { condition, targets: [target, next], is_uniform });
        self.end(branch.unwrap_or(End::Jump(target)), next);
        Ok(())
    }

    pub fn brx(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (_, _, [index, list]) = (i.required(&["idx"])?, i.flag("uni"), i.operands()?);
        let Some(Binding::Targets(targets)) = self.find(name(list)?) else {
            return Err(list.at.invalid("expected the label of a `.branchtargets`"));
        };
        let index = self.read_word(index)?;
        self.search(index, 0, &targets);
        Ok(())
    }

    /// A binary search for the target that an index chooses, among those from number `first` on.
    fn search(&mut self, index: Src, first: usize, targets: &[BlockId]) {
        if let &[target] = targets {
            return self.finish_block(End::Jump(target));
        }
        let (half, upper) = (targets.len() / 2, self.function.new_block());
        let is_lower = self.compare(relation::LT, index, Src::imm((first + half) as u32), false);
        self.only_if(is_lower, upper);
        self.search(index, first, &targets[..half]);
        self.block = upper;
        self.search(index, first + half, &targets[half..]);
    }

    pub fn stop(&mut self, i: &mut Parts<'a, '_>) -> Result {
        i.flag("uni");
        i.exactly(0)?;
        self.finish_block(match i.opcode() {
            "ret" => End::Jump(self.last_block),
            "exit" => End::Exit,
            _ => End::Trap,
        });
        Ok(())
    }

    pub fn bar(&mut self, i: &mut Parts<'a, '_>) -> Result {
        // A warp's lanes are in lock step already.
        if i.flag("warp") {
            let (_, [mask]) = (i.required(&["sync"])?, i.operands()?);
            return self.read_word(mask).map(drop);
        }
        let _ = (i.flag("cta"), i.flag("aligned"));
        let kind = i.required(&["sync", "arrive", "red"])?;
        let mut operands = i.all_operands();
        let (mode, result, vote) = match kind {
            0 => (0, None, Src::TRUE),
            1 => (ARRIVE, None, Src::TRUE),
            _ => {
                let (result, vote) = (operands.split_off_first(), operands.split_off_last());
                let vote = self.read_predicate(vote.ok_or_else(|| i.lacks("a predicate"))?)?;
                (i.required(&["popc", "and", "or"])?, result, vote)
            }
        };
        let (id, threads) = match operands {
            [id] => (self.read_word(id)?, Src::ZERO),
            [id, threads] => (self.read_word(id)?, self.read_word(threads)?),
            _ => return Err(i.lacks("a barrier's number, and perhaps a count of threads")),
        };
        i.at().limit("barriers", u64::from(id.bits().unwrap_or(0)) + 1, BARRIER_ID.max() + 1)?;
        let tally =
            self.emit(Op::Bar, BARRIER_MODE.place(mode), &[Class::Word, Class::Predicate], &[id, threads, vote]);
        let Some(result) = result else { return Ok(()) };
        i.ty_where(|ty| ty == if mode == 0 { Type::U32 } else { Type::PRED })?;
        if mode == 0 { self.write_word(result, tally[0]) } else { self.write_predicate(result, tally[1]) }
    }

    /// The ballot, and the outcome in a mode.
    fn poll(&mut self, mode: u64, vote: Src) -> [Src; 2] {
        let results = self.emit(Op::Vote, VOTE_MODE.place(mode), &[Class::Word, Class::Predicate], &[vote]);
        [results[0], results[1]]
    }

    pub fn vote(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (has_mask, mode) = (i.flag("sync"), i.required(&["all", "any", "uni", "ballot"])?);
        i.ty_where(|ty| ty.bits == if mode == BALLOT { 32 } else { 1 })?;
        let operands = i.exactly(2 + usize::from(has_mask))?;
        let vote = self.read_predicate(&operands[1])?;
        let members = operands.get(2).map_or(Ok(Src::imm(u32::MAX)), |mask| self.read_word(mask))?;
        if mode == BALLOT {
            let ayes = self.ballot(vote, members);
            return self.write_word(&operands[0], ayes);
        }
        if members.bits() == Some(u32::MAX) {
            let [_, outcome] = self.poll(mode, vote);
            return self.write_predicate(&operands[0], outcome);
        }
        let [none, all] = [vote, vote.negated()].map(|vote| {
            let voters = self.ballot(vote, members);
            self.compare(relation::EQ, voters, Src::ZERO, false)
        });
        let outcomes = [all, none.negated(), self.combine(logic::OR, all, none)];
        self.write_predicate(&operands[0], outcomes[mode as usize])
    }

    fn ballot(&mut self, vote: Src, members: Src) -> Src {
        let [ayes, _] = self.poll(ANY, vote);
        self.logic(logic::AND, ayes, members)
    }

    pub fn shfl(&mut self, i: &mut Parts<'a, '_>) -> Result {
        if !self.program.target.is_kepler() {
            return Err(i.needs(Arch(30)));
        }
        let (has_mask, mode) = (i.flag("sync"), i.required(&["idx", "up", "down", "bfly"])?);
        i.ty_where(|ty| ty.bits == 32)?;
        let operands = i.exactly(4 + usize::from(has_mask))?;
        // The mask only promises which lanes take part.
        let sources = operands[1..].iter().map(|operand| self.read_word(operand)).collect::<Result<Vec<_>>>()?;
        let results = self.emit(Op::Shfl, SHUFFLE_MODE.place(mode), &[Class::Predicate, Class::Word], &sources[..3]);
        let Term::Both(both) = &operands[0].term else { return self.write_word(&operands[0], results[1]) };
        self.write_word(&both[0], results[1])?;
        self.write_predicate(&both[1], results[0])
    }

    pub fn activemask(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (_, [d]) = (i.ty_where(|ty| ty.bits == 32)?, i.operands()?);
        let [active, _] = self.poll(ANY, Src::TRUE);
        self.write_word(d, active)
    }

    /// It only counts an event for a profiler, and none is attached.
    pub fn pmevent(&mut self, i: &mut Parts<'a, '_>) -> Result {
        let (_, [event]) = (i.flag("mask"), i.operands()?);
        self.read_word(event).map(drop)
    }
}
