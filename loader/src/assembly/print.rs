//! From a [`Module`] to assembly text.

use super::directives::natural_offset;
use super::{DRIVER_FUNCTIONS, RELOCATION_NAMES, is_plain_name};
use crate::{ConstantBank, Data, Error, Kernel, Module, Relocation, RelocationKind, Storage, Target, names};
use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use warplift_decoder::{Decoded, Generation, decode_all};

const BYTES_PER_LINE: usize = 32;

/// How to print a listing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ListingStyle {
    /// Show each instruction's bits in a comment.
    pub bits: bool,
}

/// A module as assembly.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// Text that [`assemble`](crate::assemble) turns back into the module.
    pub text: String,
    /// The words that are no instruction. The text has them as data.
    pub unknown: Vec<UnknownInstruction>,
}

/// A word in a kernel's code that doesn't decode.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnknownInstruction {
    /// The kernel's symbol.
    pub kernel: String,
    /// The word's address.
    pub address: u32,
    /// Why it doesn't decode.
    pub cause: String,
}

/// Prints a module.
pub fn disassemble(module: &Module, style: ListingStyle) -> Result<Listing, Error> {
    let generation = module.arch.generation().ok_or_else(|| {
        Error::NoImage(format!("{} is not Tesla, Fermi or sm_30; NVIDIA's own cuobjdump reads newer code", module.arch))
    })?;
    let variables = unique(module.variables.iter().map(|variable| variable.name.as_str()));
    let mut printer = Printer { module, generation, style, variables, listing: Listing::default() };
    printer.head();
    let kernels = module.kernels.iter().map(|kernel| (".kernel", kernel));
    let all: Vec<_> = kernels.chain(module.unlinked.iter().map(|function| (".unlinked", function))).collect();
    for ((directive, kernel), name) in all.iter().zip(unique(all.iter().map(|(_, kernel)| kernel.name.as_str()))) {
        printer.kernel(directive, &name, kernel);
    }
    Ok(printer.listing)
}

/// Names as operands. Local symbols may share a name, so later ones get a suffix.
fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut suffix = 0;
    let mut distinct = |name: &str| {
        let mut candidate = name.to_owned();
        while candidate.is_empty() || !taken.insert(candidate.clone()) {
            suffix += 1;
            candidate = format!("{name}.{suffix}");
        }
        operand(&candidate)
    };
    names.map(&mut distinct).collect()
}

fn operand(name: &str) -> String {
    if is_plain_name(name) && name != "extern" { name.to_owned() } else { format!("{name:?}") }
}

/// A comment with a symbol's C++ name, if it has one.
fn demangled(symbol: &str) -> String {
    let name = names::demangle(symbol);
    if name == symbol { String::new() } else { format!("  // {}", name.replace(char::is_control, " ")) }
}

struct Printer<'a> {
    module: &'a Module,
    generation: Generation,
    style: ListingStyle,
    variables: Vec<String>,
    listing: Listing,
}

macro_rules! line {
    ($printer:expr, $($words:tt)*) => {{
        // Writing to a `String` can't fail.
        let _ = writeln!($printer.listing.text, $($words)*);
    }};
}

