//! Reading the debugger's commands.

use std::ops::Range;

use warplift_jit_runtime::stepper::Space;

use super::breakpoint::{Condition, Filter, Target};
use super::expression::{self, Expression};
use crate::element::Element;
use crate::error::unknown;
use crate::settings::block_index;

pub(super) const HELP: &str = "\
break PLACE [block X,Y,Z] [warp N] [if CONDITION]
                                    stop at LINE, FILE:LINE, a function or 0xADDRESS; alone, list (b)
watch EXPRESSION [if CONDITION]     stop when a thread changes it
delete [N]                          forget a breakpoint or a watchpoint, or all of them (d)
continue                            run to a breakpoint, a watchpoint, a fault or a check's finding (c, run)
step [N]                            run this warp to its next line, into calls; without -G, one instruction (s)
next [N]                            run this warp to its next line, over calls (n)
finish                              run this warp until the function returns
stepi [N]                           run this warp for N instructions (si)
block X,Y,Z / warp N / lane N / thread X,Y,Z
                                    choose what to look at and step
where                               show where this thread is (w)
warps                               show where each warp of this block is
list [LINE]                         show the source around this thread, or around a line (l)
backtrace                           show this thread's calls (bt)
frame N / up / down                 choose one of those calls
locals                              show this call's variables
print EXPRESSION                    show a C expression, such as a[i].x or tile[0][0..4] (p)
print/all EXPRESSION                the same in every lane; print/x is in hexadecimal
print R2|P0|BUFFER[A..B] [TYPE]     show a register in every lane, or a launch file's buffer
disassemble                         show the instructions around this warp
stack                               show this warp's reconvergence stack
registers                           show this lane's registers (r)
x SPACE ADDRESS [COUNT] [TYPE]      show global, shared, local or c0 to c31 memory, at a number or a register
restart                             begin again, with the same breakpoints
quit                                leave (q)";

