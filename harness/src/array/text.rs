//! Numbers in text files, as spreadsheets, NumPy and people save them.

use std::io::{self, Write};
use std::path::Path;

use super::{Array, Chunks, Data, Element, Layout, Number};

/// Text is held whole while it is read.
const MAX_BYTES: u64 = 256 << 20;
/// The most characters of a cell that an error quotes.
const QUOTED: usize = 40;

/// Which of a file's numbers are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// The column with this heading.
    Column(&'a str),
    /// That column if there is one, and otherwise all of them, row by row.
    ColumnOrAll(&'a str),
}

struct Row<'a> {
    line: usize,
    cells: Vec<&'a str>,
    /// Whether it ends with a separator, as a list that runs over several lines does.
    runs_on: bool,
}

/// Writes every element, one a line.
pub(crate) fn write(to: &mut dyn Write, array: &dyn Chunks) -> io::Result<()> {
    let element = array.layout().element;
    array.chunks(&mut |_, chunk| element.split(chunk).try_for_each(|bits| writeln!(to, "{}", element.show(bits))))
}

/// A file's numbers, or `None` for prose that is wanted as bytes.
pub(crate) fn read(path: &Path, element: Element, selection: Selection<'_>) -> Result<Option<Array>, String> {
    let in_file = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    let may_be_prose = element.size() == 1 && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"));
    if path.metadata().map_err(|error| in_file(&error))?.len() > MAX_BYTES {
        let too_long = in_file(&"numbers as text are limited to 256 MiB; save them as .npy");
        return if may_be_prose { Ok(None) } else { Err(too_long) };
    }
    let bytes = std::fs::read(path).map_err(|error| in_file(&error))?;
    match parse(&encoding_rs::UTF_8.decode(&bytes).0, element, selection) {
        Ok(_) if may_be_prose => Err(in_file(&format!(
            "as {element}, this may mean its numbers or its characters; name it .csv for numbers, or .bin for characters"
        ))),
        Err(_) if may_be_prose => Ok(None),
        parsed => parsed.map(Some).map_err(|cause| in_file(&cause)),
    }
}

fn parse(text: &str, element: Element, selection: Selection<'_>) -> Result<Array, String> {
    let mut rows = rows(text).peekable();
    let header = rows.next_if(Row::is_header);
    let column = choose_column(header.as_ref(), selection)?;
    let (mut bytes, mut shape) = (Vec::new(), header.map(|header| (header.cells.len(), header.line)));
    let is_list =
        shape.is_none() && (rows.peek().is_some_and(|first| first.runs_on) || !text.contains([',', ';', '\t']));
    for row in rows {
        let (line, (width, first_line)) = (row.line, *shape.get_or_insert((row.cells.len(), row.line)));
        if row.cells.len() != width && !is_list {
            return Err(format!(
                "line {line} has {} columns, but line {first_line} has {width}; if its commas are decimal marks, save it \
                 with points",
                row.cells.len()
            ));
        }
        for (index, cell) in row.cells.iter().enumerate().filter(|(index, _)| column.is_none_or(|it| it == *index)) {
            let bits = encode(cell, element).map_err(|cause| format!("line {line}, column {}: {cause}", index + 1))?;
            element.push(bits, &mut bytes);
        }
    }
    if bytes.is_empty() {
        return Err("it holds no numbers".into());
    }
    Ok(Array { layout: Layout::of_bytes(element, bytes.len() as u64)?, data: Data::Bytes(bytes) })
}

/// The lines that hold anything but a comment. One separator serves the whole file.
fn rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let lines = || {
        let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
        lines.filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
    };
    let between_cells = |mark: char| lines().any(|(_, line)| line.trim().trim_end_matches(mark).contains(mark));
    let ends_lines = |mark: char| lines().any(|(_, line)| line.trim_end().ends_with(mark));
    let separator = [';', '\t', ','].into_iter().find(|&mark| between_cells(mark) || ends_lines(mark));
    lines().map(move |(line, text)| {
        let trimmed = separator.and_then(|mark| text.trim_end().strip_suffix(mark));
        let cells = cells(trimmed.unwrap_or(text), separator);
        Row { line, cells, runs_on: trimmed.is_some() }
    })
}

fn cells(line: &str, separator: Option<char>) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_cell = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && separator.map_or(c.is_whitespace(), |mark| c == mark)
    };
    let cells = line.split(ends_cell).map(str::trim).filter(|cell| separator.is_some() || !cell.is_empty());
    cells.map(|cell| cell.trim_matches('"').trim()).collect()
}