impl Printer<'_> {
    fn head(&mut self) {
        let module = self.module;
        line!(self, ".arch {}", module.arch);
        if let Some(width) = module.pointer_width {
            line!(self, ".pointers {}", width.bits());
        }
        for (directive, names) in [(".texture", &module.textures), (".surface", &module.surfaces)] {
            names.iter().for_each(|name| line!(self, "{directive} {}{}", operand(name), demangled(name)));
        }
        for (index, variable) in module.variables.iter().enumerate() {
            if let Storage::Global { align, init } = &variable.storage {
                line!(
                    self,
                    "\n.global {}, {}, {align}{}",
                    self.variables[index],
                    variable.size,
                    demangled(&variable.name)
                );
                self.data(init, significant_length(init));
            }
        }
        for ConstantBank { number, data } in &module.banks {
            line!(self, "\n.bank {number}");
            for (index, variable) in module.variables.iter().enumerate() {
                if let Storage::Constant { bank, offset } = variable.storage
                    && bank == *number
                {
                    let (name, size) = (&self.variables[index], variable.size);
                    line!(self, "    .constant {name}, {offset:#x}, {size}{}", demangled(&variable.name));
                }
            }
            self.data(data, data.bytes.len());
        }
    }

    /// Prints the first `length` bytes, starting a line at each relocation.
    fn data(&mut self, data: &Data, length: usize) {
        let mut relocations = data.relocations.iter().peekable();
        let mut offset = 0;
        while offset < length {
            let mut span = None;
            while let Some(relocation) = relocations.next_if(|relocation| relocation.offset as usize <= offset) {
                if span.replace(relocation.kind.span()).is_none() {
                    self.relocation(relocation);
                }
            }
            let next = relocations.peek().map_or(length, |relocation| relocation.offset as usize);
            let end = span.map_or(next, |span| offset + span).min(length);
            offset += self.data_line(&data.bytes[offset..end], "    ", "");
        }
    }

    /// Prints some of `bytes` as one line, and says how many.
    fn data_line(&mut self, bytes: &[u8], before: &str, after: &str) -> usize {
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        let (words, tail) = bytes[..bytes.len().min(BYTES_PER_LINE)].as_chunks::<4>();
        let (directive, values, used): (_, Vec<_>, _) = if zeros >= BYTES_PER_LINE {
            let used = if zeros == bytes.len() { zeros } else { zeros / 4 * 4 };
            (".zero", vec![used.to_string()], used)
        } else if words.is_empty() {
            (".byte", tail.iter().map(|byte| format!("{byte:#04x}")).collect(), tail.len())
        } else {
            let values = words.iter().map(|&word| format!("{:#010x}", u32::from_le_bytes(word)));
            (".word", values.collect(), words.len() * 4)
        };
        line!(self, "{before}{directive} {}{after}", values.join(", "));
        used
    }

    fn relocation(&mut self, relocation: &Relocation) {
        let kind = RELOCATION_NAMES.iter().find(|(_, kind)| *kind == relocation.kind).map_or("", |(name, _)| name);
        match &relocation.target {
            Target::Variable(index) => line!(self, "    .relocate {kind}, {}", self.variables[*index]),
            Target::Function(name) => line!(self, "    .relocate {kind}, extern {}", operand(name)),
        }
    }

    fn kernel(&mut self, directive: &str, name: &str, kernel: &Kernel) {
        line!(self, "\n{directive} {name}{}", demangled(&kernel.name));
        self.resources(kernel);
        self.code(kernel);
        for ConstantBank { number, data } in &kernel.banks {
            line!(self, ".bank {number}");
            self.data(data, data.bytes.len());
        }
    }

    fn resources(&mut self, kernel: &Kernel) {
        if let Some(params) = &kernel.params {
            let mut end = 0;
            let sizes = params.iter().map(|param| {
                let is_natural =
                    param.offset == natural_offset(std::mem::replace(&mut end, param.offset + param.size), param.size);
                if is_natural { format!(" {}", param.size) } else { format!(" {}@{}", param.size, param.offset) }
            });
            line!(self, ".params{}", sizes.collect::<Vec<_>>().join(","));
        }
        line!(self, ".registers {}", kernel.registers);
        let amounts = [
            (".barriers", kernel.barriers),
            (".shared", kernel.shared_bytes),
            (".local", kernel.local_bytes),
            (".stack", kernel.stack_bytes.unwrap_or(0)),
            (".max_threads", kernel.max_threads.unwrap_or(0)),
        ];
        for (directive, amount) in amounts.into_iter().filter(|&(_, amount)| amount != 0) {
            line!(self, "{directive} {amount}");
        }
        if kernel.stack_bytes.is_none() {
            line!(self, ".stack recursive");
        }
        if let Some([x, y, z]) = kernel.required_block {
            line!(self, ".required_block {x}, {y}, {z}");
        }
        for descriptor in &kernel.descriptors {
            line!(self, ".descriptor {}, {:#x}, {}", operand(&descriptor.name), descriptor.offset, descriptor.words);
        }
        for (directive, slots) in [(".texture", &kernel.textures), (".surface", &kernel.surfaces)] {
            slots.iter().for_each(|slot| line!(self, "{directive} {}, {}", operand(&slot.name), slot.slot));
        }
    }

    fn code(&mut self, kernel: &Kernel) {
        let code: Vec<Decoded> = decode_all(self.generation, &kernel.code.bytes).collect();
        let labels = labels(kernel, &code);
        if code
            .iter()
            .filter_map(|decoded| decoded.instruction.ok())
            .any(|found| ["BRX", "JMX"].contains(&found.row().mnemonic))
        {
            line!(
                self,
                "// Indirect branches take their targets as plain numbers, which don't follow code that moves."
            );
        }
        let mut functions = kernel.functions.iter().peekable();
        let mut lines = kernel.lines.iter().peekable();
        let mut relocations = kernel.code.relocations.iter().peekable();
        for decoded in &code {
            let address = decoded.address;
            while let Some(function) = functions.next_if(|function| function.address <= address) {
                line!(self, "\n.function {}{}", operand(&function.name), demangled(&function.name));
            }
            if let Some(Label::Plain(label)) = labels.get(&address) {
                line!(self, "{label}:");
            }
            while let Some(line) = lines.next_if(|line| line.address <= address) {
                line!(self, "    .line {:?}, {}", &*line.file, line.line);
            }
            let relocation = std::iter::from_fn(|| relocations.next_if(|found| found.offset <= address)).last();
            self.instruction(kernel, decoded, relocation, &labels);
        }
    }

    fn instruction(&mut self, kernel: &Kernel, decoded: &Decoded, relocation: Option<&Relocation>, labels: &Labels) {
        let Decoded { address, size, word, instruction } = *decoded;
        let callee = relocation.and_then(|relocation| driver_function(kernel, decoded, relocation));
        if let (Some(relocation), None) = (relocation, callee) {
            self.relocation(relocation);
        }
        let mut before = format!("/*{address:04x}*/  ");
        if self.style.bits {
            before += &format!("{:24}", format!("/*{word:#0digits$x}*/", digits = 2 + 2 * size as usize));
        }
        match instruction {
            Ok(instruction) => {
                let target = instruction.target().filter(|_| relocation.is_none());
                let label = callee.or_else(|| labels.get(&target?).map(Label::name));
                let note = instruction.note().map_or_else(String::new, |note| format!("  {note}"));
                line!(self, "{before}{};{note}", instruction.text(label));
            }
            Err(cause) => {
                let mut rest = &word.to_le_bytes()[..size as usize];
                while !rest.is_empty() {
                    rest = &rest[self.data_line(rest, &before, &format!("  // unknown: {cause}"))..];
                }
                self.listing.unknown.push(UnknownInstruction {
                    kernel: kernel.name.clone(),
                    address,
                    cause: cause.to_string(),
                });
            }
        }
    }
}