const SHORT_NAMES: &[(&str, &[&str])] = &[
    ("break", &["b"]),
    ("delete", &["d"]),
    ("continue", &["c", "run"]),
    ("step", &["s"]),
    ("stepi", &["si"]),
    ("next", &["n"]),
    ("where", &["w"]),
    ("list", &["l"]),
    ("backtrace", &["bt"]),
    ("frame", &["f"]),
    ("registers", &["r", "regs"]),
    ("print", &["p"]),
    ("help", &["h", "?"]),
    ("quit", &["q", "exit"]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Continue,
    Step(u64),
    Next(u64),
    Finish,
    Instructions(u64),
}

/// A register, or a range of a buffer.
pub(super) struct Printed {
    pub(super) name: String,
    pub(super) range: Option<Range<u64>>,
    pub(super) element: Option<Element>,
}

pub(super) struct Print {
    pub(super) text: String,
    /// The text, read in two ways. Which is meant depends on what its name names.
    pub(super) expression: Parsed<Expression>,
    pub(super) plain: Parsed<Printed>,
    pub(super) in_every_lane: bool,
    pub(super) is_hexadecimal: bool,
}

pub(super) struct Memory {
    pub(super) space: Space,
    /// A number or a register.
    pub(super) address: String,
    pub(super) count: u64,
    pub(super) element: Option<Element>,
}

pub(super) enum Command {
    Break(Target, Filter),
    Watch(String, Expression, Filter),
    Breakpoints,
    Delete(Option<u64>),
    Go(Motion),
    Block([u32; 3]),
    Warp(u32),
    Lane(usize),
    Thread([u32; 3]),
    Frame(usize),
    /// So many calls outward.
    Up(isize),
    Where,
    Warps,
    List(Option<(Option<String>, u32)>),
    Disassemble,
    Backtrace,
    Locals,
    Stack,
    Registers,
    Print(Print),
    Examine(Memory),
    Restart,
    Help,
    Quit,
}

type Parsed<T> = Result<T, String>;

impl Command {
    pub(super) fn parse(line: &str) -> Parsed<Self> {
        // People who know gdb say `info locals`.
        let line = line.trim().strip_prefix("info ").unwrap_or(line).trim();
        let words: Vec<&str> = line.split_whitespace().collect();
        let Some((&first, rest)) = words.split_first() else { return Ok(Self::Where) };
        let (name, manner) = first.split_once('/').unwrap_or((first, ""));
        let name = SHORT_NAMES.iter().find(|(_, short)| short.contains(&name)).map_or(name, |(long, _)| long);
        let (text, count) = (line[first.len()..].trim(), || rest.first().map_or(Ok(1), |word| number(word)));
        Ok(match (name, rest) {
            ("print", [_, ..]) => Self::Print(print(text, manner)?),
            _ if !manner.is_empty() => return Err(misuse(name)),
            ("break" | "watch" | "breakpoints", []) => Self::Breakpoints,
            ("break", [place, ..]) => Self::Break(target(place)?, filter(&text[place.len()..])?),
            ("watch", _) => {
                let (what, _) = split_condition(text);
                Self::Watch(what.to_owned(), expression::parse(what)?, filter(&text[what.len()..])?)
            }
            ("delete", [] | [_]) => Self::Delete(rest.first().map(|word| number(word)).transpose()?),
            ("continue", []) => Self::Go(Motion::Continue),
            ("step", [] | [_]) => Self::Go(Motion::Step(count()?)),
            ("stepi", [] | [_]) => Self::Go(Motion::Instructions(count()?)),
            ("next", [] | [_]) => Self::Go(Motion::Next(count()?)),
            ("finish", []) => Self::Go(Motion::Finish),
            ("block", [_, ..]) => Self::Block(block_index(text).map_err(|error| error.to_string())?),
            ("thread", [_, ..]) => Self::Thread(block_index(text).map_err(|_| misuse(name))?),
            ("warp", [warp]) => Self::Warp(below_32(warp)?),
            ("lane", [lane]) => Self::Lane(below_32(lane)? as usize),
            ("frame", [depth]) => Self::Frame(small(depth)? as usize),
            ("up", []) => Self::Up(1),
            ("down", []) => Self::Up(-1),
            ("where" | "frame", []) => Self::Where,
            ("warps", []) => Self::Warps,
            ("list", [] | [_]) => {
                Self::List(rest.first().map(|word| source_line(word).ok_or(misuse(name))).transpose()?)
            }
            ("disassemble", []) => Self::Disassemble,
            ("backtrace", []) => Self::Backtrace,
            ("locals", []) => Self::Locals,
            ("stack", []) => Self::Stack,
            ("registers", []) => Self::Registers,
            ("x", [space, address, more @ ..]) if more.len() <= 2 => Self::Examine(memory(space, address, more)?),
            ("restart", []) => Self::Restart,
            ("help", _) => Self::Help,
            ("quit", []) => Self::Quit,
            _ => return Err(misuse(name)),
        })
    }
}

/// How a command is used, or that there is none such.
fn misuse(name: &str) -> String {
    let usages = || HELP.lines().filter_map(|line| line.split("  ").next()).filter(|usage| !usage.is_empty());
    let names = |usage: &'static str| usage.split(" / ").filter_map(|form| form.split([' ', '/']).next());
    match usages().find(|&usage| names(usage).any(|known| known == name)) {
        Some(usage) => format!("usage: {usage}"),
        None => unknown("command", name, usages().flat_map(names).chain(["help"])),
    }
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

/// `LINE` or `FILE:LINE`.
fn source_line(word: &str) -> Option<(Option<String>, u32)> {
    let (file, line) = word.rsplit_once(':').map_or((None, word), |(file, line)| (Some(file.to_owned()), line));
    Some((file, line.parse().ok()?))
}

fn target(place: &str) -> Parsed<Target> {
    let place = place.trim_start_matches('*');
    Ok(match source_line(place) {
        Some((file, line)) => Target::Line(file, line),
        None if place.starts_with(|c: char| c.is_ascii_digit()) => Target::Address(small(place)?),
        None => Target::Function(place.to_owned()),
    })
}

/// What comes before the word `if`, and what comes after it.
fn split_condition(text: &str) -> (&str, Option<&str>) {
    let is_word = |&(at, _): &(usize, &str)| text[at + 3..].chars().next().is_none_or(|next| " (".contains(next));
    text.match_indices(" if").find(is_word).map_or((text, None), |(at, _)| (&text[..at], Some(text[at + 3..].trim())))
}

fn filter(text: &str) -> Parsed<Filter> {
    let (choices, condition) = split_condition(text);
    let condition =
        condition.map(|text| Parsed::Ok(Condition { text: text.to_owned(), expression: expression::parse(text)? }));
    let mut filter = Filter { block: None, warp: None, condition: condition.transpose()? };
    for choice in choices.split_whitespace().collect::<Vec<_>>().chunks(2) {
        match choice {
            ["block", index] => filter.block = Some(block_index(index).map_err(|error| error.to_string())?),
            ["warp", warp] => filter.warp = Some(below_32(warp)?),
            _ => return Err(format!("expected `block X,Y,Z`, `warp N` or `if CONDITION`, not `{}`", choice.join(" "))),
        }
    }
    Ok(filter)
}

fn print(text: &str, manner: &str) -> Parsed<Print> {
    let manners: Vec<&str> = manner.split_terminator('/').collect();
    if let Some(other) = manners.iter().find(|manner| !["all", "x"].contains(manner)) {
        return Err(format!("there are print/all and print/x, but no print/{other}"));
    }
    let plain = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [what] if manners.is_empty() => printed(what, None),
        [what, kind] if manners.is_empty() => printed(what, Some(&kind)),
        _ => Err(misuse("print")),
    };
    let (in_every_lane, is_hexadecimal) = (manners.contains(&"all"), manners.contains(&"x"));
    Ok(Print { text: text.to_owned(), expression: expression::parse(text), plain, in_every_lane, is_hexadecimal })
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
