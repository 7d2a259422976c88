//! Text to instructions: a backtracking search of each row's syntax for a reading that fits.

use crate::Instruction;
use crate::note::parse_note;
use crate::number::{Literal, digits};
use crate::specs::{Addressing, Field, Generation, Notation, Part, Pattern, RESERVED, Row};

/// Why text is no instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {message}")]
#[non_exhaustive]
pub struct ParseError {
    /// Where, in characters from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

impl ParseError {
    pub(crate) fn at(line: &str, offset: usize, message: impl Into<String>) -> ParseError {
        ParseError { column: line[..offset].chars().count() + 1, message: message.into() }
    }
}

/// Assembles one instruction: NVIDIA's text, then optionally `;` and a note of hidden bits, with no comments.
///
/// `labels` gives the address of a name, which is made of letters, digits, `_`, `.` and `$`. An instruction's size
/// never depends on the answer, so a first pass may answer `address` for every name.
pub fn parse(
    generation: Generation,
    line: &str,
    address: u32,
    labels: &dyn Fn(&str) -> Option<u32>,
) -> Result<Instruction, ParseError> {
    let note = line.find('{');
    let text = line[..note.unwrap_or(line.len())].trim_end_matches(|c: char| c == ';' || c.is_whitespace());
    let mut search = Search { generation, text, address, labels, size: 0, failure: Failure::default() };
    let plain = search.instruction().or_else(|error| {
        // NVIDIA prints the condition of Fermi's NOP even when it always holds, which nobody would think to write.
        let (text, is_nop) = (&format!("{text} CC.T"), search.mnemonic().1.eq_ignore_ascii_case("NOP"));
        let retried = is_nop.then(|| Search { text, failure: Failure::default(), ..search }.instruction().ok());
        retried.flatten().ok_or(error)
    })?;
    let Some(note) = note else { return Ok(plain) };
    let hidden = parse_note(generation.table(), line, note)?;
    // A negated zero, for one, prints differently from what it assembles to.
    let reads_alike =
        |noted: &Instruction| [plain.text(None).as_str(), text.trim_start()].contains(&&*noted.text(None));
    match Instruction::decode(generation, plain.word() ^ hidden, address) {
        Ok(noted) if noted.word() == plain.word() ^ hidden && reads_alike(&noted) => Ok(noted),
        _ => Err(ParseError::at(line, note, "this instruction hides no such bits")),
    }
}

/// The parts that are still to be matched: these, then those of the enclosing lists.
#[derive(Clone, Copy)]
struct Rest<'a> {
    parts: &'a [Part],
    outer: Option<&'a Rest<'a>>,
}

/// How far one reading has got.
#[derive(Clone, Copy)]
struct Reading {
    offset: usize,
    assigned: Pattern,
    /// The usual values of hidden bits.
    defaults: u64,
}

/// What went wrong at the furthest place that any reading reached.
#[derive(Default)]
struct Failure {
    offset: usize,
    expected: Vec<&'static str>,
    /// A well-formed operand with a bad value says more than a list of what else could have come.
    problem: Option<(usize, String)>,
}

const A_NUMBER: &str = "a number";
const A_TARGET: &str = "a label or an address";
const THE_END: &str = "the end of the instruction";

struct Search<'a> {
    generation: Generation,
    text: &'a str,
    address: u32,
    labels: &'a dyn Fn(&str) -> Option<u32>,
    /// Of the row that is being tried.
    size: u32,
    failure: Failure,
}

impl<'a> Search<'a> {
    fn instruction(&mut self) -> Result<Instruction, ParseError> {
        let (start, name) = self.mnemonic();
        let rows = self.generation.table().rows();
        let mut named = rows.filter(|row| stem(row.mnemonic).eq_ignore_ascii_case(name)).peekable();
        if named.peek().is_none() {
            return Err(ParseError::at(self.text, start, unknown_mnemonic(self.generation, name)));
        }
        named.find_map(|row| self.row(row)).ok_or_else(|| self.error())
    }

    /// The first word after any `@` guard, with its offset.
    fn mnemonic(&self) -> (usize, &'a str) {
        let mut rest = self.text.trim_start();
        if rest.starts_with('@') {
            rest = rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        }
        (self.text.len() - rest.len(), stem(rest))
    }

