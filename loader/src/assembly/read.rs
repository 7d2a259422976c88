//! From assembly text to a [`Module`].

use super::code::Draft;
use super::is_plain_name;
use super::operands::{Mistake, Operands, Result, blank_comments, mistake};
use crate::binary::read_file;
use crate::limits::{self, Budget};
use crate::module::grow_bank;
use crate::{Arch, Data, Error, Module, PointerWidth, Relocation, RelocationKind, Storage, Target, text};
use std::collections::{HashMap, HashSet};
use warplift_decoder::Generation;

/// Assembles the text of one module.
pub fn assemble(source: &str) -> std::result::Result<Module, Error> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    limits::check("the assembly", source.len() as u64, limits::IMAGE_BYTES)?;
    let text = blank_comments(source).map_err(|found| text::error_at(source, found.place, found.message))?;
    let module = Assembler::run(&text).map_err(|Mistake { place, message }| {
        text::error_at(source, &source[source.floor_char_boundary(text::offset_in(&text, place))..], message)
    })?;
    module.validate()?;
    Ok(module)
}

/// Assembles a file, whose name then appears in errors.
pub fn assemble_file(path: impl AsRef<std::path::Path>) -> std::result::Result<Module, Error> {
    let path = path.as_ref();
    read_file(path).and_then(|bytes| assemble(&text::decode(&bytes))).map_err(|error| error.in_file(path))
}

/// Where data directives put their bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    Nowhere,
    Code,
    /// Of the current kernel, or of the module before the first.
    Bank(u8),
    Global(usize),
}

