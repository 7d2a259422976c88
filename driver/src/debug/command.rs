//! Reading the debugger's commands.

use std::ops::Range;

use warplift_jit_runtime::stepper::Space;

use super::breakpoint::{Breakpoint, Target};
use crate::element::Element;
use crate::error::unknown;
use crate::settings::block_index;

pub(super) const HELP: &str = "\
break PLACE [block X,Y,Z] [warp N]  stop at 0xADDRESS, LINE, FILE:LINE or a kernel's start; alone, list (b)
delete [N]                          forget a breakpoint, or all of them (d)
continue                            run to a breakpoint, a fault or a check's finding (c, run)
step [N]                            run this warp for N instructions (s)
next                                run this warp to another source line (n)
block X,Y,Z / warp N / lane N       choose what to look at and step
where                               show where this warp is (w)
warps                               show where each warp of this block is
list                                show the code around this warp (l)
stack                               show this warp's reconvergence stack (bt)
registers                           show this lane's registers (r)
print R2|P0|BUFFER[A..B] [TYPE]     show a register in every lane, or a buffer or a variable (p)
x SPACE ADDRESS [COUNT] [TYPE]      show global, shared, local or c0 to c31 memory, at a number or a register
restart                             begin again, with the same breakpoints
quit                                leave (q)";

const NAMES: &[&str] = &[
    "break",
    "delete",
    "continue",
    "step",
    "next",
    "block",
    "warp",
    "lane",
    "where",
    "warps",
    "list",
    "stack",
    "registers",
    "print",
    "x",
    "restart",
    "help",
    "quit",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Continue,
    Step(u64),
    Next,
}

pub(super) struct Printed {
    pub(super) name: String,
    pub(super) range: Option<Range<u64>>,
    pub(super) element: Option<Element>,
}

pub(super) struct Memory {
    pub(super) space: Space,
    /// A number or a register.
    pub(super) address: String,
    pub(super) count: u64,
    pub(super) element: Option<Element>,
}

pub(super) enum Command {
    Break(Option<Breakpoint>),
    Delete(Option<u64>),
    Go(Motion),
    Block([u32; 3]),
    Warp(u32),
    Lane(usize),
    Where,
    Warps,
    List,
    Stack,
    Registers,
    Print(Printed),
    Examine(Memory),
    Restart,
    Help,
    Quit,
}

type Parsed<T> = Result<T, String>;

impl Command {
    pub(super) fn parse(line: &str) -> Parsed<Self> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let Some((&name, rest)) = words.split_first() else { return Ok(Self::Where) };
        let name = match name {
            "b" => "break",
            "d" => "delete",
            "c" | "run" => "continue",
            "s" | "si" | "stepi" => "step",
            "n" => "next",
            "w" => "where",
            "l" => "list",
            "bt" => "stack",
            "r" | "regs" => "registers",
            "p" => "print",
            "h" | "?" => "help",
            "q" | "exit" => "quit",
            name => name,
        };
        Ok(match (name, rest) {
            ("break", []) => Self::Break(None),
            ("break", [place, conditions @ ..]) => Self::Break(Some(breakpoint(place, conditions)?)),
            ("delete", [] | [_]) => Self::Delete(rest.first().map(|word| number(word)).transpose()?),
            ("continue", []) => Self::Go(Motion::Continue),
            ("step", [] | [_]) => Self::Go(Motion::Step(rest.first().map_or(Ok(1), |word| number(word))?)),
            ("next", []) => Self::Go(Motion::Next),
            ("block", [_, ..]) => Self::Block(block_index(&rest.concat()).map_err(|error| error.to_string())?),
            ("warp", [warp]) => Self::Warp(below_32(warp)?),
            ("lane", [lane]) => Self::Lane(below_32(lane)? as usize),
            ("where", []) => Self::Where,
            ("warps", []) => Self::Warps,
            ("list", []) => Self::List,
            ("stack", []) => Self::Stack,
            ("registers", []) => Self::Registers,
            ("print", [what] | [what, _]) => Self::Print(printed(what, rest.get(1))?),
            ("x", [space, address, more @ ..]) if more.len() <= 2 => Self::Examine(memory(space, address, more)?),
            ("restart", []) => Self::Restart,
            ("help", _) => Self::Help,
            ("quit", []) => Self::Quit,
            _ if NAMES.contains(&name) => {
                let usage = HELP.lines().find(|line| line.split("  ").next().is_some_and(|form| has_word(form, name)));
                return Err(format!("usage: {}", usage.and_then(|line| line.split("  ").next()).unwrap_or(name)));
            }
            _ => return Err(unknown("command", name, NAMES.iter().copied())),
        })
    }
}