    fn row(&mut self, row: &Row) -> Option<Instruction> {
        self.size = self.generation.table().size(row.pattern.bits);
        let parts = [Part::Group(row.prefix), Part::Text(row.mnemonic), Part::Group(row.syntax)];
        self.go(Rest { parts: &parts, outer: None }, Reading { offset: 0, assigned: row.pattern, defaults: 0 })
    }

    fn go(&mut self, rest: Rest, reading: Reading) -> Option<Instruction> {
        let Some((part, parts)) = rest.parts.split_first() else {
            return match rest.outer {
                Some(outer) => self.go(*outer, reading),
                None => self.finish(reading),
            };
        };
        let rest = Rest { parts, ..rest };
        match *part {
            Part::Text(text) => self.literal(text, reading).and_then(|reading| self.go(rest, reading)),
            // The set flag goes first, so that a minus sign is a negation where it can be, and not part of a number.
            Part::Flag(field, name) => self.names(field, [(name, 1), ("", 0)], rest, reading),
            Part::Names(field, names) => self.names(field, names.iter().copied().zip(0..), rest, reading),
            Part::Register(prefix, field, last) => {
                self.register(prefix, field, last, reading).and_then(|reading| self.go(rest, reading))
            }
            Part::Number(field, notation) => {
                self.number(field, notation, 0, reading).and_then(|reading| self.go(rest, reading))
            }
            Part::Scaled(field, notation, shift) => {
                self.number(field, notation, shift, reading).and_then(|reading| self.go(rest, reading))
            }
            Part::Target(field, addressing, shift) => {
                self.target(field, addressing, shift, reading).and_then(|reading| self.go(rest, reading))
            }
            Part::Switch(cases) => cases
                .iter()
                .find_map(|case| self.go(Rest { parts: case.parts, outer: Some(&rest) }, reading.with(case.pattern)?)),
            Part::Group(parts) => self.go(Rest { parts, outer: Some(&rest) }, reading),
            Part::Hidden(field, usual) => {
                self.go(rest, Reading { defaults: reading.defaults | field.place(usual), ..reading })
            }
        }
    }

    fn finish(&mut self, reading: Reading) -> Option<Instruction> {
        if reading.offset < self.text.len() {
            return self.expected(self.skip_spaces(reading.offset), THE_END);
        }
        match Instruction::decode(self.generation, reading.assigned.force(reading.defaults), self.address) {
            Ok(instruction) => Some(instruction),
            Err(_) => self.problem(self.mnemonic().0, reading.offset, "no encoding has these modifiers and operands"),
        }
    }