pub(super) struct Assembler<'a> {
    pub module: Module,
    pub generation: Generation,
    pub draft: Option<Draft<'a>>,
    pub destination: Destination,
    /// The index of each variable, by name.
    pub variables: HashMap<String, usize>,
    /// The directive and the name of each kernel, texture and surface.
    pub declared: HashSet<(&'static str, String)>,
    /// The names that `.relocate` gave. Until the end, a [`Target::Variable`] is an index into these.
    pub references: Vec<(String, &'a str)>,
    /// A `.relocate` that has no word or instruction yet.
    pub pending: Option<(RelocationKind, Target, &'a str)>,
    pub budget: Budget,
}

impl<'a> Assembler<'a> {
    fn run(text: &'a str) -> Result<'a, Module> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut assembler = Self::start(lines.next().unwrap_or(text))?;
        lines.try_for_each(|line| assembler.line(line))?;
        assembler.finish()
    }

    fn start(line: &'a str) -> Result<'a, Self> {
        let mut operands = Operands(line);
        if !operands.take(".arch") {
            return mistake(line, "assembly starts with its architecture, such as `.arch sm_20`");
        }
        let word = operands.word();
        let arch: Arch = word.parse().or_else(|message| mistake(word, message))?;
        let Some(generation) = arch.generation() else {
            return mistake(word, "expected sm_10, sm_11, sm_12, sm_13, sm_20 or sm_21");
        };
        operands.end()?;
        Ok(Self {
            module: Module::new(arch, (!arch.is_tesla()).then_some(PointerWidth::Bits64)),
            generation,
            draft: None,
            destination: Destination::Nowhere,
            variables: HashMap::new(),
            declared: HashSet::new(),
            references: Vec::new(),
            pending: None,
            budget: Budget::new("the module", limits::IMAGE_BYTES),
        })
    }

    fn line(&mut self, mut line: &'a str) -> Result<'a, ()> {
        while let Some((label, rest)) = line.split_once(':').filter(|(label, _)| is_plain_name(label)) {
            self.code(label)?.label(label)?;
            line = rest.trim_start();
        }
        if line.starts_with('.') {
            let mut operands = Operands(line);
            let directive = operands.word();
            self.directive(directive, &mut operands)?;
            operands.end()
        } else if line.is_empty() {
            Ok(())
        } else {
            let start = self.code(line)?.address();
            self.code(line)?.instruction(line)?;
            self.attach_pending(start as usize, line)
        }
    }

    /// The current kernel, for something at `place` that belongs in one.
    pub fn draft(&mut self, place: &'a str) -> Result<'a, &mut Draft<'a>> {
        self.draft
            .as_mut()
            .map_or_else(|| mistake(place, "this belongs in a kernel: start one with `.kernel NAME`"), Ok)
    }

    /// As [`Self::draft`], and what follows goes to its code.
    pub fn code(&mut self, place: &'a str) -> Result<'a, &mut Draft<'a>> {
        self.destination = Destination::Code;
        self.draft(place)
    }

    /// The current destination and the most bytes that it may hold.
    pub fn data(&mut self, place: &'a str) -> Result<'a, (&mut Data, u64)> {
        match (self.destination, &mut self.draft) {
            (Destination::Code, Some(draft)) => Ok((&mut draft.kernel.code, limits::CODE_BYTES)),
            (Destination::Bank(number), draft) => {
                let banks = draft.as_mut().map_or(&mut self.module.banks, |draft| &mut draft.kernel.banks);
                Ok((grow_bank(banks, number.into(), 0).or_else(|error| mistake(place, error))?, limits::BANK_BYTES))
            }
            (Destination::Global(index), _) => match &mut self.module.variables[index] {
                crate::Variable { size, storage: Storage::Global { init, .. }, .. } => Ok((init, *size)),
                _ => mistake(place, "data needs a `.global` before it"),
            },
            _ => mistake(place, "data needs a `.global`, a `.bank` or a `.kernel` before it"),
        }
    }

    /// Appends `bytes` and then `zeros` zeros to the current destination.
    pub fn append(&mut self, bytes: &[u8], zeros: usize, place: &'a str) -> Result<'a, ()> {
        self.budget.spend(bytes.len() + zeros).or_else(|error| mistake(place, error))?;
        let (data, limit) = self.data(place)?;
        let length = data.bytes.len() + bytes.len() + zeros;
        if length as u64 > limit {
            return mistake(place, format!("this goes past the {limit} bytes that there is room for"));
        }
        data.bytes.extend(bytes);
        data.bytes.resize(length, 0);
        Ok(())
    }

    /// Gives a waiting `.relocate` the bytes of the line that was just appended at `start`.
    pub fn attach_pending(&mut self, start: usize, line: &'a str) -> Result<'a, ()> {
        let Some((kind, target, place)) = self.pending.take() else { return Ok(()) };
        let (data, _) = self.data(line)?;
        if data.bytes.len() < start + kind.span() {
            return mistake(place, format!("the next line must have at least {} bytes", kind.span()));
        }
        data.relocations.push(Relocation { offset: start as u32, kind, target });
        Ok(())
    }

    pub fn finish_kernel(&mut self) -> Result<'a, ()> {
        if let Some((_, _, place)) = self.pending {
            return mistake(place, "no instruction or data follows this `.relocate`");
        }
        if let Some(draft) = self.draft.take() {
            let list = if draft.is_entry { &mut self.module.kernels } else { &mut self.module.unlinked };
            list.push(draft.finish()?);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<'a, Module> {
        self.finish_kernel()?;
        let mut indices = Vec::new();
        for (name, place) in &self.references {
            match self.variables.get(name) {
                Some(&index) if matches!(self.module.variables[index].storage, Storage::Global { .. }) => {
                    indices.push(index)
                }
                _ => return mistake(place, format!("there is no `.global` named `{name}`")),
            }
        }
        for data in all_data(&mut self.module) {
            data.relocations.sort_by_key(|relocation| relocation.offset);
            for relocation in &mut data.relocations {
                if let Target::Variable(index) = &mut relocation.target {
                    *index = indices[*index];
                }
            }
        }
        for variable in &self.module.variables {
            if let Storage::Constant { bank, offset } = variable.storage {
                let end = u64::from(offset) + variable.size;
                grow_bank(&mut self.module.banks, bank.into(), end).or_else(|error| mistake("", error))?;
            }
        }
        Ok(self.module)
    }
}

fn all_data(module: &mut Module) -> impl Iterator<Item = &mut Data> {
    let in_kernels = module
        .kernels
        .iter_mut()
        .chain(&mut module.unlinked)
        .flat_map(|kernel| kernel.banks.iter_mut().map(|bank| &mut bank.data).chain([&mut kernel.code]));
    let in_variables = module.variables.iter_mut().filter_map(|variable| match &mut variable.storage {
        Storage::Global { init, .. } => Some(init),
        Storage::Constant { .. } => None,
    });
    module.banks.iter_mut().map(|bank| &mut bank.data).chain(in_kernels).chain(in_variables)
}
