//! Lets the lanes that win a spin lock release it before the others try again.
//!
//! Lanes meet at a loop's exit, so in lock step a winner would wait there for ever, with the lock. Source avoids that
//! by releasing the lock within the loop, but LLVM moves such code out. This puts it back, after ElTantawy and Aamodt.

use crate::ir::{BlockId, Blocks, Builder, Class, End, Function, Inst, Op, Src, post_dominators};
use crate::syntax::{Instruction, Statement, Term};
use ahash::AHashMap;
use std::iter::successors;

/// How far one search goes, so that many locks don't take quadratic time.
const MOST_BLOCKS: usize = 1000;

/// An instruction that may take or release a lock.
#[derive(Clone, Copy)]
struct Write<'a> {
    /// The register or variable, and the offset.
    address: (&'a str, i64),
    /// Whether it is an atomic exchange of constants. Otherwise it is any exchange or store.
    is_attempt: bool,
    first_block: BlockId,
    /// The block that it ends.
    last_block: BlockId,
}

/// The branch that ends a spin.
struct Spin {
    block: BlockId,
    /// Which of its targets tries again.
    retry_side: usize,
}

pub struct Locks<'a> {
    /// `None` in a function that takes no lock.
    writes: Option<Vec<Write<'a>>>,
}

fn is_exchange(instruction: &Instruction) -> bool {
    instruction.opcode.text == "atom" && instruction.modifiers.iter().any(|it| matches!(it.text, "cas" | "exch"))
}

/// A loop that updates a value by compare-and-swap has operands that change, and needs no help.
fn is_attempt(instruction: &Instruction) -> bool {
    is_exchange(instruction) && instruction.operands.iter().skip(2).all(|it| matches!(it.term, Term::Literal(_)))
}

fn address<'a>(instruction: &Instruction<'a>) -> Option<(&'a str, i64)> {
    instruction.operands.iter().find_map(|operand| {
        let Term::Address(parts) = &operand.term else { return None };
        let Term::Reference(reference) = &parts.first()?.term else { return None };
        Some((reference.name, reference.offset))
    })
}

/// A block, and those that follow it by jumps alone.
fn straight_from(function: &Function, first: BlockId) -> impl Iterator<Item = BlockId> {
    let next = |&id: &BlockId| if let End::Jump(next) = function.blocks[id].end { Some(next) } else { None };
    successors(Some(first), next).take(MOST_BLOCKS)
}

impl<'a> Locks<'a> {
    pub fn new(statements: &[Statement]) -> Self {
        let has_attempt = statements.iter().any(|it| matches!(it, Statement::Instruction(it) if is_attempt(it)));
        Self { writes: has_attempt.then(Vec::new) }
    }

    /// Is told of each statement once it is lowered.
    pub fn note(&mut self, statement: &Statement<'a>, first_block: BlockId, builder: &mut Builder) {
        let (Some(writes), Statement::Instruction(instruction)) = (&mut self.writes, statement) else { return };
        let may_release = is_exchange(instruction) || instruction.opcode.text == "st";
        let Some(address) = address(instruction).filter(|_| may_release) else { return };
        writes.push(Write { address, is_attempt: is_attempt(instruction), first_block, last_block: builder.block });
        let next = builder.function.new_block();
        builder.end(End::Jump(next), next);
    }

    pub fn let_winners_go_first(self, function: &mut Function) {
        let Some(writes) = self.writes else { return };
        let (mut spins, mut releases) = (Vec::new(), AHashMap::new());
        for write in writes {
            match Spin::around(write, function) {
                Some(spin) => spins.push((write, spin)),
                None => _ = releases.insert(write.last_block, write),
            }
        }
        let edges: Vec<Blocks> = function.blocks.iter().map(|block| block.end.successors().into()).collect();
        let joins: AHashMap<BlockId, Option<BlockId>> = post_dominators(&edges).into_iter().collect();
        for (attempt, spin) in spins {
            let has_no_barrier = |&id: &BlockId| function.blocks[id].insts.iter().all(|inst| inst.op != Op::Bar);
            let later = successors(joins[&spin.block], |id| joins[id]).take(MOST_BLOCKS).take_while(has_no_barrier);
            let candidates: Vec<&Write> = later.filter_map(|id| releases.get(&id)).collect();
            // Another register may hold the same address.
            let same_address = candidates.iter().find(|write| write.address == attempt.address);
            if let Some(release) = same_address.or_else(|| candidates.iter().find(|write| write.is_attempt)) {
                spin.retry_after(release.last_block, function);
            }
        }
    }
}

impl Spin {
    /// The loop that does nothing but repeat an attempt.
    fn around(write: Write, function: &Function) -> Option<Spin> {
        let block = straight_from(function, write.last_block).last().filter(|_| write.is_attempt)?;
        let End::Branch { targets, .. } = function.blocks[block].end else { return None };
        let retries = |&target: &BlockId| straight_from(function, target).any(|id| id == write.first_block);
        Some(Spin { block, retry_side: targets.iter().position(retries)? })
    }

    /// Sends the losers to meet the winners at the end of a block, and from there back to the attempt.
    fn retry_after(&self, release: BlockId, function: &mut Function) {
        let (has_won, line) = (function.new_value(Class::Predicate), function.blocks[self.block].end_line);
        let [lost, meeting] = [(); 2].map(|()| function.new_block());
        let retry = std::mem::replace(&mut function.blocks[self.block].end.successors_mut()[self.retry_side], lost);
        let targets = [function.blocks[release].end.successors()[0], retry];
        for (id, outcome) in [(release, Src::TRUE), (lost, Src::FALSE)] {
            function.blocks[id].insts.push(Inst::copy(has_won, outcome, line));
            function.blocks[id].end = End::Jump(meeting);
        }
        function.blocks[meeting].end = End::Branch { condition: has_won.into(), targets, is_uniform: false };
        [lost, meeting].into_iter().for_each(|id| function.blocks[id].end_line = line);
    }
}