/// The length of a variable's contents without their final zeros, in whole words.
fn significant_length(init: &Data) -> usize {
    let nonzero = init.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let relocated = init.relocations.iter().map(|relocation| relocation.offset as usize + relocation.kind.span());
    relocated.fold(nonzero.next_multiple_of(4), usize::max).min(init.bytes.len())
}

/// The function that a `JCAL` can name as its operand.
fn driver_function<'a>(kernel: &Kernel, decoded: &Decoded, relocation: &'a Relocation) -> Option<&'a str> {
    let (RelocationKind::ImmediateLow, Target::Function(name)) = (relocation.kind, &relocation.target) else {
        return None;
    };
    let is_call = decoded.instruction.is_ok_and(|found| found.row().mnemonic == "JCAL" && found.target() == Some(0));
    let hidden = kernel.functions.iter().any(|function| function.name == *name);
    (is_call && !hidden && DRIVER_FUNCTIONS.contains(&name.as_str())).then_some(name)
}

type Labels<'a> = HashMap<u32, Label<'a>>;

enum Label<'a> {
    Plain(String),
    /// Defined by its `.function` line.
    Function(&'a str),
}

impl Label<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Plain(name) => name,
            Self::Function(name) => name,
        }
    }
}

/// A name for each instruction that another names.
fn labels<'a>(kernel: &'a Kernel, code: &[Decoded]) -> Labels<'a> {
    let is_start = |address: &u32| code.binary_search_by_key(address, |decoded| decoded.address).is_ok();
    let relocated = |address| kernel.code.relocations.binary_search_by_key(&address, |found| found.offset).is_ok();
    let jumps = code.iter().filter(|decoded| !relocated(decoded.address));
    let targets = jumps.filter_map(|decoded| decoded.instruction.ok()?.target()).filter(is_start);
    let mut labels: Labels = targets.map(|target| (target, Label::Plain(format!("L_{target:04x}")))).collect();
    let mut seen = HashSet::new();
    for function in &kernel.functions {
        let name = function.name.as_str();
        if seen.insert(name) && is_plain_name(name) && !name.starts_with("L_") && is_start(&function.address) {
            labels.insert(function.address, Label::Function(name));
        }
    }
    labels
}
