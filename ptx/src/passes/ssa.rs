//! Into and out of static single assignment.

use crate::ir::{BlockId, Blocks, Dominators, Function, Inst, Op, Phi, Src, Value};

/// Cytron's construction, for a function with no phis. Copies vanish, and what is read before it is written is zero.
pub fn construct(function: &mut Function) {
    let predecessors = function.predecessors();
    let dominators = Dominators::new(&predecessors);
    place_phis(function, &dominators, &frontiers(&predecessors, &dominators));
    let variables = std::mem::take(&mut function.classes);
    let mut renamer = Renamer { current: vec![Src::ZERO; variables.len()], undo: Vec::new() };
    let phi_variables: Vec<Vec<Value>> =
        function.blocks.iter().map(|block| block.phis.iter().map(|phi| phi.dst).collect()).collect();
    // The blocks that dominate the present one, each with the length of the undo log before it.
    let mut path: Vec<(BlockId, usize)> = Vec::new();
    for id in dominators.preorder() {
        while let Some((_, mark)) = path.pop_if(|(above, _)| !dominators.dominates(*above, id)) {
            renamer.rewind(mark);
        }
        path.push((id, renamer.undo.len()));
        let mut block = std::mem::take(&mut function.blocks[id]);
        let mut fresh = |variable: Value| function.new_value(variables[variable.index()]);
        block.phis.iter_mut().for_each(|phi| renamer.define(&mut phi.dst, &mut fresh));
        block.insts.retain_mut(|inst| renamer.rename(inst, &mut fresh));
        block.end.condition_mut().into_iter().for_each(|condition| renamer.read(condition));
        let end = block.end;
        function.blocks[id] = block;
        for &next in end.successors() {
            for (phi, variable) in function.blocks[next].phis.iter_mut().zip(&phi_variables[next]) {
                phi.args.push((id, renamer.current[variable.index()]));
            }
        }
    }
}

fn frontiers(predecessors: &[Vec<BlockId>], dominators: &Dominators) -> Vec<Blocks> {
    let mut frontiers = vec![Blocks::new(); predecessors.len()];
    for (join, predecessors) in predecessors.iter().enumerate() {
        for mut block in predecessors.iter().copied() {
            while block != dominators.parents[join] && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = dominators.parents[block];
            }
        }
    }
    frontiers
}

fn place_phis(function: &mut Function, dominators: &Dominators, frontiers: &[Blocks]) {
    let (writers, readers) = function.writers_and_readers();
    let mut has_phi_for = vec![None; function.blocks.len()];
    for (variable, (mut pending, readers)) in (0..).map(Value).zip(writers.into_iter().zip(readers)) {
        let reaches_all =
            |writer| readers.iter().all(|&reader| reader != writer && dominators.dominates(writer, reader));
        if readers.is_empty() || matches!(pending[..], [only] if reaches_all(only)) {
            continue;
        }
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if has_phi_for[join].replace(variable) != Some(variable) {
                    function.blocks[join].phis.push(Phi { dst: variable, args: Vec::new() });
                    pending.push(join);
                }
            }
        }
    }
}

struct Renamer {
    /// What each variable holds.
    current: Vec<Src>,
    undo: Vec<(Value, Src)>,
}

impl Renamer {
    fn set(&mut self, variable: Value, src: Src) {
        self.undo.push((variable, std::mem::replace(&mut self.current[variable.index()], src)));
    }

    fn rewind(&mut self, mark: usize) {
        self.undo.drain(mark..).rev().for_each(|(variable, old)| self.current[variable.index()] = old);
    }

    fn read(&self, src: &mut Src) {
        if let Some(variable) = src.value() {
            *src = src.replaced(self.current[variable.index()]);
        }
    }

    fn define(&mut self, dst: &mut Value, fresh: &mut impl FnMut(Value) -> Value) {
        let variable = std::mem::replace(dst, fresh(*dst));
        self.set(variable, (*dst).into());
    }

    /// Says whether the instruction is still needed.
    fn rename(&mut self, inst: &mut Inst, fresh: &mut impl FnMut(Value) -> Value) -> bool {
        inst.srcs.iter_mut().for_each(|src| self.read(src));
        if inst.op == Op::Copy {
            self.set(inst.dsts[0], inst.srcs[0]);
            return false;
        }
        inst.dsts.iter_mut().for_each(|dst| self.define(dst, fresh));
        true
    }
}

/// Gives each phi a variable of its own, which every predecessor sets. Nothing else is live in it, so no edge needs
/// splitting (Sreedhar's first method).
pub fn remove_phis(function: &mut Function) {
    for id in 0..function.blocks.len() {
        let block = &mut function.blocks[id];
        let line = block.insts.first().map_or(block.end_line, |first| first.line);
        let mut arrivals = Vec::new();
        for Phi { dst, args } in std::mem::take(&mut block.phis) {
            let variable = function.new_value(function.class(dst));
            for (from, arg) in args {
                let from = &mut function.blocks[from];
                from.insts.push(Inst::copy(variable, arg, from.end_line));
            }
            arrivals.push(Inst::copy(dst, variable.into(), line));
        }
        function.blocks[id].insts.splice(..0, arrivals);
    }
}