fn has_word(form: &str, name: &str) -> bool {
    form.split(" / ").any(|form| form.split(' ').next() == Some(name))
}

pub(super) fn number(word: &str) -> Parsed<u64> {
    let parsed = word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
    parsed.map_err(|_| format!("`{word}` is not a number"))
}

fn small(word: &str) -> Parsed<u32> {
    number(word)?.try_into().map_err(|_| format!("{word} is too large"))
}

fn below_32(word: &str) -> Parsed<u32> {
    Some(small(word)?).filter(|&number| number < 32).ok_or_else(|| "warps and lanes count from 0 to 31".to_owned())
}

fn element(word: Option<&&str>) -> Parsed<Option<Element>> {
    word.map(|word| Element::from_name(word).ok_or_else(|| format!("`{word}` is not a type, such as i32 or f32")))
        .transpose()
}

fn breakpoint(place: &str, conditions: &[&str]) -> Parsed<Breakpoint> {
    let place = place.trim_start_matches('*');
    let target = match place.rsplit_once(':').filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit())) {
        Some((file, line)) => Target::Line(Some(file.to_owned()), small(line)?),
        None if place.starts_with("0x") => Target::Address(small(place)?),
        None if place.starts_with(|c: char| c.is_ascii_digit()) => Target::Line(None, small(place)?),
        None => Target::Kernel(place.to_owned()),
    };
    let mut breakpoint = Breakpoint { target, kernel: None, block: None, warp: None };
    for condition in conditions.chunks(2) {
        match condition {
            ["block", index] => breakpoint.block = Some(block_index(index).map_err(|error| error.to_string())?),
            ["warp", warp] => breakpoint.warp = Some(below_32(warp)?),
            _ => return Err(format!("expected `block X,Y,Z` or `warp N`, not `{}`", condition.join(" "))),
        }
    }
    Ok(breakpoint)
}

fn printed(what: &str, kind: Option<&&str>) -> Parsed<Printed> {
    let (name, index) =
        what.strip_suffix(']').and_then(|it| it.split_once('[')).map_or((what, None), |(a, b)| (a, Some(b)));
    let range = index.map(|index| match index.split_once("..") {
        Some((start, end)) => Ok(number(start)?..number(end)?),
        None => number(index).map(|index| index..index.saturating_add(1)),
    });
    Ok(Printed { name: name.to_owned(), range: range.transpose()?, element: element(kind)? })
}

fn memory(space: &str, address: &str, more: &[&str]) -> Parsed<Memory> {
    let space = match (space, space.strip_prefix('c').and_then(|bank| bank.parse().ok())) {
        ("global", _) => Space::Generic,
        ("shared", _) => Space::Shared,
        ("local", _) => Space::Local,
        (_, Some(bank @ 0..32)) => Space::Constant(bank),
        _ => return Err(format!("`{space}` is not global, shared, local or a constant bank such as c0")),
    };
    let (count, kind) = match more {
        [count, kind @ ..] if count.starts_with(|c: char| c.is_ascii_digit()) => (number(count)?, kind.first()),
        [_, extra] => return Err(format!("the count comes before the type, so `{extra}` is out of place")),
        _ => (8, more.first()),
    };
    Ok(Memory { space, address: address.to_owned(), count, element: element(kind)? })
}