impl Row<'_> {
    /// A cell that starts as a number does is a mistaken number, and no heading.
    fn is_header(&self) -> bool {
        let is_heading = |cell: &&str| {
            number(cell).is_none() && !cell.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        };
        self.cells.iter().all(is_heading)
    }
}

fn choose_column(header: Option<&Row<'_>>, selection: Selection<'_>) -> Result<Option<usize>, String> {
    let (Selection::Column(name) | Selection::ColumnOrAll(name)) = selection;
    let headings = header.map_or(&[][..], |header| &header.cells);
    match (headings.iter().position(|heading| *heading == name), selection) {
        (Some(index), _) if headings[index + 1..].contains(&name) => Err(format!("two columns are headed `{name}`")),
        (None, Selection::Column(_)) => Err(crate::error::unknown("column", name, headings.iter().copied())),
        (None, _) if headings.contains(&"") => {
            Err("a column has no heading, and may be the rows' numbers; choose a column with `key`".into())
        }
        (column, _) => Ok(column),
    }
}

fn number(cell: &str) -> Option<Number> {
    let integer = cell.strip_prefix("0x").map_or_else(|| cell.parse(), |digits| i128::from_str_radix(digits, 16));
    // As an integer, -0 would lose its sign.
    let integer = integer.ok().filter(|_| cell != "-0").map(Number::Integer);
    integer.or_else(|| cell.parse().ok().map(Number::Float))
}

fn encode(cell: &str, element: Element) -> Result<u64, String> {
    /// Past this, a double may not hold the integer that was written.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let quoted = || &cell[..cell.floor_char_boundary(QUOTED)];
    match number(cell) {
        // NumPy writes integers as 3.000000000000000000e+00.
        Some(Number::Float(value)) if !element.is_float() && value.fract() == 0.0 && value.abs() < EXACT => {
            element.encode(Number::Integer(value as i128))
        }
        Some(number) => element.encode(number),
        None if cell.is_empty() => Err("the cell is empty".into()),
        None if cell.contains(',') => Err(format!(
            "the comma in {:?} may be a decimal mark or part thousands; write it with a point or none",
            quoted()
        )),
        None => Err(format!("{:?} is not a number; raw data belongs in a file named .bin", quoted())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(text: &str) -> Result<Vec<f64>, String> {
        let Data::Bytes(bytes) = parse(text, Element::F64, Selection::ColumnOrAll("x"))?.data else { unreachable!() };
        Ok(Element::F64.split(&bytes).map(f64::from_bits).collect())
    }

    #[test]
    fn every_usual_layout_gives_the_same_numbers() {
        for text in [
            "1.5,2.0,3.0,4.0",
            "1.5\r\n2\r\n3\r\n4\r\n\r\n",
            "1.5\r2\r3\r4",
            "value\n1.5\n2\n3\n4\n",
            "a,b\n\"1.5\", 2\n3,4\n",
            "# from savetxt, with a comma\n1.500e+00 2.0e+00\n3.0e+00 4.0e+00\n",
            "  1.5   2 3\n4",
            "1.5, 2, 3,\n4\n",
            "1.5;2\n3;+4\n",
            "first one\tsecond one\n1.5\t2\n3\t0x4\n",
            ",name,x\n0,\"Smith, A\",1.5\n1,b,2\n2,c,3\n3,d,4\n",
        ] {
            assert_eq!(floats(text), Ok(vec![1.5, 2.0, 3.0, 4.0]), "{text:?}");
        }
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_cause() {
        for (text, cause) in [
            ("1,5;2,5\n", "line 1, column 1: the comma"),
            ("\"1,000\",2\n", "thousands"),
            ("1,5\n2\n", "line 2 has 1 columns, but line 1 has 2"),
            ("value\n1,5\n", "decimal marks"),
            ("1,,3\n", "column 2: the cell is empty"),
            (",value\n0,1.5\n", "no heading"),
            ("1.5x\n2\n", "line 1, column 1: \"1.5x\" is not a number"),
            ("x,x\n1,2\n", "two columns"),
            ("value\n", "no numbers"),
        ] {
            let message = floats(text).unwrap_err();
            assert!(message.contains(cause), "{text:?}: {message}");
        }
    }

    #[test]
    fn integers_may_be_written_as_whole_floats() {
        assert_eq!(encode("3.000e+00", Element::I32), Ok(3));
        assert_eq!(encode("0", Element::U8), Ok(0));
        assert!(encode("3.5", Element::I32).is_err() && encode("1e17", Element::I64).is_err());
    }
}