    fn names(
        &mut self,
        field: Field,
        names: impl IntoIterator<Item = (&'static str, u64)>,
        rest: Rest,
        reading: Reading,
    ) -> Option<Instruction> {
        names.into_iter().filter(|(name, _)| *name != RESERVED).find_map(|(name, value)| {
            let reading = self.literal(name, reading.with(field.is(value))?)?;
            self.go(rest, reading)
        })
    }

    /// Matches fixed text. Spaces are optional, and may come anywhere but inside a word.
    fn literal(&mut self, wanted: &'static str, reading: Reading) -> Option<Reading> {
        let (bytes, mut offset) = (self.text.as_bytes(), reading.offset);
        for byte in wanted.bytes() {
            if !(byte.is_ascii_alphanumeric() && offset > 0 && bytes[offset - 1].is_ascii_alphanumeric()) {
                offset = self.skip_spaces(offset);
            }
            if bytes.get(offset).is_some_and(|found| found.eq_ignore_ascii_case(&byte)) {
                offset += 1;
            } else if byte != b' ' {
                return self.expected(self.skip_spaces(reading.offset), wanted.trim());
            }
        }
        Some(Reading { offset, ..reading })
    }

    fn register(&mut self, prefix: &'static str, field: Field, last: &'static str, at: Reading) -> Option<Reading> {
        if let Some(reading) = Some(last).filter(|last| !last.is_empty()).and_then(|last| self.literal(last, at)) {
            return reading.with(field.is(field.max()));
        }
        let start = self.literal(prefix, at)?.offset;
        let end = start + digits(&self.text[start..], 10);
        let value = match self.text[start..end].parse() {
            Ok(number) if number <= field.max() => Ok(number),
            _ if start == end => return self.expected(start, A_NUMBER),
            _ => Err(format!("the last register that fits here is {prefix}{}", field.max())),
        };
        self.assign(field, value, end, at)
    }

    fn number(&mut self, field: Field, notation: Notation, shift: u8, reading: Reading) -> Option<Reading> {
        let start = self.skip_spaces(reading.offset);
        let real = matches!(notation, Notation::Float | Notation::Double);
        let Some((literal, length)) = Literal::scan(&self.text[start..], real) else {
            return self.expected(start, A_NUMBER);
        };
        self.assign(field, literal.fit(field, notation, shift), start + length, reading)
    }

    fn target(&mut self, field: Field, addressing: Addressing, shift: u8, reading: Reading) -> Option<Reading> {
        let start = self.skip_spaces(reading.offset);
        let rest = &self.text[start..];
        let name = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c)).unwrap_or(rest.len())];
        let target = match Literal::scan(name, false) {
            Some((Literal::Integer(address), length)) if length == name.len() => u32::try_from(address).ok(),
            _ if name.is_empty() => return self.expected(start, A_TARGET),
            _ => (self.labels)(name),
        };
        let value = target.ok_or_else(|| format!("there is no label `{name}`")).and_then(|target| {
            let (distance, range) = match addressing {
                Addressing::Absolute => (i64::from(target), 0..field.max() as i64 + 1),
                Addressing::Relative => {
                    let half = 1 << (field.width() - 1);
                    (i64::from(target.wrapping_sub(self.address.wrapping_add(self.size)) as i32), -half..half)
                }
            };
            if !range.contains(&(distance >> shift)) {
                return Err("this address is out of the instruction's reach".to_owned());
            }
            Literal::Integer(distance).fit(field, Notation::Hex, shift)
        });
        self.assign(field, value, start + name.len(), reading)
    }

    /// Gives a field the value of the operand that ends at `end`.
    fn assign(&mut self, field: Field, value: Result<u64, String>, end: usize, reading: Reading) -> Option<Reading> {
        let start = self.skip_spaces(reading.offset);
        match value.map(|value| reading.with(field.is(value))) {
            Ok(Some(reading)) => Some(Reading { offset: end, ..reading }),
            Ok(None) => self.problem(start, end, "the rest of the instruction needs another value here"),
            Err(message) => self.problem(start, end, message),
        }
    }

    fn skip_spaces(&self, offset: usize) -> usize {
        self.text.len() - self.text[offset..].trim_ascii_start().len()
    }

    /// Whether no reading has got past `offset`. Forgets the failures that this one has got past.
    fn furthest(&mut self, offset: usize) -> bool {
        if offset > self.failure.offset {
            self.failure.offset = offset;
            self.failure.expected.clear();
            self.failure.problem = None;
        }
        offset == self.failure.offset
    }

    fn expected<T>(&mut self, offset: usize, what: &'static str) -> Option<T> {
        if self.furthest(offset) {
            self.failure.expected.push(what);
        }
        None
    }

    fn problem<T>(&mut self, start: usize, end: usize, message: impl Into<String>) -> Option<T> {
        if self.furthest(end) {
            self.failure.problem.get_or_insert((start, message.into()));
        }
        None
    }

    fn error(&mut self) -> ParseError {
        let Failure { offset, mut expected, problem } = std::mem::take(&mut self.failure);
        if let Some((start, message)) = problem {
            return ParseError::at(self.text, start, message);
        }
        expected.sort_unstable();
        expected.dedup();
        let quote =
            |what| if [A_NUMBER, A_TARGET, THE_END].contains(&what) { what.into() } else { format!("`{what}`") };
        let list: Vec<String> = expected.into_iter().map(quote).collect();
        let message = match list.split_last() {
            None => "no encoding has these modifiers and operands".to_owned(),
            Some((only, [])) => format!("expected {only}"),
            Some((last, others)) => format!("expected {} or {last}", others.join(", ")),
        };
        ParseError::at(self.text, offset, message)
    }
}

impl Reading {
    fn with(self, pattern: Pattern) -> Option<Reading> {
        self.assigned.overlaps(pattern).then(|| Reading { assigned: self.assigned.and(pattern), ..self })
    }
}

/// The word that `text` starts with.
fn stem(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

fn unknown_mnemonic(generation: Generation, name: &str) -> String {
    /// Longer than any mnemonic.
    const SHOWN: usize = 24;
    if name.is_empty() {
        return "expected an instruction".to_owned();
    }
    let name = name[..name.len().min(SHOWN)].to_ascii_uppercase();
    let hint = crate::did_you_mean(&name, generation.table().rows().map(|row| row.mnemonic), 2);
    format!("{generation} has no instruction `{name}`{hint}")
}
