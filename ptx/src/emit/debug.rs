//! What a debugger is told of a kernel: where its functions, scopes and variables have gone.

use super::kernel::Routine;
use crate::ir::{Base, Src, VariableId};
use crate::program::{Line, Program};
use crate::syntax::{Linkage, Space};
use ahash::AHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use warplift_loader::debug::{DebugInfo, Frame, Place, Placement, Sections, SharedVariable, Symbols};

/// A routine, with the address of each of its steps.
pub struct Placed<'r> {
    pub routine: &'r Routine,
    pub addresses: Vec<Range<u32>>,
}

impl Placed<'_> {
    /// Each step's code and line. A step with none belongs with the one before.
    fn lines<'p>(&self, program: &'p Program) -> impl Iterator<Item = (Range<u32>, &'p Line)> {
        let mut last = None;
        self.routine.steps.iter().zip(&self.addresses).filter_map(move |(step, code)| {
            last = step.line().or(last);
            Some((code.clone(), program.line(last?)))
        })
    }

    fn frame(&self, program: &Program) -> Frame {
        let start = self.addresses.first().map_or(0, |code| code.start);
        let body = self.lines(program).find(|(_, line)| line.stretch.is_in_body).map_or(start, |(code, _)| code.start);
        Frame { start, body, size: self.routine.frame_bytes }
    }
}

/// `addresses` are those of the kernel's variables.
pub fn describe(routines: &[Placed], addresses: &AHashMap<VariableId, Base>, program: &Program) -> DebugInfo {
    let variables = addresses.iter().filter_map(|(&id, &base)| Some((program.variable(id), Src::of(base).bits()?)));
    let mut shared: Vec<SharedVariable> = (variables.filter(|(variable, _)| variable.space == Space::Shared))
        .map(|(variable, offset)| {
            let size = if variable.linkage == Linkage::Extern { 0 } else { variable.size as u32 };
            SharedVariable { name: variable.name.text.to_owned(), offset, size }
        })
        .collect();
    shared.sort_by(|a, b| (a.offset, &a.name).cmp(&(b.offset, &b.name)));
    let mut symbols = Symbols { frames: routines.iter().map(|it| it.frame(program)).collect(), ..Symbols::default() };
    let units: BTreeSet<u32> = routines.iter().map(|it| program.function(it.routine.id).name.at.unit).collect();
    for (unit, dwarf) in units.into_iter().filter_map(|unit| Some((unit, program.dwarf(unit)?))) {
        let own = routines.iter().filter(|it| program.function(it.routine.id).name.at.unit == unit);
        let mut code: Vec<_> =
            own.clone().flat_map(|it| it.lines(program)).map(|(code, line)| (line.stretch.label, code)).collect();
        code.sort_by_key(|(label, _)| *label);
        let locals = own.flat_map(|it| &it.routine.locals).map(|(name, offset)| (name.as_str(), *offset)).collect();
        let placement = InKernel { program, unit, names: &dwarf.names, code, locals, shared: &shared };
        symbols.add_dwarf(&Sections { info: &dwarf.info, abbreviations: &dwarf.abbreviations }, &placement);
    }
    DebugInfo { symbols: (!symbols.scopes.is_empty()).then(|| Box::new(symbols)), shared }
}

/// What became of one unit's names.
struct InKernel<'k> {
    program: &'k Program<'k>,
    unit: u32,
    names: &'k [&'k str],
    /// Each step, after the place in the text of the label that it follows.
    code: Vec<(u32, Range<u32>)>,
    locals: AHashMap<&'k str, u32>,
    shared: &'k [SharedVariable],
}

impl Placement for InKernel<'_> {
    fn code(&self, from: u64, to: u64) -> Vec<Range<u32>> {
        let index = |label: u64| {
            let place = self.program.label(self.unit, self.names.get(label as usize)?)?;
            Some(self.code.partition_point(|(label, _)| *label < place))
        };
        let steps = index(from).zip(index(to)).and_then(|(from, to)| self.code.get(from..to)).unwrap_or_default();
        let mut pieces: Vec<Range<u32>> = steps.iter().map(|(_, code)| code.clone()).collect();
        pieces.sort_by_key(|piece| piece.start);
        pieces.chunk_by(|a, b| a.end == b.start).map(|run| run[0].start..run[run.len() - 1].end).collect()
    }

    fn place(&self, symbol: u64) -> Option<Place> {
        let name = *self.names.get(symbol as usize)?;
        let shared = self.shared.iter().find(|variable| variable.name == name).map(|it| Place::Shared(it.offset));
        let is_global = self.program.module.variables.iter().any(|variable| variable.name == name);
        self.locals
            .get(name)
            .copied()
            .map(Place::Stack)
            .or(shared)
            .or(is_global.then(|| Place::Symbol(name.to_owned())))
    }

    fn file(&self, number: u64) -> Option<String> {
        self.program.file(self.unit, number).map(str::to_owned)
    }
}
